//! This module counts the configurations of a row rule by trying every sequence of profiles.

use super::search::{CountTable, StepBudget, sides};
use crate::error::Result;
use crate::model::{AnyRowRule, Board, Cell, Profiles};

/// Returns the counts, or `None` if the board has a map and the rule gives no cell values to compare with it.
pub(super) fn count(rule: &dyn AnyRowRule, board: &Board, budget: &mut StepBudget) -> Result<Option<CountTable>> {
    let (width, length) = sides(board)?;
    // A rule is never asked for profiles of width 0; with no rows, those of any width will do.
    let profiles = rule.list(width.max(1), &mut |bytes| budget.spend(bytes))?;
    if board.map.is_some() && profiles.len() > 0 && profiles.cell(0, 0).is_none() {
        return Ok(None);
    }
    let (profiles, window) = (profiles.as_ref(), rule.window());
    let mut search =
        RowSearch { profiles, window, board, width, length, rows: Vec::new(), table: CountTable::default() };
    search.extend(0, budget)?;
    Ok(Some(search.table))
}

struct RowSearch<'a> {
    profiles: &'a dyn Profiles,
    window: usize,
    board: &'a Board,
    width: usize,
    length: usize,
    /// The profile of each row so far.
    rows: Vec<u32>,
    table: CountTable,
}

impl RowSearch<'_> {
    /// Tries every way to finish the board, whose rows so far have this grade.
    fn extend(&mut self, grade: i128, budget: &mut StepBudget) -> Result<()> {
        let y = self.rows.len();
        let earlier = &self.rows[y.saturating_sub(self.window)..];
        if y == self.length {
            let accepted = self.profiles.accepts(earlier);
            return if accepted { self.table.add(&[grade], &1.into(), budget) } else { Ok(()) };
        }
        budget.spend(self.profiles.len() + 1)?;
        let mut choices = Vec::new();
        // The rule's own lists of candidates are left aside, so that `check` finds one that is too short.
        self.profiles.successors(earlier, None, &mut |profile, gain| choices.push((profile, gain)));
        budget.spend(choices.len() * 4)?;
        for (profile, gain) in choices {
            if self.fits_map(profile, y) {
                self.rows.push(profile);
                self.extend(grade + i128::from(gain), budget)?;
                self.rows.pop();
            }
        }
        Ok(())
    }

    fn fits_map(&self, profile: u32, y: usize) -> bool {
        self.board.map.is_none()
            || (0..self.width).all(|x| match self.board.cell(x, y) {
                Cell::Free => true,
                Cell::Hole => self.profiles.cell(profile, x) == Some(0),
                Cell::Pinned(value) => self.profiles.cell(profile, x) == Some(value),
            })
    }
}
