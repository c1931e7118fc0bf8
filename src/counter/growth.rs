//! This module finds how fast a count grows with the length. The factor for each row is the spectral radius of the
//! transfer matrix, or the greatest of several if the rows have a period.

use super::counting::Counter;
use super::query::{Query, Side};
use crate::error::{Error, Result};
use crate::long::Radius;
use crate::model::Board;
use crate::plan::growth_of;

/// Bounds whose logarithms are closer than this agree to about 12 digits.
const CONVERGED_GAP: f64 = 2e-12;

/// How fast the number of configurations grows with one side of the board.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Growth {
    /// The factor for each row: the spectral radius, or 0 if long boards have no configuration.
    pub per_row: f64,
    /// The factor for each place: the w-th root of `per_row`, if a row has w places.
    pub per_cell: f64,
    /// The least and the greatest value that `per_row` can have, but for rounding.
    pub bounds: (f64, f64),
    /// Whether the bounds agree to about 12 digits.
    pub converged: bool,
}

impl Counter {
    /// The growth of the total as `side` grows. The size of that side of `board` plays no part.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Side};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// let growth = counter.growth(&Board::new(2, 0), Side::Length)?;
    /// assert!((growth.per_row - (1.0 + 2f64.sqrt())).abs() < 1e-12);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn growth(&self, board: &Board, side: Side) -> Result<Growth> {
        let width = self.growing(board, side)?.1.width().clone();
        if width.is_zero() {
            return Err(Error::bad_input("a board of width 0 has no cells to grow by: give a width of 1 or more"));
        }
        let radii = self.starting_job().each_residue_class(board, side, &Query::new(), |_, job| growth_of(&job))?;
        let Radius { least, most } = radii.into_iter().fold(Radius::NONE, Radius::max);
        let (middle, bounds) = (least.midpoint(most), (least.exp(), most.exp()));
        if !bounds.1.is_finite() {
            return Err(Error::too_large("the growth factor is beyond the range of a float: try a narrower board"));
        }
        let (per_row, per_cell) = (middle.exp(), (middle / width.0.to_f64().value()).exp());
        Ok(Growth { per_row, per_cell, bounds, converged: most == least || most - least < CONVERGED_GAP })
    }
}
