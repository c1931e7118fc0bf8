//! A request is answered with a typed reply. Nothing here prints or draws.

use std::time::Duration;

use super::bench::Benches;
use super::builder::Request;
use super::check;
use super::check::report::CheckReport;
use super::command::Verb;
use super::counters::CounterCache;
use super::input::Input;
use super::listing::Listing;
use super::options::Options;
use super::render::format::OutputFormat;
use super::sequence::SequenceTerms;
use super::small_rules::Summary;
use crate::arith::{Count, Number};
use crate::counter::{Answer, Counter, Formula, Polynomial, Question, Settings, Shard, Spectrum};
use crate::error::{Error, Result};
use crate::model::{Board, Problem};
use crate::plan::Explanation;
use crate::plot::{MOST_DRAWN_CELLS, Overlay, Plot};
use crate::sample::Marginals;

const DEFAULT_CHECKPOINT_EVERY: Duration = Duration::from_secs(60);

/// The answer to a request. A sequence and a listing may be endless, so they are computed as they are read.
#[derive(Debug)]
#[expect(missing_docs, reason = "most variants are named after the type that they hold")]
pub enum Reply<'a> {
    /// A count or a table.
    Counts(Answer<Number>),
    /// A maximum or a minimum.
    Optimum(Answer<Number>),
    Shard(Shard),
    Sequence(SequenceTerms<'a>),
    Formula(Formula),
    Polynomial(Polynomial),
    Growth(Spectrum),
    /// Samples, or configurations in reading order.
    Listing(Listing),
    /// The index of a configuration.
    Rank(Count),
    /// Marginals, and what their picture shows besides.
    Marginals(Marginals<Number>, Vec<Overlay>),
    Explanation(Explanation),
    Benches(Benches),
    Check(CheckReport),
    Summary(Summary<'a>),
}

impl Reply<'_> {
    /// Fails if the reply reports a fault: a failed check, or strategies that disagree. The reply is still worth showing.
    pub fn verdict(&self) -> Result<()> {
        match self {
            Self::Benches(benches) if !benches.agree() => Err(Error::failed("the strategies gave different counts")),
            Self::Check(report) => report.verdict(),
            _ => Ok(()),
        }
    }
}

