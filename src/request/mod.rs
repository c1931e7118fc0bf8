//! A request is what the command line or Python asks about a problem. Nothing here needs a terminal.
//!
//! A request takes three steps. It is built, from words by `grammar` or from typed values by the Python package. It is
//! answered with a typed `Reply`. The reply is then printed or drawn by `render`, or turned into Python's objects.

mod bench;
pub mod bindings;
mod board;
mod builder;
mod check;
pub(crate) mod command;
mod counters;
mod files;
mod formula;
pub(crate) mod grammar;
mod input;
mod keywords;
mod listing;
mod operands;
pub(crate) mod options;
mod overlays;
pub(crate) mod render;
mod reply;
mod run;
mod sequence;
mod shape;
mod small_rules;
mod variable;

pub use builder::Request;
