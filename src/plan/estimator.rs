//! Finds out how large a job is, for as much work as the planner allows.
//!
//! It has three ways to size a graph: to build it, to count its states on a decision diagram, and to extrapolate from
//! narrower boards. Which it takes depends on the job and the allowance alone. It remembers its attempts, but only to
//! save repeating them, so no answer depends on which strategy asked first.

use std::{cell::RefCell, rc::Rc};

use hashbrown::HashMap;

use super::cache::{BuiltGraph, GraphKind};
use super::calibration::{build, estimating, ranked, sampling};
use super::job::Job;
use super::row_symmetries::RowSymmetries;
use super::size::{Basis, GraphSize, NarrowSize};
use crate::arith::Count;
use crate::error::{Error, ErrorKind, Result};
use crate::lower::{Detail, Lowering, Source, lower_columns};
use crate::model::CellRule;
use crate::operator::ranked::{MOST_COLUMNS, MOST_WORK, ReachableStates};

/// What the estimates are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// To find a quick route soon.
    Choose,
    /// To have a figure for every route, however quick the best one is.
    Explain,
    /// To choose the side that a seed's samples are drawn along. That goes by narrower boards, whatever the rule.
    FixSide,
}

/// The outcome of something that may be given up, and tried again with more work.
#[derive(Clone)]
enum Attempt<T> {
    /// It takes more than this much work.
    Needs(u64),
    /// It took this much work.
    Done(T, u64),
    Failed(Error),
}

/// The reachable states of a job. Planning their windows adds to their diagram.
pub(super) type SharedStates = Rc<RefCell<ReachableStates>>;

pub(crate) struct Estimator<'a> {
    job: Job<'a>,
    aim: Aim,
    /// Whether there is only one strategy to choose from.
    pub(super) is_forced: bool,
    /// The time of the best route so far. An estimate is worth only a share of it.
    pub(super) rival_seconds: f64,
    /// The time that its work so far is reckoned to have taken, and the time at which everything is given up.
    pub(super) spent_seconds: f64,
    most_seconds: f64,
    /// The builds of the job's own graphs, and those of narrower boards by their widths.
    builds: HashMap<(GraphKind, Option<usize>), Attempt<GraphSize>>,
    /// The work that a graph was found to exceed when the planner had it built.
    outgrown: HashMap<GraphKind, u64>,
    reachable: Attempt<SharedStates>,
    row_symmetries: Option<Rc<RowSymmetries>>,
}

impl<'a> Estimator<'a> {
    /// An estimator with no rival, and no end to its work.
    pub(super) fn new(job: &Job<'a>, aim: Aim) -> Self {
        Self {
            job: job.clone(),
            aim,
            is_forced: false,
            rival_seconds: f64::INFINITY,
            spent_seconds: 0.0,
            most_seconds: f64::INFINITY,
            builds: HashMap::new(),
            outgrown: HashMap::new(),
            reachable: Attempt::Needs(0),
            row_symmetries: None,
        }
    }

    /// Everything is given up after this much more work.
    pub(super) fn set_seconds_left(&mut self, seconds: f64) {
        self.most_seconds = self.spent_seconds + seconds;
    }

    pub(super) fn seconds_left(&self) -> f64 {
        self.most_seconds - self.spent_seconds
    }

    /// Lets `attempt` do up to `work` units of so many seconds each, and charges for the units that it says it did.
    pub(super) fn spend<T>(
        &mut self,
        work: u64,
        unit_seconds: f64,
        attempt: impl FnOnce(&Job, u64) -> Result<(T, u64)>,
    ) -> Result<(T, u64)> {
        let work = work.min((self.seconds_left() / unit_seconds) as u64);
        let outcome = if work == 0 { Err(Error::giving_up()) } else { attempt(&self.job, work) };
        let done = match &outcome {
            Ok((_, done)) => *done,
            Err(error) if error.gave_up() => work,
            Err(_) => work.min(estimating::FIRST_WORK),
        };
        self.spent_seconds += build::START_SECONDS + done as f64 * unit_seconds;
        outcome
    }

    /// As [`Self::spend`], unless an earlier attempt tells what would come of it.
    fn retry<T: Clone>(
        &mut self,
        earlier: Attempt<T>,
        work: u64,
        unit_seconds: f64,
        attempt: impl FnOnce(&Job, u64) -> Result<(T, u64)>,
    ) -> Attempt<T> {
        if !matches!(earlier, Attempt::Needs(needed) if needed < work) {
            return earlier;
        }
        match self.spend(work, unit_seconds, attempt) {
            Ok((value, done)) => Attempt::Done(value, done.min(work)),
            Err(error) if error.gave_up() && self.seconds_left() <= 0.0 => earlier,
            Err(error) if error.gave_up() => Attempt::Needs(work),
            Err(error) => Attempt::Failed(error),
        }
    }

