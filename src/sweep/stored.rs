//! A stored graph as an operator: its programs run on one arena, in which each node has its lanes side by side.

use bytemuck::Zeroable;

use super::{Lanes, Operator, Runner};
use crate::{
    arith::{LANES, Ring},
    error::Result,
    graph::{Compiled, Grading},
    kernel::{Buffer, Processor, Program, Pull},
    lower::Itinerary,
};

fn stride(words: usize) -> usize {
    if words == 1 { 1 } else { words.next_multiple_of(LANES) }
}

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

    fn runner<'a, R: Ring>(
        &'a self,
        ring: &'a R,
        lanes: &'a Lanes,
        processor: Processor,
        shared: bool,
    ) -> Result<impl Runner<R::Word>> {
        let words = lanes.count() * R::BATCH;
        let pull =
            Pull { ring, effects: lanes.effects(ring, &self.labels, R::BATCH), processor, stride: stride(words) };
        let rises = self.grading.rows.iter().map(|row| lanes.shift(&row.span)).collect();
        Ok(Arena {
            arena: Buffer::zeroed(self.slots() * pull.stride)?,
            programs: &self.programs,
            pull,
            rises,
            words,
            states: 0,
            filled: 0,
            written: 0,
            shared,
        })
    }
}

struct Arena<'a, R: Ring> {
    arena: Buffer<R::Word>,
    programs: &'a [Program],
    pull: Pull<'a, R>,
    /// How far each row can move a lane.
    rises: Vec<usize>,
    words: usize,
    states: usize,
    /// In every state the words from `filled` on stand for zeros. Those before `written` are zeros, and the rest are stale.
    filled: usize,
    written: usize,
    shared: bool,
}

impl<R: Ring> Arena<'_, R> {
    fn port(&self) -> impl Iterator<Item = &[R::Word]> {
        self.arena.chunks_exact(self.pull.stride).take(self.states)
    }

    /// Lowers `filled` past the lanes that are zero in every state, which spares all work on grades not yet reached.
    fn find_filled(&mut self, floor: usize) {
        let is_zero = |lane: usize| self.port().all(|state| state[lane] == R::Word::zeroed());
        self.filled =
            (floor..self.filled).rev().find(|&lane| !is_zero(lane)).map_or(floor, |lane| lane + 1).min(self.filled);
    }
}

impl<R: Ring> Runner<R::Word> for Arena<'_, R> {
    fn take(&mut self, row: usize, floor: usize) {
        let (program, stride) = (&self.programs[row], self.pull.stride);
        let needed = (self.filled + self.rises[row]).min(self.words);
        let end = needed.next_multiple_of(LANES).min(stride);
        if end > self.written {
            self.arena
                .chunks_exact_mut(stride)
                .take(self.states)
                .for_each(|state| state[self.written..end].fill(R::Word::zeroed()));
        }
        self.pull.run(program, &mut self.arena, floor / LANES..end.div_ceil(LANES), self.shared);
        (self.states, self.filled, self.written) = (program.outputs(), needed, end);
        if self.words > 2 * LANES {
            self.find_filled(floor);
        }
    }

    fn save(&self) -> Vec<R::Word> {
        let zeros = std::iter::repeat_n(R::Word::zeroed(), self.words - self.filled);
        self.port().flat_map(|state| state[..self.filled].iter().copied().chain(zeros.clone())).collect()
    }

    fn restore(&mut self, saved: &[R::Word]) {
        for (state, saved) in self.arena.chunks_exact_mut(self.pull.stride).zip(saved.chunks_exact(self.words)) {
            state[..self.words].copy_from_slice(saved);
        }
        (self.states, self.filled, self.written) = (saved.len() / self.words, self.words, self.words);
        if R::BATCH == 1 {
            self.find_filled(0);
        }
    }
}
