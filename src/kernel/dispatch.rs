//! The safe entrance to the loops, and the boundary behind which the type of a semiring is known.
//!
//! Each loop is compiled for every semiring and every instruction set. All other code sees a semiring only as a
//! trait object, and so is compiled once for each type of word. A call through that object does a whole row or stage.

use std::ops::Range;

use dashu_int::UBig;

use super::arena::Arena;
use super::block_loop::BlockLoop;
use super::blocks::{BlockProgram, BlockRow};
use super::combine::{Combination, combination};
use super::effects::{Effect, Effects};
use super::processor::Processor;
use super::program::{NodeGroup, Program};
use super::program_loop::ProgramLoop;
use super::shuffles::Shuffles;
use crate::arith::{Keyed, LANES, Real, Semiring, Word};
use crate::platform::Threads;

/// A stage of a [`Program`] with fewer additions of chunks than this is not worth waking other threads for.
const SHARED_STAGE: usize = 1 << 14;

/// Nor is a row of a [`BlockProgram`] whose mean stage has fewer additions than this, of up to four words each.
const SHARED_BLOCK_STAGE: usize = 1 << 16;

/// A [`Semiring`] of which only the type of word is known.
pub(crate) trait AnySemiring<W>: Send + Sync + Keyed {
    /// Returns how many words make one number.
    fn batch(&self) -> usize;

    /// Returns the words of the number one.
    fn unit(&self) -> Vec<W>;

    /// Returns the first word of the number with this count and score.
    fn word(&self, weight: &UBig, score: i64) -> W;

    /// Returns the count in a word.
    fn count_of(&self, word: W) -> u64;

    /// Returns the score in each word, or an empty list if the semiring has no scores.
    fn scores_of(&self, words: &[W]) -> Vec<Option<i64>>;

    /// Prepares the loops for labels with these effects, on states of `stride` words.
    fn kernel(&self, effects: &mut dyn Iterator<Item = Effect>, stride: usize, processor: Processor) -> Kernel<W>;

    /// Prepares linear combinations whose coefficients are these numbers of the semiring.
    fn combination(&self, coefficients: &[W], processor: Processor) -> Box<Combination<W>>;
}

impl<R: Semiring> AnySemiring<R::Word> for R {
    fn batch(&self) -> usize {
        R::BATCH
    }

    fn unit(&self) -> Vec<R::Word> {
        (0..R::BATCH).map(|lane| self.one(lane)).collect()
    }

    fn word(&self, weight: &UBig, score: i64) -> R::Word {
        self.scale(0, self.one(0), &self.factor(weight, score))
    }

    fn count_of(&self, word: R::Word) -> u64 {
        self.ways(word)
    }

    fn scores_of(&self, words: &[R::Word]) -> Vec<Option<i64>> {
        if R::HAS_SCORES { words.iter().map(|&word| self.score(word)).collect() } else { Vec::new() }
    }

    fn kernel(
        &self,
        effects: &mut dyn Iterator<Item = Effect>,
        stride: usize,
        processor: Processor,
    ) -> Kernel<R::Word> {
        let effects = Effects::new(*self, effects, processor);
        Kernel { labels: effects.by_label.len(), loops: Box::new(effects), stride, processor }
    }

    fn combination(&self, coefficients: &[R::Word], processor: Processor) -> Box<Combination<R::Word>> {
        combination(*self, coefficients, processor)
    }
}

/// The scores that some labels have in the row in hand. With decimal weights they have new factors instead.
#[derive(Clone, Copy, Default)]
pub(crate) struct LabelScores<'a> {
    pub(crate) labels: &'a [u32],
    pub(crate) scores: &'a [i64],
    pub(crate) factors: &'a [Real],
}

/// The loops of one semiring, with its effects. [`Kernel`] says what each does.
trait Loops<W>: Send + Sync {
    fn rescore(&mut self, scores: LabelScores);

    fn add_term(&self, label: u32, sums: &mut [W], words: &[W]);

    fn multiply(&self, label: u32, words: &mut [W]);

    fn run_shuffles(&self, shuffles: &Shuffles, scores: &[i64], table: &mut [W], vectors: [&mut [W]; 2]);

    /// # Safety
    /// As for [`ProgramLoop`].
    unsafe fn run_groups(&self, program: &Program, groups: &[NodeGroup], arena: Arena<W>);

    /// # Safety
    /// As for [`BlockLoop`].
    unsafe fn run_nodes(&self, program: &BlockProgram, row: usize, nodes: Range<usize>, arena: Arena<W>);
}

impl<R: Semiring> Loops<R::Word> for Effects<R> {
    fn rescore(&mut self, LabelScores { labels, scores, factors }: LabelScores) {
        for (&label, &factor) in labels.iter().zip(factors) {
            self.by_label[label as usize].factor = self.semiring.decimal_factor(factor);
        }
        for (&label, &score) in labels.iter().zip(scores).filter(|_| R::HAS_SCORES) {
            let factor =
                self.by_label[label as usize].factor.get_or_insert_with(|| self.semiring.factor(&UBig::ONE, 0));
            self.semiring.rescore(factor, score);
        }
    }

    fn add_term(&self, label: u32, sums: &mut [R::Word], words: &[R::Word]) {
        let effect = &self.by_label[label as usize];
        for (offset, (sum, &word)) in sums.iter_mut().skip(effect.shift).zip(words).enumerate() {
            let lane = offset % R::BATCH;
            let term = effect.factor.as_ref().map_or(word, |factor| self.semiring.scale(lane, word, factor));
            *sum = self.semiring.add(lane, *sum, term);
        }
    }

