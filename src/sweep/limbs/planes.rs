//! A vector of exact counts, held as one vector of words for each limb. Those are its *planes*.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::UBig;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::run::{BLOCK, LimbFormat, LimbRun};
use crate::arith::Word;
use crate::error::Result;
use crate::platform::Threads;
use crate::sweep::buffer::Buffer;
use crate::sweep::vector::{StateVector, stride};

/// Limbs have at most this many bits, so that rows of a small gain share a carry.
const WIDEST_RADIX: u32 = 51;

/// The radix is changed for a wider one only if that has this many more bits.
const WIDENED_BY: u32 = 8;

/// All that a [`LimbVector`] is, but for its words. The names of the fields are part of the checkpoint's format.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct LimbShape {
    pub(super) format: LimbFormat,
    /// No limb exceeds this, and the top one does not even after a carry.
    ceiling: u64,
    pub(super) states: usize,
    /// Lanes below this one hold anything.
    pub(super) floor: usize,
}

pub(super) const FIRST_SHAPE: LimbShape =
    LimbShape { format: LimbFormat { limbs: 1, radix: WIDEST_RADIX, group: 1 }, ceiling: 1, states: 1, floor: 0 };

pub(super) struct LimbVector<W> {
    pub(super) shape: LimbShape,
    /// The planes that the format uses, and then spare ones.
    planes: Vec<StateVector<W>>,
    lanes: usize,
    /// The states that each plane has room for.
    room: usize,
}

/// Returns the radix that leaves room for a row of this gain.
fn radix_for(gain: u64) -> u32 {
    (gain - 1).leading_zeros().min(WIDEST_RADIX)
}

impl<W: Word> LimbVector<W> {
    /// Returns a vector that has no planes yet, and is of use only to be copied to.
    pub(super) fn empty(lanes: usize, room: usize) -> Self {
        Self { shape: FIRST_SHAPE, planes: Vec::new(), lanes, room }
    }

    /// Returns the vector of one state, which has `unit` in its first lane.
    pub(super) fn start(unit: W, lanes: usize, room: usize) -> Result<Self> {
        let mut vector = Self::empty(lanes, room);
        vector.restart(unit).map(|()| vector)
    }

    /// Does what [`Self::start`] does, and keeps the planes for later limbs, since fresh memory costs as much as a row.
    pub(super) fn restart(&mut self, unit: W) -> Result<()> {
        self.reshape(FIRST_SHAPE)?;
        self.planes[0].fill(1, &mut |words| {
            words.fill(W::zeroed());
            words[0] = unit;
        });
        self.planes[0].trim(0, Threads::One);
        Ok(())
    }

    /// Takes another shape, in which the planes may hold anything.
    fn reshape(&mut self, shape: LimbShape) -> Result<()> {
        if self.shape.format.group != shape.format.group {
            self.planes.clear();
        }
        self.shape = shape;
        self.reserve(shape.format.planes())
    }

    /// Returns a vector whose planes have no states yet, and buffers of zeros.
    pub(super) fn blank(shape: LimbShape, lanes: usize, room: usize) -> Result<Self> {
        let mut vector = Self::empty(lanes, room);
        vector.reshape(shape).map(|()| vector)
    }

    fn reserve(&mut self, planes: usize) -> Result<()> {
        let words = self.lanes * self.shape.format.group;
        while self.planes.len() < planes {
            self.planes.push(StateVector::new(Buffer::zeroed(self.room * stride(words))?, words));
        }
        Ok(())
    }

    pub(super) fn planes(&mut self) -> &mut [StateVector<W>] {
        &mut self.planes[..self.shape.format.planes()]
    }

    /// Returns the lanes that are still needed, and can be other than zero.
    pub(super) fn live_lanes(&self) -> Range<usize> {
        let filled = self.planes[..self.shape.format.planes()].iter().map(|plane| plane.filled).max().unwrap_or(0);
        let end = if self.shape.format.group > 1 { 1 } else { filled };
        self.shape.floor.min(end)..end
    }

    /// Returns a number of binary digits that every count fits in.
    fn bits(&self) -> usize {
        let LimbShape { format, ceiling, .. } = self.shape;
        (format.limbs - 1) * format.radix as usize + (64 - ceiling.leading_zeros()) as usize
    }

    /// Books a row of this gain, unless a limb might overflow in it. The caller then takes every plane through the row.
    ///
    /// With k limbs, every number is below (ceiling + 1) 2^(radix (k - 1)). The row multiplies that by at most its gain.
    pub(super) fn admit(&mut self, gain: u64) -> bool {
        let ceiling = u64::try_from((u128::from(self.shape.ceiling) + 1) * u128::from(gain) - 1);
        ceiling.map(|ceiling| self.shape.ceiling = ceiling).is_ok()
    }

