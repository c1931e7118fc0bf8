//! A label is what an edge of the transition graph carries: a weight, and what the edge adds to each grade.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_int::UBig;
use itertools::Itertools;
use smallvec::SmallVec;

use super::connectivity::PartitionUpdate;
use crate::error::{Error, Result};
use crate::intern::Interner;

/// One value for each grade that a graph tracks.
pub(crate) type Grades = SmallVec<[i64; 2]>;

/// What an edge adds to the grades, and its weight: the number of ways that it stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Label {
    pub(crate) grades: Grades,
    pub(crate) weight: UBig,
    /// What the step chooses, if picks were asked for. A graph with picks or updates is not composed.
    pub(crate) pick: Option<Pick>,
    /// What the step does to the partition of the plugs, if the states leave partitions out.
    pub(crate) update: Option<Arc<PartitionUpdate>>,
    /// What the edge adds to a grade whose [`CellCoefficients`](super::CellCoefficients) are bound late. The payments
    /// are sorted, and there is at most one for each cell and feature.
    pub(crate) payments: Vec<Payment>,
    /// It is there if the label has a pick, and the states are merged by renaming values.
    pub(crate) renaming: Option<Arc<Renaming>>,
}

/// How to read a pick in a graph whose states each have their own names for the values that are alike. The pick is a name that
/// the edge's source has.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Renaming {
    /// For each name that the source has, the name that the target has for the same value.
    pub(crate) names: Vec<u8>,
    /// The picks that the edge stands for, with its own first. Each other one is swapped with that before the renaming.
    pub(crate) stands_for: Vec<u8>,
    /// All the values that are like the picked one, if there are others.
    pub(crate) class: Option<Arc<[u8]>>,
}

/// A term of a grade that is bound late: `amount` times the coefficient that a feature has at a cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Payment {
    /// The cell's distance in sweep order from the start of the edge's row. It is negative in earlier rows.
    pub(crate) cell: i32,
    pub(crate) feature: u32,
    pub(crate) amount: i64,
}

/// Checkpoints identify an operator by a hash of its labels, so the words that are hashed here are part of their
/// format.
impl Hash for Label {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { grades, weight, pick, update, payments, renaming } = self;
        (grades, weight, 0u64).hash(hasher);
        if pick.is_some() || update.is_some() {
            (pick, update).hash(hasher);
        }
        if !payments.is_empty() {
            payments.hash(hasher);
        }
        renaming.iter().for_each(|renaming| renaming.hash(hasher));
    }
}

/// What a step chooses, for the graphs behind samples and listings. Picks ascend in the order of a listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Pick {
    /// The site is a hole, or an earlier tile covers it.
    Nothing,
    /// A value, a part of a tile or a row, as the rule's [`Decoder`](super::Decoder) explains.
    Number(u32),
}

impl Pick {
    /// Adds some bits to the number, which starts at 0.
    pub(crate) fn set_bits(&mut self, bits: u32) {
        *self = Self::Number(if let Self::Number(known) = *self { known | bits } else { bits });
    }
}

/// The labels of a graph, by number. Number 0 is [`Label::unit`].
pub(crate) type Labels = Interner<Label>;

impl Label {
    /// The label of the empty path, with weight 1 and so many grades of 0.
    pub(crate) fn unit(grades: usize) -> Self {
        Self::new(Grades::from_elem(0, grades), UBig::ONE, None)
    }

    pub(super) fn new(grades: Grades, weight: UBig, pick: Option<Pick>) -> Self {
        Self { grades, weight, pick, update: None, payments: Vec::new(), renaming: None }
    }

    /// Returns a count times the weight. It saturates.
    pub(crate) fn scale(&self, count: u64) -> u64 {
        count.saturating_mul(u64::try_from(&self.weight).unwrap_or(u64::MAX))
    }

    /// The label of this edge followed by another: the weights multiply and the grades add.
    pub(crate) fn then(&self, next: &Self) -> Result<Self> {
        let grades = self.grades.iter().zip(&next.grades).map(|(a, b)| a.checked_add(*b).ok_or_else(grade_overflow));
        // A sweep binds scores modulo 2^64, so the amounts may wrap.
        let payments = self.payments.iter().merge(&next.payments).copied().coalesce(|a, b| {
            let is_same = (a.cell, a.feature) == (b.cell, b.feature);
            if is_same { Ok(Payment { amount: a.amount.wrapping_add(b.amount), ..a }) } else { Err((a, b)) }
        });
        Ok(Self { payments: payments.collect(), ..Self::new(grades.try_collect()?, &self.weight * &next.weight, None) })
    }

    /// All that the edge adds to the grades, and its pick. Parallel edges with equal gains can become one, with the sum of
    /// their weights.
    pub(crate) fn gains(&self) -> (&Grades, &[Payment], Option<Pick>) {
        (&self.grades, &self.payments, self.pick)
    }
}

pub(crate) fn grade_overflow() -> Error {
    Error::out_of_digits("a grade or a sum can pass 2^62, the limit: scale its terms down")
}
