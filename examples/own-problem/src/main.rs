fn main() -> std::process::ExitCode {
    rowsweep::cli::main(rowsweep::Catalogue::new().with(artillery::problem()))
}
