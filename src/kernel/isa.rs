//! What the loops ask of an instruction set, and its portable form. Each loop is written once, and compiled for each set.

use crate::arith::{LANES, Register};

/// A register, with its ways in and out of memory. The functions that make one require the processor to have its
/// instruction set, so the operations on one that exists are safe.
pub(super) trait Isa: Register {
    /// Whether [`Self::expand`] and [`Self::compress`] are quicker than moving wide words one by one.
    const EXPANDS: bool = false;

    /// Whether [`Self::compress`] may fill the rest of a register's room with anything, after the words that it writes.
    const OVERRUNS: bool = false;

    /// Whether the processor can hold four registers at once, so that a loop gains by computing them together.
    const HOLDS_FOUR: bool = true;

    /// # Safety
    /// The processor has the instruction set.
    unsafe fn zero() -> Self;

    /// # Safety
    /// The processor has the instruction set, and the lanes can be read.
    unsafe fn load(start: *const u32) -> Self;

    /// # Safety
    /// As for [`Self::load`], for `N` registers in a row.
    #[inline(always)]
    unsafe fn load_all<const N: usize>(start: *const u32) -> [Self; N] {
        // SAFETY: passed on to the caller.
        unsafe {
            let mut registers = [Self::zero(); N];
            for (number, register) in registers.iter_mut().enumerate() {
                *register = Self::load(start.add(number * LANES));
            }
            registers
        }
    }

    /// Loads a register whose first `skip <= LANES` lanes are zeros, and are not read.
    ///
    /// # Safety
    /// The processor has the instruction set, and the other lanes can be read.
    unsafe fn load_from(start: *const u32, skip: usize) -> Self;

    /// Loads `N` registers that start `shift` lanes before `start`. What lies more than `room` lanes before it is taken
    /// as zeros.
    ///
    /// # Safety
    /// The processor has the instruction set. `room` is a multiple of [`LANES`], and that many lanes before `start`
    /// and `N` registers from it can be read.
    #[inline(always)]
    unsafe fn load_shifted<const N: usize>(start: *const u32, room: usize, shift: usize) -> [Self; N] {
        // SAFETY: each read starts within the room, or skips the lanes before it.
        unsafe {
            let mut registers = [Self::zero(); N];
            for (number, register) in registers.iter_mut().enumerate() {
                let (from, room) = (start.add(number * LANES).wrapping_sub(shift), room + number * LANES);
                *register =
                    if shift <= room { Self::load(from) } else { Self::load_from(from, (shift - room).min(LANES)) };
            }
            registers
        }
    }

    /// Reads as many words as `mask` has bits, into the lanes of those bits. The other lanes are zeros.
    ///
    /// # Safety
    /// The processor has the instruction set, and those words can be read.
    #[inline(always)]
    unsafe fn expand(start: *const u32, mask: u16) -> Self {
        // SAFETY: one word is read for each bit.
        unsafe {
            if mask == u16::MAX {
                return Self::load(start);
            }
            let mut lanes = [0; LANES];
            set_bits(mask).enumerate().for_each(|(word, lane)| lanes[lane] = start.add(word).read());
            Self::zero().with_lanes(lanes)
        }
    }

    /// The inverse of [`Self::expand`].
    ///
    /// # Safety
    /// As many words as `mask` has bits can be written, or a whole register if the instruction set [`Self::OVERRUNS`].
    #[inline(always)]
    unsafe fn compress(self, start: *mut u32, mask: u16) {
        // SAFETY: one word is written for each bit.
        unsafe {
            if mask == u16::MAX {
                return self.store(start);
            }
            let lanes = self.lanes();
            set_bits(mask).enumerate().for_each(|(word, lane)| start.add(word).write(lanes[lane]));
        }
    }

    /// Each lane of `mask` takes one of the lanes of two registers, which are numbered in turn. The other lanes are zeros.
    /// Lanes go in aligned pairs.
    ///
    /// # Safety
    /// The processor has the instruction set, and both registers can be read.
    #[inline(always)]
    unsafe fn pick(starts: [*const u32; 2], picks: &[u8; LANES], mask: u16) -> Self {
        let mut pairs = [0u64; LANES / 2];
        for (number, pair) in pairs.iter_mut().enumerate() {
            let pick = usize::from(picks[2 * number]);
            // SAFETY: the pair lies within one of the registers.
            let picked = unsafe { starts[pick / LANES % 2].add((pick % LANES) & !1).cast::<u64>().read_unaligned() };
            *pair = std::hint::select_unpredictable(mask >> (2 * number) & 1 == 1, picked, 0);
        }
        // SAFETY: the processor has the instruction set.
        unsafe { Self::zero() }.with_lanes(bytemuck::cast(pairs))
    }

    /// Transposes `N` registers, each taken as `N` words.
    #[inline(always)]
    fn transpose<const N: usize>(mut square: [Self; N]) -> [Self; N] {
        let (mut columns, parts) = ([[0; LANES]; N], LANES / N);
        for (row, register) in square.iter().enumerate() {
            let lanes = register.lanes();
            for (number, column) in columns.iter_mut().enumerate() {
                column[row * parts..][..parts].copy_from_slice(&lanes[number * parts..][..parts]);
            }
        }
        for (number, register) in square.iter_mut().enumerate() {
            *register = register.with_lanes(columns[number]);
        }
        square
    }

    /// Hints that this address will be read soon. The address need not be valid.
    #[inline(always)]
    fn prefetch(address: *const u32) {
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        }
        let _ = address;
    }

    /// # Safety
    /// The lanes can be written.
    unsafe fn store(self, start: *mut u32);
}

/// Returns the indices of the bits that are set, in ascending order.
#[inline(always)]
pub(super) fn set_bits(mask: impl Into<u32>) -> impl Iterator<Item = usize> {
    let mut rest: u32 = mask.into();
    (0..rest.count_ones()).map(move |_| {
        let lowest = rest.trailing_zeros() as usize;
        rest &= rest - 1;
        lowest
    })
}

/// A loop to compile for each instruction set.
pub(super) trait Loop {
    /// # Safety
    /// The processor has `I`, and whatever the implementing type asks for holds.
    unsafe fn run<I: Isa>(self);
}

impl Isa for [u32; LANES] {
    /// Four would take every vector register that x86-64 has without AVX.
    const HOLDS_FOUR: bool = !cfg!(target_arch = "x86_64");

    #[inline(always)]
    unsafe fn zero() -> Self {
        [0; LANES]
    }

    #[inline(always)]
    unsafe fn load(start: *const u32) -> Self {
        // SAFETY: the lanes can be read.
        unsafe { start.cast::<Self>().read() }
    }

    #[inline(always)]
    unsafe fn load_from(start: *const u32, skip: usize) -> Self {
        // SAFETY: only lanes that can be read are.
        std::array::from_fn(|lane| if lane < skip { 0 } else { unsafe { start.wrapping_add(lane).read() } })
    }

    #[inline(always)]
    unsafe fn store(self, start: *mut u32) {
        // SAFETY: the lanes can be written.
        unsafe { start.cast::<Self>().write(self) }
    }
}
