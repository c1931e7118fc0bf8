//! Far terms for decimal weights, from a vector that has settled into an eigenvector.
//!
//! If a step multiplies every word by at least l and at most m, then so does every later step, since no entry of the
//! matrix is negative. So n more steps multiply the count by at least l^n and at most m^n. Once l and m differ only by
//! rounding, that is about as close as a sweep to the end would come.

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::arith::{Extended, ExtendedFloat, Number, Real, Scored};
use crate::error::{Error, Result};
use crate::model::Entry;
use crate::sweep::{Lanes, LinearSystem, Operator, SweepTask, Terms, Weighting, error_after};

/// The vector is given this many steps to settle.
const PATIENCE: usize = 4000;

/// A step takes this many periods, which lets a vector settle that goes back and forth between two.
const STRIDE: usize = 2;

/// A result whose relative error could be larger than this is left to another strategy.
const MOST_PLATEAU_ERROR: f64 = 0.01;

/// Answers a task with one term and no axes.
pub(super) fn by_plateau(operator: &dyn Operator, task: SweepTask) -> Result<Terms> {
    let (schedule, repeats) = (operator.schedule(), operator.schedule().repeats(task.length));
    let weighting = Weighting::new(schedule, operator.grading(), task.goal, false);
    weighting.expect_in_range(&(STRIDE * (PATIENCE + 2)).into())?;
    let (lanes, steps) = (Lanes::single().weighted(&weighting), &repeats / STRIDE);
    let system = LinearSystem::new(operator, &lanes, &[], task.context)?;
    let system = LinearSystem { offset: &repeats % STRIDE, stride: STRIDE, ..system };
    let (ends, period) = schedule.sums(|run| operator.roundings(run.row) * run.times as f64);
    // The division that finds a factor rounds too.
    let step_error = error_after(period * STRIDE as f64 + 2.0);

    let (count, error) = system.scheduler().alone(Extended, &|pass| {
        let mut trajectory = system.start(pass.semiring, pass.threads)?;
        for taken in 0..PATIENCE {
            let mut factors = Some((1.0, 1.0, Real::ONE)).filter(|_| steps == taken.into());
            let left = if factors.is_some() { UBig::ZERO } else { &steps - taken - 1u8 };
            if factors.is_none() {
                let before = trajectory.runner.save();
                trajectory.step()?;
                factors = growth_between(&before, &trajectory.runner.save()).filter(|&(least, most, _)| most - least <= step_error);
            }
            let Some((least, most, unit)) = factors else { continue };
            let output = ExtendedFloat::to_real(bytemuck::cast(trajectory.finish()?[0]));
            let drift = left.to_f64().value() * ((most - least) / least + step_error);
            let error = (error_after(ends + period) + step_error * (taken + 1) as f64 + drift).exp_m1();
            if error > MOST_PLATEAU_ERROR {
                return Err(Error::too_large("strategy `series` would round away every digit on so long a board: try `power`"));
            }
            return Ok((output * (unit * Real::of_double(least.midpoint(most), 0)).pow(&IBig::from(left)), error));
        }
        Err(Error::too_large(format!(
            "the vector has not settled after {} periods, as strategy `series` needs for decimal weights: try `power`, or a shorter board",
            STRIDE * PATIENCE
        )))
    })?;
    let count = Number::decimal(count, error).times(&weighting.at_end(&repeats), None)?;
    Ok(vec![vec![Entry { grades: Vec::new(), count }]])
}

/// Returns the least and the greatest factor by which a word has grown, in a unit that is the third result. Returns `None`
/// if a word is 0 in only one of the vectors.
fn growth_between(before: &[Scored], after: &[Scored]) -> Option<(f64, f64, Real)> {
    let zero = ExtendedFloat::of_double(0.0);
    let [before, after]: [&[ExtendedFloat]; 2] = [before, after].map(bytemuck::cast_slice);
    let pairs = || before.iter().zip(after).filter(|&(&before, &after)| before != zero || after != zero);
    if pairs().any(|(&before, &after)| before == zero || after == zero) {
        return None;
    }
    let factors = || pairs().map(|(&before, after)| after.over(before));
    let Some(first) = factors().next() else { return Some((1.0, 1.0, Real::ZERO)) };
    let unit = Real::new(1, first.to_real().split().1);
    let in_units = factors().map(|factor| factor.over(ExtendedFloat::of_real(unit)).to_f64());
    in_units.minmax().into_option().map(|(least, most)| (least, most, unit))
}
