//! This module has the tiles of a tiling, each with all its orientations.

use super::picture::{Orient, Picture};
use super::source::Excerpt;
use crate::error::Error;

/// A shape for [`CellRule::tiling`](crate::CellRule::tiling).
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Tile {
    pub(crate) name: String,
    /// The distinct orientations of the shape. The first is the one that was drawn.
    pub(crate) shapes: Vec<Picture>,
    pub(crate) orient: Orient,
    /// The number of copies that a tiling must have, if that is fixed.
    pub(crate) uses: Option<u64>,
    /// What is wrong with the drawing, if anything is. A rule takes it over as its own mistake.
    pub(crate) mistake: Option<Error>,
}

impl Tile {
    /// A tile drawn with `#` for its cells, `.` for gaps, `/` between rows and `|` between layers.
    pub fn new(name: &str, shape: &str, orient: Orient) -> Self {
        Self::drawn(name, &Excerpt::alone(&format!("tile `{name}`"), shape), orient)
    }

    /// Does what [`Self::new`] does, for a shape whose mistakes are shown where it was written.
    pub(crate) fn drawn(name: &str, shape: &Excerpt, orient: Orient) -> Self {
        let shapes = shape.read(Picture::of_shape).map(|shape| shape.orientations(orient));
        let mistake = shapes.as_ref().err().cloned();
        Self { name: name.to_owned(), shapes: shapes.unwrap_or_default(), orient, uses: None, mistake }
    }

    /// Asks for exactly this many copies in each tiling.
    pub fn uses(self, copies: u64) -> Self {
        Self { uses: Some(copies), ..self }
    }
}
