//! The loop that runs a [`BatchedProgram`]. It gathers a batch into the inputs of the small program, runs that in the
//! cache, and scatters its outputs. Moving words needs no arithmetic, so the loop is compiled only for each size of word.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::addresses::{Address, BATCH, SOURCE, SuffixMask, TARGET};
use super::arena::{Arena, SharedWords};
use super::batched::{Batch, BatchedProgram, SlotLanes};
use super::dispatch::Kernel;
use super::isa::{Isa, Loop, set_bits};
use crate::arith::{LANES, Word};
use crate::platform::Threads;

/// The states of an address are prefetched this many addresses before they are copied.
const ADDRESSES_AHEAD: usize = 24;

impl<W: Word> Kernel<W> {
    /// Takes the `source` vector to the `target`, and computes the `chunks` of each slot.
    ///
    /// A state is `words` long. That is one word, of which a slot has [`BATCH`]; or, if the lanes are grades, up to a whole slot.
    /// Each scratch arena is for one thread. If there are several, the caller must be in the pool of threads.
    ///
    /// # Panics
    /// If a vector or an arena is too small, or if the states do not fit the slots.
    pub(crate) fn run_batched(
        &self,
        program: &BatchedProgram,
        words: usize,
        chunks: Range<usize>,
        source: &[W],
        target: &mut [W],
        scratches: &mut [&mut [W]],
    ) {
        let fits_slots = match program.lanes {
            SlotLanes::Grades => words == self.stride || (2..self.stride).contains(&words),
            _ => words == 1 && self.stride == BATCH && chunks == (0..BATCH / LANES),
        };
        assert!(fits_slots, "the states do not fit the slots");
        let has_room = program.states[SOURCE] <= source.len() / words && program.states[TARGET] <= target.len() / words;
        assert!(has_room, "a vector is too short");
        // Neighbouring batches share cache lines, so a thread takes several at a time.
        let (count, next) = (program.batches.len(), AtomicUsize::new(0));
        let share = (count / (16 * scratches.len())).clamp(1, 64);
        let vectors = [SharedWords(source.as_ptr().cast_mut()), SharedWords(target.as_mut_ptr())];
        Threads::Pool.only_if(scratches.len() > 1).for_each_mut(scratches, &|scratch| {
            let registers = Arena::new(scratch, program.slots(), self.stride, &chunks).registers;
            let firsts = std::iter::repeat_with(|| next.fetch_add(share, Ordering::Relaxed));
            for first in firsts.take_while(|&first| first < count) {
                let batches = &program.batches[first..count.min(first + share)];
                let work =
                    BatchLoop { program, kernel: self, batches, words, registers: registers.clone(), vectors, scratch };
                // SAFETY: the checks above are what the loop asks for, and each batch is taken once.
                unsafe { self.processor.run(work) }
            }
        });
    }
}

/// Runs some batches of a program. The vectors must hold all its addresses, the scratch arena its slots, and a slot the
/// registers. No other thread may run the same batches. The source is only read.
struct BatchLoop<'a, W> {
    program: &'a BatchedProgram,
    kernel: &'a Kernel<W>,
    batches: &'a [Batch],
    /// The words in a state.
    words: usize,
    /// The registers of each slot that are computed.
    registers: Range<usize>,
    /// The [`SOURCE`] and the [`TARGET`].
    vectors: [SharedWords<W>; 2],
    scratch: &'a mut [W],
}

impl<W: Word> Loop for BatchLoop<'_, W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(mut self) {
        let chunks = self.registers.start / W::PARTS..self.registers.end / W::PARTS;
        for batch in self.batches {
            let program = &self.program.variants.programs[batch.variant];
            // SAFETY: passed on to the caller.
            unsafe {
                self.clear(if batch.fills_inputs { 0 } else { program.size().inputs });
                self.copy::<I, SOURCE>(batch);
                self.kernel.run_with(program, self.scratch, chunks.clone(), Threads::One, self.words == 1);
                self.copy::<I, TARGET>(batch);
            }
        }
    }
}

