//! The planner's choice and the routes that it weighed, for `explain`.

use itertools::Itertools;

use super::{calibration::policy, candidate::Candidate, estimate::Estimate, planner::Plan};
use crate::error::Result;
use crate::kernel::Processor;
use crate::platform::{Simd, show_seconds};

/// One strategy along one axis.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The strategy's name.
    pub strategy: String,
    /// Whether the sweep runs in another direction than the board is read in. A flat board's columns are then its rows.
    pub turned: bool,
    /// For a board in space, the axis along which it runs: `x`, `y` or `z`.
    pub axis: Option<char>,
    /// Whether a small lattice is swept as the graph of its links, in an order that was searched for.
    pub as_graph: bool,
    /// Whether the sums over the whole board, and `uses`, are counted as grades and not kept in the states.
    pub sums_as_grades: bool,
    /// What it would take, if it applies and could be estimated.
    pub estimate: Option<Estimate>,
    /// Why it does not apply, or does not fit.
    pub obstacle: Option<String>,
}

/// The routes that the planner weighed, and its choice.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Every route, whether it is open or not.
    pub routes: Vec<Route>,
    /// The index in `routes` of the one chosen, unless none is open.
    pub chosen: Option<usize>,
    /// The reason for the choice, or for the refusal.
    pub reason: String,
    /// For a graph, the most vertices on the frontier, in the order that was found.
    pub frontier_width: Option<u64>,
    /// Whether [`Counter::shard`](crate::Counter::shard) can split the job.
    pub can_shard: bool,
    /// The instruction set that the kernel would use.
    pub simd: Simd,
    /// The most threads that it would use.
    pub threads: usize,
    /// The memory limit, in bytes.
    pub memory: u64,
}

impl<T> Plan<'_, T> {
    /// The open routes, the likeliest to give the answer first. One whose time is only a floor soon gives way to
    /// a route whose time is known and not far above it.
    pub(super) fn likeliest(&self) -> Vec<usize> {
        let mut open = self.open();
        let least = open.first().map_or(0.0, |&first| self.candidates[first].seconds());
        let is_sure = |&index: &usize| {
            let candidate = &self.candidates[index];
            candidate.estimate.is_some_and(|estimate| estimate.known)
                && candidate.seconds() <= policy::KNOWN_FACTOR * least
        };
        let is_floor = |&index: &usize| self.candidates[index].estimate.is_some_and(|estimate| estimate.is_floor);
        if let Some(sure) = open.iter().position(is_sure).filter(|&sure| open[..sure].iter().all(is_floor)) {
            open[..=sure].rotate_right(1);
        } else if let Some(first) = open.iter().position(|&index| !self.candidates[index].is_guess()) {
            // A graph that has outgrown one attempt is only a long shot.
            open[..=first].rotate_right(1);
        }
        open
    }

    pub(crate) fn explain(&self, can_shard: bool) -> Result<Explanation> {
        let (open, limits) = (self.likeliest(), &self.variants[0].job.context.limits);
        let (topology, board) = (&self.variants[0].job.topology, self.variants[0].job.topology.board());
        let chosen = open.first().copied().or_else(|| self.most_hopeful());
        let route = |(index, candidate): (usize, &Candidate<T>)| {
            let variant = self.variant(index);
            let swept = &variant.job.topology;
            Route {
                strategy: candidate.method.name().to_owned(),
                turned: swept.is_turned(),
                axis: swept.board().height().map(|_| ['x', 'y', 'z'][swept.direction().axis()]),
                as_graph: variant.is_as_graph,
                sums_as_grades: variant.sums_as_grades.is_some(),
                estimate: candidate.estimate,
                obstacle: candidate.obstacle().filter(|_| chosen != Some(index)).map(|obstacle| obstacle.to_string()),
            }
        };
        let routes = self.candidates.iter().enumerate().map(route).collect_vec();
        let (name, time) = (|index: usize| routes[index].name(), |index: usize| routes[index].time());
        let reason = match (&open[..], chosen) {
            ([], None) => self.refusal().to_string(),
            ([], Some(hope)) => {
                format!("no route seems to fit, but that is only extrapolated, so {} is tried", name(hope))
            }
            (&[best, ..], _) if routes[best].estimate.is_some_and(|estimate| !estimate.known) => {
                let (name, time) = (name(best), time(best));
                format!("{name} is tried first, and takes {time}; if it runs out, the next route is tried")
            }
            (&[best, ..], _) if routes[best].estimate.is_some_and(|estimate| estimate.seconds_left() == 0.0) => {
                format!("{} has finished while it was being estimated", name(best))
            }
            (&[only], _) => format!("{} is the only open route", name(only)),
            (&[best, next, ..], _) => {
                format!("{} should be quickest: {}, against {} for {}", name(best), time(best), time(next), name(next))
            }
        };
        let simd = Processor::best(limits.simd_cap()?).simd();
        let frontier_width = board.vertices().and_then(|_| topology.frontier_width().to_u64());
        Ok(Explanation {
            routes,
            chosen,
            reason,
            frontier_width,
            can_shard,
            simd,
            threads: limits.threads(),
            memory: limits.memory(),
        })
    }
}

impl Route {
    fn name(&self) -> String {
        let direction = match self.axis {
            _ if self.as_graph => " on the graph of the links".to_owned(),
            Some(axis) => format!(" along {axis}"),
            None if self.turned => " on the turned board".to_owned(),
            None => String::new(),
        };
        format!("`{}`{direction}{}", self.strategy, if self.sums_as_grades { " with sums as grades" } else { "" })
    }

    fn time(&self) -> String {
        match self.estimate {
            Some(Estimate { known: true, seconds, .. }) => format!("about {}", show_seconds(seconds)),
            Some(Estimate { is_floor: true, seconds, .. }) => {
                format!("an unknown time (at least {})", show_seconds(seconds))
            }
            _ => "an unknown time".to_owned(),
        }
    }
}
