//! Finds the optimum of a grade whose coefficients are bound late, and the number of ways to reach it.
//!
//! Data break ties, so that number is often small, or a product of small factors: the best paths to all states soon share
//! their beginnings. An exact count therefore first tries one sweep in saturating words, and divides out common factors as it goes.

use std::ops::ControlFlow;

use dashu_int::UBig;
use itertools::Itertools;

use super::answer::graded;
use super::binding::{Binding, Rescorable};
use super::counts::{Numbers, compute};
use super::goal::{Probe, SweepTask};
use super::operator::SweepWord;
use super::readout::Terms;
use super::rows::Sweep;
use super::runner::Runner;
use super::scheduler::{ScoreMode, Workload};
use crate::arith::{CountingTropical, Packed, Packing, Saturating, Scored, Semiring, gcd};
use crate::error::Result;
use crate::lower::CellCoefficients;

/// With fewer bits than this for its ways, a packed word would too often saturate.
const FEWEST_BITS: u32 = 20;

/// The cap of a word that has 64 bits for its ways.
const WIDEST_CAP: u64 = i64::MAX as u64;

/// Does what [`sweep`](super::sweep) does, for one term and a goal with an optimum whose grade has these coefficients.
pub(crate) fn sweep_late(operator: &dyn Rescorable, coefficients: &CellCoefficients, task: SweepTask) -> Result<Terms> {
    let Some((sweep, readout)) = graded(operator, task)? else { return Ok(vec![Vec::new()]) };
    let sign = task.goal.optimum.map_or(1, |optimum| optimum.sign);
    let (one_end, other_end) = (sign * coefficients.least, sign * coefficients.most);
    let packing = Packing::new(one_end.min(other_end), one_end.max(other_end));
    let binding = Binding::new(operator, coefficients, sign);
    let sweep = Sweep { binding: Some(&binding), ..sweep };
    let small = if task.modulus.is_none() { small_counts(&sweep, packing)? } else { None };
    readout.entries(match small {
        Some(numbers) => numbers,
        None => compute(sweep.scheduler(ScoreMode::BestWithin(packing)), &sweep, task.modulus, &Probe::Counts)?,
    })
}

/// What a pass in saturating words has found.
struct SmallCounts {
    /// The exact counts, unless one has saturated.
    numbers: Option<Numbers>,
    /// Whether more common factors came out than one word holds.
    has_factors: bool,
}

/// Returns the exact counts, unless they saturate.
fn small_counts(sweep: &Sweep, packing: Packing) -> Result<Option<Numbers>> {
    if packing.bits >= FEWEST_BITS {
        let SmallCounts { numbers, has_factors } =
            attempt(sweep, Packed(Saturating(packing.room), packing), packing.room)?;
        // Where factors came out, a little more room may well do. Elsewhere two or three primes are as quick.
        if numbers.is_some() || !has_factors {
            return Ok(numbers);
        }
    }
    if !sweep.context.limits.fits(sweep.footprint(1, size_of::<Scored>()).total(1)) {
        return Ok(None);
    }
    Ok(attempt(sweep, CountingTropical(Saturating(WIDEST_CAP)), WIDEST_CAP)?.numbers)
}

/// Runs one pass in a semiring whose counts saturate at `cap`.
fn attempt<R: Semiring<Word: SweepWord>>(sweep: &Sweep, semiring: R, cap: u64) -> Result<SmallCounts> {
    sweep.scheduler(ScoreMode::Best).alone(semiring, &|pass| {
        let mut has_factors = false;
        let words = sweep.run_inspected(pass, &mut |runner, factors| {
            // Among several lanes, those that are no longer needed hold anything.
            if sweep.lanes.count() > 1 {
                return ControlFlow::Continue(());
            }
            let flow = divide_out(&semiring, cap, runner, factors);
            has_factors |= factors.len() > 1;
            flow
        })?;
        let found = words.len().checked_sub(sweep.wanted[0].len()).map(|first| words.split_at(first));
        let known = found.filter(|(_, wanted)| wanted.iter().all(|&word| semiring.ways(word) != cap));
        let numbers = known.map(|(factors, wanted)| {
            let factors = factors.iter().map(|&word| UBig::from(semiring.ways(word)));
            let factor = factors.tree_reduce(|a, b| a * b).unwrap_or(UBig::ONE);
            let values = wanted.iter().map(|&word| (&factor * semiring.ways(word)).into()).collect();
            Numbers { values, scores: pass.semiring.scores_of(wanted) }
        });
        Ok(SmallCounts { numbers, has_factors })
    })
}

/// Divides the known counts by their greatest common divisor, and moves that to `factors`. A saturated count stays
/// unknown, and so does all that it adds to. It breaks if only such counts are left.
fn divide_out<R: Semiring>(
    semiring: &R,
    cap: u64,
    runner: &mut Runner<R::Word>,
    factors: &mut Vec<R::Word>,
) -> ControlFlow<()> {
    let (mut common, mut has_unknown) = (0, false);
    runner.vector.lend(&mut |words| {
        for ways in words.iter().map(|&word| semiring.ways(word)) {
            match ways {
                _ if common == 1 => break,
                _ if ways == cap => has_unknown = true,
                _ if ways == common => {}
                _ => common = gcd(ways as i64, common as i64) as u64,
            }
        }
    });
    if common > 1 {
        let mut vector = runner.save();
        for word in vector.iter_mut().filter(|word| semiring.ways(**word) != cap) {
            *word = semiring.with_ways(*word, semiring.ways(*word) / common);
        }
        runner.restore(&vector);
        match factors.last_mut().filter(|last| semiring.ways(**last).saturating_mul(common) < cap) {
            Some(last) => *last = semiring.with_ways(*last, semiring.ways(*last) * common),
            None => factors.push(semiring.with_ways(semiring.one(0), common)),
        }
    }
    if common == 0 && has_unknown { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
