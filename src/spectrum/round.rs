//! One round of an operator's body, as a square matrix that can be applied to vectors of floats.

use std::ops::Range;

use super::floating::Floating;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::kernel::{AnySemiring, Processor};
use crate::platform::Threads;
use crate::sweep::{Goal, Lanes, Operator, Runner, RunnerSetup, SweepWord, Weighting};

/// A thread takes this many entries of a vector at a time. It is fixed, so that sums do not depend on the threads.
pub(super) const CHUNK: usize = 1 << 12;

/// The memory of a state in doubles, with no Krylov basis: the operator's two vectors and two eigenvectors, and a mark.
pub(crate) const LEAST_STATE_BYTES: f64 = 34.0;

/// In doubles, no path through a round may multiply by less than 2 to this power. With entries that lie within
/// 2 to the next power of each other, nothing then vanishes.
const LEAST_ROUND_TWOS: f64 = -600.0;
pub(super) const MOST_RANGE_TWOS: i32 = 350;

/// What a computation in doubles fails with when their range is too small.
pub(super) fn out_of_range() -> Error {
    Error::giving_up()
}

#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    pub(super) operator: &'a dyn Operator,
    pub(super) states: usize,
    /// The states that the matrix is kept to, unless it has all.
    pub(super) is_used: Option<&'a [bool]>,
    /// Whether those may be more than one strongly connected part.
    pub(super) may_be_reducible: bool,
    /// The rows of the board that it takes.
    pub(super) rows: f64,
    pub(super) goal: &'a Goal,
    pub(super) threads: Threads,
    pub(super) context: &'a Context,
}

impl<'a> Round<'a> {
    pub(super) fn weighting(&self) -> Weighting {
        Weighting::new(self.operator.schedule(), self.operator.grading(), self.goal, false)
    }

    /// Sums a quantity over its rows.
    pub(super) fn total(&self, of: impl Fn(usize) -> f64) -> f64 {
        self.operator.schedule().body.iter().map(|&row| of(row)).sum()
    }

    /// Returns how many vectors of doubles fit in memory, beside the operator and two eigenvectors.
    pub(super) fn spare_vectors<F: Floating>(&self) -> usize {
        let held = self.operator.footprint(1, size_of::<F>()).shared
            + self.states as f64 * LEAST_STATE_BYTES * size_of::<F>() as f64 / 8.0;
        ((0.9 * self.context.limits.memory() as f64 - held) / (8 * self.states) as f64) as usize
    }

    pub(super) fn runner<W: SweepWord>(&self, semiring: &dyn AnySemiring<W>) -> Result<Runner<'a, W>> {
        let (lanes, processor) =
            (&Lanes::single().weighted(&self.weighting()), Processor::best(self.context.limits.simd_cap()?));
        W::runnable(self.operator).runner(RunnerSetup { semiring, lanes, processor, threads: self.threads })
    }

    pub(super) fn matrix<F: Floating>(&self) -> Result<RoundMatrix<'a, F>> {
        let (weighting, footprint) = (self.weighting(), self.operator.footprint(1, size_of::<F>()));
        let least_twos = self.total(|row| weighting.least_twos(&self.operator.grading().rows[row]));
        if F::IS_NARROW && least_twos < LEAST_ROUND_TWOS {
            return Err(out_of_range());
        }
        let eigenvectors = (self.states * (2 * size_of::<F>() + 2)) as f64;
        self.context.require(footprint.total(1) + eigenvectors, "the search for the growth factor")?;
        Ok(RoundMatrix { round: *self, runner: self.runner(F::SEMIRING)?, products: 0 })
    }

    /// Calls `work` with the indices of each chunk of a vector. Returns the results in order.
    pub(super) fn map_chunks<T: Send>(&self, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
        let chunk = |number: usize| Ok(work(number * CHUNK..self.states.min((number + 1) * CHUNK)));
        self.threads.try_map(self.states.div_ceil(CHUNK), &chunk).expect("the work cannot fail")
    }

    /// Gives each entry of a vector what `change` makes of it and of the entries of two other vectors.
    #[inline(always)]
    pub(super) fn update<T: Copy + Send, A: Copy + Sync, B: Copy + Sync>(
        &self,
        vector: &mut [T],
        (first, second): (&[A], &[B]),
        change: impl Fn(T, A, B) -> T + Sync,
    ) {
        self.threads.for_each_chunk(vector, CHUNK, &|number, chunk| {
            for ((own, &a), &b) in chunk.iter_mut().zip(&first[number * CHUNK..]).zip(&second[number * CHUNK..]) {
                *own = change(*own, a, b);
            }
        });
    }
}

/// A round with its runner. The powers of the weights that go with the bases of its rows are left out.
pub(super) struct RoundMatrix<'a, F: Floating> {
    pub(super) round: Round<'a>,
    runner: Runner<'a, F::Word>,
    /// How often it has been applied.
    pub(super) products: usize,
}

impl<F: Floating> RoundMatrix<'_, F> {
    /// Returns the vector in hand.
    pub(super) fn vector(&mut self) -> &mut [F] {
        bytemuck::cast_slice_mut(self.runner.words_mut(self.round.states))
    }

    /// Applies the matrix to the vector in hand.
    pub(super) fn step(&mut self) -> Result<&[F]> {
        self.round.context.report("sweeping", None)?;
        self.round.operator.schedule().body.iter().for_each(|&row| self.runner.take(row));
        self.products += 1;
        Ok(self.vector())
    }

    /// Returns the image of a vector.
    pub(super) fn image(&mut self, vector: &[F]) -> Result<&[F]> {
        let round = self.round;
        round.update(self.vector(), (vector, vector), |_, entry, _| entry);
        self.step()
    }

    /// Puts in `image` what a power of the matrix makes of a vector, divided by that power of `root`. Both vectors are in
    /// units of `scale`, and are 0 where that is.
    pub(super) fn scaled_image(
        &mut self,
        vector: &[f64],
        image: &mut [f64],
        (scale, root, power): (&[F], F, usize),
    ) -> Result<()> {
        let (round, shrink) = (self.round, F::of_double(1.0).over(root));
        round.update(self.vector(), (vector, scale), |_, entry, unit| unit.times(F::of_double(entry)));
        for _ in 1..power {
            self.step()?;
            let kept = |entry: F, unit: F, _| if unit.is_zero() { unit } else { entry.times(shrink) };
            round.update(self.vector(), (scale, scale), kept);
        }
        let in_units =
            |_, entry: F, unit: F| if unit.is_zero() { 0.0 } else { entry.times(shrink).over(unit).to_f64() };
        round.update(image, (self.step()?, scale), in_units);
        Ok(())
    }
}
