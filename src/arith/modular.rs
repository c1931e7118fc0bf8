//! The semirings of residues: one modulus in words of 32 or 64 bits, or another modulus in each lane.
//!
//! A product takes no division, since each constant comes with a precomputed quotient. The method is Shoup's; see
//! Harvey, "Faster arithmetic for number-theoretic transforms", 2014.

use dashu_int::UBig;

use super::register::{LANES, Lanewise, Register, wide_constant, wide_map, wide_sum};
use super::semiring::Semiring;
use super::weight::{Power, residue_of};

/// Reduces a number below 2m <= 2^32. If it is below m, the difference wraps to something larger.
#[inline(always)]
fn reduce<W: Lanewise>(number: W, modulus: W) -> W {
    number.least(number.minus(modulus))
}

/// Multiplies by a weight w, whose `share` is floor(w 2^32 / m). The quotient is right or one too small, so the
/// remainder is below 2m, and its low word is all of it.
#[inline(always)]
fn multiply<W: Lanewise>(a: W, weight: W, share: W, modulus: W) -> W {
    reduce(a.low_product(weight).minus(a.high_product(share).low_product(modulus)), modulus)
}

/// Residues modulo m, for 1 <= m <= 2^31.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mod32(pub(crate) u32);

impl Mod32 {
    pub(crate) const LARGEST: u64 = 1 << 31;
}

impl Semiring for Mod32 {
    type Word = u32;
    /// A weight, and its share for [`multiply`].
    type Factor = (u32, u32);

    fn one(&self, _: usize) -> u32 {
        1 % self.0
    }

    #[inline(always)]
    fn add(&self, _: usize, a: u32, b: u32) -> u32 {
        reduce(a.plus(b), self.0)
    }

    fn factor(&self, weight: &UBig, _: i64) -> (u32, u32) {
        self.prepare(&[weight % self.0])
    }

    fn weighted_factor(&self, weight: &UBig, powers: &[Power], _: i64) -> (u32, u32) {
        self.prepare(&[residue_of(weight, powers, self.0.into()) as u32])
    }

    fn prepare(&self, number: &[u32]) -> (u32, u32) {
        (number[0], ((u64::from(number[0]) << 32) / u64::from(self.0)) as u32)
    }

    #[inline(always)]
    fn scale(&self, _: usize, a: u32, &(weight, share): &(u32, u32)) -> u32 {
        multiply(a, weight, share, self.0)
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        reduce(a.plus(b), a.constant(self.0))
    }

    #[inline(always)]
    fn scale_all<V: Register>(&self, a: V, &(weight, share): &(u32, u32)) -> V {
        multiply(a, a.constant(weight), a.constant(share), a.constant(self.0))
    }
}

/// Residues modulo m < 2^63. The proofs for [`Mod32`] hold at twice the size.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mod64(pub(crate) u64);

/// A weight w, prepared for a modulus m of up to 63 bits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WideFactor {
    weight: u64,
    /// It is floor(w 2^64 / m).
    share: u64,
    /// The weight of the upper part of a word, for registers that multiply only halves. It is w 2^s mod m, for the split s.
    upper_weight: u64,
    /// It is floor(2^32 / m times that).
    upper_share: u32,
}

impl Mod64 {
    /// Returns the bits in the lower part of a word. With 31, both parts are below 2^31.
    #[inline(always)]
    fn split(self) -> u32 {
        if self.0 <= 1 << 62 { 31 } else { 32 }
    }

    /// Returns the sum of some parts times their weights, less `quotient` times the modulus. That must be below 2m, and is
    /// then reduced. Only the low half of each word of the parts and the quotient is read.
    #[inline(always)]
    fn remainder<V: Register, const N: usize>(self, terms: [(V, u64); N], quotient: V) -> V {
        let negated = self.0.wrapping_neg();
        let (mut low, mut high) =
            (quotient.wide_product(negated as u32), quotient.wide_product((negated >> 32) as u32));
        for (part, weight) in terms {
            low = low.wide_plus(part.wide_product(weight as u32));
            high = high.wide_plus(part.wide_product((weight >> 32) as u32));
        }
        low.wide_sum(high.wide_up(32), self.0)
    }
}

impl Semiring for Mod64 {
    type Word = u64;
    type Factor = WideFactor;

    fn one(&self, _: usize) -> u64 {
        1 % self.0
    }

    #[inline(always)]
    fn add(&self, _: usize, a: u64, b: u64) -> u64 {
        wide_sum(a, b, self.0)
    }

    fn factor(&self, weight: &UBig, _: i64) -> WideFactor {
        self.prepare(&[weight % self.0])
    }

    fn weighted_factor(&self, weight: &UBig, powers: &[Power], _: i64) -> WideFactor {
        self.prepare(&[residue_of(weight, powers, self.0)])
    }

