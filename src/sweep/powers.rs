//! Raises a decimal weight to the scores that labels get as a sweep goes, with one product for each byte of a score.

use std::sync::Arc;

use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::arith::{Power, Real};
use crate::error::Result;
use crate::lower::grade_overflow;

/// The binary logarithm of the greatest power. It keeps even those of labels that lie on no path within extended floats.
const MOST_BITS: f64 = (1u64 << 48) as f64;

/// A power is off by less than 2^-60 of itself, which is far less than its rounding to a double.
pub(super) struct PowerTable {
    /// For the weight and then for its inverse, and for each byte of an exponent, the power for each value of that byte.
    tables: [Vec<[Real; 256]>; 2],
    /// The binary logarithm of the weight or of its inverse, whichever is greater.
    pub(super) twos: f64,
}

impl PowerTable {
    /// Makes the table for exponents of at most this size.
    pub(super) fn new(weight: &Arc<RBig>, most: u64) -> Result<Self> {
        let power = |exponent: IBig| Power { base: weight.clone(), exponent };
        if power(most.into()).bits() > MOST_BITS {
            return Err(grade_overflow());
        }
        let of_byte = |sign: i8, byte: u32| {
            let (unit, mut powers) = (power(IBig::from(sign) << (8 * byte as usize)).magnitude(), [Real::ONE; 256]);
            (1..256).for_each(|digit| powers[digit] = powers[digit - 1] * unit);
            powers
        };
        let tables = [1, -1].map(|sign| (0..=most.max(1).ilog(256)).map(|byte| of_byte(sign, byte)).collect());
        Ok(Self { tables, twos: power(IBig::ONE).magnitude().ln().abs() / std::f64::consts::LN_2 })
    }

    #[inline]
    pub(super) fn times_power(&self, number: Real, exponent: i64) -> Real {
        let digits = exponent.unsigned_abs().to_le_bytes().into_iter().zip(&self.tables[usize::from(exponent < 0)]);
        digits
            .filter(|&(digit, _)| digit > 0)
            .fold(number, |product, (digit, powers)| product * powers[usize::from(digit)])
    }
}
