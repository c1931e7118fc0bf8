//! A wrap says which opposite sides of a board are joined, and how.

use std::str::FromStr;

use itertools::Itertools;

use super::offset::{X, Y, Z};
use crate::error::{Error, Result, unknown};

/// Which opposite sides of a board are joined.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// No pair.
    #[default]
    None,
    /// Left and right: a cylinder.
    X,
    /// Top and bottom.
    Y,
    /// Both of those: in the plane, a torus.
    XY,
    /// The first layer and the last.
    Z,
    /// The layers, and left and right.
    XZ,
    /// The layers, and top and bottom.
    YZ,
    /// All three pairs: in space, a torus.
    XYZ,
    /// Left and right, upside down: the place (x + width, y) is the cell (x, length - 1 - y).
    Moebius,
    /// The same, and top and bottom plainly: a Klein bottle.
    Klein,
}

impl Wrap {
    /// The names that a wrap is read from. A wrap may have several.
    const NAMES: &[(&str, Self)] = &[
        ("none", Self::None),
        ("x", Self::X),
        ("y", Self::Y),
        ("xy", Self::XY),
        ("z", Self::Z),
        ("xz", Self::XZ),
        ("yz", Self::YZ),
        ("xyz", Self::XYZ),
        ("moebius", Self::Moebius),
        ("klein", Self::Klein),
        ("cylinder", Self::X),
        (Self::TORUS, Self::XY),
    ];

    /// A request reads this name as all the sides that its board has.
    pub(crate) const TORUS: &str = "torus";

    /// The same names, as the help of `--wrap` gives them.
    pub(crate) const HELP: &str =
        "Join opposite sides: any of x, y and z, as in xy; torus for all; or moebius or klein for a twist";

    /// Every wrap of a flat board that has no twist.
    pub(crate) const PLAIN: [Self; 4] = [Self::None, Self::X, Self::Y, Self::XY];

    /// Returns the first of its names, unless nothing is joined. Checkpoints and shards know their job by that name.
    pub(crate) fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|&&(_, wrap)| wrap == self && wrap != Self::None).map(|&(name, _)| name)
    }

    /// Returns whether the two ends of an axis are joined.
    pub(crate) fn joins(self, axis: usize) -> bool {
        match axis {
            X => matches!(self, Self::X | Self::XY | Self::XZ | Self::XYZ | Self::Moebius | Self::Klein),
            Y => matches!(self, Self::Y | Self::XY | Self::YZ | Self::XYZ | Self::Klein),
            _ => matches!(self, Self::Z | Self::XZ | Self::YZ | Self::XYZ),
        }
    }

    /// Returns the wrap that joins the same sides, but for those of one axis. It has no twist.
    pub(crate) fn without(self, axis: usize) -> Self {
        let is_it =
            |wrap: &Self| [X, Y, Z].into_iter().all(|other| wrap.joins(other) == (self.joins(other) && other != axis));
        Self::NAMES.iter().map(|&(_, wrap)| wrap).find(is_it).unwrap_or_default()
    }

    /// Whether left and right are joined.
    pub fn joins_x(self) -> bool {
        self.joins(X)
    }

    /// Whether top and bottom are joined.
    pub fn joins_y(self) -> bool {
        self.joins(Y)
    }

    /// Whether the first layer and the last are joined.
    pub fn joins_z(self) -> bool {
        self.joins(Z)
    }

    /// Whether left and right are joined upside down.
    pub fn is_twisted(self) -> bool {
        matches!(self, Self::Moebius | Self::Klein)
    }
}

impl FromStr for Wrap {
    type Err = Error;

    /// Reads a name. Axes may come in any order, and with commas. `torus` is [`Wrap::XY`].
    fn from_str(text: &str) -> Result<Self> {
        let axes: String = text.chars().filter(|&mark| mark != ',').sorted().collect();
        let found = Self::NAMES.iter().find(|(name, _)| *name == text || *name == axes).map(|&(_, wrap)| wrap);
        found.ok_or_else(|| unknown("wrap", text, Self::NAMES.iter().map(|&(name, _)| name)))
    }
}
