//! The view that a loop has of the memory that it computes in.

use std::ops::Range;

use crate::arith::{LANES, Word};

/// A pointer to words that several threads use at once. No thread touches a word that another writes.
#[derive(Clone, Copy)]
pub(super) struct SharedWords<W>(pub(super) *mut W);

// SAFETY: only the loops follow the pointer, and each of them requires that no other thread touches what it writes.
unsafe impl<W: Send> Send for SharedWords<W> {}
// SAFETY: as above.
unsafe impl<W: Send> Sync for SharedWords<W> {}

/// A list of states of `stride` words each, and the registers of each state that are to be computed.
#[derive(Clone)]
pub(super) struct Arena<W> {
    pub(super) words: SharedWords<W>,
    pub(super) stride: usize,
    /// They lie within a state. If the stride is 1 they mean nothing, and the one word is computed.
    pub(super) registers: Range<usize>,
    /// Whether the program is known to keep what it reads in the cache, so that prefetching would only cost time.
    pub(super) is_cached: bool,
}

impl<W: Word> Arena<W> {
    /// A chunk is [`LANES`] words of a state.
    ///
    /// # Panics
    /// Unless `words` has room for so many states, and a state is one word or whole chunks that include `chunks`.
    pub(super) fn new(words: &mut [W], states: usize, stride: usize, chunks: &Range<usize>) -> Self {
        let has_chunks = stride.is_multiple_of(LANES) && chunks.end <= stride / LANES;
        assert!(stride == 1 || has_chunks, "the chunks lie outside a state");
        assert!(states.checked_mul(stride).is_some_and(|needed| needed <= words.len()), "the arena is too small");
        Self {
            words: SharedWords(words.as_mut_ptr()),
            stride,
            registers: chunks.start * W::PARTS..chunks.end * W::PARTS,
            is_cached: false,
        }
    }
}
