//! `polynomial` against `frontier`, on seeded random rules and on boards that are larger than their clusters.

use proptest::{collection::vec, prelude::*, sample::select};
use rowsweep::{Board, CellRule, Counter, ErrorKind, Orient, Query, Question, Side, Tile, Weight, Wrap};

use crate::common::{conditions, seeded, settings};

const ON_CELLS: &[&str] = &[
    "v == 0 or count(knight, 1) == 0",
    "v == 0 or count(orth, v) != 1",
    "count(king, 1) + v <= 2",
    "count(orth, 0) >= 1",
    "count(orth, 0) >= 3",
    "sum(diag, other + 1) != 3",
    "v + at(1, 0) + at(0, 1) != 2",
    "at(1, 1) != 1 or at(-1, 0) == 0",
    "not (v and at(2, 0))",
    "v == 0 or has(-2, 0) or has(0, 1)",
    "v == 0 or x > 1 or y == length - 1",
    "v == 0 or min(x, width - 1 - x) != 1",
    "v == 0 or length > 4",
    "v == 0 or x + 2 * y > 1",
    "v == 0 or x * y * (length - 1 - y) == 0",
    "v == 0 or x + y < width + length - 3",
    "v == 0 or min(x + length - y, 2 * (width - x) + y) > 2",
    "v == 0 or x + y < length",
    "count(diag, 2 * v - 1) == 0",
    "v == 0 or (x + y) % 2 == 0",
    "v == 0 or 2 * x < width",
];
const ON_EDGES: &[&str] =
    &["degree <= 1", "degree != 1", "right(0, 0) + right(0, 1) < 2", "degree == 0 or has(-1, -1)"];
const SECOND_GRADES: &[&str] =
    &["count(ahead, 1 - v)", "v != at(1, 0)", "v * (at(0, 1) - 1)", "v and y == 0", "v - 2 * sum(orth, other != v)"];

/// Builds a rule whose first grade counts its pieces, and a text that is printed when a case fails.
fn rules() -> impl Strategy<Value = (CellRule, String)> {
    let pictures = vec(select(&["11", "1./.1", "101", "10/.1", "1.1", "111"][..]), 0..2);
    let orient = select(&[Orient::Fixed, Orient::All][..]);
    let region = select(&["1", "1", "1", "x > 0 or y > 0", "y != 1"][..]);
    let parts =
        (0..7usize, vec(select(ON_CELLS), 0..2), select(ON_EDGES), pictures, orient, region, select(SECOND_GRADES));
    parts.prop_map(|parts| {
        let text = format!("{parts:?}");
        let (kind, required, on_edges, pictures, orient, region, second) = parts;
        let tiles = |shape| CellRule::tiling([Tile::new("single", "#", orient), Tile::new("piece", shape, orient)]);
        let rule = match kind {
            0 | 1 => {
                let rule = CellRule::on_edges().links(["orth", "hex"][kind]).require(on_edges);
                return (rule.only_where(region).grade("first", "degree").grade("second", "degree == 2"), text);
            }
            2 => tiles("##/#.").grade("first", "placed(piece)"),
            3 => CellRule::new(3).grade("first", "v"),
            4 => CellRule::new(2)
                .grade("first", "v")
                .require_with(&[(0, 0), (1, 0), (0, 1)], |at| at[1].is_some() && at[0] != Some(1) || at[2] != Some(1)),
            _ => CellRule::new(2).grade("first", "v"),
        };
        let rule = required.iter().fold(rule, |rule, required| rule.require(required));
        let rule = pictures.iter().fold(rule, |rule, picture| rule.forbid(picture, orient));
        (rule.only_where(region).grade("second", second), text)
    })
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn small_boards_give_the_answers_of_a_large_one(
        (rule, _text) in rules(),
        size in select(&["7x8", "8x6", "3x9", "5x5", "2x3x5"][..]),
        wrap in select(&[Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::XY, Wrap::Moebius, Wrap::Klein][..]),
        (most, asked) in (1..=3i64, 0..5),
        (simd, threads, modulus) in conditions(),
    ) {
        let (question, query) = match asked {
            0 => (Question::Table, Query::new().by("first").by("second").up_to(most)),
            1 => (Question::Count, Query::new().grade_in(1..=most).weight("second", "-2/3".parse::<Weight>()?)),
            2 => (Question::Max, Query::new().grade(most).by("second").modulo(modulus)),
            _ => (Question::Table, Query::new().up_to(most)),
        };
        let counter = Counter::new(rule.into()).with_settings(settings(simd, threads));
        let board = size.parse::<Board>()?.with_wrap(wrap);
        match counter.weighted_answer(question, &board, &query.clone().strategy("polynomial")) {
            Err(error) if error.kind() == ErrorKind::BadInput => {}
            found => prop_assert_eq!(found?.entries, counter.weighted_answer(question, &board, &query.strategy("frontier"))?.entries),
        }
    }
}

