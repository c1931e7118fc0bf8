//! The arithmetics that a sweep runs in. Each is a semiring whose zero is the word of all zero bytes.

use bytemuck::{Pod, Zeroable};
use dashu_int::{UBig, ops::BitTest};

/// The lanes of one vector.
pub(crate) const LANES: usize = 16;

/// Addition, and multiplication by constants that are prepared once.
pub(crate) trait Ring: Sync {
    type Word: Pod + PartialEq + Send + Sync;
    type Factor: Copy + Send + Sync;

    /// How many words make one number: [`LANES`] if each lane has a modulus of its own, else 1.
    const BATCH: usize = 1;

    /// Whether vector instructions help. If not, only the portable kernel is compiled for this ring.
    const VECTORISES: bool = true;

    fn one(&self, lane: usize) -> Self::Word;

    fn add(&self, lane: usize, a: Self::Word, b: Self::Word) -> Self::Word;

    /// Prepares multiplication by `weight`. Only [`Best`] heeds `score`.
    fn factor(&self, weight: &UBig, score: i64) -> Self::Factor;

    fn scale(&self, lane: usize, a: Self::Word, factor: &Self::Factor) -> Self::Word;
}

/// Residues modulo m, for 1 <= m <= 2^31.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Narrow(pub(crate) u32);

impl Narrow {
    pub(crate) const LARGEST: u64 = 1 << 31;
}

impl Ring for Narrow {
    type Word = u32;
    /// w and floor(w 2^32 / m), for Shoup's multiplication.
    type Factor = (u32, u32);

    fn one(&self, _: usize) -> u32 {
        1 % self.0
    }

    /// The sum is below 2m <= 2^32. If it is below m, the difference wraps to something larger.
    #[inline(always)]
    fn add(&self, _: usize, a: u32, b: u32) -> u32 {
        let sum = a.wrapping_add(b);
        sum.min(sum.wrapping_sub(self.0))
    }

    fn factor(&self, weight: &UBig, _: i64) -> (u32, u32) {
        let weight = weight % self.0;
        (weight, ((u64::from(weight) << 32) / u64::from(self.0)) as u32)
    }

    /// The quotient is right or one too small, so the remainder is below 2m and its low word is all of it.
    #[inline(always)]
    fn scale(&self, lane: usize, a: u32, &(weight, share): &(u32, u32)) -> u32 {
        let quotient = ((u64::from(a) * u64::from(share)) >> 32) as u32;
        self.add(lane, a.wrapping_mul(weight).wrapping_sub(quotient.wrapping_mul(self.0)), 0)
    }
}

/// Residues modulo m < 2^63, by the arguments of [`Narrow`] at twice the size.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wide(pub(crate) u64);

impl Ring for Wide {
    type Word = u64;
    type Factor = (u64, u64);

    fn one(&self, _: usize) -> u64 {
        1 % self.0
    }

    #[inline(always)]
    fn add(&self, _: usize, a: u64, b: u64) -> u64 {
        let sum = a.wrapping_add(b);
        sum.min(sum.wrapping_sub(self.0))
    }

    fn factor(&self, weight: &UBig, _: i64) -> (u64, u64) {
        let weight = weight % self.0;
        (weight, ((u128::from(weight) << 64) / u128::from(self.0)) as u64)
    }

    #[inline(always)]
    fn scale(&self, lane: usize, a: u64, &(weight, share): &(u64, u64)) -> u64 {
        let quotient = ((u128::from(a) * u128::from(share)) >> 64) as u64;
        self.add(lane, a.wrapping_mul(weight).wrapping_sub(quotient.wrapping_mul(self.0)), 0)
    }
}

/// A [`Narrow`] modulus in each lane.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moduli(pub(crate) [u32; LANES]);

impl Ring for Moduli {
    type Word = u32;
    type Factor = ([u32; LANES], [u32; LANES]);
    const BATCH: usize = LANES;

    fn one(&self, lane: usize) -> u32 {
        Narrow(self.0[lane]).one(0)
    }

    #[inline(always)]
    fn add(&self, lane: usize, a: u32, b: u32) -> u32 {
        Narrow(self.0[lane]).add(0, a, b)
    }

    fn factor(&self, weight: &UBig, _: i64) -> Self::Factor {
        let factors = self.0.map(|modulus| Narrow(modulus).factor(weight, 0));
        (factors.map(|factor| factor.0), factors.map(|factor| factor.1))
    }

    #[inline(always)]
    fn scale(&self, lane: usize, a: u32, (weights, shares): &Self::Factor) -> u32 {
        Narrow(self.0[lane]).scale(0, a, &(weights[lane], shares[lane]))
    }
}

/// Upper bounds on natural numbers: floats that always round up, so that a sweep in this ring proves a bound.
///
/// The word `e << 8 | f` with e >= 1 stands for (256 + f) 2^(e - 9), and 0 for 0. All numbers are whole, so nothing
/// underflows, and a bound is 0 exactly when the count is. Each operation adds less than 1 part in 128.
/// Overflow sticks at [`Self::OVERFLOW`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Magnitude;

impl Magnitude {
    const OVERFLOW: u32 = u32::MAX << 8;

    /// The count is below 2 to this power. After an overflow it is more than any limit.
    pub(crate) fn bits(bound: u32) -> u64 {
        if bound == Self::OVERFLOW { u64::MAX } else { (bound >> 8).into() }
    }

