//! This module answers one question about each of a list of boards and queries, as the terms of a sequence or an array need.
//!
//! The list is sorted into *strips*. The terms of a strip differ only in one side, along which they are swept, and in the
//! values that they want of their grades. One sweep gives a table for each length, and each term is read off those.

use std::rc::Rc;

use hashbrown::HashMap;
use itertools::Itertools;

use super::counting::Counter;
use super::describe::Description;
use super::query::{Query, Question, Side};
use super::sequence::EntrySink;
use crate::arith::{Count, Number};
use crate::error::{ErrorKind, Result};
use crate::model::{Board, Entry};
use crate::plan::add_up;
use crate::sweep::{Axis, Goal};

/// A strip goes on across a gap in its lengths of up to 2^width rows, within these bounds. Starting again costs about as much.
const BRIDGED_ROWS: [u64; 2] = [1 << 6, 1 << 12];

/// One term to compute. Terms share sweeps only if they have the same counter, and not a clone of it.
pub(crate) struct Term {
    pub(crate) counter: Rc<Counter>,
    pub(crate) board: Board,
    pub(crate) query: Query,
}

/// A term in its strip.
struct Member {
    number: usize,
    length: Count,
    goal: Goal,
    term: Term,
}

/// What the terms of a strip have in common.
#[derive(PartialEq, Eq, Hash)]
struct StripKey {
    counter: *const Counter,
    axis: usize,
    /// Its side along the axis is 0, unless it cannot be resized.
    board: Board,
    goal: Goal,
    /// The query without its values of grades.
    words: String,
}

impl Counter {
    /// Answers a question for each board and query of a list, and calls `each` with the index and the
    /// [entries](crate::Answer::entries) of each, in order. The terms given before an error stand.
    ///
    /// Boards that differ only in their longest side share a sweep, and so do queries that differ only in the values of
    /// grades. So this is the way to a triangle, an array, or a sequence on 4 × 2n.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query, Question};
    ///
    /// let knights = Counter::new(CellRule::new(2).forbid("1../..1", Orient::All).into());
    /// let terms: Vec<_> = (1..=4).map(|n| (Board::new(n, n), Query::new().grade(n as i64))).collect();
    /// let mut counts = Vec::new();
    /// knights.terms(Question::Count, &terms, |_, entries| Ok(counts.push(entries[0].count.clone())))?;
    /// assert_eq!(counts, [1, 6, 36, 412]);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn terms(
        &self,
        question: Question,
        terms: &[(Board, Query)],
        mut each: impl FnMut(usize, Vec<Entry>) -> Result<()>,
    ) -> Result<()> {
        terms.iter().try_for_each(|(_, query)| query.expect_no_weights("Counter::weighted_terms"))?;
        self.weighted_terms(question, terms, |index, entries| {
            each(index, entries.into_iter().map(Entry::into_counted).collect())
        })
    }

    /// Does what [`terms`](Self::terms) does, with the total weights under each query's [weights](Query::weight).
    pub fn weighted_terms(
        &self,
        question: Question,
        terms: &[(Board, Query)],
        mut each: impl FnMut(usize, Vec<Entry<Number>>) -> Result<()>,
    ) -> Result<()> {
        let described = terms.iter().map(|(board, query)| Description::new(question.name(), &self.rule, board, query));
        self.for_job(
            || Ok(Description::of_terms(described.try_collect()?)),
            |counter| {
                let counter = Rc::new(counter.clone());
                let term = |(board, query): &(Board, Query)| Term {
                    counter: counter.clone(),
                    board: board.clone(),
                    query: query.clone(),
                };
                answer_terms(question, terms.iter().map(term).collect(), &mut each)
            },
        )
    }
}

/// Does the work of [`Counter::terms`]. Each strip is swept when its first term is due, and a term waits for those before it.
pub(crate) fn answer_terms(
    question: Question,
    terms: Vec<Term>,
    each: &mut dyn FnMut(usize, Vec<Entry<Number>>) -> Result<()>,
) -> Result<()> {
    let (mut waiting, mut given) = (vec![None; terms.len()], 0);
    let mut finish = |member: &Member, mut entries| {
        member.term.query.finish(question, &mut entries);
        waiting[member.number] = Some(entries);
        while let Some(entries) = waiting.get_mut(given).and_then(Option::take) {
            each(given, entries)?;
            given += 1;
        }
        Ok(())
    };
    // Each strip is dropped when it is done, and with the last of a counter go its graphs.
    strips(question, terms)?.into_iter().try_for_each(|(axis, members)| answer_strip(axis, &members, &mut finish))
}

/// Returns the indices of the terms in each strip.
pub(crate) fn indices_by_strip(question: Question, terms: Vec<Term>) -> Result<Vec<Vec<usize>>> {
    let strips = strips(question, terms)?.into_iter();
    Ok(strips.map(|(_, members)| members.iter().map(|member| member.number).collect()).collect())
}

