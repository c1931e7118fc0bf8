//! Counts by listing every configuration. It reads the model directly and shares nothing with the engine, which it is there to test.

mod cells;
mod knapsack;
mod machine;
#[cfg(test)]
mod random_expressions;
mod rows;

use std::collections::BTreeMap;

use smallvec::SmallVec;

pub(crate) use self::cells::count as count_cells;
use crate::{
    arith::Count,
    error::{Error, Result},
    model::{Board, Entry, Form, Rule, Wrap},
};

/// The steps allowed for a board that the caller chose: a few seconds' worth.
pub(crate) const MOST_STEPS: u64 = 200_000_000;

/// The most cells or piles. The search recurses once for each, so this bounds the stack.
const MOST_DEPTH: usize = 1000;

/// Lists every configuration, and gives their number for each combination of the rule's grades that occurs, ascending.
///
/// It is slow and plain on purpose: use it to test a rule, or the engine, on small boards.
///
/// ```
/// use rowsweep::{Board, CellRule, Orient, brute_force};
///
/// let table = brute_force(&CellRule::new(2).forbid("11", Orient::All).into(), &Board::new(2, 2))?;
/// assert_eq!(table.iter().map(|entry| entry.count.to_string()).collect::<Vec<_>>(), ["1", "4", "2"]);
/// # Ok::<(), rowsweep::Error>(())
/// ```
///
/// # Errors
/// [`TooLarge`](crate::ErrorKind::TooLarge) after a few seconds' work, or if the rule does not fit the board.
pub fn brute_force(rule: &Rule, board: &Board) -> Result<Vec<Entry>> {
    let tally = count(rule, board, &mut Budget::new(MOST_STEPS))?;
    Ok(tally.0.into_iter().map(|(grades, count)| Entry { grades: grades.into_vec(), count }).collect())
}

pub(crate) fn count(rule: &Rule, board: &Board, budget: &mut Budget) -> Result<Tally> {
    match &rule.form {
        Form::Cells(cells) => cells::count(cells, board, budget),
        Form::Machine(machine) => machine::count(machine.as_ref(), board, budget),
        Form::Knapsack(knapsack) => knapsack::count(knapsack, budget),
        Form::Rows(rows, cells) => {
            if board.wrap() == Wrap::None
                && let Some(tally) = rows::count(rows.as_ref(), board, budget)?
            {
                return Ok(tally);
            }
            let cells = cells.as_ref().ok_or_else(|| {
                Error::bad_input("a row rule needs `cell_rule` to wrap, and that or `cell` to take a map: implement it")
            })?;
            Ok(cells::count(cells, board, budget)?.by_first_grade())
        }
    }
}

/// A limit on the work, in steps of a few nanoseconds. What takes memory is charged a step for each byte.
pub(crate) struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, spent: 0 }
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.min(self.limit)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(steps as u64);
        if self.spent > self.limit {
            return Err(too_large(format_args!("{} steps", self.limit)));
        }
        Ok(())
    }
}

fn too_large(limit: std::fmt::Arguments<'_>) -> Error {
    Error::too_large(format!("brute force would pass its limit of {limit}: try a smaller board or smaller parameters"))
}

/// The width and the length; both 0 if there are no cells.
fn sides(board: &Board) -> Result<(usize, usize)> {
    if board.width().is_zero() || board.length().is_zero() {
        return Ok((0, 0));
    }
    let sides = board.width().to_usize().zip(board.length().to_usize());
    let small = sides.filter(|&(width, length)| width.saturating_mul(length) <= MOST_DEPTH);
    small.ok_or_else(|| too_large(format_args!("{MOST_DEPTH} cells")))
}

pub(crate) type Grades = SmallVec<[i64; 2]>;

/// The number of configurations, never 0, for each combination of grades.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally(pub(crate) BTreeMap<Grades, Count>);

impl Tally {
    /// Grades are summed in 128 bits, so that only a finished configuration can overflow.
    fn add(&mut self, grades: &[i128], ways: &Count, budget: &mut Budget) -> Result<()> {
        const BYTES_PER_ENTRY: usize = 100;
        let narrowed: Result<Grades, _> = grades.iter().map(|&grade| i64::try_from(grade)).collect();
        let grades = narrowed.map_err(|_| Error::bad_input("a grade overflows 64 bits: keep its terms smaller"))?;
        let count = self.0.entry(grades).or_default();
        budget.spend(if count.is_zero() { BYTES_PER_ENTRY + ways.bits() / 8 } else { 4 })?;
        count.0 += &ways.0;
        Ok(())
    }

    pub(crate) fn total(&self) -> Count {
        self.0.values().sum()
    }

    /// The same, summed over every grade but the first.
    pub(crate) fn by_first_grade(&self) -> Self {
        let mut summed = Self::default();
        for (grades, count) in &self.0 {
            summed.0.entry(grades.iter().copied().take(1).collect()).or_default().0 += &count.0;
        }
        summed
    }
}
