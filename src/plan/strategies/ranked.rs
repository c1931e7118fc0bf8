//! The strategy `ranked`: for wide boards, where a list of the edges would be the whole cost.
//!
//! It has two operators. A local rule's states are ranked in a decision diagram, and those of a rule about what is joined
//! by their partitions. With either, grades that do not fit side by side are found by evaluation at points.

use super::conditions::{suits_series, template_if_suited};
use crate::checkpoint::Journal;
use crate::error::{Error, ErrorKind, Result};
use crate::operator::partitions::PartitionOperator;
use crate::operator::ranked::RankedOperator;
use crate::plan::cache::GraphKind;
use crate::plan::calibration::{partitions, ranked};
use crate::plan::estimate::{Estimate, on_threads};
use crate::plan::estimator::{Estimator, SharedStates};
use crate::plan::job::Job;
use crate::plan::load::Load;
use crate::plan::method::{Method, Proposal, Terms};
use crate::sweep::{sweep, sweep_by_points};

/// The slots of the arena for partitions are numbered in 32 bits.
const MOST_PARTITION_STATES: f64 = (1u64 << 32) as f64;

pub(super) struct Ranked;

impl Method for Ranked {
    fn name(&self) -> &str {
        "ranked"
    }

    fn goes_first(&self, job: &Job) -> bool {
        job.is_wide() && !suits_series(job)
    }

    fn yields_to(&self, job: &Job) -> Option<&'static str> {
        template_if_suited(job).filter(|_| !job.has_plugs())
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        match obstacle_to_ranks(job, estimator.is_forced) {
            Some(reason) => Err(Error::declining(reason)),
            None if job.has_plugs() => by_partitions(job, estimator),
            None => by_diagram(job, estimator),
        }
    }
}

/// Why neither operator suits a job, if that is so. Many alike values are no reason if they must be `kept_apart`.
pub(crate) fn obstacle_to_ranks(job: &Job, kept_apart: bool) -> Option<&'static str> {
    Some(match job.local_rule() {
        Ok(_) if !kept_apart && job.has_many_alike_values() => "it would keep apart the many values that are alike",
        Ok(_) => return None,
        Err(reason) if !job.has_plugs() => reason,
        _ if job.cell_rule().is_some_and(|rule| rule.tagged_components().next().is_some()) => {
            "it ranks partitions, and the pieces of this rule have classes, totals or scores too"
        }
        _ if job.rule.cell_rule().is_some_and(|rule| !rule.connectivity.on_edges) => {
            "with `connected` it needs a rule on edges, since most patterns of neighbouring cells never occur"
        }
        _ if job.topology.keeps_seam() => {
            "with `connected` or `acyclic` it needs a board whose first and last rows are not joined"
        }
        _ => return None,
    })
}

fn by_diagram(job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
    let states = estimator.reachable_states()?;
    let (periods, load) = (states.borrow().periods(&job.longest()), Load::of(job, &estimator.sketch()?));
    // The operator must be laid out for lanes if there are grades, however few the sketch has found.
    let lanes = if job.goal.axes.is_empty() { 1.0 } else { load.lanes.max(2.0) };
    let (load, vectors) = (Load { lanes, ..load }, if job.terms > 1 { 3.0 } else { 2.0 });
    let by_lanes = RankedPasses { states, load, periods, vectors };
    let by_points = RankedPasses { load: load.by_points(), ..by_lanes.clone() };
    let estimate = load.in_limbs(job, |load| RankedPasses { load, ..by_lanes.clone() }.estimate(job));
    // Where padded lanes do not fit, packed ones may. They are still far quicker than points.
    let is_packed = lanes > 1.0 && !job.fits(estimate.bytes);
    let estimate = if is_packed {
        RankedPasses { vectors: vectors * load.filled_share(), ..by_lanes.clone() }.estimate(job)
    } else {
        estimate
    };
    let by_lanes = RankedPasses { load: Load { passes: load.planned_passes(job), ..load }, ..by_lanes };
    let lanes_fit = job.fits(estimate.bytes) && !has_started_on_points(job);
    Ok(Proposal::new(if has_points(job) && !lanes_fit { by_points.estimate(job) } else { estimate }, move |job| {
        by_lanes_or_points(
            job,
            lanes_fit,
            || sweep(&by_lanes.operator(job)?.packed_if(is_packed), job.task()),
            || sweep_by_points(&by_points.operator(job)?, job.task()),
        )
    }))
}

/// The passes of a job over states that are ranked in a diagram.
#[derive(Clone)]
pub(crate) struct RankedPasses {
    pub(crate) states: SharedStates,
    pub(crate) load: Load,
    /// How often each pass takes the body.
    pub(crate) periods: f64,
    /// The state vectors that are held at once.
    pub(crate) vectors: f64,
}

