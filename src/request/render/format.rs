//! A result can be printed as text, JSON or CSV. This module has the trait for that, and the writers.

use std::io::{self, Write};
use std::str::FromStr;

use itertools::Itertools;
use serde_json::Value;

use crate::error::{Error, Result, unknown};

pub(crate) const NO_B_FILE: &str =
    "a b-file is of a `sequence`, a `table`, or a `max` or `min` with several terms: give another --format";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum OutputFormat {
    #[default]
    Text,
    Json,
    Csv,
    /// It is only for the commands that give the terms of a sequence.
    BFile,
}

impl FromStr for OutputFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            "csv" => Ok(Self::Csv),
            "bfile" => Ok(Self::BFile),
            _ => Err(unknown("format", text, ["text", "json", "csv", "bfile"])),
        }
    }
}

/// A result that can be written in each of the formats.
pub trait Render {
    /// Returns the lines of the text form.
    fn lines(&self) -> impl Iterator<Item = String>;

    /// Returns one JSON object. Counts are strings in it, because most readers round large numbers.
    fn json(&self) -> Value;

    /// Writes that object on one line. A result that may be long writes it in parts.
    fn print_json(&self, out: &mut dyn Write) -> Result<()> {
        print_lines([self.json().to_string()], out)
    }

    /// Returns the records of the CSV form, starting with the header.
    fn records(&self) -> impl Iterator<Item = Vec<String>>;
}

pub(crate) fn print(result: &impl Render, format: OutputFormat, out: &mut dyn Write) -> Result<()> {
    match format {
        OutputFormat::Text => print_lines(result.lines(), out),
        OutputFormat::Json => result.print_json(out),
        OutputFormat::Csv => print_records(result.records(), out),
        OutputFormat::BFile => Err(Error::bad_input(NO_B_FILE)),
    }
}

pub(super) fn print_lines(lines: impl IntoIterator<Item = String>, out: &mut dyn Write) -> Result<()> {
    let written = lines.into_iter().try_for_each(|line| writeln!(out, "{line}"));
    written.and_then(|()| out.flush()).map_err(write_failed)
}

pub(crate) fn print_verbatim(text: &str, out: &mut dyn Write) -> Result<()> {
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(write_failed)
}

/// Writes a JSON list one item at a time, so that it is never whole in memory.
pub(super) fn print_json_list(items: impl Iterator<Item = Result<Value>>, out: &mut dyn Write) -> Result<()> {
    write!(out, "[").map_err(write_failed)?;
    for (number, item) in items.enumerate() {
        write!(out, "{}{}", if number == 0 { "" } else { "," }, item?).map_err(write_failed)?;
    }
    write!(out, "]").map_err(write_failed)
}

pub(super) fn print_records(records: impl IntoIterator<Item = Vec<String>>, out: &mut dyn Write) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let written = records.into_iter().try_for_each(|record| writer.write_record(record.into_iter().map(defused)));
    written.map_err(io::Error::from).and_then(|()| writer.flush()).map_err(write_failed)
}

/// Puts an apostrophe before a field that starts like a formula, so that a spreadsheet does not run it.
fn defused(field: String) -> String {
    let is_digits = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_negative_number = field.strip_prefix('-').is_some_and(|number| {
        number.splitn(2, '/').all(is_digits)
            || (number.starts_with(|first: char| first.is_ascii_digit()) && number.parse::<f64>().is_ok())
    });
    if field.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_negative_number { format!("'{field}") } else { field }
}

pub(super) fn write_failed(error: io::Error) -> Error {
    Error::failed(format!("cannot write the result: {error}"))
}

/// Makes a record of fields of any types that can be displayed.
macro_rules! record {
    ($($field:expr),+) => { vec![$($field.to_string()),+] };
}
pub(crate) use record;

/// Returns a header from the names of its columns, which blanks separate.
pub(super) fn header(names: &str) -> Vec<String> {
    names.split(' ').map(str::to_owned).collect()
}

/// Returns a line for each record, with the fields padded into columns.
pub(crate) fn aligned(records: impl IntoIterator<Item = Vec<String>>) -> impl Iterator<Item = String> {
    let records = records.into_iter().collect_vec();
    let width_of = |column| {
        records.iter().filter_map(|record| record.get(column)).map(|field: &String| field.chars().count()).max()
    };
    let widths = (0..).map_while(width_of).collect_vec();
    records.into_iter().map(move |record| {
        let mut padded = record
            .iter()
            .zip(&widths)
            .map(|(field, &width)| format!("{field}{}", " ".repeat(width - field.chars().count())));
        padded.join("  ").trim_end().to_owned()
    })
}
