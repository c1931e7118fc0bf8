//! Contest files start with a line that gives the size of the grid. This module decides whether a first line is one.

use itertools::Itertools;
use ndarray::Array2;

use super::text::{Line, SheetText, unquoted};
use crate::error::Result;

/// A width and a length.
pub(super) type Size = (usize, usize);

/// A judge's first line has at most so many numbers. Two are a size, and one the side of a square.
const MOST_NUMBERS: usize = 4;

const FIELD_ENDS: [char; 3] = [',', ';', '\t'];

/// Returns the grid that `read` makes of the lines, without the first if that is the size of the rest.
/// `read` is given the size that is wanted, if one is. That may guide it, but its grid may still have another size.
pub(super) fn read_past_header<T>(
    sheet: &SheetText,
    board: Option<Size>,
    read: impl Fn(&[Line], Option<Size>) -> Result<Array2<T>>,
) -> Result<Array2<T>> {
    let lines = sheet.lines()?;
    let first = lines.iter().position(|line| !line.text.trim().is_empty()).unwrap_or(0);
    let Some(numbers) = lines.get(first).and_then(|line| integers(line.text)) else { return read(&lines, board) };
    let (header, rest) = (lines[first], &lines[first + 1..]);
    if numbers.len() > 2 {
        return read(&lines, board).map_err(|error| match read(rest, board) {
            Ok(grid) if grid.ncols() != numbers.len() && numbers[..2].contains(&grid.nrows()) => sheet.error(
                header,
                "only the size may come before the rows: delete the other numbers, and give them as parameters",
            ),
            _ => error,
        });
    }
    let (one, other) = (numbers[0], numbers[numbers.len() - 1]);
    let is_stated = |size: Size| size == (one, other) || size == (other, one);
    let whole = read(&lines, board);

    if let Some(size) = board {
        if !is_stated(size) {
            return whole;
        }
        // Both readings fit only if the whole one drops a row of blanks, so the other comes first. If neither fits, the
        // error is that of the one with the right number of lines.
        let has_spare_line = rest.iter().filter(|line| !line.text.trim().is_empty()).count() >= size.1;
        return read(rest, board).or_else(|error| if whole.is_err() && has_spare_line { Err(error) } else { whole });
    }
    let attempt = |wanted| read(rest, wanted).ok().filter(|grid| is_stated((grid.ncols(), grid.nrows())));
    // The stated size may guide the reading, as for a single column of numbers or an empty one at an end. It does so if
    // the line is no row, or if a spreadsheet has padded it to that width.
    let padded = header.text.split(FIELD_ENDS).count();
    let guides =
        [(other, one), (one, other)].into_iter().filter(|&(width, _)| whole.is_err() || (width > 2 && width == padded));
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

/// Returns the fields of a line that holds only a few natural numbers.
fn integers(line: &str) -> Option<Vec<usize>> {
    // A spreadsheet pads the line with empty fields. One that comes before or between the numbers makes the line a row.
    let line = line.trim_start().trim_end_matches(is_separator);
    let numbers: Vec<usize> = line
        .split(FIELD_ENDS)
        .flat_map(|field| field.split_whitespace().pad_using(1, |_| ""))
        .take(MOST_NUMBERS + 1)
        .map(|field| unquoted(field).parse().ok())
        .collect::<Option<_>>()?;
    (1..=MOST_NUMBERS).contains(&numbers.len()).then_some(numbers)
}

fn is_separator(mark: char) -> bool {
    mark.is_whitespace() || matches!(mark, ',' | ';')
}

/// Returns whether the first row of some lines is as wide as a line of two integers, which may then be a row too.
fn has_two_fields(lines: &[Line]) -> bool {
    let fields = |line: &Line| line.text.split(is_separator).filter(|field| !field.is_empty()).count();
    lines.iter().map(fields).find(|&count| count > 0).is_none_or(|count| count == 2)
}
