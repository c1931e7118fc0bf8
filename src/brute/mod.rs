//! This module counts by listing every configuration, with a plain backtracking search for each form of rule (Golomb
//! and Baumert, "Backtrack programming", 1965).
//!
//! It is there to test the engine, so it reads the model directly and shares no code with the engine, not even the
//! geometry.

mod cells;
mod knapsack;
mod machine;
mod masks;
mod rows;
mod search;

pub(crate) use self::cells::count as count_cells;
pub(crate) use self::search::{CountTable as Tally, GradeKey as Grades, StepBudget as Budget};
use self::search::{CountTable, StepBudget};
use crate::error::{Error, Result};
use crate::model::{Board, Cell, CellRule, Entry, Form, Rule, Symmetry, Wrap};

/// The steps allowed for a board that the caller chose: a few seconds' worth.
pub(crate) const MOST_STEPS: u64 = 200_000_000;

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
    let table = count(rule, board, &mut StepBudget::new(MOST_STEPS))?;
    Ok(table.0.into_iter().map(|(grades, count)| Entry { grades: grades.into_vec(), count }).collect())
}

/// Sorts the configurations into classes under a group. Returns `None` if it takes one of them to none.
pub(crate) fn classes(
    rule: &Rule,
    board: &Board,
    symmetry: &Symmetry,
    budget: &mut StepBudget,
) -> Result<Option<cells::Orbits>> {
    rule.fitted(board)?;
    let (cells, board) = by_cells(rule, board, true)?;
    cells::classes(cells, &board, symmetry, budget)
}

/// Returns the rule cell by cell, with the board as that sees it. A board that `is_moved` must be able to take a symmetry.
fn by_cells<'a>(rule: &'a Rule, board: &Board, is_moved: bool) -> Result<(&'a CellRule, Board)> {
    if is_moved {
        rule.movable(board)?;
    }
    let cells = rule.stand_in(board)?;
    let fill = |cell| if cell == Cell::Hole && cells.fills_holes { Cell::Pinned(0) } else { cell };
    Ok((cells, Board { map: board.map.as_ref().map(|map| map.mapv(fill).into()), ..board.clone() }))
}

/// Counts a rule in the form that its user stated. A row rule falls back on its cell rule where rows alone cannot say
/// what a wrap or a map means.
pub(crate) fn count(rule: &Rule, board: &Board, budget: &mut StepBudget) -> Result<CountTable> {
    // Only the refusals are shared. The rule is counted as it was stated.
    rule.fitted(board)?;
    match &rule.form {
        _ if !board.has_plain_rows() || board.symmetry.is_some() => {
            let (cells, board) = by_cells(rule, board, board.symmetry.is_some())?;
            let table = cells::count(cells, &board, budget)?;
            Ok(if matches!(rule.form, Form::Rows(..)) { table.by_first_grade() } else { table })
        }
        Form::Cells(cells) => cells::count(cells, board, budget),
        Form::Masks(masks) => {
            masks.cells.mistake.clone().map_or(Ok(()), Err)?;
            masks::count(&masks.stated, rule.grades().len(), board, budget)
        }
        Form::Machine(machine) => machine::count(machine.as_ref(), board, budget),
        Form::Knapsack(knapsack) => knapsack::count(knapsack, budget),
        Form::Rows(rows, cells) => {
            if board.wrap() == Wrap::None
                && let Some(table) = rows::count(rows.as_ref(), board, budget)?
            {
                return Ok(table);
            }
            let cells = cells.as_ref().ok_or_else(|| {
                Error::bad_input("a row rule needs `cell_rule` to wrap, and that or `cell` to take a map: implement it")
            })?;
            Ok(cells::count(cells, board, budget)?.by_first_grade())
        }
    }
}
