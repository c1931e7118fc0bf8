//! The edges of a board, for a rule on edges: which bit of which site's letter says whether each is chosen.
//!
//! A cell's first site holds its highest bits. So a sweep in reading order meets the sets of a cell's edges in ascending
//! order, however many sites it takes.

use smallvec::SmallVec;

use super::gluing::{Place, Position};
use super::links::Links;
use super::order::SweepOrder;
use crate::model::offset::{HERE, X, Y, Z, opposite, upside_down};
use crate::model::{Hood, Offset};

/// Where the variable of an edge lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct EdgeBit {
    pub(crate) site: usize,
    pub(crate) mask: u32,
}

/// An edge, as the site that holds it sees it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HeldEdge {
    pub(crate) mask: u32,
    /// The cell at its other end.
    pub(crate) other: usize,
    pub(super) step: Offset,
}

/// An edge as the user sees it, whatever the direction of the sweep. Edges are ordered by their first ends in reading
/// order, and then by where they lead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BoardEdge {
    /// The index in reading order of the first end, from which it leads forward, and its number among that cell's edges.
    pub(crate) key: (usize, usize),
    pub(crate) ends: [Place; 2],
    /// On a lattice, the offset from the first end to the other, which may cross a seam.
    pub(crate) step: Offset,
}

impl SweepOrder {
    fn bits(&self) -> usize {
        self.topology().edge_letters().ilog2() as usize
    }

    /// Returns where a cell keeps the edge of this number.
    fn bit(&self, cell: usize, number: usize) -> EdgeBit {
        EdgeBit {
            site: self.sites.of_same_cell(cell).end - 1 - number / self.bits(),
            mask: 1 << (number % self.bits()),
        }
    }

    /// Returns the cell that a site belongs to, if there is one.
    pub(crate) fn cell_of(&self, site: usize) -> Option<usize> {
        Some(self.sites.of_same_cell(site))
            .filter(|sites| sites.contains(&site) && !self.is_hole(sites.start))
            .map(|sites| sites.start)
    }

    /// Lists the edges that a site holds.
    pub(crate) fn held_edges(&self, site: usize) -> SmallVec<[HeldEdge; 4]> {
        if self.cell_of(site).is_none() {
            return SmallVec::new();
        }
        let (position, gluing, topology) = (self.sites.position(site), self.gluing(), self.topology());
        let first = (self.sites.of_same_cell(site).end - 1 - site) * self.bits();
        let edge = |number: usize| {
            let (to, step) = match &topology.vertices {
                Some(vertices) => ([*vertices.later[position[X]].get(number)? as usize, 0, 0], HERE),
                None => {
                    let held = *topology.links.held.get(number)?;
                    let step = Links::as_held(held, gluing.flips(position, held));
                    (gluing.step(position, step)?, step)
                }
            };
            Some(HeldEdge { mask: 1 << (number - first), other: self.cell_at(to)?, step })
        };
        (first..first + self.bits()).filter_map(edge).collect()
    }

    /// Returns the edge of a lattice from the cell at an offset along a step, if there is one. Both are as this cell sees
    /// them.
    pub(crate) fn edge(&self, cell: usize, from: Offset, step: Offset) -> Option<EdgeBit> {
        let (near, is_flipped) = self.gluing().reach(self.sites.position(cell), from)?;
        let step = if is_flipped { upside_down(step) } else { step };
        let (far, flips) = self.gluing().reach(near, step)?;
        let (ends, (end, number)) =
            ([self.cell_at(near)?, self.cell_at(far)?], self.topology().links.holder(step, flips)?);
        Some(self.bit(ends[end], number))
    }

    /// Lists the edges at a cell, the latest first. A loop is listed twice.
    pub(crate) fn edges_at(&self, cell: usize) -> Vec<EdgeBit> {
        let mut edges: Vec<EdgeBit> = match &self.topology().vertices {
            None => self.topology().links.hood.iter().filter_map(|&step| self.edge(cell, HERE, step)).collect(),
            Some(vertices) => {
                let edge = |other: usize| {
                    let [holder, far] = [cell.min(other), cell.max(other)].map(|end| self.sites.position(end)[X]);
                    self.bit(cell.min(other), vertices.later[holder].partition_point(|&vertex| (vertex as usize) < far))
                };
                self.hood(cell, &Hood::Orth).into_iter().map(edge).collect()
            }
        };
        edges.sort_unstable_by_key(|edge| std::cmp::Reverse(edge.site));
        edges
    }

    /// Returns a function that lists the edges of a site, each with its mask, as the user sees them.
    pub(crate) fn board_edges(&self) -> impl Fn(usize) -> SmallVec<[(u32, BoardEdge); 4]> + '_ {
        let (gluing, reading) = (self.gluing(), self.topology().links.clone().holding_forward([X, Y, Z], true));
        let seen = move |near: Position, HeldEdge { other, step, .. }| {
            let (mut ends, flips) = ([near, self.sites.position(other)], gluing.flips(near, step));
            let of_graph = (usize::from(ends[1] < ends[0]), ends[0][X].max(ends[1][X]));
            let (first, number) = reading.holder(step, flips).unwrap_or(of_graph);
            ends.rotate_left(first);
            let back = if flips { upside_down(opposite(step)) } else { opposite(step) };
            let ends = ends.map(|end| gluing.place(end));
            BoardEdge { key: (ends[0].1 * gluing.sides[X] + ends[0].0, number), ends, step: [step, back][first] }
        };
        move |site| {
            self.held_edges(site).into_iter().map(|edge| (edge.mask, seen(self.sites.position(site), edge))).collect()
        }
    }
}
