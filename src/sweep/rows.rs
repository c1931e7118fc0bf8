//! One pass: it takes a vector through every row of a board, reports its progress, and keeps it in the checkpoint.

use std::io::Read;
use std::ops::ControlFlow;

use super::binding::{Binder, Binding};
use super::goal::SweepTask;
use super::keys::SweepKeys;
use super::lanes::{Lanes, runs_side_by_side};
use super::operator::{Footprint, Operator, SweepWord};
use super::rescale::rescale;
use super::runner::{Runner, RunnerSetup};
use super::saved::{PassProgress, SavedPass};
use super::scheduler::{Pass, Scheduler, ScoreMode, Workload};
use super::weighting::Weighting;
use crate::arith::LANES;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::kernel::{AnySemiring, Processor};
use crate::lower::{RowSchedule, Run};

/// Progress is reported after about this many additions.
pub(super) const REPORTED_WORK: f64 = 1e6;

/// A row takes as long as this many additions, however small it is.
pub(super) const ROW_WORK: f64 = 16.0;

/// A pass with late scores shows its vector to an [`Inspector`] after every so many cells.
const INSPECTED_CELLS: usize = 16;

/// Sees the vector now and then, and may change it. The words that it adds to the list come before those of the answer,
/// and are kept in a checkpoint. If it breaks, the pass ends with no words at all.
pub(super) type Inspector<'a, W> = dyn FnMut(&mut Runner<W>, &mut Vec<W>) -> ControlFlow<()> + 'a;

pub(crate) fn each_row(runs: &[Run]) -> impl Iterator<Item = usize> {
    runs.iter().flat_map(|run| std::iter::repeat_n(run.row, run.times))
}

/// Returns the rows of the head, of the body taken `repeats` times and of `tail`, but for the first `taken` of them.
pub(super) fn rows_after(
    schedule: &RowSchedule,
    repeats: u64,
    tail: &[Run],
    taken: u128,
) -> impl Iterator<Item = usize> {
    let RowSchedule { head, body, .. } = schedule;
    let (in_head, period) = (head.iter().map(|run| run.times as u128).sum::<u128>(), body.len() as u128);
    let (in_body, past_head) = (period * u128::from(repeats), taken.saturating_sub(in_head));
    let middle = body.iter().copied().cycle().skip((past_head % period.max(1)) as usize).zip(past_head..in_body);
    each_row(head)
        .skip(taken.min(in_head) as usize)
        .chain(middle.map(|(row, _)| row))
        .chain(each_row(tail).skip(past_head.saturating_sub(in_body) as usize))
}

/// The sweep of a task's boards, in any semiring.
#[derive(Clone)]
pub(super) struct Sweep<'a> {
    pub(super) operator: &'a dyn Operator,
    pub(super) lanes: Lanes,
    /// The lanes that make the answer, for each term.
    pub(super) wanted: Vec<Vec<usize>>,
    /// The source of the labels' scores, if those are bound late.
    pub(super) binding: Option<&'a Binding<'a>>,
    /// How often the first term takes the body.
    pub(super) repeats: u64,
    /// Whether the words are doubles that are kept in range. Those of each term then start with the power of 2 that they
    /// were divided by. If the range is too small, the pass ends with no words at all.
    pub(super) is_rescaled: bool,
    pub(super) processor: Processor,
    pub(super) keys: Option<SweepKeys<'a>>,
    pub(super) context: &'a Context,
}

impl<'a> Sweep<'a> {
    /// Returns the sweep that counts all configurations of each board, whatever their grades.
    pub(super) fn new(operator: &'a dyn Operator, task: SweepTask<'a>) -> Result<Self> {
        let repeats = u64::try_from(operator.schedule().repeats(task.length))
            .ok()
            .filter(|&repeats| repeats < 1 << 62)
            .ok_or_else(|| Error::too_large("a sweep takes at most 2^62 rows"))?;
        let weighting = Weighting::new(operator.schedule(), operator.grading(), task.goal, task.modulus.is_none());
        Ok(Self {
            operator,
            lanes: Lanes::single().weighted(&weighting),
            is_rescaled: false,
            wanted: vec![vec![0]; task.terms],
            binding: None,
            repeats,
            processor: Processor::best(task.context.limits.simd_cap()?),
            keys: SweepKeys::enter(operator, task),
            context: task.context,
        })
    }

