//! Connectivity in a packed state: each place of a plug holds the name of its piece, or 0.
//!
//! A piece is named after its first place, counted from 1. So equal patterns have equal bits, and a cell renames only the
//! pieces that it touches, in all the places of a word at once. It acts on them as a [`Knot`] acts on a pattern.

use super::{table::Field, transition::bits_for};
use crate::lower::{Demands, Knot, cells::plugs::Ties};

/// The first word once the one piece has been and gone. No other state has it, since the first place holds 0 or 1.
const FINISHED: u64 = u64::MAX;

#[derive(Debug)]
pub(super) struct Pieces {
    /// The plugs below each column, then a second one into the next cell, then that across the row's seam,
    /// and then those that wait for the last row.
    places: Vec<Field>,
    width: usize,
    bits: u32,
    /// The lowest bit of each place that a word has room for.
    lowest: u64,
    places_per_word: u32,
    pub(super) words: usize,
    demands: Demands,
    /// On edges, a cell that a plug leads to is in its piece.
    on_edges: bool,
}

impl Pieces {
    pub(super) fn new(width: usize, wraps: (bool, bool), demands: Demands, on_edges: bool) -> Self {
        let places = width + 1 + if wraps.1 { 1 + width } else { wraps.0.into() };
        let bits = bits_for(places as u64).max(2);
        let (places, words) = Field::pack(0, std::iter::repeat_n(bits, places));
        let places_per_word = u64::BITS / bits;
        let lowest = (0..places_per_word).map(|place| 1 << (place * bits)).sum();
        Self { places, width, bits, lowest, places_per_word, words, demands, on_edges }
    }

    pub(super) fn accepts(&self, words: &[u64]) -> bool {
        !self.demands.is_connected || words[0] == FINISHED
    }

    /// Puts a piece in an empty place, or empties a place for 0, and gives what was there.
    #[inline]
    fn replace(&self, words: &mut [u64], place: usize, piece: u64) -> u64 {
        let field = self.places[place];
        let old = field.read(words[field.word]);
        words[field.word] ^= (old ^ piece) << field.shift;
        old
    }

    /// Takes the words past a cell. False if the demands can no longer be met. O(words).
    #[inline(always)]
    pub(super) fn tie(&self, ties: Ties, column: usize, words: &mut [u64]) -> bool {
        let has = |flags: u8| ties.flags & flags != 0;
        let mut is_member = has(Knot::MEMBER) || (self.on_edges && has(Knot::GIVES_ROW | Knot::GIVES_RING));
        if words[0] == FINISHED {
            return !is_member;
        }
        let (second, row, ring) = (self.width, self.width + 1, self.width + 2 + column);
        let (mut taken, mut count) = ([0; 4], 0);
        for (place, is_taken) in
            [(column, true), (second, true), (row, has(Knot::TAKES_ROW)), (ring, has(Knot::TAKES_RING))]
        {
            if is_taken {
                let piece = self.replace(words, place, 0);
                let is_new = piece != 0 && taken.iter().all(|&other| other != piece);
                if self.demands.is_acyclic && piece != 0 && !is_new {
                    return false;
                }
                taken[count] = piece;
                count += usize::from(is_new);
            }
        }
        if has(Knot::LOOPS) && self.demands.is_acyclic {
            return false;
        }
        is_member |= self.on_edges && count > 0;

        let ended = if is_member {
            if count == 0 {
                // The cell's own place was empty, so no piece has its name.
                (taken[0], count) = (column as u64 + 1, 1);
            }
            // A single plug into a cell is the same from the left as from above.
            let next = self.places[column + 1];
            let onward = if next.read(words[next.word]) == 0 { column + 1 } else { second };
            for (place, is_given) in
                [(column, ties.down), (onward, ties.onward), (row, has(Knot::GIVES_ROW)), (ring, has(Knot::GIVES_RING))]
            {
                if is_given {
                    self.replace(words, place, taken[0]);
                }
            }
            usize::from(!self.join(words, &taken[..count]))
        } else {
            taken[..count].iter().filter(|&&piece| !self.join(words, &[piece])).count()
        };
        if ended > 0 && self.demands.is_connected {
            let is_last = ended == 1 && words.iter().all(|&word| word == 0);
            words[0] = FINISHED;
            return is_last;
        }
        true
    }

    /// Makes one piece of some, and names it. False if they have no plug left.
    #[inline(always)]
    fn join(&self, words: &mut [u64], pieces: &[u64]) -> bool {
        let mut name = 0;
        for (index, word) in (0..).zip(words) {
            let places = pieces.iter().fold(0, |places, &piece| places | self.places_of(piece, *word));
            if name == 0 && places != 0 {
                name = u64::from(index * self.places_per_word + places.trailing_zeros() / self.bits + 1);
            }
            *word = *word & !(places * ((1 << self.bits) - 1)) | (places * name);
        }
        name != 0
    }

    /// The lowest bit of each place of a word that holds a piece.
    #[inline(always)]
    fn places_of(&self, piece: u64, word: u64) -> u64 {
        let top = self.lowest << (self.bits - 1);
        let (rest, difference) = (top - self.lowest, word ^ (self.lowest * piece));
        // Adding all ones to the bits below a place's top bit carries into it if any of them is set.
        (!(((difference & rest) + rest) | difference) & top) >> (self.bits - 1)
    }
}
