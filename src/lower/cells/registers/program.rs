//! A [`StepProgram`] takes a batch of packed states past one cell.
//!
//! Each of its operations is a short loop over the whole batch, so that interpreting the program costs little for each
//! state. This is vectorised execution (Boncz, Zukowski and Nes, "MonetDB/X100: hyper-pipelining query execution",
//! 2005).

use std::sync::Arc;

use itertools::izip;

use super::partition::{PackedJunction, PackedPartition};
use super::pieces::{PieceBatch, PieceStep};
use super::table::{PAGE, Table};
use super::totals::TotalUpdate;
use crate::error::Result;
use crate::lower::cells::condition::Condition;
use crate::lower::cells::field::Field;
use crate::lower::label::Pick;

/// With no more ways than this, testing each is quicker than finding the bits that are set.
const FEW_WAYS: usize = 4;

/// Copies the bits under `mask` from one word of a state to a word of the next state, rotated to the left.
pub(super) struct BitMove {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) mask: u64,
    pub(super) rotation: u32,
}

/// The update of a total that has no table, and is computed for each successor instead.
pub(super) struct Addition {
    pub(super) update: TotalUpdate,
    pub(super) before: Field,
    pub(super) after: Field,
    /// The output that has the amount to add.
    pub(super) output: usize,
}

/// What a step does to the plugs.
pub(super) struct PlugStep {
    pub(super) partition: Arc<PackedPartition>,
    /// The junction of each way. There are none in the last step, which only accepts.
    pub(super) junctions: Option<Vec<PackedJunction>>,
}

/// The output that has what a step adds to a weighted grade, with bounds on that.
#[derive(Clone, Copy)]
pub(crate) struct WeightedOutput {
    pub(crate) output: usize,
    pub(crate) least: i64,
    pub(crate) most: i64,
}

/// The program of one step. It computes several *outputs* for each successor: the words of the next state, then the
/// score if there is one, then what each weighted grade gains, and then the amounts for the additions and for the pieces.
pub(crate) struct StepProgram {
    /// The number of words in a state, before the step and after it.
    pub(crate) words: (usize, usize),
    /// The pick of each way. They are `None` in the last step, which reads no cell.
    pub(crate) picks: Vec<Option<Pick>>,
    pub(crate) weighted: Vec<WeightedOutput>,
    pub(super) outputs: usize,
    /// The first output that is an amount.
    pub(super) first_amount: usize,
    pub(super) moves: Vec<BitMove>,
    pub(super) tables: Vec<Table>,
    /// The registers of bans that may come to forbid all `letters` of their cell, which leaves the state no future.
    /// Each entry has a word, and a mask with the lowest bit of each such register in it.
    pub(super) clashes: Vec<(usize, u64)>,
    pub(super) letters: usize,
    pub(super) additions: Vec<Addition>,
    pub(super) conditions: Arc<[Condition]>,
    pub(super) plugs: Option<PlugStep>,
    pub(super) pieces: Vec<PieceStep>,
}

/// The successors of a batch of states, as parallel lists.
#[derive(Default)]
pub(crate) struct Successors {
    /// For each successor, the index of its state in the batch.
    pub(crate) sources: Vec<u32>,
    /// For each successor, the way that leads to it.
    pub(crate) ways: Vec<u32>,
    /// For each output of the program, its value for each successor.
    pub(crate) outputs: Vec<Vec<u64>>,
}

/// The buffers in which one thread runs programs.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The batch, and what the bit moves make of it. Both are indexed by word and then by state.
    states: Vec<Vec<u64>>,
    moved: Vec<Vec<u64>>,
    /// For each state, the mask of the ways in the current page that it can take.
    allowed: Vec<u64>,
    successors: Successors,
    is_kept: Vec<bool>,
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

