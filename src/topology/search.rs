//! This module searches for an order of a graph's vertices that keeps the *frontier* narrow: the unread vertices that
//! have a read neighbour.
//!
//! The best order is NP-hard to find, since its width is the pathwidth (Kinnersley, "The vertex separation number of a graph
//! equals its path-width", 1992). So a few orders that take linear time are tried, and then ever wider beam searches
//! (Inoue and Minato, "Acceleration of ZDD construction for subgraph enumeration via path-width optimization", 2016),
//! for a share of the time that the best order so far would take to sweep.
//!
//! The result depends on the names and the edges alone: not on the order of a file's lines, the machine or the question.

use std::cmp::Reverse;
use std::sync::LazyLock;

use hashbrown::HashSet;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::Network;

/// One more vertex on the frontier is taken to multiply the states by this. It is about 1.6 for independent sets, and 3 for
/// paths.
const GROWTH: f64 = 2.5;

/// The search may do this much work for each state of the sweep. A unit of work is a look at one neighbour, and takes a
/// tenth as long as a state.
const WORK_PER_STATE: f64 = 1.0;

/// The most work on a whole graph, which takes about a second.
const MOST_WORK: f64 = 3e8;

/// The work of weighing a move, and of making a state, apart from the looks at neighbours.
const MOVE_WORK: usize = 8;
const STATE_WORK: usize = 40;

/// A vertex on the frontier with so many neighbours off it may be better left there, while those are read first.
const HUB_NEIGHBOURS: usize = 3;

/// The neighbours of each vertex.
type Adjacency = [Vec<u32>];

/// Returns the vertices in an order with a narrow frontier. Each connected piece is searched on its own.
pub(super) fn narrow_order(graph: &Network) -> Vec<u32> {
    // Sorted like this, names such as v2 and v10 come in the order of their numbers, which is often a good one.
    let name = |&vertex: &u32| (graph.names[vertex as usize].len(), &graph.names[vertex as usize]);
    let (mut is_seen, mut numbers) = (vec![false; graph.names.len()], vec![0; graph.names.len()]);
    let (mut order, mut work_left) = (Vec::new(), MOST_WORK);
    for first in (0..graph.names.len() as u32).sorted_by_key(name) {
        let piece = breadth_first(&graph.neighbours, first, &mut is_seen).into_iter().sorted_by_key(name).collect_vec();
        piece.iter().zip(0..).for_each(|(&vertex, number)| numbers[vertex as usize] = number);
        let renumbered = |&vertex: &u32| {
            graph.neighbours[vertex as usize].iter().map(|&other| numbers[other as usize]).sorted().collect()
        };
        let found = if piece.len() > 2 {
            search(&piece.iter().map(renumbered).collect_vec(), &mut work_left)
        } else {
            (0..piece.len() as u32).collect()
        };
        order.extend(found.into_iter().map(|number| piece[number as usize]));
    }
    order
}

/// Returns the width of the frontier after each vertex of an order.
pub(super) fn frontier_widths(graph: &Adjacency, order: &[u32]) -> Vec<u32> {
    let (mut is_reached, mut reached) = (vec![false; graph.len()], 0);
    let width = |(&vertex, read): (&u32, u32)| {
        for &other in graph[vertex as usize].iter().chain([&vertex]) {
            reached += u32::from(!std::mem::replace(&mut is_reached[other as usize], true));
        }
        reached - read
    };
    order.iter().zip(1..).map(width).collect()
}

/// The states of a frontier of this width. They are capped, so that sums stay finite. Plain products give the same result
/// on every machine.
fn states(width: usize) -> f64 {
    static POWERS: LazyLock<Vec<f64>> =
        LazyLock::new(|| std::iter::successors(Some(1.0), |power| Some(power * GROWTH)).take(600).collect());
    POWERS[width.min(POWERS.len() - 1)]
}

/// The best order so far, with its states summed over all steps.
struct BestOrder {
    order: Vec<u32>,
    cost: f64,
}

