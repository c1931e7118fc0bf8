//! An engine answers requests about one problem, and keeps its graphs between them.
//!
//! All calls share the counters of a stated rule. A rule of callables reports their exceptions to one watch, so its
//! counters are lent to one call at a time. A call that finds them lent starts with new ones.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dashu_int::IBig;
use pyo3::{PyTraverseError, PyVisit, prelude::*};
use rowsweep::bindings::{CounterCache, Input, Render, Reply, SequenceTerms, identity};
use rowsweep::{CellRule, Entry, ErrorKind, Number, Plot, Problem, Request, Rule, Settings};

use crate::Picture;
use crate::convert::{Int, ResultKind, board_input, bytes, input};
use crate::errors::raised;
use crate::listing::Shown;
use crate::masks::MaskCallables;
use crate::reply::{report, to_python};
use crate::rows::{RowCallables, Rows};
use crate::watch::Watch;

#[pyclass(frozen, module = "rowsweep._native")]
pub(crate) struct Engine {
    name: String,
    rule: RuleKind,
}

enum RuleKind {
    Stated(Arc<CounterCache>),
    Called { callables: Callables, idle: Mutex<Option<(Arc<CounterCache>, Watch)>> },
}

enum Callables {
    Rows(Arc<RowCallables>),
    Masks(Arc<MaskCallables>),
}

impl Callables {
    fn rule(&self, watch: &Watch) -> Rule {
        match self {
            Self::Rows(callables) => Rule::from_rows(Rows::new(callables.clone(), watch.clone())),
            Self::Masks(callables) => callables.rule(watch).into(),
        }
    }

    fn all(&self) -> Vec<&Py<PyAny>> {
        match self {
            Self::Rows(callables) => callables.all(),
            Self::Masks(callables) => callables.all(),
        }
    }
}

/// The counters and the watch of one call, or of one listing for as long as it is read.
pub(crate) struct Lease {
    engine: Py<Engine>,
    counters: Arc<CounterCache>,
    pub(crate) watch: Watch,
}

impl Lease {
    fn new(engine: &Bound<Engine>) -> Self {
        let Engine { name, rule } = engine.get();
        let (counters, watch) = match rule {
            RuleKind::Stated(counters) => (counters.clone(), Watch::default()),
            RuleKind::Called { callables, idle } => {
                // The lock is released first, since tracing masks runs Python code.
                let kept = idle.lock().ok().and_then(|mut idle| idle.take());
                kept.unwrap_or_else(|| {
                    let watch = Watch::default();
                    let rule = callables.rule(&watch);
                    let (own, problem) = (identity(&rule), Problem::new(name, name, move |_| Ok(rule.clone())));
                    let problem = own.into_iter().fold(problem, Problem::with_identity);
                    (CounterCache::new(problem).into(), watch)
                })
            }
        };
        Self { engine: engine.clone().unbind(), counters, watch }
    }
}

impl Drop for Lease {
    /// Gives the counters back, unless the run was stopped: the callables then gave the engine made-up values.
    fn drop(&mut self) {
        if let RuleKind::Called { idle, .. } = &self.engine.get().rule
            && !self.watch.is_stopped()
        {
            // What is replaced is dropped outside the lock, because that may run Python code.
            let _replaced = idle.lock().map(|mut idle| idle.replace((self.counters.clone(), self.watch.clone())));
        }
    }
}

