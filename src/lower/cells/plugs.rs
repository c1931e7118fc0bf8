//! [`Plugs`] is the part of the state of [`Columns`](super::Columns) that tracks connectivity.
//!
//! It records which slots of the frontier hold plugs. It also records the partition of those plugs, unless the operator
//! that uses the graph keeps the partitions itself.

use std::sync::Arc;

use hashbrown::HashMap;
use itertools::{Itertools, chain};
use smallvec::SmallVec;

use crate::intern::Interner;
use crate::lower::automaton::{Detail, pair, read_pair};
use crate::lower::connectivity::{Demands, Junction, Partition, PartitionUpdate, Splice, Visit};
use crate::lower::label::{Label, Labels};
use crate::topology::Slots;

/// A slot holds up to two plugs, and has one set bit for each. So counting bits counts plugs.
const SLOT_BITS: usize = 2;

/// A [`Junction`] sorted by slot. That is done once for each move, and spares the work for each state.
#[derive(Default)]
pub(super) struct SlotChanges {
    /// They ascend by slot.
    changes: SmallVec<[SlotChange; 4]>,
    junction: Junction,
    /// The same for [`Junction::further`].
    further: Vec<SlotChanges>,
}

#[derive(Clone, Copy)]
struct SlotChange {
    slot: u16,
    is_emptied: bool,
    given: u16,
    visit: Option<Visit>,
}

impl SlotChanges {
    pub(super) fn of(mut junction: Junction) -> Self {
        let further = junction.further.drain(..).map(Self::of).collect();
        let slots = chain(&junction.takes, &junction.gives).map(|plug| plug.slot).chain(junction.slot);
        let slots = slots.chain(junction.visits.iter().map(|&(slot, _)| slot));
        let mut slots: SmallVec<[u16; 8]> = slots.collect();
        slots.sort_unstable();
        let change = |slot| SlotChange {
            slot,
            is_emptied: junction.takes.iter().any(|plug| plug.slot == slot),
            given: junction.gives.iter().filter(|plug| plug.slot == slot).count() as u16,
            visit: junction.visits.iter().find(|visit| visit.0 == slot).map(|&(_, visit)| visit),
        };
        Self { changes: slots.into_iter().dedup().map(change).collect(), junction, further }
    }
}

/// The words of a state hold the slots in order, and then the number of the partition if there is one.
pub(super) struct Plugs {
    slots: Slots,
    demands: Demands,
    /// The partitions that have been met. If this is `None`, states hold no partition, and each label carries its
    /// site's update instead.
    partitions: Option<Interner<Partition>>,
    /// For a label without an update and an update, the number of the label that has both.
    updating_labels: HashMap<(u32, PartitionUpdate), u32>,
}

impl Plugs {
    pub(super) fn new(slots: Slots, demands: Demands, detail: Detail) -> Self {
        let partitions = (detail != Detail::PartitionUpdates).then(|| Interner::starting_with(Partition::new()));
        Self { slots, demands, partitions, updating_labels: HashMap::new() }
    }

    fn slot_words(&self) -> usize {
        (SLOT_BITS * self.slots.count).div_ceil(16)
    }

    pub(super) fn words(&self) -> usize {
        self.slot_words() + if self.partitions.is_some() { 2 } else { 0 }
    }

    pub(super) fn bytes(&self) -> usize {
        self.partitions.as_ref().map_or(0, |partitions| partitions.values().len() * (128 + 4 * self.slots.count))
    }

    /// Updates `words` for one site. Returns the label of that move, or `None` if the demands rule the move out.
    pub(super) fn step(
        &mut self,
        changes: &SlotChanges,
        words: &mut [u16],
        label: u32,
        labels: &mut Labels,
    ) -> Option<u32> {
        let (slots, number) = words.split_at_mut(self.slot_words());
        let mut update = self.move_plugs(changes, &mut Occupancy(slots));
        for changes in &changes.further {
            update.append(self.move_plugs(changes, &mut Occupancy(slots)));
        }
        let Some(partitions) = &mut self.partitions else {
            // All updates that change nothing share one label.
            let identity = PartitionUpdate { plugs: update.plugs, ..PartitionUpdate::default() };
            let known = self.updating_labels.entry((label, if update.is_identity() { identity } else { update }));
            return Some(*known.or_insert_with_key(|(_, update)| {
                labels.number(Label { update: Some(Arc::new(update.clone())), ..labels[label].clone() })
            }));
        };
        if !update.is_identity() {
            let after = update.apply(&partitions[read_pair(number)], self.demands)?;
            number[..2].copy_from_slice(&pair(partitions.number(after)));
        }
        Some(label)
    }

