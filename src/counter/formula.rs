//! This module finds and proves the generating function of a sequence of boards.
//!
//! The counts are sums of entries of the powers of a transfer matrix, so the function is rational (Stanley,
//! "Enumerative Combinatorics", volume 1, 1986, section 4.7). If some recurrence of order d holds, the first 2d terms
//! decide the shortest one (Massey, "Shift-register synthesis and BCH decoding", 1969).

use std::fmt;

use dashu_int::ops::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::counting::Counter;
use super::periods::resized;
use super::query::{Query, Question, Side};
use crate::arith::{Count, Number, most_bits};
use crate::error::{Error, Result};
use crate::long::{Recurrent, WeightedRecurrent};
use crate::lower::Periodicity;
use crate::model::Board;
use crate::model::offset::only;
use crate::plan::{PolynomialBounds, recurrence_of};

/// The most lengths that may come before the rows repeat. Each of them is counted on its own.
const MOST_SHORT_TERMS: u64 = 1 << 14;

/// From this width on, the recurrence of a few pieces is not sought in the graph.
const WIDE_STRIP: u64 = 12;

/// An integer of any size and either sign, or under [weights](Query::weight) a fraction. It prints in decimal, as `a` or `a/b`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coefficient(pub(super) RBig);

impl Coefficient {
    /// Whether it is below 0.
    pub fn is_negative(&self) -> bool {
        self.0 < RBig::ZERO
    }

    /// The value, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        i64::try_from(self.0.numerator()).ok().filter(|_| self.0.is_int())
    }

    /// Its absolute value, times the [denominator](Self::denominator).
    pub fn magnitude(&self) -> Count {
        Count(self.0.numerator().unsigned_abs())
    }

    /// Its denominator in lowest terms, which is 1 for an integer.
    pub fn denominator(&self) -> Count {
        Count(self.0.denominator().clone())
    }
}

impl fmt::Display for Coefficient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// A generating function in lowest terms, proved. It prints as `(numerator)/(denominator)` in `x`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Formula {
    /// The numerator's coefficients, by ascending powers. There is at least one.
    pub numerator: Vec<Coefficient>,
    /// The denominator's coefficients, by ascending powers. The first is 1.
    pub denominator: Vec<Coefficient>,
}

impl Formula {
    /// The shortest recurrence: term n is the sum of coefficient i, from 1, times term n - i.
    pub fn recurrence(&self) -> Vec<Coefficient> {
        self.denominator.iter().skip(1).map(|coefficient| Coefficient(-&coefficient.0)).collect()
    }

    /// The least n from which [`recurrence`](Self::recurrence) gives every term, with no term before number 0.
    pub fn holds_from(&self) -> usize {
        let terms = self.numerator.iter().rposition(|coefficient| !coefficient.0.is_zero()).map_or(0, |last| last + 1);
        terms.max(self.denominator.len().saturating_sub(1))
    }

    /// Returns the recurrence as the OEIS writes it.
    pub(crate) fn recurrence_in_words(&self) -> String {
        let sum = sum_in_words(&self.recurrence(), |at| Some(format!("a(n-{})", at + 1)));
        format!("a(n) = {sum} for n >= {}", self.holds_from())
    }
}

/// Writes out a sum such as `1 - 2*x`, without its zeros. `factor` gives the text that multiplies the coefficient of
/// each index, if any.
pub(super) fn sum_in_words(coefficients: &[Coefficient], factor: impl Fn(usize) -> Option<String>) -> String {
    let mut text = String::new();
    for (at, coefficient) in coefficients.iter().enumerate().filter(|(_, coefficient)| !coefficient.0.is_zero()) {
        text += [[" + ", " - "], ["", "-"]][usize::from(text.is_empty())][usize::from(coefficient.is_negative())];
        let magnitude = if coefficient.is_negative() { -&coefficient.0 } else { coefficient.0.clone() };
        text += &match (magnitude, factor(at)) {
            (magnitude, None) => magnitude.to_string(),
            (magnitude, Some(factor)) if magnitude.is_one() => factor,
            (magnitude, Some(factor)) => format!("{magnitude}*{factor}"),
        };
    }
    if text.is_empty() { "0".to_owned() } else { text }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = |at| (at > 0).then(|| if at == 1 { "x".to_owned() } else { format!("x^{at}") });
        write!(f, "({})/({})", sum_in_words(&self.numerator, power), sum_in_words(&self.denominator, power))
    }
}

