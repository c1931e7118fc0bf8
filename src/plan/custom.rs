//! Strategies from outside the crate: their trait, and the parts of a [`Job`] that only they use.

use std::{any::Any, sync::Arc};

use itertools::Itertools;

use super::calibration::estimating;
use super::estimate::Estimate;
use super::estimator::{Aim, Estimator};
use super::job::Job;
use super::method::{Method, Proposal, Terms};
use super::paths::Paths;
use super::size::GraphSize;
use crate::arith::Count;
use crate::error::{Error, Result};
use crate::lower::Label;
use crate::model::Entry;
use crate::sweep::{SweepTask, ceilings, entries_of_paths};

/// A strategy's view of a job.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Assessment {
    /// It can do the job, at about this cost. The planner compares that with the limits, and with the other strategies.
    Applies(Estimate),
    /// It cannot, for this reason. A good one also says what would change that.
    Declines(String),
}

/// The result of a job, from [`Job::count_paths`].
#[derive(Debug)]
pub struct Outcome(Terms);

/// A way to count. One that is given to [`Settings::strategy`](crate::Settings::strategy) stands beside the built-in ones
/// in the planner, `--strategy`, `explain`, `bench` and `check`.
///
/// ```
/// use rowsweep::{Assessment, Board, CellRule, Count, Counter, Entry, Job, Orient, Outcome, Query, Result, Settings, Strategy};
///
/// /// Totals, with a big integer for each state.
/// struct Plain;
///
/// impl Strategy for Plain {
///     fn name(&self) -> &str {
///         "plain"
///     }
///
///     fn assess(&self, job: &Job) -> Result<Assessment> {
///         if job.is_graded() {
///             return Ok(Assessment::Declines("it counts only totals".into()));
///         }
///         let mut estimate = job.graph_size()?;
///         estimate.seconds += job.edges_swept()? * 1e-7;
///         Ok(Assessment::Applies(estimate))
///     }
///
///     fn run(&self, job: &Job) -> Result<Outcome> {
///         job.count_paths(|paths| {
///             let mut ways = vec![Count::from(1)];
///             for matrix in paths.matrices() {
///                 job.proceed(0.0)?;
///                 let mut next = vec![Count::default(); matrix.targets()];
///                 for link in matrix.links() {
///                     next[link.target] = &next[link.target] + &(&ways[link.source] * link.multiplicity);
///                 }
///                 ways = next;
///             }
///             Ok(vec![Entry::new(Vec::new(), ways.iter().sum())])
///         })
///     }
/// }
///
/// let rule = CellRule::new(2).forbid("11", Orient::All).into();
/// let counter = Counter::new(rule).with_settings(Settings::new().strategy(Plain));
/// assert_eq!(counter.count(&Board::new(3, 3), &Query::new().strategy("plain"))?, 63);
/// # Ok::<(), rowsweep::Error>(())
/// ```
pub trait Strategy: Send + Sync + Any {
    /// Its name on the command line.
    fn name(&self) -> &str;

    /// Whether it is so likely to win that it should be assessed before the others. Once the planner has a route of a few
    /// milliseconds, it asks no further.
    fn goes_first(&self, job: &Job) -> bool {
        let _ = job;
        false
    }

    /// Whether it applies, and what it would take. This should take little time beside the run.
    ///
    /// # Errors
    /// One of kind [`TooLarge`](crate::ErrorKind::TooLarge) rules this strategy out. Any other ends the job.
    fn assess(&self, job: &Job) -> Result<Assessment>;

    /// Does the job. It is called only if the strategy applies.
    ///
    /// # Errors
    /// Those that the job's methods give, and any of its own. If [`Job::proceed`] finds memory short, the next route is tried.
    fn run(&self, job: &Job) -> Result<Outcome>;
}

/// A [`Strategy`] as the planner sees it.
pub(crate) struct Custom(pub(crate) Arc<dyn Strategy>);

impl Method for Custom {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn goes_first(&self, job: &Job) -> bool {
        self.0.goes_first(job)
    }

    fn assess(&self, job: &Job, _: &mut Estimator) -> Result<Proposal<Terms>> {
        let strategy = self.0.clone();
        match strategy.assess(job)? {
            Assessment::Applies(estimate) => Ok(Proposal::new(estimate, move |job| Ok(strategy.run(job)?.0))),
            Assessment::Declines(reason) => Err(Error::declining(reason)),
        }
    }
}

impl Job<'_> {
    fn finest_size(&self) -> Result<GraphSize> {
        let mut estimator = Estimator::new(self, Aim::Explain);
        estimator.rival_seconds = estimating::CUSTOM_RIVAL_SECONDS;
        estimator.size(self.finest_kind())
    }

    /// The size of the graph behind [`count_paths`](Self::count_paths), with the time and the memory to build it.
    ///
    /// # Errors
    /// If the rule does not go with the board.
    pub fn graph_size(&self) -> Result<Estimate> {
        Ok(self.finest_size()?.estimate(0.0, 0.0))
    }

    /// About the number of links in all the matrices of the job, repeats included.
    ///
    /// # Errors
    /// As for [`graph_size`](Self::graph_size).
    pub fn edges_swept(&self) -> Result<f64> {
        Ok(self.finest_size()?.edges_swept * self.terms as f64)
    }

    /// Builds the graph, and answers the job from what `count` makes of it: an entry for each sum of the links' grades that a
    /// path has, even if the modulus takes its count to 0. For a sequence it is called once for each term.
    ///
    /// # Errors
    /// If the graph does not fit, if `count` fails, or if it gives the wrong number of grades.
    pub fn count_paths(&self, mut count: impl FnMut(&Paths) -> Result<Vec<Entry>>) -> Result<Outcome> {
        let built = self.graph(self.finest_kind(), u64::MAX)?;
        let graph = built.ready(self.context);
        let indices = self.goal.grades().into_iter().map(|grade| graph.grading.index_of(grade)).collect_vec();
        let shown = |all: &[i64]| indices.iter().map(|&index| all[index]).collect_vec();
        let labels = graph.labels.values().iter().map(|label| (shown(&label.grades), Count(label.weight.clone())));
        let labels = labels.collect_vec();
        let path = |Entry { grades, count }: Entry| {
            let mut path = Label { weight: count.0, ..Label::unit(graph.grading.grades.len()) };
            if grades.len() != indices.len() {
                let (given, wanted) = (grades.len(), indices.len());
                return Err(Error::failed(format!("the strategy gave {given} grades, but its links have {wanted}")));
            }
            indices.iter().zip(grades).for_each(|(&index, grade)| path.grades[index] = grade);
            Ok(path)
        };
        let term = |term: usize| {
            let length = Count(&self.length().0 + term * graph.schedule.period());
            let task = SweepTask { length: &length, terms: 1, ..self.task() };
            let (repeats, ceilings) = (Count(graph.schedule.repeats(&length)), shown(&ceilings(graph, task)));
            let ends =
                count(&Paths { graph, labels: &labels, repeats, ceilings })?.into_iter().map(path).try_collect()?;
            entries_of_paths(graph, task, ends)
        };
        (0..self.terms).map(term).try_collect().map(Outcome)
    }
}
