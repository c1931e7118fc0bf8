//! This module holds what a counter may use: limits, strategies, a checkpoint and the caller's callbacks.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::checkpoint::Notes;
use crate::context::{Context, ExactRoute, Progress};
use crate::error::{Result, unknown};
use crate::plan::{Custom, Method, Strategy, built_in};
use crate::platform::Simd;

/// The resources that a [`Counter`](crate::Counter) may use, and the callbacks that it reports to. None of them changes
/// an answer.
#[derive(Clone)]
#[must_use]
pub struct Settings {
    pub(crate) context: Context,
    pub(crate) strategies: Vec<Arc<dyn Method>>,
    pub(crate) checkpoint: Option<(PathBuf, Duration)>,
    pub(super) notes: Option<Notes>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { context: Context::default(), strategies: built_in(), checkpoint: None, notes: None }
    }
}

impl Settings {
    /// All cores, the widest instruction set, and four fifths of the memory that the process may really use.
    pub fn new() -> Self {
        Self::default()
    }

    /// Caps the threads. Small jobs start none.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.context.limits = self.context.limits.with_threads(threads);
        self
    }

    /// Caps the memory. A job that needs more is refused.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.context.limits.memory = Some(bytes);
        self
    }

    /// Caps the instruction set, in place of the environment variable `ROWSWEEP_SIMD`.
    pub fn simd(mut self, cap: Simd) -> Self {
        self.context.limits.simd = Some(cap);
        self
    }

    /// Asks for one route to exact counts, in place of the quickest.
    pub fn exact(mut self, route: ExactRoute) -> Self {
        self.context.exact = route;
        self
    }

    /// Has `report` called often during a run, from any thread.
    pub fn progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.context.progress = Some(Arc::new(report));
        self
    }

    /// Has runs fail with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted) soon after `flag` is set.
    pub fn stop_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.context.stop = Some(flag);
        self
    }

    /// Saves progress in `folder`, at the first row's end after each `every` and when stopped, and resumes from it.
    ///
    /// A folder serves one job: one call of a [`Counter`](crate::Counter), on a rule with a [name](crate::Rule::named).
    /// If it is damaged, in use or another job's, the call fails with [`BadInput`](crate::ErrorKind::BadInput).
    pub fn checkpoint(mut self, folder: impl Into<PathBuf>, every: Duration) -> Self {
        self.checkpoint = Some((folder.into(), every));
        self
    }

    /// Has `tell` called with each remark for the user, such as that a job is resuming.
    pub fn notes(mut self, tell: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.notes = Some(Arc::new(tell));
        self
    }

    /// Adds a strategy. One of the same name is replaced.
    pub fn strategy(mut self, strategy: impl Strategy) -> Self {
        self.strategies.retain(|known| known.name() != strategy.name());
        self.strategies.push(Arc::new(Custom(Arc::new(strategy))));
        self
    }

    /// The names that [`Query::strategy`](crate::Query::strategy) takes, besides `auto`.
    pub fn strategies(&self) -> Vec<&str> {
        self.strategies.iter().map(|strategy| strategy.name()).collect()
    }

    /// Returns the settings for one job, which has its own reading of the free memory.
    pub(crate) fn starting_job(mut self) -> Self {
        self.context.limits.start_job();
        self
    }

    pub(crate) fn note(&self, text: &str) {
        self.notes.iter().for_each(|note| note(text));
    }

    /// Returns the strategy of this name, or all of them if none is named.
    pub(super) fn allowed(&self, name: Option<&str>) -> Result<&[Arc<dyn Method>]> {
        let Some(name) = name else { return Ok(&self.strategies) };
        let found = self.strategies.iter().find(|strategy| strategy.name() == name).map(std::slice::from_ref);
        found.ok_or_else(|| unknown("strategy", name, ["auto"].into_iter().chain(self.strategies())))
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("limits", &self.context.limits)
            .field("checkpoint", &self.checkpoint)
            .finish_non_exhaustive()
    }
}
