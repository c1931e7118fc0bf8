//! The memory, the threads and the instruction set that a job may use.

use std::num::NonZeroUsize;
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::memory::{Headroom, threads_that_fit};
use super::simd::Simd;
use super::units::show_bytes;
use crate::error::{Error, Result};

/// A job estimated to take longer than this, about three years, is refused.
pub(crate) const MOST_SECONDS: f64 = 1e8;

/// An exact count may have this many binary digits, about five million decimal ones.
pub(crate) const MOST_BITS: u64 = (1 << 24) - 3;

/// Any process has this much, so smaller jobs do not stop to ask the system.
const SURELY_FREE: f64 = (4 << 20) as f64;

/// What the user allows. Whatever is left open is asked of the system when it is first needed.
#[derive(Debug, Clone, Default)]
pub(crate) struct Limits {
    pub(crate) memory: Option<u64>,
    threads: Option<NonZeroUsize>,
    pub(crate) simd: Option<Simd>,
    pool: Arc<OnceLock<Option<Workers>>>,
    /// It is `None` between jobs.
    job: Option<Arc<JobResources>>,
}

/// What one job has been told by the system, and has set aside. The system is asked only once for each job, since
/// later the job's own memory would be missing from the answer.
#[derive(Debug, Default)]
struct JobResources {
    headroom: OnceLock<Headroom>,
    threads_that_fit: OnceLock<usize>,
    /// The bytes of the results that are kept until the job ends.
    kept: AtomicU64,
}

#[derive(Debug)]
struct Workers {
    pool: ThreadPool,
    /// The process that started them. A forked child has none of its parent's threads.
    process: u32,
}

impl Limits {
    /// The same limits with a cap on the threads, and so with a pool of their own.
    pub(crate) fn with_threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: Some(threads), pool: Arc::default(), ..self }
    }

    /// Has the system asked anew, unless a job is under way. Questions within a job share what it was told.
    pub(crate) fn start_job(&mut self) {
        self.job.get_or_insert_default();
    }

    /// Returns the bytes that the system has left for the job, and whether `ulimit` decides them.
    fn headroom(&self) -> (u64, bool) {
        let figures = |headroom: &Headroom| (headroom.bytes, headroom.is_by_ulimit);
        self.job
            .as_ref()
            .map_or_else(|| figures(&Headroom::now()), |job| figures(job.headroom.get_or_init(Headroom::now)))
    }

    /// Whether the process is about to be killed for its memory, whatever the job has counted. `step` is the most that it
    /// may next take at once. A small job never asks.
    pub(crate) fn is_running_out(&self, step: u64) -> bool {
        self.job.as_ref().and_then(|job| job.headroom.get()).is_some_and(|headroom| headroom.is_running_out(step))
    }

    /// The bytes that a job may hold at once, with the results that it keeps.
    pub(crate) fn whole_memory(&self) -> u64 {
        let (usable, _) = self.headroom();
        self.memory.map_or(usable / 5 * 4, |asked| asked.min(usable))
    }

    /// The bytes that a job may hold beside the results that it keeps.
    pub(crate) fn memory(&self) -> u64 {
        self.whole_memory().saturating_sub(self.kept())
    }

    /// The bytes of the results that the job keeps.
    pub(crate) fn kept(&self) -> u64 {
        self.job.as_ref().map_or(0, |job| job.kept.load(Ordering::Relaxed))
    }

    /// Sets memory aside until the job ends.
    pub(crate) fn keep(&self, bytes: u64) {
        self.job.iter().for_each(|job| _ = job.kept.fetch_add(bytes, Ordering::Relaxed));
    }

    pub(crate) fn fits(&self, bytes: f64) -> bool {
        let bytes = bytes + self.kept() as f64;
        if bytes <= SURELY_FREE {
            self.memory.is_none_or(|asked| bytes <= asked as f64)
        } else {
            bytes <= self.whole_memory() as f64
        }
    }

    /// What the user can do about a job that needs so much memory.
    pub(crate) fn remedy(&self, bytes: f64) -> String {
        let (usable, is_by_ulimit) = self.headroom();
        if bytes < usable as f64 && self.memory.is_some() {
            format!("try a larger --memory ({} are free), or a smaller job", show_bytes(usable as f64))
        } else if is_by_ulimit {
            "try a smaller job, or raise the limits that `ulimit -v` and `ulimit -d` show".to_owned()
        } else {
            "try a smaller job, or a machine with more free memory".to_owned()
        }
    }

    pub(crate) fn threads(&self) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        if let Some(workers) = self.pool.get() {
            return workers.as_ref().map_or(1, |workers| workers.pool.current_num_threads());
        }
        let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        let room =
            self.job.as_ref().map_or_else(threads_that_fit, |job| *job.threads_that_fit.get_or_init(threads_that_fit));
        // Threads beyond a few for each core only take memory.
        self.threads.map_or(cores, |asked| asked.get().min(4 * cores)).min(room.max(1))
    }

    /// The worker threads, started on first use. `None` if there is to be one thread, or the system gives no more.
    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let threads = Some(self.threads()).filter(|&threads| threads > 1)?;
            // The headroom leaves a share for the threads, so it is taken before they start.
            self.headroom();
            Some(Workers { pool: ThreadPoolBuilder::new().num_threads(threads).build().ok()?, process: process::id() })
        };
        let workers = self.pool.get_or_init(start).as_ref();
        workers.filter(|workers| workers.process == process::id()).map(|workers| &workers.pool)
    }

    /// The widest instruction set that the user allows.
    pub(crate) fn simd_cap(&self) -> Result<Simd> {
        match (self.simd, std::env::var_os("ROWSWEEP_SIMD").filter(|name| !name.is_empty())) {
            (Some(cap), _) => Ok(cap),
            (None, Some(name)) => {
                name.to_string_lossy().parse().map_err(|error| Error::bad_input(format!("ROWSWEEP_SIMD: {error}")))
            }
            (None, None) => Ok(Simd::Avx512),
        }
    }
}
