//! The registers of AVX2 and AVX-512, on which the loops run on x86-64.
//!
//! A register can be made only by a function of [`Isa`], whose caller has found the instruction set.
//! That is the argument for every intrinsic here that touches no memory.

use std::arch::x86_64::*;

use super::isa::{Isa, Loop};
use crate::arith::{LANES, Lanewise, Register};
use crate::platform::Simd;

pub(super) fn widest() -> Simd {
    let has_avx2 =
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt");
    match has_avx2 {
        true if is_x86_feature_detected!("avx512f") => Simd::Avx512,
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
#[target_feature(enable = "avx2,bmi2,popcnt,avx512f")]
pub(super) unsafe fn with_avx512(work: impl Loop) {
    // SAFETY: passed on to the caller.
    unsafe { work.run::<Avx512>() }
}

#[derive(Clone, Copy)]
struct Avx2([__m256i; 2]);

#[derive(Clone, Copy)]
struct Avx512(__m512i);

/// Applies an operation to both halves of two [`Avx2`] registers. A loop or a closure would take far longer to compile.
macro_rules! halves {
    ($first:ident, $second:ident, |$a:ident, $b:ident| $result:expr) => {
        Avx2([
            match ($first.0[0], $second.0[0]) {
                ($a, $b) => $result,
            },
            match ($first.0[1], $second.0[1]) {
                ($a, $b) => $result,
            },
        ])
    };
}

/// Defines each operation from its form on half an [`Avx2`] and its form on an [`Avx512`].
macro_rules! operations {
    ($($name:ident($a:ident, $b:ident): $half:expr, $whole:expr;)*) => {
        impl Lanewise for Avx2 {
            #[inline(always)]
            fn constant(self, value: u32) -> Self {
                // SAFETY: see the module's note.
                Self([unsafe { _mm256_set1_epi32(value as i32) }; 2])
            }
            $(#[inline(always)]
            fn $name(self, other: Self) -> Self {
                // SAFETY: see the module's note.
                halves!(self, other, |$a, $b| unsafe { $half })
            })*
        }

        impl Lanewise for Avx512 {
            #[inline(always)]
            fn constant(self, value: u32) -> Self {
                // SAFETY: see the module's note.
                Self(unsafe { _mm512_set1_epi32(value as i32) })
            }
            $(#[inline(always)]
            fn $name(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                // SAFETY: see the module's note.
                Self(unsafe { $whole })
            })*
        }
    };
}

operations! {
    plus(a, b): _mm256_add_epi32(a, b), _mm512_add_epi32(a, b);
    minus(a, b): _mm256_sub_epi32(a, b), _mm512_sub_epi32(a, b);
    least(a, b): _mm256_min_epu32(a, b), _mm512_min_epu32(a, b);
    greatest(a, b): _mm256_max_epu32(a, b), _mm512_max_epu32(a, b);
    and(a, b): _mm256_and_si256(a, b), _mm512_and_si512(a, b);
    low_product(a, b): _mm256_mullo_epi32(a, b), _mm512_mullo_epi32(a, b);
    high_product(a, b):
        _mm256_blend_epi32::<0xaa>(
            _mm256_srli_epi64::<32>(_mm256_mul_epu32(a, b)),
            _mm256_mul_epu32(_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b)),
        ),
        _mm512_mask_blend_epi32(
            0xaaaa,
            _mm512_srli_epi64::<32>(_mm512_mul_epu32(a, b)),
            _mm512_mul_epu32(_mm512_srli_epi64::<32>(a), _mm512_srli_epi64::<32>(b)),
        );
    up(a, b): _mm256_sllv_epi32(a, b), _mm512_sllv_epi32(a, b);
    down(a, b): _mm256_srlv_epi32(a, b), _mm512_srlv_epi32(a, b);
}

impl Register for Avx2 {
    const HAS_WIDE_PRODUCT: bool = true;

    #[inline(always)]
    fn with_lanes(self, lanes: [u32; LANES]) -> Self {
        Self(bytemuck::cast(lanes))
    }

    #[inline(always)]
    fn lanes(self) -> [u32; LANES] {
        bytemuck::cast(self.0)
    }

    /// AVX2 has no 64-bit minimum, but the sum less the modulus has its sign bit set exactly when it is negative.
    #[inline(always)]
    fn wide_sum(self, other: Self, modulus: u64) -> Self {
        // SAFETY: see the module's note.
        halves!(self, other, |a, b| unsafe {
            let sum = _mm256_add_epi64(a, b);
            let less = _mm256_castsi256_pd(_mm256_sub_epi64(sum, _mm256_set1_epi64x(modulus as i64)));
            _mm256_castpd_si256(_mm256_blendv_pd(less, _mm256_castsi256_pd(sum), less))
        })
    }

    #[inline(always)]
    fn wide_plus(self, other: Self) -> Self {
        // SAFETY: see the module's note.
        halves!(self, other, |a, b| unsafe { _mm256_add_epi64(a, b) })
    }

    #[inline(always)]
    fn wide_product(self, factor: u32) -> Self {
        let factors = self.constant(factor);
        // SAFETY: see the module's note.
        halves!(self, factors, |a, b| unsafe { _mm256_mul_epu32(a, b) })
    }

    #[inline(always)]
    fn wide_up(self, bits: u32) -> Self {
        // SAFETY: see the module's note.
        halves!(self, self, |a, _b| unsafe { _mm256_sll_epi64(a, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn wide_down(self, bits: u32) -> Self {
        // SAFETY: see the module's note.
        halves!(self, self, |a, _b| unsafe { _mm256_srl_epi64(a, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn wide_greatest(self, other: Self) -> Self {
        // SAFETY: see the module's note.
        halves!(self, other, |a, b| unsafe {
            let sign = _mm256_set1_epi64x(i64::MIN);
            _mm256_blendv_epi8(b, a, _mm256_cmpgt_epi64(_mm256_xor_si256(a, sign), _mm256_xor_si256(b, sign)))
        })
    }

    #[inline(always)]
    fn wide_equal(self, other: Self) -> Self {
        // SAFETY: see the module's note.
        halves!(self, other, |a, b| unsafe { _mm256_cmpeq_epi64(a, b) })
    }

    #[inline(always)]
    fn firsts(self) -> Self {
        // SAFETY: see the module's note.
        halves!(self, self, |a, b| unsafe { _mm256_unpacklo_epi64(a, b) })
    }
}

impl Register for Avx512 {
    const HAS_WIDE_PRODUCT: bool = true;

    #[inline(always)]
    fn with_lanes(self, lanes: [u32; LANES]) -> Self {
        // SAFETY: the array is 64 bytes that can be read.
        unsafe { Self::load(lanes.as_ptr()) }
    }

    #[inline(always)]
    fn lanes(self) -> [u32; LANES] {
        let mut lanes = [0; LANES];
        // SAFETY: the array is 64 bytes that can be written.
        unsafe { self.store(lanes.as_mut_ptr()) };
        lanes
    }

    #[inline(always)]
    fn wide_sum(self, other: Self, modulus: u64) -> Self {
        // SAFETY: see the module's note.
        unsafe {
            let sum = _mm512_add_epi64(self.0, other.0);
            Self(_mm512_min_epu64(sum, _mm512_sub_epi64(sum, _mm512_set1_epi64(modulus as i64))))
        }
    }

    #[inline(always)]
    fn wide_plus(self, other: Self) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn wide_product(self, factor: u32) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_mul_epu32(self.0, self.constant(factor).0) })
    }

    #[inline(always)]
    fn wide_up(self, bits: u32) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn wide_down(self, bits: u32) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn wide_greatest(self, other: Self) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_max_epu64(self.0, other.0) })
    }

    #[inline(always)]
    fn wide_equal(self, other: Self) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_maskz_set1_epi64(_mm512_cmpeq_epi64_mask(self.0, other.0), -1) })
    }

    #[inline(always)]
    fn firsts(self) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_unpacklo_epi64(self.0, self.0) })
    }
}

