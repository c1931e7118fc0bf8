//! Sequences that are known by a linear recurrence and their first terms, and how to reach their far terms.

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::raise::Raise;
use crate::arith::{Berlekamp, Integers, LANES, Lift, Modulo, Scalars};
use crate::context::Context;
use crate::error::Result;

/// Sequences a for which every sum of `polynomial[i] a(n + i)` is 0.
#[derive(Debug, Clone)]
pub(crate) struct Recurrent<N> {
    /// It is monic, and its coefficients ascend.
    pub(crate) polynomial: Vec<N>,
    /// The first terms of each sequence: at least as many as the polynomial's degree.
    pub(crate) sequences: Vec<Vec<N>>,
}

impl<N: Clone + Default + PartialEq> Recurrent<N> {
    pub(crate) fn order(&self) -> usize {
        self.polynomial.len() - 1
    }

    /// Returns term `first` and each next one, for the sequences that are `wanted` of it.
    ///
    /// Term n is the combination of the first terms that x^n modulo the polynomial gives (Fiduccia, "An efficient
    /// formula for linear recurrences", 1985).
    pub(super) fn terms(
        &self,
        numbers: &impl Raise<N>,
        first: &UBig,
        wanted: &[Vec<usize>],
        context: &Context,
    ) -> Result<Vec<Vec<N>>> {
        // A factor x only delays the start, and is cheaper left out.
        let delay = self.polynomial[..self.order()].iter().take_while(|&number| *number == N::default()).count();
        let delay = usize::try_from(first).map_or(delay, |first| first.min(delay));
        let (modulus, order) = (&self.polynomial[delay..], self.order() - delay);
        let mut inverse = vec![numbers.one()];
        while inverse.len() < order {
            let sum = numbers.dot(inverse.iter().rev().zip(modulus[..order].iter().rev()));
            inverse.push(numbers.minus(&N::default(), &sum));
        }
        // The quotient, read backwards, is a product of power series. That is the form for polynomials of Barrett's
        // reduction ("Implementing the Rivest Shamir and Adleman public key encryption algorithm on a standard digital
        // signal processor", 1986).
        let times = |a: &[N], b: &[N]| {
            let mut product = numbers.multiply(a, b, usize::MAX);
            let high = product.drain(order.min(product.len())..).rev().collect_vec();
            let mut quotient = numbers.multiply(&high, &inverse, high.len());
            quotient.reverse();
            let multiple = numbers.multiply(&quotient, modulus, order);
            product.iter_mut().zip(multiple).for_each(|(own, other)| *own = numbers.minus(own, &other));
            product
        };
        let x = times(&[N::default(), numbers.one()], &[numbers.one()]);
        let mut power = numbers.raise(&x, &(first - delay), &times, context)?;
        let term = |wanted: &Vec<usize>| {
            let value = |&sequence: &usize| numbers.dot(power.iter().zip(&self.sequences[sequence][delay..][..order]));
            let values = wanted.iter().map(value).collect();
            power = times(&power, &x);
            context.report("sweeping", None).map(|()| values)
        };
        wanted.iter().map(term).collect()
    }
}

/// Returns `count` terms from number `first` on, of a sequence modulo a prime. It must obey a recurrence whose order is at most
/// half the number of its `known` first terms, which then prove the shortest one.
pub(crate) fn far_residues(
    known: Vec<u64>,
    prime: u64,
    first: &UBig,
    count: usize,
    context: &Context,
) -> Result<Vec<u64>> {
    let mut search = Berlekamp::new(prime);
    for &term in &known {
        context.report("sweeping", None)?;
        search.push(term);
    }
    let recurrent = Recurrent { polynomial: search.polynomial(), sequences: vec![known] };
    Ok(recurrent.terms(&Modulo(prime), first, &vec![vec![0]; count], context)?.concat())
}

impl Recurrent<IBig> {
    /// Gives each sequence this many terms at least.
    pub(crate) fn extend(&mut self, terms: usize, context: &Context) -> Result<()> {
        let order = self.order();
        for sequence in &mut self.sequences {
            while sequence.len() < terms {
                sequence.push(-Integers.dot(self.polynomial.iter().zip(&sequence[sequence.len() - order..])));
                context.report("sweeping", None)?;
            }
        }
        Ok(())
    }

    /// Returns the shortest recurrence of sequences that are known to have one of order D in common, from 2 D terms of
    /// each.
    ///
    /// A candidate of order d <= D is checked on all those terms. What it leaves over obeys the known recurrence and starts with
    /// D zeros, so it is 0 for ever. Nor is there a shorter one: it would have shown modulo the primes.
    pub(crate) fn shortest(sequences: Vec<Vec<IBig>>, context: &Context) -> Result<Self> {
        let (length, mut lift) = (sequences.first().map_or(0, Vec::len), Lift::default());
        loop {
            for prime in lift.fresh_primes(LANES / 4) {
                context.report("sweeping", None)?;
                // Powers of a number that changes with the prime mix the sequences, so that nothing cancels for good.
                let (numbers, mut search) = (Modulo(prime.into()), Berlekamp::new(prime.into()));
                let base = u64::from(prime).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 34;
                for index in 0..length {
                    let terms = sequences.iter().map(|sequence| numbers.number(&sequence[index]));
                    search.push(terms.fold(0, |mixed, term| (mixed * base + term) % numbers.0));
                }
                lift.add(prime, search.polynomial());
            }
            let Some(polynomial) = lift.likely() else { continue };
            let (order, reversed) = (polynomial.len() - 1, polynomial.iter().rev().cloned().collect_vec());
            let obeys = |sequence: &Vec<IBig>| {
                Integers.multiply(sequence, &reversed, length).iter().skip(order).all(IBig::is_zero)
            };
            if 2 * order <= length && sequences.iter().all(obeys) {
                return Ok(Self { polynomial, sequences });
            }
        }
    }

    /// Returns the numerator and the denominator of the first sequence's generating function.
    pub(crate) fn fraction(&self) -> [Vec<IBig>; 2] {
        let denominator = self.polynomial.iter().rev().cloned().collect_vec();
        [Integers.multiply(&self.sequences[0], &denominator, self.order()), denominator].map(|mut polynomial| {
            polynomial.truncate(polynomial.iter().rposition(|number| !number.is_zero()).map_or(0, |last| last + 1));
            polynomial
        })
    }
}