impl PlugStep {
    /// Updates the plugs of each successor that is still kept. `words` is a buffer for the plugs of one state.
    #[inline(always)]
    fn apply(&self, words: &mut [u64], states: &[Vec<u64>], successors: &mut Successors, is_kept: &mut [bool]) {
        let Successors { sources, ways, outputs } = successors;
        let (states, outputs) = (&states[..words.len()], &mut outputs[..words.len()]);
        let mut touched = vec![0; self.junctions.iter().flatten().map(PackedJunction::room).max().unwrap_or(0)];
        for (index, is_kept) in is_kept.iter_mut().enumerate().filter(|(_, is_kept)| **is_kept) {
            words.iter_mut().zip(states).for_each(|(word, list)| *word = list[sources[index] as usize]);
            let Some(junctions) = &self.junctions else {
                *is_kept = self.partition.accepts(words);
                continue;
            };
            *is_kept = self.partition.step(&junctions[ways[index] as usize], words, &mut touched);
            words.iter().zip(&mut *outputs).for_each(|(&word, list)| list[index] = word);
        }
    }
}

impl StepProgram {
    /// The most states that a batch should have. The successors of one page of ways then fit in about half a megabyte.
    pub(crate) fn batch(&self) -> usize {
        ((1 << 16) / (self.picks.len().clamp(1, PAGE) * (self.outputs + 1))).clamp(1, 512)
    }

    pub(super) fn bytes(&self) -> usize {
        500 + 32 * (self.moves.len() + self.picks.len()) + self.tables.iter().map(Table::bytes).sum::<usize>()
    }

    /// Calls `each` on the successors of a batch, once for each page of ways. `records` has `stride` words for each
    /// state, of which the state itself comes first.
    pub(crate) fn run(
        &self,
        records: &[u64],
        stride: usize,
        scratch: &mut Scratch,
        each: &mut dyn FnMut(&Successors) -> Result<()>,
    ) -> Result<()> {
        let Scratch { states, moved, successors, .. } = scratch;
        for (lists, needed) in
            [(&mut *states, self.words.0), (moved, self.words.1), (&mut successors.outputs, self.outputs)]
        {
            lists.resize_with(needed.max(lists.len()), Vec::new);
        }
        for (word, list) in states[..self.words.0].iter_mut().enumerate() {
            refill(list, records.chunks_exact(stride).map(|record| record[word]));
        }
        let count = states[0].len();
        scratch.moved[..self.words.1].iter_mut().for_each(|list| refill(list, std::iter::repeat_n(0, count)));
        for &BitMove { from, to, mask, rotation } in &self.moves {
            for (next, state) in scratch.moved[to].iter_mut().zip(&scratch.states[from]) {
                *next |= (state & mask).rotate_left(rotation);
            }
        }
        for page in 0..self.picks.len().div_ceil(PAGE) {
            self.list_ways(page, scratch);
            self.look_up(scratch);
            if !self.clashes.is_empty() || !self.additions.is_empty() || self.plugs.is_some() || !self.pieces.is_empty()
            {
                self.finish(scratch)?;
            }
            each(&scratch.successors)?;
        }
        Ok(())
    }

    /// Lists each pair of a state and a way of one page that all the tables allow.
    fn list_ways(&self, page: usize, Scratch { states, allowed, successors, .. }: &mut Scratch) {
        let (first, count) = ((page * PAGE) as u32, (self.picks.len() - page * PAGE).min(PAGE));
        refill(allowed, std::iter::repeat_n(u64::MAX >> (PAGE - count), states[0].len()));
        for table in self.tables.iter().filter(|table| !table.allowed.is_empty()) {
            let (field, masks) = (table.field, &table.allowed[page << table.field.bits..]);
            for (allowed, &word) in allowed.iter_mut().zip(&states[field.word]) {
                *allowed &= masks[field.read(word) as usize];
            }
        }
        let Successors { sources, ways, .. } = successors;
        sources.clear();
        ways.clear();
        if count > FEW_WAYS {
            for (source, mut mask) in (0..).zip(allowed.iter().copied()) {
                while mask != 0 {
                    sources.push(source);
                    ways.push(first + mask.trailing_zeros());
                    mask &= mask - 1;
                }
            }
            return;
        }
        // Every candidate is written, and only those that are allowed are kept. That leaves no branch to mispredict.
        sources.resize(count * allowed.len(), 0);
        let (mut listed, slots) = (0, sources.as_mut_slice());
        for way in 0..count as u32 {
            for (source, mask) in (0..).zip(&*allowed) {
                slots[listed] = source;
                listed += (mask >> way & 1) as usize;
            }
            ways.resize(listed, first + way);
        }
        sources.truncate(listed);
    }

