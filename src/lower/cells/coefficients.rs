//! The coefficients of a grade's features, cell by cell. They are computed for a block of rows at a time, and never stored.

use std::ops::Range;

use itertools::iproduct;
use ndarray::s;

use crate::{
    arith::Packing,
    error::{Error, Result},
    limits::Limits,
    lower::View,
    model::{
        Board, Cell,
        expr::{Node, Value},
    },
};

/// About the coefficients of a block, which stay in the cache.
const BLOCK: usize = 1 << 12;

/// For each feature of a grade, its coefficient, and bounds on its own values.
pub(crate) struct Features {
    pub(super) coefficients: Vec<Node>,
    pub(super) ranges: Vec<(i64, i64)>,
}

pub(crate) struct Coefficients {
    board: Board,
    turned: bool,
    pub(crate) columns: usize,
    rows: usize,
    /// By feature.
    nodes: Vec<Node>,
    /// The grade of any path, whole or not, lies between these. Both are within 2^62 of 0, which lies between them too.
    pub(crate) least: i64,
    pub(crate) most: i64,
}

impl Coefficients {
    /// One pass over the board, in O(cells).
    ///
    /// Fails with a mere reason if a coefficient has no value somewhere. The term itself may be sound, behind a guard.
    pub(crate) fn new(view: View, Features { coefficients: nodes, ranges }: Features, limits: &Limits) -> Result<Self> {
        let (columns, rows) = (view.columns()?, view.rows()?);
        let this = Self { board: view.board.clone(), turned: view.turned, columns, rows, nodes, least: 0, most: 0 };
        let (mut least, mut most, mut block) = (0i64, 0i64, Vec::new());
        for first in (0..this.rows).step_by(this.block_rows()) {
            limits.report("building", None)?;
            this.fill(first as isize..(first + this.block_rows()) as isize, &mut block)?;
            for cell in block.chunks_exact(this.features()) {
                // What a path has paid of a feature is 0, or lies in the feature's range.
                for (&coefficient, &(low, high)) in cell.iter().zip(&ranges) {
                    let (low, high) = (coefficient.saturating_mul(low), coefficient.saturating_mul(high));
                    least = least.saturating_add(low.min(high).min(0));
                    most = most.saturating_add(low.max(high).max(0));
                }
            }
        }
        if least <= -(1 << 62) || most >= 1 << 62 {
            return Err(Error::bad_input("the terms of the grade can add up to 2^62"));
        }
        Ok(Self { least, most, ..this })
    }

    fn view(&self) -> View<'_> {
        View { board: &self.board, turned: self.turned }
    }

    /// Whether a grade and a residue fit one word. An exact count takes residues of 32 bits.
    pub(crate) fn packs(&self, modulus: Option<u64>) -> bool {
        modulus.unwrap_or(1 << 32) - 1 <= Packing::new(self.least, self.most).room
    }

    /// At least 1.
    pub(crate) fn features(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn block_rows(&self) -> usize {
        BLOCK.div_ceil(self.columns * self.features())
    }

    /// Gives the coefficients of some rows, by cell and then by feature. Rows off the board have zeros.
    pub(crate) fn fill(&self, rows: Range<isize>, block: &mut Vec<i64>) -> Result<()> {
        let (features, row_length) = (self.features(), self.columns * self.features());
        block.clear();
        block.resize(rows.len() * row_length, 0);
        let [start, end] = [rows.start, rows.end].map(|row| row.clamp(0, self.rows as isize) as usize);
        let Some(on_board) = block.get_mut((start as isize - rows.start) as usize * row_length..) else {
            return Ok(());
        };
        for (feature, node) in self.nodes.iter().enumerate() {
            for (cell, value) in self.evaluate(node, start..end)?.into_iter().enumerate() {
                match value {
                    Ok(value) => on_board[cell * features + feature] = value,
                    Err(_) if self.view().cell(cell % self.columns, start + cell / self.columns) == Cell::Hole => {}
                    Err(_) => return Err(Error::bad_input("a part of the grade can overflow or divide by zero")),
                }
            }
        }
        Ok(())
    }

    fn evaluate(&self, node: &Node, rows: Range<usize>) -> Result<Vec<Value>> {
        let constant = |value| vec![Ok(value); rows.len() * self.columns];
        let positions = || {
            iproduct!(rows.clone(), 0..self.columns)
                .map(|(row, column)| self.view().orient((column as i64, row as i64)))
        };
        let (width, length) = self.view().orient((self.columns as i64, self.rows as i64));
        Ok(match node {
            Node::Int(value) => constant(*value),
            Node::Width => constant(width),
            Node::Length => constant(length),
            Node::X => positions().map(|(x, _)| Ok(x)).collect(),
            Node::Y => positions().map(|(_, y)| Ok(y)).collect(),
            Node::Data(name, origin) => {
                let grid = self.board.data.get(name).ok_or_else(|| origin(name))?;
                let grid = if self.turned { grid.t() } else { grid.view() };
                let block = grid.slice(s![rows, ..]);
                block.as_standard_layout().as_slice().unwrap_or_default().iter().copied().map(Ok).collect()
            }
            Node::Unary(op, inner) => self.evaluate(inner, rows)?.into_iter().map(|value| op.apply(value?)).collect(),
            Node::Binary(op, left, right) => {
                let pairs = self.evaluate(left, rows.clone())?.into_iter().zip(self.evaluate(right, rows)?);
                pairs.map(|(left, right)| op.short_circuit(left?).map_or_else(|| op.apply(left?, right?), Ok)).collect()
            }
            _ => unreachable!("a coefficient reads no cell"),
        })
    }
}
