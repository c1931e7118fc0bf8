//! A picture is a few cells with a value each: a forbidden pattern, or the shape of a tile. This module reads pictures
//! from text, and lists their orientations.

use itertools::Itertools;

use super::offset::{MOST_REACH, Offset, minus, reading_key, upside_down};
use super::source::{Mistake, span_of};

/// The orientations in which a picture or a tile applies. Those that coincide count once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Orient {
    /// As drawn.
    #[default]
    Fixed,
    /// The four quarter turns, or in space the 24 turns.
    Rotations,
    /// The turns and their reflections.
    All,
}

/// Cells with a value each, in reading order, moved to touch the top, the left and the first layer. Never empty.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Picture(pub(crate) Vec<(Offset, u32)>);

impl Picture {
    /// Reads digits below `values` and `.`, with `/` or a line break before each further row, and `|` before each further
    /// layer.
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
    pub(super) fn parse(
        text: &str,
        kind: &str,
        marks: &str,
        value: impl Fn(char) -> Option<u32>,
    ) -> Result<Self, Mistake> {
        let whole = span_of(text.trim(), text);
        let layers: Vec<Vec<&str>> =
            text.split('|').map(|layer| layer.trim().split(['/', '\n']).map(str::trim).collect()).collect();
        let (width, length, most) = (layers[0][0].chars().count(), layers[0].len(), MOST_REACH as usize + 1);
        if width.max(length).max(layers.len()) > most {
            let size = [width, length].into_iter().chain((layers.len() > 1).then_some(layers.len())).join("x");
            let complaint = format!("the {kind} is {size}, and the limit is {most} cells a side");
            return Err(Mistake::too_large(whole, format!("{complaint}: draw a smaller one")));
        }
        let mut cells = Vec::new();
        for (z, rows) in (0..).zip(&layers) {
            if rows.len() != length {
                let complaint =
                    format!("layer {} of the {kind} has {} rows, but the first has {length}", z + 1, rows.len());
                return Err(Mistake::new(span_of(rows[0], text), format!("{complaint}: fill the smaller with `.`")));
            }
            for (y, row) in (0..).zip(rows) {
                let span = span_of(row, text);
                for (x, (at, mark)) in (0..).zip(row.char_indices()).filter(|&(_, (_, mark))| mark != '.') {
                    let complaint =
                        || format!("{mark:?} has no meaning in a {kind}: use a {marks}, `.`, or `/` between rows");
                    let span = span.start + at..span.start + at + mark.len_utf8();
                    cells.push(([x, y, z], value(mark).ok_or_else(|| Mistake::new(span, complaint()))?));
                }
                if row.chars().count() != width {
                    let complaint = format!("row {} of the {kind} is not as long as the first", y + 1);
                    return Err(Mistake::new(span, format!("{complaint}: fill the shorter with `.`")));
                }
            }
        }
        if cells.is_empty() {
            return Err(Mistake::new(whole, format!("the {kind} has no {marks}: give it one at least")));
        }
        Ok(Self::new(cells))
    }

    /// Moves some cells into the corner, and sorts them, so that equal pictures compare equal.
    pub(super) fn new(mut cells: Vec<(Offset, u32)>) -> Self {
        let corner = std::array::from_fn(|axis| cells.iter().map(|(at, _)| at[axis]).min().unwrap_or(0));
        cells.iter_mut().for_each(|(at, _)| *at = minus(*at, corner));
        cells.sort_unstable_by_key(|&(at, _)| reading_key(at));
        Self(cells)
    }

    pub(crate) fn mapped(&self, map: impl Fn(Offset) -> Offset) -> Self {
        Self::new(self.0.iter().map(|&(at, value)| (map(at), value)).collect())
    }

    /// Returns the distinct orientations in the plane: the picture as drawn and its clockwise quarter turns, then its
    /// mirror image and that one's turns. Users see this order, as the numbers of a tile's orientations.
    pub(crate) fn orientations(&self, orient: Orient) -> Vec<Self> {
        self.oriented(orient, &[|at| at])
    }

    /// Returns the distinct orientations in space. Before its quarter turns, the picture is tipped onto each of its six
    /// faces.
    pub(super) fn orientations_in_space(&self, orient: Orient) -> Vec<Self> {
        let tips: [fn(Offset) -> Offset; 6] = [
            |at| at,
            |[x, y, z]| [-x, y, -z],
            |[x, y, z]| [x, -z, y],
            |[x, y, z]| [x, z, -y],
            |[x, y, z]| [-z, y, x],
            |[x, y, z]| [z, y, -x],
        ];
        self.oriented(orient, &tips)
    }

    fn oriented(&self, orient: Orient, tips: &[fn(Offset) -> Offset]) -> Vec<Self> {
        let images = match orient {
            Orient::Fixed => return vec![self.clone()],
            Orient::Rotations => vec![self.clone()],
            Orient::All => vec![self.clone(), self.mapped(|[x, y, z]| [-x, y, z])],
        };
        let turns =
            |first| std::iter::successors(Some(first), |last: &Self| Some(last.mapped(|[x, y, z]| [-y, x, z]))).take(4);
        images.iter().cartesian_product(tips).flat_map(|(image, tip)| turns(image.mapped(tip))).unique().collect()
    }

    /// Returns one of some pictures whose image upside down is not among them.
    pub(super) fn lacking_mirror_image(pictures: &[Self]) -> Option<&Self> {
        pictures.iter().find(|picture| !pictures.contains(&picture.mapped(upside_down)))
    }

    pub(crate) fn offsets(&self) -> impl Iterator<Item = Offset> + Clone + '_ {
        self.0.iter().map(|&(offset, _)| offset)
    }

    /// Returns a picture of digits as a user would write it.
    pub(super) fn digits(&self) -> String {
        let [width, length, height] = [0, 1, 2].map(|axis| 0..=self.offsets().map(|at| at[axis]).max().unwrap_or(0));
        let mark = |at| self.0.iter().find(|cell| cell.0 == at).map_or(".".to_owned(), |cell| cell.1.to_string());
        height.map(|z| length.clone().map(|y| width.clone().map(|x| mark([x, y, z])).join("")).join("/")).join("|")
    }
}
