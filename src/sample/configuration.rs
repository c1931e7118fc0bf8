//! This module reads a configuration off the picks of a path, and states it as the user sees the board.

use itertools::Itertools;
use ndarray::Array2;

use crate::arith::Count;
use crate::lower::{Decoder, Meaning, Pick, Style};
use crate::model::offset::{DOWN, HERE, RIGHT, opposite, plus, upside_down};
use crate::model::{Offset, Tile};
use crate::topology::{BoardEdge, BoardShape, Place};

/// One of the things that a rule counts. It prints as a drawing for the terminal.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Configuration {
    /// The values, row by row, with `None` at a hole. The [shape](Self::shape) says what the rows stand for. In a tiling a
    /// value is the number of the covering tile. On the edges of the square grid it is 1 for the edge to the right plus 2
    /// for the one below, and on any [other edges](Self::edges) it is the cell's degree.
    pub cells: Vec<Vec<Option<u32>>>,
    /// The tiles of a tiling, in ascending order. It is empty for other rules.
    pub tiles: Vec<Placement>,
    /// The piles of a [`Knapsack`](crate::Knapsack): the tested ones, then the free ones.
    pub piles: Vec<Count>,
    /// What the piles stand for, if the rule [says](crate::Rule::with_layout).
    pub layout: Option<String>,
    pub(crate) style: Style,
    shape: BoardShape,
    /// The chosen edges in ascending order, unless the values give them.
    pub(crate) links: Vec<BoardEdge>,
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
    /// In space, each of the two is also tipped onto its other five faces.
    pub orientation: usize,
    /// Each `(x, row)` that it covers, in the reading order of its shape before any wrapping.
    pub cells: Vec<(usize, usize)>,
    /// The offsets of the same cells within the shape. Unlike `cells`, they do not wrap. Across a twisted seam they are
    /// upside down.
    shape: Vec<Offset>,
    /// The number of its first cell among the cells of all shapes of all tiles.
    pub(super) first_part: u32,
}

impl Placement {
    /// Decodes the pick of a site. A pick numbers the cells of all shapes of all tiles in turn, so it says which tile
    /// covers the site, in which orientation and with which of its cells.
    pub(super) fn read(decoder: &Decoder, tiles: &[Tile], site: usize, pick: u32) -> Self {
        let parts: usize = tiles.iter().flat_map(|tile| &tile.shapes).map(|shape| shape.0.len()).sum();
        let (number, any_part) = (pick / parts as u32, pick as usize % parts);
        let mut part = any_part;
        let mut shapes = tiles
            .iter()
            .enumerate()
            .flat_map(|(number, tile)| tile.shapes.iter().enumerate().map(move |shape| (number, shape)));
        let found = shapes.find(|(_, (_, shape))| part.checked_sub(shape.0.len()).map(|rest| part = rest).is_none());
        let (tile, (orientation, shape)) = found.expect("the pick is of these tiles");
        let offsets = decoder.order.anchored(shape);
        let landing = decoder.order.landing(site, &offsets, part, number);
        let seen = |(&offset, &(_, is_flipped))| if is_flipped { upside_down(offset) } else { offset };
        Self {
            name: tiles[tile].name.clone(),
            tile,
            orientation,
            cells: landing.iter().map(|&(position, _)| decoder.order.gluing().place(position)).collect(),
            shape: offsets.iter().zip(&landing).map(seen).collect(),
            first_part: (any_part - part) as u32,
        }
    }

