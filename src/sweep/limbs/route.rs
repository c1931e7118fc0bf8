//! Leads a sweep in limbs down the board. It turns to the bottom at the middle row if that pays, keeps the checkpoint,
//! and gives way to residues where limbs will not do.

use dashu_int::UBig;

use super::costs::{LimbCosts, LimbOutlook};
use super::front::Front;
use super::meeting::{HalfShape, UpperHalf};
use super::planes::{FIRST_SHAPE, LimbVector};
use super::run::LimbFormat;
use super::state::{LimbState, numbers_of};
use crate::arith::{CountingTropical, Limb};
use crate::context::ExactRoute;
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::AnySemiring;
use crate::platform::Threads;
use crate::sweep::counts::Numbers;
use crate::sweep::operator::{Operator, SweepWord};
use crate::sweep::rows::{REPORTED_WORK, Sweep, each_row, rows_after};
use crate::sweep::saved::SavedPass;
use crate::sweep::scheduler::{SHARED_FROM, Workload};

/// The average row of a long board has about one limb for every so many of the board's rows.
const ROWS_PER_LIMB: f64 = 64.0;

/// Returns the exact counts of a sweep, or `None` if they are to be found from residues.
pub(crate) fn by_limbs(sweep: &Sweep) -> Result<Option<Numbers<UBig>>> {
    if sweep.lanes.only_counts() { in_semiring(sweep, &Limb) } else { in_semiring(sweep, &CountingTropical(Limb)) }
}

fn in_semiring<W: SweepWord>(sweep: &Sweep, semiring: &dyn AnySemiring<W>) -> Result<Option<Numbers<UBig>>> {
    let (context, mut saved) = (sweep.context, sweep.saved(semiring));
    if let Some(counts) = saved.as_ref().and_then(SavedPass::result) {
        return Ok(Some(numbers_of(semiring, &counts)));
    }
    // Saved limbs are kept while residues go on, and are taken up again as soon as they can be.
    let has_limbs = saved.as_ref().is_some_and(SavedPass::has_vector);
    let mut cause = "--exact rules out the saved limbs";
    let route = if has_limbs { context.exact } else { context.exact_route() };
    if !sweep.operator.takes_limbs() {
        cause = "the saved limbs outgrow the memory";
    } else if route != ExactRoute::Residues {
        context.journal.iter().for_each(|journal| journal.take_residues(false));
        let work = sweep.work() * (1.0 + rows_in(sweep, sweep.wanted.len() - 1, true) as f64 / ROWS_PER_LIMB);
        let pool = (work >= SHARED_FROM).then(|| context.limits.pool()).flatten();
        match Threads::enter(pool, |threads| LimbSweep::new(sweep, semiring, threads, saved.as_mut())?.run()) {
            Ok(counts) => {
                saved.inspect(|saved| saved.finish(&counts));
                return Ok(Some(numbers_of(semiring, &counts)));
            }
            Err(error) if error.is_limit_of_route() => cause = "the saved limbs outgrow the memory, or their 64 bits",
            Err(error) => return Err(error),
        }
    }
    if let Some(journal) = &context.journal {
        journal.take_residues(true);
        if saved.as_ref().is_some_and(SavedPass::has_vector) {
            journal.note(&format!("{cause}: the count goes on by residues"));
        }
    }
    Ok(None)
}

/// Returns the number of rows on the board of a term, with or without its tail.
fn rows_in(sweep: &Sweep, term: usize, with_tail: bool) -> u128 {
    let schedule = sweep.operator.schedule();
    let ends = schedule.head.iter().chain(schedule.tail.iter().filter(|_| with_tail));
    ends.map(|run| run.times as u128).sum::<u128>()
        + schedule.body.len() as u128 * (u128::from(sweep.repeats) + term as u128)
}

struct LimbSweep<'a, 's, W> {
    sweep: &'a Sweep<'a>,
    semiring: &'a dyn AnySemiring<W>,
    threads: Threads,
    saved: Option<&'a mut SavedPass<'s>>,
    state: LimbState<W>,
    /// The rows of the longest board.
    rows: u128,
    /// How far each row can shift a lane.
    rises: Vec<u128>,
    /// The work since the last report.
    unreported: f64,
}

