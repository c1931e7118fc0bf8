//! Lays the grades of a question out as the lanes of each state.

use dashu_int::{IBig, UBig, ops::DivEuclid};
use itertools::Itertools;

use super::goal::{Axis, Goal, Point};
use super::scale::{PerBoard, Scale};
use super::weighting::Weighting;
use crate::arith::{LANES, power};
use crate::error::{Error, Result};
use crate::graph::Grading;
use crate::kernel::Effect;
use crate::lower::{Label, RowSchedule};

/// A state may have this many lanes.
pub(crate) const MOST_LANES: usize = 1 << 28;

/// Returns how many runs of a trace share a vector in which each takes so many lanes.
pub(crate) fn runs_side_by_side(lanes: usize) -> usize {
    (LANES / lanes.max(1)).max(1)
}

/// One digit of a lane's number: the sum of the labels for one axis.
#[derive(Debug, Clone)]
pub(super) struct Dimension {
    pub(super) axis: Axis,
    /// The index of the axis's grade in a label.
    pub(super) index: usize,
    pub(super) scale: Scale,
    pub(super) size: usize,
    pub(super) stride: usize,
}

/// An axis that has not been laid out yet.
struct AxisExtent {
    dimension: Dimension,
    /// The number of sums from 0 to the greatest that the axis asks for.
    asked: IBig,
    /// The number of all sums that a path can have.
    whole: IBig,
}

/// Returns the extent of each axis, or `None` if one asks for no sum that a board can have.
fn extents(
    schedule: &RowSchedule,
    grading: &Grading,
    goal: &Goal,
    repeats: [&UBig; 2],
) -> Result<Option<Vec<AxisExtent>>> {
    let extent = |&axis: &Axis| {
        let index = grading.index_of(axis.grade);
        let scale = Scale::new(schedule, grading, index);
        scale.expect_in_range(axis, repeats[1])?;
        let whole = scale.span(repeats[1]);
        // Both ends of the range move linearly with the length.
        let unclamped = |repeats| {
            Scale { span: PerBoard { ends: whole.clone(), period: IBig::ZERO }, ..scale.clone() }.steps(axis, repeats)
        };
        let [first, last] = repeats.map(unclamped);
        let (least, most) = (first.0.min(last.0), first.1.max(last.1));
        let dimension = Dimension { axis, index, scale, size: 0, stride: 0 };
        Ok((least <= most).then(|| AxisExtent { dimension, asked: most + 1u8, whole: whole + 1u8 }))
    };
    goal.axes.iter().map(extent).collect()
}

/// The lanes of a state. A lane's number has the sums of labels as its digits.
///
/// Only the top digit may be cut short, since a lower one would carry. A lower digit is long enough for every path that
/// is accepted, and the other paths never reach the answer, whatever lane they are in.
#[derive(Debug, Clone)]
pub(crate) struct Lanes {
    pub(super) count: usize,
    /// They stand in the order of the goal's axes.
    pub(super) dimensions: Vec<Dimension>,
    /// The index in a label of the grade that is scored, and its sign.
    pub(super) score: Option<(usize, i64)>,
    /// A value for some indices in a label. Each label's weight is multiplied by these, to the power of its grades.
    pub(super) point: Option<Point>,
    pub(crate) weighting: Weighting,
}

/// A lane that is part of the answer, and the listed grades that it stands for.
pub(crate) struct WantedLane {
    pub(super) grades: Vec<i64>,
    pub(crate) lane: usize,
}

impl Lanes {
    /// Returns one lane, which counts all paths.
    pub(crate) fn single() -> Self {
        Self { count: 1, dimensions: Vec::new(), score: None, point: None, weighting: Weighting::default() }
    }

    /// Returns the same lanes, in which paths count by their weights.
    pub(crate) fn weighted(self, weighting: &Weighting) -> Self {
        Self { weighting: weighting.clone(), ..self }
    }

    /// Returns so many lanes, each of which counts all paths from its own start.
    pub(super) fn side_by_side(count: usize) -> Self {
        Self { count, ..Self::single() }
    }

    /// Returns the lanes of so many runs, in which lane l of run r is number `l * runs + r`.
    pub(super) fn interleaved(&self, runs: usize) -> Self {
        let mut lanes = Self { count: self.count * runs, ..self.clone() };
        lanes.dimensions.iter_mut().for_each(|dimension| dimension.stride *= runs);
        lanes
    }

    /// Returns one lane, in which a path's score is `sign` times the sum of its labels at an index.
    pub(crate) fn scored(index: usize, sign: i64) -> Self {
        Self { score: Some((index, sign)), ..Self::single() }
    }

    /// Returns one lane, which holds the value of the grades' polynomial at a point.
    pub(super) fn at(point: Point) -> Self {
        Self { point: Some(point), ..Self::single() }
    }

    /// Lays out the lanes for boards that take the body from `repeats[0]` to `repeats[1]` times. Returns `None` if no
    /// such board has a wanted grade.
    ///
    /// `longest` returns the true greatest sum at an index of the labels. It is asked only where that may save much.
    pub(crate) fn new(
        schedule: &RowSchedule,
        grading: &Grading,
        goal: &Goal,
        repeats: [&UBig; 2],
        longest: impl Fn(usize) -> Result<i64>,
    ) -> Result<Option<Self>> {
        let Some(extents) = extents(schedule, grading, goal, repeats)? else { return Ok(None) };
        let top = extents.iter().position_max_by(|a, b| (&a.whole * &b.asked).cmp(&(&b.whole * &a.asked)));
        let size = |index: usize| if Some(index) == top { &extents[index].asked } else { &extents[index].whole };
        let loose: IBig = (0..extents.len()).map(size).product();
        let tight = |index: usize| {
            let (AxisExtent { dimension, whole, .. }, size) = (&extents[index], size(index).clone());
            let may_shrink = loose > IBig::from(64) && &size * 4u8 > *whole && *whole < IBig::from(1u64 << 62);
            Ok(if may_shrink { size.min(IBig::from(longest(dimension.index)?) + 1u8) } else { size })
        };
        Self::lay_out(grading, goal, &extents, top, &tight).map(Some)
    }