fn pairs(rule: CellRule, wrap: Wrap) -> rowsweep::Result<(String, usize)> {
    let board = Board::none().with_wrap(wrap);
    let found =
        Counter::new(rule.into()).polynomial(&board, Some(Side::Width), Side::Length, &Query::new().grade(2))?;
    Ok((found.to_string(), found.holds_from()))
}

/// Each is the number of all pairs of cells that may hold a piece, less those that clash.
#[test]
fn every_spelling_of_a_local_rule_has_its_polynomial() {
    let apart = |text: &str| CellRule::new(2).require(text);
    let on_rectangle = Ok(("(m^2*n^2 - 5*m*n + 2*m + 2*n)/2".to_owned(), 1));
    let by_function =
        CellRule::new(2).require_with(&[(0, 0), (1, 0), (0, 1)], |at| at[0] != Some(1) || !at[1..].contains(&Some(1)));
    let of_zeros = CellRule::new(2).forbid("00", Orient::All).grade("zeros", "v == 0");
    for rule in
        [apart("v == 0 or count(orth, 1) == 0"), apart("v + at(1, 0) < 2 and v + at(0, 1) < 2"), by_function, of_zeros]
    {
        assert_eq!(pairs(rule, Wrap::None), on_rectangle);
    }
    let covered = CellRule::on_edges().require("degree <= 1").grade("covered", "degree == 1");
    assert_eq!(pairs(covered.clone(), Wrap::None), Ok(("2*m*n - m - n".to_owned(), 1)));
    assert_eq!(pairs(covered, Wrap::Klein), Ok(("2*m*n".to_owned(), 2)));
    let inside = apart("v == 0 or x > 0 and x < width - 1");
    assert_eq!(pairs(inside, Wrap::None), Ok(("(m^2*n^2 - 4*m*n^2 - m*n + 4*n^2 + 2*n)/2".to_owned(), 2)));
    let same =
        |first, second| assert_eq!(pairs(apart(first), Wrap::None).unwrap(), pairs(apart(second), Wrap::None).unwrap());
    same("v == 0 or x * y == 0", "v == 0 or x == 0 or y == 0");
    same("v == 0 or x + length - y > 1", "v == 0 or x > 0 or y < length - 1");
    same("v == 0 or x + y < width + length - 2", "v == 0 or x < width - 1 or y < length - 1");
    // Two pieces clash if they are two steps apart. This rule forbids the empty rectangle.
    assert_eq!(pairs(apart("count(orth, 0) >= 3"), Wrap::XY), Ok(("(m^2*n^2 - 9*m*n)/2".to_owned(), 5)));
}

/// Round a ring of two cells, a cell's neighbours are one cell, and so are joined.
#[test]
fn a_tiny_ring_is_not_taken_for_the_plane() {
    let tiles = ["plain", "marked"].map(|name| Tile::new(name, "#", Orient::Fixed));
    let counter =
        Counter::new(CellRule::tiling(tiles).require("v == 0 or not joined(-1, 0, 1, 0)").grade("marks", "v").into());
    let count =
        |width| counter.count(&Board::new(width, 9).with_wrap(Wrap::X), &Query::new().grade(1).strategy("polynomial"));
    assert_eq!([count(2), count(3)], [Ok(0.into()), Ok(27.into())]);
}

#[test]
fn a_rule_without_a_polynomial_is_told_why() {
    let rule = |text: &str| CellRule::new(2).require(text);
    for (rule, wrap, reason) in [
        (rule("v or count(orth, 1) > 0"), Wrap::None, "empty board"),
        (rule("v == 0 or x % 2 == 0"), Wrap::None, "same everywhere"),
        (rule("v == 0 or x > 0"), Wrap::X, "round a ring"),
        (rule("1").sum("v", "row", "s < 2"), Wrap::None, "local"),
        (rule("1").grade("pairs", "v and at(1, 0) == 1"), Wrap::None, "at least 1"),
    ] {
        let error = pairs(rule, wrap).unwrap_err();
        assert!(error.kind() == ErrorKind::BadInput && error.to_string().contains(reason), "{error}");
    }
}
