//! The strategy `template`: for boards with a map or data, whose rows are all different.
//!
//! It builds once what the rows have in common. The data of an optimum's grade, or of one with a decimal weight, are bound at sweep time,
//! and rows that still differ are cut into pieces that repeat.

use super::conditions::{late_grade, rows_repeat, template_if_suited, template_rule};
use super::ranked::with_plan;
use super::stored::{Stored, stored_estimate};
use crate::error::{Error, ErrorKind, Result};
use crate::graph::{Budget, Graph};
use crate::lower::{
    CellCoefficients, Columns, Detail, Lowered, Lowering, Pieces, RowSchedule, lower_columns, lower_late,
};
use crate::model::CellRule;
use crate::operator::ranked::{MOST_COLUMNS, RankedOperator, ReachableStates};
use crate::operator::stored::{ShuffledOperator, StoredOperator};
use crate::plan::cache::GraphKind;
use crate::plan::calibration::{build, ranked, template};
use crate::plan::estimate::{Estimate, on_threads};
use crate::plan::estimator::{Estimator, state_factor};
use crate::plan::job::Job;
use crate::plan::load::Load;
use crate::plan::method::{Method, Proposal, Terms};
use crate::plan::size::GraphSize;
use crate::sweep::{Rescorable, sweep, sweep_late, sweep_late_weight};
use crate::topology::MOST_CELLS;

pub(super) struct TemplateStrategy;

impl Method for TemplateStrategy {
    fn name(&self) -> &str {
        "template"
    }

    fn goes_first(&self, job: &Job) -> bool {
        template_if_suited(job).is_some()
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        let is_forced = estimator.is_forced;
        let rule = match template_rule(job) {
            Err(_) if is_forced && rows_repeat(job) => return Stored::Cells.assess(job, estimator),
            Err(reason) => return Err(Error::declining(reason)),
            Ok(rule) => rule,
        };
        let most_work = (template::MOST_WORK / state_factor(&(job.topology.columns()? as u64).into()).pow(2))
            .max(template::LEAST_WORK);
        let work = (estimator.rival_seconds * template::BUILD_SHARE / build::SLOW_UNIT_SECONDS) as u64;
        let work = work.clamp(template::LEAST_WORK, most_work);
        let build = |job: &Job, work| CommonRows::new(job, rule, work, is_forced).map(CommonRows::with_work);
        match estimator.spend(work, build::SLOW_UNIT_SECONDS, build) {
            Ok((rows, _)) => Ok(rows.propose(job)),
            Err(error) if error.gave_up() && work == most_work && estimator.seconds_left() > 0.0 => {
                Err(Error::too_large(format!("strategy `template` builds at most {work} edges: try a narrower board")))
            }
            // A feature or a coefficient is read without the guards around it. Other strategies report the rule's own faults.
            Err(error) if error.kind() == ErrorKind::BadInput => Err(Error::declining(error.to_string())),
            Err(error) => Err(error),
        }
    }
}

/// What the rows of a board have in common.
struct CommonRows {
    states: CommonStates,
    /// The coefficients of the grade that is bound late, if one is.
    coefficients: Option<CellCoefficients>,
}

enum CommonStates {
    Stored(Box<Graph>),
    /// Only for one score that is bound late.
    Ranked(Box<ReachableStates>),
}

impl CommonRows {
    /// It gives up after `work`. If it `is_forced`, rows that cannot share pieces are each built on their own.
    fn new(job: &Job, rule: &CellRule, work: u64, is_forced: bool) -> Result<Self> {
        let (topology, context, grades, late) = (&job.topology, job.context, job.goal.grades(), late_grade(job));
        // Any other route must lay the board out too.
        let layout_work = if job.width() <= job.length() {
            build::LAYOUT_WORK * places(job).min(MOST_CELLS as f64) as u64
        } else {
            0
        };
        let lowering =
            Lowering { topology, grades: &grades, detail: Detail::Counts, context, most_work: work + layout_work };
        let lower = || -> Result<(Columns, RowSchedule, _)> {
            let Some(late) = late else {
                let (columns, rows) = lower_columns(rule, lowering)?;
                return Ok((columns, rows, None));
            };
            let (columns, rows, features) = lower_late(rule, late, lowering)?;
            Ok((columns, rows, Some(features)))
        };
        let ((mut columns, mut rows, features), is_local) = (lower()?, job.local_rule().is_ok());
        let with_coefficients = |states| {
            let coefficients =
                features.map(|features| CellCoefficients::new(topology, features, context)).transpose()?;
            Ok(Self { states, coefficients })
        };
        // Ranks need a plan for each distinct row, and `ranked` itself does as well unless scores are bound late.
        let is_one_score = late.is_some() && job.goal.axes.is_empty();
        if is_one_score && is_local && topology.columns()? <= MOST_COLUMNS && rows.head.len() < template::LONG_ROWS {
            match ReachableStates::new(columns, &rows, &grades, [job.length(); 2], work as usize / 2, context) {
                Ok(states) if is_better_ranked(&states, job) => {
                    return with_coefficients(CommonStates::Ranked(states.into()));
                }
                Err(error) if !error.gave_up() || !rows.body.is_empty() => return Err(error),
                // Counting the states has used the automaton up.
                _ => (columns, rows, _) = lower()?,
            }
        }
        let budget = Budget { context, work };
        if is_local && rows.body.is_empty() {
            context.require(places(job) * 48.0, "the list of pieces")?;
            let pieces = Pieces::new(&columns, &rows);
            match Graph::of_pieces(columns.merging_values(rule), &pieces, &grades, budget) {
                Err(error) if is_forced && error.kind() == ErrorKind::TooLarge && !error.gave_up() => {
                    (columns, rows, _) = lower()?
                }
                graph => return with_coefficients(CommonStates::Stored(graph?.into())),
            }
        }
        let repeats = u64::try_from(rows.repeats(job.length())).unwrap_or(u64::MAX);
        let lowered =
            Lowered { automaton: Box::new(columns.merging_values(rule)), schedule: rows, shares_states: false };
        with_coefficients(CommonStates::Stored(Graph::build(lowered, &grades, repeats, budget)?.into()))
    }

