//! A *hood* is a cell's neighbourhood: the offsets that `count` looks at, or along which cells are linked.

use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::offset::{DOWN, HERE, Offset, RIGHT, X, Y, Z, minus, opposite, upside_down};
use super::picture::Picture;
use super::source::{Mistake, span_of};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Hood {
    #[default]
    Orth,
    /// The half of `Orth` that has each pair of neighbours once: right, down and onward, or on a graph the neighbours
    /// that come later in reading order.
    Ahead,
    Diag,
    King,
    Knight,
    Hex,
    /// These offsets, on any board.
    Drawn(Arc<[Offset]>),
}

impl Hood {
    pub(crate) const NAMED: [(&str, Self); 6] = [
        ("orth", Self::Orth),
        ("diag", Self::Diag),
        ("king", Self::King),
        ("knight", Self::Knight),
        ("hex", Self::Hex),
        ("ahead", Self::Ahead),
    ];

    /// Reads a picture with `#` at each neighbour and `@` at the cell itself.
    pub(crate) fn drawn(text: &str) -> Result<Self, Mistake> {
        let marks = |mark| ['#', '@'].iter().position(|&known| known == mark).map(|is_centre| is_centre as u32);
        let Picture(cells) = Picture::parse(text, "hood", "`#` or `@`", marks)?;
        let Ok(&(centre, _)) = cells.iter().filter(|&&(_, is_centre)| is_centre == 1).exactly_one() else {
            return Err(Mistake::new(
                span_of(text.trim(), text),
                "a hood has one `@`, at the cell itself: draw it like #.#/#@#",
            ));
        };
        Ok(Self::Drawn(cells.iter().map(|&(at, _)| minus(at, centre)).filter(|&offset| offset != HERE).collect()))
    }

    /// Returns the offsets in reading order. Those of a named hood are the ones in the plane.
    #[rustfmt::skip]
    pub(crate) fn offsets(&self) -> &[Offset] {
        match self {
            Self::Orth => &[[0, -1, 0], [-1, 0, 0], RIGHT, DOWN],
            Self::Ahead => &[RIGHT, DOWN],
            Self::Diag => &[[-1, -1, 0], [1, -1, 0], [-1, 1, 0], [1, 1, 0]],
            Self::King => &[[-1, -1, 0], [0, -1, 0], [1, -1, 0], [-1, 0, 0], RIGHT, [-1, 1, 0], DOWN, [1, 1, 0]],
            Self::Knight => &[[-1, -2, 0], [1, -2, 0], [-2, -1, 0], [2, -1, 0], [-2, 1, 0], [2, 1, 0], [-1, 2, 0], [1, 2, 0]],
            Self::Hex => &[[0, -1, 0], [1, -1, 0], [-1, 0, 0], RIGHT, [-1, 1, 0], DOWN],
            Self::Drawn(offsets) => offsets,
        }
    }

    /// Returns what the hood means in space, or `None` if it has no meaning there.
    pub(super) fn in_space(&self) -> Option<Self> {
        let squares = match self {
            Self::Orth | Self::Ahead => 1..=1,
            Self::Diag => 2..=3,
            Self::King => 1..=3,
            Self::Knight => 5..=5,
            Self::Hex => return None,
            Self::Drawn(_) => return Some(self.clone()),
        };
        let steps = if *self == Self::Ahead { 0..=1 } else { -2..=2 };
        let near = iproduct!(steps.clone(), steps.clone(), steps).map(|(dz, dy, dx)| [dx, dy, dz]);
        Some(Self::Drawn(
            near.filter(|at| squares.contains(&(at[X] * at[X] + at[Y] * at[Y] + at[Z] * at[Z]))).collect(),
        ))
    }

    /// Whether it holds the opposite of each offset, as links must.
    pub(super) fn is_mutual(&self) -> bool {
        self.offsets().iter().all(|&offset| self.offsets().contains(&opposite(offset)))
    }

    pub(crate) fn is_same_upside_down(&self) -> bool {
        self.offsets().iter().all(|&offset| self.offsets().contains(&upside_down(offset)))
    }
}
