//! One request about one problem.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use pyo3::prelude::*;
use rowsweep::{Count, ErrorKind, Plot, Problem, Request, Rule};

use crate::{
    Picture,
    listing::Listing,
    raised,
    rows::{Callables, Rows},
    watch::Watch,
};

#[pyclass(frozen, module = "rowsweep._native")]
pub(crate) struct Job {
    problem: Problem,
    request: Request,
    watch: Watch,
}

/// `kind` says what `source` is.
fn problem(kind: &str, name: &str, source: &Bound<PyAny>, watch: &Watch) -> PyResult<Problem> {
    match kind {
        "catalogue" => rowsweep_problems::catalogue().get(name),
        "file" => Problem::from_file(source.extract::<PathBuf>()?),
        "toml" => {
            let (text, folder): (String, PathBuf) = source.extract()?;
            Problem::from_toml(name, &text).map(|problem| problem.with_folder(folder))
        }
        _ => {
            let rows = Rows(Arc::new(source.extract::<Callables>()?), watch.clone());
            Ok(Problem::new(name, name, move |_| Ok(Rule::from_rows(rows.clone()))))
        }
    }
    .map_err(raised)
}

#[pymethods]
impl Job {
    #[new]
    fn new(
        kind: &str,
        name: &str,
        source: &Bound<PyAny>,
        words: Vec<String>,
        files: HashMap<String, String>,
    ) -> PyResult<Self> {
        let (request, watch) =
            (Request::from_words(words.iter().map(String::as_str)).map_err(raised)?, Watch::default());
        let request = files.iter().fold(request, |request, (path, text)| request.with_file(path, text));
        Ok(Self { problem: problem(kind, name, source, &watch)?, request, watch })
    }

    /// What was printed, the picture, and the error if there was one of the engine's after some output.
    fn run(&self, observer: &Bound<PyAny>) -> PyResult<(String, Option<Picture>, Option<Py<PyAny>>)> {
        let mut printed = Vec::new();
        let outcome = self.watch.run(observer, || {
            match self.request.run_and_draw(&self.problem, &self.watch.settings(), &mut printed) {
                Err(error) if printed.is_empty() || error.kind() == ErrorKind::Interrupted => Err(error),
                outcome => Ok(outcome),
            }
        })?;
        let printed = String::from_utf8_lossy(&printed).into_owned();
        Ok(match outcome {
            Ok(plot) => (printed, plot.map(Picture), None),
            Err(error) => (printed, None, Some(raised(error).into_value(observer.py()).into_any())),
        })
    }

    fn sample(&self, observer: &Bound<PyAny>, seed: u64, count: u64) -> PyResult<Listing> {
        let found = self.watch.run(observer, || {
            let (counter, board, query) = self.request.prepare(&self.problem, &self.watch.settings())?;
            counter.sample(&board, &query, seed, count)
        });
        Ok(Listing::new(found?, self.watch.clone()))
    }

    fn enumerate(&self, observer: &Bound<PyAny>, start: &[u8], limit: u64) -> PyResult<Listing> {
        let found = self.watch.run(observer, || {
            let (counter, board, query) = self.request.prepare(&self.problem, &self.watch.settings())?;
            counter.enumerate(&board, &query, &Count::from_le_bytes(start), limit)
        });
        Ok(Listing::new(found?, self.watch.clone()))
    }

    fn draw_board(&self) -> PyResult<Picture> {
        let (_, board, _) = self.request.prepare(&self.problem, &self.watch.settings()).map_err(raised)?;
        Plot::of_board(&board).map(Picture).map_err(raised)
    }
}
