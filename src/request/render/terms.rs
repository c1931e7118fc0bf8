//! This module prints the terms of a sequence as they are found: counts, tables or optima.

use std::io::Write;
use std::mem;

use dashu_int::IBig;
use itertools::{Itertools, chain};
use serde_json::json;

use super::b_file::{BFile, several_grades};
use super::format::{OutputFormat, print_lines, print_records, write_failed};
use crate::arith::Number;
use crate::counter::{Question, Settings};
use crate::error::Result;
use crate::model::Entry;
use crate::request::options::Options;
use crate::request::sequence::SequenceTerms;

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
