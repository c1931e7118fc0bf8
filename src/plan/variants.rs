//! Lists the ways to put a job to the strategies, and makes a route of each way and each strategy.

use std::sync::Arc;

use itertools::Itertools;

use super::as_graph::as_graph;
use super::calibration::policy;
use super::candidate::Candidate;
use super::estimator::{Aim, Estimator};
use super::job::Job;
use super::method::Method;
use super::planner::{JobVariant, Plan};
use super::ranges::list_ranges;
use super::sums_as_grades::SumsAsGrades;

impl<'a> Plan<'a> {
    /// Every direction is open if the job has one term and its rule can be turned. The narrower rows come first.
    pub(super) fn of_all_variants(job: &Job<'a>, methods: &'a [Arc<dyn Method>], aim: Aim) -> Self {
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
}

impl<'a, T> Plan<'a, T> {
    /// The routes of a job just as it is put.
    pub(super) fn as_put(job: &Job<'a>, methods: &'a [Arc<dyn Method<T>>]) -> Self {
        let mut plan = Self::empty(Aim::Choose);
        plan.add(job.clone(), methods, 1.0, None);
        plan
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
