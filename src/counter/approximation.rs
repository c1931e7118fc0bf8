//! This module has the numbers that an iteration gives, which show only the digits that it has converged to.

use std::f64::consts::LN_2;
use std::fmt;

use crate::arith::{MOST_DIGITS, Real, known_places};
use crate::spectrum::Radius;

/// A number that is known to within an error.
///
/// It prints with up to 12 significant digits, and is off by at most one unit in the last of them. With none it is `unknown`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Approximation {
    /// Both are in units of 2 to the power `twos`, which is 0 unless they would be past the range of floats.
    value: f64,
    error: f64,
    twos: i128,
}

impl Approximation {
    /// The best guess, which is infinite or 0 past the range of floats.
    pub fn to_f64(&self) -> f64 {
        self.unscaled(self.value)
    }

    /// How far the true value may be from that.
    pub fn error(&self) -> f64 {
        self.unscaled(self.error)
    }

    /// The natural logarithm, at any size.
    pub fn ln(&self) -> f64 {
        self.value.ln() + self.twos as f64 * LN_2
    }

    /// Returns a mantissa, a power of 2 and the error of the mantissa. Within the range of floats it has only the digits
    /// that are printed, and it is NaN if none is. It may change in any release.
    #[doc(hidden)]
    pub fn in_twos(&self) -> (f64, i128, f64) {
        let shown = Some(self.rounded()).filter(|shown| self.twos == 0 || shown.is_nan()).unwrap_or(self.value);
        (shown, self.twos, self.error + (shown - self.value).abs())
    }

    fn unscaled(&self, number: f64) -> f64 {
        if self.twos == 0 { number } else { Real::of_double(number, self.twos).to_f64() }
    }

    pub(super) fn between(least: f64, most: f64) -> Self {
        Self { value: least.midpoint(most), error: (most - least) / 2.0, twos: 0 }
    }

    /// Returns the number whose logarithm lies between these bounds, which are exact but for their own rounding.
    pub(crate) fn of_logarithm(Radius { least, most }: Radius) -> Self {
        if most == f64::NEG_INFINITY {
            return Self::between(0.0, 0.0);
        }
        let twos = if most.abs() > 700.0 { (most / LN_2).round() } else { 0.0 };
        let Self { value, error, .. } = Self::between((least - twos * LN_2).exp(), (most - twos * LN_2).exp());
        Self { value, error: error + value * most.abs() * 2.0 * f64::EPSILON, twos: twos as i128 }
    }

    /// Returns how far the true value may be from the float that it prints as.
    pub(crate) fn rounded_error(&self) -> f64 {
        self.error() + (self.rounded() - self.to_f64()).abs().max(0.0)
    }

    /// Returns the float that it prints as.
    pub(crate) fn rounded(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }
}

impl fmt::Display for Approximation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The last place is the power of 10 that is at least twice the error.
        let in_tens = |number: f64| Real::of_double(number, self.twos).in_tens();
        if self.value.abs() <= 2.0 * self.error {
            let places = (-(2.0 * (self.to_f64().abs() + self.error())).log10()).floor().min((MOST_DIGITS - 1) as f64);
            return if places >= 1.0 { write!(f, "{:.*}", places as usize, 0.0) } else { f.pad("unknown") };
        }
        let (mantissa, tens) = in_tens(self.value.abs());
        let Some(places) = known_places(mantissa, self.error / self.value.abs()) else { return f.pad("unknown") };
        let rounded = format!("{:.places$e}", mantissa.copysign(self.value));
        let (digits, carried) = rounded.split_once('e').expect("it has an exponent");
        match tens + i32::from(carried == "1") - i32::from(carried == "-1") {
            tens if let Ok(tens @ -4..) = i32::try_from(&tens)
                && tens <= places as i32 =>
            {
                write!(f, "{:.*}", (places as i32 - tens) as usize, self.value)
            }
            tens => write!(f, "{digits}e{tens}"),
        }
    }
}

#[test]
fn it_shows_only_the_digits_that_are_known() {
    let cases = [
        (1.931851652578, 0.0, "1.93185165258"),
        (0.99999999999999, 1e-14, "1.00000000000"),
        (-0.29283733, 1e-6, "-0.29284"),
        (123456.0, 300.0, "1.23e5"),
        (1.5e15, 0.0, "1.50000000000e15"),
        (3e-9, 1e-12, "3.00e-9"),
        (0.0, 0.0, "0.00000000000"),
        (1e-5, 1e-5, "0.0000"),
        (0.5, 0.5, "unknown"),
        (0.05, 0.1, "unknown"),
        (6.5, 2.5, "unknown"),
    ];
    for (value, error, shown) in cases {
        assert_eq!(Approximation::between(value - error, value + error).to_string(), shown);
    }
    assert_eq!(Approximation::of_logarithm(Radius { least: 1000.0, most: 1000.0 }).to_string(), "1.97007111402e434");
}