    /// Returns the key that placements are sorted by. No two placements have the same.
    pub(super) fn key(&self) -> (usize, usize, usize, usize, Option<Place>) {
        (self.cells[0].1, self.cells[0].0, self.tile, self.orientation, self.cells.get(1).copied())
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

    /// Calls `each` with the `[row, x]` and the value of every cell that the pick at `step` sets: one cell, or a whole
    /// row for a row rule. Picks of links, tiles and piles set none.
    pub(super) fn values(&self, step: usize, pick: u32, mut each: impl FnMut([usize; 2], u32)) {
        let mut give = |cell, value| {
            let (x, row) = self.order.sites().place(cell);
            each([row, x], value);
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
        let (mut links, edges_of) = (Vec::new(), decoder.order.board_edges());
        for (step, &pick) in decoder.all_on_board(picks).iter().enumerate() {
            let Pick::Number(pick) = pick else { continue };
            decoder.values(step, pick, |place, value| values[place] = value);
            if let Meaning::Tiles(tiles) = &decoder.meaning {
                let placement = Placement::read(decoder, tiles, step, pick);
                placement.cells.iter().for_each(|&(x, y)| values[[y, x]] = placement.tile as u32);
                placed.push(placement);
            } else if let Meaning::Links = decoder.meaning {
                links.extend(edges_of(step).into_iter().filter(|(mask, _)| pick & mask != 0).map(|(_, edge)| edge));
            }
        }
        links.sort_unstable();
        links.iter().flat_map(|edge| edge.ends).for_each(|(x, row)| values[[row, x]] += 1);
        let tiles = placed.into_iter().sorted_by_key(Placement::key).collect();
        Self {
            cells: decoder.rows(&values),
            tiles,
            piles: Vec::new(),
            layout: None,
            style: decoder.style,
            shape: decoder.order.shape(),
            links,
        }
    }

    /// The board's layers or vertices, if it has any.
    pub fn shape(&self) -> &BoardShape {
        &self.shape
    }

    /// The chosen edges, each as the `(x, row)` of its two ends. There are none on the square grid, where the values give them.
    pub fn edges(&self) -> impl Iterator<Item = [(usize, usize); 2]> {
        self.links.iter().map(|edge| edge.ends)
    }

    /// Returns the width, and the number of rows in all layers.
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.cells.first().map_or(0, Vec::len), self.cells.len())
    }

    /// Returns whether a chosen edge leaves the cell to the left, right, top and bottom. The rule must be on the edges of the
    /// square grid.
    pub(crate) fn arms(&self, x: usize, y: usize) -> [bool; 4] {
        let has = |offset, bit: u32| {
            self.shape
                .gluing
                .step([x, y, 0], offset)
                .and_then(|[x, y, _]| self.cells[y][x])
                .is_some_and(|value| value & bit != 0)
        };
        [has(opposite(RIGHT), 1), has(HERE, 1), has(opposite(DOWN), 2), has(HERE, 2)]
    }

    /// Returns the outlines of the tiles in each layer. The entry `[y, x]` says whether an outline runs to the right from the
    /// top left corner of that place, and whether one runs down. A tile that crosses a seam stays open there.
    pub(crate) fn outlines(&self) -> Vec<Array2<[bool; 2]>> {
        let (gluing, (width, rows)) = (self.shape.gluing, self.size());
        let mut owners = Array2::from_elem((rows, width), None);
        for (number, tile) in self.tiles.iter().enumerate() {
            tile.cells.iter().zip(&tile.shape).for_each(|(&(x, row), &part)| owners[[row, x]] = Some((number, part)));
        }
        let owner = |position, offset| {
            let (to, is_flipped) = gluing.reach(position, offset)?;
            let (number, part) = owners[[gluing.place(to).1, to[0]]]?;
            Some((number, if is_flipped { upside_down(part) } else { part }))
        };
        let [_, length, height] = gluing.sides;
        let outline = |position: [usize; 3]| {
            let differs = |step| {
                owner(position, HERE)
                    != owner(position, opposite(step)).map(|(number, part)| (number, plus(part, step)))
            };
            [position[0] < width && differs(DOWN), position[1] < length && differs(RIGHT)]
        };
        (0..height).map(|z| Array2::from_shape_fn((length + 1, width + 1), |(y, x)| outline([x, y, z]))).collect()
    }

    /// Returns what tells each tile from the others in space, where outlines cannot: its name, or else its number.
    pub(crate) fn tile_marks(&self) -> Vec<String> {
        let has_own_names = self.tiles.iter().map(|tile| tile.tile).all_unique()
            && self.tiles.iter().all(|tile| tile.name.chars().count() <= 3);
        let mark =
            |(number, tile): (usize, &Placement)| if has_own_names { tile.name.clone() } else { number.to_string() };
        self.tiles.iter().enumerate().map(mark).collect()
    }
}
