//! This module makes a mask rule of Python's callables, and gives them masks with Python's operators. Once a callable
//! raises, the rule gives made-up values, and its watch stops the run.

use std::sync::Arc;

use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple};
use rowsweep::MaskRule;

use crate::errors::BadInput;
use crate::watch::Watch;

#[derive(FromPyObject)]
pub(crate) struct MaskCallables {
    window: usize,
    clashes: Py<PyAny>,
    grades: Vec<(String, Py<PyAny>)>,
}

impl MaskCallables {
    pub(crate) fn all(&self) -> Vec<&Py<PyAny>> {
        self.grades.iter().map(|(_, mask)| mask).chain([&self.clashes]).collect()
    }

    pub(crate) fn rule(self: &Arc<Self>, watch: &Watch) -> MaskRule {
        // The function of the clashes has no number.
        let function = |grade: Option<usize>| {
            let (callables, watch) = (self.clone(), watch.clone());
            move |earlier: &[rowsweep::Mask], next| {
                let callable = grade.map_or(&callables.clashes, |grade| &callables.grades[grade].1);
                let call = |py: Python| {
                    let earlier = PyTuple::new(py, earlier.iter().copied().map(Mask))?;
                    operand(&callable.bind(py).call1((earlier, Mask(next)))?, "returned for a mask")
                };
                watch.call(call).unwrap_or(rowsweep::Mask::EMPTY)
            }
        };
        let grades = self.grades.iter().enumerate();
        grades.fold(MaskRule::new(self.window, function(None)), |rule, (grade, (name, _))| {
            rule.grade(name, function(Some(grade)))
        })
    }
}

/// One row of a board, in the functions of `Problem.from_masks`. It has `&`, `|`, `^`, `~`, `<<` and `>>`.
#[pyclass(frozen, module = "rowsweep")]
pub(crate) struct Mask(rowsweep::Mask);

/// Reads a mask. Of the integers, only 0 and -1 mean the same at every width.
fn operand(value: &Bound<PyAny>, role: &str) -> PyResult<rowsweep::Mask> {
    if let Ok(mask) = value.cast::<Mask>() {
        return Ok(mask.get().0);
    }
    let (shown, advice) = match value.extract::<i64>() {
        _ if value.is_instance_of::<PyBool>() || value.is_none() => (
            value.repr()?.to_string(),
            "return the mask of the cells that clash, as in `above[0] & row`, or 0 if none can",
        ),
        Ok(0) => return Ok(rowsweep::Mask::EMPTY),
        Ok(-1) => return Ok(!rowsweep::Mask::EMPTY),
        Ok(number) => (
            number.to_string(),
            "only 0 and -1 mean the same at every width. A mask never leaves the board, so it needs no cutting to the width, \
             and `row ^ (row >> 1 << 1)` is the first column of a row",
        ),
        Err(_) => (
            format!("a value of type `{}`", value.get_type().name()?),
            "make one mask from the rows, as in `(above[0] | row << 1) & row`. `above` has a mask for each row of the window",
        ),
    };
    Err(BadInput::new_err(format!("{shown} cannot be {role}: {advice}")))
}

fn distance(value: &Bound<PyAny>) -> PyResult<u64> {
    let complaint = |_| BadInput::new_err("a mask is shifted by an integer of 0 or more: write it like `row << 1`");
    value.extract().map_err(complaint)
}

fn no_truth<T>() -> PyResult<T> {
    Err(BadInput::new_err(
        "a mask stands for every row at once, so it is not true or false, and cannot be compared: return the mask of the \
         cells that clash. Write `above[0] & row` in place of `above[0] & row == 0`, and `|`, `&` and `~` in place of `or`, `and` and `not`",
    ))
}

fn no_number<T>() -> PyResult<T> {
    Err(BadInput::new_err(
        "a mask stands for every row at once, so it is not a number: it has only `&`, `|`, `^`, `~`, `<<` and `>>`. \
         To count bits, return the mask itself, as in `grades={\"pieces\": lambda above, row: row}`",
    ))
}

const COMBINED: &str = "combined with a mask";

#[pymethods]
impl Mask {
    fn __and__(&self, other: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(self.0 & operand(other, COMBINED)?))
    }

    fn __or__(&self, other: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(self.0 | operand(other, COMBINED)?))
    }

    fn __xor__(&self, other: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(self.0 ^ operand(other, COMBINED)?))
    }

    fn __rand__(&self, other: &Bound<PyAny>) -> PyResult<Self> {
        self.__and__(other)
    }

    fn __ror__(&self, other: &Bound<PyAny>) -> PyResult<Self> {
        self.__or__(other)
    }

    fn __rxor__(&self, other: &Bound<PyAny>) -> PyResult<Self> {
        self.__xor__(other)
    }

    fn __invert__(&self) -> Self {
        Self(!self.0)
    }

    fn __lshift__(&self, columns: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(self.0 << distance(columns)?))
    }

    fn __rshift__(&self, columns: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(self.0 >> distance(columns)?))
    }

    fn __bool__(&self) -> PyResult<bool> {
        no_truth()
    }

    fn __richcmp__(&self, _other: &Bound<PyAny>, _op: CompareOp) -> PyResult<bool> {
        no_truth()
    }

    fn __index__(&self) -> PyResult<i64> {
        no_number()
    }

    fn __add__(&self, _other: &Bound<PyAny>) -> PyResult<Self> {
        no_number()
    }

    fn __sub__(&self, _other: &Bound<PyAny>) -> PyResult<Self> {
        no_number()
    }

    fn __mul__(&self, _other: &Bound<PyAny>) -> PyResult<Self> {
        no_number()
    }

    fn __radd__(&self, _other: &Bound<PyAny>) -> PyResult<Self> {
        no_number()
    }

    fn __floordiv__(&self, _other: &Bound<PyAny>) -> PyResult<Self> {
        no_number()
    }

    fn __mod__(&self, _other: &Bound<PyAny>) -> PyResult<Self> {
        no_number()
    }

    fn __neg__(&self) -> PyResult<Self> {
        no_number()
    }

    fn bit_count(&self) -> PyResult<i64> {
        no_number()
    }

    fn bit_length(&self) -> PyResult<i64> {
        no_number()
    }
}
