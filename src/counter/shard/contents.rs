//! This module says what a shard holds, and which primes or points fall to it. Both are part of the format of shard
//! files.

use dashu_int::{IBig, UBig, ops::UnsignedAbs};
use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};

use crate::arith::{PointGrid, Power, Weight, is_prime, primes_beside, primes_for};
use crate::checkpoint::Identity;
use crate::error::Result;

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
    /// As `Residues`, for the integers that the total weights become once the `weights` are taken out of them. No prime divides a weight.
    Weighted { weights: Vec<ShardWeight>, residues: Vec<(Vec<i64>, Vec<u32>)> },
}

/// The weight a/b of a grade that lies from `least` to `most`. A total weight is an integer times a^least / b^most.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ShardWeight {
    pub(super) weight: String,
    pub(super) least: i64,
    pub(super) most: i64,
}

/// What takes the integers of weighted shards to the total weights.
#[derive(Default)]
pub(super) struct ShardScale {
    pub(super) powers: Vec<Power>,
    /// A bound on the binary digits that the weights add to the integers, with their sign.
    pub(super) bits: f64,
    /// The product of the numerators and the denominators, or 0 if there is no weight.
    avoided: UBig,
}

impl ShardScale {
    pub(super) fn new(weights: &[ShardWeight]) -> Result<Self> {
        let mut scale = Self { powers: Vec::new(), bits: 1.0, avoided: UBig::ONE };
        for &ShardWeight { ref weight, least, most } in weights {
            let (base, span) = (weight.parse::<Weight>()?.value, IBig::from(most) - least);
            scale.bits += Power { base: base.clone(), exponent: span.clone() }.bits().ceil();
            scale.avoided *= base.numerator().unsigned_abs() * base.denominator();
            scale.powers.push(Power { base: RBig::from(base.denominator().clone()).into(), exponent: -span });
            scale.powers.push(Power { base, exponent: least.into() });
        }
        Ok(scale)
    }

    pub(super) fn is_weighted(&self) -> bool {
        !self.avoided.is_zero()
    }

    /// Returns enough primes for numbers of this many bits, and a spare one to verify the result.
    pub(super) fn primes_with_spare(&self, bits: u64) -> Vec<u32> {
        primes_beside(&self.avoided).take(primes_for(bits) + 1).collect()
    }
}

/// Returns the user's modulus, if it is a prime with enough residues for all the points and a spare one.
pub(super) fn sole_prime(modulus: Option<u64>, grid: &PointGrid) -> Option<u64> {
    modulus.filter(|&modulus| modulus > grid.points() as u64 + 1 && is_prime(modulus))
}

/// Returns the primes of a table that is split by points, and the number of points for each prime.
pub(super) fn primes_and_points(modulus: Option<u64>, grid: &PointGrid, bits: u64) -> (Vec<u64>, usize) {
    match sole_prime(modulus, grid) {
        Some(prime) => (vec![prime], grid.points() + 1),
        None => (ShardScale::default().primes_with_spare(bits).into_iter().map(u64::from).collect(), grid.points()),
    }
}

/// Returns the indices that fall to one part, in a list of this length.
pub(super) fn share_of(length: usize, part: u64, parts: u64) -> impl ExactSizeIterator<Item = usize> {
    let [first, step] = [part - 1, parts].map(|number| usize::try_from(number).unwrap_or(usize::MAX));
    (first.min(length)..length).step_by(step)
}
