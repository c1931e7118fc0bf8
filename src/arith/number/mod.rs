//! The public type for weighted counts: an integer, a fraction, or a decimal with a bound on its error.

mod stored;
pub(super) mod text;

use std::ops::AddAssign;

use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};
use dashu_ratio::RBig;
use num_modular::{ModularCoreOps, ModularUnaryOps};

use super::count::Count;
use super::polynomial::{Modulo, Scalars};
use super::real::Real;
use super::weight::Power;
use crate::error::{Error, Result};
use crate::platform::{MOST_BITS, show_number};

/// A decimal with a larger relative error would have no digit to show.
const MOST_ERROR: f64 = 0.05;

/// The total weight of some configurations. It is exact unless a [`Weight`](crate::Weight) is a decimal.
///
/// It prints as an integer, as a fraction in lowest terms, or like `1.23456789012e+345`. A decimal shows as many digits,
/// up to 12, as its [error](Self::relative_error) supports: it is off by at most one unit in the last of them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number(NumberForm);

#[derive(Clone, PartialEq, Eq, Hash)]
enum NumberForm {
    Integer(IBig),
    /// It is in lowest terms, and its denominator is above 1.
    Fraction(Box<(IBig, UBig)>),
    Decimal(Box<Decimal>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decimal {
    is_negative: bool,
    magnitude: Real,
    /// The bits of a double: a bound on the relative error.
    error: u64,
}

impl Number {
    /// Whether it is 0. A decimal is 0 only if the exact value is.
    pub fn is_zero(&self) -> bool {
        self.magnitude().is_zero()
    }

    /// Whether it is below 0.
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            NumberForm::Integer(integer) => *integer < IBig::ZERO,
            NumberForm::Fraction(fraction) => fraction.0 < IBig::ZERO,
            NumberForm::Decimal(decimal) => decimal.is_negative,
        }
    }

    /// The numerator of its absolute value and the denominator, in lowest terms, unless it is a decimal.
    pub fn to_fraction(&self) -> Option<(Count, Count)> {
        self.parts().map(|(above, below)| (Count(above.unsigned_abs()), Count(below)))
    }

    /// The nearest float, which is infinite or 0 past their range. [`ln`](Self::ln) serves at any size.
    pub fn to_f64(&self) -> f64 {
        if self.is_negative() { -self.magnitude().to_f64() } else { self.magnitude().to_f64() }
    }

    /// The natural logarithm of its absolute value; minus infinity for 0.
    pub fn ln(&self) -> f64 {
        self.magnitude().ln()
    }

    /// A proved bound on its distance from the true value, as a share of that. It is 0 unless it is a decimal.
    pub fn relative_error(&self) -> f64 {
        if let NumberForm::Decimal(decimal) = &self.0 { f64::from_bits(decimal.error) } else { 0.0 }
    }

    /// Returns the absolute value as a mantissa from 1 to 2, or 0, and a power of 2. It may change in any release.
    #[doc(hidden)]
    pub fn in_twos(&self) -> (f64, i128) {
        self.magnitude().split()
    }

    /// Returns a decimal that is not negative. `error` bounds its relative error.
    pub(crate) fn decimal(magnitude: Real, error: f64) -> Self {
        Self(NumberForm::Decimal(Box::new(Decimal { is_negative: false, magnitude, error: error.to_bits() })))
    }

    pub(crate) fn is_decimal(&self) -> bool {
        matches!(self.0, NumberForm::Decimal(_))
    }

    pub(crate) fn into_decimal(self) -> Self {
        let (is_negative, magnitude, error) = (self.is_negative(), self.magnitude(), self.relative_error());
        let error = (error + 3.0 * Real::ROUNDING).to_bits();
        Self(NumberForm::Decimal(Box::new(Decimal { is_negative, magnitude, error })))
    }

    /// Returns a number that is known to be natural, as every one is that has no weights or is a residue.
    pub(crate) fn into_count(self) -> Count {
        match self.0 {
            NumberForm::Integer(integer) => Count(integer.try_into().expect("a count is not negative")),
            _ => unreachable!("a count is whole"),
        }
    }

    pub(crate) fn magnitude(&self) -> Real {
        let of_integer = |integer: &IBig| Real::of_natural(&integer.unsigned_abs());
        match &self.0 {
            NumberForm::Integer(integer) => of_integer(integer),
            NumberForm::Fraction(fraction) => of_integer(&fraction.0).over(Real::of_natural(&fraction.1)),
            NumberForm::Decimal(decimal) => decimal.magnitude,
        }
    }

    /// Returns the numerator and the denominator, unless it is a decimal.
    pub(crate) fn parts(&self) -> Option<(&IBig, UBig)> {
        match &self.0 {
            NumberForm::Integer(integer) => Some((integer, UBig::ONE)),
            NumberForm::Fraction(fraction) => Some((&fraction.0, fraction.1.clone())),
            NumberForm::Decimal(_) => None,
        }
    }

