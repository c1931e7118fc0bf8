//! Asks the system how much more memory this process can take without being killed, and watches what it does take.
//!
//! A job counts its large structures against its limit. It does not see what the allocator keeps back for each thread,
//! nor always what two routes hold together. So the real usage is looked at too, as a last guard.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use sysinfo::System;

use super::cgroup::room_in_groups;

/// A worker thread's stack, and the freed memory that the allocator keeps for it.
const THREAD_BYTES: u64 = 8 << 20;

/// The addresses that the allocator reserves for each thread. Only `ulimit -v` counts them.
const THREAD_ADDRESSES: u64 = 66 << 20;

/// The usage is read no more often than this. A reading takes a few microseconds.
const READING_INTERVAL: Duration = Duration::from_millis(2);

/// What one of the system's limits counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(unix), expect(dead_code))]
enum Charge {
    /// Memory in use that no file backs, which the machine and the control groups must find room for.
    Resident,
    /// All addresses, for `ulimit -v`.
    Addresses,
    /// Addresses that can be written to, for `ulimit -d`.
    Data,
}

/// What the system had left for the process at the start of a job.
#[derive(Debug)]
pub(super) struct Headroom {
    /// The bytes that the job may take.
    pub(super) bytes: u64,
    /// Whether `ulimit` decides those bytes.
    pub(super) is_by_ulimit: bool,
    guard: Mutex<UsageGuard>,
}

#[derive(Debug)]
struct UsageGuard {
    read_at: Instant,
    gauges: Vec<Gauge>,
}

/// The usage under one of the system's limits.
#[derive(Debug)]
struct Gauge {
    charge: Charge,
    /// The latest reading.
    used: u64,
    /// Past this much, the process is about to be killed.
    mark: u64,
    limit: u64,
}

impl Gauge {
    fn new(charge: Charge, room: u64) -> Option<Self> {
        // Addresses are taken in large steps and memory page by page, so the first need the wider margin.
        let (used, margin) = (usage(charge)?, if charge == Charge::Resident { room / 32 } else { room / 6 });
        let limit = used.saturating_add(room);
        Some(Self { charge, used, mark: limit - margin, limit })
    }
}

impl Headroom {
    /// Takes the least of the free memory, the room in the control groups, and the room under `ulimit -v` and `-d`.
    pub(super) fn now() -> Self {
        let free = System::new().map_or(1 << 30, |mut system| {
            system.refresh_memory();
            system.available_memory()
        });
        let physical = free.min(room_in_groups(Path::new("/proc/self")).unwrap_or(u64::MAX));
        let rooms = ulimit_rooms();
        // The threads take up to a quarter, and a list that grows has addresses that it has not filled.
        let under_ulimit = rooms.iter().map(|(_, room)| room / 3 * 2).min().unwrap_or(u64::MAX);
        let rooms = rooms.into_iter().chain([(Charge::Resident, physical)]);
        let gauges = rooms.filter_map(|(charge, room)| Gauge::new(charge, room)).collect();
        let guard = Mutex::new(UsageGuard { read_at: Instant::now(), gauges });
        Self { bytes: physical.min(under_ulimit), is_by_ulimit: under_ulimit < physical, guard }
    }

    /// Returns whether the process has nearly used up the headroom and is still growing, or could not take `step` more
    /// addresses at once. Freed memory often stays with the allocator, so a later route may go on while it only uses that.
    pub(super) fn is_running_out(&self, step: u64) -> bool {
        let Ok(mut guard) = self.guard.try_lock() else { return false };
        let mut is_past = false;
        if guard.read_at.elapsed() >= READING_INTERVAL {
            guard.read_at = Instant::now();
            for gauge in &mut guard.gauges {
                gauge.used = usage(gauge.charge).unwrap_or(gauge.used);
                is_past |= gauge.used > gauge.mark;
                gauge.mark = gauge.mark.max(gauge.used);
            }
        }
        is_past || guard.gauges.iter().any(|gauge| gauge.charge != Charge::Resident && gauge.used + step > gauge.limit)
    }
}

/// Returns how many threads fit in a quarter of the room under `ulimit`.
pub fn threads_that_fit() -> usize {
    let each = |charge| if charge == Charge::Addresses { THREAD_ADDRESSES } else { THREAD_BYTES };
    let threads = ulimit_rooms().into_iter().map(|(charge, room)| room / 4 / each(charge)).min();
    threads.and_then(|threads| usize::try_from(threads).ok()).unwrap_or(usize::MAX)
}

/// Returns the room under `ulimit -v` and `ulimit -d`, where they are set. Each is charged only what it counts.
#[cfg(unix)]
fn ulimit_rooms() -> Vec<(Charge, u64)> {
    use rustix::process::{Resource, getrlimit};
    let room =
        |(resource, charge)| Some((charge, getrlimit(resource).current?.saturating_sub(usage(charge).unwrap_or(0))));
    [(Resource::As, Charge::Addresses), (Resource::Data, Charge::Data)].into_iter().filter_map(room).collect()
}

#[cfg(not(unix))]
fn ulimit_rooms() -> Vec<(Charge, u64)> {
    Vec::new()
}

/// Returns the bytes that the process is charged now.
#[cfg(target_os = "linux")]
fn usage(charge: Charge) -> Option<u64> {
    use itertools::Itertools;
    let text = std::fs::read_to_string("/proc/self/statm").ok()?;
    let pages = text.split_whitespace().map_while(|pages| pages.parse::<u64>().ok());
    let (all, resident, of_files, _, _, data) = pages.take(6).collect_tuple()?;
    let pages = match charge {
        Charge::Resident => resident.saturating_sub(of_files),
        Charge::Addresses => all,
        Charge::Data => data,
    };
    Some(pages * rustix::param::page_size() as u64)
}

#[cfg(not(target_os = "linux"))]
fn usage(_: Charge) -> Option<u64> {
    None
}
