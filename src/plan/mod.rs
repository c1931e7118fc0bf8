//! Chooses how to do a job, and does it.
//!
//! A [`job`] is one question about one board, and never changes. Its [`estimator`] finds out how large the job's graphs
//! are, within an allowance of work. Each of the [`strategies`] turns those sizes into a proposal, by the constants in
//! [`calibration`]. A job has several [`variants`], and so several routes for each strategy. [`choosing`] compares those.
//! The [`planner`] takes the quickest, and goes on to the next if that runs out; a [`preview`] only reports it.
//!
//! No clock is read here. Every time is reckoned from counted work, so a job gets the same plan on every run.

mod as_graph;
mod cache;
mod calibration;
mod candidate;
mod choosing;
mod custom;
mod estimate;
mod estimator;
mod explanation;
mod job;
mod load;
mod method;
mod paths;
mod planner;
mod preview;
mod ranges;
mod refusal;
mod row_symmetries;
mod sampling;
mod size;
mod spectra;
mod strategies;
mod sums_as_grades;
mod trial;
mod variants;

pub(crate) use self::cache::Cache;
pub(crate) use self::custom::Custom;
pub use self::custom::{Assessment, Outcome, Strategy};
pub use self::estimate::Estimate;
pub use self::explanation::{Explanation, Route};
pub use self::job::Job;
pub(crate) use self::method::{Method, Terms};
pub use self::paths::{Link, Matrix, Paths};
pub(crate) use self::planner::{Finished, Plan};
pub(crate) use self::ranges::add_up;
pub(crate) use self::sampling::layered_graph;
pub(crate) use self::spectra::SpectrumQuestion;
pub(crate) use self::strategies::{NO_PERIOD, PolynomialBounds, built_in, part_of_trace, recurrence_of};
