//! This module predicts the sizes of the layers to come from those so far. The planner estimates a sweep's time from
//! them, and a sweep that plainly cannot fit is refused before it has filled the memory.

use std::collections::VecDeque;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::lower::{Registers, StepCursor};
use crate::platform::{show_bytes, show_number};

/// A sweep that holds less than this is never refused for its trend. It has cost little, and its growth may soon level
/// off.
pub(crate) const JUDGED_FROM_BYTES: f64 = (128 << 20) as f64;

/// The number of steps over which the rate of growth within a row is measured.
const RECENT_STEPS: usize = 8;

/// A sweep is refused if it is heading for this many times the limit within the run of cells that are like the recent
/// ones.
const RUN_MARGIN: f64 = 4.0;
/// The same for the end of the row. The margin is wider, since the prediction is less sure.
const ROW_MARGIN: f64 = 64.0;
/// The same for the rows to come.
const BOARD_MARGIN: f64 = 1000.0;

/// The states are taken to have stopped growing once a row multiplies them by less than this.
const STEADY: f64 = 1.3;

/// The numbers of states that a sweep has met so far.
#[derive(Default)]
pub(crate) struct LayerTrend {
    width: usize,
    /// The number of rows until every constraint is under way. Growth before that says little.
    filling_rows: usize,
    /// The steps of the whole sweep, and those that it has taken.
    steps: usize,
    done: usize,
    /// The number of states before each recent step, the newest first. It covers at least two rows and one step.
    recent: VecDeque<f64>,
    /// The sum of those numbers over the last row.
    last_row: f64,
    /// The sum of the states over all recorded steps, and the number of those steps.
    pub(super) states_seen: f64,
    steps_seen: f64,
    /// The most states before any step so far.
    pub(crate) widest: f64,
}

impl LayerTrend {
    /// Starts to watch a sweep that has taken `done` steps.
    pub(crate) fn new(registers: &Registers, done: usize) -> Self {
        Self {
            width: registers.width,
            filling_rows: registers.span + 1,
            steps: registers.steps(),
            done,
            widest: 1.0,
            ..Self::default()
        }
    }

    /// Records a step that was taken from so many states.
    pub(crate) fn record(&mut self, states: usize) {
        self.recent.push_front(states as f64);
        self.last_row += states as f64 - self.recent.get(self.width).unwrap_or(&0.0);
        self.recent.truncate((2 * self.width).max(RECENT_STEPS) + 1);
        (self.states_seen, self.steps_seen) = (self.states_seen + states as f64, self.steps_seen + 1.0);
        (self.done, self.widest) = (self.done + 1, self.widest.max(states as f64));
    }

    /// Returns the number of states so many steps ago, but at least 1, if that is still known.
    fn ago(&self, steps: usize) -> Option<f64> {
        self.recent.get(steps).map(|&states| states.max(1.0))
    }

    fn has_filled(&self) -> bool {
        self.done > self.filling_rows * self.width
    }

    /// Returns the number of states to expect in one of the next steps, if they grow no further.
    pub(crate) fn typical(&self) -> f64 {
        let latest = self.ago(0).unwrap_or(1.0);
        if self.has_filled() { (self.last_row / self.width as f64).max(latest / 2.0) } else { latest }
    }

    /// Returns the mean number of states to expect over the rest of the board. Where rows differ, the last one may be
    /// far from typical, so a long sweep stays within a factor of two of its mean so far.
    pub(crate) fn typical_of_rest(&self) -> f64 {
        let mean = self.states_seen / self.steps_seen.max(1.0);
        if self.has_history() { self.typical().clamp(mean / 2.0, 2.0 * mean) } else { self.typical() }
    }

    /// Returns whether the sweep has taken so many rows that their mean can be trusted.
    fn has_history(&self) -> bool {
        self.done > 16 * self.filling_rows * self.width
    }

    /// Returns whether the states have stopped growing, so that [`Self::typical`] is an estimate and not just a floor.
    pub(crate) fn is_steady(&self) -> bool {
        self.has_history()
            || self.has_filled() && self.ago(0).zip(self.ago(self.width)).is_some_and(|(now, then)| now < STEADY * then)
    }

