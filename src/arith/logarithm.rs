//! Logarithms and exponentials of power series in several variables, of which the first few are cut off.
//!
//! Let D multiply each term by its degree in those. Then F = log Z is the solution of DZ = Z DF, which gives each term of either
//! series from those of lower degree (Knuth, "Seminumerical Algorithms", section 4.7). It is DF that is held, since that has
//! integer coefficients if Z has.

use std::collections::BTreeMap;

use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::error::{Error, Result};

/// The coefficients that are not 0, by the exponents of the variables.
pub(crate) type PowerSeries = BTreeMap<Vec<i64>, RBig>;

/// The logarithm of a series, with each term times its degree. Products of series are sums of these.
#[derive(Debug, Clone, Default)]
pub(crate) struct Logarithm(PowerSeries);

impl Logarithm {
    /// `bounds` has the greatest exponent of each variable that is cut off. Those exponents must not be negative. It returns
    /// `None` unless the only term of degree 0 is the number 1.
    ///
    /// `proceed` is called for each term, which takes a product with each term of the series.
    pub(crate) fn of(series: &PowerSeries, bounds: &[i64], proceed: &dyn Fn() -> Result<()>) -> Result<Option<Self>> {
        let (constant, rest): (PowerSeries, PowerSeries) =
            series.clone().into_iter().partition(|(exponents, _)| degree(exponents, bounds) == 0);
        let is_one =
            |(exponents, value): (&Vec<i64>, &RBig)| value.is_one() && exponents.iter().all(|&exponent| exponent == 0);
        if constant.len() != 1 || !constant.iter().all(is_one) {
            return Ok(None);
        }
        let derived =
            rest.iter().map(|(exponents, value)| (exponents.clone(), value * IBig::from(degree(exponents, bounds))));
        let negated = rest.iter().map(|(exponents, value)| (exponents.clone(), -value)).collect();
        solve(derived.collect(), &negated, bounds, |_, sum| sum, proceed).map(|terms| Some(Self(terms)))
    }

    pub(crate) fn add_multiple(&mut self, other: &Self, factor: &IBig) {
        for (exponents, value) in &other.0 {
            *self.0.entry(exponents.clone()).or_default() += value * factor;
        }
    }

    /// The inverse of [`Self::of`], for a series in so many variables.
    pub(crate) fn exp(
        &self,
        variables: usize,
        bounds: &[i64],
        proceed: &dyn Fn() -> Result<()>,
    ) -> Result<PowerSeries> {
        let one = PowerSeries::from([(vec![0; variables], RBig::ONE)]);
        solve(one, &self.0, bounds, |degree, sum| sum / IBig::from(degree.max(1)), proceed)
    }
}

fn degree(exponents: &[i64], bounds: &[i64]) -> i128 {
    exponents[..bounds.len()].iter().map(|&exponent| i128::from(exponent)).sum()
}

/// Returns the series S each of whose terms is what `finish` makes of its degree, and of that term of `start` + S `factor`.
/// The factor must have no term of degree 0.
fn solve(
    start: PowerSeries,
    factor: &PowerSeries,
    bounds: &[i64],
    finish: impl Fn(i128, RBig) -> RBig,
    proceed: &dyn Fn() -> Result<()>,
) -> Result<PowerSeries> {
    let mut pending: BTreeMap<_, _> =
        start.into_iter().map(|(exponents, sum)| ((degree(&exponents, bounds), exponents), sum)).collect();
    let mut solution = PowerSeries::new();
    while let Some(((own_degree, exponents), sum)) = pending.pop_first() {
        if sum.is_zero() {
            continue;
        }
        proceed()?;
        let value = finish(own_degree, sum);
        for (more, coefficient) in factor {
            if bounds.iter().zip(&exponents).zip(more).all(|((bound, own), more)| *more <= bound - own) {
                let sums = exponents.iter().zip(more).map(|(own, more)| own.checked_add(*more));
                let sums: Vec<i64> = sums
                    .collect::<Option<_>>()
                    .ok_or_else(|| Error::too_large("a grade overflows 64 bits: keep its terms smaller"))?;
                *pending.entry((degree(&sums, bounds), sums)).or_default() += &value * coefficient;
            }
        }
        solution.insert(exponents, value);
    }
    Ok(solution)
}

#[test]
fn a_multiple_of_a_logarithm_is_that_of_a_power() {
    let series =
        |terms: &[([i64; 2], i32)]| terms.iter().map(|(at, value)| (at.to_vec(), RBig::from(*value))).collect();
    let logarithm = |terms| Logarithm::of(&series(terms), &[2], &|| Ok(())).unwrap();
    // This is (1 + x/y + 2 x^2)^5, up to x^2.
    let mut fifth = Logarithm::default();
    fifth.add_multiple(&logarithm(&[([0, 0], 1), ([1, -1], 1), ([2, 0], 2)]).unwrap(), &5.into());
    assert_eq!(fifth.exp(2, &[2], &|| Ok(())), Ok(series(&[([0, 0], 1), ([1, -1], 5), ([2, -2], 10), ([2, 0], 10)])));
    assert!(logarithm(&[([0, 1], 1)]).is_none() && logarithm(&[([1, 0], 1)]).is_none());
}
