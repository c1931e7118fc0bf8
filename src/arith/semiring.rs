//! What the engine asks of an arithmetic: addition, and multiplication by constants.
//!
//! One sweep answers many questions, because each question is the same sum over paths in another semiring
//! (Aji and McEliece, "The generalized distributive law", 2000).

use bytemuck::{Pod, Zeroable};
use dashu_int::UBig;

use super::real::Real;
use super::register::{Register, wide_map};
use super::weight::Power;

/// What one lane of one state holds. It is 4, 8 or 16 bytes long, and all zero bytes are the semiring's zero.
pub(crate) trait Word: Pod + PartialEq + Send + Sync {
    /// The number of 32-bit parts in the word.
    const PARTS: usize = size_of::<Self>() / 4;

    /// Returns the word that holds a number, which must fit.
    fn from_u64(number: u64) -> Self;

    /// The inverse of [`Self::from_u64`].
    fn to_u64(self) -> u64;

    /// Returns the word with another number, and with the same score if it has one beside the number.
    #[inline(always)]
    fn with_u64(self, number: u64) -> Self {
        Self::from_u64(number)
    }
}

impl Word for u32 {
    #[inline(always)]
    fn from_u64(number: u64) -> Self {
        number as Self
    }

    #[inline(always)]
    fn to_u64(self) -> u64 {
        self.into()
    }
}

impl Word for u64 {
    #[inline(always)]
    fn from_u64(number: u64) -> Self {
        number
    }

    #[inline(always)]
    fn to_u64(self) -> u64 {
        self
    }
}

/// Gives a semiring the name by which a checkpoint knows it. The names are with the other keys, in `sweep/keys.rs`.
pub(crate) trait Keyed {
    fn key(&self) -> String;
}

/// Addition, and multiplication by constants that are prepared once.
///
/// The argument `lane` says which word of a batch is meant. Only a semiring with a [`Self::BATCH`] above 1 heeds it.
pub(crate) trait Semiring: Copy + Send + Sync + Keyed + 'static {
    type Word: Word;
    /// A constant in the form that is quickest to multiply by.
    type Factor: Copy + Send + Sync;

    /// How many words make one number: one for each modulus.
    const BATCH: usize = 1;

    /// Whether a word holds a best score beside its count. Other semirings ignore every score that they are given.
    const HAS_SCORES: bool = false;

    fn one(&self, lane: usize) -> Self::Word;

    fn add(&self, lane: usize, a: Self::Word, b: Self::Word) -> Self::Word;

    fn scale(&self, lane: usize, a: Self::Word, factor: &Self::Factor) -> Self::Word;

    /// Does [`Self::add`] on every word of a register.
    fn add_all<V: Register>(&self, a: V, b: V) -> V;

    /// Does [`Self::scale`] on every word of a register. The default is for 64-bit words, and takes them one by one.
    #[inline(always)]
    fn scale_all<V: Register>(&self, a: V, factor: &Self::Factor) -> V {
        const { assert!(Self::Word::PARTS == 2) };
        wide_map(a, a, |word, _| self.scale(0, Word::from_u64(word), factor).to_u64())
    }

    /// Prepares the factor that multiplies a count by `weight`, and raises a score by `score`.
    fn factor(&self, weight: &UBig, score: i64) -> Self::Factor;

    /// Does what [`Self::factor`] does, for `weight` times some powers of the grades' weights. The default is for
    /// semirings that no weighted question runs in.
    fn weighted_factor(&self, _weight: &UBig, _powers: &[Power], _score: i64) -> Self::Factor {
        unreachable!("an optimum takes no weights")
    }

    /// Prepares multiplication by one of the semiring's own numbers, which is [`Self::BATCH`] words and is not zero.
    fn prepare(&self, number: &[Self::Word]) -> Self::Factor;

    /// Returns the factor that multiplies by a decimal, if the semiring is of decimals.
    fn decimal_factor(&self, _: Real) -> Option<Self::Factor> {
        None
    }

    /// Gives a factor another score, and keeps its weight.
    fn rescore(&self, _: &mut Self::Factor, _score: i64) {}

    /// Returns the word that raises the score of a nonzero word by `score`, when the two are added as 64-bit integers.
    fn increment(&self, _score: i64) -> Self::Word {
        Zeroable::zeroed()
    }

    /// Returns the best score in a word, or `None` if no path reaches it.
    fn score(&self, _: Self::Word) -> Option<i64> {
        None
    }

    /// Returns the count in a word, without its score.
    #[inline(always)]
    fn ways(&self, word: Self::Word) -> u64 {
        word.to_u64()
    }

    /// Returns the word with the same score and another count.
    fn with_ways(&self, word: Self::Word, ways: u64) -> Self::Word {
        word.with_u64(ways)
    }
}
