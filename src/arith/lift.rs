//! Recovers a list of integers of either sign from its residues modulo ever more primes.

use dashu_int::{IBig, UBig, ops::BitTest};

use super::crt::{Remainders, primes_beside};
use super::polynomial::most_bits;

/// The residues so far. Only the longest lists are kept, since a polynomial can lose degree modulo a prime, but never
/// gain any.
#[derive(Default)]
pub(crate) struct Lift {
    /// No prime that divides this is offered, unless it is 0.
    avoided: UBig,
    last_offered: Option<u32>,
    primes: Vec<u32>,
    lists: Vec<Vec<u64>>,
}

impl Lift {
    pub(crate) fn avoiding(avoided: UBig) -> Self {
        Self { avoided, ..Self::default() }
    }

    /// Returns primes that it has not offered before: half as many as it holds, rounded up to a multiple of `batch`.
    pub(crate) fn fresh_primes(&mut self, batch: usize) -> Vec<u32> {
        let wanted = (self.primes.len() / 2).max(1).next_multiple_of(batch);
        let is_spent = |&prime: &u32| self.last_offered.is_some_and(|last| prime >= last);
        let fresh: Vec<u32> = primes_beside(&self.avoided).skip_while(is_spent).take(wanted).collect();
        self.last_offered = fresh.last().copied();
        fresh
    }

    pub(crate) fn add(&mut self, prime: u32, residues: Vec<u64>) {
        if self.lists.first().is_some_and(|known| known.len() < residues.len()) {
            self.primes.clear();
            self.lists.clear();
        }
        if self.lists.first().is_none_or(|known| known.len() == residues.len()) {
            self.primes.push(prime);
            self.lists.push(residues);
        }
    }

    /// Returns the exponent of the greatest power of 2 that the product of the primes reaches.
    pub(crate) fn bits(&self) -> usize {
        self.primes.iter().map(|&prime| UBig::from(prime)).product::<UBig>().bit_len() - 1
    }

    /// Returns the integers of least magnitude that have these residues. A list must have been added.
    pub(crate) fn integers(&self) -> Vec<IBig> {
        let remainders = Remainders::new(&self.primes);
        let integer = |index: usize| {
            remainders.combine_signed(&self.lists.iter().map(|list| list[index] as u32).collect::<Vec<_>>())
        };
        (0..self.lists[0].len()).map(integer).collect()
    }

    /// Returns the integers if they are so much smaller than the product that more primes are unlikely to change them.
    /// That is no proof.
    pub(crate) fn likely(&self) -> Option<Vec<IBig>> {
        Some(self.integers()).filter(|integers| most_bits(integers) + 24 < self.bits())
    }
}
