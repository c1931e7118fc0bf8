//! The native module behind the Python package. `rowsweep/_native.pyi` documents it.

#![forbid(unsafe_code)]

mod job;
mod listing;
mod rows;
mod watch;

use std::{ffi::OsString, path::PathBuf};

use dashu_int::IBig;
use pyo3::{exceptions::PyKeyboardInterrupt, import_exception, prelude::*};
use rowsweep::{Count, ErrorKind, Plot, Settings, Shard};

import_exception!(rowsweep._errors, Error);
import_exception!(rowsweep._errors, BadInput);
import_exception!(rowsweep._errors, TooLarge);

fn raised(error: rowsweep::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::BadInput => BadInput::new_err(message),
        ErrorKind::TooLarge => TooLarge::new_err(message),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
        _ => Error::new_err(message),
    }
}

#[pyclass(frozen, module = "rowsweep._native")]
struct Picture(Plot);

#[pymethods]
impl Picture {
    fn svg(&self) -> String {
        self.0.to_string()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raised)
    }
}

/// Python's own conversions take quadratic time, and refuse more than 4,300 digits.
#[pyfunction]
fn to_bytes(decimal: &str) -> PyResult<Vec<u8>> {
    Ok(decimal.parse::<IBig>().map_err(|error| BadInput::new_err(error.to_string()))?.to_le_bytes().into())
}

#[pyfunction]
fn to_decimal(bytes: &[u8]) -> String {
    IBig::from_le_bytes(bytes).to_string()
}

#[pyfunction]
fn catalogue() -> Vec<String> {
    rowsweep_problems::catalogue().names().map(str::to_owned).collect()
}

type Entries = Vec<(Vec<i64>, String)>;

#[pyfunction]
fn merge(py: Python, paths: Vec<PathBuf>, texts: Vec<String>) -> PyResult<(Vec<String>, Entries, Option<Picture>)> {
    let shards = paths.iter().map(Shard::from_file).chain(texts.iter().map(|text| text.parse()));
    let answer = py.detach(|| Shard::merge(&shards.collect::<Result<Vec<_>, _>>()?)).map_err(raised)?;
    let entries = answer.entries.iter().map(|entry| (entry.grades.clone(), entry.count.to_string())).collect();
    Ok((answer.grades.clone(), entries, Plot::of_table(&answer).ok().map(Picture)))
}

#[pyfunction]
fn draw_sequence(terms: Vec<(Vec<u8>, Vec<u8>)>, title: &str) -> Picture {
    let terms: Vec<_> = terms.iter().map(|(n, count)| (Count::from_le_bytes(n), Count::from_le_bytes(count))).collect();
    Picture(Plot::of_sequence(&terms).titled(title, ""))
}

#[pyfunction]
fn verify_shard(path: PathBuf) -> PyResult<()> {
    Shard::from_file(path).map(drop).map_err(raised)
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
    use super::{
        Picture, catalogue, draw_sequence,
        job::Job,
        listing::{Listing, Shown, draw},
        main, merge, to_bytes, to_decimal, verify_shard,
    };
}
