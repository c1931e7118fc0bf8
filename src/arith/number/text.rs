//! A number as it is printed. A decimal shows only the digits that its error supports.

use std::fmt;

use super::{Number, NumberForm};
use crate::arith::real::Real;

/// A decimal prints with at most this many significant digits.
pub(crate) const MOST_DIGITS: usize = 12;

/// Returns how many places after the point of a mantissa from 1 to 10 are known, so that the last is off by at most one unit.
/// Returns `None` if not even the digit before the point is.
pub(crate) fn known_places(mantissa: f64, relative_error: f64) -> Option<usize> {
    let places = (-(2.0 * mantissa * relative_error).log10()).floor();
    (places >= 0.0).then(|| (places as usize).min(MOST_DIGITS - 1))
}

/// Writes a positive number like `1.25e+3`, with the digits of which the last is off by at most one unit.
fn scientific(number: Real, relative_error: f64) -> String {
    let (mantissa, tens) = number.in_tens();
    // A decimal whose error would leave it no digit has been refused.
    let places = known_places(mantissa, relative_error).unwrap_or(0);
    // Rounding may carry into the exponent.
    let text = format!("{mantissa:.places$e}");
    let (digits, carried) = text.split_once('e').expect("it has an exponent");
    format!("{digits}e{:+}", tens + carried.parse::<i32>().expect("the exponent is an integer"))
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            NumberForm::Integer(integer) => fmt::Display::fmt(integer, f),
            NumberForm::Fraction(fraction) => f.pad(&format!("{}/{}", fraction.0, fraction.1)),
            NumberForm::Decimal(_) if self.is_zero() => f.pad("0"),
            NumberForm::Decimal(decimal) => {
                f.pad_integral(!decimal.is_negative, "", &scientific(decimal.magnitude, self.relative_error()))
            }
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
