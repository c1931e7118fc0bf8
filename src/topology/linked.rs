//! What connectivity needs to know of a sweep: the steps in which it meets the cells, and the links between those.

use smallvec::SmallVec;

use super::edges::HeldEdge;
use super::order::{Landing, SweepOrder};
use crate::model::Hood;

/// How the steps of a lattice fall into rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Queues {
    /// A row has so many columns of cells, which each take so many steps.
    pub(super) columns: usize,
    pub(super) per_column: usize,
    /// A column has so many cells in each row, whose steps come in turn.
    pub(super) copies: usize,
    pub(super) is_ring: bool,
}

/// A cell is known by its first step. On a board that is swept whole, the steps are its sites.
pub(crate) trait LinkedSteps {
    fn steps(&self) -> usize;

    /// Returns the cell that a step belongs to, if there is one.
    fn cell_of(&self, step: usize) -> Option<usize>;

    /// Lists the edges that a step decides.
    fn held_edges(&self, step: usize) -> SmallVec<[HeldEdge; 4]>;

    fn hood(&self, cell: usize, hood: &Hood) -> Landing;

    /// The board on which expressions are evaluated, and a cell's site there.
    fn board(&self) -> &SweepOrder;
    fn site_on_board(&self, cell: usize) -> usize;

    /// Returns `None` if links may cross any number of rows.
    fn queues(&self) -> Option<Queues>;
}

impl LinkedSteps for SweepOrder {
    fn steps(&self) -> usize {
        self.len()
    }

    fn cell_of(&self, step: usize) -> Option<usize> {
        self.cell_of(step)
    }

    fn held_edges(&self, step: usize) -> SmallVec<[HeldEdge; 4]> {
        self.held_edges(step)
    }

    fn hood(&self, cell: usize, hood: &Hood) -> Landing {
        self.hood(cell, hood)
    }

    fn board(&self) -> &SweepOrder {
        self
    }

    fn site_on_board(&self, cell: usize) -> usize {
        cell
    }

    fn queues(&self) -> Option<Queues> {
        let (topology, per_column) = (self.topology(), self.topology().links.sites_per_cell());
        let columns = self.columns().div_ceil(per_column);
        (!topology.is_graph()).then(|| Queues { columns, per_column, copies: 1, is_ring: topology.is_ring() })
    }
}