impl<'a, 's, W: SweepWord> LimbSweep<'a, 's, W> {
    /// Starts a sweep, from the checkpoint if that has one.
    fn new(
        sweep: &'a Sweep<'a>,
        semiring: &'a dyn AnySemiring<W>,
        threads: Threads,
        saved: Option<&'a mut SavedPass<'s>>,
    ) -> Result<Self> {
        let costs = LimbCosts { sweep, word_bytes: size_of::<W>(), held_bytes: 0.0 };
        costs.require(FIRST_SHAPE.format)?;
        let state = match saved.as_deref().map(|saved| LimbState::resume(saved, costs)).transpose()?.flatten() {
            Some(state) => state,
            None => {
                let vector = LimbVector::start(semiring.unit()[0], sweep.lanes.count(), sweep.operator.states())?;
                LimbState { progress: sweep.no_progress(), vector, upper: None, counts: Vec::new() }
            }
        };
        let rows = rows_in(sweep, sweep.wanted.len() - 1, true);
        Ok(Self { sweep, semiring, threads, saved, state, rows, rises: sweep.rises(), unreported: 0.0 })
    }

    /// Returns the words of the counts.
    fn run(mut self) -> Result<Vec<W>> {
        let transposed = if self.state.upper.is_some() { self.transposed()? } else { self.go_down()? };
        match transposed {
            Some(transposed) => self.come_up(&*transposed)?,
            None if self.state.upper.is_some() => return Err(Error::giving_up()),
            None => {}
        }
        Ok(self.state.counts)
    }

    /// Sweeps to the end of the board, or only to the middle. In that case it returns the operator for the way up.
    fn go_down(&mut self) -> Result<Option<Box<dyn Operator>>> {
        let mut front = Front::new(self.costs(), self.sweep.operator, self.semiring, self.threads);
        let Sweep { lanes, repeats, context, .. } = self.sweep;
        let is_open = context.exact == ExactRoute::Auto && self.state.progress.rows == 0;
        // Where no edges are stored, a pass costs so much besides its additions that one grade always gains by limbs.
        let may_lose = lanes.dimensions.len() > 1 || (lanes.count() > 1 && self.sweep.operator.batches_moduli());
        if is_open && may_lose && lanes.only_counts() {
            let gain_bits = front.gain_bits(*repeats + self.sweep.wanted.len() as u64 - 1)?;
            if !self.costs().favour_limbs(FIRST_SHAPE.format, gain_bits, self.may_meet()) {
                return Err(Error::giving_up());
            }
        }
        if self.may_meet() && self.state.progress.rows <= self.middle() {
            self.advance(&mut front, 0, self.middle())?;
            let (shape, bits) = HalfShape::of(&mut self.state.vector, self.threads);
            if self.costs().favour_meeting(self.state.vector.shape.format, &shape, bits)
                && let Some(transposed) = self.transposed()?
            {
                drop(front);
                self.state.progress.to_come += shape.lanes.end.saturating_sub(1) as u128;
                self.state.upper = Some(UpperHalf::new(&mut self.state.vector, shape, self.threads)?);
                self.state.vector.restart(self.semiring.unit()[0])?;
                return Ok(Some(transposed));
            }
        }
        self.finish_terms(&mut front).map(|()| None)
    }

    /// Returns the transposed operator, if there is one. A run that is stopped meanwhile is saved.
    fn transposed(&mut self) -> Result<Option<Box<dyn Operator>>> {
        let transposed = self.sweep.operator.transposed(self.threads, self.sweep.context);
        if let (Err(error), Some(saved)) = (&transposed, &mut self.saved) {
            self.state.keep(saved, &Err(error.clone()))?;
        }
        transposed
    }

    /// Takes the lower half up to the middle, and joins it to the upper one.
    fn come_up(&mut self, transposed: &dyn Operator) -> Result<()> {
        let (sweep, context) = (self.sweep, self.sweep.context);
        self.advance(&mut Front::new(self.costs(), transposed, self.semiring, self.threads), 0, self.rows)?;
        // The meeting is the last step, and cannot be saved in part. So a sweep that keeps a checkpoint finishes it.
        let report = || match context.report("meeting", None) {
            Err(error) if error.kind() == ErrorKind::Interrupted && context.journal.is_some() => Ok(()),
            report => report,
        };
        report()?;
        let upper = self.state.upper.as_ref().expect("the upper half is done");
        for count in upper.meet(&mut self.state.vector, &sweep.wanted[0], self.threads, &report)? {
            self.state.add_count(W::zeroed(), &count);
        }
        Ok(())
    }

