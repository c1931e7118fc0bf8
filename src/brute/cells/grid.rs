//! This module has brute force's own geometry: a board's cells and their neighbours, what covers them, and the value of
//! an expression there.

use smallvec::SmallVec;

use crate::arith::Count;
use crate::brute::search::sides;
use crate::error::{Error, Result};
use crate::model::expr::{Expr, Node};
use crate::model::{Board, Cell, CellRule, Offset};

/// What covers a cell: a tile, or on a rule without tiles the cell's own value.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    /// The cell's value, which in a tiling is the number of the tile's kind.
    pub(super) value: u32,
    /// The cell under the first cell of the shape. No two placed tiles share it, so it tells them apart.
    pub(super) anchor: usize,
}

/// A board that is partly covered. Its places are numbered in reading order, holes included.
pub(super) struct PartialBoard<'a> {
    board: &'a Board,
    width: usize,
    /// Whether each place is a cell, by both the map and the rule's region.
    exists: Vec<bool>,
    pub(super) covers: Vec<Option<Cover>>,
}

impl<'a> PartialBoard<'a> {
    pub(super) fn new(rule: &CellRule, board: &'a Board) -> Result<Self> {
        let (width, length) = sides(board)?;
        let mut grid = Self { board, width, exists: vec![true; width * length], covers: vec![None; width * length] };
        for place in 0..width * length {
            grid.exists[place] = grid.mark(place) != Cell::Hole
                && rule.region.as_ref().map_or(Ok(1), |region| grid.evaluate(region, place, 0))? != 0;
            if matches!(grid.mark(place), Cell::Pinned(_)) && !grid.exists[place] {
                let (line, column) = (place / width + 1, place % width + 1);
                return Err(Error::bad_input(format!(
                    "the map pins the cell in line {line}, column {column}, but the rule's `where` makes it a hole: write `.` or `#` there"
                )));
            }
        }
        Ok(grid)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.exists.len()).filter(|&place| self.exists[place])
    }

    /// Returns whether a place is a cell that is not yet covered.
    pub(super) fn is_open(&self, place: usize) -> bool {
        self.exists[place] && self.covers[place].is_none()
    }

    /// Returns what the map has at a place.
    pub(super) fn mark(&self, place: usize) -> Cell {
        self.board.cell(place % self.width, place / self.width)
    }

    /// Returns the cell at an offset from another, across any wraps, if there is one.
    pub(super) fn neighbour(&self, cell: usize, (dx, dy): Offset) -> Option<usize> {
        let shift = |at: usize, by: i32, side: usize, wraps: bool| {
            let to = at as i64 + i64::from(by);
            let to = if wraps { to.rem_euclid(side as i64) } else { to };
            usize::try_from(to).ok().filter(|&to| to < side)
        };
        let x = shift(cell % self.width, dx, self.width, self.board.wrap().joins_x())?;
        let y = shift(cell / self.width, dy, self.exists.len() / self.width, self.board.wrap().joins_y())?;
        Some(y * self.width + x).filter(|&place| self.exists[place])
    }

    /// Returns the value of `expr` at a cell. All the cells that it reads must be covered. `total` is the value of `s`.
    pub(super) fn evaluate(&self, expr: &Expr, cell: usize, total: i64) -> Result<i64> {
        self.value_of(&expr.node, expr, cell, total)
    }

    fn value_of(&self, node: &Node, whole: &Expr, cell: usize, total: i64) -> Result<i64> {
        let inner = |node: &Node| self.value_of(node, whole, cell, total);
        let cover = |offset: &Offset| self.covers[self.neighbour(cell, *offset)?];
        let held = |offset: &Offset| cover(offset).map(|cover| cover.value);
        let side = |side: &Count| {
            i64::try_from(&side.0).map_err(|_| whole.error("a side of the board is past 64 bits: use a smaller one"))
        };
        Ok(match node {
            Node::Int(value) => *value,
            Node::X => (cell % self.width) as i64,
            Node::Y => (cell / self.width) as i64,
            Node::Width => side(self.board.width())?,
            Node::Length => side(self.board.length())?,
            Node::Total => total,
            Node::Data(name, origin) => self.datum(name, cell).ok_or_else(|| origin(name))?,
            Node::At(offset) => held(offset).map_or(-1, i64::from),
            Node::Has(offset) => self.neighbour(cell, *offset).is_some().into(),
            Node::Count(hood, wanted) => {
                let wanted = inner(wanted)?;
                hood.iter().filter_map(held).filter(|&value| i64::from(value) == wanted).count() as i64
            }
            Node::Joined(first, second) => {
                cover(first).zip(cover(second)).is_some_and(|(first, second)| first.anchor == second.anchor).into()
            }
            Node::Placed(tile) => {
                self.covers[cell].is_some_and(|cover| cover.anchor == cell && cover.value as usize == *tile).into()
            }
            Node::Call(offsets, function) => function(&offsets.iter().map(held).collect::<SmallVec<[_; 16]>>()),
            Node::Unary(operator, operand) => operator.apply(inner(operand)?).map_err(|fault| whole.error(fault))?,
            Node::Binary(operator, left, right) => {
                let left = inner(left)?;
                match operator.short_circuit(left) {
                    Some(decided) => decided,
                    None => operator.apply(left, inner(right)?).map_err(|fault| whole.error(fault))?,
                }
            }
        })
    }

    fn datum(&self, name: &str, cell: usize) -> Option<i64> {
        Some(self.board.data.get(name)?[(cell / self.width, cell % self.width)])
    }
}
