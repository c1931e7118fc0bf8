//! Estimates a sweep by `frontier` by starting on it.
//!
//! Its states grow exponentially at first, so it soon shows, at little cost, that it would take at least so long.
//! That time is only a floor until the states stop growing.

use super::calibration::{build, estimating, frontier, threads};
use super::estimate::Estimate;
use super::estimator::Estimator;
use super::job::Job;
use crate::arith::Count;
use crate::error::Result;
use crate::lower::{Registers, TrackedGrades, has_long_lines};
use crate::model::CellRule;
use crate::operator::frontier::{FrontierSweep, JUDGED_FROM_BYTES, StepWeights, StepWork};
use crate::platform::show_number;
use crate::sweep::Probe;
use crate::topology::MOST_CELLS;

/// A sweep that the planner takes on a little at a time, on the way to a result of type `T`.
pub(crate) struct Trial<T> {
    sweep: Option<Box<FrontierSweep>>,
    places: usize,
    /// As of the last step. Both are kept when the sweep is put away.
    estimate: Estimate,
    steps_left: usize,
    /// The time of the steps that the sweep has taken.
    stepping_seconds: f64,
    /// The time of all the sweeps that were put away.
    lost_seconds: f64,
    /// If the route is not this sweep itself, it takes this many times as long, and the sweep's counts play no part.
    stands_in: Option<f64>,
    /// The work that its sweeps spend on the backbone, and whether more might rule out more.
    search_work: u64,
    may_search: bool,
    finish: FinishSweep<T>,
}

/// Does a job, from the sweep as far as it has come, or else from a new one with so much work on the backbone.
pub(super) type FinishSweep<T> = fn(&Job, Option<FrontierSweep>, u64) -> Result<T>;

impl<T> Trial<T> {
    /// `None` unless the job is about one board that [can be packed](packed_places).
    pub(super) fn new(job: &Job, stands_in: Option<f64>, finish: FinishSweep<T>) -> Option<Self> {
        let places = packed_places(job, job.length()).filter(|_| job.terms == 1)?;
        let seconds = build::START_SECONDS + places as f64 * (build::LAYOUT_SECONDS + frontier::STEP_SECONDS);
        let estimate = Estimate { known: false, is_floor: true, ..Estimate::new(1.0, 0.0, seconds, 0.0) };
        Some(Self {
            sweep: None,
            places,
            estimate,
            steps_left: places + 1,
            stepping_seconds: 0.0,
            lost_seconds: 0.0,
            stands_in,
            search_work: first_search_work(job),
            may_search: has_clues(job) && first_search_work(job) == 0,
            finish,
        })
    }

    /// The estimate of the route.
    pub(super) fn estimate(&self) -> Estimate {
        let scaled = |factor| Estimate { seconds: factor * self.estimate.seconds, seconds_done: 0.0, ..self.estimate };
        self.stands_in.map_or(self.estimate, scaled)
    }

    pub(super) fn steps_left(&self) -> usize {
        self.steps_left
    }

    /// Whether going on with the sweep is of any use, if the quickest other route takes so long.
    pub(super) fn should_go_on(&self, rival_seconds: f64) -> bool {
        self.steps_left > 0 && (self.stands_in.is_none() || self.may_search || rival_seconds.is_finite())
    }

    /// The time that the sweep has taken, or will have taken as soon as it starts.
    pub(super) fn seconds_committed(&self) -> f64 {
        self.estimate.seconds_done.max(self.places as f64 * build::LAYOUT_SECONDS)
    }

    pub(super) fn is_small(&self) -> bool {
        self.estimate.bytes <= frontier::WAITING_BYTES
    }

    /// Drops the layer. If the sweep is wanted again, it starts over.
    pub(super) fn put_away(&mut self) {
        self.lost_seconds += self.estimate.seconds_done;
        (self.sweep, self.steps_left) = (None, self.places + 1);
        (self.stepping_seconds, self.estimate.seconds_done) = (0.0, 0.0);
    }

    /// Gives way to another route that needs memory. To one that `is_long_shot`, it does so only if memory is short.
    pub(super) fn make_room(&mut self, is_long_shot: bool, job: &Job) {
        let is_short = !job.fits(self.estimate.bytes / frontier::WAITING_SHARE);
        if self.sweep.is_some() && (is_short || !(self.is_small() || is_long_shot)) {
            self.put_away();
        }
    }

