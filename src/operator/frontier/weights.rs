//! This module multiplies the count of each successor by the weights of what its step adds to the grades.
//!
//! An exact count must stay an integer. So if a step adds from l to m, then for the weight a/b an amount g multiplies by
//! a^(g - l) b^(m - g). What that leaves out is the same for every record, and is made up for at the end.

use std::sync::Arc;

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};

use super::binned::{BINNED_ROUNDING, read_binned, write_binned};
use super::record::{CountForm, RecordFormat, le_bytes};
use crate::arith::{Mod64, Number, Power, Real, Semiring, WideFactor, expect_digits, residue_of};
use crate::error::{Error, Result};
use crate::lower::{StepProgram, Successors, grade_overflow};
use crate::sweep::Goal;

/// A thread remembers this many factors for each grade, in a table that the exponent picks a slot of.
const CACHED_FACTORS: usize = 64;

/// The weights of a sweep. The default has none.
#[derive(Default)]
pub(crate) struct StepWeights {
    /// They are in the order of a program's weighted outputs.
    weights: Vec<Arc<RBig>>,
    is_decimal: bool,
    pub(super) left_out: LeftOut,
}

/// What the steps so far have left out. The names of the fields are part of the format of checkpoints.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct LeftOut {
    /// For each grade, the sums over the steps of the least and of the greatest amounts.
    bounds: Vec<(i64, i64)>,
    /// A bound on the terms that were added up, in all steps together.
    terms: f64,
}

/// What a count is multiplied by.
#[derive(Clone)]
enum StepFactor {
    Residue(WideFactor),
    Integer { is_negative: bool, magnitude: UBig },
    Decimal(Real),
}

/// The factors that one thread has met lately, each with the exponents of the numerator and the denominator.
#[derive(Default)]
pub(super) struct FactorCache(Vec<Option<((i64, i64), StepFactor)>>);

impl StepWeights {
    pub(crate) fn of(goal: &Goal) -> Self {
        let weights = goal.weights.iter().map(|(_, weight)| weight.clone()).collect();
        let left_out = LeftOut { bounds: vec![(0, 0); goal.weights.len()], terms: 0.0 };
        Self { weights, is_decimal: goal.is_decimal, left_out }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.weights.is_empty() && !self.is_decimal
    }

    pub(super) fn form(&self, modulus: Option<u64>) -> CountForm {
        match modulus {
            None if self.is_decimal => CountForm::Binned,
            None if self.weights.iter().any(|weight| **weight < RBig::ZERO) => CountForm::Signed,
            _ => CountForm::Natural,
        }
    }

    /// Returns a bound on the binary digits that the weights of a step add to an exact count.
    pub(super) fn gained_bits(&self, program: &StepProgram) -> f64 {
        let spans = program.weighted.iter().map(|amounts| IBig::from(amounts.most) - amounts.least);
        Power::each(&self.weights, spans).iter().map(Power::bits).sum()
    }

    /// Returns the greatest power of each weight, or of its inverse, that a path so far can have.
    fn greatest_powers(&self) -> Vec<Power> {
        Power::each(
            &self.weights,
            self.left_out.bounds.iter().map(|&(least, most)| IBig::from(most.max(0)) - least.min(0)),
        )
    }

    /// Notes that a step is about to be taken.
    pub(super) fn begin_step(&mut self, program: &StepProgram) -> Result<()> {
        for ((least, most), amounts) in self.left_out.bounds.iter_mut().zip(&program.weighted) {
            let sums = least.checked_add(amounts.least).zip(most.checked_add(amounts.most));
            (*least, *most) =
                sums.filter(|(least, most)| most.checked_sub(*least).is_some()).ok_or_else(grade_overflow)?;
        }
        let bits = || self.greatest_powers().iter().map(Power::bits).sum::<f64>();
        if self.is_decimal && bits() > (1u64 << 60) as f64 { Err(grade_overflow()) } else { Ok(()) }
    }

    /// Notes that a step has been taken from so many states.
    pub(super) fn end_step(&mut self, program: &StepProgram, states: usize) {
        self.left_out.terms += (states * program.picks.len() + 2) as f64;
    }

