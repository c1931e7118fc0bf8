//! Listings, samples and marginals, against brute force.

use std::{collections::HashMap, num::NonZeroUsize, ops::RangeInclusive};

use itertools::{Itertools, iproduct};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use rowsweep::{
    Arguments, Board, Cell, Configuration, Count, Counter, ErrorKind, Knapsack, Machine, Problem, Query, RowRule, Rule,
    Settings, Simd, Step, Transition, Wrap, bit_masks, brute_force,
};

const RULES: [&str; 14] = [
    "forbid = '1../..1'\norient = 'all'",
    "forbid = ['10', '1/./1']",
    "values = 3\nforbid = ['12', '0/0']\n[grades]\na = '(v == 1) * (x - 1) * 3'\nb = 'v == at(1, 1)'",
    "where = 'x != 1 or y != 0'\nrequire = 'v + count(orth, 1) > 0'",
    "require = 'v == 0 or y % 2 == 0 or x == 0'\n[[sum]]\nof = 'v'\nper = 'column'\nis = 's <= 1'",
    "connected = 'v == 1'",
    "on = 'edges'\nrequire = 'degree % 2 == 0'",
    "on = 'edges'\nconnected = true\nrequire = 'degree == 0 or degree == 2'",
    "on = 'edges'\nconnected = true\nacyclic = true\nterminals = '1'\ngrades.leaves = 'degree == 1'",
    "on = 'edges'\nacyclic = true\nrequire = 'degree < 2 + (x == 0)'",
    "[[tile]]\nname = 'a'\nshape = '##'\norient = 'all'",
    "[[tile]]\nname = 'a'\nshape = '#'\n[[tile]]\nname = 'b'\nshape = '.#/##'\norient = 'rotations'",
    "[[tile]]\nname = 'a'\nshape = '#'\nuses = 2\n[[tile]]\nname = 'b'\nshape = '#/#'\n[[tile]]\nname = 'c'\nshape = '#.#'",
    "forbid = '00'\n[[tile]]\nname = 'a'\nshape = '#'\n[[tile]]\nname = 'b'\nshape = '##'\norient = 'all'",
];

fn rule(text: &str) -> Rule {
    Problem::from_toml("p.toml", text).unwrap().rule(&Arguments::new()).unwrap()
}

fn board() -> impl Strategy<Value = Board> {
    let sizes = &[(0, 0), (1, 1), (1, 2), (2, 1), (1, 7), (6, 1), (2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3)][..];
    let cell = prop_oneof![12 => Just(Cell::Free), 2 => Just(Cell::Hole), 1 => Just(Cell::Pinned(0))];
    let wraps = select(&[Wrap::None, Wrap::X, Wrap::Y, Wrap::XY][..]);
    (select(sizes), wraps, any::<bool>(), vec(cell, 9)).prop_map(|((width, length), wrap, is_plain, mut cells)| {
        // One rule cuts this cell out, so it must not be pinned.
        cells[1] = Cell::Free;
        let rows = || cells.chunks(width.max(1)).take(length).map(<[Cell]>::to_vec).collect_vec();
        if is_plain { Board::new(width as u64, length as u64) } else { Board::from_cells(&rows()).unwrap() }
            .with_wrap(wrap)
    })
}

fn listing(counter: &Counter, board: &Board, query: &Query) -> Vec<Configuration> {
    counter.enumerate(board, query, &0.into(), u64::MAX).unwrap().try_collect().unwrap()
}

/// The first grade of each configuration with these values, by brute force on the board with every cell pinned.
fn grades_by_pinning(rule: &Rule, wrap: Wrap, shown: &Configuration) -> Vec<i64> {
    let table = brute_force(rule, &pinned(shown).with_wrap(wrap)).unwrap();
    table.iter().map(|entry| entry.grades[0]).collect()
}

fn pinned(shown: &Configuration) -> Board {
    let rows = shown.cells.iter().map(|row| row.iter().map(|value| value.map_or(Cell::Hole, Cell::Pinned)).collect());
    Board::from_cells(&rows.collect_vec()).unwrap()
}

/// A configuration has a rank if and only if it is in `all`, and the rank is its place there.
fn assert_ranks(counter: &Counter, board: &Board, query: &Query, all: &[Configuration]) {
    let others: Vec<_> = counter.sample(board, &Query::new(), 1, 3).unwrap().try_collect().unwrap();
    for shown in others.iter().chain(all.first()).chain(all.last()) {
        let place = all.iter().position(|other| other == shown).map(|place| Count::from(place as u64));
        assert_eq!(counter.rank_of(board, query, shown).ok(), place, "{shown}");
        let alike = all.iter().positions(|other| other.cells == shown.cells).exactly_one().ok();
        assert_eq!(
            counter.rank(board, query, &pinned(shown)).ok(),
            alike.map(|place| Count::from(place as u64)),
            "{shown}"
        );
    }
}

