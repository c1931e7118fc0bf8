//! This module holds a count for every node and lane between two steps, and takes those counts backward or forward through a
//! layer. The counts are exact, or under decimal weights they are extended floats.

use std::ops::Range;

use dashu_int::{UBig, Word};

use super::graph::LayeredGraph;
use super::layer::IndexedLayer;
use super::limbs::{add, add_multiple};
use super::weights::PathWeights;
use crate::arith::{ExtendedFloat, Real};
use crate::{error::Result, graph::Edge, kernel::node_roundings, platform::Threads};

/// A step in which edges times lanes is less than this is not worth waking other threads for.
pub(super) const SHARED_FROM: usize = 1 << 13;

/// The number of limbs that are cleared and filled at a time, so that they stay in the cache meanwhile.
const CHUNK_LIMBS: usize = 1 << 13;

/// The best score of an entry from which no path finishes.
const NO_PATH: i64 = i64::MIN;

const LIMB_BITS: usize = Word::BITS as usize;

/// The limbs that hold an extended float.
const DECIMAL_LIMBS: usize = size_of::<ExtendedFloat>() / size_of::<Word>();

/// The counts between two steps, all with the same number of limbs. An *entry* is one lane of one node.
#[derive(Default)]
pub(super) struct CountVector {
    pub(super) lanes: Range<usize>,
    pub(super) limbs: usize,
    /// No count has more binary digits.
    bits: usize,
    words: Vec<Word>,
    /// In a backward sweep with scores, the best score from each entry to the end. The entry then counts only the ways
    /// to finish with that score.
    best: Vec<i64>,
    /// If the counts are decimals, this bounds the roundings that any of their terms has met.
    pub(super) roundings: Option<f64>,
    /// The sums of what the layers behind it have left out of the weights.
    pub(super) left_out: Vec<(i128, i128)>,
}

impl CountVector {
    /// Returns the vector of a single node, with the count 1 in the lanes `ones` and 0 in its other `lanes`.
    pub(super) fn unit(lanes: Range<usize>, ones: impl IntoIterator<Item = usize>, weights: &PathWeights) -> Self {
        let decimal = [ExtendedFloat::of_double(1.0)];
        let one: &[Word] = if weights.is_decimal { bytemuck::cast_slice(&decimal) } else { &[1] };
        let mut words = vec![0; lanes.len() * one.len()];
        ones.into_iter().for_each(|lane| words[(lane - lanes.start) * one.len()..][..one.len()].copy_from_slice(one));
        let (roundings, left_out) = (weights.is_decimal.then_some(0.0), vec![(0, 0); weights.weights.len()]);
        Self { limbs: one.len(), bits: 1, words, best: vec![0; lanes.len()], lanes, roundings, left_out }
    }

    /// Returns the best score from an entry to the end. The sweep must have scores.
    pub(super) fn best(&self, entry: usize) -> i64 {
        self.best[entry]
    }

    pub(super) fn bytes(&self) -> f64 {
        (size_of::<Self>() + size_of::<Word>() * self.words.capacity() + 8 * self.best.capacity()) as f64
    }

    /// Returns the memory of one entry.
    pub(super) fn entry_bytes(&self, is_scored: bool) -> f64 {
        (size_of::<Word>() * self.limbs + 8 * usize::from(is_scored)) as f64
    }

    /// Returns the offset of an entry, in entries.
    #[inline]
    pub(super) fn entry(&self, node: u32, lane: usize) -> usize {
        node as usize * self.lanes.len() + lane - self.lanes.start
    }

    #[inline]
    pub(super) fn limbs_of(&self, entry: usize) -> &[Word] {
        &self.words[entry * self.limbs..][..self.limbs]
    }

    pub(super) fn count(&self, entry: usize) -> UBig {
        UBig::from_words(self.limbs_of(entry))
    }

    /// Returns a count that is a decimal.
    #[inline]
    pub(super) fn decimal(&self, entry: usize) -> Real {
        self.extended(entry).to_real()
    }

    /// Returns a count that is a decimal, as it is held.
    #[inline(always)]
    pub(super) fn extended(&self, entry: usize) -> ExtendedFloat {
        bytemuck::cast(self.words.as_chunks::<DECIMAL_LIMBS>().0[entry])
    }

    /// Notes what a step from `from` through a layer rounds and leaves out.
    fn follow(&mut self, from: &Self, layer: &IndexedLayer) {
        self.roundings = from.roundings.map(|roundings| roundings + node_roundings(layer.degree as usize, true));
        self.left_out = from.left_out.iter().zip(&layer.left_out).map(|(a, b)| (a.0 + b.0, a.1 + b.1)).collect();
    }

