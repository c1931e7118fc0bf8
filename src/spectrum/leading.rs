//! What is found of the top of a spectrum: how it is computed for one round, and how that of several is put together.

use dashu_int::UBig;

use super::densities::densities;
use super::eigenvalues::moduli;
use super::floating::Floating;
use super::perron::{Perron, Radius};
use super::round::Round;
use crate::arith::{ExtendedFloat, magnitude_of};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::graph::Grading;
use crate::lower::RowSchedule;
use crate::sweep::{Goal, Operator};

/// What is asked about an endless strip.
#[derive(Clone, Copy)]
pub(crate) struct SpectrumTask<'a> {
    /// It has only weights, which may be 0 or 1.
    pub(crate) goal: &'a Goal,
    /// The number of eigenvalues.
    pub(crate) eigenvalues: usize,
    pub(crate) has_densities: bool,
    pub(crate) context: &'a Context,
}

impl SpectrumTask<'_> {
    /// Returns the index in a label of each grade whose weight is 0.
    pub(super) fn zeroed(&self, grading: &Grading) -> Vec<usize> {
        let zeroed = self.goal.weights.iter().filter(|(_, weight)| weight.is_zero());
        zeroed.map(|&(grade, _)| grading.index_of(grade)).collect()
    }

    /// The weight 0 rules out the edges that add to its grade, which is right only if no row can take from it.
    pub(super) fn expect_no_zero_divisor(&self, grading: &Grading) -> Result<()> {
        let can_fall = |&index: &usize| grading.rows.iter().any(|row| row.base[index] < 0);
        let complaint =
            "a grade with the weight 0 has negative terms, and 0 has no negative power: give it another weight";
        if self.zeroed(grading).iter().any(can_fall) { Err(Error::bad_input(complaint)) } else { Ok(()) }
    }

    /// Returns whether the head or the tail always adds to a grade whose weight is 0.
    pub(super) fn is_zero_at_ends(&self, schedule: &RowSchedule, grading: &Grading) -> bool {
        let ends = || schedule.head.iter().chain(&schedule.tail);
        self.zeroed(grading).into_iter().any(|index| ends().any(|run| grading.rows[run.row].base[index] > 0))
    }
}

/// The top of a spectrum.
#[derive(Debug, Clone, Default)]
pub(crate) struct Leading {
    /// They descend. There are none if long boards have no configuration.
    pub(crate) moduli: Vec<Radius>,
    /// For each weighted grade, bounds on its mean in one row. It is empty if those are not known.
    pub(crate) densities: Vec<(f64, f64)>,
}

impl Leading {
    pub(crate) fn radius(&self) -> Radius {
        self.moduli.first().copied().unwrap_or(Radius::NONE)
    }

    /// Keeps the densities of whichever grows faster. Where that cannot be told, the mean lies between theirs.
    pub(crate) fn keep_faster_densities(&mut self, other: &Self) {
        let (own, rival) = (self.radius(), other.radius());
        let margin = 1e-14 * own.most.abs().max(1.0);
        if own.most == f64::NEG_INFINITY || rival.least > own.most + margin {
            self.densities.clone_from(&other.densities);
        } else if rival.most >= own.least - margin {
            let hull = |(a, b): (&(f64, f64), &(f64, f64))| (a.0.min(b.0), a.1.max(b.1));
            self.densities = self.densities.iter().zip(&other.densities).map(hull).collect();
        }
    }

    /// Adds another part of the same matrix, and keeps so many eigenvalues.
    pub(super) fn add_part(&mut self, part: Self, eigenvalues: usize) {
        self.keep_faster_densities(&part);
        self.moduli.extend(part.moduli);
        // The n-th largest lies between the n-th largest of the lower bounds and that of the upper ones.
        let (mut least, mut most): (Vec<_>, Vec<_>) =
            self.moduli.iter().map(|radius| (radius.least, radius.most)).unzip();
        [&mut least, &mut most].into_iter().for_each(|bounds| bounds.sort_by(|a, b| b.total_cmp(a)));
        self.moduli =
            least.into_iter().zip(most).map(|(least, most)| Radius { least, most }).take(eigenvalues).collect();
    }

    /// Finds the top of a round's spectrum. `transposed` is called only if more than the root is needed.
    ///
    /// Each eigenvalue stands for so many `copies`. The search stops early if the root's logarithm for one row is below the
    /// second of the `rivals`, and finds no densities if it is below the first.
    pub(super) fn of_round<'a>(
        round: Round<'a>,
        transposed: &dyn Fn() -> Result<&'a dyn Operator>,
        task: SpectrumTask,
        copies: usize,
        rivals: [f64; 2],
    ) -> Result<Self> {
        match Self::in_floats::<f64>(round, transposed, task, copies, rivals) {
            Err(error) if error.gave_up() => Self::in_floats::<ExtendedFloat>(round, transposed, task, copies, rivals),
            found => found,
        }
    }

    fn in_floats<'a, F: Floating>(
        round: Round<'a>,
        transposed: &dyn Fn() -> Result<&'a dyn Operator>,
        task: SpectrumTask,
        copies: usize,
        [greatest, least_wanted]: [f64; 2],
    ) -> Result<Self> {
        let weighting = round.weighting();
        weighting.expect_in_range(&UBig::from(1u64 << 24))?;
        let base = magnitude_of(&UBig::ONE, &weighting.of_period());
        if base.is_zero() {
            return Ok(Self::default());
        }
        let per_row = |root: F| (root.to_real() * base).ln() / round.rows;
        let Some(right) = Perron::<F>::find(round, &|root| per_row(root) < least_wanted - 1e-9)? else {
            return Ok(Self::default());
        };
        let radius = Radius { least: per_row(right.least).min(per_row(right.most)), most: per_row(right.most) };
        let mut leading = Self { moduli: vec![radius; copies.min(task.eigenvalues)], densities: Vec::new() };

        let needs_densities = task.has_densities && radius.has_converged() && radius.most > greatest - 1e-9;
        let needs_more = task.eigenvalues > copies && radius.most > least_wanted - 1e-9;
        if !needs_densities && !needs_more {
            return Ok(leading);
        }
        let backward = Round { operator: transposed()?, ..round };
        let Some(left) = Perron::<F>::find(backward, &|_| false)? else { return Ok(leading) };
        if needs_densities {
            leading.densities = densities(round, &right, &left)?;
        }
        if needs_more {
            for (least, most) in moduli(round, right, left, task.eigenvalues.div_ceil(copies))?.into_iter().skip(1) {
                let (least, most) = (radius.most + least.ln() / round.rows, radius.most + most.ln() / round.rows);
                leading.moduli.extend(std::iter::repeat_n(Radius { least, most }, copies));
            }
            leading.moduli.truncate(task.eigenvalues);
        }
        Ok(leading)
    }
}
