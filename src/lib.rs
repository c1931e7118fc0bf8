//! Exact counts of configurations on boards, by transfer matrix.

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod arith;
mod brute;
#[cfg(feature = "cli")]
pub mod cli;
mod counter;
mod error;
mod model;
mod query;

pub use arith::Count;
pub use brute::brute_force;
pub use counter::{Answer, Entry, Query, Question, Side};
pub use error::{Error, ErrorKind, Result};
pub use model::{
    Arguments, Board, Catalogue, Cell, CellRule, Knapsack, Machine, Orient, Problem, RowRule, Rule, Step, Tile,
    Transition, Wrap, bit_masks,
};
pub use query::Request;

#[cfg(doctest)]
#[doc = include_str!("../docs/plugins.md")]
struct PluginTutorial;
