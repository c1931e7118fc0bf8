//! A machine is the most general form of a rule: any automaton that reads a board cell by cell. This module has the
//! trait that users implement, and hides its type of state behind numbers for the engine.

use std::hash::{Hash, Hasher};

use super::{board::Cell, wrap::Wrap};
use crate::{arith::Count, intern::Interner};

/// A problem stated as a state machine that takes one step for each cell, in reading order.
///
/// A configuration is a path from the start to an accepting state. A machine is told the column but not the row,
/// so all its rows are alike; one that needs the row number, or its parity, keeps that in its state.
/// The methods run only while the graph is built, and must give the same result for the same arguments.
pub trait Machine: Send + Sync + 'static {
    /// What the cells to come need to know of those before. The less it holds, the smaller the graph.
    type State: Clone + Eq + Hash;

    /// The state before the first cell.
    fn start(&self, width: usize) -> Self::State;

    /// Calls `push` with every way to take this step.
    fn successors(&self, step: Step, state: &Self::State, push: &mut dyn FnMut(Transition<Self::State>));

    /// Whether the board may end in this state.
    fn accepts(&self, state: &Self::State) -> bool;

    /// Whether [`successors`](Self::successors) heeds [`Step::cell`]. If not, boards with holes or pins are refused.
    fn handles_maps(&self) -> bool {
        false
    }

    /// Whether [`successors`](Self::successors) heeds this [`Step::wrap`]. If not, such boards are refused.
    fn handles_wrap(&self, wrap: Wrap) -> bool {
        wrap == Wrap::None
    }

    /// Whether swapping rows and columns changes neither the rule nor the grade. If so, the engine sweeps along the longer side.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// The most columns that the state has room for. Wider boards are refused.
    fn max_width(&self) -> usize {
        usize::MAX
    }

    /// The name of the grade.
    fn grade_name(&self) -> &str {
        "grade"
    }
}

/// Where a [`Machine`] stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The column, from 0.
    pub x: usize,
    /// The number of columns.
    pub width: usize,
    /// What the board has here.
    pub cell: Cell,
    /// The sides of the board that are joined.
    pub wrap: Wrap,
}

impl Step {
    /// A step at a free cell of a board with no wraps, for a test of your own machine.
    pub fn new(x: usize, width: usize) -> Self {
        Self { x, width, cell: Cell::Free, wrap: Wrap::None }
    }
}

/// One way for a [`Machine`] to take a step.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Transition<S> {
    pub(crate) state: S,
    pub(crate) value: u32,
    pub(crate) grade: i64,
    pub(crate) multiplicity: Count,
}

impl<S> Transition<S> {
    /// A step to `state`, with value 0, grade 0 and multiplicity 1.
    pub fn to(state: S) -> Self {
        Self { state, value: 0, grade: 0, multiplicity: 1.into() }
    }

    /// Sets the value that the step gives its cell.
    pub fn value(self, value: u32) -> Self {
        Self { value, ..self }
    }

    /// Sets what the step adds to the grade.
    pub fn grade(self, grade: i64) -> Self {
        Self { grade, ..self }
    }

    /// Sets how many configurations the step stands for.
    pub fn multiplicity(self, multiplicity: impl Into<Count>) -> Self {
        Self { multiplicity: multiplicity.into(), ..self }
    }
}

/// A [`Machine`] with its type erased.
pub(crate) trait AnyMachine: Send + Sync {
    fn handles_maps(&self) -> bool;

    fn handles_wrap(&self, wrap: Wrap) -> bool;

    fn is_symmetric(&self) -> bool;

    fn max_width(&self) -> usize;

    /// Starts to number the machine's states for one width.
    fn states(&self, width: usize) -> Box<dyn MachineStates + '_>;
}

/// The states of a machine at one width, numbered as they are met. The start is 0.
pub(crate) trait MachineStates {
    fn successors(&mut self, step: Step, state: u32, push: &mut dyn FnMut(Transition<u32>));

    fn accepts(&self, state: u32) -> bool;

    /// Returns the memory that the states take.
    fn bytes(&self) -> usize;
}

impl<M: Machine> AnyMachine for M {
    fn handles_maps(&self) -> bool {
        Machine::handles_maps(self)
    }

    fn handles_wrap(&self, wrap: Wrap) -> bool {
        Machine::handles_wrap(self, wrap)
    }

    fn is_symmetric(&self) -> bool {
        Machine::is_symmetric(self)
    }

    fn max_width(&self) -> usize {
        Machine::max_width(self)
    }

    fn states(&self, width: usize) -> Box<dyn MachineStates + '_> {
        let start = self.start(width);
        Box::new(NumberedStates { machine: self, bytes: footprint(&start), states: Interner::starting_with(start) })
    }
}

struct NumberedStates<'a, M: Machine> {
    machine: &'a M,
    states: Interner<M::State>,
    bytes: usize,
}

impl<M: Machine> MachineStates for NumberedStates<'_, M> {
    fn successors(&mut self, step: Step, state: u32, push: &mut dyn FnMut(Transition<u32>)) {
        let state = self.states[state].clone();
        self.machine.successors(step, &state, &mut |Transition { state, value, grade, multiplicity }| {
            let (known, state) = (self.states.values().len(), self.states.number(state));
            self.bytes += self.states.values()[known..].iter().map(footprint).sum::<usize>();
            push(Transition { state, value, grade, multiplicity });
        });
    }

    fn accepts(&self, state: u32) -> bool {
        self.machine.accepts(&self.states[state])
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Estimates the memory that a user's value takes in a growing list and a growing hash table. The bytes that it feeds a
/// hasher stand in for what it keeps on the heap.
pub(super) fn footprint<T: Hash>(value: &T) -> usize {
    struct Measure(usize);

    impl Hasher for Measure {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            0
        }
    }

    let mut hashed = Measure(0);
    value.hash(&mut hashed);
    let heap = if std::mem::needs_drop::<T>() { 2 * (hashed.0 + 32) } else { 0 };
    5 * (size_of::<T>() + 4) + heap
}
