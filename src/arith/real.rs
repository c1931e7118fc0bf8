//! Floats with a mantissa of 128 bits and an exponent of as many. They hold the powers of weights and the results of
//! decimal sweeps, so that those add next to no error and never overflow.

use std::f64::consts::LN_2;
use std::ops::{Add, AddAssign, Mul};

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// The common logarithm of 2, times 2^128.
const LOG10_2: u128 = 0x4d10_4d42_7de7_fbcc_47c4_acd6_05be_48bc;

/// A number that is not negative: the mantissa times 2 to the exponent. The mantissa's top bit is set, unless both are 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Real {
    mantissa: u128,
    exponent: i128,
}

impl Real {
    pub(crate) const ZERO: Self = Self { mantissa: 0, exponent: 0 };
    pub(crate) const ONE: Self = Self { mantissa: 1 << 127, exponent: -127 };

    /// Each operation cuts its result short by less than this share of it.
    pub(crate) const ROUNDING: f64 = 1.0 / (1u128 << 126) as f64;

    /// Returns `whole` times 2 to the power `twos`, exactly.
    pub(crate) fn new(whole: u128, twos: i128) -> Self {
        if whole == 0 {
            return Self::ZERO;
        }
        let zeros = whole.leading_zeros();
        Self { mantissa: whole << zeros, exponent: twos - i128::from(zeros) }
    }

    /// Returns a finite double that is not negative, times 2 to the power `twos`, exactly.
    pub(crate) fn of_double(double: f64, twos: i128) -> Self {
        let (biased, fraction) = (double.to_bits() >> 52 & 0x7ff, double.to_bits() & ((1 << 52) - 1));
        let whole = if biased == 0 { fraction << 1 } else { fraction | 1 << 52 };
        Self::new(whole.into(), twos + i128::from(biased) - 1075)
    }

    pub(crate) fn of_natural(natural: &UBig) -> Self {
        let dropped = natural.bit_len().saturating_sub(128);
        Self::new(u128::try_from(natural >> dropped).expect("128 bits are left"), dropped as i128)
    }

    /// The divisor must not be 0.
    pub(crate) fn over(self, divisor: Self) -> Self {
        let quotient = Self::of_natural(&((UBig::from(self.mantissa) << 128) / divisor.mantissa));
        Self::new(quotient.mantissa, quotient.exponent + self.exponent - divisor.exponent - 128)
    }

    pub(crate) fn is_at_most(self, other: Self) -> bool {
        self.is_zero() || (!other.is_zero() && (self.exponent, self.mantissa) <= (other.exponent, other.mantissa))
    }

    pub(crate) fn is_zero(self) -> bool {
        self.mantissa == 0
    }

    /// Raises to a power whose logarithm is below 2^126. That takes as many roundings as twice the exponent, at most.
    pub(crate) fn pow(self, exponent: &IBig) -> Self {
        let base = if *exponent < IBig::ZERO { Self::ONE.over(self) } else { self };
        let exponent = exponent.unsigned_abs();
        let step = |power: Self, bit| if exponent.bit(bit) { power * power * base } else { power * power };
        (0..exponent.bit_len()).rev().fold(Self::ONE, step)
    }

    /// Returns the nearest mantissa from 1 to 2, and the power of 2 that goes with it. The mantissa of 0 is 0.
    pub(crate) fn split(self) -> (f64, i128) {
        // The lower half matters to the rounding only by whether it is 0.
        let upper = (self.mantissa >> 64) as u64 | u64::from(self.mantissa as u64 != 0);
        (upper as f64 / (1u64 << 63) as f64, self.exponent + 127)
    }

    /// Returns the nearest double, which is infinite or 0 past their range.
    pub(crate) fn to_f64(self) -> f64 {
        let (mantissa, twos) = self.split();
        let (twos, two_to) =
            (twos.clamp(-2000, 2000) as i64, |power: i64| f64::from_bits(((power + 1023) as u64) << 52));
        mantissa * two_to(twos / 2) * two_to(twos - twos / 2)
    }

    /// Returns the natural logarithm, which is minus infinity for 0.
    pub(crate) fn ln(self) -> f64 {
        match self.to_f64() {
            double if double.is_normal() => double.ln(),
            _ => self.split().0.ln() + self.split().1 as f64 * LN_2,
        }
    }

    /// Returns a mantissa of about 1 to 10, and the power of 10 that goes with it. The number must not be 0.
    pub(crate) fn in_tens(self) -> (f64, IBig) {
        let tens = (IBig::from(self.split().1) * LOG10_2) >> 128;
        let mantissa = (self * Self::new(10, 0).pow(&-&tens)).to_f64();
        if mantissa >= 10.0 { (mantissa / 10.0, tens + 1) } else { (mantissa, tens) }
    }

    /// Returns the mantissa and the exponent, which [`Self::new`] takes back.
    pub(crate) fn parts(self) -> (u128, i128) {
        (self.mantissa, self.exponent)
    }
}

impl Mul for Real {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let (low, high) = self.mantissa.carrying_mul(other.mantissa, 0);
        let exponent = self.exponent + other.exponent + 128;
        match high {
            0 => Self::ZERO,
            _ if high >> 127 == 1 => Self { mantissa: high, exponent },
            _ => Self { mantissa: high << 1 | low >> 127, exponent: exponent - 1 },
        }
    }
}

impl Add for Real {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self };
        }
        let (large, small) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let gap = (large.exponent - small.exponent).min(128) as u32;
        match large.mantissa.overflowing_add(small.mantissa.unbounded_shr(gap)) {
            (sum, true) => Self { mantissa: sum >> 1 | 1 << 127, exponent: large.exponent + 1 },
            (sum, false) => Self { mantissa: sum, ..large },
        }
    }
}

impl AddAssign for Real {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_agrees_with_integers() {
        let [a, b] = [UBig::from(3u8).pow(200), UBig::from(7u8).pow(111)];
        let is_close = |real: Real, exact: UBig| {
            let exact = Real::of_natural(&exact);
            real.exponent == exact.exponent && real.mantissa.abs_diff(exact.mantissa) < 1000
        };
        let [x, y] = [Real::new(3, 0).pow(&200.into()), Real::of_double(7.0, 0).pow(&111.into())];
        assert!(is_close(x * y, &a * &b) && is_close(x + y, &a + &b) && is_close(x + x, &a * 2u8));
        assert!(is_close((x * y).over(y), a) && is_close(x * y * Real::new(3, 0).pow(&(-200).into()), b));
        assert_eq!([1e-320, 0.0, 0.3, 1e308].map(|x| Real::of_double(x, 0).to_f64()), [1e-320, 0.0, 0.3, 1e308]);
    }

    #[test]
    fn the_digits_of_a_far_power_are_right() {
        // The common logarithm of 2 is 0.30102999566398119521 373889472449302...
        let (mantissa, tens) = Real::new(1, 10i128.pow(20)).in_tens();
        assert_eq!(tens, IBig::from(30_102_999_566_398_119_521u128));
        assert!((mantissa.log10() - 0.373_889_472_449_302).abs() < 1e-14);
    }
}
