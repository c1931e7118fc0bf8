//! The weight of a grade as users write it, and its powers in each arithmetic.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use dashu_int::ops::{BitTest, EstimatedLog2, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use num_modular::{ModularCoreOps, ModularUnaryOps};

use super::integer::parse_integer;
use super::real::Real;
use crate::error::{Error, ErrorKind, Result};

/// What a configuration is multiplied by for each unit of a grade: an integer, a fraction or a decimal.
///
/// It parses from the forms that `--weight` takes. Integers and fractions give exact results, and decimals rounded ones.
///
/// ```
/// use rowsweep::Weight;
///
/// assert_eq!("-4/2".parse::<Weight>()?, Weight::from(-2));
/// assert_eq!("1.5e-3".parse::<Weight>()?, Weight::try_from(0.0015)?);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Weight {
    /// A decimal is held exactly too.
    pub(crate) value: Arc<RBig>,
    pub(crate) is_decimal: bool,
}

impl From<i64> for Weight {
    fn from(integer: i64) -> Self {
        Self { value: Arc::new(integer.into()), is_decimal: false }
    }
}

/// The weight is the decimal that the float prints as.
impl TryFrom<f64> for Weight {
    type Error = Error;

    fn try_from(float: f64) -> Result<Self> {
        decimal(&format!("{float:?}"))
    }
}

impl FromStr for Weight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let exact = |value: RBig| Self { value: Arc::new(value), is_decimal: false };
        let text = text.strip_prefix('+').unwrap_or(text);
        let Some((above, below)) = text.split_once('/') else {
            return match parse_integer(text) {
                Err(error) if error.kind() == ErrorKind::BadInput => decimal(text),
                integer => Ok(exact(integer?.into())),
            };
        };
        match (parse_integer(above)?, parse_integer(below)?) {
            (_, below) if below.is_zero() => {
                Err(Error::bad_input(format!("`{text:.60}` divides by 0: give another denominator")))
            }
            (above, below) => Ok(exact(RBig::from_parts_signed(above, below))),
        }
    }
}

/// Reads digits with a point, an exponent or both.
fn decimal(text: &str) -> Result<Weight> {
    let malformed =
        || Error::bad_input(format!("`{text:.60}` is not a weight: write it like 2, -1, 2/3, 0.4142 or 1.5e-3"));
    let (digits, tens) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let [whole, fraction] = [whole, fraction].map(|digits| digits.replace('_', ""));
    if !fraction.bytes().all(|digit| digit.is_ascii_digit()) {
        return Err(malformed());
    }
    let tens = tens.parse::<i64>().map_err(|_| malformed())?.saturating_sub(fraction.len() as i64);
    let digits = format!("{whole}{fraction}").parse::<IBig>().map_err(|_| malformed())?;
    if digits < IBig::ZERO {
        return Err(Error::bad_input(format!(
            "the decimal `{text:.60}` is negative, and rounded terms could cancel to nothing: write it as a fraction, like -1/2"
        )));
    }
    let scale = RBig::from(parse_integer(&format!("1e{}", tens.unsigned_abs()))?);
    let value = if tens < 0 { RBig::from(digits) / scale } else { RBig::from(digits) * scale };
    Ok(Weight { value: Arc::new(value), is_decimal: true })
}

/// Equal weights print alike, in a form that parses back. Checkpoints and shards know a weight by it.
impl fmt::Display for Weight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_decimal {
            return fmt::Display::fmt(&self.value, f);
        }
        // The denominator has no other primes than 2 and 5, so it divides a power of 10.
        let mut fives = self.value.denominator().clone();
        let places = [2u8, 5].map(|prime| fives.remove(&prime.into()).unwrap_or(0)).into_iter().fold(1, usize::max);
        let digits = self.value.numerator() * (UBig::from(10u8).pow(places) / self.value.denominator());
        let digits = "0".repeat(places) + &digits.to_string();
        let (whole, fraction) = digits.split_at(digits.len() - places);
        write!(f, "{:0>1}.{fraction}", whole.trim_start_matches('0'))
    }
}

/// A power of a fraction, which may be far too large to write out. The base is 0 only under an exponent that is not negative.
#[derive(Debug, Clone)]
pub(crate) struct Power {
    pub(crate) base: Arc<RBig>,
    pub(crate) exponent: IBig,
}

