//! What rules and files mean on other boards, and what is refused there.

use rowsweep::{Board, Cell, CellRule, Counter, ErrorKind, Mask, MaskRule, Orient, Query, Side, Wrap};

use super::{count, rule};

const DOMINOES: &str = "tile = { name = 'a', shape = '##', orient = 'all' }";

#[test]
fn a_rule_with_no_meaning_on_a_board_names_the_cause() {
    let (graph, cube) = (Board::from_edge_list("a b").unwrap(), Board::in_space(2, 2, 2));
    let (twisted, pinned) = (Board::new(3, 3).with_wrap(Wrap::Klein), Board::from_map("1.").unwrap());
    for (text, board, cause) in [
        ("require = 'v != at(1, 0)'", &graph, "`at` needs a direction"),
        ("require = 'count(king, 1) < 2'", &graph, "any hood but `orth`"),
        ("sum = { of = 'v', per = 'row', is = 's < 2' }", &graph, "or a row, needs a direction"),
        ("forbid = '11'", &graph, "the picture `11` needs a direction"),
        ("tile = { name = 'bar', shape = '###', orient = 'all' }", &graph, "the tile `bar` needs"),
        ("on = 'edges'\nlinks = 'king'", &graph, "`links` needs a direction"),
        ("values = 2", &graph.clone().with_wrap(Wrap::X), "no sides to join"),
        ("values = 2", &pinned.clone().with_wrap(Wrap::Z), "this board has none"),
        ("require = 'count(hex, 1) < 2'", &cube, "`hex` is a neighbourhood of the plane"),
        ("forbid = '1./.1'", &twisted, "the picture `1./.1` is not forbidden"),
        ("tile = { name = 'S', shape = '.##/##.', orient = 'rotations' }", &twisted, "the tile `S` is not allowed"),
        ("on = 'edges'\nlinks = 'hex'", &twisted, "the `links` are not the same"),
        ("on = 'edges'\nlinks = 'king'", &pinned, "the map pins a cell"),
        ("links = 'ahead'", &cube, "the opposite of each offset"),
        ("hoods.odd = '#.#'", &cube, "a hood has one `@`"),
        ("forbid = '1/1|1'", &cube, "layer 2 of the picture has 1 rows"),
    ] {
        let error = count(text, board).unwrap_err();
        assert!(error.kind() == ErrorKind::BadInput && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn masks_need_another_rule_where_there_are_no_rows() {
    let masks = MaskRule::new(1, |above: &[Mask], row: Mask| (above[0] | row << 1) & row);
    let count = |rule: MaskRule, board: &Board| Counter::new(rule.into()).count(board, &Query::new());
    let cube = Board::in_space(2, 2, 2);
    assert!(count(masks.clone(), &cube).unwrap_err().to_string().contains("masks are of flat rows"));
    assert_eq!(count(masks.clone().elsewhere(CellRule::new(2).forbid("11", Orient::All)), &cube), Ok(35.into()));
    let folder = tempfile::tempdir().unwrap();
    let saving = rowsweep::Settings::new().checkpoint(folder.path(), std::time::Duration::MAX);
    let unnamed = Counter::new(masks.clone().elsewhere(CellRule::new(2)).into()).with_settings(saving);
    assert!(unnamed.count(&cube, &Query::new()).unwrap_err().to_string().contains("Rule::named"));
    assert!(
        count(masks.elsewhere(CellRule::new(2).grade("other", "v")), &cube)
            .unwrap_err()
            .to_string()
            .contains("other grades")
    );
}

#[test]
fn parameters_data_and_grades_hide_the_newer_names() {
    let board = Board::new(2, 1).with_data("z", &[vec![0, 1]]).unwrap().with_data("edge", &[vec![1, 1]]).unwrap();
    let text = "require = 'v <= z * edge * height * ahead'\ngrades.links = 'v'\n[parameters]\nheight = 1\nahead = 1";
    assert_eq!(count(text, &board), Ok(2.into()));
}

#[test]
fn sheets_have_layers() {
    let layers = [vec![vec![Cell::Free, Cell::Hole]], vec![vec![Cell::Pinned(1), Cell::Free]]];
    let expected = Board::from_layers(&layers).unwrap();
    for text in [".#\n|\n1.", "|\r\n.,#\r\n|,\r\n1,.\r\n|\r\n", "\n  .#\n\n  |\n\n  1.\n"] {
        assert_eq!(Board::from_map(text), Ok(expected.clone()), "{text}");
    }
    assert_eq!(
        expected.clone().with_data_text("w", "1 2\n|\n3 4"),
        expected.clone().with_data("w", &[vec![1, 2], vec![3, 4]])
    );
    for (error, cause) in [
        (Board::from_map("..\n..\n|\n.."), "line 4: layer 2 has 1 rows, but the first has 2"),
        (Board::from_map("..\n|\n..."), "line 3: this row is 3 wide"),
        (expected.with_data_text("w", "1 2\n3 4"), "this has one layer, but the board has 2"),
        (Board::new(2, 2).with_data_text("w", "1 2\n|\n3 4"), "line 2: lines like this make 2 layers"),
    ] {
        assert!(error.as_ref().unwrap_err().to_string().contains(cause), "{error:?}");
    }
}

/// There are 24 Latin cubes of order 3 (OEIS A098679).
#[test]
fn rows_and_columns_in_space_are_lines() {
    let sums = ["row", "column", "x + width * y"]
        .map(|per| format!("{{ of = '1 + 3 * v * v', per = '{per}', is = 's == 18' }}"));
    assert_eq!(count(&format!("values = 3\nsum = [{}]", sums.join(", ")), &Board::in_space(3, 3, 3)), Ok(24.into()));
}

/// The counts of 2x2xN boxes are OEIS A006253.
#[test]
fn any_side_of_a_box_can_grow() {
    let counter = Counter::new(rule(DOMINOES));
    for side in [Side::Width, Side::Length, Side::Height] {
        let (board, mut terms) = (Board::in_space(2, 2, 2), Vec::new());
        assert_eq!(
            counter.formula(&board, side, &Query::new()).unwrap().to_string(),
            "(1 - x)/(1 - 3*x - 3*x^2 + x^3)"
        );
        assert!((counter.growth(&board, side).unwrap().per_cell - (2.0 + 3f64.sqrt()).powf(0.25)).abs() < 1e-10);
        let keep = |_, count| {
            terms.push(count);
            Ok(())
        };
        counter.sequence(&board, side, 0.into()..=6.into(), &Query::new(), keep).unwrap();
        assert_eq!(terms, [1, 2, 9, 32, 121, 450, 1681]);
    }
}
