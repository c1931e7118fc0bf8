//! What every stage of a run is handed: its limits, and its lines to the caller, the checkpoint and a benchmark.

use std::str::FromStr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::checkpoint::Journal;
use crate::error::{Error, ErrorKind, Result, unknown};
use crate::platform::{Limits, show_bytes};

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing: `building`, `bounding`, `sweeping`, `meeting` or `replaying`.
    pub stage: &'static str,
    /// The part of the stage that is done, from 0 to 1, where that is known.
    pub fraction: Option<f64>,
}

/// How a sweep finds exact counts. All routes give the same digits.
///
/// Residues take over wherever another route does not apply, or does not fit in memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExactRoute {
    /// Whichever is expected to be quickest.
    #[default]
    Auto,
    /// One sweep for each of several primes. Its memory does not grow with the digits.
    Residues,
    /// One sweep down the board, whose numbers gain limbs as they grow.
    Limbs,
    /// Limbs down the upper half of the board, and up the lower half.
    Halves,
}

impl FromStr for ExactRoute {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let routes =
            [("auto", Self::Auto), ("residues", Self::Residues), ("limbs", Self::Limbs), ("halves", Self::Halves)];
        let found = routes.iter().find(|(name, _)| *name == text).map(|&(_, route)| route);
        found.ok_or_else(|| unknown("route", text, routes.map(|(name, _)| name)))
    }
}

/// What a benchmark measures of one run.
#[derive(Default)]
pub(crate) struct Statistics {
    /// The run is interrupted at this time.
    pub(crate) deadline: Option<Instant>,
    /// The most bytes that were asked for at once.
    pub(crate) peak_bytes: AtomicU64,
    pub(crate) built: OnceLock<Built>,
}

/// The moment at which a run had built its operator, and that operator's size.
#[derive(Clone, Copy)]
pub(crate) struct Built {
    pub(crate) at: Instant,
    pub(crate) states: u64,
    pub(crate) edges: u64,
}

/// The surroundings of a run. Nothing in it changes an answer.
#[derive(Clone, Default)]
pub(crate) struct Context {
    pub(crate) limits: Limits,
    pub(crate) exact: ExactRoute,
    pub(crate) progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) stop: Option<Arc<AtomicBool>>,
    /// The checkpoint of the job in hand.
    pub(crate) journal: Option<Arc<Journal>>,
    pub(crate) statistics: Option<Arc<Statistics>>,
}

impl Context {
    /// Refuses unless `bytes` fit the limit. `what` is the subject of the refusal, such as "the sweep".
    pub(crate) fn require(&self, bytes: f64, what: &str) -> Result<()> {
        self.admit(bytes, |limit| {
            let about = if bytes < 1e300 { "about " } else { "" };
            format!("{what} needs {about}{} of memory, and the limit is {limit}", show_bytes(bytes))
        })?;
        self.guard_memory(0.0)
    }

    /// As [`Self::require`], for something that is still growing, so that its final size is not known.
    pub(crate) fn require_more(&self, bytes: f64, what: &str) -> Result<()> {
        self.require_blocks(bytes, what)?;
        // Its largest list or table may double at any time.
        self.guard_memory(0.75 * bytes)
    }

    /// As [`Self::require_more`], for something that grows in small blocks.
    pub(crate) fn require_blocks(&self, bytes: f64, what: &str) -> Result<()> {
        self.admit(bytes, |limit| format!("{what} needs more memory than the limit of {limit}"))?;
        self.guard_memory(0.0)
    }

    /// Counts a result against the limit until the job ends, and then does what [`Self::require_kept`] does.
    pub(crate) fn keep(&self, bytes: usize, what: &str) -> Result<()> {
        self.limits.keep(bytes as u64);
        self.require_kept(what)
    }

    /// Refuses if the kept results take over three quarters of the limit, since a sweep with less room than the rest
    /// would crawl. `what` names them, such as "the terms so far".
    pub(crate) fn require_kept(&self, what: &str) -> Result<()> {
        let kept = self.limits.kept() as f64;
        if self.limits.fits(kept / 3.0) {
            return Ok(());
        }
        let (limit, remedy) = (show_bytes(self.limits.whole_memory() as f64), self.limits.remedy(kept / 0.75));
        Err(Error::too_large(format!("{what} take {} of memory, and the limit is {limit}: {remedy}", show_bytes(kept))))
    }

    fn admit(&self, bytes: f64, complaint: impl FnOnce(String) -> String) -> Result<()> {
        if !self.limits.fits(bytes) {
            let complaint = complaint(show_bytes(self.limits.memory() as f64));
            return Err(Error::out_of_memory(format!("{complaint}: {}", self.limits.remedy(bytes))));
        }
        if let Some(statistics) = &self.statistics {
            statistics.peak_bytes.fetch_max(bytes as u64, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Runs an estimate. The memory that it asks about is no part of a benchmark's peak.
    pub(crate) fn outside_peak<T>(&self, estimate: impl FnOnce() -> T) -> T {
        let Some(statistics) = &self.statistics else { return estimate() };
        let peak = statistics.peak_bytes.load(Ordering::Relaxed);
        let outcome = estimate();
        statistics.peak_bytes.store(peak, Ordering::Relaxed);
        outcome
    }

    fn guard_memory(&self, step: f64) -> Result<()> {
        if !self.limits.is_running_out(step as u64) {
            return Ok(());
        }
        let remedy = self.limits.remedy(f64::INFINITY);
        Err(Error::out_of_memory(format!("the job has used up the memory that the system has left: {remedy}")))
    }

    /// Tells the caller how far the run is, and then does what [`Self::check_stop`] does.
    pub(crate) fn report(&self, stage: &'static str, fraction: Option<f64>) -> Result<()> {
        if let Some(progress) = &self.progress {
            progress(Progress { stage, fraction });
        }
        self.check_stop()
    }

    /// Fails if the caller has asked the run to stop, or memory is running out.
    pub(crate) fn check_stop(&self) -> Result<()> {
        let deadline = self.statistics.as_ref().and_then(|statistics| statistics.deadline);
        let is_stopped = self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed));
        if is_stopped || deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        self.guard_memory(0.0)
    }

    /// Returns the route for the exact counts of the question in hand. Unless one is asked for, saved residues are gone on with.
    pub(crate) fn exact_route(&self) -> ExactRoute {
        if self.exact == ExactRoute::Auto && self.journal.as_deref().is_some_and(Journal::took_residues) {
            ExactRoute::Residues
        } else {
            self.exact
        }
    }

    /// Whether states that differ by a renaming of values may be merged. A checkpoint goes on as it was begun.
    pub(crate) fn merges_values(&self) -> bool {
        self.journal.as_ref().is_none_or(|journal| !journal.predates_renaming())
    }

    /// Tells a benchmark that the building has ended, with an operator of this size.
    pub(crate) fn built(&self, states: usize, edges: usize) {
        if let Some(statistics) = &self.statistics {
            statistics.built.get_or_init(|| Built { at: Instant::now(), states: states as u64, edges: edges as u64 });
        }
    }
}
