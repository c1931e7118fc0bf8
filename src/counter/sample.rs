//! This module has the counter's questions about the configurations themselves: samples, listings and marginals.

use super::counting::Counter;
use super::query::{Query, Question};
use crate::arith::{Count, Number};
use crate::error::{Error, ErrorKind, Result};
use crate::lower::placements;
use crate::model::Board;
use crate::plan::layered_graph;
use crate::sample::{Configurations, Marginals, RankOrder, Replay, marginals, marginals_of};

/// A listing is quickest swept in reading order. Samples and marginals may be swept in any direction.
const IS_LISTED: bool = true;

/// These methods take the configurations of the query's grades, or of its [best grade](Query::at_max). They keep no
/// checkpoint. They sweep a graph of their own, which is not stored if the query names the strategy `frontier`. No
/// strategy changes a result.
impl Counter {
    /// `count` configurations, each drawn exactly uniformly and on its own; none if there is no configuration.
    ///
    /// A seed gives the same ones with any threads and instruction set, and asking for more only adds to them.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// for sample in counter.sample(&Board::new(3, 1), &Query::new().at_max(), 7, 3)? {
    ///     assert_eq!(sample?.cells, [[Some(1), Some(0), Some(1)]]);
    /// }
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn sample(&self, board: &Board, query: &Query, seed: u64, count: u64) -> Result<Configurations> {
        query.expect_no_weights("Counter::weighted_sample")?;
        self.weighted_sample(board, query, seed, count).map(Configurations::into_counted)
    }

    /// Does what [`sample`](Self::sample) does, but draws each configuration exactly in proportion to its
    /// [weight](Query::weight). No weight may be negative. A decimal gives the same samples as the equal fraction.
    pub fn weighted_sample(
        &self,
        board: &Board,
        query: &Query,
        seed: u64,
        count: u64,
    ) -> Result<Configurations<Number>> {
        query.expect_no_negative_weight("`sample`")?;
        let replay = self.replay(board, query, !IS_LISTED, 0.0)?;
        Configurations::new(replay, RankOrder::Random { seed, layout: self.rule.layout.clone() }, count)
    }

    /// At most `limit` configurations in ascending order of their values, read row by row, from number `from` on. The first is number 0.
    ///
    /// Tilings are ordered by what covers the first cell where they differ: by tile, then by
    /// [orientation](crate::Placement::orientation), then by which cell of the shape lies there. On edges, a cell counts as the
    /// binary number whose digits are its edges to later cells, with the last of those as the highest.
    pub fn enumerate(&self, board: &Board, query: &Query, from: &Count, limit: u64) -> Result<Configurations> {
        self.listing(board, query, from, limit).map(Configurations::into_counted)
    }

    pub(crate) fn listing(
        &self,
        board: &Board,
        query: &Query,
        from: &Count,
        limit: u64,
    ) -> Result<Configurations<Number>> {
        Configurations::new(self.in_reading_order(board, query)?, RankOrder::Ascending { from: from.0.clone() }, limit)
    }

    /// For each cell, edge or placement of a tile, the number of configurations that use it, reduced by the query's modulus.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// let marginals = counter.marginals(&Board::new(3, 1), &Query::new())?;
    /// assert_eq!((marginals.total, marginals.cells[0][1].clone()), (5.into(), Some(1.into())));
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn marginals(&self, board: &Board, query: &Query) -> Result<Marginals> {
        query.expect_no_weights("Counter::weighted_marginals")?;
        self.weighted_marginals(board, query).map(Marginals::into_counted)
    }

    /// Does what [`marginals`](Self::marginals) does, with the total [weights](Query::weight). No weight may be negative.
    pub fn weighted_marginals(&self, board: &Board, query: &Query) -> Result<Marginals<Number>> {
        self.expect_cells()?;
        let replay = self.for_marginals(board, query)?;
        let rule = self.rule.fitted(board)?;
        let tiling = rule.cell_rule().filter(|rule| !rule.tiles.is_empty());
        let fitting = tiling.map(|rule| placements(rule, replay.order(), &self.settings.context)).transpose()?;
        marginals(&replay, fitting.unwrap_or_default(), query.modulus)
    }