impl Query {
    /// Refuses what no formula can give.
    pub(super) fn expect_formula(&self) -> Result<()> {
        self.expect_no_classes()?;
        if self.modulus.is_some() {
            return Err(Error::bad_input("a formula is over the integers: drop the modulus"));
        }
        if self.is_decimal() {
            return Err(Error::bad_input("a formula is exact: write the weights as fractions, like 1/2"));
        }
        Ok(())
    }
}

impl Counter {
    /// The generating function of the counts for `side` = 0, 1, 2 and so on. The size of that side of `board` plays no part.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query, Side};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// let formula = counter.formula(&Board::new(1, 0), Side::Length, &Query::new())?;
    /// assert_eq!(formula.to_string(), "(1 + x)/(1 - x - x^2)");
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn formula(&self, board: &Board, side: Side, query: &Query) -> Result<Formula> {
        self.formula_of_every(board, side, (0, 1), query)
    }

    /// Does what [`Self::formula`] does, for the sizes from `first` on that are `step` apart.
    pub(crate) fn formula_of_every(
        &self,
        board: &Board,
        side: Side,
        (first, step): (usize, usize),
        query: &Query,
    ) -> Result<Formula> {
        query.expect_formula()?;
        let is_bare = self.growing(board, side)?.1.width().is_zero();
        // On a board with no cells only a condition on a total can see the length. Without one, all terms from the second on
        // are equal.
        let is_constant = is_bare
            && self
                .rule
                .cell_rule()
                .is_none_or(|rule| rule.sums.is_empty() && rule.tagged_components().next().is_none());
        let counter = self.starting_job();
        let (terms, stretch) = if is_constant {
            (counter.counts_at(board, side, query, &[u64::from(first > 0), 1, 1, 1])?, UBig::ONE)
        } else if let Some(order) = counter.polynomial_order(board, side, query)? {
            let sizes = (first as u64..).step_by(step).take(2 * order).collect_vec();
            (counter.counts_at(board, side, query, &sizes)?, UBig::ONE)
        } else {
            counter.deciding_terms(board, side, (first, step), query)?
        };
        // With x stretched, and times a common denominator, the series has integer coefficients.
        let powers = || std::iter::successors(Some(UBig::ONE), |power| Some(power * &stretch));
        let terms = terms.into_iter().zip(powers()).map(|(term, power)| term.product(&power.into())).collect_vec();
        let common = terms.iter().filter_map(Number::parts).fold(UBig::ONE, |common, (_, below)| lcm(common, below));
        let integers = terms.iter().filter_map(Number::parts).map(|(above, below)| above * (&common / below)).collect();
        let [mut numerator, denominator] = Recurrent::shortest(vec![integers], &counter.settings.context)?.fraction();
        numerator.resize(numerator.len().max(1), IBig::ZERO);
        let [numerator, denominator] = [(numerator, common), (denominator, UBig::ONE)].map(|(all, common)| {
            all.into_iter()
                .zip(powers())
                .map(|(above, power)| Coefficient(RBig::from_parts(above, power * &common)))
                .collect()
        });
        Ok(Formula { numerator, denominator })
    }