    /// The size of the job's graph of this kind, which must have a source.
    pub(super) fn size(&mut self, kind: GraphKind) -> Result<GraphSize> {
        // Whole rows are composed from the graph of cells, unless the rule has rows of its own.
        let is_composed = kind == GraphKind::Rows && !matches!(self.job.source(kind), Some(Source::Rows(_)));
        let outgrown_by = |kind| self.outgrown.get(&kind).copied().unwrap_or(0);
        let outgrown = outgrown_by(kind).max(if is_composed { outgrown_by(GraphKind::Cells) } else { 0 });
        if let Some(size) = self.built(kind, 0)? {
            return Ok(size);
        }
        if kind == GraphKind::Rows
            && self.rival_seconds < estimating::ROWS_FROM_SECONDS
            && self.aim != Aim::Explain
            && outgrown == 0
        {
            return Err(Error::giving_up());
        }
        let found = if outgrown >= estimating::LAST_WORK { None } else { Some(self.find_size(kind)?) };
        match found {
            Some(size) if size.is_exact() => Ok(size),
            _ if self.seconds_left() <= 0.0 => Err(Error::giving_up()),
            Some(size) if size.build_work >= outgrown as f64 => Ok(size),
            _ => Ok(GraphSize::floor(outgrown, kind, &self.job)),
        }
    }

    /// The size of the graph with the smallest steps. A large one is built with a cap on its grade, if that is smaller.
    pub(super) fn finest_size(&mut self) -> Result<GraphSize> {
        let whole = self.size(self.job.finest_kind());
        if self.job.source(GraphKind::Capped).is_none() || whole.as_ref().is_ok_and(GraphSize::is_exact) {
            return whole;
        }
        match (whole, self.size(GraphKind::Capped)) {
            (Ok(whole), capped) if !capped.as_ref().is_ok_and(|capped| capped.edges < whole.edges) => Ok(whole),
            (_, capped) => capped,
        }
    }

    /// Builds a graph, if that takes no more than about `seconds`. Otherwise its size is a floor from now on.
    pub(super) fn confirm(&mut self, kind: GraphKind, seconds: f64) -> Result<GraphSize> {
        let work = (seconds / build::SLOW_UNIT_SECONDS) as u64;
        if self.built(kind, work)?.is_none() && self.seconds_left() > 0.0 {
            self.outgrown.insert(kind, work);
        }
        self.size(kind)
    }

    fn find_size(&mut self, kind: GraphKind) -> Result<GraphSize> {
        let fixes_side = self.aim == Aim::FixSide;
        let affordable = probe_work(self.rival_work());
        if self.job.has_sums_or_lines() && !fixes_side {
            let work = affordable.min(self.last_work());
            return Ok(self.built(kind, work)?.unwrap_or_else(|| GraphSize::floor(work, kind, &self.job)));
        }
        if kind == GraphKind::Cells
            && !fixes_side
            && let Some(size) = self.size_by_states()?
        {
            return Ok(size);
        }
        // With no board there is nothing narrower to go by, and a knapsack's graph is bounded by its piles.
        if let Some(size) =
            self.built(kind, if self.job.rule.has_board() { estimating::FIRST_WORK } else { u64::MAX })?
        {
            return Ok(size);
        }
        let trend = self.trend(kind, if fixes_side { estimating::LAST_WORK } else { affordable }, self.rival_work())?;
        if self.job.fits(trend.build_bytes) || self.rival_seconds < estimating::LAST_TRY_FROM_SECONDS {
            return Ok(trend);
        }
        Ok(self.built(kind, self.last_work())?.unwrap_or(trend))
    }

    /// The size of a large graph of cells, if its states are quickly counted.
    fn size_by_states(&mut self) -> Result<Option<GraphSize>> {
        let Some(rule) = self
            .job
            .local_rule()
            .ok()
            .filter(|_| self.job.is_wide() && self.job.terms <= 1 && !self.job.has_many_alike_values())
            .cloned()
        else {
            return Ok(None);
        };
        match self.reachable_within(self.diagram_operations().min(ranked::CACHED_OPERATIONS as u64)) {
            // The graph then has far fewer states than the diagram.
            Ok(states) if states.borrow_mut().columns.most_alike_values(&rule) > 0 => Ok(None),
            Ok(states) if states.borrow().steps(0.0).1 > estimating::FIRST_WORK as f64 => {
                Ok(Some(self.sketch()?.with_states(&states.borrow(), &self.job)))
            }
            Err(error) if error.kind() != ErrorKind::TooLarge => Err(error),
            _ => Ok(None),
        }
    }

