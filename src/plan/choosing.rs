//! Finds the quickest of a plan's routes.
//!
//! The planner repeats one of three moves, until the quickest route has nothing left to find out:
//!
//! - It *weighs* the strategies: each may spend a share of the time of the best route so far on its estimate.
//! - It *advances* the [`Trial`], if that looks quickest. As the trial shows itself slower, the others are weighed again.
//! - It *confirms* a route whose estimate is extrapolated, by building its graph for a few times as long as that should take.
//!
//! So a wrong estimate costs a bounded share of the run, as in an algorithm portfolio with doubling budgets
//! (Luby, Sinclair and Zuckerman, "Optimal speedup of Las Vegas algorithms", 1993).

use itertools::Itertools;

use super::calibration::{estimating, policy};
use super::candidate::{Candidate, Standing};
use super::estimator::{Aim, Estimator};
use super::job::Job;
use super::planner::{JobVariant, Plan};
use super::trial::Trial;
use crate::error::{Error, ErrorKind, Result};

impl<'a, T> Plan<'a, T> {
    /// Works until it is clear which route to take, and returns that, if there is one.
    pub(super) fn settle(&mut self) -> Result<Option<usize>> {
        if self.rival_seconds == 0.0 {
            self.weigh(if self.leading_trial().is_some() { policy::FIRST_RIVAL_SECONDS } else { f64::INFINITY })?;
        }
        while self.seconds_left() > 0.0 {
            let open = self.open().into_iter().map(|index| (index, &self.candidates[index])).collect_vec();
            let Some(&(best, leader)) = open.first() else {
                match self.most_hopeful() {
                    _ if self.rival_seconds.is_finite() => self.weigh(f64::INFINITY)?,
                    Some(hopeful) => self.confirm(hopeful)?,
                    None => return Ok(None),
                }
                continue;
            };
            let quickest_other = open.iter().find(|(_, other)| other.trial.is_none());
            let other_seconds = quickest_other.map_or(f64::INFINITY, |(_, other)| other.seconds());
            match &leader.trial {
                _ if self.is_due_for_weighing(leader) => self.weigh(leader.seconds())?,
                Some(trial) if trial.should_go_on(other_seconds) => self.advance(best, other_seconds)?,
                _ if leader.is_unconfirmed() => self.confirm(best)?,
                _ => return Ok(Some(best)),
            }
        }
        Ok(self.open().first().copied())
    }

    /// Whether the best route has become so much slower that the others deserve a closer look.
    fn is_due_for_weighing(&self, leader: &Candidate<T>) -> bool {
        let Some(trial) = &leader.trial else {
            return leader.seconds() > policy::ROUTE_SLOWDOWN_FACTOR * self.rival_seconds;
        };
        // The trial is the cheaper way to learn more, until it has cost as much as the last weighing.
        leader.seconds() > policy::TRIAL_SLOWDOWN_FACTOR * self.rival_seconds
            && trial.seconds_committed() > policy::ASKING_SHARE * self.rival_seconds
    }

    /// Asks each strategy that more work could tell more about, as if the best route took `rival_seconds`.
    pub(super) fn weigh(&mut self, rival_seconds: f64) -> Result<()> {
        let (has_trial, is_hurried) = (self.leading_trial().is_some(), self.aim == Aim::Choose);
        let may_wait = is_hurried && has_trial && self.rival_seconds == 0.0 && rival_seconds.is_finite();
        self.rival_seconds = rival_seconds;
        // `spent_at_route` is the work that had been spent when the first route was found.
        let (mut best_seconds, mut spent_at_route, mut misses) = (f64::INFINITY, f64::INFINITY, 0);
        for index in 0..self.candidates.len() {
            let allowance = rival_seconds.min(best_seconds) * self.variant(index).share;
            let is_quick = allowance < policy::QUICK_SECONDS && (has_trial || best_seconds.is_finite());
            if is_hurried && (is_quick || self.spent_seconds() - spent_at_route > policy::WEIGHING_SHARE * best_seconds)
            {
                break;
            }
            if may_wait && misses == policy::FIRST_MISSES && best_seconds.is_infinite() {
                self.rival_seconds = rival_seconds * policy::ASKING_SHARE;
                break;
            }
            let is_yielding = is_hurried && self.is_yielding(index);
            let (candidate, job, estimator) = self.route(index);
            let is_long_shot = is_hopeless(job) && !estimator.is_forced;
            estimator.rival_seconds = if is_long_shot { allowance.min(policy::LAST_CHANCE_SECONDS) } else { allowance };
            if candidate.is_unsettled() && !is_yielding {
                candidate.assess(job, estimator)?;
                misses += usize::from(candidate.is_guess() || matches!(candidate.standing, Standing::Unknown));
            }
            if candidate.is_open() && candidate.trial.is_none() && !candidate.is_guess() {
                best_seconds = best_seconds.min(candidate.seconds());
                spent_at_route = spent_at_route.min(self.spent_seconds());
            }
        }
        Ok(())
    }

