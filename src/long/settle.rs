//! Steps a linear system until its vector is an eigenvector over power series, and skips all further steps.
//!
//! Where grades are cut off, a state's lanes are a power series, and a step B is linear over those. Once B v = λ v has been
//! checked on the whole vector for one series λ, each further step multiplies the vector, and so the output, by λ again.

use std::sync::atomic::{AtomicBool, Ordering};

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use num_modular::{ModularCoreOps, ModularUnaryOps};

use super::{outputs::Outputs, raise::Raise};
use crate::arith::{Integers, LANES, Lift, Modulo, Scalars};
use crate::error::Result;
use crate::sweep::{Computation, LinearSystem, Numbers, Pass, SweepWord};

/// This many states are checked at once, as the lanes of a few registers.
const CHECKED_STATES: usize = 4 * LANES;

/// Returns the wanted lanes of the outputs, or `None` if the vector has not settled within `patience` steps.
/// With no `patience` it steps to the last output, and so always has the numbers.
pub(super) fn numbers(
    system: &LinearSystem,
    asked: &Outputs,
    modulus: Option<u64>,
    patience: Option<usize>,
) -> Result<Option<Numbers>> {
    let first = usize::try_from(asked.first).unwrap_or(usize::MAX);
    let last = first.saturating_add(asked.wanted.len() - 1);
    // A board that is not much longer is best swept to its end.
    let most_steps = patience.filter(|&patience| patience < last / 4).unwrap_or(last);
    let settle = Settle { system, first, last, most_steps, takes_all: patience.is_none() };
    let values = match modulus {
        Some(modulus) => {
            system.scheduler().modulo(&settle, modulus)?.map(|settled| settled.values(&Modulo(modulus), system, asked))
        }
        None => over_integers(system, settle)?.map(|settled| settled.values(&Integers, system, asked)),
    };
    Ok(values.transpose()?.map(|values| Numbers { values, scores: Vec::new() }))
}

/// What a trajectory of so many `steps` has found.
struct Settled<N> {
    steps: usize,
    /// It is empty if the trajectory has reached the last output that is asked for.
    eigenvalue: Vec<N>,
    /// The last one is the output after `steps`. Those before it are the outputs that are asked for, as far as they
    /// were passed.
    outputs: Vec<Vec<N>>,
}

impl<N: Clone + Default> Settled<N> {
    /// Returns the wanted lanes of every output. Those beyond the trajectory come from powers of the eigenvalue.
    fn values(self, numbers: &impl Raise<N>, system: &LinearSystem, asked: &Outputs) -> Result<Vec<IBig>> {
        // The product of two series has nothing in the lanes that lie past a cut.
        let times = |a: &[N], b: &[N]| {
            let mut product = numbers.multiply(a, b, system.lanes.count());
            product.resize(system.lanes.count(), N::default());
            system.spills.iter().for_each(|&lane| product[lane] = N::default());
            product
        };
        let mut outputs = self.outputs.into_iter();
        let mut output = outputs.next().expect("there is the last");
        if *asked.first > self.steps.into() {
            let power = numbers.raise(&self.eigenvalue, &(asked.first - self.steps), &times, system.context)?;
            output = times(&output, &power);
        }
        let mut values = Vec::new();
        for (term, wanted) in asked.wanted.iter().enumerate() {
            if term > 0 {
                output = outputs.next().unwrap_or_else(|| times(&output, &self.eigenvalue));
            }
            values.extend(wanted.iter().map(|&lane| numbers.integer(&output[lane])));
            system.context.report("sweeping", None)?;
        }
        Ok(values)
    }
}

/// Settles over the integers, or returns `None` if that fails.
///
/// B v - λ v is 0 modulo each prime, and none of its words is as large as (1 + the sum of |λ|) times the vectors'
/// bound. So it is 0 over the integers once the product of the primes is larger than that.
fn over_integers(system: &LinearSystem, settle: Settle) -> Result<Option<Settled<IBig>>> {
    let flat = |settled: Settled<u64>| [settled.eigenvalue, settled.outputs.concat()].concat();
    let mut lift = Lift::avoiding(system.lanes.weighting.denominators());
    let prime = lift.fresh_primes(1)[0];
    let Some(found) = system.scheduler().modulo(&settle, prime.into())? else { return Ok(None) };
    let (steps, eigenvalue) = (found.steps, found.eigenvalue.len());
    lift.add(prime, flat(found));
    let bound = system.bound(steps)?;
    // An eigenvalue with fractions in it never stops growing with the primes.
    while lift.bits() < 4 * bound + 256 {
        if lift.bits() > bound + 1 {
            let mut eigenvalue_and_outputs = lift.integers();
            let outputs = eigenvalue_and_outputs.split_off(eigenvalue);
            let size: UBig = eigenvalue_and_outputs.iter().map(UnsignedAbs::unsigned_abs).sum();
            if lift.bits() > bound + (size + 1u8).bit_len() {
                let outputs = outputs.chunks(system.lanes.count()).map(<[IBig]>::to_vec).collect();
                return Ok(Some(Settled { steps, eigenvalue: eigenvalue_and_outputs, outputs }));
            }
        }
        let primes = lift.fresh_primes(system.context.limits.threads().min(bound / 31 + 1));
        let moduli = primes.iter().copied().map(u64::from).collect_vec();
        let again = Settle { most_steps: steps, takes_all: true, ..settle };
        for (&prime, found) in primes.iter().zip(system.scheduler().modulo_each(&again, &moduli)?) {
            let Some(found) = found else { return Ok(None) };
            lift.add(prime, flat(found));
        }
    }
    Ok(None)
}

