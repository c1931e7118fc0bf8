//! Takes the planes of a vector through the rows of one operator. Rows wait until a carry or a report is due, and each
//! plane then takes them all while it is in the cache.

use super::costs::{LimbCosts, LimbOutlook};
use super::gains::Gains;
use super::planes::LimbVector;
use crate::arith::LANES;
use crate::error::Result;
use crate::kernel::AnySemiring;
use crate::platform::Threads;
use crate::sweep::lanes::Lanes;
use crate::sweep::operator::{Footprint, Operator, RowGain, SweepWord};
use crate::sweep::rows::ROW_WORK;
use crate::sweep::runner::{Runner, RunnerSetup};
use crate::sweep::scheduler::CACHED_BYTES;

/// Where lanes cost little, up to this many limbs have planes of their own. More are put side by side.
const LONE_LIMBS: usize = 3;

/// A small graph has as many limbs side by side as keep it within about this much of the cache.
const GROUPED_BYTES: f64 = (1 << 16) as f64;
const MOST_GROUPED_CHUNKS: usize = 16;

/// Planes with fewer additions than this in all are done before a second thread could join in.
const SIDE_BY_SIDE_FROM: f64 = 2e4;

pub(super) struct Front<'a, W> {
    pub(super) costs: LimbCosts<'a>,
    pub(super) operator: &'a dyn Operator,
    semiring: &'a dyn AnySemiring<W>,
    threads: Threads,
    gains: Gains<'a>,
    /// The runners, which are made for planes of this group. If there is only one, all threads share it.
    runners: (usize, Vec<Runner<'a, W>>),
    /// The rows that wait, each with its floor.
    waiting: Vec<(usize, usize)>,
}

impl<'a, W: SweepWord> Front<'a, W> {
    pub(super) fn new(
        costs: LimbCosts<'a>,
        operator: &'a dyn Operator,
        semiring: &'a dyn AnySemiring<W>,
        threads: Threads,
    ) -> Self {
        let gains = Gains::new(operator, &costs.sweep.lanes.weighting, costs.sweep.processor, threads);
        Self { costs, operator, semiring, threads, gains, runners: (0, Vec::new()), waiting: Vec::new() }
    }

    fn footprint(&self, group: usize) -> Footprint {
        self.operator.footprint(self.costs.sweep.lanes.count() * group, size_of::<W>())
    }

    /// Returns the additions that a row takes in all planes of a vector, counted in chunks of lanes.
    pub(super) fn work(&self, vector: &LimbVector<W>, row: usize) -> f64 {
        let format = vector.shape.format;
        let chunks = (self.costs.sweep.lanes.count() * format.group).div_ceil(LANES) * format.planes();
        (self.operator.work(row) + ROW_WORK) * chunks as f64
    }

    /// Lets a row wait for the vector, after a carry if that is due. Lanes below `floor` are no longer needed after it.
    ///
    /// It gives up if more limbs do not fit, or if the outlook is that they will not.
    pub(super) fn take(
        &mut self,
        vector: &mut LimbVector<W>,
        row: usize,
        floor: usize,
        outlook: Option<LimbOutlook>,
    ) -> Result<()> {
        let RowGain { gain, states } = self.gains.of(row, vector.shape.states)?;
        if !vector.admit(gain) {
            self.flush(vector)?;
            let bits = vector.measure(self.threads);
            if !vector.admit(gain) {
                let format = vector.format_for(bits, gain);
                outlook
                    .map_or_else(|| self.costs.require(format), |outlook| self.costs.approve(format, bits, outlook))?;
                vector.normalise(format, self.threads)?;
                assert!(vector.admit(gain), "the radix leaves no room for the row");
            }
        }
        self.waiting.push((row, vector.shape.floor));
        (vector.shape.states, vector.shape.floor) = (states, floor);
        Ok(())
    }

