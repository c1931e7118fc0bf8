//! This module has the types of questions and of their answers, and turns a question into the goal of a sweep.

use std::{ops::RangeInclusive, sync::Arc};

use dashu_ratio::RBig;
use itertools::Itertools;

use crate::arith::{Count, Number, Power, Weight, no_inverse};
use crate::error::{Error, Result, unknown};
use crate::model::offset::{X, Y, Z};
use crate::model::{Entry, Rule, Symmetry};
use crate::sweep::{Axis, Goal, Optimum};
use crate::topology::Direction;

/// The conditions of a question: fixed grades, weights, a modulus, a strategy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Query {
    /// The fixed grades, each with the values that it may take. The name `None` stands for the first grade.
    pub(crate) fixed: Vec<(Option<String>, RangeInclusive<i64>)>,
    pub(crate) by: Vec<String>,
    pub(crate) up_to: Option<i64>,
    pub(crate) modulus: Option<u64>,
    pub(crate) strategy: Option<String>,
    /// The best grade that samples, listings and marginals keep to: `Max` or `Min`.
    pub(crate) at: Option<Question>,
    pub(crate) up_to_symmetry: Option<Symmetry>,
    pub(crate) weights: Vec<(String, Weight)>,
}

impl Query {
    /// Every configuration, counted exactly, by the strategy that the planner picks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps only the configurations whose first grade is `value`.
    #[doc(alias = "k")]
    pub fn grade(self, value: i64) -> Self {
        self.grade_in(value..=value)
    }

    /// Keeps only the configurations whose grade of this name is `value`.
    pub fn named_grade(self, name: &str, value: i64) -> Self {
        self.named_grade_in(name, value..=value)
    }

    /// Keeps only the configurations whose first grade lies in a range.
    pub fn grade_in(mut self, values: RangeInclusive<i64>) -> Self {
        self.fixed.push((None, values));
        self
    }

    /// Keeps only the configurations whose grade of this name lies in a range.
    pub fn named_grade_in(mut self, name: &str, values: RangeInclusive<i64>) -> Self {
        self.fixed.push((Some(name.to_owned()), values));
        self
    }

    /// Adds a grade for a table to list, or names the one that a maximum or minimum is of.
    /// The default is the first grade that is neither fixed nor weighted, or else the first that is not fixed.
    pub fn by(mut self, name: &str) -> Self {
        self.by.push(name.to_owned());
        self
    }

    /// For samples, listings and marginals: keeps only the configurations of the greatest grade that occurs. [`by`](Self::by) may name it.
    pub fn at_max(self) -> Self {
        Self { at: Some(Question::Max), ..self }
    }

    /// As [`at_max`](Self::at_max), for the least grade.
    pub fn at_min(self) -> Self {
        Self { at: Some(Question::Min), ..self }
    }

    /// Stops a table at this value of its first grade.
    pub fn up_to(self, value: i64) -> Self {
        Self { up_to: Some(value), ..self }
    }

    /// For counts, tables, optima and sequences: counts as one the configurations that a group takes to each other.
    ///
    /// The question fails with [`BadInput`](crate::ErrorKind::BadInput) unless the group keeps the board, the rule and the
    /// grades that are asked about.
    #[doc(alias = "burnside")]
    pub fn up_to_symmetry(self, symmetry: Symmetry) -> Self {
        Self { up_to_symmetry: Some(symmetry), ..self }
    }

    /// Has each configuration count as `weight` to the power of the grade of this name.
    ///
    /// The results need not be natural numbers then, so they come from [`Counter::weighted_count`](crate::Counter::weighted_count)
    /// and the other methods of that name, and from [`formula`](crate::Counter::formula) and [`spectrum`](crate::Counter::spectrum).
    #[doc(alias("fugacity", "partition function"))]
    pub fn weight(mut self, name: &str, weight: impl Into<Weight>) -> Self {
        self.weights.push((name.to_owned(), weight.into()));
        self
    }

