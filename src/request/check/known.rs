//! A known answer is confirmed by running its request, and comparing what that prints with the known text.

use itertools::Itertools;

use crate::counter::Settings;
use crate::error::{Error, Result};
use crate::model::{KnownAnswer, Problem};
use crate::request::builder::Request;
use crate::request::command::Verb;

/// Runs a known answer's request, and describes the first line that differs, if one does.
pub(super) fn compare(answer: &KnownAnswer, problem: &Problem, settings: &Settings) -> Result<Option<String>> {
    let mut request: Request = answer.request.parse()?;
    request.files.folder = problem.folder.clone().unwrap_or_default();
    if request.command.verb == Verb::Check {
        return Err(Error::bad_input("a known answer cannot run `check`, which would run it again: use `count`"));
    }
    if request.options.checkpoint.is_some() || request.options.plot.is_some() {
        return Err(Error::bad_input("a known answer cannot write files: drop --checkpoint and --plot"));
    }
    if request.reads_of_standard_input() > 0 {
        return Err(Error::bad_input("a known answer cannot read standard input: put the map or the grid in a file"));
    }
    let mut printed = Vec::new();
    request.run(problem, settings, &mut printed)?;
    Ok(first_difference(&String::from_utf8_lossy(&printed), &answer.output))
}

/// Blanks around a line do not count, so an answer may be indented where it is written.
fn first_difference(printed: &str, known: &str) -> Option<String> {
    let [printed, known] = [printed, known].map(|text| text.trim().lines().map(str::trim));
    let mut pairs = printed.zip_longest(known).map(|pair| pair.or("(no line)", "(no line)"));
    let (printed, known) = pairs.find(|(printed, known)| printed != known)?;
    Some(format!("printed {printed}, but the known answer is {known}"))
}
