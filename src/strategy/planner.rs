//! Chooses the strategy and the axis, and says why.

use std::{sync::Arc, time::Instant};

use itertools::Itertools;

use super::{Assessment, Estimate, Job, Strategy};
use crate::{
    error::{Error, ErrorKind, Result},
    kernel::Processor,
    limits::{MOST_SECONDS, Simd, show_number, show_seconds},
    lower::View,
    sweep::Entry,
};

/// Once a route is this quick, weighing the others would take longer than taking it.
const QUICK_SECONDS: f64 = 4e-3;

/// Nor does it go on once the search for a better route has taken this part of the time of the best.
const WEIGHING_SHARE: f64 = 0.1;

/// One strategy along one axis.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The strategy's name.
    pub strategy: String,
    /// Whether the sweep runs along the board's width, taking its columns as rows.
    pub turned: bool,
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
    /// The place in `routes` of the one chosen, unless none is open.
    pub chosen: Option<usize>,
    /// The reason for the choice, or for the refusal.
    pub reason: String,
    /// The instruction set that the kernel would use.
    pub simd: Simd,
    /// The most threads that it would use.
    pub threads: usize,
    /// The memory limit, in bytes.
    pub memory: u64,
}

struct Candidate<'a> {
    strategy: &'a dyn Strategy,
    job: Job<'a>,
    estimate: Option<Estimate>,
    /// Of kind `BadInput` if the strategy does not apply, and `TooLarge` if it does not fit.
    obstacle: Option<Error>,
}

impl Candidate<'_> {
    fn seconds(&self) -> f64 {
        self.estimate.map_or(f64::INFINITY, |estimate| estimate.seconds)
    }

    /// The factor by which it is past the limits.
    fn excess(&self) -> f64 {
        let memory = self.job.limits.memory() as f64;
        self.estimate.map_or(f64::INFINITY, |estimate| (estimate.bytes / memory).max(estimate.seconds / MOST_SECONDS))
    }

    fn describe(&self) -> String {
        format!("`{}`{}", self.strategy.name(), if self.job.view.turned { " on the turned board" } else { "" })
    }
}

