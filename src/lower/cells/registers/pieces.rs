//! Connectivity in a packed state: each place of a plug holds the number of its piece, or 0.
//!
//! Pieces are numbered from 1 as they first appear (Jensen, "Enumerations of lattice animals and trees", 2001).
//! A cell acts on them as a [`Knot`] acts on a pattern.

use smallvec::SmallVec;

use super::{table::Field, transition::bits_for};
use crate::lower::{Demands, Knot, cells::plugs::Ties};

/// The first word once the one piece has been and gone. No other state has it, since the first plug's piece is number 1.
const FINISHED: u64 = u64::MAX;

const UNNAMED: u16 = u16::MAX;

#[derive(Debug)]
pub(super) struct Pieces {
    /// The plugs below each column, then a second one into the next cell, then that across the row's seam,
    /// and then those that wait for the last row.
    places: Vec<Field>,
    width: usize,
    bits: u32,
    pub(super) words: usize,
    demands: Demands,
    /// On edges, a cell that a plug leads to is in its piece.
    on_edges: bool,
}

/// Room for renumbering, by a piece's old number.
#[derive(Default)]
pub(super) struct Names {
    /// The piece that it has become a part of. Between two cells, itself.
    merged: Vec<u16>,
    new: Vec<u16>,
}

impl Pieces {
    pub(super) fn new(width: usize, wraps: (bool, bool), demands: Demands, on_edges: bool) -> Self {
        let places = width + 1 + if wraps.1 { 1 + width } else { wraps.0.into() };
        let bits = bits_for(places as u64).max(2);
        let (places, words) = Field::pack(0, std::iter::repeat_n(bits, places));
        Self { places, width, bits, words, demands, on_edges }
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

    /// Takes the words past a cell. False if the demands can no longer be met. O(width).
    #[inline]
    pub(super) fn tie(&self, ties: Ties, column: usize, words: &mut [u64], names: &mut Names) -> bool {
        let has = |flags: u8| ties.flags & flags != 0;
        let mut is_member = has(Knot::MEMBER) || (self.on_edges && has(Knot::GIVES_ROW | Knot::GIVES_RING));
        if words[0] == FINISHED {
            return !is_member;
        }
        let (second, row, ring) = (self.width, self.width + 1, self.width + 2 + column);
        let mut taken = SmallVec::<[u64; 4]>::new();
        for (place, is_taken) in
            [(column, true), (second, true), (row, has(Knot::TAKES_ROW)), (ring, has(Knot::TAKES_RING))]
        {
            match if is_taken { self.replace(words, place, 0) } else { 0 } {
                0 => {}
                piece if !taken.contains(&piece) => taken.push(piece),
                _ if self.demands.is_acyclic => return false,
                _ => {}
            }
        }
        if has(Knot::LOOPS) && self.demands.is_acyclic {
            return false;
        }
        is_member |= self.on_edges && !taken.is_empty();
        if is_member && taken.is_empty() {
            // The cell's own places were empty, so the greatest number is free.
            taken.push((1 << self.bits) - 1);
        }
        let Some(&own) = taken.first() else { return true };

        if names.merged.len() != 1 << self.bits {
            *names = Names { merged: (0..1 << self.bits).collect(), new: vec![0; 1 << self.bits] };
        }
        if is_member {
            // A single plug into a cell is the same from the left as from above.
            let is_first = ties.onward && self.places[column + 1].read(words[self.places[column + 1].word]) == 0;
            let onward = if is_first { column + 1 } else { second };
            let given = [
                (column, ties.down),
                (onward, ties.onward),
                (row, has(Knot::GIVES_ROW)),
                (ring, has(Knot::GIVES_RING)),
            ];
            given.into_iter().filter(|given| given.1).for_each(|(place, _)| _ = self.replace(words, place, own));
            taken.iter().for_each(|&piece| names.merged[piece as usize] = own as u16);
        }
        let pieces = self.renumber(words, names);
        taken.iter().for_each(|&piece| names.merged[piece as usize] = piece as u16);
        let touched = if is_member { &taken[..1] } else { &taken };
        let ended = touched.iter().filter(|&&piece| names.new[piece as usize] == UNNAMED).count();
        if ended > 0 && self.demands.is_connected {
            words[0] = FINISHED;
            return ended == 1 && pieces == 0;
        }
        true
    }

    /// Gives the number of pieces.
    #[inline]
    fn renumber(&self, words: &mut [u64], Names { merged, new }: &mut Names) -> u16 {
        new.fill(UNNAMED);
        new[0] = 0;
        let (mut pieces, mask) = (0, (1 << self.bits) - 1);
        for word in words {
            let (mut rest, mut shift) = (std::mem::take(word), 0);
            while rest != 0 {
                let name = &mut new[usize::from(merged[(rest & mask) as usize])];
                pieces += u16::from(*name == UNNAMED);
                *name = pieces.min(*name);
                *word |= u64::from(*name) << shift;
                (rest, shift) = (rest >> self.bits, shift + self.bits);
            }
        }
        pieces
    }
}