    /// Does what [`Self::new`] does, but cuts every grade short, and also returns the lanes that lie past a cut. A
    /// lower digit has room only for what one row, or one product of two states, adds to it. So those lanes must be
    /// cleared after each.
    pub(crate) fn cut(
        schedule: &RowSchedule,
        grading: &Grading,
        goal: &Goal,
        repeats: [&UBig; 2],
    ) -> Result<Option<(Self, Vec<usize>)>> {
        let Some(extents) = extents(schedule, grading, goal, repeats)? else { return Ok(None) };
        let top = extents.iter().position_max_by_key(|extent| &extent.asked);
        let size = |index: usize| {
            let AxisExtent { dimension, asked, .. } = &extents[index];
            let rise =
                grading.rows.iter().map(|row| IBig::from(row.span[dimension.index])).fold(asked - 1u8, IBig::max);
            Ok(if Some(index) == top { asked.clone() } else { asked + rise })
        };
        let lanes = Self::lay_out(grading, goal, &extents, top, &size)?;
        let is_spill = |lane: &usize| {
            let mut digits = lanes.dimensions.iter().map(|dimension| lane / dimension.stride % dimension.size);
            extents.iter().any(|extent| digits.next().is_some_and(|digit| extent.asked <= digit.into()))
        };
        let spills = if extents.len() > 1 { (0..lanes.count).filter(is_spill).collect() } else { Vec::new() };
        Ok(Some((lanes, spills)))
    }

    /// Gives each digit the size that `size` returns for it, and makes `top` the highest.
    fn lay_out(
        grading: &Grading,
        goal: &Goal,
        extents: &[AxisExtent],
        top: Option<usize>,
        size: &dyn Fn(usize) -> Result<IBig>,
    ) -> Result<Self> {
        let (mut dimensions, mut count) = (extents.iter().map(|extent| extent.dimension.clone()).collect_vec(), 1usize);
        for index in (0..extents.len()).filter(|&index| Some(index) != top).chain(top) {
            (dimensions[index].size, dimensions[index].stride) =
                (usize::try_from(size(index)?).unwrap_or(usize::MAX), count);
            count = count.checked_mul(dimensions[index].size).filter(|&count| count <= MOST_LANES).ok_or_else(|| {
                Error::too_large(format!("the grades take more than {MOST_LANES} values, the limit: try a smaller -k or --up-to, or ask for `max` or `min`"))
            })?;
        }
        let score = goal.optimum.map(|optimum| (grading.index_of(optimum.grade), optimum.sign));
        Ok(Self { count, dimensions, score, ..Self::single() })
    }

    /// Returns whether the lanes hold plain counts, with neither scores nor a point.
    pub(super) fn only_counts(&self) -> bool {
        self.score.is_none() && self.point.is_none()
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Returns how far these sums of labels move a lane, or [`Self::count`] if that is beyond every lane.
    pub(crate) fn shift(&self, grades: &[i64]) -> usize {
        let digits = self.dimensions.iter().map(|dimension| {
            usize::try_from(grades[dimension.index]).unwrap_or(usize::MAX).saturating_mul(dimension.stride)
        });
        digits.fold(0, usize::saturating_add).min(self.count)
    }

    /// Returns what a label does to a state in which one lane is `lane_words` long.
    pub(super) fn effect(&self, label: &Label, lane_words: usize) -> Effect {
        let mut weight = label.weight.clone();
        if let Some(Point { prime, values }) = &self.point {
            for &(index, value) in values {
                weight *= power(value, &label.grades[index].into(), *prime);
            }
        }
        let score = self.score.map_or(0, |(index, sign)| sign * label.grades[index]);
        let powers = self.weighting.of_label(&label.grades);
        Effect { shift: self.shift(&label.grades) * lane_words, weight, powers, score }
    }

    /// Returns the repeats of the body from which every path is past a wanted grade, if each period adds to one.
    pub(crate) fn out_of_reach(&self) -> Option<IBig> {
        let rising = self.dimensions.iter().filter(|dimension| dimension.scale.base.period > IBig::ZERO);
        rising
            .map(|Dimension { axis, scale, .. }| (axis.most - &scale.base.ends).div_euclid(&scale.base.period) + 1u8)
            .min()
    }

    /// Returns the lanes of the answer for one length, by ascending grades.
    pub(crate) fn wanted(&self, repeats: &UBig) -> Result<Vec<WantedLane>> {
        let digits = self.dimensions.iter().map(|dimension| {
            let (least, most) = dimension.scale.steps(dimension.axis, repeats);
            let clamp = |steps: IBig| usize::try_from(steps.clamp(IBig::ZERO, dimension.size.into())).unwrap_or(0);
            clamp(least)..clamp(most + 1u8)
        });
        let lane = |digits: Vec<usize>| {
            let mut wanted = WantedLane { grades: Vec::new(), lane: 0 };
            for (dimension, digit) in self.dimensions.iter().zip(digits) {
                let grade = dimension.scale.grade(repeats, digit as i64)?;
                wanted.lane += digit * dimension.stride;
                wanted.grades.extend(dimension.axis.is_listed.then_some(grade));
            }
            Ok(wanted)
        };
        digits.multi_cartesian_product().map(lane).collect()
    }
}
