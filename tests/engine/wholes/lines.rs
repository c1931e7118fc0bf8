//! Conditions on whole lines: puzzles, long lines, and mistakes.

use itertools::Itertools;
use proptest::{collection::vec, prelude::*};
use rowsweep::{Board, Cell, CellRule, Count, Counter, ErrorKind, Line, Query, Question, Rule, Side, Wrap};

use super::assert_mistake;
use crate::boards::rule;
use crate::common::{assert_matches_brute_force, conditions, seeded, strategies};

fn runs(line: impl Iterator<Item = bool>) -> Vec<usize> {
    line.dedup_with_count().filter(|&(_, is_black)| is_black).map(|(length, _)| length).collect()
}

fn nonogram(rows: &[Vec<bool>]) -> Rule {
    let columns = (0..rows[0].len()).map(|x| runs(rows.iter().map(|row| row[x])));
    let across = rows.iter().map(|row| runs(row.iter().copied()));
    CellRule::new(2).line(Line::runs("row", across)).line(Line::runs("column", columns)).into()
}

/// Returns the count on which all strategies agree.
fn count(rule: Rule, board: &Board) -> Count {
    let counter = Counter::new(rule);
    let names = strategies(&counter, Question::Count, board);
    names.iter().map(|name| counter.count(board, &Query::new().strategy(name)).unwrap()).all_equal_value().unwrap()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn nonograms_match_brute_force(rows in vec(vec(prop::bool::weighted(0.35), 5), 1..=5), conditions in conditions()) {
        assert_matches_brute_force(&nonogram(&rows), &Board::new(5, rows.len() as u64), conditions);
    }

    /// A line of more than 128 places runs its automaton, whatever the strategy.
    #[test]
    fn a_long_line_with_holes_and_pins_is_counted(marks in vec(0..12u8, 30..200), is_across: bool) {
        let cells = marks.iter().map(|mark| match mark { 0 => Cell::Hole, 1 => Cell::Pinned(1), _ => Cell::Free }).collect_vec();
        // The ways are kept by the length of the last run of ones, which must be even.
        let ways = cells.iter().fold([Count::from(1), Count::from(0)], |[even, odd], cell| match cell {
            Cell::Hole => [even, 0.into()],
            Cell::Pinned(_) => [odd, even],
            _ => [&even + &odd, even],
        });
        let (rows, per) = if is_across { (vec![cells], "row") } else { (cells.iter().map(|&cell| vec![cell]).collect(), "column") };
        let pairs = CellRule::new(2).line(Line::matching(per, "(0|#|11)*"));
        prop_assert_eq!(&count(pairs.into(), &Board::from_cells(&rows)?), &ways[0]);
    }
}

#[test]
fn a_large_nonogram_is_solved_line_by_line() {
    let is_black = |x: i32, y: i32| (x - 30).pow(2) + (y - 28).pow(2) < 800 && (x * 7 + y * 13) % 29 != 0;
    let rows = (0..60).map(|y| (0..60).map(|x| is_black(x, y)).collect_vec()).collect_vec();
    let (counter, board) = (Counter::new(nonogram(&rows)), Board::new(60, 60));
    assert_eq!(counter.count(&board, &Query::new()).unwrap(), 1);
    let solution = counter.sample(&board, &Query::new(), 1, 1).unwrap().next().unwrap().unwrap();
    assert_eq!(
        solution.cells.iter().map(|row| row.iter().map(|&cell| cell == Some(1)).collect_vec()).collect_vec(),
        rows
    );
}

#[test]
fn a_hard_puzzle_is_left_with_no_open_cell() {
    // No clue of this Mosaic decides much alone, and a sweep of all that they allow would not fit in the limit.
    let is_black = |x: i64, y: i64| {
        (0..26).contains(&x) && (0..26).contains(&y) && (x * x * 31 + y * y * y * 17 + x * y * 7) % 23 < 11
    };
    let clue = |x: i64, y: i64| {
        (-1..=1i64).cartesian_product(-1..=1i64).filter(|(dx, dy)| is_black(x + dx, y + dy)).count() as i64
    };
    let clues = (0..26)
        .map(|y| (0..26).map(|x| if (x * 5 + y * 3) % 4 == 0 { -1 } else { clue(x, y) }).collect())
        .collect_vec();
    let board = Board::new(26, 26).with_data("clue", &clues).unwrap();
    let counter = Counter::new(rule("require = 'clue < 0 or v + count(king, 1) == clue'"));
    let counter = counter.with_settings(rowsweep::Settings::new().memory(64 << 20));
    let all: Vec<_> = counter.enumerate(&board, &Query::new(), &0.into(), 1000).unwrap().try_collect().unwrap();
    assert_eq!(counter.count(&board, &Query::new()).unwrap(), all.len() as u64);
    let stated = (0..26).map(|y| (0..26).map(|x| Some(is_black(x, y).into())).collect_vec()).collect_vec();
    assert!(all.iter().any(|solution| solution.cells == stated));
}

