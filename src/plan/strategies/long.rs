//! The strategies `power`, `recurrence` and `series`, whose time hardly grows with the length, and the questions about
//! all lengths at once.

use dashu_int::ops::BitTest;

use super::{conditions::suits_series, ranked::RankedPasses, stored::stored_estimate};
use crate::arith::{LANES, is_prime};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::long::{
    WeightedRecurrent, by_power, by_precise_power, by_recurrence, by_series, order_within, weighted_recurrence,
};
use crate::plan::cache::GraphKind;
use crate::plan::calibration::{build, estimating, long, stored};
use crate::plan::estimate::{Estimate, on_threads};
use crate::plan::estimator::{Aim, Estimator, SharedStates};
use crate::plan::job::Job;
use crate::plan::load::{Load, exact_passes, passes_for, weight_bits};
use crate::plan::method::{Method, Proposal, Terms};
use crate::plan::size::GraphSize;
use crate::platform::MOST_BITS;
use crate::sweep::{Lanes, LinearSystem, Probe, Weighting};

pub(crate) const NO_PERIOD: &str = "the rows are not proved to repeat: that takes a board with no map or data, \
     and a rule that uses the position along it only in remainders and comparisons, \
     so that the rows at the ends and two periods hold at most 2^22 cells";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Long {
    Power,
    Recurrence,
    Series,
}

impl Method for Long {
    fn name(&self) -> &str {
        match self {
            Self::Power => "power",
            Self::Recurrence => "recurrence",
            Self::Series => "series",
        }
    }

    fn goes_first(&self, job: &Job) -> bool {
        match self {
            Self::Power => false,
            Self::Recurrence => {
                job.goal.axes.is_empty() && job.length().0.to_f64().value() > long::RECURRENCE_FROM_ROWS
            }
            Self::Series => suits_series(job),
        }
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        self.expect_to_apply(job)?;
        let size = if *self == Self::Power { estimator.size(GraphKind::Rows) } else { estimator.finest_size() };
        let has_ranks = *self == Self::Series && job.is_wide() && job.local_rule().is_ok();
        let sketch = has_ranks.then(|| estimator.sketch()).transpose()?;
        let mut ranges = size.iter().chain(&sketch).flat_map(|size| &size.ranges);
        if let Some(range) =
            ranges.find(|range| range.can_fall && job.goal.axes.iter().any(|axis| axis.grade == range.grade))
        {
            let name = &job.rule.grades()[range.grade];
            return Err(Error::declining(format!(
                "it cuts grades off, which takes terms that are never negative, and those of `{name}` can be: add a constant to them"
            )));
        }
        let order = match &size {
            Ok(size) if *self == Self::Recurrence => probed_order(job, size, estimator)?,
            _ => None,
        };
        let mut proposal = size.map(|size| self.by_edges(job, &size, order));
        let is_quick = proposal.as_ref().is_ok_and(|whole_rows| whole_rows.estimate.seconds < long::SQUARING_SECONDS);
        if *self == Self::Power && job.goal.is_decimal && job.goal.axes.is_empty() && !is_quick {
            proposal = better(job, estimator.finest_size().map(|size| self.by_edges(job, &size, None)), proposal);
        }
        if let Some(sketch) = sketch {
            let by_ranks = estimator.reachable_states().map(|states| series_by_ranks(job, states, &sketch));
            proposal = better(job, by_ranks, proposal);
        }
        let mut proposal = proposal?;
        if *self == Self::Series && job.goal.is_decimal {
            // `power` keeps all digits, so it is taken wherever it is quick too.
            let lost_digits = (job.length().0.to_f64().value().log10() - 3.0).clamp(1.0, 12.0);
            proposal.estimate.seconds += long::PLATEAU_SECONDS * lost_digits;
        }
        proposal.estimate.seconds *= if job.context.journal.is_some() { long::UNSAVED_FACTOR } else { 1.0 };
        Ok(proposal)
    }
}

