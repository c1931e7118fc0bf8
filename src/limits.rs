//! The memory, threads and instruction set that a run may use, and its line to the caller.

use std::{
    fmt,
    num::NonZeroUsize,
    str::FromStr,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Instant,
};

use rayon::{ThreadPool, ThreadPoolBuilder};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{
    checkpoint::Journal,
    error::{Error, ErrorKind, Result, unknown},
};

/// A job estimated to take longer than this, about three years, is refused.
pub(crate) const MOST_SECONDS: f64 = 1e8;

/// An exact count may have this many binary digits, about five million decimal ones.
pub(crate) const MOST_BITS: u64 = (1 << 24) - 3;

/// Any process has this much, so smaller jobs do not stop to ask the system.
const SURELY_FREE: f64 = (4 << 20) as f64;

/// An instruction set for the kernel. All give the same digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// Portable code.
    Scalar,
    /// 256-bit vectors on x86-64.
    Avx2,
    /// 512-bit vectors on x86-64.
    Avx512,
}

impl Simd {
    const NAMES: [(&str, Self); 3] = [("scalar", Self::Scalar), ("avx2", Self::Avx2), ("avx512", Self::Avx512)];
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].0)
    }
}

impl FromStr for Simd {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|&(_, simd)| simd).ok_or_else(|| unknown("instruction set", text, Self::NAMES.map(|(name, _)| name)))
    }
}

/// The address space of a thread's stack and allocator arena. Threads may take a quarter of what `ulimit` allows.
const THREAD_ADDRESSES: u64 = 66 << 20;

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing: `building`, `bounding`, `sweeping` or `replaying`.
    pub stage: &'static str,
    /// The part of the stage that is done, from 0 to 1, where that is known.
    pub fraction: Option<f64>,
}

/// Watches one run for a benchmark.
#[derive(Default)]
pub(crate) struct Gauge {
    pub(crate) deadline: Option<Instant>,
    /// The most bytes that were asked for at once.
    pub(crate) peak: AtomicU64,
    /// When the building ended, with the states and the edges that it gave.
    pub(crate) built: OnceLock<(Instant, u64, u64)>,
}

/// What the user allows. Whatever is left open is asked of the system when first needed.
#[derive(Clone, Default)]
pub(crate) struct Limits {
    pub(crate) memory: Option<u64>,
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) simd: Option<Simd>,
    pub(crate) progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) stop: Option<Arc<AtomicBool>>,
    /// The checkpoint of the job in hand.
    pub(crate) journal: Option<Arc<Journal>>,
    pub(crate) gauge: Option<Arc<Gauge>>,
    /// From this time on all work gives up. It is for estimates that are wanted soon.
    pub(crate) patience: Option<Instant>,
    pub(crate) pool: Arc<OnceLock<Option<ThreadPool>>>,
}

impl Limits {
    /// The bytes that a job may hold at once.
    pub(crate) fn memory(&self) -> u64 {
        self.memory.map_or(usable() / 5 * 4, |asked| asked.min(usable()))
    }

    pub(crate) fn fits(&self, bytes: f64) -> bool {
        if bytes <= SURELY_FREE {
            self.memory.is_none_or(|asked| bytes <= asked as f64)
        } else {
            bytes <= self.memory() as f64
        }
    }

    /// Refuses if `bytes` do not fit. `what` is the subject of the refusal.
    pub(crate) fn require(&self, bytes: f64, what: &str) -> Result<()> {
        self.admit(bytes, |limit| {
            let about = if bytes < 1e300 { "about " } else { "" };
            format!("{what} needs {about}{} of memory, and the limit is {limit}", show_bytes(bytes))
        })
    }

    /// As [`Self::require`], for something that is still growing.
    pub(crate) fn require_more(&self, bytes: f64, what: &str) -> Result<()> {
        self.admit(bytes, |limit| format!("{what} needs more memory than the limit of {limit}"))
    }

    fn admit(&self, bytes: f64, complaint: impl FnOnce(String) -> String) -> Result<()> {
        if self.fits(bytes) {
            self.gauge.iter().for_each(|gauge| _ = gauge.peak.fetch_max(bytes as u64, Ordering::Relaxed));
            return Ok(());
        }
        Err(Error::out_of_memory(format!("{}: {}", complaint(show_bytes(self.memory() as f64)), self.remedy(bytes))))
    }

