//! The spectrum of an operator that stores no edges, and so cannot be cut into its strongly connected parts.

use super::leading::{Leading, SpectrumTask};
use super::perron::LARGE_FROM;
use super::round::Round;
use crate::arith::UpperBound;
use crate::error::Result;
use crate::platform::Threads;
use crate::sweep::{Operator, each_row};

/// The operator's schedule must have a body.
pub(crate) fn of_operator(operator: &dyn Operator, task: SpectrumTask) -> Result<Leading> {
    let SpectrumTask { goal, context, .. } = task;
    task.expect_no_zero_divisor(operator.grading())?;
    Threads::enter((operator.states() >= LARGE_FROM).then(|| context.limits.pool()).flatten(), |threads| {
        let transposed = operator.transposed(threads, context)?.expect("ranked operators can be transposed");
        let rows = operator.schedule().period() as f64;
        let round = Round { operator, states: 0, is_used: None, rows, goal, threads, context };
        if task.is_zero_at_ends(operator.schedule(), operator.grading()) {
            return Ok(Leading::default());
        }
        let mut is_used = reached(round)?;
        let is_accepted = reached(Round { operator: &*transposed, ..round })?;
        is_used.iter_mut().zip(is_accepted).for_each(|(is_used, is_accepted)| *is_used &= is_accepted);
        let round = Round { states: is_used.len(), is_used: Some(&is_used), ..round };
        Leading::of_round(round, &|| Ok(&*transposed), task, 1, [f64::NEG_INFINITY; 2])
    })
}

/// Marks the states that the head and any number of rounds lead to.
fn reached(round: Round) -> Result<Vec<bool>> {
    let (schedule, footprint) = (round.operator.schedule(), round.operator.footprint(1, 4));
    round
        .context
        .require(footprint.total(1) + 2.0 * round.operator.states() as f64, "the search for the growth factor")?;
    // A bound is 0 exactly where the count is.
    let mut runner = round.runner(&UpperBound::LADDER[2])?;
    runner.start_at(0, 1);
    each_row(&schedule.head).for_each(|row| runner.take(row));
    let mut marks = vec![false; runner.states()];
    loop {
        let mut has_grown = false;
        for (mark, word) in marks.iter_mut().zip(runner.words_mut(runner.states())) {
            has_grown |= *word != 0 && !*mark;
            *mark |= *word != 0;
        }
        // If one round meets no new state, no later one does.
        if !has_grown {
            return Ok(marks);
        }
        round.context.report("sweeping", None)?;
        schedule.body.iter().for_each(|&row| runner.take(row));
    }
}
