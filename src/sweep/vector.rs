//! The words of all states between two rows.
//!
//! Each state has its lanes side by side. The vector tracks which lanes can be other than zero, and so spares all work
//! on grades that no path has reached yet.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::buffer::Buffer;
use crate::arith::{LANES, Word};
use crate::platform::Threads;

/// A thread takes about this many words of a vector at a time.
const SHARED_WORDS: usize = 1 << 16;

/// Returns the room for a state of this many words: one word, or whole chunks of [`LANES`].
pub(crate) fn stride(words: usize) -> usize {
    if words == 1 { 1 } else { words.next_multiple_of(LANES) }
}

pub(super) struct StateVector<W> {
    /// The states stand at its start.
    pub(super) buffer: Buffer<W>,
    /// The words in a state, without padding.
    pub(super) words: usize,
    /// The room for a state.
    stride: usize,
    pub(super) states: usize,
    /// In every state, the words from `filled` on stand for zeros. Those before `written` are zeros, and the rest are stale.
    pub(super) filled: usize,
    pub(super) written: usize,
}

impl<W: Word> StateVector<W> {
    /// Makes a vector that has no states yet.
    pub(super) fn new(buffer: Buffer<W>, words: usize) -> Self {
        Self { buffer, words, stride: stride(words), states: 0, filled: 0, written: 0 }
    }

    /// Takes the padding out of a vector that has no states yet.
    pub(super) fn pack(&mut self) {
        self.stride = self.words;
    }

    pub(super) fn stride(&self) -> usize {
        self.stride
    }

    /// Returns the room of all states.
    pub(super) fn all(&self) -> &[W] {
        &self.buffer[..self.states * self.stride()]
    }

    pub(super) fn all_mut(&mut self) -> &mut [W] {
        let end = self.states * self.stride();
        &mut self.buffer[..end]
    }

    /// Returns how many states a thread takes at a time.
    pub(super) fn share(&self) -> usize {
        SHARED_WORDS.div_ceil(self.stride())
    }

    /// Calls `work` with runs of whole states, each with its offset in words.
    fn for_each_run(&mut self, threads: Threads, work: &(dyn Fn(usize, &mut [W]) + Sync)) {
        let (size, all) = (self.share() * self.stride(), self.all_mut());
        threads.only_if(all.len() > size).for_each_chunk(all, size, &|number, run| work(number * size, run));
    }

    /// Calls `work` with pieces that together hold every word from lane `floor` on that can be other than zero.
    pub(super) fn for_each_live(&mut self, floor: usize, threads: Threads, work: &(dyn Fn(&mut [W]) + Sync)) {
        let (stride, live) = (self.stride(), floor.min(self.filled)..self.filled);
        self.for_each_run(threads, &|_, run| {
            if live.len() == stride {
                return work(run);
            }
            run.chunks_exact_mut(stride).for_each(|state| work(&mut state[live.clone()]));
        });
    }

    /// Lets the first `filled` words of each state be other than zero, which must be no fewer than before.
    /// Returns the end of the chunk that holds the last of them. No word before that is stale.
    pub(super) fn widen(&mut self, filled: usize, threads: Threads) -> usize {
        self.filled = filled.min(self.words);
        let (stride, start) = (self.stride(), self.written);
        let end = self.filled.next_multiple_of(LANES).min(stride);
        if end > start {
            self.for_each_run(threads, &|_, run| {
                run.chunks_exact_mut(stride).for_each(|state| state[start..end].fill(W::zeroed()))
            });
        }
        self.written = end;
        end
    }

    /// Lowers `filled` to the highest lane that is not zero in some state, or to `floor`.
    pub(super) fn trim(&mut self, floor: usize, threads: Threads) {
        if self.words <= LANES {
            return;
        }
        // Each state is searched only above the highest lane found so far, and the search ends at the top.
        let (stride, filled, highest) = (self.stride(), self.filled, AtomicUsize::new(floor.min(self.filled)));
        self.for_each_run(threads, &|_, run| {
            let mut top = highest.load(Ordering::Relaxed);
            for state in run.chunks_exact(stride) {
                if top == filled {
                    break;
                }
                let above = &state[top..filled];
                if bytemuck::cast_slice::<W, u32>(above).iter().fold(0u32, |any, part| any | part) != 0 {
                    top += above.iter().rposition(|&word| word != W::zeroed()).map_or(0, |lane| lane + 1);
                }
            }
            highest.fetch_max(top, Ordering::Relaxed);
        });
        self.filled = highest.into_inner();
    }

    /// Takes the states of a vector with as many words in each, and applies `change` to every word. Those before `floor`
    /// may hold anything afterwards.
    pub(super) fn map_from(&mut self, other: &Self, floor: usize, threads: Threads, change: impl Fn(W) -> W + Sync) {
        (self.states, self.filled, self.written) = (other.states, other.filled, other.written);
        let (words, stride, live) = (other.all(), self.stride(), floor.min(self.written)..self.written);
        let map = |own: &mut [W], words: &[W]| own.iter_mut().zip(words).for_each(|(own, &word)| *own = change(word));
        self.for_each_run(threads, &|offset, run| {
            if live.len() == stride {
                return map(run, &words[offset..]);
            }
            for (own, words) in run.chunks_exact_mut(stride).zip(words[offset..].chunks_exact(stride)) {
                map(&mut own[live.clone()], &words[live.clone()]);
            }
        });
    }

    /// Does what [`Self::map_from`] does with no change, but the other vector may hold anything afterwards.
    pub(super) fn move_from(&mut self, other: &mut Self, floor: usize, threads: Threads) {
        if self.buffer.len() == other.buffer.len() {
            std::mem::swap(self, other);
        } else {
            self.map_from(other, floor, threads, |word| word);
        }
    }

    /// Returns the words of one state, or zeros if there is no such state.
    pub(super) fn state(&self, state: usize) -> Vec<W> {
        let found = self.all().chunks_exact(self.stride()).nth(state);
        let mut words = found.map_or(Vec::new(), |state| state[..self.filled].to_vec());
        words.resize(self.words, W::zeroed());
        words
    }

    /// Shows `each` the words of each state in turn, without padding, piece by piece.
    pub(super) fn lend(&self, each: &mut dyn FnMut(&[W])) {
        if self.filled == self.stride() {
            return each(self.all());
        }
        let zeros = vec![W::zeroed(); self.words - self.filled];
        for state in self.all().chunks_exact(self.stride()) {
            each(&state[..self.filled]);
            each(&zeros);
        }
    }

    /// The inverse of [`Self::lend`]: `read` fills the pieces of so many states in order.
    pub(super) fn fill(&mut self, states: usize, read: &mut dyn FnMut(&mut [W])) {
        let (words, stride) = (self.words, self.stride());
        (self.states, self.filled, self.written) = (states, words, words);
        if words == stride {
            return read(self.all_mut());
        }
        self.all_mut().chunks_exact_mut(stride).for_each(|state| read(&mut state[..words]));
    }

    /// Writes the words that [`Self::lend`] shows.
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut outcome = Ok(());
        self.lend(&mut |words| {
            if outcome.is_ok() {
                outcome = out.write_all(bytemuck::cast_slice(words));
            }
        });
        outcome
    }

    /// The inverse of [`Self::write`].
    pub(super) fn read(&mut self, states: usize, reader: &mut dyn Read) -> io::Result<()> {
        let mut outcome = Ok(());
        self.fill(states, &mut |words| {
            if outcome.is_ok() {
                outcome = reader.read_exact(bytemuck::cast_slice_mut(words));
            }
        });
        outcome
    }
}