#[test]
fn a_run_length_code_has_its_capacity() {
    let code = |per| CellRule::new(2).line(Line::matching(per, "0{0,3}(10{1,3})*1?"));
    // Shannon's capacity of the (1, 3) code is 0.5515 bits, as Immink's "Codes for Mass Data Storage Systems" lists it.
    let growth = Counter::new(code("column").into()).growth(&Board::new(1, 0), Side::Length).unwrap();
    assert!((growth.per_row.log2() - 0.5515).abs() < 1e-4);
    let (query, modulus) = (Query::new().modulo(1_000_003), 1_000_003);
    let residue = |per, board| Counter::new(code(per).into()).count(&board, &query).unwrap();
    let single = residue("column", Board::new(1, 10u64.pow(18)));
    assert_eq!(residue("row", Board::new(10u64.pow(18), 2)), &(&single * &single) % modulus);
}

#[test]
fn long_lines_are_read_from_both_ends() {
    let text = "[[line]]\nper = 'column'\nmatches = '1(0|11)*'";
    let single = count(rule(text), &Board::new(1, 301));
    assert_eq!(count(rule(text), &Board::new(2, 301).with_wrap(Wrap::Moebius)), &single * &single);
    // A palindrome of this kind would have to end in a single 1.
    assert_eq!(count(rule(text), &Board::new(1, 301).symmetric("mirror-y".parse().unwrap())), 1);
    let classes = Query::new().modulo(1_000_003).up_to_symmetry("all".parse().unwrap());
    assert!(
        Counter::new(rule(text))
            .count(&Board::new(2, 301), &classes)
            .unwrap_err()
            .to_string()
            .contains("breaks the rule")
    );
    assert!(Counter::new(rule(&text.replace("'1(", "'("))).count(&Board::new(2, 10u64.pow(18)), &classes).is_ok());
}

#[test]
fn a_list_has_an_entry_for_each_line_of_each_layer() {
    let each = |patterns: &[&str]| Rule::from(CellRule::new(2).line(Line::matching_each("row", patterns)));
    assert_eq!(count(each(&["1.", "..", "00", "0."]), &Board::in_space(2, 2, 2)), 16);
    let refusal = Counter::new(each(&["1.", ".."])).count(&Board::new(2, 3), &Query::new()).unwrap_err();
    assert!(refusal.to_string().contains("for 2 rows, and the board has 3"), "{refusal}");
}

#[test]
fn mistakes_show_their_lines() {
    for (keys, line, cause) in [
        ("per = 'row'\nmatches = '(01'", 3, "unclosed group"),
        ("per = 'row'\nmatches = [\n'0*',\n'1{2,1}']", 5, "repetition"),
        ("per = 'row'\nmatches = '0* 1'", 3, "no line can match"),
        ("per = 'row'\nmatches = '.*1.{30}'", 3, "4096 states"),
        ("per = 'row'\nmatches = '(0{999}){999}'", 3, "4096 states"),
        ("per = 'x + y'\nruns = [[1]]", 3, "each row or column"),
        ("per = 'row'\nruns = [[1, -2]]", 3, "0 or more"),
        ("per = 'row'\nruns = [[1]]\nmatches = '1'", 4, "not both"),
        ("per = 'v'\nmatches = '1'", 2, "before they have values"),
        ("per = 'row'", 1, "`matches` is missing"),
    ] {
        assert_mistake(&format!("[[line]]\n{keys}"), line, cause);
    }
    let (text, graph) =
        ("[[line]]\nper = 'row'\nof = 'at(1, 0)'\nmatches = '.*'", Board::from_edge_list("a b").unwrap());
    for (board, cause) in [(Board::new(2, 2), "line 3: a line has a digit"), (graph, "needs a direction")] {
        let error = Counter::new(rule(text)).count(&board, &Query::new()).unwrap_err();
        assert!(error.kind() == ErrorKind::BadInput && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_ring_has_no_configuration_if_its_rows_cannot_match() {
    let pairs = rule("[[line]]\nper = 'row'\nmatches = '(00|11)*'");
    assert_eq!(count(pairs.clone(), &Board::new(3, 4).with_wrap(Wrap::Y)), 0);
    assert_eq!(count(pairs, &Board::new(4, 4).with_wrap(Wrap::Y)), 256);
}

#[test]
fn a_long_line_needs_no_group_outside_the_region() {
    let one_at_most = rule("where = 'x > 0'\n[[line]]\nper = 'y / x / 1000'\nmatches = '0*1?0*'");
    assert_eq!(count(one_at_most, &Board::new(2, 200)), 201);
}

#[test]
fn classes_of_unicode_take_no_more_room_than_digits() {
    let any = CellRule::new(2).line(Line::matching("column", r"\w{60}")).into();
    assert_eq!(count(any, &Board::new(1, 60)), 1u64 << 60);
}
