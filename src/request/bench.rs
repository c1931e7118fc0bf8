//! The `bench` command times each strategy on one instance, or on an instance for each value of `N`.

use std::time::Duration;

use dashu_int::IBig;
use itertools::Itertools;

use super::builder::Request;
use crate::counter::{Bench, Counter, Settings, Timing};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Problem;

const DEFAULT_BUDGET: Duration = Duration::from_secs(10);

/// The most values of `N`.
const MOST_INSTANCES: usize = 1000;

/// The reply to `bench`: the bench of each instance, with its `N` if the request has one.
#[derive(Debug)]
pub struct Benches(pub(super) Vec<(Option<IBig>, Bench)>);

impl Benches {
    /// Runs the benches. It fails if no strategy finishes on any instance.
    pub(super) fn run(request: &Request, problem: &Problem, mut settings: Settings) -> Result<Self> {
        let Request { operands, options, .. } = request;
        let values = if request.is_varied() {
            operands.steps()?.values().take(MOST_INSTANCES + 1).map(Some).collect()
        } else {
            vec![None]
        };
        if values.len() > MOST_INSTANCES {
            return Err(Error::too_large(format!("`bench` takes at most {MOST_INSTANCES} values of N: give fewer")));
        }

        let (mut benches, mut dropped) = (Self(Vec::new()), Vec::new());
        for n in values {
            let indices = [IBig::ZERO, n.clone().unwrap_or_default()];
            let rule = problem.rule(&operands.arguments_at(&indices)?)?;
            let board = operands.board_at(&request.board_for(problem, &rule)?, &indices)?;
            let counter = Counter::new(rule).with_settings(settings.clone());
            let mut bench =
                counter.bench(&board, &request.query_at(&indices)?, options.budget.unwrap_or(DEFAULT_BUDGET))?;
            let late = bench.skipped.iter().filter(|(_, reason)| reason.kind() == ErrorKind::Interrupted);
            let late = late.map(|(name, _)| name.clone()).collect_vec();
            bench.skipped.extend(dropped.iter().cloned());
            // A strategy that ran out of time on one board would do so on every larger one, so it is dropped.
            if let (Some(n), Some(_), None) = (&n, operands.varied_side(), &options.query.strategy) {
                settings.strategies.retain(|strategy| late.iter().all(|name| name != strategy.name()));
                let reason = Error::too_large(format!("it was over the --budget at N={n}"));
                dropped.extend(late.into_iter().map(|name| (name, reason.clone())));
            }
            benches.0.push((n, bench));
        }

        if benches.runs().next().is_none() {
            // A strategy that applies has a more telling reason than one that declines.
            let declines = |reason: &Error| reason.kind() == ErrorKind::BadInput;
            let (_, name, reason) = benches.skipped().min_by_key(|skip| declines(skip.2)).expect("there is a strategy");
            let kind = if declines(reason) { ErrorKind::BadInput } else { ErrorKind::TooLarge };
            return Err(Error::new(kind, format!("no strategy finished. For `{name}`: {reason}")));
        }
        Ok(benches)
    }

    /// Returns each finished run, with the `N` and the bench that it belongs to.
    pub fn runs(&self) -> impl Iterator<Item = (Option<&IBig>, &Bench, &Timing)> {
        self.0.iter().flat_map(|(n, bench)| bench.runs.iter().map(move |run| (n.as_ref(), bench, run)))
    }

    /// Returns the `N`, the name and the reason of each strategy that was skipped.
    pub fn skipped(&self) -> impl Iterator<Item = (Option<&IBig>, &String, &Error)> {
        self.0.iter().flat_map(|(n, bench)| bench.skipped.iter().map(move |(name, reason)| (n.as_ref(), name, reason)))
    }

    pub(super) fn agree(&self) -> bool {
        self.0.iter().all(|(_, bench)| bench.agrees())
    }
}