/// For each mask of eight lanes, the permutation that spreads the first lanes over those of the mask. The other lanes
/// have -1.
static SPREADS: [[i8; 8]; 256] = {
    let (mut spreads, mut mask) = ([[-1; 8]; 256], 0usize);
    while mask < 256 {
        let mut lane = 0;
        while lane < 8 {
            if mask >> lane & 1 == 1 {
                spreads[mask][lane] = (mask & ((1 << lane) - 1)).count_ones() as i8;
            }
            lane += 1;
        }
        mask += 1;
    }
    spreads
};

/// The inverses of [`SPREADS`]. Each moves the lanes of its mask to the front.
static PACKS: [[i8; 8]; 256] = {
    let (mut packs, mut index) = ([[0; 8]; 256], 0);
    while index < 256 * 8 {
        let (mask, lane) = (index / 8, index % 8);
        if SPREADS[mask][lane] >= 0 {
            packs[mask][SPREADS[mask][lane] as usize] = lane as i8;
        }
        index += 1;
    }
    packs
};

impl Avx2 {
    /// Transposes a square of eight 32-bit words, of four 64-bit words or of two 128-bit words.
    ///
    /// # Safety
    /// The processor has AVX2.
    #[inline(always)]
    unsafe fn transpose_halves<const N: usize>(rows: &mut [__m256i; N]) {
        // Each round swaps the two corners of every small square, whose side doubles from one round to the next.
        let (mut distance, side) = (1, N / 2);
        while distance < side {
            for pair in 0..side / 2 {
                let first = pair / distance * 2 * distance + pair % distance;
                let (a, b) = (rows[first], rows[first + distance]);
                // SAFETY: passed on to the caller.
                (rows[first], rows[first + distance]) = unsafe {
                    match 256 / side * distance {
                        32 => (
                            _mm256_blend_epi32::<0xaa>(a, _mm256_slli_epi64::<32>(b)),
                            _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(a), b),
                        ),
                        64 => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
                        _ => (_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b)),
                    }
                };
            }
            distance *= 2;
        }
    }
}

