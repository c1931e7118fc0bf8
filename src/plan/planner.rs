//! Chooses the strategy and the direction, and goes on to the next route when one runs out.
//!
//! The planner repeats one of three moves, until the quickest route has nothing left to find out:
//!
//! - It *weighs* the strategies: each may spend a share of the time of the best route so far on its estimate.
//! - It *advances* the [`Trial`], if that looks quickest. As the trial shows itself slower, the others are weighed again.
//! - It *confirms* a route whose estimate is extrapolated, by building its graph for a few times as long as that should take.
//!
//! So a wrong estimate costs a bounded share of the run, as in an algorithm portfolio with doubling budgets
//! (Luby, Sinclair and Zuckerman, "Optimal speedup of Las Vegas algorithms", 1993).

use std::sync::Arc;

use itertools::Itertools;

use super::as_graph::as_graph;
use super::calibration::{estimating, policy};
use super::candidate::{Candidate, Standing};
use super::estimate::Estimate;
use super::estimator::{Aim, Estimator};
use super::job::Job;
use super::method::{Method, Terms};
use super::ranges::{add_up, list_ranges};
use super::sums_as_grades::SumsAsGrades;
use super::trial::Trial;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::topology::Direction;

/// One way to put the job to the strategies: a direction, with sums in the states or as grades; or as a graph.
pub(super) struct JobVariant<'a> {
    pub(super) job: Job<'a>,
    pub(super) estimator: Estimator<'a>,
    /// Its share of the work on estimates.
    share: f64,
    /// How to read its answer, if its sums are grades.
    pub(super) sums_as_grades: Option<Arc<SumsAsGrades>>,
    /// Whether a lattice is swept as the graph of its links.
    pub(super) is_as_graph: bool,
}

/// The routes to a result of type `T`, and what is known of them.
pub(crate) struct Plan<'a, T = Terms> {
    pub(super) variants: Vec<JobVariant<'a>>,
    pub(super) candidates: Vec<Candidate<'a, T>>,
    aim: Aim,
    /// The number of grades that the variants list only so that a range of them can be added up.
    ranges: usize,
    /// The time of the best route when the strategies were last weighed, or 0 before that.
    rival_seconds: f64,
    /// Planning ends once its work is reckoned to have taken this long, whatever is known by then.
    most_seconds: f64,
}

/// What a plan came to.
pub(crate) struct Finished {
    pub(crate) strategy: String,
    pub(crate) is_turned: bool,
    pub(crate) terms: Terms,
}

impl<'a> Plan<'a> {
    /// The routes of a job, with nothing estimated yet.
    pub(crate) fn new(job: &Job<'a>, methods: &'a [Arc<dyn Method>]) -> Self {
        Self::of_all_variants(job, methods, Aim::Choose)
    }

    /// The one route that a checkpoint names, if it is open.
    pub(crate) fn resuming(
        job: &Job<'a>,
        methods: &'a [Arc<dyn Method>],
        name: &str,
        direction: Direction,
    ) -> Result<Option<Self>> {
        let mut plan = Self::of_all_variants(job, methods, Aim::Explain);
        plan.candidates.retain(|candidate| {
            let variant = &plan.variants[candidate.variant];
            variant.route_name(candidate.method) == name && variant.job.topology.direction() == direction
        });
        Ok(plan.settle()?.map(|_| plan))
    }

    /// Whether a fresh start would be far quicker than the route of a [resumed](Self::resuming) plan. However far that
    /// route has come, a fresh start then costs little beside it.
    pub(crate) fn is_outclassed(&self, job: &Job, methods: &[Arc<dyn Method>]) -> Result<bool> {
        let allowance = self.best_estimate().map_or(0.0, |own| own.seconds) / policy::RESTART_FACTOR;
        // The trials of a preview must save nothing.
        let context = Context { journal: None, ..job.context.clone() };
        let job = job.in_context(&context);
        let mut fresh = Plan { most_seconds: allowance.min(policy::PREVIEW_SECONDS), ..Plan::new(&job, methods) };
        fresh.settle()?;
        Ok(fresh.best_estimate().is_some_and(|other| !other.is_floor && other.seconds < allowance))
    }

