//! The arithmetic on the limbs of some successive states: carries, and changes of radix.

use std::ops::Range;

use itertools::Itertools;

use crate::arith::Word;

/// The limbs of this many numbers are worked on together, so that the loops over them are vectorised and stay in the cache.
pub(super) const BLOCK: usize = 256;

/// How numbers are written in planes. A number is the sum of its limbs, of which limb j counts 2^(j `radix`) times.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct LimbFormat {
    pub(super) limbs: usize,
    /// The bits of each limb but the top one after a carry, from 1 to 64.
    pub(super) radix: u32,
    /// How many limbs a plane has side by side in each state. It is 1 unless the state has only one lane.
    pub(super) group: usize,
}

impl LimbFormat {
    pub(super) fn planes(self) -> usize {
        self.limbs.div_ceil(self.group)
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.radix)
    }
}

/// Some numbers whose first limbs lie at even distances in a plane. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct NumberRow {
    offset: usize,
    pub(super) count: usize,
    step: usize,
}

/// The same states in each plane. Each state is `stride` words long.
pub(super) struct LimbRun<'a, W> {
    pub(super) planes: Vec<&'a mut [W]>,
    pub(super) stride: usize,
}

impl<W: Word> LimbRun<'_, W> {
    pub(super) fn states(&self) -> usize {
        self.planes[0].len() / self.stride
    }

    /// Returns the states in blocks of at most [`BLOCK`].
    pub(super) fn blocks(&self) -> impl Iterator<Item = Range<usize>> + use<W> {
        let states = self.states();
        (0..states).step_by(BLOCK).map(move |first| first..states.min(first + BLOCK))
    }

    /// Returns the numbers in some lanes, in rows of at most [`BLOCK`] that are as near to each other as they can be.
    pub(super) fn numbers(&self, group: usize, lanes: Range<usize>) -> impl Iterator<Item = NumberRow> + use<W> {
        let (states, stride) = (self.states(), self.stride);
        // A state has either lanes of its own, or only one number.
        let (rows, places, step) = if stride == group { (1, 0..states, stride) } else { (states, lanes, 1) };
        (0..rows).cartesian_product(places.clone().step_by(BLOCK)).map(move |(state, first)| NumberRow {
            offset: state * stride + first * step,
            count: BLOCK.min(places.end - first),
            step,
        })
    }

    /// Returns the numbers in one lane of some states.
    pub(super) fn lane(&self, lane: usize, states: Range<usize>) -> NumberRow {
        NumberRow { offset: states.start * self.stride + lane, count: states.len(), step: self.stride }
    }

    /// Carries what each limb of these lanes has past the radix into the next. The top limb must have room for that.
    pub(super) fn carry(&mut self, format: LimbFormat, lanes: Range<usize>) {
        for NumberRow { offset, count, .. } in self.numbers(format.group, lanes) {
            match format.group {
                1 => self.carry_across(format, offset..offset + count),
                group => self.carry_along(format, offset..offset + count * group),
            }
        }
    }

    /// Carries from plane to plane, at up to [`BLOCK`] offsets.
    fn carry_across(&mut self, format: LimbFormat, offsets: Range<usize>) {
        let (mut carries, (top, lower)) = ([0; BLOCK], self.planes.split_last_mut().expect("there is a limb"));
        for plane in lower {
            for (word, carry) in plane[offsets.clone()].iter_mut().zip(&mut carries) {
                pass_on(word, carry, format);
            }
        }
        for (word, carry) in top[offsets].iter_mut().zip(carries) {
            *word = word.with_u64(word.to_u64() + carry);
        }
    }

    /// Carries along the limbs that lie side by side in each state, for up to [`BLOCK`] states at these offsets.
    fn carry_along(&mut self, format: LimbFormat, offsets: Range<usize>) {
        let (mut carries, mut lower) = ([0; BLOCK], format.limbs - 1);
        for plane in &mut self.planes {
            let (words, limbs) = (&mut plane[offsets.clone()], lower.min(format.group));
            lower -= limbs;
            for (state, carry) in words.chunks_exact_mut(self.stride).zip(&mut carries) {
                state[..limbs].iter_mut().for_each(|word| pass_on(word, carry, format));
                state.get_mut(limbs).into_iter().for_each(|top| *top = top.with_u64(top.to_u64() + *carry));
            }
        }
    }

    /// Returns one limb of each number of a row.
    fn limb(&mut self, group: usize, limb: usize, row: NumberRow) -> impl Iterator<Item = &mut W> {
        self.planes[limb / group][row.offset + limb % group..][..=(row.count - 1) * row.step]
            .iter_mut()
            .step_by(row.step)
    }

    /// Writes a row of numbers to `out`, in limbs of `radix` bits. It has each limb of all the numbers in turn, and must
    /// have enough limbs. The numbers must have been carried.
    pub(super) fn read(&mut self, format: LimbFormat, row: NumberRow, radix: u32, out: &mut [u64]) {
        let (radix, mask) = (radix as usize, LimbFormat { radix, ..format }.mask());
        out.fill(0);
        for limb in 0..format.limbs {
            let (start, bits) = (limb * format.radix as usize, if limb + 1 < format.limbs { format.radix } else { 64 });
            let overlapped = out.chunks_exact_mut(row.count).enumerate().take((start + bits as usize).div_ceil(radix));
            for (index, parts) in overlapped.skip(start / radix) {
                let (up, down) = (start.saturating_sub(index * radix), (index * radix).saturating_sub(start));
                for (part, word) in parts.iter_mut().zip(self.limb(format.group, limb, row)) {
                    *part |= word.to_u64() << up >> down & mask;
                }
            }
        }
    }

    /// The inverse of [`Self::read`], for limbs that have the format's radix.
    pub(super) fn write(&mut self, format: LimbFormat, row: NumberRow, limbs: &[u64]) {
        for (limb, parts) in limbs.chunks_exact(row.count).enumerate() {
            for (&part, word) in parts.iter().zip(self.limb(format.group, limb, row)) {
                *word = word.with_u64(part);
            }
        }
    }
}

/// Adds a carry to a limb, and makes what lies past the radix the next carry.
///
/// A carry is below 2^(65 - radix), so with a radix from 2 to 63 the sum fits.
#[inline(always)]
fn pass_on<W: Word>(word: &mut W, carry: &mut u64, format: LimbFormat) {
    let sum = (word.to_u64() & format.mask()) + *carry;
    *carry = (word.to_u64() >> format.radix) + (sum >> format.radix);
    *word = word.with_u64(sum & format.mask());
}