impl BestOrder {
    /// Tries an order, forward and backward.
    fn offer(&mut self, graph: &Adjacency, forward: Vec<u32>) {
        let backward = forward.iter().rev().copied().collect();
        for order in [forward, backward] {
            let cost = frontier_widths(graph, &order).into_iter().map(|width| states(width as usize)).sum();
            if cost < self.cost {
                *self = Self { order, cost };
            }
        }
    }
}

/// Returns a narrow order of a connected graph, and takes the work that it did off `work_left`.
fn search(graph: &Adjacency, work_left: &mut f64) -> Vec<u32> {
    let from = |start| breadth_first(graph, start, &mut vec![false; graph.len()]);
    // Two searches lead to vertices that are about as far apart as any, and so to the ends of a long graph.
    let outward = from(from(0)[graph.len() - 1]);
    let inward = from(outward[graph.len() - 1]);
    let mut best = BestOrder { order: Vec::new(), cost: f64::INFINITY };
    for order in [(0..graph.len() as u32).collect(), children_first(graph, outward[0]), outward.clone(), inward.clone()]
    {
        best.offer(graph, order);
    }

    let (mut spent, all) = (0.0, (0..graph.len() as u32).collect_vec());
    for beam in (0..8).map(|round| 1 << (2 * round)) {
        for starts in [&outward[..1], &inward[..1], &all] {
            let allowed = (WORK_PER_STATE * best.cost).min(*work_left) - spent;
            let mut search = BeamSearch { graph, beam, most_cost: best.cost, work: 0 };
            let found = search.run(starts, allowed);
            spent += search.work as f64;
            found.into_iter().for_each(|order| best.offer(graph, order));
        }
        // The next round would take about three times as long as all so far.
        if 3.0 * spent > (WORK_PER_STATE * best.cost).min(*work_left) {
            break;
        }
    }
    *work_left -= spent;
    best.order
}

/// Returns the vertices that are not yet seen and are connected to `start`, the nearest first.
fn breadth_first(graph: &Adjacency, start: u32, is_seen: &mut [bool]) -> Vec<u32> {
    let mut is_new = |vertex: &u32| !std::mem::replace(&mut is_seen[*vertex as usize], true);
    let (mut order, mut done) = (Vec::from_iter(Some(start).filter(&mut is_new)), 0);
    while let Some(&vertex) = order.get(done) {
        order.extend(graph[vertex as usize].iter().copied().filter(&mut is_new));
        done += 1;
    }
    order
}

/// Returns the vertices of a depth-first tree, each after its children, and the largest child first. On a tree of n vertices
/// the frontier then has at most log2(n).
fn children_first(graph: &Adjacency, root: u32) -> Vec<u32> {
    let (mut is_seen, mut children, mut met) = (vec![false; graph.len()], vec![Vec::new(); graph.len()], Vec::new());
    let mut stack = vec![(root, None)];
    while let Some((vertex, parent)) = stack.pop() {
        if !std::mem::replace(&mut is_seen[vertex as usize], true) {
            met.push(vertex as usize);
            parent.into_iter().for_each(|parent: u32| children[parent as usize].push(vertex));
            stack.extend(graph[vertex as usize].iter().map(|&other| (other, Some(vertex))));
        }
    }
    let mut sizes = vec![1usize; graph.len()];
    for vertex in met.into_iter().rev() {
        sizes[vertex] += children[vertex].iter().map(|&child| sizes[child as usize]).sum::<usize>();
        children[vertex].sort_by_key(|&child| Reverse(sizes[child as usize]));
    }
    // Parents first, with the largest child last, is the wanted order backward.
    let (mut order, mut stack) = (Vec::new(), vec![root]);
    while let Some(vertex) = stack.pop() {
        order.push(vertex);
        stack.extend(&children[vertex as usize]);
    }
    order.reverse();
    order
}

/// The first vertices of an order.
#[derive(Clone)]
struct Opening {
    /// A bit for each vertex that has been read, or is on the frontier.
    reached: Vec<u64>,
    frontier: Vec<u32>,
    cost: f64,
    /// A hash of the set of the read vertices.
    hash: u64,
}

impl Opening {
    fn is_reached(&self, vertex: u32) -> bool {
        self.reached[vertex as usize / 64] >> (vertex % 64) & 1 == 1
    }

