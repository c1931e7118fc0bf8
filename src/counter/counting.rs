//! This module has the counter, and its questions about one board: counts, tables and optima.

use std::{fmt, sync::Arc};

use super::factored::FactoredGoal;
use super::query::{Answer, Query, Question};
use super::settings::Settings;
use super::symmetry::fixing_quotient;
use crate::arith::{Count, Number};
use crate::error::{Error, Result};
use crate::model::{Board, Entry, Rule};
use crate::plan::{Cache, Explanation, Job, Plan, Terms};
use crate::sweep::Goal;
use crate::topology::{Direction, Topology};

/// Answers questions about one rule. It keeps its latest graphs, so a strategy that stores one builds it once for all
/// lengths, grades and moduli. A clone shares them.
///
/// Every method fails with [`BadInput`](crate::ErrorKind::BadInput) if the rule, the board and the query do not go together,
/// and with [`TooLarge`](crate::ErrorKind::TooLarge) if the job does not fit the [`Settings`].
///
/// ```
/// use rowsweep::{Board, CellRule, Counter, Orient, Query};
///
/// let counter = Counter::new(CellRule::new(2).forbid("1../..1", Orient::All).into());
/// assert_eq!(counter.count(&Board::new(4, 4), &Query::new().grade(3))?, 276);
/// assert_eq!(counter.count(&Board::new(6, 100), &Query::new().grade(20).modulo(1_000_000_007))?, 690_591_974);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Clone)]
pub struct Counter {
    pub(super) rule: Rule,
    pub(crate) settings: Settings,
    cache: Arc<Cache>,
}

impl Counter {
    /// A counter with the default [`Settings`].
    pub fn new(rule: Rule) -> Self {
        Self { rule, settings: Settings::new(), cache: Arc::default() }
    }

    /// The same counter with other settings.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// The rule that it counts by.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// How many graphs it has built, leaving out the narrow ones behind estimates. It is for tests, and promises nothing.
    #[doc(hidden)]
    pub fn graphs_built(&self) -> usize {
        self.cache.built()
    }

    /// The number of configurations.
    pub fn count(&self, board: &Board, query: &Query) -> Result<Count> {
        query.expect_no_weights("Counter::weighted_count")?;
        self.weighted_count(board, query).map(Number::into_count)
    }

    /// The number of configurations for each value of the grades that the query lists, leaving out counts of 0.
    pub fn table(&self, board: &Board, query: &Query) -> Result<Vec<Entry>> {
        Ok(self.answer(Question::Table, board, query)?.entries)
    }

    /// The greatest grade that occurs and how often, or `None` if there is no configuration.
    pub fn max(&self, board: &Board, query: &Query) -> Result<Option<Entry>> {
        Ok(self.answer(Question::Max, board, query)?.entries.pop())
    }

    /// The least grade that occurs and how often, or `None` if there is no configuration.
    pub fn min(&self, board: &Board, query: &Query) -> Result<Option<Entry>> {
        Ok(self.answer(Question::Min, board, query)?.entries.pop())
    }

    /// Answers any of those questions, and also gives the names of the grades and of the strategy that was used.
    pub fn answer(&self, question: Question, board: &Board, query: &Query) -> Result<Answer> {
        query.expect_no_weights("Counter::weighted_answer")?;
        self.weighted_answer(question, board, query).map(Answer::into_counted)
    }

    /// What each strategy would take along each axis, and which the planner would choose.
    /// It does a fixed amount of work, a second or two at most, and says where that was too little to know a time.
    pub fn explain(&self, question: Question, board: &Board, query: &Query) -> Result<Explanation> {
        query.expect_no_classes()?;
        query.expect_weights_to_suit(question)?;
        let (goal, _) = query.goal(question, &self.rule)?;
        let methods = self.settings.allowed(query.strategy.as_deref())?;
        let goal = FactoredGoal::of(&goal).goal;
        let can_shard = self.obstacle_to_shards(question, board, query).is_none();
        Plan::full_preview(&self.starting_job().job(board, &goal, query)?, methods)?.explain(can_shard)
    }

    /// Returns why the query's strategy does not apply, if it does not.
    pub(crate) fn declines(&self, question: Question, board: &Board, query: &Query) -> Result<Option<Error>> {
        let goal = FactoredGoal::of(&query.goal(question, &self.rule)?.0).goal;
        let methods = self.settings.allowed(query.strategy.as_deref())?;
        Plan::new(&self.starting_job().job(board, &goal, query)?, methods).decline()
    }

    /// Returns the counter for one job that keeps no checkpoint. Other jobs go through [`Self::for_job`].
    pub(super) fn starting_job(&self) -> Self {
        Self { rule: self.rule.clone(), settings: self.settings.clone().starting_job(), cache: self.cache.clone() }
    }

    /// Returns the job for a board that is swept in reading order. The planner may turn it.
    pub(super) fn job(&self, board: &Board, goal: &Goal, query: &Query) -> Result<Job<'_>> {
        let (rule, topology) = self.fitted(board, Direction::reading(board))?;
        Ok(self.job_on(&rule, topology, goal, query))
    }

    /// Returns the rule as it is on a board, and that board as it is swept in a direction.
    pub(super) fn fitted(&self, board: &Board, direction: Direction) -> Result<(Rule, Topology)> {
        let (rule, topology) = self.undivided(board, direction)?;
        let Some(symmetry) = &board.symmetry else { return Ok((rule, topology)) };
        let quotient = fixing_quotient(symmetry, &rule, &topology)?;
        Ok((rule, topology.divided(quotient)))
    }

    /// Does what [`Self::fitted`] does, but leaves the board's symmetry aside.
    pub(super) fn undivided(&self, board: &Board, direction: Direction) -> Result<(Rule, Topology)> {
        if !self.rule.has_board() && *board != Board::none() {
            return Err(Error::bad_input("this problem has no board: leave the board out"));
        }
        let rule = self.rule.fitted(board)?;
        let topology = Topology::new(board, direction, rule.cell_rule().map(|cells| &**cells));
        Ok((rule, topology))
    }

    /// The rule and the board must be [fitted](Self::fitted).
    pub(super) fn job_on(&self, rule: &Rule, topology: Topology, goal: &Goal, query: &Query) -> Job<'_> {
        Job::new(rule, topology, goal, query.modulus, &self.settings.context, &self.cache)
    }

    /// Does a job. Returns the strategy that finished it, and the answer.
    pub(super) fn run(&self, job: Job, query: &Query) -> Result<(String, Terms)> {
        if let Some(symmetry) = &query.up_to_symmetry {
            return self.run_classes(&job, query, symmetry).map(|(strategy, terms, _)| (strategy, terms));
        }
        if let Some(journal) = &self.settings.context.journal {
            return self.resume(journal, job, query);
        }
        let finished = Plan::new(&job, self.settings.allowed(query.strategy.as_deref())?).run()?;
        Ok((finished.strategy, finished.terms))
    }
}

/// Returns the count in an answer that lists no grades. Such an answer has no entry if the count is 0.
pub(super) fn only_count(mut entries: Vec<Entry<Number>>) -> Number {
    entries.pop().map(|entry| entry.count).unwrap_or_default()
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counter").field("rule", &self.rule).field("settings", &self.settings).finish_non_exhaustive()
    }
}
