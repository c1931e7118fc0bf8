//! The mean over a group is a division by its order, which a modulus may share factors with.

use std::collections::BTreeMap;

use dashu_int::ops::{ExtendedGcd, Gcd, RemEuclid};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::arith::{Number, Power};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Entry;
use crate::plan::Job;
use crate::sweep::Probe;

/// The division by the order of a group, in the arithmetic of a job.
pub(super) struct Mean {
    /// The order is the product of these. Only the first shares primes with the modulus.
    shared: UBig,
    coprime: UBig,
    /// What the result must be right modulo, unless it is exact.
    modulus: Option<UBig>,
    /// Whether the job asks for a residue, so that its sweeps may be modular.
    is_modular: bool,
    is_weighted: bool,
}

impl Mean {
    pub(super) fn new(order: &UBig, job: &Job) -> Self {
        let modulus = match &job.goal.probe {
            Probe::Residues(primes) => Some(primes.iter().copied().map(UBig::from).product()),
            _ => job.modulus.map(UBig::from),
        };
        let mut coprime = modulus.as_ref().map_or(UBig::ONE, |_| order.clone());
        while let Some(common) = modulus.as_ref().map(|modulus| modulus.gcd(&coprime)).filter(|common| !common.is_one())
        {
            coprime /= common;
        }
        Self {
            shared: order / &coprime,
            coprime,
            modulus,
            is_modular: job.modulus.is_some(),
            is_weighted: job.goal.is_weighted(),
        }
    }

    /// A factor of the modulus has no inverse, so the sums must be known modulo that much more. Past 63 bits they are exact.
    pub(super) fn working_modulus(&self) -> Option<u64> {
        let product = self.modulus.as_ref().filter(|_| self.is_modular)? * &self.shared;
        i64::try_from(product).ok().map(i64::unsigned_abs)
    }

    /// Gives the true cause if a job that asks for a residue has been refused as an exact one.
    pub(super) fn explain(&self, error: Error) -> Error {
        if !self.is_modular || self.working_modulus().is_some() || error.kind() != ErrorKind::TooLarge {
            return error;
        }
        Error::too_large(format!(
            "the group's order shares the factor {} with the modulus, and their product passes 2^63, so the counts must be exact, which is too much here: give a smaller modulus, or one that is prime",
            self.shared
        ))
    }

    /// Returns the mean of some lists of entries, each of which stands for so many members of the group.
    pub(super) fn of<'a>(
        &self,
        fixed: impl Iterator<Item = (&'a UBig, &'a [Entry<Number>])>,
    ) -> Result<Vec<Entry<Number>>> {
        let mut sums = BTreeMap::<Vec<i64>, Number>::new();
        for (size, entries) in fixed {
            let size = Number::from(size.clone());
            entries
                .iter()
                .for_each(|entry| *sums.entry(entry.grades.clone()).or_default() += &entry.count.product(&size));
        }
        let inverse = self
            .modulus
            .as_ref()
            .map(|modulus| (&self.coprime).gcd_ext(modulus).1.rem_euclid(IBig::from(modulus.clone())));
        let mean = |(grades, sum): (Vec<i64>, Number)| {
            if self.is_weighted && self.working_modulus().is_none() {
                let share = Power { base: RBig::from(&self.shared * &self.coprime).into(), exponent: IBig::NEG_ONE };
                let modulus = self.modulus.as_ref().and_then(|modulus| modulus.try_into().ok());
                return Ok(Entry { grades, count: sum.times(&[share], None)?.reduced(modulus)? });
            }
            let sum = sum.into_count().0;
            if !(&sum % &self.shared).is_zero() {
                return Err(Error::failed(
                    "the fixed configurations do not add up to a multiple of the group's order: please report this",
                ));
            }
            let quotient = sum / &self.shared;
            let count =
                inverse.iter().zip(&self.modulus).fold(quotient, |count, (inverse, modulus)| count * inverse % modulus);
            Ok(Entry { grades, count: count.into() })
        };
        sums.into_iter().map(mean).collect()
    }
}