    /// Returns the order of a recurrence for a few pieces on a wide strip, if its counts are a polynomial from some length on.
    /// They are then quicker to find one by one.
    fn polynomial_order(&self, board: &Board, side: Side, query: &Query) -> Result<Option<usize>> {
        let (axis, (goal, _)) = (side.axes()[0], query.goal(Question::Count, &self.rule)?);
        let width = board.frontier_along(axis);
        if width < WIDE_STRIP.into() || !board.is_uniform() || board.symmetry.is_some() {
            return Ok(None);
        }
        let bounds = match PolynomialBounds::of(&self.job(&resized(board, side, &1.into()), &goal, query)?, only(axis))
        {
            Ok(bounds) if width >= bounds.degree.into() => bounds,
            _ => return Ok(None),
        };
        let long = resized(board, side, &(bounds.thresholds[axis] + 1).into());
        let obstacle = self.declines(Question::Count, &long, &query.clone().strategy("polynomial"))?;
        Ok(obstacle.is_none().then(|| (bounds.thresholds[axis] + bounds.degree + 1) as usize))
    }

    /// Returns the counts for some sizes of `side`, each from a sweep of its own.
    fn counts_at(&self, board: &Board, side: Side, query: &Query, sizes: &[u64]) -> Result<Vec<Number>> {
        sizes.iter().map(|&size| self.weighted_count(&resized(board, side, &size.into()), query)).collect()
    }

    /// Returns enough terms to decide the formula: twice the order of some recurrence that all terms obey. Also returns a
    /// number whose n-th power clears the denominator of term n, but for a constant.
    ///
    /// Past the short lengths, the terms of each residue class are annihilated by a polynomial in the shift by one period.
    /// So all terms are annihilated by the product of the distinct polynomials. Those that are `step` apart are read off powers
    /// of the same matrix, so their order is no greater.
    fn deciding_terms(
        &self,
        board: &Board,
        side: Side,
        (first, step): (usize, usize),
        query: &Query,
    ) -> Result<(Vec<Number>, UBig)> {
        let (Periodicity { period, shortest }, context) = (self.periodicity(board, side)?, &self.settings.context);
        if shortest > MOST_SHORT_TERMS {
            return Err(Error::too_large(format!(
                "the rows repeat only from a length of {shortest}, and the limit for a formula is {MOST_SHORT_TERMS}: compare the position with smaller numbers"
            )));
        }
        let mut classes = self.each_residue_class(board, side, query, |first, job| {
            let mut known = recurrence_of(&job, first)?;
            self.expect_powers_of_zero(&job, query)?;
            if period > 1 {
                known.integers.extend(2 * known.integers.order(), context)?;
                known.integers = Recurrent::shortest(known.integers.sequences, context)?;
            }
            Ok(known)
        })?;
        let distinct = classes.iter().unique_by(|class| (&class.integers.polynomial, &class.ratio));
        let each =
            2 * distinct.map(|class| class.integers.order()).sum::<usize>() + (shortest as usize).div_ceil(period);
        let deciding = shortest as usize + each * period;
        let each = each * step + (first + (step - 1) * shortest as usize).div_ceil(period);
        let stretch =
            classes.iter().filter_map(|class| class.ratio.parts()).fold(UBig::ONE, |all, (_, below)| lcm(all, below));
        let bits = classes.iter().map(|WeightedRecurrent { integers, ratio, .. }| {
            let known = &integers.sequences[0];
            most_bits(known) * each / known.len().max(1) + (ratio.bits() - 1) * each * period
        });
        context.require((each * period) as f64 * (64 + 4 * bits.max().unwrap_or(0)) as f64, "the formula")?;
        classes.iter_mut().try_for_each(|class| class.integers.extend(each, context))?;

        let mut terms = self.counts_at(board, side, query, &Vec::from_iter(0..shortest))?;
        for index in 0..each {
            context.report("sweeping", None)?;
            for WeightedRecurrent { integers, start, ratio } in &mut classes {
                terms.push(start.product(&std::mem::take(&mut integers.sequences[0][index]).into()));
                *start = start.product(ratio);
            }
        }
        Ok((terms.into_iter().skip(first).step_by(step).take(deciding).collect(), stretch.pow(step)))
    }
}

pub(super) fn lcm(a: UBig, b: UBig) -> UBig {
    let common = (&a).gcd(&b);
    a / common * b
}
