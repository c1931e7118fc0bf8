//! What a counter may use.

use std::{
    fmt,
    num::NonZeroUsize,
    sync::{Arc, atomic::AtomicBool},
};

use crate::{
    error::{Result, unknown},
    limits::{Limits, Progress, Simd},
    strategy::{Strategy, built_in},
};

/// The resources that a [`Counter`](crate::Counter) may use, and its line to the caller. None of them changes an answer.
#[derive(Clone)]
#[must_use]
pub struct Settings {
    pub(crate) limits: Limits,
    pub(crate) strategies: Vec<Arc<dyn Strategy>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { limits: Limits::default(), strategies: built_in() }
    }
}

impl Settings {
    /// All cores, the widest instruction set, and four fifths of the memory that the process may really use.
    pub fn new() -> Self {
        Self::default()
    }

    /// Caps the threads. Small jobs start none.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        (self.limits.threads, self.limits.pool) = (Some(threads), Arc::default());
        self
    }

    /// Caps the memory. A job that needs more is refused.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// Caps the instruction set, in place of the environment variable `ROWSWEEP_SIMD`.
    pub fn simd(mut self, cap: Simd) -> Self {
        self.limits.simd = Some(cap);
        self
    }

    /// Has `report` called often during a run, from any thread.
    pub fn progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.limits.progress = Some(Arc::new(report));
        self
    }

    /// Has runs fail with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted) soon after `flag` is set.
    pub fn stop_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.limits.stop = Some(flag);
        self
    }

    /// The names that [`Query::strategy`](crate::Query::strategy) takes, besides `auto`.
    pub fn strategies(&self) -> Vec<&str> {
        self.strategies.iter().map(|strategy| strategy.name()).collect()
    }

    /// The strategy of this name, or all.
    pub(super) fn allowed(&self, name: Option<&str>) -> Result<&[Arc<dyn Strategy>]> {
        let Some(name) = name else {
            return Ok(&self.strategies);
        };
        let found = self.strategies.iter().find(|strategy| strategy.name() == name);
        found
            .map(std::slice::from_ref)
            .ok_or_else(|| unknown("strategy", name, ["auto"].into_iter().chain(self.strategies())))
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Limits { memory, threads, simd, .. } = &self.limits;
        f.debug_struct("Settings")
            .field("memory", memory)
            .field("threads", threads)
            .field("simd", simd)
            .finish_non_exhaustive()
    }
}
