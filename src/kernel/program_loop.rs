//! The loop that runs a [`Program`]. Each node pulls its terms and is written once, so threads share nothing that is written.

use std::ops::Range;

use bytemuck::Zeroable;

use super::arena::Arena;
use super::effects::{Effects, PreparedEffect};
use super::isa::{Isa, Loop};
use super::program::{NodeGroup, NodeRecord, Program};
use crate::arith::{LANES, Semiring, Word};

/// An arena of fewer cache lines than this stays near the processor, and needs no prefetching.
const CACHED_LINES: usize = 1 << 14;

/// In a larger arena, about this many lines are asked for in advance.
const LINES_AHEAD: usize = 256;

/// Runs some groups of a program. The arena must have the program's slots, and the effects its labels.
/// Other threads may run only other groups of the same stage meanwhile.
pub(super) struct ProgramLoop<'a, R: Semiring> {
    effects: &'a Effects<R>,
    program: &'a Program,
    groups: &'a [NodeGroup],
    arena: Arena<R::Word>,
    /// How far ahead in the code to prefetch; 0 for not at all.
    ahead: usize,
}

impl<R: Semiring> Loop for ProgramLoop<'_, R> {
    #[inline(always)]
    unsafe fn run<I: Isa>(self) {
        // SAFETY: passed on to the caller. Only the semirings that gain by it have the loop compiled twice.
        unsafe {
            if const { R::Word::PARTS == 1 } && self.effects.are_short_shifts {
                self.run_registers::<I, true>()
            } else {
                self.run_registers::<I, false>()
            }
        }
    }
}

impl<'a, R: Semiring> ProgramLoop<'a, R> {
    pub(super) fn new(
        effects: &'a Effects<R>,
        program: &'a Program,
        groups: &'a [NodeGroup],
        arena: Arena<R::Word>,
    ) -> Self {
        let lines = arena.registers.len().max(1);
        let is_cached = arena.is_cached || program.size().slots.min(program.edges() / 3) * lines < CACHED_LINES;
        Self { effects, program, groups, arena, ahead: if is_cached { 0 } else { (LINES_AHEAD / lines).max(6) } }
    }

    /// Runs the groups on slots of one word each.
    ///
    /// # Safety
    /// As for [`Loop::run`], and the stride is 1.
    pub(super) unsafe fn run_words(self) {
        let (semiring, arena, effects) = (self.effects.semiring, self.arena.words.0, self.effects.by_label.as_slice());
        for group in self.groups {
            for NodeRecord { slot, mut plain, mut labelled } in self.program.nodes(group) {
                // SAFETY: the slots and labels exist.
                unsafe {
                    let term = |&[source, label]: &[u32; 2]| {
                        let term = *arena.add(source as usize);
                        match effects.get_unchecked(label as usize) {
                            PreparedEffect { shift: 0, factor: Some(factor) } => semiring.scale(0, term, factor),
                            PreparedEffect { shift: 0, factor: None } => term,
                            _ => R::Word::zeroed(),
                        }
                    };
                    let mut sum = match plain.split_off_first() {
                        Some(&source) => *arena.add(source as usize),
                        None => labelled.split_off_first().map_or(R::Word::zeroed(), term),
                    };
                    for &source in plain {
                        sum = semiring.add(0, sum, *arena.add(source as usize));
                    }
                    for labelled in labelled {
                        sum = semiring.add(0, sum, term(labelled));
                    }
                    *arena.add(slot as usize) = sum;
                }
            }
        }
    }

    /// Asks the cache for the slots that are named a little further on in the code. Labels are taken for slots too, harmlessly.
    #[inline(always)]
    fn fetch_ahead<I: Isa>(&self, NodeRecord { plain, labelled, .. }: NodeRecord, registers: Range<usize>) {
        if self.ahead == 0 {
            return;
        }
        let here = (plain.as_ptr().addr() - self.program.code.as_ptr().addr()) / 4 + self.ahead;
        for &slot in self.program.code.get(here..here + 1 + plain.len() + 2 * labelled.len()).unwrap_or_default() {
            let start = self.arena.words.0.wrapping_add(slot as usize * self.arena.stride).cast::<u32>();
            for register in registers.clone() {
                I::prefetch(start.wrapping_add(register * LANES));
            }
        }
    }

    /// Runs the groups on slots of whole registers. The commonest sizes of slot have loops of their own.
    ///
    /// # Safety
    /// As for [`Loop::run`]. `SHORT_SHIFTS` may be true only if [`Effects::are_short_shifts`] is.
    #[inline(always)]
    unsafe fn run_registers<I: Isa, const SHORT_SHIFTS: bool>(&self) {
        let Range { start, end } = self.arena.registers;
        for group in self.groups {
            // SAFETY: the caller's promise covers each node, and the registers that are computed lie within `registers`.
            unsafe {
                match (start, end.saturating_sub(start)) {
                    (0, 1) if const { R::Word::PARTS == 1 } => self.compute_group::<I, 1, SHORT_SHIFTS>(group),
                    (0, 2) if const { R::Word::PARTS <= 2 } => self.compute_group::<I, 2, SHORT_SHIFTS>(group),
                    (0, 4) if const { R::Word::PARTS == 2 && I::HOLDS_FOUR } => {
                        self.compute_group::<I, 4, SHORT_SHIFTS>(group)
                    }
                    _ => {
                        for node in self.program.nodes(group) {
                            self.fetch_ahead::<I>(node, start..end);
                            let mut register = start;
                            while const { I::HOLDS_FOUR } && register + 4 <= end {
                                self.compute::<I, 4, SHORT_SHIFTS>(node, register);
                                register += 4;
                            }
                            // A chunk of the widest words is four registers, and so leaves none over.
                            while const { R::Word::PARTS < 4 || !I::HOLDS_FOUR } && register < end {
                                self.compute::<I, 1, SHORT_SHIFTS>(node, register);
                                register += 1;
                            }
                        }
                    }
                }
            }
        }
    }

