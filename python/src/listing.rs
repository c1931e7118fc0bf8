//! Configurations are handed to Python a batch at a time, and keep what it takes to print and draw them.

use std::sync::Arc;

use pyo3::prelude::*;
use rowsweep::{BoardShape, Configuration, Configurations, Number, Overlay, Placement, Plot};

use crate::convert::{Int, ResultKind, Total};
use crate::{Picture, engine::Lease, errors::raised};

#[pyclass(module = "rowsweep._native")]
pub(crate) struct Listing {
    pub(crate) found: Configurations<Number>,
    pub(crate) kind: ResultKind,
    pub(crate) overlays: Arc<[Overlay]>,
    pub(crate) lease: Lease,
}

#[pymethods]
impl Listing {
    #[getter]
    fn total(&self) -> Total {
        self.kind.total(self.found.total())
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        array_shape(&self.found.shape(), self.found.size())
    }

    #[getter]
    fn vertices(&self) -> Option<Vec<String>> {
        self.found.shape().vertices().map(<[_]>::to_vec)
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

/// Returns the shape of the array for so many columns and rows: by `[y, x]`, by `[z, y, x]`, or by vertex.
pub(crate) fn array_shape(shape: &BoardShape, (width, rows): (usize, usize)) -> Vec<usize> {
    match (shape.vertices(), shape.height()) {
        (Some(_), _) => vec![width],
        (_, Some(layers)) => vec![layers, rows / layers.max(1), width],
        _ => vec![rows, width],
    }
}

/// The coordinates of some cells. A vertex's first is its index.
type Cells = Vec<Vec<usize>>;

pub(crate) fn cells(shape: &BoardShape, cells: &[(usize, usize)]) -> Cells {
    cells.iter().map(|&cell| shape.coordinates(cell)).collect()
}

/// A placement's name, orientation and cells.
type Tile<'a> = (&'a str, usize, Cells);

pub(crate) fn tile<'a>(shape: &BoardShape, placement: &'a Placement) -> Tile<'a> {
    (&placement.name, placement.orientation, cells(shape, &placement.cells))
}

#[pymethods]
impl Shown {
    #[getter]
    fn shape(&self) -> Vec<usize> {
        array_shape(self.0.shape(), (self.0.cells.first().map_or(0, Vec::len), self.0.cells.len()))
    }

    #[getter]
    fn edges(&self) -> Vec<Cells> {
        self.0.edges().map(|ends| cells(self.0.shape(), &ends)).collect()
    }

    /// Returns the values as 64-bit integers, with -1 at a hole.
    #[getter]
    fn cells(&self) -> Vec<u8> {
        self.0.cells.iter().flatten().flat_map(|value| value.map_or(-1, i64::from).to_ne_bytes()).collect()
    }

    #[getter]
    fn tiles(&self) -> Vec<Tile<'_>> {
        self.0.tiles.iter().map(|placement| tile(self.0.shape(), placement)).collect()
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
