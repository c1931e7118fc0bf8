//! Boards in space, twisted boards, graphs, and other links than those of the square grid.

mod graphs;
pub mod looking;
pub mod random;
mod statements;

use itertools::iproduct;
use rowsweep::{Arguments, Board, Count, Counter, Problem, Query, Result, Rule};

pub fn rule(text: &str) -> Rule {
    Problem::from_toml("p.toml", text).unwrap().rule(&Arguments::new()).unwrap()
}

fn count(text: &str, board: &Board) -> Result<Count> {
    Counter::new(Problem::from_toml("p.toml", text)?.rule(&Arguments::new())?).count(board, &Query::new())
}

/// The graph of some moves on a rectangle. `glue` brings a point back onto it, or leaves it outside.
fn lattice((width, length): (i32, i32), moves: &[(i32, i32)], glue: impl Fn(i32, i32) -> (i32, i32)) -> Board {
    let ends = iproduct!(0..width, 0..length, moves).map(|(x, y, (dx, dy))| ((x, y), glue(x + dx, y + dy)));
    let edges = ends.filter(|&(_, (x, y))| (0..width).contains(&x) && (0..length).contains(&y));
    // The names are scrambled, so that they give no good order away.
    let name = |(x, y): (i32, i32)| ((y * width + x) * 7919 + 11) % 10007;
    Board::from_edges(iproduct!(0..width, 0..length).map(name), edges.map(|(from, to)| (name(from), name(to)))).unwrap()
}
