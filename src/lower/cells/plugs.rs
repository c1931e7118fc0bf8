//! The part of a state that says where the frontier has plugs, and perhaps which of them are joined.

use hashbrown::HashMap;

use crate::{
    intern::Interner,
    lower::{Demands, Knot, Label, Labels, Pattern, pair, read_pair},
};

/// How a cell, as it is filled, is linked to others. Directions are the sweep's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Ties {
    /// To the next cell of the row, and to the one below.
    pub(super) onward: bool,
    pub(super) down: bool,
    /// Those of [`Knot`]. To take a plug that is not there does nothing.
    pub(super) flags: u8,
}

/// The words are a bit for each place of a plug, in the order of a pattern, and then the pattern's number.
pub(super) struct Plugs {
    width: usize,
    /// The places for plugs that wait for the last row.
    ring: usize,
    demands: Demands,
    /// On edges, a cell that a plug leads to is in its piece.
    on_edges: bool,
    /// `None` leaves the patterns out of the states, and tags each label with its knot instead.
    patterns: Option<Interner<Pattern>>,
    tagged: HashMap<(u32, u64), u32>,
}

/// The places for the plug across the row's seam, and for the first that waits for the last row.
const ROW: usize = 0;
const RING: usize = 1;

impl Plugs {
    pub(super) fn new(width: usize, is_ring: bool, demands: Demands, on_edges: bool, has_patterns: bool) -> Self {
        let patterns = has_patterns.then(|| Interner::starting_with(Pattern::new()));
        Self { width, ring: if is_ring { width } else { 0 }, demands, on_edges, patterns, tagged: HashMap::new() }
    }

    /// The place below a column. That of a second plug into the next cell is the last of all, and holds nothing between rows.
    fn below(&self, column: usize) -> usize {
        RING + self.ring + column
    }

    fn bit_words(&self) -> usize {
        (self.below(self.width) + 1).div_ceil(16)
    }

    pub(super) fn words(&self) -> usize {
        self.bit_words() + if self.patterns.is_some() { 2 } else { 0 }
    }

    pub(super) fn bytes(&self) -> usize {
        self.patterns.as_ref().map_or(0, |patterns| patterns.values().len() * (128 + 4 * self.width))
    }

    /// Takes `words` past a cell, and gives the label of that move, unless it is ruled out.
    pub(super) fn step(
        &mut self,
        ties: Ties,
        column: usize,
        words: &mut [u16],
        mark: u32,
        labels: &mut Labels,
    ) -> Option<u32> {
        let (bits, number) = words.split_at_mut(self.bit_words());
        let knot = self.knot(ties, column, &mut Bits(bits));
        match &mut self.patterns {
            Some(_) if knot.is_idle() => Some(mark),
            Some(patterns) => {
                let after = knot.tie(&patterns[read_pair(number)], self.demands)?;
                number[..2].copy_from_slice(&pair(patterns.number(after)));
                Some(mark)
            }
            None => {
                let tag = if knot.is_idle() { Knot { plugs: knot.plugs, ..Knot::default() } } else { knot }.tag();
                Some(
                    *self
                        .tagged
                        .entry((mark, tag))
                        .or_insert_with(|| labels.number(Label { tag, ..labels[mark].clone() })),
                )
            }
        }
    }

    fn knot(&self, ties: Ties, column: usize, bits: &mut Bits) -> Knot {
        let (own, second) = (self.below(column), self.below(self.width));
        let (plugs, at, mut flags) = (bits.before(second + 1), bits.before(own), ties.flags);
        let ring_at = if flags & (Knot::TAKES_RING | Knot::GIVES_RING) == 0 { 0 } else { bits.before(RING + column) };
        for (takes, gives, place) in
            [(Knot::TAKES_ROW, Knot::GIVES_ROW, ROW), (Knot::TAKES_RING, Knot::GIVES_RING, RING + column)]
        {
            if flags & (takes | gives) != 0 && !bits.replace(place, flags & gives != 0) {
                flags &= !takes;
            }
        }
        let takes = u8::from(bits.replace(own, ties.down)) + u8::from(bits.replace(second, false));
        // A single plug into a cell is the same from the left as from above.
        if ties.onward && bits.replace(own + 1, true) {
            bits.replace(second, true);
        }
        if self.on_edges && (takes > 0 || flags != 0) {
            flags |= Knot::MEMBER;
        }
        Knot { plugs, at, ring_at, ordinary: takes + 4 * (u8::from(ties.down) + u8::from(ties.onward)), flags }
    }

    pub(super) fn accepts(&self, words: &[u16]) -> bool {
        self.patterns
            .as_ref()
            .is_none_or(|patterns| self.demands.accepts(&patterns[read_pair(&words[self.bit_words()..])]))
    }
}

struct Bits<'a>(&'a mut [u16]);

impl Bits<'_> {
    /// How many are set before a place.
    fn before(&self, place: usize) -> u16 {
        let whole: u32 = self.0[..place / 16].iter().map(|word| word.count_ones()).sum();
        (whole + self.0.get(place / 16).map_or(0, |word| (word & ((1 << (place % 16)) - 1)).count_ones())) as u16
    }

    fn replace(&mut self, place: usize, bit: bool) -> bool {
        let (word, mask) = (&mut self.0[place / 16], 1 << (place % 16));
        std::mem::replace(word, if bit { *word | mask } else { *word & !mask }) & mask != 0
    }
}