    fn prepare(&self, number: &[u64]) -> WideFactor {
        let (weight, split) = (number[0], self.split());
        let share = ((u128::from(weight) << 64) / u128::from(self.0)) as u64;
        // The share holds the first 64 binary places of w / m, and so both the quotient and the next places.
        let upper_weight = (weight << split).wrapping_sub((share >> (64 - split)).wrapping_mul(self.0));
        WideFactor { weight, share, upper_weight, upper_share: (share >> (32 - split)) as u32 }
    }

    #[inline(always)]
    fn scale(&self, _: usize, a: u64, &WideFactor { weight, share, .. }: &WideFactor) -> u64 {
        let quotient = ((u128::from(a) * u128::from(share)) >> 64) as u64;
        wide_sum(a.wrapping_mul(weight).wrapping_sub(quotient.wrapping_mul(self.0)), 0, self.0)
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        a.wide_sum(b, self.0)
    }

    /// A part below 2^31 makes its quotient too small by less than 1/2, so two such parts can share one.
    #[inline(always)]
    fn scale_all<V: Register>(&self, a: V, factor: &WideFactor) -> V {
        let (&WideFactor { weight, upper_weight, upper_share, .. }, share) = (factor, (factor.share >> 32) as u32);
        if !V::HAS_WIDE_PRODUCT {
            wide_map(a, a, |word, _| self.scale(0, word, factor))
        } else if self.split() == 31 {
            let (lower, upper) = (a.and(wide_constant(a, (1 << 31) - 1)), a.wide_down(31));
            let quotient = lower.wide_product(share).wide_plus(upper.wide_product(upper_share)).wide_down(32);
            self.remainder([(lower, weight), (upper, upper_weight)], quotient)
        } else {
            let upper = a.wide_down(32);
            let of_lower = self.remainder([(a, weight)], a.wide_product(share).wide_down(32));
            let of_upper = self.remainder([(upper, upper_weight)], upper.wide_product(upper_share).wide_down(32));
            of_lower.wide_sum(of_upper, self.0)
        }
    }
}

/// Residues modulo another number in each lane, each as in [`Mod32`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct ModBatch(pub(crate) [u32; LANES]);

impl Semiring for ModBatch {
    type Word = u32;
    type Factor = ([u32; LANES], [u32; LANES]);
    const BATCH: usize = LANES;

    fn one(&self, lane: usize) -> u32 {
        Mod32(self.0[lane]).one(0)
    }

    fn add(&self, lane: usize, a: u32, b: u32) -> u32 {
        Mod32(self.0[lane]).add(0, a, b)
    }

    fn factor(&self, weight: &UBig, _: i64) -> Self::Factor {
        self.prepare(&self.0.map(|modulus| weight % modulus))
    }

    fn weighted_factor(&self, weight: &UBig, powers: &[Power], _: i64) -> Self::Factor {
        self.prepare(&self.0.map(|modulus| residue_of(weight, powers, modulus.into()) as u32))
    }

    fn prepare(&self, number: &[u32]) -> Self::Factor {
        let factors: [_; LANES] = std::array::from_fn(|lane| Mod32(self.0[lane]).prepare(&number[lane..]));
        (factors.map(|factor| factor.0), factors.map(|factor| factor.1))
    }

    fn scale(&self, lane: usize, a: u32, (weights, shares): &Self::Factor) -> u32 {
        multiply(a, weights[lane], shares[lane], self.0[lane])
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        reduce(a.plus(b), a.with_lanes(self.0))
    }

    #[inline(always)]
    fn scale_all<V: Register>(&self, a: V, &(weights, shares): &Self::Factor) -> V {
        multiply(a, a.with_lanes(weights), a.with_lanes(shares), a.with_lanes(self.0))
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn residues_agree_with_wide_integers_at_the_edges() {
        for modulus in [1, 2, 6, 1_000_000_007, (1 << 31) - 1, 1 << 31, (1 << 31) + 1, (1 << 63) - 1u64] {
            let samples =
                [0, 1, 2, modulus / 3, modulus / 2, modulus.saturating_sub(2), modulus - 1].map(|x| x % modulus);
            for (a, b) in iproduct!(samples, samples) {
                let expected = ((a + b) % modulus, (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64);
                let wide = Mod64(modulus);
                assert_eq!((wide.add(0, a, b), wide.scale(0, a, &wide.factor(&b.into(), 0))), expected);
                if modulus <= Mod32::LARGEST {
                    let (narrow, a) = (Mod32(modulus as u32), a as u32);
                    assert_eq!(
                        (narrow.add(0, a, b as u32).into(), narrow.scale(0, a, &narrow.factor(&b.into(), 0)).into()),
                        expected
                    );
                }
            }
        }
    }
}