pub(crate) struct Plan<'a> {
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Plan<'a> {
    /// Weighs the strategies along both axes, if the job has one term and its rule can be turned. Unless `thorough`, it stops early.
    pub(crate) fn new(job: Job<'a>, strategies: &'a [Arc<dyn Strategy>], thorough: bool) -> Result<Self> {
        let mut views = vec![job.view];
        if job.terms == 1 && job.rule.can_turn(job.view.board) && !job.view.is_empty() {
            views.push(View { turned: !job.view.turned, ..job.view });
            views.sort_by_key(|view| view.width());
        }
        let (mut plan, mut has_route_since) = (Self { candidates: Vec::new() }, None);
        for (place, view) in views.into_iter().enumerate() {
            let mut job = Job { view, is_thorough: thorough, ..job.clone() };
            for strategy in strategies.iter().sorted_by_key(|strategy| !strategy.goes_first(&job)) {
                job.rival_seconds = plan.open().first().map_or(f64::INFINITY, |best| best.seconds());
                // The longer side seldom makes the better row, so it is looked at only for a job that takes a while.
                let quick = QUICK_SECONDS * if place > 0 { 25.0 } else { 1.0 };
                has_route_since = has_route_since.or_else(|| job.rival_seconds.is_finite().then(Instant::now));
                let weighing = has_route_since.map_or(0.0, |since| since.elapsed().as_secs_f64());
                if !thorough && job.rival_seconds < quick.max(weighing / WEIGHING_SHARE) {
                    return Ok(plan);
                }
                let (estimate, obstacle) = match strategy.assess(&job) {
                    Ok(Assessment::Applies(estimate)) => {
                        (Some(estimate), check(&format!("strategy `{}`", strategy.name()), &estimate, &job).err())
                    }
                    Ok(Assessment::Declines(reason)) => (
                        None,
                        Some(Error::bad_input(format!("strategy `{}` does not apply: {reason}", strategy.name()))),
                    ),
                    Err(error) if error.kind() == ErrorKind::TooLarge => (None, Some(error)),
                    Err(error) => return Err(error),
                };
                plan.candidates.push(Candidate { strategy: &**strategy, job: job.clone(), estimate, obstacle });
            }
        }
        Ok(plan)
    }

    /// The routes with no obstacle, quickest first.
    fn open(&self) -> Vec<&Candidate<'a>> {
        self.candidates
            .iter()
            .filter(|candidate| candidate.obstacle.is_none())
            .sorted_by(|a, b| a.seconds().total_cmp(&b.seconds()))
            .collect()
    }

    /// The obstacle of the route that comes nearest to working.
    fn refusal(&self) -> Error {
        let blocked = self.candidates.iter().filter_map(|candidate| Some((candidate, candidate.obstacle.as_ref()?)));
        let nearest = blocked.min_by(|(a, a_error), (b, b_error)| {
            (a_error.kind() != ErrorKind::TooLarge)
                .cmp(&(b_error.kind() != ErrorKind::TooLarge))
                .then(a.excess().total_cmp(&b.excess()))
        });
        let Some((nearest, obstacle)) = nearest else { return Error::failed("there is no strategy") };
        // The user may be able to mend what keeps the strategy for such jobs away.
        let hope = self.candidates.iter().filter(|other| other.strategy.goes_first(&other.job)).find_map(|other| {
            other
                .obstacle
                .as_ref()
                .filter(|reason| reason.kind() != obstacle.kind() && other.job.view.turned == nearest.job.view.turned)
        });
        hope.map_or_else(|| obstacle.clone(), |reason| Error::new(obstacle.kind(), format!("{obstacle}; {reason}")))
    }

    /// Why no route applies, if none does.
    pub(crate) fn decline(&self) -> Option<Error> {
        self.open().is_empty().then(|| self.refusal()).filter(|refusal| refusal.kind() == ErrorKind::BadInput)
    }

    /// The strategy of the quickest route, and whether it turns the board.
    pub(crate) fn route(&self) -> Option<(&str, bool)> {
        self.open().first().map(|best| (best.strategy.name(), best.job.view.turned))
    }

    /// What the quickest route is expected to take, or the refusal.
    pub(crate) fn seconds(&self) -> Result<f64> {
        self.open().first().map(|best| best.seconds()).ok_or_else(|| self.refusal())
    }

    /// The routes along one axis alone, if any of them is open.
    pub(crate) fn along(mut self, turned: bool) -> Option<Self> {
        self.candidates.retain(|candidate| candidate.job.view.turned == turned);
        self.route().is_some().then_some(self)
    }

    /// Takes the quickest route, and gives its strategy's name with the entries for each term.
    pub(crate) fn run(&self) -> Result<(String, Vec<Vec<Entry>>)> {
        let best = *self.open().first().ok_or_else(|| self.refusal())?;
        Ok((best.strategy.name().to_owned(), best.strategy.run(&best.job)?.0))
    }

    pub(crate) fn explain(&self, job: &Job) -> Result<Explanation> {
        let open = self.open();
        let reason = match open[..] {
            [] => self.refusal().to_string(),
            [only] => format!("{} is the only open route", only.describe()),
            [best, next, ..] => format!(
                "{} should be quickest: about {}, against {} for {}",
                best.describe(),
                show_seconds(best.seconds()),
                show_seconds(next.seconds()),
                next.describe()
            ),
        };
        let route = |candidate: &Candidate| Route {
            strategy: candidate.strategy.name().to_owned(),
            turned: candidate.job.view.turned,
            estimate: candidate.estimate,
            obstacle: candidate.obstacle.as_ref().map(Error::to_string),
        };
        Ok(Explanation {
            routes: self.candidates.iter().map(route).collect(),
            chosen: open
                .first()
                .and_then(|&best| self.candidates.iter().position(|candidate| std::ptr::eq(candidate, best))),
            reason,
            simd: Processor::best(job.limits.simd_cap()?).simd(),
            threads: job.limits.threads(),
            memory: job.limits.memory(),
        })
    }
}

/// Refuses a route that is past the limits. `what` is the subject of the refusal.
pub(super) fn check(what: &str, estimate: &Estimate, job: &Job) -> Result<()> {
    let about = if estimate.exact || estimate.states >= 1e300 { "" } else { "about " };
    let subject = format!("{what}, with {about}{} states,", show_number(estimate.states));
    if estimate.seconds > MOST_SECONDS && job.limits.fits(estimate.bytes) {
        let remedy = if job.modulus.is_none() { "ask for a residue with --mod, or try" } else { "try" };
        let (time, limit) = (show_seconds(estimate.seconds), show_seconds(MOST_SECONDS));
        let grade =
            if job.goal.axes.is_empty() { "" } else { ", or a grade that is small enough to be cut off in memory" };
        return Err(Error::too_large(format!(
            "{subject} would take about {time}, and the limit is {limit}: {remedy} a smaller board{grade}"
        )));
    }
    job.limits.require(estimate.bytes, &subject)
}