    /// Whether a route's strategy yields to another that is open.
    fn is_yielding(&self, index: usize) -> bool {
        let Candidate { method, variant, .. } = self.candidates[index];
        let Some(name) = method.yields_to(&self.variants[variant].job) else { return false };
        self.candidates.iter().any(|other| other.variant == variant && other.is_open() && other.method.name() == name)
    }

    /// A route with its job, and with an estimator that may spend all the work that is left.
    fn route(&mut self, index: usize) -> (&mut Candidate<'a, T>, &Job<'a>, &mut Estimator<'a>) {
        let (seconds_left, candidate) = (self.seconds_left(), &mut self.candidates[index]);
        let JobVariant { job, estimator, .. } = &mut self.variants[candidate.variant];
        estimator.set_seconds_left(seconds_left);
        (candidate, job, estimator)
    }

    pub(super) fn advance(&mut self, index: usize, rival_seconds: f64) -> Result<()> {
        self.make_room(index, self.candidates[index].trial.as_ref().is_some_and(Trial::is_small));
        let (candidate, job, estimator) = self.route(index);
        candidate.advance(job, estimator, rival_seconds)
    }

    /// Has the other trials give way to a route that needs memory.
    fn make_room(&mut self, index: usize, is_long_shot: bool) {
        let others = self.candidates.iter_mut().enumerate().filter(|&(other, _)| other != index);
        let job = &self.variants[0].job;
        others.flat_map(|(_, other)| &mut other.trial).for_each(|trial| trial.make_room(is_long_shot, job));
    }

    /// Builds the graph of a route, for a few times as long as that should take, and asks again the strategies that use it.
    fn confirm(&mut self, index: usize) -> Result<()> {
        let chosen = &self.candidates[index];
        let (variant, before, is_guess) = (chosen.variant, chosen.estimate, chosen.is_guess());
        let Some(kind) = chosen.graph() else { return Ok(()) };
        let uses_it = |other: &Candidate<T>| other.variant == variant && other.graph() == Some(kind);
        let mut others = self.open().into_iter().map(|other| &self.candidates[other]);
        let next_seconds =
            others.find(|other| !uses_it(other) && !other.is_guess()).map_or(f64::INFINITY, Candidate::seconds);
        let share = if is_guess { chosen.share() } else { 1.0 };
        let last_chance = self.end_of_trials(index).filter(|_| is_guess && next_seconds.is_infinite());
        self.make_room(index, is_guess);
        let (_, job, estimator) = self.route(index);
        let expected = estimator.size(kind).map_or(0.0, |size| size.build_seconds());
        let seconds = match last_chance {
            Some(_) if is_hopeless(job) => share * policy::HOPELESS_SECONDS,
            Some(_) => share * policy::LAST_CHANCE_SECONDS,
            None => (policy::OVERRUN_FACTOR * expected).max(share * policy::GUESS_SHARE * next_seconds),
        };
        match estimator.confirm(kind, seconds) {
            Err(error) if error.kind() != ErrorKind::TooLarge => return Err(error),
            _ => {}
        }
        let has_work_left = self.seconds_left() > 0.0;
        for other in 0..self.candidates.len() {
            let (other, job, estimator) = self.route(other);
            if uses_it(other) && other.is_unconfirmed() {
                other.assess(job, estimator)?;
            }
            if let Some(error) = last_chance.as_ref().filter(|_| has_work_left && uses_it(other) && other.is_guess()) {
                other.fail(error.clone());
            }
        }
        // A strategy from outside the crate may give the same figures again. It is then taken at its word.
        if has_work_left && self.candidates[index].estimate == before {
            self.candidates[index].estimate.iter_mut().for_each(|estimate| estimate.graph = None);
        }
        Ok(())
    }

