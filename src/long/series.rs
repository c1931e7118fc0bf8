//! Any length for the cost of about 2 K rows, where the grades are cut off at K.
//!
//! It waits for the vector to settle into an eigenvector. If that does not happen, it looks for a longer recurrence.

use super::{outputs::answer, plateau::by_plateau, recurrence, settle};
use crate::error::Result;
use crate::sweep::{Operator, SweepTask, Terms};

/// The vector is given this many steps for each lane to settle. A piece keeps as many rows in suspense as it reaches.
const PATIENCE: usize = 6;

pub(crate) fn by_series(operator: &dyn Operator, task: SweepTask) -> Result<Terms> {
    if task.goal.is_decimal {
        return by_plateau(operator, task);
    }
    answer(operator, task, &|system, outputs| {
        let settled = settle::numbers(&system, &outputs, task.modulus, Some(PATIENCE * (system.lanes.count() + 2)))?;
        if settled.is_some() { Ok(settled) } else { recurrence::numbers(system, &outputs, task.modulus) }
    })
}
