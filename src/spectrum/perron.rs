//! Bounds the Perron root of a round, and finds its eigenvector.
//!
//! For any positive vector, the root lies between the least and the greatest factor by which the matrix multiplies an entry
//! (Collatz, "Einschließungssatz für die charakteristischen Zahlen von Matrizen", 1942; Wielandt, "Unzerlegbare, nicht
//! negative Matrizen", 1950). So the bounds hold however the vector was found. It is improved by cycles of Arnoldi's method.
//! Each works in units of the vector so far, so that small entries become as accurate as large ones.

use super::floating::Floating;
use super::krylov::KrylovBasis;
use super::round::{MOST_RANGE_TWOS, Round, RoundMatrix, out_of_range};
use crate::error::Result;

/// The search ends after about this many additions. But it may take so many products with the matrix at least, and at most.
const MOST_WORK: f64 = (1u64 << 35) as f64;
const PRODUCTS: (f64, f64) = (600.0, 4e6);

/// It ends sooner once the logarithms of the bounds, for one row of the board, are this close.
pub(super) const CLOSE: f64 = 1e-13;

/// In a reducible matrix the bounds may never meet, so the search ends after so many cycles in a row that gain little.
const REDUCIBLE_PATIENCE: usize = 24;

/// So many plain steps come first. They give the small entries their orders of magnitude.
const FIRST_STEPS: usize = 3;

/// They go on for as long as each brings the bounds closer by this factor.
const QUICK_GAIN: f64 = 100.0;

/// A cycle ends at this residual, and shrinks no entry by more than the next factor.
const RESIDUAL: f64 = 2e-15;
const LEAST_SHARE: f64 = 1e-8;

/// A cycle is watched at every step once its residual is below this, since it would go on to follow mere rounding.
const NEAR_RESIDUAL: f64 = 1e-4;

/// An eigenvalue with a smaller part in the first residual was found in rounding alone, and says nothing about the vector.
const LEAST_PART: f64 = 1e-14;

/// Vectors of so many states do not stay in the cache. Keeping them orthogonal then costs more than the matrix, so a step of a
/// Krylov method applies a power of that.
pub(super) const LARGE_FROM: usize = 1 << 15;
const LARGE_POWER: usize = 3;

/// The most vectors in a cycle, for a small matrix and for a large one.
const CYCLE_VECTORS: [usize; 2] = [32, 14];

/// Bounds on the natural logarithm of a growth factor per row; minus infinity if the counts end.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Radius {
    pub(crate) least: f64,
    pub(crate) most: f64,
}

impl Radius {
    pub(crate) const NONE: Self = Self { least: f64::NEG_INFINITY, most: f64::NEG_INFINITY };

    pub(crate) fn max(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.max(other.most) }
    }

    /// Whether the bounds agree to about 12 digits, or as closely as so large a logarithm can.
    pub(crate) fn has_converged(self) -> bool {
        self.most == self.least || self.most - self.least < 2e-12 + 4.0 * f64::EPSILON * self.most.abs()
    }
}

/// What the search has found.
pub(super) struct Perron<F> {
    /// It is 0 at the states that are not used, and at those that only a few rounds lead to.
    pub(super) vector: Vec<F>,
    /// The root of the matrix lies between these.
    pub(super) least: F,
    pub(super) most: F,
    /// The least distance of another eigenvalue that was seen, as a share of the root.
    pub(super) gap: f64,
}

/// The extremes of one plain step.
#[derive(Clone, Copy)]
struct StepRange<F> {
    /// The factors by which entries grew, leaving out those that became 0.
    factors: [F; 2],
    /// The new entries that are not 0.
    entries: [F; 2],
}

fn hull<F: Floating>([least, most]: [F; 2], [low, high]: [F; 2]) -> [F; 2] {
    [if low < least { low } else { least }, if high > most { high } else { most }]
}

/// Compares an image with the entries of a vector that are not 0. Returns `None` if it is 0 at all of them.
fn step_range<F: Floating>(round: &Round, vector: &[F], image: &[F]) -> Result<Option<StepRange<F>>> {
    let join = |a: StepRange<F>, b: StepRange<F>| StepRange {
        factors: hull(a.factors, b.factors),
        entries: hull(a.entries, b.entries),
    };
    let ranges = round.map_chunks(|chunk| {
        let pairs =
            vector[chunk.clone()].iter().zip(&image[chunk]).filter(|(old, new)| !old.is_zero() && !new.is_zero());
        // Anything that is not a number counts as an overflow.
        let checked = |new: F| if F::IS_NARROW && new.to_f64().is_nan() { F::of_double(f64::INFINITY) } else { new };
        pairs.map(|(&old, &new)| StepRange { factors: [new.over(old); 2], entries: [checked(new); 2] }).reduce(join)
    });
    let range = ranges.into_iter().flatten().reduce(join);
    let is_too_wide = |StepRange { entries: [least, most], factors }: StepRange<F>| {
        let is_narrow_enough = least.over(most).to_f64() > 0.5f64.powi(MOST_RANGE_TWOS);
        !is_narrow_enough || factors[1].to_f64().is_infinite()
    };
    if F::IS_NARROW && range.is_some_and(is_too_wide) { Err(out_of_range()) } else { Ok(range) }
}

