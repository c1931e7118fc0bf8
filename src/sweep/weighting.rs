//! Says what the weights of grades do to the labels of a graph, and to the numbers that a pass finds.
//!
//! A path's grade is a base plus a unit times the sum of its labels' shifts. So each label multiplies by the weight to the
//! power of its own share, and the power of the base is left to the end. That takes no lane.
//!
//! Exact counts come from residues of integers. For a weight a/b, the vector is therefore *scaled* after each row, by b to
//! the greatest power that a path through the row can have. Every word then stands for an integer.

use std::sync::Arc;

use dashu_int::ops::EstimatedLog2;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::goal::Goal;
use super::scale::Scale;
use crate::arith::Power;
use crate::error::Result;
use crate::graph::{Grading, RowGrades};
use crate::lower::{RowSchedule, grade_overflow};

/// The weights of a question, on one graph. The default has none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Weighting {
    grades: Vec<WeightedGrade>,
    is_scaled: bool,
}

#[derive(Debug, Clone)]
struct WeightedGrade {
    /// The index of the grade in a label.
    index: usize,
    weight: Arc<RBig>,
    scale: Scale,
}

impl WeightedGrade {
    fn power(&self, exponent: IBig) -> Power {
        Power { base: self.weight.clone(), exponent }
    }
}

impl Weighting {
    /// The vectors are scaled if the passes are to find integers, and not only residues or decimals.
    pub(crate) fn new(schedule: &RowSchedule, grading: &Grading, goal: &Goal, finds_integers: bool) -> Self {
        let weighted = |(grade, weight): &(usize, Arc<RBig>)| {
            let index = grading.index_of(*grade);
            WeightedGrade { index, weight: weight.clone(), scale: Scale::new(schedule, grading, index) }
        };
        let has_fractions = goal.weights.iter().any(|(_, weight)| !weight.is_int());
        let is_scaled = finds_integers && has_fractions && !goal.is_decimal;
        Self { grades: goal.weights.iter().map(weighted).collect(), is_scaled }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.grades.is_empty()
    }

    /// Returns whether a count may be negative.
    pub(crate) fn is_signed(&self) -> bool {
        self.grades.iter().any(|grade| *grade.weight < RBig::ZERO)
    }

    /// Returns the product of the weights' denominators. No prime of a pass may divide it.
    pub(crate) fn denominators(&self) -> UBig {
        self.grades.iter().map(|grade| grade.weight.denominator()).product()
    }

    /// Returns the powers that a label with these shifts multiplies by, leaving out those that are 1.
    pub(crate) fn of_label(&self, shifts: &[i64]) -> Vec<Power> {
        let shifted = self.grades.iter().filter(|grade| shifts[grade.index] != 0 && !grade.weight.is_one());
        shifted.map(|grade| grade.power(IBig::from(shifts[grade.index]) * grade.scale.unit)).collect()
    }

    /// Returns the powers that the vector is scaled by after a row, or `None` if vectors are not scaled.
    pub(super) fn after_row(&self, row: &RowGrades) -> Option<Vec<Power>> {
        let power = |grade: &WeightedGrade| {
            Power::of_denominator(&grade.weight, IBig::from(row.span[grade.index]) * grade.scale.unit)
        };
        self.is_scaled.then(|| self.grades.iter().filter(|grade| !grade.weight.is_int()).map(power).collect())
    }

    /// Returns the powers that take a pass's number to the answer, on a board that takes the body so many times.
    pub(crate) fn at_end(&self, repeats: &UBig) -> Vec<Power> {
        let bases = self.grades.iter().map(|grade| grade.power(grade.scale.base(repeats)));
        let scaled = self.grades.iter().filter(|_| self.is_scaled);
        bases
            .chain(
                scaled.map(|grade| Power::of_denominator(&grade.weight, -grade.scale.span(repeats) * grade.scale.unit)),
            )
            .collect()
    }

    /// Returns the powers that go with the bases of one period of the body.
    pub(crate) fn of_period(&self) -> Vec<Power> {
        self.grades.iter().map(|grade| grade.power(grade.scale.base.period.clone())).collect()
    }

    /// Returns a lower bound on the binary logarithm of what any part of a path through a row multiplies by.
    pub(crate) fn least_twos(&self, row: &RowGrades) -> f64 {
        let least = |grade: &WeightedGrade| {
            f64::from(grade.weight.log2_bounds().0.min(0.0)) * grade.scale.unit as f64 * row.span[grade.index] as f64
        };
        self.grades.iter().filter(|grade| !grade.weight.is_zero()).map(least).sum()
    }

    /// Returns the greatest power of each weight that the labels of a path can come to.
    pub(crate) fn greatest_powers(&self, repeats: &UBig) -> impl Iterator<Item = Power> {
        self.grades.iter().map(|grade| grade.power(grade.scale.span(repeats) * grade.scale.unit))
    }

    /// Refuses if the powers along a path could pass the exponents of extended floats.
    pub(crate) fn expect_in_range(&self, repeats: &UBig) -> Result<()> {
        let bits: f64 = self.greatest_powers(repeats).map(|power| power.bits()).sum();
        if bits < (1u64 << 60) as f64 { Ok(()) } else { Err(grade_overflow()) }
    }

    /// Returns the text that a checkpoint knows the weights by. It is empty if there are none.
    pub(super) fn key(&self) -> String {
        let weights = self.grades.iter().map(|grade| format!(" {} weighs {}", grade.index, grade.weight)).join("");
        weights + if self.is_scaled { " scaled" } else { "" }
    }
}
