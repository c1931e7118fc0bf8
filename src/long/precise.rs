//! Far terms for decimal weights, by repeated squaring in floats of 128 bits.
//!
//! An error in the matrix is multiplied by the length, so doubles would have no digit left at 10^16 rows. These floats
//! keep twelve digits up to about 10^20 rows. The time is O(S³ K² log n) for S states and K lanes, as in [`super::power`].
//! A single lane is first swept for a while, since its vector mostly settles, as in [`super::plateau`].

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::arith::{Number, Real, expect_digits, magnitude_of};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::lower::Label;
use crate::platform::Threads;
use crate::sweep::{Lanes, Numbers, Readout, SweepTask, Terms, Weighting, each_row};

/// A product with fewer multiplications than this is not worth waking other threads for.
const SHARED_FROM: usize = 1 << 16;

/// A vector is given this many steps of two periods to settle.
const PATIENCE: f64 = 4000.0;

/// Settling may add this relative error to the answer, but is asked for no closer than the next in one step.
const SETTLED_ERROR: f64 = 1e-14;
const LEAST_TOLERANCE: f64 = 1.0 / (1u128 << 112) as f64;

/// A vector that has not settled goes on by squaring if that takes up to so many products, or up to the next number and
/// fewer than a sweep would. Otherwise another strategy is to be tried.
const QUICK_PRODUCTS: f64 = (1u64 << 32) as f64;
const MOST_PRODUCTS: f64 = (1u64 << 40) as f64;

/// The lanes of each state in turn.
type Vector = Vec<Real>;

/// Answers a task on a graph with a body.
pub(crate) fn by_precise_power(graph: &Graph, task: SweepTask) -> Result<Terms> {
    let (schedule, [first, last]) = (&graph.schedule, task.repeats(&graph.schedule));
    let Some((lanes, spills)) = Lanes::cut(schedule, &graph.grading, task.goal, [&first, &last])? else {
        return Ok(vec![Vec::new(); task.terms]);
    };
    let lanes = lanes.weighted(&Weighting::new(schedule, &graph.grading, task.goal, false));
    let readout = Readout::new(schedule, &graph.grading, task, &lanes)?;
    let states = graph.ports[graph.rows[schedule.body[0]].from];

    // No term meets more roundings than there are edges in its rows, and terms in the products that take their place.
    let roundings = schedule
        .total(last.to_f64().value(), |row| (4 * graph.rows[row].edges() + 2 * (states + 1) * lanes.count()) as f64);
    let error =
        roundings * Real::ROUNDING + lanes.weighting.greatest_powers(&last).map(|power| power.error()).sum::<f64>();
    expect_digits(error)?;

    let effect = |label: &Label| {
        (lanes.shift(&label.grades), magnitude_of(&label.weight, &lanes.weighting.of_label(&label.grades)))
    };
    let effects = graph.labels.values().iter().map(effect).collect();
    let steps = PreciseSteps { graph, effects, lanes: lanes.count(), spills, context: task.context };
    let mut vector = steps.take(steps.unit(0, 1), each_row(&schedule.head));
    let settled = if lanes.count() == 1 { steps.jump(vector.clone(), &first)? } else { None };
    let error = error + settled.as_ref().map_or(0.0, |&(_, error)| error);
    expect_digits(error)?;
    vector = if let Some((settled, _)) = settled { settled } else { steps.repeat(vector, states, &first)? };
    let mut values = Vec::new();
    for wanted in readout.wanted_lanes() {
        task.context.report("sweeping", None)?;
        let output = steps.take(vector.clone(), each_row(&schedule.tail));
        values.extend(wanted.into_iter().map(|lane| Number::decimal(output[lane], error)));
        vector = steps.take(vector, schedule.body.iter().copied());
    }
    readout.entries(Numbers { values, scores: Vec::new() })
}

struct PreciseSteps<'a> {
    graph: &'a Graph,
    /// For each label, how far it shifts the lanes and what it multiplies by.
    effects: Vec<(usize, Real)>,
    lanes: usize,
    /// The lanes that lie past a cut, and are cleared after each row and each product.
    spills: Vec<usize>,
    context: &'a Context,
}

