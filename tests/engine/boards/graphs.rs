//! Graphs: their files, the order that is found for them, and lattices written out as graphs.

use itertools::{Itertools, iproduct};
use rowsweep::{Board, Count, Counter, ErrorKind, Notation, Query, Question, Wrap};

use super::{count, lattice, rule};

const ORTH: [(i32, i32); 2] = [(1, 0), (0, 1)];
const KING: [(i32, i32); 4] = [(1, 0), (0, 1), (1, 1), (1, -1)];
const KNIGHT: [(i32, i32); 4] = [(1, 2), (1, -2), (2, 1), (2, -1)];

fn frontier_width(board: &Board) -> u64 {
    let explanation =
        Counter::new(rule("values = 1")).explain(Question::Count, board, &Query::new().strategy("frontier"));
    explanation.unwrap().frontier_width.unwrap()
}

#[test]
fn every_way_to_write_a_graph_gives_the_same_one() {
    let expected = Board::from_edges(["1", "2", "3", "4"], [("1", "2"), ("2", "3")]).unwrap();
    for text in [
        "1 2\n2 3\n4",
        "\u{feff}# by networkx\r\n1 2 {}\r\n\r\n2\t3 {} # again:\r\n3   2\r\n4\r\n",
        "Source,Target\n1,2\n\"2\", 3\n4,\n",
        "from;to;\n1;2;\n2;3;\n4;;\n;;",
        "1\t2\n2 3\n4\t",
        "c a path\np edge 4 2\ne 1 2\nc and\ne 3 2 # the last\n",
    ] {
        assert_eq!(Board::from_edge_list(text), Ok(expected.clone()), "{text}");
    }
    let names = |text| Board::from_edge_list(text).unwrap().vertices().unwrap().to_vec();
    assert_eq!(names("a,b &c; {}\nd e {}"), ["a,b", "&c;", "d", "e"]);
    assert_eq!(names("(0, 0) (0, 1) {}"), ["(0, 0)", "(0, 1)"]);
    assert_eq!(names("New York\tC# a remark\n\"a,#\"\t01"), ["New York", "C", "a,#", "01"]);
}

#[test]
fn a_malformed_graph_is_refused_at_its_line() {
    for (text, cause) in [
        ("Roads,\nsource,target\na,b", "line 2: this heading is not the first line"),
        ("D,E\nC#,D", "line 2: `#` starts a comment"),
        ("D,C#", "line 1: `#` starts a comment"),
        ("a b\nb b", "line 2: the edge from `b` to itself is a loop"),
        ("a b\nb c 0.5", "line 2: `0.5` is a third column"),
        ("a b {'weight': 3}", "line 1: `{'weight': 3}` is a third column"),
        ("a,b\nNew York", "line 2: this line lacks the separator"),
        ("a,b\n,c", "line 2: a field is empty"),
        ("\"a b", "line 1: a quote is not closed"),
        ("# nothing", "the graph is empty"),
        ("p edge 2 1\ne 1 3", "line 2: the vertices are numbered from 1 to 2"),
        ("p edge 3 3\ne 1 3", "line 1: this promises 3 edges"),
    ] {
        let error = Board::from_edge_list(text).unwrap_err();
        assert!(error.kind() == ErrorKind::BadInput && error.to_string().contains(cause), "{error}");
    }
    assert_eq!(Board::from_edge_list("p edge 2000000 0").unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn data_go_by_the_names_of_the_vertices() {
    let path = Board::from_edge_list("a b\nb c").unwrap();
    let expected = path.clone().with_data("w", &[vec![1, -1, 3]]);
    assert_eq!(path.clone().with_data_text("w", "vertex,w\nc,3\na,1.0\nb,-1"), expected);
    assert_eq!(Notation::new().with_blank("w", -1).read_data("w", "c 3\na 1", Some(path.clone())), expected);
    for (text, cause) in [
        ("a 1\nb 2", "`c` has no value"),
        ("a 1\nd 2", "no vertex `d`"),
        ("a 1\na 2", "listed twice"),
        ("a xy", "not an integer"),
    ] {
        let error = path.clone().with_data_text("w", text).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_order_is_as_narrow_as_the_best_known() {
    let flat = |size, moves| lattice(size, moves, |x, y| (x, y));
    assert_eq!(frontier_width(&flat((14, 14), &ORTH)), 14);
    assert_eq!(frontier_width(&flat((5, 200), &ORTH)), 5);
    assert_eq!(frontier_width(&flat((8, 8), &KING)), 9);
    let tree = Board::from_edges([], (2..2048).map(|vertex| (vertex / 2, vertex))).unwrap();
    assert!(frontier_width(&tree) <= 10);
}

#[test]
fn the_order_of_the_lines_does_not_change_the_sweep() {
    let edges = iproduct!(0..40u32, [1, 7, 16])
        .map(|(vertex, step)| (vertex, (vertex * 3 + step) % 40))
        .filter(|(from, to)| from != to);
    let boards = [edges.clone().collect_vec(), edges.map(|(from, to)| (to, from)).sorted().collect()]
        .map(|edges| Board::from_edges([], edges).unwrap());
    let sample = |board: &Board| {
        let shown = Counter::new(rule("forbid = '11'\norient = 'all'"))
            .sample(board, &Query::new(), 1, 1)
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        shown.to_string().lines().map(str::to_owned).sorted().collect_vec()
    };
    assert_eq!(sample(&boards[0]), sample(&boards[1]));
}

/// Cayley's formula, and the (n - 1)!/2 cycles through all of n vertices. A vertex here takes several sites.
#[test]
fn complete_graphs() {
    let complete = Board::from_edges([], (0..9).array_combinations().map(|[from, to]| (from, to))).unwrap();
    assert_eq!(
        count("on = 'edges'\nconnected = true\nacyclic = true\nterminals = '1'", &complete),
        Ok(Count::from(9u64.pow(7)))
    );
    assert_eq!(count("on = 'edges'\nconnected = true\nrequire = 'degree == 2'", &complete), Ok(20160.into()));
}

/// The graphs are written from the definition of a twist, on boards that are too large for brute force.
#[test]
fn twisted_boards_are_their_graphs() {
    for (wrap, (width, length)) in iproduct!([Wrap::Moebius, Wrap::Klein], [(3, 17), (16, 3), (5, 5)]) {
        let glue = |x: i32, y: i32| {
            let y = if x < width { y } else { length - 1 - y };
            (x % width, if wrap == Wrap::Klein { y.rem_euclid(length) } else { y })
        };
        let board = Board::new(width as u64, length as u64).with_wrap(wrap);
        for (moves, on_board, on_graph) in [
            (&KNIGHT[..], "forbid = '1../..1'\norient = 'all'", "forbid = '11'\norient = 'all'"),
            (&KING, "require = 'v or count(king, 1)'", "require = 'v or count(orth, 1)'"),
            (
                &ORTH,
                "on = 'edges'\nconnected = true\nrequire = 'degree == 2'",
                "on = 'edges'\nconnected = true\nrequire = 'degree == 2'",
            ),
            (
                &ORTH,
                "tile = { name = 'a', shape = '##', orient = 'all' }",
                "tile = { name = 'a', shape = '##', orient = 'all' }",
            ),
        ] {
            let graph = lattice((width, length), moves, glue);
            assert_eq!(
                count(on_board, &board).unwrap(),
                count(on_graph, &graph).unwrap(),
                "{board} {wrap:?} {on_board}"
            );
        }
    }
}