    /// Lowers the ceiling to what the top limb really holds, as far as the lower limbs allow. Returns a tighter
    /// [`Self::bits`].
    pub(super) fn measure(&mut self, threads: Threads) -> usize {
        let LimbShape { format, ceiling, .. } = self.shape;
        let top = self.bits_in_top(threads);
        if format.limbs == 1 {
            self.shape.ceiling = top.min(ceiling);
            return self.bits();
        }
        // The carries into the top add up to less than a geometric series.
        let top = top.saturating_add(ceiling / ((1 << format.radix) - 1)).min(ceiling);
        (format.limbs - 1) * format.radix as usize + (64 - top.leading_zeros()) as usize
    }

    /// Returns all the bits that are set in some top limb. That is no less than any of them, and has no more
    /// digits than the greatest.
    fn bits_in_top(&mut self, threads: Threads) -> u64 {
        let (LimbFormat { limbs, group, .. }, lanes) = (self.shape.format, self.live_lanes());
        let (top, bits) = (&self.planes[(limbs - 1) / group], AtomicU64::new(0));
        let offset = (limbs - 1) % group;
        let (lanes, stride) = (lanes.start + offset..top.filled.min(lanes.end + offset), top.stride());
        let runs = top.all().chunks(top.share() * stride).filter(|_| !lanes.is_empty()).collect_vec();
        let of = |words: &[W]| words.iter().fold(0, |bits, word| bits | word.to_u64());
        threads.only_if(runs.len() > 1).for_each(runs.len(), &|run| {
            let states = runs[run].chunks_exact(stride).map(|state| of(&state[lanes.clone()]));
            bits.fetch_or(if stride == 1 { of(runs[run]) } else { states.fold(0, |a, b| a | b) }, Ordering::Relaxed);
        });
        bits.into_inner()
    }

    /// Returns the format in which numbers of so many bits can take a row of this gain.
    pub(super) fn format_for(&self, bits: usize, gain: u64) -> LimbFormat {
        let (format, widest) = (self.shape.format, radix_for(gain));
        let stays = format.limbs > 1 && (format.radix..format.radix + WIDENED_BY).contains(&widest);
        let radix = if stays { format.radix } else { widest };
        LimbFormat { limbs: bits.div_ceil(radix as usize).max(1), radix, ..format }
    }

    /// Carries, and writes the numbers in a format that has room for them, and the same group.
    pub(super) fn normalise(&mut self, to: LimbFormat, threads: Threads) -> Result<()> {
        if self.shape.format.limbs == 1 {
            self.shape.format.radix = to.radix;
        }
        let (from, lanes) = (self.shape.format, self.live_lanes());
        let most = to.limbs.max(from.limbs);
        self.extend(most, threads)?;
        if to.radix == from.radix {
            self.carry(threads);
        } else {
            self.for_each_run(threads, &|run| {
                LimbRun { planes: run.planes[..from.planes()].iter_mut().map(|plane| &mut **plane).collect(), ..*run }
                    .carry(from, lanes.clone());
                let mut limbs = Vec::new();
                for row in run.numbers(from.group, lanes.clone()) {
                    limbs.resize(most * row.count, 0);
                    run.read(from, row, to.radix, &mut limbs);
                    run.write(to, row, &limbs);
                }
            });
        }
        (self.shape.format, self.shape.ceiling) = (to, (1 << to.radix) - 1);
        // Room was made for the largest carries that there could be.
        while to.limbs > from.limbs && self.shape.format.limbs > 1 && self.bits_in_top(threads) == 0 {
            self.shape.format.limbs -= 1;
        }
        Ok(())
    }

    /// Adds limbs of 0 up to so many, and makes all planes ready to be written in the lanes of any.
    fn extend(&mut self, limbs: usize, threads: Threads) -> Result<()> {
        let (LimbFormat { limbs: before, group, .. }, filled) = (self.shape.format, self.live_lanes().end);
        self.reserve(limbs.div_ceil(group))?;
        let (used, spare) = self.planes.split_at_mut(before.div_ceil(group));
        for plane in &mut spare[..limbs.div_ceil(group) - used.len()] {
            plane.map_from(&used[0], self.shape.floor, threads, |word| word.with_u64(0));
        }
        self.shape.format.limbs = limbs;
        for (number, plane) in self.planes().iter_mut().enumerate() {
            plane.widen(if group > 1 { plane.filled.max(limbs - number * group) } else { filled }, threads);
        }
        Ok(())
    }

    /// Carries into the limbs that there are, so that they can be read.
    fn carry(&mut self, threads: Threads) {
        let (format, lanes) = (self.shape.format, self.live_lanes());
        if format.limbs > 1 {
            self.for_each_run(threads, &|run| run.carry(format, lanes.clone()));
        }
    }

