//! A board is a rectangle of places, which may have holes, pins, joined sides and grids of data.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use itertools::Itertools;
use ndarray::Array2;

use crate::arith::Count;
use crate::error::{Error, ErrorKind, Result};

/// One place on a board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cell {
    /// A cell that may hold any value.
    Free,
    /// No cell.
    Hole,
    /// A cell that holds this value.
    Pinned(u32),
}

/// Which opposite sides of a board are joined.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// Neither pair.
    #[default]
    None,
    /// Left and right: a cylinder.
    X,
    /// Top and bottom.
    Y,
    /// Both pairs: a torus.
    XY,
}

impl Wrap {
    /// The names that a wrap is read from. A wrap may have several.
    const NAMES: &[(&str, Self)] = &[
        ("none", Self::None),
        ("x", Self::X),
        ("y", Self::Y),
        ("xy", Self::XY),
        ("cylinder", Self::X),
        ("torus", Self::XY),
    ];

    /// The same names, as the help of `--wrap` gives them.
    pub(crate) const HELP: &str = "Join opposite sides: x (or cylinder), y, or xy (or torus)";

    /// Returns every wrap once.
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        Self::NAMES.iter().map(|&(_, wrap)| wrap).unique()
    }

    /// Returns the first of its names, unless nothing is joined. Checkpoints and shards know their job by that name.
    pub(crate) fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|&&(_, wrap)| wrap == self && wrap != Self::None).map(|&(name, _)| name)
    }

    /// Returns whether left and right are joined, and whether top and bottom are.
    fn joins(self) -> (bool, bool) {
        match self {
            Self::None => (false, false),
            Self::X => (true, false),
            Self::Y => (false, true),
            Self::XY => (true, true),
        }
    }

    /// Whether left and right are joined.
    pub fn joins_x(self) -> bool {
        self.joins().0
    }

    /// Whether top and bottom are joined.
    pub fn joins_y(self) -> bool {
        self.joins().1
    }
}

impl FromStr for Wrap {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::NAMES.iter().find(|(name, _)| *name == text).map(|&(_, wrap)| wrap);
        found.ok_or_else(|| crate::error::unknown("wrap", text, Self::NAMES.iter().map(|&(name, _)| name)))
    }
}

/// A board of `width` columns and `length` rows. `x` counts columns from the left and `y` rows from the top, both from 0.
///
/// ```
/// use rowsweep::Board;
///
/// assert_eq!("6x100".parse::<Board>()?, Board::new(6, 100));
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Board {
    pub(crate) width: Count,
    pub(crate) length: Count,
    pub(crate) wrap: Wrap,
    /// The holes and pins, if there are any. The map and each grid of data are indexed by `[y, x]`.
    pub(crate) map: Option<Arc<Array2<Cell>>>,
    pub(crate) data: BTreeMap<String, Arc<Array2<i64>>>,
}

impl Board {
    /// A plain rectangle. A side of 0 gives the board with no cells.
    pub fn new(width: impl Into<Count>, length: impl Into<Count>) -> Self {
        Self { width: width.into(), length: length.into(), wrap: Wrap::None, map: None, data: BTreeMap::new() }
    }

    /// What to pass for a problem that has no board.
    pub fn none() -> Self {
        Self::new(0, 0)
    }

    /// A board with holes and pins, row by row.
    ///
    /// # Errors
    /// If the rows differ in length.
    pub fn from_cells(rows: &[Vec<Cell>]) -> Result<Self> {
        grid(rows, "the map").map(Self::from_array)
    }

    pub(super) fn from_array(map: Array2<Cell>) -> Self {
        let plain = Self::new(map.ncols() as u64, map.nrows() as u64);
        Self { map: map.iter().any(|&cell| cell != Cell::Free).then(|| Arc::new(map)), ..plain }
    }

    /// The same board with opposite sides joined.
    #[must_use]
    pub fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// The same board with a grid of integers, row by row, that expressions read as `name`.
    ///
    /// # Errors
    /// If the grid is not of the board's size.
    pub fn with_data(self, name: &str, rows: &[Vec<i64>]) -> Result<Self> {
        self.with_grid(name, grid(rows, &format!("the data `{name}`"))?)
    }

    pub(super) fn with_grid(mut self, name: &str, data: Array2<i64>) -> Result<Self> {
        let (length, width) = data.dim();
        if self.width != width as u64 || self.length != length as u64 {
            return Err(Error::bad_input(format!(
                "the data `{name}` is {width}x{length} (columns x rows), but the board is {self}: make them the same size"
            )));
        }
        self.data.insert(name.to_owned(), Arc::new(data));
        Ok(self)
    }

    /// The number of columns.
    pub fn width(&self) -> &Count {
        &self.width
    }

    /// The number of rows.
    pub fn length(&self) -> &Count {
        &self.length
    }

    /// The sides that are joined.
    pub fn wrap(&self) -> Wrap {
        self.wrap
    }

    /// What stands at a place; [`Cell::Hole`] outside the board.
    pub fn cell(&self, x: usize, y: usize) -> Cell {
        let inside = |at: usize, side: &Count| side.to_usize().is_none_or(|side| at < side);
        match &self.map {
            Some(map) => map.get((y, x)).copied().unwrap_or(Cell::Hole),
            None if inside(x, &self.width) && inside(y, &self.length) => Cell::Free,
            None => Cell::Hole,
        }
    }

    /// Returns whether the board has neither a map nor data, and so could be of any size.
    pub(crate) fn is_uniform(&self) -> bool {
        self.map.is_none() && self.data.is_empty()
    }
}

/// Turns rows of equal length into an array. `what` names them in the error if they differ.
fn grid<T: Copy>(rows: &[Vec<T>], what: &str) -> Result<Array2<T>> {
    let width = rows.first().map_or(0, Vec::len);
    if let Some(y) = rows.iter().position(|row| row.len() != width) {
        return Err(Error::bad_input(format!(
            "row {} of {what} has {} entries, but the first has {width}: make all rows equally long",
            y + 1,
            rows[y].len()
        )));
    }
    Ok(Array2::from_shape_fn((rows.len(), width), |(y, x)| rows[y][x]))
}

impl FromStr for Board {
    type Err = Error;

    /// Reads `WxL`, with `x`, `X` or `×` between the sides.
    fn from_str(text: &str) -> Result<Self> {
        let malformed = |why: String| {
            Error::bad_input(format!("`{text:.60}` is not a board size{why}; write WIDTHxLENGTH, as in 6x100"))
        };
        let (width, length) = text.split_once(['x', 'X', '×']).ok_or_else(|| malformed(String::new()))?;
        let side = |side: &str| {
            side.parse::<Count>().map_err(|error| {
                if error.kind() == ErrorKind::BadInput { malformed(format!(": {error}")) } else { error }
            })
        };
        Ok(Self::new(side(width)?, side(length)?))
    }
}

impl fmt::Display for Board {
    /// The size, as `WxL`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.length)
    }
}
