//! The loop that runs a row of a [`BlockProgram`](super::BlockProgram). Each node pulls its terms, and is written by one thread.

use std::ops::Range;

use super::arena::Arena;
use super::blocks::{BlockNode, BlockRow, BlockTerm, blocks};
use super::effects::Effects;
use super::isa::{Isa, Loop};
use super::ranks::RankMap;
use crate::arith::{LANES, Semiring, Word};

/// The source of a term is prefetched this many terms before it is read.
const TERMS_AHEAD: usize = 8;

/// Runs some nodes of a row that has been checked against these tables. The arena must have the row's slots. The nodes
/// must be of one stage, and other threads may run only other nodes of that stage meanwhile.
pub(super) struct BlockLoop<'a, R: Semiring> {
    pub(super) effects: &'a Effects<R>,
    pub(super) row: &'a BlockRow,
    pub(super) tables: &'a [RankMap],
    pub(super) nodes: Range<usize>,
    pub(super) arena: Arena<R::Word>,
}

impl<R: Semiring> Loop for BlockLoop<'_, R> {
    #[inline(always)]
    unsafe fn run<I: Isa>(self) {
        let is_plain = self.arena.stride == 1 && self.row.labels == 1;
        for index in self.nodes.clone() {
            let (node, straight, mapped) = self.row.node(index);
            let ahead = node.terms as usize + TERMS_AHEAD;
            for later in self.row.terms.get(ahead..ahead + straight.len() + mapped.len()).unwrap_or_default() {
                (0..2 * R::Word::PARTS)
                    .for_each(|line| I::prefetch(self.start(later.slot).cast::<u32>().wrapping_add(line * LANES)));
            }
            if let Some(later) = self.row.nodes.get(index + TERMS_AHEAD / 2) {
                (0..2 * R::Word::PARTS)
                    .for_each(|line| I::prefetch(self.start(later.slot).cast::<u32>().wrapping_add(line * LANES)));
            }
            // SAFETY: passed on to the caller.
            unsafe {
                match self.arena.stride {
                    1 if is_plain => self.words::<I, true>(node, straight, mapped),
                    1 => self.words::<I, false>(node, straight, mapped),
                    _ => self.grades::<I>(node, straight, mapped),
                }
            }
        }
    }
}

/// The unsafe methods require what [`Loop::run`] requires, and take a node of the row with its terms.
impl<R: Semiring> BlockLoop<'_, R> {
    #[inline(always)]
    fn start(&self, slot: u32) -> *mut R::Word {
        self.arena.words.0.wrapping_add(slot as usize * LANES * self.arena.stride)
    }

    #[inline(always)]
    fn pairs(&self, term: &BlockTerm) -> &[[u32; 2]] {
        self.tables[term.table as usize].pairs().unwrap_or_default()
    }

    /// Computes a node whose states are one word each, so that a register holds several. `PLAIN` says that no term has
    /// a label.
    #[inline(always)]
    unsafe fn words<I: Isa, const PLAIN: bool>(&self, node: BlockNode, straight: &[BlockTerm], mapped: &[BlockTerm]) {
        let (semiring, target) = (&self.effects.semiring, self.start(node.slot));
        // A term whose label shifts it leaves the only lane, and so adds nothing.
        let factor = |term: &BlockTerm| match (!PLAIN).then(|| &self.effects.by_label[term.label as usize]) {
            Some(effect) => (effect.shift == 0).then_some(effect.factor.as_ref()),
            None => Some(None),
        };
        // SAFETY: nodes are whole blocks within the arena, a straight term is as long as its node, and a table's ranks
        // lie within both.
        unsafe {
            for lane in (0..blocks(node.states) * R::Word::PARTS).map(|register| register * LANES) {
                let mut sum = I::zero();
                for term in straight {
                    let Some(factor) = factor(term) else { continue };
                    let words = I::load(self.start(term.slot).cast::<u32>().add(lane));
                    sum = semiring.add_all(
                        sum,
                        if let Some(factor) = factor { semiring.scale_all(words, factor) } else { words },
                    );
                }
                sum.store(target.cast::<u32>().add(lane));
            }
            for term in mapped {
                let (source, Some(factor)) = (self.start(term.slot), factor(term)) else { continue };
                for &[from, to] in self.pairs(term) {
                    let (word, sum) = (*source.add(from as usize), target.add(to as usize));
                    *sum = semiring.add(0, *sum, factor.map_or(word, |factor| semiring.scale(0, word, factor)));
                }
            }
        }
    }

    /// Computes a node whose states are whole registers of grades.
    #[inline(always)]
    unsafe fn grades<I: Isa>(&self, node: BlockNode, straight: &[BlockTerm], mapped: &[BlockTerm]) {
        let (semiring, parts) = (&self.effects.semiring, R::Word::PARTS);
        let state =
            |slot: u32, rank: u32| self.start(slot).wrapping_add(rank as usize * self.arena.stride).cast::<u32>();
        // SAFETY: nodes are whole blocks within the arena, ranks lie within them, and the registers lie within a state.
        unsafe {
            for rank in 0..(blocks(node.states) * LANES) as u32 {
                for register in self.arena.registers.clone() {
                    I::zero().store(state(node.slot, rank).add(register * LANES));
                }
            }
            for (number, term) in straight.iter().chain(mapped).enumerate() {
                let effect = &self.effects.by_label[term.label as usize];
                let pairs = (number >= straight.len()).then(|| self.pairs(term));
                for index in 0..pairs.map_or(node.states as usize, <[_]>::len) {
                    let [from, to] = pairs.map_or([index as u32; 2], |pairs| pairs[index]);
                    for lane in self.arena.registers.clone().map(|register| register * LANES) {
                        let [mut words] =
                            I::load_shifted::<1>(state(term.slot, from).add(lane), lane, effect.shift * parts);
                        if let Some(factor) = &effect.factor {
                            words = semiring.scale_all(words, factor);
                        }
                        let sum = state(node.slot, to).add(lane);
                        semiring.add_all(I::load(sum), words).store(sum);
                    }
                }
            }
        }
    }
}
