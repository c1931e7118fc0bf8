//! This module follows the first picks of a path through the graph, and counts the paths that go on from them.

use std::ops::{Add, Mul};

use dashu_int::UBig;
use itertools::Itertools;
use smallvec::SmallVec;

use super::layer::StepLabel;
use super::replay::Replay;
use super::vector::{BackwardStep, CountVector};
use crate::arith::Real;
use crate::error::Result;
use crate::lower::{Pick, Renaming};

/// The number of paths that a thread follows at a time.
const CHUNK: usize = 64;

/// A number of ways: exact, or a decimal.
pub(super) trait Ways: Clone + Default + Send + Sync + Add<Output = Self> + Mul<Output = Self> {
    const ONE: Self;

    /// Returns what an edge multiplies by, for one of the picks that it stands for.
    fn of_pick(label: &StepLabel, picks: usize) -> Self;

    fn of_entry(vector: &CountVector, entry: usize) -> Self;
}

impl Ways for UBig {
    const ONE: Self = Self::ONE;

    fn of_pick(label: &StepLabel, picks: usize) -> Self {
        if picks == 1 { label.weight.clone() } else { &label.weight / picks }
    }

    fn of_entry(vector: &CountVector, entry: usize) -> Self {
        vector.count(entry)
    }
}

impl Ways for Real {
    const ONE: Self = Self::ONE;

    fn of_pick(label: &StepLabel, picks: usize) -> Self {
        if picks == 1 { label.decimal.to_real() } else { label.decimal.to_real().over(Self::new(picks as u128, 0)) }
    }

    fn of_entry(vector: &CountVector, entry: usize) -> Self {
        vector.decimal(entry)
    }
}

/// A node and lane that the picks so far lead to.
#[derive(Clone)]
pub(super) struct PrefixEnd<N> {
    /// The pick of the last edge.
    pub(super) pick: Option<Pick>,
    /// The number of that edge's label.
    label: u32,
    node: u32,
    lane: usize,
    /// The number of ways to get here with those picks.
    pub(super) ways: N,
}

/// All that some picks lead to. There are several ends only for a range of a grade, where an edge guesses what a later
/// cell holds, or where a machine has two ways to give a value.
#[derive(Clone)]
pub(super) struct Prefix<N> {
    pub(super) ends: SmallVec<[PrefixEnd<N>; 1]>,
    /// The value that each name stands for, if the graph renames values. The ends of such a graph are all at one node.
    values: Vec<u8>,
}

impl<N: Ways> Prefix<N> {
    pub(super) fn empty(replay: &Replay) -> Self {
        let start = |lane| PrefixEnd { pick: None, label: 0, node: 0, lane, ways: N::ONE };
        Self { ends: replay.starts().into_iter().map(start).collect(), values: Vec::new() }
    }

    /// Moves the ends along every edge of a step into `next`, which must be empty, in ascending order of their picks.
    pub(super) fn branch(&mut self, step: BackwardStep, next: &mut Vec<PrefixEnd<N>>) {
        for PrefixEnd { node, lane, ways, .. } in self.ends.drain(..) {
            for edge in step.layer.leaving(node as usize..node as usize + 1) {
                let label = &step.layer.labels[edge.label as usize];
                let Some(lane) = step.follow(edge, lane) else { continue };
                let end = |pick, ways| PrefixEnd { pick, label: edge.label, node: edge.target, lane, ways };
                match label.renaming.as_ref().filter(|renaming| !renaming.stands_for.is_empty()) {
                    None => next.push(end(label.pick, ways.clone() * N::of_pick(label, 1))),
                    Some(renaming) => {
                        let value = |&name: &u8| self.values.get(usize::from(name)).copied().unwrap_or(name);
                        let picks = renaming.stands_for.iter().map(|name| Pick::Number(value(name).into()));
                        let ways = ways.clone() * N::of_pick(label, renaming.stands_for.len());
                        next.extend(picks.map(|pick| end(Some(pick), ways.clone())));
                    }
                }
            }
        }
        next.sort_unstable_by_key(|end| (end.pick, end.node, end.lane));
    }

    /// Takes back the ends of one pick, and empties `next`.
    pub(super) fn choose(&mut self, step: BackwardStep, pick: Option<Pick>, next: &mut Vec<PrefixEnd<N>>) {
        self.ends.extend(next.drain(..).filter(|end| end.pick == pick).coalesce(|a, b| {
            if (a.node, a.lane) == (b.node, b.lane) {
                Ok(PrefixEnd { ways: a.ways + b.ways, ..a })
            } else {
                Err((a, b))
            }
        }));
        if let Some(end) = self.ends.first()
            && let Some(renaming) = &step.layer.labels[end.label as usize].renaming
        {
            self.rename(renaming, pick);
        }
    }

    /// Takes the names of an edge's target, after the edge has been taken with this pick.
    fn rename(&mut self, renaming: &Renaming, pick: Option<Pick>) {
        let mut old = if self.values.is_empty() {
            (0..=u8::MAX).take(renaming.names.len()).collect()
        } else {
            self.values.clone()
        };
        let picked = old.iter().position(|&value| pick == Some(Pick::Number(value.into())));
        picked.zip(renaming.stands_for.first()).into_iter().for_each(|(picked, &own)| old.swap(picked, own.into()));
        self.values.resize(old.len(), 0);
        renaming.names.iter().zip(old).for_each(|(&name, value)| self.values[usize::from(name)] = value);
    }
}

/// Returns the number of whole paths through some ends, which lie after the step.
pub(super) fn paths_through<N: Ways>(ends: &[PrefixEnd<N>], step: BackwardStep) -> N {
    let paths = ends.iter().map(|end| N::of_entry(step.after, step.after.entry(end.node, end.lane)) * end.ways.clone());
    paths.reduce(N::add).unwrap_or_default()
}

impl Replay {
    /// Takes a batch of paths through every step. `advance` is also given empty scratch space.
    pub(super) fn follow_all<T: Send, N>(
        &self,
        batch: &mut [T],
        advance: impl Fn(&mut T, BackwardStep, &mut Vec<PrefixEnd<N>>) + Sync,
    ) -> Result<()> {
        self.play(batch.len(), |step| {
            step.threads.only_if(batch.len() > CHUNK).for_each_chunk(batch, CHUNK, &|_, chunk| {
                let mut next = Vec::new();
                chunk.iter_mut().for_each(|path| advance(path, step, &mut next));
            });
            // A large batch makes a step long even if its vector is small, so it reports progress itself.
            let done = step.number as f64 / self.graph.len() as f64;
            if batch.len() > CHUNK { self.graph.context.report("replaying", Some(done)) } else { Ok(()) }
        })
    }
}
