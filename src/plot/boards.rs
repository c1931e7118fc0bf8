//! This module draws maps and configurations on boards.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};

use super::canvas::{Anchor, Canvas, text_width};
use super::charts::{Across, chart};
use super::document::Plot;
use super::palette::{FAINT, HOLE, INK, PAPER, SAFE_COLOURS, distinct};
use super::panel::{MARGIN, MOST_DRAWN_CELLS};
use super::scene::{Scene, too_many_cells};
use crate::error::Result;
use crate::lower::Style;
use crate::model::offset::Z;
use crate::model::{Board, Cell};
use crate::sample::{Configuration, Placement};
use crate::topology::BoardShape;

/// A tile's name is left to the key if it would have to be smaller than this.
const SMALLEST_NAME: f64 = 6.0;

/// A name of so many characters fits any tile.
const SHORT_NAME: usize = 3;

impl Scene {
    /// Writes a tile's name on the longest run of its cells along a row.
    fn name(&self, canvas: &mut Canvas, tile: &Placement) {
        let runs = tile.cells.chunk_by(|a, b| (a.0 + 1, a.1) == *b);
        let Some(run) = runs.rev().max_by_key(|run| run.len()) else { return };
        let size = self.cell * (0.85 * run.len() as f64 / text_width(&tile.name, 1.0)).min(0.45);
        if size >= SMALLEST_NAME {
            let (x, y) = self.centre(run[0]);
            canvas.label((x + (run.len() - 1) as f64 * self.cell / 2.0, y), &tile.name, size);
        }
    }

    /// Draws a configuration, and adds to `key` what each colour means. Tiles are coloured by kind if the rule
    /// `has_kinds` of them, and by orientation otherwise.
    fn draw(&self, canvas: &mut Canvas, shown: &Configuration, has_kinds: bool, key: &mut BTreeMap<usize, String>) {
        let (width, length) = shown.size();
        if shown.style == Style::Pieces {
            self.panels.iter().for_each(|panel| panel.grid_lines(canvas));
        }
        let mut strokes = Vec::new();
        for (y, x) in iproduct!(0..length, 0..width) {
            let (middle, half) = (self.centre((x, y)), self.cell / 2.0);
            match (shown.cells[y][x], shown.style) {
                (None, _) => self.fill(canvas, (x, y), HOLE),
                (Some(1), Style::Pieces) => canvas.circle(middle, 0.36 * self.cell, &distinct(0)),
                (Some(value), Style::Values) => {
                    key.insert(value as usize, format!("value {value}"));
                    self.fill(canvas, (x, y), &distinct(value as usize));
                    if value as usize >= SAFE_COLOURS {
                        canvas.label(middle, &value.to_string(), 0.45 * self.cell);
                    }
                }
                (Some(_), Style::Links) => canvas.circle(middle, 0.12 * self.cell, HOLE),
                (Some(_), Style::Edges) => {
                    canvas.circle(middle, 0.07 * self.cell, HOLE);
                    let ends = [(-half, 0.0), (half, 0.0), (0.0, -half), (0.0, half)].into_iter().zip(shown.arms(x, y));
                    strokes.extend(
                        ends.filter(|&(_, arm)| arm).map(|((dx, dy), _)| [middle, (middle.0 + dx, middle.1 + dy)]),
                    );
                }
                _ => {}
            }
        }
        canvas.lines(&strokes, 0.24 * self.cell, &distinct(0));
        // Edges between layers cross the picture, so they are thinner, and of another colour.
        for (is_between, width) in [(false, 0.12), (true, 0.05)] {
            let edges = shown.links.iter().filter(|edge| (edge.step[Z] != 0) == is_between);
            canvas.lines(
                &edges.flat_map(|edge| self.strokes(edge)).collect_vec(),
                width * self.cell,
                &distinct(is_between.into()),
            );
        }
        for tile in &shown.tiles {
            let number = if has_kinds { tile.tile } else { tile.orientation };
            key.entry(number).or_insert_with(|| match has_kinds {
                true => tile.name.clone(),
                false => format!("{}, orientation {number}", tile.name),
            });
            tile.cells.iter().for_each(|&cell| self.fill(canvas, cell, &distinct(number)));
            if self.panels.is_empty() {
                canvas.lines(
                    &[tile.cells.iter().map(|&cell| self.centre(cell)).collect_vec()],
                    0.4 * self.cell,
                    &distinct(number),
                );
            }
        }
        for (panel, outlines) in self.panels.iter().zip(shown.outlines()) {
            panel.outlines(canvas, &outlines, (0.07 * self.cell).max(0.8), INK);
        }
        self.name_vertices(canvas);
        // Long names crowd a tiling, so the key gives those while colour alone tells the tiles apart.
        let are_many = shown.tiles.iter().any(|tile| tile.tile >= SAFE_COLOURS);
        if self.shape.height().is_some() {
            for (tile, mark) in shown.tiles.iter().zip(shown.tile_marks()) {
                tile.cells.iter().for_each(|&cell| canvas.label(self.centre(cell), &mark, 0.35 * self.cell));
            }
        } else if has_kinds
            && !self.panels.is_empty()
            && (are_many || shown.tiles.iter().all(|tile| tile.name.chars().count() <= SHORT_NAME))
        {
            shown.tiles.iter().for_each(|tile| self.name(canvas, tile));
        }
    }
}

