//! Counts up to symmetry, against the orbits that `check` finds by listing, and against published sequences.

use itertools::Itertools;
use proptest::{prelude::*, sample::select};
use rowsweep::{
    Board, Count, Counter, ErrorKind, Problem, Query, Question, Request, Rule, Settings, Shard, Side, Wrap,
};

use super::{MOTIONS, board, maps, nearly_symmetric, rules};
use crate::boards::{random::one_of, rule};
use crate::common::{MODULI, seeded};

const FREE: &str = "values = 2";
const DOMINOES: &str = "tile = [{ name = 'a', shape = '##', orient = 'all' }]";

fn up_to(list: &str) -> Query {
    Query::new().up_to_symmetry(list.parse().unwrap())
}

fn lists() -> impl Strategy<Value = String> {
    let more = one_of(&["", "", "", ",shifts", ",shifts", ",values", ",nonzero-values", ",shifts,values"]);
    (prop_oneof![one_of(MOTIONS), Just("rotations")], more).prop_map(|(motions, more)| format!("{motions}{more}"))
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn classes_and_refusals_match_listed_orbits(text in rules(), map in maps(), list in lists(), is_halved in prop::bool::weighted(0.15)) {
        let counter = Counter::new(rule(&text)).with_settings(Settings::new().memory(16 << 20));
        let board = if is_halved { board(&map).symmetric("half-turn".parse()?) } else { board(&map) };
        if counter.count(&board.clone().symmetric("rotations".parse()?), &Query::new()).is_ok()
            && counter.count(&super::board(&map), &Query::new()).is_ok_and(|count| count <= 3000.into())
            && !(is_halved && list.contains("shifts"))
            && !(is_halved && map.0.contains('|'))
            && counter.count(&board, &Query::new()).is_ok()
        {
            let symmetric = if is_halved { "--symmetric half-turn" } else { "" };
            let request = format!("check map --wrap {} --strategy frontier --up-to-symmetry={list} {symmetric}", map.1);
            let (problem, mut report) = (Problem::from_toml("p.toml", &text)?, Vec::new());
            let outcome = request.parse::<Request>()?.with_file("map", &map.0).run(&problem, &Settings::new(), &mut report);
            let report = String::from_utf8(report)?;
            prop_assert!(outcome.is_err_and(|error| error.kind() == ErrorKind::TooLarge) || report.contains("ok      --up-to-symmetry"), "{}", report);
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn residues_are_those_of_the_exact_count(text in nearly_symmetric(), map in maps(), list in lists(), modulus in select([&MODULI[..], &[8, 48, 1 << 62]].concat())) {
        let counter = Counter::new(rule(&text));
        if let Ok(exact) = counter.count(&board(&map), &up_to(&list)) {
            prop_assert_eq!(counter.count(&board(&map), &up_to(&list).modulo(modulus))?, &exact % modulus);
        }
    }

    #[test]
    fn a_sequence_has_the_counts_of_its_boards(text in nearly_symmetric(), wrap in select(&[Wrap::None, Wrap::X][..]), list in one_of(&["all", "rotations,shifts", "mirror-y"])) {
        let counter = Counter::new(rule(&text)).with_settings(Settings::new().memory(8 << 20));
        let (board, mut terms) = (|length: u64| Board::new(2, length).with_wrap(wrap), Vec::new());
        let outcome = counter.sequence(&board(0), Side::Length, 0.into()..=27.into(), &up_to(list), |_, count| {
            terms.push(count);
            Ok(())
        });
        for (length, term) in (0..).zip(&terms).skip(terms.len().saturating_sub(5)) {
            prop_assert_eq!(&counter.count(&board(length), &up_to(list).strategy("frontier"))?, term);
        }
        prop_assert!(outcome.is_ok() || counter.count(&board(terms.len() as u64), &up_to(list)).is_err());
    }
}

#[test]
fn a_symmetry_that_the_board_implies_may_be_moved() {
    let (counter, query) =
        (Counter::new(rule("values = 2")), Query::new().up_to_symmetry("quarter-turn".parse().unwrap()));
    let mirrored = |side| Board::new(side, side).symmetric("mirror-y".parse().unwrap());
    assert_eq!(counter.count(&mirrored(1), &query).unwrap(), 2);
    assert!(counter.count(&mirrored(2), &query).unwrap_err().to_string().contains("to one that is not"));
}

#[test]
fn published_counts() {
    let count = |text, board: Board, list| Counter::new(rule(text)).count(&board, &up_to(list)).unwrap().to_string();
    // OEIS A054247, A179043, A209077 and A198715.
    assert_eq!(count(FREE, Board::new(5, 5), "all"), "4211744");
    assert_eq!(count(FREE, Board::new(6, 6).with_wrap(Wrap::XY), "shifts"), "1908897152");
    assert_eq!(count("on = 'edges'\nconnected = true\nrequire = 'degree == 2'", Board::new(8, 8), "all"), "580717");
    assert_eq!(count("values = 4\nrequire = 'count(ahead, v) == 0'", Board::new(3, 3), "values"), "401");
    // With enough values, the classes are the partitions of the cells, which Bell's numbers count.
    assert_eq!(count("values = 30", Board::new(3, 3), "values"), "21147");
}

#[test]
fn a_very_long_strip_of_dominoes_has_its_closed_form() {
    // Of the F(n + 1) tilings of 2 x n, for odd n, F((n + 1) / 2) are palindromes.
    let (counter, modulus) = (Counter::new(rule(DOMINOES)), 1u64 << 40);
    let tilings = |length: u64| counter.count(&Board::new(2, length), &Query::new().modulo(2 * modulus)).unwrap();
    let length = 10u64.pow(17) + 1;
    let expected = &(&tilings(length) + &tilings(length / 2)) % (2 * modulus) / 2;
    assert_eq!(counter.count(&Board::new(2, length), &up_to("all").modulo(modulus)).unwrap(), expected);
}

#[test]
fn the_answer_says_what_each_class_fixes() {
    let answer = Counter::new(rule(FREE)).answer(Question::Count, &Board::new(3, 3), &up_to("all")).unwrap();
    let group = answer.symmetry.unwrap();
    let classes = group.classes.iter().map(|class| format!("{} {} {}", class.size, class.motion, class.fixed[0].count));
    assert_eq!(group.order, 8);
    assert_eq!(
        classes.collect_vec(),
        ["1 identity 512", "1 half-turn 32", "2 quarter-turn 8", "2 mirror-x 64", "2 diagonal 64"]
    );
}

#[test]
fn shards_of_classes_merge() {
    let counter = Counter::new(Rule::named(rule("forbid = '11'\norient = 'all'"), "apart"));
    for (question, query) in [(Question::Count, up_to("all")), (Question::Table, up_to("all").modulo(2))] {
        let shards =
            (1..=9).map(|part| counter.shard(question, &Board::new(9, 9), &query, part, 9).unwrap()).collect_vec();
        assert_eq!(
            Shard::merge(&shards).unwrap().entries,
            counter.answer(question, &Board::new(9, 9), &query).unwrap().entries
        );
    }
}

#[test]
fn refusals_name_what_is_at_fault() {
    let refusal = |text, board: Board, query: Query| {
        let error = Counter::new(rule(text)).table(&board, &query).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadInput);
        error.to_string()
    };
    let (square, mirrored) = (|| Board::new(3, 3), "mirror-x".parse().unwrap());
    for (message, words) in [
        (refusal(FREE, Board::new(3, 4), up_to("diagonal")), ["`diagonal`", "sides"]),
        (refusal(FREE, square().with_wrap(Wrap::X), up_to("quarter-turn")), ["`quarter-turn`", "wraps"]),
        (refusal(FREE, Board::from_map("#..").unwrap().with_wrap(Wrap::X), up_to("shifts")), ["`shifts`", "holes"]),
        (refusal("forbid = '10'", square(), up_to("mirror-x")), ["`mirror-x`", "breaks the rule"]),
        (refusal("grades.moment = 'v * x'", square(), up_to("mirror-x")), ["`mirror-x`", "`moment`"]),
        (refusal("on = 'edges'", square(), up_to("values")), ["`values`", "edges"]),
        (refusal(FREE, square().with_wrap(Wrap::Klein), up_to("all")), ["twist", "symmetry"]),
        (refusal(FREE, Board::from_edge_list("a b").unwrap(), up_to("all")), ["graph", "symmetry"]),
        (refusal(FREE, square().symmetric(mirrored), up_to("diagonal")), ["`diagonal`", "`mirror-x`"]),
    ] {
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
    assert_eq!(
        Counter::new(rule("grades.moment = 'v * x'")).count(&square(), &up_to("mirror-x")).unwrap(),
        Count::from(288)
    );
}
