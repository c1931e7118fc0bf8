//! Problem files, maps and grids on the command line, and the questions that come with them.
#![cfg(unix)]

use crate::common::{among, assert_refused, object, printed, shell};
use serde_json::json;

const WEIGHTS: (&str, &str) = ("w.toml", "forbid = '11'\n[grades]\nweight = 'v * w'\n");

#[test]
fn optima_print_in_every_format() {
    assert_eq!(printed("rowsweep max knights 8x8 --mod 2"), "32 0");
    assert_eq!(printed("rowsweep max ising 3x3 --by up -k broken=2"), "8 4");
    assert_eq!(printed("rowsweep max kings 2x2 --format csv"), "pieces,count\n1,4");
    assert_eq!(printed("rowsweep min dominoes 3x3 --format csv"), "tiles,count");
    let best = json!({ "by": "pieces", "grade": 1, "count": "4", "strategy": "cells" });
    assert_eq!(object("rowsweep max kings 2x2 --strategy cells"), best);
    let none = object("rowsweep min dominoes 3x3");
    assert_eq!((&none["grade"], &none["count"]), (&json!(null), &json!("0")));
    for options in ["--for max --by up", "--by up --for min", "--by up,broken"] {
        assert!(object(&format!("rowsweep explain ising 4x4 {options}"))["strategy"].is_string(), "{options}");
    }
}

#[test]
fn a_board_may_be_a_map() {
    for name in ["field.txt", "Nx.txt", "./a=b"] {
        let line = format!("rowsweep count hard-squares {name}");
        assert_eq!(printed(&among(&[(name, "\u{feff}... \r\n#.#\r\n\r\n")], &line)), "9");
    }
    let ring = among(&[("m", "0..")], "rowsweep sequence colourings m colours=N N=2..4 --wrap x");
    assert_eq!(printed(&ring), "2 0\n3 2\n4 6");
}

#[test]
fn data_reaches_every_command() {
    let run = |words: &str| printed(&among(&[WEIGHTS, ("g", "5;-7;1e9\n")], &format!("rowsweep {words} --data w=g")));
    assert_eq!(run("max w.toml 3x1"), "1000000005 1");
    assert_eq!(run("min w.toml 3x1 --format csv"), "weight,count\n-7,1");
    assert!(run("explain w.toml 3x1 --for max").contains("chosen"));
    assert!(run("check w.toml 3x1").contains("ok      cells against brute force"));
}

#[test]
fn leapers_take_any_signs() {
    for leap in ["a=-1 b=2", "a=2 b=-1", "a=-2 b=-1"] {
        assert_eq!(printed(&format!("rowsweep count leapers 4x4 {leap}")), "1365");
    }
    for (leap, count) in [("a=1 b=1", "9"), ("a=0 b=-1", "7"), ("a=0 b=0", "16")] {
        assert_eq!(printed(&format!("rowsweep count leapers 2x2 {leap}")), count, "{leap}");
    }
}

#[test]
fn show_prints_a_file_unchanged() {
    assert_eq!(shell("rowsweep show trominoes").stdout, include_str!("../../rules/trominoes.toml"));
    let text = "# mine\nforbid = '11'  ";
    assert_eq!(shell(&among(&[("p.toml", text)], "rowsweep show p.toml")).stdout, text);
}

#[test]
fn check_makes_up_data_and_finds_files_beside_the_problem() {
    let problem = format!("{}[[check]]\nrun = 'max m --data w=g'\nanswer = '4 1'\n", WEIGHTS.1);
    let files = [("p.toml", problem.as_str()), ("m", "..#"), ("g", "3 4 5")];
    let report = printed(&among(&files, "mkdir elsewhere; cd elsewhere; rowsweep check ../p.toml"));
    assert!(report.contains("ok      cells against brute force") && report.contains("ok      max m"), "{report}");
}

#[test]
fn check_pins_no_cell_that_the_rule_removes() {
    let report = printed(&among(&[("p.toml", "where = 'x + y < 2'")], "rowsweep check p.toml"));
    assert!(report.contains("ok      cells against brute force"), "{report}");
}

#[test]
fn check_tells_when_no_small_board_fits() {
    let problem = "[[tile]]\nname = 'bar'\nshape = '###'\nuses = 20\n";
    assert!(printed(&among(&[("p.toml", problem)], "rowsweep check p.toml")).contains("give `check` a board"));
}

#[test]
fn a_spreadsheet_reads_names_as_text() {
    let line = "rowsweep show p.toml --format csv";
    assert!(printed(&among(&[("p.toml", "about = '=1+1'")], line)).contains("about,'=1+1\n"));
}

#[test]
fn bad_boards_and_grids_name_the_cause() {
    let files = [WEIGHTS, ("ragged", "...\n#."), ("pin", "..\n.2"), ("g", "1 2\n3 4")];
    let cases = [
        ("count absent.toml 2x2", "absent.toml"),
        ("count kings absent.txt", "no map file `absent.txt`"),
        ("count kings 4by4", "WIDTHxLENGTH"),
        ("count kings .", "cannot read"),
        ("count kings ragged", "ragged, line 2"),
        ("count kings pin", "pin, line 2"),
        (r"count kings <(printf '..\n\377.')", "line 2: this is not UTF-8"),
        ("count kings 2x2 --wrap toros", "did you mean `torus`"),
        ("count moore-nim piles=2 stones=2 --wrap x", "no board"),
        ("count w.toml 2x2", "--data"),
        ("count w.toml 2x2 --data g", "NAME=FILE"),
        ("count w.toml 2x2 --data w=absent", "absent"),
        ("count w.toml 3x2 --data w=g", "g, line 1"),
        ("count w.toml 2x2 --data w=g --data w=g", "twice"),
        ("count w.toml 2x2 --data w=g --data x=g", "does not read"),
        ("sequence w.toml 2xN N=1..2 --data w=g", "one size"),
        ("table ising 2x2 --by broken,upp", "did you mean `up`"),
        ("count ising 2x2 -k down=1", "broken, up"),
        ("max ising 2x2 --by broken,up", "one grade"),
    ];
    for (words, says) in cases {
        assert_refused(&among(&files, &format!("rowsweep {words}")), 2, says);
    }
    assert_refused("rowsweep count kings <(yes .)", 3, "16 MiB");
}
