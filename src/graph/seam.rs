//! This module sorts the states of a [`Cycle`]'s seam into orbits, so that only one of each need be swept.
//!
//! A symmetry of the rule that keeps each row in its place takes a past to another, and the future of the one to that of the
//! other. So it permutes the futures, and equally many closed walks start from a future as from its image.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::cycle::Cycle;
use super::layers::Edge;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::lower::{Images, Pick, Unrolled};

/// A state of the seam, whose closed walks stand for those of so many.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct SeamRun {
    pub(crate) state: u32,
    pub(crate) weight: u32,
}

/// A cycle, indexed for walks in both directions.
struct Walker<'a> {
    cycle: &'a Cycle,
    unrolled: &'a Unrolled,
    /// For each layer, where the edges of each source start.
    starts: Vec<Vec<u32>>,
    /// For each layer, the edge by which each target was first reached.
    parents: Vec<Vec<Option<Edge>>>,
}

impl Cycle {
    /// Returns runs whose weighted closed walks add up to all. Each of the `symmetries` must keep the rule and its grades.
    /// It takes about O(edges + symmetries × states × steps).
    pub(crate) fn seam_runs(
        &self,
        unrolled: &Unrolled,
        symmetries: &[Images],
        context: &Context,
    ) -> Result<Vec<SeamRun>> {
        let seam = self.sources(0);
        let futures = if symmetries.is_empty() { Vec::from_iter(0..seam as u32) } else { self.futures(context)? };
        let mut orbits = UnionFind::new(seam);
        if !symmetries.is_empty() {
            for (state, images) in Walker::new(self, unrolled).images(symmetries, context)?.into_iter().enumerate() {
                images.into_iter().for_each(|image| _ = orbits.union(futures[state], futures[image as usize]));
            }
        }
        let (mut sizes, mut firsts) = (vec![0; seam], vec![u32::MAX; seam]);
        for future in futures.iter().copied().unique() {
            let orbit = orbits.find_mut(future) as usize;
            (sizes[orbit], firsts[orbit]) = (sizes[orbit] + 1, firsts[orbit].min(future));
        }
        let run = |(state, &future): (u32, &u32)| {
            let orbit = orbits.find(future) as usize;
            (firsts[orbit] == future).then_some(SeamRun { state, weight: sizes[orbit] })
        };
        Ok((0..).zip(&futures).filter_map(run).collect())
    }
}

impl<'a> Walker<'a> {
    fn new(cycle: &'a Cycle, unrolled: &'a Unrolled) -> Self {
        let layers = cycle.layers.iter().enumerate();
        let starts = layers.map(|(step, layer)| layer.starts(cycle.sources(step))).collect();
        Self { cycle, unrolled, starts, parents: cycle.layers.iter().map(|layer| vec![None; layer.targets]).collect() }
    }

    fn leaving(&self, step: usize, node: u32) -> &'a [Edge] {
        let range = &self.starts[step][node as usize..];
        &self.cycle.layers[step].edges[range[0] as usize..range[1] as usize]
    }

    /// Returns for each state a state whose future is the image of its own, under each symmetry.
    ///
    /// If some picks lead from one state to another, their images lead from the image of the one to that of the other. So
    /// the images spread along a search tree, and only its roots take more work.
    fn images(mut self, symmetries: &[Images], context: &Context) -> Result<Vec<Vec<u32>>> {
        let any_parents = self.cycle.layers.iter().map(|layer| {
            let mut parents = vec![None; layer.targets];
            layer.edges.iter().for_each(|&edge| parents[edge.target as usize] = Some(edge));
            parents
        });
        let (any_parents, seam) = (any_parents.collect_vec(), self.cycle.sources(0) as u32);
        let mut images = vec![Vec::new(); seam as usize];
        for root in 0..seam {
            if !images[root as usize].is_empty() {
                continue;
            }
            // The root's past decides its state, so the image of that past leads to the right one from wherever it can start.
            let laps = std::iter::successors(Some(self.lap_before(root, &any_parents)), |(state, _)| {
                Some(self.lap_before(*state, &any_parents))
            });
            let past = laps.take(self.unrolled.memory).collect_vec();
            for symmetry in symmetries {
                let laps =
                    past.iter().rev().map(|(_, picks)| self.moved(picks, symmetry)).collect::<Result<Vec<_>>>()?;
                let end =
                    (0..seam).find_map(|state| laps.iter().try_fold(state, |state, picks| self.walk(state, picks)));
                images[root as usize].push(end.ok_or_else(broken)?);
            }
            let mut fresh = vec![root];
            while !fresh.is_empty() {
                context.report("building", None)?;
                fresh = self.explore_lap(fresh);
                fresh.retain(|&state| images[state as usize].is_empty());
                for &state in &fresh {
                    let (parent, picks) = self.lap_before(state, &self.parents);
                    let image = |(symmetry, &from)| self.walk(from, &self.moved(&picks, symmetry)?).ok_or_else(broken);
                    images[state as usize] =
                        symmetries.iter().zip(&images[parent as usize]).map(image).try_collect()?;
                }
            }
        }
        Ok(images)
    }

    /// Follows one lap from some states, and returns the states that it is the first to reach.
    fn explore_lap(&mut self, mut fresh: Vec<u32>) -> Vec<u32> {
        for step in 0..self.starts.len() {
            for node in std::mem::take(&mut fresh) {
                for &edge in self.leaving(step, node) {
                    let parent = &mut self.parents[step][edge.target as usize];
                    fresh.extend(parent.is_none().then_some(edge.target));
                    parent.get_or_insert(edge);
                }
            }
        }
        fresh
    }

    /// Goes back one lap from a state. Returns the state there, and the picks that lead from it.
    fn lap_before(&self, mut node: u32, parents: &[Vec<Option<Edge>>]) -> (u32, Vec<Pick>) {
        let mut picks = vec![Pick::Nothing; parents.len()];
        for (pick, parents) in picks.iter_mut().zip(parents).rev() {
            let edge = parents[node as usize].expect("the node has been reached");
            (node, *pick) = (edge.source, self.cycle.pick(&edge));
        }
        (node, picks)
    }

    fn moved(&self, picks: &[Pick], symmetry: &Images) -> Result<Vec<Pick>> {
        symmetry.of_all(&self.unrolled.order, self.unrolled.lap.clone(), picks).ok_or_else(broken)
    }

    /// Returns the state that the picks of one lap lead to, if they can be made.
    fn walk(&self, state: u32, picks: &[Pick]) -> Option<u32> {
        let step = |node, (step, &pick)| {
            Some(self.leaving(step, node).iter().find(|edge| self.cycle.pick(edge) == pick)?.target)
        };
        picks.iter().enumerate().try_fold(state, step)
    }
}

fn broken() -> Error {
    Error::failed(
        "a symmetry of the rule does not keep its seam: please report this, and give --strategy frontier meanwhile",
    )
}
