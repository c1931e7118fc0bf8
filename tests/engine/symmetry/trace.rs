//! Rings that are counted as a trace, against sweeps that hold the seam in their states. The smallest rings are compared with
//! brute force wherever all strategies are.

use itertools::Itertools;
use proptest::{prelude::*, sample::select};
use rowsweep::{Board, Cell, Count, Counter, Query, Question, Settings, Shard, Wrap};

use super::nearly_symmetric;
use crate::boards::random::{one_of, rules_on_cells, rules_on_edges, tilings};
use crate::boards::rule;
use crate::common::{conditions, seeded, settings};

/// Local rules with all, some or none of the symmetries of a row.
fn rules() -> impl Strategy<Value = String> {
    let local = one_of(&[
        "tile = [{ name = 'a', shape = '##', orient = 'all' }]",
        "tile = [{ name = 'a', shape = '###', orient = 'all' }]",
        "tile = [{ name = 'a', shape = '##/#.', orient = 'all' }]\ngrades.g = 'joined(0, 0, 0, 1)'",
        "on = 'edges'\nrequire = 'degree == 2'\ngrades.g = 'down(0, 0)'",
        "on = 'edges'\nrequire = 'degree == 1'\ngrades.g = 'right(0, 0) * (x % 2)'",
        "values = 3\nrequire = 'count(ahead, v) == 0'\ngrades.g = 'v == 1'",
        "values = 4\ngrades.g = 'count(ahead, v)'\nrequire = 'v != at(1, 1)'",
        "require = 'v == 0 or count(knight, 1) == 0'",
        "require = 'v == at(0, 2) or v == at(1, 0)'\ngrades.g = 'v * (at(0, 1) - 2 * at(-1, 1))'",
        "require = 'v == at(1, 1)'",
        "forbid = '11'\norient = 'all'\nsum = [{ of = 'v', is = 's != 2' }]",
        "require = 'v == 0 or (x != 0 and y != 1 and count(king, 1) == 0)'",
        "require = 'v + at(0, 1) + at(1, 0) < 3 - (x == 0)'\ngrades.g = 'v * (y % 2)'",
        "forbid = '11'\norient = 'all'\nsum = [{ of = 'v', per = 'row', is = 's % 2 == 1' }]",
    ]);
    prop_oneof![4 => local.prop_map(str::to_owned), 2 => nearly_symmetric(), 2 => rules_on_cells(), 1 => rules_on_edges(), 2 => tilings()]
}

/// Rings in the plane and in space, some with a hole or a pin.
fn rings() -> impl Strategy<Value = Board> {
    let flat = (1..=5usize, 3..=9usize, select(&[Wrap::XY, Wrap::XY, Wrap::Y, Wrap::X][..]))
        .prop_map(|(width, length, wrap)| (width, length, None, wrap));
    let boxes = (1..=2usize, 3..=6usize, select(&[Wrap::XYZ, Wrap::YZ][..]))
        .prop_map(|(width, length, wrap)| (width, length, Some(2), wrap));
    let mark = proptest::option::weighted(0.2, (0..100usize, select(&[Cell::Hole, Cell::Pinned(0)][..])));
    (prop_oneof![3 => flat, 1 => boxes], mark).prop_map(|((width, length, height, wrap), mark)| {
        let mut cells = vec![Cell::Free; width * length * height.unwrap_or(1)];
        mark.into_iter().for_each(|(at, mark)| cells[at % (width * length)] = mark);
        let rows = cells.chunks(width).map(<[_]>::to_vec).collect_vec();
        let layers = rows.chunks(length).map(<[_]>::to_vec).collect_vec();
        if height.is_some() { Board::from_layers(&layers) } else { Board::from_cells(&rows) }.unwrap().with_wrap(wrap)
    })
}