    /// A size of which only the grades and the digits are to be trusted. They grow in proportion to the width,
    /// so the narrowest boards tell enough. The rule must have a form in cells.
    pub(super) fn sketch(&mut self) -> Result<GraphSize> {
        if self.job.goal.axes.is_empty() && !self.job.has_long_counts() {
            return Ok(GraphSize::floor(0, GraphKind::Cells, &self.job));
        }
        self.trend(GraphKind::Cells, estimating::LAST_WORK, 0.0)
    }

    /// The exact sets of the job's states. The rule must be [local](Job::local_rule).
    pub(super) fn reachable_states(&mut self) -> Result<SharedStates> {
        let (operations, quick) = (self.diagram_operations(), ranked::CACHED_OPERATIONS as u64);
        if self.rival_seconds.is_infinite() && self.reachable_within(quick).is_err_and(|error| error.gave_up()) {
            // Nothing else would bound the diagram, which can take seconds to pass its limits.
            self.refuse_by_trend("ranked", 8.0)?;
        }
        self.reachable_within(operations)
    }

    /// The symmetries of the job that keep each row in its place.
    pub(super) fn row_symmetries(&mut self, rule: &CellRule) -> Result<Rc<RowSymmetries>> {
        let found = self.row_symmetries.take().map_or_else(|| RowSymmetries::of(&self.job, rule).map(Rc::new), Ok)?;
        Ok(self.row_symmetries.insert(found).clone())
    }

    /// The operations that the diagram of the states is worth.
    fn diagram_operations(&self) -> u64 {
        let share = if self.job.topology.is_halved() { ranked::GLUED_DIAGRAM_SHARE } else { ranked::DIAGRAM_SHARE };
        let quick = (self.rival_seconds * share / ranked::OPERATION_SECONDS).max(ranked::FEWEST_OPERATIONS);
        quick.min(ranked::CACHED_OPERATIONS + quick / ranked::UNCACHED_FACTOR) as u64
    }

    fn reachable_within(&mut self, operations: u64) -> Result<SharedStates> {
        let slowdown = if operations as f64 > ranked::CACHED_OPERATIONS { ranked::UNCACHED_FACTOR } else { 1.0 };
        let unit_seconds = ranked::OPERATION_SECONDS * slowdown;
        self.reachable = self.retry(self.reachable.clone(), operations, unit_seconds, |job, operations| {
            if !job.topology.is_empty()
                && job.topology.sites_in_row().to_usize().is_none_or(|width| width > MOST_COLUMNS)
            {
                return Err(Error::too_large(format!(
                    "strategy `ranked` takes at most {MOST_COLUMNS} columns: try a narrower board"
                )));
            }
            let (rule, grades) = (job.local_rule().map_err(Error::bad_input)?, job.goal.grades());
            let most_work = 2 * operations.min(MOST_WORK as u64);
            let (topology, context) = (&job.topology, job.context);
            let (columns, schedule) = lower_columns(
                rule,
                Lowering { topology, grades: &grades, detail: Detail::Counts, context, most_work },
            )?;
            let lengths = [job.length(), &job.longest()];
            let states = ReachableStates::new(columns, &schedule, &grades, lengths, operations as usize, job.context)?;
            let done = states.work() as u64;
            Ok((Rc::new(states.into()), done))
        });
        self.reachable.within(operations)?.ok_or_else(Error::giving_up)
    }

    /// Refuses a route that takes so many bytes for a state, if narrower boards put it past all doubt.
    /// Clues, totals and small grades rule states out, so it refuses nothing that has those.
    pub(super) fn refuse_by_trend(&mut self, strategy: &str, state_bytes: f64) -> Result<()> {
        if !self.job.topology.is_uniform() || !self.job.goal.axes.is_empty() || self.job.has_sums_or_lines() {
            return Ok(());
        }
        let trend = self.trend(GraphKind::Cells, probe_work(self.rival_work()), self.rival_work())?;
        let needed = trend.states * state_bytes;
        if trend.basis == Basis::Floor || self.job.fits(needed / estimating::TREND_DOUBT_FACTOR) {
            return Ok(());
        }
        self.job.context.require(needed, &format!("strategy `{strategy}`, to judge by narrower boards,"))
    }

    /// The size of the job's own graph, if that is built already or takes no more than `work`.
    fn built(&mut self, kind: GraphKind, work: u64) -> Result<Option<GraphSize>> {
        if !matches!(self.builds.get(&(kind, None)), Some(Attempt::Done(..))) && self.job.has_graph(kind) {
            let size = measure(&*self.job.graph(kind, u64::MAX)?, kind, &self.job);
            self.builds.insert((kind, None), Attempt::Done(size, 0));
        }
        self.build(kind, None, work).within(u64::MAX)
    }

