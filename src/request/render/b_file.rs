//! This module writes b-files, the form in which the OEIS takes terms: a line `n value` for each, with n rising by 1.

use std::fmt::Display;
use std::io::Write;
use std::mem;

use dashu_int::IBig;

use super::format::write_failed;
use crate::arith::Number;
use crate::counter::{Question, Settings};
use crate::error::{Error, Result};
use crate::model::Entry;

/// The OEIS asks that no line of a b-file be longer than this.
const LONGEST_LINE: usize = 1000;

/// The most terms in one row of a triangle.
const LONGEST_ROW: i64 = 1 << 24;

pub(super) fn several_grades() -> Error {
    Error::bad_input("a row of a b-file is of one grade: give --by one name")
}

/// Writes the lines of a b-file, and says once if one is too long for the OEIS.
#[derive(Debug)]
pub struct BFile<'a> {
    settings: &'a Settings,
    /// The number of the next term of a triangle.
    next: Option<IBig>,
    has_long_line: bool,
}

impl<'a> BFile<'a> {
    /// Remarks go to the notes of `settings`.
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, next: None, has_long_line: false }
    }

    /// Writes a count, a best grade or the row of a triangle.
    pub(super) fn add(
        &mut self,
        question: Question,
        n: &IBig,
        entries: &[Entry<Number>],
        out: &mut dyn Write,
    ) -> Result<()> {
        match question {
            Question::Table => {
                let row: Vec<_> = entries.iter().map(|entry| (&entry.grades[..], &entry.count)).collect();
                self.row(n, &row, out)?;
            }
            Question::Count => self.term(n, entries.first().map(|only| &only.count), out)?,
            _ => self.term(n, entries.first().map(|best| best.grades[0]), out)?,
        }
        out.flush().map_err(write_failed)
    }

    /// Writes one term. An optimum has no value where there is no configuration.
    pub fn term(&mut self, n: &IBig, value: Option<impl Display>, out: &mut dyn Write) -> Result<()> {
        let Some(value) = value else {
            self.settings.note(&format!("there is no configuration for term {n}, so the b-file has no line for it"));
            return Ok(());
        };
        self.line(n, &value, out)
    }

    /// Writes a table, whose grades must rise. Rows are numbered end to end, from the `n` of the first.
    pub fn row(&mut self, n: &IBig, row: &[(impl AsRef<[i64]>, impl Display)], out: &mut dyn Write) -> Result<()> {
        let start = self.next.get_or_insert_with(|| n.clone()).clone();
        let (Some((first, _)), Some((last, _))) = (row.first(), row.last()) else { return Ok(()) };
        let (&[first], &[last]) = (first.as_ref(), last.as_ref()) else { return Err(several_grades()) };
        if first < 0 {
            return Err(Error::bad_input(format!(
                "a row of a b-file starts at grade 0, and this one has {first}: add a constant to the grade, or give -k a range from 0"
            )));
        }
        if last >= LONGEST_ROW {
            return Err(Error::too_large(format!(
                "a row of a b-file may have at most {LONGEST_ROW} terms: add --up-to"
            )));
        }
        let mut row = row.iter().peekable();
        for grade in 0..=last {
            match row.next_if(|(grades, _)| grades.as_ref() == [grade]) {
                Some((_, count)) => self.line(&(&start + grade), count, out)?,
                None => self.line(&(&start + grade), &0, out)?,
            }
        }
        self.next = Some(start + last + 1);
        Ok(())
    }

    fn line(&mut self, n: &IBig, value: &dyn Display, out: &mut dyn Write) -> Result<()> {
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
