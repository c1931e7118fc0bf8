//! The largest moduli among the eigenvalues of a round, with repeats.
//!
//! The states are scaled by the square root of r / l, for the right and left Perron vectors r and l. The matrix then has the
//! Perron root as its norm, and is symmetric if the strip looks the same from either end. So its eigenvalues are well
//! conditioned, whatever the weights. A Krylov space holds only one copy of each eigenvalue. So the search starts again
//! from another random vector, beside what it has found, until that adds nothing.

use itertools::Itertools;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::floating::Floating;
use super::krylov::KrylovBasis;
use super::perron::{LARGE_FROM, Perron};
use super::round::{CHUNK, Round, RoundMatrix};
use super::schur::SchurForm;
use crate::error::Result;

/// A wanted eigenvalue has converged at this residual for one round, and one that only shows that no copy is missing at the next.
const RESIDUAL: f64 = 1e-13;
const LOOSE_RESIDUAL: f64 = 1e-5;

/// What rounding does to a product with the scaled matrix, and to the small problem.
const ROUNDING: f64 = 4e-15;

/// The search ends after about this many additions, but may take so many products with the matrix at least, and at most.
const MOST_WORK: f64 = (1u64 << 36) as f64;
const PRODUCTS: (f64, f64) = (1000.0, 3e4);

/// For so few eigenvalues of a large matrix, this power of it is tried first. It loses digits of those below the next share.
const MOST_BY_POWER: usize = 4;
const POWER: usize = 3;
const LEAST_BY_POWER: f64 = 0.2;

/// Returns the least and the greatest value that each of the `wanted` largest moduli can have, as shares of the Perron root, which
/// comes first. There are fewer if the matrix is smaller.
pub(super) fn moduli<F: Floating>(
    round: Round,
    right: &Perron<F>,
    left: &Perron<F>,
    wanted: usize,
) -> Result<Vec<(f64, f64)>> {
    let (root, spread) = (right.most, right.spread());
    round.context.require((round.states * 4 * size_of::<F>()) as f64, "the search for the eigenvalues")?;
    let (mut scale, mut own) = (right.vector.clone(), left.vector.clone());
    round.update(&mut own, (&scale, &scale), |left, right, _| left.sqrt().times(right.sqrt()));
    round.update(&mut scale, (&own, &own), |right, own, _| if own.is_zero() { own } else { right.over(own) });
    let largest = own.iter().fold(F::zeroed(), |most, &entry| if entry > most { entry } else { most });

    let mut search = ModulusSearch { matrix: round.matrix::<F>()?, scale: &scale, root, power: 1, wanted };
    let perron = |vector: &mut [f64]| round.update(vector, (&own, &own), |_, entry, _| entry.over(largest).to_f64());
    let mut found = Vec::new();
    for power in
        [POWER, 1].into_iter().filter(|&power| power == 1 || (round.states >= LARGE_FROM && wanted <= MOST_BY_POWER))
    {
        search.power = power;
        let in_rows = |modulus: f64| modulus.clamp(0.0, 1.0).powf((power as f64).recip());
        let bounds = |(modulus, error)| (in_rows(modulus - error), in_rows(modulus + error));
        found = search.run(&perron, spread.min(1.0))?.into_iter().map(bounds).collect();
        if found.iter().all(|&(least, _)| least > LEAST_BY_POWER) {
            break;
        }
    }
    Ok(found)
}

struct ModulusSearch<'a, F: Floating> {
    matrix: RoundMatrix<'a, F>,
    scale: &'a [F],
    root: F,
    /// The power of the matrix whose eigenvalues are sought.
    power: usize,
    wanted: usize,
}

