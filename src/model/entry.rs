//! An entry is one line of an answer: some values of the grades, and how many configurations have them.

use crate::arith::{Count, Number};

/// The number of configurations with some values of the grades. An `Entry<Number>` has their total weight instead.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Entry<N = Count> {
    /// The values of [`Answer::grades`](crate::Answer::grades).
    pub grades: Vec<i64>,
    /// How many configurations have them.
    pub count: N,
}

impl Entry {
    /// An entry with these values.
    pub fn new(grades: Vec<i64>, count: Count) -> Self {
        Self { grades, count }
    }
}

impl Entry<Number> {
    /// Returns an entry whose number is known to be natural.
    pub(crate) fn into_counted(self) -> Entry {
        Entry { grades: self.grades, count: self.count.into_count() }
    }
}
