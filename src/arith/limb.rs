//! The semiring of one limb of an exact count.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::register::Register;
use super::semiring::Semiring;
use super::weight::Power;

/// Integers modulo 2^64. A result is exact if it is known to be below 2^64, whatever wrapped round on the way to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limb;

impl Semiring for Limb {
    type Word = u64;
    type Factor = u64;

    fn one(&self, _: usize) -> u64 {
        1
    }

    #[inline(always)]
    fn add(&self, _: usize, a: u64, b: u64) -> u64 {
        a.wrapping_add(b)
    }

    fn factor(&self, weight: &UBig, _: i64) -> u64 {
        weight & u64::MAX
    }

    /// The weights must be natural numbers, and no exponent may be negative.
    fn weighted_factor(&self, weight: &UBig, powers: &[Power], _: i64) -> u64 {
        let low_word = |Power { base, exponent }: &Power| {
            let base = base.numerator() & u64::MAX;
            let step =
                |power: u64, bit| power.wrapping_mul(power).wrapping_mul(if exponent.bit(bit) { base } else { 1 });
            (0..exponent.bit_len()).rev().fold(1, step)
        };
        powers.iter().map(low_word).fold(weight & u64::MAX, u64::wrapping_mul)
    }

    fn prepare(&self, number: &[u64]) -> u64 {
        number[0]
    }

    #[inline(always)]
    fn scale(&self, _: usize, a: u64, &weight: &u64) -> u64 {
        a.wrapping_mul(weight)
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        a.wide_plus(b)
    }
}