    fn unreached<'a>(&'a self, graph: &'a Adjacency, vertex: u32) -> impl Iterator<Item = u32> + 'a {
        graph[vertex as usize].iter().copied().filter(|&other| !self.is_reached(other))
    }

    /// Returns the opening with one more vertex.
    fn then(&self, graph: &Adjacency, step: &Extension) -> Self {
        let staying = self.frontier.iter().copied().filter(|&other| other != step.vertex);
        let (frontier, mut reached) =
            (staying.chain(self.unreached(graph, step.vertex)).collect(), self.reached.clone());
        for &other in graph[step.vertex as usize].iter().chain([&step.vertex]) {
            reached[other as usize / 64] |= 1 << (other % 64);
        }
        Self { reached, frontier, cost: step.cost, hash: step.hash }
    }
}

/// A vertex that may come next after one of the openings, with the width, the cost and the hash that it leads to.
struct Extension {
    opening: u32,
    vertex: u32,
    width: usize,
    cost: f64,
    hash: u64,
}

struct BeamSearch<'a> {
    graph: &'a Adjacency,
    /// The openings that are kept at each step.
    beam: usize,
    /// An opening that costs this much is dropped.
    most_cost: f64,
    work: usize,
}

impl BeamSearch<'_> {
    /// Returns the best order found that begins with one of `starts`, unless none beats the cost within the work allowed.
    fn run(&mut self, starts: &[u32], allowed: f64) -> Option<Vec<u32>> {
        let words = self.graph.len().div_ceil(64);
        let mut openings = vec![Opening { reached: vec![0; words], frontier: Vec::new(), cost: 0.0, hash: 0 }];
        let (mut history, mut seen) = (Vec::new(), HashSet::new());
        for step in 0..self.graph.len() {
            let mut extensions = Vec::new();
            for (number, opening) in (0..).zip(&openings) {
                let vertices = if step == 0 { starts.to_vec() } else { self.candidates(opening) };
                extensions.extend(vertices.into_iter().map(|vertex| self.extension(opening, number, vertex)));
            }
            extensions.retain(|extension| extension.cost < self.most_cost);
            extensions.sort_by(|a, b| a.width.cmp(&b.width).then(a.cost.total_cmp(&b.cost)));
            seen.clear();
            let kept =
                extensions.into_iter().filter(|extension| seen.insert(extension.hash)).take(self.beam).collect_vec();
            self.work += kept.len() * (STATE_WORK + words / 4);
            if kept.is_empty() || self.work as f64 > allowed {
                return None;
            }
            openings = kept.iter().map(|step| openings[step.opening as usize].then(self.graph, step)).collect();
            history.push(kept.iter().map(|step| (step.opening, step.vertex)).collect_vec());
        }
        let (mut order, mut opening) = (Vec::new(), 0);
        for steps in history.iter().rev() {
            order.push(steps[opening].1);
            opening = steps[opening].0 as usize;
        }
        order.reverse();
        Some(order)
    }

    /// Returns the vertices that are worth reading next. One that would only leave the frontier is always best.
    fn candidates(&mut self, opening: &Opening) -> Vec<u32> {
        let mut candidates = opening.frontier.clone();
        for &vertex in &opening.frontier {
            self.work += self.graph[vertex as usize].len();
            let before = candidates.len();
            candidates.extend(opening.unreached(self.graph, vertex).take(HUB_NEIGHBOURS));
            match candidates.len() - before {
                0 => return vec![vertex],
                HUB_NEIGHBOURS => {}
                _ => candidates.truncate(before),
            }
        }
        candidates
    }

    fn extension(&mut self, opening: &Opening, number: u32, vertex: u32) -> Extension {
        self.work += MOVE_WORK + self.graph[vertex as usize].len();
        let width = opening.frontier.len() + opening.unreached(self.graph, vertex).count()
            - usize::from(opening.is_reached(vertex));
        Extension {
            opening: number,
            vertex,
            width,
            cost: opening.cost + states(width),
            hash: opening.hash ^ xxh3_64(&vertex.to_le_bytes()),
        }
    }
}