impl PreciseSteps<'_> {
    fn unit(&self, state: usize, states: usize) -> Vector {
        let mut vector = vec![Real::ZERO; states * self.lanes];
        vector[state * self.lanes] = Real::ONE;
        vector
    }

    /// Adds the lanes of one state, shifted and multiplied, to those of another.
    #[inline(always)]
    fn add_term(sums: &mut [Real], terms: &[Real], (shift, factor): (usize, Real)) {
        sums.iter_mut().skip(shift).zip(terms).for_each(|(sum, &term)| *sum += term * factor);
    }

    fn cleared(&self, mut vector: Vector) -> Vector {
        for state in vector.chunks_exact_mut(self.lanes) {
            self.spills.iter().for_each(|&lane| state[lane] = Real::ZERO);
        }
        vector
    }

    fn take(&self, mut vector: Vector, rows: impl Iterator<Item = usize>) -> Vector {
        for layer in rows.flat_map(|row| &self.graph.rows[row].layers) {
            let mut next = vec![Real::ZERO; layer.targets * self.lanes];
            for edge in &layer.edges {
                let sums = &mut next[edge.target as usize * self.lanes..][..self.lanes];
                Self::add_term(sums, &vector[edge.source as usize * self.lanes..], self.effects[edge.label as usize]);
            }
            vector = self.cleared(next);
        }
        vector
    }

    /// Returns a vector times a matrix, which has the image of each state.
    fn product(&self, vector: &[Real], matrix: &[Vector]) -> Vector {
        let mut sums = vec![Real::ZERO; vector.len()];
        for (index, &factor) in vector.iter().enumerate().filter(|(_, factor)| !factor.is_zero()) {
            let (image, shift) = (&matrix[index / self.lanes], index % self.lanes);
            if self.lanes == 1 {
                Self::add_term(&mut sums, image, (0, factor));
                continue;
            }
            for (sums, terms) in sums.chunks_exact_mut(self.lanes).zip(image.chunks_exact(self.lanes)) {
                Self::add_term(sums, terms, (shift, factor));
            }
        }
        self.cleared(sums)
    }

    /// Takes a vector of one lane through the body so many times, if it settles before squaring would be done. Also returns
    /// the relative error that the jump adds.
    fn jump(&self, mut vector: Vector, times: &UBig) -> Result<Option<(Vector, f64)>> {
        let (body, steps) = (&self.graph.schedule.body, times / 2u8);
        let step_products = 2.0 * body.iter().map(|&row| self.graph.rows[row].edges()).sum::<usize>() as f64;
        let squaring = (vector.len() as f64).powi(3) * times.bit_len() as f64;
        let tolerance = (SETTLED_ERROR / steps.to_f64().value().max(1.0)).max(LEAST_TOLERANCE);
        let slack = Real::ONE + Real::of_double(tolerance, 0);
        vector = self.take(vector, body.iter().copied().filter(|_| times.bit(0)));
        for taken in 0..(squaring / step_products).min(PATIENCE) as usize {
            self.context.report("sweeping", None)?;
            let Some(pivot) = vector.iter().position(|entry| !entry.is_zero()).filter(|_| steps != taken.into()) else {
                return Ok(Some((vector, 0.0)));
            };
            let next = self.take(vector.clone(), body.iter().chain(body).copied());
            let factor = next[pivot].over(vector[pivot]);
            let is_near = |(&old, &new): (&Real, &Real)| {
                new.is_at_most(old * factor * slack) && (old * factor).is_at_most(new * slack)
            };
            if vector.iter().zip(&next).all(is_near) {
                let left = IBig::from(steps - taken);
                let (power, error) = (factor.pow(&left), 2.0 * tolerance * left.to_f64().value());
                return Ok(Some((vector.into_iter().map(|entry| entry * power).collect(), error)));
            }
            vector = next;
        }
        if squaring > (step_products * steps.to_f64().value()).clamp(QUICK_PRODUCTS, MOST_PRODUCTS) {
            return Err(Error::too_large(
                "the vector does not settle, and the matrix is too large for strategy `power` to square: try a shorter board, or `growth`",
            ));
        }
        Ok(None)
    }

    /// Takes a vector of so many states through the body so many times.
    fn repeat(&self, mut vector: Vector, states: usize, times: &UBig) -> Result<Vector> {
        let entries = (self.graph.states() + 2) as f64 * self.graph.states() as f64 * self.lanes as f64;
        self.context.require(self.graph.effort.bytes + 2.0 * entries * size_of::<Real>() as f64, "the matrix")?;
        let body = |state| self.take(self.unit(state, states), self.graph.schedule.body.iter().copied());
        let mut matrix = (0..states).map(body).collect_vec();
        // Once the exponent is down to about S, it is cheaper to multiply the vector that often.
        let squarings = times.bit_len().saturating_sub(states.bit_len().max(1));
        let pool = (states.pow(3) * self.lanes.pow(2) >= SHARED_FROM).then(|| self.context.limits.pool()).flatten();
        for bit in 0..squarings {
            if times.bit(bit) {
                vector = self.product(&vector, &matrix);
            }
            let square = |state: usize| {
                self.context.report("sweeping", Some(bit as f64 / squarings as f64))?;
                Ok(self.product(&matrix[state], &matrix))
            };
            matrix = Threads::enter(pool, |threads| threads.try_map(states, &square))?;
        }
        for _ in 0..usize::try_from(times >> squarings).expect("it is at most twice the states") {
            self.context.check_stop()?;
            vector = self.product(&vector, &matrix);
        }
        Ok(vector)
    }
}
