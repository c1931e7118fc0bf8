//! A problem's counters are kept between requests, so that a later request finds the graphs of an earlier one.

use std::sync::Mutex;

use crate::counter::Counter;
use crate::error::Result;
use crate::model::{Arguments, Problem};
use crate::platform::lock;

/// The most counters that are kept. It is small because each may hold a graph that took most of the memory.
const MOST_KEPT: usize = 4;

/// A problem, with a [`Counter`] for each of the sets of arguments that it was last asked about.
#[derive(Debug)]
pub struct CounterCache {
    /// The problem that the counters are of.
    pub problem: Problem,
    /// The most recently used is last.
    kept: Mutex<Vec<(Arguments, Counter)>>,
}

impl CounterCache {
    /// Starts with no counter.
    pub fn new(problem: Problem) -> Self {
        Self { problem, kept: Mutex::default() }
    }

    /// Returns the number of graphs that the counters now kept have built.
    pub fn graphs_built(&self) -> usize {
        lock(&self.kept).iter().map(|(_, counter)| counter.graphs_built()).sum()
    }

    /// Returns the counter for these arguments, with the default settings. It shares its graphs with the one that is kept.
    pub(super) fn counter(&self, arguments: &Arguments) -> Result<Counter> {
        let mut kept = lock(&self.kept);
        let counter = match kept.iter().position(|(known, _)| known == arguments) {
            Some(index) => kept.remove(index).1,
            None => Counter::new(self.problem.rule(arguments)?),
        };
        if kept.len() == MOST_KEPT {
            drop(kept.remove(0));
        }
        kept.push((arguments.clone(), counter.clone()));
        Ok(counter)
    }
}
