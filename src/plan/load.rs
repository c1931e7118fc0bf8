//! The arithmetic that a question needs on each edge: how many lanes, words and passes.

use std::sync::Arc;

use dashu_ratio::RBig;

use super::calibration::{limbs, stored};
use super::{estimate::Estimate, job::Job, size::GraphSize};
use crate::arith::{LANES, Mod32, Power, is_prime};
use crate::checkpoint::Journal;
use crate::context::ExactRoute;
use crate::sweep::{Axis, Probe};

/// What one edge of a graph has to compute for a job.
#[derive(Debug, Clone, Copy)]
pub(super) struct Load {
    pub(super) lanes: f64,
    /// The lanes if every grade is cut short, as it is on a long board.
    pub(super) cut_lanes: f64,
    /// The share of the lanes that is computed in an average row.
    pub(super) active: f64,
    /// About the binary digits of the answer.
    pub(super) bits: f64,
    /// The sweeps of the board, with one modulus in each.
    pub(super) passes: f64,
    /// The passes of one lane that give the same answer by evaluation at points.
    pub(super) passes_by_points: f64,
    pub(super) word_bytes: f64,
}

/// The number of values of one grade: up to the greatest that is asked for, and in all.
struct GradeValues {
    asked: f64,
    whole: f64,
}

impl Load {
    pub(super) fn of(job: &Job, size: &GraphSize) -> Self {
        let values = |axis: &Axis| match size.ranges.iter().find(|range| range.grade == axis.grade) {
            Some(range) if axis.least as f64 > range.most() && size.is_exact() => {
                GradeValues { asked: 0.0, whole: 0.0 }
            }
            Some(range) => {
                let asked = ((axis.most as f64 - range.base) / range.unit).clamp(0.0, range.span);
                GradeValues { asked: asked + 1.0, whole: range.span + 1.0 }
            }
            None => GradeValues { asked: 1.0, whole: 1.0 },
        };
        let grades: Vec<GradeValues> = job.goal.axes.iter().map(values).collect();
        // Only one grade can be cut short in a sweep.
        let cut = grades.iter().map(|grade| grade.asked / grade.whole.max(1.0)).fold(1.0, f64::min);
        let points: f64 = grades.iter().map(|grade| grade.whole).product();
        let lanes = (points * cut).round();
        // With k units of a grade to place among n, the count is about (3 n / k)^k.
        let choices = |grade: &GradeValues| grade.asked * (3.0 * grade.whole / grade.asked.max(1.0)).log2().max(1.0);
        let weight_bits = weight_bits(job, size);
        let bits = grades.iter().map(choices).fold(size.bits, f64::min) + weight_bits;
        let has_points = job.modulus.is_some_and(|modulus| modulus as f64 > points && is_prime(modulus));
        let is_wide = job.goal.is_decimal || job.modulus.is_some_and(|modulus| modulus > Mod32::LARGEST);
        let count_bytes = if is_wide { 8.0 } else { 4.0 };
        // Each grade but the first needs twice its lanes, so that a product does not carry into the next.
        let doubled = grades.iter().map(|grade| 2.0 * grade.asked.round());
        Self {
            lanes,
            cut_lanes: doubled.reduce(|a, b| a * b).map_or(1.0, |all| all / 2.0),
            active: if lanes > 2.0 * LANES as f64 { 1.0 - stored::IDLE_SHARE * cut } else { 1.0 },
            bits,
            passes: passes_for(job, bits),
            passes_by_points: points * if has_points { 1.0 } else { exact_passes(size.bits + weight_bits) - 1.0 },
            word_bytes: if job.goal.optimum.is_some() { 16.0 } else { count_bytes },
        }
    }

    /// The passes that the layout of an operator is to suit. It must not depend on the memory or on the route to an exact
    /// count, since those may differ when a checkpoint is resumed.
    pub(super) fn planned_passes(self, job: &Job) -> f64 {
        let predates_limbs = job.context.journal.as_deref().is_some_and(Journal::predates_limbs);
        if is_exact(job) && !predates_limbs { 1.0 + self.bits / limbs::PLANNED_BITS } else { self.passes }
    }

