//! A state vector on its way through the rows of an operator.

use std::ops::Range;

use dashu_int::UBig;

use super::vector::{StateVector, stride};
use super::{buffer::Buffer, lanes::Lanes};
use crate::arith::{LANES, Word};
use crate::graph::Grading;
use crate::kernel::{AnySemiring, Effect, Kernel, LabelScores, Processor};
use crate::lower::Labels;
use crate::platform::Threads;

/// What an operator needs to make a [`Runner`].
pub(crate) struct RunnerSetup<'a, W> {
    pub(crate) semiring: &'a dyn AnySemiring<W>,
    pub(crate) lanes: &'a Lanes,
    pub(crate) processor: Processor,
    pub(crate) threads: Threads,
}

impl<W: Word> RunnerSetup<'_, W> {
    /// Returns the words in a state.
    pub(crate) fn words(&self) -> usize {
        self.lanes.count() * self.semiring.batch()
    }

    pub(crate) fn stride(&self) -> usize {
        stride(self.words())
    }

    /// Prepares the kernel for these labels, on slots that each hold so many states side by side.
    pub(crate) fn kernel(&self, labels: &Labels, states_per_slot: usize) -> Kernel<W> {
        let lane_words = self.semiring.batch() * states_per_slot;
        let mut effects = labels.values().iter().map(|label| self.lanes.effect(label, lane_words));
        self.semiring.kernel(&mut effects, self.stride() * states_per_slot, self.processor)
    }

    /// Makes a runner. `vector` has room for the states of every port. `step` takes a row, and returns the number of
    /// states after it, which it leaves at the start of the vector.
    pub(crate) fn runner<'a>(&self, grading: &Grading, vector: Buffer<W>, step: Box<TakeRow<'a, W>>) -> Runner<'a, W> {
        let rises = grading.rows.iter().map(|row| self.lanes.shift(&row.span)).collect();
        let (unit, words) = (self.semiring.unit(), self.words());
        let scale = |row| Some(Effect { powers: self.lanes.weighting.after_row(row)?, ..Effect::times(UBig::ONE) });
        let scales: Option<Vec<Effect>> = grading.rows.iter().map(scale).collect();
        let scales = scales.map(|scales| self.semiring.kernel(&mut scales.into_iter(), 1, self.processor));
        Runner { vector: StateVector::new(vector, words), step, rises, scales, unit, threads: self.threads }
    }
}

type TakeRow<'a, W> = dyn FnMut(RowStep<W>) -> usize + Send + 'a;

/// One row for an operator to take.
pub(crate) struct RowStep<'a, W> {
    pub(crate) row: usize,
    /// The operator may compute in this buffer, or swap it for another.
    pub(crate) vector: &'a mut Buffer<W>,
    /// The number of states in it.
    pub(crate) states: usize,
    /// The chunks of each state that must be computed.
    pub(crate) chunks: Range<usize>,
    pub(crate) scores: LabelScores<'a>,
}

pub(crate) struct Runner<'a, W> {
    pub(super) vector: StateVector<W>,
    step: Box<TakeRow<'a, W>>,
    /// How far each row can move a lane.
    rises: Vec<usize>,
    /// Where weights are fractions, this multiplies the vector after each row, with the row's number as the label.
    scales: Option<Kernel<W>>,
    /// The semiring's one, with a word for each modulus.
    unit: Vec<W>,
    threads: Threads,
}

impl<W: Word> Runner<'_, W> {
    /// Has the states follow each other with no padding. No row may have been taken.
    pub(crate) fn pack(&mut self) {
        self.vector.pack();
    }

    /// Makes the vector one of so many states, with the number one in the first lane of `state` and zeros elsewhere.
    pub(crate) fn start_at(&mut self, state: usize, states: usize) {
        let mut vector = vec![W::zeroed(); states * self.vector.words];
        vector[state * self.vector.words..][..self.unit.len()].copy_from_slice(&self.unit);
        self.restore(&vector);
    }

    /// Makes the vector one of so many states, with the number one in some first lanes and zeros elsewhere. Lane i is that of
    /// state i of `starts`. The semiring must have one modulus.
    pub(super) fn start_side_by_side(&mut self, starts: &[usize], states: usize) {
        let (stride, vector) = (self.vector.stride(), &mut self.vector);
        (vector.states, vector.filled, vector.written) = (states, 0, 0);
        vector.widen(starts.len(), self.threads);
        starts.iter().enumerate().for_each(|(lane, state)| vector.buffer[state * stride + lane] = self.unit[0]);
    }

    /// Takes a row, in all lanes.
    pub(crate) fn take(&mut self, row: usize) {
        self.take_with(row, 0, LabelScores::default());
    }

    /// Takes a row whose labels have new scores. Lanes below `floor` are no longer needed, and may hold anything.
    /// Afterwards so may the lanes that those can move to.
    pub(crate) fn take_with(&mut self, row: usize, floor: usize, scores: LabelScores) {
        let vector = &mut self.vector;
        let end = vector.widen(vector.filled + self.rises[row], self.threads);
        let (states, chunks) = (vector.states, floor / LANES..end.div_ceil(LANES));
        vector.states = (self.step)(RowStep { row, vector: &mut vector.buffer, states, chunks, scores });
        if let Some(scales) = &self.scales {
            vector.for_each_live(floor, self.threads, &|words| scales.multiply(row as u32, words));
        }
        self.trim(floor);
    }

    /// Takes another vector than its own through some rows, each with its floor. Afterwards only the lanes from `floor`
    /// on are needed. Its own vector is lost.
    pub(super) fn take_other(&mut self, other: &mut StateVector<W>, rows: &[(usize, usize)], floor: usize) {
        self.vector.move_from(other, rows.first().map_or(floor, |&(_, floor)| floor), self.threads);
        rows.iter().for_each(|&(row, floor)| self.take_with(row, floor, LabelScores::default()));
        other.move_from(&mut self.vector, floor, self.threads);
    }

    fn trim(&mut self, floor: usize) {
        if self.unit.len() == 1 {
            self.vector.trim(floor, self.threads);
        }
    }

    /// Returns the words of all states in place. Each state must be one word.
    pub(crate) fn words_mut(&mut self, states: usize) -> &mut [W] {
        (self.vector.states, self.vector.filled, self.vector.written) = (states, 1, 1);
        self.vector.all_mut()
    }

    pub(crate) fn states(&self) -> usize {
        self.vector.states
    }

    /// Returns the words of one state, or zeros if there is no such state.
    pub(crate) fn state(&self, state: usize) -> Vec<W> {
        self.vector.state(state)
    }

    /// Returns a copy of the vector: the words of each state in turn, without padding.
    pub(crate) fn save(&self) -> Vec<W> {
        let mut saved = Vec::with_capacity(self.vector.states * self.vector.words);
        self.vector.lend(&mut |words| saved.extend_from_slice(words));
        saved
    }

    /// The inverse of [`Self::save`].
    pub(crate) fn restore(&mut self, mut saved: &[W]) {
        let states = saved.len() / self.vector.words;
        self.vector
            .fill(states, &mut |words| words.copy_from_slice(saved.split_off(..words.len()).unwrap_or_default()));
        self.trim(0);
    }
}
