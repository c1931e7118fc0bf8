//! This module draws a grid of data over the boards of a picture, as a puzzle's clues or its regions.

use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::canvas::{Canvas, text_width};
use super::document::Plot;
use super::palette::INK;
use super::scene::Scene;
use crate::error::{Error, Result, unknown};
use crate::model::{Board, Cell};

/// A board's grid of data, and a way to show it in a [`Plot`].
///
/// ```
/// use rowsweep::{Board, Overlay, Plot};
///
/// let board = Board::new(2, 1).with_data("clue", &[vec![37, -1]])?;
/// let plot = Plot::of_board(&board)?.with_overlay(&Overlay::numbers(&board, "clue", Some(-1))?)?.to_string();
/// assert!(plot.contains("37") && !plot.contains("-1"));
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Overlay {
    board: Board,
    grid: Arc<Array2<i64>>,
    form: OverlayForm,
    is_on_faces: bool,
}

#[derive(Debug, Clone, Copy)]
enum OverlayForm {
    Numbers { blank: Option<i64> },
    Regions,
}

impl Overlay {
    /// The grid of this name as numbers, leaving out holes and the value `blank`.
    ///
    /// # Errors
    /// If the board has no such grid.
    pub fn numbers(board: &Board, name: &str, blank: Option<i64>) -> Result<Self> {
        Self::new(board, name, OverlayForm::Numbers { blank })
    }

    /// The grid of this name as outlines between unequal values.
    ///
    /// # Errors
    /// If the board has no such grid, or is a graph.
    pub fn regions(board: &Board, name: &str) -> Result<Self> {
        if board.vertices().is_some() {
            return Err(Error::bad_input(
                "a graph has no outlines to draw: show the data as numbers, with --plot-data",
            ));
        }
        Self::new(board, name, OverlayForm::Regions)
    }

    /// For a rule on edges: puts each number in the square to the lower right of its point, if there is one.
    pub fn on_faces(self) -> Self {
        Self { is_on_faces: true, ..self }
    }

    fn new(board: &Board, name: &str, form: OverlayForm) -> Result<Self> {
        let grid =
            board.data.get(name).ok_or_else(|| unknown("data name", name, board.data.keys().map(String::as_str)))?;
        Ok(Self { board: board.clone(), grid: grid.clone(), form, is_on_faces: false })
    }

    fn draw_numbers(&self, canvas: &mut Canvas, scene: &Scene, blank: Option<i64>) {
        let ((length, width), wrap) = (self.grid.dim(), self.board.wrap);
        let shift = if self.is_on_faces { scene.cell / 2.0 } else { 0.0 };
        for ((y, x), &value) in self.grid.indexed_iter() {
            let has_face = (x + 1 < width || wrap.joins_x()) && (y + 1 < length || wrap.joins_y());
            if Some(value) != blank && self.board.cell(x, y) != Cell::Hole && (has_face || !self.is_on_faces) {
                let text = value.to_string();
                let (size, centre) = (scene.cell * (0.85 / text_width(&text, 1.0)).min(0.5), scene.centre((x, y)));
                canvas.label((centre.0 + shift, centre.1 + shift), &text, size);
            }
        }
    }

    fn draw_regions(&self, canvas: &mut Canvas, scene: &Scene) {
        for (panel, layer) in
            scene.panels.iter().zip(self.grid.axis_chunks_iter(Axis(0), scene.shape.gluing.sides[1].max(1)))
        {
            let (length, width) = layer.dim();
            let region = |x: Option<usize>, y: Option<usize>| layer.get((y?, x?));
            let outlines = Array2::from_shape_fn((length + 1, width + 1), |(y, x)| {
                let here = region(Some(x), Some(y));
                [here != region(Some(x), y.checked_sub(1)), here != region(x.checked_sub(1), Some(y))]
            });
            panel.outlines(canvas, &outlines, (0.11 * panel.cell).max(1.2), INK);
        }
    }
}

impl Plot {
    /// The same picture with an overlay on each of its boards. One that shows no board stays as it is.
    ///
    /// # Errors
    /// If its boards are not of the overlay's size.
    pub fn with_overlay(mut self, overlay: &Overlay) -> Result<Self> {
        for scene in &self.scenes {
            if (overlay.grid.ncols(), overlay.grid.nrows()) != scene.shape.size() {
                return Err(Error::bad_input(
                    "the overlay is not of the size of the picture's board: make it from that board",
                ));
            }
            match overlay.form {
                OverlayForm::Numbers { blank } => overlay.draw_numbers(&mut self.canvas, scene, blank),
                OverlayForm::Regions => overlay.draw_regions(&mut self.canvas, scene),
            }
        }
        Ok(self)
    }
}