    /// Returns the sweep of the same boards in other lanes, of which there is one. It keeps the weights, unless it is scored.
    pub(super) fn in_one_lane(&self, lanes: Lanes) -> Self {
        let lanes = if lanes.score.is_some() { lanes } else { lanes.weighted(&self.lanes.weighting) };
        Self { lanes, wanted: vec![vec![0]; self.wanted.len()], keys: self.keys.clone(), ..*self }
    }

    pub(super) fn scheduler(&self, mode: ScoreMode) -> Scheduler<'_> {
        Scheduler::new(self, mode, self.context)
    }

    /// Returns the greatest value of `sign` times the sum of a path's labels at one index, or `None` if there is no path.
    pub(super) fn best_sum(&self, index: usize, sign: i64) -> Result<Option<i64>> {
        let scored = self.in_one_lane(Lanes::scored(index, sign));
        let scheduler = Scheduler { stage: "bounding", ..scored.scheduler(ScoreMode::Best) };
        Ok(scheduler.modulo(&scored, 1)?.scores.into_iter().flatten().max())
    }

    /// Sums a quantity over every row that a pass takes.
    pub(super) fn total(&self, of: &dyn Fn(usize) -> f64) -> f64 {
        let (schedule, more_terms) = (self.operator.schedule(), self.wanted.len() as f64 - 1.0);
        schedule.total(self.repeats as f64 + more_terms, of)
            + more_terms * schedule.tail.iter().map(|run| of(run.row) * run.times as f64).sum::<f64>()
    }

    /// Returns the additions that one vector takes on its way through all the rows.
    pub(super) fn work_of_run(&self) -> f64 {
        self.total(&|row| self.operator.work(row) + ROW_WORK) * self.chunks()
    }

    pub(super) fn chunks(&self) -> f64 {
        self.lanes.count().div_ceil(LANES) as f64
    }

    /// Returns the part of the checkpoint that belongs to a pass in this semiring, if there is a checkpoint.
    pub(super) fn saved<W: SweepWord>(&self, semiring: &dyn AnySemiring<W>) -> Option<SavedPass<'a>> {
        let keys = self.keys.as_ref()?;
        Some(SavedPass::new(keys.journal, keys.pass(&self.lanes, semiring, self.repeats, &self.wanted)))
    }

    /// Returns how far each row can shift a lane.
    pub(super) fn rises(&self) -> Vec<u128> {
        self.operator.grading().rows.iter().map(|row| self.lanes.shift(&row.span) as u128).collect()
    }

    /// Returns the progress of a pass that has taken no row.
    pub(super) fn no_progress(&self) -> PassProgress {
        let rises = self.rises();
        let (ends, period) = self.operator.schedule().sums(|run| rises[run.row] * run.times as u128);
        PassProgress { to_come: ends + period * u128::from(self.repeats), ..PassProgress::default() }
    }

    /// Returns the lowest lane that the answer needs. A lane is dead if it lies further below this one than the rows to
    /// come can shift it.
    pub(super) fn lowest_wanted(&self) -> u128 {
        if let [wanted] = self.wanted.as_slice() { wanted.iter().copied().min().unwrap_or(0) as u128 } else { 0 }
    }

    /// Runs one pass, and returns the words of the wanted lanes.
    pub(super) fn run_inspected<W: SweepWord>(&self, pass: Pass<W>, inspect: &mut Inspector<W>) -> Result<Vec<W>> {
        let (schedule, Pass { semiring, threads, meter, .. }) = (self.operator.schedule(), pass);
        let mut saved = self.saved(semiring);
        if let Some(words) = saved.as_ref().and_then(SavedPass::result) {
            meter.credit(1.0);
            return Ok(words);
        }

        let (rises, lowest) = (self.rises(), self.lowest_wanted());
        let works: Vec<f64> =
            (0..rises.len()).map(|row| (self.operator.work(row) + ROW_WORK) * self.chunks()).collect();
        let (total, mut unreported) = (self.total(&|row| works[row]), 0.0);

        let setup = RunnerSetup { semiring, lanes: &self.lanes, processor: self.processor, threads };
        let mut runner = W::runnable(self.operator).runner(setup)?;
        let state_bytes = runner.vector.words * size_of::<W>();
        let read = |bytes: u64, reader: &mut dyn Read| runner.vector.read(bytes as usize / state_bytes, reader);
        let resumed = saved.as_ref().map(|saved| saved.resume(read)).transpose()?.flatten();
        let (mut progress, mut words) = resumed.unwrap_or_else(|| {
            runner.start_at(0, 1);
            (self.no_progress(), Vec::new())
        });
        meter.credit(progress.part);
        let mut taken = rows_after(schedule, self.repeats, &schedule.tail, 0).take(progress.rows as usize);
        let (mut binder, mut inspected) = (self.binding.map(|binding| Binder::after(binding, &mut taken)), 0);

        let keep_in_range = |runner: &mut Runner<W>, row: usize, floor: usize, late_twos: f64| {
            let least_twos = || late_twos + self.lanes.weighting.least_twos(&self.operator.grading().rows[row]);
            if self.is_rescaled { rescale(&mut runner.vector, floor, least_twos(), threads) } else { Some(0) }
        };
        let abandon = |saved: Option<SavedPass>| {
            saved.inspect(|saved| saved.finish::<W>(&[]));
            Ok(Vec::new())
        };

        for (term, wanted) in self.wanted.iter().enumerate().skip(progress.terms) {
            // Each term but the last takes its tail aside, and then goes on from the vector before it.
            let is_last = term + 1 == self.wanted.len();
            let (tail, aside) = schedule.tail.split_at(if is_last { schedule.tail.len() } else { 0 });
            for row in rows_after(schedule, self.repeats + term as u64, tail, progress.rows) {
                if let Some(binder) = &mut binder {
                    binder.bind(row)?;
                    if binder.cells() >= inspected + INSPECTED_CELLS {
                        inspected = binder.cells();
                        if inspect(&mut runner, &mut words).is_break() {
                            return abandon(saved);
                        }
                    }
                }
                let scores = binder.as_ref().map(|binder| binder.scores(row)).unwrap_or_default();
                let floor = lowest.saturating_sub(progress.to_come) as usize;
                let late_twos = binder.as_ref().map_or(0.0, |binder| binder.least_twos);
                let Some(twos) = keep_in_range(&mut runner, row, floor, late_twos) else { return abandon(saved) };
                runner.take_with(row, floor, scores);
                progress.twos += twos;
                progress.to_come = progress.to_come.saturating_sub(rises[row]);
                progress.rows += 1;
                unreported += works[row];
                if unreported >= REPORTED_WORK {
                    let part = std::mem::take(&mut unreported) / total;
                    let report = meter.advance(part);
                    if let Some(saved) = &mut saved {
                        (progress.terms, progress.part) = (term, progress.part + part);
                        saved.keep(&progress, &words, &report, |out| runner.vector.write(out))?;
                    }
                    report?;
                }
            }
            let (before_tail, mut twos) = ((!is_last).then(|| runner.save()), progress.twos);
            for row in each_row(aside) {
                let Some(more_twos) = keep_in_range(&mut runner, row, 0, 0.0) else { return abandon(saved) };
                runner.take(row);
                (twos, unreported) = (twos + more_twos, unreported + works[row]);
            }
            words.extend(self.is_rescaled.then(|| W::from_u64(twos as u64)));
            let (end, batch) = (runner.save(), semiring.batch());
            wanted.iter().for_each(|&lane| words.extend_from_slice(&end[lane * batch..][..batch]));
            before_tail.inspect(|vector| runner.restore(vector));
        }
        saved.inspect(|saved| saved.finish(&words));
        // Passes that are too short to report on the way may be many.
        meter.advance(unreported / total.max(1.0)).map(|()| words)
    }
}

impl Workload for Sweep<'_> {
    fn footprint(&self, batch: usize, word_bytes: usize) -> Footprint {
        let runs = self.operator.seam_runs().map_or(1, |_| runs_side_by_side(self.lanes.count()));
        let footprint = self.operator.footprint(self.lanes.count() * batch * runs, word_bytes);
        // A sequence also holds a copy of the vector while it takes the tail.
        Footprint { per_pass: footprint.per_pass * if self.wanted.len() > 1 { 1.5 } else { 1.0 }, ..footprint }
    }

    fn work(&self) -> f64 {
        let batches =
            self.operator.seam_runs().map_or(1, |(_, runs)| runs.len().div_ceil(runs_side_by_side(self.lanes.count())));
        self.total(&|row| self.operator.work(row)) * self.chunks() * batches as f64
    }

    fn weighting(&self) -> &Weighting {
        &self.lanes.weighting
    }

    fn batches_moduli(&self) -> bool {
        self.operator.batches_moduli() && self.lanes.count() == 1
    }
}
