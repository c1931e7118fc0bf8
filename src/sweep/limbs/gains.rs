//! The *gain* of a row is the greatest sum of the weights of its paths into one state. No count after the row exceeds
//! the greatest one before it by a larger factor.

use crate::arith::{Semiring, UpperBound};
use crate::error::{Error, Result};
use crate::kernel::Processor;
use crate::platform::Threads;
use crate::sweep::lanes::Lanes;
use crate::sweep::operator::{Operator, RowGain, Runnable};
use crate::sweep::runner::{Runner, RunnerSetup};
use crate::sweep::weighting::Weighting;

const BOUNDS: UpperBound = UpperBound::LADDER[0];

/// A row with a larger gain would leave a limb too few bits.
const MOST_GAIN: u64 = 1 << 60;

/// An operator's own bound may be loose. Past this one, measuring is likely to repay its trip through the vector.
const MOST_UNMEASURED: u64 = 1 << 26;

/// Finds the gain of each distinct row once. A row is measured by taking a vector of ones through it.
pub(super) struct Gains<'a> {
    operator: &'a dyn Operator,
    weighting: &'a Weighting,
    processor: Processor,
    threads: Threads,
    runner: Option<Runner<'a, u32>>,
    known: Vec<Option<RowGain>>,
}

impl<'a> Gains<'a> {
    pub(super) fn new(
        operator: &'a dyn Operator,
        weighting: &'a Weighting,
        processor: Processor,
        threads: Threads,
    ) -> Self {
        Self { operator, weighting, processor, threads, runner: None, known: vec![None; operator.grading().rows.len()] }
    }

    /// Returns a proved bound on the gain of a row that starts from so many states. It is at least 1. It gives up if that
    /// is too large.
    pub(super) fn of(&mut self, row: usize, states: usize) -> Result<RowGain> {
        if let Some(known) = self.known[row] {
            return Ok(known);
        }
        let told = self.operator.gain(row).filter(|told| told.gain <= MOST_UNMEASURED && self.weighting.is_empty());
        let RowGain { gain, states } = told.map_or_else(|| self.measure(row, states), Ok)?;
        Ok(*self.known[row].insert(RowGain { gain: gain.max(1), states }))
    }

    fn measure(&mut self, row: usize, states: usize) -> Result<RowGain> {
        let Self { operator, processor, threads, .. } = *self;
        let lanes = &Lanes::single().weighted(self.weighting);
        let setup = RunnerSetup { semiring: &BOUNDS, lanes, processor, threads };
        let runner = self.runner.take().map_or_else(|| Runnable::<u32>::runner(operator, setup), Ok)?;
        let runner = self.runner.insert(runner);
        runner.vector.fill(states, &mut |words| words.fill(BOUNDS.one(0)));
        runner.take(row);
        let greatest = runner.vector.all().iter().copied().fold(0, u32::max);
        let gain = BOUNDS.greatest(greatest).filter(|&gain| gain <= MOST_GAIN).ok_or_else(Error::giving_up)?;
        Ok(RowGain { gain, states: runner.states() })
    }
}
