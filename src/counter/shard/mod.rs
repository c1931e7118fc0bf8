//! This module splits a count or a table into shards, which need no contact with each other.
//!
//! The work is a list of primes, or of points at which the table's polynomial is evaluated. The list depends only on
//! the job and the number of parts, and is dealt out to the parts in turn. Strategies prove different bounds on the
//! answer, so parts may disagree on where the list ends. But all of them reach the end that the least bound gives,
//! which is enough. A single residue has no such list, but on a torus it is split by the [`seam`].

mod compute;
mod contents;
mod file;
mod merge;
mod seam;

pub use self::contents::Shard;