/// As many distinct, valid configurations as brute force counts are all of them. Marginals and samples must then agree with those.
fn assert_shows(rule: &Rule, board: &Board, query: &Query, grades: RangeInclusive<i64>) {
    let (counter, table) = (Counter::new(rule.clone()), brute_force(rule, board).unwrap());
    let is_wanted = |own: &i64| grades.contains(own);
    let total: Count = table.iter().filter(|entry| is_wanted(&entry.grades[0])).map(|entry| &entry.count).sum();
    let all = listing(&counter, board, query);
    assert!(total == all.len() as u64 && all.iter().all_unique(), "{total} {}", all.len());
    for shown in all.iter().step_by(all.len() / 60 + 1) {
        assert!(grades_by_pinning(rule, board.wrap(), shown).iter().any(is_wanted), "{shown}");
        let covered =
            shown.tiles.iter().flat_map(|tile| tile.cells.iter().map(|&(x, y)| (y, x, tile.tile as u32))).sorted();
        let cells = iproduct!(0..shown.cells.len(), 0..9).filter_map(|(y, x)| Some((y, x, (*shown.cells[y].get(x)?)?)));
        assert!(shown.tiles.is_empty() || covered.eq(cells), "{shown}");
    }
    assert!(all.iter().any(|shown| !shown.tiles.is_empty()) || all.is_sorted_by_key(|shown| &shown.cells));
    let from = all.len() * 2 / 3;
    let part: Vec<_> = counter.enumerate(board, query, &(from as u64).into(), 3).unwrap().try_collect().unwrap();
    assert_eq!(part, all[from..all.len().min(from + 3)]);

    let samples: Vec<_> = counter.sample(board, query, 5, 8).unwrap().try_collect().unwrap();
    assert!(samples.len() == if all.is_empty() { 0 } else { 8 } && samples.iter().all(|sample| all.contains(sample)));

    assert_ranks(&counter, board, query, &all);
    let by_condition = counter.marginals_of(board, query, "v == (x + 2 * y) % 3").unwrap();
    for (y, row) in all.iter().take(1).flat_map(|first| first.cells.iter().enumerate()) {
        for (x, value) in row.iter().enumerate() {
            let meeting = all.iter().filter(|shown| shown.cells[y][x] == Some((x + 2 * y) as u32 % 3)).count();
            assert_eq!(by_condition.cells[y][x], value.map(|_| Count::from(meeting as u64)), "({x}, {y})");
        }
    }

    let marginals = counter.marginals(board, query).unwrap();
    assert_eq!(marginals.total, total);
    for (grid, bits) in [(&marginals.cells, u32::MAX), (&marginals.right, 1), (&marginals.down, 2)] {
        for (y, row) in grid.iter().enumerate() {
            for (x, count) in row.iter().enumerate().filter(|_| !all.is_empty()) {
                let users = all.iter().filter(|shown| shown.cells[y][x].is_some_and(|value| value & bits != 0)).count();
                assert_eq!(*count, all[0].cells[y][x].map(|_| Count::from(users as u64)), "({x}, {y})");
            }
        }
    }
    let used = marginals.placements.iter().filter(|(_, count)| !count.is_zero());
    let used: HashMap<_, _> = used.map(|(placement, count)| (placement, count.to_u64().unwrap() as usize)).collect();
    assert_eq!(used, all.iter().flat_map(|shown| &shown.tiles).counts());
}

fn assert_shows_every_question(rule: &Rule, board: &Board, strategy: &str) {
    let query = || Query::new().strategy(strategy);
    let only = |grade: Option<&i64>| grade.map_or(i64::MIN..=i64::MAX, |&grade| grade..=grade);
    assert_shows(rule, board, &query(), only(None));
    let grades = brute_force(rule, board).unwrap().iter().map(|entry| entry.grades[0]).collect_vec();
    let middle = grades.get(grades.len() / 2).copied().unwrap_or(1);
    assert_shows(rule, board, &query().grade(middle), middle..=middle);
    assert_shows(rule, board, &query().grade(1000), 1000..=1000);
    assert_shows(rule, board, &query().at_max(), only(grades.last()));
    assert_shows(rule, board, &query().at_min(), only(grades.first()));
    let range = middle - 2..=middle + 1;
    assert_shows(rule, board, &query().grade_in(range.clone()), range.clone());
    let best = grades.iter().rfind(|grade| range.contains(grade));
    assert_shows(rule, board, &query().grade_in(range).by(&rule.grades()[0]).at_max(), only(best));
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_rules_and_boards_match_brute_force(
        text in select(&RULES[..]),
        board in board(),
        strategy in select(&["auto", "frontier"][..]),
    ) {
        assert_shows_every_question(&rule(text), &board, strategy);
    }
}