    /// Resizes the vector to hold the result of a step from `from`, in which counts gain at most `gained_bits`. If that
    /// takes more limbs than `from` has, it returns a copy of `from` that is widened to match.
    fn resize_after(&mut self, from: &Self, gained_bits: usize, nodes: usize, lanes: Range<usize>) -> Option<Self> {
        self.bits = from.bits + if from.roundings.is_some() { 0 } else { gained_bits };
        if self.bits > from.limbs * LIMB_BITS {
            let top = from.words.iter().skip(from.limbs - 1).step_by(from.limbs).fold(0, |any, limb| any | limb);
            self.bits = from.limbs * LIMB_BITS - top.leading_zeros() as usize + gained_bits;
        }
        (self.limbs, self.lanes) = (self.bits.div_ceil(LIMB_BITS).max(from.limbs), lanes);
        let words = nodes * self.lanes.len() * self.limbs;
        self.words.reserve_exact(words.saturating_sub(self.words.len()));
        self.words.resize(words, 0);
        self.words.shrink_to(words + words / 2 + CHUNK_LIMBS);
        (self.limbs > from.limbs).then(|| {
            let mut words = vec![0; from.words.len() / from.limbs * self.limbs];
            for (wide, narrow) in words.chunks_exact_mut(self.limbs).zip(from.words.chunks_exact(from.limbs)) {
                wide[..from.limbs].copy_from_slice(narrow);
            }
            Self { lanes: from.lanes.clone(), limbs: self.limbs, bits: from.bits, words, ..Self::default() }
        })
    }
}

/// Adds a decimal, times a factor, to another.
#[inline(always)]
fn add_decimal(sum: &mut [Word; DECIMAL_LIMBS], term: ExtendedFloat, factor: ExtendedFloat) {
    *sum = bytemuck::cast(ExtendedFloat::plus_product(bytemuck::cast(*sum), term, factor));
}

#[inline(always)]
fn add_decimals(sums: &mut [Word], terms: &[Word], factor: ExtendedFloat) {
    for (sum, &term) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks::<DECIMAL_LIMBS>().0) {
        add_decimal(sum, bytemuck::cast(term), factor);
    }
}

/// One step, with the ways to finish from each entry before it and after it.
#[derive(Clone, Copy)]
pub(super) struct BackwardStep<'a> {
    pub(super) graph: &'a LayeredGraph,
    /// The number of the step, from 0.
    pub(super) number: usize,
    pub(super) layer: &'a IndexedLayer,
    pub(super) before: &'a CountVector,
    pub(super) after: &'a CountVector,
    /// The threads among which the caller may share its work.
    pub(super) threads: Threads,
}

impl BackwardStep<'_> {
    /// Returns whether each node has one entry, and every edge can be taken from it.
    pub(super) fn is_single(self) -> bool {
        let is_one_lane = self.before.lanes.len() == 1 && self.before.lanes == self.after.lanes;
        is_one_lane && !self.graph.is_scored && self.layer.labels.iter().all(|label| label.shift == 0)
    }

    /// Returns the lanes in which an edge can be taken, and the shift that it subtracts from them.
    #[inline]
    fn lanes(self, edge: &Edge) -> (Range<usize>, usize) {
        let (shift, before, after) =
            (self.layer.labels[edge.label as usize].shift, &self.before.lanes, &self.after.lanes);
        (before.start.max(after.start + shift)..before.end.min(after.end + shift), shift)
    }

    /// Returns the best score of the paths that take an edge to the entry `to` and finish, if there are any.
    #[inline]
    fn score(self, edge: &Edge, to: usize) -> Option<i64> {
        let best = self.after.best[to];
        (best != NO_PATH).then(|| best + self.layer.labels[edge.label as usize].score)
    }

    /// Returns the lane after an edge that is taken in `lane`. It is `None` if the edge leaves the lanes, or is on no
    /// path of the best score.
    #[inline]
    pub(super) fn follow(self, edge: &Edge, lane: usize) -> Option<usize> {
        let (lanes, shift) = self.lanes(edge);
        let is_best = || {
            let (from, to) = (self.before.entry(edge.source, lane), self.after.entry(edge.target, lane - shift));
            self.score(edge, to) == Some(self.before.best[from])
        };
        (lanes.contains(&lane) && (!self.graph.is_scored || is_best())).then(|| lane - shift)
    }

    /// Calls `each` for every run of consecutive lanes in which an edge can be taken. The arguments are the run's first
    /// entry before the step, its first entry after the step, and its length.
    #[inline]
    pub(super) fn runs(self, edge: &Edge, mut each: impl FnMut(usize, usize, usize)) {
        let (lanes, shift) = self.lanes(edge);
        let mut run = |lane, length| {
            each(self.before.entry(edge.source, lane), self.after.entry(edge.target, lane - shift), length)
        };
        if self.graph.is_scored {
            lanes.filter(|&lane| self.follow(edge, lane).is_some()).for_each(|lane| run(lane, 1));
        } else if !lanes.is_empty() {
            run(lanes.start, lanes.len());
        }
    }

    /// Adds the counts in `terms` along some edges to those in `sums`, which starts at the node `first`. They go from
    /// source to target if `FORWARD`, and from target to source otherwise.
    fn spread<const FORWARD: bool>(self, edges: &[Edge], terms: &CountVector, sums: &mut [Word], first: usize) {
        let is_one_lane = self.before.lanes.len() == 1 && self.before.lanes == self.after.lanes;
        let is_decimal = self.graph.weights.is_decimal;
        if is_one_lane && self.layer.is_plain && !self.graph.is_scored && !is_decimal {
            macro_rules! unrolled {
                ($($limbs:literal)*) => {
                    match terms.limbs {
                        $($limbs => return add_edges::<FORWARD, $limbs>(edges, &terms.words, sums, first),)*
                        _ => {}
                    }
                };
            }
            unrolled!(1 2 3 4 5 6 7 8 9 10 11 12);
        }
        if is_decimal && self.is_single() {
            let (labels, sums) = (&self.layer.labels[..], sums.as_chunks_mut::<DECIMAL_LIMBS>().0);
            for edge in edges {
                let (term, sum) = if FORWARD { (edge.source, edge.target) } else { (edge.target, edge.source) };
                add_decimal(
                    &mut sums[sum as usize - first],
                    terms.extended(term as usize),
                    labels[edge.label as usize].decimal,
                );
            }
            return;
        }
        let (limbs, skipped) = (terms.limbs, first * self.before.lanes.len());
        for edge in edges {
            self.runs(edge, |from, to, length| {
                let (term, sum) = if FORWARD { (from, to) } else { (to, from - skipped) };
                let (sum, term) =
                    (&mut sums[sum * limbs..][..length * limbs], &terms.words[term * limbs..][..length * limbs]);
                let label = &self.layer.labels[edge.label as usize];
                if is_decimal { add_decimals(sum, term, label.decimal) } else { add_multiple(sum, term, &label.weight) }
            });
        }
    }

    /// Takes a step forward: puts in `next` the ways to reach each entry after the step, given the `ways` before it.
    pub(super) fn forward(self, ways: &CountVector, next: &mut CountVector) {
        let layer = self.layer;
        let widened = next.resize_after(ways, layer.forward_bits, layer.targets, self.after.lanes.clone());
        next.follow(ways, layer);
        next.words.fill(0);
        self.spread::<true>(&layer.edges, widened.as_ref().unwrap_or(ways), &mut next.words, 0);
    }
}