/// These are the fields of `rowsweep._request.Request`.
#[derive(FromPyObject)]
pub(crate) struct RequestFields<'py> {
    command: String,
    shape: Option<Bound<'py, PyAny>>,
    named: Vec<(String, Bound<'py, PyAny>)>,
    options: Vec<(String, Bound<'py, PyAny>)>,
    files: HashMap<String, String>,
    verbatim: Vec<String>,
    wants_fractions: bool,
    only: Vec<[Bound<'py, PyAny>; 3]>,
}

impl<'py> RequestFields<'py> {
    fn build<'a>(&'a self) -> PyResult<Request> {
        let raised = |error| raised(&error, &self.verbatim);
        let mut request = Request::new(&self.command).map_err(raised)?;
        if let Some(shape) = &self.shape {
            request.set_board(&board_input(shape)?).map_err(raised)?;
        }
        for (name, value) in &self.named {
            request.set_named(name, &input(value)?).map_err(raised)?;
        }
        for (keyword, value) in &self.options {
            let value = match value.cast::<Shown>() {
                Ok(shown) => Input::Configuration(shown.get().0.clone().into()),
                Err(_) if keyword == "of" => board_input(value)?,
                Err(_) => input(value)?,
            };
            request.set_keyword(keyword, &value).map_err(raised)?;
        }
        let integer = |object| bytes(object).map(|bytes| IBig::from_le_bytes(&bytes));
        let place = |[number, m, n]: &'a [Bound<'py, PyAny>; 3]| Ok((integer(number)?, [integer(m)?, integer(n)?]));
        request.keep_only(self.only.iter().map(place).collect::<PyResult<_>>()?);
        self.files.iter().fold(request, |request, (path, text)| request.with_file(path, text)).finish().map_err(raised)
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(kind: &str, name: String, source: &Bound<PyAny>) -> PyResult<Self> {
        let problem = match kind {
            "catalogue" => rowsweep_problems::catalogue().get(&name),
            "file" => Problem::from_file(source.extract::<PathBuf>()?),
            "toml" => {
                let (text, folder): (String, PathBuf) = source.extract()?;
                Problem::from_toml(&name, &text).map(|problem| problem.with_folder(folder))
            }
            _ => {
                let callables = match kind {
                    "masks" => Callables::Masks(Arc::new(source.extract()?)),
                    _ => Callables::Rows(Arc::new(source.extract()?)),
                };
                return Ok(Self { name, rule: RuleKind::Called { callables, idle: Mutex::default() } });
            }
        };
        let problem = problem.map_err(|error| raised(&error, std::slice::from_ref(&name)))?;
        Ok(Self { name, rule: RuleKind::Stated(CounterCache::new(problem).into()) })
    }

    fn ask(
        this: &Bound<Self>,
        fields: RequestFields,
        observer: &Bound<PyAny>,
    ) -> PyResult<(Py<PyAny>, Option<Picture>, Option<PyErr>)> {
        let (request, lease, mut terms) = (fields.build()?, Lease::new(this), Vec::new());
        let kind = ResultKind { wants_fractions: fields.wants_fractions };
        let (counters, settings) = (lease.counters.clone(), lease.watch.settings());
        let (reply, picture, outcome) = lease.watch.run(observer, &fields.verbatim, || {
            let mut reply = request.answer(&counters, &settings)?;
            let outcome = match read_terms(&mut reply, &mut terms) {
                Err(error) if terms.is_empty() || error.kind() == ErrorKind::Interrupted => return Err(error),
                outcome => outcome,
            };
            let picture = request.draw(&reply, &counters).and_then(Result::ok).map(Picture);
            Ok((reply, picture, outcome))
        })?;
        let error = outcome.and_then(|()| reply.verdict()).err().map(|error| raised(&error, &fields.verbatim));
        Ok((to_python(this.py(), reply, kind, terms, lease)?, picture, error))
    }

    /// Returns the terms of a sequence by the sweeps that they share, each as its number, M and N.
    fn strips(
        this: &Bound<Self>,
        fields: RequestFields,
        observer: &Bound<PyAny>,
    ) -> PyResult<Vec<Vec<(Int, Int, Int)>>> {
        let strips = Self::with_terms(this, &fields, observer, |terms| terms.strips())?.into_iter();
        Ok(strips
            .map(|strip| strip.into_iter().map(|(number, [m, n])| (Int(number), Int(m), Int(n))).collect())
            .collect())
    }

    fn explain_last(this: &Bound<Self>, fields: RequestFields, observer: &Bound<PyAny>) -> PyResult<Py<PyAny>> {
        report(this.py(), &Self::with_terms(this, &fields, observer, |terms| terms.explain_last())?.json())
    }

    fn identity(this: &Bound<Self>) -> String {
        format!("{:032x}", Lease::new(this).counters.problem.identity())
    }

    fn graphs_built(this: &Bound<Self>) -> usize {
        Lease::new(this).counters.graphs_built()
    }

    /// Shows the callables to Python's collector, since one may refer to the problem, as a method of its owner does.
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        let RuleKind::Called { callables, .. } = &self.rule else { return Ok(()) };
        callables.all().into_iter().try_for_each(|callable| visit.call(callable))
    }
}

impl Engine {
    /// Looks at the terms of a request that has a range, without computing them.
    fn with_terms<T: Send>(
        this: &Bound<Self>,
        fields: &RequestFields,
        observer: &Bound<PyAny>,
        look: fn(&SequenceTerms) -> rowsweep::Result<T>,
    ) -> PyResult<T> {
        let (request, lease) = (fields.build()?, Lease::new(this));
        let (counters, settings) = (lease.counters.clone(), lease.watch.settings());
        lease.watch.run(observer, &fields.verbatim, || match request.answer(&counters, &settings)? {
            Reply::Sequence(terms) => look(&terms),
            _ => Err(rowsweep::Error::bad_input("there are no terms: give a range as n=")),
        })
    }
}

/// Computes the terms of a reply that is a sequence. Those that were finished stay in `terms` after an error.
fn read_terms(reply: &mut Reply, terms: &mut Vec<(IBig, Vec<Entry<Number>>)>) -> rowsweep::Result<()> {
    let Reply::Sequence(sequence) = reply else { return Ok(()) };
    sequence.prepare_picture();
    sequence.prepare_collection();
    sequence.for_each(|n, entries| {
        terms.push((n, entries));
        Ok(())
    })
}

#[pyfunction]
pub(crate) fn draw_board(fields: RequestFields) -> PyResult<Picture> {
    // This rule takes a board with any pins that a rule can have.
    let (request, problem) = (fields.build()?, Problem::new("board", "", |_| Ok(CellRule::new(256).into())));
    let picture = request.prepare(&problem, &Settings::new()).and_then(|(_, board, _)| Plot::of_board(&board));
    picture.map(Picture).map_err(|error| raised(&error, &fields.verbatim))
}
