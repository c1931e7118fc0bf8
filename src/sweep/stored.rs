//! A stored graph as an operator: its programs run on one arena, in which each node has its lanes side by side.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
};

use bytemuck::Pod;
use itertools::Itertools;

use super::{Lanes, LiveLanes, Operator, Runner, Template, stride};
use crate::{
    arith::Ring,
    error::Result,
    graph::{Compiled, Grading},
    kernel::{Buffer, Processor, Program, Pull},
    lower::{Itinerary, Labels},
};

impl Compiled {
    fn slots(&self) -> usize {
        self.programs.iter().map(Program::slots).max().unwrap_or(1)
    }
}

impl Operator for Compiled {
    const BATCHES_MODULI: bool = true;

    fn itinerary(&self) -> &Itinerary {
        &self.itinerary
    }

    fn grading(&self) -> &Grading {
        &self.grading
    }

    fn work(&self, row: usize) -> f64 {
        self.programs[row].edges() as f64
    }

    fn bytes(&self, words: usize, word_bytes: usize) -> (f64, f64) {
        // The graph that the programs came from is kept too, and is about four times their size.
        let programs: usize = self.programs.iter().map(Program::bytes).sum();
        (
            5.0 * programs as f64,
            (self.slots() + 2) as f64 * stride(words) as f64 * word_bytes as f64
                + 160.0 * self.labels.values().len() as f64,
        )
    }

    fn layout(&self, mut hasher: &mut dyn Hasher) {
        (&self.programs, self.labels.values()).hash(&mut hasher);
    }

    fn runner<'a, R: Ring>(
        &'a self,
        ring: &'a R,
        lanes: &'a Lanes,
        processor: Processor,
        shared: bool,
    ) -> Result<impl Runner<R::Word>> {
        let live = LiveLanes::new(lanes, &self.grading, R::BATCH);
        let pull =
            Pull { ring, effects: lanes.effects(ring, &self.labels, R::BATCH), processor, stride: live.stride() };
        let arena = Buffer::zeroed(self.slots() * pull.stride)?;
        let take = move |pull: &Pull<R>, row: usize, arena: &mut [R::Word], vectors| {
            pull.run(&self.programs[row], arena, vectors, shared);
            self.programs[row].outputs()
        };
        Ok(Arena { pull, arena, live, take })
    }
}

impl Template for Compiled {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn labels_in(&self, row: usize) -> impl Iterator<Item = u32> {
        self.programs[row].labels().unique()
    }

    fn cells(&self, row: usize) -> usize {
        self.steps[row]
    }
}

/// A vector at the start of the room in which its rows are computed.
pub(super) struct Arena<'a, R: Ring, T> {
    pub(super) pull: Pull<'a, R>,
    pub(super) arena: Buffer<R::Word>,
    pub(super) live: LiveLanes,
    /// Takes a row in these vectors of each state, and gives the number of states after it.
    pub(super) take: T,
}

impl<W, R: Ring<Word = W>, T> Runner<W> for Arena<'_, R, T>
where
    W: Pod + PartialEq,
    T: Fn(&Pull<R>, usize, &mut [W], Range<usize>) -> usize,
{
    fn take(&mut self, row: usize, floor: usize) {
        let vectors = self.live.open(&mut self.arena, row, floor);
        let states = (self.take)(&self.pull, row, &mut self.arena, vectors);
        self.live.close(&self.arena, states, floor);
    }

    fn rescore(&mut self, labels: &[u32], scores: &[i64]) {
        self.pull.rescore(labels, scores);
    }

    fn save(&self) -> Vec<W> {
        self.live.save(&self.arena)
    }

    fn state(&self, state: usize) -> Vec<W> {
        self.live.state(&self.arena, state)
    }

    fn parts(&self, each: &mut dyn FnMut(&[W])) {
        self.live.parts(&self.arena, each);
    }

    fn fill(&mut self, words: usize, read: &mut dyn FnMut(&mut [W])) {
        self.live.fill(&mut self.arena, words, read);
    }

    fn restore(&mut self, saved: &[W]) {
        self.live.restore(&mut self.arena, saved);
    }
}
