//! Carrying out a request.

use std::io::Write;

use super::{
    check,
    optimum::Optimum,
    render::print,
    request::{Command, Request},
    sequence, show,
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
            Command::Max => self.answer(Question::Max, problem, settings, out),
            Command::Min => self.answer(Question::Min, problem, settings, out),
            Command::Explain => {
                let (counter, board) = self.instance(problem, settings)?;
                let lists_grades = self.query.up_to.is_some() || !self.query.by.is_empty();
                let question = self.question.unwrap_or(if lists_grades { Question::Table } else { Question::Count });
                print(&counter.explain(question, &board, &self.query)?, self.format, out)
            }
            Command::Check => check::run(self, problem, &settings, out),
            Command::Show => show::run(problem, &self.operands.arguments, self.format, out),
        }
    }

    fn answer(&self, question: Question, problem: &Problem, settings: Settings, out: &mut dyn Write) -> Result<()> {
        let (counter, board) = self.instance(problem, settings)?;
        let answer = counter.answer(question, &board, &self.query)?;
        match question {
            Question::Max | Question::Min => print(&Optimum(answer), self.format, out),
            Question::Count | Question::Table => print(&answer, self.format, out),
        }
    }

    pub(super) fn instance(&self, problem: &Problem, settings: Settings) -> Result<(Counter, Board)> {
        let rule = problem.rule(&self.operands.arguments)?;
        let board = self.operands.board_for(problem, &rule)?;
        Ok((Counter::new(rule).with_settings(settings), board))
    }
}
