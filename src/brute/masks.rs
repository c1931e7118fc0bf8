//! This module counts the configurations of a mask rule by calling its functions on real rows, in every sequence.

use hashbrown::HashMap;

use super::search::{CountTable, StepBudget, sides, too_large};
use crate::error::Result;
use crate::model::{Board, Cell, MaskRule, RowShape};

/// A call of the rule's functions takes as long as this many steps, and its result as many bytes.
const CALL_STEPS: usize = 100;

pub(super) fn count(rule: &MaskRule, grades: usize, board: &Board, budget: &mut StepBudget) -> Result<CountTable> {
    let (width, length) = sides(board)?;
    if width >= 64 {
        return Err(too_large(format_args!("63 columns")));
    }
    let shape = RowShape { width: width as u32, wraps: board.wrap().joins_x() };
    let mut search = MaskSearch {
        rule,
        board,
        shape,
        length,
        rows: Vec::new(),
        known: HashMap::new(),
        table: CountTable::default(),
    };
    search.extend(&vec![0; grades], budget)?;
    Ok(search.table)
}

struct MaskSearch<'a> {
    rule: &'a MaskRule,
    board: &'a Board,
    shape: RowShape,
    length: usize,
    rows: Vec<u64>,
    /// What the functions gave for each window with its next row.
    known: HashMap<Vec<u64>, Option<Vec<u32>>>,
    table: CountTable,
}

impl MaskSearch<'_> {
    /// Returns the number of rows at the top that can be tested only once the last rows are known.
    fn untested(&self) -> usize {
        if self.board.wrap().joins_y() { self.rule.window().min(self.length) } else { 0 }
    }

    /// Tries every way to finish the board, whose tested rows have these grades.
    fn extend(&mut self, grades: &[i128], budget: &mut StepBudget) -> Result<()> {
        let y = self.rows.len();
        if y == self.length {
            let Some(grades) = self.test(0..self.untested(), grades, budget)? else { return Ok(()) };
            return self.table.add(&grades, &1.into(), budget);
        }
        for row in 0..1u64 << self.shape.width {
            budget.spend(2)?;
            if self.fits_map(row, y) {
                self.rows.push(row);
                if let Some(grades) = self.test(y.max(self.untested())..y + 1, grades, budget)? {
                    self.extend(&grades, budget)?;
                }
                self.rows.pop();
            }
        }
        Ok(())
    }

    /// Returns the grades with those of some rows added, or `None` if one of those rows has a clash.
    fn test(
        &mut self,
        rows: std::ops::Range<usize>,
        grades: &[i128],
        budget: &mut StepBudget,
    ) -> Result<Option<Vec<i128>>> {
        let mut grades = grades.to_vec();
        for y in rows {
            let row = |above: usize| match y.checked_sub(above) {
                Some(y) => self.rows[y],
                None if self.board.wrap().joins_y() => self.rows[(y + above * self.length - above) % self.length],
                None => 0,
            };
            let window: Vec<u64> = (0..=self.rule.window()).rev().map(row).collect();
            budget.spend(if self.known.contains_key(&window) { 2 } else { CALL_STEPS } + window.len())?;
            let result =
                self.known.entry(window).or_insert_with_key(|window| self.rule.on_real_rows(window, self.shape));
            let Some(gains) = result else { return Ok(None) };
            grades.iter_mut().zip(gains).for_each(|(grade, gain)| *grade += i128::from(*gain));
        }
        Ok(Some(grades))
    }

    fn fits_map(&self, row: u64, y: usize) -> bool {
        self.board.map.is_none()
            || (0..self.shape.width as usize).all(|x| match self.board.cell(x, y) {
                Cell::Free => true,
                Cell::Hole => row >> x & 1 == 0,
                Cell::Pinned(value) => row >> x & 1 == u64::from(value),
            })
    }
}
