//! The boards that `check` picks when it is given none.

use itertools::{Itertools, iproduct};

use crate::model::{Board, Cell, Form, Rule, Wrap};

/// Plain, wrapped and mapped boards, as far as the rule takes them, the smallest first.
pub(super) fn small(rule: &Rule) -> Vec<Board> {
    let machine = if let Form::Machine(machine) = &rule.form { Some(machine) } else { None };
    let has_cells = rule.cell_rule().is_some();

    let sizes = iproduct!(1..=8, 1..=8).filter(|&(width, length)| width * length <= 36);
    let plain = sizes.chain([(0, 0), (0, 2), (2, 0)]).map(|(width, length)| Board::new(width, length));
    let wraps = [Wrap::X, Wrap::Y, Wrap::XY]
        .into_iter()
        .filter(|&wrap| machine.map_or(has_cells, |machine| machine.handles_wrap(wrap)));
    let wrapped = iproduct!(wraps, 1..=4, 1..=3).map(|(wrap, width, length)| Board::new(width, length).with_wrap(wrap));
    // A hole holds 0 for a row rule and nothing for a cell rule, so only a pin means the same to both.
    let corner = if matches!(rule.form, Form::Rows(..)) { Cell::Free } else { Cell::Hole };
    let map = [vec![Cell::Free, Cell::Pinned(0), corner], vec![Cell::Free; 3], vec![Cell::Free; 3]];
    let mapped = Board::from_rows(&map).ok().filter(|_| machine.map_or(has_cells, |machine| machine.handles_maps()));

    let most_width = machine.map_or(usize::MAX, |machine| machine.max_width()) as u64;
    let boards = plain.chain(wrapped).chain(mapped).filter(|board| *board.width() <= most_width.into());
    boards.sorted_by_key(|board| board.width() * board.length()).collect()
}

pub(super) fn describe(board: &Board) -> String {
    let wrap = match board.wrap() {
        Wrap::None => "",
        Wrap::X => " wrapped in x",
        Wrap::Y => " wrapped in y",
        Wrap::XY => " wrapped in x and y",
    };
    let mark = |cell: &Cell| match cell {
        Cell::Free => ".".to_owned(),
        Cell::Hole => "#".to_owned(),
        Cell::Pinned(value) => value.to_string(),
    };
    let map = board.map.as_ref().map(|map| map.rows().into_iter().map(|row| row.iter().map(mark).join("")).join("/"));
    format!("{board}{wrap}{}", map.map_or(String::new(), |map| format!(" with the map {map}")))
}

/// The boards that proved too large for each method. Larger ones are not tried, which keeps a check quick.
#[derive(Default)]
pub(super) struct Outgrown(Vec<(String, Board)>);

impl Outgrown {
    pub(super) fn add(&mut self, method: &str, board: &Board) {
        self.0.push((method.to_owned(), board.clone()));
    }

    pub(super) fn includes(&self, method: &str, board: &Board) -> bool {
        self.0.iter().any(|(failed, small)| {
            failed == method
                && small.wrap() == board.wrap()
                && small.width() <= board.width()
                && small.length() <= board.length()
        })
    }
}
