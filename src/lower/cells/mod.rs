//! This module lowers a cell rule. The state of its automaton says what the unread cells may still hold, and not what
//! the read cells held.
//!
//! Each constraint, and each term of a grade or a sum, is compiled to a decision diagram over the cells that it reads
//! ([`function`], [`compile`]). The [`layout`] files each diagram at the [`site`] of its first cell. Reading a cell
//! leaves *residuals*, which are the diagrams of what remains to be checked or paid. They are [`split`] into small
//! parts, and each part waits in the column of its next cell ([`symbol`]). A state of the automaton ([`columns`]) has
//! one symbol for each column, then the open [`sums`], and then the [`plugs`] and the [`tagged`] pieces if the rule is
//! about what is joined. Conditions on whole [`lines`] become residuals too.
//!
//! If the rows are proved to repeat ([`period`]), only a short board is laid out. For a sweep that stores no edges, the
//! same layout is turned into programs on packed states instead ([`registers`]).
//! Where a symmetry is asked for, the layout is first divided by it ([`quotient`]). A ring may be [`unrolled`].
//! States that differ only in the names of values that are [`alike`] are merged. [`locality`] bounds how far pieces act on each other.

mod alike;
mod coefficients;
mod columns;
mod compile;
mod condition;
mod features;
mod field;
mod function;
mod interval;
mod junctions;
mod layout;
mod lines;
mod linking;
mod locality;
mod lowering;
mod period;
mod pieces;
mod plug_names;
mod plugs;
mod prepaid;
mod quasi_affine;
mod quotient;
mod registers;
mod site;
mod split;
mod sums;
mod symbol;
mod tagged;
mod tiles;
mod unrolled;

pub(crate) use self::coefficients::CellCoefficients;
pub(crate) use self::columns::{Cap, Columns};
pub(crate) use self::compile::evaluate_with_value;
pub(crate) use self::condition::Condition;
pub(crate) use self::lines::has_long_lines;
pub(crate) use self::locality::{Borders, Locality, UsedGrades, padded};
pub(crate) use self::lowering::{board_order, differences, lopsided_part, lower_columns, lower_late, placements};
pub(crate) use self::pieces::{Piece, Pieces};
pub(crate) use self::quotient::{CoverPick, Images, OrbitPicks};
pub(crate) use self::registers::{Registers, Scratch, StepCursor, StepProgram, Successors, TrackedGrades};
pub(crate) use self::symbol::Symbol;
pub(crate) use self::unrolled::{Unrolled, lower_cycle, obstacle_to_unrolling};
pub(super) use self::{compile::with_region, period::Repetition};
