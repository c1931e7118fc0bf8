//! Gives labels their scores as a sweep goes, from the coefficients of the cells that it has come to.

use itertools::Itertools;

use super::Operator;
use crate::{
    error::Result,
    lower::{Coefficients, Labels},
};

/// An operator whose labels may pay features. Its runners take [`Runner::rescore`](super::Runner::rescore).
pub(crate) trait Template: Operator {
    fn labels(&self) -> &Labels;

    /// The labels on the edges of a row, in any order and any number of times.
    fn labels_in(&self, row: usize) -> impl Iterator<Item = u32>;

    /// The cells that a row takes.
    fn cells(&self, row: usize) -> usize;
}

/// The labels of one row that pay features.
#[derive(Default)]
struct Bill {
    /// Each with the end of its items.
    labels: Vec<(u32, u32)>,
    /// A coefficient's place in the window, and its multiple in the score.
    items: Vec<(usize, i64)>,
}

pub(super) struct Binding<'a> {
    coefficients: &'a Coefficients,
    bills: Vec<Bill>,
    /// The window of coefficients has so many rows above the board's row in hand, and so many in all.
    above: usize,
    window: usize,
}

impl<'a> Binding<'a> {
    /// A score is `sign` times the grade.
    pub(super) fn new(template: &impl Template, coefficients: &'a Coefficients, sign: i64) -> Self {
        let (labels, columns) = (template.labels(), coefficients.columns as isize);
        let rows = labels.values().iter().flat_map(|label| &label.payments);
        let rows = rows.map(|payment| (payment.cell as isize).div_euclid(columns));
        let (top, bottom) = rows.fold((0, 0), |(top, bottom), row| (row.min(top), row.max(bottom)));
        let bill = |row| {
            let mut bill = Bill::default();
            for label in template.labels_in(row).unique().filter(|&label| !labels[label].payments.is_empty()) {
                bill.items.extend(labels[label].payments.iter().map(|payment| {
                    let cell = (payment.cell as isize - top * columns) as usize;
                    (cell * coefficients.features() + payment.feature as usize, payment.amount.wrapping_mul(sign))
                }));
                bill.labels.push((label, bill.items.len() as u32));
            }
            bill
        };
        let bills = (0..template.grading().rows.len()).map(bill).collect();
        Self { coefficients, bills, above: top.unsigned_abs(), window: bottom.abs_diff(top) + 1 }
    }
}

/// A [`Binding`] on its way down the board.
pub(super) struct Binder<'a> {
    binding: &'a Binding<'a>,
    /// The windows of these rows of the board, overlapping.
    block: Vec<i64>,
    rows: std::ops::Range<usize>,
    scores: Vec<(u32, i64)>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(binding: &'a Binding<'a>) -> Self {
        Self { binding, block: Vec::new(), rows: 0..0, scores: Vec::new() }
    }

    /// The labels of one of the operator's rows, with their scores when it is taken after so many cells.
    ///
    /// Sums wrap. That is harmless: the score of every path is proved to fit, and a label on no path only ever meets zeros.
    pub(super) fn scores(&mut self, row: usize, cells: usize) -> Result<&[(u32, i64)]> {
        let Binding { coefficients, bills, above, window } = self.binding;
        let board_row = cells / coefficients.columns;
        if !self.rows.contains(&board_row) {
            self.rows = board_row..board_row + coefficients.block_rows().max(*window);
            let first = board_row as isize - *above as isize;
            coefficients.fill(first..first + (self.rows.len() + window - 1) as isize, &mut self.block)?;
        }
        let window = &self.block[(board_row - self.rows.start) * coefficients.columns * coefficients.features()..];
        let (Bill { labels, items }, mut start) = (&bills[row], 0);
        self.scores.clear();
        self.scores.extend(labels.iter().map(|&(label, end)| {
            let items = items[std::mem::replace(&mut start, end as usize)..end as usize].iter();
            (label, items.fold(0i64, |score, &(at, multiple)| score.wrapping_add(window[at].wrapping_mul(multiple))))
        }));
        Ok(&self.scores)
    }
}
