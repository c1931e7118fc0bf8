//! Contest files start with a line that gives the size of the grid. This module decides whether a first line is one.

use itertools::Itertools;
use ndarray::Array2;

use super::text::{Line, SheetText, unquoted};
use crate::error::Result;

/// A width and a length.
pub(super) type Size = (usize, usize);

/// Returns the grid that `read` makes of the lines, without the first if that is the size of the rest.
/// `read` is given the size that is wanted, if one is. That may guide it, but its grid may still have another size.
pub(super) fn read_past_header<T>(
    sheet: &SheetText,
    board: Option<Size>,
    read: impl Fn(&[Line], Option<Size>) -> Result<Array2<T>>,
) -> Result<Array2<T>> {
    let lines = sheet.lines()?;
    let first = lines.iter().position(|line| !line.text.trim().is_empty()).unwrap_or(0);
    let Some(numbers) = lines.get(first).and_then(|line| sides(line.text)) else { return read(&lines, board) };
    let (header, rest) = (lines[first], &lines[first + 1..]);
    let (one, other) = (numbers[0], numbers[numbers.len() - 1]);
    let is_stated = |size: Size| size == (one, other) || size == (other, one);
    let whole = read(&lines, board);

    if let Some(size) = board {
        // If neither reading fits, the error is that of the one with the right number of lines.
        let has_spare_line = rest.iter().filter(|line| !line.text.trim().is_empty()).count() >= size.1;
        return match whole {
            Err(_) if is_stated(size) => {
                read(rest, board).or_else(|error| if has_spare_line { Err(error) } else { whole })
            }
            whole => whole,
        };
    }
    let attempt = |wanted| read(rest, wanted).ok().filter(|grid| is_stated((grid.ncols(), grid.nrows())));
    // Where the line is no row, the size that it states may guide the reading, as for a single column of numbers.
    let guides = [(other, one), (one, other)].into_iter().filter(|_| whole.is_err());
    let skipping = attempt(None).or_else(|| guides.map(Some).find_map(attempt));
    match (whole, skipping) {
        (Ok(_), Some(_)) if numbers.len() == 2 => Err(sheet.error(
            header,
            "this may be the size of the grid or its first row: if it is the size, delete it. For a grid of data, giving the board decides it too",
        )),
        (Ok(grid), _) | (Err(_), Some(grid)) => Ok(grid),
        (Err(error), None) => Err(match read(rest, None) {
            Ok(grid) if numbers.len() == 2 && grid.ncols() != 2 => {
                let (length, width) = grid.dim();
                sheet.error(header, format!("this is neither a row nor the size of the grid below, which has {length} rows of {width}: correct it, or delete it"))
            }
            Err(own) if numbers.len() == 2 && !has_two_fields(rest) => own,
            _ => error,
        }),
    }
}

/// Returns the integers of a line that has two, or only one for the side of a square.
fn sides(line: &str) -> Option<Vec<usize>> {
    // A spreadsheet pads the line with empty fields. One that comes before or between the numbers makes the line a row.
    let line = line.trim_start().trim_end_matches(is_separator);
    let numbers: Vec<usize> = line
        .split([',', ';', '\t'])
        .flat_map(|field| field.split_whitespace().pad_using(1, |_| ""))
        .take(3)
        .map(|field| unquoted(field).parse().ok())
        .collect::<Option<_>>()?;
    (1..=2).contains(&numbers.len()).then_some(numbers)
}

fn is_separator(mark: char) -> bool {
    mark.is_whitespace() || matches!(mark, ',' | ';')
}

/// Returns whether the first row of some lines is as wide as a line of two integers, which may then be a row too.
fn has_two_fields(lines: &[Line]) -> bool {
    let fields = |line: &Line| line.text.split(is_separator).filter(|field| !field.is_empty()).count();
    lines.iter().map(fields).find(|&count| count > 0).is_none_or(|count| count == 2)
}