    /// Computes the outputs of the listed successors from the bit moves and the tables.
    fn look_up(&self, Scratch { states, moved, successors, .. }: &mut Scratch) {
        let Successors { sources, ways, outputs } = successors;
        for (output, list) in outputs[..self.outputs].iter_mut().enumerate() {
            match moved[..self.words.1].get(output) {
                Some(moved) => refill(list, sources.iter().map(|&source| moved[source as usize])),
                None => refill(list, std::iter::repeat_n(0, sources.len())),
            }
        }
        for table in &self.tables {
            let (field, words, class_of) = (table.field, &*states[table.field.word], &*table.class_of);
            for (output, entries) in &table.written {
                let entry = |(&source, &way): (&u32, &u32)| {
                    entries
                        [(class_of[way as usize] as usize) << field.bits | field.read(words[source as usize]) as usize]
                };
                let pairs = outputs[*output].iter_mut().zip(sources.iter().zip(&*ways).map(entry));
                if *output < self.words.1 {
                    pairs.for_each(|(word, bits)| *word |= bits);
                } else {
                    pairs.for_each(|(total, amount)| *total = total.wrapping_add(amount));
                }
            }
        }
    }

    /// Applies the clashes, the pieces, the additions and the plugs, which have no tables. Drops the successors that fail any of
    /// them.
    fn finish(&self, Scratch { states, successors, is_kept, .. }: &mut Scratch) -> Result<()> {
        let Successors { sources, ways, outputs } = successors;
        refill(is_kept, std::iter::repeat_n(true, sources.len()));
        for &(word, lowest) in &self.clashes {
            // Adding 1 to the low bits of a register carries into its top bit only if they are all set.
            let top = lowest << (self.letters - 1);
            for (is_kept, &word) in is_kept.iter_mut().zip(&outputs[word]) {
                *is_kept &= ((word & (top - lowest)) + lowest) & word & top == 0;
            }
        }
        for pieces in &self.pieces {
            pieces.apply(PieceBatch { states, sources, ways, outputs, is_kept })?;
        }
        for Addition { update, before, after, output } in &self.additions {
            let [words, amounts] = outputs.get_disjoint_mut([after.word, *output]).expect("amounts follow the words");
            for (is_kept, word, &amount, &source) in izip!(&mut *is_kept, words, &*amounts, &*sources) {
                let contents = before.read(states[before.word][source as usize]);
                match if *is_kept { update.apply(contents, amount as i64, &self.conditions)? } else { None } {
                    Some(contents) => *word |= contents << after.shift,
                    None => *is_kept = false,
                }
            }
        }
        match &self.plugs {
            // If the length is a constant, the compiler keeps the one word in a machine register.
            Some(plugs) if plugs.partition.words == 1 => plugs.apply(&mut [0], states, successors, is_kept),
            Some(plugs) => plugs.apply(&mut vec![0; plugs.partition.words], states, successors, is_kept),
            None => {}
        }
        let Successors { sources, ways, outputs } = successors;
        if is_kept.contains(&false) {
            [sources, ways].into_iter().for_each(|list| keep(list, is_kept));
            outputs[..self.first_amount].iter_mut().for_each(|list| keep(list, is_kept));
        }
        Ok(())
    }
}

/// Does what [`Vec::retain`] does, without a branch.
fn keep<T: Copy>(list: &mut Vec<T>, is_kept: &[bool]) {
    let (mut kept, items) = (0, list.as_mut_slice());
    for (index, &is_kept) in is_kept.iter().enumerate() {
        items[kept] = items[index];
        kept += usize::from(is_kept);
    }
    list.truncate(kept);
}
