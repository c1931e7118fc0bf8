//! The *quotient* of a board by a group has one site for each orbit of cells. Its configurations are those of the board that
//! the group leaves as they are. The whole board is then called its *cover*.

use std::fmt;

use itertools::Itertools;

use crate::model::{Action, Motion};

/// What a board is divided by.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Quotient {
    /// Each of these leaves every configuration as it is.
    pub(crate) generators: Vec<Action>,
    /// If this is given, the image of a configuration under it must obey the rule too, and each grade is the difference
    /// between that of the configuration and that of its image. Such a job tests whether the rule has a symmetry.
    pub(crate) compared: Option<Action>,
}

impl Quotient {
    fn motions(&self) -> impl Iterator<Item = Motion> {
        self.generators.iter().map(|action| action.motion)
    }

    /// Whether the slices across an axis stay whole, so that the rows of a sweep along it can repeat.
    pub(crate) fn keeps_axis(&self, axis: usize) -> bool {
        self.generators.iter().chain(&self.compared).all(|action| action.motion.keeps_axis(axis))
    }

    /// Whether each slice across an axis is identified with the opposite one, and with no other.
    pub(crate) fn halves(&self, axis: usize) -> bool {
        self.keeps_axis(axis) && self.motions().any(|motion| motion.reverses(axis))
    }

    /// Whether some cells of each slice across an axis are identified with each other.
    pub(super) fn narrows(&self, axis: usize) -> bool {
        let (reversing, keeping): (Vec<_>, Vec<_>) = self.motions().partition(|motion| motion.reverses(axis));
        self.keeps_axis(axis) && (reversing.len() > 1 || keeping.iter().any(|&motion| motion != Motion::IDENTITY))
    }
}

impl fmt::Display for Quotient {
    /// The text is part of the keys of checkpoints.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fixed by {}, compared with {}", self.generators.iter().format(" "), self.compared.iter().format(""))
    }
}
