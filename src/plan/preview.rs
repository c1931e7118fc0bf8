//! Finds out what a job would take, and by which route, without doing it.

use std::sync::Arc;

use super::calibration::policy;
use super::estimate::Estimate;
use super::estimator::Aim;
use super::job::Job;
use super::method::Method;
use super::planner::Plan;
use super::trial::Trial;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};

impl<'a> Plan<'a> {
    /// The routes of a job, weighed as a run would weigh them, but only for a fixed amount of work.
    pub(crate) fn preview(job: &Job<'a>, methods: &'a [Arc<dyn Method>]) -> Result<Self> {
        let mut plan = Self { most_seconds: policy::PREVIEW_SECONDS, ..Self::new(job, methods) };
        plan.settle().map(|_| plan)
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
    /// What the quickest of some methods is first expected to take on a job just as it is put, if any is open.
    pub(super) fn seconds_as_put(
        job: &Job<'a>,
        methods: &'a [Arc<dyn Method<T>>],
        rival_seconds: f64,
    ) -> Result<Option<f64>> {
        let mut plan = Self::as_put(job, methods);
        plan.weigh(rival_seconds)?;
        Ok(plan.open().first().map(|&best| plan.candidates[best].seconds()))
    }
}
