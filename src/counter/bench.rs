//! This module times each strategy on one instance.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::counting::{Counter, only_count};
use super::query::{Query, Question};
use crate::arith::{Count, Number};
use crate::context::{Built, Statistics};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Board;
use crate::plan::{Finished, Plan};
use crate::platform::show_seconds;

/// A strategy whose estimate is this many times the budget is not started.
const HOPELESS_FACTOR: f64 = 20.0;

/// A run shorter than this is mostly noise, so the best of three is taken.
const NOISY_SECONDS: f64 = 0.05;

/// One strategy's run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The strategy's name.
    pub strategy: String,
    /// Whether it swept in another direction than the board is read in.
    pub turned: bool,
    /// Its answer, or 0 if the query has weights.
    pub count: Count,
    /// Its answer, with or without weights.
    pub number: Number,
    /// The most states between two rows.
    pub states: u64,
    /// The edges that it stored.
    pub edges: u64,
    /// The time to plan, and to build its graph.
    pub build_seconds: f64,
    /// The time from then to the answer.
    pub run_seconds: f64,
    /// The peak memory, as the engine counts it against the limit.
    pub bytes: u64,
}

impl Timing {
    /// The whole time.
    pub fn seconds(&self) -> f64 {
        self.build_seconds + self.run_seconds
    }
}

/// How the strategies fared on one instance.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Bench {
    /// The runs of the strategies that finished.
    pub runs: Vec<Timing>,
    /// The name of each other strategy, with the reason why it gave no answer.
    pub skipped: Vec<(String, Error)>,
    /// The strategy that the planner picks, if any route is open.
    pub chosen: Option<String>,
}

impl Bench {
    /// Whether all the runs gave the same answer. Decimals may differ by their errors.
    pub fn agrees(&self) -> bool {
        self.runs.iter().array_combinations().all(|[a, b]| a.number.agrees_with(&b.number))
    }
}

impl Counter {
    /// Counts by each strategy in turn, or by the query's own, each from nothing and for no longer than `budget`.
    pub fn bench(&self, board: &Board, query: &Query, budget: Duration) -> Result<Bench> {
        query.expect_no_classes()?;
        let (mut bench, fresh) = (Bench::default(), self.afresh(None));
        let job = fresh.job(board, &query.goal(Question::Count, &self.rule)?.0, query)?;
        fresh.expect_powers_of_zero(&job, query)?;
        for strategy in self.settings.allowed(query.strategy.as_deref())? {
            let query = query.clone().strategy(strategy.name());
            let mut outcome = self.time(board, &query, budget)?;
            for _ in 0..2 {
                if let Ok(best) = &mut outcome
                    && best.seconds() < NOISY_SECONDS
                    && let Ok(again) = self.time(board, &query, budget)?
                    && again.seconds() < best.seconds()
                {
                    *best = again;
                }
            }
            match outcome {
                Ok(timing) => bench.runs.push(timing),
                Err(reason) => bench.skipped.push((strategy.name().to_owned(), reason)),
            }
        }
        bench.chosen = Plan::preview(&job, &self.settings.strategies)?.strategy().map(str::to_owned);
        Ok(bench)
    }

    /// Returns a counter for the same rule with no graphs and no checkpoint, so that a run does all its own work.
    fn afresh(&self, statistics: Option<Arc<Statistics>>) -> Self {
        let mut settings = self.settings.clone().starting_job();
        (settings.checkpoint, settings.context.statistics) = (None, statistics);
        Self::new(self.rule.clone()).with_settings(settings)
    }

    /// Times one run of the query's strategy. An inner error is a reason to skip that strategy, and an outer one ends
    /// the benchmark.
    fn time(&self, board: &Board, query: &Query, budget: Duration) -> Result<Result<Timing>> {
        let ((goal, _), started) = (query.goal(Question::Count, &self.rule)?, Instant::now());
        let statistics = Arc::new(Statistics { deadline: started.checked_add(budget), ..Statistics::default() });
        let (counter, allowed) = (self.afresh(Some(statistics.clone())), show_seconds(budget.as_secs_f64()));
        let job = counter.job(board, &goal, query)?;
        let mut plan = Plan::new(&job, self.settings.allowed(query.strategy.as_deref())?);
        let mut attempt = || {
            match plan.seconds() {
                Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
                Err(obstacle) => return Ok(Err(obstacle)),
                Ok(seconds) if seconds > HOPELESS_FACTOR * budget.as_secs_f64() => {
                    let time = show_seconds(seconds);
                    return Err(Error::too_large(format!("it would take about {time}, and --budget is {allowed}")));
                }
                Ok(_) => {}
            }
            let Finished { strategy, is_turned, terms } = plan.run()?;
            let Built { at: built, states, edges } =
                statistics.built.get().copied().unwrap_or(Built { at: started, states: 0, edges: 0 });
            let number = query.in_kind(only_count(terms.concat()));
            Ok(Ok(Timing {
                run_seconds: built.elapsed().as_secs_f64(),
                build_seconds: (built - started).as_secs_f64(),
                strategy,
                turned: is_turned,
                count: if query.weights.is_empty() { number.clone().into_count() } else { Count::default() },
                number,
                states,
                edges,
                bytes: statistics.peak_bytes.load(Ordering::Relaxed),
            }))
        };
        attempt().or_else(|error: Error| match error.kind() {
            ErrorKind::TooLarge => Ok(Err(error)),
            ErrorKind::Interrupted if started.elapsed() > budget => {
                Ok(Err(Error::new(ErrorKind::Interrupted, format!("it was stopped after the --budget of {allowed}"))))
            }
            _ => Err(error),
        })
    }
}
