//! Exact counts of configurations on boards, by transfer matrix.

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod arith;
mod counter;
mod error;
mod model;

pub use arith::Count;
pub use counter::{Answer, Entry, Query, Question, Side};
pub use error::{Error, ErrorKind, Result};
pub use model::{
    Arguments, Board, Cell, CellRule, Knapsack, Machine, Orient, Problem, RowRule, Rule, Step, Tile, Transition, Wrap,
    bit_masks,
};
