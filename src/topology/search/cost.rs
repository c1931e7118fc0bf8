//! What an order of the vertices would cost to sweep.
//!
//! A frontier's *load* counts [`VERTEX_LOAD`] for each of its vertices, and 1 more for each that has several read
//! neighbours, since more can have happened to that. Its states are taken to be exponential in the load.

use std::sync::LazyLock;

/// The neighbours of each vertex.
pub(super) type Adjacency = [Vec<u32>];

pub(super) const VERTEX_LOAD: usize = 4;

/// The factor for a unit of load. That makes 2.4 for a vertex, which is between the 1.6 of independent sets and the 3 of paths.
const GROWTH: f64 = 1.25;

/// The states of a frontier with this load. They are capped, so that sums stay finite. Plain products give the same
/// result on every machine.
pub(super) fn states(load: usize) -> f64 {
    static POWERS: LazyLock<Vec<f64>> =
        LazyLock::new(|| std::iter::successors(Some(1.0), |power| Some(power * GROWTH)).take(3000).collect());
    POWERS[load.min(POWERS.len() - 1)]
}

/// Yields the width and the load of the frontier after each vertex of an order.
fn frontiers<'a>(graph: &'a Adjacency, order: &'a [u32]) -> impl Iterator<Item = (u32, usize)> + 'a {
    // The read neighbours of each vertex. One that has been read counts as having many.
    let (mut touches, mut width, mut doubles) = (vec![0u8; graph.len()], 0, 0);
    order.iter().map(move |&vertex| {
        let own = std::mem::replace(&mut touches[vertex as usize], 2);
        (width, doubles) = (width - u32::from(own > 0), doubles - usize::from(own > 1));
        for &other in &graph[vertex as usize] {
            let known = &mut touches[other as usize];
            (width, doubles) = (width + u32::from(*known == 0), doubles + usize::from(*known == 1));
            *known = 2.min(*known + 1);
        }
        (width, VERTEX_LOAD * width as usize + doubles)
    })
}

/// Returns the width of the frontier after each vertex of an order.
pub(crate) fn frontier_widths(graph: &Adjacency, order: &[u32]) -> Vec<u32> {
    frontiers(graph, order).map(|(width, _)| width).collect()
}

/// Returns the states of an order, summed over all its steps.
pub(super) fn cost(graph: &Adjacency, order: &[u32]) -> f64 {
    frontiers(graph, order).map(|(_, load)| states(load)).sum()
}
