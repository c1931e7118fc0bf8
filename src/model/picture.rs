//! A picture is a few cells with a value each: a forbidden pattern, or the shape of a tile. This module reads pictures
//! from text, and lists their orientations.

use itertools::Itertools;

use super::source::{Mistake, span_of};

/// A displacement: columns to the right, and rows down.
pub(crate) type Offset = (i32, i32);

/// The furthest that a picture, a tile or an expression may reach, in cells along either axis.
pub(crate) const MOST_REACH: i32 = 64;

/// The orientations in which a picture or a tile applies. Those that coincide count once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Orient {
    /// As drawn.
    #[default]
    Fixed,
    /// The four quarter turns.
    Rotations,
    /// The quarter turns and their reflections.
    All,
}

/// Cells with a value each, in reading order, moved to touch the top and the left. Never empty.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Picture(pub(crate) Vec<(Offset, u32)>);

impl Picture {
    /// Reads digits below `values` and `.`, with `/` or a line break before each further row.
    pub(crate) fn of_digits(text: &str, values: u32) -> Result<Self, Mistake> {
        let picture = Self::parse(text, "picture", "digit", |mark| mark.to_digit(10))?;
        let is_too_large = |mark: char| mark.to_digit(10).is_some_and(|value| value >= values);
        let Some(digit) = text.matches(is_too_large).next() else { return Ok(picture) };
        let complaint = format!("the picture shows the value {digit}, but cells take only {values} values, from 0");
        Err(Mistake::new(span_of(digit, text), format!("{complaint}: raise `values`")))
    }

    /// Reads a shape of `#` and `.`, with rows as for [`Self::of_digits`]. Each of its cells gets the value 0.
    pub(crate) fn of_shape(text: &str) -> Result<Self, Mistake> {
        Self::parse(text, "shape", "`#`", |mark| (mark == '#').then_some(0))
    }

    /// Reads rows of marks. `value` gives the value of a mark that is allowed. In errors, `kind` names the picture and
    /// `marks` names those marks.
    fn parse(text: &str, kind: &str, marks: &str, value: impl Fn(char) -> Option<u32>) -> Result<Self, Mistake> {
        let whole = span_of(text.trim(), text);
        let rows: Vec<&str> = text.trim().split(['/', '\n']).map(str::trim).collect();
        let width = rows[0].chars().count();
        let (length, most) = (rows.len(), MOST_REACH as usize + 1);
        if length.max(width) > most {
            let complaint = format!("the {kind} is {width}x{length}, and the limit is {most} cells a side");
            return Err(Mistake::too_large(whole, format!("{complaint}: draw a smaller one")));
        }
        let mut cells = Vec::new();
        for (y, row) in (0..).zip(&rows) {
            let span = span_of(row, text);
            for (x, (at, mark)) in (0..).zip(row.char_indices()).filter(|&(_, (_, mark))| mark != '.') {
                let complaint =
                    || format!("{mark:?} has no meaning in a {kind}: use a {marks}, `.`, or `/` between rows");
                let span = span.start + at..span.start + at + mark.len_utf8();
                cells.push(((x, y), value(mark).ok_or_else(|| Mistake::new(span, complaint()))?));
            }
            if row.chars().count() != width {
                let complaint = format!("row {} of the {kind} is not as long as the first", y + 1);
                return Err(Mistake::new(span, format!("{complaint}: fill the shorter with `.`")));
            }
        }
        if cells.is_empty() {
            return Err(Mistake::new(whole, format!("the {kind} has no {marks}: give it one at least")));
        }
        Ok(Self::new(cells))
    }

    /// Moves some cells to touch the top and the left, and sorts them, so that equal pictures compare equal.
    pub(super) fn new(mut cells: Vec<(Offset, u32)>) -> Self {
        let (left, top) =
            cells.iter().fold((i32::MAX, i32::MAX), |(left, top), &((x, y), _)| (left.min(x), top.min(y)));
        for ((x, y), _) in &mut cells {
            (*x, *y) = (*x - left, *y - top);
        }
        cells.sort_unstable_by_key(|&((x, y), _)| (y, x));
        Self(cells)
    }

    /// Returns the distinct orientations: the picture as drawn and its clockwise quarter turns, then its mirror image
    /// and that one's turns. Users see this order, as the numbers of a tile's orientations.
    pub(crate) fn orientations(&self, orient: Orient) -> Vec<Self> {
        let mapped = |picture: &Self, map: fn(Offset) -> Offset| {
            Self::new(picture.0.iter().map(|&(at, value)| (map(at), value)).collect())
        };
        let turns = |first: Self| {
            std::iter::successors(Some(first), move |picture| Some(mapped(picture, |(x, y)| (-y, x)))).take(4)
        };
        let wanted = match orient {
            Orient::Fixed => 1,
            Orient::Rotations => 4,
            Orient::All => 8,
        };
        turns(self.clone()).chain(turns(mapped(self, |(x, y)| (-x, y)))).take(wanted).unique().collect()
    }

    pub(crate) fn offsets(&self) -> impl Iterator<Item = Offset> + Clone + '_ {
        self.0.iter().map(|&(offset, _)| offset)
    }
}
