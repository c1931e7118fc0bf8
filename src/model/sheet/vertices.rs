//! This module reads a value for each vertex of a graph, from lines that have its name and the value.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use ndarray::Array2;

use super::fields::for_each_record;
use super::number::integer_or_letter;
use super::text::{SheetText, excerpt};
use crate::error::{Error, Result};
use crate::model::board::{Board, Cell};
use crate::model::network::Network;

/// Returns the value of each vertex that the sheet lists. `read` gives the value of a field, or why it has none.
fn values<T: Clone>(
    sheet: &SheetText,
    network: &Network,
    read: impl Fn(&str) -> Result<Option<T>, String>,
) -> Result<Vec<Option<T>>> {
    let numbers: HashMap<&str, usize> = network.names.iter().map(String::as_str).zip(0..).collect();
    let (mut values, mut is_listed, mut records) = (vec![None; numbers.len()], vec![false; numbers.len()], 0);
    for_each_record(sheet, &sheet.lines()?, |fields| {
        records += 1;
        let (name, field) = (&*fields[0], fields.get(1).map_or("", |field| field.trim()));
        let complaint = match (numbers.get(name), read(field)) {
            _ if fields.len() > 2 => "a line has only a vertex and its value, since edges take no data: delete the third column, or put a name with blanks in double quotes".to_owned(),
            // A spreadsheet starts with the names of its columns.
            (None, _) if records == 1 && field.starts_with(char::is_alphabetic) => return Ok(()),
            (None, _) => {
                format!("the graph has no vertex `{}`: correct the name, or add it to the graph", excerpt(name))
            }
            (Some(_), Err(why)) => format!("the value `{}` {why}", excerpt(field)),
            (Some(&vertex), _) if is_listed[vertex] => format!("`{}` is listed twice: keep one", excerpt(name)),
            (Some(&vertex), Ok(value)) => {
                (values[vertex], is_listed[vertex]) = (value, true);
                return Ok(());
            }
        };
        Err(Error::bad_input(complaint))
    })?;
    Ok(values)
}

/// Reads the data of this name as a grid of one row. A vertex that has no value gets `blank`.
pub(super) fn read_data(sheet: &SheetText, network: &Network, name: &str, blank: Option<i64>) -> Result<Array2<i64>> {
    let values = values(sheet, network, |field| match field {
        "" | "." | "-" | "?" | "_" => Ok(None),
        _ => integer_or_letter(field).map(Some).map_err(|why| why.to_string()),
    })?;
    if let (Some(vertex), None) = (values.iter().position(Option::is_none), blank) {
        return Err(sheet.complaint(format!(
            "the vertex `{}` has no value: add a line for it, or say what is meant by ending the problem file with `[blanks]` and a line such as `{name} = 0`",
            excerpt(&network.names[vertex])
        )));
    }
    Ok(Array2::from_shape_fn((1, values.len()), |(_, vertex)| values[vertex].or(blank).unwrap_or(0)))
}

/// Reads a configuration as a map of one row. A vertex that it leaves out is free.
pub(super) fn read_pins(sheet: &SheetText, network: &Network, legend: &BTreeMap<char, Cell>) -> Result<Board> {
    let cells = values(sheet, network, |field| match field.parse().ok().and_then(|mark| legend.get(&mark)) {
        Some(&cell) => Ok(Some(cell)),

        None => field
            .parse()
            .map(|value| Some(Cell::Pinned(value)))
            .map_err(|_| "is no value of a cell: write a number".to_owned()),
    })?;
    Ok(Board::from_array(
        Array2::from_shape_fn((1, cells.len()), |(_, vertex)| cells[vertex].unwrap_or(Cell::Free)),
        None,
    ))
}