impl<F: Floating> Perron<F> {
    /// Searches until the bounds meet, or the upper one `is_beaten`. Returns `None` if the root is 0.
    pub(super) fn find(round: Round, is_beaten: &dyn Fn(F) -> bool) -> Result<Option<Self>> {
        let start = |state: usize| F::of_double(round.is_used.is_none_or(|is_used| is_used[state]).into());
        let patience = if round.may_be_reducible { REDUCIBLE_PATIENCE } else { usize::MAX };
        Self::find_from((0..round.states).map(start).collect(), round, is_beaten, patience)
    }

    /// Searches from a given vector. It also ends after `patience` cycles in a row that gain little.
    pub(super) fn find_from(
        vector: Vec<F>,
        round: Round,
        is_beaten: &dyn Fn(F) -> bool,
        patience: usize,
    ) -> Result<Option<Self>> {
        let (mut matrix, is_large) = (round.matrix::<F>()?, round.states >= LARGE_FROM);
        let mut search = Self { vector, least: F::zeroed(), most: F::zeroed(), gap: 1.0 };
        let room =
            CYCLE_VECTORS[usize::from(is_large)].min(round.spare_vectors::<F>().saturating_sub(1 + size_of::<F>() / 8));
        let mut basis = KrylovBasis::new(round, room.min(round.states));
        let most_products =
            (MOST_WORK / round.total(|row| round.operator.work(row) + 200.0)).clamp(PRODUCTS.0, PRODUCTS.1);

        // Where cycles gain little, ever more plain steps come between them. Those are damped, in case the matrix is cyclic.
        let (mut steps, mut earlier_spread, mut idle_cycles) = (FIRST_STEPS, f64::INFINITY, 0);
        for cycle in 0.. {
            for step in 0.. {
                let (is_damped, before) = (cycle > 0 && step + 1 < steps && step > 0, search.spread());
                if !search.step(&mut matrix, is_damped, cycle > 0 && step == 0)? {
                    return Ok(None);
                }
                if search.spread() < CLOSE * round.rows
                    || is_beaten(search.most)
                    || matrix.products as f64 > most_products
                {
                    return Ok(Some(search));
                }
                if step + 1 >= steps && search.spread() * QUICK_GAIN >= before {
                    break;
                }
            }
            let has_gained = search.spread() < earlier_spread / 2.0;
            idle_cycles = if has_gained { 0 } else { idle_cycles + 1 };
            if idle_cycles > patience {
                return Ok(Some(search));
            }
            (steps, earlier_spread) = (if has_gained { 1 } else { (2 * steps).clamp(4, 256) }, search.spread());
            if room >= 2 {
                // A power cannot tell apart the eigenvalues of a cycle of its own length, so not every cycle takes one.
                search.cycle(&mut matrix, &mut basis, if is_large && cycle % 3 < 2 { LARGE_POWER } else { 1 })?;
            }
        }
        unreachable!("the products run out")
    }

    /// Returns the left vector of a matrix that is symmetric but for the units of its states, as that of a strip is which
    /// looks the same from either end. Those units are the ratios of a row and a column of any power of it. Returns `None`
    /// if that does not give the vector at once. `self` must be the right vector.
    pub(super) fn mirrored(&self, round: Round, backward: Round) -> Result<Option<Self>> {
        let seed = (0..round.states).reduce(|a, b| if self.vector[b] > self.vector[a] { b } else { a }).unwrap_or(0);
        let mut guess = self.vector.clone();
        for (round, divides) in [(round, true), (backward, false)] {
            let mut matrix = round.matrix::<F>()?;
            matrix.vector().fill(F::zeroed());
            matrix.vector()[seed] = F::of_double(1.0);
            matrix.step()?;
            let image = matrix.step()?;
            let apply = |entry: F, unit: F, _| match unit {
                _ if unit.is_zero() => unit,
                _ if divides => entry.over(unit),
                _ => entry.times(unit),
            };
            round.update(&mut guess, (image, image), apply);
        }
        let is_usable = |(new, old): (&F, &F)| {
            new.is_zero() == old.is_zero() && (!F::IS_NARROW || new.is_zero() || new.to_f64().is_normal())
        };
        if !guess.iter().zip(&self.vector).all(is_usable) {
            return Ok(None);
        }
        let mut left = Self { vector: guess, least: F::zeroed(), most: F::zeroed(), gap: self.gap };
        let is_alive = left.step(&mut backward.matrix::<F>()?, false, false)?;
        Ok((is_alive && left.spread() < 2.0 * CLOSE * round.rows).then_some(left))
    }

