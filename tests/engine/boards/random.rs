//! Seeded random rules on every kind of board, against brute force. Long boards are checked against `frontier`, which lays
//! all their rows out.

use itertools::Itertools;
use proptest::{collection::vec, option, prelude::*, sample::select};
use rowsweep::{Board, Cell, Count, Counter, ErrorKind, Query, Settings, Wrap, brute_force};

use super::rule;
use crate::common::{assert_matches_brute_force, conditions, seeded};

const FLAT_WRAPS: [Wrap; 8] =
    [Wrap::None, Wrap::X, Wrap::Y, Wrap::XY, Wrap::Moebius, Wrap::Moebius, Wrap::Klein, Wrap::Klein];
const WRAPS: [Wrap; 10] =
    [Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::Z, Wrap::XZ, Wrap::YZ, Wrap::XYZ, Wrap::Moebius, Wrap::Klein];

pub fn one_of(texts: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    select(texts)
}

/// Small boards in the plane and in space, with any wrap, and some with a hole.
pub fn lattices() -> impl Strategy<Value = Board> {
    let flat = (
        select(&[(1, 1), (1, 4), (4, 1), (2, 2), (2, 3), (3, 2), (1, 7), (3, 3), (2, 4), (4, 2)][..]),
        select(&FLAT_WRAPS[..]),
    );
    let boxes = (
        select(&[(1, 1, 3), (2, 2, 1), (2, 1, 2), (1, 2, 3), (3, 1, 2), (2, 3, 1), (2, 2, 2), (1, 3, 2)][..]),
        select(&WRAPS[..]),
    );
    let sizes = prop_oneof![
        flat.prop_map(|((w, l), wrap)| (w, l, None, wrap)),
        boxes.prop_map(|((w, l, h), wrap)| (w, l, Some(h), wrap))
    ];
    (sizes, option::weighted(0.25, 0..24usize)).prop_map(|((width, length, height, wrap), hole)| {
        let mut cells = vec![Cell::Free; width * length * height.unwrap_or(1)];
        hole.into_iter().for_each(|hole| cells[hole % (width * length * height.unwrap_or(1))] = Cell::Hole);
        let rows = cells.chunks(width).map(<[_]>::to_vec).collect_vec();
        let layers = rows.chunks(length).map(<[_]>::to_vec).collect_vec();
        if height.is_some() { Board::from_layers(&layers) } else { Board::from_cells(&rows) }.unwrap().with_wrap(wrap)
    })
}

/// Small graphs, from no edges to nearly all, with the data `w`.
pub fn graphs() -> impl Strategy<Value = Board> {
    (1..=7u32, vec((0..7u32, 0..7u32), 0..=13), vec(0..=2i64, 7)).prop_map(|(vertices, ends, mut data)| {
        let edges = ends.into_iter().map(|(from, to)| (from % vertices, to % vertices)).filter(|(from, to)| from != to);
        data.truncate(vertices as usize);
        Board::from_edges((0..vertices).rev(), edges).unwrap().with_data("w", &[data]).unwrap()
    })
}

fn links() -> impl Strategy<Value = String> {
    let hoods = one_of(&["orth", "orth", "king", "diag", "knight", "hex", "far"]);
    hoods.prop_map(|hood| format!("links = '{hood}'\nhoods.far = '..#../#.@.#/..#..'\n"))
}

fn sums() -> impl Strategy<Value = String> {
    let sum =
        (one_of(&["row", "column", "board", "z", "y", "(x + y) % 2"]), one_of(&["s <= 2", "s != 1", "s % 2 == 0"]));
    option::weighted(0.3, sum).prop_map(|sum| {
        sum.map_or(String::new(), |(per, is)| format!("[[sum]]\nof = 'TERM'\nper = '{per}'\nis = '{is}'\n"))
    })
}

pub fn rules_on_edges() -> impl Strategy<Value = String> {
    let demands = one_of(&[
        "",
        "connected = true",
        "acyclic = true",
        "connected = true\nacyclic = true",
        "connected = true\nterminals = 'x + y + z == 0'",
        "connected = true\nacyclic = true\nterminals = '(x + y + z) % 2'",
    ]);
    let required = one_of(&[
        "degree <= 2",
        "degree == 2",
        "degree == 0 or degree == 2",
        "degree <= 1 + (y == 0)",
        "degree <= 3 and edge(1, 1) + right(-1, 1) < 2",
        "degree < 3 and (down(1, -1) <= edge(-1, 0))",
    ]);
    let grade = one_of(&[
        "",
        "grades.g = 'degree == 1'",
        "grades.g = 'edge(-1, 1) + 2 * down(1, 0) + edge(0, 0, -1) - edge(2, -1)'",
    ]);
    (links(), demands, required, grade, sums()).prop_map(|(links, demands, required, grade, sum)| {
        format!(
            "on = 'edges'\n{links}{demands}\nrequire = '{required}'\n{grade}\n{}",
            sum.replace("TERM", "degree == 1")
        )
    })
}

pub fn rules_on_cells() -> impl Strategy<Value = String> {
    let picture = one_of(&["[]", "'11'", "'1./.1'", "'10/.1'", "'1.|.1'", "'11/0.|../1.'"]);
    let required = one_of(&[
        "1",
        "v or count(orth, 1)",
        "count(ahead, v) == 0 or y % 2",
        "count(diag, 1 + v) == 0",
        "v + at(1, 1) + at(0, -1, 1) < 2",
        "v == 0 or y > 0 or z < height - 1",
    ]);
    let grade = one_of(&[
        "v",
        "count(ahead, 1 - v)",
        "v * (x - y % 3 + z % 2)",
        "v * count(knight, 1)",
        "at(-1, 1) * has(0, 2)",
    ]);
    let parts = (
        links(),
        one_of(&["", "", "connected = 'v'"]),
        picture,
        one_of(&["rotations", "all"]),
        required,
        grade,
        sums(),
    );
    parts.prop_map(|(links, connected, picture, orient, required, grade, sum)| {
        format!("{links}{connected}\nforbid = {picture}\norient = '{orient}'\nrequire = '{required}'\ngrades.g = '{grade}'\n{}", sum.replace("TERM", "v"))
    })
}

