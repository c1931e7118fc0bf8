//! This module prints the terms of a sequence as they are found: counts, tables or optima. It also writes b-files, the form in
//! which the OEIS takes terms: a line `n value` for each, with n rising by 1.

use std::io::Write;
use std::mem;

use dashu_int::IBig;
use itertools::{Itertools, chain};
use serde_json::json;

use super::format::{OutputFormat, print_lines, print_records, write_failed};
use crate::arith::Number;
use crate::counter::{Question, Settings};
use crate::error::{Error, Result};
use crate::model::Entry;
use crate::request::options::Options;
use crate::request::sequence::SequenceTerms;

/// The OEIS asks that no line of a b-file be longer than this.
const LONGEST_LINE: usize = 1000;

/// The most terms in one row of a triangle.
const LONGEST_ROW: i64 = 1 << 24;

pub(super) fn entry_json(entry: &Entry<Number>) -> serde_json::Value {
    json!({ "grades": entry.grades, "count": entry.count.to_string() })
}

pub(super) fn fields(entry: &Entry<Number>) -> Vec<String> {
    entry.grades.iter().map(i64::to_string).chain([entry.count.to_string()]).collect()
}

pub(super) fn print_terms(
    terms: &mut SequenceTerms<'_>,
    options: &Options,
    settings: &Settings,
    out: &mut dyn Write,
) -> Result<()> {
    let (question, grades, mut b_file) = (terms.question, terms.grades.clone(), BFile::new(settings));
    let is_b_file =
        options.format == OutputFormat::BFile || (options.format == OutputFormat::Text && question == Question::Count);
    if is_b_file && grades.len() > 1 {
        return Err(several_grades());
    }
    let (mut has_started, mut printed) = (false, Ok(()));
    let outcome = terms.for_each(|n, entries| {
        let is_first = !mem::replace(&mut has_started, true);
        let records = || entries.iter().map(|entry| chain([n.to_string()], fields(entry)).collect_vec());
        printed = printed.clone().and_then(|()| match options.format {
            _ if is_b_file => b_file.add(question, &n, &entries, out),
            OutputFormat::Csv => {
                let header = chain!(["n".to_owned()], grades.clone(), ["count".to_owned()]);
                print_records(is_first.then(|| header.collect()).into_iter().chain(records()), out)
            }
            OutputFormat::Json => {
                let names = match question {
                    Question::Count => String::new(),
                    Question::Table => format!(r#""grades":{},"#, json!(grades)),
                    _ => format!(r#""by":{},"#, json!(grades.first())),
                };
                let before = if is_first { format!(r#"{{{names}"terms":["#) } else { ",".to_owned() };
                write!(out, "{before}{}", term_json(question, &n, &entries))
                    .and_then(|()| out.flush())
                    .map_err(write_failed)
            }
            _ if entries.is_empty() && question != Question::Table => print_lines([format!("{n} none")], out),
            _ => print_lines(records().map(|record| record.join(" ")), out),
        });
        // A picture needs every term, even after the reader has closed the pipe.
        if options.plot.is_some() { Ok(()) } else { printed.clone() }
    });
    // The object is closed even after a refusal, so that the finished terms can be read.
    if has_started && options.format == OutputFormat::Json {
        let closed = print_lines([format!(r#"],"complete":{}}}"#, outcome.is_ok())], out);
        printed = printed.and(closed);
    }
    outcome.and(printed)
}

fn term_json(question: Question, n: &IBig, entries: &[Entry<Number>]) -> serde_json::Value {
    let (n, count) =
        (n.to_string(), || entries.first().map_or_else(|| "0".to_owned(), |entry| entry.count.to_string()));
    match question {
        Question::Count => json!({ "n": n, "count": count() }),
        Question::Table => json!({ "n": n, "entries": entries.iter().map(entry_json).collect_vec() }),
        _ => json!({ "n": n, "grade": entries.first().map(|best| best.grades[0]), "count": count() }),
    }
}

pub(super) fn several_grades() -> Error {
    Error::bad_input("a row of a b-file is of one grade: give --by one name")
}

/// Writes the lines of a b-file, and says once if one is too long for the OEIS.
pub(super) struct BFile<'a> {
    settings: &'a Settings,
    /// The number of the next term of a triangle.
    next: Option<IBig>,
    has_long_line: bool,
}

impl<'a> BFile<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        Self { settings, next: None, has_long_line: false }
    }

    /// Writes a count, a best grade or the row of a triangle. Rows are numbered end to end, from the `n` of the first.
    pub(super) fn add(
        &mut self,
        question: Question,
        n: &IBig,
        entries: &[Entry<Number>],
        out: &mut dyn Write,
    ) -> Result<()> {
        match (question, entries.first()) {
            (Question::Table, _) => self.row(n, entries, out)?,
            (Question::Count, Some(only)) => self.line(n, &only.count, out)?,
            (_, Some(best)) => self.line(n, &best.grades[0], out)?,
            (_, None) => {
                self.settings.note(&format!("there is no configuration for term {n}, so the b-file has no line for it"))
            }
        }
        out.flush().map_err(write_failed)
    }

    fn row(&mut self, n: &IBig, entries: &[Entry<Number>], out: &mut dyn Write) -> Result<()> {
        let start = self.next.get_or_insert_with(|| n.clone()).clone();
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else { return Ok(()) };
        if first.grades[0] < 0 {
            return Err(Error::bad_input(format!(
                "a row of a b-file starts at grade 0, and this one has {}: add a constant to the grade, or give -k a range from 0",
                first.grades[0]
            )));
        }
        if last.grades[0] >= LONGEST_ROW {
            return Err(Error::too_large(format!(
                "a row of a b-file may have at most {LONGEST_ROW} terms: add --up-to"
            )));
        }
        let (mut entries, zero) = (entries.iter().peekable(), Number::default());
        for grade in 0..=last.grades[0] {
            let count = entries.next_if(|entry| entry.grades[0] == grade).map_or(&zero, |entry| &entry.count);
            self.line(&(&start + grade), count, out)?;
        }
        self.next = Some(start + last.grades[0] + 1);
        Ok(())
    }

    fn line(&mut self, n: &IBig, value: &dyn std::fmt::Display, out: &mut dyn Write) -> Result<()> {
        let line = format!("{n} {value}");
        if line.len() > LONGEST_LINE && !mem::replace(&mut self.has_long_line, true) {
            self.settings.note(&format!(
                "the line of term {:.60} has {} characters, and the OEIS asks for at most {LONGEST_LINE}: end a b-file before it",
                n.to_string(),
                line.len()
            ));
        }
        writeln!(out, "{line}").map_err(write_failed)
    }
}
