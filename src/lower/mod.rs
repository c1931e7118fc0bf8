//! Lowering turns every form of rule into an [`Automaton`] that takes a row in steps, and a [`RowSchedule`] of the
//! rows.
//!
//! A configuration is then a path of the automaton from its start to an accepting state, and the rest of the engine
//! needs to know nothing more about rules. [`Source`] chooses among the lowerings of cell rules ([`cells`]), of row
//! rules and machines ([`plugins`]) and of knapsacks ([`knapsack`]). All see the board only through
//! [`crate::topology`].
//!
//! Rows that the automaton treats alike are of one *kind*. *Work* is counted in edges: a unit of it takes about as long
//! as building one edge of a graph. Limits on work let the planner try a route and give it up, whatever the machine's
//! speed.

mod automaton;
mod cells;
mod connectivity;
mod decoder;
mod knapsack;
mod label;
mod plugins;
mod schedule;
mod source;

pub(crate) use self::automaton::{Automaton, Detail, Lowered, Lowering, Moves};
pub(crate) use self::cells::{
    Borders, Cap, CellCoefficients, Columns, Condition, CoverPick, Images, Locality, Piece, Pieces, Registers, Scratch,
    StepCursor, StepProgram, Successors, Symbol, TrackedGrades, Unrolled, UsedGrades, board_order, differences,
    evaluate_with_value, has_long_lines, lopsided_part, lower_columns, lower_cycle, lower_late, obstacle_to_unrolling,
    padded, placements,
};
pub(crate) use self::connectivity::{Demands, Partition, PartitionUpdate};
pub(crate) use self::decoder::{Decoder, Meaning, Style};
pub(crate) use self::label::{Grades, Label, Labels, Pick, Renaming, grade_overflow};
pub(crate) use self::schedule::{Periodicity, RowSchedule, Run};
pub(crate) use self::source::Source;