impl Long {
    fn expect_to_apply(self, job: &Job) -> Result<()> {
        let periodicity = job.periodicity().ok_or_else(|| Error::declining(NO_PERIOD))?;
        let too_short = format!("the rows repeat only from a length of {}", periodicity.shortest);
        Err(Error::declining(match self {
            _ if !periodicity.contains(job.length()) => &too_short,
            _ if matches!(job.goal.probe, Probe::Points(_)) => "it cannot split a table by points",
            Self::Recurrence | Self::Series if job.goal.optimum.is_some() => {
                "it finds no maximum or minimum, as `power` does"
            }
            Self::Recurrence if job.goal.is_decimal => "it needs exact numbers: give the weights as fractions",
            Self::Series if job.goal.is_decimal && (job.terms > 1 || !job.goal.axes.is_empty()) => {
                "with decimal weights it gives only one count, of all grades together"
            }
            Self::Series if job.goal.axes.is_empty() && !job.goal.is_decimal => {
                "it needs a grade to cut off: give -k or --up-to"
            }
            _ => return Ok(()),
        }))
    }

    /// The method on a stored graph. `order` is that of the recurrence, if it is known.
    fn by_edges(self, job: &Job, size: &GraphSize, order: Option<usize>) -> Proposal<Terms> {
        let estimate = match self {
            Self::Power => power_estimate(job, size),
            Self::Recurrence => {
                recurrence_estimate(job, size, cut_load(job, size), order, job.modulus.is_some_and(is_prime))
            }
            Self::Series => {
                let (load, periods) = settling(job, size);
                let walks = stored_estimate(job, &size.swept_for(periods), load);
                // Three more copies of the vector are held to check it.
                series_estimate(job, Estimate { bytes: walks.bytes + 12.0 * size.states * load.lanes, ..walks }, load)
            }
        };
        let kind = size.kind;
        Proposal::new(estimate, move |job| {
            let built = job.graph(kind, u64::MAX)?;
            if self == Self::Power && job.goal.is_decimal {
                return by_precise_power(built.ready(job.context), job.task());
            }
            let operator = built.operator(job.context)?;
            match self {
                Self::Power => by_power(operator, job.task()),
                Self::Recurrence => by_recurrence(operator, job.task()),
                Self::Series => by_series(operator, job.task()),
            }
        })
    }
}

fn series_by_ranks(job: &Job, states: SharedStates, sketch: &GraphSize) -> Proposal<Terms> {
    let (load, periods) = settling(job, sketch);
    let passes = RankedPasses { states, load, periods, vectors: 5.0 };
    let estimate = series_estimate(job, passes.estimate(job), load);
    Proposal::new(estimate, move |job| by_series(&passes.operator(job)?, job.task()))
}

/// The proposal that fits, or else the quicker. An error stands only if it ends the job, or if both have one.
fn better(job: &Job, first: Result<Proposal<Terms>>, second: Result<Proposal<Terms>>) -> Result<Proposal<Terms>> {
    let rank = |proposal: &Proposal<Terms>| (!job.fits(proposal.estimate.bytes), proposal.estimate.seconds);
    match (first, second) {
        (Err(error), _) | (_, Err(error)) if error.kind() != ErrorKind::TooLarge => Err(error),
        (Ok(first), Ok(second)) if rank(&first) < rank(&second) => Ok(first),
        (first, Err(_)) => first,
        (_, second) => second,
    }
}

/// The recurrence of the counts of the boards that are `first` rows long or whole periods longer.
/// The job's own board must be one of them, and so long that its graph is built until it meets no new state.
pub(crate) fn recurrence_of(job: &Job, first: u64) -> Result<WeightedRecurrent> {
    let size = built_size(job)?;
    // No far term is computed, so the digits of one play no part.
    let load = Load { bits: 0.0, ..cut_load(job, &size) };
    let estimate = if job.goal.axes.is_empty() {
        recurrence_estimate(job, &size, load, None, false)
    } else {
        size.estimate(0.0, 0.0)
    };
    estimate.check("the formula", job, false)?;
    let built = job.graph(size.kind, u64::MAX)?;
    let repeats = usize::try_from(built.graph.schedule.repeats(&first.into())).unwrap_or(usize::MAX);
    weighted_recurrence(built.operator(job.context)?, job.task(), repeats)
}

/// The size of the job's finest graph, which is built unless it is plainly too large to try.
fn built_size(job: &Job) -> Result<GraphSize> {
    let mut estimator = Estimator::new(job, Aim::Choose);
    let size = estimator.finest_size()?;
    if job.fits(size.build_bytes / estimating::DOUBT_FACTOR) {
        estimator.confirm(size.kind, f64::INFINITY)
    } else {
        Ok(size)
    }
}