    /// Whether the results are to be rounded.
    pub(crate) fn is_decimal(&self) -> bool {
        self.weights.iter().any(|(_, weight)| weight.is_decimal)
    }

    /// Refuses weights, for a method whose results are natural numbers. `instead` is the method that takes them.
    pub(super) fn expect_no_weights(&self, instead: &str) -> Result<()> {
        let complaint =
            || Error::bad_input(format!("a query with weights need not give natural numbers: use `{instead}`"));
        if self.weights.is_empty() { Ok(()) } else { Err(complaint()) }
    }

    pub(super) fn expect_weights_to_suit(&self, question: Question) -> Result<()> {
        let is_optimum = matches!(question, Question::Max | Question::Min);
        let complaint = "a maximum or minimum takes no weights: drop --weight, or ask for a `table`";
        if is_optimum && !self.weights.is_empty() { Err(Error::bad_input(complaint)) } else { Ok(()) }
    }

    /// Refuses negative weights, for something in which terms must not cancel.
    pub(super) fn expect_no_negative_weight(&self, what: &str) -> Result<()> {
        let Some((name, _)) = self.weights.iter().find(|(_, weight)| *weight.value < RBig::ZERO) else { return Ok(()) };
        Err(Error::bad_input(format!(
            "the weight of `{name}` is negative, so terms could cancel, which {what} cannot allow: give 0 or more"
        )))
    }

    /// Returns each weight with the number of its grade, in ascending order of those.
    pub(super) fn numbered_weights(&self, rule: &Rule) -> Result<Vec<(usize, Arc<RBig>)>> {
        if let Some(name) = self.weights.iter().map(|(name, _)| name).duplicates().next() {
            return Err(Error::bad_input(format!("the grade `{name}` has two weights: keep one")));
        }
        let numbered =
            self.weights.iter().map(|(name, weight)| Ok((grade_number(rule, Some(name))?, weight.value.clone())));
        Ok(numbered.collect::<Result<Vec<_>>>()?.into_iter().sorted_by_key(|weight| weight.0).collect())
    }

    /// Refuses weights that have no residue modulo the query's modulus.
    fn expect_residues(&self) -> Result<()> {
        let Some(modulus) = self.modulus else { return Ok(()) };
        if self.is_decimal() {
            return Err(Error::bad_input(
                "a decimal weight is rounded, and so has no residue: write it as a fraction, or drop --mod",
            ));
        }
        let has_residue =
            |weight: &Weight| Power { base: weight.value.clone(), exponent: 1.into() }.residue(modulus).is_some();
        let Some((name, _)) = self.weights.iter().find(|(_, weight)| !has_residue(weight)) else { return Ok(()) };
        Err(no_inverse(modulus).within(format_args!("the grade `{name}`")))
    }

    /// Refuses classes of configurations, for a question that is about single ones.
    pub(super) fn expect_no_classes(&self) -> Result<()> {
        let complaint = "only `count`, `table`, `max`, `min` and `sequence` count classes: drop --up-to-symmetry";
        if self.up_to_symmetry.is_some() { Err(Error::bad_input(complaint)) } else { Ok(()) }
    }

    /// Reduces the counts by a modulus from 1 to 2^63 - 1, prime or not.
    #[doc(alias = "mod")]
    pub fn modulo(self, modulus: u64) -> Self {
        Self { modulus: Some(modulus), ..self }
    }

    /// Insists on a strategy. `auto` leaves the choice to the planner.
    pub fn strategy(self, name: &str) -> Self {
        Self { strategy: (name != "auto").then(|| name.to_owned()), ..self }
    }

