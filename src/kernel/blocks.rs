//! Rows in which each node stands for many states, and each term takes all states of a node through a table of ranks.
//!
//! A slot of the arena is a block of [`LANES`] states, and a node takes successive slots.
//! What a node leaves over of its last block means nothing.

use std::ops::Range;

use super::ranks::RankMap;
use crate::arith::LANES;

/// Returns the number of slots that so many states take.
pub(crate) fn blocks(states: u32) -> usize {
    (states as usize).div_ceil(LANES)
}

#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct BlockNode {
    pub(crate) slot: u32,
    pub(crate) states: u32,
    /// The index of its first term. The first terms are straight: they keep every rank, and so need no table.
    pub(crate) terms: u32,
    /// The index of its first term that has a table. Those end where the next node's terms start.
    pub(crate) mapped: u32,
}

#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct BlockTerm {
    pub(crate) slot: u32,
    pub(crate) table: u32,
    pub(crate) label: u32,
}

/// One row, not yet checked. Its inputs stand at the start of the arena, one node after another.
#[derive(Clone, Default, Hash)]
pub(crate) struct BlockRow {
    /// One more node at the end says where the terms stop.
    pub(crate) nodes: Vec<BlockNode>,
    pub(crate) terms: Vec<BlockTerm>,
    /// The nodes of each stage.
    pub(crate) stages: Vec<Range<usize>>,
    /// Every label is below this.
    pub(crate) labels: usize,
    /// Every table's number is below this.
    pub(crate) tables: usize,
    pub(crate) slots: usize,
    /// Where the outputs stand afterwards, counted in states.
    pub(crate) outputs: Range<usize>,
    /// The additions for each lane.
    pub(crate) work: usize,
}

impl BlockRow {
    /// Returns a node, its straight terms, and its terms with tables.
    #[inline(always)]
    pub(crate) fn node(&self, index: usize) -> (BlockNode, &[BlockTerm], &[BlockTerm]) {
        let (node, end) = (self.nodes[index], self.nodes[index + 1].terms as usize);
        (node, &self.terms[node.terms as usize..node.mapped as usize], &self.terms[node.mapped as usize..end])
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice()) + size_of_val(self.terms.as_slice())
    }

    fn check(&self, tables: &[RankMap]) {
        // A bit for each slot says whether the stage in hand writes it.
        let mut written = vec![0u64; self.slots.div_ceil(64)];
        let bits = |slot: u32, states: u32| {
            let (start, end) = (slot as usize, slot as usize + blocks(states));
            assert!(end <= self.slots, "a node lies outside the arena");
            let mask = move |word: usize| {
                u64::MAX << start.saturating_sub(64 * word) & u64::MAX >> (64 * word + 64).saturating_sub(end)
            };
            (start / 64..end.div_ceil(64)).map(move |word| (word, mask(word)))
        };
        for stage in &self.stages {
            let writes = || self.nodes[stage.clone()].iter().flat_map(|node| bits(node.slot, node.states));
            for (word, mask) in writes() {
                assert!(written[word] & mask == 0, "a stage writes a slot twice");
                written[word] |= mask;
            }
            let check_term = |term: &BlockTerm, states: u32| {
                assert!((term.label as usize) < self.labels, "a label is out of range");
                let is_apart = bits(term.slot, states).all(|(word, mask)| written[word] & mask == 0);
                assert!(is_apart, "a stage reads a slot that it writes");
            };
            for (node, straight, mapped) in stage.clone().map(|index| self.node(index)) {
                straight.iter().for_each(|term| check_term(term, node.states));
                for term in mapped {
                    let table = tables.get(term.table as usize).filter(|table| table.targets() == node.states);
                    check_term(term, table.expect("a table does not fit its node").sources());
                }
            }
            writes().for_each(|(word, _)| written[word] = 0);
        }
    }
}

/// Rows that have been checked against the tables that are kept with them. The safety of their loop rests on that.
#[derive(Hash)]
pub(crate) struct BlockProgram {
    rows: Vec<BlockRow>,
    tables: Vec<RankMap>,
}

impl BlockProgram {
    /// Checks the rows, with about one step for each term and for every 1024 of its states.
    ///
    /// # Panics
    /// If a node or a term lies outside the arena, a label is out of range, or a table does not lead to the states of its node.
    /// Also if a stage writes a slot twice, or both writes and reads one.
    pub(crate) fn new(rows: Vec<BlockRow>, tables: Vec<RankMap>) -> Self {
        rows.iter().for_each(|row| row.check(&tables));
        Self { rows, tables }
    }

    pub(crate) fn rows(&self) -> &[BlockRow] {
        &self.rows
    }

    pub(crate) fn tables(&self) -> &[RankMap] {
        &self.tables
    }
}
