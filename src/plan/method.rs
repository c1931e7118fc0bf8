//! What the planner needs of a strategy.

use super::{estimate::Estimate, estimator::Estimator, job::Job, trial::Trial};
use crate::error::Result;
pub(crate) use crate::sweep::Terms;

/// A way to do a job, with what it should take. It holds all that was decided for the estimate, so the run is what was estimated.
pub(crate) struct Proposal<T> {
    pub(super) estimate: Estimate,
    pub(super) run: Box<Finish<T>>,
}

type Finish<T> = dyn FnOnce(&Job) -> Result<T>;

impl<T> Proposal<T> {
    pub(super) fn new(estimate: Estimate, run: impl FnOnce(&Job) -> Result<T> + 'static) -> Self {
        Self { estimate, run: Box::new(run) }
    }
}

/// A strategy as the planner sees it, for jobs whose result is a `T`. The public [`Strategy`](crate::Strategy) is one kind.
pub(crate) trait Method<T = Terms>: Send + Sync {
    fn name(&self) -> &str;

    /// Whether it is so likely to win that it should be asked before the others.
    fn goes_first(&self, _: &Job) -> bool {
        false
    }

    /// Whether it matters in which direction it is given a board. If not, it is asked only once.
    fn has_direction(&self) -> bool {
        true
    }

    /// Whether it finds its states one by one as it sweeps, and so is slow to learn that they are too many.
    fn discovers_states(&self) -> bool {
        false
    }

    /// The name of a strategy that, if it has a route, would be done before this one had an estimate.
    fn yields_to(&self, _: &Job) -> Option<&'static str> {
        None
    }

    /// A strategy that finds out its cost by starting on the job returns that run here. It is then never assessed.
    fn trial(&self, _: &Job) -> Option<Trial<T>> {
        None
    }

    /// It fails with [`Error::declining`](crate::Error::declining) if it does not apply. An error of kind `TooLarge` rules
    /// it out too, unless it only gave up. Any other ends the job.
    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<T>>;
}
