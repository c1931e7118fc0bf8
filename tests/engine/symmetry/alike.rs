//! Rules that treat some values alike, against brute force and against `frontier`, which merges no values.

use itertools::Itertools;
use proptest::{prelude::*, sample::select};
use rowsweep::{Board, Configuration, Count, Counter, Query, Question, Settings, Wrap, brute_force};

use crate::boards::looking::{assert_shows, queries};
use crate::boards::random::{is_small, one_of};
use crate::boards::rule;
use crate::common::{assert_matches_brute_force, conditions, seeded};

/// Some of these treat all values alike, some only a few, and some only seem to.
fn rules() -> impl Strategy<Value = String> {
    let required = one_of(&[
        "count(ahead, v) == 0",
        "count(ahead, v) == 0",
        "count(king, v) == 0",
        "v == 0 or count(orth, v) == 0",
        "count(orth, v) == 1",
        "v != at(2, 0) and v != at(-1, 1) and v != at(0, 2)",
        "(v == at(1, 1)) != (at(1, 0) == at(0, 1)) or not has(1, 1)",
        "v != at(1, 0) and v != at(0, 1) and (v < 3) == (at(1, 1) < 3)",
        "v != at(1, 0) and (v + 1) % VALUES != at(0, 1)",
        "count(ahead, v) == 0 and (v != 2 or x + y != 3)",
        "count(ahead, v) <= 1 and (v == at(1, 0) or v == at(0, 1) or at(1, 0) == at(0, 1))",
    ]);
    let more = one_of(&[
        "",
        "",
        "grades.g = 'count(diag, v)'",
        "grades.g = '(v == at(1, -1)) * (x + 1)'\ngrades.h = 'v == 1'",
        "connected = 'v'",
        "connected = 'v == 1'\ngrades.g = 'count(knight, v)'",
    ]);
    let sum = (
        one_of(&[
            "v == N",
            "v == N",
            "v == N and at(1, 1) == v",
            "(v == N) * (at(0, 1) == 0)",
            "v == 1",
            "v == N or v == 0",
        ]),
        one_of(&["row", "column", "board", "x - y"]),
        one_of(&["s <= 1", "s <= 2", "s > 0", "s % 2 == 0", "s <= 1 + (N == 1)"]),
    );
    (3..=6u32, required, more, proptest::option::weighted(0.4, sum)).prop_map(|(values, required, more, sum)| {
        let sum_of = |value: u32| {
            sum.map(|(of, per, is)| {
                format!("[[sum]]\nof = '{of}'\nper = '{per}'\nis = '{is}'\n").replace('N', &value.to_string())
            })
        };
        let required = required.replace("VALUES", &values.to_string());
        format!("values = {values}\nrequire = '{required}'\n{more}\n{}", (0..values).filter_map(sum_of).join(""))
    })
}

/// A board of one of these sizes, with up to two holes or pins.
fn boards(sizes: &'static [(usize, usize)]) -> impl Strategy<Value = Board> {
    let marks = proptest::collection::vec((0..100usize, select(&['#', '#', '0', '2'][..])), 0..=2);
    let wraps = select(&[Wrap::None, Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::XY][..]);
    (select(sizes), marks, wraps).prop_map(|((width, length), marks, wrap)| {
        let mut cells = vec!['.'; width * length];
        marks.into_iter().for_each(|(at, mark)| cells[at % (width * length)] = mark);
        Board::from_map(&cells.chunks(width).map(|row| row.iter().join("")).join("\n")).unwrap().with_wrap(wrap)
    })
}

const TINY: &[(usize, usize)] = &[(1, 1), (1, 5), (4, 1), (2, 2), (2, 3), (3, 2)];

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn counts_match_brute_force(text in rules(), board in boards(TINY), conditions in conditions()) {
        if brute_force(&rule(&text), &board).is_ok() {
            assert_matches_brute_force(&rule(&text), &board, conditions);
        }
    }

    #[test]
    fn configurations_are_shown(text in rules(), board in boards(TINY), query in queries()) {
        if is_small(&text, &board, 3000) {
            assert_shows(&text, &board, &query);
        }
    }

    #[test]
    fn larger_boards_match_a_sweep_that_merges_nothing(text in rules(), board in boards(&[(3, 3), (2, 9), (3, 5), (4, 3)])) {
        let counter = Counter::new(rule(&text)).with_settings(Settings::new().memory(16 << 20));
        let [stored, swept] = ["cells", "frontier"].map(|strategy| Query::new().strategy(strategy));
        if let (Ok(table), Ok(expected)) = (counter.table(&board, &stored), counter.table(&board, &swept)) {
            prop_assert_eq!(table, expected);
            let samples = |query| -> Option<Vec<Configuration>> { counter.sample(&board, query, 3, 7).ok()?.try_collect().ok() };
            prop_assert!(samples(&stored).zip(samples(&swept)).is_none_or(|(stored, swept)| stored == swept));
            let marginals = |query| counter.marginals_of(&board, query, "v == 2").ok();
            prop_assert!(marginals(&stored).zip(marginals(&swept)).is_none_or(|(stored, swept)| stored == swept));
        }
    }
}

#[test]
fn many_colours_take_no_more_states_than_partitions() {
    let colourings = |values: u32| Counter::new(rule(&format!("values = {values}\nrequire = 'count(ahead, v) == 0'")));
    let routes =
        colourings(200).explain(Question::Count, &Board::new(6, 6), &Query::new().strategy("cells")).unwrap().routes;
    // A path of six cells has Bell(5) = 52 partitions into sets with no neighbours, and the start is one more state.
    assert!(routes.iter().filter_map(|route| route.estimate).any(|estimate| estimate.states <= 53.0));
    // The chromatic polynomial of a ladder with n rungs is q (q - 1) (q² - 3 q + 3)^(n - 1).
    let ladder = 200 * 199 * (200u128 * 200 - 600 + 3).pow(6);
    assert_eq!(colourings(200).count(&Board::new(2, 7), &Query::new()).unwrap().to_string(), ladder.to_string());
}

#[test]
fn many_values_are_merged_on_every_route() {
    let counter = Counter::new(rule("values = 30\nrequire = 'count(king, v) == 0'"));
    // Each further column of a king's graph with two rows has (q - 2) (q - 3) colourings.
    let expected = Count::from(30 * 29 * (28u64 * 27).pow(4));
    for strategy in ["cells", "frontier", "rows"] {
        assert_eq!(counter.count(&Board::new(5, 2), &Query::new().strategy(strategy)).unwrap(), expected);
    }
}

#[test]
fn sums_for_each_value_are_renamed_with_it() {
    let sum = |(value, per)| format!("[[sum]]\nof = 'v == {value}'\nper = '{per}'\nis = 's == 1'\n");
    let latin = rule(&format!("values = 6\n{}", (0..6).cartesian_product(["row", "column"]).map(sum).join("")));
    let counter = Counter::new(latin).with_settings(Settings::new().memory(32 << 20));
    // OEIS A002860.
    assert_eq!(counter.count(&Board::new(6, 6), &Query::new().strategy("cells")).unwrap(), Count::from(812_851_200u64));
}
