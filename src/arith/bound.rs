//! The semiring that proves how large a count can be, and so how many primes its exact value takes.

use dashu_int::{UBig, ops::BitTest};

use super::register::{Lanewise, Register};
use super::semiring::Semiring;
use super::weight::Power;

/// Upper bounds on natural numbers. They are floats that always round up, so a pass in this semiring proves a bound.
///
/// With p bits of fraction, the word `e << p | f` with e >= 1 stands for (1 + f / 2^p) 2^(e - 1), and 0 for 0. All numbers
/// are whole, so nothing underflows, and a bound is 0 exactly when the count is. Each operation adds less than 4 parts in 2^p.
/// Overflow sticks at the largest exponent.
#[derive(Debug, Clone, Copy)]
pub(crate) struct UpperBound {
    pub(crate) fraction: u32,
}

impl UpperBound {
    /// The formats, from the tightest to the widest in range. Rounding adds up along a path, so a long board with a
    /// small count needs the first.
    pub(crate) const LADDER: [Self; 3] = [Self { fraction: 22 }, Self { fraction: 15 }, Self { fraction: 8 }];

    fn overflow(self) -> u32 {
        ((u32::MAX >> self.fraction) - 1) << self.fraction
    }

    /// Returns a number of binary digits that the count fits in, unless the bound has overflowed.
    pub(crate) fn bits(self, bound: u32) -> Option<u64> {
        (bound != self.overflow()).then_some((bound >> self.fraction).into())
    }

    /// Returns the greatest count that a word allows, if that is below 2^64.
    pub(crate) fn greatest(self, bound: u32) -> Option<u64> {
        let (exponent, mantissa) = self.open(bound);
        (exponent <= 64).then(|| (u128::from(mantissa) << exponent >> (self.fraction + 1)) as u64)
    }

    /// Returns the exponent of a word, and its mantissa with the leading 1.
    #[inline(always)]
    fn open<W: Lanewise>(self, word: W) -> (W, W) {
        let one = word.constant(1 << self.fraction);
        (word.down(word.constant(self.fraction)), word.and(one.minus(word.constant(1))).plus(one))
    }

    /// Returns the least word that is no less than a number whose mantissa stands for 1 or more, and less than 4.
    #[inline(always)]
    fn round_up<W: Lanewise>(self, exponent: W, mantissa: W) -> W {
        let carry = mantissa.down(mantissa.constant(self.fraction + 1));
        // A fraction that rounds up to a whole carries into the exponent, as it should.
        let fraction = mantissa.plus(carry).down(carry).minus(mantissa.constant(1 << self.fraction));
        let exponent = exponent.plus(carry).least(exponent.constant(self.overflow() >> self.fraction));
        exponent.up(exponent.constant(self.fraction)).plus(fraction).least(exponent.constant(self.overflow()))
    }

    /// Returns all ones, or 0 if the word is 0.
    #[inline(always)]
    fn presence<W: Lanewise>(word: W) -> W {
        word.constant(0).minus(word.least(word.constant(1)))
    }

    #[inline(always)]
    fn sum<W: Lanewise>(self, a: W, b: W) -> W {
        let (one, smaller) = (a.constant(1), a.least(b));
        let ((exponent, mantissa), (low_exponent, low_mantissa)) = (self.open(a.greatest(b)), self.open(smaller));
        // (x - 1 >> gap) + 1 is x / 2^gap, rounded up.
        let aligned = low_mantissa.minus(one).down(exponent.minus(low_exponent).least(a.constant(31))).plus(one);
        self.round_up(exponent, mantissa.plus(aligned.and(Self::presence(smaller))))
    }