    fn multiply(&self, label: u32, words: &mut [R::Word]) {
        let Some(factor) = &self.by_label[label as usize].factor else { return };
        for number in words.chunks_exact_mut(R::BATCH) {
            number.iter_mut().enumerate().for_each(|(lane, word)| *word = self.semiring.scale(lane, *word, factor));
        }
    }

    fn run_shuffles(&self, shuffles: &Shuffles, scores: &[i64], table: &mut [R::Word], vectors: [&mut [R::Word]; 2]) {
        assert!(R::HAS_SCORES, "shuffles are for scores");
        if const { R::HAS_SCORES } {
            table.iter_mut().zip(scores).for_each(|(word, &score)| *word = self.semiring.increment(score));
            shuffles.run(self, table, vectors);
        }
    }

    unsafe fn run_groups(&self, program: &Program, groups: &[NodeGroup], arena: Arena<R::Word>) {
        let (stride, work) = (arena.stride, ProgramLoop::new(self, program, groups, arena));
        // SAFETY: passed on to the caller.
        unsafe { if stride == 1 { work.run_words() } else { self.processor.run(work) } }
    }

    unsafe fn run_nodes(&self, program: &BlockProgram, row: usize, nodes: Range<usize>, arena: Arena<R::Word>) {
        let work = BlockLoop { effects: self, row: &program.rows()[row], tables: program.tables(), nodes, arena };
        // SAFETY: passed on to the caller.
        unsafe { self.processor.run(work) }
    }
}

/// Runs programs in one semiring, on states of `stride` words: one word, or whole chunks of [`LANES`].
pub(crate) struct Kernel<W> {
    loops: Box<dyn Loops<W>>,
    /// The number of labels that have an effect.
    labels: usize,
    pub(super) stride: usize,
    pub(super) processor: Processor,
}

impl<W: Word> Kernel<W> {
    /// Gives some labels new scores.
    pub(crate) fn rescore(&mut self, scores: LabelScores) {
        self.loops.rescore(scores);
    }

    /// Adds to `sums` what a label makes of one state's words, a word at a time.
    pub(crate) fn add_term(&self, label: u32, sums: &mut [W], words: &[W]) {
        self.loops.add_term(label, sums, words);
    }

    /// Multiplies some numbers as a label does, and leaves them in their lanes.
    pub(crate) fn multiply(&self, label: u32, words: &mut [W]) {
        self.loops.multiply(label, words);
    }

    /// Takes the first vector through a row whose edges have these scores. `table` is scratch room for them.
    ///
    /// # Panics
    /// If the semiring has no scores, or if a vector or the table is too short.
    pub(crate) fn run_shuffles(&self, shuffles: &Shuffles, scores: &[i64], table: &mut [W], vectors: [&mut [W]; 2]) {
        self.loops.run_shuffles(shuffles, scores, table, vectors);
    }

    /// Runs a program on the inputs at the start of `arena`. Of each slot it computes the `chunks`, or the only word.
    /// The other words of a slot may hold anything afterwards.
    ///
    /// # Panics
    /// If the arena is too small, the chunks lie outside a slot, or a label has no effect.
    pub(crate) fn run(&self, program: &Program, arena: &mut [W], chunks: Range<usize>, threads: Threads) {
        self.run_with(program, arena, chunks, threads, false)
    }

    /// Does what [`Self::run`] does. `is_cached` is as in [`Arena`].
    #[inline(never)]
    pub(super) fn run_with(
        &self,
        program: &Program,
        arena: &mut [W],
        chunks: Range<usize>,
        threads: Threads,
        is_cached: bool,
    ) {
        assert!(program.labels <= self.labels, "a label has no effect");
        let arena = Arena { is_cached, ..Arena::new(arena, program.size().slots, self.stride, &chunks) };
        // SAFETY: the arena and the effects fit the program. Groups that run at once are distinct, and of one stage.
        let run = |groups| unsafe { self.loops.run_groups(program, groups, arena.clone()) };
        if threads == Threads::One {
            return run(&program.groups);
        }
        for stage in program.stages() {
            if stage.iter().map(|group| group.code.len()).sum::<usize>() * chunks.len().max(1) >= SHARED_STAGE {
                let shares: Vec<_> = stage.chunks(stage.len().div_ceil(4 * threads.count())).collect();
                threads.for_each(shares.len(), &|share| run(shares[share]));
            } else {
                run(stage);
            }
        }
    }

    /// Runs one row of a block program, as [`Self::run`] does a plain program.
    pub(crate) fn run_blocks(
        &self,
        program: &BlockProgram,
        row: usize,
        arena: &mut [W],
        chunks: Range<usize>,
        threads: Threads,
    ) {
        let BlockRow { stages, labels, slots, work, .. } = &program.rows()[row];
        assert!(*labels <= self.labels, "a label has no effect");
        let arena = Arena::new(arena, slots.saturating_mul(LANES), self.stride, &chunks);
        let threads = threads.only_if(work * self.stride.div_ceil(4) >= SHARED_BLOCK_STAGE * stages.len());
        let shares = if threads == Threads::Pool { 16 * threads.count() } else { 1 };
        for stage in stages {
            let share = stage.len().div_ceil(shares).max(1);
            threads.for_each(stage.len().div_ceil(share), &|number| {
                let nodes = stage.start + number * share..stage.end.min(stage.start + (number + 1) * share);
                // SAFETY: the arena fits the row. Nodes that run at once are distinct, and of one stage.
                unsafe { self.loops.run_nodes(program, row, nodes, arena.clone()) }
            });
        }
    }
}
