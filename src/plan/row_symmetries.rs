//! Finds the symmetries of a job that keep each row in its place: shifts and reflections within the rows, and swaps of two
//! values. It takes only those that are proved without a sweep.

use itertools::Itertools;

use super::job::Job;
use crate::error::Result;
use crate::lower::{Detail, Lowering, differences, lopsided_part};
use crate::model::offset::{X, Y, Z};
use crate::model::{Action, CellRule, Motion};
use crate::topology::{Quotient, closure};

/// Swaps are tried only among so many values, and a reflection only with so many shifts.
const MOST_VALUES: u32 = 12;
const MOST_SHIFTS: usize = 4;

/// A proof is given up after this much work.
const MOST_WORK: u64 = 1 << 22;

/// The result depends on the rule, the board and the grades alone, since shards must agree on it.
pub(super) struct RowSymmetries {
    pub(super) generators: Vec<Action>,
    /// The order of the group that they generate.
    pub(super) order: f64,
}

impl RowSymmetries {
    pub(super) fn of(job: &Job, rule: &CellRule) -> Result<Self> {
        Self::of_motions(job, rule)?.with_swaps(job, rule)
    }

    /// Finds the least shift along each axis that wraps, and then the turns and reflections.
    fn of_motions(job: &Job, rule: &CellRule) -> Result<Self> {
        let (board, axis) = (job.topology.board(), job.topology.direction().axis());
        let is_round = |other: usize| other != axis && board.wrap.joins(other);
        let periods = [X, Y, Z].map(|other| board.side(other).to_usize().filter(|_| is_round(other)).unwrap_or(1));
        let members = |motions: &[Motion]| {
            closure(Motion::IDENTITY, motions, |&next, member| Some(member.then(next, periods))).unwrap_or_default()
        };
        let (mut motions, mut shifts) = (Vec::new(), vec![Motion::IDENTITY]);
        for other in [X, Y, Z] {
            let steps = Motion::step_along(other).powers(periods);
            let divisors = (1..periods[other]).filter(|&step| periods[other].is_multiple_of(step));
            let least = first_kept(job, rule, divisors.map(|step| steps[step - 1]))?;
            shifts.extend(
                steps
                    .into_iter()
                    .take_while(|&step| Some(step) != least && step != Motion::IDENTITY)
                    .take(MOST_SHIFTS - 1),
            );
            motions.extend(least);
        }
        for turn in Motion::of_cube().filter(|turn| turn.keeps_axis(axis) && !turn.reverses(axis)) {
            let (known, shifted) = (members(&motions), shifts.iter().map(|&shift| turn.then(shift, periods)));
            if board.has_outline_after(turn) && !shifted.clone().any(|motion| known.contains(&motion)) {
                motions.extend(first_kept(job, rule, shifted)?);
            }
        }

        Ok(Self { order: members(&motions).len() as f64, generators: motions.into_iter().map_into().collect() })
    }

    fn with_swaps(mut self, job: &Job, rule: &CellRule) -> Result<Self> {
        // Each class of values that can be swapped is known by its first value and its size.
        let mut classes: Vec<(u32, f64)> = Vec::new();
        for value in 0..if rule.connectivity.on_edges || rule.values > MOST_VALUES { 0 } else { rule.values } {
            let swaps = classes.iter().map(|&(first, _)| Action::cycle(&[first, value], rule.values)).collect_vec();
            let Some(swap) = first_kept(job, rule, swaps.iter().cloned())? else {
                classes.push((value, 1.0));
                continue;
            };
            let size = &mut classes[swaps.iter().position(|other| *other == swap).unwrap_or(0)].1;
            *size += 1.0;
            self.order *= *size;
            self.generators.push(swap);
        }
        Ok(self)
    }
}

/// Returns the first of some motions or actions that is proved to keep the board, the rule and the job's grades.
fn first_kept<T: Clone + Into<Action>>(
    job: &Job,
    rule: &CellRule,
    candidates: impl Iterator<Item = T>,
) -> Result<Option<T>> {
    for candidate in candidates {
        let action: Action = candidate.clone().into();
        if lopsided_part(rule, &job.topology, action.motion)?.is_none() {
            let topology = &job.topology.divided(Quotient { generators: Vec::new(), compared: Some(action) });
            let (grades, context) = (&job.goal.grades(), job.context);
            match differences(
                rule,
                Lowering { topology, grades, detail: Detail::Counts, context, most_work: MOST_WORK },
            ) {
                Ok(found) if found == Default::default() => return Ok(Some(candidate)),
                Err(error) if !error.gave_up() => return Err(error),
                _ => {}
            }
        }
    }
    Ok(None)
}