    /// Returns the logarithm of the ratio of the bounds.
    pub(super) fn spread(&self) -> f64 {
        if self.least.is_zero() { f64::INFINITY } else { self.most.over(self.least).to_real().ln().max(0.0) }
    }

    /// Applies the matrix once, and narrows the bounds. Returns `false` if the vector has become 0.
    fn step(&mut self, matrix: &mut RoundMatrix<F>, is_damped: bool, follows_cycle: bool) -> Result<bool> {
        let (round, image) = (matrix.round, matrix.image(&self.vector)?);
        let Some(StepRange { factors: [least, most], entries }) = step_range(&round, &self.vector, image)? else {
            return Ok(false);
        };
        // The lower bound needs every entry to grow.
        let has_lost = self.vector.iter().zip(image).any(|(old, new)| !old.is_zero() && new.is_zero());
        self.most = if self.most.is_zero() || most < self.most { most } else { self.most };
        self.least = if !has_lost && least > self.least { least } else { self.least };

        let is_leading = |(old, new): (&F, &F)| !old.is_zero() && new.over(*old).over(most).to_f64() > 1.0 - 1e-9;
        let is_split = follows_cycle && round.may_be_reducible && self.spread() > 1e-9;
        let leading: Option<Vec<bool>> = is_split.then(|| self.vector.iter().zip(image).map(is_leading).collect());
        let next = |old: F, new: F, _| match new.over(entries[1]) {
            _ if old.is_zero() => old,
            new if is_damped => new.times(old).sqrt(),
            new => new,
        };
        round.update(&mut self.vector, (image, image), next);
        leading.map_or(Ok(()), |leading| self.bound_by_part(matrix, &leading))?;
        Ok(true)
    }

    /// Raises the lower bound by the root of some states alone. In a reducible matrix the others may grow more slowly for ever.
    fn bound_by_part(&mut self, matrix: &mut RoundMatrix<F>, is_in_part: &[bool]) -> Result<()> {
        let round = matrix.round;
        round.update(
            matrix.vector(),
            (&self.vector, is_in_part),
            |_, entry, is_in| if is_in { entry } else { F::zeroed() },
        );
        let pairs = self
            .vector
            .iter()
            .zip(matrix.step()?)
            .zip(is_in_part)
            .filter(|&((old, _), &is_in)| is_in && !old.is_zero());
        if let Some([least, _]) = pairs.map(|((&old, new), _)| [new.over(old); 2]).reduce(hull) {
            self.least = hull([self.least; 2], [least; 2])[1];
        }
        Ok(())
    }

    /// Improves the vector by Arnoldi's method on a power of the matrix, unless that finds nothing better.
    fn cycle(&mut self, matrix: &mut RoundMatrix<F>, basis: &mut KrylovBasis, power: usize) -> Result<()> {
        let round = matrix.round;
        basis.clear();
        basis.start(|ones| round.update(ones, (&self.vector, &self.vector), |_, unit, _| (!unit.is_zero()).into()))?;
        let (mut first_residual, mut last_residual) = (None, 0.0);
        let (form, residual) = loop {
            basis.extend(|vector, image| matrix.scaled_image(vector, image, (&self.vector, self.most, power)))?;
            let is_over = basis.is_full() || !basis.is_open;
            if !is_over && round.states < LARGE_FROM && basis.len() % 4 != 1 && last_residual > NEAR_RESIDUAL {
                continue;
            }
            let form = basis.schur(|value| value.re);
            let residual = basis.residuals(&form)[0] / form.value(0).norm();
            first_residual.get_or_insert(residual);
            last_residual = residual;
            if is_over || residual < RESIDUAL {
                break (form, residual);
            }
        };
        if !first_residual.is_some_and(|first| residual < first / 2.0) {
            return Ok(());
        }
        let distance = |other: usize| (form.value(other) / form.value(0) - 1.0).norm();
        let seen = (1..form.len()).filter(|&other| distance(other) * form.vectors[[0, other]].norm() > LEAST_PART);
        self.gap = seen.map(|other| distance(other) / power as f64).fold(self.gap, f64::min);
        let shares = basis.take_first(&form);
        let largest = shares.iter().fold(0.0, |largest: f64, share| share.abs().max(largest));
        let corrected = |unit: F, share: f64, _| unit.times(F::of_double((share.abs() / largest).max(LEAST_SHARE)));
        round.update(&mut self.vector, (shares, shares), corrected);
        Ok(())
    }
}
