//! `ranked` against `cells` on boards wide enough for several passes in a row, with every kind of lane.

#[allow(dead_code)]
use crate::common::{conditions, seeded, settings};
use proptest::{collection::vec, prelude::*, sample::select};
use rowsweep::{
    Board, Cell, CellRule, Counter, ErrorKind, ExactRoute, Orient, Query, Question, Settings, Simd, Tile, Wrap,
};

fn knights() -> CellRule {
    CellRule::new(2).forbid("1../..1", Orient::All)
}

/// Each with a width at which it has some thousands of states.
fn rules() -> Vec<(CellRule, usize)> {
    let trominoes = [Tile::new("bent", "##/#.", Orient::All), Tile::new("single", "#", Orient::Fixed)];
    vec![
        (knights(), 9),
        (CellRule::new(2).forbid("11", Orient::All), 17),
        (CellRule::new(2).forbid("1./.1", Orient::Fixed).forbid("000", Orient::Fixed), 13),
        (CellRule::new(2).require("v == 1 or count(orth, 1) > 0"), 9),
        (CellRule::new(3).require("v != at(1, 0)").require("v != at(0, 1)").grade("tilt", "v - 1"), 10),
        (CellRule::new(2).grade("broken", "(at(1, 0) == 1 - v) + (at(0, 1) == 1 - v)"), 11),
        (CellRule::new(2).require("v == 0 or (x + y) % 3 == 0 or count(king, 1) == 0"), 11),
        (CellRule::tiling(trominoes), 11),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn ranked_agrees_with_cells(
        rule in 0..rules().len(),
        (narrower, length) in (0..3usize, 5..9usize),
        wrap in select(&[Wrap::None, Wrap::X][..]),
        marks in vec((0..17usize, 0..9usize, select(&[Cell::Hole, Cell::Pinned(0), Cell::Pinned(1)][..])), 0..3),
        question in select(&[Question::Count, Question::Count, Question::Table, Question::Max, Question::Min][..]),
        is_exact: bool,
        (simd, threads, modulus) in conditions(),
    ) {
        let (rule, width) = rules().swap_remove(rule);
        let width = width - narrower - if wrap == Wrap::X { 2 } else { 0 };
        // No shorter than it is wide, or the planner would turn it.
        let mut rows = vec![vec![Cell::Free; width]; width + length - 5];
        marks.into_iter().for_each(|(x, y, cell)| rows[y % width][x % width] = cell);
        let board = Board::from_cells(&rows).unwrap().with_wrap(wrap);
        let counter = Counter::new(rule.into()).with_settings(settings(simd, threads));
        let query = if is_exact { Query::new() } else { Query::new().modulo(modulus) };
        let answer = |strategy| counter.answer(question, &board, &query.clone().strategy(strategy)).unwrap().entries;
        prop_assert_eq!(answer("ranked"), answer("cells"));
    }
}

#[test]
fn grades_that_do_not_fit_side_by_side_take_more_passes() {
    let (board, query) = (Board::new(10, 10), Query::new().strategy("ranked"));
    let tight = Counter::new(knights().into()).with_settings(Settings::new().memory(4 << 20));
    for query in [query.clone().modulo(1_000_000_007), query.clone().modulo(1000), query.grade(25)] {
        assert_eq!(
            tight.table(&board, &query).unwrap(),
            Counter::new(knights().into()).table(&board, &query.strategy("cells")).unwrap()
        );
    }
}

#[test]
fn grades_that_fit_only_without_padding_are_packed() {
    let (board, knights) = (Board::new(13, 13), Counter::new(knights().into()));
    for (simd, query) in [
        (Simd::Scalar, Query::new().modulo((1 << 61) - 1)),
        (Simd::Avx2, Query::new().modulo(1000)),
        (Simd::Avx512, Query::new()),
    ] {
        let query = query.grade(17).strategy("ranked");
        let bytes = |counter: &Counter| {
            counter.explain(Question::Count, &board, &query).unwrap().routes[0].estimate.unwrap().bytes
        };
        let padded = bytes(&knights.clone().with_settings(settings(simd, 2).exact(ExactRoute::Residues)));
        let tight = knights.clone().with_settings(settings(simd, 2).memory(padded as u64 - 1));
        // The 18 lanes would take 32, and evaluation at points only one.
        assert!((0.6 * padded..padded).contains(&bytes(&tight)));
        assert_eq!(tight.count(&board, &query), knights.count(&board, &query));
    }
}

#[test]
fn explain_counts_the_states_exactly() {
    let plan = Counter::new(knights().into())
        .explain(Question::Count, &Board::new(16, 16), &Query::new().strategy("ranked"))
        .unwrap();
    assert!(plan.routes[0].estimate.is_some_and(|estimate| estimate.exact && estimate.states == 1_196_393.0));
}

/// The polynomial gives OEIS A172134.
#[test]
fn a_small_grade_keeps_a_wide_board_small() {
    let counter = Counter::new(knights().into()).with_settings(Settings::new().memory(200 << 20));
    let n = 26u64;
    let expected = (n - 2) * (n + 5) * (n.pow(4) - 3 * n.pow(3) - 8 * n * n + 66 * n - 108) / 6;
    assert_eq!(counter.count(&Board::new(n, n), &Query::new().grade(3).strategy("cells")).unwrap(), expected);
}

#[test]
fn sums_are_declined_with_a_reason() {
    let counter = Counter::new(CellRule::new(2).sum("v", "row", "s == 1").into());
    let error = counter.count(&Board::new(3, 3), &Query::new().strategy("ranked")).unwrap_err();
    assert!(error.kind() == ErrorKind::BadInput && error.to_string().contains("local"), "{error}");
}
