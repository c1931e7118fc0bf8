//! This is the only parser of words. It declares the tables of commands and options to clap, and builds a request from
//! what clap matches. The command line, known answers and judges all go through it.

use std::{path, str::FromStr};

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches};
use itertools::Itertools;

use super::builder::Request;
use super::command::{Command, OperandForm};
use super::input::Input;
use super::options::Flag;
use crate::error::{Error, Result, unknown};

const OPERANDS: &str = "operands";

/// Declares a command to clap. `problem` is the argument that comes before the operands, where the words include one.
pub(crate) fn declare_command(command: &Command, problem: Option<Arg>) -> clap::Command {
    let help = match command.operands {
        OperandForm::Board => {
            "The board, as WIDTHxLENGTH, WIDTHxLENGTHxHEIGHT, a map file or - for standard input, and the problem's parameters"
        }
        OperandForm::OptionalBoard => "A board and parameters to check on [default: many small ones]",
        OperandForm::NoBoard => "The problem's parameters",
        OperandForm::GrowingBoard => "The board, with N for one side as in 4xN, and the problem's parameters",
        OperandForm::GrowingSides => {
            "The board, as in 4xN or 3x2N, or with -k as in NxN or MxN, and the problem's parameters"
        }
        OperandForm::Range => {
            "The board and the parameters, with N or a polynomial such as 2N+1 for a side or a value, and the range, as in N=1..20 or N=2..20:2"
        }
        OperandForm::OptionalRange => {
            "The board, as WIDTHxLENGTH, WIDTHxLENGTHxHEIGHT, a map file or - for standard input, and the problem's parameters; N may stand for a side or a value, with a range as in N=4..12"
        }
    };
    let placeholder = if command.operands == OperandForm::NoBoard { "NAME=VALUE" } else { "BOARD | NAME=VALUE" };
    clap::Command::new(command.name)
        .about(command.about)
        .args(problem)
        .arg(Arg::new(OPERANDS).value_name(placeholder).action(ArgAction::Append).help(help))
        .args(command.flags().map(declare_flag))
}

/// Declares an option to clap, with its flag as its id.
pub(crate) fn declare_flag(flag: &Flag) -> Arg {
    let arg = Arg::new(flag.name).help(flag.help).action(if flag.repeats { ArgAction::Append } else { ArgAction::Set });
    let arg = match flag.placeholder {
        "" => arg.num_args(0).default_missing_value(""),
        placeholder if let Some(value) = flag.default => {
            arg.value_name(placeholder).num_args(0..=1).require_equals(true).default_missing_value(value)
        }
        placeholder => arg.value_name(placeholder).allow_hyphen_values(true),
    };
    match flag.name.strip_prefix("--") {
        Some(long) => arg.long(long),
        None => arg.short(flag.name.chars().last()),
    }
}

impl Request {
    /// Reads a request from its words: the command, then a board, `name=value` pairs and options in any order.
    ///
    /// A map or a grid that it names is not read until it is [`run`](Self::run).
    ///
    /// # Errors
    /// If a word makes no sense, whatever the problem.
    pub fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut words = words.into_iter().peekable();
        let request = Self::new(words.peek().unwrap_or(&""))?;
        let matches = declare_command(request.command, None).disable_help_flag(true).try_get_matches_from(words);
        let matches = matches.map_err(|error| on_one_line(&error, request.command).within(request.command.name))?;
        request.with_matches(&matches)
    }

    /// Adds the operands and options that clap has matched, and ends the building.
    pub(crate) fn with_matches(mut self, matches: &ArgMatches) -> Result<Self> {
        for id in matches.ids().map(clap::Id::as_str) {
            for word in matches.get_many::<String>(id).into_iter().flatten() {
                if id.starts_with('-') {
                    self.set_option(|flag| flag.name, id, &Input::text(word))?;
                } else if id == OPERANDS {
                    // The path of a map may hold `=` too.
                    match word.split_once('=').filter(|(name, _)| !name.contains(path::is_separator)) {
                        Some((name, value)) => self.set_named(name, &Input::text(value))?,
                        None => self.set_board(&Input::text(word))?,
                    }
                }
            }
        }
        self.finish()
    }
}

/// Returns clap's complaint and its tips without the usage, which suits only a terminal.
fn on_one_line(error: &clap::Error, command: &Command) -> Error {
    if let (ErrorKind::UnknownArgument, Some(word)) = (error.kind(), error.get(ContextKind::InvalidArg)) {
        return unknown("option", &word.to_string(), command.flags().map(|flag| flag.name));
    }
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.starts_with("Usage:"));
    Error::bad_input(lines.map(str::trim).filter(|line| !line.is_empty()).join("; "))
}

impl FromStr for Request {
    type Err = Error;

    /// Reads words that white space separates.
    fn from_str(line: &str) -> Result<Self> {
        Self::from_words(line.split_whitespace())
    }
}
