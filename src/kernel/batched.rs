//! A small program that runs over a large vector, one batch of states at a time, and the checks that make that safe.

use std::ops::Range;

use super::addresses::{Address, AddressBlock, AddressTable, Addresses, BATCH, SOURCE, TARGET};
use super::program::Program;

/// What the lanes of a slot are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlotLanes {
    /// The states of one prefix, with up to [`BATCH`] successive suffixes.
    Suffixes,
    /// The states of up to [`BATCH`] prefixes. It is for addresses that have one state each.
    Prefixes,
    /// The grades of one state.
    Grades,
}

/// One run of the small program.
#[derive(Clone)]
pub(crate) struct Batch {
    /// Its prefixes in the dealt tables. There are several only if the lanes are prefixes.
    pub(crate) prefixes: Range<usize>,
    /// Its first suffix, which is its only one unless the lanes are suffixes.
    pub(crate) suffix: usize,
    pub(crate) variant: usize,
    /// Whether each of its prefixes has an address for every input that the variant reads, so that none need be cleared.
    pub(crate) fills_inputs: bool,
}

/// The small program, compiled for each kind of batch.
pub(crate) struct Variants {
    /// The inputs of each stand in its first slots, but its outputs may stand anywhere.
    pub(crate) programs: Vec<Program>,
    /// For the [`SOURCE`] and the [`TARGET`], the slot of each address of the dealt tables.
    pub(crate) slots: [Vec<u32>; 2],
}

/// A division of all states into batches, not yet checked.
pub(crate) struct Deal {
    pub(crate) lanes: SlotLanes,
    /// Here each prefix stands once for every batch that it is in, with only the addresses that have states in that batch.
    pub(crate) tables: [AddressTable; 2],
    /// For each prefix of these tables, its number in the whole ones.
    pub(crate) origins: Vec<usize>,
    pub(crate) batches: Vec<Batch>,
}

/// A deal that has passed the checks of [`BatchedProgram::new`], on which the safety of its loop rests.
pub(crate) struct BatchedProgram {
    pub(super) lanes: SlotLanes,
    /// The dealt tables, and the suffixes.
    pub(super) addresses: Addresses,
    pub(super) batches: Vec<Batch>,
    pub(super) variants: Variants,
    /// The slots of the arena that all variants fit in.
    slots: usize,
    /// The states that the source and the target must have room for.
    pub(super) states: [usize; 2],
}

impl BatchedProgram {
    /// Checks that the batches stay within the program and write disjoint states. It takes time in proportion to the
    /// size of the tables, but for one sort of their blocks, and looks at no single state.
    ///
    /// The proof has three steps. No two addresses of a whole table share a state. A dealt prefix has only addresses of
    /// its origin. And no two batches have the same origin with the same suffix.
    ///
    /// # Panics
    /// If a step of that proof fails, or if an address has no slot.
    pub(crate) fn new(whole: Addresses, Deal { lanes, tables, origins, batches }: Deal, variants: Variants) -> Self {
        let states = [SOURCE, TARGET].map(|end| {
            check_part(&tables[end], &whole.tables[end], &origins);
            whole.tables[end].check(&whole.suffixes)
        });

        assert!(lanes != SlotLanes::Prefixes || whole.suffixes.is_trivial(), "the lanes must be the suffixes");
        let (most_prefixes, mut previous) = (if lanes == SlotLanes::Prefixes { BATCH } else { 1 }, None);
        for Batch { prefixes, suffix, .. } in &batches {
            let is_aligned = lanes == SlotLanes::Grades || suffix.is_multiple_of(BATCH);
            assert!(is_aligned && (1..=most_prefixes).contains(&prefixes.len()), "a batch does not fit the lanes");
            for &origin in &origins[prefixes.clone()] {
                assert!(previous.replace((origin, *suffix)) < Some((origin, *suffix)), "two batches may share a state");
            }
        }
        let addresses = Addresses { tables, suffixes: whole.suffixes };
        Self { lanes, slots: variants.check(&addresses), addresses, batches, variants, states }
    }

    /// Returns the same batches with the source and the target exchanged, to be run by other variants. The proof of
    /// [`Self::new`] holds for both ends alike.
    ///
    /// # Panics
    /// If an address has no slot.
    pub(crate) fn transposed(&self, variants: Variants) -> Self {
        let (mut addresses, mut states) = (self.addresses.clone(), self.states);
        addresses.tables.reverse();
        states.reverse();
        let (lanes, batches) = (self.lanes, self.batches.clone());
        Self { lanes, slots: variants.check(&addresses), addresses, batches, variants, states }
    }

    /// Returns the number of the source's states that some batch reads. The others lead nowhere.
    pub(crate) fn states_read(&self) -> usize {
        let (table, mut states) = (&self.addresses.tables[SOURCE], 0);
        for batch in &self.batches {
            let masks = self.addresses.suffixes.masks(batch.suffix);
            let lanes = if self.lanes == SlotLanes::Grades { 1 << (batch.suffix % BATCH) } else { u32::MAX };
            let members = |address: &Address| (masks[address.suffix_set as usize].mask & lanes).count_ones() as usize;
            for block in batch.prefixes.clone().flat_map(|prefix| table.prefix(prefix)) {
                let addresses = table.addresses(block.list);
                states += match self.lanes {
                    SlotLanes::Prefixes => addresses.len(),
                    _ => addresses.iter().map(members).sum(),
                };
            }
        }
        states
    }

    pub(crate) fn slots(&self) -> usize {
        self.slots
    }

    pub(crate) fn bytes(&self) -> usize {
        let Variants { programs, slots } = &self.variants;
        let variants =
            programs.iter().map(Program::bytes).sum::<usize>() + 4 * (slots[SOURCE].len() + slots[TARGET].len());
        variants + size_of_val(self.batches.as_slice()) + self.addresses.bytes()
    }
}

impl Variants {
    /// Checks that each dealt address has a slot. Returns the size of an arena that has those slots and the programs'.
    fn check(&self, dealt: &Addresses) -> usize {
        let mut ends = dealt.tables.iter().zip(&self.slots);
        assert!(ends.all(|(table, slots)| table.listed_slots() <= slots.len()), "an address has no slot");
        let listed = self.slots.iter().flatten().max().map_or(1, |&slot| slot as usize + 1);
        self.programs.iter().map(|program| program.size().slots).fold(listed, usize::max)
    }
}

/// Checks that each prefix of `dealt` has the blocks of its origin in `whole`, each with a subsequence of the origin's list.
fn check_part(dealt: &AddressTable, whole: &AddressTable, origins: &[usize]) {
    // For each dealt list, the whole one that it was last found to be a part of.
    let mut parents = vec![None; dealt.lists.len()];
    let mut is_part = |(part, block): (&AddressBlock, &AddressBlock)| {
        let is_known = parents[part.list as usize].replace(block.list) == Some(block.list);
        let mut rest = whole.addresses(block.list).iter();
        part.base == block.base
            && (is_known || dealt.addresses(part.list).iter().all(|address| rest.any(|other| other == address)))
    };
    for (prefix, &origin) in origins.iter().enumerate() {
        let (parts, blocks) = (dealt.prefix(prefix), whole.prefix(origin));
        assert!(
            parts.len() == blocks.len() && parts.iter().zip(blocks).all(&mut is_part),
            "a batch has foreign addresses"
        );
    }
}
