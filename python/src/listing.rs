//! Configurations, as they are handed to Python.

use pyo3::prelude::*;
use rowsweep::{Configuration, Configurations, Count, Plot};

use crate::{Picture, raised, watch::Watch};

#[pyclass(module = "rowsweep._native")]
pub(crate) struct Listing {
    found: Configurations,
    watch: Watch,
}

impl Listing {
    pub(crate) fn new(found: Configurations, watch: Watch) -> Self {
        Self { found, watch }
    }
}

#[pymethods]
impl Listing {
    #[getter]
    fn total(&self) -> String {
        self.found.total().to_string()
    }

    #[getter]
    fn size(&self) -> (usize, usize) {
        self.found.size()
    }

    fn take(&mut self, observer: &Bound<PyAny>, most: usize) -> PyResult<Vec<Shown>> {
        self.watch.run(observer, || self.found.by_ref().take(most).map(|shown| shown.map(Shown)).collect())
    }
}

#[pyclass(frozen, module = "rowsweep._native")]
pub(crate) struct Shown(Configuration);

type Placement<'a> = (&'a str, usize, Vec<(usize, usize)>);

#[pymethods]
impl Shown {
    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.0.cells.len(), self.0.cells.first().map_or(0, Vec::len))
    }

    /// As 64-bit integers, with -1 at a hole.
    #[getter]
    fn cells(&self) -> Vec<u8> {
        self.0.cells.iter().flatten().flat_map(|value| value.map_or(-1, i64::from).to_ne_bytes()).collect()
    }

    #[getter]
    fn tiles(&self) -> Vec<Placement<'_>> {
        self.0.tiles.iter().map(|tile| (tile.name.as_str(), tile.orientation, tile.cells.clone())).collect()
    }

    #[getter]
    fn piles(&self) -> Vec<String> {
        self.0.piles.iter().map(Count::to_string).collect()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

#[pyfunction]
pub(crate) fn draw(shown: Vec<PyRef<Shown>>, title: &str, subtitle: &str) -> PyResult<Picture> {
    let all: Vec<Configuration> = shown.iter().map(|shown| shown.0.clone()).collect();
    Plot::of_configurations(&all).map(|plot| Picture(plot.titled(title, subtitle))).map_err(raised)
}
