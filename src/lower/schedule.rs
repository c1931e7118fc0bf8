//! The schedule of a board's rows: a head, a body that repeats, and a tail.
//!
//! A schedule with a body serves many lengths, which differ only in how often they take the body.

use dashu_int::UBig;
use itertools::Itertools;

use crate::arith::Count;

/// A proof that a rule's rows repeat on all boards of at least `shortest` rows. Among those, lengths that are congruent
/// modulo the period share a graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Periodicity {
    pub(crate) period: usize,
    pub(crate) shortest: u64,
}

impl Periodicity {
    pub(crate) fn contains(self, length: &Count) -> bool {
        *length >= self.shortest.into()
    }
}

/// One row, taken several times in succession.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Run {
    pub(crate) row: usize,
    pub(crate) times: usize,
}

/// The order in which rows are taken. For an automaton a row's number is its kind, and for a graph it is an index into
/// the graph's rows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct RowSchedule {
    pub(crate) head: Vec<Run>,
    /// The rows of one period. It is empty if the schedule is for one length alone.
    pub(crate) body: Vec<usize>,
    pub(crate) tail: Vec<Run>,
    /// The number of the board's rows that the head and the tail cover together.
    pub(crate) fixed_rows: usize,
    /// Whether each row stands for two of the board: one near the top, and its image near the bottom.
    pub(crate) is_halved: bool,
}

impl RowSchedule {
    /// Makes the schedule of one length, which takes exactly these rows.
    pub(crate) fn fixed(rows: impl IntoIterator<Item = usize>) -> Self {
        Self::periodic(rows.into_iter().collect(), Vec::new(), Vec::new())
    }

    /// Makes a schedule with a body. Rows of the head or the tail that continue the body's cycle are given to the body,
    /// since that is built only once.
    pub(crate) fn periodic(mut head: Vec<usize>, mut body: Vec<usize>, tail: Vec<usize>) -> Self {
        let alike = head.iter().rev().zip(body.iter().rev().cycle()).take_while(|(a, b)| a == b).count();
        let mut moved = head.split_off(head.len() - alike);
        moved.extend(tail);
        let mut tail = moved.as_slice();
        if !body.is_empty() {
            let turn = alike % body.len();
            body.rotate_right(turn);
            while let Some(rest) = tail.strip_prefix(body.as_slice()) {
                tail = rest;
            }
        }
        let runs = |rows: &[usize]| rows.iter().dedup_with_count().map(|(times, &row)| Run { row, times }).collect();
        Self { head: runs(&head), tail: runs(tail), fixed_rows: head.len() + tail.len(), body, is_halved: false }
    }

    /// Returns the same schedule for half of a board. It was made from one of so many `rows`.
    pub(crate) fn of_halved_board(mut self, rows: usize) -> Self {
        // The middle row of an odd board counts only once, so it cannot be left to the body.
        if self.fixed_rows == 0 {
            (self.tail, self.fixed_rows) =
                (self.body.iter().map(|&row| Run { row, times: 1 }).collect(), self.body.len());
        }
        Self { fixed_rows: 2 * self.fixed_rows - rows % 2, is_halved: true, ..self }
    }

    /// The number of the board's rows that one period of the body covers.
    pub(crate) fn period(&self) -> usize {
        self.body.len() << usize::from(self.is_halved)
    }

    /// Returns the schedule that takes the same rows from the last to the first.
    pub(crate) fn reversed(&self) -> Self {
        let Self { mut head, mut body, mut tail, fixed_rows, is_halved } = self.clone();
        head.reverse();
        body.reverse();
        tail.reverse();
        Self { head: tail, body, tail: head, fixed_rows, is_halved }
    }

    /// How often the body is taken on a board of this length, which must be one that the schedule serves.
    pub(crate) fn repeats(&self, length: &Count) -> UBig {
        if self.body.is_empty() { UBig::ZERO } else { (&length.0 - self.fixed_rows) / self.period() }
    }

    /// Sums a quantity over the head and the tail together, and over one period of the body. Returns both, in that
    /// order.
    pub(crate) fn sums<T: std::iter::Sum>(&self, of: impl Fn(Run) -> T) -> (T, T) {
        (
            self.head.iter().chain(&self.tail).map(|&run| of(run)).sum(),
            self.body.iter().map(|&row| of(Run { row, times: 1 })).sum(),
        )
    }

    /// Sums a quantity of each row over a board that takes the body `repeats` times.
    pub(crate) fn total(&self, repeats: f64, of: impl Fn(usize) -> f64) -> f64 {
        let (ends, period) = self.sums(|run| of(run.row) * run.times as f64);
        if period == 0.0 { ends } else { ends + period * repeats }
    }
}
