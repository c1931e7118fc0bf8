//! Gives labels their scores as a sweep goes, from the coefficients of the cells that it has come to.
//!
//! One graph then serves every row of a board with data, however the data differ from row to row. With a decimal weight,
//! a label multiplies by that to the power of its score.

use std::ops::Range;

use itertools::Itertools;

use super::operator::Operator;
use super::powers::PowerTable;
use super::weighting::Weighting;
use crate::arith::{Real, magnitude_of};
use crate::error::Result;
use crate::kernel::LabelScores;
use crate::lower::{CellCoefficients, Labels};

/// An operator whose runners take new scores for their labels with each row.
pub(crate) trait Rescorable: Operator {
    fn labels(&self) -> &Labels;

    /// Returns the labels of a row that may need scores, in the order in which its runner wants those.
    fn labels_in(&self, row: usize) -> Vec<u32>;

    /// Returns the number of cells that a row takes.
    fn cells(&self, row: usize) -> usize;
}

/// The scores of one row's labels, as linear forms in the coefficients.
struct RowForms {
    labels: Vec<u32>,
    terms: Vec<ScoreTerm>,
    cells: usize,
}

/// A multiple of one coefficient, in the score of one label.
struct ScoreTerm {
    /// The index of the label among those of its row.
    label: u32,
    /// The offset of the coefficient in the window.
    coefficient: u32,
    multiple: i64,
}

/// What all passes share. The window is the rows of coefficients that the labels of one row of the board can read.
pub(super) struct Binding<'a> {
    coefficients: &'a CellCoefficients,
    rows: Vec<RowForms>,
    /// The rows of the window that lie above the row in hand.
    above: usize,
    /// All rows of the window.
    window: usize,
    weight: Option<LateWeight>,
}

/// The decimal weight of the grade that is bound late.
struct LateWeight {
    powers: PowerTable,
    /// What each label multiplies by apart from that.
    factors: Vec<Real>,
    /// For each row, the offsets of the coefficients that it reads.
    read: Vec<Vec<u32>>,
}

impl<'a> Binding<'a> {
    /// A score is `sign` times the grade.
    pub(super) fn new(operator: &dyn Rescorable, coefficients: &'a CellCoefficients, sign: i64) -> Self {
        let (labels, columns, features) =
            (operator.labels(), coefficients.columns as isize, coefficients.features() as u32);
        let rows = labels.values().iter().flat_map(|label| &label.payments);
        let rows = rows.map(|payment| (payment.cell as isize).div_euclid(columns));
        let (top, bottom) = rows.fold((0, 0), |(top, bottom), row| (row.min(top), row.max(bottom)));
        let forms = |row| {
            let mut forms = RowForms { labels: operator.labels_in(row), terms: Vec::new(), cells: operator.cells(row) };
            for (index, &label) in (0..).zip(&forms.labels) {
                forms.terms.extend(labels[label].payments.iter().map(|payment| ScoreTerm {
                    label: index,
                    coefficient: (payment.cell as isize - top * columns) as u32 * features + payment.feature,
                    multiple: payment.amount.wrapping_mul(sign),
                }));
            }
            forms
        };
        let rows = (0..operator.grading().rows.len()).map(forms).collect();
        Self { coefficients, rows, above: top.unsigned_abs(), window: bottom.abs_diff(top) + 1, weight: None }
    }

    /// Has the scores raise a weight. The other weights are those of `weighting`.
    pub(super) fn weighted(self, powers: PowerTable, labels: &Labels, weighting: &Weighting) -> Self {
        let factors =
            labels.values().iter().map(|label| magnitude_of(&label.weight, &weighting.of_label(&label.grades)));
        let read = self.rows.iter().map(|row| row.terms.iter().map(|term| term.coefficient).unique().collect());
        Self { weight: Some(LateWeight { powers, factors: factors.collect(), read: read.collect() }), ..self }
    }
}

/// A [`Binding`] on its way down the board, in one pass.
pub(super) struct Binder<'a> {
    binding: &'a Binding<'a>,
    /// The cells of the rows that have been bound.
    cells: usize,
    /// The rows of the board whose windows are loaded.
    loaded_rows: Range<usize>,
    loaded: Vec<i64>,
    scores: Vec<i64>,
    factors: Vec<Real>,
    /// A lower bound on the binary logarithm of what the late weight gives any part of a path through the row.
    pub(super) least_twos: f64,
}

impl<'a> Binder<'a> {
    /// Starts after the rows that a resumed pass has already taken.
    pub(super) fn after(binding: &'a Binding<'a>, taken: &mut dyn Iterator<Item = usize>) -> Self {
        let cells = taken.map(|row| binding.rows[row].cells).sum();
        Self {
            binding,
            cells,
            loaded_rows: 0..0,
            loaded: Vec::new(),
            scores: Vec::new(),
            factors: Vec::new(),
            least_twos: 0.0,
        }
    }

    pub(super) fn cells(&self) -> usize {
        self.cells
    }

    /// Computes the scores for the next row of the operator.
    ///
    /// Sums wrap. That is harmless: the score of every path is proved to fit, and a label on no path only ever meets zeros.
    pub(super) fn bind(&mut self, row: usize) -> Result<()> {
        let Binding { coefficients, rows, above, window, weight } = self.binding;
        let board_row = self.cells / coefficients.columns;
        if !self.loaded_rows.contains(&board_row) {
            self.loaded_rows = board_row..board_row + coefficients.block_rows().max(*window);
            let first = board_row as isize - *above as isize;
            coefficients.fill(first..first + (self.loaded_rows.len() + window - 1) as isize, &mut self.loaded)?;
        }
        let window =
            &self.loaded[(board_row - self.loaded_rows.start) * coefficients.columns * coefficients.features()..];
        self.scores.clear();
        self.scores.resize(rows[row].labels.len(), 0);
        for &ScoreTerm { label, coefficient, multiple } in &rows[row].terms {
            let score = &mut self.scores[label as usize];
            *score = score.wrapping_add(window[coefficient as usize].wrapping_mul(multiple));
        }
        if let Some(LateWeight { powers, factors, read }) = weight {
            let factor = |(&label, &score): (&u32, &i64)| powers.times_power(factors[label as usize], score);
            self.factors.clear();
            self.factors.extend(rows[row].labels.iter().zip(&self.scores).map(factor));
            let span = |&offset: &u32| {
                window[offset as usize].unsigned_abs() as f64
                    * coefficients.spans[offset as usize % coefficients.features()]
            };
            self.least_twos = -powers.twos * read[row].iter().map(span).sum::<f64>();
        }
        self.cells += rows[row].cells;
        Ok(())
    }

    /// Returns the scores of the row that was bound last.
    pub(super) fn scores(&self, row: usize) -> LabelScores<'_> {
        LabelScores { labels: &self.binding.rows[row].labels, scores: &self.scores, factors: &self.factors }
    }
}
