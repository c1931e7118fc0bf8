//! The cells of a board in the order of the sweep, and their neighbours.

use itertools::Either;
use smallvec::{SmallVec, smallvec};

use super::gluing::{Gluing, Place, Position};
use super::shape::BoardShape;
use super::sites::Sites;
use super::swept::Topology;
use crate::error::Result;
use crate::model::offset::{X, minus};
use crate::model::{Cell, Hood, Offset, Picture};

/// A short board that stands in for a long one, by leaving out rows of its middle.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Abridgement {
    /// The rows that are kept.
    pub(crate) rows: usize,
    /// Expressions are told that `skipped` more rows lie before the row numbered `gap`.
    pub(crate) gap: usize,
    pub(crate) skipped: i64,
}

/// The cells on which a shape falls, in the order of the shape's own.
pub(crate) type Landing = SmallVec<[usize; 8]>;

/// The sites of a board, and which of them are cells.
#[derive(Debug, Clone)]
pub(crate) struct SweepOrder {
    pub(super) sites: Sites,
    abridgement: Abridgement,
    /// Whether each site is a hole, or for another reason not the first site of a cell.
    holes: Vec<bool>,
}

impl SweepOrder {
    /// The order of every place of the board.
    pub(crate) fn whole(topology: &Topology) -> Result<Self> {
        Self::abridged(topology, Abridgement { rows: topology.rows()?, gap: 0, skipped: 0 })
    }

    /// The order of a short stand-in for the board. Only a uniform board may have rows left out.
    pub(crate) fn abridged(topology: &Topology, abridgement: Abridgement) -> Result<Self> {
        let sites = Sites::new(topology, abridgement.rows)?;
        let holes = (0..sites.rows * sites.columns).map(|site| sites.mark(site) == Cell::Hole).collect();
        Ok(Self { sites, abridgement, holes })
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.sites.topology
    }

    pub(crate) fn sites(&self) -> &Sites {
        &self.sites
    }

    pub(crate) fn gluing(&self) -> Gluing {
        self.sites.gluing
    }

    /// The shape of the rows that are laid out.
    pub(crate) fn shape(&self) -> BoardShape {
        BoardShape::new(self.topology().board(), self.gluing())
    }

    /// The number of sites in a row.
    pub(crate) fn columns(&self) -> usize {
        self.sites.columns
    }

    /// The number of sites, holes included.
    pub(crate) fn len(&self) -> usize {
        self.holes.len()
    }

    pub(crate) fn is_hole(&self, site: usize) -> bool {
        self.holes[site]
    }

    pub(crate) fn make_hole(&mut self, site: usize) {
        self.holes[site] = true;
    }

    /// Makes each hole a cell that is pinned to 0. Each cell must have one site.
    pub(crate) fn fill_holes(&mut self) {
        self.holes.fill(false);
    }

    /// Whether the user sees a hole at a place, though it may have been filled.
    pub(crate) fn shows_hole(&self, place: Place) -> bool {
        let site = self.site_at(place);
        self.holes[site] || self.sites.mark(site) == Cell::Hole
    }

    pub(crate) fn site_at(&self, place: Place) -> usize {
        self.sites.site(self.gluing().position(place))
    }

