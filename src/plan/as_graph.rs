//! The same job on the graph of its board's links.
//!
//! A small lattice need not be swept slice by slice. Where links reach far, or the board is twisted or in space, an order
//! that is searched for often has far fewer states: it can start at the corners, and follow the links.

use itertools::Itertools;

use super::job::Job;
use crate::model::offset::{X, Y, Z};
use crate::model::{Board, Cell, POSITION_DATA};
use crate::topology::{BoardShape, Direction, SweepOrder, Topology};

/// A board with more places than this is too wide for any order, or so long that its repeating rows matter more.
const MOST_PLACES: u64 = 256;

/// Returns `None` unless the job is about the edges of a small lattice, other than the plain square grid, and its links
/// make a simple graph. Its rule must need no direction.
pub(super) fn as_graph<'a>(job: &Job<'a>) -> Option<Job<'a>> {
    let (rule, board) = (job.cell_rule().filter(|rule| rule.connectivity.on_edges)?, job.topology.board());
    let is_plain = rule.connectivity.is_square && !board.wrap.is_twisted();
    let has_pins = board.map.iter().flat_map(|map| map.iter()).any(|cell| matches!(cell, Cell::Pinned(_)));
    if is_plain
        || has_pins
        || job.topology.is_divided()
        || job.topology.is_graph()
        || job.terms > 1
        || board.places() > MOST_PLACES.into()
    {
        return None;
    }
    let (shape, order) = (BoardShape::of(board)?, SweepOrder::whole(&job.topology).ok()?);
    let (rule, edges_of) = (rule.without_positions(board)?, order.board_edges());

    let cells = order.cells().map(|cell| order.sites().place(cell)).sorted_by_key(|&(x, row)| (row, x)).collect_vec();
    let number = |(x, row)| row * shape.size().0 + x;
    let ends = (0..order.len()).flat_map(edges_of).map(|(_, edge)| edge.ends.map(number));
    let edges = ends.map(|[from, to]| (from.min(to), from.max(to))).collect_vec();
    if edges.is_empty() || !edges.iter().all_unique() {
        return None;
    }
    // This fails if a cell is linked to itself.
    let mut graph = Board::from_edges(cells.iter().copied().map(number), edges).ok()?;
    for (name, grid) in board.data.iter() {
        graph = graph.with_data(name, &[cells.iter().map(|&(x, row)| grid[[row, x]]).collect()]).ok()?;
    }
    for axis in [X, Y, Z] {
        let coordinate = |&cell| shape.gluing.position(cell)[axis] as i64;
        graph = graph.with_data(POSITION_DATA[axis], &[cells.iter().map(coordinate).collect()]).ok()?;
    }
    let topology = Topology::new(&graph, Direction::DOWN, Some(&rule));
    Some(job.restated(&rule.into(), topology))
}
