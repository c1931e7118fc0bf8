//! Finds a monic polynomial q with q(B) v = 0, for the step B of a linear system and its first vector v.
//!
//! The polynomial is guessed from a projection of the vectors (Wiedemann, "Solving sparse linear equations over finite
//! fields", 1986), and proved by computing all of q(B) v. Then q(B) B^n v = 0 for every n, so each lane of the outputs
//! obeys q for ever.

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::recurrent::Recurrent;
use crate::arith::{Berlekamp, LANES, Lift, Modulo, Remainders, Scalars, Word, primes_beside, primes_for};
use crate::error::Result;
use crate::sweep::{Computation, LinearSystem, Pass, SweepWord};

/// Returns the recurrence modulo a prime. Its sequences are these `lanes` of the outputs.
pub(super) fn modulo_prime(system: &LinearSystem, lanes: &[usize], prime: u64) -> Result<Recurrent<u64>> {
    let (mut polynomial, mut rest) = (vec![1], None);
    // A projection can miss a factor, often so modulo a small prime. What the polynomial leaves of the vector then shows it.
    for seed in 0.. {
        let guess = Projection { system, seed, start: rest.as_deref(), most_steps: usize::MAX };
        polynomial = Modulo(prime).multiply(&polynomial, &system.scheduler().modulo(&guess, prime)?, usize::MAX);
        let integers = polynomial.iter().map(|&residue| residue.into()).collect_vec();
        let proof = system.scheduler().modulo(&Substitution { system, polynomial: &integers, lanes }, prime)?;
        if proof.rest.is_none() {
            return Ok(Recurrent { polynomial, sequences: proof.sequences });
        }
        rest = proof.rest;
    }
    unreachable!("the seeds do not run out")
}

/// Returns the order of a recurrence, if one can be guessed from so many steps. Nothing rests on that but the choice of method.
pub(crate) fn order_within(system: &LinearSystem, most_steps: usize) -> Result<Option<usize>> {
    let prime = primes_beside(&system.lanes.weighting.denominators()).next().expect("no weight has all the primes");
    let guess = system.scheduler().modulo(&Projection { system, seed: 0, start: None, most_steps }, prime.into())?;
    Ok((2 * guess.len() < most_steps).then(|| guess.len() - 1))
}

/// Returns the recurrence over the integers. Its sequences are these `lanes` of the outputs.
pub(super) fn over_integers(system: &LinearSystem, lanes: &[usize]) -> Result<Recurrent<IBig>> {
    let (scheduler, moduli) =
        (system.scheduler(), |primes: &[u32]| primes.iter().copied().map(u64::from).collect_vec());
    let (weighting, denominators) = (&system.lanes.weighting, system.lanes.weighting.denominators());
    for seed in 0.. {
        let (mut lift, guess) =
            (Lift::avoiding(denominators.clone()), Projection { system, seed, start: None, most_steps: usize::MAX });
        let polynomial = loop {
            let primes = lift.fresh_primes(scheduler.batch().max(2));
            let guesses = scheduler.modulo_each(&guess, &moduli(&primes))?;
            primes.into_iter().zip(guesses).for_each(|(prime, guess)| lift.add(prime, guess));
            if let Some(polynomial) = lift.likely() {
                break polynomial;
            }
        };

        // No word of q(B) v is as large as the sum of |q| times the bound. So if primes of a larger product divide it, it is 0.
        let (order, size) = (polynomial.len() - 1, polynomial.iter().map(UnsignedAbs::unsigned_abs).sum::<UBig>());
        let bits = system.bound(order)? + size.bit_len() + usize::from(weighting.is_signed());
        system
            .context
            .require(bits as f64 / 2.0 * (order * lanes.len()) as f64, "the first terms of the recurrence")?;
        let primes = primes_beside(&denominators).take(primes_for(bits as u64)).collect_vec();
        let proofs =
            scheduler.modulo_each(&Substitution { system, polynomial: &polynomial, lanes }, &moduli(&primes))?;
        if proofs.iter().all(|proof| proof.rest.is_none()) {
            let remainders = Remainders::new(&primes);
            let term = |sequence: usize, index: usize| {
                let residues = proofs.iter().map(|proof| proof.sequences[sequence][index] as u32).collect_vec();
                remainders.integer(&residues, weighting.is_signed())
            };
            let sequences = (0..lanes.len()).map(|sequence| (0..order).map(|index| term(sequence, index)).collect());
            return Ok(Recurrent { sequences: sequences.collect(), polynomial });
        }
    }
    unreachable!("the seeds do not run out")
}

