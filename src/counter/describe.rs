//! This module puts jobs into words. Stored checkpoints and shards are recognised by digests of those words, so the
//! text of a meaning must never change.

use itertools::Itertools;

use super::query::{Query, Question, Side};
use crate::checkpoint::Identity;
use crate::error::{Error, Result};
use crate::model::{Board, Cell, Rule};
use crate::sweep::{Goal, Probe};

/// All that decides a job's answer. The strategy, the threads, the memory and the output format are left out.
pub(crate) struct Description {
    /// The job as messages name it, much like its command line.
    title: String,
    /// The text that is hashed. It has the problem's identity in place of its name, and includes the map, the data and
    /// the graph.
    pub(super) meaning: String,
}

impl Description {
    pub(crate) fn new(command: &str, rule: &Rule, board: &Board, query: &Query) -> Result<Self> {
        let origin =
            rule.origin.as_deref().filter(|origin| board.is_flat() || !origin.is_only_flat).ok_or_else(|| {
                Error::bad_input(
                    "a checkpoint or a shard must say what rule it is of: name the rule with `Rule::named`",
                )
            })?;
        let wrap = board.wrap.name().map_or(String::new(), |name| format!("--wrap {name}"));
        let size = if rule.has_board() { board.to_string() } else { String::new() };
        let fixed = query.fixed.iter().map(|(name, values)| {
            let ends = [values.start(), values.end()].into_iter().dedup().join("..");
            format!("-k {}={ends}", name.as_ref().or(rule.grades().first()).map_or("", String::as_str))
        });
        let words = [size, origin.arguments.to_string(), wrap]
            .into_iter()
            .chain(fixed.sorted())
            .chain(query.by.iter().map(|name| format!("--by {name}")))
            .chain(query.up_to.map(|most| format!("--up-to {most}")))
            .chain(query.modulus.map(|modulus| format!("--mod {modulus}")))
            .chain(query.weights.iter().map(|(name, weight)| format!("--weight {name}={weight}")).sorted())
            .chain(board.symmetry.iter().map(|symmetry| format!("--symmetric {symmetry}")))
            .chain(query.up_to_symmetry.iter().map(|symmetry| format!("--up-to-symmetry={symmetry}")))
            .filter(|word| !word.is_empty())
            .join(" ");
        let problem = format!("{:032x}", origin.identity);
        let map = board.map.iter().flat_map(|map| map.iter()).map(|cell| match cell {
            Cell::Free => -1,
            Cell::Hole => -2,
            Cell::Pinned(value) => i64::from(*value),
        });
        let data = board.data.iter().map(|(name, grid)| format!("{name}={}", grid.iter().format(",")));
        let graph = board.graph.iter().map(|graph| {
            format!(
                "\n{}\n{}",
                graph.names.iter().map(|name| format!("{} {name}", name.len())).format(" "),
                graph.edges().flatten().format(" ")
            )
        });
        Ok(Self {
            title: format!("{command} {} {words}", origin.name),
            meaning: format!(
                "{command}\n{problem}\n{words}\n{}\n{}{}",
                map.format(","),
                data.format(" "),
                graph.format("")
            ),
        })
    }

    /// Describes a list of jobs as one.
    pub(super) fn of_terms(terms: Vec<Self>) -> Self {
        let first = terms.first().map_or("nothing", |first| &first.title);
        let title = format!("{} terms, from {first}", terms.len());
        Self { title, meaning: format!("terms\n{}", terms.iter().map(|term| &term.meaning).format("\n\n")) }
    }

    /// Adds words that tell this job from others of the same rule, board and query.
    pub(crate) fn and(self, words: &str) -> Self {
        Self { title: format!("{} {words}", self.title), meaning: format!("{}\n{words}", self.meaning) }
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity::new(&self.title, &self.meaning)
    }
}

impl Question {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Table => "table",
            Self::Max => "max",
            Self::Min => "min",
        }
    }
}

impl Side {
    pub(crate) fn name(self) -> String {
        self.axes().iter().map(|&axis| ["width", "length", "height"][axis]).join(",")
    }
}

/// Returns the text that tells a goal from the other goals of the same job.
pub(super) fn goal_in_words(Goal { axes, optimum, probe, weights, is_decimal }: &Goal) -> String {
    let axes = axes.iter().map(|axis| format!("{} {} {} {}", axis.grade, axis.least, axis.most, axis.is_listed));
    let optimum = optimum.map(|optimum| format!("{} {}", optimum.grade, optimum.sign)).unwrap_or_default();
    let probe = match probe {
        Probe::Counts => String::new(),
        Probe::Bound => "bound".to_owned(),
        Probe::Residues(primes) => format!("residues {}", primes.iter().format(" ")),
        Probe::Points(points) => {
            let values = points.iter().flat_map(|point| point.values.iter().map(move |value| (point.prime, value)));
            values.map(|(prime, (grade, value))| format!("{prime} {grade} {value}")).join(",")
        }
    };
    let weights = weights.iter().map(|(grade, weight)| format!(";{grade} weighs {weight}")).join("");
    format!("{};{optimum};{probe}{weights}{}", axes.format(","), if *is_decimal { ";decimal" } else { "" })
}