    /// Tries to build the job's graph, or that of its first `width` strips.
    fn build(&mut self, kind: GraphKind, width: Option<usize>, work: u64) -> &Attempt<GraphSize> {
        let earlier = self.builds.remove(&(kind, width)).unwrap_or(Attempt::Needs(0));
        let unit_seconds =
            if work as f64 > build::CACHED_WORK { build::SLOW_UNIT_SECONDS } else { build::UNIT_SECONDS };
        let topology = width.map_or_else(|| self.job.topology.clone(), |width| self.job.topology.narrowed(width));
        let slowdown = state_factor(&topology.sites_in_row());
        let attempt = self.retry(earlier, work, unit_seconds * slowdown as f64, |job, work| {
            let size = match width {
                None => measure(&*job.graph(kind, work)?, kind, job),
                Some(_) => measure(&job.build(kind, &topology, work)?, kind, job),
            };
            let done = size.build_work as u64;
            Ok((size, done))
        });
        self.builds.entry((kind, width)).or_insert(attempt)
    }

    /// Builds ever wider boards of the width's own parity, and extrapolates. The first two may each take `first_work`,
    /// and the others a share of the real build or of `rival_work`.
    fn trend(&mut self, kind: GraphKind, first_work: u64, rival_work: f64) -> Result<GraphSize> {
        let target = if self.job.topology.is_empty() { 0 } else { self.job.topology.strips() };
        // In space one strip more is already a whole line of cells.
        let (mut width, mut step) = if self.job.topology.board().is_flat() { (2 - target % 2, 2) } else { (1, 1) };
        let (mut narrow, mut work) = (Vec::new(), first_work);
        while width < target {
            match self.build(kind, Some(width), work).within(work) {
                Ok(Some(size)) => narrow.push(NarrowSize { width: width as f64, size }),
                // A rule may well be in error at a width that it was not written for.
                Err(error) if error.kind() == ErrorKind::BadInput => {}
                Err(error) if error.kind() != ErrorKind::TooLarge => return Err(error),
                _ => break,
            }
            if let [.., before, last] = &narrow[..] {
                let real_work = GraphSize::extrapolate(&narrow, target as f64).build_work.min(rival_work);
                work = if real_work > estimating::HOPELESS_WORK {
                    estimating::LAST_WORK / 8
                } else {
                    probe_work(real_work)
                };
                // Where the work hardly grows with the width, the boards are taken further apart.
                if last.size.build_work < 2.0 * before.size.build_work && width >= 8 {
                    step *= 2;
                }
                if GraphSize::extrapolate(&narrow, (width + step) as f64).build_work > work as f64 {
                    break;
                }
            }
            width += step;
        }
        if narrow.is_empty() {
            return Ok(GraphSize::floor(estimating::FIRST_WORK, kind, &self.job));
        }
        // One board gives no rate of growth, and a trend that the first try at the real graph has passed is wrong.
        let trend = GraphSize::extrapolate(&narrow, target as f64);
        let is_sound = narrow.len() > 1 && trend.build_work >= estimating::FIRST_WORK as f64;
        Ok(if is_sound || self.aim == Aim::FixSide { trend } else { trend.at_least(first_work) })
    }

    /// The building that would take as long as the best route.
    fn rival_work(&self) -> f64 {
        self.rival_seconds
            / if self.aim == Aim::FixSide { sampling::SIDE_UNIT_SECONDS } else { build::SLOW_UNIT_SECONDS }
    }

    /// The most that an estimate spends on the job's own board.
    fn last_work(&self) -> u64 {
        estimating::LAST_WORK / state_factor(&self.job.topology.sites_in_row())
    }
}

impl<T: Clone> Attempt<T> {
    /// What it gives for this much work; `None` if that is too little.
    fn within(&self, work: u64) -> Result<Option<T>> {
        match self {
            Self::Done(value, needed) if *needed <= work => Ok(Some(value.clone())),
            Self::Failed(error) => Err(error.clone()),
            _ => Ok(None),
        }
    }
}

/// What one board may take, to estimate a build of this much work.
fn probe_work(work: f64) -> u64 {
    ((work * estimating::PROBE_SHARE) as u64).clamp(estimating::FIRST_WORK, estimating::LAST_WORK)
}

fn measure(built: &BuiltGraph, kind: GraphKind, job: &Job) -> GraphSize {
    GraphSize::measure(&built.graph, built.partitions.as_ref(), kind, job)
}

/// How many times as long an edge takes to build at this width, since the states of a very wide board are long.
pub(super) fn state_factor(width: &Count) -> u64 {
    width.to_u64().unwrap_or(u64::MAX).div_ceil(build::STATE_COLUMNS).max(1)
}
