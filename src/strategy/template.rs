//! The strategy `template`: for boards with a map or data, whose rows are all different.
//!
//! It builds what the rows have in common once. The data of an optimum's grade are bound at sweep time,
//! and rows that still differ are cut into pieces that repeat.

use std::{cell::RefCell, rc::Rc};

use super::{
    Assessment, Estimate, Outcome, Strategy,
    cost::Load,
    job::Job,
    ranked::objection,
    shape::{BUILD_SECONDS, Shape},
    sparse::CELLS,
};
use crate::{
    error::{Error, ErrorKind, Result},
    graph::{Budget, Compiled, Graph},
    lower::{Coefficients, Columns, Detail, Itinerary, Lowered, MOST_CELLS, Pieces, lower_columns, lower_late},
    model::{CellRule, GradeTerm},
    ranked::{Census, MOST_COLUMNS, Ranked},
    sweep::{sweep, sweep_late},
};

/// With fewer states than this, a stored graph is quicker than ranks.
const RANKED_FROM: u64 = 256;

/// A board of fewer rows has too few pieces that repeat to be likely to gain by them.
const LONG_FROM: u64 = 64;

/// The edges that may be built for each cell of the board, and the least and the most that this comes to.
const CELL_WORK: u64 = 256;
const WORK: [u64; 2] = [1 << 20, 1 << 24];

/// The time for a score: of one state and one cell with ranks, and of one edge in a graph.
const RANKED_SECONDS: f64 = 0.5e-9;
const EDGE_SECONDS: f64 = 1.2e-9;

/// The time to plan a row for each state of its widest window and each cell, and to bind a coefficient.
const PLAN_SECONDS: f64 = 3e-7;
const BINDING_SECONDS: f64 = 2e-8;

pub(super) struct TemplateStrategy;

/// What an estimate has built, for the run.
pub(crate) struct Draft {
    states: States,
    /// Those of the optimum's grade, if they are bound late.
    coefficients: Option<Coefficients>,
}

enum States {
    Stored(Graph),
    Ranked(RefCell<Census>),
}

/// The optimum's grade, if its coefficients can be bound late. Lanes are laid out early, so it must not be an axis too.
fn late_grade(job: &Job, rule: &CellRule) -> Option<usize> {
    let grade = job.goal.optimum?.grade;
    let is_late = matches!(rule.grades()[grade].term, GradeTerm::EachCell(_));
    (is_late && job.goal.axes.iter().all(|axis| axis.grade != grade)).then_some(grade)
}

/// The rule, or why the strategy does not apply.
fn applies<'a>(job: &Job<'a>) -> Result<&'a CellRule, &'static str> {
    let (view, rule) = (job.view, job.rule.cell_rule().ok_or_else(|| objection(job).unwrap_or_default())?);
    if job.terms > 1 || view.is_empty() || job.rule.family(view).is_some() {
        return Err("it is for boards whose rows differ, as those with a map or data do");
    }
    if view.wraps().1 {
        return Err("the last row must not be joined to the first");
    }
    objection(job).filter(|_| late_grade(job, rule).is_none()).map_or(Ok(rule), Err)
}

impl Job<'_> {
    /// Gives up for a strategy that builds every row, if `template` has a route that builds them once and sweeps as fast.
    /// An estimate of theirs would take longer than that route.
    pub(super) fn defer_to_template(&self) -> Result<()> {
        let has_route = self.findings.template.get().is_some_and(|draft| self.limits.fits(draft.estimate(self).bytes));
        if has_route && !self.is_thorough && TemplateStrategy.goes_first(self) {
            Err(Error::giving_up())
        } else {
            Ok(())
        }
    }
}

impl Draft {
    fn of(job: &Job, rule: &CellRule) -> Result<Rc<Self>> {
        if let Some(known) = job.findings.template.get() {
            return Ok(known.clone());
        }
        let draft = Self::new(job, rule).map_err(|error| match error {
            _ if !error.gave_up() => error,
            _ => Error::too_large("the rows of this board have too little in common for strategy `template`"),
        })?;
        Ok(job.findings.template.get_or_init(|| draft.into()).clone())
    }

