//! One route, as the planner knows it so far.

use super::cache::GraphKind;
use super::calibration::policy;
use super::estimate::Estimate;
use super::estimator::Estimator;
use super::job::Job;
use super::method::{Method, Proposal};
use super::trial::Trial;
use crate::error::{Error, ErrorKind, Result};
use crate::platform::MOST_SECONDS;

/// Whether a route can be taken.
#[derive(Debug, Clone)]
pub(super) enum Standing {
    /// It has not been asked, or has given up on its estimate. More work may tell.
    Unknown,
    Open,
    /// The strategy does not apply.
    Declined(Error),
    /// It is expected to pass a limit.
    TooLarge(Error),
    /// It was run, and met a limit.
    RanOut(Error),
}

/// One strategy on one variant of the job.
pub(super) struct Candidate<'a, T> {
    pub(super) method: &'a dyn Method<T>,
    /// The index of its variant in the plan.
    pub(super) variant: usize,
    pub(super) standing: Standing,
    pub(super) estimate: Option<Estimate>,
    /// An open route has a proposal, or else a trial.
    proposal: Option<Proposal<T>>,
    pub(super) trial: Option<Trial<T>>,
    /// Its share of the work that a guess may be given.
    chance: f64,
}

impl<'a, T> Candidate<'a, T> {
    pub(super) fn new(method: &'a dyn Method<T>, variant: usize, chance: f64, job: &Job) -> Self {
        let trial = method.trial(job);
        let mut candidate =
            Self { method, variant, standing: Standing::Unknown, estimate: None, proposal: None, trial, chance };
        candidate.follow_trial(job);
        candidate
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.standing, Standing::Open)
    }

    pub(super) fn has_run_out(&self) -> bool {
        matches!(self.standing, Standing::RanOut(_))
    }

    /// Why it cannot be taken, unless it is open.
    pub(super) fn obstacle(&self) -> Option<Error> {
        match &self.standing {
            Standing::Open => None,
            Standing::Unknown => Some(Error::giving_up()),
            Standing::Declined(error) | Standing::TooLarge(error) | Standing::RanOut(error) => Some(error.clone()),
        }
    }

    /// The factor by which its estimate is past the limits.
    pub(super) fn excess(&self, job: &Job) -> f64 {
        let excess = |estimate: Estimate| {
            (estimate.bytes / job.context.limits.memory() as f64).max(estimate.seconds / MOST_SECONDS)
        };
        self.estimate.filter(|_| matches!(self.standing, Standing::TooLarge(_))).map_or(f64::INFINITY, excess)
    }

    /// The time that it should still take, as the planner ranks it.
    pub(super) fn seconds(&self) -> f64 {
        let handicap = if self.is_guess() { policy::GUESS_FACTOR / self.share() } else { 1.0 };
        self.estimate.map_or(f64::INFINITY, |estimate| estimate.seconds_left() * handicap)
    }

    /// Whether nothing is known of it but that its graph has outgrown an attempt to build it.
    pub(super) fn is_guess(&self) -> bool {
        self.trial.is_none() && self.estimate.is_some_and(|estimate| estimate.is_floor)
    }

    /// Its share of the work that a guess may be given, which is less if it is unlikely to come off.
    pub(super) fn share(&self) -> f64 {
        self.chance * if self.graph() == Some(GraphKind::Rows) { policy::ROWS_SHARE } else { 1.0 }
    }

    /// The graph that its estimate rests on.
    pub(super) fn graph(&self) -> Option<GraphKind> {
        self.estimate?.graph
    }

    /// Whether its estimate rests on a graph that has not been built.
    pub(super) fn is_unconfirmed(&self) -> bool {
        !self.has_run_out() && self.estimate.is_some_and(|estimate| estimate.graph.is_some() && !estimate.exact)
    }

    /// Whether asking the strategy again, with a larger allowance, could change what is known of it.
    pub(super) fn is_unsettled(&self) -> bool {
        self.is_unconfirmed() || matches!(self.standing, Standing::Unknown)
    }

    /// Asks the strategy. If that gives up, what was known before stands.
    pub(super) fn assess(&mut self, job: &Job, estimator: &mut Estimator) -> Result<()> {
        match job.context.outside_peak(|| self.method.assess(job, estimator)) {
            Ok(proposal) => {
                self.judge(proposal.estimate, job);
                self.proposal = Some(proposal);
            }
            Err(reason) if reason.is_decline() => {
                let reason = format!("strategy `{}` does not apply: {reason}", self.method.name());
                (self.estimate, self.standing) = (None, Standing::Declined(Error::bad_input(reason)));
            }
            Err(error) if error.gave_up() => {}
            Err(error) if error.kind() == ErrorKind::TooLarge => {
                (self.estimate, self.standing) = (None, Standing::TooLarge(error))
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Takes its trial on for a moment, or until the rest would take more than `rival_seconds`.
    pub(super) fn advance(&mut self, job: &Job, estimator: &mut Estimator, rival_seconds: f64) -> Result<()> {
        let Some(trial) = &mut self.trial else { return Ok(()) };
        match trial.advance(job, estimator, rival_seconds) {
            Ok(()) => self.follow_trial(job),
            // Only a preview gives up, and then it has no work left.
            Err(error) if error.gave_up() => {
                estimator.spent_seconds += estimator.seconds_left().max(0.0) + policy::QUICK_SECONDS;
            }
            Err(error) if error.kind() == ErrorKind::TooLarge => self.fail(error),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn follow_trial(&mut self, job: &Job) {
        if let Some(trial) = &self.trial {
            self.judge(trial.estimate(), job);
        }
    }

    fn judge(&mut self, estimate: Estimate, job: &Job) {
        let name = format!("strategy `{}`", self.method.name());
        let verdict = job.context.outside_peak(|| estimate.check(&name, job, job.has_long_counts()));
        (self.estimate, self.standing) = (Some(estimate), verdict.map_or_else(Standing::TooLarge, |()| Standing::Open));
    }

    /// Does the job. The route must be open.
    pub(super) fn run(&mut self, job: &Job) -> Result<T> {
        match self.trial.take() {
            Some(trial) => trial.finish(job),
            None => (self.proposal.take().expect("the route is open").run)(job),
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        (self.standing, self.proposal) = (Standing::RanOut(error), None);
        self.trial.iter_mut().for_each(Trial::put_away);
    }
}
