//! The engine's typed replies become plain Python objects here. The package wraps those in its result types.

use std::collections::BTreeMap;

use dashu_int::IBig;
use pyo3::{IntoPyObjectExt, prelude::*};
use rowsweep::bindings::{Render, Reply, in_keywords};
use rowsweep::{Answer, Approximation, Coefficient, Entry, Growth, Number, Spectrum};
use serde_json::Value;

use crate::convert::{Int, ResultKind, Total};
use crate::engine::Lease;
use crate::listing::{Listing, array_shape, cells, tile};

/// Returns the objects for a reply. `terms` are those of a sequence, and a listing keeps the `lease` to go on with.
pub(crate) fn to_python(
    py: Python,
    reply: Reply,
    kind: ResultKind,
    terms: Vec<(IBig, Vec<Entry<Number>>)>,
    lease: Lease,
) -> PyResult<Py<PyAny>> {
    match reply {
        Reply::Counts(answer) | Reply::Optimum(answer) => counts(py, &answer, kind),
        Reply::Shard(shard) => format!("{shard}\n").into_py_any(py),
        Reply::Sequence(sequence) if sequence.grades.is_empty() => {
            Vec::from_iter(terms.into_iter().map(|(n, entries)| (Int(n), kind.total(&entries[0].count))))
                .into_py_any(py)
        }
        Reply::Sequence(sequence) => Vec::from_iter(
            terms.into_iter().map(|(n, entries)| (Int(n), (&sequence.grades, pairs(&entries, kind), py.None()))),
        )
        .into_py_any(py),
        Reply::Polynomial(polynomial) => {
            let terms = polynomial.monomials.iter().map(|term| ((term.m, term.n), kind.coefficient(&term.coefficient)));
            (polynomial.to_string(), Vec::from_iter(terms), polynomial.holds_from(), polynomial.sharp).into_py_any(py)
        }
        Reply::Formula(formula) => {
            let listed = |all: &[Coefficient]| all.iter().map(|each| kind.coefficient(each)).collect::<Vec<_>>();
            let (above, below) = (listed(&formula.numerator), listed(&formula.denominator));
            (formula.to_string(), above, below, listed(&formula.recurrence()), formula.holds_from()).into_py_any(py)
        }
        Reply::Growth(spectrum) => growth(py, &spectrum),
        Reply::Listing(listing) => {
            Listing { found: listing.rest, kind, overlays: listing.overlays.into(), lease }.into_py_any(py)
        }
        Reply::Rank(rank) => Int::from(&rank).into_py_any(py),
        Reply::Marginals(marginals, _) => {
            let total =
                |count: &Option<Number>| count.as_ref().map_or(Total::Int(Int(0.into())), |count| kind.total(count));
            let (shape, grids) = (marginals.shape(), marginals.grids().into_iter());
            let grids = grids.map(|(name, grid)| {
                let size = array_shape(shape, (grid.first().map_or(0, Vec::len), grid.len()));
                (name, Vec::from_iter(grid.iter().flatten().map(total)), size)
            });
            let placements =
                marginals.placements.iter().map(|(placement, count)| (tile(shape, placement), kind.total(count)));
            let edges = marginals.edges().map(|(ends, count)| (cells(shape, &ends), kind.total(count)));
            let edges = marginals.lists_edges().then(|| Vec::from_iter(edges));
            (kind.total(&marginals.total), Vec::from_iter(grids), Vec::from_iter(placements), edges, shape.vertices())
                .into_py_any(py)
        }
        Reply::Benches(benches) => {
            // JSON has these integers as strings.
            let report = report(py, &benches.json())?;
            for (entry, (n, _, run)) in report.bind(py).get_item("runs")?.try_iter()?.zip(benches.runs()) {
                let entry = entry?;
                entry.set_item("n", n.cloned().map(Int))?;
                entry.set_item("count", kind.total(&run.number))?;
            }
            for (entry, (n, ..)) in report.bind(py).get_item("skipped")?.try_iter()?.zip(benches.skipped()) {
                entry?.set_item("n", n.cloned().map(Int))?;
            }
            Ok(report)
        }
        Reply::Explanation(mut explanation) => {
            let obstacles = explanation.routes.iter_mut().flat_map(|route| &mut route.obstacle);
            obstacles.chain([&mut explanation.reason]).for_each(|text| *text = in_keywords(text, &[]));
            report(py, &explanation.json())
        }
        Reply::Check(check) => report(py, &check.json()),
        Reply::Summary(summary) => report(py, &summary.json()),
    }
}

/// Returns the fields of `rowsweep.Growth`.
fn growth(py: Python, spectrum: &Spectrum) -> PyResult<Py<PyAny>> {
    let Growth { per_row, per_cell, bounds, converged, .. } = spectrum.growth;
    let at_any_size = |float: f64, wide: &Approximation| match float.is_normal() || wide.ln().is_infinite() {
        true => float.into_py_any(py),
        false => Total::from(wide).into_py_any(py),
    };
    let (per_row, per_cell) =
        (at_any_size(per_row, &spectrum.eigenvalues[0])?, at_any_size(per_cell, &spectrum.per_cell)?);
    let is_known = |density: &&Approximation| !density.in_twos().0.is_nan();
    let densities =
        spectrum.densities.iter().map(|(grade, density)| (grade, density.as_ref().filter(is_known).map(Total::from)));
    let eigenvalues = spectrum.eigenvalues.iter().map(Total::from);
    (per_row, per_cell, bounds, converged, Vec::from_iter(densities), Vec::from_iter(eigenvalues)).into_py_any(py)
}

/// Returns the names of an answer's grades, its entries as pairs of grades and a count, and its group if it has one.
pub(crate) fn counts(py: Python, answer: &Answer<Number>, kind: ResultKind) -> PyResult<Py<PyAny>> {
    let group = answer.symmetry.as_ref().map(|group| {
        let classes = group
            .classes
            .iter()
            .map(|class| (&class.motion, &class.cycles, Int::from(&class.size), pairs(&class.fixed, kind)));
        (Int::from(&group.order), Vec::from_iter(classes))
    });
    (&answer.grades, pairs(&answer.entries, kind), group).into_py_any(py)
}

fn pairs(entries: &[Entry<Number>], kind: ResultKind) -> Vec<(Vec<i64>, Total)> {
    entries.iter().map(|entry| (entry.grades.clone(), kind.total(&entry.count))).collect()
}

/// Returns the dicts and lists of a report, which by contract has the shape of the command's JSON.
pub(crate) fn report(py: Python, value: &Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Null => Ok(py.None()),
        Value::Bool(flag) => flag.into_py_any(py),
        Value::Number(number) => {
            number.as_i128().map_or_else(|| number.as_f64().into_py_any(py), |int| int.into_py_any(py))
        }
        Value::String(text) => text.into_py_any(py),
        Value::Array(items) => items.iter().map(|item| report(py, item)).collect::<PyResult<Vec<_>>>()?.into_py_any(py),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| Ok((key, report(py, value)?)));
            entries.collect::<PyResult<BTreeMap<_, _>>>()?.into_py_any(py)
        }
    }
}
