//! What a route is expected to take, and the refusal of one that takes too much.

use super::{cache::GraphKind, calibration::threads, job::Job};
use crate::error::{Error, Result};
use crate::platform::{MOST_SECONDS, show_number, show_seconds};

/// What a strategy expects a job to take.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The most states between two rows.
    pub states: f64,
    /// The edges that are stored.
    pub edges: f64,
    /// The time to build and to run.
    pub seconds: f64,
    /// The peak memory.
    pub bytes: f64,
    /// Whether states and edges are counted, not extrapolated.
    pub exact: bool,
    /// Whether the time should be right to within a factor of four. If not, it is a guess or only a floor.
    pub known: bool,
    /// Whether the figures are only what the route was seen to pass.
    pub(crate) is_floor: bool,
    /// The part of the time that estimating has already done.
    pub(super) seconds_done: f64,
    /// The graph whose size the figures rest on. The planner builds it before it takes the route.
    pub(super) graph: Option<GraphKind>,
    /// Whether the route sweeps so much narrower boards that a trial on the whole one is not worth starting.
    pub(super) outruns_trials: bool,
}

impl Estimate {
    /// For a strategy of your own. [`Job::graph_size`] gives the figures of the graph to start from.
    pub fn new(states: f64, edges: f64, seconds: f64, bytes: f64) -> Self {
        let (exact, is_floor, seconds_done, graph, outruns_trials) = Default::default();
        Self { states, edges, seconds, bytes, exact, known: true, is_floor, seconds_done, graph, outruns_trials }
    }

    pub(super) fn seconds_left(&self) -> f64 {
        (self.seconds - self.seconds_done).max(0.0)
    }

    /// Refuses a route that is past the limits. `what` is the subject of the refusal.
    /// `is_exact_count` says that a residue would be quicker, and that the user could ask for one.
    pub(super) fn check(&self, what: &str, job: &Job, is_exact_count: bool) -> Result<()> {
        let about = if self.exact || self.states >= 1e300 { "" } else { "about " };
        let subject = if self.is_floor {
            what.to_owned()
        } else {
            format!("{what}, with {about}{} states,", show_number(self.states))
        };
        if self.seconds > MOST_SECONDS && job.fits(self.bytes) {
            let remedy = if is_exact_count { "ask for a residue with --mod, or try" } else { "try" };
            let (time, limit) = (show_seconds(self.seconds), show_seconds(MOST_SECONDS));
            let grade =
                if job.goal.axes.is_empty() { "" } else { ", or a grade that is small enough to be cut off in memory" };
            return Err(Error::too_large(format!(
                "{subject} would take {} {time}, and the limit is {limit}: {remedy} a smaller board{grade}",
                if self.is_floor { "over" } else { "about" }
            )));
        }
        job.context.require(self.bytes, &subject)
    }
}

/// The time that the job's threads take for work of so many seconds in the kernel.
pub(super) fn on_threads(job: &Job, seconds: f64) -> f64 {
    if seconds < threads::SHARED_FROM_SECONDS {
        return seconds;
    }
    seconds / (1.0 + threads::KERNEL_SHARE * (job.planned_threads() - 1) as f64)
}
