//! The `rowsweep` command.

fn main() -> std::process::ExitCode {
    rowsweep::cli::main(rowsweep_problems::catalogue())
}
