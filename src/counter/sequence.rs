//! This module computes sequences of counts, with as many terms as possible from each sweep.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::counting::{Counter, only_count};
use super::describe::Description;
use super::periods::{periodicity_of, resized};
use super::query::{Query, Question, Side};
use super::settings::Settings;
use crate::arith::{Count, Number};
use crate::error::{ErrorKind, Result};
use crate::lower::Periodicity;
use crate::model::{Board, Entry, Form, Knapsack, Rule, SymmetryName};
use crate::plan::Terms;
use crate::sweep::{Axis, Goal};
use crate::topology::{Direction, Topology};

/// The number of terms in the first sweep. Each further sweep has 16 times as many, so the first terms come at once and
/// little is done twice.
const FIRST_TERMS: usize = 1 << 10;

/// The most terms that are held at once.
const MOST_TERMS: usize = 1 << 22;

/// The memory of a knapsack's rule with its arguments, apart from its list of layers.
const RULE_BYTES: usize = 1000;

/// Is given the entries of each term, with something that says which it is.
pub(super) type EntrySink<'a, T> = dyn FnMut(&T, Vec<Entry<Number>>) -> Result<()> + 'a;

impl Counter {
    /// Calls `each` with n and the count for `board` with `side` replaced by n, for each n of `range` in order.
    ///
    /// Where the rows repeat, one sweep gives a thousand terms or more. The terms given before an error stand.
    pub fn sequence(
        &self,
        board: &Board,
        side: Side,
        range: RangeInclusive<Count>,
        query: &Query,
        mut each: impl FnMut(Count, Count) -> Result<()>,
    ) -> Result<()> {
        query.expect_no_weights("Counter::weighted_sequence")?;
        self.weighted_sequence(board, side, range, query, |n, count| each(n, count.into_count()))
    }

    /// Does what [`sequence`](Self::sequence) does, with the total weights under the query's [weights](Query::weight).
    pub fn weighted_sequence(
        &self,
        board: &Board,
        side: Side,
        range: RangeInclusive<Count>,
        query: &Query,
        mut each: impl FnMut(Count, Number) -> Result<()>,
    ) -> Result<()> {
        let describe = || {
            let description = Description::new("sequence", &self.rule, board, query)?;
            Ok(description.and(&format!("with N as {} N={}..{}", side.name(), range.start(), range.end())))
        };
        self.for_job(describe, |counter| {
            board.expect_any_size()?;
            let (goal, _) = query.goal(Question::Count, &self.rule)?;
            counter.each_size((board, side), range.clone(), &|size| size, (&goal, query), &mut |size, entries| {
                each(size.clone(), query.in_kind(only_count(entries)))
            })
        })
    }

    /// Calls `each` with the entries for each wanted size of `side` in a range, which are found in batches. A batch that does
    /// not fit is halved. `wanted_from` gives the first wanted size from its argument on.
    pub(super) fn each_size(
        &self,
        (board, side): (&Board, Side),
        range: RangeInclusive<Count>,
        wanted_from: &dyn Fn(Count) -> Count,
        (goal, query): (&Goal, &Query),
        each: &mut EntrySink<Count>,
    ) -> Result<()> {
        let (mut next, last) = range.into_inner();
        let shortest = resized(board, side, &next);
        let (rule, topology) = &self.undivided(&shortest, side.direction().unwrap_or(Direction::reading(&shortest)))?;
        let can_grow = side.direction().is_some() && (!topology.is_turned() || rule.can_turn(topology));
        // Each length of a ring has a group of shifts of its own.
        let is_shifted = topology.is_ring()
            && query.up_to_symmetry.as_ref().is_some_and(|symmetry| symmetry.has(SymmetryName::Shifts));
        let is_divided = board.symmetry.is_some() || query.up_to_symmetry.is_some();
        let periodicity = (can_grow && !is_shifted).then(|| periodicity_of(rule, topology, is_divided)).flatten();
        let (mut batch, mut most) = (FIRST_TERMS, MOST_TERMS);
        while next <= last {
            let terms =
                Count(&last.0 - &next.0).to_usize().unwrap_or(usize::MAX).saturating_add(1).min(batch).min(most);
            // Boards that are shorter than they are wide are quicker turned, each on its own.
            let is_short = rule.can_turn(topology) && Count(&next.0 + terms) <= (topology.strips() as u64).into();
            let shortest = topology.with_length(next.clone());
            let found = match periodicity.filter(|periodicity| periodicity.contains(&next) && terms > 1 && !is_short) {
                None => vec![self.entries(&resized(board, side, &next), goal, query)?],
                Some(Periodicity { period, .. }) => {
                    match self.sweep_terms(&shortest, period, terms, wanted_from, goal, query) {
                        Err(error) if error.kind() == ErrorKind::TooLarge => {
                            most = terms / 2;
                            continue;
                        }
                        found => found?,
                    }
                }
            };
            batch = batch.max(16 * found.len());
            for entries in found {
                if wanted_from(next.clone()) == next {
                    each(&next, entries)?;
                }
                next.0 += 1u8;
            }
            next = wanted_from(next);
        }
        Ok(())
    }