    /// For each cell, the number of configurations in which a condition holds there. It is an expression of `v`, position,
    /// size, data and parameters. `v` is the value that [`Configuration::cells`](crate::Configuration::cells) gives, for edges and tilings too.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Query};
    ///
    /// let counter = Counter::new(CellRule::new(3).require("v != at(1, 0)").into());
    /// let marginals = counter.marginals_of(&Board::from_map("0..")?, &Query::new(), "v == 2")?;
    /// assert_eq!(marginals.cells, [[0, 2, 1].map(|count| Some(count.into()))]);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn marginals_of(&self, board: &Board, query: &Query, condition: &str) -> Result<Marginals> {
        query.expect_no_weights("Counter::weighted_marginals_of")?;
        self.weighted_marginals_of(board, query, condition).map(Marginals::into_counted)
    }

    /// Does what [`marginals_of`](Self::marginals_of) does, with the total [weights](Query::weight). No weight may be negative.
    pub fn weighted_marginals_of(&self, board: &Board, query: &Query, condition: &str) -> Result<Marginals<Number>> {
        self.expect_cells()?;
        let expr = self.rule.condition("--of", condition)?.fitted(board)?;
        self.expect_values(board, "`marginals` without --of counts each edge")?;
        if let Some((name, origin)) = expr.data_reads().into_iter().find(|(name, _)| !board.data.contains_key(*name)) {
            return Err(origin(name));
        }
        marginals_of(&self.for_marginals(board, query)?, &expr, condition, query.modulus)
    }

    fn for_marginals(&self, board: &Board, query: &Query) -> Result<Replay> {
        query.expect_no_negative_weight("`marginals`")?;
        let has_long_counts = query.modulus.is_none() && !query.is_decimal();
        let copies = if has_long_counts { board.places().0.to_f64().value() } else { 0.0 };
        self.replay(board, query, !IS_LISTED, copies)
    }

    pub(super) fn in_reading_order(&self, board: &Board, query: &Query) -> Result<Replay> {
        self.expect_cells()?;
        if !query.weights.is_empty() {
            return Err(Error::bad_input("a listing has each configuration once: drop the weights"));
        }
        self.replay(board, query, IS_LISTED, 0.0).map_err(|error| {
            if error.kind() != ErrorKind::TooLarge || board.width <= board.length || !board.has_plain_rows() {
                return error;
            }
            Error::too_large(format!(
                "{error}. Reading order makes the rows {} cells wide, since the board cannot be turned: swap its sides, or use `sample`",
                board.width
            ))
        })
    }

    /// Refuses a rule on edges whose cells have no values. The `advice` says what serves instead.
    pub(crate) fn expect_values(&self, board: &Board, advice: &str) -> Result<()> {
        match self.rule.cell_rule() {
            Some(rule) if rule.connectivity.on_edges && !rule.has_square_links(board) => Err(Error::bad_input(
                format!("with other links than `orth` in the plane, a cell has no value: {advice}"),
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn expect_cells(&self) -> Result<()> {
        let complaint = "this problem has no cells: use `sample` to see its piles";
        if self.rule.has_board() { Ok(()) } else { Err(Error::bad_input(complaint)) }
    }

    /// Builds the graph of the configurations, and sweeps it backward once. The caller will hold `copies` numbers as
    /// large as the total, and is refused early if those cannot fit.
    pub(crate) fn replay(&self, board: &Board, query: &Query, is_listed: bool, copies: f64) -> Result<Replay> {
        self.settings.allowed(query.strategy.as_deref())?;
        query.expect_no_classes()?;
        if query.at.is_none() && !query.by.is_empty() {
            return Err(Error::bad_input(
                "--by names the grade that is to be best: add --at max or --at min, or drop it",
            ));
        }
        let (goal, _) = Query { at: None, ..query.clone() }.goal(query.at.unwrap_or(Question::Count), &self.rule)?;
        let counter = self.starting_job();
        let job = counter.job(board, &goal, query)?;
        counter.expect_powers_of_zero(&job, query)?;
        Replay::new(
            layered_graph(&job, is_listed, query.strategy.as_deref() == Some("frontier"), copies)?.weighted(&goal)?,
        )
    }
}
