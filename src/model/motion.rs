//! A *motion* maps a box to itself: it permutes the axes, reverses some, and shifts along those that wrap. An *action* is a
//! motion together with a renaming of the values.

use std::{fmt, sync::Arc};

use itertools::{Itertools, iproduct};

use super::offset::{Offset, X, Y, Z};

/// Coordinate `i` of the image is coordinate `axes[i]`, counted from the far side if `flips[i]`, plus `shift[i]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Motion {
    axes: [usize; 3],
    flips: [bool; 3],
    shift: [usize; 3],
}

impl Motion {
    pub(crate) const IDENTITY: Self = Self::new([X, Y, Z], [false; 3]);

    /// The motions that users can name. Classes of motions are named after their first member in this order.
    pub(super) const NAMED: [(&str, Self); 7] = [
        ("half-turn", Self::new([X, Y, Z], [true, true, false])),
        ("quarter-turn", Self::new([Y, X, Z], [true, false, false])),
        ("mirror-x", Self::new([X, Y, Z], [true, false, false])),
        ("mirror-y", Self::new([X, Y, Z], [false, true, false])),
        ("mirror-z", Self::new([X, Y, Z], [false, false, true])),
        ("diagonal", Self::new([Y, X, Z], [false; 3])),
        ("antidiagonal", Self::new([Y, X, Z], [true, true, false])),
    ];

    const fn new(axes: [usize; 3], flips: [bool; 3]) -> Self {
        Self { axes, flips, shift: [0; 3] }
    }

    /// Returns the 48 turns and reflections of a cube, with those that have names first.
    pub(crate) fn of_cube() -> impl Iterator<Item = Self> {
        let both = [false, true];
        let all = iproduct!([X, Y, Z].into_iter().permutations(3), both, both, both);
        let all = all.map(|(axes, z, y, x)| Self::new([axes[X], axes[Y], axes[Z]], [x, y, z]));
        [Self::IDENTITY].into_iter().chain(Self::NAMED.map(|(_, motion)| motion)).chain(all).unique()
    }

    /// Returns the shift by one place along an axis.
    pub(crate) fn step_along(axis: usize) -> Self {
        Self { shift: [X, Y, Z].map(|other| usize::from(other == axis)), ..Self::IDENTITY }
    }

    /// Whether it keeps a left hand a left hand.
    pub(crate) fn is_rotation(self) -> bool {
        let inversions = self.axes.iter().array_combinations().filter(|[a, b]| a > b).count();
        (inversions + self.flips.iter().filter(|&&flips| flips).count()) % 2 == 0
    }

    /// Whether it takes each slice across this axis to itself or to the opposite one.
    pub(crate) fn keeps_axis(self, axis: usize) -> bool {
        self.axes[axis] == axis && self.shift[axis] == 0
    }

    pub(crate) fn is_shifted(self) -> bool {
        self.shift != [0; 3]
    }

    pub(crate) fn reverses(self, axis: usize) -> bool {
        self.flips[axis]
    }

    /// Whether it moves no cell to another layer.
    pub(super) fn is_flat(self) -> bool {
        self.axes[Z] == Z && !self.flips[Z]
    }

    /// Returns the axis that it turns into this one.
    pub(super) fn source_of(self, axis: usize) -> usize {
        self.axes[axis]
    }

    /// Returns the image of a position in a box with these sides.
    pub(crate) fn position(self, position: [usize; 3], sides: [usize; 3]) -> [usize; 3] {
        [X, Y, Z].map(|axis| {
            let at = position[self.axes[axis]];
            (if self.flips[axis] { sides[axis] - 1 - at } else { at } + self.shift[axis]) % sides[axis]
        })
    }

    pub(crate) fn offset(self, offset: Offset) -> Offset {
        [X, Y, Z].map(|axis| if self.flips[axis] { -offset[self.axes[axis]] } else { offset[self.axes[axis]] })
    }

    /// Returns this motion followed by another. Shifts are taken modulo the `periods`, which must not be 0.
    pub(crate) fn then(self, next: Self, periods: [usize; 3]) -> Self {
        let shift = |axis: usize| {
            let own = self.shift[next.axes[axis]] % periods[axis];
            (if next.flips[axis] { periods[axis] - own } else { own } + next.shift[axis]) % periods[axis]
        };
        Self {
            axes: next.axes.map(|axis| self.axes[axis]),
            flips: [X, Y, Z].map(|axis| next.flips[axis] != self.flips[next.axes[axis]]),
            shift: [X, Y, Z].map(shift),
        }
    }

    /// Returns the motion that undoes this one, in a box with these sides.
    pub(crate) fn inverse(self, sides: [usize; 3]) -> Self {
        let mut turn = Self::IDENTITY;
        for axis in [X, Y, Z] {
            (turn.axes[self.axes[axis]], turn.flips[self.axes[axis]]) = (axis, self.flips[axis]);
        }
        Self { shift: [X, Y, Z].map(|axis| sides[axis] - self.shift[axis]), ..Self::IDENTITY }.then(turn, sides)
    }

    /// Returns its powers, from itself to the identity.
    pub(crate) fn powers(self, periods: [usize; 3]) -> Vec<Self> {
        let next = |&power: &Self| (power != Self::IDENTITY).then(|| power.then(self, periods));
        std::iter::successors(Some(self), next).collect()
    }
}

impl fmt::Display for Motion {
    /// Gives its name, or else says where it takes the axes, as in `(y, -z, x)`. The text is part of the keys of checkpoints.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unshifted = Self::new(self.axes, self.flips);
        let coordinate =
            |axis: usize| format!("{}{}", if self.flips[axis] { "-" } else { "" }, ["x", "y", "z"][self.axes[axis]]);
        let turn = match Self::NAMED.iter().find(|named| named.1 == unshifted) {
            Some((name, _)) => (*name).to_owned(),
            None if unshifted == Self::IDENTITY => "identity".to_owned(),
            None => format!("({})", (0..3).map(coordinate).format(", ")),
        };
        let shift = self.shift[..if self.shift[Z] == 0 { 2 } else { 3 }].iter().format(", ");
        match (unshifted == Self::IDENTITY, unshifted == *self) {
            (_, true) => f.write_str(&turn),
            (true, false) => write!(f, "shift by ({shift})"),
            (false, false) => write!(f, "{turn} and shift by ({shift})"),
        }
    }
}

/// What a member of a group of symmetries does to a configuration.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Action {
    pub(crate) motion: Motion,
    /// The new name of each value. It is empty if all keep theirs. `None` stands for a name that no configuration which
    /// the action fixes can use.
    pub(crate) renaming: Arc<[Option<u32>]>,
}

impl Action {
    pub(crate) fn value(&self, value: u32) -> Option<u32> {
        self.renaming.get(value as usize).copied().unwrap_or(Some(value))
    }

    /// Returns the action that takes each of some values to the next, and the last to the first. There are `values` in all.
    pub(crate) fn cycle(cycle: &[u32], values: u32) -> Self {
        let mut renaming = (0..values).map(Some).collect_vec();
        cycle.iter().circular_array_windows().for_each(|[&from, &to]| renaming[from as usize] = Some(to));
        Self { motion: Motion::IDENTITY, renaming: renaming.into() }
    }
}

impl From<Motion> for Action {
    fn from(motion: Motion) -> Self {
        Self { motion, renaming: [].into() }
    }
}

impl fmt::Display for Action {
    /// The text is part of the keys of checkpoints.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.renaming.iter().map(|name| name.map_or(-1, i64::from));
        write!(f, "{} [{}]", self.motion, names.format(","))
    }
}
