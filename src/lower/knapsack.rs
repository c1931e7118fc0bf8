//! Lowers a knapsack to an automaton that adds the piles up in binary, as on paper.
//!
//! There is one row for each bit of the total, from the lowest up. A move chooses how many piles have that bit, and its
//! weight is the number of ways to choose those piles.

use dashu_int::{UBig, ops::BitTest};

use super::automaton::{Automaton, Lowered, Lowering, Moves};
use super::label::{Label, Pick, grade_overflow};
use super::schedule::RowSchedule;
use crate::error::{Error, Result};
use crate::intern::States;
use crate::model::Knapsack;

/// Counts the ways for one layer to set its bit in t piles. The result is indexed first by whether the layer is broken,
/// and then by t.
fn layer_weights(knapsack: &Knapsack) -> Result<[Vec<UBig>; 2]> {
    if knapsack.tested.saturating_add(knapsack.free) > Knapsack::MOST_PILES {
        return Err(Error::too_large(format!("a knapsack may have at most {} piles: use fewer", Knapsack::MOST_PILES)));
    }
    // Each pile multiplies the polynomial of the ways by 1 + x, by Pascal's rule.
    let add_piles = |mut ways: Vec<UBig>, piles: u64| {
        for _ in 0..piles {
            ways.push(UBig::ZERO);
            for t in (1..ways.len()).rev() {
                let (lower, upper) = ways.split_at_mut(t);
                upper[0] += &lower[t - 1];
            }
        }
        ways
    };
    let tested = add_piles(vec![UBig::ONE], knapsack.tested);
    Ok([false, true].map(|is_broken| {
        let kept = |(ways, &holds): (&UBig, _)| if holds != is_broken { ways.clone() } else { UBig::ZERO };
        add_piles(tested.iter().zip(&knapsack.holds).map(kept).collect(), knapsack.free)
    }))
}

impl Knapsack {
    /// The knapsack's total as a grade.
    pub(super) fn largest_total(&self) -> Result<i64> {
        self.total.as_ref().map_or(Ok(0), |total| i64::try_from(&total.0).map_err(|_| grade_overflow()))
    }
}

/// Lowers a knapsack for its own total, or else for every total up to `largest` at once.
pub(super) fn lower<'a>(knapsack: &'a Knapsack, largest: Option<i64>, lowering: Lowering) -> Result<Lowered<'a>> {
    let weights = if knapsack.total.is_some() { layer_weights(knapsack)? } else { Default::default() };
    let total = knapsack.total.clone().unwrap_or_default().0;
    lowering.context.require(64.0 * total.bit_len() as f64, "the list of the total's bits")?;
    let labels = weights.each_ref().map(|ways| vec![None; ways.len()]);
    let shows_picks = lowering.detail.has_picks() && largest.is_none();
    let automaton = CarryAutomaton { knapsack, weights, labels, largest, shows_picks };
    let kinds = (0..total.bit_len()).map(|bit| if largest.is_some() { bit } else { total.bit(bit).into() });
    Ok(Lowered { shares_states: true, ..Lowered::new(automaton, RowSchedule::fixed(kinds)) })
}

/// A state holds the carry in its first word, and in its second whether any layer so far is broken.
struct CarryAutomaton<'a> {
    knapsack: &'a Knapsack,
    weights: [Vec<UBig>; 2],
    /// The number of each weight's label, once it has been needed. Labels with a grade are not remembered here.
    labels: [Vec<Option<u32>>; 2],
    /// If this is given, the total is the grade, nothing is carried, and a row's kind is the position of its bit.
    /// Otherwise a row's kind is the value of that bit in the total.
    largest: Option<i64>,
    shows_picks: bool,
}

impl Automaton for CarryAutomaton<'_> {
    fn words(&self) -> usize {
        States::padded(2)
    }

    fn steps(&self) -> usize {
        1
    }

    fn expand(&mut self, kind: usize, _: usize, state: &[u16], moves: &mut Moves) -> Result<()> {
        for breaks in 0..=usize::from(self.knapsack.wants_broken) {
            for (t, weight) in self.weights[breaks].iter().enumerate().filter(|(_, weight)| !weight.is_zero()) {
                // The carry stays below the number of piles, so it fits a word.
                let sum = usize::from(state[0]) + t;
                let pick = self.shows_picks.then_some(Pick::Number((2 * t + breaks) as u32));
                let mut number = |grades: &[i64]| moves.labels.number(Label::new(grades.into(), weight.clone(), pick));
                let (carry, label) = match self.largest {
                    Some(largest) if t as i64 <= largest >> kind => (0, number(&[(t as i64) << kind])),
                    None if sum % 2 == kind => (sum / 2, *self.labels[breaks][t].get_or_insert_with(|| number(&[]))),
                    _ => continue,
                };
                moves.states.extend([carry as u16, state[1] | breaks as u16, 0, 0]);
                moves.marks.push(label);
            }
        }
        Ok(())
    }

    fn accepts(&mut self, state: &[u16]) -> Result<bool> {
        // The layers above the total's highest bit are empty, and an empty layer may be a broken one.
        let is_broken = state[1] == 1 || !self.knapsack.holds[0];
        Ok(self.knapsack.total.is_some() && state[0] == 0 && is_broken == self.knapsack.wants_broken)
    }

    fn bytes(&self) -> usize {
        self.weights[0].len().pow(2) / 2
    }

    fn is_finite(&self) -> bool {
        true
    }
}
