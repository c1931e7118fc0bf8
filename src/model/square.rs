//! On the square grid, a cell's value says which of its edges are chosen: 1 for the one to its right, plus 2 for the one
//! below it. Maps pin those values, and samples show them.

use super::expr::{Binary, Node};
use super::offset::{DOWN, HERE, Offset, RIGHT, opposite, plus};

/// Returns a node that reads edges as an expression of the cells' values, or `None` for any other node. The shape of
/// these trees decides how states are numbered, so it is part of the format of checkpoints.
pub(super) fn read_from_values(node: &Node) -> Option<Node> {
    let held = || edge(HERE, RIGHT).plus(edge(HERE, DOWN));
    match *node {
        Node::Edge(from, step) => Some(edge(from, step)),
        Node::Degree => Some(edge(HERE, opposite(DOWN)).plus(edge(HERE, opposite(RIGHT))).plus(held())),
        Node::HeldEdges => Some(held()),
        _ => None,
    }
}

/// Reads one of the two bits of a cell's value. A place with no cell has no edges.
fn edge(from: Offset, step: Offset) -> Node {
    let bit = |digit| Node::binary(digit, Node::binary(Binary::Max, Node::At(from), Node::Int(0)), Node::Int(2));
    match step {
        RIGHT => bit(Binary::Remainder),
        DOWN => bit(Binary::Divide),
        [-1, 0, 0] | [0, -1, 0] => edge(plus(from, step), opposite(step)),
        _ => Node::Int(0),
    }
}
