use std::process::Command;

use rowsweep::{Arguments, Board, Counter, Query};

fn command(line: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_artillery")).args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_library_and_the_command_agree() -> rowsweep::Result<()> {
    let rule = artillery::problem().rule(&Arguments::new().with("range", 4))?;
    let count = Counter::new(rule).count(&Board::new(5, 5), &Query::new().grade(5))?;
    assert_eq!(count, 120, "with that range the guns are rooks");
    assert_eq!(command("count artillery 5x5 range=4 -k 5").trim(), count.to_string());
    Ok(())
}

#[test]
fn the_rule_passes_its_check() {
    assert!(command("check artillery").contains("ok      rows against brute force"));
}
