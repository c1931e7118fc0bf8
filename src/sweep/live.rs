//! Tracks which lanes of a vector can be other than zero, which spares all work on grades not yet reached.

use std::ops::Range;

use bytemuck::Pod;

use super::Lanes;
use crate::{arith::LANES, graph::Grading};

/// The room for a state of this many words.
pub(crate) fn stride(words: usize) -> usize {
    if words == 1 { 1 } else { words.next_multiple_of(LANES) }
}

/// Describes a vector in which each state has its lanes side by side.
pub(crate) struct LiveLanes {
    /// How far each row can move a lane.
    rises: Vec<usize>,
    words: usize,
    batch: usize,
    states: usize,
    /// In every state the words from `filled` on stand for zeros. Those before `written` are zeros, and the rest are stale.
    filled: usize,
    written: usize,
}

impl LiveLanes {
    /// A lane is `batch` words.
    pub(crate) fn new(lanes: &Lanes, grading: &Grading, batch: usize) -> Self {
        let rises = grading.rows.iter().map(|row| lanes.shift(&row.span)).collect();
        Self { rises, words: lanes.count() * batch, batch, states: 0, filled: 0, written: 0 }
    }

    pub(crate) fn stride(&self) -> usize {
        stride(self.words)
    }

    /// Readies the vector for a row, and gives the vectors of each state that the row must compute.
    pub(crate) fn open<W: Pod>(&mut self, vector: &mut [W], row: usize, floor: usize) -> Range<usize> {
        self.filled = (self.filled + self.rises[row]).min(self.words);
        let end = self.filled.next_multiple_of(LANES).min(self.stride());
        if end > self.written {
            vector
                .chunks_exact_mut(self.stride())
                .take(self.states)
                .for_each(|state| state[self.written..end].fill(W::zeroed()));
        }
        self.written = end;
        floor / LANES..end.div_ceil(LANES)
    }

    /// Looks at the `states` that the row has left.
    pub(crate) fn close<W: Pod + PartialEq>(&mut self, vector: &[W], states: usize, floor: usize) {
        self.states = states;
        if self.words > LANES && self.batch == 1 {
            // Each state is searched only above the highest lane found so far, and the search ends at the top.
            let mut top = floor.min(self.filled);
            for state in vector.chunks_exact(self.stride()).take(states) {
                let above = &state[top..self.filled];
                if bytemuck::cast_slice::<W, u32>(above).iter().fold(0u32, |any, part| any | part) != 0 {
                    top += above.iter().rposition(|&word| word != W::zeroed()).map_or(0, |lane| lane + 1);
                }
                if top == self.filled {
                    break;
                }
            }
            self.filled = top;
        }
    }

    pub(crate) fn save<W: Pod>(&self, vector: &[W]) -> Vec<W> {
        let mut saved = vec![W::zeroed(); self.states * self.words];
        for (saved, state) in saved.chunks_exact_mut(self.words).zip(vector.chunks_exact(self.stride())) {
            saved[..self.filled].copy_from_slice(&state[..self.filled]);
        }
        saved
    }

    pub(crate) fn state<W: Pod>(&self, vector: &[W], state: usize) -> Vec<W> {
        let mut words =
            if state < self.states { vector[state * self.stride()..][..self.filled].to_vec() } else { Vec::new() };
        words.resize(self.words, W::zeroed());
        words
    }

    /// Lends what [`Self::save`] would copy.
    pub(crate) fn parts<W: Pod>(&self, vector: &[W], each: &mut dyn FnMut(&[W])) {
        if self.filled == self.stride() {
            return each(&vector[..self.states * self.words]);
        }
        let zeros = vec![W::zeroed(); self.words - self.filled];
        for state in vector.chunks_exact(self.stride()).take(self.states) {
            each(&state[..self.filled]);
            each(&zeros);
        }
    }

    /// Has `read` put `words` words straight into the vector.
    pub(crate) fn fill<W: Pod>(&mut self, vector: &mut [W], words: usize, read: &mut dyn FnMut(&mut [W])) {
        (self.states, self.filled, self.written) = (words / self.words, self.words, self.words);
        if self.words == self.stride() {
            return read(&mut vector[..words]);
        }
        vector.chunks_exact_mut(self.stride()).take(self.states).for_each(|state| read(&mut state[..self.words]));
    }

    pub(crate) fn restore<W: Pod + PartialEq>(&mut self, vector: &mut [W], saved: &[W]) {
        for (state, saved) in vector.chunks_exact_mut(self.stride()).zip(saved.chunks_exact(self.words)) {
            state[..self.words].copy_from_slice(saved);
        }
        (self.filled, self.written) = (self.words, self.words);
        self.close(vector, saved.len() / self.words, 0);
    }
}
