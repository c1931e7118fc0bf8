//! The numbering of a board's places in the order of the sweep.

use std::ops::Range;

use super::gluing::{Gluing, Place, Position};
use super::swept::Topology;
use crate::error::Result;
use crate::model::Cell;
use crate::model::offset::X;

/// A *site* is an index in the sweep order. A cell is known by its first site, and has more only if it holds many edges.
#[derive(Debug, Clone)]
pub(crate) struct Sites {
    pub(super) topology: Topology,
    pub(super) gluing: Gluing,
    pub(super) columns: usize,
    pub(super) rows: usize,
    /// On a lattice, the position of each column in the first row.
    first_row: Vec<Position>,
    /// On a lattice, the sites between two neighbours along each axis.
    strides: [usize; 3],
}

impl Sites {
    /// The sites of so many rows of a board. Only a uniform one may have fewer than its own.
    pub(crate) fn new(topology: &Topology, rows: usize) -> Result<Self> {
        let (columns, gluing, [inner, middle, outer]) = (topology.columns()?, topology.gluing(rows), topology.axes);
        let mut strides = [0; 3];
        strides[inner] = topology.links.sites_per_cell();
        strides[middle] = strides[inner] * gluing.sides[inner].max(1);
        strides[outer] = columns;
        let position = |column: usize| {
            let mut position = [0; 3];
            (position[inner], position[middle]) = (column % strides[middle] / strides[inner], column / strides[middle]);
            position
        };
        Ok(Self {
            topology: topology.clone(),
            gluing,
            columns,
            rows,
            first_row: (0..columns).map(position).collect(),
            strides,
        })
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.topology
    }

    /// Sites number at most [`MOST_CELLS`](super::MOST_CELLS), and division is several times quicker in 32 bits.
    pub(crate) fn column_and_row(&self, site: usize) -> (usize, usize) {
        let (site, columns) = (site as u32, self.columns as u32);
        ((site % columns) as usize, (site / columns) as usize)
    }

    /// Returns the user's coordinate of one of so many rows.
    pub(super) fn unfolded(&self, row: i64, rows: i64) -> i64 {
        match row % 2 {
            _ if !self.topology.is_folded() => row,
            0 => row / 2,
            _ => rows - 1 - row / 2,
        }
    }

    /// Where the user sees a site.
    #[inline]
    pub(crate) fn position(&self, site: usize) -> Position {
        if let Some(vertices) = &self.topology.vertices {
            return [vertices.vertex_at(site), 0, 0];
        }
        let (column, row) = self.column_and_row(site);
        let mut position = self.first_row[column];
        position[self.topology.axes[2]] = self.unfolded(row as i64, self.rows as i64) as usize;
        position
    }

    pub(crate) fn place(&self, site: usize) -> Place {
        self.gluing.place(self.position(site))
    }

    /// The first site of the cell at a position.
    #[inline]
    pub(crate) fn site(&self, position: Position) -> usize {
        if let Some(vertices) = &self.topology.vertices {
            return vertices.sites(position[X]).start;
        }
        let [x, y, z] = position;
        let y = if self.topology.is_folded() { (2 * y).min(2 * (self.rows - 1 - y) + 1) } else { y };
        [x, y, z].iter().zip(self.strides).map(|(at, stride)| at * stride).sum()
    }

    /// All the sites of the cell that a site belongs to. Those that only fill up a graph's last row are in no such range.
    pub(crate) fn of_same_cell(&self, site: usize) -> Range<usize> {
        match (&self.topology.vertices, self.strides[self.topology.axes[0]]) {
            (Some(vertices), _) => vertices.sites(vertices.vertex_at(site)),
            (None, 1) => site..site + 1,
            (None, sites) => site / sites * sites..site / sites * sites + sites,
        }
    }

    /// What the map has at a site. To the map, the further sites of a cell are holes.
    pub(crate) fn mark(&self, site: usize) -> Cell {
        match &self.topology.board().map {
            _ if self.of_same_cell(site).start != site => Cell::Hole,
            Some(map) => {
                let (x, row) = self.place(site);
                map[(row, x)]
            }
            None => Cell::Free,
        }
    }
}