/// Steps until the vector is an eigenvector, or until output `last` is reached. It keeps the outputs from `first` on.
#[derive(Clone, Copy)]
struct Settle<'a> {
    system: &'a LinearSystem<'a>,
    first: usize,
    last: usize,
    most_steps: usize,
    /// Whether to take exactly `most_steps`, so that every prime stops at the same vector.
    takes_all: bool,
}

impl Computation for Settle<'_> {
    type Output = Option<Settled<u64>>;
    const TAKES_BATCHES: bool = false;

    fn run<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<Self::Output>> {
        let (system, numbers, lanes) = (self.system, Modulo(pass.moduli[0]), self.system.lanes.count());
        let mut trajectory = system.start(pass.semiring, pass.threads)?;
        let widen = |words: &[W]| words.iter().map(|word| word.to_u64()).collect_vec();
        let (mut outputs, mut steps) = (Vec::new(), 0);
        // One state is watched. The whole vector is checked only when that state has grown by the same series twice running.
        let (mut watched, mut ratios, mut next_check) = (0, [None, None], 0);
        let eigenvalue = loop {
            if steps == self.last {
                break Vec::new();
            } else if steps == self.most_steps {
                return Ok(vec![None]);
            } else if steps >= self.first {
                outputs.push(widen(&trajectory.output()?));
            }
            let is_due = if self.takes_all {
                steps + 1 == self.most_steps && self.most_steps < self.last
            } else {
                steps >= next_check && steps + 1 < self.last && ratios[0] == ratios[1] && steps >= 2
            };
            let whole = is_due.then(|| trajectory.runner.save());
            // A series can be divided only by one that starts no later.
            let start = |state: &[W]| state.iter().position(|&word| word != W::zeroed()).unwrap_or(lanes);
            if let Some(earliest) = whole.iter().flat_map(|whole| whole.chunks_exact(lanes)).map(start).position_min() {
                watched = earliest;
            }
            let before = widen(&trajectory.runner.state(watched));
            trajectory.step()?;
            steps += 1;
            ratios = [ratios[1].take(), quotient(numbers, system, &widen(&trajectory.runner.state(watched)), &before)];
            if let Some(whole) = whole {
                match &ratios[1] {
                    Some(ratio) if is_multiple(system, pass, &trajectory.runner.save(), ratio, &whole) => {
                        break ratio.clone();
                    }
                    _ => next_check = steps + steps / 8 + 1,
                }
            }
        };
        outputs.push(widen(&trajectory.finish()?));
        Ok(vec![Some(Settled { steps, eigenvalue, outputs })])
    }
}

/// Returns a series that may take `before` to `after`, if the first coefficient of `before` that is not 0 has an
/// inverse.
fn quotient(numbers: Modulo, system: &LinearSystem, after: &[u64], before: &[u64]) -> Option<Vec<u64>> {
    let mut quotient = vec![0; before.len()];
    let Some(start) = before.iter().position(|&word| word != 0) else { return Some(quotient) };
    let (inverse, mut spills) = (before[start].invm(&numbers.0)?, system.spills.iter().peekable());
    for lane in (0..before.len() - start).filter(|lane| spills.next_if_eq(&lane).is_none()) {
        let known = numbers.dot(quotient[..lane].iter().rev().zip(&before[start + 1..]));
        quotient[lane] = numbers.minus(&after[start + lane], &known).mulm(inverse, &numbers.0);
    }
    Some(quotient)
}

/// Returns whether every state of `after` is `series` times that of `before`, in O(S K²) for S states and K lanes.
fn is_multiple<W: SweepWord>(system: &LinearSystem, pass: Pass<W>, after: &[W], series: &[u64], before: &[W]) -> bool {
    let (lanes, holds) = (series.len(), AtomicBool::new(true));
    let convolve = pass.semiring.combination(&series.iter().copied().map(W::from_u64).collect_vec(), system.processor);
    let parts = after.chunks(CHECKED_STATES * lanes).zip(before.chunks(CHECKED_STATES * lanes)).collect_vec();
    pass.threads.for_each(parts.len(), &|part| {
        if !holds.load(Ordering::Relaxed) {
            return;
        }
        let ((after, before), mut by_lane) = (parts[part], vec![[W::zeroed(); CHECKED_STATES]; lanes]);
        for (state, words) in before.chunks_exact(lanes).enumerate() {
            by_lane.iter_mut().zip(words).for_each(|(lane, &word)| lane[state] = word);
        }
        let descending = by_lane.iter().rev().map(|words| words.as_slice()).collect_vec();
        let agrees = (0..lanes).filter(|lane| system.spills.binary_search(lane).is_err()).all(|lane| {
            let mut sums = [W::zeroed(); CHECKED_STATES];
            convolve(&mut sums, &descending[lanes - 1 - lane..]);
            after[lane..].iter().step_by(lanes).zip(&sums).all(|(a, b)| a == b)
        });
        holds.fetch_and(agrees, Ordering::Relaxed);
    });
    holds.into_inner()
}
