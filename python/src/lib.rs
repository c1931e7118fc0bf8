//! This is the native module behind the Python package. `rowsweep/_native.pyi` documents it.

#![forbid(unsafe_code)]

mod b_file;
mod convert;
mod engine;
mod errors;
mod listing;
mod masks;
mod reply;
mod rows;
mod watch;

use std::{ffi::OsString, path::PathBuf};

use dashu_int::IBig;
use pyo3::prelude::*;
use rowsweep::{Plot, Settings, Shard};

use crate::convert::ResultKind;
use crate::errors::raised;

#[pyclass(frozen, module = "rowsweep._native")]
struct Picture(Plot);

#[pymethods]
impl Picture {
    fn svg(&self) -> String {
        self.0.to_string()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).map_err(|error| raised(&error, &[path.display().to_string()]))
    }
}

#[pyfunction]
fn catalogue() -> Vec<String> {
    rowsweep_problems::catalogue().names().map(str::to_owned).collect()
}

#[pyfunction]
fn merge(py: Python, paths: Vec<PathBuf>, texts: Vec<String>) -> PyResult<(Py<PyAny>, Option<Picture>)> {
    let shards = paths.iter().map(Shard::from_file).chain(texts.iter().map(|text| text.parse()));
    let verbatim: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let answer = py.detach(|| Shard::weighted_merge(&shards.collect::<Result<Vec<_>, _>>()?));
    let answer = answer.map_err(|error| raised(&error, &verbatim))?;
    Ok((reply::counts(py, &answer, ResultKind::default())?, Plot::of_table(&answer).ok().map(Picture)))
}

#[pyfunction]
fn draw_sequence(terms: Vec<(Bound<PyAny>, f64, bool)>, title: &str) -> PyResult<Picture> {
    let term =
        |(n, ln, is_negative): &(_, f64, bool)| Ok((IBig::from_le_bytes(&convert::bytes(n)?), *ln, *is_negative));
    Ok(Picture(Plot::of_logarithms(terms.iter().map(term).collect::<PyResult<_>>()?).titled(title, "")))
}

#[pyfunction]
fn draw_curve(x_title: &str, y_title: &str, points: Vec<(f64, f64, bool)>) -> Picture {
    Picture(Plot::of_curve(x_title, y_title, &points))
}

#[pyfunction]
fn verify_shard(path: PathBuf) -> PyResult<()> {
    Shard::from_file(&path).map(drop).map_err(|error| raised(&error, &[path.display().to_string()]))
}

#[pyfunction]
fn main(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| rowsweep::cli::main_with_args(rowsweep_problems::catalogue(), Settings::new(), args))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use super::b_file::b_file;
    #[pymodule_export]
    use super::engine::{Engine, draw_board};
    #[pymodule_export]
    use super::listing::{Listing, Shown, draw};
    #[pymodule_export]
    use super::masks::Mask;
    #[pymodule_export]
    use super::{Picture, catalogue, draw_curve, draw_sequence, main, merge, verify_shard};
}
