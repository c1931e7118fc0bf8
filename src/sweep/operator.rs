//! What a sweep asks of a transfer matrix, in whatever form that is held.

use std::hash::Hasher;

use super::runner::{Runner, RunnerSetup};
use crate::arith::{Scored, Word};
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Grading, SeamRun};
use crate::lower::RowSchedule;
use crate::platform::Threads;

/// The memory of a computation, in bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Footprint {
    /// What all passes share, such as the operator itself.
    pub(crate) shared: f64,
    /// What each pass needs for its own vectors.
    pub(crate) per_pass: f64,
}

impl Footprint {
    /// Returns the memory of so many passes that run at once.
    pub(crate) fn total(self, passes: usize) -> f64 {
        self.shared + self.per_pass * passes as f64
    }
}

/// What a row can do to the size of the counts.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowGain {
    /// No count after the row exceeds the greatest one before it by a larger factor.
    pub(crate) gain: u64,
    /// The number of states after the row.
    pub(crate) states: usize,
}

/// The rows of a board as linear maps on state vectors.
pub(crate) trait Operator: Sync + Runnable<u32> + Runnable<u64> + Runnable<Scored> {
    fn schedule(&self) -> &RowSchedule;

    fn grading(&self) -> &Grading;

    /// Returns the additions that a row takes for each lane.
    fn work(&self, row: usize) -> f64;

    /// Returns a bound on the roundings that a term meets on its way through a row, in doubles.
    fn roundings(&self, row: usize) -> f64;

    /// Returns a bound on the number of states between two rows.
    fn states(&self) -> usize;

    /// Returns a bound on the sum of the weights of a row's paths into any one state, and the number of states after the
    /// row, if the operator can tell without a trip through a vector.
    fn gain(&self, _row: usize) -> Option<RowGain> {
        None
    }

    /// Returns the operator that takes a vector up the board, if there is one. Its rows have the same numbers, and their
    /// matrices are the transposes of these. The time and the memory to make it are in proportion to those of this one.
    fn transposed(&self, _: Threads, _: &Context) -> Result<Option<Box<dyn Operator>>> {
        Ok(None)
    }

    /// Returns the memory of the operator, and of a runner with so many words of this size in each state.
    fn footprint(&self, words: usize, word_bytes: usize) -> Footprint;

    /// Hashes all that gives a word of a vector its meaning: the states, their order and the steps between them.
    ///
    /// A checkpoint's vector is taken up only under the same hash, so threads and memory should play no part in it.
    /// Stored work is lost if the hash changes, as it does when a hashed field is added, moved or given another type.
    fn hash_layout(&self, hasher: &mut dyn Hasher);

    /// If the board is a ring that is swept as a trace, returns the number of states at its seam, and the runs from those.
    /// The schedule is then only a body.
    fn seam_runs(&self) -> Option<(usize, &[SeamRun])> {
        None
    }

    /// Whether its vectors are laid out as the planes of limbs are.
    fn takes_limbs(&self) -> bool {
        true
    }

    /// Returns whether a state can hold a modulus in each lane, at no more cost than a grade in each.
    fn batches_moduli(&self) -> bool {
        false
    }
}

/// The part of an [`Operator`] that depends on the type of word. An operator implements it once, for every [`Word`].
pub(crate) trait Runnable<W> {
    /// Makes a runner whose vector has no states yet.
    fn runner<'a>(&'a self, setup: RunnerSetup<W>) -> Result<Runner<'a, W>>;
}

/// A type of word that every operator runs on. It stands in for a generic method, which a trait object cannot have.
pub(crate) trait SweepWord: Word {
    fn runnable(operator: &dyn Operator) -> &dyn Runnable<Self>;
}

macro_rules! sweep_words {
    ($($word:ty),*) => {$(
        impl SweepWord for $word {
            fn runnable(operator: &dyn Operator) -> &dyn Runnable<Self> {
                operator
            }
        }
    )*};
}

sweep_words!(u32, u64, Scored);