impl<F: Floating> ModulusSearch<'_, F> {
    /// Returns each modulus with its error. `perron` writes the Perron vector, whose residual is `spread`.
    fn run(&mut self, perron: &dyn Fn(&mut [f64]), spread: f64) -> Result<Vec<(f64, f64)>> {
        let (round, is_large) = (self.matrix.round, self.scale.len() >= LARGE_FROM);
        let states = self.scale.iter().filter(|unit| !unit.is_zero()).count();
        let wanted = self.wanted.min(states);
        let ample = (2 * wanted + if is_large { 14 } else { 36 }).min(states);
        let room =
            ample.min(round.spare_vectors::<F>().saturating_sub(1 + size_of::<F>() / 4)).max(ample.min(wanted + 6));
        let (vectors, small_problem) = ((8 * room + 7 * size_of::<F>()) * round.states, 64 * room * room);
        round.context.require((vectors + small_problem) as f64, "the search for the eigenvalues")?;
        let work = round.total(|row| round.operator.work(row)) + (room * round.states + 20 * room * room) as f64;
        let most_products = self.matrix.products + (MOST_WORK / work).clamp(PRODUCTS.0, PRODUCTS.1) as usize;

        let mut basis = KrylovBasis::new(round, room);
        basis.start(perron)?;
        basis.lock(1.0);
        // `known` has the moduli that earlier starts found, and `locked` is the number of vectors that were kept for them.
        let (mut starts, mut known, mut locked) = (0, Vec::new(), 1);
        loop {
            if !basis.is_open && !basis.is_full() {
                basis.start(|vector| self.fill_at_random(vector, starts))?;
                starts += 1;
            }
            if basis.is_open && !basis.is_full() {
                basis.extend(|vector, image| {
                    self.matrix.scaled_image(vector, image, (self.scale, self.root, self.power))
                })?;
            }
            // Beside a large matrix, a small basis is cheap to solve after every step.
            let is_worth_solving = is_large && basis.len() > wanted.max(locked) && basis.len() <= 64;
            if !basis.is_full() && !is_worth_solving {
                continue;
            }
            let form = basis.schur(|value| value.norm());
            let residuals = basis.residuals(&form);
            let change = |index: usize| residuals[index] + basis.neglected + form.neglected + spread + ROUNDING;
            let found =
                || (0..wanted).map(|index| (form.value(index).norm(), form.error(index, change(index)))).collect_vec();
            let is_checked = known.is_empty() || residuals[locked.min(form.len() - 1)] < LOOSE_RESIDUAL;
            if form.len() == states {
                return Ok(found());
            }
            if self.matrix.products > most_products {
                // A copy may still be missing, so any modulus could be as large as the second.
                let mut found = found();
                let second = found.get(1).map_or(1.0, |(modulus, error)| modulus + error);
                found.iter_mut().skip(2).for_each(|(modulus, error)| *error = error.max(second - *modulus));
                return Ok(found);
            }
            if residuals[wanted - 1] < RESIDUAL * self.power as f64 && is_checked {
                let found = found();
                let is_same = |(new, old): (&(f64, f64), &(f64, f64))| (new.0 - old.0).abs() <= new.1 + old.1;
                // A missing copy of the last value would change nothing.
                let has_one_value = found[1..].iter().zip(found.last().into_iter().cycle()).all(is_same);
                if has_one_value || (!known.is_empty() && found.iter().zip(&known).all(is_same)) {
                    return Ok(found);
                }
                (known, locked) = (found, cut(&form, wanted, wanted + 1));
                basis.shrink(&form, locked);
                basis.is_open = false;
            } else if basis.is_full() {
                let least = wanted.max(locked) + 1;
                basis.shrink(&form, cut(&form, (2 * least + room) / 3, (least + 2 * room) / 3));
            }
        }
    }

    /// Writes the random vector of one start. It is the same on every run.
    fn fill_at_random(&self, vector: &mut [f64], start: u64) {
        self.matrix.round.threads.for_each_chunk(vector, CHUNK, &|number, chunk| {
            let mut random = ChaCha8Rng::seed_from_u64(start << 32 | number as u64);
            for (entry, unit) in chunk.iter_mut().zip(&self.scale[number * CHUNK..]) {
                *entry = if unit.is_zero() { 0.0 } else { f64::from(random.next_u32() as i32) };
            }
        });
    }
}

/// Returns a number of Schur vectors to keep, from `least` to about `most`, that parts no eigenvalue from its conjugate. It is
/// where those on the two sides are furthest from being conjugates.
fn cut(form: &SchurForm, least: usize, most: usize) -> usize {
    let distance = |kept: usize| {
        let pairs = (0..kept).cartesian_product(kept..form.len());
        pairs.map(|(inner, outer)| (form.value(inner).conj() - form.value(outer)).norm()).fold(f64::INFINITY, f64::min)
    };
    let most = most.max(least + 1).min(form.len() - 1);
    (least.min(most)..=most)
        .rev()
        .max_by(|&a, &b| distance(a).min(1e-6).total_cmp(&distance(b).min(1e-6)))
        .unwrap_or(most)
}
