//! This module gives any catalogue of problems the whole command line: arguments, help, progress and exit statuses.

mod completions;
mod examples;
mod grammar;
mod judge;
mod list;
mod progress;
mod screen;
mod signals;

use std::env;
use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ArgMatches;

use self::screen::Screen;
use crate::counter::{Settings, Shard};
use crate::error::{ErrorKind, Result};
use crate::model::{Catalogue, Problem};
use crate::request::Request;
use crate::request::render::format::{OutputFormat, print, print_verbatim};

/// Runs the process's command line on the problems of `catalogue`.
///
/// The exit status is 0 when done, 2 for bad input, 3 for a job refused as too large, and 1 for anything else.
///
/// ```no_run
/// use rowsweep::{Catalogue, CellRule, Orient, Problem};
///
/// fn apart() -> Problem {
///     Problem::new("apart", "No two side by side", |_| Ok(CellRule::new(2).forbid("11", Orient::All).into()))
/// }
///
/// fn main() -> std::process::ExitCode {
///     rowsweep::cli::main(Catalogue::new().with(apart()))
/// }
/// ```
#[must_use]
pub fn main(catalogue: Catalogue) -> ExitCode {
    main_with(catalogue, Settings::new())
}

/// Does what [`main`] does, with settings of your own, such as a [`Strategy`](crate::Strategy).
/// The options of a command override them.
#[must_use]
pub fn main_with(catalogue: Catalogue, settings: Settings) -> ExitCode {
    main_with_args(catalogue, settings, env::args_os()).into()
}

/// Does what [`main_with`] does for any command line, and returns the exit status. The first of `args` is the program's name.
#[must_use]
pub fn main_with_args(catalogue: Catalogue, settings: Settings, args: impl IntoIterator<Item: Into<OsString>>) -> u8 {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let path = PathBuf::from(args.first().cloned().unwrap_or_default());
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let matches = match grammar::program_for(args.get(1)).try_get_matches_from(&args) {
        Ok(matches) => matches,
        Err(complaint) => {
            // The examples in the help load the whole catalogue, so they are added only when it may be shown.
            let with_examples = examples::add(grammar::program(), &catalogue, &name);
            return explain_usage(with_examples.try_get_matches_from(&args).err().unwrap_or(complaint));
        }
    };
    signals::survive_large_files();
    let mut screen = Screen::new();
    let settings = screen.settings(settings);
    let outcome = run(&matches, &name, &catalogue, &settings, &mut BufWriter::new(&mut screen));
    screen.clear_progress();
    match outcome {
        Err(error) if !screen.reader_has_left() => {
            // If standard error is closed too, the status is all that is left to tell.
            let _ = writeln!(io::stderr(), "error: {error}");
            match error.kind() {
                ErrorKind::BadInput => 2,
                ErrorKind::TooLarge => 3,
                ErrorKind::Interrupted | ErrorKind::Failed => 1,
            }
        }
        _ => 0,
    }
}

/// Prints help, the version or a usage error, and returns the exit status.
fn explain_usage(complaint: clap::Error) -> u8 {
    match complaint.print() {
        _ if complaint.use_stderr() => 2,
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => 1,
        _ => 0,
    }
}

fn run(
    matches: &ArgMatches,
    name: &str,
    catalogue: &Catalogue,
    settings: &Settings,
    out: &mut dyn Write,
) -> Result<()> {
    let (command, matches) = matches.subcommand().expect("clap requires a command");
    let format = || matches.get_one::<String>("--format").map_or(Ok(OutputFormat::Text), |format| format.parse());
    if command == grammar::COMPLETIONS {
        let shell = *matches.get_one(grammar::SHELL).expect("clap requires a shell");
        return print_verbatim(&completions::script(shell, name, catalogue), out);
    }
    if command == grammar::LIST {
        let problems = catalogue.names().map(|name| Ok((name, catalogue.get(name)?)));
        return print(&problems.collect::<Result<Vec<_>>>()?, format()?, out);
    }
    if command == grammar::MERGE {
        let (format, paths) = (format()?, matches.get_many::<PathBuf>(grammar::FILE).into_iter().flatten());
        return print(&Shard::weighted_merge(&paths.map(Shard::from_file).collect::<Result<Vec<_>>>()?)?, format, out);
    }
    let problem =
        find_problem(matches.get_one::<String>(grammar::PROBLEM).expect("clap requires a problem"), catalogue)?;
    let request = if command == grammar::JUDGE { judge::request(&problem)?.parse()? } else { Request::new(command)? };
    let request = request.with_matches(matches)?;
    // With nothing to save, a signal may as well end the process at once.
    let stop = request.options.checkpoint.is_some().then(signals::stop_flag).transpose()?;
    request.run(&problem, &stop.into_iter().fold(settings.clone(), Settings::stop_flag), out)
}

/// Returns the catalogue's problem of this name, or else the problem file at this path if the word looks like a path.
fn find_problem(word: &str, catalogue: &Catalogue) -> Result<Problem> {
    let is_path = word.to_ascii_lowercase().ends_with(".toml") || word.contains(std::path::is_separator);
    if is_path && catalogue.names().all(|name| name != word) { Problem::from_file(word) } else { catalogue.get(word) }
}
