//! Moves the weights of grades towards the outputs of a window's graph, so that fewer terms are multiplied.
//!
//! What all paths into a node add to the grades is left out of that node, and owed by its readers (Mohri, "Weighted automata
//! algorithms", 2009, calls this weight pushing). Every whole path keeps its grades. Where a state remembers the cells that
//! are weighted, each word is then multiplied once in a segment, and not once for each such cell.

use hashbrown::HashMap;

use crate::error::Result;
use crate::graph::SumStage;
use crate::lower::{Label, Labels};

/// Each label costs a power in every pass, so at most this many are added.
const MOST_NEW_LABELS: usize = 1 << 11;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LabelOperation {
    Then,
    /// The least of each grade, with no multiplicity.
    Common,
    /// The first label, less the grades of the second.
    Without,
}

/// Defers the weights of graphs that share their labels.
pub(super) struct Deferral<'a> {
    labels: &'a mut Labels,
    most_labels: usize,
    known: HashMap<(LabelOperation, u32, u32), u32>,
}

impl<'a> Deferral<'a> {
    pub(super) fn new(labels: &'a mut Labels) -> Self {
        Self { most_labels: labels.values().len() + MOST_NEW_LABELS, labels, known: HashMap::new() }
    }

    /// Returns stages with the same sums at their outputs, in O(terms). Returns `None` unless they have fewer labelled terms.
    pub(super) fn of(&mut self, inputs: usize, stages: &[SumStage]) -> Result<Option<Vec<SumStage>>> {
        let (mut owed, mut deferred, mut totals) = (vec![0; inputs], Vec::new(), Vec::new());
        for stage in stages {
            let mut new = SumStage::with_capacity(stage.len(), stage.terms.len());
            for terms in (0..stage.len()).map(|node| stage.get(node)) {
                totals.clear();
                for &(source, label) in terms {
                    totals.push(self.apply(LabelOperation::Then, owed[source as usize], label)?);
                }
                let first = totals.first().copied().unwrap_or(0);
                let common = totals.iter().try_fold(first, |a, &b| self.apply(LabelOperation::Common, a, b))?;
                for (&(source, _), &total) in terms.iter().zip(&totals) {
                    new.add((source, self.apply(LabelOperation::Without, total, common)?));
                }
                new.close();
                owed.push(common);
                if self.labels.values().len() > self.most_labels {
                    return Ok(None);
                }
            }
            deferred.push(new);
        }
        let mut payment = SumStage::default();
        for (output, &label) in (0..).zip(&owed).skip(owed.len() - stages.last().map_or(0, SumStage::len)) {
            payment.add((output, label));
            payment.close();
        }
        deferred.push(payment);
        Ok((labelled_terms(&deferred) < labelled_terms(stages)).then_some(deferred))
    }

    fn apply(&mut self, operation: LabelOperation, first: u32, second: u32) -> Result<u32> {
        if let Some(&known) = self.known.get(&(operation, first, second)) {
            return Ok(known);
        }
        let (a, b) = (&self.labels[first], &self.labels[second]);
        let pairs = a.grades.iter().zip(&b.grades);
        let label = match operation {
            LabelOperation::Then => a.then(b)?,
            LabelOperation::Common => Label { grades: pairs.map(|(a, b)| *a.min(b)).collect(), ..Label::unit(0) },
            LabelOperation::Without => Label { grades: pairs.map(|(a, b)| a - b).collect(), ..a.clone() },
        };
        let number = self.labels.number(label);
        self.known.insert((operation, first, second), number);
        Ok(number)
    }
}

fn labelled_terms(stages: &[SumStage]) -> usize {
    stages.iter().flat_map(|stage| &stage.terms).filter(|&&(_, label)| label != 0).count()
}
