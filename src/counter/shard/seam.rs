//! This module splits a residue on a torus by what lies at the seam. Both ways to do that are part of the format of shards.

use super::contents::ShardWork;
use crate::arith::Count;
use crate::counter::counting::{Counter, only_count};
use crate::counter::query::Query;
use crate::error::Result;
use crate::lower::board_order;
use crate::model::expr::{Binary, Expr, Node};
use crate::model::offset::{DOWN, RIGHT, X, Y, Z};
use crate::model::{Board, CellRule, Rule};
use crate::plan::part_of_trace;
use crate::sweep::Goal;

/// A part is told by at most so many cells.
const MOST_CELLS: u64 = 16;

/// The cells take at least this many times as many values together as there are parts, which evens the parts out.
const SPREAD: u64 = 16;

impl Counter {
    /// Whether a board is a torus on which the rule can be split.
    pub(super) fn has_seam_to_split(&self, board: &Board) -> bool {
        let axes = if board.height.is_some() { &[X, Y, Z][..] } else { &[X, Y] };
        self.rule.movable(board).is_ok() && axes.iter().all(|&axis| board.wrap.joins(axis))
    }

    /// Does one part's share: of the runs of `trace` if that applies, and otherwise of the values of the first cells.
    /// Also returns the strategy.
    pub(super) fn at_seam(
        &self,
        board: &Board,
        goal: &Goal,
        query: &Query,
        part: u64,
        parts: u64,
    ) -> Result<(String, ShardWork)> {
        let job = self.job(board, goal, query)?;
        let work = |split: &str, count: Count| ShardWork::Seam {
            split: split.to_owned(),
            residue: count.to_u64().unwrap_or(0),
        };
        self.settings.allowed(query.strategy.as_deref())?;
        self.settings.context.journal.iter().for_each(|journal| _ = journal.ask("the runs of one shard"));
        if let Some((split, count)) = part_of_trace(&job, part, parts)? {
            return Ok(("trace".to_owned(), work(&split, count)));
        }

        let order = board_order(job.rule.movable(board)?, &job.topology)?;
        let mut rule = (**self.rule.stand_in(board)?).clone();
        match order.cells().next() {
            Some(first) => {
                let position = [X, Y, Z].map(|axis| order.coordinate(first, axis));
                rule.required.push(Expr::built(is_of_part(&rule, board, position, part, parts), "the shard"));
            }
            None if part > 1 => return Ok((String::new(), work("cells", Count::default()))),
            None => {}
        }
        let counter = Self::new(Rule::from(rule).in_place_of(&self.rule)).with_settings(self.settings.clone());
        let (strategy, terms) = counter.run(counter.job(board, goal, query)?, query)?;
        Ok((strategy, work("cells", only_count(terms.concat()).into_count())))
    }
}

/// Returns the constraint that the cells from a position on, read as the digits of a number, leave one part's remainder.
fn is_of_part(rule: &CellRule, board: &Board, position: [i64; 3], part: u64, parts: u64) -> Node {
    let times = |node, factor: u64| Node::binary(Binary::Multiply, node, Node::Int(factor as i64));
    let (base, link) = match (rule.connectivity.on_edges, rule.tiles.is_empty()) {
        (true, _) => (2, rule.connectivity.links.offsets().last().copied().unwrap_or(DOWN)),
        (false, true) => (u64::from(rule.values).max(2), RIGHT),
        (false, false) => (2 * u64::from(rule.values), DOWN),
    };
    let digit = |dx: u64| match ([dx as i32, 0, 0], rule.tiles.is_empty()) {
        (at, _) if rule.connectivity.on_edges => Node::Edge(at, link),
        (at, true) => Node::At(at),
        (at, false) => times(Node::At(at), 2).plus(Node::Joined(at, [at[X], link[Y], 0])),
    };
    let parts = parts.min(1 << 40);
    let cells =
        u64::from((parts * SPREAD).ilog(base) + 1).min(MOST_CELLS).min(board.width.to_u64().unwrap_or(u64::MAX));
    let remainder = |number| Node::binary(Binary::Remainder, number, Node::Int(parts as i64));
    let number = (0..cells).fold(Node::Int(0), |number, dx| remainder(times(number, base).plus(digit(dx))));
    let is_elsewhere = |axis: usize| Node::binary(Binary::Unequal, Node::Position(axis), Node::Int(position[axis]));
    let is_own = Node::binary(Binary::Equal, number, Node::Int((part - 1).min(parts) as i64));
    [X, Y, Z].into_iter().fold(is_own, |rest, axis| Node::binary(Binary::Or, is_elsewhere(axis), rest))
}
