//! What is found of the top of a spectrum: how it is computed for one round, and how that of several is put together.

use dashu_int::UBig;

use super::densities::densities;
use super::eigenvalues::moduli;
use super::floating::Floating;
use super::perron::{LARGE_FROM, Perron, Radius};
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

/// The logarithms, for one row, below which the root of a further part changes nothing.
#[derive(Clone, Copy)]
pub(super) struct Rivals {
    /// Below this the part has no share in the densities.
    pub(super) first: f64,
    /// Below this it has none of the wanted eigenvalues.
    pub(super) last: f64,
}

impl Leading {
    pub(super) fn rivals(&self, eigenvalues: usize) -> Rivals {
        let below = |index: usize| self.moduli.get(index).unwrap_or(&Radius::NONE).least - 1e-9;
        Rivals { first: below(0), last: below(eigenvalues - 1) }
    }

    /// Whether it has all that was asked for: a converged root, any densities, and a lower bound for each eigenvalue but 0.
    pub(crate) fn is_complete(&self, has_densities: bool) -> bool {
        let is_open = |radius: &Radius| radius.least == f64::NEG_INFINITY && radius.most > f64::NEG_INFINITY;
        let lacks_densities = has_densities && self.densities.is_empty() && self.radius().most > f64::NEG_INFINITY;
        self.radius().has_converged() && !lacks_densities && !self.moduli.iter().any(is_open)
    }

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
    /// Each eigenvalue stands for so many `copies`.
    pub(super) fn of_round<'a>(
        round: Round<'a>,
        transposed: &dyn Fn() -> Result<&'a dyn Operator>,
        task: SpectrumTask,
        copies: usize,
        rivals: Rivals,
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
        rivals: Rivals,
    ) -> Result<Self> {
        let weighting = round.weighting();
        weighting.expect_in_range(&UBig::from(1u64 << 24))?;
        let base = magnitude_of(&UBig::ONE, &weighting.of_period());
        if base.is_zero() {
            return Ok(Self::default());
        }
        let per_row = |root: F| (root.to_real() * base).ln() / round.rows;
        let Some(right) = Perron::<F>::find(round, &|root| per_row(root) < rivals.last)? else {
            return Ok(Self::default());
        };
        let radius = Radius { least: per_row(right.least).min(per_row(right.most)), most: per_row(right.most) };
        let mut leading = Self { moduli: vec![radius; copies.min(task.eigenvalues)], densities: Vec::new() };

        let needs_densities = task.has_densities && radius.has_converged() && radius.most > rivals.first;
        let needs_more = task.eigenvalues > copies && radius.most > rivals.last;
        if !needs_densities && !needs_more {
            return Ok(leading);
        }
        let backward = Round { operator: transposed()?, ..round };
        let mirrored = if round.states >= LARGE_FROM { right.mirrored(round, backward)? } else { None };
        let left = if mirrored.is_some() { mirrored } else { Perron::<F>::find(backward, &|_| false)? };
        let Some(left) = left else { return Ok(leading) };
        let mut known_gap = 0.0;
        if needs_more {
            let shares = moduli(round, &right, &left, task.eigenvalues.div_ceil(copies))?;
            known_gap = shares.get(1).map_or(0.0, |&(_, most)| 1.0 - most);
            for (least, most) in shares.into_iter().skip(1) {
                let (least, most) = (radius.most + least.ln() / round.rows, radius.most + most.ln() / round.rows);
                leading.moduli.extend(std::iter::repeat_n(Radius { least, most }, copies));
            }
            leading.moduli.truncate(task.eigenvalues);
        }
        if needs_densities {
            leading.densities = densities(round, &right, &left, known_gap)?;
        }
        Ok(leading)
    }
}
