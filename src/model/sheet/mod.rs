//! Boards from text: maps of holes and pins, and grids of data.

mod data;
mod map;
mod source;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::source::Source;
use super::{Board, Rule};
use crate::error::Result;

impl Board {
    /// The board that a map draws, a line for each row: `.` is a free cell, `#` a hole, and a digit a pinned cell.
    ///
    /// A byte-order mark, CRLF, trailing blanks and empty last lines change nothing.
    ///
    /// ```
    /// use rowsweep::{Board, Cell};
    ///
    /// let board = Board::from_map("..#\n1..")?.with_data_text("weight", "4, 0, -2\n7, 1, 5")?;
    /// assert_eq!((board.cell(2, 0), board.cell(0, 1)), (Cell::Hole, Cell::Pinned(1)));
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the map is empty, its lines differ in length, or it holds any other character. The message shows the line.
    pub fn from_map(text: &str) -> Result<Self> {
        map::read(&Source::new("the map", text), None)
    }

    /// [`from_map`](Self::from_map) on a file.
    ///
    /// # Errors
    /// Also if the file cannot be read, is not UTF-8, or is over 16 MiB.
    pub fn from_map_file(path: impl AsRef<Path>) -> Result<Self> {
        map::read(&Source::open(path.as_ref())?, None)
    }

    /// Knowing the rule lets the error for a pin outside its values show the line.
    pub(crate) fn from_map_file_for(path: &Path, held: Option<&str>, rule: &Rule) -> Result<Self> {
        let sound = rule.cell_rule().filter(|cells| cells.mistake.is_none());
        map::read(&Source::held_or_opened(path, held)?, sound.map(|cells| cells.values))
    }

    /// The same board with a grid of integers that expressions read as `name`: a line for each row,
    /// with spaces, tabs, commas or semicolons between the numbers, as a spreadsheet saves them.
    ///
    /// # Errors
    /// If a field is not a 64-bit integer, or the grid is not of the board's size. The message shows the line.
    pub fn with_data_text(self, name: &str, text: &str) -> Result<Self> {
        let grid = data::read(&Source::new(&format!("the data `{name}`"), text), &self)?;
        self.with_grid(name, grid)
    }

    /// [`with_data_text`](Self::with_data_text) on a file.
    ///
    /// ```
    /// use rowsweep::Board;
    ///
    /// assert_eq!(*Board::from_map_file("docs/cookbook/obstacles.txt")?.width(), 8);
    /// assert!(Board::new(5, 5).with_data_file("clue", "docs/cookbook/clues.txt").is_ok());
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if the file cannot be read, is not UTF-8, or is over 16 MiB.
    pub fn with_data_file(self, name: &str, path: impl AsRef<Path>) -> Result<Self> {
        self.with_data_from(name, path.as_ref(), None)
    }

    pub(crate) fn with_data_from(self, name: &str, path: &Path, held: Option<&str>) -> Result<Self> {
        let grid = data::read(&Source::held_or_opened(path, held)?, &self)?;
        self.with_grid(name, grid)
    }
}
