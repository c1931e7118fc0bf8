//! Holds the routes of a job, takes the quickest, and goes on to the next when one runs out.

use std::sync::Arc;

use itertools::Itertools;

use super::candidate::Candidate;
use super::estimator::{Aim, Estimator};
use super::job::Job;
use super::method::{Method, Terms};
use super::ranges::add_up;
use super::sums_as_grades::SumsAsGrades;
use super::trial::Trial;
use crate::error::Result;
use crate::topology::Direction;

/// One way to put the job to the strategies: a direction, with sums in the states or as grades; or as a graph.
pub(super) struct JobVariant<'a> {
    pub(super) job: Job<'a>,
    pub(super) estimator: Estimator<'a>,
    /// Its share of the work on estimates.
    pub(super) share: f64,
    /// How to read its answer, if its sums are grades.
    pub(super) sums_as_grades: Option<Arc<SumsAsGrades>>,
    /// Whether a lattice is swept as the graph of its links.
    pub(super) is_as_graph: bool,
}

impl JobVariant<'_> {
    /// A checkpoint knows a route by this name and its direction, so the text is part of the format.
    fn route_name<T>(&self, method: &dyn Method<T>) -> String {
        format!("{}{}", method.name(), if self.sums_as_grades.is_some() { " with sums as grades" } else { "" })
    }
}

/// The routes to a result of type `T`, and what is known of them.
pub(crate) struct Plan<'a, T = Terms> {
    pub(super) variants: Vec<JobVariant<'a>>,
    pub(super) candidates: Vec<Candidate<'a, T>>,
    pub(super) aim: Aim,
    /// The number of grades that the variants list only so that a range of them can be added up.
    pub(super) ranges: usize,
    /// The time of the best route when the strategies were last weighed, or 0 before that.
    pub(super) rival_seconds: f64,
    /// Planning ends once its work is reckoned to have taken this long, whatever is known by then.
    pub(super) most_seconds: f64,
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
}

impl<'a, T> Plan<'a, T> {
    /// Does a job just as it is put, by the quickest of some methods.
    pub(super) fn run_as_put(job: &Job<'a>, methods: &'a [Arc<dyn Method<T>>]) -> Result<T> {
        Ok(Self::as_put(job, methods).run_routes()?.1)
    }

    /// The variant of a route.
    pub(super) fn variant(&self, index: usize) -> &JobVariant<'a> {
        &self.variants[self.candidates[index].variant]
    }

    pub(super) fn spent_seconds(&self) -> f64 {
        self.variants.iter().map(|variant| variant.estimator.spent_seconds).sum()
    }

    pub(super) fn seconds_left(&self) -> f64 {
        self.most_seconds - self.spent_seconds()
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
}
