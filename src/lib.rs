//! Exact counts of configurations on boards, by transfer matrix.

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod arith;
mod brute;
mod checkpoint;
#[cfg(feature = "cli")]
pub mod cli;
mod counter;
mod error;
mod graph;
mod intern;
mod kernel;
mod limits;
mod long;
mod look;
mod lower;
mod model;
mod plot;
mod query;
mod ranked;
mod rulefile;
mod strategy;
mod sweep;

pub use arith::Count;
pub use counter::{
    Answer, Bench, Coefficient, Counter, Formula, Growth, Query, Question, Settings, Shard, Side, Timing,
};

pub use brute::brute_force;
pub use error::{Error, ErrorKind, Result};
pub use limits::{Progress, Simd};
pub use look::{Configuration, Configurations, Marginals, Placement};
pub use model::{
    Arguments, Board, Catalogue, Cell, CellRule, Knapsack, Machine, Orient, Problem, RowRule, Rule, Step, Tile,
    Transition, Wrap, bit_masks,
};
pub use plot::Plot;
pub use query::Request;
pub use strategy::{Assessment, Estimate, Explanation, Job, Link, Matrix, Outcome, Paths, Route, Strategy};
pub use sweep::Entry;

#[cfg(doctest)]
#[doc = include_str!("../docs/plugins.md")]
struct PluginTutorial;