    /// Returns an exact number as a fraction.
    pub(crate) fn to_ratio(&self) -> Option<RBig> {
        self.parts().map(|(above, below)| RBig::from_parts(above.clone(), below))
    }

    /// Returns the binary digits that it holds.
    pub(crate) fn bits(&self) -> usize {
        self.parts().map_or(256, |(above, below)| above.bit_len() + below.bit_len() - 1)
    }

    /// Returns the common logarithm of its absolute value.
    pub(crate) fn log10(&self) -> f64 {
        self.ln() / std::f64::consts::LN_10
    }

    /// Returns whether two results can stand for the same true value.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        if !(self.is_decimal() || other.is_decimal()) || self.is_zero() || other.is_zero() {
            return self == other || (self.is_zero() && other.is_zero());
        }
        let ratio = self.magnitude().over(other.magnitude()).to_f64();
        let allowed = 1.1 * (self.relative_error() + other.relative_error()) + f64::EPSILON;
        self.is_negative() == other.is_negative() && (ratio - 1.0).abs() <= allowed
    }

    /// The parts must have no common factor.
    fn in_lowest_terms(above: IBig, below: UBig) -> Self {
        Self(if below.is_one() { NumberForm::Integer(above) } else { NumberForm::Fraction(Box::new((above, below))) })
    }

    /// Returns the residue of an exact number if there is a modulus, and the number itself otherwise.
    pub(crate) fn reduced(self, modulus: Option<u64>) -> Result<Self> {
        let Some((modulus, (above, below))) = modulus.zip(self.parts()) else { return Ok(self) };
        let residue = Modulo(modulus).number(above);
        if below.is_one() || modulus == 1 {
            return Ok(residue.into());
        }
        Ok(residue.mulm((below % modulus).invm(&modulus).ok_or_else(|| no_inverse(modulus))?, &modulus).into())
    }

    /// Returns the number times some powers, and reduced if there is a modulus.
    pub(crate) fn times(self, powers: &[Power], modulus: Option<u64>) -> Result<Self> {
        if powers.is_empty() || (self.is_zero() && modulus.is_none()) {
            return self.reduced(modulus);
        }
        if let Some(modulus) = modulus {
            let mut product = &self.reduced(Some(modulus))?.into_count() % modulus;
            for power in powers {
                product = product.mulm(power.residue(modulus).ok_or_else(|| no_inverse(modulus))?, &modulus);
            }
            return Ok(product.into());
        }
        if let Some((above, below)) = self.parts() {
            return exact_product(above.clone(), below, powers);
        }
        let error = self.relative_error() + powers.iter().map(|power| power.error() + Real::ROUNDING).sum::<f64>();
        expect_digits(error)?;
        Ok(Self::decimal(powers.iter().fold(self.magnitude(), |product, power| product * power.magnitude()), error))
    }

    /// Returns a product, which is a decimal if a factor is. Neither may be negative then.
    pub(crate) fn product(&self, other: &Self) -> Self {
        if let (NumberForm::Integer(a), NumberForm::Integer(b)) = (&self.0, &other.0) {
            return (a * b).into();
        }
        let Some(((a, b), (c, d))) = self.parts().zip(other.parts()) else {
            let [first, second] = [self, other].map(Self::relative_error);
            return Self::decimal(
                self.magnitude() * other.magnitude(),
                first + second + first * second + 4.0 * Real::ROUNDING,
            );
        };
        let (across, back) = (a.gcd(&d), c.gcd(&b));
        Self::in_lowest_terms(a / &across * (c / &back), b / back * (d / across))
    }
}

/// Returns a fraction in lowest terms times some powers.
///
/// The common divisor of two long numbers takes quadratic time. But here it has only the primes of the short bases, so it
/// is found from remainders modulo powers of those.
fn exact_product(mut above: IBig, mut below: UBig, powers: &[Power]) -> Result<Number> {
    let mut factors = Vec::<(UBig, IBig)>::new();
    for power @ Power { base, exponent } in powers {
        above *= if power.is_negative() { Sign::Negative } else { Sign::Positive };
        for (factor, exponent) in
            [(base.numerator().unsigned_abs(), exponent.clone()), (base.denominator().clone(), -exponent)]
        {
            match factors.iter_mut().find(|known| known.0 == factor) {
                Some(known) => known.1 += exponent,
                None => factors.extend((!factor.is_one()).then_some((factor, exponent))),
            }
        }
    }
    let (sign, mut above) = above.into_parts();
    for (factor, exponent) in &mut factors {
        if *exponent < IBig::ZERO {
            *exponent += above.remove(factor).unwrap_or(0);
        }
    }
    for (factor, exponent) in &factors {
        let bits = Power { base: RBig::from(factor.clone()).into(), exponent: exponent.clone() }.bits();
        if bits > MOST_BITS as f64 {
            return Err(too_many_digits(bits));
        }
        let power = factor.pow(usize::try_from(exponent.unsigned_abs()).unwrap_or(usize::MAX));
        *(if *exponent < IBig::ZERO { &mut below } else { &mut above }) *= power;
    }
    let mut probe: UBig = factors.into_iter().map(|(factor, _)| factor).product();
    while !above.is_zero() {
        let common = (&probe).gcd(&above % &probe);
        let common = (&common).gcd(&below % &common);
        if common.is_one() {
            return Ok(Number::in_lowest_terms(above * sign, below));
        }
        (above, below, probe) = (above / &common, below / &common, common.sqr());
    }
    Ok(Number::default())
}

