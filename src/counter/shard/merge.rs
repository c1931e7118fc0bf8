//! This module puts shards together, and verifies the result against a spare prime or point.
//!
//! Residues are combined by the Chinese remainder theorem. A table is interpolated from its values at points, with
//! several grades folded into one variable by Kronecker substitution (von zur Gathen and Gerhard, "Modern Computer
//! Algebra", 1999).

use std::collections::BTreeMap;

use dashu_int::{IBig, ops::BitTest};
use itertools::Itertools;

use super::contents::{Shard, ShardContents, ShardScale, ShardWork, primes_and_points, share_of, sole_prime};
use crate::arith::{Modulo, Number, PointGrid, Remainders, Scalars};
use crate::counter::query::Answer;
use crate::error::{Error, Result};
use crate::model::Entry;

/// For each value of the grades, its count modulo each prime.
type ResiduesByGrades = BTreeMap<Vec<i64>, Vec<u32>>;

impl Shard {
    /// The answer that all the shards of a job add up to, in any order. It is verified against a spare modulus or point,
    /// unless it is a residue on a torus.
    ///
    /// # Errors
    /// [`BadInput`](crate::ErrorKind::BadInput) if a shard is missing, repeated or from another job, and
    /// [`Failed`](crate::ErrorKind::Failed) if the verification fails.
    pub fn merge(shards: &[Self]) -> Result<Answer> {
        if shards.iter().any(|shard| matches!(shard.contents.work, ShardWork::Weighted { .. })) {
            return Err(Error::bad_input(
                "shards with weights need not give natural numbers: use `Shard::weighted_merge`",
            ));
        }
        Self::weighted_merge(shards).map(Answer::into_counted)
    }

    /// Does what [`merge`](Self::merge) does, for shards whose query may have [weights](crate::Query::weight).
    ///
    /// # Errors
    /// As for [`merge`](Self::merge).
    pub fn weighted_merge(shards: &[Self]) -> Result<Answer<Number>> {
        let shards = in_order(shards)?;
        let ShardContents { grades, modulus, work, .. } = &shards[0].contents;
        let bits = shards.iter().map(|shard| shard.contents.bits).min().unwrap_or(0);
        let scale = match work {
            ShardWork::Weighted { weights, .. } => ShardScale::new(weights)?,
            _ => ShardScale::default(),
        };
        let counts = match work {
            ShardWork::Residues(_) | ShardWork::Weighted { .. } => {
                combine(gather_residues(&shards, &scale, bits)?, &scale, bits)?
            }
            ShardWork::Points { ranges, .. } => interpolate(&shards, ranges, bits)?,
            ShardWork::Seam { split, .. } => vec![(Vec::new(), add_residues(&shards, split)?)],
        };

        let entry = |(grades, count): (_, IBig)| {
            Ok(Entry { grades, count: Number::from(count).times(&scale.powers, None)?.reduced(*modulus)? })
        };
        let mut entries = counts.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
        entries.retain(|entry| !entry.count.is_zero());
        if grades.is_empty() && entries.is_empty() {
            entries.push(Entry { grades: Vec::new(), count: Number::default() });
        }
        let strategy =
            shards.iter().map(|shard| &shard.contents.strategy).filter(|name| !name.is_empty()).unique().join(", ");
        Ok(Answer { grades: grades.clone(), entries, strategy, symmetry: None })
    }

    fn name(&self) -> String {
        self.path.clone().unwrap_or_else(|| format!("shard {}/{}", self.contents.part, self.contents.parts))
    }

    fn misfit(&self) -> Error {
        Error::bad_input(format!("{} does not hold its part of the work: compute that shard again", self.name()))
    }
}

/// Returns the shards in the order of their parts, or refuses unless they are exactly the parts of one job.
fn in_order(shards: &[Shard]) -> Result<Vec<&Shard>> {
    let first =
        shards.first().ok_or_else(|| Error::bad_input("there is nothing to merge: give the shards of a job"))?;
    let ShardContents { job, parts, .. } = &first.contents;
    let mut by_part = BTreeMap::new();
    for shard in shards {
        let ShardContents { part, parts: its_parts, .. } = shard.contents;
        let complaint = if let Some(contrast) = job.contrast(&shard.contents.job) {
            format!("is from another job than {}, {contrast}: merge the shards of one job", first.name())
        } else if its_parts != *parts {
            format!("is one of {its_parts} shards, and {} one of {parts}: merge the shards of one split", first.name())
        } else if let Some(earlier) = by_part.insert(part, shard) {
            format!("is repeated: shard {part}/{parts} is also in {}. Give each once", earlier.name())
        } else {
            continue;
        };
        return Err(Error::bad_input(format!("{} {complaint}", shard.name())));
    }
    let listed = (1..=*parts).filter(|part| !by_part.contains_key(part)).take(20).collect_vec();
    if listed.is_empty() {
        return Ok(by_part.into_values().collect());
    }
    let more = parts - (by_part.len() + listed.len()) as u64;
    Err(Error::bad_input(format!(
        "missing from `{}`: shard {}{}. Compute what is missing with --shard, and merge all {parts}",
        job.title,
        listed.iter().map(|part| format!("{part}/{parts}")).join(", "),
        if more > 0 { format!(" and {more} more") } else { String::new() }
    )))
}

