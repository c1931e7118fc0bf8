//! Sequences in the shapes of the OEIS, polynomials, and the records.
#![cfg(unix)]

use serde_json::json;

use crate::common::{among, assert_refused, object, printed, shell};

/// Returns the last word of each line.
fn values(line: &str) -> String {
    printed(&format!("rowsweep {line} | sed 's/.* //' | xargs"))
}

#[test]
fn each_shape_gives_published_terms() {
    for (line, terms, source) in [
        ("sequence dominoes 2Nx2N N=0..4", "1 2 36 6728 12988816", "A004003"),
        ("sequence kings 2Nx2N -k N^2 N=1..4", "4 79 3600 281571", "A018807"),
        ("sequence cycles '(N+1)x(N+1)' N=0..4", "0 1 13 213 9349", "A140517"),
        ("sequence hamiltonian-cycles NxN N=2..9:2", "1 6 1072 4638576", "A003763"),
        ("sequence dominoes 3x2N N=0..5", "1 3 11 41 153 571", "A001835"),
        ("sequence moore-nim piles=4 stones=2N N=0..5", "1 6 7 36 13 42", "A237711"),
        ("sequence hard-squares MxN --antidiagonals 4", "2 3 3 5 7 5 8 17 17 8", "A089934"),
        ("table knights NxN N=0..3 --format bfile", "1 1 1 1 4 6 4 1 1 9 28 36 18 2", "A244081"),
        ("max knights NxN N=1..6 --format bfile", "1 4 5 8 13 18", "A030978"),
        ("min dominating-sets NxN N=1..5 --format bfile", "1 2 3 4 7", "A104519"),
        ("min dominating-sets MxN --antidiagonals 4 --format bfile", "1 1 1 1 2 1 2 2 2 2", "A350823"),
    ] {
        assert_eq!(values(line), terms, "OEIS {source}");
    }
    assert_eq!(values("sequence colourings 1xN colours=M --antidiagonals 3"), "1 0 2 0 2 3");
}

#[test]
fn tables_and_optima_come_in_every_format() {
    assert_eq!(printed("rowsweep max dominoes 1xN N=1..2"), "1 none\n2 1 1");
    assert_eq!(
        printed("rowsweep table kings 1xN N=1..2 --up-to N-1 --format csv"),
        "n,pieces,count\n1,0,1\n2,0,1\n2,1,2"
    );
    assert_eq!(printed("rowsweep table dominoes 1xN N=3..4 --format bfile"), "3 0\n4 0\n5 1");
    let entries = json!([{ "grades": [1], "count": "1" }]);
    let table = json!({ "grades": ["tiles"], "terms": [{ "n": "2", "entries": entries }], "complete": true });
    assert_eq!(object("rowsweep table dominoes 1xN N=2"), table);
    let none = json!({ "by": "tiles", "terms": [{ "n": "1", "grade": null, "count": "0" }], "complete": true });
    assert_eq!(object("rowsweep min dominoes 1xN N=1"), none);
}

#[test]
fn a_line_that_is_too_long_for_the_oeis_is_noted_once() {
    assert_eq!(shell("rowsweep sequence ising 1xN N=3300..3305").stderr, "");
    let notes = shell("rowsweep sequence ising 1xN N=3300..3320").stderr;
    assert!(notes.lines().count() == 1 && notes.contains("term 3306 has 1001 characters"), "{notes}");
}

#[test]
fn a_shape_that_has_no_meaning_is_refused() {
    for (line, says) in [
        ("sequence knights 2^NxN N=1..3", "not a polynomial"),
        ("sequence knights N/2x4 N=1..3", "no integer"),
        ("sequence knights N-2x4 N=1..3", "negative at N=1"),
        ("sequence knights NxN N=1..3:0", "step"),
        ("sequence knights MxN N=1..3", "--antidiagonals"),
        ("sequence knights NxN --antidiagonals 3", "both M and N"),
        ("count knights 4x4 -k N", "does not know N"),
        ("count knights 4x4 --format bfile", "b-file"),
        ("table knights NxN N=1..3 --shard 1/2", "one board"),
        ("table ising NxN N=1..3 --by up,broken --format bfile", "one grade"),
        ("formula knights NxN", "-k"),
        ("formula knights 4xN^2", "fixed step"),
        ("formula knights NxN -k 2 --symmetric all", "parity"),
    ] {
        assert_refused(&format!("rowsweep {line}"), 2, says);
    }
}

#[test]
fn a_checkpoint_tells_shapes_apart() {
    let twice = "rowsweep table kings 3x2N N=1..2 --checkpoint c > first; rowsweep table kings '3x(N+N)' N=1..2 --checkpoint c | cmp - first";
    assert_eq!(shell(&among(&[], twice)).status, Some(0));
    let other =
        "rowsweep sequence kings 3x2N N=1..2 --checkpoint c > first; rowsweep sequence kings 3xN N=1..2 --checkpoint c";
    assert_refused(&among(&[], other), 2, "job");
}

#[test]
fn polynomials_are_the_published_ones() {
    for (line, text, holds_from, source) in [
        (
            "knights NxN -k 4",
            "(n^8 - 54*n^6 + 144*n^5 + 1019*n^4 - 5232*n^3 - 2022*n^2 + 51120*n - 77184)/24",
            6,
            "A172135",
        ),
        ("knights NxN -k 4 --wrap torus", "(n^8 - 54*n^6 + 1115*n^4 - 8934*n^2)/24", 9, "A172531"),
        (
            "kings NxN -k 9 --wrap torus",
            "(n^18 - 324*n^16 + 46914*n^14 - 3975048*n^12 + 216203169*n^10 - 7756575876*n^8 + 179987135516*n^6 - 2481599151792*n^4 + 15651056776320*n^2)/362880",
            10,
            "A180067",
        ),
    ] {
        let found = object(&format!("rowsweep formula {line}"));
        assert_eq!(
            [&found["text"], &found["holds_from"], &found["sharp"]],
            [&json!(text), &json!(holds_from), &json!(true)],
            "OEIS {source}"
        );
    }
    // A piece may stand on any cell, and the second side is negative below 3.
    assert_eq!(printed("rowsweep formula kings '2Nx(N-3)' -k 1"), "2*n^2 - 6*n\nfor n >= 3");
    assert_eq!(printed("rowsweep formula dominoes 3x2N"), "(1 - x)/(1 - 4*x + x^2)");
    // There are 1000 n places for one king.
    assert_eq!(printed("rowsweep formula kings 1000xN -k 1"), "(1000*x)/(1 - 2*x + x^2)");
    // These are the Fibonacci numbers F(3n + 2).
    assert_eq!(printed("rowsweep formula dominoes '2x(3N+1)'"), "(1 + x)/(1 - 4*x - x^2)");
}

#[test]
fn the_records_start_as_their_rules_do() {
    for (file, job) in [
        ("b182408", "knights NxN N=3..6 --wrap torus"),
        ("b067958", "kings NxN N=1..8 --wrap torus"),
        ("b289201", "../docs/records/maximal-knights.toml NxN N=1..6"),
        ("b287071", "../docs/records/dominating-knights.toml NxN N=1..5"),
        ("b201540", "knights NxN -k N N=1..8"),
        ("b288956", "../docs/records/maximal-kings.toml NxN N=1..9"),
        ("b133793", "../docs/records/total-domination.toml NxN N=1..8"),
    ] {
        let record = std::fs::read_to_string(format!("../docs/records/{file}.txt")).unwrap();
        assert!(record.contains(&format!("{}\n", printed(&format!("rowsweep sequence {job}")))), "{file}");
    }
}
