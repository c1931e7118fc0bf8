//! A sheet is a text with a line for each row of a board: a map of holes and pins, or a grid of data. This module reads both,
//! and the lists of edges and of values that take their place on a graph.

mod data;
mod edge_list;
mod fields;
mod header;
mod layers;
mod map;
mod notation;
mod number;
#[cfg(test)]
mod tests;
mod text;
mod vertices;

use std::path::Path;

pub use self::notation::Notation;
pub(crate) use self::{notation::legend_cell, text::SheetText};
use super::board::{Board, Cell};
use super::rule::Rule;
use crate::error::{Error, Result};

impl Board {
    /// Reads a map, which has a line for each row: `.` is a free cell, `#` a hole, and a digit a pinned cell.
    /// A line that holds only `|` starts a layer.
    ///
    /// The cells may have single blanks, tabs, commas or semicolons between them. A first line with the map's size is
    /// skipped. Line ends, a margin and empty lines around the map change nothing. A [`Notation`] gives other characters.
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
        Notation::new().read_map(text)
    }

    /// Reads a map from a file, as [`from_map`](Self::from_map) does from text.
    ///
    /// # Errors
    /// Also if the file cannot be read, is not UTF-8, or is over 16 MiB.
    pub fn from_map_file(path: impl AsRef<Path>) -> Result<Self> {
        Notation::new().map(&SheetText::open(path.as_ref())?, None, None)
    }

    /// Reads a graph from a list of its edges, with two names on each line or one for a lone vertex, or from DIMACS.
    ///
    /// ```
    /// let path = rowsweep::Board::from_edge_list("source,target\nC1,C2\nC2,O")?.with_data_text("mass", "C1 12\nC2 12\nO 16")?;
    /// assert_eq!(path.vertices().unwrap(), ["C1", "C2", "O"]);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`from_edges`](Self::from_edges), and if a line is malformed. The message shows the line.
    pub fn from_edge_list(text: &str) -> Result<Self> {
        Self::from_edge_sheet(&SheetText::new("the graph", text))
    }

    /// Reads a graph from a file, as [`from_edge_list`](Self::from_edge_list) does from text.
    ///
    /// # Errors
    /// Also if the file cannot be read, is not UTF-8, or is over 16 MiB.
    pub fn from_edge_list_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_edge_sheet(&SheetText::open(path.as_ref())?)
    }

    pub(crate) fn from_edge_sheet(sheet: &SheetText) -> Result<Self> {
        edge_list::read(sheet).map(Self::of_network)
    }

    /// Refuses a pin outside the rule's values, in a map that was not read from text.
    pub(crate) fn with_pins_checked(self, rule: &Rule) -> Result<Self> {
        for ((y, x), &cell) in self.map.iter().flat_map(|map| map.indexed_iter()) {
            if let (Cell::Pinned(pin), Some(values)) = (cell, rule.number_of_values())
                && pin >= values
            {
                return Err(Error::bad_input(format!(
                    "the map pins [{y}, {x}] to {pin}, but this problem's values are below {values}: use one of those"
                )));
            }
        }
        Ok(self)
    }

    /// Adds a grid of integers that expressions read as `name`. The text has a line for each row,
    /// with spaces, tabs, commas or semicolons between the numbers, as a spreadsheet saves them, or else one
    /// character for each cell. A letter is its place in the alphabet. A first line with the grid's size is skipped.
    /// For a graph, each line has the name of a vertex and its value.
    ///
    /// # Errors
    /// If a field is not a 64-bit integer, or the grid is not of the board's size. The message shows the line.
    pub fn with_data_text(self, name: &str, text: &str) -> Result<Self> {
        Notation::new().read_data(name, text, Some(self))
    }

    /// Adds a grid from a file, as [`with_data_text`](Self::with_data_text) does from text.
    ///
    /// ```
    /// use rowsweep::Board;
    ///
    /// assert_eq!(*Board::from_map_file("docs/cookbook/obstacles.txt")?.width(), 8);
    /// assert!(Board::new(5, 4).with_data_file("profit", "docs/cookbook/profit.csv").is_ok());
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if the file cannot be read, is not UTF-8, or is over 16 MiB.
    pub fn with_data_file(self, name: &str, path: impl AsRef<Path>) -> Result<Self> {
        Notation::new().data(&SheetText::open(path.as_ref())?, name, Some(self))
    }
}