/// Finds the recurrence of a pseudo-random sum of each vector's words, modulo a prime.
struct Projection<'a> {
    system: &'a LinearSystem<'a>,
    seed: u64,
    /// A vector that replaces the system's first one. It is only for a pass with one modulus.
    start: Option<&'a [u64]>,
    most_steps: usize,
}

impl Computation for Projection<'_> {
    type Output = Vec<u64>;

    fn run<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<Vec<u64>>> {
        let (mut trajectory, batch) = (self.system.start(pass.semiring, pass.threads)?, pass.semiring.batch());
        if let Some(start) = self.start {
            trajectory.runner.restore(&start.iter().copied().map(W::from_u64).collect_vec());
        }
        let weight = |index: u64| xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), self.seed) as u16;
        let weights = (0..(trajectory.runner.states() * self.system.lanes.count()) as u64).map(weight).collect_vec();
        let project = if batch == 1 { project::<W, 1> } else { project::<W, LANES> };
        let mut searches = pass.moduli.iter().map(|&prime| Berlekamp::new(prime)).collect_vec();
        for _ in 0..self.most_steps {
            if searches.iter().all(Berlekamp::is_steady) {
                break;
            }
            let sums = project(&trajectory.runner.save(), &weights);
            for (lane, search) in searches.iter_mut().enumerate() {
                search.push((sums[lane] % u128::from(pass.moduli[lane])) as u64);
            }
            trajectory.step()?;
        }
        Ok(searches.iter().map(Berlekamp::polynomial).collect())
    }
}

/// Returns for each lane of a batch the weighted sum of its words.
/// Half a word times a weight is below 2^48, so 2^16 such products fit in 64 bits.
fn project<W: Word, const BATCH: usize>(vector: &[W], weights: &[u16]) -> [u128; LANES] {
    let mut sums = [0; LANES];
    for (vector, weights) in vector.chunks(BATCH << 16).zip(weights.chunks(1 << 16)) {
        let [mut low, mut high] = [[0u64; BATCH]; 2];
        for (words, &weight) in vector.chunks_exact(BATCH).zip(weights) {
            for lane in 0..BATCH {
                let word = words[lane].to_u64();
                low[lane] += u64::from(word as u32) * u64::from(weight);
                high[lane] += (word >> 32) * u64::from(weight);
            }
        }
        (0..BATCH).for_each(|lane| sums[lane] += u128::from(low[lane]) + (u128::from(high[lane]) << 32));
    }
    sums
}

/// Computes q(B) v for a polynomial q, the step B of the system and its first vector v.
struct Substitution<'a> {
    system: &'a LinearSystem<'a>,
    polynomial: &'a [IBig],
    lanes: &'a [usize],
}

/// What a [`Substitution`] has found modulo one number.
struct Substituted {
    /// The vector q(B) v, unless it is 0.
    rest: Option<Vec<u64>>,
    /// For each lane, as many of the first outputs as the degree of q.
    sequences: Vec<Vec<u64>>,
}

impl Computation for Substitution<'_> {
    type Output = Substituted;

    fn run<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<Substituted>> {
        let (mut trajectory, batch) = (self.system.start(pass.semiring, pass.threads)?, pass.semiring.batch());
        let (mut sums, mut sequences) = (Vec::new(), vec![Vec::new(); self.lanes.len()]);
        for (degree, coefficient) in self.polynomial.iter().enumerate() {
            let vector = trajectory.runner.save();
            let residue = |lane| W::from_u64(Modulo(pass.moduli[lane % pass.moduli.len()]).number(coefficient));
            sums.resize(vector.len(), W::zeroed());
            pass.semiring.combination(&(0..batch).map(residue).collect_vec(), self.system.processor)(
                &mut sums,
                &[&vector],
            );
            if degree + 1 < self.polynomial.len() {
                let output = trajectory.finish()?;
                for (sequence, &lane) in sequences.iter_mut().zip(self.lanes) {
                    sequence.extend_from_slice(&output[lane * batch..][..batch]);
                }
                trajectory.runner.restore(&vector);
                trajectory.step()?;
            }
        }
        let for_modulus = |lane: usize| {
            let unbatched =
                |words: &Vec<W>| words.chunks_exact(batch).map(|number| number[lane].to_u64()).collect_vec();
            let rest = Some(unbatched(&sums)).filter(|rest| rest.iter().any(|&word| word != 0));
            Substituted { rest, sequences: sequences.iter().map(unbatched).collect() }
        };
        Ok((0..pass.moduli.len()).map(for_modulus).collect())
    }
}
