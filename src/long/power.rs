//! Far terms by repeated squaring of the body's matrix, in any semiring: O(S³ K² log n) for S states and K lanes.
//!
//! It is the binary method for powers (Knuth, "The Art of Computer Programming", volume 2, section 4.6.3).

use dashu_int::ops::BitTest;
use itertools::Itertools;

use super::outputs::{Outputs, answer};
use crate::arith::{LANES, Mod32};
use crate::error::Result;
use crate::platform::Threads;
use crate::sweep::{
    Computation, Footprint, LinearSystem, Operator, Pass, Residues, Scheduler, ScoreMode, SweepTask, SweepWord, Terms,
    Weighting, Workload, compute,
};

/// A product with fewer multiplications than this is not worth waking other threads for.
const SHARED_FROM: usize = 1 << 20;

pub(crate) fn by_power(operator: &dyn Operator, task: SweepTask) -> Result<Terms> {
    answer(operator, task, &|system, outputs| {
        let states = system.start(&Mod32(1), Threads::One)?.runner.states();
        let power = MatrixPower { system: &system, outputs, states };
        let mode = if task.goal.optimum.is_some() { ScoreMode::Best } else { ScoreMode::Unscored };
        compute(Scheduler::new(&power, mode, task.context), &power, task.modulus, &task.goal.probe).map(Some)
    })
}

/// A matrix is a list of rows, and its entries are polynomials in the grades. A row holds the coefficients of all its
/// entries for one lane, padded to whole chunks, then those for the next lane, and so on.
struct MatrixPower<'a> {
    system: &'a LinearSystem<'a>,
    outputs: Outputs<'a>,
    states: usize,
}

impl MatrixPower<'_> {
    /// Once the exponent is down to about S, it is cheaper to multiply the vector that often.
    fn squarings(&self) -> usize {
        self.outputs.first.bit_len().saturating_sub(self.states.bit_len().max(1))
    }

    /// Returns the words that a row has for each lane.
    fn lane_words(&self, batch: usize) -> usize {
        (self.states * batch).next_multiple_of(LANES)
    }

    /// Returns the offset in a row of each word of a runner's vector. With a batch of moduli there is one lane.
    fn offsets(&self, batch: usize) -> impl Iterator<Item = usize> {
        let (lanes, lane_words) = (self.system.lanes.count(), self.lane_words(batch));
        (0..self.states * batch * lanes).map(move |word| word % lanes * lane_words + word / lanes)
    }

    fn row_of<W: SweepWord>(&self, vector: &[W], batch: usize) -> Vec<W> {
        let mut row = vec![W::zeroed(); self.system.lanes.count() * self.lane_words(batch)];
        self.offsets(batch).zip(vector).for_each(|(offset, &word)| row[offset] = word);
        row
    }

    fn product<W: SweepWord>(&self, pass: Pass<W>, left: &[Vec<W>], right: &[Vec<W>]) -> Result<Vec<Vec<W>>> {
        let (words, right) = (self.lane_words(pass.semiring.batch()), right.iter().map(Vec::as_slice).collect_vec());
        let size = self.system.lanes.count() * words;
        let threads = pass.threads.only_if(left.len() > 1 && left.len() * size * size > SHARED_FROM);
        threads.try_map(left.len(), &|row| {
            let mut sums = vec![W::zeroed(); size];
            for start in (0..size).step_by(words.max(1)) {
                let combine = pass.semiring.combination(&left[row][start..][..words], self.system.processor);
                combine(&mut sums[start..], &right);
            }
            self.system.spills.iter().for_each(|&lane| sums[lane * words..][..words].fill(W::zeroed()));
            if words > 256 {
                self.system.context.report("sweeping", None)?;
            }
            Ok(sums)
        })
    }
}

impl Computation for MatrixPower<'_> {
    type Output = Residues;

    fn run<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<Residues>> {
        let (mut trajectory, batch) = (self.system.start(pass.semiring, Threads::One)?, pass.semiring.batch());
        let (mut vector, mut matrix) = (vec![self.row_of(&trajectory.runner.save(), batch)], Vec::new());
        for state in 0..self.states {
            trajectory.runner.start_at(state, self.states);
            trajectory.step()?;
            matrix.push(self.row_of(&trajectory.runner.save(), batch));
        }

        let squarings = self.squarings();
        for bit in 0..squarings {
            if self.outputs.first.bit(bit) {
                vector = self.product(pass, &vector, &matrix)?;
            }
            matrix = self.product(pass, &matrix, &matrix)?;
            pass.meter.advance(1.0 / squarings as f64)?;
        }
        for _ in 0..usize::try_from(self.outputs.first >> squarings).expect("it is at most twice the states") {
            vector = self.product(pass, &vector, &matrix)?;
        }

        trajectory.runner.restore(&self.offsets(batch).map(|offset| vector[0][offset]).collect_vec());
        let mut words = Vec::new();
        for wanted in self.outputs.wanted {
            let output = trajectory.output()?;
            wanted.iter().for_each(|&lane| words.extend_from_slice(&output[lane * batch..][..batch]));
            trajectory.step()?;
        }
        Ok(Residues::of_pass(pass, &words))
    }
}

impl Workload for MatrixPower<'_> {
    fn footprint(&self, batch: usize, word_bytes: usize) -> Footprint {
        let Footprint { shared, per_pass } = self.system.footprint(batch, word_bytes);
        let row_bytes = self.lane_words(batch) as f64 * self.system.lanes.count() as f64 * word_bytes as f64;
        Footprint { shared, per_pass: per_pass + 2.0 * (self.states + 1) as f64 * row_bytes }
    }

    fn work(&self) -> f64 {
        let (states, lanes) = (self.states as f64, self.system.lanes.count() as f64);
        states.powi(3) * lanes * lanes / LANES as f64 * (self.squarings() + 1) as f64
    }

    fn weighting(&self) -> &Weighting {
        self.system.weighting()
    }

    /// A row already fills the registers, unless there are very few states.
    fn batches_moduli(&self) -> bool {
        self.system.batches_moduli() && self.states < 4 * LANES
    }
}
