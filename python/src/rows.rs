//! This module makes a row rule of Python's callables. Once one of them raises, the rule gives made-up values, and its
//! watch stops the run.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyIterator, PyTuple};
use rowsweep::RowRule;

use crate::watch::Watch;

#[derive(FromPyObject)]
pub(crate) struct RowCallables {
    profiles: Py<PyAny>,
    window: usize,
    allows: Py<PyAny>,
    candidates: Option<Py<PyAny>>,
    grade: Option<Py<PyAny>>,
    accepts: Option<Py<PyAny>>,
    cell: Option<Py<PyAny>>,
    symmetric: bool,
    grade_name: String,
}

impl RowCallables {
    pub(crate) fn all(&self) -> Vec<&Py<PyAny>> {
        let optional = [&self.candidates, &self.grade, &self.accepts, &self.cell].into_iter().flatten();
        optional.chain([&self.profiles, &self.allows]).collect()
    }
}

pub(crate) struct Rows {
    rule: Arc<RowCallables>,
    watch: Watch,
    /// The number of each profile that has been met.
    numbers: PyOnceLock<Py<PyDict>>,
}

impl Rows {
    pub(crate) fn new(rule: Arc<RowCallables>, watch: Watch) -> Self {
        Self { rule, watch, numbers: PyOnceLock::new() }
    }

    fn profile(&self, object: Bound<PyAny>) -> PyResult<Profile> {
        let py = object.py();
        let numbers = self.numbers.get_or_init(py, || PyDict::new(py).unbind()).bind(py);
        let number = numbers.call_method1("setdefault", (&object, numbers.len()))?.extract()?;
        Ok(Profile(number, Arc::new(object.unbind())))
    }
}

/// A profile is a Python object with a number. Equal objects get the same number, so that the engine can compare and
/// hash them without Python.
#[derive(Clone)]
pub(crate) struct Profile(usize, Arc<Py<PyAny>>);

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Profile {}

impl Hash for Profile {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

fn tuple<'py>(py: Python<'py>, rows: &[Profile]) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, rows.iter().map(|row| row.1.bind(py)))
}

impl RowRule for Rows {
    type Profile = Profile;

    fn profiles(&self, width: usize) -> impl Iterator<Item = Profile> {
        let start = |py: Python| Ok(self.rule.profiles.bind(py).call1((width,))?.try_iter()?.unbind());
        let listing: Option<Py<PyIterator>> = self.watch.call(start);
        std::iter::from_fn(move || {
            let objects = listing.as_ref()?;
            self.watch.call(|py| objects.bind(py).clone().next().map(|object| self.profile(object?)).transpose())?
        })
    }

    fn candidates(&self, width: usize, earlier: &[Profile]) -> Option<Vec<Profile>> {
        let candidates = self.rule.candidates.as_ref()?;
        let call = |py: Python| {
            let listed = candidates.bind(py).call1((width, tuple(py, earlier)?))?;
            (!listed.is_none()).then(|| listed.try_iter()?.map(|object| self.profile(object?)).collect()).transpose()
        };
        self.watch.call(call).unwrap_or(Some(Vec::new()))
    }

    fn window(&self) -> usize {
        self.rule.window
    }

    fn allows(&self, earlier: &[Profile], next: &Profile) -> bool {
        let call = |py: Python| self.rule.allows.call1(py, (tuple(py, earlier)?, &*next.1))?.is_truthy(py);
        self.watch.call(call).unwrap_or(false)
    }

    fn grade(&self, earlier: &[Profile], next: &Profile) -> i64 {
        let call =
            |grade: &Py<PyAny>| self.watch.call(|py| grade.call1(py, (tuple(py, earlier)?, &*next.1))?.extract(py));
        self.rule.grade.as_ref().and_then(call).unwrap_or(0)
    }

    fn accepts(&self, last: &[Profile]) -> bool {
        let call = |accepts: &Py<PyAny>| self.watch.call(|py| accepts.call1(py, (tuple(py, last)?,))?.is_truthy(py));
        self.rule.accepts.as_ref().and_then(call).unwrap_or(true)
    }

    fn cell(&self, profile: &Profile, x: usize) -> Option<u32> {
        let cell = self.rule.cell.as_ref()?;
        Some(self.watch.call(|py| cell.call1(py, (&*profile.1, x))?.extract(py)).unwrap_or(0))
    }

    fn is_symmetric(&self) -> bool {
        self.rule.symmetric
    }

    fn grade_name(&self) -> &str {
        &self.rule.grade_name
    }
}
