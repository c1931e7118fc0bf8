//! Operations that mean the same on one 32-bit word and on a register of them, so that each semiring's formulas stand
//! once.

/// The number of 32-bit words in a register.
pub(crate) const LANES: usize = 16;

/// Arithmetic that works lane by lane. It is unsigned, and wraps.
pub(crate) trait Lanewise: Copy {
    /// Returns `value` in every lane. It takes `self` because having a register is the proof that the processor can
    /// make one.
    fn constant(self, value: u32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    /// These return the low and the high half of the product.
    fn low_product(self, other: Self) -> Self;
    fn high_product(self, other: Self) -> Self;
    /// These shift by less than 32 bits.
    fn up(self, bits: Self) -> Self;
    fn down(self, bits: Self) -> Self;
}

/// 64 bytes that the kernel holds in registers. The default methods are portable code.
pub(crate) trait Register: Lanewise {
    /// Whether [`Self::wide_product`] is one instruction, so that a few of those beat a product of whole words.
    const HAS_WIDE_PRODUCT: bool = false;

    fn with_lanes(self, lanes: [u32; LANES]) -> Self;
    fn lanes(self) -> [u32; LANES];

    /// Takes both as eight 64-bit residues, and adds them. The modulus is below 2^63.
    #[inline(always)]
    fn wide_sum(self, other: Self, modulus: u64) -> Self {
        wide_map(self, other, |a, b| wide_sum(a, b, modulus))
    }

    /// Adds eight 64-bit words, and wraps.
    #[inline(always)]
    fn wide_plus(self, other: Self) -> Self {
        wide_map(self, other, u64::wrapping_add)
    }

    /// Multiplies the low half of each 64-bit word by a number.
    #[inline(always)]
    fn wide_product(self, factor: u32) -> Self {
        wide_map(self, self, |a, _| u64::from(a as u32) * u64::from(factor))
    }

    /// These shift each 64-bit word.
    #[inline(always)]
    fn wide_up(self, bits: u32) -> Self {
        wide_map(self, self, |a, _| a << bits)
    }

    #[inline(always)]
    fn wide_down(self, bits: u32) -> Self {
        wide_map(self, self, |a, _| a >> bits)
    }

    /// Returns the greater of each two 64-bit words.
    #[inline(always)]
    fn wide_greatest(self, other: Self) -> Self {
        wide_map(self, other, u64::max)
    }

    /// Compares eight 64-bit words. It gives all ones for equal words, and 0 for others.
    #[inline(always)]
    fn wide_equal(self, other: Self) -> Self {
        wide_map(self, other, |a, b| if a == b { u64::MAX } else { 0 })
    }

    /// Replaces the second of each pair of 64-bit words by the first.
    fn firsts(self) -> Self;
}

/// Adds two residues. Their sum is below 2m, which fits. If it is below m, the difference wraps to something larger.
#[inline(always)]
pub(super) fn wide_sum(a: u64, b: u64, modulus: u64) -> u64 {
    let sum = a.wrapping_add(b);
    sum.min(sum.wrapping_sub(modulus))
}

macro_rules! lane_by_lane {
    ($($name:ident: |$a:ident, $b:ident| $result:expr,)*) => {
        impl Lanewise for u32 {
            #[inline(always)]
            fn constant(self, value: u32) -> Self {
                value
            }
            $(#[inline(always)]
            fn $name(self, $b: Self) -> Self {
                let $a = self;
                $result
            })*
        }

        impl Lanewise for [u32; LANES] {
            #[inline(always)]
            fn constant(self, value: u32) -> Self {
                [value; LANES]
            }
            $(#[inline(always)]
            fn $name(self, other: Self) -> Self {
                std::array::from_fn(|lane| self[lane].$name(other[lane]))
            })*
        }
    };
}

lane_by_lane! {
    plus: |a, b| a.wrapping_add(b),
    minus: |a, b| a.wrapping_sub(b),
    least: |a, b| a.min(b),
    greatest: |a, b| a.max(b),
    and: |a, b| a & b,
    low_product: |a, b| a.wrapping_mul(b),
    high_product: |a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32,
    up: |a, b| a.wrapping_shl(b),
    down: |a, b| a.wrapping_shr(b),
}

impl Register for [u32; LANES] {
    #[inline(always)]
    fn with_lanes(self, lanes: Self) -> Self {
        lanes
    }

    #[inline(always)]
    fn lanes(self) -> Self {
        self
    }

    #[inline(always)]
    fn firsts(self) -> Self {
        std::array::from_fn(|lane| self[lane & !2])
    }
}

/// Combines the 64-bit words of two registers one by one. The compiler vectorises it where it can.
#[inline(always)]
pub(super) fn wide_map<V: Register>(a: V, b: V, combine: impl Fn(u64, u64) -> u64) -> V {
    let [mut words, others]: [[u64; LANES / 2]; 2] = bytemuck::cast([a.lanes(), b.lanes()]);
    for (word, other) in words.iter_mut().zip(others) {
        *word = combine(*word, other);
    }
    a.with_lanes(bytemuck::cast(words))
}

/// Does what [`wide_map`] does, for words of 16 bytes.
#[inline(always)]
pub(super) fn pair_map<V: Register, W: bytemuck::Pod>(a: V, b: V, combine: impl Fn(W, W) -> W) -> V {
    let [mut words, others]: [[W; LANES / 4]; 2] = bytemuck::cast([a.lanes(), b.lanes()]);
    for (word, other) in words.iter_mut().zip(others) {
        *word = combine(*word, other);
    }
    a.with_lanes(bytemuck::cast(words))
}

/// Returns a register with `value` in each of its 64-bit words.
#[inline(always)]
pub(super) fn wide_constant<V: Register>(register: V, value: u64) -> V {
    register.with_lanes(bytemuck::cast([value; LANES / 2]))
}