    fn new(job: &Job, rule: &CellRule) -> Result<Self> {
        let (view, limits, grades, late) = (job.view, job.limits, job.goal.grades(), late_grade(job, rule));
        let cells = (view.width() * view.length()).to_u64().unwrap_or(u64::MAX).min(MOST_CELLS as u64);
        let work = (cells * CELL_WORK).clamp(WORK[0], WORK[1]).min((job.rival_seconds / BUILD_SECONDS / 4.0) as u64);
        let work = work.max(WORK[0] / 64);
        let lower = || -> Result<(Columns, Itinerary, _)> {
            let Some(late) = late else {
                let (columns, rows) = lower_columns(rule, view, &grades, Detail::Counts, limits, 2 * work)?;
                return Ok((columns, rows, None));
            };
            let (columns, rows, coefficients) = lower_late(rule, view, &grades, late, limits, 2 * work)?;
            Ok((columns, rows, Some(coefficients)))
        };
        let (mut columns, mut rows, coefficients) = lower()?;

        // Ranks need a plan for each distinct row, and `ranked` itself does as well unless scores are bound late.
        let is_local = objection(job).is_none();
        let may_rank = is_local && late.is_some() && job.goal.axes.is_empty() && view.columns()? <= MOST_COLUMNS;
        if may_rank && (rows.head.len() as u64) < LONG_FROM {
            let env = std::env::var("FROM").map_or(RANKED_FROM, |text| text.parse().unwrap());
            match Census::new(columns, &rows, &grades, [view.length(); 2], work as usize / 2, limits) {
                Ok(census) if census.widest() >= env => {
                    return Ok(Self { states: States::Ranked(census.into()), coefficients });
                }
                Err(error) if !error.gave_up() => return Err(error),
                // The census has numbered the automaton's labels for itself.
                _ => (columns, rows, _) = lower()?,
            }
        }
        let budget = Budget { limits, work };
        let graph = if is_local && rows.body.is_empty() {
            limits.require(cells as f64 * 48.0, "the list of pieces")?;
            let pieces = Pieces::new(&columns, &rows);
            Graph::of_pieces(columns, &pieces, &grades, budget)?
        } else {
            let repeats = u64::try_from(rows.repeats(view.length())).unwrap_or(u64::MAX);
            let lowered = Lowered { automaton: Box::new(columns), itinerary: rows, shares_states: false };
            Graph::build(lowered, &grades, repeats, budget)?
        };
        Ok(Self { states: States::Stored(graph), coefficients })
    }

    /// An exact number of optima is taken to be small, so that one sweep finds it.
    fn estimate(&self, job: &Job) -> Estimate {
        let cells = (job.view.width() * job.view.length()).0.to_f64().value();
        let binding = self.coefficients.as_ref().map(|late| cells * late.features() as f64 * BINDING_SECONDS);
        let mut estimate = match &self.states {
            States::Stored(graph) => {
                let shape = Shape::measure(graph, job);
                match Load::of(job, &shape) {
                    load if binding.is_none() => CELLS.estimate(job, &shape, load),
                    load if load.lanes > 1.0 => CELLS.estimate(job, &shape, Load { passes: 1.0, ..load }),
                    _ => shape.estimate(shape.edges_swept * EDGE_SECONDS, shape.edges * 20.0),
                }
            }
            States::Ranked(census) => {
                let mut census = census.borrow_mut();
                let ((least_row, least_plan), periods) = (census.least_graphs(), census.periods(job.view.length()));
                let (steps, distinct_steps) = census.steps(periods);
                let sweeping = job.shared(steps * RANKED_SECONDS).max(periods * least_row * 15e-9);
                let distinct_cells = distinct_steps / census.widest() as f64;
                let planning = least_plan.max(distinct_cells * census.widest().min(1000) as f64) * PLAN_SECONDS;
                let is_packed = self.coefficients.as_ref().is_some_and(|late| late.packs(job.modulus));
                let bytes = 2.0 * census.widest() as f64 * if is_packed { 8.0 } else { 16.0 };
                let bytes = bytes + (bytes * 0.1).max(1e7f64.min(distinct_steps * 20.0));
                Estimate {
                    states: census.states() as f64,
                    edges: 0.0,
                    seconds: planning + sweeping,
                    bytes,
                    exact: true,
                }
            }
        };
        estimate.seconds += binding.unwrap_or(0.0);
        estimate
    }
}

impl Strategy for TemplateStrategy {
    fn name(&self) -> &str {
        "template"
    }

    fn goes_first(&self, job: &Job) -> bool {
        applies(job).is_ok_and(|rule| late_grade(job, rule).is_some() || *job.view.length() >= LONG_FROM.into())
    }

    fn assess(&self, job: &Job) -> Result<Assessment> {
        let rule = match applies(job) {
            Ok(rule) => rule,
            Err(reason) => return Ok(Assessment::Declines(reason.to_owned())),
        };
        match Draft::of(job, rule) {
            Ok(draft) => Ok(Assessment::Applies(draft.estimate(job))),
            // A feature or a coefficient is read without the guards around it. Other strategies report the rule's own faults.
            Err(error) if error.kind() == ErrorKind::BadInput => Ok(Assessment::Declines(error.to_string())),
            Err(error) => Err(error),
        }
    }

    fn run(&self, job: &Job) -> Result<Outcome> {
        let (draft, limits) = (Draft::of(job, applies(job).map_err(Error::bad_input)?)?, job.limits);
        let terms = match (&draft.states, &draft.coefficients) {
            (States::Stored(graph), coefficients) => {
                let compiled = Compiled::new(graph, limits)?;
                limits.built(graph.states(), graph.edges());
                match coefficients {
                    Some(coefficients) => sweep_late(&compiled, coefficients, job.request()),
                    None => sweep(&compiled, job.request()),
                }
            }
            (States::Ranked(census), coefficients) => {
                let mut census = census.borrow_mut();
                let periods = census.periods(job.view.length());
                let ranked = Ranked::for_scores(&mut census, periods, limits)?;
                limits.built(census.states() as usize, 0);
                sweep_late(&ranked, coefficients.as_ref().expect("only scores are ranked"), job.request())
            }
        };
        terms.map(Outcome)
    }
}
