//! The mean of each grade over one round of an endless strip.
//!
//! With the left and right Perron vectors l and r, that is the derivative of log(l T r) by the logarithm of the grade's weight,
//! since the changes of the vectors cancel to first order. l T r is a sum of exponentials whose rates are at most the grade's
//! span. So a difference formula on a step that is small beside that has an error with a known bound.
//!
//! The vectors are off by about their residuals over the gap to the next eigenvalue. A search cannot see a gap that is too
//! small, as between two phases that grow almost alike. So the vector is *tilted* towards greater grades, and searched for again.
//! If it does not come back, what is left of the tilt tells how far the phases differ in that grade.

use std::sync::Arc;

use dashu_int::UBig;
use dashu_ratio::RBig;
use itertools::Itertools;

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

/// Where the second eigenvalue is known to be this share below the first, no tilt is needed.
const WIDE_GAP: f64 = 1e-2;

/// The search from a tilted vector ends after so many cycles in a row that gain little.
const TILT_PATIENCE: usize = 6;

/// A state whose weight is below this share of the greatest belongs to no phase.
const NEGLIGIBLE: f64 = 1e-20;

/// Returns for each weighted grade the least and the greatest value that its mean in one row can have. The matrix must be
/// irreducible. Its second modulus is at least the share `known_gap` below the first.
pub(super) fn densities<F: Floating>(
    round: Round,
    right: &Perron<F>,
    left: &Perron<F>,
    known_gap: f64,
) -> Result<Vec<(f64, f64)>> {
    let vectors = Eigenvectors::new(round, right, left);
    let (grading, middle) = (round.operator.grading(), vectors.product_under(round.goal)?);
    let rounding = error_after(round.total(|row| round.operator.roundings(row)) + 6.0);
    let drift_of = |found: &Perron<F>, gap: f64| (found.spread() + rounding) / found.gap.min(gap);
    let drift_at = |gap: f64| drift_of(right, gap) + drift_of(left, gap);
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
        let step = inverse.to_f64().value().recip().ln_1p();
        let ratio = RBig::from_parts((&inverse + 1u8).into(), inverse);
        let tilted = |steps: i32| {
            let (mut goal, factor) = (round.goal.clone(), ratio.pow(steps.unsigned_abs() as _));
            goal.weights[number].1 = Arc::new(if steps > 0 { &**weight * factor } else { &**weight / factor });
            goal
        };
        let mut mean = 0.0;
        for (steps, coefficient) in (1..).zip(STENCIL) {
            let rise = vectors.product_under(&tilted(steps))? - vectors.product_under(&tilted(-steps))?;
            mean += coefficient * rise / (step * middle);
        }

        let mut error = 2.0 * rounding / step + mean * TRUNCATION;
        if known_gap >= WIDE_GAP {
            error += mean * drift_at(known_gap);
        } else if let Some(again) = vectors.search_from(&tilted(1))? {
            let (drift, distance) = (drift_at(again.gap), vectors.distance_to(&again.vector));
            let has_come_back = distance <= 10.0 * drift;
            // A drift that is not small may have left the vectors in the wrong phase, whose mean says nothing about the other's.
            error += if drift < 1e-6 { mean * drift } else { span * drift };
            error += if has_come_back { 0.0 } else { 2.0 * distance / step };
        }
        means.push(((base + (mean - error).max(0.0)) / round.rows, (base + (mean + error).min(span)) / round.rows));
    }
    Ok(means)
}

struct Eigenvectors<'a, F> {
    round: Round<'a>,
    right: &'a Perron<F>,
    left: &'a [F],
    /// The greatest product of two entries. Sums are taken in units of it, which keeps them within doubles.
    unit: F,
}

impl<'a, F: Floating> Eigenvectors<'a, F> {
    fn new(round: Round<'a>, right: &'a Perron<F>, left: &'a Perron<F>) -> Self {
        let products = left.vector.iter().zip(&right.vector).map(|(left, &right)| left.times(right));
        let unit = products.fold(F::zeroed(), |most, product| if product > most { product } else { most });
        Self { round, right, left: &left.vector, unit }
    }

    /// Returns l T r for the matrix with other weights, in a unit that is the same for all.
    fn product_under(&self, goal: &Goal) -> Result<f64> {
        let mut matrix = Round { goal, ..self.round }.matrix::<F>()?;
        let (image, left, unit) = (matrix.image(&self.right.vector)?, self.left, self.unit.times(self.right.most));
        let parts = self.round.map_chunks(|chunk| {
            let terms = chunk.map(|state| left[state].times(image[state]).over(unit).to_f64());
            Real::of_double(terms.fold((0.0, 0.0), add_compensated).0, 0)
        });
        Ok(parts.into_iter().fold(Real::ZERO, |total, part| total + part).to_f64())
    }

    /// Searches for the right vector again, from its image under other weights.
    fn search_from(&self, goal: &Goal) -> Result<Option<Perron<F>>> {
        let (round, root, mut start) = (self.round, self.right.most, self.right.vector.clone());
        let mut matrix = Round { goal, ..round }.matrix::<F>()?;
        let image = matrix.image(&start)?;
        round.update(&mut start, (image, image), |old, new, _| if old.is_zero() { old } else { new.over(root) });
        drop(matrix);
        Perron::find_from(start, round, &|_| false, TILT_PATIENCE)
    }

    /// Returns the logarithm of the greatest ratio of two entries of a vector, in units of the right one.
    fn distance_to(&self, vector: &[F]) -> f64 {
        let right = &self.right.vector;
        let matters = |&state: &usize| self.left[state].times(right[state]).over(self.unit).to_f64() > NEGLIGIBLE;
        let ratios = (0..vector.len()).filter(matters).map(|state| vector[state].over(right[state]));
        ratios.minmax().into_option().map_or(0.0, |(least, most)| most.over(least).to_f64().ln())
    }
}

/// Adds a term to a sum, beside which it keeps what the last addition lost (Kahan, "Further remarks on reducing truncation
/// errors", 1965).
#[inline(always)]
fn add_compensated((before, lost): (f64, f64), term: f64) -> (f64, f64) {
    let sum = before + (term - lost);
    (sum, (sum - before) - (term - lost))
}
