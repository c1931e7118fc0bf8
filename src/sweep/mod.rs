//! The graded dynamic programme: takes a state vector through the rows, in whatever arithmetic the question needs.

mod goal;
mod lanes;
mod live;
mod passes;
mod rows;
mod scattered;
mod stored;

pub use self::goal::Entry;
pub(crate) use self::{
    goal::{Axis, Goal, Optimum},
    lanes::Lanes,
    live::{LiveLanes, stride},
    rows::{Request, sweep},
    scattered::sweep_scattered,
};
use crate::{arith::Ring, error::Result, graph::Grading, kernel::Processor, lower::Itinerary};

/// The rows of a board as linear maps on state vectors.
pub(crate) trait Operator: Sync {
    /// Whether a vector can hold a modulus in each lane at no more cost than one grade in each.
    const BATCHES_MODULI: bool;

    fn itinerary(&self) -> &Itinerary;

    fn grading(&self) -> &Grading;

    /// The additions in a row, for each lane.
    fn work(&self, row: usize) -> f64;

    /// The memory of the operator itself, and of a runner with this many words of this size in each state.
    fn bytes(&self, words: usize, word_bytes: usize) -> (f64, f64);

    /// If `shared`, the runner spreads its work over the threads of the current pool.
    fn runner<'a, R: Ring>(
        &'a self,
        ring: &'a R,
        lanes: &'a Lanes,
        processor: Processor,
        shared: bool,
    ) -> Result<impl Runner<R::Word>>;
}

/// A state vector on its way through the rows.
pub(crate) trait Runner<W> {
    /// Takes a row. Lanes below `floor` are no longer needed, and may hold anything afterwards.
    fn take(&mut self, row: usize, floor: usize);

    /// The vector, in an order that only [`Self::restore`] relies on. At a port of one state it is that state's lanes.
    fn save(&self) -> Vec<W>;

    fn restore(&mut self, saved: &[W]);
}
