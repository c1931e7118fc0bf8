//! The *shape* of a request is what its variables stand for, and the values that they take. This module checks it against the
//! command, and lists the terms.

use dashu_int::IBig;
use itertools::{Either, Itertools, chain};

use super::builder::Request;
use super::command::{Command, OperandForm};
use super::operands::Outline;
use super::options::grade;
use super::variable::{Indices, NumberedTerm, Varying};
use crate::arith::bivariate::{M, N};
use crate::counter::Query;
use crate::error::{Error, Result};

impl Request {
    /// Yields all that varies.
    pub(super) fn each_varying(&self) -> impl Iterator<Item = &Varying> {
        let grades = self.options.varied_grades.iter().flat_map(|(_, ends)| ends);
        chain!(
            self.operands.varied_sides.iter().flatten(),
            self.operands.varied_parameters.values(),
            grades,
            &self.options.varied_up_to
        )
    }

    pub(super) fn is_varied(&self) -> bool {
        self.each_varying().next().is_some()
    }

    pub(super) fn has_varied_grades(&self) -> bool {
        !self.options.varied_grades.is_empty() || self.options.varied_up_to.is_some()
    }

    /// Refuses a variable that the command has no use for, and the lack of one that it needs.
    pub(super) fn check_shape(&self) -> Result<()> {
        let Command { name, operands: form, .. } = self.command;
        let (is_varied, has_range, is_array) =
            (self.is_varied(), self.operands.range.is_some(), self.options.antidiagonals.is_some());
        let [has_m, has_n] = [M, N].map(|variable| self.each_varying().any(|varying| varying.has(variable)));
        let sides = self.operands.each_varied_side().count();
        let has_only_sides = sides == self.each_varying().count() && !has_range;
        let complaint = match form {
            OperandForm::GrowingBoard => (sides != 1 || !has_only_sides || has_m)
                .then_some("needs N to stand for one side alone, with no range: write the board like 4xN"),
            OperandForm::GrowingSides => (!has_n || !has_only_sides).then_some(
                "needs N to stand for sides alone, with no range: write the board like 4xN, or with -k like NxN or MxN",
            ),
            _ if is_array && has_range => Some("takes a range of N or --antidiagonals: keep one"),
            _ if is_array => {
                (!has_m || !has_n).then_some("needs both M and N for --antidiagonals: write the board like MxN")
            }
            _ if has_m && self.command.flags().any(|flag| flag.name == "--antidiagonals") => {
                Some("reads an array in M and N by its antidiagonals: add --antidiagonals D, and no range")
            }
            _ if has_m => {
                Some("does not know M: `sequence`, `max` and `min` do with --antidiagonals, and so does `formula`")
            }
            OperandForm::OptionalRange if !has_range => None,
            OperandForm::Range | OperandForm::OptionalRange => {
                (!is_varied).then_some("needs N to stand for a side (4xN, NxN), a parameter (name=N) or a grade (-k N)")
            }
            _ => (is_varied || has_range).then_some("does not know N: use `sequence`, or put a number in N's place"),
        };
        let Some(complaint) = complaint else { return Ok(()) };
        Err(Error::bad_input(match &self.operands.outline {
            Some(Outline::MapFile { path, not_a_size }) if path.contains(['N', 'M']) => {
                format!("`{name}` {complaint}, and {not_a_size}")
            }
            Some(Outline::MapFile { path, .. }) if path.contains('n') => {
                format!("`{name}` {complaint}; the N is a capital")
            }
            _ => format!("`{name}` {complaint}"),
        }))
    }

    /// Yields the number of each term, and the values of the variables there.
    pub(super) fn each_term(&self) -> Result<impl Iterator<Item = NumberedTerm> + use<>> {
        if !self.only.is_empty() {
            return Ok(Either::Left(Either::Left(self.only.clone().into_iter())));
        }
        let Some(antidiagonals) = self.options.antidiagonals else {
            return Ok(Either::Left(Either::Right(
                self.operands.steps()?.values().map(|n| (n.clone(), [IBig::ZERO, n])),
            )));
        };
        let pairs = (1..=antidiagonals).flat_map(|terms| (1..=terms).map(move |m| [m, terms + 1 - m].map(IBig::from)));
        Ok(Either::Right((1u64..).map(IBig::from).zip(pairs)))
    }

    /// Returns the query for some indices. A range of grades that ends before it starts has no configuration.
    pub(super) fn query_at(&self, indices: &Indices) -> Result<Query> {
        let (mut query, at) =
            (self.options.query.clone(), |value: &Varying| value.at(indices).map(|value| grade(&value)));
        for (name, [first, last]) in &self.options.varied_grades {
            query.fixed.push((name.clone(), at(first)?..=at(last)?));
        }
        query.up_to = self.options.varied_up_to.as_ref().map(at).transpose()?.or(query.up_to);
        Ok(query)
    }

    /// Returns the words that tell the shape from any other. Stored checkpoints are recognised by them, so they must not change.
    pub(super) fn shape_in_words(&self) -> Result<String> {
        let named =
            |name: &str, value: &Varying| if value.is_n() { name.to_owned() } else { format!("{name}={value}") };
        let sides =
            self.operands.each_varied_side().map(|(axis, side)| named(["width", "length", "height"][axis], side));
        let parameters = self.operands.varied_parameters.iter().map(|(name, value)| named(name, value));
        let grades = self.options.varied_grades.iter();
        let grades =
            grades.map(|(name, [first, last])| format!("-k {}={first}..{last}", name.as_deref().unwrap_or_default()));
        let up_to = self.options.varied_up_to.iter().map(|most| format!("--up-to {most}"));
        let range = match self.options.antidiagonals {
            Some(antidiagonals) => format!("--antidiagonals {antidiagonals}"),
            None => self.operands.steps().map(|steps| {
                let step = if steps.step.is_one() { String::new() } else { format!(":{}", steps.step) };
                format!("N={}..{}{step}", steps.first, steps.last)
            })?,
        };
        Ok(format!("with N as {} {range}", chain!(sides, parameters, grades.sorted(), up_to).join(",")))
    }
}
