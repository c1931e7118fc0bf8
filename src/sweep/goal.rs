//! What a sweep is to find, and on which boards.

use std::sync::Arc;

use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::{arith::Count, context::Context, lower::RowSchedule};

/// A question, in terms of the numbers of the rule's grades.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Goal {
    /// The grades that are fixed or listed, each once. The listed ones stand in the order of the answer.
    pub(crate) axes: Vec<Axis>,
    pub(crate) optimum: Option<Optimum>,
    pub(crate) probe: Probe,
    /// Each configuration counts as each weight to the power of its grade. The grades ascend. For a count no weight is 0.
    pub(crate) weights: Vec<(usize, Arc<RBig>)>,
    /// Whether the answer is to be rounded. No weight is negative then, and there is no modulus.
    pub(crate) is_decimal: bool,
}

/// What a shard asks for instead of the counts. It is only for one term, with no optimum.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Probe {
    #[default]
    Counts,
    /// Entries whose greatest count is no less than any exact count. The exact counts themselves will do.
    Bound,
    /// Counts that are right modulo each of these distinct primes, of which there is one at least. Exact counts will do.
    Residues(Vec<u32>),
    /// For each point, an entry with the value there of the grades' generating polynomial. The goal has no axes.
    Points(Vec<Point>),
}

/// A value for each of some grades. No value is 0 modulo the prime.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    pub(crate) prime: u64,
    pub(crate) values: Vec<(usize, u64)>,
}

/// A grade that the question fixes, bounds or lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Axis {
    pub(crate) grade: usize,
    /// The values that count are those from `least` to `most`. `i64::MIN` and `i64::MAX` are no bounds.
    pub(crate) least: i64,
    pub(crate) most: i64,
    /// Whether the answer has an entry for each value. If not, the counts of its values are added up.
    pub(crate) is_listed: bool,
}

/// Keeps only the configurations at which `sign` times a grade is greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Optimum {
    pub(crate) grade: usize,
    pub(crate) sign: i64,
}

impl Goal {
    /// Returns the grades that a graph must carry, in ascending order.
    pub(crate) fn grades(&self) -> Vec<usize> {
        let mut grades: Vec<usize> =
            self.axes.iter().map(|axis| axis.grade).chain(self.optimum.map(|optimum| optimum.grade)).collect();
        if let Probe::Points(points) = &self.probe {
            grades.extend(points.iter().take(1).flat_map(|point| &point.values).map(|&(grade, _)| grade));
        }
        grades.extend(self.weights.iter().map(|&(grade, _)| grade));
        grades.sort_unstable();
        grades.dedup();
        grades
    }

    /// Returns whether the answer may be other than natural numbers.
    pub(crate) fn is_weighted(&self) -> bool {
        self.is_decimal || !self.weights.is_empty()
    }

    /// Returns whether exact answers can be found in limbs, which hold only natural numbers.
    pub(crate) fn has_natural_weights(&self) -> bool {
        !self.is_decimal && self.weights.iter().all(|(_, weight)| weight.is_int() && **weight >= RBig::ZERO)
    }
}

/// What to compute with an operator.
#[derive(Clone, Copy)]
pub(crate) struct SweepTask<'a> {
    pub(crate) goal: &'a Goal,
    /// The width and the length tell the sweeps of one question apart in a checkpoint.
    pub(crate) width: &'a Count,
    pub(crate) length: &'a Count,
    /// The number of boards. The first has `length` rows, and each next one is a period longer.
    pub(crate) terms: usize,
    pub(crate) modulus: Option<u64>,
    pub(crate) context: &'a Context,
}

impl SweepTask<'_> {
    /// Returns how often the first board takes the body, and how often the last one does.
    pub(crate) fn repeats(self, schedule: &RowSchedule) -> [UBig; 2] {
        let first = schedule.repeats(self.length);
        [first.clone(), first + (self.terms - 1)]
    }
}