    #[inline(always)]
    fn product<W: Lanewise>(self, a: W, b: W) -> W {
        let ((a_exponent, a_mantissa), (b_exponent, b_mantissa), one) = (self.open(a), self.open(b), a.constant(1));
        // The mantissas' product over 2^p, rounded up. 1 times 1 must stay 1, or no power of a matrix would have a small bound.
        let (left, right) = (a_mantissa.up(a.constant(31 - self.fraction)), b_mantissa.up(one));
        let mantissa = left.high_product(right).plus(left.low_product(right).least(one));
        self.round_up(a_exponent.plus(b_exponent).minus(one), mantissa).and(Self::presence(a.least(b)))
    }
}

impl Semiring for UpperBound {
    type Word = u32;
    type Factor = u32;

    fn one(&self, _: usize) -> u32 {
        1 << self.fraction
    }

    #[inline(always)]
    fn add(&self, _: usize, a: u32, b: u32) -> u32 {
        self.sum(a, b)
    }

    fn factor(&self, weight: &UBig, _: i64) -> u32 {
        let bits = weight.bit_len();
        if bits == 0 {
            return 0;
        }
        let mantissa = (((weight << (self.fraction as usize + 1)) - 1u8) >> bits) + 1u8;
        self.round_up(bits.min(1 << 24) as u32, &mantissa & u32::MAX)
    }

    /// It bounds the absolute value, and takes a power that is less than 1 for 1.
    fn weighted_factor(&self, weight: &UBig, powers: &[Power], _: i64) -> u32 {
        let bound = |power: &Power| {
            if power.bits() == 0.0 {
                return if power.base.is_zero() && !power.exponent.is_zero() { 0 } else { self.one(0) };
            }
            let (mantissa, twos) = power.magnitude().split();
            // The margin covers the error of the power, and that of the double.
            let mantissa = (mantissa * f64::from(1u32 << self.fraction) * (1.0 + 1e-12)).ceil() as u32;
            if twos < -1 {
                self.one(0)
            } else {
                self.round_up(twos.min(1 << 24).wrapping_add(1) as u32, mantissa).max(self.one(0))
            }
        };
        powers.iter().map(bound).fold(self.factor(weight, 0), |product, power| self.product(product, power))
    }

    fn prepare(&self, number: &[u32]) -> u32 {
        number[0]
    }

    #[inline(always)]
    fn scale(&self, _: usize, a: u32, &b: &u32) -> u32 {
        self.product(a, b)
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        self.sum(a, b)
    }

    #[inline(always)]
    fn scale_all<V: Register>(&self, a: V, &b: &u32) -> V {
        self.product(a, a.constant(b))
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn magnitudes_round_up_and_stay_close() {
        for semiring in UpperBound::LADDER {
            let one = semiring.one(0);
            let value = |word: u32| {
                if word == 0 {
                    0.0
                } else {
                    f64::from(one + word % one) / f64::from(one) * 2f64.powi((word / one) as i32 - 1)
                }
            };
            let close = |bound: u32, exact: f64| {
                assert!(exact <= value(bound) && value(bound) <= exact * (1.0 + 4.0 / f64::from(one)), "{exact}")
            };
            let fractions = [0, 1, 2, one / 3, one / 2, one / 7 * 5, one - 2, one - 1];
            let words = || iproduct!(1..26, fractions).map(|(exponent, fraction)| exponent * one + fraction).chain([0]);
            for (a, b) in iproduct!(words(), words()) {
                close(semiring.add(0, a, b), value(a) + value(b));
                close(semiring.scale(0, a, &b), value(a) * value(b));
            }
            for weight in (0..5000u64).chain([(1 << 40) - 1, 1 << 40, (1 << 40) + 1]) {
                let bound = semiring.factor(&weight.into(), 0);
                close(bound, weight as f64);
                assert!(semiring.bits(bound).is_some_and(|bits| weight < 1 << bits));
            }
            let top = semiring.overflow();
            assert_eq!(
                [semiring.add(0, top - 1, top - 1), semiring.add(0, top, one), semiring.scale(0, top, &top)],
                [top; 3]
            );
        }
    }
}
