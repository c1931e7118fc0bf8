//! Configurations are handed to Python a batch at a time, and keep what it takes to print and draw them.

use std::sync::Arc;

use pyo3::prelude::*;
use rowsweep::{Configuration, Configurations, Overlay, Placement, Plot};

use crate::{Picture, convert::Int, engine::Lease, errors::raised};

#[pyclass(module = "rowsweep._native")]
pub(crate) struct Listing {
    pub(crate) found: Configurations,
    pub(crate) overlays: Arc<[Overlay]>,
    pub(crate) lease: Lease,
}

#[pymethods]
impl Listing {
    #[getter]
    fn total(&self) -> Int {
        self.found.total().into()
    }

    #[getter]
    fn size(&self) -> (usize, usize) {
        self.found.size()
    }

    fn take(&mut self, observer: &Bound<PyAny>, most: usize) -> PyResult<Vec<Shown>> {
        let shown = |configuration| Shown(configuration, self.overlays.clone());
        self.lease.watch.run(observer, &[], || self.found.by_ref().take(most).map(|found| found.map(shown)).collect())
    }

    fn require_room(&self, bytes: f64) -> PyResult<()> {
        self.found.require_room(bytes).map_err(|error| raised(&error, &[]))
    }
}

/// A configuration, and what its picture shows besides.
#[pyclass(frozen, module = "rowsweep._native")]
pub(crate) struct Shown(pub(crate) Configuration, Arc<[Overlay]>);

/// A placement's name, orientation and cells.
type Tile<'a> = (&'a str, usize, &'a [(usize, usize)]);

pub(crate) fn tile(placement: &Placement) -> Tile<'_> {
    (&placement.name, placement.orientation, &placement.cells)
}

#[pymethods]
impl Shown {
    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.0.cells.len(), self.0.cells.first().map_or(0, Vec::len))
    }

    /// Returns the values as 64-bit integers, with -1 at a hole.
    #[getter]
    fn cells(&self) -> Vec<u8> {
        self.0.cells.iter().flatten().flat_map(|value| value.map_or(-1, i64::from).to_ne_bytes()).collect()
    }

    #[getter]
    fn tiles(&self) -> Vec<Tile<'_>> {
        self.0.tiles.iter().map(tile).collect()
    }

    #[getter]
    fn piles(&self) -> Vec<Int> {
        self.0.piles.iter().map(Int::from).collect()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

#[pyfunction]
pub(crate) fn draw(shown: Vec<PyRef<Shown>>, title: &str, subtitle: &str) -> PyResult<Picture> {
    let all: Vec<Configuration> = shown.iter().map(|shown| shown.0.clone()).collect();
    let mut overlays = shown.iter().take(1).flat_map(|shown| shown.1.iter());
    let plot = Plot::of_configurations(&all).and_then(|plot| overlays.try_fold(plot, Plot::with_overlay));
    plot.map(|plot| Picture(plot.titled(title, subtitle))).map_err(|error| raised(&error, &[]))
}
