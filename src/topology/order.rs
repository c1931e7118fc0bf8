//! The sites of a board in the order of the sweep, and their neighbours.

use super::gluing::{Gluing, Position};
use super::swept::{Coordinate, Topology};
use crate::arith::Count;
use crate::error::Result;
use crate::model::{Cell, Offset};

/// A short board that stands in for a long one, by leaving out rows of its middle.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Abridgement {
    /// The rows that are kept.
    pub(crate) rows: usize,
    /// Expressions are told that `skipped` more rows lie before the row numbered `gap`.
    pub(crate) gap: usize,
    pub(crate) skipped: i64,
}

/// The places of a board, row by row, each known by its index. That index is its *site*.
#[derive(Debug, Clone)]
pub(crate) struct SweepOrder {
    topology: Topology,
    gluing: Gluing,
    columns: usize,
    abridgement: Abridgement,
    /// Whether each site is a hole.
    holes: Vec<bool>,
}

impl SweepOrder {
    /// The order of every place of the board.
    pub(crate) fn whole(topology: &Topology) -> Result<Self> {
        Self::abridged(topology, Abridgement { rows: topology.rows()?, gap: 0, skipped: 0 })
    }

    /// The order of a short stand-in for the board. Only a uniform board may have rows left out.
    pub(crate) fn abridged(topology: &Topology, abridgement: Abridgement) -> Result<Self> {
        let columns = topology.columns()?;
        let places = itertools::iproduct!(0..abridgement.rows, 0..columns);
        Ok(Self {
            topology: topology.clone(),
            gluing: topology.gluing(columns, abridgement.rows),
            columns,
            abridgement,
            holes: places.map(|(row, column)| topology.cell(column, row) == Cell::Hole).collect(),
        })
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.topology
    }

    pub(crate) fn gluing(&self) -> Gluing {
        self.gluing
    }

    /// The number of sites in a row.
    pub(crate) fn columns(&self) -> usize {
        self.columns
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

    /// Makes each hole a cell that is pinned to 0.
    pub(crate) fn fill_holes(&mut self) {
        self.holes.fill(false);
    }

    /// Whether the user sees a hole at a site, though it may have been filled.
    pub(crate) fn shows_hole(&self, site: usize) -> bool {
        let (column, row) = self.column_and_row(site);
        self.holes[site] || self.topology.cell(column, row) == Cell::Hole
    }

    /// The sites that are no holes, in order.
    pub(crate) fn cells(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.len()).filter(|&site| !self.holes[site])
    }

    /// The value that the map gives a site, if it gives one.
    pub(crate) fn pin(&self, site: usize) -> Option<u32> {
        let (column, row) = self.column_and_row(site);
        match self.topology.cell(column, row) {
            Cell::Pinned(value) => Some(value),
            Cell::Hole if !self.holes[site] => Some(0),
            _ => None,
        }
    }

    /// Sites number at most [`MOST_CELLS`](super::MOST_CELLS), and division is several times quicker in 32 bits.
    pub(crate) fn column_and_row(&self, site: usize) -> (usize, usize) {
        let (site, columns) = (site as u32, self.columns as u32);
        ((site % columns) as usize, (site / columns) as usize)
    }

    /// Where the user sees a site.
    pub(crate) fn position(&self, site: usize) -> Position {
        self.topology.orient(self.column_and_row(site))
    }

    /// The inverse of [`Self::position`].
    pub(crate) fn site(&self, position: Position) -> usize {
        let (column, row) = self.topology.orient(position);
        row * self.columns + column
    }

    /// The user's width and length of the rows that are laid out. Both are 0 if there are none.
    pub(crate) fn size(&self) -> (usize, usize) {
        if self.holes.is_empty() { (0, 0) } else { (self.gluing.width, self.gluing.length) }
    }

    /// The cell at an offset in the user's directions, across any seam.
    pub(crate) fn neighbour(&self, site: usize, offset: Offset) -> Option<usize> {
        let position = self.gluing.step(self.position(site), offset)?;
        Some(self.site(position)).filter(|&other| !self.holes[other])
    }

    /// How many sites further on that neighbour is. It is negative for an earlier one.
    pub(crate) fn distance(&self, site: usize, offset: Offset) -> Option<i32> {
        self.neighbour(site, offset).map(|other| other as i32 - site as i32)
    }

    /// The value that an expression at a site sees for a coordinate, or `None` if that is past 64 bits.
    pub(crate) fn value(&self, site: usize, coordinate: Coordinate) -> Option<i64> {
        let ((column, row), Abridgement { rows, gap, skipped }) = (self.column_and_row(site), self.abridgement);
        let side = |side: &Count| i64::try_from(&side.0).ok();
        match coordinate {
            Coordinate::Column => Some(column as i64),
            Coordinate::Row => Some(row as i64 + if row >= gap { skipped } else { 0 }),
            Coordinate::Width => side(self.topology.width()),
            Coordinate::Length if self.topology.is_empty() => side(self.topology.length()),
            Coordinate::Length => Some(rows as i64 + skipped),
        }
    }

    /// The entry at a site of the board's grid of this name, or `None` if there is no such grid.
    pub(crate) fn datum(&self, site: usize, name: &str) -> Option<i64> {
        let (x, y) = self.position(site);
        self.topology.board().data.get(name).map(|grid| grid.get((y, x)).copied().unwrap_or(0))
    }
}
