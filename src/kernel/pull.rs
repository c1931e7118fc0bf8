//! Runs a program. Each node pulls its terms and is written once, so threads share nothing that is written.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{
    isa::{Isa, Loop, Processor, Vector},
    program::{Group, Program},
};
use crate::arith::{LANES, Ring};

/// A stage with fewer vector operations than this is not worth waking other threads for.
const SHARED_FROM: usize = 1 << 14;

/// What a label does to a node's words: moves them up, and multiplies them.
pub(crate) struct Effect<F> {
    pub(crate) shift: usize,
    pub(crate) factor: Option<F>,
}

/// The effects of all labels, by number.
pub(crate) struct Effects<F> {
    effects: Vec<Effect<F>>,
    has_factors: bool,
}

impl<F> FromIterator<Effect<F>> for Effects<F> {
    fn from_iter<I: IntoIterator<Item = Effect<F>>>(effects: I) -> Self {
        let effects: Vec<Effect<F>> = effects.into_iter().collect();
        Self { has_factors: effects.iter().any(|effect| effect.factor.is_some()), effects }
    }
}

/// How to run programs on an arena in which each slot has `stride` words: 1, or a multiple of [`LANES`].
pub(crate) struct Pull<'a, R: Ring> {
    pub(crate) ring: &'a R,
    pub(crate) effects: Effects<R::Factor>,
    pub(crate) processor: Processor,
    pub(crate) stride: usize,
}

/// The arena, for threads that write different slots.
#[derive(Clone, Copy)]
struct Arena<W>(*mut W);

// SAFETY: within a stage each slot is written by one thread and read by none, and stages do not overlap in time.
unsafe impl<W: Send> Send for Arena<W> {}
// SAFETY: as above.
unsafe impl<W: Send> Sync for Arena<W> {}

impl<R: Ring> Pull<'_, R> {
    /// Computes the `vectors` of each slot; the rest keep stale words. With a stride of 1, computes the one word.
    /// If `shared`, large stages go to the threads of the current pool.
    pub(crate) fn run(&self, program: &Program, arena: &mut [R::Word], vectors: Range<usize>, shared: bool) {
        assert!(self.stride == 1 || (self.stride.is_multiple_of(LANES) && vectors.end <= self.stride / LANES));
        assert!(program.slots() <= arena.len() / self.stride && program.labels <= self.effects.effects.len());
        let arena = Arena(arena.as_mut_ptr());
        let run = |groups: &[Group]| {
            let work = Groups { pull: self, groups, code: &program.code, arena, vectors: vectors.clone() };
            // SAFETY: the assertions and the promises of `Program` are what `Groups` asks for.
            unsafe {
                if const { R::VECTORISES } {
                    self.processor.run::<true>(work)
                } else {
                    self.processor.run::<false>(work)
                }
            }
        };
        for stage in &program.stages {
            let words = stage.last().map_or(0, |last| last.code.end - stage[0].code.start);
            if shared && words * vectors.len().max(1) >= SHARED_FROM {
                stage.par_chunks(stage.len().div_ceil(4 * rayon::current_num_threads())).for_each(run);
            } else {
                run(stage);
            }
        }
    }
}

/// Some groups of one stage. To run them, every slot and label in their code must exist, `vectors` must lie within a slot,
/// and no other thread may write a slot that they touch or read one that they write.
struct Groups<'a, R: Ring> {
    pull: &'a Pull<'a, R>,
    groups: &'a [Group],
    code: &'a [u32],
    arena: Arena<R::Word>,
    vectors: Range<usize>,
}

