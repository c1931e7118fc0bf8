//! A case is a rule on one board, counted by brute force within an allowance of steps.

use crate::brute::{Budget, Tally};
use crate::error::Result;
use crate::model::{Board, Rule};

/// The name of brute force in a report.
pub(super) const BRUTE_FORCE: &str = "brute force";

/// A rule on a board, with its counts by brute force.
pub(super) struct Case<'a> {
    pub(super) rule: &'a Rule,
    pub(super) board: &'a Board,
    /// The board and the arguments, as a report names them.
    pub(super) label: String,
    pub(super) expected: Tally,
}

/// The steps that brute force may still take in all, and the most for one search.
pub(super) struct Allowance {
    pub(super) left: u64,
    pub(super) each: u64,
}

impl Allowance {
    /// Runs one search, and deducts the steps that it took.
    pub(super) fn run<T>(&mut self, search: impl FnOnce(&mut Budget) -> Result<T>) -> Result<T> {
        let mut budget = Budget::new(self.each.min(self.left));
        let tally = search(&mut budget);
        self.left -= budget.spent();
        tally
    }
}
