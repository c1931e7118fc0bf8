//! Carrying out a request.

use std::io::Write;

use super::{
    check,
    render::print,
    request::{Command, Request},
    sequence,
    show::Description,
};
use crate::{
    Counter, Settings,
    counter::Question,
    error::Result,
    model::{Board, Problem},
};

impl Request {
    /// Answers the request for a problem, and writes to `out` what the command line would print.
    /// `--threads` and `--memory` override `settings`.
    ///
    /// # Errors
    /// As the command would. Nothing is written then, except the finished terms of a sequence and the report of a check.
    pub fn run(&self, problem: &Problem, settings: &Settings, out: &mut dyn Write) -> Result<()> {
        let settings = self.threads.into_iter().fold(settings.clone(), Settings::threads);
        let settings = self.memory.into_iter().fold(settings, Settings::memory);
        match self.command {
            Command::Count => self.answer(Question::Count, problem, settings, out),
            Command::Table => self.answer(Question::Table, problem, settings, out),
            Command::Sequence => sequence::run(self, problem, &settings, out),
            Command::Explain => {
                let (counter, board) = self.instance(problem, settings)?;
                print(&counter.explain(self.question, &board, &self.query)?, self.format, out)
            }
            Command::Check => check::run(self, problem, &settings, out),
            Command::Show => print(&Description::of(problem, &self.operands.arguments)?, self.format, out),
        }
    }

    fn answer(&self, question: Question, problem: &Problem, settings: Settings, out: &mut dyn Write) -> Result<()> {
        let (counter, board) = self.instance(problem, settings)?;
        print(&counter.answer(question, &board, &self.query)?, self.format, out)
    }

    pub(super) fn instance(&self, problem: &Problem, settings: Settings) -> Result<(Counter, Board)> {
        let rule = problem.rule(&self.operands.arguments)?;
        let board = self.operands.board_for(problem, &rule)?;
        Ok((Counter::new(rule).with_settings(settings), board))
    }
}
