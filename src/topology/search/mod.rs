//! This module searches for an order of a graph's vertices that keeps the *frontier* narrow: the unread vertices that
//! have a read neighbour.
//!
//! The best order is NP-hard to find, since its width is the pathwidth (Kinnersley, "The vertex separation number of a graph
//! equals its path-width", 1992). So a few [`walks`] are tried, and then ever wider [`beam`] searches, for a share of
//! the time that the best order so far would [`cost`] to sweep.
//!
//! The result depends on the names and the edges alone: not on the order of a file's lines, the machine or the question.

mod beam;
mod cost;
mod walks;

use itertools::Itertools;

use self::beam::{BeamSearch, Guide};
pub(super) use self::cost::frontier_widths;
use self::cost::{Adjacency, cost};
use self::walks::{breadth_first, children_first, smoothed};
pub(crate) use self::walks::{distances, poles};
use crate::model::Network;

/// The search may do this much work for each state of the sweep. A unit of work is a look at one neighbour, and takes
/// about a tenth as long as a state.
const WORK_PER_STATE: f64 = 1.0;

/// The most work on a whole graph, which takes about a second.
const MOST_WORK: f64 = 3e8;

/// So much work on a whole graph is too little to notice, so it is done even where the sweep takes less.
const FREE_WORK: f64 = 1e5;

/// Each round of beams that finds little better divides both of those by this, until one does.
const DISCOURAGEMENT: f64 = 2.5;

/// The number of vertices that are taken as the corners of a graph.
const POLES: usize = 4;

/// The most openings that a beam keeps are 4 to the power of this.
const ROUNDS: u32 = 7;

/// Returns the vertices in an order with a narrow frontier. Each connected piece is searched on its own.
pub(super) fn narrow_order(graph: &Network) -> Vec<u32> {
    // Sorted like this, names such as v2 and v10 come in the order of their numbers, which is often a good one.
    let name = |&vertex: &u32| (graph.names[vertex as usize].len(), &graph.names[vertex as usize]);
    let (mut is_seen, mut numbers) = (vec![false; graph.names.len()], vec![0; graph.names.len()]);
    let (mut order, mut work_left) = (Vec::new(), MOST_WORK);
    for first in (0..graph.names.len() as u32).sorted_by_key(name) {
        let piece = breadth_first(&graph.neighbours, first, &mut is_seen).into_iter().sorted_by_key(name).collect_vec();
        piece.iter().zip(0..).for_each(|(&vertex, number)| numbers[vertex as usize] = number);
        let renumbered = |&vertex: &u32| {
            graph.neighbours[vertex as usize].iter().map(|&other| numbers[other as usize]).sorted().collect()
        };
        let found = if piece.len() > 2 {
            search(&piece.iter().map(renumbered).collect_vec(), &mut work_left)
        } else {
            (0..piece.len() as u32).collect()
        };
        order.extend(found.into_iter().map(|number| piece[number as usize]));
    }
    order
}

/// The best order of a connected graph so far, and the work that has been done for it.
struct OrderSearch<'a> {
    graph: &'a Adjacency,
    order: Vec<u32>,
    cost: f64,
    spent: f64,
    most_work: f64,
    /// The share of its work that it may still do, after rounds that found little.
    hope: f64,
}

/// Returns a narrow order of a connected graph, and takes the work that it did off `work_left`.
fn search(graph: &Adjacency, work_left: &mut f64) -> Vec<u32> {
    let mut search =
        OrderSearch { graph, order: Vec::new(), cost: f64::INFINITY, spent: 0.0, most_work: *work_left, hope: 1.0 };
    let (all, poles) = ((0..graph.len() as u32).collect_vec(), poles(graph, POLES));
    search.offer(all.clone());
    search.offer(children_first(graph, poles[0]));
    search.offer(breadth_first(graph, poles[0], &mut vec![false; graph.len()]));
    search.by_beam(1, &poles[..1], None);

    // A beam likes to start in a corner, and then finds out too late that a straight front would have been narrower.
    let pairs = poles.iter().copied().array_combinations();
    let guides = pairs.filter_map(|ends| search.guide(ends)).collect_vec();
    for beam in (1..=ROUNDS).map(|round| 1 << (2 * round)) {
        let before = search.cost;
        for (start, guide) in &guides {
            search.by_beam(beam / 4, &[*start], Some(guide));
        }
        for starts in [&poles[..1], &poles[1..2], &all] {
            search.by_beam(beam, starts, None);
        }
        search.hope = if search.cost < 0.9 * before { 1.0 } else { search.hope / DISCOURAGEMENT };
        // The next round would take about three times as long as all so far.
        if search.allowance() < 2.0 * search.spent {
            break;
        }
    }
    *work_left -= search.spent;
    search.order
}

impl OrderSearch<'_> {
    /// The work that is still worth doing.
    fn allowance(&self) -> f64 {
        let spent_on_earlier_pieces = MOST_WORK - self.most_work;
        let free = FREE_WORK - spent_on_earlier_pieces;
        (self.hope * (WORK_PER_STATE * self.cost).min(self.most_work)).max(free) - self.spent
    }

    /// Tries an order, forward and backward.
    fn offer(&mut self, forward: Vec<u32>) {
        let backward = forward.iter().rev().copied().collect();
        for order in [forward, backward] {
            let cost = cost(self.graph, &order);
            if cost < self.cost {
                (self.order, self.cost) = (order, cost);
            }
        }
    }

    fn by_beam(&mut self, beam: usize, starts: &[u32], guide: Option<&Guide>) {
        let mut search = BeamSearch { graph: self.graph, beam, guide, most_cost: self.cost, work: 0 };
        let found = search.run(starts, self.allowance());
        self.spent += search.work as f64;
        found.into_iter().for_each(|order| self.offer(order));
    }

    /// Tries the order in which a straight front would pass from one vertex to another. Returns its first vertex and a
    /// guide for a beam, unless that is not worth the work.
    fn guide(&mut self, ends: [u32; 2]) -> Option<(u32, Guide)> {
        let round: usize = self.graph.iter().map(|neighbours| neighbours.len() + 1).sum();
        let rounds = (self.allowance() / (4 * POLES * round) as f64) as usize;
        if rounds == 0 {
            return None;
        }
        let (order, rounds) = smoothed(self.graph, ends, rounds);
        self.spent += (rounds * round) as f64;
        let widest = frontier_widths(self.graph, &self.order).into_iter().max().unwrap_or(0);
        let guide = (order[0], Guide::new(&order, widest / 2));
        self.offer(order);
        Some(guide)
    }
}
