//! This module places the vertices of a graph in the plane, so that their distances are about those in the graph.
//!
//! It is stress majorisation, one vertex at a time (Gansner, Koren and North, "Graph drawing by stress majorization", 2004).

use itertools::Itertools;

use super::canvas::Xy;
use crate::model::Network;
use crate::topology::{distances, poles};

/// The most vertices in a picture. The work grows with their square.
pub(super) const MOST_DRAWN_VERTICES: usize = 1000;

const ROUNDS: usize = 60;

/// Returns a point for each vertex. An edge is about 1 long, and the least coordinates are 0.
pub(super) fn embedding(graph: &Network) -> Vec<Xy> {
    let vertices = 0..graph.names.len();
    if vertices.is_empty() {
        return Vec::new();
    }
    let known = vertices.clone().map(|start| distances(&graph.neighbours, start as u32)).collect_vec();
    // Vertices that no path joins are put a little further apart than any others.
    let longest = known.iter().flatten().copied().filter(|&distance| distance < u32::MAX).max().unwrap_or(0);
    let far = f64::from(longest).max((vertices.len() as f64).sqrt() / 2.0) + 1.0;
    let distance = |from: usize, to: usize| f64::from(known[from][to]).min(far);

    // The start is by the distances from four vertices that lie far apart, with a little to part equal points.
    let poles = poles(&graph.neighbours, 4).into_iter().map(|pole| pole as usize).collect_vec();
    let start = |vertex: usize| {
        let along = |first: usize| (distance(poles[first], vertex) - distance(poles[first + 1], vertex)) / 2.0;
        (along(0) + 0.1 * (vertex as f64).cos(), along(2) + 0.1 * (vertex as f64).sin())
    };
    let mut points = vertices.clone().map(start).collect_vec();

    for vertex in (0..ROUNDS).flat_map(|_| vertices.clone()).filter(|_| vertices.len() > 1) {
        let (mut sum, mut weights, (x, y)) = ((0.0, 0.0), 0.0, points[vertex]);
        for (other, &(other_x, other_y)) in points.iter().enumerate().filter(|&(other, _)| other != vertex) {
            let (wanted, (dx, dy)) = (distance(vertex, other), (x - other_x, y - other_y));
            let (weight, stretch) = (1.0 / (wanted * wanted), wanted / (dx * dx + dy * dy).sqrt().max(1e-9));
            sum = (sum.0 + weight * (other_x + stretch * dx), sum.1 + weight * (other_y + stretch * dy));
            weights += weight;
        }
        points[vertex] = (sum.0 / weights, sum.1 / weights);
    }
    let least =
        points.iter().fold((f64::INFINITY, f64::INFINITY), |least: Xy, &(x, y)| (least.0.min(x), least.1.min(y)));
    points.into_iter().map(|(x, y)| (x - least.0, y - least.1)).collect()
}
