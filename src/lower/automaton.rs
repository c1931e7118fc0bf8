//! Every rule is lowered to a weighted automaton that takes a row in steps. This is its interface.

use super::label::{Label, Labels};
use super::schedule::RowSchedule;
use crate::{context::Context, error::Result, topology::Topology};

/// What the labels of an automaton tell, besides grades and weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// They tell nothing more.
    Counts,
    /// They tell what each site does to the partition of the plugs. The states then hold no partitions.
    PartitionUpdates,
    /// They tell what each step chooses, so that a path can be read back as a configuration. Unless they
    /// `are_literal`, a pick may need its [`Renaming`](super::Renaming).
    Picks { are_literal: bool },
}

impl Detail {
    pub(super) fn has_picks(self) -> bool {
        matches!(self, Self::Picks { .. })
    }
}

/// What a rule is to be lowered for.
#[derive(Clone, Copy)]
pub(crate) struct Lowering<'a> {
    pub(crate) topology: &'a Topology,
    /// The numbers of the rule's grades that labels are to carry, in the order in which they carry them.
    pub(crate) grades: &'a [usize],
    pub(crate) detail: Detail,
    pub(crate) context: &'a Context,
    /// Compiling the rule, or listing its rows, gives up after this much work.
    pub(crate) most_work: u64,
}

/// The buffer into which an automaton writes the moves from one state. A move is a next state with a label.
pub(crate) struct Moves {
    /// The next states, end to end.
    pub(crate) states: Vec<u16>,
    /// The number of each move's label in `labels`.
    pub(crate) marks: Vec<u32>,
    /// All the labels so far. They are kept from one state to the next.
    pub(crate) labels: Labels,
    /// A running count of the candidates that were tested for a move. It measures work that leaves no edge.
    pub(crate) rejected: u64,
}

impl Moves {
    pub(crate) fn new(grades: usize) -> Self {
        Self { states: Vec::new(), marks: Vec::new(), labels: Labels::starting_with(Label::unit(grades)), rejected: 0 }
    }
}

/// A rule at one width of board. A state is a fixed number of words, and the start is all zeros.
pub(crate) trait Automaton {
    /// The length of a state: a positive multiple of four, as [`States::padded`](crate::intern::States::padded) gives.
    fn words(&self) -> usize;

    /// The number of steps in a row, which is at least 1.
    fn steps(&self) -> usize;

    /// Writes the moves from `state`, at one step of a row of this kind. The states and marks of `moves` must be empty.
    fn expand(&mut self, kind: usize, step: usize, state: &[u16], moves: &mut Moves) -> Result<()>;

    /// Whether a board may end in this state.
    fn accepts(&mut self, state: &[u16]) -> Result<bool>;

    /// An estimate of the memory that the automaton holds.
    fn bytes(&self) -> usize;

    /// The work that compiling the rule has taken so far.
    fn effort(&self) -> u64 {
        0
    }

    /// Whether it merges the states that differ by a renaming of values.
    fn merges_values(&self) -> bool {
        false
    }

    /// Whether the number of states is known to stay bounded, however long the board is.
    fn is_finite(&self) -> bool;
}

/// An automaton, and the kinds of row that it takes on the board.
pub(crate) struct Lowered<'a> {
    pub(crate) automaton: Box<dyn Automaton + 'a>,
    pub(crate) schedule: RowSchedule,
    /// Whether all rows draw on one set of states. Each kind of row is then best built once, wherever it stands.
    pub(crate) shares_states: bool,
}

impl<'a> Lowered<'a> {
    pub(crate) fn new(automaton: impl Automaton + 'a, schedule: RowSchedule) -> Self {
        Self { automaton: Box::new(automaton), schedule, shares_states: false }
    }
}

/// Reads a 32-bit number from two words of a state.
pub(super) fn read_pair(words: &[u16]) -> u32 {
    u32::from(words[0]) | u32::from(words[1]) << 16
}

/// Splits a 32-bit number into two words of a state.
pub(super) fn pair(number: u32) -> [u16; 2] {
    [number as u16, (number >> 16) as u16]
}