impl Plot {
    /// A board, with its holes and the values of its pins.
    ///
    /// # Errors
    /// If it has more than 65,536 cells.
    pub fn of_board(board: &Board) -> Result<Self> {
        let (shape, mut canvas) = (BoardShape::of(board).ok_or_else(too_many_cells)?, Canvas::default());
        let (scenes, (width, rows)) = (Scene::all(&mut canvas, &[String::new()], &shape)?, shape.size());
        let scene = &scenes[0];
        scene.panels.iter().for_each(|panel| panel.grid_lines(&mut canvas));
        for (x, row) in iproduct!(0..width, 0..rows) {
            match board.cell(x, row) {
                Cell::Free => {}
                Cell::Hole => scene.fill(&mut canvas, (x, row), HOLE),
                Cell::Pinned(value) => {
                    canvas.text(scene.centre((x, row)), &value.to_string(), 0.6 * scene.cell, Anchor::Middle)
                }
            }
        }
        scene.name_vertices(&mut canvas);
        let title = if board.vertices().is_some() {
            format!("A graph of {width} vertices")
        } else {
            format!("A board of {board}")
        };
        Ok(Self { scenes, ..Self::new(canvas, &title) })
    }

    /// Configurations of one rule and board, side by side: pieces, coloured values or tiles, edges, or piles or their layout.
    ///
    /// # Errors
    /// If the board has more than 65,536 cells.
    pub fn of_configurations(configurations: &[Configuration]) -> Result<Self> {
        let (mut canvas, mut key, mut scenes) = (Canvas::default(), BTreeMap::new(), Vec::new());
        let caption = |number| {
            if configurations.len() > 1 { format!("{number} of {}", configurations.len()) } else { String::new() }
        };
        let captions = (1..=configurations.len()).map(caption).collect_vec();
        match configurations.first() {
            None => canvas.text((16.0, 10.0), "There is nothing to show.", 12.0, Anchor::Start),
            Some(first) if first.layout.is_some() => {
                for (line, layout) in configurations.iter().flat_map(|shown| &shown.layout).enumerate() {
                    let y = 26.0 * line as f64;
                    for (x, mark) in (16..).step_by(14).map(f64::from).zip(layout.chars().take(MOST_DRAWN_CELLS / 16)) {
                        canvas.rectangle((x, y), (13.0, 20.0), if mark.is_alphabetic() { FAINT } else { PAPER });
                        canvas.text((x + 6.5, y + 10.0), &mark.to_string(), 12.0, Anchor::Middle);
                    }
                }
            }
            Some(first) if first.style == Style::Piles => {
                let sizes = |shown: &Configuration| {
                    (1..).map(f64::from).zip(shown.piles.iter().map(|pile| pile.log10())).collect()
                };
                let series = captions.into_iter().zip(configurations.iter().map(sizes)).collect_vec();
                canvas = chart("pile", "size", &series, Across::Whole);
            }
            Some(first) => {
                let has_kinds =
                    configurations.iter().flat_map(|shown| &shown.tiles).any(|placement| placement.tile > 0);
                scenes = Scene::all(&mut canvas, &captions, first.shape())?;
                for (scene, shown) in scenes.iter().zip(configurations) {
                    scene.draw(&mut canvas, shown, has_kinds, &mut key);
                }
                let has_holes = first.cells.iter().flatten().any(Option::is_none);
                let entries = key.into_iter().map(|(number, name)| (name, distinct(number)));
                canvas.key(MARGIN.1, entries.chain(has_holes.then(|| ("hole".to_owned(), HOLE.to_owned()))));
            }
        }
        Ok(Self { scenes, ..Self::new(canvas, "Configurations") })
    }
}