/// The squarings that raise something to the job's length.
fn squarings(job: &Job) -> f64 {
    job.longest().0.bit_len() as f64
}

/// The load with every grade cut short. A count that seems far too large to print is taken for a polynomial in the length:
/// if it is not, the run refuses it at once.
fn cut_load(job: &Job, size: &GraphSize) -> Load {
    let load = Load::of(job, size);
    let bits = if load.bits > MOST_BITS as f64 { 8.0 * squarings(job) } else { load.bits };
    Load { lanes: load.cut_lanes, active: 1.0, bits, passes: passes_for(job, bits), ..load }
}

/// The time to raise a polynomial of so many coefficients to the length, and to go on from there to each term.
fn raising_seconds(job: &Job, coefficients: f64, bits: f64) -> f64 {
    // A product with its reduction takes three dot products for each coefficient, until packing is quicker.
    let coefficient =
        (3.0 * coefficients * long::WORD_SECONDS + long::COEFFICIENT_SECONDS).min(long::MOST_COEFFICIENT_SECONDS);
    let terms = job.terms as f64 * long::COEFFICIENT_SECONDS * (1.0 + bits / long::COEFFICIENT_BITS);
    let exact = if job.has_long_counts() { bits / 32.0 * long::EXACT_WORD_SECONDS } else { 0.0 };
    coefficients * (coefficient * squarings(job) + terms + exact)
}

fn power_estimate(job: &Job, size: &GraphSize) -> Estimate {
    let (load @ Load { lanes, word_bytes, passes, .. }, states) = (cut_load(job, size), size.states);
    // The last few squarings are left out, since it is then cheaper to multiply the vector.
    let squarings = (size.periods.log2().max(squarings(job) - 4.0) - states.log2()).max(0.0);
    if job.goal.is_decimal {
        let products = (squarings + 2.0) * states.powi(3) * lanes * (lanes + 1.0) / 2.0;
        let steps = (states + 2.0 * job.terms as f64) * size.period_edges * lanes;
        let seconds = on_threads(job, (products + steps) * long::PRECISE_SECONDS + long::PASS_SECONDS);
        let periods = 2.0 * (long::PLATEAU_PERIODS + job.terms as f64);
        let settling = periods * size.period_edges * long::PRECISE_SECONDS + long::PASS_SECONDS;
        if lanes <= 1.0 && settling < seconds {
            return size.estimate(settling, size.edges * stored::EDGE_BYTES + 160.0 * states);
        }
        return size.estimate(seconds, size.edges * stored::EDGE_BYTES + 64.0 * states * states * lanes);
    }
    let row_vectors = (states / LANES as f64).ceil() * (word_bytes / 4.0).powi(2) * (lanes + 1.0) / 2.0;
    let rows = squarings * states + size.periods.min(2.0 * states);
    let products = rows * states * lanes * (row_vectors * long::VECTOR_SECONDS + long::ENTRY_SECONDS);
    let steps = (states + 2.0 * job.terms as f64) * size.period_edges * load.vectors() * long::EDGE_SECONDS;
    let matrices = 2.0 * states * states.max(LANES as f64) * lanes * word_bytes;
    size.estimate(
        on_threads(job, (products + steps + long::PASS_SECONDS) * passes),
        size.edges * stored::EDGE_BYTES + matrices,
    )
}