    /// Takes at least one step, and stops early once the rest of the route would take more than `rival_seconds`.
    pub(super) fn advance(&mut self, job: &Job, estimator: &mut Estimator, rival_seconds: f64) -> Result<()> {
        self.search_if_due(estimator)?;
        self.refuse_if_hopeless(job, estimator)?;
        let layout = self.places as f64 * build::LAYOUT_SECONDS;
        let (mut sweep, started, known_seconds) = match self.sweep.take() {
            Some(sweep) => (sweep, self.estimate.seconds_done - layout, 0.0),
            None => {
                estimator.spent_seconds += layout;
                (self.start(estimator, self.search_work)?, 0.0, self.estimate.seconds)
            }
        };
        while !sweep.is_finished() {
            let step = sweep.step()?;
            self.stepping_seconds += step_seconds(&sweep, step, job);
            let (spent, left) = (self.seconds_spent(&sweep), seconds_left(&sweep, job));
            // A sweep that starts over first comes back to where it was.
            let is_turn_over = spent > started + frontier::TURN_SECONDS && spent + left > known_seconds / 2.0;
            let is_beaten = left * self.stands_in.unwrap_or(1.0) > rival_seconds;
            // Trials that keep putting each other away get further each time, so they cannot do that for ever.
            let may_stop = spent >= self.lost_seconds / 2.0;
            if (may_stop && (is_turn_over || is_beaten)) || spent - started > estimator.seconds_left() {
                break;
            }
        }
        let (spent, known) = (self.seconds_spent(&sweep), sweep.is_steady());
        estimator.spent_seconds += spent - started;
        // While the states grow, what is left is taken to be no less than what is done.
        let left = seconds_left(&sweep, job).max(if known { 0.0 } else { spent });
        let figures = Estimate::new(sweep.states(), 0.0, layout + spent + left, sweep.bytes());
        self.estimate =
            Estimate { exact: sweep.is_finished(), known, is_floor: !known, seconds_done: layout + spent, ..figures };
        (self.steps_left, self.sweep) = (sweep.steps_left(), Some(sweep));
        Ok(())
    }

    pub(super) fn finish(self, job: &Job) -> Result<T> {
        (self.finish)(job, self.sweep.map(|sweep| *sweep), self.search_work)
    }

    fn start(&self, estimator: &mut Estimator, search_work: u64) -> Result<Box<FrontierSweep>> {
        let has_counts = self.stands_in.is_none();
        let start = |job: &Job, work| Ok((Box::new(start_sweep(job, has_counts, work, search_work)?), 0));
        Ok(estimator.spend(u64::MAX, frontier::COMPILING_SECONDS, start)?.0)
    }

    /// Spends a share of the time that the sweep still needs on the backbone, whenever that share has grown several times
    /// over. The sweep starts again if more values are ruled out.
    fn search_if_due(&mut self, estimator: &mut Estimator) -> Result<()> {
        let Some(known) = self.sweep.as_ref().filter(|_| self.may_search).map(|sweep| sweep.registers().backbone)
        else {
            return Ok(());
        };
        let seconds = (frontier::SEARCH_SHARE * self.estimate().seconds_left()).min(estimator.seconds_left());
        let work = (seconds / frontier::DECISION_SECONDS) as u64;
        let is_early = self.estimate.seconds_done < self.estimate().seconds_left() || self.estimate.is_floor;
        if !is_early || work < (frontier::SEARCH_FACTOR * self.search_work).max(frontier::LEAST_SEARCH_WORK) {
            return Ok(());
        }
        self.search_work = work.min(frontier::MOST_SEARCH_WORK);
        let sweep = self.start(estimator, self.search_work)?;
        let found = sweep.registers().backbone;
        self.may_search = !found.is_complete && self.search_work < frontier::MOST_SEARCH_WORK;
        estimator.spent_seconds +=
            if found.is_complete { 0.0 } else { self.search_work as f64 * frontier::DECISION_SECONDS };
        if found.ruled_out > known.ruled_out {
            self.put_away();
            (self.sweep, self.lost_seconds) = (Some(sweep), 0.0);
            self.estimate.seconds_done = self.places as f64 * build::LAYOUT_SECONDS;
        }
        Ok(())
    }

    fn seconds_spent(&self, sweep: &FrontierSweep) -> f64 {
        let registers = sweep.registers();
        let assembling = registers.assembled as f64 * frontier::ASSEMBLY_SECONDS;
        self.stepping_seconds + assembling + registers.effort() as f64 * frontier::COMPILING_SECONDS
    }