    /// Returns the entries for one board.
    pub(super) fn entries(&self, board: &Board, goal: &Goal, query: &Query) -> Result<Vec<Entry<Number>>> {
        Ok(self.run_weighted(&self.job(board, goal, query)?, query)?.terms.pop().unwrap_or_default())
    }

    /// Returns the entries for `terms` consecutive lengths, from that of `shortest` on. Each residue modulo the period
    /// takes one sweep, unless none of its lengths is wanted.
    fn sweep_terms(
        &self,
        shortest: &Topology,
        period: usize,
        terms: usize,
        wanted_from: &dyn Fn(Count) -> Count,
        goal: &Goal,
        query: &Query,
    ) -> Result<Terms> {
        let (mut found, length) = (vec![Vec::new(); terms], |term: usize| Count(&shortest.length().0 + term));
        for residue in 0..period.min(terms) {
            if (residue..terms).step_by(period).all(|term| wanted_from(length(term)) != length(term)) {
                continue;
            }
            let (rule, topology) = self.fitted(shortest.with_length(length(residue)).board(), shortest.direction())?;
            let job = self.job_on(&rule, topology, goal, query);
            let answers = self.run_weighted(&job.with_terms((terms - residue).div_ceil(period)), query)?.terms;
            found[residue..].iter_mut().step_by(period).zip(answers).for_each(|(own, entries)| *own = entries);
        }
        Ok(found)
    }

    /// Counts by each rule in turn on one board. Knapsacks that differ only in their totals share a sweep.
    pub(crate) fn count_each(
        rules: impl Iterator<Item = Result<Rule>>,
        settings: &Settings,
        board: &Board,
        query: &Query,
        mut each: impl FnMut(Number) -> Result<()>,
    ) -> Result<()> {
        let mut rules = rules.peekable();
        while let Some(rule) = rules.next() {
            let mut alike = vec![rule?];
            let bytes_each = RULE_BYTES + knapsack(&alike[0]).map_or(0, |knapsack| knapsack.holds.len());
            // A checkpoint knows a batch by its terms, so short sequences are cut alike under any limit.
            let has_room = |held: usize| {
                held < FIRST_TERMS
                    || (held < MOST_TERMS && settings.context.limits.fits(2.0 * (held * bytes_each) as f64))
            };
            while let Some(next) = rules.next_if(|next| has_room(alike.len()) && differ_in_total(&alike[0], next)) {
                alike.push(next?);
            }
            let counter = |rule: &Rule| Self::new(rule.clone()).with_settings(settings.clone());
            match Self::all_totals(&alike, settings, board, query)? {
                Some(counts) => counts.into_iter().try_for_each(&mut each)?,
                None => alike.iter().try_for_each(|rule| each(counter(rule).weighted_count(board, query)?))?,
            }
        }
        Ok(())
    }

    /// Returns the counts of knapsacks that differ only in their totals, from one table of all totals. It returns `None` if
    /// they are too few or too far apart for that to pay, or if the table does not fit.
    fn all_totals(rules: &[Rule], settings: &Settings, board: &Board, query: &Query) -> Result<Option<Vec<Number>>> {
        let totals = rules.iter().filter_map(knapsack).map(|knapsack| knapsack.total.as_ref()).collect_vec();
        let Some(largest) = totals.iter().position_max().filter(|_| rules.len() > 1) else { return Ok(None) };
        let most = totals[largest].and_then(Count::to_usize).filter(|&most| most <= 64 * rules.len());
        let Some(most) = most else { return Ok(None) };
        query.goal(Question::Count, &rules[largest])?;
        let counter = Self::new(rules[largest].clone()).with_settings(settings.clone());
        let goal =
            Goal { axes: vec![Axis { grade: 0, least: 0, most: most as i64, is_listed: true }], ..Goal::default() };
        let table = match counter.run(counter.job(board, &goal, query)?, query) {
            Err(error) if error.kind() == ErrorKind::TooLarge => return Ok(None),
            answer => answer?.1.concat(),
        };
        let count = |total: Option<&Count>| {
            let total = total?.to_u64()? as i64;
            table.binary_search_by_key(&total, |entry| entry.grades[0]).ok().map(|at| table[at].count.clone())
        };
        Ok(Some(totals.into_iter().map(|total| count(total).unwrap_or_default()).collect()))
    }
}

fn knapsack(rule: &Rule) -> Option<&Knapsack> {
    if let Form::Knapsack(knapsack) = &rule.form { Some(knapsack) } else { None }
}

/// Returns whether both rules are knapsacks that are the same but for their totals.
fn differ_in_total(a: &Rule, b: &Result<Rule>) -> bool {
    let b = b.as_ref().ok().and_then(knapsack);
    knapsack(a).zip(b).is_some_and(|(a, b)| *a == Knapsack { total: a.total.clone(), ..b.clone() })
}