/// Adds up the shares of a torus, which must all be of the same split.
fn add_residues(shards: &[&Shard], split: &str) -> Result<IBig> {
    let residue = |shard: &&Shard| match &shard.contents.work {
        ShardWork::Seam { split: own, residue } if own == split => Ok(IBig::from(*residue)),
        _ => Err(shard.misfit()),
    };
    shards.iter().map(residue).sum()
}

/// Deals the residues of the shards, which are in order, back into one list for each value of the grades.
fn gather_residues(shards: &[&Shard], scale: &ShardScale, bits: u64) -> Result<ResiduesByGrades> {
    let (primes, mut all) = (scale.primes_with_spare(bits).len(), ResiduesByGrades::new());
    for shard in shards {
        let ShardContents { part, parts, work, .. } = &shard.contents;
        let rows = match (work, &shards[0].contents.work) {
            (ShardWork::Residues(rows), ShardWork::Residues(_)) => rows,
            (ShardWork::Weighted { weights, residues }, ShardWork::Weighted { weights: first, .. })
                if weights == first =>
            {
                residues
            }
            _ => return Err(shard.misfit()),
        };
        for (grades, own) in rows {
            let residues = all.entry(grades.clone()).or_insert_with(|| vec![0; primes]);
            for (nth, at) in share_of(primes, *part, *parts).enumerate() {
                residues[at] = *own.get(nth).ok_or_else(|| shard.misfit())?;
            }
        }
    }
    Ok(all)
}

/// Returns the entries of a table from the values of its polynomial in the shards, which are in order.
fn interpolate(shards: &[&Shard], ranges: &[(i64, i64)], bits: u64) -> Result<Vec<(Vec<i64>, IBig)>> {
    let (grid, modulus) = (PointGrid::new(ranges).ok_or_else(|| shards[0].misfit())?, shards[0].contents.modulus);
    let (primes, each) = primes_and_points(modulus, &grid, bits);
    let value = |at: usize| {
        let shard = shards[at % shards.len()];
        match &shard.contents.work {
            ShardWork::Points { ranges: its, values } if its == ranges => values.get(at / shards.len()).copied(),
            _ => None,
        }
        .ok_or_else(|| shard.misfit())
    };
    let values: Vec<u64> = (0..primes.len().saturating_mul(each)).map(value).try_collect()?;
    let residues =
        values.chunks(each).zip(&primes).map(|(values, &prime)| grid.interpolate(values, prime)).collect_vec();
    let indices = 0..grid.points();
    if sole_prime(modulus, &grid).is_none() {
        let row = |at: usize| (grid.exponents(at), residues.iter().map(|all| all[at] as u32).collect());
        combine(indices.map(row).collect(), &ShardScale::default(), bits)
    } else if residues[0][grid.points()] == 0 {
        Ok(indices.map(|at| (grid.exponents(at), residues[0][at].into())).collect())
    } else {
        Err(disagreement("point"))
    }
}

/// Returns each count from its residues, and checks it against the spare prime and the bound of `bits`.
fn combine(residues: ResiduesByGrades, scale: &ShardScale, bits: u64) -> Result<Vec<(Vec<i64>, IBig)>> {
    let primes = scale.primes_with_spare(bits);
    let spare = primes.len() - 1;
    let remainders = Remainders::new(&primes[..spare]);
    let count = |(grades, residues): (_, Vec<u32>)| {
        let count = remainders.integer(&residues[..spare], scale.is_weighted());
        let holds =
            Modulo(primes[spare].into()).number(&count) == u64::from(residues[spare]) && count.bit_len() as u64 <= bits;
        if holds { Ok((grades, count)) } else { Err(disagreement("modulus")) }
    };
    residues.into_iter().map(count).collect()
}

fn disagreement(spare: &str) -> Error {
    Error::failed(format!(
        "the shards disagree with their spare {spare}, so one was computed wrongly: compute them again, and compare the files"
    ))
}