/// Finds the order of an exact total's recurrence, if that decides between it and a sweep, and takes a small share of
/// either's time. The order can be far below what the states suggest, as it is for domino tilings. With a checkpoint
/// a sweep is preferred anyway.
fn probed_order(job: &Job, size: &GraphSize, estimator: &mut Estimator) -> Result<Option<usize>> {
    if job.modulus.is_some() || !job.goal.axes.is_empty() || job.context.journal.is_some() {
        return Ok(None);
    }
    let guessed = recurrence_estimate(job, size, cut_load(job, size), None, false).seconds;
    let swept = Load::of(job, size).in_limbs(job, |load| stored_estimate(job, size, load)).seconds;
    // An estimate on a graph that is built is not asked for again, however much the rival turns out to take.
    let rival = if size.is_exact() { f64::INFINITY } else { estimator.rival_seconds };
    let seconds = long::PROBE_SHARE * guessed.min(swept).min(rival);
    // The graph may take longer, since a sweep would use it too.
    let building = long::PROBE_BUILD_FACTOR * seconds;
    if guessed < long::PROBED_FROM_SHARE * swept || size.estimate(0.0, 0.0).seconds_left() > building {
        return Ok(None);
    }
    let step_seconds = size.period_edges * long::EDGE_SECONDS + size.states * long::READ_SECONDS;
    let probe = |job: &Job, steps: u64| {
        let built = job.graph(size.kind, (building / build::UNIT_SECONDS) as u64)?;
        // The job's own sweep has not begun, so this one reports no progress.
        let quiet = Context { progress: None, ..job.context.clone() };
        let lanes =
            Lanes::single().weighted(&Weighting::new(&built.graph.schedule, &built.graph.grading, &job.goal, false));
        let system = LinearSystem::new(built.operator(job.context)?, &lanes, &[], &quiet)?;
        order_within(&system, steps as usize).map(|order| (order, order.map_or(steps, |order| 2 * order as u64)))
    };
    // Each step of the search also takes time for each step before it.
    let steps = (seconds / step_seconds).min((seconds / long::SEARCH_SECONDS).sqrt()).min(size.periods / 2.0);
    match estimator.spend(steps as u64, step_seconds, probe) {
        Err(error) if error.kind() == ErrorKind::TooLarge => Ok(None),
        outcome => outcome.map(|(order, _)| order),
    }
}

/// Unless the recurrence `is_modulo_prime`, it is found over the integers. Its `order` is guessed unless it is given.
fn recurrence_estimate(
    job: &Job,
    size: &GraphSize,
    load: Load,
    order: Option<usize>,
    is_modulo_prime: bool,
) -> Estimate {
    // A ring's pairs of frontiers repeat each root many times.
    let roots = if job.topology.keeps_seam() { 2.0 * size.states.sqrt() } else { size.states / long::STATES_PER_ROOT };
    let order = order.map_or(roots * load.lanes, |order| order as f64) + 4.0;
    let bits = long::DIGITS_SHARE * order * (size.bits + weight_bits(job, size)) / size.periods.max(1.0);
    let passes = if is_modulo_prime { 1.0 } else { exact_passes(bits).max(LANES as f64) };
    // Guessing a recurrence and proving it take about four rows for each unit of its order.
    let walks = stored_estimate(job, &size.swept_for(4.0 * order), Load { passes, ..load });
    let search = order * passes * (order * long::SEARCH_SECONDS + size.states * load.lanes * long::READ_SECONDS);
    Estimate {
        seconds: walks.seconds + on_threads(job, search) + raising_seconds(job, order, load.bits),
        bytes: walks.bytes + (8.0 * size.states + order * passes) * load.lanes * 8.0,
        ..walks
    }
}

/// The load and the periods of the walk after which the vector of a placement problem has settled.
/// Each piece keeps about two rows in suspense.
fn settling(job: &Job, size: &GraphSize) -> (Load, f64) {
    let (load, period) = (cut_load(job, size), job.periodicity().map_or(1, |periodicity| periodicity.period));
    if job.goal.is_decimal {
        return (Load { word_bytes: 16.0, ..load }, long::PLATEAU_PERIODS.min(size.periods));
    }
    let periods = (2.0 * load.lanes / period as f64 + 4.0).min(size.periods);
    let bits = load.bits.min(load.lanes * (periods * job.width().0.to_f64().value()).max(2.0).log2());
    (Load { lanes: load.lanes.max(2.0), passes: passes_for(job, bits), ..load }, periods)
}

/// Adds to the estimate of the walks the check that the vector has settled, and the power of its eigenvalue.
fn series_estimate(job: &Job, walks: Estimate, load: Load) -> Estimate {
    let word = load.lanes / 2.0 / LANES as f64 * long::VECTOR_SECONDS + long::READ_SECONDS;
    let checking = on_threads(job, walks.states * load.lanes * word * load.passes);
    let cutting = if job.goal.axes.len() > 1 { long::CUTTING_FACTOR * walks.seconds_left() } else { 0.0 };
    Estimate { seconds: walks.seconds + cutting + checking + raising_seconds(job, load.lanes, load.bits), ..walks }
}
