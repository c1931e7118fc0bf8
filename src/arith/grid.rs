//! A polynomial in several variables, recovered from its values modulo a prime.

use dashu_int::{IBig, ops::RemEuclid};
use num_modular::{ModularCoreOps, ModularPow};

/// `value` to any whole power, modulo a prime that does not divide it.
pub(crate) fn power(value: u64, exponent: &IBig, prime: u64) -> u64 {
    let exponent = u64::try_from(exponent.rem_euclid(IBig::from(prime - 1))).expect("it is below the prime");
    value.powm(exponent, &prime)
}

/// The box that holds a polynomial's exponents. Each variable stands for a power of one unknown, so chosen that
/// no two places in the box meet (Kronecker substitution). The unknown takes the values 1, 2, 3 and so on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Grid {
    /// For each variable: its least exponent, how many it has, and its power of the unknown.
    sides: Vec<(i64, usize, usize)>,
    points: usize,
}

impl Grid {
    /// Interpolation takes the square of this in time.
    pub(crate) const MOST_POINTS: usize = 1 << 16;

    /// From the least and the greatest exponent of each variable. `None` if that is no point, or too many.
    pub(crate) fn new(ranges: &[(i64, i64)]) -> Option<Self> {
        let (mut sides, mut points) = (Vec::new(), 1usize);
        for &(least, most) in ranges.iter().rev() {
            let size = usize::try_from(most.checked_sub(least)?).ok()?.checked_add(1)?;
            sides.insert(0, (least, size, points));
            points = points.checked_mul(size).filter(|&points| points <= Self::MOST_POINTS)?;
        }
        Some(Self { sides, points })
    }

    pub(crate) fn points(&self) -> usize {
        self.points
    }

    /// The value of each variable at a point, counted from 0.
    pub(crate) fn variables(&self, point: usize, prime: u64) -> impl Iterator<Item = u64> {
        self.sides.iter().map(move |&(.., stride)| (point as u64 + 1).powm(stride as u64, &prime))
    }

    /// The exponents that a coefficient belongs to. They ascend with `place`, the first variable's most slowly.
    pub(crate) fn exponents(&self, place: usize) -> Vec<i64> {
        self.sides.iter().map(|&(least, size, stride)| least + (place / stride % size) as i64).collect()
    }

    /// The coefficients, from the values at the first points, which must be fewer than the prime.
    /// Each value beyond [`Self::points`] gives one more coefficient, which is 0 if the values agree.
    pub(crate) fn interpolate(&self, values: &[u64], prime: u64) -> Vec<u64> {
        let lowest: IBig = self.sides.iter().map(|&(least, _, stride)| IBig::from(least) * stride).sum();
        let mut terms: Vec<u64> =
            (1..).zip(values).map(|(at, value)| value.mulm(power(at, &-&lowest, prime), &prime)).collect();
        // Newton's divided differences. The points are a unit apart, so each order has one divisor.
        for order in 1..terms.len() {
            let inverse = power(order as u64, &IBig::NEG_ONE, prime);
            for at in (order..terms.len()).rev() {
                terms[at] = terms[at].subm(terms[at - 1], &prime).mulm(inverse, &prime);
            }
        }
        // Horner's rule multiplies Newton's form out, in place.
        for point in (1..terms.len()).rev() {
            for at in point..terms.len() {
                terms[at - 1] = terms[at - 1].subm(terms[at].mulm(point as u64, &prime), &prime);
            }
        }
        terms
    }
}
