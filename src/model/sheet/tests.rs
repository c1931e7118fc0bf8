//! Reads maps and grids as editors and spreadsheets save them, and tries the errors.

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::{Board, Cell, ErrorKind, Notation, Result};

/// `PROPTEST_CASES` sets how many cases run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}

fn rectangle<T: Strategy + Clone>(entry: T) -> impl Strategy<Value = Vec<Vec<T::Value>>> {
    (1..6usize, 1..6usize).prop_flat_map(move |(width, length)| vec(vec(entry.clone(), width), length))
}

/// What editors put before the text, between its lines and after it.
fn wrapping() -> impl Strategy<Value = [&'static str; 3]> {
    let starts = &["", "\u{feff}", "\n", "\u{feff}\r\n \n"][..];
    [starts, &["\n", "\r\n", "\r", "\r\r\n", "  \n"], &["", "\n", "\r\n\r\n", " \n \n"]].map(select)
}

fn noise(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![20 => select(pieces).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

fn mark(cell: Cell) -> String {
    match cell {
        Cell::Free => ".".to_owned(),
        Cell::Hole => "#".to_owned(),
        Cell::Pinned(value) => value.to_string(),
    }
}

#[track_caller]
fn assert_refused(outcome: Result<Board>, says: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadInput, "{error}");
    assert!(error.to_string().contains(says), "{says:?} is not in {error}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_saved_map_reads_back(
        rows in rectangle(prop_oneof![Just(Cell::Free), Just(Cell::Hole), (0..10u32).prop_map(Cell::Pinned)]),
        [start, between, end] in wrapping(),
        separator in select(&["", " ", "\t", ",", ", ", ";"][..]),
        margin in select(&["", "    ", "\t"][..]),
    ) {
        let line = |row: &Vec<Cell>| margin.to_owned() + &row.iter().copied().map(mark).join(separator);
        let (lines, board) = (rows.iter().map(line).join(between), Board::from_cells(&rows));
        // Two digits with a separator may be a size.
        prop_assume!(rows[0].len() != 2 || separator.is_empty() || !rows[0].iter().all(|cell| matches!(cell, Cell::Pinned(_))));
        prop_assert_eq!(&Board::from_map(&format!("{start}{lines}{end}")), &board);
        match Board::from_map(&format!("{start}{} {}{between}{lines}{end}", rows.len(), rows[0].len())) {
            Err(error) => prop_assert!(rows[0].len() == 2 && error.to_string().contains("may be the size"), "{error}"),
            read => prop_assert_eq!(read, board),
        }
    }

    #[test]
    fn a_saved_grid_reads_back(
        rows in rectangle(prop_oneof![-9..10i64, any::<i64>()]),
        [start, between, end] in wrapping(),
        separator in select(&[" ", "   ", "\t", ",", ", ", ";", " ; "][..]),
        quote in select(&["", "\""][..]),
        [leads, trails, has_header] in any::<[bool; 3]>(),
    ) {
        let [lead, tail] = [leads, trails].map(|is_there| if is_there { separator } else { "" });
        let line = |row: &Vec<i64>| format!("{lead}{}{tail}", row.iter().map(|number| format!("{quote}{number}{quote}")).join(separator));
        let header = has_header.then(|| format!("{} {}", rows[0].len(), rows.len()));
        let text = format!("{start}{}{end}", header.into_iter().chain(rows.iter().map(line)).join(between));
        let board = Board::new(rows[0].len() as u64, rows.len() as u64);
        prop_assert_eq!(board.clone().with_data_text("w", &text), board.with_data("w", &rows));
    }

    #[test]
    fn a_grid_with_blanks_reads_back(
        rows in rectangle(proptest::option::of(0..10i64)),
        (separator, blank) in select(&[(",", ""), (";", "?"), ("\t", ""), (" ", "-"), ("", "."), ("", "_")][..]),
    ) {
        prop_assume!(!blank.is_empty() || rows[0].len() > 1);
        let line = |row: &Vec<Option<i64>>| row.iter().map(|field| field.map_or(blank.to_owned(), |number| number.to_string())).join(separator);
        let filled = rows.iter().map(|row| row.iter().map(|field| field.unwrap_or(-1)).collect()).collect_vec();
        let board = Board::new(rows[0].len() as u64, rows.len() as u64);
        let read = Notation::new().with_blank("w", -1).read_data("w", &rows.iter().map(line).join("\n"), Some(board.clone()));
        prop_assert_eq!(read, board.with_data("w", &filled));
    }

    #[test]
    fn floats_are_read_exactly_or_refused(number in -(1i64 << 50)..1 << 50, shift in 0..50, quarters in 0..4) {
        let float = (number >> shift) as f64 + f64::from(quarters) / 4.0;
        for text in [format!("{float:.18e}"), format!("{float:.2}"), format!("{float:+.20E}")] {
            let read = Board::new(1, 1).with_data_text("w", &text).ok().map(|board| board.data["w"][[0, 0]]);
            prop_assert_eq!(read, (quarters == 0).then_some(number >> shift), "{}", text);
        }
    }

    #[test]
    fn any_text_is_a_map_of_all_its_marks_or_is_refused(
        text in noise(&[".", "..", "#", "7", "\n", "\r\n", "\r", " ", ",", "\t", "\u{feff}"]),
    ) {
        match Board::from_map(&text) {
            Ok(board) => {
                let [width, length] = [board.width(), board.length()].map(|side| side.to_usize().unwrap());
                let drawn = (0..length).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| mark(board.cell(x, y))).join("");
                prop_assert_eq!(drawn, text.replace(|mark: char| mark.is_whitespace() || "\u{feff},;".contains(mark), ""));
            }
            Err(error) => prop_assert!(["the map, line ", "the map is empty"].iter().any(|start| error.to_string().starts_with(start))),
        }
    }

    #[test]
    fn any_text_is_a_grid_of_the_right_size_or_is_refused(
        text in noise(&["1", "20", "-", "−", "+", "e", "^", "_", ".", ",", ";", " ", "\t", "\"", "\n", "\r\n"]),
        (width, length) in (0..3usize, 0..3usize),
    ) {
        for board in [None, Some(Board::new(width as u64, length as u64))] {
            let read = Notation::new().with_blank("w", 0).read_data("w", &text, board);
            prop_assert!(read.err().is_none_or(|error| error.to_string().starts_with("the data `w`")));
        }
        match Board::new(width as u64, length as u64).with_data_text("w", &text) {
            Ok(board) => prop_assert_eq!(board.data["w"].dim(), (length, width)),
            Err(error) => prop_assert!(["`w`, line ", "`w` is empty"].iter().any(|says| error.to_string().contains(says))),
        }
    }
}

