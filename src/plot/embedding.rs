//! This module places the vertices of a graph in the plane, so that their distances are about those in the graph.
//!
//! It is stress majorisation, one vertex at a time (Gansner, Koren and North, "Graph drawing by stress majorization", 2004).

use std::collections::VecDeque;

use itertools::Itertools;

use super::canvas::Xy;
use crate::model::Network;

/// The most vertices in a picture. The work grows with their square.
pub(super) const MOST_DRAWN_VERTICES: usize = 1000;

const ROUNDS: usize = 60;

/// Returns the length of the shortest path to each vertex, if there is one.
fn distances(graph: &Network, start: usize) -> Vec<Option<f64>> {
    let (mut distances, mut queue) = (vec![None; graph.names.len()], VecDeque::from([(start, 0.0)]));
    distances[start] = Some(0.0);
    while let Some((vertex, distance)) = queue.pop_front() {
        for other in graph.neighbours[vertex].iter().map(|&other| other as usize) {
            if distances[other].is_none() {
                distances[other] = Some(distance + 1.0);
                queue.push_back((other, distance + 1.0));
            }
        }
    }
    distances
}

/// Returns a point for each vertex. An edge is about 1 long, and the least coordinates are 0.
pub(super) fn embedding(graph: &Network) -> Vec<Xy> {
    let vertices = 0..graph.names.len();
    let known = vertices.clone().map(|start| distances(graph, start)).collect_vec();
    let far =
        known.iter().flatten().flatten().fold((vertices.len() as f64).sqrt() / 2.0, |far, &distance| far.max(distance))
            + 1.0;
    let distance = |from: usize, to: usize| known[from][to].unwrap_or(far);

    // The start is by the distances from four vertices that lie far apart, with a little to part equal points.
    let mut poles = vec![0];
    for _ in 0..4 {
        let nearest = |vertex| poles.iter().map(|&pole| distance(pole, vertex)).fold(f64::INFINITY, f64::min);
        poles.push(vertices.clone().max_by(|&a, &b| nearest(a).total_cmp(&nearest(b))).unwrap_or(0));
    }
    let start = |vertex: usize| {
        let along = |first: usize| (distance(poles[first], vertex) - distance(poles[first + 1], vertex)) / 2.0;
        (along(1) + 0.1 * (vertex as f64).cos(), along(3) + 0.1 * (vertex as f64).sin())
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
