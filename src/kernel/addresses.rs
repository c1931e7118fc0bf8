//! Tables that say where the inputs and outputs of a small program lie in a large vector.
//!
//! A state of the vector is a prefix, a window and a suffix. What the window shows chooses the program's slot.
//! The states that differ only in their suffix stand next to each other, in the order of all suffixes.

use std::ops::Range;

use itertools::Itertools;

/// So many suffixes, or prefixes, are the lanes of one run of a small program.
pub(crate) const BATCH: usize = 32;

/// In an array of two things, the index of the one for the vector that is read, and of the one for the vector that is written.
pub(crate) const SOURCE: usize = 0;
pub(crate) const TARGET: usize = 1;

/// The states of one slot: one for each suffix of a set, from `offset` on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) offset: usize,
    /// The number of what the window shows, counted from the block's first.
    pub(crate) slot: u32,
    pub(crate) suffix_set: u32,
}

/// A list of addresses, moved by `base` in the vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct AddressBlock {
    pub(crate) base: usize,
    /// In a whole table, the number of its first state in the window. In a dealt one, the index from which the variants
    /// list the slots of its addresses.
    pub(crate) slot: u32,
    pub(crate) list: u32,
}

#[derive(Clone, Hash)]
pub(crate) struct AddressList {
    pub(crate) addresses: Vec<Address>,
    /// The distinct sets of suffixes that the addresses have.
    pub(crate) suffix_sets: Vec<u32>,
}

/// The addresses in one vector, prefix by prefix. Many prefixes share each list.
#[derive(Clone, Default, Hash)]
pub(crate) struct AddressTable {
    pub(crate) lists: Vec<AddressList>,
    blocks: Vec<AddressBlock>,
    /// Where the blocks of each prefix end.
    ends: Vec<usize>,
}

impl AddressTable {
    /// Adds a list, and returns its number.
    pub(crate) fn add_list(&mut self, addresses: Vec<Address>) -> u32 {
        let mut seen = Vec::new();
        let is_new = |&set: &u32| {
            seen.resize(seen.len().max(set as usize + 1), false);
            !std::mem::replace(&mut seen[set as usize], true)
        };
        let suffix_sets = addresses.iter().map(|address| address.suffix_set).filter(is_new).collect();
        self.lists.push(AddressList { addresses, suffix_sets });
        self.lists.len() as u32 - 1
    }

    pub(crate) fn add_prefix(&mut self, blocks: &[AddressBlock]) {
        self.blocks.extend_from_slice(blocks);
        self.ends.push(self.blocks.len());
    }

    pub(crate) fn prefixes(&self) -> usize {
        self.ends.len()
    }

    /// Returns the blocks of a prefix.
    #[inline]
    pub(crate) fn prefix(&self, prefix: usize) -> &[AddressBlock] {
        &self.blocks[self.blocks_of(prefix)]
    }

    pub(crate) fn prefix_mut(&mut self, prefix: usize) -> &mut [AddressBlock] {
        let blocks = self.blocks_of(prefix);
        &mut self.blocks[blocks]
    }

    #[inline]
    fn blocks_of(&self, prefix: usize) -> Range<usize> {
        prefix.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[prefix]
    }

    #[inline]
    pub(crate) fn addresses(&self, list: u32) -> &[Address] {
        &self.lists[list as usize].addresses
    }

    pub(crate) fn bytes(&self) -> usize {
        self.lists.iter().map(|list| 2 * size_of_val(list.addresses.as_slice())).sum::<usize>()
            + size_of_val(self.blocks.as_slice())
            + size_of_val(self.ends.as_slice())
    }

    /// Returns the length of the shortest list of slots that has an entry for each address of a dealt table.
    pub(super) fn listed_slots(&self) -> usize {
        self.blocks.iter().map(|block| block.slot as usize + self.addresses(block.list).len()).max().unwrap_or(0)
    }

    /// Checks that no two addresses share a state. Returns the length of the shortest vector that holds them all.
    pub(super) fn check(&self, suffixes: &SuffixSets) -> usize {
        let end = |address: &Address| address.offset.strict_add(suffixes.sizes[address.suffix_set as usize]);
        for list in &self.lists {
            let is_gapless = list.addresses.array_windows().all(|[a, b]| end(a) == b.offset);
            assert!(is_gapless, "the addresses of a list do not follow each other");
        }
        // So each block is one span of states.
        let mut spans = Vec::with_capacity(self.blocks.len());
        for block in &self.blocks {
            if let Some((first, last)) = self.addresses(block.list).first().zip(self.addresses(block.list).last()) {
                spans.push((block.base.strict_add(first.offset), block.base.strict_add(end(last))));
            }
        }
        spans.sort_unstable();
        assert!(spans.iter().tuple_windows().all(|(a, b)| a.1 <= b.0), "two addresses share a state");
        spans.last().map_or(0, |&(_, end)| end)
    }
}

/// Which of [`BATCH`] successive suffixes a set has, and how many it has before them.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct SuffixMask {
    pub(crate) mask: u32,
    pub(super) before: usize,
}

/// Some subsets of all suffixes.
#[derive(Clone, Hash)]
pub(crate) struct SuffixSets {
    count: usize,
    /// They are ordered by batch, and then by set.
    masks: Vec<SuffixMask>,
    /// The number of suffixes in each set.
    sizes: Vec<usize>,
}

impl SuffixSets {
    /// Each set is given as one bit for each of `count` suffixes.
    pub(crate) fn new(count: usize, sets: &[impl AsRef<[u32]>]) -> Self {
        let (mut masks, mut sizes) = (Vec::with_capacity(count.div_ceil(BATCH) * sets.len()), vec![0; sets.len()]);
        for batch in 0..count.div_ceil(BATCH) {
            for (set, size) in sets.iter().zip(&mut sizes) {
                let mask = set.as_ref()[batch];
                masks.push(SuffixMask { mask, before: *size });
                *size += mask.count_ones() as usize;
            }
        }
        Self { count, masks, sizes }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Returns whether there is only one suffix, which every set has. Each address then has one state.
    pub(crate) fn is_trivial(&self) -> bool {
        self.count <= 1 && self.sizes.iter().all(|&size| size == 1)
    }

    /// Returns the mask of each set, for the batch that holds a suffix.
    #[inline]
    pub(crate) fn masks(&self, suffix: usize) -> &[SuffixMask] {
        &self.masks[suffix / BATCH * self.sizes.len()..][..self.sizes.len()]
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.masks.as_slice())
    }
}

/// The addresses of a small program's inputs and outputs.
#[derive(Clone, Hash)]
pub(crate) struct Addresses {
    /// The tables of the [`SOURCE`] and of the [`TARGET`], with the same prefixes.
    pub(crate) tables: [AddressTable; 2],
    pub(crate) suffixes: SuffixSets,
}

impl Addresses {
    pub(crate) fn bytes(&self) -> usize {
        self.tables[SOURCE].bytes() + self.tables[TARGET].bytes() + self.suffixes.bytes()
    }
}
