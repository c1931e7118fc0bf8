//! This module says what a pick on a quotient stands for on the whole board.

use smallvec::SmallVec;

use super::images::{Images, TileParts};
use crate::error::Result;
use crate::model::CellRule;
use crate::topology::{OrbitOrder, Quotient, SweepOrder, closure};

/// A pick at a site of the whole board, of which only the bits of `mask` are decided.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CoverPick {
    pub(crate) site: usize,
    pub(crate) pick: u32,
    pub(crate) mask: u32,
}

pub(crate) struct OrbitPicks {
    pub(super) order: OrbitOrder,
    pub(super) generators: Vec<Images>,
    pub(super) parts: TileParts,
    on_edges: bool,
}

impl OrbitPicks {
    pub(crate) fn new(rule: &CellRule, cover: SweepOrder, quotient: &Quotient) -> Result<Self> {
        let generators = quotient.generators.iter().map(|action| Images::new(rule, &cover, action)).collect();
        let (parts, on_edges) = (TileParts::new(rule, &cover), rule.connectivity.on_edges);
        Ok(Self { order: OrbitOrder::new(cover, quotient)?, generators, parts, on_edges })
    }

    /// The number of sites of the quotient.
    pub(crate) fn sites(&self) -> usize {
        self.order.sites()
    }

    /// Lists the picks on the cover that a pick at a site of the quotient stands for. On edges there is one for each edge.
    pub(crate) fn on_cover(&self, site: usize, pick: u32) -> SmallVec<[CoverPick; 8]> {
        let cover = &self.order.cover;
        if self.on_edges {
            let orbits = self.order.edge_orbits(site).iter().enumerate();
            let edges = orbits
                .flat_map(|(bit, orbit)| orbit.iter().map(move |&(site, edge)| (site, edge.mask, pick >> bit & 1)));
            return edges.map(|(site, mask, is_chosen)| CoverPick { site, pick: mask * is_chosen, mask }).collect();
        }
        let first = self.order.cells(site).first().map(|&cell| self.parts.picked(cover, (cell, pick)));
        let orbit = first.and_then(|first| closure(first, &self.generators, |images, laid| images.of(cover, laid)));
        orbit.into_iter().flatten().map(|(site, pick)| CoverPick { site, pick, mask: u32::MAX }).collect()
    }

    /// Whether each pick is the value of the earliest cell of an orbit. Paths then come in the same order as on the cover.
    pub(crate) fn are_values(&self) -> bool {
        !self.on_edges && self.parts.is_empty()
    }
}