    /// Returns the binary logarithm of the product of the gains of a board's rows, if it takes the body so many times.
    pub(super) fn gain_bits(&mut self, repeats: u64) -> Result<f64> {
        let (schedule, mut states) = (self.operator.schedule(), 1);
        let mut bits = vec![0.0; self.operator.grading().rows.len()];
        let body = schedule.body.iter().copied().filter(|_| repeats > 0);
        for row in schedule.head.iter().map(|run| run.row).chain(body).chain(schedule.tail.iter().map(|run| run.row)) {
            let found = self.gains.of(row, states)?;
            (bits[row], states) = ((found.gain as f64).log2(), found.states);
            self.costs.sweep.context.check_stop()?;
        }
        Ok(schedule.total(repeats as f64, |row| bits[row]))
    }

    /// Returns how many limbs are best held side by side in a plane, if there are so many.
    pub(super) fn group_for(&self, limbs: usize) -> usize {
        // Even one lane may belong to a grade, and then drops the paths that leave it.
        let is_total = self.costs.sweep.lanes.dimensions.is_empty() && self.costs.sweep.lanes.only_counts();
        if limbs <= LONE_LIMBS || !is_total || !self.operator.batches_moduli() {
            return 1;
        }
        LANES * ((GROUPED_BYTES / self.footprint(LANES).per_pass) as usize).clamp(1, MOST_GROUPED_CHUNKS)
    }

    /// Takes the vector through the rows that wait.
    pub(super) fn flush(&mut self, vector: &mut LimbVector<W>) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        self.make_runners(vector)?;
        let (floor, planes, rows, context) =
            (vector.shape.floor, vector.planes(), &self.waiting, self.costs.sweep.context);
        if let [runner] = self.runners.1.as_mut_slice() {
            for (number, plane) in planes.iter_mut().enumerate() {
                // A checkpoint needs all planes after the same row, so a sweep that keeps one is stopped only between rows.
                if number > 0 && context.journal.is_none() {
                    context.check_stop()?;
                }
                runner.take_other(plane, rows, floor);
            }
        } else {
            let shares = planes.chunks_mut(planes.len().div_ceil(self.runners.1.len()));
            let mut shares: Vec<_> = self.runners.1.iter_mut().zip(shares).collect();
            self.threads.for_each_mut(&mut shares, &|(runner, planes)| {
                planes.iter_mut().for_each(|plane| runner.take_other(plane, rows, floor))
            });
        }
        self.waiting.clear();
        Ok(())
    }

    /// Makes a runner for each thread once there are enough planes that fit the cache, and until then one for all.
    fn make_runners(&mut self, vector: &LimbVector<W>) -> Result<()> {
        let format = vector.shape.format;
        let most = self.threads.count().min(format.planes());
        if self.runners.0 == format.group && self.runners.1.len() >= most {
            return Ok(());
        }
        let footprint = self.footprint(format.group);
        let work: f64 = self.waiting.iter().map(|&(row, _)| self.work(vector, row)).sum();
        let side_by_side = work >= SIDE_BY_SIDE_FROM
            && footprint.per_pass < CACHED_BYTES
            && self.costs.sweep.context.limits.fits(self.costs.bytes(format) + footprint.per_pass * most as f64);
        let count = if side_by_side { most } else { 1 };
        if self.runners.0 != format.group || self.runners.1.len() < count {
            let own = &self.costs.sweep.lanes;
            let lanes =
                if format.group > 1 { &Lanes::side_by_side(format.group).weighted(&own.weighting) } else { own };
            let (semiring, processor, threads) =
                (self.semiring, self.costs.sweep.processor, self.threads.only_if(count == 1));
            let runner = |_| W::runnable(self.operator).runner(RunnerSetup { semiring, lanes, processor, threads });
            self.runners.1.clear();
            self.runners = (format.group, (0..count).map(runner).collect::<Result<_>>()?);
        }
        Ok(())
    }
}
