//! The ways to answer a question, and the planner that chooses among them.

mod cache;
mod cost;
mod dense;
mod job;
mod planner;
mod ranked;
mod shape;
mod sparse;

use std::sync::Arc;

pub(crate) use self::{
    cache::Cache,
    job::{Findings, Job},
    planner::Plan,
};
pub use self::{
    cost::Estimate,
    planner::{Explanation, Route},
};
use crate::{error::Result, sweep::Entry};

/// A strategy's view of a job.
pub(crate) enum Assessment {
    Applies(Estimate),
    /// With the reason, and what would change it.
    Declines(String),
}

pub(crate) trait Strategy: Send + Sync {
    fn name(&self) -> &str;

    /// Whether it is so likely to win that it should be assessed before the others.
    fn goes_first(&self, _: &Job) -> bool {
        false
    }

    /// Should take little time beside the run.
    fn assess(&self, job: &Job) -> Result<Assessment>;

    /// The entries for each of the job's terms. Called only if the strategy applies.
    fn run(&self, job: &Job) -> Result<Vec<Vec<Entry>>>;
}

/// The planner asks them in this order, and stops asking once it has a route that is done in no time.
pub(crate) fn built_in() -> Vec<Arc<dyn Strategy>> {
    vec![Arc::new(sparse::CELLS), Arc::new(ranked::RankedStrategy), Arc::new(sparse::ROWS), Arc::new(dense::Dense)]
}
