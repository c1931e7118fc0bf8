//! Where the two halves meet. Each state joins the ways to reach it to the ways to go on from it, so the answer is a dot
//! product. The grades of the two add up, which makes it a convolution of their lanes.

use std::ops::Range;
use std::sync::Mutex;

use dashu_int::UBig;
use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::planes::LimbVector;
use super::run::BLOCK;
use crate::arith::Word;
use crate::error::Result;
use crate::platform::{Threads, lock};
use crate::sweep::buffer::Buffer;

/// The size of a half's counts in full limbs of 64 bits. The names of the fields are part of the checkpoint's format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct HalfShape {
    pub(super) states: usize,
    pub(super) lanes: Range<usize>,
    pub(super) limbs: usize,
}

impl HalfShape {
    /// Returns the shape that holds a vector's counts, and a number of bits that each of them fits in.
    pub(super) fn of<W: Word>(vector: &mut LimbVector<W>, threads: Threads) -> (Self, usize) {
        let bits = vector.measure(threads);
        (Self { states: vector.shape.states, lanes: vector.live_lanes(), limbs: bits.div_ceil(64) }, bits)
    }

    /// Returns the words of one state.
    fn words(&self) -> usize {
        self.lanes.len() * self.limbs
    }

    pub(super) fn bytes(&self) -> f64 {
        8.0 * self.states as f64 * self.words() as f64
    }

    /// Returns the lane, the limb and the words of each stripe of a block that is not all zeros.
    fn stripes<'a>(&self, block: &'a [u64]) -> Vec<(usize, usize, &'a [u64])> {
        let stripes = iproduct!(self.lanes.clone(), 0..self.limbs).zip(block.chunks_exact(block.len() / self.words()));
        stripes
            .map(|((lane, limb), words)| (lane, limb, words))
            .filter(|stripe| stripe.2.iter().any(|&word| word != 0))
            .collect()
    }
}

/// The counts at the end of the upper half. They are in blocks of [`BLOCK`] states. A block has a *stripe* for each limb
/// of each lane, with a word for each of its states.
pub(super) struct UpperHalf {
    pub(super) shape: HalfShape,
    pub(super) words: Buffer<u64>,
}

impl UpperHalf {
    pub(super) fn blank(shape: HalfShape) -> Result<Self> {
        Ok(Self { words: Buffer::zeroed(shape.states * shape.words())?, shape })
    }

    pub(super) fn new<W: Word>(vector: &mut LimbVector<W>, shape: HalfShape, threads: Threads) -> Result<Self> {
        let (mut half, format) = (Self::blank(shape.clone())?, vector.shape.format);
        if !half.words.is_empty() {
            let runs = vector.settled(threads)?;
            let words = half.words.chunks_mut(runs[0].states() * shape.words());
            threads.for_each_mut(&mut runs.into_iter().zip(words).collect_vec(), &|(run, words)| {
                for (states, block) in run.blocks().zip(words.chunks_mut(BLOCK * shape.words())) {
                    for (lane, limbs) in shape.lanes.clone().zip(block.chunks_exact_mut(shape.limbs * states.len())) {
                        run.read(format, run.lane(lane, states.clone()), 64, limbs);
                    }
                }
            });
        }
        Ok(half)
    }

    /// Returns the count of the whole board in each wanted lane. `report` is called now and then, and may stop the work.
    pub(super) fn meet<W: Word>(
        &self,
        lower: &mut LimbVector<W>,
        wanted: &[usize],
        threads: Threads,
        report: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Vec<UBig>> {
        let (upper, shape, format) = (&self.shape, HalfShape::of(lower, threads).0, lower.shape.format);
        assert_eq!(upper.states, shape.states, "the halves do not meet in the same states");
        let totals = Mutex::new(vec![UBig::ZERO; wanted.len()]);
        if self.words.is_empty() || shape.words() == 0 {
            return Ok(lock(&totals).clone());
        }
        let mut index_of = vec![None; upper.lanes.end + shape.lanes.end];
        for (index, &lane) in wanted.iter().enumerate() {
            index_of.get_mut(lane).into_iter().for_each(|entry| *entry = Some(index));
        }

        let (runs, columns) = (lower.settled(threads)?, upper.limbs + shape.limbs);
        let words = self.words.chunks(runs[0].states() * upper.words());
        let runs = runs.into_iter().zip(words).map(Mutex::new).collect_vec();
        threads.try_map(runs.len(), &|number| {
            let (run, words) = &mut *lock(&runs[number]);
            let (mut sums, mut block) = (vec![Column::default(); wanted.len() * columns], Vec::new());
            for (states, above) in run.blocks().zip(words.chunks(BLOCK * upper.words())) {
                block.resize(states.len() * shape.words(), 0);
                for (lane, limbs) in shape.lanes.clone().zip(block.chunks_exact_mut(shape.limbs * states.len())) {
                    run.read(format, run.lane(lane, states.clone()), 64, limbs);
                }
                let below = shape.stripes(&block);
                for (lane, limb, words) in upper.stripes(above) {
                    for &(other_lane, other_limb, others) in &below {
                        if let Some(index) = index_of[lane + other_lane] {
                            sums[index * columns + limb + other_limb].add_products(words, others);
                        }
                    }
                }
            }
            for (total, columns) in lock(&totals).iter_mut().zip(sums.chunks_exact(columns)) {
                *total += columns.iter().rfold(UBig::ZERO, |higher, column| (higher << 64) + column.value());
            }
            report()
        })?;
        Ok(std::mem::take(&mut lock(&totals)))
    }
}

/// A sum of fewer than 2^64 products of two words.
#[derive(Clone, Copy, Default)]
struct Column {
    low: u128,
    high: u64,
}

impl Column {
    fn add_products(&mut self, words: &[u64], others: &[u64]) {
        let Self { mut low, mut high } = *self;
        for (&word, &other) in words.iter().zip(others) {
            let (sum, carries) = low.overflowing_add(u128::from(word) * u128::from(other));
            (low, high) = (sum, high + u64::from(carries));
        }
        *self = Self { low, high };
    }

    fn value(self) -> UBig {
        (UBig::from(self.high) << 128) + self.low
    }
}