    fn best_estimate(&self) -> Option<Estimate> {
        self.candidates[*self.open().first()?].estimate
    }

    /// The routes of a job, weighed as a run would weigh them, but only for a fixed amount of work.
    pub(crate) fn preview(job: &Job<'a>, methods: &'a [Arc<dyn Method>]) -> Result<Self> {
        let mut plan = Self { most_seconds: policy::PREVIEW_SECONDS, ..Self::new(job, methods) };
        plan.settle().map(|_| plan)
    }

    /// What a job should take, as far as that is found in so many seconds, and the time that was spent on it.
    pub(super) fn estimate_within(
        job: &Job,
        methods: &[Arc<dyn Method>],
        seconds: f64,
    ) -> Result<(Option<Estimate>, f64)> {
        // A benchmark is not to take what the trials build for the job's own operator.
        let context = Context { statistics: None, progress: None, ..job.context.clone() };
        let job = job.in_context(&context);
        let mut plan = Plan { most_seconds: seconds, ..Plan::new(&job, methods) };
        match plan.settle()? {
            None if plan.seconds_left() > 0.0 => Err(plan.refusal()),
            _ => Ok((plan.likeliest().first().and_then(|&best| plan.candidates[best].estimate), plan.spent_seconds())),
        }
    }

    /// As [`Self::preview`], with a figure for every route that it has work enough for.
    pub(crate) fn full_preview(job: &Job<'a>, methods: &'a [Arc<dyn Method>]) -> Result<Self> {
        let mut plan =
            Self { most_seconds: policy::PREVIEW_SECONDS, ..Self::of_all_variants(job, methods, Aim::Explain) };
        plan.settle()?;
        let is_young =
            |trial: &Trial<_>| trial.steps_left() > 0 && trial.seconds_committed() < policy::FIRST_RIVAL_SECONDS;
        for index in 0..plan.candidates.len() {
            while plan.candidates[index].is_open()
                && plan.candidates[index].trial.as_ref().is_some_and(is_young)
                && plan.seconds_left() > 0.0
            {
                plan.advance(index, f64::INFINITY)?;
            }
        }
        Ok(plan)
    }

    /// Every direction is open if the job has one term and its rule can be turned. The narrower rows come first.
    fn of_all_variants(job: &Job<'a>, methods: &'a [Arc<dyn Method>], aim: Aim) -> Self {
        let (job, ranges) = list_ranges(job);
        let mut jobs = vec![job.clone()];
        if job.terms == 1 {
            jobs = job.directions().into_iter().map(|topology| job.on(topology)).collect();
            // In space a ring is too costly to be tried first for its width alone.
            jobs.sort_by_key(|job| {
                if job.topology.board().is_flat() && !job.topology.is_divided() {
                    job.width().clone()
                } else {
                    job.topology.frontier_width()
                }
            });
        }
        let (mut plan, sums_as_grades) = (Self { ranges, ..Self::empty(aim) }, SumsAsGrades::of(&job).map(Arc::new));
        for (job, share) in jobs.into_iter().zip([1.0, policy::LONG_SIDE_SHARE, policy::LONG_SIDE_SHARE]) {
            if let Some(restated) = &sums_as_grades {
                plan.add(restated.job(&job), methods, share, Some(restated.clone()));
            }
            plan.add(job, methods, share, None);
        }
        plan.add_graph_trial(&job, methods);
        plan
    }

    /// Adds a trial on the graph of a small lattice, which goes before the other trials. Its rows do not repeat, so no
    /// other route would gain by it.
    fn add_graph_trial(&mut self, job: &Job<'a>, methods: &'a [Arc<dyn Method>]) {
        let Some(first) = self.candidates.iter().position(|candidate| candidate.trial.is_some()) else { return };
        let Some(graph) = as_graph(job) else { return };
        let (variant, known) = (self.variants.len(), self.candidates.len());
        self.add(graph, methods, 1.0, None);
        self.variants[variant].is_as_graph = true;
        let trials = self.candidates.split_off(known).into_iter().filter(|candidate| candidate.trial.is_some());
        self.candidates.splice(first..first, trials);
    }

