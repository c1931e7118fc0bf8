//! This module finds the count of a few pieces as a polynomial in the sides of the board.
//!
//! The strategy `polynomial` proves its degree, and sizes from which it holds. It is interpolated from counts past those. Then
//! smaller and smaller boards are counted, until one differs from it.

use std::fmt;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::{Itertools, iproduct};

use super::counting::Counter;
use super::formula::{Coefficient, lcm, sum_in_words};
use super::query::{Query, Question, Side};
use crate::arith::Count;
use crate::arith::bivariate::{Bivariate, M, N};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Board;
use crate::plan::PolynomialBounds;

/// The greatest degree in one variable.
const MOST_DEGREE: u64 = 1000;

/// For each axis, the side as a polynomial in m and n, or `None` if it is the board's own.
pub(crate) type GrowingSides = [Option<Bivariate>; 3];

/// One term of a [`Polynomial`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Monomial {
    /// The exponent of m.
    pub m: usize,
    /// The exponent of n.
    pub n: usize,
    /// It is not 0.
    pub coefficient: Coefficient,
}

/// A count as a polynomial in `n`, or in `m` and `n`, proved. It prints over a common denominator, as `(n^4 - n^2)/2`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Polynomial {
    /// They descend in degree.
    pub monomials: Vec<Monomial>,
    /// Whether it is known to fail below [`holds_from`](Self::holds_from). If not, the next smaller board was too large to count.
    pub sharp: bool,
    holds_from: usize,
}

impl Polynomial {
    /// The least size such that it gives the count wherever its variables are at least that.
    pub fn holds_from(&self) -> usize {
        self.holds_from
    }
}

impl fmt::Display for Polynomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let common =
            self.monomials.iter().fold(UBig::ONE, |common, term| lcm(common, term.coefficient.0.denominator().clone()));
        let whole = self.monomials.iter().map(|term| Coefficient(&term.coefficient.0 * &common)).collect_vec();
        let sum = sum_in_words(&whole, |at| {
            let powers =
                [("m", self.monomials[at].m), ("n", self.monomials[at].n)].into_iter().filter(|power| power.1 > 0);
            let product = powers
                .map(|(name, power)| if power == 1 { name.to_owned() } else { format!("{name}^{power}") })
                .join("*");
            (!product.is_empty()).then_some(product)
        });
        if common.is_one() { f.write_str(&sum) } else { write!(f, "({sum})/{common}") }
    }
}

impl Counter {
    /// The count as a polynomial, where the side `n` is n and the side `m`, if there is one, is m. Their sizes in `board` play no
    /// part.
    ///
    /// The query must fix a grade to which each piece adds at least 1. The rule must be local, allow the empty board, and be the
    /// same everywhere but at the borders.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query, Side};
    ///
    /// let knights = Counter::new(CellRule::new(2).forbid("1../..1", Orient::All).into());
    /// let pairs = knights.polynomial(&Board::none(), None, Side::Both, &Query::new().grade(2))?;
    /// assert_eq!((pairs.to_string().as_str(), pairs.holds_from()), ("(n^4 - 9*n^2 + 24*n - 16)/2", 1));
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn polynomial(&self, board: &Board, m: Option<Side>, n: Side, query: &Query) -> Result<Polynomial> {
        let mut sides = GrowingSides::default();
        for (side, variable) in m.map(|m| (m, M)).into_iter().chain([(n, N)]) {
            if side.axes().iter().any(|&axis| sides[axis].replace(Bivariate::variable(variable)).is_some()) {
                return Err(Error::bad_input("a side cannot be both m and n: give each variable sides of its own"));
            }
        }
        self.polynomial_in(board, &sides, query)
    }

