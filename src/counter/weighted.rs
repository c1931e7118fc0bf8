//! This module answers questions about one board in total weights. A count is the case with no weight.

use super::counting::{Counter, only_count};
use super::describe::Description;
use super::factored::FactoredGoal;
use super::query::{Answer, Query, Question, SymmetryGroup};
use crate::arith::Number;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Board, Entry};
use crate::plan::{Job, Terms};

/// A prime with no pattern in its digits. A count is taken to be 0 if it is 0 modulo this.
const LARGE_PRIME: u64 = 6_283_185_307_179_586_537;

/// What a job came to.
pub(super) struct WeightedTerms {
    pub(super) strategy: String,
    pub(super) terms: Terms,
    /// The group of the last term, if classes were counted.
    pub(super) symmetry: Option<SymmetryGroup<Number>>,
}

impl WeightedTerms {
    /// Returns the entries of each term, and those that each class of the group fixes.
    fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Entry<Number>>> {
        let fixed = self.symmetry.iter_mut().flat_map(|group| &mut group.classes).map(|class| &mut class.fixed);
        self.terms.iter_mut().chain(fixed)
    }
}

impl Counter {
    /// The total weight of the configurations, under the query's [weights](Query::weight).
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query, Weight};
    ///
    /// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// let at = |weight: &str| counter.weighted_count(&Board::new(3, 1), &Query::new().weight("pieces", weight.parse::<Weight>()?));
    /// assert_eq!(at("-1")?, -1);
    /// assert_eq!(at("1/2")?.to_string(), "11/4");
    /// assert_eq!(at("1e+200")?.to_string(), "1.00000000000e+400");
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn weighted_count(&self, board: &Board, query: &Query) -> Result<Number> {
        Ok(only_count(self.weighted_answer(Question::Count, board, query)?.entries))
    }

    /// Does what [`answer`](Self::answer) does, with total weights in place of counts. A maximum or minimum takes no weights.
    pub fn weighted_answer(&self, question: Question, board: &Board, query: &Query) -> Result<Answer<Number>> {
        query.expect_weights_to_suit(question)?;
        let (goal, grades) = query.goal(question, &self.rule)?;
        let compute = |counter: &Self| counter.run_weighted(&counter.job(board, &goal, query)?, query);
        let WeightedTerms { strategy, mut terms, mut symmetry } =
            self.for_job(|| Description::new(question.name(), &self.rule, board, query), compute)?;
        let mut entries = terms.pop().unwrap_or_default();
        let fixed = symmetry.iter_mut().flat_map(|group| &mut group.classes).map(|class| &mut class.fixed);
        fixed.chain([&mut entries]).for_each(|entries| query.finish(question, entries));
        Ok(Answer { grades, entries, strategy, symmetry })
    }

    /// Does a job whose goal is the query's own, and sees to the powers of weights that may not exist.
    pub(super) fn run_weighted(&self, job: &Job, query: &Query) -> Result<WeightedTerms> {
        self.expect_powers_of_zero(job, query)?;
        let lacking = match self.run_factored(job, query) {
            Err(error) if error.lacks_inverse() => error,
            outcome => return outcome,
        };
        // Some terms of a grade are negative, but its totals may not be. The exact answer tells.
        let exact = Query { modulus: None, ..query.clone() };
        let mut found = match self.run_factored(&job.asking(job.goal.clone(), None), &exact) {
            Err(error) if error.kind() == ErrorKind::TooLarge => return Err(lacking),
            found => found?,
        };
        for entry in found.lists_mut().flatten() {
            entry.count = std::mem::take(&mut entry.count).reduced(job.modulus)?;
        }
        Ok(found)
    }

    fn run_factored(&self, job: &Job, query: &Query) -> Result<WeightedTerms> {
        if job.goal.weights.is_empty() {
            return self.run_with_group(job, query);
        }
        let factored = FactoredGoal::of(&job.goal);
        let mut found = self.run_with_group(&job.asking(factored.goal.clone(), job.modulus), query)?;
        found.lists_mut().try_for_each(|entries| factored.restore(entries, job.modulus))?;
        Ok(found)
    }

    fn run_with_group(&self, job: &Job, query: &Query) -> Result<WeightedTerms> {
        let Some(symmetry) = &query.up_to_symmetry else {
            return self.run(job.clone(), query).map(|(strategy, terms)| WeightedTerms {
                strategy,
                terms,
                symmetry: None,
            });
        };
        let (strategy, terms, group) = self.run_classes(job, query, symmetry)?;
        Ok(WeightedTerms { strategy, terms, symmetry: Some(group) })
    }

    /// Refuses if a configuration of a job's boards is negative in a grade whose weight is 0.
    pub(super) fn expect_powers_of_zero(&self, job: &Job, query: &Query) -> Result<()> {
        for (name, _) in query.weights.iter().filter(|(_, weight)| weight.value.is_zero()) {
            let negative = Query { fixed: query.fixed.clone(), ..Query::new() }.named_grade_in(name, i64::MIN..=-1);
            let (goal, _) = negative.goal(Question::Count, &self.rule)?;
            let (_, terms) = self.run(job.asking(goal, Some(LARGE_PRIME)), &negative.modulo(LARGE_PRIME))?;
            if terms.iter().flatten().any(|entry| !entry.count.is_zero()) {
                return Err(Error::bad_input(format!(
                    "the grade `{name}` can be negative, and 0 has no negative power: give it another weight, or fix it with -k {name}=0"
                )));
            }
        }
        Ok(())
    }
}

impl Query {
    /// Makes the entries of a job those of an [`Answer`].
    pub(super) fn finish(&self, question: Question, entries: &mut Vec<Entry<Number>>) {
        match question {
            Question::Count => {
                *entries = vec![Entry { grades: Vec::new(), count: only_count(std::mem::take(entries)) }]
            }
            Question::Table => entries.retain(|entry| !entry.count.is_zero()),
            Question::Max | Question::Min => {}
        }
        entries.iter_mut().for_each(|entry| entry.count = self.in_kind(std::mem::take(&mut entry.count)));
    }

    /// Returns a result as a decimal if a weight is one, however it was found.
    pub(super) fn in_kind(&self, number: Number) -> Number {
        if self.is_decimal() && !number.is_decimal() { number.into_decimal() } else { number }
    }
}

#[test]
fn the_large_prime_is_one() {
    assert!(crate::arith::is_prime(LARGE_PRIME));
}
