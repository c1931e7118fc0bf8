//! Values cross between Python and the engine here. Integers of any size cross as little-endian bytes.

use dashu_int::{IBig, UBig};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyFloat, PyInt};
use rowsweep::{Approximation, Board, Cell, Coefficient, Count, Number, bindings::Input};

use crate::errors::{BadInput, raised};

/// An integer on its way to Python.
pub(crate) struct Int(pub(crate) IBig);

impl From<&Count> for Int {
    fn from(count: &Count) -> Self {
        Self(UBig::from_le_bytes(&count.to_le_bytes()).into())
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let signed = [("signed", true)].into_py_dict(py)?;
        py.get_type::<PyInt>().call_method("from_bytes", (&*self.0.to_le_bytes(), "little"), Some(&signed))
    }
}

/// A result on its way to Python.
pub(crate) enum Total {
    Int(Int),
    Fraction(Int, Int),
    /// A mantissa, a power of 2, and the error of the mantissa.
    Float(f64, i128, f64),
}

/// What the exact results of a question become.
#[derive(Clone, Copy, Default)]
pub(crate) struct ResultKind {
    /// Whether even a whole number is a `Fraction`.
    pub(crate) wants_fractions: bool,
}

impl ResultKind {
    pub(crate) fn total(self, number: &Number) -> Total {
        if let Some((above, below)) = number.to_fraction() {
            return self.exact(number.is_negative(), &above, &below);
        }
        let (mantissa, twos) = number.in_twos();
        let error = mantissa * (number.relative_error() + f64::EPSILON);
        Total::Float(if number.is_negative() { -mantissa } else { mantissa }, twos, error)
    }

    pub(crate) fn coefficient(self, coefficient: &Coefficient) -> Total {
        self.exact(coefficient.is_negative(), &coefficient.magnitude(), &coefficient.denominator())
    }

    fn exact(self, is_negative: bool, above: &Count, below: &Count) -> Total {
        let (Int(above), below) = (Int::from(above), Int::from(below));
        let above = Int(if is_negative { -above } else { above });
        if below.0.is_one() && !self.wants_fractions { Total::Int(above) } else { Total::Fraction(above, below) }
    }
}

impl From<&Approximation> for Total {
    fn from(approximation: &Approximation) -> Self {
        let (mantissa, twos, error) = approximation.in_twos();
        Self::Float(mantissa, twos, error)
    }
}

impl<'py> IntoPyObject<'py> for Total {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Int(integer) => integer.into_pyobject(py),
            Self::Fraction(above, below) => py.import("fractions")?.call_method1("Fraction", (above, below)),
            Self::Float(mantissa, twos, error) => {
                py.import("rowsweep._floats")?.call_method1("in_twos", (mantissa, twos, error))
            }
        }
    }
}

/// Returns one of Python's integers in two's complement.
pub(crate) fn bytes(integer: &Bound<PyAny>) -> PyResult<Vec<u8>> {
    let length = integer.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
    let signed = [("signed", true)].into_py_dict(integer.py())?;
    integer.call_method("to_bytes", (length, "little"), Some(&signed))?.extract()
}

/// Returns the input for a text, a number, a pair of inputs or a two-dimensional array of integers.
/// Any other object gives its `str`, which the option that reads it accepts or refuses.
pub(crate) fn input(object: &Bound<PyAny>) -> PyResult<Input> {
    Ok(if object.is_instance_of::<PyInt>() {
        Input::Integer(IBig::from_le_bytes(&bytes(object)?))
    } else if object.is_instance_of::<PyFloat>() {
        Input::Real(object.extract()?)
    } else if let Ok((first, second)) = object.extract() {
        Input::Pair(input(&first)?.into(), input(&second)?.into())
    } else if let Ok(rows) = object.call_method0("tolist").and_then(|rows| rows.extract::<Vec<Vec<i64>>>()) {
        Input::Data(rows.into())
    } else {
        Input::Text(object.str()?.extract()?)
    })
}

/// Returns the input for a board. An array there is a map, with -2 for `FREE`, -1 for `HOLE`, and otherwise pins.
pub(crate) fn board_input(object: &Bound<PyAny>) -> PyResult<Input> {
    let cell = |&number: &i64| match (number, u32::try_from(number)) {
        (-2, _) => Ok(Cell::Free),
        (-1, _) => Ok(Cell::Hole),
        (_, Ok(pin)) => Ok(Cell::Pinned(pin)),
        _ => {
            Err(BadInput::new_err(format!("a cell of the map is {number}: give FREE, HOLE, or a value of the problem")))
        }
    };
    match input(object)? {
        Input::Data(rows) => {
            let rows = rows.iter().map(|row| row.iter().map(cell).collect()).collect::<PyResult<Vec<_>>>()?;
            Board::from_cells(&rows).map(Input::Map).map_err(|error| raised(&error, &[]))
        }
        size_or_path => Ok(size_or_path),
    }
}
