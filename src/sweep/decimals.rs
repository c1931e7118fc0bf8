//! Finds the answer for decimal weights, by one pass in doubles. Where the words of a vector lie too far apart for those,
//! the pass is taken again in extended floats.
//!
//! No term is negative, so nothing cancels. If each term meets at most n roundings of relative size u on its way to the
//! answer, the relative error is at most n u / (1 - n u) (Higham, "Accuracy and Stability of Numerical Algorithms", 2002,
//! section 3.1). The order of all sums is fixed by the operator, so neither threads nor instruction sets change a bit.

use dashu_int::UBig;
use itertools::Itertools;

use super::counts::Numbers;
use super::lanes::runs_side_by_side;
use super::rescale::LEAST_TWOS;
use super::rows::Sweep;
use super::scheduler::ScoreMode;
use crate::arith::{DOUBLE_ROUNDING, Double, Extended, ExtendedFloat, Number, Real};
use crate::error::Result;

/// Returns a bound on the relative error after so many roundings of doubles.
pub(crate) fn error_after(roundings: f64) -> f64 {
    roundings * DOUBLE_ROUNDING / (1.0 - roundings * DOUBLE_ROUNDING).max(0.0)
}

/// Returns a decimal for each wanted lane of each term.
pub(super) fn decimals(sweep: &Sweep) -> Result<Numbers<Number>> {
    let (schedule, last) = (sweep.operator.schedule(), UBig::from(sweep.repeats) + (sweep.wanted.len() - 1));
    sweep.lanes.weighting.expect_in_range(&last)?;
    let mut reals = in_doubles(sweep)?.map_or_else(|| in_extended_floats(sweep), Ok)?.into_iter();

    let (ends, period) = schedule.sums(|run| sweep.operator.roundings(run.row) * run.times as f64);
    // A trace also adds up its runs, in batches. One more rounding covers what the factors lost as reals.
    let side_by_side = runs_side_by_side(sweep.lanes.count());
    let more = sweep.operator.seam_runs().map_or(0, |(_, runs)| runs.len() / side_by_side + side_by_side + 2) + 1;
    let mut values = Vec::new();
    for (repeats, wanted) in (sweep.repeats..).zip(&sweep.wanted) {
        let error = error_after(ends + period * repeats as f64 + more as f64);
        values.extend(reals.by_ref().take(wanted.len()).map(|real| Number::decimal(real, error)));
    }
    Ok(Numbers { values, scores: Vec::new() })
}

/// Returns `None` if doubles lack the range.
fn in_doubles(sweep: &Sweep) -> Result<Option<Vec<Real>>> {
    // The runs of a trace are not rescaled, so the whole ring must be in range.
    let is_rescaled = sweep.operator.seam_runs().is_none();
    let least_twos = |row: usize| sweep.lanes.weighting.least_twos(&sweep.operator.grading().rows[row]);
    if !is_rescaled && sweep.total(&least_twos) < LEAST_TWOS {
        return Ok(None);
    }
    let sweep = &Sweep { is_rescaled, ..sweep.clone() };
    let mut words = sweep.scheduler(ScoreMode::Unscored).alone(Double, &|pass| sweep.words(pass))?.into_iter();
    let mut reals = Vec::new();
    for wanted in &sweep.wanted {
        let Some(twos) = (if is_rescaled { words.next() } else { Some(0) }) else { return Ok(None) };
        let doubles = words.by_ref().take(wanted.len()).map(f64::from_bits).collect_vec();
        if !doubles.iter().all(|double| double.is_finite()) {
            return Ok(None);
        }
        reals.extend(doubles.into_iter().map(|double| Real::of_double(double, (twos as i64).into())));
    }
    Ok(Some(reals))
}

fn in_extended_floats(sweep: &Sweep) -> Result<Vec<Real>> {
    let words = sweep.scheduler(ScoreMode::Unscored).alone(Extended, &|pass| sweep.words(pass))?;
    Ok(words.into_iter().map(|word| ExtendedFloat::to_real(bytemuck::cast(word))).collect())
}
