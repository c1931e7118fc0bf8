//! This module draws results as SVG pictures.
//!
//! A [`Plot`] is a [`canvas`] under a heading. Its constructors draw configurations on [`boards`], marginals as [`heat`] maps,
//! and other [`results`] as [`charts`]. A [`scene`] is one board in a picture: a [`panel`] for each layer, or an
//! [`embedding`] of a graph. An [`Overlay`] adds a grid of data to each.

mod boards;
mod canvas;
mod charts;
mod document;
mod embedding;
mod file;
mod heat;
mod overlay;
mod palette;
mod panel;
mod results;
mod scene;

pub(crate) use self::results::Height;
pub use self::{document::Plot, overlay::Overlay};
pub(crate) use self::{file::probe, panel::MOST_DRAWN_CELLS};
