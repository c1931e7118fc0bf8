//! A mask rule states a problem as contest programmers do, by bit operations on whole rows.
//!
//! Its functions are called once on symbolic rows ([`mask`]), and the record of that call becomes a cell rule ([`trace`]).
//! The commonest rules only forbid pictures, and those can also be swept a row at a time ([`rows`]).

mod mask;
mod rows;
mod rule;
mod trace;

pub(crate) use self::mask::RowShape;
pub use self::mask::{Mask, NotAnInteger};
pub use self::rule::MaskRule;
pub(crate) use self::rule::TracedMasks;
