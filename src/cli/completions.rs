//! This module writes the scripts that let a shell complete commands, options, and the names and files of problems.

use clap::{ValueHint, builder::PossibleValuesParser};
use clap_complete::Shell;
use itertools::Itertools;

use super::grammar::{PROBLEM, program};
use crate::model::Catalogue;

pub(super) fn script(shell: Shell, name: &str, catalogue: &Catalogue) -> String {
    let problems = PossibleValuesParser::new(catalogue.names().map(str::to_owned));
    let mut program = program().mut_subcommands(|command| {
        command.mut_args(|arg| match arg.get_id().as_str() {
            PROBLEM => arg.value_parser(problems.clone()),
            "--plot" | "--checkpoint" => arg.value_hint(ValueHint::AnyPath),
            _ => arg,
        })
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, name, &mut script);
    let script = String::from_utf8_lossy(&script);
    // Clap offers an argument's list of values or else paths, and zsh then offers nothing more.
    let names = format!("({})", catalogue.names().join(" "));
    let names_or_files =
        format!(r#"{{_alternative "problems:problem:{names}" "files:problem file:_files -g \*.toml"}}"#);
    if shell == Shell::Zsh {
        script.replace(&format!(":{names}'"), &format!(":{names_or_files}'"))
    } else {
        script.into_owned()
    }
}
