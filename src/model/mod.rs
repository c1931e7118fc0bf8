//! This module holds what a user states: rules, boards and problems. Nothing here counts.

mod arguments;
mod board;
mod catalogue;
mod cell_rule;
mod connectivity;
mod entry;
pub(crate) mod expr;
mod knapsack;
mod machine;
mod masks;
pub(crate) mod parser;
mod picture;
mod problem;
mod row_rule;
mod rule;
mod sheet;
pub(crate) mod source;
mod tile;

pub use self::arguments::Arguments;
pub use self::board::{Board, Cell, Wrap};
pub use self::catalogue::Catalogue;
pub use self::cell_rule::CellRule;
pub(crate) use self::cell_rule::{Connectivity, Grade, GradeTerm, MOST_VALUES, Sum};
pub use self::entry::Entry;
pub use self::knapsack::Knapsack;
pub(crate) use self::machine::{AnyMachine, MachineStates};
pub use self::machine::{Machine, Step, Transition};
pub(crate) use self::masks::RowShape;
pub use self::masks::{Mask, MaskRule, NotAnInteger};
pub use self::picture::Orient;
pub(crate) use self::picture::{Offset, Picture};
#[cfg(feature = "cli")]
pub(crate) use self::problem::Judge;
pub(crate) use self::problem::KnownAnswer;
pub use self::problem::Problem;
pub(crate) use self::row_rule::{AnyRowRule, Profiles};
pub use self::row_rule::{RowRule, bit_masks};
pub use self::rule::Rule;
pub(crate) use self::rule::{Form, PileLayout};
pub use self::sheet::Notation;
pub(crate) use self::sheet::{SheetText, legend_cell};
pub use self::tile::Tile;
