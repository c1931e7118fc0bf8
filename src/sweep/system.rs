//! A board whose rows repeat, seen as a linear system: a first vector, a step that is taken again and again,
//! and a map from each vector to an output. The methods for long boards work on this view.

use super::lanes::Lanes;
use super::operator::{Footprint, Operator, SweepWord};
use super::rows::each_row;
use super::runner::{Runner, RunnerSetup};
use super::scheduler::{Scheduler, ScoreMode, Workload};
use super::weighting::Weighting;
use crate::arith::{LANES, UpperBound, too_many_digits};
use crate::context::Context;
use crate::error::Result;
use crate::kernel::{AnySemiring, Processor};
use crate::platform::{MOST_BITS, Threads};

/// How many steps a pass will take is not known in advance. The scheduler is told that it takes this many.
const NOMINAL_STEPS: f64 = 100.0;

/// Vector n is the one after the head and `offset + n stride` periods of the body. Output n is what the tail makes of it.
pub(crate) struct LinearSystem<'a> {
    pub(crate) operator: &'a dyn Operator,
    pub(crate) lanes: &'a Lanes,
    /// The lanes that are past a cut in some grade, and must be cleared before they carry into the next grade.
    pub(crate) spills: &'a [usize],
    pub(crate) offset: usize,
    pub(crate) stride: usize,
    pub(crate) processor: Processor,
    pub(crate) context: &'a Context,
}

impl<'a> LinearSystem<'a> {
    pub(crate) fn new(
        operator: &'a dyn Operator,
        lanes: &'a Lanes,
        spills: &'a [usize],
        context: &'a Context,
    ) -> Result<Self> {
        let processor = Processor::best(context.limits.simd_cap()?);
        Ok(Self { operator, lanes, spills, offset: 0, stride: 1, processor, context })
    }

    /// Returns the scheduler for passes that step through the system.
    pub(crate) fn scheduler(&self) -> Scheduler<'_> {
        Scheduler::new(self, ScoreMode::Unscored, self.context)
    }

    /// Returns a trajectory that stands at vector 0.
    pub(crate) fn start<W: SweepWord>(
        &'a self,
        semiring: &dyn AnySemiring<W>,
        threads: Threads,
    ) -> Result<Trajectory<'a, W>> {
        self.context.require(self.footprint(semiring.batch(), size_of::<W>()).total(1), "the sweep")?;
        let setup = RunnerSetup { semiring, lanes: self.lanes, processor: self.processor, threads };
        let mut trajectory = Trajectory { system: self, runner: W::runnable(self.operator).runner(setup)? };
        trajectory.runner.start_at(0, 1);
        trajectory.take(&mut each_row(&self.operator.schedule().head))?;
        trajectory.repeat(self.offset)?;
        Ok(trajectory)
    }

    /// Proves that all words of the vectors and outputs up to number `last` are below 2 to some power, and returns that.
    pub(crate) fn bound(&self, last: usize) -> Result<usize> {
        for bounds in UpperBound::LADDER {
            let bits = self.scheduler().alone(bounds, &|pass| {
                let (mut trajectory, mut most) = (self.start(pass.semiring, pass.threads)?, 0);
                for _ in 0..=last {
                    most = trajectory.output()?.into_iter().fold(most, u32::max);
                    trajectory.runner.vector.lend(&mut |words| most = words.iter().copied().fold(most, u32::max));
                    if bounds.bits(most).is_none() {
                        break;
                    }
                    trajectory.step()?;
                }
                Ok(bounds.bits(most))
            })?;
            if let Some(bits) = bits {
                return Ok(bits as usize);
            }
        }
        Err(too_many_digits(MOST_BITS as f64 * 1.01))
    }
}

impl Workload for LinearSystem<'_> {
    /// A trajectory holds a few copies of its vector beside the runner.
    fn footprint(&self, batch: usize, word_bytes: usize) -> Footprint {
        let footprint = self.operator.footprint(self.lanes.count() * batch, word_bytes);
        Footprint { per_pass: 2.5 * footprint.per_pass, ..footprint }
    }

    fn work(&self) -> f64 {
        let period: f64 = self.operator.schedule().body.iter().map(|&row| self.operator.work(row)).sum();
        NOMINAL_STEPS * period * self.stride as f64 * self.lanes.count().div_ceil(LANES) as f64
    }

    fn weighting(&self) -> &Weighting {
        &self.lanes.weighting
    }

    fn batches_moduli(&self) -> bool {
        self.operator.batches_moduli() && self.lanes.count() == 1
    }
}

/// The vectors of a [`LinearSystem`] in one semiring, one after another.
pub(crate) struct Trajectory<'a, W> {
    system: &'a LinearSystem<'a>,
    pub(crate) runner: Runner<'a, W>,
}

impl<W: SweepWord> Trajectory<'_, W> {
    pub(crate) fn step(&mut self) -> Result<()> {
        self.repeat(self.system.stride)
    }

    /// Returns the lanes at the end of the board, and stays at the vector in hand.
    pub(crate) fn output(&mut self) -> Result<Vec<W>> {
        let before = self.runner.save();
        let output = self.finish();
        self.runner.restore(&before);
        output
    }

    /// Returns the same as [`Self::output`], but the trajectory cannot go on until its vector is restored.
    pub(crate) fn finish(&mut self) -> Result<Vec<W>> {
        self.take(&mut each_row(&self.system.operator.schedule().tail))?;
        Ok(self.runner.save())
    }

    fn repeat(&mut self, periods: usize) -> Result<()> {
        (0..periods).try_for_each(|_| self.take(&mut self.system.operator.schedule().body.iter().copied()))
    }

    fn take(&mut self, rows: &mut dyn Iterator<Item = usize>) -> Result<()> {
        for row in rows {
            self.runner.take(row);
            if !self.system.spills.is_empty() {
                let mut vector = self.runner.save();
                for state in vector.chunks_exact_mut(self.system.lanes.count()) {
                    self.system.spills.iter().for_each(|&lane| state[lane] = W::zeroed());
                }
                self.runner.restore(&vector);
            }
        }
        self.system.context.report("sweeping", None)
    }
}