impl Isa for Avx2 {
    const EXPANDS: bool = true;
    const OVERRUNS: bool = true;

    #[inline(always)]
    unsafe fn expand(mut start: *const u32, mask: u16) -> Self {
        static FIRSTS: [[i32; 8]; 2] = [[-1; 8], [0; 8]];
        // SAFETY: the mask of the first lanes lies within `FIRSTS`, and a masked load touches only those lanes.
        unsafe {
            let mut register = Self::zero();
            for (half, mask) in register.0.iter_mut().zip(mask.to_le_bytes()) {
                let picks = _mm256_cvtepi8_epi32(_mm_loadl_epi64(SPREADS[usize::from(mask)].as_ptr().cast()));
                let firsts = _mm256_loadu_si256(FIRSTS.as_ptr().cast::<i32>().add(mask.count_zeros() as usize).cast());
                // The last lane is zero unless all are wanted, and -1 picks it.
                *half = _mm256_permutevar8x32_epi32(_mm256_maskload_epi32(start.cast(), firsts), picks);
                start = start.add(mask.count_ones() as usize);
            }
            register
        }
    }

    /// A masked store would spare the overrun, but it is very slow on AMD's processors.
    #[inline(always)]
    unsafe fn compress(self, mut start: *mut u32, mask: u16) {
        for (half, mask) in self.0.into_iter().zip(mask.to_le_bytes()) {
            // SAFETY: each half is written from the first of its words, and so ends within the overrun.
            unsafe {
                let picks = _mm256_cvtepi8_epi32(_mm_loadl_epi64(PACKS[usize::from(mask)].as_ptr().cast()));
                _mm256_storeu_si256(start.cast(), _mm256_permutevar8x32_epi32(half, picks));
                start = start.add(mask.count_ones() as usize);
            }
        }
    }

    /// The square is four squares of halves. Each is transposed, and the two corners change places.
    #[inline(always)]
    fn transpose<const N: usize>(square: [Self; N]) -> [Self; N] {
        let mut result = square;
        for quarter in 0..4 {
            let (down, across) = (quarter / 2, quarter % 2);
            let mut rows = [square[0].0[0]; N];
            for row in 0..N / 2 {
                rows[row] = square[down * N / 2 + row].0[across];
            }
            // SAFETY: see the module's note.
            unsafe { Self::transpose_halves(&mut rows) };
            for row in 0..N / 2 {
                result[across * N / 2 + row].0[down] = rows[row];
            }
        }
        result
    }

    #[inline(always)]
    unsafe fn zero() -> Self {
        Self(bytemuck::Zeroable::zeroed())
    }

    #[inline(always)]
    unsafe fn load(start: *const u32) -> Self {
        // SAFETY: the lanes can be read.
        Self(unsafe { [_mm256_loadu_si256(start.cast()), _mm256_loadu_si256(start.add(8).cast())] })
    }

    #[inline(always)]
    unsafe fn load_from(start: *const u32, skip: usize) -> Self {
        static WANTED: [[u32; LANES]; 2] = [[0; LANES], [u32::MAX; LANES]];
        // SAFETY: the mask lies within `WANTED`, and a masked load touches only the lanes that it asks for.
        unsafe {
            let Self([low, high]) = Self::load(WANTED.as_ptr().cast::<u32>().add(LANES - skip));
            Self([_mm256_maskload_epi32(start.cast(), low), _mm256_maskload_epi32(start.wrapping_add(8).cast(), high)])
        }
    }

