//! Turns passes into counts. A residue is one pass. An exact count is a pass that proves a bound, then enough primes
//! to exceed the bound, and the Chinese remainder theorem.

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::goal::Probe;
use super::operator::SweepWord;
use super::scheduler::{Computation, Pass, Scheduler};
use crate::arith::{LANES, Remainders, UpperBound, primes_beside, primes_for, too_many_digits};
use crate::error::{Error, Result};
use crate::platform::MOST_BITS;

/// A list of counts, and the best score of each if the passes keep scores.
pub(crate) struct Numbers<N = IBig> {
    pub(crate) values: Vec<N>,
    /// `None` stands for a count that no path reaches.
    pub(crate) scores: Vec<Option<i64>>,
}

/// The counts that a pass has found for one modulus.
pub(crate) type Residues = Numbers<u64>;

impl Residues {
    /// Reads a list of numbers in the semiring of a pass. Returns their counts for each of its moduli.
    pub(crate) fn of_pass<W: SweepWord>(pass: Pass<W>, words: &[W]) -> Vec<Self> {
        let of_lane = |lane| {
            let words = words.chunks_exact(pass.semiring.batch());
            words.map(|number| pass.semiring.count_of(number[lane])).collect()
        };
        (0..pass.moduli.len().max(1))
            .map(|lane| Self { values: of_lane(lane), scores: pass.semiring.scores_of(words) })
            .collect()
    }
}

/// A computation that gives the same list of counts in every semiring.
pub(crate) trait Counting: Computation<Output = Residues> {}

impl<C: Computation<Output = Residues>> Counting for C {}

/// Returns the counts of a computation: modulo `modulus` if there is one, or else as `probe` asks.
pub(crate) fn compute(
    scheduler: Scheduler,
    computation: &impl Counting,
    modulus: Option<u64>,
    probe: &Probe,
) -> Result<Numbers> {
    let convert = |Numbers { values, scores }: Numbers<u64>, value: fn(u64) -> UBig| Numbers {
        values: values.into_iter().map(value).map_into().collect(),
        scores,
    };
    match (modulus, probe) {
        (Some(modulus), _) => Ok(convert(scheduler.modulo(computation, modulus)?, UBig::from)),
        (None, Probe::Bound) => Ok(convert(bound(scheduler, computation)?, ceiling)),
        (None, Probe::Residues(primes)) => {
            let values = modulo_product(scheduler, computation, primes, &|_| primes.len())?;
            Ok(Numbers { values, scores: Vec::new() })
        }
        (None, Probe::Counts | Probe::Points(_)) => exact_below(scheduler, computation, bound(scheduler, computation)?),
    }
}

/// Returns the greatest number of this many binary digits.
pub(super) fn ceiling(bits: u64) -> UBig {
    (UBig::ONE << bits as usize) - 1u8
}

/// Proves for each count that its absolute value is below 2 to some power. Returns those powers, and the scores.
pub(super) fn bound(scheduler: Scheduler, computation: &impl Counting) -> Result<Numbers<u64>> {
    for bounds in UpperBound::LADDER {
        let Numbers { values, scores } = scheduler.bounded(computation, bounds)?;
        if let Some(values) = values.iter().map(|&bound| bounds.bits(bound as u32)).collect() {
            return Ok(Numbers { values, scores });
        }
    }
    Err(too_many_digits(MOST_BITS as f64 * 1.01))
}

/// Returns the exact counts, given what [`bound`] has found.
pub(super) fn exact_below(scheduler: Scheduler, computation: &impl Counting, bounds: Numbers<u64>) -> Result<Numbers> {
    let Numbers { values: bits, scores } = bounds;
    let most = bits.iter().copied().max().unwrap_or(0);
    if most == 0 {
        return Ok(Numbers { values: vec![IBig::ZERO; bits.len()], scores });
    }
    // A sign takes one more bit.
    let weighting = scheduler.workload.weighting();
    let needed = |bits: u64| primes_for(bits + u64::from(weighting.is_signed()));
    let primes = primes_beside(&weighting.denominators()).take(needed(most)).collect_vec();
    // Each prime also has its semiring, its list of residues and its share of the tree of products.
    let answer_bytes = primes.len() as f64 * (bits.len() as f64 * 12.0 + 200.0);
    let bytes = scheduler.workload.footprint(LANES, 4).shared + answer_bytes;
    scheduler.context.require(bytes, "the answer").map_err(Error::of_answer)?;
    Ok(Numbers { values: modulo_product(scheduler, computation, &primes, &|index| needed(bits[index]))?, scores })
}

/// Returns each count modulo the product of as many of the primes as `needed` gives for its index.
fn modulo_product(
    scheduler: Scheduler,
    computation: &impl Counting,
    primes: &[u32],
    needed: &dyn Fn(usize) -> usize,
) -> Result<Vec<IBig>> {
    let by_prime = scheduler.modulo_each(computation, &primes.iter().copied().map(u64::from).collect_vec())?;
    let remainders = Remainders::new(primes);
    let mut counts = Vec::new();
    for index in 0..by_prime[0].values.len() {
        scheduler.context.report("sweeping", Some(1.0))?;
        let residues = by_prime.iter().take(needed(index)).map(|residues| residues.values[index] as u32);
        counts.push(remainders.integer(&residues.collect_vec(), scheduler.workload.weighting().is_signed()));
    }
    Ok(counts)
}
