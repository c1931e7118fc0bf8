//! Reads a grade off the sum of a path's labels, on a board of any length.

use dashu_int::{IBig, UBig, ops::DivEuclid};

use super::goal::Axis;
use crate::error::Result;
use crate::graph::{Grading, RowGrades};
use crate::lower::{Grades, RowSchedule, grade_overflow};

/// How to read one grade off the sum of a path's labels, for any number of repeats of the body.
#[derive(Debug, Clone)]
pub(super) struct Scale {
    pub(super) unit: i64,
    /// The grade of a path whose labels are all 0.
    pub(super) base: PerBoard,
    /// A bound on the sum of any path's labels.
    pub(super) span: PerBoard,
}

/// A sum over the rows of a board.
#[derive(Debug, Clone)]
pub(super) struct PerBoard {
    /// The sum over the head and the tail.
    pub(super) ends: IBig,
    /// The sum over one period of the body.
    pub(super) period: IBig,
}

impl Scale {
    pub(super) fn new(schedule: &RowSchedule, grading: &Grading, index: usize) -> Self {
        let sum = |of: fn(&RowGrades) -> &Grades| {
            let (ends, period) = schedule.sums(|run| IBig::from(of(&grading.rows[run.row])[index]) * run.times);
            PerBoard { ends, period }
        };
        Self { unit: grading.units[index], base: sum(|row| &row.base), span: sum(|row| &row.span) }
    }

    pub(super) fn base(&self, repeats: &UBig) -> IBig {
        &self.base.ends + &self.base.period * repeats
    }

    /// Returns a bound on the sum of any path's labels.
    pub(super) fn span(&self, repeats: &UBig) -> IBig {
        &self.span.ends + &self.span.period * repeats
    }

    /// Returns the grade of a path whose labels sum to `steps`. It stays within 2^62, so that a bound clamped to 64
    /// bits is never met.
    pub(super) fn grade(&self, repeats: &UBig, steps: i64) -> Result<i64> {
        i64::try_from(self.base(repeats) + IBig::from(steps) * self.unit)
            .ok()
            .filter(|grade| grade.unsigned_abs() <= 1 << 62)
            .ok_or_else(grade_overflow)
    }

    /// Fails if the grade can reach an end of 64 bits at which the axis is fixed, since such an axis stands for
    /// anything beyond.
    pub(super) fn expect_in_range(&self, axis: Axis, repeats: &UBig) -> Result<()> {
        let (least, most) = (self.base(repeats), self.base(repeats) + self.span(repeats) * self.unit);
        let is_past =
            (axis.least == i64::MAX && most >= i64::MAX.into()) || (axis.most == i64::MIN && least <= i64::MIN.into());
        if is_past { Err(grade_overflow()) } else { Ok(()) }
    }

    /// Returns the least and the greatest sum of labels that an axis asks for. The range may be empty.
    pub(super) fn steps(&self, axis: Axis, repeats: &UBig) -> (IBig, IBig) {
        let (base, unit, span) = (self.base(repeats), IBig::from(self.unit), self.span(repeats));
        let least =
            if axis.least == i64::MIN && axis.is_listed { IBig::ZERO } else { -(&base - axis.least).div_euclid(&unit) };
        let most =
            if axis.most == i64::MAX && axis.is_listed { span.clone() } else { (axis.most - base).div_euclid(&unit) };
        (least.max(IBig::ZERO), most.min(span))
    }
}
