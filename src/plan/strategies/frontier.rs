//! The strategy `frontier`: the reachable states in hash tables, and no stored edges.

use crate::arith::Number;
use crate::error::{Error, Result};
use crate::lower::{Cap, Detail, Source};
use crate::model::Entry;
use crate::operator::frontier::{FrontierSweep, sweep_automaton};
use crate::plan::calibration::frontier;
use crate::plan::estimate::Estimate;
use crate::plan::estimator::Estimator;
use crate::plan::job::Job;
use crate::plan::load::Load;
use crate::plan::method::{Method, Proposal, Terms};
use crate::plan::trial::{Trial, first_search_work, packed_places, start_sweep, sweep_name, wanted};
use crate::sweep::{SweepTask, entries_of_sums};
use crate::topology::MOST_WIDTH;

pub(super) struct Frontier;

impl Method for Frontier {
    fn name(&self) -> &str {
        "frontier"
    }

    fn discovers_states(&self) -> bool {
        true
    }

    fn trial(&self, job: &Job) -> Option<Trial<Terms>> {
        Trial::new(job, None, |job, sweep, search_work| Ok(vec![finish_packed(job, sweep, search_work)?]))
            .filter(|_| is_packed(job))
    }

    /// Without a trial it goes by the stored graph, whose states and edges it meets once for each value of the grades.
    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        if !job.rule.has_board() {
            return Err(Error::declining("it sweeps a board, and this problem has none"));
        }
        let size = estimator.size(job.finest_kind())?;
        let Load { lanes, active, bits, .. } = Load::of(job, &size);
        let (edge_seconds, state_bytes) = match packed_places(job, &job.longest()) {
            _ if job.has_many_alike_values() => (frontier::RENAMED_EDGE_SECONDS, frontier::UNPACKED_STATE_BYTES),
            Some(_) => (frontier::PACKED_EDGE_SECONDS, frontier::PACKED_STATE_BYTES),
            None => (frontier::UNPACKED_EDGE_SECONDS, frontier::UNPACKED_STATE_BYTES),
        };
        let (copies, limbs) = ((lanes * active).max(1.0), if job.has_long_counts() { bits / 64.0 } else { 0.0 });
        let steps = size.rows_swept * job.width().0.to_f64().value().min(MOST_WIDTH as f64);
        let longest = size.edges_swept * copies * (edge_seconds + frontier::LIMB_SECONDS * limbs)
            + steps * frontier::STEP_SECONDS;
        let estimate = Estimate {
            edges: 0.0,
            // Each term is swept on its own, and is half as long as the longest on average.
            seconds: longest * (job.terms as f64 + 1.0) / 2.0,
            bytes: size.states * copies * (state_bytes + frontier::LIMB_BYTES * limbs),
            known: false,
            seconds_done: 0.0,
            graph: None,
            ..size.estimate(0.0, 0.0)
        };
        Ok(Proposal::new(estimate, |job| (0..job.terms).map(|term| sweep_term(job, term)).collect()))
    }
}

/// Whether the job is swept on packed states. Only the automaton's states are merged by renaming values.
fn is_packed(job: &Job) -> bool {
    packed_places(job, job.length()).is_some() && !job.has_many_alike_values()
}

fn sweep_term(job: &Job, term: usize) -> Result<Vec<Entry<Number>>> {
    let job = &job.on(job.topology.with_length(job.length_of(term)));
    if is_packed(job) { finish_packed(job, None, first_search_work(job)) } else { sweep_unpacked(job) }
}

/// Finishes a sweep of packed states, or does all of one.
fn finish_packed(job: &Job, sweep: Option<FrontierSweep>, search_work: u64) -> Result<Vec<Entry<Number>>> {
    let mut sweep = sweep.map_or_else(|| start_sweep(job, true, u64::MAX, search_work), Ok)?;
    let sums = sweep.finish()?;
    job.context.built(sweep.states() as usize, 0);
    entries_of_sums(job.task(), sums)
}

/// Sweeps the states of the rule's automaton.
fn sweep_unpacked(job: &Job) -> Result<Vec<Entry<Number>>> {
    let wanted = wanted(job);
    let cap =
        |(index, range): (usize, &Option<(i64, i64)>)| Some(Cap { index, most: range.as_ref()?.1.try_into().ok()? });
    let source = match job.source(job.finest_kind()).expect("every rule has its finest kind") {
        Source::Cells(rule, _) => Source::Cells(rule, wanted.ranges.iter().enumerate().find_map(cap)),
        source => source,
    };
    let lowered = source.lower(&job.topology, &wanted.grades, Detail::Counts, job.context, u64::MAX)?;
    // The other automata number their states as they meet them, so a checkpoint could not tell which is which.
    let name = matches!(source, Source::Rows(_)).then(|| format!("rows {}", sweep_name(job)));
    let sums = sweep_automaton(lowered, &wanted, SweepTask { modulus: job.modulus(), ..job.task() }, name.as_deref())?;
    entries_of_sums(job.task(), sums)
}
