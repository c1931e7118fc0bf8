//! This module has what the searches for all forms of rule share: a limit on their work, and the table of what they find.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::arith::Count;
use crate::error::{Error, Result};
use crate::model::Board;

/// The most cells or piles. The search recurses once for each, so this bounds the stack.
pub(super) const MOST_DEPTH: usize = 1000;

/// A limit on the work, in steps of a few nanoseconds. Memory is charged at a step for each byte, so this limits that
/// too.
pub(crate) struct StepBudget {
    limit: u64,
    spent: u64,
}

impl StepBudget {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, spent: 0 }
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.min(self.limit)
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(steps as u64);
        if self.spent > self.limit {
            return Err(too_large(format_args!("{} steps", self.limit)));
        }
        Ok(())
    }
}

pub(super) fn too_large(limit: std::fmt::Arguments<'_>) -> Error {
    Error::too_large(format!("brute force would pass its limit of {limit}: try a smaller board or smaller parameters"))
}

/// Returns the width and the rows of all layers, or two zeros if the board has no cells. A board of too many cells is refused.
pub(super) fn sides(board: &Board) -> Result<(usize, usize)> {
    if board.places().is_zero() {
        return Ok((0, 0));
    }
    let sides = board.width().to_usize().zip(board.rows().to_usize());
    let small = sides.filter(|&(width, length)| width.saturating_mul(length) <= MOST_DEPTH);
    small.ok_or_else(|| too_large(format_args!("{MOST_DEPTH} cells")))
}

/// The value of each of a rule's grades.
pub(crate) type GradeKey = SmallVec<[i64; 2]>;

/// The number of configurations, never 0, for each combination of grades.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct CountTable(pub(crate) BTreeMap<GradeKey, Count>);

impl CountTable {
    /// Adds `ways` configurations. Their grades were summed in 128 bits, so that only a finished configuration can
    /// overflow.
    pub(super) fn add(&mut self, grades: &[i128], ways: &Count, budget: &mut StepBudget) -> Result<()> {
        const BYTES_PER_ENTRY: usize = 100;
        let narrowed: Result<GradeKey, _> = grades.iter().map(|&grade| i64::try_from(grade)).collect();
        let grades = narrowed.map_err(|_| Error::bad_input("a grade overflows 64 bits: keep its terms smaller"))?;
        let count = self.0.entry(grades).or_default();
        budget.spend(if count.is_zero() { BYTES_PER_ENTRY + ways.bits() / 8 } else { 4 })?;
        count.0 += &ways.0;
        Ok(())
    }

    pub(crate) fn total(&self) -> Count {
        self.0.values().sum()
    }

    /// Returns the table of the first grade alone.
    pub(crate) fn by_first_grade(&self) -> Self {
        let mut summed = Self::default();
        for (grades, count) in &self.0 {
            summed.0.entry(grades.iter().copied().take(1).collect()).or_default().0 += &count.0;
        }
        summed
    }
}
