//! This module reads problem files. TOML text becomes a [`Problem`] whose rule is a cell rule.
//!
//! The [`schema`] is checked once. The [`rule`] is read from the text for each set of values of the parameters.

mod field;
mod rule;
mod schema;

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use toml::de::DeTable;

use self::field::TomlTable;
use crate::error::{Error, Result};
use crate::model::source::{SourceText, read_at_most};
use crate::model::{Arguments, Catalogue, Problem, Rule};

const MOST_BYTES: usize = 1 << 20;

impl Problem {
    /// The problem that the text of a problem file states. `name` stands for it on the command line and in errors.
    ///
    /// ```
    /// use rowsweep::{Arguments, Board, Counter, Problem, Query};
    ///
    /// let problem = Problem::from_toml("knights", "forbid = '1../..1'\norient = 'all'")?;
    /// let counter = Counter::new(problem.rule(&Arguments::new())?);
    /// assert_eq!(counter.count(&Board::new(4, 4), &Query::new().grade(3))?, 276);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is not a valid problem with its parameters at their defaults. The error shows the line.
    pub fn from_toml(name: &str, text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            return Err(too_long(name));
        }
        let source = SourceText::file(name, text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        let document = parse(&source)?;
        let file = TomlTable::new(&source, &document, 0..0);
        schema::check_top_level(&file)?;
        let about = file.optional("about", |field| field.string("a line of text in quotes"))?.unwrap_or_default();
        let parameters = file.entries("parameters", |field| schema::parameter(field, &file))?;
        let (answers, notation) = (file.list("check", schema::known_answer)?, schema::notation(&file)?);
        // The rule for the defaults is built now, so that mistakes show before anything is counted.
        let defaults = Arc::new(parameters.iter().cloned().collect());
        let default_rule = Rule::from(rule::read(&file, &defaults)?);

        let own_source = source.clone();
        let build = move |arguments: &Arguments| {
            let values = arguments.values.keys().map(|name| Ok((name.clone(), arguments.i64(name)?)));
            let values = Arc::new(values.collect::<Result<_>>()?);
            if values == defaults {
                return Ok(default_rule.clone());
            }
            Ok(rule::read(&TomlTable::new(&own_source, &parse(&own_source)?, 0..0), &values)?.into())
        };
        let mut problem = Self::new(name, &about.split_whitespace().join(" "), build).with_notation(notation);
        for (name, default) in parameters {
            problem = problem.with_optional_parameter(&name, "an integer", default);
        }
        (problem.answers, problem.text) = (answers, Some(source.text.as_str().into()));
        Ok(problem)
    }

    /// The problem in a problem file, named by its path. Paths in its checks are relative to the file.
    ///
    /// # Errors
    /// If the file cannot be read as UTF-8 text, and as for [`from_toml`](Self::from_toml).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = read_at_most(path, MOST_BYTES)?.ok_or_else(|| too_long(&name))?;
        let not_text = |_| Error::bad_input(format!("{name} is not UTF-8 text: save it as UTF-8"));
        let problem = Self::from_toml(&name, str::from_utf8(&bytes).map_err(not_text)?)?;
        Ok(problem.with_folder(path.parent().expect("a file is in a folder")))
    }
}

impl Catalogue {
    /// Adds the problem that the text of a problem file states. The text is read only when the problem is asked for.
    pub fn with_toml(self, name: &str, text: &'static str) -> Self {
        let owned = name.to_owned();
        self.with_lazy(name, move || Problem::from_toml(&owned, text))
    }
}

/// Parses the text of a file as TOML, and refuses one with no keys.
fn parse(source: &SourceText) -> Result<DeTable<'_>> {
    let document = DeTable::parse(&source.text).map_err(|error| {
        let complaint = Error::bad_input(format!("this is not valid TOML: {}", error.message()));
        match error.span() {
            Some(span) => source.point(span, complaint),
            None => complaint.within(&source.name),
        }
    })?;
    // A failed save leaves such a file, and the defaults alone would give a plausible count.
    if document.get_ref().is_empty() {
        let complaint = "the file has no keys: state a rule, or write `values = 2` to count every grid";
        return Err(source.point(0..0, Error::bad_input(complaint)));
    }
    Ok(document.into_inner())
}

fn too_long(name: &str) -> Error {
    Error::too_large(format!(
        "{name} is longer than {} MiB, the limit for a problem file: move tables of numbers into --data files",
        MOST_BYTES >> 20
    ))
}