/// Returns the refusal of an exact count of about this many binary digits.
pub(crate) fn too_many_digits(bits: f64) -> Error {
    let digits = |bits: f64| show_number(bits * std::f64::consts::LOG10_2);
    Error::out_of_digits(format!(
        "the exact count may have {} digits, and the limit is {}: ask for a residue with --mod",
        digits(bits),
        digits(MOST_BITS as f64)
    ))
}

pub(crate) fn no_inverse(modulus: u64) -> Error {
    Error::lacking_inverse(format!(
        "a weight divides by a number that has no inverse modulo {modulus}: give a modulus that shares no factor with it, or drop --mod"
    ))
}

/// Refuses a decimal whose relative error could be this large, if that leaves it no digit.
pub(crate) fn expect_digits(error: f64) -> Result<()> {
    if error <= MOST_ERROR {
        return Ok(());
    }
    Err(Error::out_of_digits(
        "rounding would leave no digit of so large a power, past about 10^33 cells: ask for `growth`, or give a fraction and --mod",
    ))
}

impl Default for Number {
    fn default() -> Self {
        IBig::ZERO.into()
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        #[doc(hidden)]
        impl From<$integer> for Number {
            fn from(integer: $integer) -> Self {
                Self(NumberForm::Integer(integer.into()))
            }
        }
    )*};
}

from_integers!(u64, UBig, IBig);

impl From<Count> for Number {
    fn from(count: Count) -> Self {
        count.0.into()
    }
}

#[doc(hidden)]
impl From<RBig> for Number {
    fn from(fraction: RBig) -> Self {
        let (above, below) = fraction.into_parts();
        Self::in_lowest_terms(above, below)
    }
}

/// A sum with a decimal is a decimal. Neither term may be negative then.
#[doc(hidden)]
impl AddAssign<&Self> for Number {
    fn add_assign(&mut self, other: &Self) {
        if let (NumberForm::Integer(sum), NumberForm::Integer(term)) = (&mut self.0, &other.0) {
            return *sum += term;
        }
        *self = match (self.parts(), other.parts()) {
            _ if self.is_zero() && !self.is_decimal() => other.clone(),
            (Some((a, b)), Some((c, d))) => {
                let common = (&b).gcd(&d);
                let (b_rest, d_rest) = (&b / &common, d / &common);
                let above = a * &d_rest + c * &b_rest;
                let cancelled = (&above).gcd(&common);
                Self::in_lowest_terms(above / &cancelled, b / cancelled * d_rest)
            }
            _ => {
                let error = self.relative_error().max(other.relative_error()) + 4.0 * Real::ROUNDING;
                Self::decimal(self.magnitude() + other.magnitude(), error)
            }
        };
    }
}

impl PartialEq<i64> for Number {
    fn eq(&self, other: &i64) -> bool {
        self.0 == NumberForm::Integer((*other).into())
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn products_and_sums_are_in_lowest_terms() {
        let fractions = [(0, 1u8), (1, 1), (-720, 1), (1024, 81), (-25, 96)];
        let fractions = fractions.map(|(above, below)| RBig::from_parts(above.into(), below.into()));
        for (number, base, exponent) in iproduct!(&fractions, &fractions[1..], [-3i32, 0, 1, 8]) {
            let powers = [(base.clone(), exponent), (RBig::from(6), -2)];
            let powers = powers.map(|(base, exponent)| Power { base: base.into(), exponent: exponent.into() });
            let power = if exponent < 0 { RBig::ONE / base } else { base.clone() }.pow(exponent.unsigned_abs() as _);
            let mut product = Number::from(number.clone()).times(&powers, None).unwrap();
            assert_eq!(product, Number::from(number * &power / RBig::from(36)));
            product += &base.clone().into();
            assert_eq!(product, Number::from(number * power / RBig::from(36) + base));
            assert_eq!(Number::from_bytes(&product.to_bytes(true), true), Ok(product));
            assert_eq!(Number::from(number.clone()).product(&base.clone().into()), Number::from(number * base));
        }
    }

    #[test]
    fn decimals_show_the_digits_that_their_error_supports() {
        let shown = |value, error| Number::decimal(Real::of_double(value, 0), error).to_string();
        assert_eq!(shown(1234.5678901234567, 1e-15), "1.23456789012e+3");
        assert_eq!(shown(0.012345678, 1e-4), "1.235e-2");
        assert_eq!(shown(0.099999, 1e-3), "1.0e-1");
        assert_eq!(shown(0.0, 1e-3), "0");
    }
}
