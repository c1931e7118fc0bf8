//! This module serves the questions about all lengths at once. If a rule's rows repeat with some period, one graph
//! serves all lengths with the same residue modulo that period, so there is one job for each residue class.

use dashu_int::UBig;

use super::counting::Counter;
use super::query::{Query, Question, Side};
use crate::arith::Count;
use crate::error::{Error, Result};
use crate::lower::Periodicity;
use crate::model::{Board, Rule};
use crate::plan::{Job, NO_PERIOD};
use crate::topology::{Quotient, Topology};

/// The period must be below this. Each residue class needs a graph of a whole period's rows, so the work grows with its
/// square.
const MOST_PERIOD: usize = 4096;

/// Returns the board with `side` set to `size`.
pub(super) fn resized(board: &Board, side: Side, size: &Count) -> Board {
    let mut resized = board.clone();
    side.axes().iter().for_each(|&axis| resized.set_side(axis, size.clone()));
    resized
}

/// Returns the lengths that share a graph. Those that share one on every quotient, if the board `is_divided`, are longer than
/// the other sides, since a square has symmetries that other rectangles lack.
pub(super) fn periodicity_of(rule: &Rule, topology: &Topology, is_divided: bool) -> Option<Periodicity> {
    if !is_divided {
        return rule.periodicity(topology);
    }
    let Periodicity { period, shortest } = rule.periodicity(&topology.divided(Quotient::default()))?;
    Some(Periodicity { period, shortest: shortest.max(topology.width().to_u64()?.saturating_add(1)) })
}

impl Counter {
    /// Returns the rule and the board as they are swept along `side`, or says why that is not one side of a board.
    pub(super) fn growing(&self, board: &Board, side: Side) -> Result<(Rule, Topology)> {
        if !self.rule.has_board() {
            return Err(Error::bad_input("this problem has no board to grow: use `sequence`"));
        }
        let direction =
            side.direction().ok_or_else(|| Error::bad_input("only one side may grow: write the board like 4xN"))?;
        self.undivided(&resized(board, side, &board.side(direction.axis())), direction)
    }

    /// Returns the period of the rows along `side` and the length from which it holds, or says why that side cannot
    /// grow.
    pub(super) fn periodicity(&self, board: &Board, side: Side) -> Result<Periodicity> {
        let (rule, topology) = self.growing(board, side)?;
        let complaint = match periodicity_of(&rule, &topology, board.symmetry.is_some()) {
            _ if topology.is_turned() && !rule.can_turn(&topology) => {
                "this rule cannot be turned on this board: write the board like 4xN"
            }
            None => topology.with_length(1.into()).columns().map(|_| NO_PERIOD)?,
            Some(Periodicity { period: period @ MOST_PERIOD.., .. }) => {
                return Err(Error::too_large(format!(
                    "the rows repeat every {period}, and the period must be below {MOST_PERIOD}: use smaller divisors of the position"
                )));
            }
            Some(periodicity) => return Ok(periodicity),
        };
        Err(Error::bad_input(complaint))
    }

    /// Calls `each` for every residue class, with its shortest length and a job for a board of that class. That board
    /// is longer than any sweep could finish, so its graph is built until it meets no new state.
    pub(super) fn each_residue_class<T>(
        &self,
        board: &Board,
        side: Side,
        query: &Query,
        each: impl Fn(u64, Job) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (Periodicity { period, shortest }, (goal, _)) =
            (self.periodicity(board, side)?, query.goal(Question::Count, &self.rule)?);
        let direction = self.growing(board, side)?.1.direction();
        let class = |first: u64| {
            let (rule, topology) =
                self.fitted(&resized(board, side, &Count((UBig::from(period) << 80) + first)), direction)?;
            each(first, self.job_on(&rule, topology, &goal, query))
        };
        (shortest..shortest + period as u64).map(class).collect()
    }
}
