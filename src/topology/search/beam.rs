//! A beam search for an order of the vertices. It adds one vertex at a time to each of the best few *openings* (Inoue and
//! Minato, "Acceleration of ZDD construction for subgraph enumeration via path-width optimization", 2016).

use hashbrown::HashSet;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::cost::{Adjacency, VERTEX_LOAD, states};

/// The work of weighing an extension, and of making an opening, apart from the looks at neighbours.
const EXTENSION_WORK: usize = 8;
const OPENING_WORK: usize = 40;

/// A vertex on the frontier with so many neighbours off it may be better left there, while those are read first.
const HUB_NEIGHBOURS: usize = 3;

/// The first step at which each vertex may be read.
pub(super) struct Guide(Vec<u32>);

impl Guide {
    /// Lets each vertex come at most `slack` steps sooner than it does in an order.
    pub(super) fn new(order: &[u32], slack: u32) -> Self {
        let mut earliest = vec![0; order.len()];
        order.iter().zip(0u32..).for_each(|(&vertex, step)| earliest[vertex as usize] = step.saturating_sub(slack));
        Self(earliest)
    }
}

/// The first vertices of an order.
struct Opening {
    /// Two bits for each vertex: its read neighbours up to 2, or 2 if it has been read itself.
    touches: Vec<u64>,
    frontier: Vec<u32>,
    load: usize,
    cost: f64,
    /// A hash of the set of the read vertices.
    hash: u64,
}

/// A vertex that may come next after one of the openings, with the load, the cost and the hash that it leads to.
struct Extension {
    opening: u32,
    vertex: u32,
    load: usize,
    cost: f64,
    hash: u64,
}

impl Opening {
    fn touches(&self, vertex: u32) -> usize {
        (self.touches[vertex as usize / 32] >> (vertex % 32 * 2) & 3) as usize
    }

    /// Yields the neighbours of a vertex that are neither read nor on the frontier.
    fn untouched<'a>(&'a self, graph: &'a Adjacency, vertex: u32) -> impl Iterator<Item = u32> + 'a {
        graph[vertex as usize].iter().copied().filter(|&other| self.touches(other) == 0)
    }

    fn extension(&self, graph: &Adjacency, number: u32, vertex: u32) -> Extension {
        let gained: usize = graph[vertex as usize].iter().map(|&other| [VERTEX_LOAD, 1, 0][self.touches(other)]).sum();
        let load = self.load + gained - [0, VERTEX_LOAD, VERTEX_LOAD + 1][self.touches(vertex)];
        Extension {
            opening: number,
            vertex,
            load,
            cost: self.cost + states(load),
            hash: self.hash ^ xxh3_64(&vertex.to_le_bytes()),
        }
    }

    fn extended(&self, graph: &Adjacency, &Extension { vertex, load, cost, hash, .. }: &Extension) -> Self {
        let staying = self.frontier.iter().copied().filter(|&other| other != vertex);
        let (frontier, mut touches) = (staying.chain(self.untouched(graph, vertex)).collect(), self.touches.clone());
        for (other, more) in graph[vertex as usize].iter().map(|&other| (other, 1)).chain([(vertex, 2)]) {
            touches[other as usize / 32] += (more.min(2 - self.touches(other)) as u64) << (other % 32 * 2);
        }
        Self { touches, frontier, load, cost, hash }
    }
}

pub(super) struct BeamSearch<'a> {
    pub(super) graph: &'a Adjacency,
    /// The openings that are kept at each step.
    pub(super) beam: usize,
    pub(super) guide: Option<&'a Guide>,
    /// An opening that costs this much is dropped.
    pub(super) most_cost: f64,
    pub(super) work: usize,
}

impl BeamSearch<'_> {
    /// Returns the best order found that begins with one of `starts`, unless none beats the cost within the work allowed.
    pub(super) fn run(&mut self, starts: &[u32], allowed: f64) -> Option<Vec<u32>> {
        let (graph, words) = (self.graph, self.graph.len().div_ceil(32));
        let mut openings = vec![Opening { touches: vec![0; words], frontier: Vec::new(), load: 0, cost: 0.0, hash: 0 }];
        let (mut history, mut seen) = (Vec::new(), HashSet::new());
        for step in 0..graph.len() as u32 {
            let mut extensions = Vec::new();
            for (number, opening) in (0..).zip(&openings) {
                let vertices = if step == 0 { starts.to_vec() } else { self.candidates(opening, step) };
                self.work +=
                    vertices.iter().map(|&vertex| EXTENSION_WORK + graph[vertex as usize].len()).sum::<usize>();
                extensions.extend(vertices.into_iter().map(|vertex| opening.extension(graph, number, vertex)));
            }
            extensions.retain(|extension| extension.cost < self.most_cost);
            extensions.sort_by(|a, b| a.load.cmp(&b.load).then(a.cost.total_cmp(&b.cost)));
            seen.clear();
            let kept =
                extensions.into_iter().filter(|extension| seen.insert(extension.hash)).take(self.beam).collect_vec();
            self.work += kept.len() * (OPENING_WORK + words / 4);
            if kept.is_empty() || self.work as f64 > allowed {
                return None;
            }
            openings =
                kept.iter().map(|extension| openings[extension.opening as usize].extended(graph, extension)).collect();
            history.push(kept.iter().map(|extension| (extension.opening, extension.vertex)).collect_vec());
        }
        let (mut order, mut opening) = (Vec::new(), 0);
        for steps in history.iter().rev() {
            order.push(steps[opening].1);
            opening = steps[opening].0 as usize;
        }
        order.reverse();
        Some(order)
    }

    /// Returns the vertices that are worth reading next. One that brings no other onto the frontier is taken at once.
    fn candidates(&mut self, opening: &Opening, step: u32) -> Vec<u32> {
        let mut candidates = opening.frontier.clone();
        for &vertex in &opening.frontier {
            self.work += self.graph[vertex as usize].len();
            let before = candidates.len();
            candidates.extend(opening.untouched(self.graph, vertex).take(HUB_NEIGHBOURS));
            match candidates.len() - before {
                0 => return vec![vertex],
                HUB_NEIGHBOURS => {}
                _ => candidates.truncate(before),
            }
        }
        candidates.retain(|&vertex| self.guide.is_none_or(|Guide(earliest)| earliest[vertex as usize] <= step));
        candidates
    }
}
