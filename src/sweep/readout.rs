//! Turns the numbers in the wanted lanes into the entries of an answer.

use dashu_int::{IBig, UBig};

use super::counts::Numbers;
use super::goal::SweepTask;
use super::lanes::{Lanes, Scale, WantedLane};
use super::operator::Operator;
use crate::error::{Error, Result};
use crate::{arith::Count, lower::grade_overflow, model::Entry};

pub(crate) struct Readout {
    /// How often the first term takes the body.
    first: UBig,
    /// The wanted lanes of each term, with their grades.
    wanted: Vec<Vec<WantedLane>>,
    /// The scale and the sign of the optimum's grade.
    optimum: Option<(Scale, i64)>,
}

impl Readout {
    pub(crate) fn new(operator: &dyn Operator, task: SweepTask, lanes: &Lanes) -> Result<Self> {
        let SweepTask { goal, terms, context, .. } = task;
        let (schedule, grading) = (operator.schedule(), operator.grading());
        let [first, last] = task.repeats(schedule);
        let optimum =
            goal.optimum.map(|optimum| (Scale::new(schedule, grading, grading.index_of(optimum.grade)), optimum.sign));
        if optimum.as_ref().is_some_and(|(scale, _)| scale.span(&last) >= IBig::from(1u64 << 62)) {
            return Err(grade_overflow());
        }
        let listed = if goal.axes.iter().any(|axis| axis.is_listed) { lanes.count() } else { 1 };
        context.require(terms as f64 * listed as f64 * 256.0, "the answer").map_err(Error::of_answer)?;
        let wanted = (0..terms).map(|term| lanes.wanted(&(&first + term))).collect::<Result<_>>()?;
        Ok(Self { first, wanted, optimum })
    }

    /// Returns the numbers of each term's wanted lanes.
    pub(crate) fn wanted_lanes(&self) -> Vec<Vec<usize>> {
        self.wanted.iter().map(|wanted| wanted.iter().map(|wanted| wanted.lane).collect()).collect()
    }

    /// Returns the entries of each term, from a number for each wanted lane in order.
    pub(crate) fn entries(self, Numbers { values, scores }: Numbers) -> Result<Vec<Vec<Entry>>> {
        let (mut values, mut scores) = (values.into_iter(), scores.into_iter());
        let mut entry = |term: usize, WantedLane { mut grades, .. }| {
            let count = Count(values.next()?);
            if let Some((scale, sign)) = &self.optimum {
                match scale.grade(&(&self.first + term), scores.next()?? * sign) {
                    Ok(best) => grades.push(best),
                    Err(overflow) => return Some(Err(overflow)),
                }
            }
            Some(Ok(Entry { grades, count }))
        };
        let terms = self.wanted.into_iter().enumerate();
        terms.map(|(term, wanted)| wanted.into_iter().filter_map(|wanted| entry(term, wanted)).collect()).collect()
    }
}
