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

#[test]
fn a_window_of_three_rows_has_a_formula_and_a_bench() {
    // In one column the guns stand four or more apart: a(n) = a(n-1) + a(n-4), OEIS A003269.
    assert_eq!(command("formula artillery 1xN").trim(), "(1 + x + x^2 + x^3)/(1 - x - x^4)");
    // On 4x4 they are rooks: OEIS A002720.
    assert!(command("bench artillery 4x4").ends_with("the answers agree: 209\n"));
}
