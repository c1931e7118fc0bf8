//! Words the refusal of a job that no route can do.

use itertools::Itertools;

use super::candidate::{Candidate, Standing};
use super::planner::{JobVariant, Plan};
use crate::error::{Error, ErrorKind};

impl<T> Plan<'_, T> {
    /// The obstacle of the route that comes nearest to working, and what else the user can do.
    pub(super) fn refusal(&self) -> Error {
        let distance = |index: usize| {
            let candidate = &self.candidates[index];
            let rank = match &candidate.standing {
                Standing::RanOut(error) if !error.gave_up() => 0,
                Standing::TooLarge(_) => 1,
                Standing::RanOut(_) | Standing::Unknown => 2,
                Standing::Declined(_) | Standing::Open => 3,
            };
            (rank, candidate.excess(&self.variant(index).job))
        };
        let blocked =
            self.candidates.iter().enumerate().filter_map(|(index, candidate)| Some((index, candidate.obstacle()?)));
        let nearest =
            blocked.min_by(|a, b| distance(a.0).partial_cmp(&distance(b.0)).unwrap_or(std::cmp::Ordering::Equal));
        let Some((index, obstacle)) = nearest else { return Error::failed("there is no strategy") };
        let (nearest, variant @ JobVariant { job, .. }) = (&self.candidates[index], self.variant(index));
        let mut advice = Vec::new();
        if obstacle.is_out_of_memory() {
            if job.topology.is_graph() {
                advice.push(format!(
                    "the best order that was found has a frontier of width {}",
                    job.topology.frontier_width()
                ));
            }
            let smaller = [
                (job.rule.has_board() && !job.topology.is_graph(), "a narrower board"),
                (!job.goal.axes.is_empty() && variant.sums_as_grades.is_none(), "a smaller grade"),
                (job.has_long_counts() && nearest.trial.is_some(), "a residue with --mod"),
            ];
            let smaller = smaller.iter().filter(|way| way.0).map(|way| way.1).join(" or ");
            advice.extend((!smaller.is_empty()).then(|| format!("{smaller} would take less")));
        }
        if obstacle.kind() == ErrorKind::TooLarge && variant.estimator.is_forced {
            advice.push("without --strategy the other routes are tried too".to_owned());
        }
        // The user may be able to mend what keeps the strategy for such jobs away.
        let is_hope = |other: &&Candidate<T>| {
            other.variant == nearest.variant && other.method.goes_first(job) && !job.has_sums_or_lines()
        };
        let mut reasons = self.candidates.iter().filter(is_hope).filter_map(Candidate::obstacle);
        advice.extend(reasons.find(|reason| reason.kind() != obstacle.kind()).map(|reason| reason.to_string()));
        Error::new(obstacle.kind(), std::iter::once(obstacle.to_string()).chain(advice).join("; "))
    }
}