    /// Computes the first `N` registers of each node of a group.
    ///
    /// # Safety
    /// As for [`Self::compute`], from register 0.
    #[inline(always)]
    unsafe fn compute_group<I: Isa, const N: usize, const SHORT_SHIFTS: bool>(&self, group: &NodeGroup) {
        if group.labelled == 0 && self.ahead == 0 {
            // SAFETY: passed on to the caller.
            unsafe {
                match group.plain {
                    0 => {}
                    2 => return self.add_group::<I, N>(group, 2),
                    3 => return self.add_group::<I, N>(group, 3),
                    terms => return self.add_group::<I, N>(group, terms),
                }
            }
        }
        for node in self.program.nodes(group) {
            self.fetch_ahead::<I>(node, 0..N);
            // SAFETY: passed on to the caller.
            unsafe { self.compute::<I, N, SHORT_SHIFTS>(node, 0) }
        }
    }

    /// Does what [`Self::compute_group`] does, for nodes that have so many plain terms, at least one, and no others.
    /// Without the labels, all sums stay in the processor's registers.
    ///
    /// # Safety
    /// As for [`Self::compute`], from register 0.
    #[inline(always)]
    unsafe fn add_group<I: Isa, const N: usize>(&self, group: &NodeGroup, terms: usize) {
        let (semiring, arena, stride) = (self.effects.semiring, self.arena.words.0, self.arena.stride);
        let at = |slot: u32| arena.wrapping_add(slot as usize * stride).cast::<u32>();
        let mut code = &self.program.code[group.code.clone()];
        while let Some([slot, first, rest @ ..]) = code.split_off(..terms + 1) {
            // SAFETY: these are the slots of a node and of its terms.
            unsafe {
                let mut sums = I::load_all::<N>(at(*first));
                for &source in rest {
                    Self::add_to(&semiring, &mut sums, &I::load_all(at(source)));
                }
                for (register, sum) in sums.iter().enumerate() {
                    sum.store(at(*slot).add(register * LANES));
                }
            }
        }
    }

    /// Computes `N` registers of one node, from register `first` on.
    ///
    /// # Safety
    /// As for [`Self::run_registers`]; the node is one of the groups', and those registers lie within a slot.
    #[inline(always)]
    unsafe fn compute<I: Isa, const N: usize, const SHORT_SHIFTS: bool>(
        &self,
        NodeRecord { slot, plain, mut labelled }: NodeRecord,
        first: usize,
    ) {
        // Addresses and shifts are in 32-bit lanes here.
        let parts = R::Word::PARTS;
        let (semiring, offset, stride) = (&self.effects.semiring, first * LANES, self.arena.stride * parts);
        let arena = self.arena.words.0;
        let at = |slot: u32| arena.cast::<u32>().wrapping_add(slot as usize * stride + offset);
        // SAFETY: the slots and labels exist, and each slot has `offset` lanes before these registers.
        unsafe {
            let mut sums = [I::zero(); N];
            if let Some((&source, rest)) = plain.split_first() {
                sums = I::load_all(at(source));
                for &source in rest {
                    Self::add_to(semiring, &mut sums, &I::load_all(at(source)));
                }
            } else if !SHORT_SHIFTS && let Some(&[source, label]) = labelled.split_off_first() {
                // Adding to zero costs as much as any sum, which is dear for scores.
                sums = self.term::<I, N, SHORT_SHIFTS>(at(source), offset, label);
            }
            for &[source, label] in labelled {
                Self::add_to(semiring, &mut sums, &self.term::<I, N, SHORT_SHIFTS>(at(source), offset, label));
            }
            for (register, sum) in sums.iter().enumerate() {
                sum.store(at(slot).add(register * LANES));
            }
        }
    }

    #[inline(always)]
    fn add_to<I: Isa, const N: usize>(semiring: &R, sums: &mut [I; N], terms: &[I; N]) {
        for (register, sum) in sums.iter_mut().enumerate() {
            *sum = semiring.add_all(*sum, terms[register]);
        }
    }

    /// Returns what a label makes of `N` registers from `start` on.
    ///
    /// # Safety
    /// As for [`Self::run_registers`]; the label exists, and those registers and `offset` lanes before them lie within a slot.
    #[inline(always)]
    unsafe fn term<I: Isa, const N: usize, const SHORT_SHIFTS: bool>(
        &self,
        start: *const u32,
        offset: usize,
        label: u32,
    ) -> [I; N] {
        // SAFETY: passed on to the caller.
        unsafe {
            let PreparedEffect { shift, factor } = self.effects.by_label.get_unchecked(label as usize);
            let shift = shift * R::Word::PARTS;
            std::hint::assert_unchecked(!SHORT_SHIFTS || shift < LANES);
            let mut terms =
                if !SHORT_SHIFTS && shift == 0 { I::load_all(start) } else { I::load_shifted(start, offset, shift) };
            if !SHORT_SHIFTS && let Some(factor) = factor {
                for term in &mut terms {
                    *term = self.effects.semiring.scale_all(*term, factor);
                }
            }
            terms
        }
    }
}
