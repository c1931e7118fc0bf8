//! This module draws results as SVG pictures.
//!
//! A [`Plot`] is a [`canvas`] under a heading. Its constructors draw configurations on [`boards`], marginals as [`heat`] maps,
//! and other [`results`] as [`charts`]. An [`Overlay`] adds a grid of data to each [`panel`].

mod boards;
mod canvas;
mod charts;
mod document;
mod file;
mod heat;
mod overlay;
mod palette;
mod panel;
mod results;

pub use self::{document::Plot, overlay::Overlay};
pub(crate) use self::{file::probe, panel::MOST_DRAWN_CELLS};