impl RankedPasses {
    pub(crate) fn estimate(&self, job: &Job) -> Estimate {
        let mut states = self.states.borrow_mut();
        let ((row_nodes, all_nodes), (steps, distinct_steps)) = (states.least_graphs(), states.steps(self.periods));
        let widest = states.widest() as f64;
        // Each term of a sequence takes about one more row for its tail.
        let steps = steps * if job.terms > 1 { 2.0 } else { 1.0 };
        let sweeping = steps * self.load.state_seconds(ranked::WORD_SECONDS, ranked::VECTOR_SECONDS);
        // With few states outside a window, its graph runs on lanes that are mostly empty.
        let sweeping = sweeping.max(self.periods * row_nodes * ranked::NODE_SECONDS * self.load.passes);
        let seconds_done = states.work() as f64 * ranked::OPERATION_SECONDS;
        let addressing = distinct_steps * ranked::STATE_PLAN_SECONDS.min(ranked::CELL_PLAN_SECONDS / widest);
        let planning = ranked::PLAN_FACTOR * seconds_done + addressing.max(all_nodes * ranked::NODE_PLAN_SECONDS);
        let planning = planning * if job.topology.is_graph() { ranked::GRAPH_PLAN_FACTOR } else { 1.0 };
        let seconds = seconds_done + planning + on_threads(job, sweeping) + self.periods * ranked::ROW_SECONDS;
        let bytes = with_plan(self.vectors * widest * self.load.state_bytes(), distinct_steps, ranked::MOST_PLAN_BYTES);
        Estimate { exact: true, seconds_done, ..Estimate::new(states.states() as f64, 0.0, seconds, bytes) }
    }

    pub(crate) fn operator(&self, job: &Job) -> Result<RankedOperator> {
        let (mut states, runs) = (self.states.borrow_mut(), self.load.vectors().max(1.0) * self.load.passes);
        let only_weighs = !job.goal.weights.is_empty() && job.goal.axes.is_empty();
        let operator = RankedOperator::new(&mut states, self.load.lanes, runs, self.periods, only_weighs, job.context)?;
        job.context.built(states.states() as usize, 0);
        Ok(operator)
    }
}

/// The memory of some ranked vectors together with the plan of their windows, for so many states at distinct cells.
pub(super) fn with_plan(vector_bytes: f64, distinct_steps: f64, most_plan_bytes: f64) -> f64 {
    vector_bytes
        + (vector_bytes * ranked::PLAN_SHARE).max(most_plan_bytes.min(distinct_steps * ranked::STATE_PLAN_BYTES))
}

fn by_partitions(job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
    let size = estimator.size(GraphKind::Plugs)?;
    let estimate = |load: Load| {
        let pass = size.edges_swept * partitions::EDGE_SECONDS + size.rows_swept * partitions::ROW_SECONDS;
        let moves = size.moves_swept * load.state_seconds(partitions::WORD_SECONDS, partitions::VECTOR_SECONDS);
        // A sequence keeps two copies of the vector while it takes a tail.
        let slots = (partitions::SLOTS + if job.terms > 1 { 2.0 } else { 0.0 }) * size.states;
        let seconds = size.edges * partitions::LAYOUT_SECONDS + on_threads(job, pass * load.passes + moves);
        size.estimate(seconds, size.edges * partitions::EDGE_BYTES + slots * load.state_bytes())
    };
    let load = Load::of(job, &size);
    let lanes_fit = job.fits(estimate(load).bytes) && !has_started_on_points(job);
    if size.states > MOST_PARTITION_STATES && lanes_fit {
        return Err(Error::too_large("strategy `ranked` takes at most 2^32 states with plugs: try a narrower board"));
    }
    let estimate =
        if has_points(job) && !lanes_fit { estimate(load.by_points()) } else { load.in_limbs(job, estimate) };
    Ok(Proposal::new(estimate, move |job| {
        let built = job.graph(GraphKind::Plugs, u64::MAX)?;
        let tables = built.partitions.as_ref().expect("the graph is of plugs");
        let operator = PartitionOperator::new(&built.graph, tables, job.context)?;
        built.ready(job.context);
        by_lanes_or_points(job, lanes_fit, || sweep(&operator, job.task()), || sweep_by_points(&operator, job.task()))
    }))
}

/// Takes the grades side by side if they fit, and otherwise by points.
fn by_lanes_or_points(
    job: &Job,
    lanes_fit: bool,
    by_lanes: impl FnOnce() -> Result<Terms>,
    by_points: impl FnOnce() -> Result<Terms>,
) -> Result<Terms> {
    if !has_points(job) {
        return by_lanes();
    }
    let journal = job.context.journal.as_deref();
    let took_points = journal.and_then(Journal::took_points);
    if lanes_fit {
        journal.inspect(|journal| journal.take_points(false));
        // The estimate of the lanes can be short.
        match by_lanes() {
            Err(error) if error.kind() == ErrorKind::TooLarge => {}
            answer => return answer,
        }
    }
    if let Some(journal) = journal {
        journal.take_points(true);
        if took_points == Some(false) {
            journal.note("the grades no longer fit in memory side by side: they start again, by points");
        }
    }
    by_points()
}

/// Whether a checkpoint has started on points. It then goes on with them, and the estimate must be theirs.
fn has_started_on_points(job: &Job) -> bool {
    job.context.journal.as_deref().and_then(Journal::took_points) == Some(true)
}

/// Whether the answer can be had by evaluating at points.
fn has_points(job: &Job) -> bool {
    !job.goal.axes.is_empty() && job.terms == 1 && job.goal.optimum.is_none() && !job.goal.is_decimal
}