    /// Goes on down to the end of each term's board.
    fn finish_terms(&mut self, front: &mut Front<'a, W>) -> Result<()> {
        let sweep = self.sweep;
        let mut copy = LimbVector::empty(sweep.lanes.count(), sweep.operator.states());
        for (term, wanted) in sweep.wanted.iter().enumerate().skip(self.state.progress.terms) {
            let is_last = term + 1 == sweep.wanted.len();
            (self.state.progress.terms, front.costs) = (term, self.costs());
            self.advance(front, term, rows_in(sweep, term, is_last))?;
            // Each term but the last takes its tail on a copy.
            if !is_last {
                copy.copy_from(&self.state.vector, self.threads)?;
                for row in each_row(&sweep.operator.schedule().tail) {
                    front.take(&mut copy, row, 0, None)?;
                    self.unreported += front.work(&copy, row);
                }
                front.flush(&mut copy)?;
            }
            for (head, count) in if is_last { &mut self.state.vector } else { &mut copy }.counts(wanted) {
                self.state.add_count(head, &count);
            }
        }
        Ok(())
    }

    /// Takes the rows of a term's board until so many have been taken in all.
    fn advance(&mut self, front: &mut Front<W>, term: usize, until: u128) -> Result<()> {
        let (sweep, schedule, taken) = (self.sweep, front.operator.schedule(), self.state.progress.rows);
        let rows = rows_after(schedule, sweep.repeats + term as u64, &schedule.tail, self.outlook().rows_taken);
        let lowest = sweep.lowest_wanted();
        for (row, _) in rows.zip(taken..until) {
            let (outlook, LimbState { progress, vector, .. }) = (self.outlook(), &mut self.state);
            let group = front.group_for(vector.shape.format.limbs);
            if vector.shape.format.group == 1 && group > 1 {
                front.flush(vector)?;
                front.costs.require(LimbFormat { group, ..vector.shape.format })?;
                *vector = vector.grouped(group)?;
            }
            progress.to_come = progress.to_come.saturating_sub(self.rises[row]);
            front.take(vector, row, lowest.saturating_sub(progress.to_come) as usize, Some(outlook))?;
            progress.rows += 1;
            self.unreported += front.work(vector, row);
            if self.unreported >= REPORTED_WORK {
                front.flush(vector)?;
                self.report()?;
            }
        }
        front.flush(&mut self.state.vector)
    }

    /// Reports the progress, and saves the sweep if that is due. No rows may be waiting.
    fn report(&mut self) -> Result<()> {
        self.unreported = 0.0;
        // Each half counts as much as the other, and its rows take longer as the numbers grow.
        let halves = 2.0 * self.state.progress.rows as f64 / self.rows as f64;
        let fraction = (halves.floor() + halves.fract() * (1.0 + halves.fract()) / 2.0) / 2.0;
        let report = self.sweep.context.report("sweeping", Some(fraction));
        self.saved.iter_mut().try_for_each(|saved| self.state.keep(saved, &report))?;
        report
    }

    fn may_meet(&self) -> bool {
        self.sweep.wanted.len() == 1 && self.sweep.lanes.only_counts() && self.sweep.context.exact != ExactRoute::Limbs
    }

    /// Returns the rows of the upper half. It has the odd one, since its counts are spread more evenly over the states.
    fn middle(&self) -> u128 {
        self.rows.div_ceil(2)
    }

    fn outlook(&self) -> LimbOutlook {
        let (taken, middle) = (self.state.progress.rows, self.middle());
        match self.state.upper {
            Some(_) => LimbOutlook { rows_taken: taken - middle, rows: self.rows - middle, will_be_kept: false },
            None if self.may_meet() && taken < middle => {
                LimbOutlook { rows_taken: taken, rows: middle, will_be_kept: true }
            }
            None => LimbOutlook { rows_taken: taken, rows: self.rows, will_be_kept: false },
        }
    }

    fn costs(&self) -> LimbCosts<'a> {
        // The finished counts are held once more as the answer.
        let held_bytes = 2.0 * size_of_val(self.state.counts.as_slice()) as f64;
        let costs = LimbCosts { sweep: self.sweep, word_bytes: size_of::<W>(), held_bytes };
        self.state.upper.iter().fold(costs, |costs, upper| costs.below(&upper.shape))
    }
}
