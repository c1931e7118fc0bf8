//! The semiring of floating-point numbers, for answers that need not be exact.

use dashu_int::UBig;

use super::real::Real;
use super::register::{Register, wide_map};
use super::semiring::Semiring;
use super::weight::{Power, magnitude_of};

/// One operation on doubles changes its result by at most this share of it.
pub(crate) const DOUBLE_ROUNDING: f64 = f64::EPSILON / 2.0;

/// A word is the bits of an `f64`. The caller must rescale its vectors, so that nothing overflows.
///
/// Every node adds its terms in a fixed order, and no operation is fused. So a result depends neither on the threads
/// nor on the instruction set.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Double;

impl Semiring for Double {
    type Word = u64;
    type Factor = f64;

    fn one(&self, _: usize) -> u64 {
        1f64.to_bits()
    }

    #[inline(always)]
    fn add(&self, _: usize, a: u64, b: u64) -> u64 {
        (f64::from_bits(a) + f64::from_bits(b)).to_bits()
    }

    #[inline(always)]
    fn scale(&self, _: usize, a: u64, factor: &f64) -> u64 {
        (f64::from_bits(a) * factor).to_bits()
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        wide_map(a, b, |a, b| self.add(0, a, b))
    }

    fn factor(&self, weight: &UBig, _: i64) -> f64 {
        weight.to_f64().value()
    }

    fn weighted_factor(&self, weight: &UBig, powers: &[Power], _: i64) -> f64 {
        magnitude_of(weight, powers).to_f64()
    }

    fn decimal_factor(&self, decimal: Real) -> Option<f64> {
        Some(decimal.to_f64())
    }

    fn prepare(&self, number: &[u64]) -> f64 {
        f64::from_bits(number[0])
    }
}
