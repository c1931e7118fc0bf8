//! The functions of a mask rule, and the other forms that are made from them.

use std::{fmt, sync::Arc};

use itertools::Itertools;

use super::mask::{Mask, RowFunction, RowShape, compute};
use super::rows::PictureRows;
use super::trace::Trace;
use crate::error::{Error, Result};
use crate::model::cell_rule::{CellRule, Grade, GradeTerm};
use crate::model::expr::{Expr, Node, Unary};
use crate::model::offset::{MOST_REACH, reading_key};
use crate::model::picture::{Orient, Picture};

/// A problem stated by bit operations on rows, in which each cell is empty or holds a piece.
///
/// The engine calls its functions once, on symbolic rows, and gets a [`CellRule`]. So every strategy applies, at any
/// width, and the board may be turned and wrapped. A mistake is kept, and reported when the rule is used.
///
/// Checkpoints and shards know it by those operations, unless it is [named](crate::Rule::named) or comes from a
/// [`Problem`](crate::Problem).
///
/// Above the first row stand empty rows, or the last rows if the board wraps that way. A hole is a cell that is always empty.
///
/// ```
/// use rowsweep::{Board, Counter, MaskRule, Query};
///
/// let kings = MaskRule::new(1, |above, row| (above[0] << 1 | above[0] | above[0] >> 1 | row << 1) & row);
/// assert_eq!(Counter::new(kings.into()).count(&Board::new(4, 4), &Query::new())?, 314);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct MaskRule {
    window: usize,
    clashes: Arc<RowFunction>,
    grades: Vec<(String, Arc<RowFunction>)>,
    pub(crate) elsewhere: Option<Arc<CellRule>>,
}

impl MaskRule {
    /// `clashes` is given the last `window` rows, oldest first, and the next row. It returns the mask of the cells that
    /// clash, which must be empty in every row of a configuration. The default grade counts the pieces.
    pub fn new(window: usize, clashes: impl Fn(&[Mask], Mask) -> Mask + Send + Sync + 'static) -> Self {
        Self { window, clashes: Arc::new(clashes), grades: Vec::new(), elsewhere: None }
    }

    /// Adds a grade: the bits of a mask, counted over all rows. `mask` is given the same rows as the clashes.
    /// The first grade added replaces the default.
    pub fn grade(mut self, name: &str, mask: impl Fn(&[Mask], Mask) -> Mask + Send + Sync + 'static) -> Self {
        self.grades.push((name.to_owned(), Arc::new(mask)));
        self
    }

    /// Gives the rule for boards with layers and for graphs, where masks of rows have no meaning. Without it those are
    /// refused. It must have the same grades. Checkpoints and shards of such boards need the rule to be named.
    pub fn elsewhere(self, rule: CellRule) -> Self {
        Self { elsewhere: Some(Arc::new(rule)), ..self }
    }

    pub(crate) fn window(&self) -> usize {
        self.window
    }

    /// Calls the functions on real rows, of which the last is the next one. Returns what that adds to each grade, or
    /// `None` if a cell clashes.
    pub(crate) fn on_real_rows(&self, rows: &[u64], shape: RowShape) -> Option<Vec<u32>> {
        let grades = self.grades.iter().map(|(_, mask)| compute(&**mask, rows, shape));
        let default = rows.last().copied().filter(|_| self.grades.is_empty());
        (compute(&*self.clashes, rows, shape) == 0).then(|| grades.chain(default).map(u64::count_ones).collect())
    }

    /// Adds the clashes and the grades to a rule of two values. Returns the rule row by row, if it only forbids
    /// pictures and counts pieces. It adds a line to `text` for each function.
    fn state_in(&self, cells: &mut CellRule, text: &mut String) -> Result<Option<PictureRows>> {
        const CLASHES: &str = "the function of the clashes";
        let window = u32::try_from(self.window).ok().filter(|&window| window <= MOST_REACH.unsigned_abs());
        let window = window.ok_or_else(|| {
            Error::too_large(format!("a window of masks may have at most {MOST_REACH} rows: use fewer"))
        })?;
        let clashes = Trace::of(&*self.clashes, window).map_err(|error| error.within(CLASHES))?;
        *text += &clashes.text();
        let pictures = clashes.pictures().map(in_orientations);
        if pictures.is_none() {
            let clash = clashes.expression().map_err(|error| error.within(CLASHES))?;
            cells.required.push(Expr::built(Node::Unary(Unary::Not, clash.into()), CLASHES));
        }
        let mut counts_pieces = true;
        for (name, mask) in &self.grades {
            let subject = format!("grade `{name}`");
            let within = |error: Error| error.within(&subject);
            let mask = Trace::of(&**mask, window).map_err(within)?;
            *text += &format!("\n{} {name} {}", name.len(), mask.text());
            cells.add_grade(name, Expr::built(mask.expression().map_err(within)?, &subject))?;
            counts_pieces &= mask.is_next_row();
        }
        // A hole and an empty cell are alike to pictures of pieces, and the hole makes for fewer states.
        cells.fills_holes = pictures.is_none() || !counts_pieces;
        let has_rows = !cells.fills_holes && self.grades.len() <= 1;
        cells.forbidden = pictures.unwrap_or_default();
        Ok(has_rows.then(|| PictureRows::new(self.window, &cells.forbidden)))
    }
}

/// Orders pictures as `forbid` does when it is given the first of each in all orientations. The order decides how the
/// states are numbered, so a rule has the same checkpoints however its masks are written.
fn in_orientations(mut pictures: Vec<Picture>) -> Vec<Picture> {
    pictures.sort_by_cached_key(|picture| picture.offsets().map(reading_key).collect_vec());
    let all = pictures.iter().flat_map(|picture| picture.orientations(Orient::All));
    all.filter(|picture| pictures.contains(picture)).unique().collect()
}

/// A mask rule, with the forms that the engine sweeps.
pub(crate) struct TracedMasks {
    pub(crate) stated: MaskRule,
    pub(crate) cells: Arc<CellRule>,
    pub(crate) rows: Option<PictureRows>,
    /// All that the functions did, as a text that tells this rule from others.
    pub(crate) text: String,
}

impl TracedMasks {
    pub(crate) fn new(stated: MaskRule) -> Self {
        let (mut rows, mut text) = (None, String::new());
        let mut cells = CellRule::new(2).try_to(|cells| stated.state_in(cells, &mut text).map(|found| rows = found));
        if cells.mistake.is_some() {
            // A question about any grade must get as far as the mistake.
            let blank = |name: &String| Grade {
                name: name.clone(),
                term: GradeTerm::EachCell(Expr::built(Node::Int(0), name)),
            };
            cells.named_grades = stated.grades.iter().map(|(name, _)| blank(name)).collect();
        }
        Self { stated, cells: Arc::new(cells), rows, text }
    }
}

impl fmt::Debug for MaskRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MaskRule").field("window", &self.window).finish_non_exhaustive()
    }
}
