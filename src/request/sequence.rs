//! A request with a range gives an answer for each of its terms. They are handed on as they are found, and none is kept.

use std::rc::Rc;

use dashu_int::{IBig, UBig};
use hashbrown::HashMap;
use itertools::Itertools;

use super::{
    builder::Request,
    counters::CounterCache,
    variable::{Indices, NumberedTerm},
};
use crate::arith::{Count, Number};
use crate::counter::{Counter, Description, Query, Question, Settings, Term, answer_terms, indices_by_strip};
use crate::error::{Error, Result};
use crate::model::{Board, Entry, Rule};
use crate::plan::Explanation;
use crate::plot::Height;

/// The memory of a term's point, while a picture is drawn.
const POINT_BYTES: usize = 160;

/// The memory of an entry on its way into a dict of Python's, apart from its digits. Those are held twice.
const COLLECTED_ENTRY_BYTES: usize = 400;

/// So many terms are sorted into strips at first, and then 16 times as many up to the most.
const FIRST_TERMS: usize = 1 << 10;
const MOST_TERMS: usize = 1 << 16;

/// The most terms that are sorted into tasks.
const MOST_DEALT: usize = 1 << 20;

/// The memory of a term while it waits.
const TERM_BYTES: usize = 1500;

type EachTerm<'a> = dyn FnMut(IBig, Vec<Entry<Number>>) -> Result<()> + 'a;

/// The terms of a sequence, which are computed when they are read.
#[derive(Debug)]
pub struct SequenceTerms<'a> {
    request: &'a Request,
    counters: &'a CounterCache,
    settings: Settings,
    /// What each term answers.
    pub question: Question,
    /// The names of the grades that each entry gives.
    pub grades: Vec<String>,
    /// Each `N` so far with the height of its count, if a picture is wanted and no term has failed.
    pub(super) heights: Option<Vec<(IBig, Height)>>,
    is_collected: bool,
}

impl<'a> SequenceTerms<'a> {
    pub(super) fn new(
        request: &'a Request,
        question: Question,
        counters: &'a CounterCache,
        settings: Settings,
    ) -> Result<Self> {
        let mut terms =
            Self { request, counters, settings, question, grades: Vec::new(), heights: None, is_collected: false };
        if question != Question::Count {
            let indices = terms.first_indices()?;
            terms.grades = request.query_at(&indices)?.goal(question, &terms.rule_at(&indices)?)?.1;
        }
        Ok(terms)
    }

    /// Has counts leave what their picture needs. It must be called before they are read.
    pub fn prepare_picture(&mut self) {
        self.heights = (self.question == Question::Count).then(Vec::new);
    }

    /// Has the terms count against the memory limit, for a reader that keeps them all.
    pub fn prepare_collection(&mut self) {
        self.is_collected = true;
    }

    /// Calls `each` with the number and the entries of every term, in order. A count has one entry. The terms given before an
    /// error stand.
    pub fn for_each(&mut self, mut each: impl FnMut(IBig, Vec<Entry<Number>>) -> Result<()>) -> Result<()> {
        let mut heights = self.heights.take();
        let job = |settings: &Settings| {
            self.compute(settings, &mut |n, entries| {
                if let Some(heights) = &mut heights {
                    settings.context.keep(POINT_BYTES, "the terms so far")?;
                    heights.push((n.clone(), Height::from(&entries[0].count)));
                }
                if self.is_collected {
                    let bytes =
                        entries.iter().map(|entry| COLLECTED_ENTRY_BYTES + entry.count.bits() / 3).sum::<usize>();
                    settings.context.keep(bytes.max(COLLECTED_ENTRY_BYTES), "the terms so far")?;
                }
                each(n, entries)
            })
        };
        self.settings.for_job(|| self.describe(), job)?;
        self.heights = heights;
        Ok(())
    }

    fn first_indices(&self) -> Result<Indices> {
        Ok(self.request.each_term()?.next().expect("there is a term").1)
    }

    fn rule_at(&self, indices: &Indices) -> Result<Rule> {
        self.counters.problem.rule(&self.request.operands.arguments_at(indices)?)
    }

    /// Describes the whole sequence as one job.
    fn describe(&self) -> Result<Description> {
        let (request, rule) = (self.request, self.rule_at(&self.first_indices()?)?);
        let board = request.board_for(&self.counters.problem, &rule)?;
        Ok(Description::new(request.command.name, &rule, &board, &request.options.query)?
            .and(&request.shape_in_words()?))
    }