    /// Does what [`Self::polynomial`] does, for sides that are polynomials themselves, each in one variable.
    pub(crate) fn polynomial_in(&self, board: &Board, sides: &GrowingSides, query: &Query) -> Result<Polynomial> {
        query.expect_formula()?;
        board.expect_any_size()?;
        if query.fixed.is_empty() {
            return Err(Error::bad_input(
                "as several sides grow, only the count of a few pieces has a formula: add -k, or write the board like 4xN",
            ));
        }
        let mut settings = self.settings.clone().starting_job();
        settings.checkpoint = None;
        let family = Family { counter: self.clone().with_settings(settings), board, sides };
        let PolynomialBounds { degree, thresholds } = family.bounds(query)?;
        let degree_in =
            |variable| degree.saturating_mul(sides.iter().flatten().map(|side| side.degree(variable) as u64).sum());
        if degree_in(M).max(degree_in(N)) > MOST_DEGREE {
            return Err(Error::too_large(format!(
                "a polynomial may have a degree of at most {MOST_DEGREE}: try a smaller grade"
            )));
        }
        let (degrees, proved) = ([M, N].map(|variable| degree_in(variable) as usize), family.first_past(thresholds)?);

        let by_clusters = query.clone().strategy("polynomial");
        let found = Bivariate::through(&proved.into(), degrees, |point| {
            family.count(point, &by_clusters)?.ok_or_else(|| Error::failed("a side is negative past its threshold"))
        })?;
        let (mut holds_from, mut sharp) = (proved, true);
        while holds_from > 0 {
            match family.holds_at(holds_from - 1, proved + degrees[M].max(degrees[N]), &found, query) {
                Ok(true) => holds_from -= 1,
                Ok(false) => break,
                Err(error) if error.kind() == ErrorKind::TooLarge => {
                    self.settings.note(&format!("the polynomial may hold below {holds_from} too, but there {error}"));
                    sharp = false;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        let monomials =
            found.terms().map(|(&[m, n], value)| Monomial { m, n, coefficient: Coefficient(value.clone()) });
        let monomials = monomials.sorted_by_key(|term| (term.m + term.n, term.m)).rev().collect();
        Ok(Polynomial { monomials, holds_from, sharp })
    }
}

/// The boards of all values of the variables.
struct Family<'a> {
    counter: Counter,
    board: &'a Board,
    sides: &'a GrowingSides,
}

impl Family<'_> {
    fn growing(&self) -> impl Iterator<Item = (usize, &Bivariate)> {
        self.sides.iter().enumerate().filter_map(|(axis, side)| Some((axis, side.as_ref()?)))
    }

    fn bounds(&self, query: &Query) -> Result<PolynomialBounds> {
        let mut board = self.board.clone();
        self.growing().for_each(|(axis, _)| board.set_side(axis, 1.into()));
        if board.symmetry.is_some() {
            return Err(Error::bad_input(
                "under a symmetry a count depends on the parity of a side, so it has no polynomial: use `sequence`",
            ));
        }
        let job = self.counter.job(&board, &query.goal(Question::Count, &self.counter.rule)?.0, query)?;
        PolynomialBounds::of(&job, self.sides.each_ref().map(Option::is_some))
            .map_err(|error| if error.is_decline() { error.within("no polynomial is proved") } else { error })
    }

    /// Returns a value from which each side is proved to be at least its threshold: none of its differences is negative there.
    fn first_past(&self, thresholds: [u64; 3]) -> Result<usize> {
        let is_past = |first: usize| {
            self.growing().all(|(axis, side)| {
                let values =
                    (0..=side.degree(M) + side.degree(N)).map(|step| side.at(&[first + step; 2].map(IBig::from)));
                let values = values.map(|value| value - RBig::from(thresholds[axis])).collect_vec();
                let next = |values: &Vec<RBig>| {
                    Some(values.iter().tuple_windows().map(|(own, next)| next - own).collect_vec())
                };
                std::iter::successors(Some(values), next)
                    .map_while(|values| values.first().cloned())
                    .all(|value| value >= RBig::ZERO)
            })
        };
        if self.growing().any(|(_, side)| side.degree(M) > 0 && side.degree(N) > 0) {
            return Err(Error::bad_input("a side of a formula has only one variable: write the board like MxN"));
        }
        let (mut low, mut high) = (0, usize::MAX / 2);
        if !is_past(high) {
            return Err(Error::bad_input(
                "each side of a formula that varies must grow: write the board like NxN or 2Nx(N+1)",
            ));
        }
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if is_past(middle) { (low, middle) } else { (middle + 1, high) };
        }
        Ok(low)
    }

    /// Returns `None` where a side is negative.
    fn count(&self, point: &[IBig; 2], query: &Query) -> Result<Option<RBig>> {
        let mut board = self.board.clone();
        for (axis, side) in self.growing() {
            let size = side.at(point);
            if !size.is_int() {
                return Err(Error::bad_input(
                    "a side of a formula must be whole for every N: write N as a multiple, as in 2NxN",
                ));
            }
            let Ok(size) = UBig::try_from(size.numerator().clone()) else { return Ok(None) };
            board.set_side(axis, Count(size));
        }
        Ok(self.counter.weighted_count(&board, query)?.to_ratio())
    }

    /// Whether the polynomial gives each count where one variable is `size` and the other no less. Past the thresholds those
    /// counts are a polynomial too, so they are compared up to `last`. The longest are first, since they differ most often.
    fn holds_at(&self, size: usize, last: usize, polynomial: &Bivariate, query: &Query) -> Result<bool> {
        let has = |variable| self.growing().any(|(_, side)| side.degree(variable) > 0);
        let others = size..=if has(M) && has(N) { last } else { size };
        let points = iproduct!(others.rev(), [false, true])
            .map(|(other, is_m)| if is_m { [other, size] } else { [size, other] });
        for point in points.dedup().map(|point| point.map(IBig::from)) {
            match self.count(&point, query) {
                Ok(count) if count == Some(polynomial.at(&point)) => {}
                // A rule may well be in error at a size that it was not written for.
                Err(error) if error.kind() != ErrorKind::BadInput => return Err(error),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}
