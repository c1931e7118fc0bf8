//! This module says what a shard holds, and which primes or points fall to it. Both are part of the format of shard
//! files.

use serde::{Deserialize, Serialize};

use crate::arith::{PointGrid, is_prime, primes, primes_for};
use crate::checkpoint::Identity;

/// One part of a count or a table, from [`Counter::shard`](crate::Counter::shard). It prints as a shard file, and parses from one.
///
/// ```
/// use rowsweep::{Board, CellRule, Counter, Orient, Query, Question, Rule, Shard};
///
/// let counter = Counter::new(Rule::from(CellRule::new(2).forbid("1../..1", Orient::All)).named("knights"));
/// let file = |part| counter.shard(Question::Count, &Board::new(4, 4), &Query::new(), part, 2).map(|shard| shard.to_string());
/// let shards: [Shard; 2] = [file(1)?.parse()?, file(2)?.parse()?];
/// assert_eq!(Shard::merge(&shards)?.entries[0].count, 1365);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Shard {
    /// The file that it came from, for errors.
    pub(super) path: Option<String>,
    pub(super) contents: ShardContents,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct ShardContents {
    pub(super) job: Identity,
    /// The number of this part, from 1.
    pub(super) part: u64,
    pub(super) parts: u64,
    /// The names of the listed grades; none for a count.
    pub(super) grades: Vec<String>,
    pub(super) modulus: Option<u64>,
    pub(super) strategy: String,
    /// A bound on the binary digits of every count. It is 0 if the table is interpolated modulo the user's prime alone.
    pub(super) bits: u64,
    pub(super) work: ShardWork,
}

/// The results of one part.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ShardWork {
    /// For each value of the grades, its count modulo each of this part's primes, unless all those are 0.
    Residues(Vec<(Vec<i64>, Vec<u32>)>),
    /// The least and the greatest value of each grade, and the table's polynomial at this part's points.
    Points { ranges: Vec<(i64, i64)>, values: Vec<u64> },
    /// A text that says how a torus was split at its seam, and the count of this part's share, modulo the user's number.
    Seam { split: String, residue: u64 },
}

/// Returns enough primes for numbers of this many bits, and a spare one to verify the result.
pub(super) fn primes_with_spare(bits: u64) -> Vec<u32> {
    primes().take(primes_for(bits) + 1).collect()
}

/// Returns the user's modulus, if it is a prime with enough residues for all the points and a spare one.
pub(super) fn sole_prime(modulus: Option<u64>, grid: &PointGrid) -> Option<u64> {
    modulus.filter(|&modulus| modulus > grid.points() as u64 + 1 && is_prime(modulus))
}

/// Returns the primes of a table that is split by points, and the number of points for each prime.
pub(super) fn primes_and_points(modulus: Option<u64>, grid: &PointGrid, bits: u64) -> (Vec<u64>, usize) {
    match sole_prime(modulus, grid) {
        Some(prime) => (vec![prime], grid.points() + 1),
        None => (primes_with_spare(bits).into_iter().map(u64::from).collect(), grid.points()),
    }
}

/// Returns the indices that fall to one part, in a list of this length.
pub(super) fn share_of(length: usize, part: u64, parts: u64) -> impl ExactSizeIterator<Item = usize> {
    let [first, step] = [part - 1, parts].map(|number| usize::try_from(number).unwrap_or(usize::MAX));
    (first.min(length)..length).step_by(step)
}
