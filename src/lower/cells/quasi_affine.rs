//! This module holds the form in which the proof of a period describes a value.

use super::interval::Interval;
use crate::model::expr::Binary;

/// A value of the form (`row` × y + `length` × L) / `scale` + r, at row y of a board of length L. The part r lies in
/// `rest`, and is periodic in y and L.
#[derive(Debug, Clone, Copy)]
pub(super) struct QuasiAffine {
    pub(super) row: i128,
    pub(super) length: i128,
    pub(super) scale: i128,
    pub(super) rest: Interval,
}

impl QuasiAffine {
    pub(super) fn periodic(rest: Interval) -> Self {
        Self { row: 0, length: 0, scale: 1, rest }
    }

    pub(super) fn is_periodic(self) -> bool {
        self.row == 0 && self.length == 0
    }

    pub(super) fn constant(self) -> Option<i128> {
        self.rest.constant().filter(|_| self.is_periodic())
    }

    /// Gives up on large coefficients. The board is then laid out in full, which reports any overflow.
    pub(super) fn checked(self) -> Option<Self> {
        let is_modest = self.row.abs().max(self.length.abs()).max(self.scale) <= 1 << 20;
        if self.is_periodic() { Some(Self::periodic(self.rest)) } else { is_modest.then_some(self) }
    }

    pub(super) fn times(self, factor: i128) -> Option<Self> {
        Self {
            row: self.row * factor,
            length: self.length * factor,
            rest: self.rest.binary(Binary::Multiply, Interval::point(factor)),
            ..self
        }
        .checked()
    }

    pub(super) fn plus(self, other: Self) -> Option<Self> {
        let (row, length) =
            (self.row * other.scale + other.row * self.scale, self.length * other.scale + other.length * self.scale);
        Self { row, length, scale: self.scale * other.scale, rest: self.rest.binary(Binary::Add, other.rest) }.checked()
    }
}