    /// Checks the query against the question and the rule. Returns the goal of the sweep, and the names of the grades
    /// that the answer gives.
    pub(crate) fn goal(&self, question: Question, rule: &Rule) -> Result<(Goal, Vec<String>)> {
        if let Some(modulus @ (0 | 0x8000_0000_0000_0000..)) = self.modulus {
            return Err(Error::bad_input(format!(
                "the modulus {modulus} is out of range: give --mod a number from 1 to 2^63-1"
            )));
        }
        let names = rule.grades();
        let (number, weights) = (|name| grade_number(rule, name), self.numbered_weights(rule)?);
        self.expect_residues()?;
        let fixed = self.fixed.iter().map(|(name, values)| number(name.as_ref()).map(|grade| (grade, values)));
        let fixed: Vec<_> = fixed.try_collect()?;
        let mut shown: Vec<_> = self.by.iter().map(|name| number(Some(name))).try_collect()?;
        let complaint = match question {
            _ if self.at.is_some() => {
                Some("only samples, listings and marginals are taken at a best grade: ask for `max` or `min`")
            }
            Question::Count if !shown.is_empty() => Some("a count lists no grades: ask for a `table`, or drop --by"),
            Question::Max | Question::Min if shown.len() > 1 => {
                Some("a maximum or minimum is of one grade: give --by one name")
            }
            Question::Count | Question::Max | Question::Min if self.up_to.is_some() => {
                Some("only a `table` can stop at a grade: drop --up-to")
            }
            _ if !shown.iter().all_unique() => Some("a grade is listed twice: give --by each name once"),
            _ => None,
        };
        complaint.map_or(Ok(()), |complaint| Err(Error::bad_input(complaint)))?;
        if shown.is_empty() && question != Question::Count {
            let unfixed = (0..names.len()).filter(|grade| fixed.iter().all(|(other, _)| other != grade));
            let unfixed = unfixed.min_by_key(|grade| weights.iter().any(|(other, _)| other == grade));
            shown.push(unfixed.map_or_else(|| number(None), Ok)?);
        }

        // The weight 0 keeps only the configurations of grade 0. Terms of both signs could cancel, so those are not rounded.
        let (zeros, weights): (Vec<_>, Vec<_>) = weights.into_iter().partition(|(_, weight)| weight.is_zero());
        let fixed = fixed.into_iter().chain(zeros.into_iter().map(|(grade, _)| (grade, &(0..=0))));
        let is_decimal = self.is_decimal() && weights.iter().all(|(_, weight)| **weight > RBig::ZERO);
        let mut goal = Goal { weights, is_decimal, ..Goal::default() };
        let open = |grade, is_listed| Axis { grade, least: i64::MIN, most: i64::MAX, is_listed };
        match question {
            Question::Count => {}
            Question::Table => {
                goal.axes = shown.iter().map(|&grade| open(grade, true)).collect();
                goal.axes[0].most = self.up_to.unwrap_or(i64::MAX);
            }
            Question::Max => goal.optimum = Some(Optimum { grade: shown[0], sign: 1 }),
            Question::Min => goal.optimum = Some(Optimum { grade: shown[0], sign: -1 }),
        }
        for (grade, values) in fixed {
            let at = goal.axes.iter().position(|axis| axis.grade == grade).unwrap_or_else(|| {
                goal.axes.push(open(grade, false));
                goal.axes.len() - 1
            });
            let axis = &mut goal.axes[at];
            (axis.least, axis.most) = (axis.least.max(*values.start()), axis.most.min(*values.end()));
        }
        Ok((goal, shown.into_iter().map(|grade| names[grade].clone()).collect()))
    }
}

/// Returns the number of a rule's grade. The name `None` stands for the first.
fn grade_number(rule: &Rule, name: Option<&String>) -> Result<usize> {
    let names = rule.grades();
    match name {
        _ if names.is_empty() => {
            Err(Error::bad_input("this problem has no grade: ask for `count` or `sequence`, without -k or --weight"))
        }
        Some(name) => {
            let found = names.iter().position(|known| known == name);
            found.ok_or_else(|| unknown("grade", name, names.iter().map(String::as_str)))
        }
        None => Ok(0),
    }
}

