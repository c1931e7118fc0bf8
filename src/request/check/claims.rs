//! The engine takes two claims of a plugin on trust: that it is symmetric, and that a row rule's cell rule means the
//! same. This module tests both by brute force.

use super::case::{Allowance, Case};
use super::report::{CheckReport, difference};
use crate::brute::{self, Tally};
use crate::error::Result;
use crate::model::{Board, Form, Wrap};

pub(super) fn compare(case: &Case<'_>, allowance: &mut Allowance, report: &mut CheckReport) -> Result<()> {
    let Case { rule, board, ref label, ref expected } = *case;
    if !board.has_plain_rows() || board.symmetry.is_some() {
        return Ok(());
    }
    let mut add = |subject, [claim, reference]: [&str; 2], found: Result<Tally>| {
        let found = found.map_err(|error| error.within(format_args!("on {label}")));
        let difference = found.map(|found| difference((claim, &found), (reference, expected)));
        report.add(subject, difference.map(|difference| difference.map(|text| format!("on {label}{text}"))))
    };
    let is_flat = board.wrap() == Wrap::default();
    // A row rule wraps only through its cell rule, so on a wrapped board there is nothing to compare that with.
    if is_flat && let Form::Rows(_, Some(cells)) = &rule.form {
        let found =
            allowance.run(|budget| brute::count_cells(cells, board, budget)).map(|tally| tally.by_first_grade());
        add("the cell rule against the row rule", ["the cell rule", "the row rule"], found)?;
    }
    let claims_symmetry = match &rule.form {
        Form::Rows(rows, _) => is_flat && rows.is_symmetric(),
        Form::Machine(machine) if board.wrap().joins_x() == board.wrap().joins_y() => {
            machine.is_symmetric() && board.length().to_usize().is_some_and(|length| length <= machine.max_width())
        }
        _ => false,
    };
    if claims_symmetry && board.is_uniform() && board.width() != board.length() {
        let turned = Board::new(board.length().clone(), board.width().clone()).with_wrap(board.wrap());
        let found = allowance.run(|budget| brute::count(rule, &turned, budget));
        add("`is_symmetric`", [&turned.to_string(), &board.to_string()], found)?;
    }
    Ok(())
}
