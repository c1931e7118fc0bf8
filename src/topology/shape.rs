//! The shape of a board whose cells are given row by row.

use std::sync::Arc;

use itertools::Itertools;

use super::gluing::{Gluing, Place};
use crate::model::offset::{X, Y, Z};
use crate::model::{Board, Network};

/// Says what the rows of a [`Configuration`](crate::Configuration) or of [`Marginals`](crate::Marginals) stand for. Those
/// give a cell as `(x, row)`. In space the layers follow one another, and a graph has one row.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BoardShape {
    pub(crate) gluing: Gluing,
    is_in_space: bool,
    pub(crate) graph: Option<Arc<Network>>,
}

impl BoardShape {
    pub(super) fn new(board: &Board, gluing: Gluing) -> Self {
        Self { gluing, is_in_space: board.height.is_some(), graph: board.graph.clone() }
    }

    /// Returns the shape of a board, or `None` if a side is past all bounds.
    pub(crate) fn of(board: &Board) -> Option<Self> {
        let [width, length, height] = [X, Y, Z].map(|axis| board.side(axis).to_usize());
        let sides = if board.places().is_zero() {
            [0; 3]
        } else {
            board.places().to_usize().and(Some([width?, length?, height?]))?
        };
        Some(Self::new(board, Gluing { wrap: board.wrap, sides }))
    }

    /// The number of layers, if the board is in space. Each has an equal share of the rows.
    pub fn height(&self) -> Option<usize> {
        self.is_in_space.then_some(self.gluing.sides[Z])
    }

    /// The name of each cell of the one row, if the board is a graph.
    pub fn vertices(&self) -> Option<&[String]> {
        self.graph.as_ref().map(|graph| &graph.names[..])
    }

    /// The `[x, y]` of a cell, or in space its `[x, y, z]`.
    pub fn coordinates(&self, cell: (usize, usize)) -> Vec<usize> {
        self.gluing.position(cell)[..2 + usize::from(self.is_in_space)].to_vec()
    }

    /// Returns the number of columns, and that of the rows of all layers. Both are 0 if there are no cells.
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.gluing.sides[X], self.gluing.sides[Y] * self.gluing.sides[Z])
    }

    /// Returns the rows of each layer.
    pub(crate) fn by_layer<'a, T>(&self, rows: &'a [T]) -> impl Iterator<Item = &'a [T]> + use<'a, T> {
        rows.chunks(self.gluing.sides[Y].max(1))
    }

    /// Says where a cell stands in the text of a map, for a message.
    pub(crate) fn place_in_map(&self, cell: Place) -> String {
        let [column, line, layer] = self.gluing.position(cell).map(|at| at + 1);
        match self.vertices() {
            Some(names) => format!("the vertex `{:.40}`", names[cell.0]),
            None if self.is_in_space => format!("the cell in layer {layer}, row {line}, column {column}"),
            None => format!("the cell in line {line}, column {column}"),
        }
    }

    /// Returns a cell as text: its name, or its coordinates in brackets.
    pub(crate) fn cell_in_words(&self, cell: Place) -> String {
        self.vertices()
            .map_or_else(|| format!("({})", self.coordinates(cell).iter().format(",")), |names| names[cell.0].clone())
    }
}
