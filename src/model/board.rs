//! A board is a rectangle of places, a stack of those or a graph. It may have holes, pins, joined sides and grids of data.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use itertools::Itertools;
use ndarray::Array2;

use super::motion::Motion;
use super::network::{Network, NetworkBuilder};
use super::offset::{X, Y};
use super::symmetry::Symmetry;
use super::wrap::Wrap;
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

/// A board of `width` columns and `length` rows. `x` counts columns from the left and `y` rows from the top, both from 0.
///
/// A board may also have [layers](Self::in_space), or be a [graph](Self::from_edges). Wherever its cells are given row by
/// row, the layers follow one another, so that row `y` of layer `z` is row `z * length + y`. A graph has one row, with its
/// vertices in reading order.
///
/// ```
/// use rowsweep::Board;
///
/// assert_eq!("3x3x12".parse::<Board>()?, Board::in_space(3, 3, 12));
/// assert_eq!("6x100".parse::<Board>()?, Board::new(6, 100));
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Board {
    pub(crate) width: Count,
    pub(crate) length: Count,
    /// The number of layers, for a board in space.
    pub(crate) height: Option<Count>,
    pub(crate) graph: Option<Arc<Network>>,
    pub(crate) wrap: Wrap,
    /// The motions that must leave each configuration as it is.
    pub(crate) symmetry: Option<Symmetry>,
    /// The holes and pins, if there are any. The map and each grid of data are indexed by `[row, x]`.
    pub(crate) map: Option<Arc<Array2<Cell>>>,
    pub(crate) data: BTreeMap<String, Arc<Array2<i64>>>,
}

impl Board {
    /// What may stand between the sides of a size.
    pub(crate) const TIMES: [char; 3] = ['x', 'X', '×'];

    /// A plain rectangle. A side of 0 gives the board with no cells.
    pub fn new(width: impl Into<Count>, length: impl Into<Count>) -> Self {
        Self {
            width: width.into(),
            length: length.into(),
            height: None,
            graph: None,
            wrap: Wrap::None,
            symmetry: None,
            map: None,
            data: BTreeMap::new(),
        }
    }

    /// A box of `height` layers, which `z` counts from 0. Hoods and orientations are those of space, even with one layer.
    pub fn in_space(width: impl Into<Count>, length: impl Into<Count>, height: impl Into<Count>) -> Self {
        Self { height: Some(height.into()), ..Self::new(width, length) }
    }

    /// A graph, whose vertices are the cells. They are read in the order of `vertices`, and then as they appear in `edges`.
    /// An edge that is listed again counts once.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Orient, Query};
    ///
    /// let triangle = Board::from_edges([], [("a", "b"), ("b", "c"), ("c", "a")])?;
    /// let apart = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
    /// assert_eq!(apart.count(&triangle, &Query::new())?, 4);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an edge is a loop, or there are more than 2^20 vertices or 2^21 edges.
    pub fn from_edges<T: fmt::Display>(
        vertices: impl IntoIterator<Item = T>,
        edges: impl IntoIterator<Item = (T, T)>,
    ) -> Result<Self> {
        let mut network = NetworkBuilder::default();
        vertices.into_iter().try_for_each(|vertex| network.vertex(&vertex.to_string()).map(drop))?;
        edges.into_iter().try_for_each(|(from, to)| network.edge(&from.to_string(), &to.to_string()))?;
        Ok(Self::of_network(network.finish()))
    }

    pub(super) fn of_network(network: Network) -> Self {
        let plain = Self::new(network.names.len() as u64, 1);
        Self { graph: Some(Arc::new(network)), ..plain }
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
        Ok(Self::from_array(grid(rows, "the map")?, None))
    }

    /// A board in space with holes and pins, layer by layer.
    ///
    /// # Errors
    /// If the layers differ in size.
    pub fn from_layers(layers: &[Vec<Vec<Cell>>]) -> Result<Self> {
        if !layers.iter().map(Vec::len).all_equal() {
            return Err(Error::bad_input(
                "the layers of the map have unequal numbers of rows: make them the same size",
            ));
        }
        Ok(Self::from_array(grid(&layers.concat(), "the map")?, Some(layers.len())))
    }

    /// Returns the plain board with so many columns, and so many rows in all its layers.
    pub(crate) fn of_rows((rows, width): (usize, usize), layers: Option<usize>) -> Self {
        let length = rows / layers.unwrap_or(1).max(1);
        Self { height: layers.map(|layers| (layers as u64).into()), ..Self::new(width as u64, length as u64) }
    }

    pub(super) fn from_array(map: Array2<Cell>, layers: Option<usize>) -> Self {
        let plain = Self::of_rows(map.dim(), layers);
        Self { map: map.iter().any(|&cell| cell != Cell::Free).then(|| Arc::new(map)), ..plain }
    }

