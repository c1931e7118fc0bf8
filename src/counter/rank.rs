//! This module has the inverse of a listing: the index of a given configuration.

use super::counting::Counter;
use super::query::Query;
use crate::arith::Count;
use crate::error::{Error, Result};
use crate::model::offset::{X, Y, Z};
use crate::model::{Board, Cell};
use crate::sample::{Configuration, Replay, expect_same_holes, no_configuration, rank};

impl Counter {
    /// The index at which [`enumerate`](Self::enumerate) gives the configuration in a `map`, where every cell is pinned.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// assert_eq!(counter.rank(&Board::new(3, 1), &Query::new(), &Board::from_map("101")?)?, 4);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if the map is none of the configurations. In a tiling a pin gives only the kind of tile, so a map may fit
    /// several tilings, which is an error too: use [`rank_of`](Self::rank_of) for those.
    pub fn rank(&self, board: &Board, query: &Query, map: &Board) -> Result<Count> {
        self.expect_values(board, "in Rust or Python, rank the `Configuration` as it was given")?;
        let replay = self.for_ranking(board, query, map)?;
        let (width, length) = replay.order().shape().size();
        let value = |x, y| if let Cell::Pinned(value) = map.cell(x, y) { Some(value) } else { None };
        let rows = (0..length).map(|y| (0..width).map(|x| value(x, y)).collect());
        let values: Vec<Vec<_>> = rows.collect();
        expect_same_holes(&replay, &values)?;
        if self.rule.cell_rule().is_none_or(|rule| rule.tiles.is_empty()) {
            return rank(&replay, &values, &[], &[]);
        }
        let pinned = Board { map: map.map.clone(), ..board.clone() };
        let mut tilings = self.enumerate(&pinned, query, &Count::default(), 1)?;
        if *tilings.total() > 1.into() {
            return Err(Error::bad_input(format!(
                "the map fits {} tilings, since a pin gives only the kind of tile: in Rust or Python, rank the `Configuration` as it was given, not a copy or a pickle",
                tilings.total()
            )));
        }
        rank(&replay, &values, &tilings.next().ok_or_else(no_configuration)??.tiles, &[])
    }

    /// The index at which [`enumerate`](Self::enumerate) gives a configuration, such as a sample.
    ///
    /// # Errors
    /// Also if it is none of the configurations of this board and query.
    pub fn rank_of(&self, board: &Board, query: &Query, configuration: &Configuration) -> Result<Count> {
        let (width, rows) = configuration.size();
        let replay = self.for_ranking(board, query, &Board::of_rows((rows, width), configuration.shape().height()))?;
        expect_same_holes(&replay, &configuration.cells)?;
        rank(&replay, &configuration.cells, &configuration.tiles, &configuration.links)
    }

    /// Sweeps the board, unless a configuration of the size of `shown` cannot be one of its own.
    fn for_ranking(&self, board: &Board, query: &Query, shown: &Board) -> Result<Replay> {
        self.expect_cells()?;
        // All boards with no cells have the same configuration.
        let are_empty = [board, shown].iter().all(|board| board.places().is_zero());
        if [X, Y, Z].into_iter().any(|axis| shown.side(axis) != board.side(axis)) && !are_empty {
            return Err(Error::bad_input(format!(
                "the configuration is {shown} (columns x rows), but the board is {board}: make them the same size"
            )));
        }
        self.in_reading_order(board, query)
    }
}
