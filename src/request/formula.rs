//! The `formula` command gives a generating function as one side grows, and a polynomial as several do.

use dashu_ratio::RBig;

use super::builder::Request;
use crate::arith::bivariate::N;
use crate::counter::{Counter, Formula, Polynomial, Side};
use crate::error::{Error, Result};
use crate::model::Board;

/// The most that a growing side may start at, and grow by. So many terms are computed for each that is wanted.
const MOST_STEP: usize = 1 << 12;

impl Request {
    pub(super) fn has_one_growing_side(&self) -> bool {
        self.operands.each_varied_side().count() == 1
    }

    /// Returns the only side that grows, with its size at N = 0 and its step.
    pub(super) fn growing_side(&self) -> Result<(Side, (usize, usize))> {
        let (axis, side) = self.operands.each_varied_side().next().expect("the request is finished");
        let small =
            |value: RBig| usize::try_from(value.numerator()).ok().filter(|&small| value.is_int() && small <= MOST_STEP);
        let [first, step] = [0, 1].map(|power| small(side.polynomial.coefficient([0, power])));
        let is_linear = side.polynomial.terms().all(|(powers, _)| *powers == [0, 0] || *powers == [0, 1]);
        let linear = first.zip(step).filter(|_| is_linear && side.has(N)).ok_or_else(|| {
            Error::bad_input(format!(
                "`{}` needs a side that starts at 0 to {MOST_STEP}, and grows by a fixed step of up to that: write it like 4xN or 3x(2N+1)",
                self.command.name
            ))
        })?;
        Ok((Side::EACH_ALONE[axis], linear))
    }

    pub(super) fn formula(&self, counter: &Counter, board: &Board) -> Result<Formula> {
        let (side, steps) = self.growing_side()?;
        counter.formula_of_every(board, side, steps, &self.options.query)
    }

    pub(super) fn polynomial(&self, counter: &Counter, board: &Board) -> Result<Polynomial> {
        if self.options.wants_recurrence {
            return Err(Error::bad_input(
                "--recurrence is for one growing side, and several give a polynomial: drop it",
            ));
        }
        let sides = self.operands.varied_sides.each_ref().map(|side| side.as_ref().map(|side| side.polynomial.clone()));
        counter.polynomial_in(board, &sides, &self.options.query)
    }
}