#[test]
fn doubtful_maps_are_refused_by_line() {
    let cases = [
        ("...\n#.", "line 2: this row is 2 wide"),
        ("..\n\n..", "line 2: this line is empty"),
        ("..\n.x", "   2 | .x"),
        ("...\n ...\n  ...", "line 2: column 1 holds ' '"),
        ("2 3\n...\n...\n0 0", "line 4: column 2 holds ' '"),
        ("2 4 1\n....\n....", "line 1: only the size may come"),
        ("#  #\n#  #", "line 1: column 2 is empty"),
        ("PH", "--legend P=hole"),
        ("2 2\n. .\n. .", "line 1: this may be the size"),
        ("3 3\n...\n...", "line 1: this is neither a row nor the size"),
        ("2 3\n...\n.x.", "line 3: column 2 holds 'x'"),
        ("\u{feff}\r\n", "is empty"),
    ];
    for (text, says) in cases {
        assert_refused(Board::from_map(text), says);
    }
}

#[test]
fn doubtful_grids_are_refused_by_line() {
    let cases = [
        ("1,2\n,4", "line 2: field 1 is empty"),
        ("1 2\n3 4.5", "line 2: field 2, `4.5`"),
        ("1,5;2\n3;4", "line 1: field 1, `1,5`"),
        ("1 2\n3,000", "line 1: field 1, `1 2`"),
        ("ab,c\n1,2\n3,4", "line 1: field 1, `ab`"),
        ("1,2024-01\n3,4", "`2024-01`, looks like a date"),
        ("1 2\n10-12 4", "`10-12`, looks like a date or a range"),
        ("1 2\n3 1e-3", "`1e-3`, is not a whole number"),
        ("1 2\n3 9.3e18", "past 64 bits"),
        ("1\t\t2\n3\t4\t", "line 1: field 2 is empty"),
        ("1 -\n3 4", "`w = -1`"),
        ("1#\n34", "each character is a cell"),
        ("2 2\n1 2\n3 x4", "line 3: field 2"),
        ("3 3\n1 2\n3 4", "line 3: the grid goes on"),
        ("1 2\n3 2^63", "past 64 bits"),
        ("1 2\n3", "line 2: this row is 1 wide"),
        ("1 2", "line 1: the grid ends here"),
        ("1 2\n3 4\n5 6", "line 3: the grid goes on"),
        ("1;2\n;\n3;4", "line 2: this line is empty"),
    ];
    for (text, says) in cases {
        assert_refused(Board::new(2, 2).with_data_text("w", text), says);
    }
}

