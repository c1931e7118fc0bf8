//! Decimal counts whose sums do not depend on the order of their terms, which here depends on the threads.
//!
//! The binary digits of all numbers are cut into *bins* at the same places. A count is the number of its top bin, and
//! the contents of that and the next two. Bins are added without carries, and lower ones are dropped. So addition is
//! associative (Demmel and Nguyen, "Parallel reproducible summation", 2015).

use crate::arith::Real;

/// The words of a count. All zeros stand for 0.
pub(super) const BINNED_WORDS: usize = 4;

/// A bin starts with so many bits, which leaves its word room for 2^28 terms.
const BIN_BITS: u32 = 36;

/// A term of a sum loses less than this share of the sum.
pub(super) const BINNED_ROUNDING: f64 = 1.0 / (1u128 << (2 * BIN_BITS)) as f64;

/// The number of a top bin is stored plus this.
const BIAS: i128 = 1 << 62;

#[inline(always)]
pub(super) fn add_binned(sum: &mut [u64], term: &[u64]) {
    let top = sum[0].max(term[0]);
    let bin = |count: &[u64], bin: u64| bin.checked_sub(top - count[0]).map_or(0, |own| count[own as usize + 1]);
    let bins = [0, 1, 2].map(|number| bin(sum, number).saturating_add(bin(term, number)));
    sum[..BINNED_WORDS].copy_from_slice(&[top, bins[0], bins[1], bins[2]]);
}

/// Returns `None` if a bin has run over.
#[inline(always)]
pub(super) fn read_binned(count: &[u64]) -> Option<Real> {
    let twos = (i128::from(count[0]) - BIAS) * i128::from(BIN_BITS);
    let lower = (u128::from(count[2]) << BIN_BITS) + u128::from(count[3]);
    let value = Real::new(count[1].into(), twos) + Real::new(lower, twos - i128::from(2 * BIN_BITS));
    (!count[1..BINNED_WORDS].contains(&u64::MAX)).then_some(value)
}

/// The value must not be 0, and its binary logarithm must be within 2^62 of 0.
#[inline(always)]
pub(super) fn write_binned(value: Real, count: &mut [u64]) {
    let (mantissa, exponent) = value.parts();
    let highest = (exponent + 127) as i64;
    let (top, above) = (highest.div_euclid(BIN_BITS.into()), highest.rem_euclid(BIN_BITS.into()) as u32);
    let bits = mantissa >> (127 - 2 * BIN_BITS - above);
    let bin = |number: u32| (bits >> ((2 - number) * BIN_BITS)) as u64 & ((1 << BIN_BITS) - 1);
    count[..BINNED_WORDS].copy_from_slice(&[(i128::from(top) + BIAS) as u64, bin(0), bin(1), bin(2)]);
}

#[test]
fn sums_are_close_and_the_same_in_any_order() {
    use itertools::Itertools;

    let terms = [0.3, 1e-9, 7e-22, 0.999_999, 3e-12];
    let add = |mut sum: [u64; BINNED_WORDS], &term: &f64| {
        let mut binned = [0; BINNED_WORDS];
        write_binned(Real::of_double(term, -5000), &mut binned);
        add_binned(&mut sum, &binned);
        sum
    };
    let sums = terms.iter().permutations(terms.len()).map(|terms| terms.into_iter().fold([0; BINNED_WORDS], add));
    let sum = read_binned(&sums.dedup().exactly_one().unwrap()).unwrap() * Real::new(1, 5000);
    assert!((sum.to_f64() / terms.iter().sum::<f64>() - 1.0).abs() < 1e-15);
}
