//! This module prints a reply of any kind, and holds the renderings that are short.

use std::{io::Write, iter};

use itertools::Itertools;
use serde_json::{Value, json};

use super::b_file::{BFile, several_grades};
use super::format::{OutputFormat, Render, print, print_json_list, print_lines, print_verbatim, record, write_failed};
use super::growth::GrowthReport;
use super::listing::print_listing;
use super::terms::{entry_json, fields, print_terms};
use crate::arith::bivariate::M;
use crate::arith::{Count, Number};
use crate::counter::{
    Answer, Coefficient, Formula, Monomial, Polynomial, Question, Settings, SymmetryClass, SymmetryGroup,
};
use crate::error::Result;
use crate::model::Entry;
use crate::request::builder::Request;
use crate::request::reply::Reply;

impl Request {
    /// Writes a reply in the request's format. Remarks go to the notes of `settings`.
    pub(in crate::request) fn print(&self, reply: &mut Reply, settings: &Settings, out: &mut dyn Write) -> Result<()> {
        let (format, is_text) = (self.options.format, self.options.format == OutputFormat::Text);
        match reply {
            Reply::Counts(table) if format == OutputFormat::BFile && table.grades.len() > 1 => Err(several_grades()),
            Reply::Counts(table) if format == OutputFormat::BFile => {
                BFile::new(settings).add(Question::Table, &0.into(), &table.entries, out)
            }
            Reply::Counts(answer) => print(answer, format, out),
            Reply::Optimum(answer) => print(&BestGrade(answer), format, out),
            Reply::Shard(shard) => print_lines([shard.to_string()], out),
            Reply::Sequence(terms) => print_terms(terms, &self.options, settings, out),
            Reply::Formula(formula) if is_text && self.options.wants_recurrence => {
                print_lines(formula.lines().chain([formula.recurrence_in_words()]), out)
            }
            Reply::Formula(formula) => print(formula, format, out),
            Reply::Polynomial(polynomial) if is_text => {
                let variables = if self.each_varying().any(|side| side.has(M)) { "m, n" } else { "n" };
                print_lines(polynomial.lines().chain([format!("for {variables} >= {}", polynomial.holds_from())]), out)
            }
            Reply::Polynomial(polynomial) => print(polynomial, format, out),
            Reply::Growth(spectrum) => print(&GrowthReport { spectrum, options: &self.options }, format, out),
            Reply::Listing(listing) => print_listing(listing, &self.options, settings, out),
            Reply::Rank(rank) => print(&Rank(rank), format, out),
            Reply::Marginals(marginals, _) => print(marginals, format, out),
            Reply::Explanation(explanation) => print(explanation, format, out),
            Reply::Benches(benches) => print(benches, format, out),
            Reply::Check(report) => print(report, format, out),
            Reply::Summary(summary) => match &summary.problem.text {
                Some(file) if is_text => print_verbatim(file, out),
                _ => print(summary, format, out),
            },
        }
    }
}

fn table_without_entries(table: &Answer<Number>) -> Value {
    with_symmetry(json!({ "grades": table.grades, "strategy": table.strategy }), table, |fixed| {
        fixed.iter().map(entry_json).collect()
    })
}

/// Adds the group of an answer that is up to symmetry. `fixed` shows the configurations that a member leaves as they are.
fn with_symmetry(mut object: Value, answer: &Answer<Number>, fixed: fn(&[Entry<Number>]) -> Value) -> Value {
    let Some(SymmetryGroup { order, classes }) = &answer.symmetry else { return object };
    let class = |class: &SymmetryClass<Number>| {
        let mut object =
            json!({ "motion": class.motion, "size": class.size.to_string(), "fixed": fixed(&class.fixed) });
        class.cycles.iter().for_each(|cycles| object["cycles"] = json!(cycles));
        object
    };
    object["symmetry"] = json!({ "order": order.to_string(), "classes": classes.iter().map(class).collect_vec() });
    object
}

