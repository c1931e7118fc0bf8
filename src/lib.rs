//! Exact counts of configurations on boards, by transfer matrix.
//!
//! State a [`Rule`] as a [`MaskRule`], a [`CellRule`], a [`RowRule`], a [`Machine`] or a [`Knapsack`], or read a
//! [`Problem`] from a file.
//! A [`Counter`] then answers questions about it, on a [`Board`] and under a [`Query`].
//!
//! ```
//! use rowsweep::{Board, CellRule, Counter, Orient, Query};
//!
//! let knights = Counter::new(CellRule::new(2).forbid("1../..1", Orient::All).into());
//! assert_eq!(knights.count(&Board::new(4, 4), &Query::new().grade(3))?, 276);
//! # Ok::<(), rowsweep::Error>(())
//! ```
//!
//! With the default feature `cli`, `cli::main` gives any [`Catalogue`] of problems the whole command line.

#![warn(missing_docs, missing_debug_implementations, unnameable_types)]
#![deny(unsafe_code)]

mod arith;
mod brute;
mod checkpoint;
#[cfg(feature = "cli")]
pub mod cli;
mod context;
mod counter;
mod error;
mod graph;
mod intern;
mod kernel;
mod long;
mod lower;
mod model;
mod operator;
mod plan;
mod platform;
mod plot;
mod request;
mod rulefile;
mod sample;
mod spectrum;
mod sweep;
mod topology;

pub use arith::{Count, Number, Weight};
pub use brute::brute_force;
pub use context::{ExactRoute, Progress};
pub use counter::{
    Answer, Approximation, Bench, Coefficient, Counter, Formula, Growth, Monomial, Polynomial, Query, Question,
    Settings, Shard, Side, Spectrum, SymmetryClass, SymmetryGroup, Timing,
};
pub use error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use model::NotAnInteger;
pub use model::{
    Arguments, Board, Catalogue, Cell, CellRule, Component, Entry, Knapsack, Line, Machine, Mask, MaskRule, Notation,
    Orient, Problem, RowRule, Rule, Step, Symmetry, Tile, Transition, Wrap, bit_masks,
};
pub use plan::{Assessment, Estimate, Explanation, Job, Link, Matrix, Outcome, Paths, Route, Strategy};
pub use platform::Simd;
pub use plot::{Overlay, Plot};
pub use request::Request;
#[doc(hidden)]
pub use request::bindings;
pub use sample::{Configuration, Configurations, Marginals, Placement};
pub use topology::BoardShape;

#[cfg(doctest)]
#[doc = include_str!("../docs/plugins.md")]
struct PluginTutorial;

#[cfg(doctest)]
#[doc = include_str!("../docs/boards.md")]
struct BoardsPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/components-and-lines.md")]
struct ComponentsAndLinesPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/weights.md")]
struct WeightsPage;