    /// Takes the quickest route, and then the next if that meets a limit.
    pub(crate) fn run(&mut self) -> Result<Finished> {
        let (index, mut terms) = self.run_routes()?;
        let (candidate, variant) = (&self.candidates[index], self.variant(index));
        if let Some(restated) = &variant.sums_as_grades {
            terms = terms.into_iter().map(|entries| restated.entries(entries, &variant.job)).try_collect()?;
        }
        let arithmetic = (variant.job.goal.optimum, variant.job.modulus);
        let added = terms.into_iter().map(|entries| add_up(entries, self.ranges, arithmetic, |_| Ok(true)));
        let (terms, is_turned) = (added.try_collect()?, variant.job.topology.is_turned());
        Ok(Finished { strategy: candidate.method.name().to_owned(), is_turned, terms })
    }

    /// Why no route applies, if none does.
    pub(crate) fn decline(&mut self) -> Result<Option<Error>> {
        self.weigh(policy::FIRST_RIVAL_SECONDS)?;
        if self.open().is_empty() {
            // A strategy that has given up may yet decline.
            self.weigh(f64::INFINITY)?;
        }
        Ok(self.open().is_empty().then(|| self.refusal()).filter(|refusal| refusal.kind() == ErrorKind::BadInput))
    }

    /// The strategy of the route that would be taken.
    pub(crate) fn strategy(&self) -> Option<&str> {
        self.open().first().map(|&best| self.candidates[best].method.name())
    }

    /// What the quickest route is first expected to take, or the refusal.
    pub(crate) fn seconds(&mut self) -> Result<f64> {
        self.weigh(f64::INFINITY)?;
        let best = self.open().first().copied().or_else(|| self.most_hopeful());
        let estimate = best.and_then(|best| self.candidates[best].estimate);
        estimate.map(|estimate| estimate.seconds).ok_or_else(|| self.refusal())
    }
}

impl<'a, T> Plan<'a, T> {
    /// Does a job just as it is put, by the quickest of some methods.
    pub(super) fn run_as_put(job: &Job<'a>, methods: &'a [Arc<dyn Method<T>>]) -> Result<T> {
        let mut plan = Self::empty(Aim::Choose);
        plan.add(job.clone(), methods, 1.0, None);
        Ok(plan.run_routes()?.1)
    }

    /// What the quickest of some methods is first expected to take on a job just as it is put, if any is open.
    pub(super) fn seconds_as_put(
        job: &Job<'a>,
        methods: &'a [Arc<dyn Method<T>>],
        rival_seconds: f64,
    ) -> Result<Option<f64>> {
        let mut plan = Self::empty(Aim::Choose);
        plan.add(job.clone(), methods, 1.0, None);
        plan.weigh(rival_seconds)?;
        Ok(plan.open().first().map(|&best| plan.candidates[best].seconds()))
    }

    fn empty(aim: Aim) -> Self {
        let (variants, candidates) = Default::default();
        Self { variants, candidates, aim, ranges: 0, rival_seconds: 0.0, most_seconds: f64::INFINITY }
    }

    /// Adds a variant, and a route on it for each method.
    fn add(
        &mut self,
        job: Job<'a>,
        methods: &'a [Arc<dyn Method<T>>],
        share: f64,
        sums_as_grades: Option<Arc<SumsAsGrades>>,
    ) {
        let mut estimator = Estimator::new(&job, self.aim);
        estimator.is_forced = methods.len() == 1;
        let chance = share * if estimator.is_forced { 1.0 } else { chance_of_graph(&job) };
        // Of those that go first, one that sweeps other boards is the first, since its estimate bounds the work on the rest.
        let turn =
            |method: &&Arc<dyn Method<T>>| if method.goes_first(&job) { u8::from(method.has_direction()) } else { 2 };
        let in_order = methods.iter().filter(|method| method.has_direction() || share == 1.0).sorted_by_key(turn);
        let routes = in_order.map(|method| Candidate::new(&**method, self.variants.len(), chance, &job));
        // A trial keeps grades in its states too, so it gains nothing when sums become grades.
        self.candidates.extend(routes.filter(|route| route.trial.is_none() || sums_as_grades.is_none()));
        self.variants.push(JobVariant { job, estimator, share, sums_as_grades, is_as_graph: false });
    }