/// If `END` is [`SOURCE`], a method copies from the source to the inputs. If it is [`TARGET`], it copies from the outputs to
/// the target. The unsafe methods require what [`Loop::run`] requires.
impl<'a, W: Word> BatchLoop<'a, W> {
    /// The words in a register.
    const WORDS: usize = LANES / W::PARTS;
    /// For each mask of the words of a register, this has the mask of their 32-bit parts.
    const SPREAD: &'static [u16; 256] = &{
        let (mut spread, mut mask) = ([0; 256], 1);
        while mask < 256 {
            spread[mask] = spread[mask / 2] << W::PARTS | if mask % 2 == 1 { (1 << W::PARTS) - 1 } else { 0 };
            mask += 1;
        }
        spread
    };

    #[inline(always)]
    unsafe fn copy<I: Isa, const END: usize>(&mut self, batch: &Batch) {
        let (prefix, masks) = (batch.prefixes.start, self.program.addresses.suffixes.masks(batch.suffix));
        // SAFETY: passed on to the caller.
        unsafe {
            match self.program.lanes {
                SlotLanes::Suffixes => self.copy_suffixes::<I, END>(prefix, masks),
                SlotLanes::Prefixes => match const { Self::WORDS } {
                    4 => self.copy_prefixes::<I, END, 4>(batch),
                    8 => self.copy_prefixes::<I, END, 8>(batch),
                    _ => self.copy_prefixes::<I, END, LANES>(batch),
                },
                SlotLanes::Grades => self.copy_grades::<I, END>(prefix, masks, batch.suffix % BATCH),
            }
        }
    }

    #[inline(always)]
    fn clear(&mut self, slots: usize) {
        let (stride, words) =
            (self.kernel.stride, self.registers.start * Self::WORDS..self.registers.end * Self::WORDS);
        let inputs = &mut self.scratch[..slots * stride];
        if stride == 1 || words.len() == stride {
            return inputs.fill(W::zeroed());
        }
        inputs.chunks_exact_mut(stride).for_each(|slot| slot[words.start.min(words.end)..words.end].fill(W::zeroed()));
    }

    /// Returns the base of each block of a prefix, with its addresses and their slots.
    #[inline(always)]
    fn blocks<const END: usize>(
        &self,
        prefix: usize,
    ) -> impl Iterator<Item = (usize, &'a [Address], &'a [u32])> + use<'a, W, END> {
        let (table, slots) = (&self.program.addresses.tables[END], &self.program.variants.slots[END]);
        table.prefix(prefix).iter().map(|block| {
            let addresses = table.addresses(block.list);
            (block.base, addresses, &slots[block.slot as usize..][..addresses.len()])
        })
    }

    #[inline(always)]
    unsafe fn copy_word<const END: usize>(state: *mut W, lane: *mut W) {
        // SAFETY: the callers pass a state of the vector and a lane of the arena.
        unsafe { if END == SOURCE { lane.write(state.read()) } else { state.write(lane.read()) } }
    }

    /// Copies a batch whose lanes are suffixes.
    #[inline(always)]
    unsafe fn copy_suffixes<I: Isa, const END: usize>(&mut self, prefix: usize, masks: &[SuffixMask]) {
        let scratch = self.scratch.as_mut_ptr();
        // SAFETY: slots lie within the program, sets of suffixes exist, and an address's states lie within the vector.
        unsafe {
            for (base, addresses, slots) in self.blocks::<END>(prefix) {
                let start = self.vectors[END].0.wrapping_add(base);
                let locate = |index: usize| {
                    let (address, &slot) = addresses.get(index).zip(slots.get(index))?;
                    let SuffixMask { mask, before } = *masks.get_unchecked(address.suffix_set as usize);
                    Some((start.add(address.offset + before), scratch.add(slot as usize * BATCH), mask))
                };
                for index in 0..addresses.len() + ADDRESSES_AHEAD {
                    if let Some((states, lanes, mask)) = locate(index) {
                        for register in 0..BATCH / Self::WORDS + 1 {
                            let part = (register * LANES).min(mask.count_ones() as usize * W::PARTS);
                            I::prefetch(states.cast::<u32>().wrapping_add(part));
                        }
                        // The slot is packed well before it is read, since a load from several pending stores stalls.
                        if END == TARGET && I::OVERRUNS && !is_run(mask) {
                            Self::permute_members::<I, TARGET>(lanes, lanes, mask);
                        }
                    }
                    let Some((states, lanes, mask)) = locate(index.wrapping_sub(ADDRESSES_AHEAD)) else {
                        continue;
                    };
                    Self::copy_members::<I, END>(states, lanes, mask);
                }
            }
        }
    }

    /// Copies between successive states and those lanes of a slot that the mask has. The other inputs become zeros.
    /// Where the instruction set overruns, an output has been packed already, unless its lanes are a run.
    #[inline(always)]
    unsafe fn copy_members<I: Isa, const END: usize>(states: *mut W, lanes: *mut W, mask: u32) {
        let (parts, registers) = (mask.count_ones() as usize * W::PARTS, (0..BATCH * W::PARTS).step_by(LANES));
        // SAFETY: there is a state for each bit, and a run of lanes lies within the slot.
        unsafe {
            let first = if is_run(mask) { lanes.add(mask.trailing_zeros() as usize % BATCH) } else { lanes };
            if mask == u32::MAX {
                let (from, to) = if END == SOURCE { (states, lanes) } else { (lanes, states) };
                for part in registers {
                    I::load(from.cast::<u32>().add(part)).store(to.cast::<u32>().add(part));
                }
            } else if I::OVERRUNS && END == TARGET {
                Self::copy_exactly(first.cast(), states.cast(), parts);
            } else if I::OVERRUNS && is_run(mask) {
                for part in registers {
                    I::zero().store(lanes.cast::<u32>().add(part));
                }
                Self::copy_exactly(states.cast(), first.cast(), parts);
            } else {
                Self::permute_members::<I, END>(states, lanes, mask);
            }
        }
    }

    /// Does what [`Self::copy_members`] does, for any mask. Where the instruction set overruns, the states of a target
    /// must have a slot's room. They may be the slot itself.
    #[inline(always)]
    unsafe fn permute_members<I: Isa, const END: usize>(mut states: *mut W, lanes: *mut W, mask: u32) {
        // SAFETY: there is a state for each bit. A register is packed to no later a place than the one it came from.
        unsafe {
            if W::PARTS == 1 || I::EXPANDS {
                for register in 0..BATCH / Self::WORDS {
                    let mask = (mask >> (register * Self::WORDS) & ((1 << Self::WORDS) - 1)) as u16;
                    let parts = if W::PARTS == 1 { mask } else { Self::SPREAD[usize::from(mask)] };
                    let lanes = lanes.add(register * Self::WORDS).cast();
                    if END == SOURCE {
                        I::expand(states.cast(), parts).store(lanes)
                    } else {
                        I::load(lanes).compress(states.cast(), parts)
                    }
                    states = states.add(mask.count_ones() as usize);
                }
            } else {
                if END == SOURCE {
                    lanes.write_bytes(0, BATCH);
                }
                for (member, lane) in set_bits(mask).enumerate() {
                    Self::copy_word::<END>(states.add(member), lanes.add(lane));
                }
            }
        }
    }

    /// Copies no more 32-bit parts than a slot has, and writes nothing past them. The pieces overlap, so that their number
    /// is fixed and there is no branch to mispredict.
    #[inline(always)]
    unsafe fn copy_exactly(from: *const u32, to: *mut u32, parts: usize) {
        const PIECE: usize = LANES / 2;
        // SAFETY: no piece ends past the parts, which the callers' states and slots both have.
        unsafe {
            let Some(last) = parts.checked_sub(PIECE) else { return to.copy_from_nonoverlapping(from, parts) };
            for piece in 0..BATCH * W::PARTS / PIECE {
                let first = last.min(piece * PIECE);
                to.add(first).copy_from_nonoverlapping(from.add(first), PIECE);
            }
        }
    }

    /// Copies a batch whose lanes are prefixes. Prefixes that have the same list are a matrix to transpose. A register
    /// holds `N` words.
    #[inline(always)]
    unsafe fn copy_prefixes<I: Isa, const END: usize, const N: usize>(&mut self, batch: &Batch) {
        let (table, vector, scratch) =
            (&self.program.addresses.tables[END], self.vectors[END].0, self.scratch.as_mut_ptr());
        let lane = |prefix: usize| prefix - batch.prefixes.start;
        for first in batch.prefixes.clone().step_by(N) {
            let (mut from, end) = (first, batch.prefixes.end.min(first + N));
            while from < end {
                let shape =
                    |prefix| if let [block] = table.prefix(prefix) { Some((block.list, block.slot)) } else { None };
                let alike = from..(from + 1..end).find(|&prefix| shape(prefix) != shape(from)).unwrap_or(end);
                from = alike.end;
                // SAFETY: slots lie within the program. Each address has one state, and a list is no longer than the
                // span of its origin.
                unsafe {
                    match self.blocks::<END>(alike.start).next() {
                        Some((_, addresses, slots))
                            if shape(alike.start).is_some() && addresses.len() >= N && alike.len() > 2 =>
                        {
                            let mut starts = [std::ptr::null_mut(); N];
                            for prefix in alike.clone() {
                                starts[prefix - first] =
                                    vector.add(table.prefix(prefix)[0].base + addresses[0].offset).cast();
                            }
                            let lanes = scratch.add(lane(first)).cast();
                            Self::transpose::<I, END, N>(starts, lanes, slots, batch.fills_inputs);
                        }
                        _ => {
                            for prefix in alike {
                                for (base, addresses, slots) in self.blocks::<END>(prefix) {
                                    let (start, lanes) = (vector.wrapping_add(base), scratch.add(lane(prefix)));
                                    for (&Address { offset, .. }, &slot) in addresses.iter().zip(slots) {
                                        Self::copy_word::<END>(start.add(offset), lanes.add(slot as usize * BATCH));
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    /// Copies between at least `N` slots and, for each lane, the successive states from its start on.
    /// A lane whose start is null is left as it is, unless the batch `fills_inputs`, in which case it means nothing.
    #[inline(always)]
    unsafe fn transpose<I: Isa, const END: usize, const N: usize>(
        starts: [*mut u32; N],
        lanes: *mut u32,
        slots: &[u32],
        fills_inputs: bool,
    ) {
        for tile in 0..slots.len().div_ceil(N) {
            // The last tile overlaps the one before it.
            let index = (tile * N).min(slots.len() - N);
            // SAFETY: the tile lies within each lane's states, and its slots within the program.
            unsafe {
                let slot = |row: usize| lanes.add(*slots.get_unchecked(index + row) as usize * BATCH * W::PARTS);
                let mut square = [I::zero(); N];
                for (row, register) in square.iter_mut().enumerate() {
                    I::prefetch(starts[row].wrapping_add(index * W::PARTS + 4 * LANES));
                    if let Some(&later) = slots.get(index + row + 2 * N) {
                        I::prefetch(lanes.add(later as usize * BATCH * W::PARTS));
                    }
                    if END == TARGET {
                        *register = I::load(slot(row));
                    } else if !starts[row].is_null() {
                        *register = I::load(starts[row].add(index * W::PARTS));
                    }
                }
                for (row, &register) in I::transpose(square).iter().enumerate() {
                    match END {
                        // Other lanes are zeros here and these are zeros there, so the greater keeps both.
                        SOURCE => {
                            if fills_inputs { register } else { register.greatest(I::load(slot(row))) }.store(slot(row))
                        }
                        _ if starts[row].is_null() => {}
                        _ => register.store(starts[row].add(index * W::PARTS)),
                    }
                }
            }
        }
    }

    /// Copies a batch whose lanes are grades. Its suffix is number `lane` of those that the masks cover.
    #[inline(always)]
    unsafe fn copy_grades<I: Isa, const END: usize>(&mut self, prefix: usize, masks: &[SuffixMask], lane: usize) {
        let (stride, words, scratch, registers) =
            (self.kernel.stride, self.words, self.scratch.as_mut_ptr(), self.registers.clone());
        for (base, addresses, slots) in self.blocks::<END>(prefix) {
            // SAFETY: slots lie within the program, an address's states within the vector, and the registers within a
            // slot. No more parts are copied than a state has.
            unsafe {
                let start = self.vectors[END].0.wrapping_add(base.wrapping_mul(words));
                // A set that lacks the suffix has no state for it.
                let state = |address: &Address| {
                    let SuffixMask { mask, before } = *masks.get_unchecked(address.suffix_set as usize);
                    let rank = address.offset + before + (mask & ((1 << lane) - 1)).count_ones() as usize;
                    (mask >> lane & 1 == 1).then(|| start.add(rank * words))
                };
                for (index, (address, &slot)) in addresses.iter().zip(slots).enumerate() {
                    let Some(own) = state(address) else { continue };
                    let lanes = scratch.add(slot as usize * stride);
                    if words == 1 {
                        Self::copy_word::<END>(own, lanes);
                        continue;
                    }
                    let later = addresses.get(index + ADDRESSES_AHEAD).and_then(state).unwrap_or(own);
                    for offset in registers.clone().map(|register| register * LANES) {
                        I::prefetch(later.cast::<u32>().wrapping_add(offset));
                        let (own, lanes) = (own.cast::<u32>().wrapping_add(offset), lanes.cast::<u32>().add(offset));
                        match (words * W::PARTS).saturating_sub(offset) {
                            LANES.. if END == SOURCE => I::load(own).store(lanes),
                            LANES.. => I::load(lanes).store(own),
                            parts if END == SOURCE => {
                                I::zero().store(lanes);
                                lanes.copy_from_nonoverlapping(own, parts);
                            }
                            parts => own.copy_from_nonoverlapping(lanes, parts),
                        }
                    }
                }
            }
        }
    }
}

/// Returns whether the set bits of a mask are next to each other.
#[inline(always)]
fn is_run(mask: u32) -> bool {
    mask & mask.wrapping_add(mask & mask.wrapping_neg()) == 0
}