    /// Carries, and returns the states in runs that threads can share. All but the last are whole blocks.
    pub(super) fn settled(&mut self, threads: Threads) -> Result<Vec<LimbRun<'_, W>>> {
        self.extend(self.shape.format.limbs, threads)?;
        self.carry(threads);
        Ok(self.runs(self.planes[0].share().next_multiple_of(BLOCK)))
    }

    fn runs(&mut self, states: usize) -> Vec<LimbRun<'_, W>> {
        let (stride, count) = (self.planes[0].stride(), self.shape.states.div_ceil(states));
        let mut runs = (0..count).map(|_| LimbRun { planes: Vec::new(), stride }).collect_vec();
        for plane in self.planes() {
            runs.iter_mut()
                .zip(plane.all_mut().chunks_mut(states * stride))
                .for_each(|(run, words)| run.planes.push(words));
        }
        runs
    }

    fn for_each_run(&mut self, threads: Threads, work: &(dyn Fn(&mut LimbRun<W>) + Sync)) {
        let mut runs = self.runs(self.planes[0].share().div_ceil(self.shape.format.planes()));
        threads.only_if(runs.len() > 1).for_each_mut(&mut runs, work);
    }

    /// Returns the same numbers with so many limbs side by side in each plane. The vector must have one lane, and a group of 1.
    pub(super) fn grouped(&self, group: usize) -> Result<Self> {
        let LimbShape { format, states, .. } = self.shape;
        let mut grouped =
            Self::blank(LimbShape { format: LimbFormat { group, ..format }, ..self.shape }, 1, self.room)?;
        for (plane, limbs) in grouped.planes.iter_mut().zip(self.planes[..format.limbs].chunks(group)) {
            plane.fill(states, &mut |_| {});
            for (state, words) in plane.all_mut().chunks_exact_mut(group).enumerate() {
                words.iter_mut().zip(limbs).for_each(|(word, limb)| *word = limb.all()[state]);
            }
        }
        Ok(grouped)
    }

    /// Makes this a copy of a vector with the same lanes and room.
    pub(super) fn copy_from(&mut self, other: &Self, threads: Threads) -> Result<()> {
        self.reshape(other.shape)?;
        self.planes()
            .iter_mut()
            .zip(&other.planes)
            .for_each(|(own, plane)| own.map_from(plane, 0, threads, |word| word));
        Ok(())
    }

    /// Returns the count in each of some lanes of the only state, with a word that has its score.
    pub(super) fn counts(&mut self, lanes: &[usize]) -> Vec<(W, UBig)> {
        let LimbFormat { limbs, radix, group } = self.shape.format;
        let planes = self.planes().iter().map(|plane| plane.state(0)).collect_vec();
        let count = |&lane: &usize| {
            let parts =
                (0..limbs).map(|limb| (UBig::from(planes[limb / group][lane + limb % group].to_u64()), radix as usize));
            let joined = parts.tree_reduce(|(low, bits), (high, more)| (low + (high << bits), bits + more));
            (planes[0][lane], joined.unwrap_or_default().0)
        };
        lanes.iter().map(count).collect()
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.planes[..self.shape.format.planes()].iter().try_for_each(|plane| plane.write(out))
    }

    /// The inverse of [`Self::write`], for a blank vector of the same shape.
    pub(super) fn read(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        let LimbShape { states, floor, .. } = self.shape;
        self.planes()
            .iter_mut()
            .try_for_each(|plane| plane.read(states, reader).map(|()| plane.trim(floor, Threads::One)))
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    /// Multiplies every limb, as a row of this gain would whose paths all lead from the state to itself.
    fn multiply(vector: &mut LimbVector<u64>, gain: u64) {
        if !vector.admit(gain) {
            let bits = vector.measure(Threads::One);
            if !vector.admit(gain) {
                vector.normalise(vector.format_for(bits, gain), Threads::One).unwrap();
                assert!(vector.admit(gain));
            }
        }
        for plane in vector.planes() {
            let filled = plane.filled;
            plane.all_mut()[..filled].iter_mut().for_each(|limb| *limb = limb.strict_mul(gain));
        }
    }

    #[test]
    fn carries_and_changes_of_radix_lose_no_digit() {
        let gains = [1, 2, 3, (1 << 13) - 1, 1 << 13, (1 << 13) + 1, (1 << 32) - 1, 1 << 32, (1 << 33) + 1, 1 << 60];
        for (first, second, group) in iproduct!(gains, gains, [1, 16]) {
            // The first of these has all ones in every limb, so each carry runs through all of them.
            for (start, limbs) in [(u64::MAX >> 13, 20), (1, 1), (u64::MAX >> 13, 1)] {
                let shape =
                    LimbShape { format: LimbFormat { limbs, ..FIRST_SHAPE.format }, ceiling: start, ..FIRST_SHAPE };
                let mut vector = LimbVector::<u64>::blank(shape, 1, 1).unwrap();
                vector.planes().iter_mut().for_each(|plane| plane.fill(1, &mut |words| words[0] = start));
                let mut vector = vector.grouped(group).unwrap();
                let mut expected = (0..limbs).fold(UBig::ZERO, |higher, _| (higher << WIDEST_RADIX as usize) + start);
                for gain in [first, first, second, first, second, second, second] {
                    multiply(&mut vector, gain);
                    expected *= gain;
                    assert_eq!(vector.counts(&[0])[0].1, expected, "{first} {second} {group} {limbs}");
                    assert!(expected < UBig::ONE << vector.measure(Threads::One));
                }
            }
        }
    }
}