impl Request {
    /// Answers the request for the problem of `counters`. It is for the Python package, and may change in any release.
    #[doc(hidden)]
    pub fn answer<'a>(&'a self, counters: &'a CounterCache, settings: &Settings) -> Result<Reply<'a>> {
        let (problem, settings) = (&counters.problem, self.settings(settings));
        let Options { query, shard, plot, .. } = &self.options;
        self.options.doubts.iter().for_each(|doubt| settings.note(doubt));
        let instance = || self.instance(counters, &settings);
        let ask = |question, reply: fn(Answer<Number>) -> Reply<'a>| {
            if self.is_varied() {
                return SequenceTerms::new(self, question, counters, settings.clone()).map(Reply::Sequence);
            }
            let (counter, board) = instance()?;
            if let Some((part, parts)) = *shard {
                return counter.shard(question, &board, query, part, parts).map(Reply::Shard);
            }
            if plot.is_some() {
                Plot::expect_grades(query.by.len().max(1))?;
            }
            counter.weighted_answer(question, &board, query).map(reply)
        };
        match self.command.verb {
            Verb::Count | Verb::Sequence => ask(Question::Count, Reply::Counts),
            Verb::Table => ask(Question::Table, Reply::Counts),
            Verb::Max => ask(Question::Max, Reply::Optimum),
            Verb::Min => ask(Question::Min, Reply::Optimum),
            Verb::Formula => {
                let (counter, board) = instance()?;
                if self.has_one_growing_side() {
                    return self.formula(&counter, &board).map(Reply::Formula);
                }
                self.polynomial(&counter, &board).map(Reply::Polynomial)
            }
            Verb::Growth => {
                let (counter, board) = instance()?;
                let (side, (_, step)) = self.growing_side()?;
                if step > 1 {
                    settings.note(&format!("the factor is for one row, and each N adds {step}"));
                }
                let eigenvalues = self.options.eigenvalues.unwrap_or(1);
                let has_densities = self.options.is_about_spectrum() || self.options.format == OutputFormat::Json;
                counter.top_of_spectrum(&board, side, query, eigenvalues, has_densities).map(Reply::Growth)
            }
            Verb::Sample | Verb::Enumerate => {
                let (counter, board) = self.instance_to_look_at(counters, &settings)?;
                let overlays = self.overlays(problem, counter.rule(), &board)?;
                Listing::new(self, &counter, &board, overlays).map(Reply::Listing)
            }
            Verb::Rank => {
                let (counter, board) = self.instance_to_look_at(counters, &settings)?;
                self.rank(problem, &counter, &board).map(Reply::Rank)
            }
            Verb::Marginals if plot.is_some() && query.modulus.is_some() => {
                Err(Error::bad_input("a heat map shows shares of the total, which residues do not give: drop --mod"))
            }
            Verb::Marginals => {
                let (counter, board) = self.instance_to_look_at(counters, &settings)?;
                let overlays = self.overlays(problem, counter.rule(), &board)?;
                let marginals = match &self.options.of {
                    Some(condition) => counter.weighted_marginals_of(&board, query, &condition.to_string())?,
                    None => counter.weighted_marginals(&board, query)?,
                };
                Ok(Reply::Marginals(marginals, overlays))
            }
            Verb::Explain => {
                let (counter, board) = instance()?;
                let lists_grades = query.up_to.is_some() || !query.by.is_empty();
                let default = if lists_grades { Question::Table } else { Question::Count };
                counter.explain(self.options.question.unwrap_or(default), &board, query).map(Reply::Explanation)
            }
            Verb::Bench => Benches::run(self, problem, settings).map(Reply::Benches),
            Verb::Check => check::run(self, problem, &settings).map(Reply::Check),
            Verb::Show => Summary::of(problem, &self.operands.arguments).map(Reply::Summary),
        }
    }

    fn rank(&self, problem: &Problem, counter: &Counter, board: &Board) -> Result<Count> {
        counter.expect_cells()?;
        let (query, rule, notation) =
            (&self.options.query, counter.rule(), self.notation(problem).for_configurations());
        let map = match self.options.of.as_ref().expect("the request is finished") {
            Input::Configuration(configuration) => return counter.rank_of(board, query, configuration),
            Input::Map(map) => notation.with_digits_read(map).with_pins_checked(rule)?,
            path => notation.map(&*self.files.open(&path.to_string())?, rule.number_of_values(), Some(board))?,
        };
        counter.rank(board, query, &map)
    }

    /// Returns the `given` settings with the request's route, threads, memory and checkpoint in place of their own.
    pub(super) fn settings(&self, given: &Settings) -> Settings {
        let Options { exact, threads, memory, checkpoint, checkpoint_every, .. } = &self.options;
        let settings = threads.iter().copied().fold(given.clone(), Settings::threads);
        let settings = exact.iter().copied().fold(settings, Settings::exact);
        let settings = memory.iter().copied().fold(settings, Settings::memory);
        let every = checkpoint_every.unwrap_or(DEFAULT_CHECKPOINT_EVERY);
        let mut settings = checkpoint.iter().fold(settings, |settings, folder| settings.checkpoint(folder, every));
        // A checkpoint serves one job, and a check is many short ones.
        settings.checkpoint.take_if(|_| self.command.verb == Verb::Check);
        settings
    }

    /// Returns the counter and the board for samples, listings and marginals, unless the board is too large for `--plot`.
    fn instance_to_look_at(&self, counters: &CounterCache, settings: &Settings) -> Result<(Counter, Board)> {
        let (counter, board) = self.instance(counters, settings)?;
        if self.options.plot.is_some() && board.places() > (MOST_DRAWN_CELLS as u64).into() {
            return Err(Error::too_large(format!(
                "a picture may have at most {MOST_DRAWN_CELLS} cells: try a smaller board, or drop --plot"
            )));
        }
        if self.options.query.strategy.is_some() {
            settings.note(&format!("`{}` sweeps a graph of its own: --strategy changes nothing", self.command.name));
        }
        Ok((counter, board))
    }
}
