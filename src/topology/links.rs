//! The links of a lattice, and which end of each edge holds its variable.
//!
//! An edge is held by the end from which it leads forward, as one bit of that cell's letter. So that the letters stay few,
//! a cell that holds many edges takes several sites, each with some of the bits.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::offset::{X, opposite, reading_key, upside_down};
use crate::model::{Connectivity, Offset};

/// The most edges that one site holds. More would spare steps, but every constraint is tabulated on all the letters.
pub(super) const MOST_BITS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Links {
    /// It is empty if links play no part in the rule.
    pub(super) hood: Arc<[Offset]>,
    /// The half of the hood that leads forward, in reading order. It is empty unless the rule is on edges.
    pub(super) held: Arc<[Offset]>,
}

impl Links {
    /// Returns the links for a sweep that takes these `axes`, the slowest last. It leaves out the offsets that are not
    /// `possible` on the board.
    pub(super) fn new(rule: &Connectivity, axes: [usize; 3], is_possible: impl Fn(Offset) -> bool) -> Self {
        let offsets = if rule.has_links() { rule.links.offsets() } else { &[] };
        let hood: Arc<[Offset]> =
            offsets.iter().copied().filter(|&offset| rule.is_square || is_possible(offset)).collect();
        Self { hood, held: [].into() }.holding_forward(axes, rule.on_edges)
    }

    pub(super) fn holding_forward(self, axes: [usize; 3], on_edges: bool) -> Self {
        let is_forward = |offset: &Offset| on_edges && [2, 1, 0].map(|rank| offset[axes[rank]]) > [0; 3];
        Self {
            held: self.hood.iter().copied().filter(is_forward).sorted_by_key(|&offset| reading_key(offset)).collect(),
            ..self
        }
    }

    pub(super) fn sites_per_cell(&self) -> usize {
        self.held.len().div_ceil(MOST_BITS).max(1)
    }

    /// The edges that each site of a cell holds, at most.
    pub(super) fn bits(&self) -> usize {
        self.held.len().div_ceil(self.sites_per_cell())
    }

    /// Returns the step for which a held offset stands, or the other way round. `flips` says whether it crosses a twisted
    /// seam. Such an edge leads down as seen from both its ends, or up from both, so the end on the left side takes it
    /// upside down. Each edge then has one holder.
    pub(super) fn as_held(step: Offset, flips: bool) -> Offset {
        if flips && step[X] < 0 { upside_down(step) } else { step }
    }

    /// Returns which end holds the edge along a step, 0 for the near one and 1 for the far one, and the edge's number
    /// there. It is `None` if the step is no link.
    pub(super) fn holder(&self, step: Offset, flips: bool) -> Option<(usize, usize)> {
        let back = if flips { upside_down(opposite(step)) } else { opposite(step) };
        let number = |step| self.held.iter().position(|&held| held == Self::as_held(step, flips));
        [step, back].into_iter().enumerate().find_map(|(end, step)| Some((end, number(step)?)))
    }
}
