//! The routes to the top of a spectrum: a stored graph, or the operators of `ranked`.

use std::sync::Arc;

use super::cache::GraphKind;
use super::calibration::{partitions, spectra};
use super::estimate::on_threads;
use super::estimator::Estimator;
use super::job::Job;
use super::load::Load;
use super::method::{Method, Proposal};
use super::planner::Plan;
use super::size::GraphSize;
use super::strategies::{RankedPasses, obstacle_to_ranks};
use crate::error::{Error, ErrorKind, Result, unknown};
use crate::lower::obstacle_to_unrolling;
use crate::operator::partitions::PartitionOperator;
use crate::spectrum::{LEAST_STATE_BYTES, Leading, SpectrumTask, of_graph, of_operator};

/// What is asked about the boards that differ from a job's by whole periods. The job's own board must be so long that its graph
/// is built until it meets no new state.
#[derive(Clone, Copy)]
pub(crate) struct SpectrumQuestion<'a> {
    pub(crate) eigenvalues: usize,
    pub(crate) has_densities: bool,
    pub(crate) strategy: Option<&'a str>,
}

#[derive(Clone, Copy)]
struct SpectrumRoute {
    is_ranked: bool,
    eigenvalues: usize,
    has_densities: bool,
}

impl SpectrumQuestion<'_> {
    /// Returns the routes that are allowed. The stored one is first.
    fn routes(self) -> Result<Vec<Arc<dyn Method<Leading>>>> {
        let Self { eigenvalues, has_densities, strategy } = self;
        let route = |is_ranked| Arc::new(SpectrumRoute { is_ranked, eigenvalues, has_densities }) as _;
        match strategy {
            None => Ok(vec![route(false), route(true)]),
            Some(name @ ("cells" | "ranked")) => Ok(vec![route(name == "ranked")]),
            Some(name) => Err(unknown("strategy for `growth`", name, ["auto", "cells", "ranked"])),
        }
    }

    pub(crate) fn answer(self, job: &Job) -> Result<Leading> {
        let routes = self.routes()?;
        let (leading, was_ranked) = (Plan::run_as_put(job, &routes)?, !job.has_graph(self.kind(job)));
        if leading.is_complete(self.has_densities) || routes.len() == 1 || !was_ranked {
            return Ok(leading);
        }
        // Many parts of a matrix can be told apart only in a stored graph.
        match Plan::run_as_put(job, &routes[..1]) {
            Err(error) if error.kind() == ErrorKind::TooLarge => Ok(leading),
            found => found,
        }
    }

    /// Returns whether a job with more grades would take little longer than this one. It then gives their densities too.
    pub(crate) fn affords(self, job: &Job, more: &Job) -> Result<bool> {
        let routes = self.routes()?;
        let Some(seconds) = Plan::seconds_as_put(job, &routes, f64::INFINITY)? else { return Ok(false) };
        let allowed = spectra::DENSITY_SECONDS + spectra::DENSITY_FACTOR * seconds;
        Ok(Plan::seconds_as_put(more, &routes, allowed)?.is_some_and(|seconds| seconds <= allowed))
    }

    fn kind(self, job: &Job) -> GraphKind {
        kind_for(job, self.eigenvalues)
    }
}

/// The count of a ring of like rows is the trace of its cycle, whose states need not remember the seam. Elsewhere, merging states with
/// equal totals keeps the Perron root, but loses other eigenvalues.
fn kind_for(job: &Job, eigenvalues: usize) -> GraphKind {
    if job.cell_rule().is_some_and(|rule| obstacle_to_unrolling(rule, &job.topology, 2).is_none()) {
        GraphKind::Cycle
    } else if eigenvalues > 1 {
        GraphKind::Picks
    } else {
        job.finest_kind()
    }
}

impl SpectrumRoute {
    fn task<'a>(self, job: &'a Job) -> SpectrumTask<'a> {
        let Self { eigenvalues, has_densities, .. } = self;
        SpectrumTask { goal: &job.goal, eigenvalues, has_densities, context: job.context }
    }

    /// About how often the matrix is applied.
    fn products(self) -> f64 {
        spectra::PRODUCTS * (f64::from(self.has_densities) + self.eigenvalues as f64)
    }

    fn by_edges(self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Leading>> {
        let kind = kind_for(job, self.eigenvalues);
        let size = estimator.size(kind)?;
        let seconds =
            size.edges * spectra::EDGE_SECONDS + self.products() * size.period_edges * spectra::PRODUCT_SECONDS;
        let estimate = size.estimate(seconds, spectra::EDGE_BYTES * size.edges);
        Ok(Proposal::new(estimate, move |job| {
            of_graph(job.graph(kind, u64::MAX)?.ready(job.context), kind == GraphKind::Cycle, self.task(job))
        }))
    }

    fn by_diagram(self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Leading>> {
        let (states, load) = (estimator.reachable_states()?, Load::of(job, &GraphSize::default()));
        let passes =
            RankedPasses { states, load, periods: self.products(), vectors: LEAST_STATE_BYTES / load.word_bytes };
        Ok(Proposal::new(passes.estimate(job), move |job| of_operator(&passes.operator(job)?, self.task(job))))
    }

    fn by_partitions(self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Leading>> {
        let size = estimator.size(GraphKind::Plugs)?;
        let moves = size.moves_swept / size.periods.max(1.0) * 2.0 * partitions::WORD_SECONDS;
        let product = size.period_edges * partitions::EDGE_SECONDS + moves;
        let seconds = 2.0 * size.edges * partitions::LAYOUT_SECONDS + on_threads(job, self.products() * product);
        let bytes =
            2.0 * size.edges * partitions::EDGE_BYTES + size.states * (8.0 * partitions::SLOTS + LEAST_STATE_BYTES);
        Ok(Proposal::new(size.estimate(seconds, bytes), move |job| {
            let built = job.graph(GraphKind::Plugs, u64::MAX)?;
            let tables = built.partitions.as_ref().expect("the graph is of plugs");
            of_operator(&PartitionOperator::new(built.ready(job.context), tables, job.context)?, self.task(job))
        }))
    }
}

impl Method<Leading> for SpectrumRoute {
    fn name(&self) -> &str {
        if self.is_ranked { "ranked" } else { "cells" }
    }

    fn goes_first(&self, job: &Job) -> bool {
        self.is_ranked && job.is_wide()
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Leading>> {
        let has_seam = job.topology.is_ring() && (self.is_ranked || kind_for(job, 1) != GraphKind::Cycle);
        if has_seam && self.eigenvalues > 1 {
            return Err(Error::declining(
                "its states remember the seam, which repeats each eigenvalue: ask for one, or wrap only the other side",
            ));
        }
        if !self.is_ranked {
            return self.by_edges(job, estimator);
        }
        // The states of a local rule are told by the last few rows, so any that could be merged add only the eigenvalue 0.
        let has_lines = job.cell_rule().is_some_and(|rule| !rule.lines.is_empty());
        if self.eigenvalues > 1 && (job.has_plugs() || has_lines) {
            return Err(Error::declining("with components or lines it gives only the first eigenvalue"));
        }
        match obstacle_to_ranks(job, estimator.is_forced || self.eigenvalues > 1) {
            Some(reason) => Err(Error::declining(reason)),
            None if job.has_plugs() => self.by_partitions(job, estimator),
            None => self.by_diagram(job, estimator),
        }
    }
}