#[test]
fn grids_take_every_spelling_of_an_integer() {
    let read = Board::new(2, 2).with_data_text("w", "1e9+7;−3;;\n+4;1_000;;\n;;;\n");
    assert_eq!(read, Board::new(2, 2).with_data("w", &[vec![1_000_000_007, -3], vec![4, 1000]]));
}

#[test]
fn grids_give_their_own_size() {
    let blanks = Notation::new().with_blank("w", 0);
    let cases: [(&str, &[&[i64]]); 11] = [
        ("1 2 3\n4 5 6", &[&[1, 2, 3], &[4, 5, 6]]),
        ("2 3\n123\n456", &[&[1, 2, 3], &[4, 5, 6]]),
        ("3,2\n1,2,3\n4,5,6", &[&[1, 2, 3], &[4, 5, 6]]),
        ("2\n12\n34", &[&[1, 2], &[3, 4]]),
        ("2 1\n10\n-20", &[&[10], &[-20]]),
        ("2 2\n1 5", &[&[2, 2], &[1, 5]]),
        ("aZ.\n?9_", &[&[1, 26, 0], &[0, 9, 0]]),
        ("1,,3\n?,5,-", &[&[1, 0, 3], &[0, 5, 0]]),
        (",1,,\n,,2,\n,,,", &[&[1, 0], &[0, 2], &[0, 0]]),
        ("1\t\t3\n\t\t\n\t5\t", &[&[1, 0, 3], &[0, 0, 0], &[0, 5, 0]]),
        ("7\t\t2\t3\n400\t5\t6", &[&[7, 2, 3], &[400, 5, 6]]),
    ];
    for (text, rows) in cases {
        let rows = rows.iter().map(|row| row.to_vec()).collect_vec();
        let board = Board::new(rows[0].len() as u64, rows.len() as u64).with_data("w", &rows);
        assert_eq!(blanks.read_data("w", text, None), board, "{text:?}");
    }
    assert_refused(blanks.read_data("w", "2 2\n1 5\n3 1", None), "line 1: this may be the size");
    assert_refused(blanks.read_data("w", "7 8 9\n4 5", None), "line 2: this row is 2 wide");
}

#[test]
fn a_board_keeps_the_empty_columns_that_it_needs() {
    let blanks = Notation::new().with_blank("w", 0);
    for (width, row) in [(2, vec![1, 2]), (3, vec![0, 1, 2]), (4, vec![0, 0, 1, 2]), (5, vec![0, 0, 1, 2, 0])] {
        assert_eq!(
            blanks.read_data("w", ",,1,2,\n,,,,", Some(Board::new(width, 1))),
            Board::new(width, 1).with_data("w", &[row])
        );
    }
    assert_refused(blanks.read_data("w", ",,1,2,", Some(Board::new(6, 1))), "this row is 5 wide");
}

#[test]
fn a_legend_may_give_any_character_a_meaning() {
    let maze =
        Notation::new().with_legend(' ', Cell::Free).with_legend(',', Cell::Hole).with_legend('#', Cell::Pinned(1));
    assert_eq!(maze.read_map("  # \n,.  \n    \n"), Board::from_map("..1.\n#...\n...."));
    let field = Notation::new().with_legend('1', Cell::Free).with_legend('0', Cell::Hole);
    assert_eq!(
        field.read_map("1.0e+00 0.0e+00 12"),
        Board::from_cells(&[vec![Cell::Free, Cell::Hole, Cell::Pinned(12)]])
    );
}

#[test]
fn a_size_that_a_spreadsheet_has_padded_is_no_row() {
    let (blanks, board) = (Notation::new().with_blank("w", 0), Board::new(3, 3));
    let read = blanks.read_data("w", "3,3,\n1,,2\n,3,\n,,\n", Some(board.clone()));
    assert_eq!(read, board.with_data("w", &[vec![1, 0, 2], vec![0, 3, 0], vec![0; 3]]));
    assert_refused(blanks.read_data("w", "3,3,\n1,,\n,3,\n4,,\n", None), "may be the size");
    assert_refused(blanks.read_data("w", "1\u{202f}000\t2\n3\u{202f}000\t4", None), "is not an integer");
    assert_refused(blanks.read_data("w", ",0,1,2\n0,5,6,7\n1,8,9,4", None), "the labels of columns and rows");
}
