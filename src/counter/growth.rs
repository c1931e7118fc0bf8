//! This module finds how fast a count grows with the length. The factor for each row is the spectral radius of the
//! transfer matrix, or the greatest of several if the rows have a period.

use std::sync::Arc;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::approximation::Approximation;
use super::counting::Counter;
use super::query::{Query, Side};
use crate::error::{Error, Result};
use crate::model::Board;
use crate::plan::{Job, SpectrumQuestion};
use crate::spectrum::{Leading, Radius};
use crate::sweep::Goal;

/// The search keeps about two vectors for each eigenvalue, and takes time for their cube.
const MOST_EIGENVALUES: usize = 1024;

/// How fast the number of configurations grows with one side of the board.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Growth {
    /// The factor for each row: the spectral radius, or 0 if long boards have no configuration.
    pub per_row: f64,
    /// The factor for each place: the w-th root of `per_row`, if a row has w places.
    pub per_cell: f64,
    /// The least and the greatest value that `per_row` can have, but for rounding.
    pub bounds: (f64, f64),
    /// Whether the bounds agree to about 12 digits.
    pub converged: bool,
}

/// What the top of the transfer matrix's spectrum says about an endless strip.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Spectrum {
    /// How fast the total weight grows. Past the range of floats its `per_row` is infinite or 0, and the first
    /// eigenvalue serves instead.
    pub growth: Growth,
    /// The mean of each grade for one place. It is `None` if long boards have no configuration, if the search has not
    /// converged, or if the grade has no weight and would take far longer than the rest. The weight 1 insists on it.
    pub densities: Vec<(String, Option<Approximation>)>,
    /// The largest moduli for one row, descending and with repeats. There are fewer than were asked for if the matrix is smaller.
    pub eigenvalues: Vec<Approximation>,
    /// The factor for each place, at any size.
    pub per_cell: Approximation,
}

