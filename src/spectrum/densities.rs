//! The mean of each grade over one round of an endless strip.
//!
//! With the left and right Perron vectors l and r, that is the derivative of log(l T r) by the logarithm of the grade's weight,
//! since the changes of the vectors cancel to first order. l T r is a sum of exponentials whose rates are at most the grade's
//! span. So a difference formula on a step that is small beside that has an error with a known bound.

use std::{ops::Range, sync::Arc};

use dashu_int::UBig;
use dashu_ratio::RBig;
use itertools::{Itertools, izip};

use super::floating::Floating;
use super::perron::Perron;
use super::round::Round;
use crate::arith::Real;
use crate::error::Result;
use crate::sweep::{Goal, error_after};

/// The step in the logarithm of a weight is the inverse of this times the span.
const STEPS_PER_SPAN: u8 = 64;

/// The central difference of sixth order: the coefficients of the values at 1, 2 and 3 steps. It is off by less than this
/// share of the derivative.
const STENCIL: [f64; 3] = [45.0 / 60.0, -9.0 / 60.0, 1.0 / 60.0];
const TRUNCATION: f64 = 2e-13;

/// States with less than this share of all weight together belong to no phase.
const NEGLIGIBLE: f64 = 1e-13;

/// A reducible matrix may have this many phases.
const MOST_PHASES: u8 = 64;

/// Returns for each weighted grade the least and the greatest value that its mean in one row can have. Those are far apart if
/// parts of the matrix grow alike but differ in the grade. The list is empty if that could not be told.
pub(super) fn densities<F: Floating>(round: Round, right: &Perron<F>, left: &Perron<F>) -> Result<Vec<(f64, f64)>> {
    let Some(phases) = phases(round, &right.vector, &left.vector)? else { return Ok(Vec::new()) };
    // The products are taken in units of the largest, which keeps them within doubles.
    let products = || left.vector.iter().zip(&right.vector).map(|(left, &right)| left.times(right));
    let unit =
        products().fold(F::zeroed(), |most, product| if product > most { product } else { most }).times(right.most);
    let sums_under = |goal: &Goal| {
        let mut matrix = Round { goal, ..round }.matrix::<F>()?;
        let image = matrix.image(&right.vector)?;
        let parts = round.map_chunks(|chunk| {
            let mut sums = [(0.0, 0.0); MOST_PHASES as usize + 1];
            for (&phase, left, &image) in izip!(&phases[chunk.clone()], &left.vector[chunk.clone()], &image[chunk]) {
                add_compensated(&mut sums[usize::from(phase)], left.times(image).over(unit).to_f64());
            }
            sums.map(|(sum, _)| Real::of_double(sum, 0))
        });
        let total = |phase: usize| parts.iter().fold(Real::ZERO, |total, sums| total + sums[phase]).to_f64();
        Ok((1..=usize::from(MOST_PHASES)).map(total).collect_vec())
    };

    let (grading, middle) = (round.operator.grading(), sums_under(round.goal)?);
    let rounding = error_after(round.total(|row| round.operator.roundings(row)) + 6.0);
    let drift = (right.spread() + rounding) / right.gap + (left.spread() + rounding) / left.gap;
    let mut means = Vec::new();
    for (number, (grade, weight)) in round.goal.weights.iter().enumerate() {
        let index = grading.index_of(*grade);
        let base = round.total(|row| grading.rows[row].base[index] as f64);
        let span = round.total(|row| grading.rows[row].span[index] as f64) * grading.units[index] as f64;
        if span == 0.0 || weight.is_zero() {
            means.push((base / round.rows, base / round.rows));
            continue;
        }
        let inverse = UBig::from(span as u128) * STEPS_PER_SPAN;
        let (step, ratio) =
            (inverse.to_f64().value().recip().ln_1p(), RBig::from_parts((&inverse + 1u8).into(), inverse));
        let mut slopes = vec![0.0; middle.len()];
        for ((steps, coefficient), sign) in (1..).zip(STENCIL).cartesian_product([1.0, -1.0]) {
            let mut goal = round.goal.clone();
            let factor = if sign > 0.0 { ratio.pow(steps) } else { RBig::ONE / ratio.pow(steps) };
            goal.weights[number].1 = Arc::new(&**weight * factor);
            slopes
                .iter_mut()
                .zip(sums_under(&goal)?)
                .for_each(|(slope, sum)| *slope += sign * coefficient * sum / step);
        }
        let in_phases = slopes.iter().zip(&middle).filter(|&(_, &sum)| sum > 0.0).map(|(slope, sum)| slope / sum);
        let (least, most) = in_phases.minmax().into_option().unwrap_or((0.0, span));
        let error = 2.0 * rounding / step + most * (TRUNCATION + drift);
        means.push(((base + (least - error).max(0.0)) / round.rows, (base + (most + error).min(span)) / round.rows));
    }
    Ok(means)
}

/// Adds a term to a sum, beside which it keeps what the last addition lost (Kahan, "Further remarks on reducing truncation
/// errors", 1965).
#[inline(always)]
fn add_compensated((sum, lost): &mut (f64, f64), term: f64) {
    let (before, term) = (*sum, term - *lost);
    *sum = before + term;
    *lost = (*sum - before) - term;
}

/// Numbers from 1 the *phases* of a matrix: its strongly connected parts that have a share of the weight. Other states get 0.
/// Returns `None` if there are too many.
fn phases<F: Floating>(round: Round, right: &[F], left: &[F]) -> Result<Option<Vec<u8>>> {
    if round.is_used.is_none() {
        return Ok(Some(vec![1; round.states]));
    }
    let (mut phases, mut matrix) = (vec![0; round.states], round.matrix::<F>()?);
    let weight = |state: usize| left[state].times(right[state]);
    let heaviest = |phases: &[u8]| {
        (0..round.states).filter(|&state| phases[state] == 0).reduce(|a, b| if weight(b) > weight(a) { b } else { a })
    };
    let unit = heaviest(&phases).map_or(F::zeroed(), weight);
    let left_over = |phases: &[u8]| {
        let outside = |chunk: Range<usize>| {
            chunk.filter(|&state| phases[state] == 0).map(|state| weight(state).over(unit).to_f64()).sum::<f64>()
        };
        round.map_chunks(outside).into_iter().sum::<f64>()
    };
    for phase in 1..=MOST_PHASES {
        let Some(seed) = heaviest(&phases).filter(|_| !unit.is_zero()) else { break };
        phases[seed] = phase;
        // Parts of one root that lead to each other would have kept the bounds from meeting. So what a state reaches is its own part.
        loop {
            if left_over(&phases) < NEGLIGIBLE {
                return Ok(Some(phases));
            }
            round.update(matrix.vector(), (&phases, &phases), |_, own, _| F::of_double((own == phase).into()));
            let mut has_grown = false;
            for (own, _) in phases.iter_mut().zip(matrix.step()?).filter(|(own, image)| **own == 0 && !image.is_zero())
            {
                (*own, has_grown) = (phase, true);
            }
            if !has_grown {
                break;
            }
        }
    }
    Ok(None)
}
