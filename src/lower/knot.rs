//! What one cell does to the pieces that cross the frontier.
//!
//! A plug is a link from a cell that has been read to one that has not. A pattern gives each plug, in order along the frontier,
//! the number of its piece; pieces are numbered as they first appear, so that equal patterns have equal text. Where no cell
//! has more than two edges and none cross, the patterns that occur are the balanced brackets, with loose ends among them.

use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

pub(crate) type Pattern = SmallVec<[u16; 24]>;

/// With no plug left, a pattern says whether the one piece has been and gone.
pub(crate) const FINISHED: &[u16] = &[u16::MAX];

/// What is asked of the pieces.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Demands {
    pub(crate) is_connected: bool,
    pub(crate) is_acyclic: bool,
}

impl Demands {
    pub(crate) fn accepts(self, pattern: &[u16]) -> bool {
        !self.is_connected || pattern == FINISHED
    }
}

/// The plugs come in this order: the one across the row's own seam, those that wait for the last row, the rest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Knot {
    /// Before the cell.
    pub(crate) plugs: u16,
    /// The place of the cell's ordinary plugs, and of its plug across the board's ends.
    pub(crate) at: u16,
    pub(crate) ring_at: u16,
    /// The ordinary plugs that end here, plus 4 times those that start here.
    pub(crate) ordinary: u8,
    pub(crate) flags: u8,
}

impl Knot {
    pub(crate) const TAKES_ROW: u8 = 1;
    pub(crate) const GIVES_ROW: u8 = 2;
    pub(crate) const TAKES_RING: u8 = 4;
    pub(crate) const GIVES_RING: u8 = 8;
    /// The cell is in a piece, and joins all its plugs. If not, they just end.
    pub(crate) const MEMBER: u8 = 16;
    /// It has an edge to itself.
    pub(crate) const LOOPS: u8 = 32;
    /// Keeps the tag of every knot from 0.
    const TAGGED: u8 = 64;

    pub(crate) fn tag(self) -> u64 {
        bytemuck::cast(Self { flags: self.flags | Self::TAGGED, ..self })
    }

    pub(crate) fn of_tag(tag: u64) -> Self {
        bytemuck::cast(tag)
    }

    fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    fn takes(self) -> usize {
        usize::from(self.ordinary % 4) + (self.flags & (Self::TAKES_ROW | Self::TAKES_RING)).count_ones() as usize
    }

    fn gives(self) -> usize {
        usize::from(self.ordinary / 4) + (self.flags & (Self::GIVES_ROW | Self::GIVES_RING)).count_ones() as usize
    }

    pub(crate) fn degree(self) -> usize {
        self.takes() + self.gives() + 2 * usize::from(self.has(Self::LOOPS))
    }

    pub(crate) fn plugs_after(self) -> usize {
        usize::from(self.plugs) + self.gives() - self.takes()
    }

    /// Whether it leaves every pattern as it is.
    pub(crate) fn is_idle(self) -> bool {
        matches!((self.ordinary, self.flags & !Self::TAGGED), (0, 0) | (5, Self::MEMBER))
    }

    /// The pattern after the cell, unless the demands can no longer be met. O(plugs).
    pub(crate) fn tie(self, before: &[u16], demands: Demands) -> Option<Pattern> {
        let is_member = self.has(Self::MEMBER);
        if before == FINISHED {
            return (!is_member).then(|| FINISHED.into());
        }
        // The cell's own piece takes a number that no other has.
        let (own, at, ring_at) = (before.len() as u16, usize::from(self.at), usize::from(self.ring_at));
        let (mut after, mut taken) = (Pattern::new(), SmallVec::<[u16; 4]>::new());
        for place in 0..=before.len() {
            let given = usize::from(place == 0 && self.has(Self::GIVES_ROW))
                + usize::from(place == ring_at && self.has(Self::GIVES_RING))
                + if place == at { usize::from(self.ordinary / 4) } else { 0 };
            (0..given).for_each(|_| after.push(own));
            let is_taken = (place == 0 && self.has(Self::TAKES_ROW))
                || (place == ring_at && self.has(Self::TAKES_RING))
                || (at..at + usize::from(self.ordinary % 4)).contains(&place);
            match before.get(place) {
                Some(piece) if is_taken && taken.contains(piece) && demands.is_acyclic => return None,
                Some(piece) if is_taken => taken.extend((!taken.contains(piece)).then_some(*piece)),
                piece => after.extend(piece.copied()),
            }
        }
        if self.has(Self::LOOPS) && demands.is_acyclic {
            return None;
        }
        if is_member {
            after.iter_mut().filter(|piece| taken.contains(piece)).for_each(|piece| *piece = own);
            taken = [own][..].into();
        }
        let ended = taken.iter().filter(|piece| !after.contains(piece)).count();
        if ended > 0 && demands.is_connected {
            return (ended == 1 && after.is_empty()).then(|| FINISHED.into());
        }

        let (mut numbers, mut pieces) = (Pattern::from_elem(u16::MAX, before.len() + 1), 0);
        for piece in &mut after {
            let number = &mut numbers[usize::from(*piece)];
            if *number == u16::MAX {
                (*number, pieces) = (pieces, pieces + 1);
            }
            *piece = *number;
        }
        Some(after)
    }
}