    /// Empties the slots that a site takes and fills those that it gives. Returns what that does to the partition.
    fn move_plugs(
        &self,
        SlotChanges { changes, junction, .. }: &SlotChanges,
        occupancy: &mut Occupancy,
    ) -> PartitionUpdate {
        let mut update = PartitionUpdate {
            plugs: occupancy.before(self.slots.count as u16),
            splices: SmallVec::new(),
            is_member: junction.is_member,
            has_loop: junction.has_loop,
            further: Vec::new(),
        };
        // Plugs are counted as they were before the site, so `gained` is taken off for the slots that have changed.
        let (mut gained, mut follows_inner_slot) = (0, false);
        for &SlotChange { slot, is_emptied, given, visit } in changes {
            let (held, drops) = (occupancy.get(slot), visit == Some(Visit::Drop));
            let taken = if is_emptied || visit.is_some() { held } else { 0 };
            let given = match visit {
                Some(Visit::Keep) => held,
                Some(Visit::Toggle) => 1 - held,
                _ => given,
            };
            if taken + given == 0 && Some(slot) != junction.slot {
                continue;
            }
            let at = occupancy.before(slot).wrapping_sub_signed(gained);
            // A checkpoint ranks partitions in the order in which the distinct updates make them. So it is part of the
            // format which splices stay apart. Those at a seam do, and the site's own splice is kept even if it is
            // empty.
            match update.splices.last_mut() {
                Some(last) if follows_inner_slot && last.at + last.taken == at && last.drops == drops => {
                    (last.taken, last.given) = (last.taken + taken, last.given + given);
                }
                _ => update.splices.push(Splice { at, taken, given, drops }),
            }
            update.is_member |= taken > 0 && junction.is_member_if_reached;
            occupancy.set(slot, held - taken + given);
            gained += given as i16 - taken as i16;
            follows_inner_slot = usize::from(slot) >= self.slots.seams;
        }
        for slot in junction.moving.clone().rev() {
            occupancy.set(slot, if slot > junction.moving.start { occupancy.get(slot - 1) } else { 0 });
        }
        update
    }

    pub(super) fn accepts(&self, words: &[u16]) -> bool {
        // Where the last rows are alike they share a port, so the last port has states that still have plugs.
        let Some(partitions) = &self.partitions else {
            return words[..self.slot_words()].iter().all(|&word| word == 0);
        };
        self.demands.accepts(&partitions[read_pair(&words[self.slot_words()..])])
    }
}

/// A view of the words that say how many plugs each slot holds.
struct Occupancy<'a>(&'a mut [u16]);

impl Occupancy<'_> {
    /// Returns the word that has a slot's bits, and their shift in it.
    fn locate(slot: u16) -> (usize, usize) {
        (SLOT_BITS * usize::from(slot) / 16, SLOT_BITS * usize::from(slot) % 16)
    }

    /// The number of plugs in all earlier slots.
    fn before(&self, slot: u16) -> u16 {
        let (word, shift) = Self::locate(slot);
        let whole: u32 = self.0[..word].iter().map(|word| word.count_ones()).sum();
        (whole + self.0.get(word).map_or(0, |word| (word & ((1 << shift) - 1)).count_ones())) as u16
    }

    fn get(&self, slot: u16) -> u16 {
        let (word, shift) = Self::locate(slot);
        let bits = self.0[word] >> shift;
        (bits & 1) + (bits >> 1 & 1)
    }

    fn set(&mut self, slot: u16, plugs: u16) {
        let (word, shift) = Self::locate(slot);
        self.0[word] = self.0[word] & !(0b11 << shift) | ((1 << plugs) - 1) << shift;
    }
}