    /// Refuses a sweep whose growth plainly leads past the memory limit. `bytes` is what its widest layer took.
    pub(crate) fn refuse_if_hopeless(
        &self,
        bytes: f64,
        registers: &mut Registers,
        cursor: &StepCursor,
        context: &Context,
    ) -> Result<()> {
        let bytes = bytes * self.ago(0).unwrap_or(1.0) / self.widest;
        if bytes < JUDGED_FROM_BYTES {
            return Ok(());
        }
        let ((in_run, in_row), in_board) = match &registers.frontier_widths {
            Some(widths) => ((1.0, 1.0), self.factor_in_graph(widths)),
            None => (self.factors_in_row(registers), self.factor_in_board()),
        };
        let fits = |in_run: f64, in_row: f64| {
            context.limits.fits(bytes * (in_run / RUN_MARGIN).max(in_row / ROW_MARGIN).max(in_board / BOARD_MARGIN))
        };
        if fits(in_run, in_row) {
            return Ok(());
        }
        // States that double at each cell stop doing so once their registers are full.
        let most = registers.most_states(cursor, self.rest_of_row().len(), context)? / self.recent[0].max(1.0);
        let (in_run, in_row) = (in_run.min(most), in_row.min(most));
        if fits(in_run, in_row) {
            return Ok(());
        }
        Err(Error::out_of_memory(format!(
            "there are {} states after {} of {} cells, and at the rate at which they grow they need {} of memory; the limit is {}: {}",
            show_number(self.recent[0]),
            self.done - 1,
            self.steps - 1,
            show_bytes(bytes * in_row.max(in_board)),
            show_bytes(context.limits.memory() as f64),
            context.limits.remedy(bytes * in_row.max(in_board))
        )))
    }

    /// Returns two factors by which the states should grow: over the run of cells that are like the recent ones, and up
    /// to the end of the row. The rate for each cell is the lesser of those over the last two steps and over the recent
    /// ones, and never more than the cell's number of choices.
    fn factors_in_row(&self, registers: &Registers) -> (f64, f64) {
        let rate = |steps: usize| Some((self.ago(0)? / self.ago(steps)?).powf(1.0 / steps as f64));
        let rate = rate(2).unwrap_or(1.0).min(rate(RECENT_STEPS.min(self.recent.len() - 1)).unwrap_or(1.0));
        let recent = self.done.saturating_sub(RECENT_STEPS)..self.done;
        let is_familiar = |step: &usize| recent.clone().any(|earlier| registers.are_alike(earlier, *step));
        let factor = |step| rate.min(registers.choices(step) as f64);
        (self.rest_of_row().take_while(is_familiar).map(factor).product(), self.rest_of_row().map(factor).product())
    }

    /// Returns the factor by which the states should grow until a graph's frontier is at its widest, if each further vertex
    /// on it multiplies them as those so far did.
    fn factor_in_graph(&self, widths: &[u32]) -> f64 {
        let (past, to_come) = widths.split_at(self.done.min(widths.len()));
        let [so_far, widest] = [past, to_come].map(|widths| f64::from(widths.iter().copied().max().unwrap_or(0)));
        self.widest.powf((widest / so_far.max(1.0) - 1.0).max(0.0)).min(1e200)
    }

    /// Returns the steps that are left in this row. There are none in the last row, whose states only dwindle.
    fn rest_of_row(&self) -> std::ops::Range<usize> {
        self.done..self.done.next_multiple_of(self.width).min(self.steps.saturating_sub(self.width))
    }

    /// Returns the factor by which the states should grow up to the middle of the board. Each row's growth is taken to
    /// slow down as the last row's did. It looks no further, since past the middle, sums start to rule states out.
    fn factor_in_board(&self) -> f64 {
        let sizes = (self.ago(0), self.ago(self.width), self.ago(2 * self.width));
        let (Some(now), Some(before), Some(earlier)) = sizes else { return 1.0 };
        let (last, previous) = ((now / before).ln(), (before / earlier).ln());
        if self.done < (self.filling_rows + 1) * self.width || last <= 0.0 || previous <= 0.0 {
            return 1.0;
        }
        let (slowing, rows) = ((last / previous).min(0.9), (self.steps / 2).saturating_sub(self.done) / self.width);
        (last * slowing * (1.0 - slowing.powi(rows.min(1000) as i32)) / (1.0 - slowing)).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lower::TrackedGrades;
    use crate::topology::{Direction, Topology};
    use crate::{Board, CellRule};

    /// Follows three rows of the rule that no two cells `reach` apart are both 1, as if a state took 32 bytes. Returns
    /// the refusal, if there is one.
    fn judge_rows(reach: usize) -> Result<()> {
        let (width, mut context) = (2 * reach + 2, Context::default());
        context.limits.memory = Some(1 << 30);
        let (rule, board) =
            (CellRule::new(2).require(&format!("v + at({reach}, 0) < 2")), Board::new(width as u64, 3u64));
        let wanted = TrackedGrades { grades: Vec::new(), ranges: Vec::new(), score: None, weighted: Vec::new() };
        let mut registers =
            Registers::new(&rule, &Topology::new(&board, Direction::DOWN, None), &wanted, &context, u64::MAX, 0)?;
        let (mut trend, mut cursor) = (LayerTrend::new(&registers, 0), StepCursor::default());
        for column in (0..width).cycle().take(3 * width) {
            registers.step(&mut cursor, 0, &context)?;
            trend.record(1 << column.min(reach).min(width - column));
            trend.refuse_if_hopeless(32.0 * trend.widest, &mut registers, &cursor, &context)?;
        }
        Ok(())
    }

    #[test]
    fn growth_that_levels_off_is_refused_only_if_that_comes_too_late() {
        assert_eq!(judge_rows(23), Ok(()));
        assert!(judge_rows(40).is_err_and(|error| error.is_out_of_memory()));
    }
}