    /// A sweep sees its own growth only as far as the end of its row, so one that keeps growing asks the estimator.
    fn refuse_if_hopeless(&self, job: &Job, estimator: &mut Estimator) -> Result<()> {
        if !self.estimate.is_floor || self.estimate.seconds_done < frontier::COUNTED_FROM_SECONDS || estimator.is_forced
        {
            return Ok(());
        }
        // Its states are much the same as those that are ranked, unless clues or a small grade rule many out.
        if job.topology.is_uniform()
            && job.goal.axes.is_empty()
            && let Ok(reachable) = estimator.reachable_states()
        {
            let states = reachable.borrow().states() as f64;
            let needed = states * frontier::PACKED_STATE_BYTES;
            if !job.fits(needed / estimating::DOUBT_FACTOR) {
                job.context.require(needed, &format!("strategy `frontier`, with {} states,", show_number(states)))?;
            }
        }
        if self.estimate.bytes >= JUDGED_FROM_BYTES {
            estimator.refuse_by_trend("frontier", frontier::PACKED_STATE_BYTES)?;
        }
        Ok(())
    }
}

fn step_seconds(sweep: &FrontierSweep, StepWork { records, words, is_shared }: StepWork, job: &Job) -> f64 {
    let plugs = if sweep.registers().has_plugs() { frontier::PLUGS_SECONDS } else { 0.0 };
    let helpers = if is_shared { job.planned_threads() - 1 } else { 0 };
    let record = frontier::RECORD_SECONDS + plugs + frontier::WORD_SECONDS * (words - 2.0);
    frontier::STEP_SECONDS + records * record / (1.0 + threads::FRONTIER_SHARE * helpers as f64)
}

/// The time of the rest of a sweep, if its states grow no further.
fn seconds_left(sweep: &FrontierSweep, job: &Job) -> f64 {
    sweep.steps_left() as f64 * step_seconds(sweep, sweep.typical_step(), job)
}

/// The places of the job's board at this length, if its states can be packed: the rule must have a form in cells,
/// the board must be small enough to lay out, and its lines must be short.
pub(super) fn packed_places(job: &Job, length: &Count) -> Option<usize> {
    let places = (&job.topology.sites_in_row() * length).to_usize().filter(|&places| places <= MOST_CELLS)?;
    let has_short_lines =
        |rule: &CellRule| rule.lines.is_empty() || !has_long_lines(rule, &job.topology.with_length(length.clone()));
    (job.topology.columns().is_ok() && job.cell_rule().is_some_and(has_short_lines)).then_some(places)
}

/// Whether the board may be a puzzle: it is small, its rule has no tiles, and it has a map, data or a pattern for each line.
fn has_clues(job: &Job) -> bool {
    let has_lists = |rule: &CellRule| rule.lines.iter().any(|line| line.list.is_some());
    let rule =
        job.cell_rule().filter(|rule| rule.tiles.is_empty() && job.topology.places() <= frontier::MOST_SEARCHED.into());
    rule.is_some_and(|rule| !job.topology.is_uniform() || has_lists(rule))
}

/// The work on the backbone before the first step. A checkpoint's states must mean the same in every run, so a sweep that keeps
/// one does all the work at once.
pub(super) fn first_search_work(job: &Job) -> u64 {
    if job.context.journal.is_some() && has_clues(job) { frontier::MOST_SEARCH_WORK } else { 0 }
}

/// The job's grades, as a sweep that keeps them in its states must know them.
pub(super) fn wanted(job: &Job) -> TrackedGrades {
    let grades = job.goal.grades();
    let range = |&grade: &usize| match job.goal.probe {
        Probe::Points(_) => Some((i64::MIN, i64::MAX)),
        _ => job.goal.axes.iter().find(|axis| axis.grade == grade).map(|axis| (axis.least, axis.most)),
    };
    let score = job.goal.optimum.map(|best| (grades.partition_point(|&grade| grade < best.grade), best.sign));
    let weighted = job.goal.weights.iter().map(|(weighted, _)| grades.partition_point(|grade| grade < weighted));
    TrackedGrades { ranges: grades.iter().map(range).collect(), score, weighted: weighted.collect(), grades }
}

/// Tells a sweep from the others of its question, in a checkpoint. The text is part of the format.
pub(super) fn sweep_name(job: &Job) -> String {
    format!("{} {} {}{}", job.topology.direction(), job.width(), job.length(), job.topology.order_in_words())
}

/// The job must have [`packed_places`]. The sweep gives up once compiling the rule has taken `work`.
/// Unless it `has_counts`, it only meets the states.
pub(super) fn start_sweep(job: &Job, has_counts: bool, work: u64, search_work: u64) -> Result<FrontierSweep> {
    let (rule, wanted) = (job.rule.cell_rule().expect("the rule has cells"), wanted(job));
    let registers = Registers::new(rule, &job.topology, &wanted, job.context, work, search_work)?;
    let (weights, modulus) =
        if has_counts { (StepWeights::of(&job.goal), job.modulus()) } else { (StepWeights::default(), Some(1)) };
    FrontierSweep::new(registers, wanted, weights, modulus, &sweep_name(job), job.context)
}
