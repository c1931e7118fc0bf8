//! The semiring that finds the greatest score of any path, and counts the paths that reach it.
//!
//! It is the counting tropical semiring of Liu, Wang and Zhang, "Tropical tensor network for ground states of spin glasses", 2021.

use bytemuck::{Pod, Zeroable};
use dashu_int::UBig;

use super::register::{LANES, Register};
use super::semiring::{Semiring, Word};

/// A word holds the best score, and the number of ways to reach it in an inner semiring that has no scores. Scores must
/// stay within 2^62 of 0.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CountingTropical<R>(pub(crate) R);

/// A word of [`CountingTropical`].
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Scored {
    /// The score plus 2^63, or 0 where there is no way at all.
    biased: u64,
    ways: u64,
}

impl Word for Scored {
    fn from_u64(ways: u64) -> Self {
        Self { biased: 1 << 63, ways }
    }

    #[inline(always)]
    fn to_u64(self) -> u64 {
        self.ways
    }

    #[inline(always)]
    fn with_u64(self, ways: u64) -> Self {
        Self { ways, ..self }
    }
}

impl<R: Semiring> Semiring for CountingTropical<R> {
    type Word = Scored;
    /// The score, and the weight unless that is 1.
    type Factor = (i64, Option<R::Factor>);
    const HAS_SCORES: bool = true;

    fn one(&self, lane: usize) -> Scored {
        Scored::from_u64(self.0.one(lane).to_u64())
    }

    #[inline]
    fn add(&self, lane: usize, a: Scored, b: Scored) -> Scored {
        let biased = a.biased.max(b.biased);
        let ways = |word: Scored| Word::from_u64(if word.biased == biased { word.ways } else { 0 });
        Scored { biased, ways: self.0.add(lane, ways(a), ways(b)).to_u64() }
    }

    fn factor(&self, weight: &UBig, score: i64) -> Self::Factor {
        (score, (*weight != UBig::ONE).then(|| self.0.factor(weight, 0)))
    }

    #[inline]
    fn rescore(&self, factor: &mut Self::Factor, score: i64) {
        factor.0 = score;
    }

    #[inline]
    fn increment(&self, score: i64) -> Scored {
        Scored { biased: score as u64, ways: 0 }
    }

    fn score(&self, word: Scored) -> Option<i64> {
        (word.biased != 0).then_some((word.biased ^ (1 << 63)) as i64)
    }

    fn prepare(&self, number: &[Scored]) -> Self::Factor {
        (self.score(number[0]).unwrap_or(0), Some(self.0.prepare(&[Word::from_u64(number[0].ways)])))
    }

    #[inline]
    fn scale(&self, lane: usize, a: Scored, (score, factor): &Self::Factor) -> Scored {
        let biased = if a.biased == 0 { 0 } else { a.biased.wrapping_add_signed(*score) };
        let Some(factor) = factor else { return Scored { biased, ..a } };
        Scored { biased, ways: self.0.scale(lane, Word::from_u64(a.ways), factor).to_u64() }
    }

    #[inline(always)]
    fn add_all<V: Register>(&self, a: V, b: V) -> V {
        let best = a.firsts().wide_greatest(b.firsts());
        paired(best, self.0.add_all(a.and(a.firsts().wide_equal(best)), b.and(b.firsts().wide_equal(best))))
    }

    #[inline(always)]
    fn scale_all<V: Register>(&self, a: V, (score, factor): &Self::Factor) -> V {
        let (zero, score) = (a.constant(0), a.with_lanes(bytemuck::cast([[*score, 0]; LANES / 4])));
        let moved = a.wide_plus(score.and(a.wide_equal(zero).wide_equal(zero)));
        let Some(factor) = factor else { return moved };
        paired(moved, self.0.scale_all(a, factor))
    }
}

/// Returns the scores of one register of [`Scored`] words with the ways of another. The inner semiring makes nonsense
/// of scores, which this drops.
#[inline(always)]
fn paired<V: Register>(scores: V, ways: V) -> V {
    let mask = |biased, ways| bytemuck::cast([Scored { biased, ways }; LANES / 4]);
    scores.and(scores.with_lanes(mask(u64::MAX, 0))).plus(ways.and(ways.with_lanes(mask(0, u64::MAX))))
}
