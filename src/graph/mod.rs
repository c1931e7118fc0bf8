//! The transition graph is a rule's transfer matrix, stored as a product of sparse matrices with one for each step.
//!
//! It is built once, from the states that the automaton can reach ([`explore`], [`pieces`]). It is then made smaller:
//! states that cannot reach acceptance are removed ([`trim`]), grades are scaled down ([`normalise`](mod@normalise)),
//! and states with the same future become one ([`merge`]). The steps of a row may be multiplied out ([`compose`]), or
//! joined only where that saves work ([`contract`]), and then turned round ([`transpose`](mod@transpose)).
//! The rows of a ring may also be closed into a [`cycle`], with orbits of the states at its [`seam`].

mod compose;
mod contract;
mod cycle;
mod explore;
mod grading;
mod layers;
mod merge;
mod normalise;
mod pieces;
mod products;
mod seam;
mod transpose;
mod trim;

pub(crate) use self::contract::{SumStage, splice};
pub(crate) use self::cycle::Cycle;
pub(crate) use self::explore::Budget;
pub(crate) use self::grading::{Grading, RowGrades};
pub(crate) use self::layers::{Edge, Effort, Graph, Layer, Row, follow};
pub(crate) use self::normalise::normalise;
pub(crate) use self::products::Products;
pub(crate) use self::seam::SeamRun;
pub(crate) use self::transpose::transpose;
use crate::error::Result;
use crate::lower::{Columns, Lowered, Pieces};

impl Graph {
    /// Builds the graph for boards that take the body up to `repeats` times. Its labels carry the rule's `grades`.
    pub(crate) fn build(lowered: Lowered, grades: &[usize], repeats: u64, budget: Budget) -> Result<Self> {
        Self::unmerged(lowered, grades, repeats, budget)?.merged(budget.context)
    }

    /// Like [`Self::build`], but the graph has a [`Row`] for each distinct piece of a row, and its schedule has no
    /// body.
    pub(crate) fn of_pieces(columns: Columns, pieces: &Pieces, grades: &[usize], budget: Budget) -> Result<Self> {
        pieces::explore(columns, pieces, grades, budget)?.trimmed()?.merged(budget.context)
    }

    /// Like [`Self::build`], but no states are merged, so the labels keep their picks and updates.
    pub(crate) fn unmerged(lowered: Lowered, grades: &[usize], repeats: u64, budget: Budget) -> Result<Self> {
        explore::explore(lowered, grades, repeats, budget)?.trimmed()
    }

    /// Returns the same graph with one layer in each row, and with only these of the rule's grades. It is merged again,
    /// since whole rows show more states to be alike than single cells do, such as mirror images.
    pub(crate) fn with_whole_rows(&self, grades: &[usize], budget: Budget) -> Result<Self> {
        compose::compose(self, grades, budget)?.merged(budget.context)
    }

    /// Trims a newly explored graph, and normalises the grades of the edges that are left.
    fn trimmed(mut self) -> Result<Self> {
        trim::trim(&mut self);
        normalise(&mut self).map(|()| self)
    }
}
