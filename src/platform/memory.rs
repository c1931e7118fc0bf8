//! Asks the system how much more memory this process can take without being killed.

use std::path::Path;

use sysinfo::System;

use super::cgroup::room_in_groups;

/// The stack of a worker thread, which both `ulimit -v` and `ulimit -d` count.
const STACK_BYTES: u64 = 2 << 20;

/// The addresses that the allocator reserves for each thread. Only `ulimit -v` counts them, and twice for a moment.
const ARENA_BYTES: u64 = 64 << 20;

/// What the system has left for the process, at one moment.
#[derive(Debug, Clone, Copy)]
pub(super) struct Headroom {
    /// The bytes that a job may take.
    pub(super) bytes: u64,
    /// Whether `ulimit` decides those bytes.
    pub(super) is_by_ulimit: bool,
}

impl Headroom {
    /// Takes the least of the free memory, the room in the control groups, and the room under `ulimit -v` and `-d`.
    pub(super) fn now() -> Self {
        let free = System::new().map_or(1 << 30, |mut system| {
            system.refresh_memory();
            system.available_memory()
        });
        let physical = free.min(room_in_groups(Path::new("/proc/self")).unwrap_or(u64::MAX));
        // The threads take up to a quarter, and a list that grows has addresses that it has not filled.
        let under_ulimit = ulimit_rooms().map(|room| room.bytes / 3 * 2).min().unwrap_or(u64::MAX);
        Self { bytes: physical.min(under_ulimit), is_by_ulimit: under_ulimit < physical }
    }
}

/// Returns how many threads fit in a quarter of the room under `ulimit`.
pub(super) fn threads_that_fit() -> usize {
    let threads = ulimit_rooms().map(|room| room.bytes / 4 / room.bytes_per_thread).min();
    threads.and_then(|threads| usize::try_from(threads).ok()).unwrap_or(usize::MAX)
}

/// The room under one of the limits that `ulimit` sets.
struct UlimitRoom {
    bytes: u64,
    bytes_per_thread: u64,
}

/// Returns the room under `ulimit -v` and `ulimit -d`, where they are set. Each is charged only what it counts.
#[cfg(unix)]
fn ulimit_rooms() -> impl Iterator<Item = UlimitRoom> {
    use rustix::process::{Resource, getrlimit};
    let limits = [(Resource::As, "VmSize:", STACK_BYTES + ARENA_BYTES), (Resource::Data, "VmData:", STACK_BYTES)];
    limits.into_iter().filter_map(|(resource, line, bytes_per_thread)| {
        let limit = getrlimit(resource).current?;
        Some(UlimitRoom { bytes: limit.saturating_sub(charged(line).unwrap_or(0)), bytes_per_thread })
    })
}

#[cfg(not(unix))]
fn ulimit_rooms() -> impl Iterator<Item = UlimitRoom> {
    std::iter::empty()
}

/// Returns the bytes in the line of this name in the status of the process. Only Linux has that file.
#[cfg(unix)]
fn charged(name: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}