    /// The least word that is at least `mantissa` 2^(exponent - 9), for 256 <= mantissa < 1024 and exponent < 2^26.
    #[inline(always)]
    fn round_up(exponent: u32, mantissa: u32) -> u32 {
        let carry = mantissa >> 9;
        // A fraction that rounds up to 256 carries into the exponent, as it should.
        let fraction = ((mantissa + carry) >> carry) - 256;
        let exponent = exponent + carry;
        if exponent >= Self::OVERFLOW >> 8 { Self::OVERFLOW } else { (exponent << 8) + fraction }
    }
}

impl Ring for Magnitude {
    type Word = u32;
    type Factor = u32;

    fn one(&self, _: usize) -> u32 {
        1 << 8
    }

    #[inline(always)]
    fn add(&self, _: usize, a: u32, b: u32) -> u32 {
        let (large, small) = (a.max(b), a.min(b));
        // (x - 1 >> gap) + 1 is x / 2^gap, rounded up.
        let aligned = (((small & 255) + 255) >> ((large >> 8) - (small >> 8)).min(31)) + 1;
        let sum = Self::round_up(large >> 8, (large & 255) + 256 + aligned);
        if small == 0 { large } else { sum }
    }

    fn factor(&self, weight: &UBig, _: i64) -> u32 {
        let bits = weight.bit_len();
        if bits == 0 {
            return 0;
        }
        let mantissa = u32::try_from((((weight << 9) - 1u8) >> bits) + 1u8).unwrap_or(512);
        Self::round_up(bits.min(1 << 24) as u32, mantissa)
    }

    #[inline(always)]
    fn scale(&self, _: usize, a: u32, &b: &u32) -> u32 {
        let mantissa = (((a & 255) + 256) * ((b & 255) + 256) + 255) >> 8;
        let product = Self::round_up(((a >> 8) + (b >> 8)).saturating_sub(1), mantissa);
        if a == 0 || b == 0 { 0 } else { product }
    }
}

/// The best score, and in the inner ring the number of ways to reach it. Scores must stay within 2^62 of 0.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Best<R>(pub(crate) R);

/// A word of [`Best`].
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Scored {
    /// The score plus 2^63, or 0 where there is no way at all.
    biased: u64,
    pub(crate) ways: u64,
}

impl Scored {
    pub(crate) fn score(self) -> Option<i64> {
        (self.biased != 0).then_some((self.biased ^ (1 << 63)) as i64)
    }
}

/// A word that fits in [`Scored::ways`].
pub(crate) trait Small: Copy + Into<u64> {
    fn truncate(word: u64) -> Self;
}

impl Small for u32 {
    fn truncate(word: u64) -> Self {
        word as Self
    }
}

impl Small for u64 {
    fn truncate(word: u64) -> Self {
        word
    }
}

impl<R: Ring<Word: Small>> Ring for Best<R> {
    type Word = Scored;
    type Factor = (i64, R::Factor);
    const VECTORISES: bool = false;

    fn one(&self, lane: usize) -> Scored {
        Scored { biased: 1 << 63, ways: self.0.one(lane).into() }
    }

    #[inline]
    fn add(&self, lane: usize, a: Scored, b: Scored) -> Scored {
        let biased = a.biased.max(b.biased);
        let ways = |word: Scored| Small::truncate(if word.biased == biased { word.ways } else { 0 });
        Scored { biased, ways: self.0.add(lane, ways(a), ways(b)).into() }
    }

    fn factor(&self, weight: &UBig, score: i64) -> Self::Factor {
        (score, self.0.factor(weight, 0))
    }

    #[inline]
    fn scale(&self, lane: usize, a: Scored, (score, factor): &Self::Factor) -> Scored {
        let biased = if a.biased == 0 { 0 } else { a.biased.wrapping_add_signed(*score) };
        Scored { biased, ways: self.0.scale(lane, Small::truncate(a.ways), factor).into() }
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
                let wide = Wide(modulus);
                assert_eq!((wide.add(0, a, b), wide.scale(0, a, &wide.factor(&b.into(), 0))), expected);
                if modulus <= Narrow::LARGEST {
                    let (narrow, a) = (Narrow(modulus as u32), a as u32);
                    assert_eq!(
                        (narrow.add(0, a, b as u32).into(), narrow.scale(0, a, &narrow.factor(&b.into(), 0)).into()),
                        expected
                    );
                }
            }
        }
    }

    #[test]
    fn magnitudes_round_up_and_stay_close() {
        let value =
            |word: u32| if word == 0 { 0.0 } else { f64::from(256 + (word & 255)) * 2f64.powi((word >> 8) as i32 - 9) };
        let close = |bound: u32, exact: f64| {
            assert!(exact <= value(bound) && value(bound) <= exact * (1.0 + 1.0 / 128.0), "{exact}")
        };
        let words = || [0].into_iter().chain(256..1024).chain((1024..40 << 8).step_by(37));
        for (a, b) in iproduct!(words(), words()) {
            close(Magnitude.add(0, a, b), value(a) + value(b));
            close(Magnitude.scale(0, a, &b), value(a) * value(b));
        }
        for weight in (0..5000u64).chain([(1 << 40) - 1, 1 << 40, (1 << 40) + 1]) {
            let bound = Magnitude.factor(&weight.into(), 0);
            close(bound, weight as f64);
            assert!(weight < 1 << Magnitude::bits(bound));
        }
        let top = Magnitude::OVERFLOW;
        assert_eq!(
            [Magnitude.add(0, top - 1, top - 1), Magnitude.add(0, top, 256), Magnitude.scale(0, top, &top)],
            [top; 3]
        );
    }
}
