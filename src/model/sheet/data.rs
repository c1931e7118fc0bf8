//! Grids of integers, typed or saved from a spreadsheet.

use super::source::{Source, excerpt};
use crate::{arith::parse_integer, error::Result, model::Board};

/// The rows of a grid of the board's size.
pub(super) fn read(source: &Source<'_>, board: &Board) -> Result<Vec<Vec<i64>>> {
    // One separator serves the whole file, so that a decimal comma is refused and not read as two numbers.
    let separator = [';', ','].into_iter().find(|&separator| source.text().contains(separator));
    let mut rows = Vec::new();
    for (y, line) in source.rows(separator)?.into_iter().enumerate() {
        let row = numbers(line, separator).map_err(|complaint| source.error(y, complaint))?;
        let misfit = |found: String| {
            source.error(y, format!("{found}, but the board is {board} (columns x rows): give a number for each place"))
        };
        if *board.width() != row.len() as u64 {
            return Err(misfit(format!("this row is {} wide", row.len())));
        }
        if *board.length() == y as u64 {
            return Err(misfit("the grid goes on here".to_owned()));
        }
        rows.push(row);
    }
    if *board.length() != rows.len() as u64 {
        let complaint = format!("the grid ends here, but the board is {board} (columns x rows): add the missing rows");
        return Err(source.error(rows.len() - 1, complaint));
    }
    Ok(rows)
}

fn numbers(line: &str, separator: Option<char>) -> Result<Vec<i64>, String> {
    match separator {
        Some(separator) => line.split(separator).zip(1..).map(number).collect(),
        None => line.split_whitespace().zip(1..).map(number).collect(),
    }
}

fn number((field, column): (&str, usize)) -> Result<i64, String> {
    let field = field.trim();
    let bare = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field).trim();
    if bare.is_empty() {
        return Err(format!("field {column} is empty: write a number there, such as 0"));
    }
    if let Ok(plain) = bare.parse() {
        return Ok(plain);
    }
    let refusal = |why: &str| format!("field {column}, `{}`, {why}", excerpt(field));
    // Typeset tables write a true minus sign.
    let integer = parse_integer(&bare.replace('−', "-")).map_err(|_| {
        refusal("is not an integer: write whole numbers alone, with no heading and one kind of separator")
    })?;
    i64::try_from(integer).map_err(|_| refusal("is past 64 bits: use numbers from -2^63 to 2^63-1"))
}
