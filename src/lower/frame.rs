//! The board as the sweep sees it: perhaps turned, and with a short stand-in for a long length.

use crate::{
    arith::Count,
    error::{Error, Result},
    model::{Board, Cell, Offset},
};

/// The most cells in a swept row.
pub(crate) const MOST_WIDTH: usize = 4096;

/// The most cells of a board whose rows are lowered one by one.
pub(crate) const MOST_CELLS: usize = 1 << 22;

/// A board, and whether the sweep takes its columns as rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) board: &'a Board,
    pub(crate) turned: bool,
}

impl<'a> View<'a> {
    /// Swaps between the user's (x, y) and the sweep's (column, row), either way.
    pub(crate) fn orient<T>(self, (x, y): (T, T)) -> (T, T) {
        if self.turned { (y, x) } else { (x, y) }
    }

    pub(crate) fn width(self) -> &'a Count {
        self.orient((&self.board.width, &self.board.length)).0
    }

    pub(crate) fn length(self) -> &'a Count {
        self.orient((&self.board.width, &self.board.length)).1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.width().is_zero() || self.length().is_zero()
    }

    /// Whether the ends of a row are joined, and whether the last row is joined to the first.
    pub(crate) fn wraps(self) -> (bool, bool) {
        self.orient((self.board.wrap.joins_x(), self.board.wrap.joins_y()))
    }

    /// The cells in a row, or 1 on a board with no cells, where no row is ever taken.
    pub(crate) fn columns(self) -> Result<usize> {
        match self.width().to_usize() {
            _ if self.is_empty() => Ok(1),
            Some(width @ ..=MOST_WIDTH) => Ok(width),
            _ => {
                Err(Error::too_large(format!("a swept row may have at most {MOST_WIDTH} cells: try a narrower board")))
            }
        }
    }

    /// The number of rows, for a board that is lowered row by row.
    pub(super) fn rows(self) -> Result<usize> {
        let most = MOST_CELLS / self.columns()?;
        match self.length().to_usize() {
            _ if self.is_empty() => Ok(0),
            Some(rows) if rows <= most => Ok(rows),
            _ => Err(Error::too_large(format!(
                "the rows of this rule are not proved to repeat, so it is lowered cell by cell, and the limit is {MOST_CELLS} cells: \
                 try a shorter board, or use the position along it only in remainders and in comparisons, \
                 so that the rows at the ends and two periods stay within that limit"
            ))),
        }
    }

    pub(super) fn cell(self, column: usize, row: usize) -> Cell {
        let (x, y) = self.orient((column, row));
        self.board.map.as_ref().map_or(Cell::Free, |map| map[(y, x)])
    }
}

/// The rows that are lowered. A cell is known by its index in sweep order.
pub(super) struct Frame<'a> {
    pub(super) view: View<'a>,
    pub(super) columns: usize,
    pub(super) rows: usize,
    /// From this row on, expressions see a position that is `skipped` further along: the frame leaves out the board's middle.
    pub(super) gap: usize,
    pub(super) skipped: i64,
    pub(super) holes: Vec<bool>,
}

impl Frame<'_> {
    pub(super) fn cells(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.columns * self.rows).filter(|&cell| !self.holes[cell])
    }

    pub(super) fn pin(&self, cell: usize) -> Option<u32> {
        let (column, row) = self.column_and_row(cell);
        match self.view.cell(column, row) {
            Cell::Pinned(value) => Some(value),
            _ => None,
        }
    }

    /// The place at an offset in the user's directions, hole or not.
    pub(super) fn place(&self, cell: usize, offset: Offset) -> Option<usize> {
        let along = |at: usize, step: i32, size: usize, wraps: bool| {
            let to = at as i64 + i64::from(step);
            if (0..size as i64).contains(&to) {
                Some(to as usize)
            } else {
                wraps.then(|| to.rem_euclid(size as i64) as usize)
            }
        };
        let ((across, down), wraps) = (self.view.orient(offset), self.view.wraps());
        let (column, row) = self.column_and_row(cell);
        Some(along(row, down, self.rows, wraps.1)? * self.columns + along(column, across, self.columns, wraps.0)?)
    }

    /// Cells number at most [`MOST_CELLS`], and division is several times quicker in 32 bits.
    pub(super) fn column_and_row(&self, cell: usize) -> (usize, usize) {
        let (cell, columns) = (cell as u32, self.columns as u32);
        ((cell % columns) as usize, (cell / columns) as usize)
    }

    pub(super) fn neighbour(&self, cell: usize, offset: Offset) -> Option<usize> {
        self.place(cell, offset).filter(|&place| !self.holes[place])
    }

    /// The `x` and `y` that expressions see.
    pub(super) fn position(&self, cell: usize) -> (i64, i64) {
        let (column, row) = self.column_and_row(cell);
        self.view.orient((column as i64, row as i64 + if row >= self.gap { self.skipped } else { 0 }))
    }

    /// The `width` and `length` that expressions see; `None` past 64 bits.
    pub(super) fn size(&self) -> (Option<i64>, Option<i64>) {
        if self.view.is_empty() {
            let side = |side: &Count| i64::try_from(&side.0).ok();
            return (side(&self.view.board.width), side(&self.view.board.length));
        }
        self.view.orient((Some(self.columns as i64), Some(self.rows as i64 + self.skipped)))
    }
}
