//! Answers a task by a plain sweep: it lays out the lanes, runs the passes, and reads off the entries.

use super::binding::{Binding, Rescorable};
use super::counts::{Numbers, bound, compute, exact_below};
use super::decimals::decimals;
use super::forecast::forecast;
use super::goal::{Probe, SweepTask};
use super::lanes::Lanes;
use super::limbs::by_limbs;
use super::operator::Operator;
use super::points::at_points;
use super::powers::PowerTable;
use super::readout::{Readout, Terms};
use super::rows::Sweep;
use super::scheduler::ScoreMode;
use super::system::LinearSystem;
use crate::{arith::LANES, error::Result, lower::CellCoefficients};

/// While a pass takes less memory than this, lanes that stay empty cost it little.
const SMALL_BYTES: f64 = (48 << 20) as f64;

/// Returns the entries for each term. Those of a table include counts of 0.
pub(crate) fn sweep(operator: &dyn Operator, task: SweepTask) -> Result<Terms> {
    let SweepTask { goal, terms, modulus, .. } = task;
    if let Probe::Points(points) = &goal.probe {
        return Ok(vec![at_points(operator, task, points)?]);
    }
    let Some((graded, readout)) = graded(operator, task)? else { return Ok(vec![Vec::new(); terms]) };
    if goal.is_decimal {
        return readout.entries(decimals(&graded)?);
    }
    if modulus.is_none()
        && goal.has_natural_weights()
        && goal.probe == Probe::Counts
        && operator.seam_runs().is_none()
        && let Some(numbers) = by_limbs(&graded)?
    {
        return readout.entries(numbers);
    }
    let scheduler = graded.scheduler(if goal.optimum.is_some() { ScoreMode::Best } else { ScoreMode::Unscored });
    let is_whole_table = graded.wanted[0].len() > LANES
        && terms == 1
        && goal.optimum.is_none()
        && goal.axes.iter().all(|axis| (axis.least, axis.most) == (i64::MIN, i64::MAX));
    readout.entries(if is_whole_table && modulus.is_none() && matches!(goal.probe, Probe::Counts) {
        // The total is little more than the largest entry, and takes one lane to bound.
        let total = graded.in_one_lane(Lanes::single());
        let bits = bound(total.scheduler(ScoreMode::Unscored), &total)?.values[0];
        let bounds = Numbers { values: vec![bits; graded.wanted[0].len()], scores: Vec::new() };
        exact_below(graded.scheduler(ScoreMode::Unscored), &graded, bounds)?
    } else {
        compute(scheduler, &graded, modulus, &goal.probe)?
    })
}

/// Does what [`sweep`] does, for one term and decimal weights. The weighted grade of this number has these coefficients.
pub(crate) fn sweep_late_weight(
    operator: &dyn Rescorable,
    (grade, coefficients): (usize, &CellCoefficients),
    task: SweepTask,
) -> Result<Terms> {
    let Some((sweep, readout)) = graded(operator, task)? else { return Ok(vec![Vec::new()]) };
    let (_, weight) = task.goal.weights.iter().find(|weight| weight.0 == grade).expect("the grade has a weight");
    let powers = PowerTable::new(weight, coefficients.most.abs_diff(coefficients.least))?;
    let binding = Binding::new(operator, coefficients, 1).weighted(powers, operator.labels(), &sweep.lanes.weighting);
    readout.entries(decimals(&Sweep { binding: Some(&binding), ..sweep })?)
}

/// Returns the sweep with a lane for each value of the task's grades, and the way to read those lanes.
/// Returns `None` if no board has a wanted grade.
pub(super) fn graded<'a>(operator: &'a dyn Operator, task: SweepTask<'a>) -> Result<Option<(Sweep<'a>, Readout)>> {
    let SweepTask { goal, terms, modulus, context, .. } = task;
    let (schedule, grading) = (operator.schedule(), operator.grading());
    let [first, last] = task.repeats(schedule);
    let total = Sweep::new(operator, task)?;

    // An operator that is laid out for grades takes longer to find their true range than a few empty lanes cost it.
    let is_small =
        |lanes: &Lanes| !operator.batches_moduli() && operator.footprint(lanes.count(), 4).per_pass < SMALL_BYTES;
    let greatest_sum = |index| Ok(total.best_sum(index, 1)?.unwrap_or(0));
    let lanes = match Lanes::new(schedule, grading, goal, [&first, &last], |_| Ok(i64::MAX)) {
        Ok(Some(loose)) if is_small(&loose) && context.limits.fits(4.0 * SMALL_BYTES) => Some(loose),
        _ => Lanes::new(schedule, grading, goal, [&first, &last], greatest_sum)?,
    };
    let Some(lanes) = lanes.map(|lanes| lanes.weighted(&total.lanes.weighting)) else { return Ok(None) };
    let readout = Readout::new(schedule, grading, task, &lanes)?;
    let wanted = readout.wanted_lanes();
    if modulus.is_none() && !goal.is_decimal && goal.optimum.is_none() && operator.seam_runs().is_none() {
        forecast(&LinearSystem::new(operator, &lanes, &[], context)?, &wanted[terms - 1], &last)?;
    }
    Ok(Some((Sweep { lanes, wanted, ..total }, readout)))
}
