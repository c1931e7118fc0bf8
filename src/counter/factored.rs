//! The weight of a grade that a question lists, or keeps to a few values, is the same for all that one entry counts. So it is
//! left out of the sweep, and multiplied in at the end. The sweep's numbers then stay as small as the answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_ratio::RBig;

use crate::arith::{Number, Power};
use crate::error::Result;
use crate::model::Entry;
use crate::sweep::Goal;

/// A fixed range of up to this many values is listed, so that its weight can be left out.
const MOST_LISTED: u64 = 1 << 12;

/// A goal without such weights, and what its entries must be multiplied by.
pub(super) struct FactoredGoal {
    pub(super) goal: Goal,
    weights: Vec<Arc<RBig>>,
    /// Where the exponent of each of those comes from.
    exponents: Vec<Exponent>,
    /// For each grade that `goal` lists, whether the question does.
    is_asked: Vec<bool>,
}

enum Exponent {
    Fixed(i64),
    /// An index among an entry's grades.
    Listed(usize),
}

impl FactoredGoal {
    pub(super) fn of(asked: &Goal) -> Self {
        let mut factored =
            Self { goal: asked.clone(), weights: Vec::new(), exponents: Vec::new(), is_asked: Vec::new() };
        let Self { goal, weights, exponents, is_asked } = &mut factored;
        for axis in &mut goal.axes {
            let (was_listed, values) = (axis.is_listed, axis.most.abs_diff(axis.least));
            let weight = goal.weights.iter().position(|&(grade, _)| grade == axis.grade);
            if let Some(weight) = weight.filter(|_| was_listed || values < MOST_LISTED) {
                axis.is_listed |= values > 0;
                weights.push(goal.weights.remove(weight).1);
                exponents.push(if axis.is_listed {
                    Exponent::Listed(is_asked.len())
                } else {
                    Exponent::Fixed(axis.least)
                });
            }
            is_asked.extend(axis.is_listed.then_some(was_listed));
        }
        factored
    }

    /// Turns the entries of this goal into those of the question.
    pub(super) fn restore(&self, entries: &mut Vec<Entry<Number>>, modulus: Option<u64>) -> Result<()> {
        if self.weights.is_empty() {
            return Ok(());
        }
        let mut totals = BTreeMap::<Vec<i64>, Number>::new();
        for Entry { grades, count } in entries.drain(..) {
            let exponents = self.exponents.iter().map(|exponent| match *exponent {
                Exponent::Fixed(value) => value.into(),
                Exponent::Listed(index) => grades[index].into(),
            });
            let term = count.times(&Power::each(&self.weights, exponents), modulus)?;
            let asked = grades.iter().zip(&self.is_asked).filter(|(_, is_asked)| **is_asked).map(|(&grade, _)| grade);
            *totals.entry(asked.collect()).or_default() += &term;
        }
        for (grades, total) in totals {
            entries.push(Entry { grades, count: total.reduced(modulus)? });
        }
        Ok(())
    }
}
