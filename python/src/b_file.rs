//! Results that Python holds go to the writer of b-files here.

use std::sync::mpsc;

use dashu_int::IBig;
use pyo3::prelude::*;
use rowsweep::{Settings, bindings::BFile};

use crate::convert::bytes;
use crate::errors::raised;

#[derive(FromPyObject)]
pub(crate) enum BFileTerm {
    Value(Option<String>),
    Row(Vec<(Vec<i64>, String)>),
}

#[pyfunction]
pub(crate) fn b_file(terms: Vec<(Bound<PyAny>, BFileTerm)>) -> PyResult<(String, Vec<String>)> {
    let (sender, notes) = mpsc::channel();
    let settings = Settings::new().notes(move |note| drop(sender.send(note.to_owned())));
    let (mut file, mut text) = (BFile::new(&settings), Vec::new());
    for (n, term) in terms {
        let n = IBig::from_le_bytes(&bytes(&n)?);
        let written = match term {
            BFileTerm::Value(value) => file.term(&n, value, &mut text),
            BFileTerm::Row(row) => file.row(&n, &row, &mut text),
        };
        written.map_err(|error| raised(&error, &[]))?;
    }
    Ok((String::from_utf8(text)?, notes.try_iter().collect()))
}
