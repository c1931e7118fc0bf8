//! What the machine offers a job: memory, threads and an instruction set, and the limits that a user sets on them.

mod cgroup;
mod limits;
mod memory;
mod simd;
mod threads;
mod units;

pub(crate) use self::limits::{Limits, MOST_BITS, MOST_SECONDS};
pub(crate) use self::threads::{Threads, lock};
pub(crate) use self::units::{show_bytes, show_number, show_seconds};
pub use self::{memory::threads_that_fit, simd::Simd};