/// The fast path of [`BackwardStep::spread`], for one lane, no weights and counts of a fixed length.
fn add_edges<const FORWARD: bool, const LIMBS: usize>(edges: &[Edge], terms: &[Word], sums: &mut [Word], first: usize) {
    let (terms, sums) = (terms.as_chunks::<LIMBS>().0, sums.as_chunks_mut::<LIMBS>().0);
    for edge in edges {
        let (term, sum) = if FORWARD { (edge.source, edge.target) } else { (edge.target, edge.source) };
        let (term, sum) = (terms[term as usize], &mut sums[sum as usize - first]);
        add(sum, &term);
    }
}

impl LayeredGraph {
    /// Takes the step of this number backward: puts in `before` the ways to finish from each entry before it. With
    /// scores, it first finds each entry's best score.
    pub(super) fn backward(
        &self,
        number: usize,
        after: &CountVector,
        before: &mut CountVector,
        threads: Threads,
    ) -> Result<()> {
        let layer = &*self.layer(number)?;
        let widened = before.resize_after(after, layer.backward_bits, layer.sources(), self.lanes[number].clone());
        before.follow(after, layer);
        if self.is_scored {
            let mut best = std::mem::take(&mut before.best);
            best.clear();
            best.reserve_exact(layer.sources() * before.lanes.len());
            best.resize(layer.sources() * before.lanes.len(), NO_PATH);
            best.shrink_to(best.len() + best.len() / 2 + CHUNK_LIMBS);
            let step = BackwardStep { graph: self, number, layer, before, after, threads };
            for edge in &layer.edges {
                let (lanes, shift) = step.lanes(edge);
                for lane in lanes {
                    let best = &mut best[before.entry(edge.source, lane)];
                    *best = step.score(edge, after.entry(edge.target, lane - shift)).unwrap_or(NO_PATH).max(*best);
                }
            }
            before.best = best;
        }

        let (mut words, stride) = (std::mem::take(&mut before.words), (before.lanes.len() * before.limbs).max(1));
        let (step, nodes) =
            (BackwardStep { graph: self, number, layer, before, after, threads }, CHUNK_LIMBS.div_ceil(stride));
        let fill = |chunk: usize, sums: &mut [Word]| {
            sums.fill(0);
            let edges = layer.leaving(chunk * nodes..chunk * nodes + sums.len() / stride);
            step.spread::<false>(edges, widened.as_ref().unwrap_or(after), sums, chunk * nodes);
        };
        let is_large = layer.edges.len() * before.lanes.len() >= SHARED_FROM;
        threads.only_if(is_large).for_each_chunk(&mut words, nodes * stride, &fill);
        before.words = words;
        Ok(())
    }
}