impl<R: Ring> Loop for Groups<'_, R> {
    #[inline(always)]
    unsafe fn run<I: Isa>(self) {
        for group in self.groups {
            let records = self.code[group.code.clone()].chunks_exact(1 + group.plain + 2 * group.labelled);
            let Range { start, end } = self.vectors;
            // SAFETY: the caller's promise covers each record, and every block lies within `vectors`.
            unsafe {
                match end.saturating_sub(start) {
                    _ if self.pull.stride == 1 => records.for_each(|record| self.word(record, group.plain)),
                    0 => {}
                    1 => records.for_each(|record| self.block::<I, 1>(record, group.plain, start)),
                    2 => records.for_each(|record| self.block::<I, 2>(record, group.plain, start)),
                    count => {
                        for record in records {
                            for block in 0..count / 4 {
                                self.block::<I, 4>(record, group.plain, start + 4 * block);
                            }
                            if count & 2 != 0 {
                                self.block::<I, 2>(record, group.plain, start + (count & !3));
                            }
                            if count & 1 != 0 {
                                self.block::<I, 1>(record, group.plain, end - 1);
                            }
                        }
                    }
                }
            }
        }
    }
}

impl<R: Ring> Groups<'_, R> {
    /// # Safety
    /// `record` is one of the groups', and the stride is 1.
    #[inline(always)]
    unsafe fn word(&self, record: &[u32], plain: usize) {
        let (ring, arena) = (self.pull.ring, self.arena.0);
        // SAFETY: a record has this shape, and its slots and labels exist.
        unsafe {
            let mut sum = R::Word::zeroed();
            for &source in record.get_unchecked(1..=plain) {
                sum = ring.add(0, sum, *arena.add(source as usize));
                // Vector code for these short loops is slower than none.
                std::hint::black_box(());
            }
            for &[source, label] in record.get_unchecked(1 + plain..).as_chunks().0 {
                let effect = self.pull.effects.effects.get_unchecked(label as usize);
                if effect.shift == 0 {
                    let term = *arena.add(source as usize);
                    sum = ring.add(0, sum, effect.factor.as_ref().map_or(term, |factor| ring.scale(0, term, factor)));
                }
            }
            *arena.add(*record.get_unchecked(0) as usize) = sum;
        }
    }

    /// Computes `N` vectors of one node, from vector `first` on, in registers.
    ///
    /// # Safety
    /// `record` is one of the groups', and those vectors lie within a slot.
    #[inline(always)]
    unsafe fn block<I: Isa, const N: usize>(&self, record: &[u32], plain: usize, first: usize) {
        let (ring, offset) = (self.pull.ring, first * LANES);
        let add = |sums: &mut [Vector<R::Word>; N], terms: [Vector<R::Word>; N]| {
            for vector in 0..N {
                for lane in 0..LANES {
                    sums[vector][lane] = ring.add(lane, sums[vector][lane], terms[vector][lane]);
                }
            }
        };
        // SAFETY: a record has this shape, and its slots and labels exist. A shifted read starts within its slot,
        // or else skips the lanes that come before the slot.
        unsafe {
            let at = |slot: u32| self.arena.0.add(slot as usize * self.pull.stride + offset);
            let load = |start: *const R::Word| start.cast::<[Vector<R::Word>; N]>().read();
            let mut sums = [[R::Word::zeroed(); LANES]; N];
            if let Some((&source, rest)) = record.get_unchecked(1..=plain).split_first() {
                sums = load(at(source));
                for &source in rest {
                    add(&mut sums, load(at(source)));
                }
            }
            for &[source, label] in record.get_unchecked(1 + plain..).as_chunks().0 {
                let effect = self.pull.effects.effects.get_unchecked(label as usize);
                let start = at(source).wrapping_sub(effect.shift);
                let mut terms = [[R::Word::zeroed(); LANES]; N];
                if effect.shift <= offset {
                    terms = load(start);
                } else {
                    for (vector, term) in terms.iter_mut().enumerate() {
                        *term = I::load_from(
                            start.wrapping_add(vector * LANES),
                            effect.shift.saturating_sub(offset + vector * LANES),
                        );
                    }
                }
                if self.pull.effects.has_factors
                    && let Some(factor) = &effect.factor
                {
                    for term in &mut terms {
                        for (lane, word) in term.iter_mut().enumerate() {
                            *word = ring.scale(lane, *word, factor);
                        }
                    }
                }
                add(&mut sums, terms);
            }
            at(*record.get_unchecked(0)).cast::<[Vector<R::Word>; N]>().write(sums);
        }
    }
}