/// The kinds of question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Question {
    /// The number of configurations.
    Count,
    /// The number for each value of some grades.
    Table,
    /// The greatest grade that occurs, and how often.
    Max,
    /// The least grade that occurs, and how often.
    Min,
}

/// The answer to a [`Question`]. An `Answer<Number>` has total weights in place of counts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer<N = Count> {
    /// The names of the grades that each entry gives; none for a count.
    pub grades: Vec<String>,
    /// A count has one entry. A table has those whose count is not 0, by ascending grades. A maximum or minimum has
    /// one, or none if there is no configuration.
    pub entries: Vec<Entry<N>>,
    /// The strategy that computed it.
    pub strategy: String,
    /// The group, if the answer is [up to symmetry](Query::up_to_symmetry) and was not merged from shards.
    pub symmetry: Option<SymmetryGroup<N>>,
}

impl Answer<Number> {
    /// Returns an answer whose numbers are known to be natural.
    pub(crate) fn into_counted(self) -> Answer {
        let counted = |entries: Vec<Entry<Number>>| entries.into_iter().map(Entry::into_counted).collect();
        let class = |SymmetryClass { motion, cycles, size, fixed }| SymmetryClass {
            motion,
            cycles,
            size,
            fixed: counted(fixed),
        };
        let symmetry = self.symmetry.map(|SymmetryGroup { order, classes }| SymmetryGroup {
            order,
            classes: classes.into_iter().map(class).collect(),
        });
        Answer { grades: self.grades, entries: counted(self.entries), strategy: self.strategy, symmetry }
    }
}

/// The group that an [`Answer`] counts classes under.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymmetryGroup<N = Count> {
    /// The number of its members. Two motions count apart even if the board is too thin to tell them apart.
    pub order: Count,
    /// Its members, in classes that each fix equally many configurations. The identity is first.
    pub classes: Vec<SymmetryClass<N>>,
}

/// Members of a [`SymmetryGroup`] that are conjugate, or powers of each other, and rename the values alike.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymmetryClass<N = Count> {
    /// The motion of one of them, such as `identity`, `mirror-x` or `half-turn and shift by (1, 0)`.
    pub motion: String,
    /// If values are renamed, the lengths of the cycles that divide the motion's order. A fixed configuration uses no others.
    pub cycles: Option<Vec<u32>>,
    /// The number of members.
    pub size: Count,
    /// The configurations that each member leaves as they are, as in [`Answer::entries`]. For a maximum or minimum they
    /// are those of the answer's grade.
    pub fixed: Vec<Entry<N>>,
}

/// The side of a board that a sequence varies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// The number of columns.
    Width,
    /// The number of rows.
    Length,
    /// Both together.
    Both,
    /// The number of layers.
    Height,
    /// The columns and the layers together.
    WidthAndHeight,
    /// The rows and the layers together.
    LengthAndHeight,
    /// All three together.
    All,
}

impl Side {
    pub(crate) const EACH: [Self; 7] =
        [Self::Width, Self::Length, Self::Both, Self::Height, Self::WidthAndHeight, Self::LengthAndHeight, Self::All];

    /// The sides that are along one axis each, by its number.
    pub(crate) const EACH_ALONE: [Self; 3] = [Self::Width, Self::Length, Self::Height];

    pub(crate) fn axes(self) -> &'static [usize] {
        match self {
            Self::Width => &[X],
            Self::Length => &[Y],
            Self::Both => &[X, Y],
            Self::Height => &[Z],
            Self::WidthAndHeight => &[X, Z],
            Self::LengthAndHeight => &[Y, Z],
            Self::All => &[X, Y, Z],
        }
    }

    /// Returns the direction in which this side is the length, unless it is several.
    pub(crate) fn direction(self) -> Option<Direction> {
        match self {
            Self::Width => Some(Direction::ACROSS),
            Self::Length => Some(Direction::DOWN),
            Self::Height => Some(Direction::THROUGH),
            _ => None,
        }
    }
}
