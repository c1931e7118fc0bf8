//! The choice of instruction set. The loops are written once over arrays, and compiled for each.

use bytemuck::Pod;

use crate::{arith::LANES, limits::Simd};

/// One vector.
pub(super) type Vector<W> = [W; LANES];

/// What arrays cannot say. Words are a multiple of four bytes long.
pub(super) trait Isa {
    /// The vector at `start`, with zeros in place of its first `skip` lanes, which are not read. `skip` may exceed [`LANES`].
    ///
    /// # Safety
    /// The processor has the instruction set, and the other lanes can be read.
    #[inline(always)]
    unsafe fn load_from<W: Pod>(start: *const W, skip: usize) -> Vector<W> {
        let mut vector = [W::zeroed(); LANES];
        for (lane, word) in vector.iter_mut().enumerate().skip(skip) {
            // SAFETY: this is one of the lanes that can be read.
            *word = unsafe { start.wrapping_add(lane).read() };
        }
        vector
    }
}

/// A loop to compile for each instruction set.
pub(super) trait Loop {
    /// # Safety
    /// The processor has `I`, and whatever the implementing type asks for holds.
    unsafe fn run<I: Isa>(self);
}

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Processor(Simd);

impl Processor {
    /// The widest one up to `cap`.
    pub(crate) fn best(cap: Simd) -> Self {
        #[cfg(target_arch = "x86_64")]
        let widest = x86::widest();
        #[cfg(not(target_arch = "x86_64"))]
        let widest = Simd::Scalar;
        Self(cap.min(widest))
    }

    pub(crate) fn simd(self) -> Simd {
        self.0
    }

    /// # Safety
    /// Whatever the loop's type asks for holds.
    #[inline]
    pub(super) unsafe fn run<const VECTORISES: bool>(self, work: impl Loop) {
        // SAFETY: `best` chose an instruction set that the processor has, and the caller vouches for the loop.
        unsafe {
            match self.0 {
                #[cfg(target_arch = "x86_64")]
                Simd::Avx512 if VECTORISES => x86::with_avx512(work),
                #[cfg(target_arch = "x86_64")]
                Simd::Avx2 if VECTORISES => x86::with_avx2(work),
                _ => work.run::<Portable>(),
            }
        }
    }
}

struct Portable;

impl Isa for Portable {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Isa, LANES, Loop, Pod, Simd, Vector};

    pub(super) fn widest() -> Simd {
        let has_avx2 =
            is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt");
        match has_avx2 {
            true if is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vl") =>
            {
                Simd::Avx512
            }
            true => Simd::Avx2,
            false => Simd::Scalar,
        }
    }

    /// # Safety
    /// As for [`Loop::run`].
    #[target_feature(enable = "avx2,bmi2,popcnt")]
    pub(super) unsafe fn with_avx2(work: impl Loop) {
        // SAFETY: passed on to the caller.
        unsafe { work.run::<Avx2>() }
    }

    /// # Safety
    /// As for [`Loop::run`].
    #[target_feature(enable = "avx2,bmi2,popcnt,avx512f,avx512dq,avx512vl")]
    pub(super) unsafe fn with_avx512(work: impl Loop) {
        // SAFETY: passed on to the caller.
        unsafe { work.run::<Avx512>() }
    }

    struct Avx2;

    impl Isa for Avx2 {
        #[inline(always)]
        unsafe fn load_from<W: Pod>(start: *const W, skip: usize) -> Vector<W> {
            let mut vector = [W::zeroed(); LANES];
            let skipped = (skip.min(LANES) * size_of::<W>() / 4) as i32;
            for part in 0..size_of::<Vector<W>>() / 32 {
                // SAFETY: a masked load touches only the lanes that are asked for, and each part lies within `vector`.
                unsafe {
                    let wanted = _mm256_cmpgt_epi32(
                        _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8),
                        _mm256_set1_epi32(skipped - 8 * part as i32),
                    );
                    let loaded = _mm256_maskload_epi32(start.cast::<i32>().wrapping_add(8 * part), wanted);
                    vector.as_mut_ptr().cast::<__m256i>().add(part).write_unaligned(loaded);
                }
            }
            vector
        }
    }

    struct Avx512;

    impl Isa for Avx512 {
        #[inline(always)]
        unsafe fn load_from<W: Pod>(start: *const W, skip: usize) -> Vector<W> {
            let mut vector = [W::zeroed(); LANES];
            let wanted = u64::MAX.unbounded_shl((skip.min(LANES) * size_of::<W>() / 4) as u32);
            for part in 0..size_of::<Vector<W>>() / 64 {
                // SAFETY: a masked load touches only the lanes that are asked for, and each part lies within `vector`.
                unsafe {
                    let loaded = _mm512_maskz_loadu_epi32(
                        (wanted >> (16 * part)) as u16,
                        start.cast::<i32>().wrapping_add(16 * part),
                    );
                    vector.as_mut_ptr().cast::<__m512i>().add(part).write_unaligned(loaded);
                }
            }
            vector
        }
    }
}