impl Power {
    /// Returns each of some weights to its own exponent.
    pub(crate) fn each(weights: &[Arc<RBig>], exponents: impl Iterator<Item = IBig>) -> Vec<Self> {
        weights.iter().zip(exponents).map(|(weight, exponent)| Self { base: weight.clone(), exponent }).collect()
    }

    /// Returns a power of the denominator of a weight.
    pub(crate) fn of_denominator(weight: &RBig, exponent: IBig) -> Self {
        Self { base: RBig::from(weight.denominator().clone()).into(), exponent }
    }

    /// Returns it modulo a number, or `None` if that takes an inverse which is missing.
    pub(crate) fn residue(&self, modulus: u64) -> Option<u64> {
        let above = u64::try_from(self.base.numerator().rem_euclid(IBig::from(modulus))).expect("it is a residue");
        let below = self.base.denominator() % modulus;
        let (above, below) = if self.exponent < IBig::ZERO { (below, above) } else { (above, below) };
        let base = if below == 1 % modulus { above } else { above.mulm(below.invm(&modulus)?, &modulus) };
        let exponent = (&self.exponent).unsigned_abs();
        let step = |power: u64, bit| {
            let square = power.mulm(power, &modulus);
            if exponent.bit(bit) { square.mulm(base, &modulus) } else { square }
        };
        Some((0..exponent.bit_len()).rev().fold(1 % modulus, step))
    }

    pub(crate) fn is_negative(&self) -> bool {
        *self.base.numerator() < IBig::ZERO && &self.exponent & 1u8 == 1
    }

    /// Returns its absolute value, which is off by no more than [`Self::error`].
    pub(crate) fn magnitude(&self) -> Real {
        let [above, below] = [&self.base.numerator().unsigned_abs(), self.base.denominator()].map(Real::of_natural);
        above.over(below).pow(&self.exponent)
    }

    /// Returns a bound on the relative error of [`Self::magnitude`]. The base takes four roundings.
    pub(crate) fn error(&self) -> f64 {
        8.0 * self.exponent.to_f64().value().abs() * Real::ROUNDING
    }

    /// Returns about the binary digits of the larger of its numerator and its denominator, and no fewer.
    pub(crate) fn bits(&self) -> f64 {
        let height = self.base.numerator().unsigned_abs().max(self.base.denominator().clone());
        if height.is_one() { 0.0 } else { f64::from(height.log2_bounds().1) * self.exponent.to_f64().value().abs() }
    }
}

/// Returns a number times some powers, modulo a number at which their inverses exist.
pub(crate) fn residue_of(number: &UBig, powers: &[Power], modulus: u64) -> u64 {
    let residues = powers.iter().map(|power| power.residue(modulus).expect("the moduli of a pass have the inverses"));
    residues.fold(number % modulus, |product, residue| product.mulm(residue, &modulus))
}

/// Returns the absolute value of a number times some powers.
pub(crate) fn magnitude_of(number: &UBig, powers: &[Power]) -> Real {
    powers.iter().map(Power::magnitude).fold(Real::of_natural(number), |product, power| product * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_prints_every_form() {
        let forms = [
            ("-2", "-2"),
            ("1e3", "1000"),
            ("4/-6", "-2/3"),
            ("1/2^10", "1/1024"),
            ("0.4142", "0.4142"),
            ("1.5e-3", "0.0015"),
            (".5", "0.5"),
            ("0.414_2", "0.4142"),
            ("+2", "2"),
            ("2.", "2.0"),
            ("1e+2", "100.0"),
            ("1e-2", "0.01"),
            ("0.0", "0.0"),
        ];
        for (text, printed) in forms {
            let weight: Weight = text.parse().unwrap();
            assert_eq!((weight.to_string().as_str(), printed.parse()), (printed, Ok(weight.clone())));
        }
        for text in
            ["", ".", "x", "1/0", "1/2/3", "0.5/2", "-0.5", "1.5e", "nan", "inf", "0,5", "1.-5", ".+5", "1.5e-99999999"]
        {
            assert!(text.parse::<Weight>().is_err(), "{text}");
        }
    }
}
