//! The semiring of doubles with an exponent of their own, which neither overflow nor vanish.
//!
//! It is the extended-range arithmetic of Smith, Olver and Lozier ("Extended-range arithmetic and normalized Legendre
//! polynomials", 1981). Each operation rounds as that of doubles does, so wherever those stay in range, both give the same bits.

use bytemuck::{Pod, Zeroable};
use dashu_int::UBig;

use super::real::Real;
use super::register::{Register, pair_map};
use super::semiring::Semiring;
use super::tropical::Scored;
use super::weight::{Power, magnitude_of};

/// The exponent of a number is stored plus this, so that 0 has the least. Exponents must stay within 2^61 of 0.
const BIAS: i64 = 1 << 62;

/// A word is an [`ExtendedFloat`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Extended;

/// A mantissa of either sign, whose absolute value is at least 1 and below 2, times a power of 2. Zero is all zeros.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ExtendedFloat {
    biased: i64,
    mantissa: f64,
}

/// Returns 2 to a power of at most 1023, or 0 if that is below the normal doubles.
#[inline(always)]
fn two_to(power: i64) -> f64 {
    f64::from_bits(((power + 1023).max(0) as u64) << 52)
}

impl ExtendedFloat {
    /// The double must be finite. One below the normal range counts as 0.
    #[inline(always)]
    fn normalised(double: f64, biased: i64) -> Self {
        const EXPONENT: u64 = 0x7ff << 52;
        let own = (double.to_bits() & EXPONENT) >> 52;
        let is_there = u64::from(own != 0).wrapping_neg();
        let mantissa = f64::from_bits((double.to_bits() & !EXPONENT | 1f64.to_bits()) & is_there);
        Self { biased: biased.wrapping_add(own as i64 - 1023) & is_there as i64, mantissa }
    }

    #[inline(always)]
    pub(crate) fn of_double(double: f64) -> Self {
        Self::normalised(double, BIAS)
    }

    pub(crate) fn of_real(real: Real) -> Self {
        let (mantissa, twos) = real.split();
        Self::normalised(mantissa, BIAS.wrapping_add(twos as i64))
    }

    /// Returns the absolute value, exactly.
    pub(crate) fn to_real(self) -> Real {
        Real::of_double(self.mantissa.abs(), i128::from(self.biased) - i128::from(BIAS))
    }

    /// Returns the nearest double, which is huge or 0 past their range.
    #[inline(always)]
    pub(crate) fn to_f64(self) -> f64 {
        self.mantissa * two_to((self.biased - BIAS).min(1023))
    }

    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        let biased = self.biased.max(other.biased);
        let aligned = |term: Self| term.mantissa * two_to(term.biased.wrapping_sub(biased));
        Self::normalised(aligned(self) + aligned(other), biased)
    }

    #[inline(always)]
    pub(crate) fn times(self, other: Self) -> Self {
        Self::normalised(self.mantissa * other.mantissa, self.biased.wrapping_add(other.biased.wrapping_sub(BIAS)))
    }

    /// Adds a product. It gives the bits that the two operations do, but normalises only once.
    #[inline(always)]
    pub(crate) fn plus_product(self, a: Self, b: Self) -> Self {
        self.plus(Self {
            biased: a.biased.wrapping_add(b.biased.wrapping_sub(BIAS)),
            mantissa: a.mantissa * b.mantissa,
        })
    }

    /// The number must not be negative.
    pub(crate) fn sqrt(self) -> Self {
        let twos = self.biased - BIAS;
        Self::normalised((self.mantissa * two_to(twos & 1)).sqrt(), BIAS + (twos >> 1))
    }

    /// The divisor must not be 0.
    #[inline(always)]
    pub(crate) fn over(self, divisor: Self) -> Self {
        Self::normalised(self.mantissa / divisor.mantissa, self.biased.wrapping_sub(divisor.biased - BIAS))
    }
}

impl Semiring for Extended {
    /// Any word of 16 bytes would do, and every operator already runs on this one.
    type Word = Scored;
    type Factor = ExtendedFloat;

    fn one(&self, _: usize) -> Scored {
        bytemuck::cast(ExtendedFloat::of_double(1.0))
    }

    #[inline(always)]
    fn add(&self, _: usize, a: Scored, b: Scored) -> Scored {
        bytemuck::cast(ExtendedFloat::plus(bytemuck::cast(a), bytemuck::cast(b)))
    }

    #[inline(always)]
    fn scale(&self, _: usize, a: Scored, &factor: &ExtendedFloat) -> Scored {
        bytemuck::cast(factor.times(bytemuck::cast(a)))
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        pair_map(a, b, ExtendedFloat::plus)
    }

    #[inline(always)]
    fn scale_all<V: Register>(&self, a: V, &factor: &ExtendedFloat) -> V {
        pair_map(a, a, |a, _| factor.times(a))
    }

    fn factor(&self, weight: &UBig, score: i64) -> ExtendedFloat {
        self.weighted_factor(weight, &[], score)
    }

    fn weighted_factor(&self, weight: &UBig, powers: &[Power], _: i64) -> ExtendedFloat {
        ExtendedFloat::of_real(magnitude_of(weight, powers))
    }

    fn decimal_factor(&self, decimal: Real) -> Option<ExtendedFloat> {
        Some(ExtendedFloat::of_real(decimal))
    }

    fn prepare(&self, number: &[Scored]) -> ExtendedFloat {
        bytemuck::cast(number[0])
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn it_rounds_as_doubles_do_at_any_scale() {
        let doubles = [0.0, 1.0, -1.0, 0.1, 1.0 + f64::EPSILON, 3e-17, -7e100, 1e-150];
        for (a, b, twos) in iproduct!(doubles, doubles, [0, 1 << 40, -(1 << 40)]) {
            let scale = ExtendedFloat::of_real(Real::new(1, twos));
            let [x, y] = [a, b].map(|double| ExtendedFloat::of_double(double).times(scale));
            assert_eq!(x.plus(y).over(scale).to_f64(), a + b);
            assert_eq!(x.times(y).over(scale).over(scale).to_f64(), a * b);
        }
    }
}
