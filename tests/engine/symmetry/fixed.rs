//! Boards with a symmetry, against brute force and against sweeps that lay all rows out.

use itertools::Itertools;
use proptest::{prelude::*, sample::select};
use rowsweep::{Board, Counter, ErrorKind, Query, Settings, Side, Wrap, brute_force};

use super::{MOTIONS, board, has_pins, maps, rules};
use crate::boards::looking::{assert_shows, queries};
use crate::boards::random::{assert_rows_repeat, one_of};
use crate::boards::rule;
use crate::common::{assert_matches_brute_force, conditions, seeded};

/// Returns the board with a symmetry if both the engine and brute force take it, and it has few configurations.
fn small(text: &str, board: Board, list: &str, most: u64) -> Option<Board> {
    let counter = Counter::new(rule(text)).with_settings(Settings::new().memory(16 << 20));
    counter.count(&board, &Query::new()).ok().filter(|count| *count <= 30_000.into())?;
    let board = board.symmetric(list.parse().unwrap());
    match (counter.count(&board, &Query::new()), brute_force(&rule(text), &board)) {
        (Ok(count), Ok(_)) => (count <= most.into()).then_some(board),
        (Err(error), _) | (_, Err(error)) if error.kind() == ErrorKind::TooLarge => None,
        (Err(error), Err(_)) => {
            assert!(error.to_string().contains("does not map the board"), "{error}");
            None
        }
        (engine, brute) => panic!("the engine gives {engine:?}, and brute force {brute:?}"),
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn counts_match_brute_force(text in rules(), map in maps(), list in one_of(MOTIONS), conditions in conditions()) {
        if let Some(board) = small(&text, board(&map), list, 3000) {
            assert_matches_brute_force(&rule(&text), &board, conditions);
        }
    }

    #[test]
    fn configurations_are_shown(text in rules(), map in maps(), list in one_of(MOTIONS), query in queries()) {
        if let Some(board) = small(&text, board(&map), list, 600).filter(|board| !has_pins(board) || !text.contains("where")) {
            assert_shows(&text, &board, &query);
        }
    }

    #[test]
    fn long_boards_repeat_their_rows(
        text in rules(),
        (across, length, axis) in (select(vec![vec![1], vec![2], vec![3], vec![1, 2]]), 30..=61u64, 0..3usize),
        (wrap, list) in (select(&[Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::XY][..]), one_of(&["half-turn", "mirror-x", "mirror-y", "all"])),
    ) {
        let mut sides = across.clone();
        sides.insert(axis % (across.len() + 1), length);
        let board = sides.iter().join("x").parse::<Board>()?.with_wrap(wrap).symmetric(list.parse()?);
        assert_rows_repeat(&text, &board, 8 << 20);
    }
}

#[test]
fn formulas_and_growth_follow_the_half_board() {
    let counter = Counter::new(rule("forbid = '11'\norient = 'all'"));
    let palindromes = Board::new(1, 0).symmetric("mirror-y".parse().unwrap());
    // Those are 1, 2, 1, 3, 2, 5, 3, 8: two Fibonacci sequences in turn.
    let formula = counter.formula(&palindromes, Side::Length, &Query::new()).unwrap();
    assert_eq!(formula.to_string(), "(1 + 2*x + x^3)/(1 - x^2 - x^4)");
    let golden = (1.0 + 5f64.sqrt()) / 2.0;
    assert!((counter.growth(&palindromes, Side::Length).unwrap().per_row - golden.sqrt()).abs() < 1e-11);
}

#[test]
fn the_values_of_edges_have_marginals() {
    let counter = Counter::new(rule("on = 'edges'\nrequire = 'degree <= 2'"));
    let board = Board::new(3, 3).symmetric("half-turn".parse().unwrap());
    let all: Vec<_> = counter.enumerate(&board, &Query::new(), &0.into(), u64::MAX).unwrap().try_collect().unwrap();
    for value in 0..4 {
        let marginals = counter.marginals_of(&board, &Query::new(), &format!("v == {value}")).unwrap();
        for (x, y) in (0..3).cartesian_product(0..3) {
            let expected = all.iter().filter(|shown| shown.cells[y][x] == Some(value)).count() as u64;
            assert_eq!(marginals.cells[y][x], Some(expected.into()));
        }
    }
}
