//! A notation says how a problem's maps and grids of data are written, and reads them.

use std::collections::BTreeMap;

use super::text::SheetText;
use super::{data, map, vertices};
use crate::arith::Count;
use crate::error::{Error, Result};
use crate::model::board::{Board, Cell};

/// What the characters of a map mean, and what the blanks in grids of data stand for. A problem file states these in
/// `[legend]` and `[blanks]`.
///
/// ```
/// use rowsweep::{Board, Cell, Notation};
///
/// let notation = Notation::new().with_legend('P', Cell::Free).with_legend('H', Cell::Hole).with_blank("clue", -1);
/// assert_eq!(notation.read_map("2 3\nPHP\nPPP")?, Board::from_map(".#.\n...")?);
/// let clues = notation.read_data("clue", "3.1\n..2", None)?;
/// assert_eq!(clues, Board::new(3, 2).with_data("clue", &[vec![3, -1, 1], vec![-1, -1, 2]])?);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Notation {
    pub(crate) legend: BTreeMap<char, Cell>,
    blanks: BTreeMap<String, i64>,
}

impl Notation {
    /// The usual one: `.` is a free cell, `#` a hole and a digit a pin, and a grid has no blanks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has a character of a map stand for this cell.
    pub fn with_legend(mut self, mark: char, cell: Cell) -> Self {
        self.legend.insert(mark, cell);
        self
    }

    /// Has `.`, `-`, `?`, `_` and an empty field stand for `value` in the grid of this name.
    pub fn with_blank(mut self, name: &str, value: i64) -> Self {
        self.blanks.insert(name.to_owned(), value);
        self
    }

    /// What the blanks in the grid of this name stand for, if it may have any.
    pub fn blank(&self, name: &str) -> Option<i64> {
        self.blanks.get(name).copied()
    }

    /// Reads a map, as [`Board::from_map`] does in the usual notation.
    ///
    /// # Errors
    /// As for [`Board::from_map`].
    pub fn read_map(&self, text: &str) -> Result<Board> {
        self.map(&SheetText::new("the map", text), None, None)
    }

    /// Adds a grid to a board, as [`Board::with_data_text`] does in the usual notation. With no board, the grid gives the size.
    ///
    /// # Errors
    /// As for [`Board::with_data_text`], and if there is no board and the first line could be either the size or a row.
    pub fn read_data(&self, name: &str, text: &str, board: Option<Board>) -> Result<Board> {
        self.data(&SheetText::new(&format!("the data `{name}`"), text), name, board)
    }

    /// Reads a map whose pins are below `values`, and which has the size of `like`, as far as those are given.
    pub(crate) fn map(&self, sheet: &SheetText, values: Option<u32>, like: Option<&Board>) -> Result<Board> {
        match like.and_then(|board| board.graph.as_ref()) {
            Some(network) => vertices::read_pins(sheet, network, &self.legend),
            None => map::read(sheet, &self.legend, values, like),
        }
    }

    pub(crate) fn data(&self, sheet: &SheetText, name: &str, board: Option<Board>) -> Result<Board> {
        let (grid, layers) = match board.as_ref().and_then(|board| board.graph.as_ref()) {
            Some(network) => (vertices::read_data(sheet, network, name, self.blank(name))?, None),
            None => data::read(sheet, name, self.blank(name), board.as_ref())?,
        };
        board.unwrap_or_else(|| Board::of_rows(grid.dim(), layers)).with_grid(name, grid)
    }

    /// Applies the legend's digits to a map that was given as an array, where they have been taken for pins.
    pub(crate) fn with_digits_read(&self, board: &Board) -> Board {
        let meaning = |cell| match cell {
            Cell::Pinned(pin) => {
                char::from_digit(pin, 10).and_then(|digit| self.legend.get(&digit)).copied().unwrap_or(cell)
            }
            _ => cell,
        };
        board.map.as_ref().map_or_else(
            || board.clone(),
            |map| Board::from_array(map.mapv(meaning), board.height().and_then(Count::to_usize)),
        )
    }

    /// Returns the notation for a map that shows a configuration. A digit is never free or a hole there, and the
    /// marks that pieces are printed with are 0 and 1.
    pub(crate) fn for_configurations(mut self) -> Self {
        self.legend.retain(|mark, cell| !mark.is_ascii_digit() || matches!(cell, Cell::Pinned(_)));
        for (mark, value) in [('·', 0), ('●', 1)] {
            self.legend.entry(mark).or_insert(Cell::Pinned(value));
        }
        self
    }
}

/// Returns the cell that a word of a legend names.
pub(crate) fn legend_cell(word: &str) -> Result<Cell> {
    match word {
        "free" => Ok(Cell::Free),
        "hole" => Ok(Cell::Hole),
        _ => word.parse().map(Cell::Pinned).map_err(|_| {
            Error::bad_input(format!(
                "`{word:.40}` is no meaning for a character: write free, hole, or the value to pin"
            ))
        }),
    }
}
