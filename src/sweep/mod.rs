//! The graded dynamic programme: it takes a state vector through the rows, in whatever semiring the question needs.
//!
//! An [`Operator`] applies rows to a vector. The [`Scheduler`] chooses the semirings of the passes, and shares out the threads.

mod answer;
mod binding;
mod buffer;
mod counts;
mod decimals;
mod forecast;
mod goal;
mod keys;
mod lanes;
mod limbs;
mod operator;
mod optimum;
mod pass;
mod points;
mod powers;
mod readout;
mod rescale;
mod rows;
mod runner;
mod saved;
mod scale;
mod scattered;
mod scheduler;
mod system;
mod trace;
mod vector;
mod weighting;

pub(crate) use self::answer::{sweep, sweep_late_weight};
pub(crate) use self::binding::Rescorable;
pub(crate) use self::buffer::{Buffer, BufferPool};
pub(crate) use self::counts::{Numbers, Residues, compute};
pub(crate) use self::decimals::error_after;
pub(crate) use self::forecast::forecast;
pub(crate) use self::goal::{Axis, Goal, Optimum, Point, Probe, SweepTask};
pub(crate) use self::lanes::{Lanes, MOST_LANES, runs_side_by_side};
pub(crate) use self::operator::{Footprint, Operator, RowGain, Runnable, SweepWord};
pub(crate) use self::optimum::sweep_late;
pub(crate) use self::points::sweep_by_points;
pub(crate) use self::readout::{Readout, Terms};
pub(crate) use self::rows::each_row;
pub(crate) use self::runner::{RowStep, Runner, RunnerSetup};
pub(crate) use self::scattered::{MOST_SCATTERED, ceilings, entries_of_paths, entries_of_sums, sweep_scattered};
pub(crate) use self::scheduler::{Computation, Pass, Scheduler, ScoreMode, Workload};
pub(crate) use self::system::LinearSystem;
pub(crate) use self::vector::stride;
pub(crate) use self::weighting::Weighting;