/// No piece directly below or to the lower right of another.
struct Slanted;

impl RowRule for Slanted {
    type Profile = u64;

    fn profiles(&self, width: usize) -> impl Iterator<Item = u64> {
        bit_masks(width)
    }

    fn window(&self) -> usize {
        1
    }

    fn allows(&self, earlier: &[u64], next: &u64) -> bool {
        earlier.iter().all(|row| (row | row << 1) & next == 0)
    }

    fn grade(&self, _: &[u64], next: &u64) -> i64 {
        next.count_ones().into()
    }

    fn cell(&self, profile: &u64, x: usize) -> Option<u32> {
        Some((profile >> x & 1) as u32)
    }
}

/// Each 1 comes in two kinds, by two states, and each 2 in so many, by one.
struct Weighted(u64);

impl Machine for Weighted {
    type State = bool;

    fn start(&self, _: usize) -> bool {
        false
    }

    fn successors(&self, _: Step, _: &bool, push: &mut dyn FnMut(Transition<bool>)) {
        push(Transition::to(true).value(1));
        push(Transition::to(false).value(2).multiplicity(self.0));
        push(Transition::to(false).value(1));
        push(Transition::to(false));
    }

    fn accepts(&self, _: &bool) -> bool {
        true
    }
}

#[test]
fn row_rules_and_machines_show_their_values() {
    for board in [Board::new(3, 3), Board::new(4, 2), Board::from_map("..#\n1..\n...").unwrap()] {
        assert_shows_every_question(&Rule::from_rows(Slanted), &board, "auto");
    }
    let all = listing(&Counter::new(Rule::from_machine(Weighted(3))), &Board::new(2, 1), &Query::new());
    let values = [0, 1, 1, 2, 2, 2].map(Some);
    let expected = iproduct!(values, values).map(|(a, b)| vec![vec![a, b]]).sorted();
    assert_eq!(all.into_iter().map(|shown| shown.cells).collect_vec(), expected.collect_vec());

    let heavy = Counter::new(Rule::from_machine(Weighted(10u64.pow(19) - 3)))
        .marginals(&Board::new(4, 25), &Query::new())
        .unwrap();
    let users = &"10^19-1".parse::<Count>().unwrap() * &"10^1881".parse().unwrap();
    assert_eq!(heavy.total, "10^1900".parse::<Count>().unwrap());
    assert!(heavy.cells.concat().iter().all(|count| count.as_ref() == Some(&users)));
}

#[test]
fn marginals_of_long_boards_are_counts_with_a_pin() {
    let counter = Counter::new(rule(RULES[2]));
    let questions = [Query::new(), Query::new().grade(9), Query::new().grade(6).named_grade("b", 20)];
    for (query, (width, length, wrap)) in
        iproduct!(questions, [(3, 30, Wrap::None), (30, 3, Wrap::None), (2, 25, Wrap::Y)])
    {
        let marginals = counter.marginals(&Board::new(width as u64, length as u64).with_wrap(wrap), &query).unwrap();
        let mut rows = vec![vec![Cell::Free; width]; length];
        rows[length / 2][width - 2] = Cell::Pinned(0);
        let others = counter.count(&Board::from_cells(&rows).unwrap().with_wrap(wrap), &query).unwrap();
        assert_eq!(
            marginals.cells[length / 2][width - 2].as_ref().unwrap() + &others,
            marginals.total,
            "{query:?} {width}"
        );
    }
}

/// The statistic has mean k - 1 and variance twice that. The seeds are fixed, and five deviations are allowed.
fn assert_uniform(counter: &Counter, board: &Board, query: &Query) {
    let samples = counter.sample(board, query, 11, 20_000).unwrap();
    let kinds = samples.total().to_u64().unwrap() as f64;
    let (seen, mean) = (samples.map(Result::unwrap).counts(), 20_000.0 / kinds);
    let statistic: f64 = seen.values().map(|&times| (times as f64 - mean).powi(2) / mean).sum();
    assert!(seen.len() as f64 == kinds && kinds > 5.0, "{} of {kinds}", seen.len());
    assert!(statistic < kinds + 5.0 * (2.0 * kinds).sqrt(), "{statistic} for {kinds}");
}