fn by(strategy: &str) -> Query {
    Query::new().strategy(strategy)
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn traces_match_a_sweep_with_the_seam(text in rules(), board in rings(), (simd, threads, modulus) in conditions()) {
        let counter = Counter::new(rule(&text)).with_settings(settings(simd, threads).memory(8 << 20));
        if let Ok(expected) = counter.table(&board, &by("frontier")) && let Ok(table) = counter.table(&board, &by("trace")) {
            prop_assert_eq!(&table, &expected);
            let total: Count = expected.iter().map(|entry| &entry.count).sum();
            prop_assert_eq!(counter.count(&board, &by("trace").modulo(modulus))?, &total % modulus);
            prop_assert_eq!(counter.count(&board, &by("trace"))?, total);
            prop_assert_eq!(counter.max(&board, &by("trace"))?, expected.last().cloned());
            if let Some(middle) = expected.get(expected.len() / 2) {
                prop_assert_eq!(&counter.count(&board, &by("trace").grade(middle.grades[0]))?, &middle.count);
            }
        }
    }

        #[test]
    fn long_rings_follow_their_recurrence(text in rules(), width in 1..=3u64, length in 300..=2000u64, prime in select(&[2, 3, 1_000_000_007, (1 << 61) - 1][..])) {
        let counter = Counter::new(rule(&text)).with_settings(Settings::new().memory(4 << 20));
        let board = Board::new(width, length).with_wrap(Wrap::XY);
        if let Ok(expected) = counter.count(&board, &by("cells").modulo(prime)) && let Ok(count) = counter.count(&board, &by("trace").modulo(prime)) {
            prop_assert_eq!(count, expected);
        }
    }

    #[test]
    fn residues_on_a_torus_are_split_into_shards(text in rules(), board in rings(), parts in 1..=5u64, (_, _, modulus) in conditions()) {
        let board = if board.height().is_some() { board.with_wrap(Wrap::XYZ) } else { board.with_wrap(Wrap::XY) };
        let (counter, query) = (Counter::new(rule(&text).named("rule")), Query::new().modulo(modulus));
        let small = Counter::new(rule(&text)).with_settings(Settings::new().memory(4 << 20));
        if let Ok(expected) = small.count(&board, &query.clone().strategy("frontier")) {
            let shard = |part| counter.shard(Question::Count, &board, &query, part, parts).unwrap().to_string().parse().unwrap();
            prop_assert_eq!(&Shard::merge(&(1..=parts).map(shard).collect_vec())?.entries[0].count, &expected);
        }
    }
}

#[test]
fn a_maximum_may_have_a_sum_with_a_gap() {
    let counter = Counter::new(rule("forbid = '11'\norient = 'all'\nsum = [{ of = 'v', is = 's != 1' }]"));
    let best = counter.max(&Board::new(8, 8).with_wrap(Wrap::XY), &by("trace")).unwrap().unwrap();
    // The two colours of the chessboard.
    assert_eq!((best.grades, best.count), (vec![32], 2.into()));
}

#[test]
fn a_very_long_torus_is_split_for_any_modulus() {
    let (counter, query) =
        (Counter::new(rule("forbid = '11'\norient = 'all'").named("rule")), Query::new().modulo(1_000_000));
    let board = Board::new(4, 10u64.pow(18)).with_wrap(Wrap::XY);
    let shards = [1, 2].map(|part| counter.shard(Question::Count, &board, &query, part, 2).unwrap());
    assert_eq!(Shard::merge(&shards).unwrap().entries[0].count, counter.count(&board, &query).unwrap());
}

#[test]
fn tori_have_their_published_counts() {
    let hard_squares = Counter::new(rule("forbid = '11'\norient = 'all'"));
    let torus = |side| Board::new(side, side).with_wrap(Wrap::XY);
    // OEIS A027683.
    assert_eq!(hard_squares.count(&torus(8), &by("trace")).unwrap(), 213_256_442_503u64);
    // OEIS A335586.
    let dominoes = Counter::new(rule("tile = [{ name = 'a', shape = '##', orient = 'all' }]"));
    assert_eq!(dominoes.count(&torus(8), &by("trace")).unwrap(), 311_853_312u64);
}
