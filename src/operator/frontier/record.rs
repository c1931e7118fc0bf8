//! A record is a packed state, then its best score if the question has one, then its count. This module lays records
//! out in 64-bit words, hashes them and adds them.

use dashu_int::{IBig, UBig};

use super::binned::{BINNED_WORDS, add_binned};

/// What the words of a count stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum CountForm {
    /// A residue, or a natural number.
    Natural,
    /// An integer in two's complement.
    Signed,
    /// A [decimal](super::binned).
    Binned,
}

/// The layout that all records of one layer share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct RecordFormat {
    /// The words of the state.
    pub(super) words: usize,
    pub(super) is_scored: bool,
    /// The words of the count, least significant first. An exact count has enough to hold the sum of the whole layer.
    pub(super) limbs: usize,
    /// The modulus, which is below 2^63, or 0 for exact counts.
    pub(super) modulus: u64,
    pub(super) form: CountForm,
}

/// Evaluates an expression with the format as a compile-time constant, if it is one of the commonest. Loops over a
/// record's words are then unrolled.
macro_rules! with_constant {
    ($format:ident, $body:expr) => {
        with_constant!($format, $body, (1, false, 1) (2, false, 1) (3, false, 1) (1, false, 2) (2, false, 2) (1, false, 3) (1, false, 4) (1, true, 1))
    };
    ($format:ident, $body:expr, $(($words:literal, $is_scored:literal, $limbs:literal))*) => {
        match ($format.words, $format.is_scored, $format.limbs) {
            $(($words, $is_scored, $limbs) => {
                let $format = RecordFormat { words: $words, is_scored: $is_scored, limbs: $limbs, ..$format };
                $body
            })*
            _ => $body,
        }
    };
}
pub(super) use with_constant;

/// Hashes a packed state. The highest bits choose a bucket and the lowest a slot, so both ends are well mixed.
#[inline(always)]
pub(crate) fn hash(state: impl Iterator<Item = u64>) -> u64 {
    let fold = |word: u64, factor: u64| {
        let product = u128::from(word) * u128::from(factor);
        product as u64 ^ (product >> 64) as u64
    };
    fold(
        state.fold(0x243f_6a88_85a3_08d3, |hash, word| fold(hash ^ word, 0x9e37_79b9_7f4a_7c15)),
        0xbf58_476d_1ce4_e5b9,
    )
}

impl RecordFormat {
    /// Returns the offset of the count in a record.
    #[inline(always)]
    pub(super) fn count_offset(self) -> usize {
        self.words + usize::from(self.is_scored)
    }

    /// Returns the words of a whole record.
    #[inline(always)]
    pub(super) fn stride(self) -> usize {
        self.count_offset() + self.limbs
    }

    /// Adds the count of one record to that of another with the same state. With scores, only the better one counts.
    #[inline(always)]
    pub(super) fn add(self, sum: &mut [u64], term: &[u64]) {
        let at = self.count_offset();
        if self.limbs == BINNED_WORDS && self.form == CountForm::Binned {
            return add_binned(&mut sum[at..], &term[at..]);
        }
        let (mut kept, mut added) = (u64::MAX, u64::MAX);
        if self.is_scored {
            let (old, new) = (sum[self.words] as i64, term[self.words] as i64);
            (kept, added) = (u64::from(old >= new).wrapping_neg(), u64::from(new >= old).wrapping_neg());
            sum[self.words] = old.max(new) as u64;
        }
        if self.limbs == 1 {
            // If the total is below the modulus, the difference wraps round to a larger number.
            let total = (sum[at] & kept).wrapping_add(term[at] & added);
            sum[at] = total.min(total.wrapping_sub(self.modulus));
            return;
        }
        let mut carry = false;
        for (sum, &term) in sum[at..at + self.limbs].iter_mut().zip(&term[at..]) {
            (*sum, carry) = (*sum & kept).carrying_add(term & added, carry);
        }
    }

    /// Returns the count of a record, which must be no decimal.
    pub(super) fn count(self, record: &[u64]) -> IBig {
        let bytes = le_bytes(&record[self.count_offset()..]);
        if self.form == CountForm::Signed { IBig::from_le_bytes(&bytes) } else { UBig::from_le_bytes(&bytes).into() }
    }

    /// Returns whether the counts are exact, and so gain limbs as they grow.
    pub(super) fn is_exact(self) -> bool {
        self.modulus == 0 && self.form != CountForm::Binned
    }
}

/// Returns the bytes of some words, each with its least significant byte first.
pub(super) fn le_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}
