//! This module reads a configuration off the picks of a path, and states it as the user sees the board.

use itertools::Itertools;
use ndarray::Array2;

use crate::arith::Count;
use crate::lower::{Decoder, Meaning, Pick, Style};
use crate::model::{Offset, Tile};
use crate::topology::Gluing;

/// One of the things that a rule counts. It prints as a drawing for the terminal.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Configuration {
    /// The values, row by row, with `None` at a hole. On edges a value is 1 for the edge to the right plus 2 for the one below,
    /// and in a tiling the number of the covering tile.
    pub cells: Vec<Vec<Option<u32>>>,
    /// The tiles of a tiling, in ascending order. It is empty for other rules.
    pub tiles: Vec<Placement>,
    /// The piles of a [`Knapsack`](crate::Knapsack): the tested ones, then the free ones.
    pub piles: Vec<Count>,
    /// What the piles stand for, if the rule [says](crate::Rule::with_layout).
    pub layout: Option<String>,
    pub(crate) style: Style,
    gluing: Gluing,
}

/// A tile on the board. Placements are ordered by their first cells in reading order, then by tile and orientation.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Placement {
    /// The tile's name.
    pub name: String,
    /// Its number among the rule's tiles, from 0.
    pub tile: usize,
    /// The number of its orientation, from 0: as drawn and its clockwise turns, then the mirror image and its turns, without repeats.
    pub orientation: usize,
    /// Each `(x, y)` that it covers, in the reading order of its shape before any wrapping.
    pub cells: Vec<(usize, usize)>,
    /// The offsets of the same cells within the shape. Unlike `cells`, they do not wrap.
    shape: Vec<Offset>,
}

impl Placement {
    /// Decodes the pick of a site. A pick numbers the cells of all shapes of all tiles in turn, so it says which tile
    /// covers the site, in which orientation and with which of its cells.
    pub(super) fn read(decoder: &Decoder, tiles: &[Tile], site: usize, pick: u32) -> Self {
        let mut part = pick as usize;
        let mut shapes = tiles
            .iter()
            .enumerate()
            .flat_map(|(number, tile)| tile.shapes.iter().enumerate().map(move |shape| (number, shape)));
        let found = shapes.find(|(_, (_, shape))| part.checked_sub(shape.0.len()).map(|rest| part = rest).is_none());
        let (tile, (orientation, shape)) = found.expect("the pick is of these tiles");
        let (position, (here, _)) = (decoder.order.position(site), shape.0[part]);
        let cells =
            shape.offsets().filter_map(|to| decoder.order.gluing().step(position, (to.0 - here.0, to.1 - here.1)));
        Self {
            name: tiles[tile].name.clone(),
            tile,
            orientation,
            cells: cells.collect(),
            shape: shape.offsets().collect(),
        }
    }

    /// Returns the key that placements are sorted by. No two placements have the same.
    pub(super) fn key(&self) -> (usize, usize, usize, usize) {
        (self.cells[0].1, self.cells[0].0, self.tile, self.orientation)
    }
}

impl Decoder {
    /// Returns the rows of a grid, with `None` at the holes.
    pub(super) fn rows<T: Clone>(&self, grid: &Array2<T>) -> Vec<Vec<Option<T>>> {
        let rows = grid.rows().into_iter().zip(self.holes.rows());
        rows.map(|(row, holes)| {
            row.iter().zip(holes).map(|(value, &is_hole)| (!is_hole).then(|| value.clone())).collect()
        })
        .collect()
    }

    /// Calls `each` with the `[y, x]` and the value of every cell that the pick at `step` sets: one cell, or a whole
    /// row for a row rule. Picks of tiles and piles set none.
    pub(super) fn values(&self, step: usize, pick: u32, mut each: impl FnMut([usize; 2], u32)) {
        let mut give = |cell, value| {
            let (x, y) = self.order.position(cell);
            each([y, x], value);
        };
        match &self.meaning {
            Meaning::Values => give(step, pick),
            Meaning::Rows(rows) => {
                let row = &rows[pick as usize];
                (step * row.len()..).zip(row).for_each(|(cell, &value)| give(cell, value));
            }
            _ => {}
        }
    }
}

impl Configuration {
    /// Reads a configuration from the pick of each step. A knapsack's piles are left empty, since they must be drawn.
    pub(super) fn read(decoder: &Decoder, picks: &[Pick]) -> Self {
        let (mut values, mut placed) = (Array2::zeros(decoder.holes.dim()), Vec::new());
        for (step, &pick) in picks.iter().enumerate() {
            let Pick::Number(pick) = pick else { continue };
            decoder.values(step, pick, |place, value| values[place] = value);
            if let Meaning::Tiles(tiles) = &decoder.meaning {
                let placement = Placement::read(decoder, tiles, step, pick);
                placement.cells.iter().for_each(|&(x, y)| values[[y, x]] = placement.tile as u32);
                placed.push(placement);
            }
        }
        let tiles = placed.into_iter().sorted_by_key(Placement::key).collect();
        Self {
            cells: decoder.rows(&values),
            tiles,
            piles: Vec::new(),
            layout: None,
            style: decoder.style,
            gluing: decoder.order.gluing(),
        }
    }

    /// Returns the width and the length.
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.cells.first().map_or(0, Vec::len), self.cells.len())
    }

    /// Returns whether a chosen edge leaves the cell to the left, right, top and bottom. The rule must be on edges.
    pub(crate) fn arms(&self, x: usize, y: usize) -> [bool; 4] {
        let has = |dx, dy, bit: u32| {
            self.gluing.step((x, y), (dx, dy)).and_then(|(x, y)| self.cells[y][x]).is_some_and(|value| value & bit != 0)
        };
        [has(-1, 0, 1), has(0, 0, 1), has(0, -1, 2), has(0, 0, 2)]
    }

    /// Returns the outlines of the tiles. The entry `[y, x]` says whether an outline runs to the right from the top
    /// left corner of that place, and whether one runs down. A tile that crosses a seam stays open there.
    pub(crate) fn outlines(&self) -> Array2<[bool; 2]> {
        let (width, length) = self.size();
        let mut owners = Array2::from_elem((length, width), None);
        for (number, tile) in self.tiles.iter().enumerate() {
            tile.cells.iter().zip(&tile.shape).for_each(|(&(x, y), &part)| owners[[y, x]] = Some((number, part)));
        }
        let owner = |position, offset| self.gluing.step(position, offset).and_then(|(x, y)| owners[[y, x]]);
        Array2::from_shape_fn((length + 1, width + 1), |(y, x)| {
            let differs = |dx: i32, dy: i32| {
                let behind = owner((x, y), (-dx, -dy));
                owner((x, y), (0, 0)) != behind.map(|(number, part)| (number, (part.0 + dx, part.1 + dy)))
            };
            [x < width && differs(0, 1), y < length && differs(1, 0)]
        })
    }
}
