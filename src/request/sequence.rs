//! The `sequence` command gives a count for each value of `N`. Terms are handed on as they are found, and none is kept.

use std::mem;

use dashu_int::IBig;
use itertools::Itertools;

use super::{builder::Request, counters::CounterCache, operands::as_side};
use crate::arith::Number;
use crate::counter::{Counter, Description, Settings};
use crate::error::{Error, Result};
use crate::plot::Height;

/// The memory of a term's point, while a picture is drawn.
const POINT_BYTES: usize = 160;

/// The memory of a term on its way into a dict of Python's, apart from its digits. Those are held twice.
const COLLECTED_TERM_BYTES: usize = 400;

/// The terms of a sequence, which are computed when they are read.
#[derive(Debug)]
pub struct SequenceTerms<'a> {
    request: &'a Request,
    counters: &'a CounterCache,
    settings: Settings,
    /// Each `N` so far with the height of its count, if a picture is wanted and no term has failed.
    pub(super) heights: Option<Vec<(IBig, Height)>>,
    is_collected: bool,
}

impl<'a> SequenceTerms<'a> {
    pub(super) fn new(request: &'a Request, counters: &'a CounterCache, settings: Settings) -> Self {
        Self { request, counters, settings, heights: None, is_collected: false }
    }

    /// Has the terms leave what their picture needs. It must be called before they are read.
    pub fn prepare_picture(&mut self) {
        self.heights = Some(Vec::new());
    }

    /// Has the terms count against the memory limit, for a reader that keeps them all.
    pub fn prepare_collection(&mut self) {
        self.is_collected = true;
    }

    /// Calls `each` with every `N` and its count, in ascending order. The terms given before an error stand.
    pub fn for_each(&mut self, mut each: impl FnMut(IBig, Number) -> Result<()>) -> Result<()> {
        let mut heights = self.heights.take();
        let job = |settings: &Settings| {
            self.compute(settings, &mut |n, count| {
                if let Some(heights) = &mut heights {
                    settings.context.keep(POINT_BYTES, "the terms so far")?;
                    heights.push((n.clone(), Height::from(&count)));
                }
                if self.is_collected {
                    settings.context.keep(COLLECTED_TERM_BYTES + count.bits() / 3, "the terms so far")?;
                }
                each(n, count)
            })
        };
        self.settings.for_job(|| self.describe(), job)?;
        self.heights = heights;
        Ok(())
    }

    /// Describes the whole sequence as one job. Stored checkpoints are recognised by this text, so it must not change.
    fn describe(&self) -> Result<Description> {
        let (Request { operands, options, .. }, problem) = (self.request, &self.counters.problem);
        let (first, last) = operands.range()?;
        let rule = problem.rule(&operands.arguments_at(first))?;
        let parameters = operands.varied_parameters.iter().cloned().sorted();
        let varied = operands.varied_side.map(|side| side.name()).into_iter().chain(parameters).join(",");
        let description =
            Description::new("sequence", &rule, &self.request.board_for(problem, &rule)?, &options.query)?;
        Ok(description.and(&format!("with N as {varied} N={first}..{last}")))
    }

    fn compute(&self, settings: &Settings, each: &mut dyn FnMut(IBig, Number) -> Result<()>) -> Result<()> {
        let (operands, query, problem) = (&self.request.operands, &self.request.options.query, &self.counters.problem);
        let (first, last) = operands.range()?;
        let rule_at = |n: &IBig| {
            // Millions of rules may be held at once, and only a checkpoint needs their origins.
            let mut rule = problem.rule(&operands.arguments_at(n))?;
            rule.origin.take_if(|_| settings.context.journal.is_none());
            Ok::<_, Error>(rule)
        };
        let board = self.request.board_for(problem, &rule_at(first)?)?;

        let Some(side) = operands.varied_side else {
            let mut n = first.clone();
            return Counter::count_each(operands.values()?.map(|n| rule_at(&n)), settings, &board, query, |count| {
                let next = &n + 1;
                each(mem::replace(&mut n, next), count)
            });
        };
        let mut sweep = |counter: Counter, first: &IBig, last: &IBig| {
            let (counter, sizes) = (counter.with_settings(settings.clone()), as_side(first)?..=as_side(last)?);
            counter.weighted_sequence(&board, side, sizes, query, |n, count| each(n.0.into(), count))
        };
        if operands.varied_parameters.is_empty() {
            return sweep(self.counters.counter(&operands.arguments)?, first, last);
        }
        // Where N is also a parameter, each term has a rule of its own.
        operands.values()?.try_for_each(|n| sweep(Counter::new(rule_at(&n)?), &n, &n))
    }
}
