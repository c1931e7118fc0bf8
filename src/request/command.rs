//! The table of commands says what can be asked of a problem, and with which operands and options.
//! The parser, the help, the shell completions and Python's keywords all follow from it.

use super::options::{FLAGS, Flag};

/// What a command does. `Request::answer` has an arm for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Count,
    Table,
    Sequence,
    Max,
    Min,
    Formula,
    Growth,
    Sample,
    Enumerate,
    Rank,
    Marginals,
    Explain,
    Bench,
    Check,
    Show,
}

/// The operands that a command takes besides the problem's parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum OperandForm {
    Board,
    OptionalBoard,
    NoBoard,
    /// A board with `N` for exactly one side, and no range.
    GrowingBoard,
    /// A board with variables for any of its sides, and no range.
    GrowingSides,
    /// A board, with a range for the `N` that stands for a side, a parameter or a grade.
    Range,
    OptionalRange,
}

/// One row of the table of commands.
#[derive(Debug)]
pub(crate) struct Command {
    pub(super) verb: Verb,
    pub(crate) name: &'static str,
    pub(super) operands: OperandForm,
    /// The names of its own options, separated by blanks.
    options: &'static str,
    pub(super) about: &'static str,
}

/// Every command that has a board takes these options besides its own.
const BOARD_OPTIONS: &str = "--wrap --symmetric --graph --legend --data --threads --memory --format";

pub(crate) const COMMANDS: &[Command] = &[
    Command::new(Verb::Count, "count", OperandForm::Board)
        .options("-k --weight --mod --strategy --exact --up-to-symmetry --checkpoint --checkpoint-every --shard")
        .about("Count the configurations, or those of one grade"),
    Command::new(Verb::Table, "table", OperandForm::OptionalRange)
        .options(
            "-k --weight --by --up-to --mod --strategy --exact --up-to-symmetry --checkpoint --checkpoint-every --shard --plot",
        )
        .about("Count the configurations of each grade"),
    Command::new(Verb::Sequence, "sequence", OperandForm::Range)
        .options("-k --antidiagonals --weight --mod --strategy --exact --up-to-symmetry --checkpoint --checkpoint-every --plot")
        .about("Count for each N in a range, or an array by antidiagonals, as an OEIS b-file"),
    Command::new(Verb::Max, "max", OperandForm::OptionalRange)
        .options("-k --antidiagonals --by --mod --strategy --exact --up-to-symmetry --checkpoint --checkpoint-every")
        .about("Find the greatest grade that occurs, and count its configurations"),
    Command::new(Verb::Min, "min", OperandForm::OptionalRange)
        .options("-k --antidiagonals --by --mod --strategy --exact --up-to-symmetry --checkpoint --checkpoint-every")
        .about("Find the least grade that occurs, and count its configurations"),
    Command::new(Verb::Formula, "formula", OperandForm::GrowingSides)
        .options("-k --weight --recurrence")
        .about("Give the generating function as one side grows, or with -k the polynomial as several do"),
    Command::new(Verb::Growth, "growth", OperandForm::GrowingBoard)
        .options("--weight --eigenvalues --strategy")
        .about("Give the factor by which the count grows, per row and per cell, with densities and eigenvalues"),
    Command::new(Verb::Sample, "sample", OperandForm::Board)
        .options("-k --weight --by --at -n --seed --strategy --plot --plot-data --plot-regions")
        .about("Draw configurations, exactly uniformly or by weight"),
    Command::new(Verb::Enumerate, "enumerate", OperandForm::Board)
        .options("-k --by --at --from --limit --strategy --plot --plot-data --plot-regions")
        .about("List the configurations in reading order, from any index"),
    Command::new(Verb::Rank, "rank", OperandForm::Board)
        .options("-k --by --at --of --strategy")
        .about("Give the index at which `enumerate` lists a configuration"),
    Command::new(Verb::Marginals, "marginals", OperandForm::Board)
        .options("-k --weight --by --at --of --mod --strategy --plot --plot-data --plot-regions")
        .about("Count the configurations that use each cell, edge or placement of a tile"),
    Command::new(Verb::Explain, "explain", OperandForm::Board)
        .options("-k --weight --by --up-to --mod --for --strategy --exact")
        .about("Estimate each strategy, and say which is chosen and why"),
    Command::new(Verb::Bench, "bench", OperandForm::OptionalRange)
        .options("-k --weight --mod --budget --strategy --exact --plot")
        .about("Time every strategy that applies, and compare the answers"),
    Command::new(Verb::Check, "check", OperandForm::OptionalBoard)
        .options("--strategy --up-to-symmetry")
        .about("Compare every strategy with brute force, and run the known answers"),
    Command::new(Verb::Show, "show", OperandForm::NoBoard)
        .options("--format")
        .about("Print a problem's file, or describe its parameters and grades"),
];

impl Command {
    const fn new(verb: Verb, name: &'static str, operands: OperandForm) -> Self {
        Self { verb, name, operands, options: "", about: "" }
    }

    const fn options(self, options: &'static str) -> Self {
        Self { options, ..self }
    }

    const fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    /// Returns all the options that the command takes, in the order of the help.
    pub(super) fn flags(&self) -> impl Iterator<Item = &'static Flag> + Clone {
        let shared = if self.operands == OperandForm::NoBoard { "" } else { BOARD_OPTIONS };
        let names = self.options.split(' ').chain(shared.split(' '));
        FLAGS.iter().filter(move |flag| names.clone().any(|name| name == flag.name))
    }
}

#[test]
fn commands_name_only_options_that_exist() {
    for name in COMMANDS.iter().flat_map(|command| command.options.split_whitespace()) {
        assert!(FLAGS.iter().any(|flag| flag.name == name), "{name}");
    }
}
