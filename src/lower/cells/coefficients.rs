//! This module computes the coefficients of a grade that is bound late, for each cell and [feature](super::features).
//!
//! A board may have millions of cells, so the coefficients are never stored. They are computed for a block of rows at a
//! time, with one loop over the block for each operator.

use std::ops::Range;

use ndarray::s;

use crate::arith::Packing;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::Cell;
use crate::model::expr::{Binary, Node};
use crate::topology::{Sites, Topology};

/// A block has about this many coefficients, so that it stays in the cache.
const BLOCK: usize = 1 << 12;

/// Stands for the result of an overflow or a division by zero. A true result of this value is mistaken for a fault,
/// which only makes the caller choose another route.
const NO_VALUE: i64 = i64::MIN;

/// For each feature of a grade, the expression for its coefficient, and a range that contains 0 and the feature's
/// values.
pub(crate) struct Features {
    pub(super) coefficients: Vec<Node>,
    pub(super) ranges: Vec<(i64, i64)>,
}

/// The coefficients of a grade's features on one board.
pub(crate) struct CellCoefficients {
    sites: Sites,
    pub(crate) columns: usize,
    rows: usize,
    /// The expression for each feature's coefficient.
    nodes: Vec<Node>,
    /// For each feature, the greatest difference between two of its values.
    pub(crate) spans: Vec<f64>,
    /// The grade of every path lies between these, and so does that of every start of a path, including the empty one.
    /// Both are within 2^62 of 0.
    pub(crate) least: i64,
    pub(crate) most: i64,
}

impl CellCoefficients {
    /// Bounds the grade, by computing every coefficient once.
    ///
    /// Fails if a coefficient has no value at some cell. That need not be a fault of the rule, because `and` or `or`
    /// may guard that part of the term.
    pub(crate) fn new(
        topology: &Topology,
        Features { coefficients: nodes, ranges }: Features,
        context: &Context,
    ) -> Result<Self> {
        let (columns, rows) = (topology.columns()?, topology.rows()?);
        let nodes = nodes.into_iter().map(folded).collect();
        let spans = ranges.iter().map(|&(low, high)| high.abs_diff(low) as f64).collect();
        let this = Self { sites: Sites::new(topology, rows)?, columns, rows, nodes, spans, least: 0, most: 0 };
        let (mut least, mut most, mut block) = (0i64, 0i64, Vec::new());
        for first in (0..this.rows).step_by(this.block_rows()) {
            context.report("building", None)?;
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

    /// Whether a grade and a residue fit in one word together. An exact count uses residues of 32 bits.
    pub(crate) fn packs(&self, modulus: Option<u64>) -> bool {
        modulus.unwrap_or(1 << 32) - 1 <= Packing::new(self.least, self.most).room
    }

    /// The number of features, which is at least 1.
    pub(crate) fn features(&self) -> usize {
        self.nodes.len()
    }

    /// The number of rows that are best computed at once.
    pub(crate) fn block_rows(&self) -> usize {
        BLOCK.div_ceil(self.columns * self.features())
    }

    /// Writes the coefficients of some rows to `block`, by cell and then by feature. Rows off the board get zeros.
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
                if value != NO_VALUE {
                    on_board[cell * features + feature] = value;
                } else if self.sites.mark(start * self.columns + cell) != Cell::Hole {
                    return Err(Error::bad_input("a part of the grade can overflow or divide by zero"));
                }
            }
        }
        Ok(())
    }

    /// Returns the value of an expression at each place of some rows.
    fn evaluate(&self, node: &Node, rows: Range<usize>) -> Result<Vec<i64>> {
        let constant = |value| vec![value; rows.len() * self.columns];
        let (topology, sites) = (self.sites.topology(), rows.start * self.columns..rows.end * self.columns);
        Ok(match node {
            Node::Int(value) => constant(*value),
            Node::Side(axis) => constant(topology.board().side(*axis).to_u64().map_or(NO_VALUE, |side| side as i64)),
            Node::Position(axis) => sites.map(|site| self.sites.position(site)[*axis] as i64).collect(),
            Node::Data(name, origin) => {
                let grid = topology.board().data.get(name).ok_or_else(|| origin(name))?;
                match topology.as_rows(grid) {
                    Some(grid) => grid.slice(s![rows, ..]).as_standard_layout().as_slice().unwrap_or_default().to_vec(),
                    None => sites.map(|site| self.sites.place(site)).map(|(x, row)| grid[(row, x)]).collect(),
                }
            }
            Node::Unary(op, inner) => {
                let apply = |value| if value == NO_VALUE { NO_VALUE } else { op.apply(value).unwrap_or(NO_VALUE) };
                self.evaluate(inner, rows)?.into_iter().map(apply).collect()
            }
            Node::Binary(op, left, right) => {
                let (mut left, right) = (self.evaluate(left, rows.clone())?, self.evaluate(right, rows)?);
                // The commonest operators get loops of their own, so that the operator is not chosen again for each
                // cell.
                match op {
                    Binary::Add => combine(Binary::Add, &mut left, &right),
                    Binary::Subtract => combine(Binary::Subtract, &mut left, &right),
                    Binary::Multiply => combine(Binary::Multiply, &mut left, &right),
                    _ => combine(*op, &mut left, &right),
                }
                left
            }
            _ => unreachable!("a coefficient reads no cell"),
        })
    }
}

/// Applies an operator to each pair of operands, and puts the results in `left`.
#[inline(always)]
fn combine(op: Binary, left: &mut [i64], right: &[i64]) {
    for (left, &right) in left.iter_mut().zip(right).filter(|(left, _)| **left != NO_VALUE) {
        *left = match op.short_circuit(*left) {
            Some(result) => result,
            None if right == NO_VALUE => NO_VALUE,
            None => op.apply(*left, right).unwrap_or(NO_VALUE),
        };
    }
}

/// Works out the constant parts of an expression. Taking a term case by case leaves many.
fn folded(node: Node) -> Node {
    let constant = |node: &Node| node.evaluate(&|_| Err(())).ok()?.ok().filter(|_| !node.reads_position());
    node.substitute(&mut |node| constant(node).map(Node::Int))
}