pub fn tilings() -> impl Strategy<Value = String> {
    let shape = one_of(&["##", "###", "##/#.", "#./.#", "#.#", "##/#.|../#."]);
    let grade = one_of(&[
        "placed(b)",
        "placed(b) * (x + y % 2)",
        "joined(0, 0, 1, 0) + 2 * joined(1, 0, 1, 1)",
        "joined(-1, 1, 0, 0) + joined(0, 0, 0, 0, 0, 1)",
        "v == at(1, -1)",
    ]);
    (links(), one_of(&["", "", "connected = 'v'"]), shape, one_of(&["rotations", "all"]), grade).prop_map(|(links, connected, shape, orient, grade)| {
        format!("{links}{connected}\ngrades.g = '{grade}'\ntile = [{{ name = 'a', shape = '#' }}, {{ name = 'b', shape = '{shape}', orient = '{orient}' }}]")
    })
}

pub fn rules_on_graphs() -> impl Strategy<Value = String> {
    let region = one_of(&["", "", "where = 'w > 0'"]);
    let body = one_of(&[
        "forbid = '11'\norient = 'all'\ngrades.g = 'v * w'",
        "values = 3\nforbid = ['12', '1/2', '21', '2/1']\ngrades.g = 'count(ahead, v)'",
        "values = 3\nrequire = 'count(orth, v) == 0'",
        "require = 'v or count(orth, 1) >= w'\ngrades.g = '(v - w) * count(orth, 0)'",
        "connected = 'v'\n[[sum]]\nof = 'v'\nper = 'w'\nis = 's <= 2'",
        "grades.g = 'placed(b) * w'\ntile = [{ name = 'a', shape = '#' }, { name = 'b', shape = '#/#', orient = 'rotations' }]",
        "connected = 'v'\ntile = [{ name = 'a', shape = '##', orient = 'all' }, { name = 'b', shape = '##', orient = 'all', uses = 1 }, { name = 'c', shape = '#' }]",
        "on = 'edges'\nconnected = true",
        "on = 'edges'\nacyclic = true\ngrades.g = 'degree == w'",
        "on = 'edges'\nconnected = true\nacyclic = true\nterminals = 'w == 2'",
        "on = 'edges'\nconnected = true\nrequire = 'degree == 0 or degree == 2'",
        "on = 'edges'\nconnected = true\nterminals = 'w == 1'\nrequire = 'degree <= 2'",
        "on = 'edges'\nacyclic = true\nrequire = 'degree <= 2'",
        "on = 'edges'\nrequire = 'degree % 2 == w % 2'",
    ]);
    (region, body).prop_map(|(region, body)| format!("{region}\n{body}"))
}

/// Whether the rule has a meaning on the board, and few enough configurations for a quick test.
pub fn is_small(text: &str, board: &Board, most: u64) -> bool {
    let counter = Counter::new(rule(text)).with_settings(Settings::new().memory(16 << 20));
    match counter.count(board, &Query::new().strategy("frontier")) {
        Ok(count) => count <= most.into(),
        Err(error) if error.kind() == ErrorKind::TooLarge => false,
        Err(error) => {
            assert!(["upside down", "`hex`"].iter().any(|cause| error.to_string().contains(cause)), "{error}");
            false
        }
    }
}

/// The strategies that let rows repeat must agree with `frontier`, wherever they fit in so much memory.
pub fn assert_rows_repeat(text: &str, board: &Board, memory: u64) {
    let counter = Counter::new(rule(text)).with_settings(Settings::new().memory(memory));
    let best = |strategy| counter.max(board, &Query::new().modulo(1_000_000_007).strategy(strategy)).ok();
    let total = |strategy| -> Option<Count> { counter.count(board, &Query::new().strategy(strategy)).ok() };
    if let Some(expected) = total("frontier") {
        for strategy in ["cells", "ranked", "recurrence"] {
            assert!(total(strategy).is_none_or(|count| count == expected), "{strategy}");
        }
        assert!(best("cells").zip(best("frontier")).is_none_or(|(stored, swept)| stored == swept));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn lattices_match_brute_force(text in prop_oneof![rules_on_edges(), rules_on_cells(), tilings()], board in lattices(), conditions in conditions()) {
        if is_small(&text, &board, 3000) && brute_force(&rule(&text), &board).is_ok() {
            assert_matches_brute_force(&rule(&text), &board, conditions);
        }
    }

    #[test]
    fn graphs_match_brute_force(text in rules_on_graphs(), board in graphs(), conditions in conditions()) {
        assert_matches_brute_force(&rule(&text), &board, conditions);
    }

    #[test]
    fn long_boards_repeat_their_rows(
        text in prop_oneof![rules_on_edges(), rules_on_cells(), tilings()],
        (across, length) in (select(vec![vec![1], vec![2], vec![1, 1], vec![1, 2], vec![2, 1]]), 24..=39u64),
        (axis, flat_wrap, wrap) in (0..3usize, select(&FLAT_WRAPS[..]), select(&WRAPS[..])),
    ) {
        let mut sides = across.clone();
        sides.insert(axis % (across.len() + 1), length);
        let board = sides.iter().join("x").parse::<Board>()?.with_wrap(if sides.len() == 2 { flat_wrap } else { wrap });
        assert_rows_repeat(&text, &board, 16 << 20);
    }
}