    /// The first site of each cell, in order.
    pub(crate) fn cells(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.len()).filter(|&site| !self.holes[site])
    }

    /// The value that the map gives a site, if it gives one.
    pub(crate) fn pin(&self, site: usize) -> Option<u32> {
        match self.sites.mark(site) {
            Cell::Pinned(value) => Some(value),
            Cell::Hole if !self.holes[site] => Some(0),
            _ => None,
        }
    }

    /// The cell at a position, if there is one.
    #[inline]
    pub(super) fn cell_at(&self, position: Position) -> Option<usize> {
        Some(self.sites.site(position)).filter(|&cell| !self.holes[cell])
    }

    /// The cell at each offset from a site, in the user's directions and across any seam.
    #[inline]
    pub(crate) fn neighbours<'a>(
        &'a self,
        site: usize,
        offsets: &'a [Offset],
    ) -> impl Iterator<Item = Option<usize>> + 'a {
        let position = self.sites.position(site);
        offsets.iter().map(move |&offset| self.cell_at(self.gluing().step(position, offset)?))
    }

    /// How many sites further on the cell at an offset is. It is negative for an earlier one.
    pub(crate) fn distance(&self, site: usize, offset: Offset) -> Option<i32> {
        self.neighbours(site, &[offset]).next()?.map(|other| other as i32 - site as i32)
    }

    /// The cells of a hood. On a graph the latest come first, since a diagram is quickest built from its last variable.
    pub(crate) fn hood(&self, cell: usize, hood: &Hood) -> Landing {
        let Some(graph) = &self.topology().board().graph else {
            return self.neighbours(cell, hood.offsets()).flatten().collect();
        };
        let vertex = self.sites.position(cell)[X];
        let others = graph.neighbours[vertex].iter().map(|&other| other as usize);
        let others = others.filter(|&other| *hood != Hood::Ahead || other > vertex);
        let mut cells: Landing = others.filter_map(|other| self.cell_at([other, 0, 0])).collect();
        cells.sort_unstable_by_key(|&cell| std::cmp::Reverse(cell));
        cells
    }

    /// Returns the offsets of a picture's cells from its *anchor*, which is its first cell. On a twisted board the anchor
    /// lies in its leftmost column, since only that stays first when the picture is turned upside down.
    pub(crate) fn anchored(&self, picture: &Picture) -> Vec<Offset> {
        let anchor = if self.gluing().wrap.is_twisted() { picture.offsets().min() } else { picture.offsets().next() };
        picture.offsets().map(|offset| minus(offset, anchor.unwrap_or_default())).collect()
    }

    /// Yields each way that an [anchored](Self::anchored) shape falls on cells, with its anchor on this one. On a graph a
    /// shape of two cells falls on each edge, from its end that is read first.
    pub(crate) fn landings<'a>(&'a self, cell: usize, shape: &'a [Offset]) -> impl Iterator<Item = Landing> + 'a {
        if self.topology().vertices.is_some() && shape.len() > 1 {
            return Either::Left(self.hood(cell, &Hood::Ahead).into_iter().map(move |other| smallvec![cell, other]));
        }
        Either::Right(self.neighbours(cell, shape).collect::<Option<Landing>>().into_iter())
    }

    /// Returns a number that tells a landing from the others that have the same part of the shape at their first site.
    pub(crate) fn landing_number(&self, landing: &Landing) -> u32 {
        match landing[..] {
            [one, other] if self.topology().vertices.is_some() => one.abs_diff(other) as u32,
            _ => 0,
        }
    }

    /// Returns the positions of the landing of that number which has this part of the shape at its first site. Each comes
    /// with whether the shape lies upside down there.
    pub(crate) fn landing(&self, site: usize, shape: &[Offset], part: usize, number: u32) -> Vec<(Position, bool)> {
        let (position, gluing) = (self.sites.position(site), self.gluing());
        if number > 0 {
            let other = self.sites.position(site + number as usize);
            return vec![(position.min(other), false), (position.max(other), false)];
        }
        let anchor = gluing.step_back(position, shape[part]);
        shape.iter().filter_map(|&offset| gluing.reach(anchor?, offset)).collect()
    }

    /// The position along an axis that an expression at a site sees.
    pub(crate) fn coordinate(&self, site: usize, axis: usize) -> i64 {
        if !self.topology().is_along(axis) {
            return self.sites.position(site)[axis] as i64;
        }
        let (row, Abridgement { rows, gap, skipped }) = (self.sites.column_and_row(site).1, self.abridgement);
        self.sites.unfolded(row as i64 + if row >= gap { skipped } else { 0 }, rows as i64 + skipped)
    }

    /// The side along an axis that an expression sees, or `None` if that is past 64 bits.
    pub(crate) fn side(&self, axis: usize) -> Option<i64> {
        if self.topology().is_along(axis) && !self.topology().is_empty() {
            return Some(self.abridgement.rows as i64 + self.abridgement.skipped);
        }
        i64::try_from(&self.topology().board().side(axis).0).ok()
    }

    /// The entry at a site of the board's grid of this name, or `None` if there is no such grid.
    pub(crate) fn datum(&self, site: usize, name: &str) -> Option<i64> {
        let (x, row) = self.sites.place(site);
        self.topology().board().data.get(name).map(|grid| grid.get((row, x)).copied().unwrap_or(0))
    }
}