    #[inline(always)]
    unsafe fn store(self, start: *mut u32) {
        // SAFETY: the lanes can be written.
        unsafe {
            _mm256_storeu_si256(start.cast(), self.0[0]);
            _mm256_storeu_si256(start.add(8).cast(), self.0[1]);
        }
    }
}

impl Isa for Avx512 {
    const EXPANDS: bool = true;

    #[inline(always)]
    unsafe fn zero() -> Self {
        // SAFETY: the processor has the instruction set.
        Self(unsafe { _mm512_setzero_si512() })
    }

    #[inline(always)]
    unsafe fn load(start: *const u32) -> Self {
        // SAFETY: the lanes can be read.
        Self(unsafe { _mm512_loadu_si512(start.cast()) })
    }

    #[inline(always)]
    unsafe fn load_from(start: *const u32, skip: usize) -> Self {
        // SAFETY: a masked load touches only the lanes that it asks for.
        Self(unsafe { _mm512_maskz_loadu_epi32((u32::MAX << skip) as u16, start.cast()) })
    }

    #[inline(always)]
    unsafe fn expand(start: *const u32, mask: u16) -> Self {
        // SAFETY: the instruction reads one word for each bit.
        Self(unsafe { _mm512_maskz_expandloadu_epi32(mask, start.cast()) })
    }

    /// The instruction that compresses straight to memory is very slow on Zen 4.
    #[inline(always)]
    unsafe fn compress(self, start: *mut u32, mask: u16) {
        // SAFETY: the masked store writes one word for each bit.
        unsafe {
            _mm512_mask_storeu_epi32(
                start.cast(),
                ((1u32 << mask.count_ones()) - 1) as u16,
                _mm512_maskz_compress_epi32(mask, self.0),
            )
        }
    }

    #[inline(always)]
    unsafe fn pick(starts: [*const u32; 2], picks: &[u8; LANES], mask: u16) -> Self {
        // SAFETY: both registers can be read, and so can the sixteen picks.
        unsafe {
            let picks = _mm512_cvtepu8_epi32(_mm_loadu_si128(picks.as_ptr().cast()));
            Self(_mm512_maskz_permutex2var_epi32(mask, Self::load(starts[0]).0, picks, Self::load(starts[1]).0))
        }
    }

    /// A transposition is log₂ `N` perfect shuffles (Stone, "Parallel processing with the perfect shuffle", 1971).
    #[inline(always)]
    fn transpose<const N: usize>(mut square: [Self; N]) -> [Self; N] {
        let interleaved = const {
            let (mut picks, mut lane, parts) = ([0; LANES], 0, LANES / N);
            while lane < LANES {
                picks[lane] = (lane / parts % 2 * LANES + lane / parts / 2 * parts + lane % parts) as u32;
                lane += 1;
            }
            picks
        };
        // SAFETY: see the module's note.
        unsafe {
            let low = square[0].with_lanes(interleaved).0;
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            for _ in 0..const { N.ilog2() } {
                let before = square;
                for row in 0..N / 2 {
                    square[2 * row] = Self(_mm512_permutex2var_epi32(before[row].0, low, before[row + N / 2].0));
                    square[2 * row + 1] = Self(_mm512_permutex2var_epi32(before[row].0, high, before[row + N / 2].0));
                }
            }
        }
        square
    }

    /// Whole cache lines and a permutation are quicker than loads that straddle two lines.
    #[inline(always)]
    unsafe fn load_shifted<const N: usize>(start: *const u32, room: usize, shift: usize) -> [Self; N] {
        let (whole, rest) = (shift / LANES * LANES, shift % LANES);
        // SAFETY: only whole registers from `room` lanes before `start` on are read, and none past the `N`th.
        unsafe {
            let mut registers = [Self::zero(); N];
            let picks = _mm512_sub_epi32(
                _mm512_setr_epi32(16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31),
                _mm512_set1_epi32(rest as i32),
            );
            let mut below = if whole < room { Self::load(start.sub(whole + LANES)) } else { Self::zero() };
            for (number, register) in registers.iter_mut().enumerate() {
                let here = if whole <= room + number * LANES {
                    Self::load(start.add(number * LANES).sub(whole))
                } else {
                    Self::zero()
                };
                *register = Self(_mm512_permutex2var_epi32(below.0, picks, here.0));
                below = here;
            }
            registers
        }
    }

    #[inline(always)]
    unsafe fn store(self, start: *mut u32) {
        // SAFETY: the lanes can be written.
        unsafe { _mm512_storeu_si512(start.cast(), self.0) }
    }
}
