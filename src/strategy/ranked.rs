//! The strategy `ranked`: for wide boards, where an edge list would be the whole cost.

use std::{cell::RefCell, rc::Rc};

use super::{Assessment, Estimate, Strategy, cost::Load, job::Job};
use crate::{
    arith::LANES,
    error::{Error, ErrorKind, Result},
    lower::{lower_columns, trial_over},
    model::CellRule,
    ranked::{Census, MOST_COLUMNS, Ranked},
    sweep::{Entry, sweep, sweep_by_points},
};

/// The most operations on the diagram, a few seconds' worth, and the time of one.
const MOST_WORK: f64 = 1.2e7;
const WORK_SECONDS: f64 = 2e-7;

/// The time for one state and one cell: with one word in a state, and for each vector of grades.
const WORD_SECONDS: f64 = 0.35e-9;
const VECTOR_SECONDS: f64 = 3.3e-9;

pub(super) struct RankedStrategy;

impl Job<'_> {
    fn census(&self, rule: &CellRule) -> Result<Rc<RefCell<Census>>> {
        if let Some(known) = self.findings.census.get() {
            return Ok(known.clone());
        }
        let grades = self.goal.grades();
        let (columns, itinerary) = lower_columns(rule, self.view, &grades, self.limits)?;
        let most_work = (self.rival_seconds / 4.0 / WORK_SECONDS).clamp(1e4, MOST_WORK) as usize;
        match Census::new(columns, &itinerary, &grades, [self.view.length(), &self.longest()], most_work, self.limits) {
            Ok(census) => Ok(self.findings.census.get_or_init(|| Rc::new(census.into())).clone()),
            Err(error) if error == trial_over() => Err(Error::too_large(format!(
                "the diagram of the states for strategy `ranked` takes more than {most_work} operations: try a narrower board, or `cells`"
            ))),
            Err(error) => Err(error),
        }
    }
}

/// The time and the memory of the sweeps.
struct Cost {
    by_points: bool,
    lanes: f64,
    /// Sweeps of one vector's worth.
    sweeps: f64,
    seconds: f64,
    bytes: f64,
}

impl Cost {
    /// With all grades side by side if they fit, and otherwise by evaluation at points.
    fn of(job: &Job, census: &Census) -> Result<Self> {
        // Grades and digits grow in proportion to the width, so a narrow board tells enough of them.
        let load = Load::of(job, job.sketch()?);
        let steps = census.steps(&job.longest()).0 * if job.terms > 1 { 2.0 } else { 1.0 };
        let cost = |lanes: f64, passes: f64| {
            let (words, seconds) =
                if lanes <= 1.0 { (1.0, WORD_SECONDS) } else { (LANES as f64, VECTOR_SECONDS * load.active) };
            let (vectors, slowdown) = ((lanes / words).ceil().max(1.0), load.word_bytes / 4.0);
            let copies = if job.terms > 1 { 3.0 } else { 2.0 };
            Self {
                by_points: false,
                lanes,
                sweeps: vectors * passes,
                seconds: steps * vectors * seconds * slowdown * passes,
                bytes: copies * census.widest() as f64 * vectors * words * load.word_bytes,
            }
        };
        let (side_by_side, by_points) = (
            cost(if job.goal.axes.is_empty() { 1.0 } else { load.lanes.max(2.0) }, load.passes),
            cost(1.0, load.passes_by_points),
        );
        let fits = job.limits.fits(side_by_side.bytes * 1.1 + 3e7f64.min(side_by_side.bytes));
        Ok(if has_points(job) && !fits { Self { by_points: true, ..by_points } } else { side_by_side })
    }
}

impl Strategy for RankedStrategy {
    fn name(&self) -> &str {
        "ranked"
    }

    fn goes_first(&self, job: &Job) -> bool {
        // A ring keeps two frontiers in each state, and their diagram is little smaller than their list.
        *job.view.width() >= 10.into() && !job.view.wraps().1
    }

    fn assess(&self, job: &Job) -> Result<Assessment> {
        let decline = |reason: &str| Ok(Assessment::Declines(reason.to_owned()));
        let Some(rule) = job.rule.cell_rule() else {
            return decline("it needs a cell rule, which a row rule can give in `RowRule::cell_rule`");
        };
        if !rule.sums.is_empty() || rule.tiles.iter().any(|tile| tile.uses.is_some()) {
            return decline("it needs a local rule, and sums and `uses` bind cells that are far apart");
        }
        if !job.view.is_empty() && job.view.width().to_usize().is_none_or(|width| width > MOST_COLUMNS) {
            return Err(Error::too_large(format!(
                "strategy `ranked` takes at most {MOST_COLUMNS} columns: try a narrower board"
            )));
        }
        let census = job.census(rule)?;
        let census = census.borrow();
        let cost = Cost::of(job, &census)?;
        let distinct_steps = census.steps(&job.longest()).1;
        let planning = census.work() as f64 * 4.0 * WORK_SECONDS
            + (distinct_steps * 20e-9).min(distinct_steps / census.widest() as f64 * 6e-4);
        let rows = job.longest().0.to_f64().value().min(1e300);
        let seconds = planning + job.shared(cost.seconds) + rows * 2e-6;
        let bytes = cost.bytes + (cost.bytes * 0.1).max(3e7f64.min(distinct_steps * 20.0));
        Ok(Assessment::Applies(Estimate { states: census.states() as f64, edges: 0.0, seconds, bytes, exact: true }))
    }

    fn run(&self, job: &Job) -> Result<Vec<Vec<Entry>>> {
        let census = job.census(job.rule.cell_rule().expect("the strategy applies"))?;
        let Cost { lanes, sweeps, by_points, .. } = Cost::of(job, &census.borrow())?;
        let operator = |lanes| Ranked::new(&mut census.borrow_mut(), lanes, sweeps, &job.longest(), job.limits);
        if !by_points {
            // The estimate of the lanes can be short.
            match sweep(&operator(lanes)?, job.request()) {
                Err(error) if has_points(job) && error.kind() == ErrorKind::TooLarge => {}
                answer => return answer,
            }
        }
        sweep_by_points(&operator(1.0)?, job.request())
    }
}

/// Whether the answer can be had by evaluating at points.
fn has_points(job: &Job) -> bool {
    !job.goal.axes.is_empty() && job.terms == 1 && job.goal.optimum.is_none()
}
