//! What the methods for long boards share: it turns a task into outputs of a linear system, and their values into entries.

use dashu_int::UBig;

use crate::arith::is_prime;
use crate::error::Result;
use crate::sweep::{Lanes, LinearSystem, Numbers, Operator, Readout, SweepTask, Terms, Weighting, forecast, sweep};

/// The successive outputs of a linear system that a task asks for.
pub(super) struct Outputs<'a> {
    /// The number of the first.
    pub(super) first: &'a UBig,
    /// The wanted lanes of each.
    pub(super) wanted: &'a [Vec<usize>],
    /// Outputs that lie this far apart grow alike. It comes from [`forecast`], or is 1.
    pub(super) period: usize,
}

/// Returns the entries for each term. `method` returns a number for each wanted lane, or `None` if the board is too short
/// for it to pay. The board is then swept.
pub(super) fn answer(
    operator: &dyn Operator,
    task: SweepTask,
    method: &dyn Fn(LinearSystem, Outputs) -> Result<Option<Numbers>>,
) -> Result<Terms> {
    let [first, last] = task.repeats(operator.schedule());
    let Some((lanes, spills)) = Lanes::cut(operator.schedule(), operator.grading(), task.goal, [&first, &last])? else {
        return Ok(vec![Vec::new(); task.terms]);
    };
    // A recurrence modulo a composite number is that of the integers.
    let finds_integers = !task.modulus.is_some_and(is_prime);
    let lanes = lanes.weighted(&Weighting::new(operator.schedule(), operator.grading(), task.goal, finds_integers));
    let readout = Readout::new(operator.schedule(), operator.grading(), task, &lanes)?;
    let (system, wanted) = (LinearSystem::new(operator, &lanes, &spills, task.context)?, readout.wanted_lanes());
    let is_plain_exact = task.modulus.is_none() && task.goal.optimum.is_none();
    let period = if is_plain_exact { forecast(&system, &wanted[wanted.len() - 1], &last)? } else { 1 };
    match method(system, Outputs { first: &first, wanted: &wanted, period })? {
        Some(numbers) => readout.entries(numbers),
        None => sweep(operator, task),
    }
}
