//! This module lays boards out side by side, and says where the cells of each lie.

use itertools::Itertools;
use ndarray::Array2;

use super::canvas::{Anchor, Canvas, Xy, text_width};
use super::charts::ticks;
use super::palette::{FAINT, PAPER};

/// The most cells of the boards in one picture.
pub(crate) const MOST_DRAWN_CELLS: usize = 1 << 16;

const MOST_LAYERS_IN_ROW: usize = 8;

/// The room for the axes, to the left of a board and above it.
pub(super) const MARGIN: Xy = (56.0, 58.0);

/// Where one layer of a board lies in the picture.
#[derive(Debug, Clone, Copy)]
pub(super) struct Panel {
    /// The top left corner of the board.
    origin: Xy,
    /// The side of one cell.
    pub(super) cell: f64,
    /// The width and the length of the board.
    pub(super) size: (usize, usize),
}

impl Panel {
    /// Lays out one panel for each caption, in rows, and draws its empty board with the caption and the axes.
    /// The `layers` of one board stay in one row, if they are few.
    pub(super) fn all(canvas: &mut Canvas, captions: &[String], size: (usize, usize), layers: usize) -> Vec<Self> {
        let (width, length) = (size.0 as f64, size.1 as f64);
        let across =
            (captions.len() as f64 * length.max(1.0) / width.max(1.0)).sqrt().ceil().min(captions.len() as f64);
        let across = if layers <= MOST_LAYERS_IN_ROW {
            (across / layers as f64).round().max(1.0) * layers as f64
        } else {
            across
        };
        let cell = (640.0 / (across * width).max(length)).clamp(5.0, 40.0).floor();
        let caption = captions.iter().map(|caption| text_width(caption, 12.0)).fold(0.0, f64::max);
        let panel = |(number, text): (usize, &String)| {
            let (column, row) = (number as f64 % across, (number as f64 / across).floor());
            let left = MARGIN.0 + column * (MARGIN.0 + caption.max(width * cell));
            let panel = Self { origin: (left, MARGIN.1 + row * (MARGIN.1 + 12.0 + length * cell)), cell, size };
            let top = panel.origin.1;
            canvas.rectangle(panel.origin, (width * cell, length * cell), PAPER);
            canvas.text((left, top - 46.0), text, 12.0, Anchor::Start);
            canvas.text((left + width * cell / 2.0, top - 26.0), "x", 12.0, Anchor::Middle);
            canvas.text((left - 36.0, top + length * cell / 2.0), "y", 12.0, Anchor::Middle);
            for x in ticks(0.0, width - 1.0, width * cell / 30.0, true) {
                canvas.text((panel.at(x + 0.5, 0.0).0, top - 10.0), &x.to_string(), 10.0, Anchor::Middle);
            }
            for y in ticks(0.0, length - 1.0, length * cell / 24.0, true) {
                canvas.text((left - 6.0, panel.at(0.0, y + 0.5).1), &y.to_string(), 10.0, Anchor::End);
            }
            panel
        };
        captions.iter().enumerate().map(panel).collect()
    }

    /// Returns the point that lies `x` cells to the right of the top left corner, and `y` cells below it.
    pub(super) fn at(self, x: f64, y: f64) -> Xy {
        (self.origin.0 + x * self.cell, self.origin.1 + y * self.cell)
    }

    pub(super) fn centre(self, x: usize, y: usize) -> Xy {
        self.at(x as f64 + 0.5, y as f64 + 0.5)
    }

    pub(super) fn fill(self, canvas: &mut Canvas, x: usize, y: usize, colour: &str) {
        canvas.rectangle(self.at(x as f64, y as f64), (self.cell, self.cell), colour);
    }

    pub(super) fn grid_lines(self, canvas: &mut Canvas) {
        let (width, length) = self.size;
        let down = (0..=width).map(|x| [self.at(x as f64, 0.0), self.at(x as f64, length as f64)]);
        let across = (0..=length).map(|y| [self.at(0.0, y as f64), self.at(width as f64, y as f64)]);
        canvas.lines(&down.chain(across).collect_vec(), self.cell.min(20.0) / 20.0, FAINT);
    }

    /// Draws outlines along the sides of cells. The entry `[y, x]` says whether one runs to the right from the top left
    /// corner of that place, and whether one runs down.
    pub(super) fn outlines(self, canvas: &mut Canvas, outlines: &Array2<[bool; 2]>, width: f64, colour: &str) {
        let mut borders = Vec::new();
        for ((y, x), &[right, down]) in outlines.indexed_iter() {
            let (x, y) = (x as f64, y as f64);
            borders.extend(right.then(|| [self.at(x, y), self.at(x + 1.0, y)]));
            borders.extend(down.then(|| [self.at(x, y), self.at(x, y + 1.0)]));
        }
        canvas.lines(&borders, width, colour);
    }
}