    fn compute(&self, settings: &Settings, each: &mut EachTerm) -> Result<()> {
        let (request @ Request { operands, options, .. }, first) = (self.request, self.first_indices()?);
        let board = request.board_for(&self.counters.problem, &self.rule_at(&first)?)?;
        let mut count = |n: IBig, count: Number| each(n, vec![Entry { grades: Vec::new(), count }]);
        let is_plain = self.question == Question::Count && !request.has_varied_grades();
        let is_n_alone = operands.varied_parameters.is_empty()
            && request.only.is_empty()
            && request.each_varying().all(|side| side.is_n())
            && operands.range.as_ref().is_some_and(|steps| steps.step.is_one());

        // These two shapes may have millions of terms, which are then never listed.
        match operands.varied_side() {
            None if is_plain => {
                let rule = |(_, indices)| {
                    // Only a checkpoint needs the origins of the rules, which are many.
                    let mut rule = self.rule_at(&indices)?;
                    rule.origin.take_if(|_| settings.context.journal.is_none());
                    Ok::<_, Error>(rule)
                };
                let mut numbers = request.each_term()?.map(|(n, _)| n);
                Counter::count_each(request.each_term()?.map(rule), settings, &board, &options.query, |found| {
                    count(numbers.next().expect("each rule has a number"), found)
                })
            }
            Some(side) if is_plain && is_n_alone => {
                let first = operands.board_at(&board, &first)?.side(side.axes()[0]);
                let last = Count(UBig::try_from(operands.steps()?.last.clone()).unwrap_or_default());
                let counter = self.counters.counter(&operands.arguments)?.with_settings(settings.clone());
                counter
                    .weighted_sequence(&board, side, first..=last, &options.query, |n, found| count(n.0.into(), found))
            }
            _ => self.in_strips(&board, settings, each),
        }
    }

    /// Lists the terms a batch at a time, so that those which are alike can share their sweeps.
    fn in_strips(&self, board: &Board, settings: &Settings, each: &mut EachTerm) -> Result<()> {
        let (mut numbered_terms, mut batch) = (self.request.each_term()?.peekable(), FIRST_TERMS);
        while numbered_terms.peek().is_some() {
            let (numbered, mut terms) = (numbered_terms.by_ref().take(batch).collect_vec(), Vec::new());
            // The terms before one that is in error are still given.
            let listed = self.list(board, &numbered, settings, &mut terms);
            answer_terms(self.question, terms, &mut |index, entries| each(numbered[index].0.clone(), entries))
                .and(listed)?;
            // A checkpoint knows a batch by its terms, so short sequences are cut alike under any limit.
            let has_one_rule = self.request.operands.varied_parameters.is_empty();
            if has_one_rule && settings.context.limits.fits((32 * batch * TERM_BYTES) as f64) {
                batch = (16 * batch).min(MOST_TERMS);
            }
        }
        Ok(())
    }

    /// Adds the term of each pair of indices to a list, up to the first that is in error.
    fn list(
        &self,
        board: &Board,
        numbered_terms: &[NumberedTerm],
        settings: &Settings,
        terms: &mut Vec<Term>,
    ) -> Result<()> {
        let (operands, mut counters) = (&self.request.operands, HashMap::<String, Rc<Counter>>::new());
        if operands.varied_side().is_some() {
            board.expect_any_size()?;
        }
        for (_, indices) in numbered_terms {
            let arguments = operands.arguments_at(indices)?;
            let counter = match counters.get(&arguments.to_string()) {
                Some(counter) => counter.clone(),
                None if operands.varied_parameters.is_empty() => {
                    self.counters.counter(&arguments)?.with_settings(settings.clone()).into()
                }
                None => Counter::new(self.rule_at(indices)?).with_settings(settings.clone()).into(),
            };
            counters.insert(arguments.to_string(), counter.clone());
            terms.push(Term {
                counter,
                board: operands.board_at(board, indices)?,
                query: self.request.query_at(indices)?,
            });
        }
        Ok(())
    }

    /// Returns the numbers and the indices of all the terms, and the terms.
    fn all_terms(&self) -> Result<(Vec<NumberedTerm>, Vec<Term>)> {
        let (numbered_terms, mut terms) = (self.request.each_term()?.take(MOST_DEALT + 1).collect_vec(), Vec::new());
        if numbered_terms.len() > MOST_DEALT {
            return Err(Error::too_large(format!("at most {MOST_DEALT} terms can be dealt out as tasks: give fewer")));
        }
        let board = self.request.board_for(&self.counters.problem, &self.rule_at(&numbered_terms[0].1)?)?;
        self.list(&board, &numbered_terms, &self.settings, &mut terms).map(|()| (numbered_terms, terms))
    }

    /// Sorts the terms into those that share a sweep, so that a cluster can make a task of each lot.
    pub fn strips(&self) -> Result<Vec<Vec<NumberedTerm>>> {
        let (numbered_terms, terms) = self.all_terms()?;
        let strips = indices_by_strip(self.question, terms)?.into_iter();
        Ok(strips
            .map(|strip| strip.into_iter().sorted().map(|index| numbered_terms[index].clone()).collect())
            .collect())
    }

    /// Explains the last term. Its plain count is the largest of those that a count up to symmetry takes.
    pub fn explain_last(&self) -> Result<Explanation> {
        let Term { counter, board, query } = self.all_terms()?.1.pop().expect("there is a term");
        counter.explain(self.question, &board, &Query { up_to_symmetry: None, ..query })
    }
}