impl Counter {
    /// The growth of the total as `side` grows. The size of that side of `board` plays no part.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Side};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// let growth = counter.growth(&Board::new(2, 0), Side::Length)?;
    /// assert!((growth.per_row - (1.0 + 2f64.sqrt())).abs() < 1e-12);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn growth(&self, board: &Board, side: Side) -> Result<Growth> {
        let growth = self.top_of_spectrum(board, side, &Query::new(), 1, false)?.growth;
        if !growth.bounds.1.is_finite() {
            return Err(Error::too_large("the growth factor is beyond the range of a float: try a narrower board"));
        }
        Ok(growth)
    }

    /// The growth under the query's [weights](Query::weight), with the densities of the grades and so many `eigenvalues`.
    ///
    /// They are those of the matrix whose states differ whenever the same rows can follow, or are graded, differently.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query, Side};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// let spectrum = counter.spectrum(&Board::new(1, 0), Side::Length, &Query::new().weight("pieces", 2), 2)?;
    /// assert_eq!(spectrum.eigenvalues[0].to_string(), "2.00000000000");
    /// assert!((spectrum.eigenvalues[1].to_f64() - 1.0).abs() < 1e-12);
    /// assert!(spectrum.densities[0].1.is_some_and(|density| (density.to_f64() - 1.0 / 3.0).abs() < 1e-11));
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    #[doc(alias = "weighted_growth")]
    pub fn spectrum(&self, board: &Board, side: Side, query: &Query, eigenvalues: usize) -> Result<Spectrum> {
        self.top_of_spectrum(board, side, query, eigenvalues, true)
    }

    /// Does what [`Self::spectrum`] does, but gives the densities only if it `has_densities`.
    pub(crate) fn top_of_spectrum(
        &self,
        board: &Board,
        side: Side,
        query: &Query,
        eigenvalues: usize,
        has_densities: bool,
    ) -> Result<Spectrum> {
        let width = self.growing(board, side)?.1.width().0.to_f64().value();
        let only_weights = Query { weights: query.weights.clone(), strategy: query.strategy.clone(), ..Query::new() };
        let complaint = match eigenvalues {
            _ if width == 0.0 => Some("a board of width 0 has no cells to grow by: give a width of 1 or more"),
            _ if *query != only_weights => {
                Some("growth is of the whole total: give the query only weights and a strategy")
            }
            2.. if board.wrap().is_twisted() && side.axes().iter().any(|&axis| board.wrap().joins(axis)) => Some(
                "a twisted board that is joined along the growing side has only a first eigenvalue: drop the twist, or --eigenvalues",
            ),
            0 => Some("there is always a first eigenvalue: give --eigenvalues 1 or more"),
            _ => None,
        };
        complaint.map_or(Ok(()), |complaint| Err(Error::bad_input(complaint)))?;
        if eigenvalues > MOST_EIGENVALUES {
            return Err(Error::too_large(format!(
                "`growth` finds at most {MOST_EIGENVALUES} eigenvalues: ask for fewer"
            )));
        }
        query.expect_no_negative_weight("`growth`")?;

        let question = SpectrumQuestion { eigenvalues, has_densities, strategy: query.strategy.as_deref() };
        let goal = Goal { weights: query.numbered_weights(&self.rule)?, is_decimal: true, ..Goal::default() };
        let grades = self.rule.grades();
        let of_class = |_, job: Job| leading(&job.asking(goal.clone(), None), question, grades.len());
        let mut classes = self.starting_job().each_residue_class(board, side, &Query::new(), of_class)?.into_iter();
        let mut top = classes.next().expect("a period has a residue");
        for class in classes {
            top.keep_faster_densities(&class);
            let radius = top.radius().max(class.radius());
            top.moduli = if class.radius().least > top.radius().most { class.moduli } else { top.moduli };
            top.moduli.iter_mut().take(1).for_each(|first| *first = radius);
        }

        let radius @ Radius { least, most } = top.radius();
        let rounding = |logarithm: f64| f64::EPSILON * (16.0 + width + 4.0 * logarithm.abs().min(1e3));
        let (middle, bounds) = (least.midpoint(most), ((least - rounding(least)).exp(), (most + rounding(most)).exp()));
        let density = |grade: usize| {
            let bounds = top.densities.get(grade).filter(|(least, most)| (most - least).is_finite());
            bounds.map(|(least, most)| Approximation::between(least / width, most / width))
        };
        let moduli = top.moduli.iter().copied().pad_using(1, |_| Radius::NONE);
        Ok(Spectrum {
            growth: Growth {
                per_row: middle.exp(),
                per_cell: (middle / width).exp(),
                bounds,
                converged: radius.has_converged(),
            },
            densities: (0..grades.len())
                .filter(|_| has_densities)
                .map(|grade| (grades[grade].clone(), density(grade)))
                .collect(),
            eigenvalues: moduli.map(Approximation::of_logarithm).collect(),
            per_cell: Approximation::of_logarithm(Radius { least: least / width, most: most / width }),
        })
    }
}

/// Answers the question for one residue class. The densities are by grade, and are unbounded where they are not known.
///
/// A grade with no weight gets the weight 1 if its density is wanted. That may take far more states than the total does.
fn leading(job: &Job, question: SpectrumQuestion, grades: usize) -> Result<Leading> {
    let is_weighted = |grade: &usize| job.goal.weights.iter().any(|weight| weight.0 == *grade);
    let with = |more: &[usize]| {
        let ones = more.iter().map(|&grade| (grade, Arc::new(RBig::ONE)));
        let weights = job.goal.weights.iter().cloned().chain(ones).sorted_by_key(|weight| weight.0).collect();
        job.asking(Goal { weights, ..job.goal.clone() }, None)
    };
    let others = (0..grades).filter(|grade| !is_weighted(grade)).collect_vec();
    let mut jobs = vec![with(&others)];
    if question.eigenvalues == 1
        && !others.is_empty()
        && !(question.has_densities && question.affords(job, &jobs[0])?)
    {
        jobs = vec![job.clone()];
        for &grade in others.iter().filter(|_| question.has_densities && others.len() > 1) {
            jobs.extend(question.affords(job, &with(&[grade]))?.then(|| with(&[grade])));
        }
    }

    let mut top = Leading { moduli: Vec::new(), densities: vec![(f64::NEG_INFINITY, f64::INFINITY); grades] };
    for job in &jobs[usize::from(jobs.len() > 1)..] {
        let has_densities = question.has_densities && !job.goal.weights.is_empty();
        let found = SpectrumQuestion { has_densities, ..question }.answer(job)?;
        job.goal.weights.iter().zip(found.densities).for_each(|(&(grade, _), bounds)| top.densities[grade] = bounds);
        top.moduli = found.moduli;
    }
    Ok(top)
}