    /// The same board with opposite sides joined.
    #[must_use]
    pub fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// The same board with only the configurations that each of some turns and reflections leaves as they are.
    ///
    /// The rule need not have that symmetry, but the board must, with its wraps, holes, pins and data.
    #[must_use]
    pub fn symmetric(self, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..self }
    }

    /// Whether a motion maps the sides and the wraps to themselves.
    pub(crate) fn has_outline_after(&self, motion: Motion) -> bool {
        let outline = |axis: usize| (self.side(axis), self.wrap.joins(axis));
        (self.height.is_some() || motion.is_flat())
            && (0..3).all(|axis| outline(axis) == outline(motion.source_of(axis)))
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
        if self.width != width as u64 || self.rows() != length as u64 {
            return Err(Error::bad_input(format!(
                "the data `{name}` is {width}x{length} (columns x rows), but the board is {self}: make them the same size"
            )));
        }
        self.data.insert(name.to_owned(), Arc::new(data));
        Ok(self)
    }

    /// The number of columns, or of a graph's vertices.
    pub fn width(&self) -> &Count {
        &self.width
    }

    /// The number of rows.
    pub fn length(&self) -> &Count {
        &self.length
    }

    /// The number of layers, if the board is in space.
    pub fn height(&self) -> Option<&Count> {
        self.height.as_ref()
    }

    /// The names of the vertices in reading order, if the board is a graph.
    pub fn vertices(&self) -> Option<&[String]> {
        self.graph.as_ref().map(|graph| &graph.names[..])
    }

    /// Returns the side along an axis. A board that is not in space has one layer.
    pub(crate) fn side(&self, axis: usize) -> Count {
        match axis {
            X => self.width.clone(),
            Y => self.length.clone(),
            _ => self.height.clone().unwrap_or_else(|| 1.into()),
        }
    }

    pub(crate) fn set_side(&mut self, axis: usize, side: Count) {
        match axis {
            X => self.width = side,
            Y => self.length = side,
            _ => self.height = Some(side),
        }
    }

    /// Returns the number of rows in all the layers.
    pub(crate) fn rows(&self) -> Count {
        self.height.as_ref().map_or_else(|| self.length.clone(), |height| height * &self.length)
    }

    /// Returns the number of places, holes included.
    pub(crate) fn places(&self) -> Count {
        &self.width * &self.rows()
    }

    /// Returns the cells on the frontier of a sweep along an axis. Round a ring there are two frontiers.
    pub(crate) fn frontier_along(&self, axis: usize) -> Count {
        let across =
            (0..3).filter(|&other| other != axis).fold(1.into(), |cells: Count, other| &cells * &self.side(other));
        Count(across.0 << usize::from(self.wrap.joins(axis)))
    }

    /// Returns the axis along which the frontier is narrowest. Of several, it is the last in reading order.
    pub(crate) fn easiest_axis(&self) -> usize {
        let axes = (0..2 + usize::from(self.height.is_some())).rev();
        axes.min_by_key(|&axis| self.frontier_along(axis)).unwrap_or(Y)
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
            None if inside(x, &self.width) && inside(y, &self.rows()) => Cell::Free,
            None => Cell::Hole,
        }
    }

    /// Returns whether the board has no map, data or graph, and so could be of any size.
    pub(crate) fn is_uniform(&self) -> bool {
        self.map.is_none() && self.data.is_empty() && self.graph.is_none()
    }

    /// Refuses a board that cannot be resized.
    pub(crate) fn expect_any_size(&self) -> Result<()> {
        let complaint =
            "a map, a grid of data or a graph has one size: vary a parameter instead, or give a plain board";
        if self.is_uniform() { Ok(()) } else { Err(Error::bad_input(complaint)) }
    }

    /// Returns whether the board is neither in space nor a graph.
    pub(crate) fn is_flat(&self) -> bool {
        self.height.is_none() && self.graph.is_none()
    }

    /// Returns whether it is flat and has no twist, so that its rows follow one another as row rules expect.
    pub(crate) fn has_plain_rows(&self) -> bool {
        self.is_flat() && !self.wrap.is_twisted()
    }

    /// Says what keeps a board from having [plain rows](Self::has_plain_rows).
    pub(super) fn kind_in_words(&self) -> &'static str {
        match self {
            Self { graph: Some(_), .. } => "a graph",
            Self { height: Some(_), .. } => "a board with layers",
            _ => "a board with a twist",
        }
    }

    /// Refuses a wrap of sides that the board does not have.
    pub(super) fn expect_sides_to_join(&self) -> Result<()> {
        if self.graph.is_some() && self.wrap != Wrap::None {
            return Err(Error::bad_input("a graph has no sides to join: drop --wrap"));
        }
        if self.height.is_none() && self.wrap.joins_z() {
            return Err(Error::bad_input(
                "the wrap `z` joins layers, and this board has none: give one like 3x3x4, or wrap only x and y",
            ));
        }
        Ok(())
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

    /// Reads `WxL` or `WxLxH`, with `x`, `X` or `×` between the sides.
    fn from_str(text: &str) -> Result<Self> {
        let malformed = |why: String| {
            Error::bad_input(format!(
                "`{text:.60}` is not a board size{why}; write WIDTHxLENGTH, as in 6x100, or WIDTHxLENGTHxHEIGHT"
            ))
        };
        let side = |side: &str| {
            side.parse::<Count>().map_err(|error| {
                if error.kind() == ErrorKind::BadInput { malformed(format!(": {error}")) } else { error }
            })
        };
        match Vec::from_iter(text.split(Self::TIMES))[..] {
            [width, length] => Ok(Self::new(side(width)?, side(length)?)),
            [width, length, height] => Ok(Self::in_space(side(width)?, side(length)?, side(height)?)),
            _ => Err(malformed(String::new())),
        }
    }
}

impl fmt::Display for Board {
    /// The size, as `WxL` or `WxLxH`, or the number of a graph's vertices.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.graph {
            Some(_) => write!(f, "a graph of {} vertices", self.width),
            None => write!(f, "{}", [&self.width, &self.length].into_iter().chain(&self.height).format("x")),
        }
    }
}
