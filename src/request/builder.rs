//! A request is built one operand or option at a time, by the same methods for the command line and for Python.

use super::command::{COMMANDS, Command, Verb};
use super::files::{Files, STANDARD_INPUT};
use super::input::Input;
use super::operands::{Operands, Outline};
use super::options::{Flag, Options};
use super::render::format::{NO_B_FILE, OutputFormat};
use super::variable::NumberedTerm;
use crate::error::{Error, Result, unknown};
use crate::model::SymmetryName;

/// The heading of a picture shows these options, because they change what it is a picture of.
const IN_HEADING: [&str; 12] = [
    "--antidiagonals",
    "--graph",
    "--symmetric",
    "--up-to-symmetry",
    "-k",
    "--weight",
    "--by",
    "--at",
    "--of",
    "--wrap",
    "--mod",
    "--from",
];

/// A command line without the program and the problem, such as `count 6x100 -k 20`.
///
/// ```
/// use rowsweep::{CellRule, Orient, Problem, Request, Settings};
///
/// let problem = Problem::new("apart", "No two side by side", |_| Ok(CellRule::new(2).forbid("11", Orient::All).into()));
/// let mut printed = Vec::new();
/// "sequence 1xN N=1..3".parse::<Request>()?.run(&problem, &Settings::new(), &mut printed)?;
/// assert_eq!(printed, b"1 2\n2 3\n3 5\n");
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Request {
    pub(super) command: &'static Command,
    pub(super) operands: Operands,
    pub(crate) options: Options,
    /// The flags of the options that are set so far.
    given: Vec<&'static str>,
    pub(super) files: Files,
    /// The words that say what is asked, for the heading of a picture.
    pub(super) heading: String,
    /// The terms that one task of a cluster computes. If there are none, all are wanted.
    pub(super) only: Vec<NumberedTerm>,
}

impl Request {
    /// Has the request take this text for the map or the grid at `path`, in place of reading a file.
    #[must_use]
    pub fn with_file(mut self, path: &str, text: &str) -> Self {
        self.files.held.insert(path.to_owned(), text.into());
        self
    }

    /// Returns how many of the request's maps and grids are to be read from standard input.
    pub(super) fn reads_of_standard_input(&self) -> usize {
        let grids = self.options.data.iter().map(|(_, grid)| grid);
        let configuration = self.options.of.iter().filter(|_| self.command.verb == Verb::Rank);
        let is_board = matches!(&self.operands.outline, Some(Outline::MapFile { path, .. }) if path == STANDARD_INPUT);
        let others =
            grids.chain(configuration).filter(|input| matches!(input, Input::Text(path) if path == STANDARD_INPUT));
        usize::from(is_board) + usize::from(self.options.graph.as_deref() == Some(STANDARD_INPUT)) + others.count()
    }
}

/// The Python package builds its requests with these methods. They may change in any release.
#[doc(hidden)]
impl Request {
    /// Starts a request for the command of this name, with no operands and no options.
    pub fn new(name: &str) -> Result<Self> {
        let command = COMMANDS.iter().find(|command| command.name == name);
        let command = command.ok_or_else(|| unknown("command", name, COMMANDS.iter().map(|command| command.name)))?;
        let (operands, options, given, files) = Default::default();
        Ok(Self { command, operands, options, given, files, heading: name.to_owned(), only: Vec::new() })
    }

    /// Sets the board to a size, a map, or the path of a map file.
    pub fn set_board(&mut self, input: &Input) -> Result<()> {
        self.heading += &format!(" {}", input.word("x"));
        self.operands.set_board(input)
    }

    /// Sets a parameter, or the range of a sequence if `name` is `N`.
    pub fn set_named(&mut self, name: &str, input: &Input) -> Result<()> {
        self.heading += &format!(" {name}={}", input.word(".."));
        self.operands.set_named(name, input)
    }

    /// Has a sequence give only these of its terms.
    pub fn keep_only(&mut self, terms: Vec<NumberedTerm>) {
        self.only = terms;
    }

    /// Sets the option that has this keyword in Python.
    pub fn set_keyword(&mut self, keyword: &str, input: &Input) -> Result<()> {
        self.set_option(|flag| flag.keyword, keyword, input)
    }

    /// Sets the option whose `spelling`, which is its flag or its keyword, is `name`.
    pub(super) fn set_option(&mut self, spelling: fn(&Flag) -> &str, name: &str, input: &Input) -> Result<()> {
        let flags = self.command.flags().filter(|flag| !spelling(flag).is_empty());
        let flag = flags.clone().find(|flag| spelling(flag) == name);
        let flag = flag.ok_or_else(|| unknown("option", name, flags.map(spelling)).within(self.command.name))?;
        if self.given.contains(&flag.name) && !flag.repeats {
            return Err(Error::bad_input(format!("{} is given twice: keep one", flag.name)));
        }
        self.given.push(flag.name);
        if IN_HEADING.contains(&flag.name) {
            self.heading += &format!(" {} {input}", flag.name);
        }
        (flag.set)(&mut self.options, input).map_err(|error| error.within(flag.name))
    }

    /// Ends the building. Refuses operands and options that do not go together, whatever the problem.
    pub fn finish(mut self) -> Result<Self> {
        self.check_shape()?;
        let has_shifts =
            self.options.query.up_to_symmetry.as_ref().is_some_and(|symmetry| symmetry.has(SymmetryName::Shifts));
        if has_shifts && self.options.wrap.is_none() && self.command.verb != Verb::Check {
            self.options.doubts.push("no side wraps, so `shifts` adds nothing: --wrap joins sides".to_owned());
        }
        if self.command.verb == Verb::Table
            && self.options.format == OutputFormat::BFile
            && self.options.query.modulus.is_some()
        {
            self.options.doubts.push(
                "a row ends at its last residue that is not 0, so the terms may be numbered otherwise than exact ones"
                    .to_owned(),
            );
        }
        let Options { graph, data, checkpoint, checkpoint_every, shard, format, plot, .. } = &self.options;
        let verb = self.command.verb;
        let has_terms =
            matches!(verb, Verb::Sequence | Verb::Table) || (matches!(verb, Verb::Max | Verb::Min) && self.is_varied());
        let complaint = if graph.is_some() && self.operands.outline.is_some() {
            "a graph takes the place of the board: give only one of them"
        } else if self.operands.varied_side().is_some() && !data.is_empty() {
            "a grid of data has one size: let N stand for a parameter, or drop --data"
        } else if self.reads_of_standard_input() > 1 {
            "standard input holds only one map or grid: give the others as files"
        } else if self.command.verb == Verb::Rank && self.options.of.is_none() {
            "`rank` needs a configuration: add --of with a map in which every cell is pinned"
        } else if checkpoint_every.is_some() && checkpoint.is_none() {
            "--checkpoint-every needs a folder to save in: add --checkpoint DIR"
        } else if shard.is_some() && self.is_varied() {
            "a shard is of one board: give each machine a part of the range, as in N=1..20:2 and N=2..20:2"
        } else if plot.is_some() && self.command.verb == Verb::Table && self.is_varied() {
            "a picture is of one table: put a number in N's place, or drop --plot"
        } else if *format == OutputFormat::BFile && !has_terms {
            NO_B_FILE
        } else if shard.is_some() && matches!(format, OutputFormat::Csv | OutputFormat::BFile) {
            "a shard file is JSON: give --format to `merge` instead"
        } else if shard.is_some() && plot.is_some() {
            "a shard has no picture: drop --plot"
        } else {
            return Ok(self);
        };
        Err(Error::bad_input(complaint))
    }
}