    /// Returns them together with the work that building them took.
    fn with_work(self) -> (Self, u64) {
        let work = match &self.states {
            CommonStates::Stored(graph) => graph.effort.work,
            CommonStates::Ranked(states) => states.work() as u64,
        };
        (self, work)
    }

    /// An exact number of optima is taken to be small, so that one pass finds it.
    fn propose(mut self, job: &Job) -> Proposal<Terms> {
        let is_decimal = job.goal.is_decimal;
        let words = if is_decimal || self.coefficients.as_ref().is_some_and(|late| late.packs(job.modulus)) {
            1.0
        } else {
            2.0
        };
        let mut estimate = match &mut self.states {
            CommonStates::Stored(graph) => {
                let size = GraphSize::measure(graph, None, GraphKind::Cells, job);
                let load = Load::of(job, &size);
                let estimate = if self.coefficients.is_none() {
                    load.in_limbs(job, |load| stored_estimate(job, &size, load))
                } else if job.goal.axes.is_empty() && !is_decimal {
                    let sweeping =
                        size.edges_swept * template::EDGE_SECONDS * words + size.rows_swept * template::ROW_SECONDS;
                    size.estimate(sweeping, size.edges * template::EDGE_BYTES)
                } else {
                    stored_estimate(job, &size, Load { passes: 1.0, word_bytes: 8.0 * words, ..load })
                };
                let layout = if graph.schedule.body.is_empty() { places(job) * build::LAYOUT_SECONDS } else { 0.0 };
                // The graph is not the one that other strategies share.
                let (seconds, seconds_done) = (estimate.seconds + layout, estimate.seconds_done + layout);
                Estimate { seconds, seconds_done, graph: None, ..estimate }
            }
            CommonStates::Ranked(states) => {
                let ((row_nodes, all_nodes), periods) = (states.least_graphs(), states.periods(job.length()));
                let (planning, sweeping) = ranked_seconds(states, job);
                let seconds = planning.max(all_nodes * ranked::NODE_PLAN_SECONDS)
                    + on_threads(job, sweeping * words).max(periods * row_nodes * ranked::NODE_SECONDS);
                let vector_bytes = 16.0 * words * states.widest() as f64;
                let bytes = with_plan(vector_bytes, states.steps(periods).1, template::MOST_PLAN_BYTES);
                Estimate { exact: true, ..Estimate::new(states.states() as f64, 0.0, seconds, bytes) }
            }
        };
        let features = self.coefficients.as_ref().map_or(0, CellCoefficients::features);
        estimate.seconds += places(job) * features as f64 * template::BINDING_SECONDS;
        Proposal::new(estimate, |job| self.sweep(job))
    }

    fn sweep(self, job: &Job) -> Result<Terms> {
        let (context, task) = (job.context, job.task());
        let bound_late = |operator: &dyn Rescorable, coefficients| match late_grade(job) {
            Some(grade) if job.goal.is_decimal => sweep_late_weight(operator, (grade, coefficients), task),
            _ => sweep_late(operator, coefficients, task),
        };
        match (self.states, &self.coefficients) {
            (CommonStates::Stored(graph), Some(coefficients)) if job.goal.axes.is_empty() && !job.goal.is_decimal => {
                let operator = ShuffledOperator::new(&graph);
                context.built(graph.states(), graph.edges());
                sweep_late(&operator, coefficients, task)
            }
            (CommonStates::Stored(graph), coefficients) => {
                let operator = StoredOperator::new(&graph, context)?;
                context.built(graph.states(), graph.edges());
                match coefficients {
                    Some(coefficients) => bound_late(&operator, coefficients),
                    None => sweep(&operator, task),
                }
            }
            (CommonStates::Ranked(mut states), coefficients) => {
                let periods = states.periods(job.length());
                let operator = RankedOperator::for_scores(&mut states, periods, context)?;
                context.built(states.states() as usize, 0);
                bound_late(&operator, coefficients.as_ref().expect("only scores are ranked"))
            }
        }
    }
}

fn places(job: &Job) -> f64 {
    job.topology.places().0.to_f64().value()
}

/// The time to plan the windows, and the time to sweep on one thread.
fn ranked_seconds(states: &ReachableStates, job: &Job) -> (f64, f64) {
    let (steps, distinct_steps) = states.steps(states.periods(job.length()));
    let nodes = distinct_steps * (template::WINDOW_STATES / states.widest() as f64).min(1.0);
    (nodes * ranked::NODE_PLAN_SECONDS, steps.max(places(job) * template::FILLING_STATES) * template::RANKED_SECONDS)
}

/// Whether ranks beat stored edges. Threads and memory play no part, since a checkpoint's vector is of use only on its own route.
fn is_better_ranked(states: &ReachableStates, job: &Job) -> bool {
    let ((steps, distinct_steps), widest) = (states.steps(states.periods(job.length())), states.widest() as f64);
    // Two edges leave a state, and a graph that has left the cache is no quicker than ranks.
    let stored = 2.0 * (distinct_steps * build::UNIT_SECONDS + steps * template::EDGE_SECONDS);
    let (planning, sweeping) = ranked_seconds(states, job);
    widest > 4.0 * template::FILLING_STATES || (widest > template::WINDOW_STATES / 4.0 && planning + sweeping < stored)
}
