//! This module makes the overlays that `--plot-data` and `--plot-regions` ask for.

use itertools::Itertools;

use super::builder::Request;
use crate::error::Result;
use crate::model::expr::{Expr, Node};
use crate::model::offset::{DOWN, RIGHT};
use crate::model::{Board, Problem, Rule};
use crate::plot::Overlay;

impl Request {
    pub(super) fn overlays(&self, problem: &Problem, rule: &Rule, board: &Board) -> Result<Vec<Overlay>> {
        let regions = self.options.plot_regions.iter().map(|name| Overlay::regions(board, name));
        let numbers = self.options.plot_data.iter().map(|name| {
            let numbers = Overlay::numbers(board, name, problem.notation().blank(name))?;
            Ok(if is_of_faces(name, rule, board) { numbers.on_faces() } else { numbers })
        });
        regions.chain(numbers).collect()
    }
}

/// Returns whether a grid describes the squares between the points of a rule on edges. The rule then reads it together
/// with the far sides of the square to the lower right, and it says nothing where there is no such square.
fn is_of_faces(name: &str, rule: &Rule, board: &Board) -> bool {
    let Some(rule) = rule.cell_rule().filter(|rule| rule.connectivity.on_edges && rule.has_square_links(board)) else {
        return false;
    };
    let reads_face = |expr: &Expr| {
        expr.data_reads().iter().any(|&(read, _)| read == name)
            && [RIGHT, DOWN]
                .into_iter()
                .all(|offset| expr.node.contains(|node| matches!(node, Node::Edge(at, _) if *at == offset)))
    };
    let grid = &board.data[name];
    let is_past_faces = |&((y, x), _): &((usize, usize), &i64)| {
        (x + 1 == grid.ncols() && !board.wrap.joins_x()) || (y + 1 == grid.nrows() && !board.wrap.joins_y())
    };
    rule.expressions().any(reads_face) && grid.indexed_iter().filter(is_past_faces).map(|(_, value)| value).all_equal()
}