/// Shows the count of the only entry, or 0 if there is none.
fn count_json(entries: &[Entry<Number>]) -> Value {
    entries.first().map_or_else(|| "0".to_owned(), |entry| entry.count.to_string()).into()
}

impl Render for Answer<Number> {
    fn lines(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|entry| fields(entry).join(" "))
    }

    fn json(&self) -> Value {
        if self.grades.is_empty() {
            return with_symmetry(
                json!({ "count": count_json(&self.entries), "strategy": self.strategy }),
                self,
                count_json,
            );
        }
        let mut object = table_without_entries(self);
        object["entries"] = self.entries.iter().map(entry_json).collect();
        object
    }

    fn print_json(&self, out: &mut dyn Write) -> Result<()> {
        if self.grades.is_empty() {
            return print_lines([self.json().to_string()], out);
        }
        write!(out, r#"{{"entries":"#).map_err(write_failed)?;
        print_json_list(self.entries.iter().map(entry_json).map(Ok), out)?;
        print_lines([table_without_entries(self).to_string().replacen('{', ",", 1)], out)
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let header = self.grades.iter().cloned().chain(["count".to_owned()]).collect();
        iter::once(header).chain(self.entries.iter().map(fields))
    }
}

/// The answer of `max` or `min`. It has no entry if there is no configuration.
struct BestGrade<'a>(&'a Answer<Number>);

impl Render for BestGrade<'_> {
    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.lines().chain(self.0.entries.is_empty().then(|| "none".to_owned()))
    }

    fn json(&self) -> Value {
        let Answer { grades, entries, strategy, .. } = self.0;
        let object = json!({
            "by": grades.first(),
            "grade": entries.first().and_then(|best| best.grades.first()),
            "count": count_json(entries),
            "strategy": strategy,
        });
        with_symmetry(object, self.0, count_json)
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        self.0.records()
    }
}

/// The answer of `rank`.
struct Rank<'a>(&'a Count);

impl Render for Rank<'_> {
    fn lines(&self) -> impl Iterator<Item = String> {
        iter::once(self.0.to_string())
    }

    fn json(&self) -> Value {
        json!({ "rank": self.0.to_string() })
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        [record!["rank"], record![self.0]].into_iter()
    }
}

fn strings(coefficients: &[Coefficient]) -> Vec<String> {
    coefficients.iter().map(Coefficient::to_string).collect()
}

impl Render for Formula {
    fn lines(&self) -> impl Iterator<Item = String> {
        iter::once(self.to_string())
    }

    fn json(&self) -> Value {
        json!({
            "text": self.to_string(),
            "numerator": strings(&self.numerator),
            "denominator": strings(&self.denominator),
            "recurrence": strings(&self.recurrence()),
            "holds_from": self.holds_from(),
        })
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let pairs = strings(&self.numerator).into_iter().zip_longest(strings(&self.denominator));
        let rows = pairs.enumerate().map(|(power, pair)| {
            let (above, below) = pair.or("0".to_owned(), "0".to_owned());
            record![power, above, below]
        });
        iter::once(record!["power", "numerator", "denominator"]).chain(rows)
    }
}

impl Render for Polynomial {
    fn lines(&self) -> impl Iterator<Item = String> {
        iter::once(self.to_string())
    }

    fn json(&self) -> Value {
        let term = |Monomial { m, n, coefficient }: &Monomial| json!({ "m": m, "n": n, "coefficient": coefficient.to_string() });
        json!({
            "text": self.to_string(),
            "monomials": self.monomials.iter().map(term).collect_vec(),
            "holds_from": self.holds_from(),
            "sharp": self.sharp,
        })
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let terms = self.monomials.iter().map(|term| record![term.m, term.n, term.coefficient]);
        iter::once(record!["m", "n", "coefficient"]).chain(terms)
    }
}
