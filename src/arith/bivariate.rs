//! Polynomials with rational coefficients in the two variables of the OEIS, m and n.

use std::collections::BTreeMap;
use std::ops::{Add, Mul};

use dashu_int::IBig;
use dashu_ratio::RBig;
use itertools::{Itertools, iproduct};

/// The numbers of the variables.
pub(crate) const M: usize = 0;
pub(crate) const N: usize = 1;

/// It holds the coefficients that are not 0, by the exponents of m and n.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Bivariate(BTreeMap<[usize; 2], RBig>);

impl Bivariate {
    pub(crate) fn constant(value: impl Into<RBig>) -> Self {
        Self::of_terms([([0, 0], value.into())])
    }

    pub(crate) fn variable(variable: usize) -> Self {
        Self::of_terms([([M, N].map(|own| usize::from(own == variable)), RBig::ONE)])
    }

    fn of_terms(terms: impl IntoIterator<Item = ([usize; 2], RBig)>) -> Self {
        let mut sums = BTreeMap::<_, RBig>::new();
        terms.into_iter().for_each(|(exponents, value)| *sums.entry(exponents).or_default() += value);
        sums.retain(|_, sum| !sum.is_zero());
        Self(sums)
    }

    /// Yields the exponents and the coefficient of each term.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&[usize; 2], &RBig)> {
        self.0.iter()
    }

    pub(crate) fn coefficient(&self, exponents: [usize; 2]) -> RBig {
        self.0.get(&exponents).cloned().unwrap_or_default()
    }

    pub(crate) fn degree(&self, variable: usize) -> usize {
        self.0.keys().map(|exponents| exponents[variable]).max().unwrap_or(0)
    }

    pub(crate) fn to_constant(&self) -> Option<RBig> {
        (self.degree(M) + self.degree(N) == 0).then(|| self.coefficient([0, 0]))
    }

    pub(crate) fn at(&self, [m, n]: &[IBig; 2]) -> RBig {
        self.0
            .iter()
            .fold(RBig::ZERO, |sum, (exponents, value)| sum + value * (m.pow(exponents[M]) * n.pow(exponents[N])))
    }

    /// Returns the polynomial of at most these degrees that has the given values on the grid of integers from `first` on.
    ///
    /// It is Newton's formula: the differences at the first point are the coefficients of products of binomials.
    pub(crate) fn through<E>(
        first: &IBig,
        degrees: [usize; 2],
        mut value: impl FnMut(&[IBig; 2]) -> Result<RBig, E>,
    ) -> Result<Self, E> {
        let along = |variable: usize, mut differences: Vec<Self>| {
            let (mut sum, mut binomial, minus) = (Self::default(), Self::constant(1), Self::constant(-1));
            for order in 0..differences.len() {
                sum = &sum + &(&differences[0] * &binomial);
                differences = differences.iter().tuple_windows().map(|(own, next)| next + &(own * &minus)).collect();
                let factor = &Self::variable(variable) + &Self::constant(-(first + order));
                binomial = &(&binomial * &factor) * &Self::constant(RBig::from_parts(IBig::ONE, (order + 1).into()));
            }
            sum
        };
        let mut row = |m: usize| {
            let values = (0..=degrees[N]).map(|n| value(&[first + m, first + n]).map(Self::constant));
            values.try_collect().map(|values| along(N, values))
        };
        (0..=degrees[M]).map(&mut row).try_collect().map(|rows| along(M, rows))
    }
}

impl Add for &Bivariate {
    type Output = Bivariate;

    fn add(self, other: Self) -> Bivariate {
        Bivariate::of_terms(self.0.clone().into_iter().chain(other.0.clone()))
    }
}

impl Mul for &Bivariate {
    type Output = Bivariate;

    fn mul(self, other: Self) -> Bivariate {
        Bivariate::of_terms(
            iproduct!(&self.0, &other.0).map(|((a, own), (b, value))| ([a[M] + b[M], a[N] + b[N]], own * value)),
        )
    }
}
