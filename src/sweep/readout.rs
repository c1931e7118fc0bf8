//! Turns the numbers in the wanted lanes into the entries of an answer.

use dashu_int::{IBig, UBig};

use super::counts::Numbers;
use super::goal::SweepTask;
use super::lanes::{Lanes, WantedLane};
use super::scale::Scale;
use super::weighting::Weighting;
use crate::error::{Error, Result};
use crate::lower::{RowSchedule, grade_overflow};
use crate::{arith::Number, graph::Grading, model::Entry};

/// The entries of the answer for each board of a task.
pub(crate) type Terms = Vec<Vec<Entry<Number>>>;

pub(crate) struct Readout {
    /// How often the first term takes the body.
    first: UBig,
    /// The wanted lanes of each term, with their grades.
    wanted: Vec<Vec<WantedLane>>,
    /// The scale and the sign of the optimum's grade.
    optimum: Option<(Scale, i64)>,
    weighting: Weighting,
    modulus: Option<u64>,
}

impl Readout {
    pub(crate) fn new(schedule: &RowSchedule, grading: &Grading, task: SweepTask, lanes: &Lanes) -> Result<Self> {
        let SweepTask { goal, terms, modulus, context, .. } = task;
        let [first, last] = task.repeats(schedule);
        let optimum =
            goal.optimum.map(|optimum| (Scale::new(schedule, grading, grading.index_of(optimum.grade)), optimum.sign));
        if optimum.as_ref().is_some_and(|(scale, _)| scale.span(&last) >= IBig::from(1u64 << 62)) {
            return Err(grade_overflow());
        }
        let listed = if goal.axes.iter().any(|axis| axis.is_listed) { lanes.count() } else { 1 };
        context.require(terms as f64 * listed as f64 * 256.0, "the answer").map_err(Error::of_answer)?;
        let wanted = (0..terms).map(|term| lanes.wanted(&(&first + term))).collect::<Result<_>>()?;
        let readout = Self { first, wanted, optimum, weighting: lanes.weighting.clone(), modulus };
        // A missing inverse is better found before the sweep than after it.
        modulus.map(|_| readout.weighted(1.into(), 0)).transpose()?;
        Ok(readout)
    }

    /// Multiplies a number of one term by the powers of the weights that the labels leave out.
    fn weighted(&self, number: Number, term: usize) -> Result<Number> {
        if self.weighting.is_empty() {
            return Ok(number);
        }
        number.times(&self.weighting.at_end(&(&self.first + term)), self.modulus)
    }

    /// Returns the numbers of each term's wanted lanes.
    pub(crate) fn wanted_lanes(&self) -> Vec<Vec<usize>> {
        self.wanted.iter().map(|wanted| wanted.iter().map(|wanted| wanted.lane).collect()).collect()
    }

    /// Returns the entries of each term, from a number for each wanted lane in order.
    pub(crate) fn entries(mut self, Numbers { values, scores }: Numbers<impl Into<Number>>) -> Result<Terms> {
        let (mut values, mut scores) = (values.into_iter(), scores.into_iter());
        let terms = std::mem::take(&mut self.wanted).into_iter().enumerate();
        let mut entry = |term: usize, WantedLane { mut grades, .. }| {
            let count = values.next()?.into();
            if let Some((scale, sign)) = &self.optimum {
                match scale.grade(&(&self.first + term), scores.next()?? * sign) {
                    Ok(best) => grades.push(best),
                    Err(overflow) => return Some(Err(overflow)),
                }
            }
            Some(self.weighted(count, term).map(|count| Entry { grades, count }))
        };
        terms.map(|(term, wanted)| wanted.into_iter().filter_map(|wanted| entry(term, wanted)).collect()).collect()
    }
}