/// Returns the axis and the members of each strip, in the order of their first terms. The members ascend in length.
fn strips(question: Question, terms: Vec<Term>) -> Result<Vec<(usize, Vec<Member>)>> {
    let mut alike = HashMap::<StripKey, Vec<Member>>::new();
    for (number, term) in terms.into_iter().enumerate() {
        let Term { counter, board, query } = &term;
        query.expect_weights_to_suit(question)?;
        let (goal, axis) = (query.goal(question, &counter.rule)?.0, board.easiest_axis());
        let mut key = StripKey {
            counter: Rc::as_ptr(counter),
            axis,
            board: board.clone(),
            goal: shared_part(&goal, query, &board.frontier_along(axis)),
            words: format!("{:?}", Query { fixed: Vec::new(), up_to: None, ..query.clone() }),
        };
        if board.is_uniform() && counter.rule.has_board() {
            key.board.set_side(axis, Count::default());
        }
        alike.entry(key).or_default().push(Member { number, length: board.side(axis), goal, term });
    }

    let mut strips = Vec::<(usize, Vec<Member>)>::new();
    for (StripKey { axis, board, .. }, members) in alike {
        let width = board.frontier_along(axis).to_u64().unwrap_or(u64::MAX).min(32);
        let (gap, first) = ((1 << width).clamp(BRIDGED_ROWS[0], BRIDGED_ROWS[1]), strips.len());
        for member in members.into_iter().sorted_by(|a, b| a.length.cmp(&b.length)) {
            match strips[first..].last_mut() {
                Some((_, strip)) if member.length.0 <= &strip[strip.len() - 1].length.0 + gap => strip.push(member),
                _ => strips.push((axis, vec![member])),
            }
        }
    }
    strips.sort_by_cached_key(|(_, members)| members.iter().map(|member| member.number).min());
    Ok(strips)
}

/// Returns a goal without the values of grades that a table can serve as well as any others.
///
/// Below the width, each piece more multiplies the cost, so such a term should not wait for a larger one. The weight 0 is
/// checked against the values that a query fixes.
fn shared_part(goal: &Goal, query: &Query, width: &Count) -> Goal {
    let mut shared = goal.clone();
    if query.weights.iter().all(|(_, weight)| !weight.value.is_zero()) {
        let large =
            shared.axes.iter_mut().filter(|axis| width.to_u64().is_some_and(|width| axis.most.max(0) as u64 > width));
        large.for_each(|axis| (axis.least, axis.most) = (i64::MIN, i64::MAX));
    }
    shared
}

fn answer_strip(axis: usize, members: &[Member], finish: &mut EntrySink<Member>) -> Result<()> {
    let ([first @ Member { term: Term { counter, board, query }, .. }, ..], [.., last]) = (members, members) else {
        return Ok(());
    };
    let (table, mut left, mut is_finishing) = (common_table(members), members, false);
    let mut read_off = |length: &Count, entries: Vec<Entry<Number>>| {
        is_finishing = true;
        while let Some((member, rest)) = left.split_first().filter(|(member, _)| member.length == *length) {
            finish(member, part_of_table(&entries, &table, &member.goal, query.modulus)?)?;
            left = rest;
        }
        is_finishing = false;
        Ok(())
    };
    let outcome = if first.length == last.length {
        counter.entries(board, &table, query).and_then(|entries| read_off(&first.length, entries))
    } else {
        let wanted_from = |length: Count| {
            let next = members.get(members.partition_point(|member| member.length < length));
            next.map_or(length, |member| member.length.clone())
        };
        let lengths = first.length.clone()..=last.length.clone();
        counter.each_size((board, Side::EACH_ALONE[axis]), lengths, &wanted_from, (&table, query), &mut read_off)
    };
    match outcome {
        // The table for all may not fit where that for half of them does.
        Err(error)
            if error.kind() == ErrorKind::TooLarge
                && !is_finishing
                && left.iter().any(|member| member.goal != table) =>
        {
            left.chunks(left.len().div_ceil(2)).try_for_each(|half| answer_strip(axis, half, finish))
        }
        outcome => outcome,
    }
}

/// Returns the goal that lists each grade of which the members want different values.
fn common_table(members: &[Member]) -> Goal {
    let mut table = members[0].goal.clone();
    for (index, axis) in table.axes.iter_mut().enumerate() {
        let all = || members.iter().map(|member| member.goal.axes[index]);
        if !all().all_equal() {
            let widen = |hull: Axis, own: Axis| Axis {
                least: hull.least.min(own.least),
                most: hull.most.max(own.most),
                ..hull
            };
            *axis = all().fold(Axis { is_listed: true, ..*axis }, widen);
        }
    }
    table
}

/// Returns the entries of a goal from those of a table that holds them. The grades that only the table lists come last.
fn part_of_table(
    entries: &[Entry<Number>],
    table: &Goal,
    goal: &Goal,
    modulus: Option<u64>,
) -> Result<Vec<Entry<Number>>> {
    let listed = goal.axes.iter().zip(&table.axes).filter(|(_, axis)| axis.is_listed).map(|(own, _)| own).collect_vec();
    let is_wanted = |entry: &&Entry<Number>| {
        listed.iter().zip(&entry.grades).all(|(axis, value)| (axis.least..=axis.most).contains(value))
    };
    let hidden = listed.iter().filter(|axis| !axis.is_listed).count();
    add_up(entries.iter().filter(is_wanted).cloned().collect(), hidden, (goal.optimum, modulus), |_| Ok(true))
}