    /// The indices of the open routes, the one to take first. Of the trials, only the leading one is ranked.
    pub(super) fn open(&self) -> Vec<usize> {
        let is_outrun = self
            .candidates
            .iter()
            .any(|other| other.is_open() && other.estimate.is_some_and(|estimate| estimate.outruns_trials));
        let leader = self.leading_trial().filter(|_| !is_outrun);
        let seconds = |index: usize| {
            let candidate = &self.candidates[index];
            // On a hopeless graph a guess would be built for a share of the trial's time, which is beyond all bounds.
            let waits = match candidate.trial {
                Some(_) => leader != Some(index),
                None => leader.is_some() && candidate.is_guess() && is_hopeless(&self.variant(index).job),
            };
            if waits { f64::INFINITY } else { candidate.seconds() }
        };
        let open = self.candidates.iter().positions(Candidate::is_open);
        open.sorted_by(|&a, &b| seconds(a).total_cmp(&seconds(b))).collect()
    }

    /// The trial to go on with. One along a longer side must look far quicker, and either be further on or have cost little.
    fn leading_trial(&self) -> Option<usize> {
        let open = self.candidates.iter().enumerate().filter(|(_, candidate)| candidate.is_open());
        let mut trials = open.filter_map(|(index, candidate)| Some((index, candidate.trial.as_ref()?)));
        let (first, short) = trials.next()?;
        let better = trials.find(|(_, long)| {
            let is_cheap = long.seconds_committed() < policy::SECOND_TRIAL_SHARE * short.estimate().seconds;
            let is_quicker =
                policy::SECOND_TRIAL_FACTOR * long.estimate().seconds_left() < short.estimate().seconds_left();
            is_quicker && (is_cheap || long.steps_left() < short.steps_left())
        });
        Some(better.map_or(first, |(index, _)| index))
    }

    fn failed_trial(&self) -> Option<&Candidate<'a, T>> {
        self.candidates.iter().find(|candidate| candidate.trial.is_some() && candidate.has_run_out())
    }

    /// Why the trials ran out, if they have, and a route's graph would have about as many states as they had.
    /// It has fewer if they kept grades in their states, or met the same states in very many rows, or if it merges values.
    fn end_of_trials(&self, index: usize) -> Option<Error> {
        let job = &self.variant(index).job;
        let may_settle = !job.topology.is_graph() && job.longest().0.to_f64().value() >= policy::SETTLING_ROWS;
        let is_alike = is_hopeless(job) || (job.goal.axes.is_empty() && !may_settle);
        self.failed_trial().filter(|_| is_alike && !job.has_alike_values())?.obstacle()
    }

    /// The route that only an extrapolation rules out, and least clearly. A stored graph takes far more memory for
    /// each state than a trial does, so there is less hope once a trial has run out.
    pub(super) fn most_hopeful(&self) -> Option<usize> {
        let doubt = if self.failed_trial().is_some() { policy::LAST_DOUBT_FACTOR } else { estimating::DOUBT_FACTOR };
        let excess = |index: usize| self.candidates[index].excess(&self.variant(index).job);
        let trends = self.candidates.iter().positions(|candidate| candidate.is_unconfirmed() && !candidate.is_guess());
        trends.filter(|&index| excess(index) < doubt).min_by(|&a, &b| excess(a).total_cmp(&excess(b)))
    }
}

/// Whether the board is a graph with so wide a frontier that no route is likely to fit if a trial does not.
fn is_hopeless(job: &Job) -> bool {
    job.topology.is_graph() && job.topology.frontier_width() > policy::HOPELESS_VERTICES.into()
}