    /// Returns the estimate of a sweep in limbs if those apply and fit, and otherwise the one for this load.
    pub(super) fn in_limbs(self, job: &Job, estimate: impl Fn(Self) -> Estimate) -> Estimate {
        let route = job.context.exact_route();
        // With several grades there are too many lanes for halves to meet, and limbs alone seldom repay their carries.
        let is_passed_over = route == ExactRoute::Auto && job.goal.axes.len() > 1 && job.goal.optimum.is_none();
        if !is_exact(job) || route == ExactRoute::Residues || is_passed_over {
            return estimate(self);
        }
        let meets = route != ExactRoute::Limbs && job.terms == 1 && job.goal.optimum.is_none();
        let most = (self.bits / limbs::RADIX * if meets { 0.5 } else { 1.0 }).ceil().max(1.0);
        // The limbs of a table grow together with its lanes.
        let passes = limbs::CARRY_FACTOR * (1.0 + (most - 1.0) * if self.lanes > 1.0 { 0.65 } else { 0.5 });
        let load = Self { passes, word_bytes: self.word_bytes.max(8.0), ..self };
        let found = estimate(load);
        let vectors = most * if meets || job.terms > 1 { 2.0 } else { 1.0 };
        let bytes = found.bytes + vectors * found.states * load.state_bytes();
        if job.fits(bytes) { Estimate { bytes, ..found } } else { estimate(self) }
    }

    /// The same question by evaluation at points.
    pub(super) fn by_points(self) -> Self {
        Self { lanes: 1.0, passes: self.passes_by_points, ..self }
    }

    /// The vectors that hold the lanes of a state.
    pub(super) fn vectors(self) -> f64 {
        (self.lanes / LANES as f64).ceil()
    }

    /// The share of those vectors that is not padding.
    pub(super) fn filled_share(self) -> f64 {
        self.lanes.ceil() / (self.vectors() * LANES as f64)
    }

    /// The memory of a state: one word, or whole vectors.
    pub(super) fn state_bytes(self) -> f64 {
        self.word_bytes * if self.lanes <= 1.0 { 1.0 } else { self.vectors() * LANES as f64 }
    }

    /// The time for a state in all passes, from that for a lone 32-bit word and that for a vector of them.
    pub(super) fn state_seconds(self, word_seconds: f64, vector_seconds: f64) -> f64 {
        let seconds = if self.lanes <= 1.0 { word_seconds } else { vector_seconds * self.vectors() * self.active };
        seconds * self.word_bytes / 4.0 * self.passes
    }
}

/// Whether a job asks for whole exact counts that are natural numbers, and not for a residue or a shard.
fn is_exact(job: &Job) -> bool {
    job.modulus.is_none() && job.goal.probe == Probe::Counts && job.goal.has_natural_weights()
}

/// About the binary digits that the weights add to an exact count.
pub(super) fn weight_bits(job: &Job, size: &GraphSize) -> f64 {
    let bits = |(grade, weight): &(usize, Arc<RBig>)| {
        let range = size.ranges.iter().find(|range| range.grade == *grade)?;
        Some(Power { base: weight.clone(), exponent: 1.into() }.bits() * range.span * range.unit)
    };
    job.goal.weights.iter().filter_map(bits).sum::<f64>().min(1e300)
}

/// The passes for exact numbers of this many binary digits: one for each 31-bit prime, and one that bounds them.
pub(super) fn exact_passes(bits: f64) -> f64 {
    (bits / 31.0).ceil().max(1.0) + 1.0
}

/// The passes of a job whose exact answer has this many binary digits.
pub(super) fn passes_for(job: &Job, bits: f64) -> f64 {
    if job.has_long_counts() { exact_passes(bits) } else { 1.0 }
}
