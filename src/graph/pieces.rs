//! Explores a board whose rows are cut into [`Pieces`]. All pieces that start in one column share a port, so each
//! distinct piece is built once.
//!
//! A shared port also gathers states that the board never reaches. Those hold zeros in a sweep, so they cost only time.

use super::explore::{Budget, Explorer, Visits};
use super::layers::{Graph, follow};
use crate::error::{Error, Result};
use crate::lower::{Automaton, Columns, Pieces, RowSchedule, Run};

/// Exploring fails once a port has this many times the most states that the board reaches at once, and this many more.
const SURPLUS_FACTOR: usize = 16;
const SURPLUS_STATES: usize = 2048;

pub(super) fn explore(columns: Columns, pieces: &Pieces, grades: &[usize], budget: Budget) -> Result<Graph> {
    let ports = columns.steps().div_ceil(pieces.size);
    let mut explorer = Explorer::new(Box::new(columns), grades, budget);
    (1..ports).for_each(|_| _ = explorer.add_port());
    for piece in &pieces.distinct {
        let from = piece.steps.start / pieces.size;
        explorer.add_piece(piece.clone(), from, (from + 1) % ports);
    }

    // Finding the states that the board truly reaches costs a sweep, so it is done only as far as it takes to justify
    // the size of the ports.
    let (mut reached, mut followed, mut most_reached) = (vec![true], 0, 1);
    for (taken, &piece) in pieces.order.iter().enumerate() {
        explorer.extend(piece as usize, Visits::Many)?;
        let states = explorer.ports[explorer.rows[piece as usize].to].len();
        while states > SURPLUS_FACTOR * most_reached + SURPLUS_STATES {
            if followed > taken {
                return Err(Error::too_large("the rows of this board have too few states in common to share a graph"));
            }
            budget.context.report("building", None)?;
            for edges in &explorer.rows[pieces.order[followed] as usize].edges {
                reached = follow(&reached, edges.iter().map(|edge| (edge.source, edge.target)));
            }
            most_reached = most_reached.max(reached.iter().filter(|&&is_reached| is_reached).count());
            followed += 1;
        }
    }

    let head = pieces.order.iter().map(|&piece| Run { row: piece as usize, times: 1 }).collect();
    let tail = (ports > 1).then(|| explorer.bridge(0)).into_iter().collect();
    explorer.finish(
        RowSchedule { head, body: Vec::new(), tail, fixed_rows: pieces.order.len() / ports, is_halved: false },
        grades,
        None,
    )
}