    /// The variant of a route.
    pub(super) fn variant(&self, index: usize) -> &JobVariant<'a> {
        &self.variants[self.candidates[index].variant]
    }

    fn spent_seconds(&self) -> f64 {
        self.variants.iter().map(|variant| variant.estimator.spent_seconds).sum()
    }

    fn seconds_left(&self) -> f64 {
        self.most_seconds - self.spent_seconds()
    }

    /// A route with its job, and with an estimator that may spend all the work that is left.
    fn route(&mut self, index: usize) -> (&mut Candidate<'a, T>, &Job<'a>, &mut Estimator<'a>) {
        let (seconds_left, candidate) = (self.seconds_left(), &mut self.candidates[index]);
        let JobVariant { job, estimator, .. } = &mut self.variants[candidate.variant];
        estimator.set_seconds_left(seconds_left);
        (candidate, job, estimator)
    }

    /// Runs routes until one finishes. Returns its index and its result.
    fn run_routes(&mut self) -> Result<(usize, T)> {
        loop {
            let best = self.settle()?.ok_or_else(|| self.refusal())?;
            let others = self.candidates.iter_mut().enumerate().filter(|&(index, _)| index != best);
            others.flat_map(|(_, other)| &mut other.trial).for_each(Trial::put_away);
            let candidate = &mut self.candidates[best];
            let variant @ JobVariant { job, .. } = &self.variants[candidate.variant];
            if let Some(journal) = job.context.journal.as_ref().filter(|_| candidate.trial.is_none()) {
                let memory = job.context.limits.whole_memory();
                journal.take_route(&variant.route_name(candidate.method), job.topology.direction(), memory);
            }
            match candidate.run(job) {
                // A route that is left would take each term on its own, so the caller should ask for fewer.
                Err(error) if error.is_of_answer() && job.terms > 1 => return Err(error),
                Err(error) if error.is_limit_of_route() => candidate.fail(error),
                outcome => return Ok((best, outcome?)),
            }
        }
    }

    /// Works until it is clear which route to take, and returns that, if there is one.
    fn settle(&mut self) -> Result<Option<usize>> {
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
    fn weigh(&mut self, rival_seconds: f64) -> Result<()> {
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

    fn advance(&mut self, index: usize, rival_seconds: f64) -> Result<()> {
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

impl JobVariant<'_> {
    /// A checkpoint knows a route by this name and its direction, so the text is part of the format.
    fn route_name<T>(&self, method: &dyn Method<T>) -> String {
        format!("{}{}", method.name(), if self.sums_as_grades.is_some() { " with sums as grades" } else { "" })
    }
}

/// Whether the board is a graph with so wide a frontier that no route is likely to fit if a trial does not.
fn is_hopeless(job: &Job) -> bool {
    job.topology.is_graph() && job.topology.frontier_width() > policy::HOPELESS_VERTICES.into()
}

/// How likely a stored graph is to beat a trial. It gains by taking rows again, by lanes, or by merging values.
fn chance_of_graph(job: &Job) -> f64 {
    let rows = job.longest().0.to_f64().value();
    if !job.goal.axes.is_empty() || (job.has_sums_or_lines() && job.has_alike_values()) {
        1.0
    } else if job.has_sums_or_lines() {
        // The totals keep the states of different rows apart, at least for a while.
        (rows / policy::SETTLING_ROWS).clamp(policy::LEAST_SUMS_SHARE, 1.0)
    } else if !job.topology.is_uniform() && rows >= policy::SETTLING_ROWS {
        policy::LONG_MAP_SHARE
    } else {
        1.0
    }
}
