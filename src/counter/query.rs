//! What is asked, and the shapes of the answers.

use crate::arith::Count;

/// The conditions of a question: fixed grades, a modulus, a strategy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Query {
    /// `None` names the first grade.
    pub(crate) fixed: Vec<(Option<String>, i64)>,
    pub(crate) by: Vec<String>,
    pub(crate) up_to: Option<i64>,
    pub(crate) modulus: Option<u64>,
    pub(crate) strategy: Option<String>,
}

impl Query {
    /// Every configuration, counted exactly, by the strategy that the planner picks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps only the configurations whose first grade is `value`.
    pub fn grade(mut self, value: i64) -> Self {
        self.fixed.push((None, value));
        self
    }

    /// Keeps only the configurations whose grade of this name is `value`.
    pub fn named_grade(mut self, name: &str, value: i64) -> Self {
        self.fixed.push((Some(name.to_owned()), value));
        self
    }

    /// Adds a grade for a table to list, or names the one that a maximum or minimum is of.
    /// The default is the first grade that is not fixed.
    pub fn by(mut self, name: &str) -> Self {
        self.by.push(name.to_owned());
        self
    }

    /// Stops a table at this value of its first grade.
    pub fn up_to(self, value: i64) -> Self {
        Self { up_to: Some(value), ..self }
    }

    /// Reduces the counts by a modulus from 1 to 2^63 - 1, prime or not.
    pub fn modulo(self, modulus: u64) -> Self {
        Self { modulus: Some(modulus), ..self }
    }

    /// Insists on a strategy. `auto` leaves the choice to the planner.
    pub fn strategy(self, name: &str) -> Self {
        Self { strategy: (name != "auto").then(|| name.to_owned()), ..self }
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

/// The answer to a [`Question`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The names of the grades that each entry gives; none for a count.
    pub grades: Vec<String>,
    /// One for a count. For a table, those whose count is not 0, by ascending grades.
    /// For a maximum or minimum, one, or none if there is no configuration.
    pub entries: Vec<Entry>,
    /// The strategy that computed it.
    pub strategy: String,
}

/// The number of configurations with some values of the grades.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The values of [`Answer::grades`].
    pub grades: Vec<i64>,
    /// How many configurations have them.
    pub count: Count,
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
}
