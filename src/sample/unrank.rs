//! This module finds a path from its *rank*, which is its index among all paths in the order of their picks, and the
//! rank from the path.
//!
//! At each step it goes through the picks in ascending order, and takes off the rank the number of paths that go on
//! with each, until the rank falls among them. This is the recursive method (Nijenhuis and Wilf, "Combinatorial
//! Algorithms", 1978). A rank is the sum of those same numbers.

use dashu_int::UBig;
use itertools::Itertools;

use super::prefix::{Prefix, PrefixEnd, paths_through};
use super::{replay::Replay, vector::BackwardStep};
use crate::error::Result;
use crate::lower::Pick;

/// The search for one path, as far as it has come.
struct Unranking {
    picks: Vec<Pick>,
    /// The rank of the wanted path among those that start with these picks.
    rank: UBig,
    prefix: Prefix<UBig>,
}

impl Unranking {
    /// Finds the pick of one more step. `next` is empty scratch space.
    fn advance(&mut self, step: BackwardStep, next: &mut Vec<PrefixEnd<UBig>>) {
        self.prefix.branch(step, next);
        let mut groups = next.chunk_by(|a, b| a.pick == b.pick);
        let mut pick = groups.next_back().expect("the rank is below the number of paths")[0].pick;
        for group in groups {
            let paths = paths_through(group, step);
            if self.rank < paths {
                pick = group[0].pick;
                break;
            }
            self.rank -= paths;
        }
        self.prefix.choose(step, pick, next);
        self.picks.extend(pick);
    }
}

impl Replay {
    /// Returns the picks of the path of each rank, all from one replay. The ranks must be below the total.
    pub(super) fn unrank(&self, ranks: Vec<UBig>) -> Result<Vec<Vec<Pick>>> {
        let empty = Prefix::empty(self);
        let start = |rank| Unranking { picks: Vec::with_capacity(self.graph.len()), rank, prefix: empty.clone() };
        let mut batch = ranks.into_iter().map(start).collect_vec();
        self.follow_all(&mut batch, Unranking::advance)?;
        Ok(batch.into_iter().map(|unranking| unranking.picks).collect())
    }

    /// Returns the least rank of a path whose picks all pass the test, or `None` if there is no such path. The test is
    /// given the number of picks so far, and must pass at most one of those that can follow.
    pub(super) fn rank(&self, is_wanted: impl Fn(usize, Pick) -> bool + Sync) -> Result<Option<UBig>> {
        if self.total().is_zero() {
            return Ok(None);
        }
        let (mut prefix, mut next, mut rank, mut picks) = (Prefix::empty(self), Vec::new(), UBig::ZERO, 0);
        self.play(1, |step| {
            prefix.branch(step, &mut next);
            let is_on_path = |ends: &&[PrefixEnd<UBig>]| {
                ends[0].pick.is_none_or(|pick| is_wanted(picks, pick)) && !paths_through(ends, step).is_zero()
            };
            let Some(pick) = next.chunk_by(|a, b| a.pick == b.pick).find(is_on_path).map(|ends| ends[0].pick) else {
                next.clear();
                return Ok(());
            };
            rank += paths_through(&next[..next.partition_point(|end| end.pick < pick)], step);
            prefix.choose(step, pick, &mut next);
            picks += usize::from(pick.is_some());
            Ok(())
        })?;
        Ok((!prefix.ends.is_empty()).then_some(rank))
    }
}
