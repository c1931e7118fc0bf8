//! A scene is one board in a picture: a panel for each of its layers, or the points of a graph.

use itertools::Itertools;

use super::canvas::{Anchor, Canvas, Xy};
use super::embedding::{MOST_DRAWN_VERTICES, embedding};
use super::palette::FAINT;
use super::panel::{MARGIN, MOST_DRAWN_CELLS, Panel};
use crate::error::{Error, Result};
use crate::model::Network;
use crate::model::offset::{X, Y, Z, opposite, upside_down};
use crate::topology::{BoardEdge, BoardShape, Place};

/// The length of a graph's edges in pixels, and the size of a vertex.
const EDGE_LENGTH: f64 = 64.0;
const VERTEX_SIZE: f64 = 26.0;

#[derive(Debug, Clone)]
pub(super) struct Scene {
    pub(super) shape: BoardShape,
    /// One of these two is empty.
    pub(super) panels: Vec<Panel>,
    points: Vec<Xy>,
    /// The side of one cell.
    pub(super) cell: f64,
}

impl Scene {
    /// Lays out one scene for each caption, and draws its empty board.
    pub(super) fn all(canvas: &mut Canvas, captions: &[String], shape: &BoardShape) -> Result<Vec<Self>> {
        let ((width, rows), [_, length, _]) = (shape.size(), shape.gluing.sides);
        if width.saturating_mul(rows) > MOST_DRAWN_CELLS {
            return Err(too_many_cells());
        }
        if let Some(graph) = &shape.graph {
            return Self::of_graph(canvas, captions, shape, graph);
        }
        let layers = shape.height().unwrap_or(1).max(1);
        let caption = |(caption, z): (&String, usize)| match shape.height() {
            Some(_) => format!("{caption}{}z={z}", if caption.is_empty() { "" } else { ", " }),
            None => caption.clone(),
        };
        let captions = captions.iter().cartesian_product(0..layers).map(caption).collect_vec();
        let scene = |panels: &[Panel]| Self {
            shape: shape.clone(),
            cell: panels[0].cell,
            panels: panels.to_vec(),
            points: Vec::new(),
        };
        Ok(Panel::all(canvas, &captions, (width, length), layers).chunks(layers).map(scene).collect())
    }

    fn of_graph(canvas: &mut Canvas, captions: &[String], shape: &BoardShape, graph: &Network) -> Result<Vec<Self>> {
        if graph.names.len() > MOST_DRAWN_VERTICES {
            return Err(Error::too_large(format!(
                "a picture may have at most {MOST_DRAWN_VERTICES} vertices: try a smaller graph"
            )));
        }
        let (points, across) = (embedding(graph), (captions.len() as f64).sqrt().ceil() as usize);
        let room = points.iter().fold((1.0, 0.0), |room: Xy, &(x, y)| (room.0.max(x), room.1.max(y)));
        let scene = |(number, caption): (usize, &String)| {
            let corner = ((number % across) as f64 * (room.0 + 2.0), (number / across) as f64 * (room.1 + 1.5));
            let at = |&(x, y): &Xy| (MARGIN.0 + (corner.0 + x) * EDGE_LENGTH, MARGIN.1 + (corner.1 + y) * EDGE_LENGTH);
            canvas.text(at(&(-0.3, -0.6)), caption, 12.0, Anchor::Start);
            let points = points.iter().map(at).collect_vec();
            canvas.lines(&graph.edges().map(|ends| ends.map(|end| points[end])).collect_vec(), 1.5, FAINT);
            points.iter().for_each(|&point| canvas.circle(point, VERTEX_SIZE / 2.0, FAINT));
            Self { shape: shape.clone(), panels: Vec::new(), points, cell: VERTEX_SIZE }
        };
        Ok(captions.iter().enumerate().map(scene).collect())
    }

    pub(super) fn centre(&self, place: Place) -> Xy {
        let [x, y, z] = self.shape.gluing.position(place);
        self.points.get(x).copied().unwrap_or_else(|| self.panels[z].centre(x, y))
    }

    pub(super) fn fill(&self, canvas: &mut Canvas, place: Place, colour: &str) {
        let [x, y, z] = self.shape.gluing.position(place);
        match self.points.get(x) {
            Some(&point) => canvas.circle(point, self.cell / 2.0, colour),
            None => self.panels[z].fill(canvas, x, y, colour),
        }
    }

    /// Returns the line of an edge. One that crosses a seam has two halves, which leave the board on its two sides.
    pub(super) fn strokes(&self, edge: &BoardEdge) -> Vec<Vec<Xy>> {
        let (gluing, centres) = (self.shape.gluing, edge.ends.map(|end| self.centre(end)));
        let [from, to] = edge.ends.map(|end| gluing.position(end));
        let is_straight = [X, Y].into_iter().all(|axis| to[axis] as i32 - from[axis] as i32 == edge.step[axis]);
        if edge.step[Z] != 0 {
            return vec![arch(centres, 0.45 * self.cell)];
        }
        if is_straight || self.panels.is_empty() {
            return vec![centres.into()];
        }
        let back = if gluing.flips(from, edge.step) { upside_down(opposite(edge.step)) } else { opposite(edge.step) };
        let half = |((x, y), step): (Xy, [i32; 3])| {
            vec![(x, y), (x + f64::from(step[X]) * self.cell / 2.0, y + f64::from(step[Y]) * self.cell / 2.0)]
        };
        centres.into_iter().zip([edge.step, back]).map(half).collect()
    }

    /// Writes the names of a graph's vertices over all else.
    pub(super) fn name_vertices(&self, canvas: &mut Canvas) {
        for (&(x, y), name) in self.points.iter().zip(self.shape.vertices().unwrap_or_default()) {
            canvas.label((x, y - 0.8 * self.cell), &format!("{name:.24}"), 10.0);
        }
    }
}

/// Returns the points of a curve that rises between two ends. The straight lines between two layers would lie on each other.
fn arch([from, to]: [Xy; 2], rise: f64) -> Vec<Xy> {
    let at = |part: f64| {
        let lift = rise * (4.0 * part * (1.0 - part)).sqrt();
        (from.0 + part * (to.0 - from.0), from.1 + part * (to.1 - from.1) - lift)
    };
    [0.0, 0.01, 0.04, 0.12, 0.3, 0.5, 0.7, 0.88, 0.96, 0.99, 1.0].map(at).into()
}

pub(super) fn too_many_cells() -> Error {
    Error::too_large(format!("a picture may have at most {MOST_DRAWN_CELLS} cells: try a smaller board"))
}