    fn factor(&self, grade: usize, (up, down): (i64, i64), format: RecordFormat) -> StepFactor {
        let (weight, power) = (&self.weights[grade], Power { base: self.weights[grade].clone(), exponent: up.into() });
        match format {
            RecordFormat { form: CountForm::Binned, .. } => StepFactor::Decimal(power.magnitude()),
            RecordFormat { modulus: modulus @ 1.., .. } => {
                StepFactor::Residue(Mod64(modulus).prepare(&[residue_of(&UBig::ONE, &[power], modulus)]))
            }
            _ => {
                let magnitude =
                    weight.numerator().unsigned_abs().pow(up as usize) * weight.denominator().pow(down as usize);
                StepFactor::Integer { is_negative: power.is_negative(), magnitude }
            }
        }
    }

    /// Multiplies the count of successor number `index`. An exact count must have room for the product.
    #[inline(always)]
    pub(super) fn apply(
        &self,
        count: &mut [u64],
        format: RecordFormat,
        (program, successors, index): (&StepProgram, &Successors, usize),
        FactorCache(cache): &mut FactorCache,
    ) -> Result<()> {
        let is_binned = format.form == CountForm::Binned;
        let mut decimal = if is_binned { read_binned(count).ok_or_else(too_many_terms)? } else { Real::ZERO };
        for (grade, amounts) in program.weighted.iter().enumerate().take(self.weights.len()) {
            let amount = successors.outputs[amounts.output][index] as i64;
            let exponents = if is_binned { (amount, 0) } else { (amount - amounts.least, amounts.most - amount) };
            let slot = (exponents.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHED_FACTORS.ilog2());
            let slot = &mut cache[grade * CACHED_FACTORS + slot as usize];
            let factor = match slot {
                Some((known, factor)) if *known == exponents => factor,
                _ => &mut slot.insert((exponents, self.factor(grade, exponents, format))).1,
            };
            match factor {
                StepFactor::Residue(factor) => count[0] = Mod64(format.modulus).scale(0, count[0], factor),
                StepFactor::Integer { is_negative, magnitude } => multiply(count, magnitude, *is_negative),
                StepFactor::Decimal(factor) => decimal = decimal * *factor,
            }
        }
        if is_binned {
            write_binned(decimal, count);
        }
        Ok(())
    }

    /// Gets a thread's cache ready for [`Self::apply`].
    pub(super) fn prepare(&self, FactorCache(cache): &mut FactorCache) {
        cache.resize(self.weights.len() * CACHED_FACTORS, None);
    }

    /// Returns the total weight that a record of the last layer stands for.
    pub(super) fn total(&self, record: &[u64], format: RecordFormat) -> Result<Number> {
        if format.form == CountForm::Binned {
            let of_powers: f64 = self.greatest_powers().iter().map(Power::error).sum();
            // The bounds of a step depend on how its tables were joined, so the error is rounded up to hide that.
            let error = (2.0 * self.left_out.terms * BINNED_ROUNDING + of_powers).max(f64::EPSILON);
            expect_digits(error)?;
            return Ok(Number::decimal(
                read_binned(&record[format.count_offset()..]).ok_or_else(too_many_terms)?,
                error,
            ));
        }
        let mut powers = Power::each(&self.weights, self.left_out.bounds.iter().map(|&(least, _)| least.into()));
        for (weight, &(least, most)) in self.weights.iter().zip(&self.left_out.bounds).filter(|_| format.modulus == 0) {
            powers.push(Power::of_denominator(weight, (least - most).into()));
        }
        Number::from(format.count(record)).times(&powers, (format.modulus > 0).then_some(format.modulus))
    }
}

fn too_many_terms() -> Error {
    Error::too_large("with decimal weights, at most 2^28 states may lead to one: give the weights as fractions")
}

/// Multiplies a count in two's complement, and wraps.
#[inline(always)]
fn multiply(count: &mut [u64], magnitude: &UBig, is_negative: bool) {
    if let Ok(factor) = u64::try_from(magnitude) {
        let mut carry = 0;
        count.iter_mut().for_each(|limb| (*limb, carry) = limb.carrying_mul(factor, carry));
    } else {
        let product = UBig::from_le_bytes(&le_bytes(count)) * magnitude;
        let mut bytes = product.to_le_bytes().into_vec();
        bytes.resize(8 * count.len(), 0);
        count.iter_mut().zip(bytes.as_chunks().0).for_each(|(limb, &bytes)| *limb = u64::from_le_bytes(bytes));
    }
    if is_negative {
        let mut borrow = false;
        count.iter_mut().for_each(|limb| (*limb, borrow) = 0u64.borrowing_sub(*limb, borrow));
    }
}
