//! How the sides of a box are joined: where a step past a side comes out.

use crate::model::offset::{X, Y, Z, opposite, upside_down};
use crate::model::{Offset, Wrap};

/// The `[x, y, z]` of a place, as the user sees the board. A graph's vertices lie along `x`.
pub(crate) type Position = [usize; 3];

/// The `(x, row)` of a place, where the rows of all layers are counted through. Maps, data and results are held that way.
pub(crate) type Place = (usize, usize);

/// A box whose opposite sides may be joined. A flat board is one layer high.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Gluing {
    pub(super) wrap: Wrap,
    pub(crate) sides: [usize; 3],
}

impl Gluing {
    /// Brings the point at an offset from another back between the sides that are joined. Also returns whether that has
    /// turned it upside down. Along the other axes it may stay off the board.
    pub(crate) fn reduce(self, from: [i64; 3], offset: Offset) -> ([i64; 3], bool) {
        let (mut point, sides) =
            ([X, Y, Z].map(|axis| from[axis] + i64::from(offset[axis])), self.sides.map(|side| side as i64));
        let is_flipped = self.wrap.is_twisted() && point[X].div_euclid(sides[X].max(1)) % 2 != 0;
        if is_flipped {
            point[Y] = sides[Y] - 1 - point[Y];
        }
        for axis in [X, Y, Z].into_iter().filter(|&axis| self.wrap.joins(axis)) {
            point[axis] = point[axis].rem_euclid(sides[axis].max(1));
        }
        (point, is_flipped)
    }

    /// The place at an offset from a position, with whether the way there turns things upside down. It is `None` if that
    /// is past a side that is not joined. The position itself may lie off the board.
    #[inline]
    pub(crate) fn reach(self, from: Position, offset: Offset) -> Option<(Position, bool)> {
        let is_inside = |to: Position| to[X] < self.sides[X] && to[Y] < self.sides[Y] && to[Z] < self.sides[Z];
        let straight = [X, Y, Z].map(|axis| from[axis].wrapping_add_signed(offset[axis] as isize));
        if is_inside(straight) {
            return Some((straight, false));
        }
        let (point, is_flipped) = self.reduce(from.map(|at| at as i64), offset);
        Some((point.map(|at| at as usize), is_flipped)).filter(|&(to, _)| is_inside(to))
    }

    /// The same, without the way up.
    #[inline]
    pub(crate) fn step(self, from: Position, offset: Offset) -> Option<Position> {
        self.reach(from, offset).map(|(to, _)| to)
    }

    /// Whether an offset from a position crosses a twisted seam an odd number of times.
    pub(crate) fn flips(self, from: Position, offset: Offset) -> bool {
        self.wrap.is_twisted() && self.reduce(from.map(|at| at as i64), offset).1
    }

    /// The position from which an offset leads to this one.
    pub(super) fn step_back(self, to: Position, offset: Offset) -> Option<Position> {
        let back = opposite(offset);
        self.step(to, if self.flips(to, back) { upside_down(back) } else { back })
    }

    pub(crate) fn place(self, [x, y, z]: Position) -> Place {
        (x, z * self.sides[Y] + y)
    }

    pub(crate) fn position(self, (x, row): Place) -> Position {
        [x, row % self.sides[Y], row / self.sides[Y]]
    }
}
