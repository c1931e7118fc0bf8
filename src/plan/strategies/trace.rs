//! The strategy `trace`: for rings, with one run round the ring for each orbit of the seam's states.
//!
//! The traces of the powers of an S × S matrix obey a recurrence of order S. So modulo a prime, a long ring takes only 2 S rows.

use itertools::Itertools;

use super::stored::stored_estimate;
use crate::arith::{Count, Number, is_prime};
use crate::checkpoint::digest;
use crate::error::{Error, Result};
use crate::graph::SeamRun;
use crate::long::far_residues;
use crate::lower::{Images, obstacle_to_unrolling};
use crate::model::{CellRule, Entry};
use crate::operator::stored::TracedOperator;
use crate::plan::cache::GraphKind;
use crate::plan::calibration::trace;
use crate::plan::estimate::Estimate;
use crate::plan::estimator::Estimator;
use crate::plan::job::Job;
use crate::plan::load::Load;
use crate::plan::method::{Method, Proposal, Terms};
use crate::plan::ranges::list_ranges;
use crate::plan::row_symmetries::RowSymmetries;
use crate::sweep::{Goal, runs_side_by_side, sweep};
use crate::topology::Topology;

pub(super) struct TraceStrategy;

impl Method for TraceStrategy {
    fn name(&self) -> &str {
        "trace"
    }

    fn goes_first(&self, job: &Job) -> bool {
        *job.width() >= trace::WIDE_COLUMNS.into() && is_suited(job) && !job.has_many_alike_values()
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        let rule = unrolled_rule(job)?;
        let size = estimator.size(GraphKind::Cycle)?;
        let jumps = shortest_ring(job).is_some() && is_long(job, size.states);
        let (size, jump_seconds) = if jumps {
            (size.swept_for(2.0 * size.states), size.states.powi(2) * trace::JUMP_SECONDS)
        } else {
            (size, 0.0)
        };
        let symmetries = estimator.row_symmetries(rule)?;
        let (load, runs) = (
            Load::of(job, &size),
            (size.states / symmetries.order * trace::ORBIT_FACTOR).clamp(1.0, size.states.max(1.0)),
        );
        let side_by_side = runs_side_by_side(load.lanes as usize) as f64;
        let passes = load.passes * (runs / side_by_side).ceil();
        let sweeps = stored_estimate(job, &size, Load { lanes: load.lanes * side_by_side, passes, ..load });
        let estimate = Estimate { seconds: sweeps.seconds + size.edges * trace::EDGE_SECONDS + jump_seconds, ..sweeps };
        Ok(Proposal::new(estimate, move |job| count_runs(job, &symmetries, |runs| runs)))
    }
}

fn unrolled_rule<'a>(job: &'a Job) -> Result<&'a CellRule> {
    let rule = job.cell_rule().ok_or_else(|| Error::declining("it needs a cell rule"))?;
    obstacle_to_unrolling(rule, &job.topology, job.terms).map_or(Ok(rule), |reason| Err(Error::declining(reason)))
}

/// Whether the strategy applies, and need not walk a great many rows. The split of shards depends on this.
fn is_suited(job: &Job) -> bool {
    unrolled_rule(job).is_ok() && (job.longest() < trace::LONG_ROWS.into() || shortest_ring(job).is_some())
}

/// Returns the same question about the shortest ring that can be unrolled, if a recurrence leads from there to the job.
fn shortest_ring<'a>(job: &Job<'a>) -> Option<Job<'a>> {
    let is_residue =
        job.modulus.is_some_and(is_prime) && Goal { weights: Vec::new(), ..job.goal.clone() } == Goal::default();
    let rule = job
        .cell_rule()
        .filter(|_| is_residue && job.periodicity().is_none_or(|periodicity| periodicity.period == 1))?;
    let mut rings = (1..=trace::MOST_FIRST_ROWS).map(|length| job.topology.with_length(length.into()));
    let applies = |ring: &Topology| obstacle_to_unrolling(rule, ring, 2).is_none();
    applies(&job.topology).then(|| rings.find(applies))?.map(|ring| job.on(ring))
}

/// Whether the recurrence saves enough rows, for a seam of so many states.
fn is_long(job: &Job, states: f64) -> bool {
    job.length().0.to_f64().value() > 4.0 * states + trace::MOST_FIRST_ROWS as f64
}

/// Counts the closed walks of those runs that `select` returns.
fn count_runs(
    job: &Job,
    symmetries: &RowSymmetries,
    select: impl FnOnce(Vec<SeamRun>) -> Vec<SeamRun>,
) -> Result<Terms> {
    let states = job.graph(GraphKind::Cycle, u64::MAX)?.graph.ports[0];
    let Some((short, prime)) = shortest_ring(job).zip(job.modulus).filter(|_| is_long(job, states as f64)) else {
        return sweep_runs(job, symmetries, select);
    };
    let (first, short) = (&job.length().0 - &short.length().0, short.with_terms(2 * states.max(1)));
    let residue = |mut entries: Vec<Entry<Number>>| entries.pop().map_or(0, |entry| &entry.count.into_count() % prime);
    let known = sweep_runs(&short, symmetries, select)?.into_iter().map(residue).collect();
    let entry = |residue: u64| vec![Entry { grades: Vec::new(), count: residue.into() }];
    Ok(far_residues(known, prime, &first, job.terms, job.context)?.into_iter().map(entry).collect())
}

fn sweep_runs(
    job: &Job,
    symmetries: &RowSymmetries,
    select: impl FnOnce(Vec<SeamRun>) -> Vec<SeamRun>,
) -> Result<Terms> {
    let (rule, built) = (unrolled_rule(job)?, job.graph(GraphKind::Cycle, u64::MAX)?);
    let (cycle, unrolled) = built.cycle.as_ref().expect("the graph is of a cycle");
    let images = symmetries.generators.iter().map(|action| Images::new(rule, &unrolled.order, action)).collect_vec();
    let runs = &select(cycle.seam_runs(unrolled, &images, job.context)?);
    sweep(&TracedOperator { rows: built.operator(job.context)?, runs }, job.task())
}

/// Counts the closed walks of one part of the runs, where parts are numbered from 1. Also returns a digest of all the runs,
/// on which the parts must agree. It is `None` unless the strategy is suited to the narrowest rows.
pub(crate) fn part_of_trace(job: &Job, part: u64, parts: u64) -> Result<Option<(String, Count)>> {
    let jobs = job.directions().into_iter().map(|topology| list_ranges(&job.on(topology)).0);
    let Some(job) = jobs.min_set_by_key(|job| job.width().clone()).into_iter().find(is_suited) else {
        return Ok(None);
    };
    let mut split = String::new();
    let select = |runs: Vec<SeamRun>| {
        split = digest(format!(
            "{} {}",
            job.topology.direction(),
            runs.iter().map(|run| format!("{} {}", run.state, run.weight)).join(",")
        ));
        runs.into_iter().zip(0..).filter(|&(_, index)| index % parts + 1 == part).map(|(run, _)| run).collect()
    };
    let entries = count_runs(&job, &RowSymmetries::of(&job, unrolled_rule(&job)?)?, select)?.concat();
    let counts = entries.into_iter().map(|entry| entry.count.into_count()).collect_vec();
    Ok(Some((split, counts.iter().sum::<Count>().reduced(job.modulus))))
}
