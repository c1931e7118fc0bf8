//! Tables that say where a small graph's inputs and outputs lie in a large vector.

use itertools::Itertools;

/// The suffixes, or the contexts, that are the lanes of one run of a small graph.
pub(crate) const BATCH: usize = 32;

/// A slot's states: those of a tail's suffixes, in order from `offset` on.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct Place {
    pub(crate) offset: usize,
    pub(crate) slot: u32,
    pub(crate) tail: u32,
}

/// A list of places, moved by `base` in the vector and by `slot` in the graph.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct Block {
    pub(crate) base: usize,
    pub(crate) slot: u32,
    pub(crate) list: u32,
}

#[derive(Hash)]
pub(super) struct List {
    /// By ascending slot and offset.
    pub(super) places: Vec<Place>,
    /// The distinct ones.
    pub(super) tails: Vec<u32>,
}

/// One vector, context by context. A context's blocks ascend by slot. No two places of a side share a state.
#[derive(Default, Hash)]
pub(crate) struct Side {
    pub(super) lists: Vec<List>,
    blocks: Vec<Block>,
    ends: Vec<usize>,
}

impl Side {
    pub(crate) fn add_list(&mut self, places: Vec<Place>) -> u32 {
        let mut seen = Vec::new();
        let is_new = |&tail: &u32| {
            seen.resize(seen.len().max(tail as usize + 1), false);
            !std::mem::replace(&mut seen[tail as usize], true)
        };
        self.lists.push(List { tails: places.iter().map(|place| place.tail).filter(is_new).collect(), places });
        self.lists.len() as u32 - 1
    }

    pub(crate) fn add_context(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.blocks.extend(blocks);
        self.ends.push(self.blocks.len());
    }

    pub(crate) fn contexts(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn context(&self, context: usize) -> &[Block] {
        &self.blocks[context.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[context]]
    }

    /// `order` has each context once.
    pub(crate) fn reorder(&mut self, order: &[usize]) {
        let mut sorted = Self { lists: std::mem::take(&mut self.lists), ..Self::default() };
        order.iter().for_each(|&context| sorted.add_context(self.context(context).iter().copied()));
        *self = sorted;
    }

    pub(crate) fn bytes(&self) -> usize {
        self.lists.iter().map(|list| 2 * size_of_val(list.places.as_slice())).sum::<usize>()
            + size_of_val(self.blocks.as_slice())
            + size_of_val(self.ends.as_slice())
    }

    /// How many states and how many slots its places reach over.
    ///
    /// # Panics
    /// If a list or a tail does not exist, or slots do not ascend.
    pub(super) fn extent(&self, suffixes: &Suffixes) -> (usize, usize) {
        let extent = |list: &List| {
            assert!(
                list.places
                    .iter()
                    .tuple_windows()
                    .all(|(a, b)| a.slot < b.slot && a.offset + suffixes.sizes[a.tail as usize] == b.offset)
            );
            list.places
                .last()
                .map_or((0, 0), |last| (last.offset + suffixes.sizes[last.tail as usize], last.slot as usize + 1))
        };
        let extents = self.lists.iter().map(extent).collect_vec();
        let ends = self.blocks.iter().map(|block| {
            (block.base + extents[block.list as usize].0, block.slot as usize + extents[block.list as usize].1)
        });
        ends.fold((0, 0), |all, end| (all.0.max(end.0), all.1.max(end.1)))
    }
}

/// Which of [`BATCH`] suffixes a tail has, and how many it has before them.
#[derive(Debug, Clone, Copy, Hash)]
pub(super) struct Members {
    pub(super) mask: u32,
    pub(super) before: usize,
}

/// All suffixes in order, and the subset of each tail. A tail's members of a batch are next to each other in the vector.
#[derive(Hash)]
pub(crate) struct Suffixes {
    pub(super) count: usize,
    /// By batch, then by tail.
    members: Vec<Members>,
    pub(super) sizes: Vec<usize>,
}

impl Suffixes {
    /// Each tail is a bit for each suffix.
    pub(crate) fn new(count: usize, tails: &[impl AsRef<[u32]>]) -> Self {
        let (mut members, mut sizes) = (Vec::with_capacity(count.div_ceil(BATCH) * tails.len()), vec![0; tails.len()]);
        for batch in 0..count.div_ceil(BATCH) {
            for (tail, size) in tails.iter().zip(&mut sizes) {
                let mask = tail.as_ref()[batch];
                members.push(Members { mask, before: *size });
                *size += mask.count_ones() as usize;
            }
        }
        Self { count, members, sizes }
    }

    /// By tail.
    #[inline]
    pub(super) fn batch(&self, batch: usize) -> &[Members] {
        &self.members[batch * self.sizes.len()..][..self.sizes.len()]
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.members.as_slice())
    }
}