#[test]
fn samples_are_uniform() {
    let of = |number: usize| Counter::new(rule(RULES[number]));
    assert_uniform(&of(0), &Board::new(4, 3), &Query::new());
    assert_uniform(&of(0), &Board::new(4, 4), &Query::new().grade(7));
    assert_uniform(&of(7), &Board::new(3, 3).with_wrap(Wrap::XY), &Query::new());
    assert_uniform(&of(8), &Board::new(4, 3), &Query::new().at_min());
    assert_uniform(&of(11), &Board::new(4, 2).with_wrap(Wrap::X), &Query::new());
}

#[test]
fn piles_are_valid_and_uniform() {
    let counter = Counter::new(Knapsack::new(7, 3, |set| set % 2 == 0).with_free_piles(2).complement().into());
    assert_uniform(&counter, &Board::none(), &Query::new());
    for sample in counter.sample(&Board::none(), &Query::new(), 1, 300).unwrap() {
        let piles = sample.unwrap().piles.iter().map(|pile| pile.to_u64().unwrap()).collect_vec();
        assert!(piles.len() == 5 && piles.iter().sum::<u64>() == 7 && piles[0] ^ piles[1] ^ piles[2] != 0);
    }
}

#[test]
fn a_seed_fixes_the_samples_whatever_the_resources() {
    let draw = |settings: Settings, count| {
        let samples = Counter::new(rule(RULES[0])).with_settings(settings).sample(
            &Board::new(60, 7),
            &Query::new().grade(30),
            3,
            count,
        )?;
        samples.take(3).collect::<Result<Vec<_>, _>>()
    };
    let threads = |threads| Settings::new().threads(NonZeroUsize::new(threads).unwrap());
    let expected = draw(threads(1).simd(Simd::Scalar), 3).unwrap();
    assert!(expected.iter().all(|sample| sample.cells.concat().iter().flatten().sum::<u32>() == 30));
    assert_eq!(draw(threads(3), 200).unwrap(), expected);
    assert_eq!(draw(threads(2).memory(20 << 20), 3).unwrap(), expected);
    assert_eq!(draw(threads(2).memory(1 << 20), 3).unwrap_err().kind(), ErrorKind::TooLarge);
}

/// The least limit leaves no room for the stages, so they are grown again from a few layers.
#[test]
fn stages_that_are_grown_again_show_the_same() {
    for (number, (width, length), query) in [
        (0, (7, 9), Query::new()),
        (2, (4, 9), Query::new().at_max()),
        (4, (9, 9), Query::new().grade(6)),
        (5, (7, 7), Query::new()),
        (7, (8, 8), Query::new()),
        (12, (8, 9), Query::new()),
    ] {
        let board = Board::new(width, length);
        let show = |settings, query: &Query| -> rowsweep::Result<_> {
            let counter = Counter::new(rule(RULES[number])).with_settings(settings);
            let samples: Vec<_> = counter.sample(&board, query, 3, 4)?.try_collect()?;
            let listed: Vec<_> = counter.enumerate(&board, query, &77.into(), 3)?.try_collect()?;
            Ok((samples, listed, counter.marginals(&board, query)?))
        };
        let (expected, query) = (show(Settings::new(), &query).unwrap(), query.strategy("frontier"));
        assert_eq!(show(Settings::new(), &query).unwrap(), expected, "rule {number}");
        let tightest = (16..30).find_map(|bits| match show(Settings::new().memory(1 << bits), &query) {
            Err(error) if error.kind() == ErrorKind::TooLarge => None,
            outcome => Some(outcome),
        });
        assert_eq!(tightest, Some(Ok(expected)), "rule {number}");
    }
}

#[test]
fn tilings_across_a_seam_are_drawn_apart() {
    let counter = Counter::new(rule(RULES[10]));
    let all = listing(&counter, &Board::new(2, 2).with_wrap(Wrap::XY), &Query::new());
    assert_eq!(all.iter().map(ToString::to_string).unique().count(), 8);
}

#[test]
fn a_listing_starts_anywhere() {
    let from = "2^399+5".parse().unwrap();
    let mut found = Counter::new(rule("values = 2")).enumerate(&Board::new(20, 20), &Query::new(), &from, 1).unwrap();
    let ones = found.next().unwrap().unwrap().cells.concat().into_iter().positions(|value| value == Some(1));
    assert_eq!(ones.collect_vec(), [0, 397, 399]);
}

#[test]
fn brute_force_refuses_a_pin_on_a_hole_as_the_engine_does() {
    let (rule, board) = (rule("where = 'x > 0'"), Board::from_map("..\n0.").unwrap());
    let refusal = Counter::new(rule.clone()).count(&board, &Query::new()).unwrap_err();
    assert_eq!(brute_force(&rule, &board).unwrap_err().to_string(), refusal.to_string());
}