    /// What the user can do about a job that needs so much memory.
    pub(crate) fn remedy(&self, bytes: f64) -> String {
        if bytes < usable() as f64 && self.memory.is_some() {
            format!("try a larger --memory ({} are free), or a smaller job", show_bytes(usable() as f64))
        } else if address_limit().is_some_and(|limit| limit < 2 * usable() + (1 << 30)) {
            "try a smaller job, or raise the limits that `ulimit -v` and `ulimit -d` show".to_owned()
        } else {
            "try a smaller job, or a machine with more free memory".to_owned()
        }
    }

    pub(crate) fn threads(&self) -> usize {
        // Threads beyond a few for each core only take memory.
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        let room = address_limit().map_or(u64::MAX, |limit| limit / 4 / THREAD_ADDRESSES).max(1);
        self.threads.map_or(cores, |asked| asked.get().min(4 * cores)).min(room.try_into().unwrap_or(usize::MAX))
    }

    /// The worker threads, started on first use. `None` if there is to be one thread, or the system gives no more.
    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            (self.threads() > 1).then(|| ThreadPoolBuilder::new().num_threads(self.threads()).build().ok()).flatten()
        };
        self.pool.get_or_init(start).as_ref()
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

    /// Tells the caller how far the run is, and fails if the caller has asked it to stop.
    pub(crate) fn report(&self, stage: &'static str, fraction: Option<f64>) -> Result<()> {
        if let Some(progress) = &self.progress {
            progress(Progress { stage, fraction });
        }
        let is_late = self.gauge.as_ref().and_then(|gauge| gauge.deadline).is_some_and(|end| Instant::now() > end);
        if is_late || self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        if self.is_out_of_patience() { Err(Error::giving_up()) } else { Ok(()) }
    }

    pub(crate) fn is_out_of_patience(&self) -> bool {
        self.patience.is_some_and(|end| Instant::now() > end)
    }

    /// Marks the end of the building.
    pub(crate) fn built(&self, states: usize, edges: usize) {
        self.gauge.iter().for_each(|gauge| _ = gauge.built.set((Instant::now(), states as u64, edges as u64)));
    }
}

fn usable() -> u64 {
    static USABLE: OnceLock<u64> = OnceLock::new();
    *USABLE.get_or_init(usable_memory)
}

/// The least of the free memory, the room in the process's control group, and the room under `ulimit -v` and `-d`.
fn usable_memory() -> u64 {
    let Ok(mut system) = System::new() else {
        return 1 << 30;
    };
    system.refresh_memory();
    let mut usable = system.available_memory();
    let mut mapped = 0;
    if let Ok(pid) = sysinfo::get_current_pid() {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing().with_memory(),
        );
        if let Some(process) = system.process(pid) {
            mapped = process.virtual_memory();
            // The group's file cache can be dropped, so only its resident memory is taken.
            usable = process
                .cgroup_limits()
                .map_or(usable, |group| usable.min(group.total_memory.saturating_sub(group.rss)));
        }
    }
    // Each thread's stack and allocator arena take address space that no budget sees.
    address_limit().map_or(usable, |limit| usable.min(limit.saturating_sub(mapped) / 3 * 2))
}

#[cfg(unix)]
fn address_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn address_limit() -> Option<u64> {
    None
}

/// A whole number up to a million, and three digits with an exponent beyond.
pub(crate) fn show_number(number: f64) -> String {
    match number {
        ..1e6 => format!("{number:.0}"),
        ..1e300 => format!("{number:.2e}"),
        _ => "over 1e300".to_owned(),
    }
}

fn show_scaled(value: f64, units: &[(&str, f64)]) -> String {
    let (unit, size) = units.iter().rfind(|&&(_, size)| value >= size).unwrap_or(&units[0]);
    let scaled = value / size;
    if scaled < 10.0 { format!("{scaled:.1} {unit}") } else { format!("{} {unit}", show_number(scaled)) }
}

pub(crate) fn show_bytes(bytes: f64) -> String {
    show_scaled(bytes, &[("KiB", 1024.0), ("MiB", 1024f64.powi(2)), ("GiB", 1024f64.powi(3)), ("TiB", 1024f64.powi(4))])
}

pub(crate) fn show_seconds(seconds: f64) -> String {
    show_scaled(
        seconds,
        &[("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("hours", 3600.0), ("days", 86_400.0), ("years", 31_557_600.0)],
    )
}
