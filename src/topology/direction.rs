//! The axis along which a sweep goes over a board.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::Board;
use crate::model::offset::{X, Y, Z};

/// A checkpoint stores it as whether it is across a layer, which is null for a sweep through the layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Direction {
    is_across: Option<bool>,
}

impl Direction {
    /// From the top to the bottom.
    pub(crate) const DOWN: Self = Self { is_across: Some(false) };
    /// From the left to the right, with the user's columns as rows.
    pub(crate) const ACROSS: Self = Self { is_across: Some(true) };
    /// From the first layer to the last, with the layers as rows.
    pub(crate) const THROUGH: Self = Self { is_across: None };

    /// The direction in which a board is read.
    pub(crate) fn reading(board: &Board) -> Self {
        if board.height.is_some() { Self::THROUGH } else { Self::DOWN }
    }

    pub(crate) fn along(axis: usize) -> Self {
        [Self::ACROSS, Self::DOWN, Self::THROUGH][axis]
    }

    pub(crate) fn axis(self) -> usize {
        match self {
            Self::ACROSS => X,
            Self::DOWN => Y,
            _ => Z,
        }
    }
}

impl fmt::Display for Direction {
    /// The text is part of the keys of checkpoints.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["true", "false", "z"][self.axis()])
    }
}
