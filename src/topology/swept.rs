//! A board together with the direction of its sweep.
//!
//! A sweep takes one *row* after another, and within a row one *column* after another. Those words, with *width* and
//! *length*, are the sweep's. On a board that is swept across, they are the user's words the other way round. In space a
//! row is a whole slice of the box. On a graph it is only so many successive sites.
//!
//! A twisted board that is swept down is *folded*: its rows are taken from the top and from the bottom in turn, so that
//! those which the seam joins come together.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2};

use super::direction::Direction;
use super::gluing::Gluing;
use super::links::Links;
use super::quotient::Quotient;
use super::vertices::VertexOrder;
use crate::arith::Count;
use crate::error::{Error, Result};
use crate::model::offset::{X, Y, Z};
use crate::model::{Board, CellRule, Connectivity, Offset, Wrap};

/// The most cells in a swept row.
pub(crate) const MOST_WIDTH: usize = 4096;

/// The most cells of a board that is laid out cell by cell.
pub(crate) const MOST_CELLS: usize = 1 << 22;

/// A board as a sweep meets it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Topology {
    board: Board,
    direction: Direction,
    /// The axes in the order in which the sweep runs through them. The last is its direction. On a flat board the first
    /// is `z`, which has one layer.
    pub(super) axes: [usize; 3],
    pub(super) links: Links,
    /// The order of a graph's vertices.
    pub(super) vertices: Option<Arc<VertexOrder>>,
    /// What the board is divided by. The width, the length and the [`SweepOrder`](super::SweepOrder) are still the whole board's.
    quotient: Option<Arc<Quotient>>,
    width: Count,
    length: Count,
}

impl Topology {
    /// The rule, if there is one, must have been fitted to the board. It decides how many sites a cell takes.
    pub(crate) fn new(board: &Board, direction: Direction, rule: Option<&CellRule>) -> Self {
        let mut axes = [Z, X, Y];
        if board.height.is_some() {
            // The shorter side of a slice comes first, so that neighbours within the slice are near each other.
            let across = [X, Y, Z].into_iter().filter(|&axis| axis != direction.axis());
            axes = across
                .sorted_by_key(|&axis| board.side(axis))
                .chain([direction.axis()])
                .collect_array()
                .expect("there are three axes");
        } else if direction == Direction::ACROSS {
            axes = [Z, Y, X];
        }
        Self::with_axes(board, direction, axes, rule)
    }

    fn with_axes(board: &Board, direction: Direction, axes: [usize; 3], rule: Option<&CellRule>) -> Self {
        let fits = |offset: Offset, axis: usize| {
            board.wrap.joins(axis) || board.side(axis) > u64::from(offset[axis].unsigned_abs()).into()
        };
        let is_possible = |offset| axes[..2].iter().all(|&axis| fits(offset, axis));
        let links = Links::new(rule.map_or(&Connectivity::default(), |rule| &rule.connectivity), axes, is_possible);
        let vertices = board.graph.as_ref().map(|graph| Arc::new(VertexOrder::new(graph, rule)));
        let links = if vertices.is_some() { Links::default() } else { links };
        Self {
            board: board.clone(),
            direction,
            axes,
            links,
            vertices,
            quotient: None,
            width: Count::default(),
            length: Count::default(),
        }
        .measured()
    }

    /// Sets the width and the length from the board.
    fn measured(self) -> Self {
        let (width, length) = match &self.vertices {
            Some(vertices) => ((vertices.columns as u64).into(), (vertices.rows() as u64).into()),
            None => (&self.board.side(self.axes[0]) * &self.board.side(self.axes[1]), self.board.side(self.axes[2])),
        };
        Self { width, length, ..self }
    }

    /// The same sweep of a board that differs only along it.
    pub(super) fn with_board(&self, board: Board) -> Self {
        Self { board, ..self.clone() }.measured()
    }

    /// The same board, divided by a group.
    pub(crate) fn divided(&self, quotient: Quotient) -> Self {
        Self { quotient: Some(quotient.into()), ..self.clone() }
    }

    fn divided_as(self, other: &Self) -> Self {
        Self { quotient: other.quotient.clone(), ..self }
    }

    /// What the board is divided by, if it has any cells to divide.
    pub(crate) fn quotient(&self) -> Option<&Quotient> {
        self.quotient.as_deref().filter(|_| !self.is_empty())
    }

    /// Whether the board is divided by a group, even a trivial one.
    pub(crate) fn is_divided(&self) -> bool {
        self.quotient.is_some()
    }

    /// Whether no quotient cuts across the rows.
    pub(crate) fn has_repeating_slices(&self) -> bool {
        self.quotient.as_ref().is_none_or(|quotient| quotient.keeps_axis(self.axes[2]))
    }

    /// Whether a quotient lays the last rows on the first, so that the sweep ends in the middle of the board.
    pub(crate) fn is_halved(&self) -> bool {
        self.quotient.as_ref().is_some_and(|quotient| quotient.halves(self.axes[2]))
    }

    /// Whether a state must remember the first rows until the last.
    pub(crate) fn keeps_seam(&self) -> bool {
        self.is_ring() && !self.is_halved()
    }

    /// The board as the user gave it, for descriptions of the job and for plugins that handle wraps themselves.
    pub(crate) fn board(&self) -> &Board {
        &self.board
    }

    pub(crate) fn direction(&self) -> Direction {
        self.direction
    }

    /// Whether the sweep goes in another direction than the board is read in. Only reports ask.
    pub(crate) fn is_turned(&self) -> bool {
        self.direction != Direction::reading(&self.board)
    }

    /// The same board in each direction, starting with this one. A graph has only one.
    pub(crate) fn directions(&self, rule: Option<&CellRule>) -> Vec<Self> {
        let all = [Direction::DOWN, Direction::ACROSS]
            .into_iter()
            .chain(self.board.height.is_some().then_some(Direction::THROUGH));
        let others = all.filter(|&other| other != self.direction && !self.is_empty() && self.vertices.is_none());
        std::iter::once(self.clone())
            .chain(others.map(|other| Self::new(&self.board, other, rule).divided_as(self)))
            .collect()
    }

    /// The same board with its sites in reading order, unless that is no way to sweep it.
    pub(crate) fn in_reading_order(&self, rule: Option<&CellRule>) -> Option<Self> {
        let axes = if self.board.height.is_some() { [X, Y, Z] } else { [Z, X, Y] };
        let has_rows = self.vertices.is_none() && !self.board.wrap.is_twisted();
        has_rows.then(|| Self::with_axes(&self.board, Direction::reading(&self.board), axes, rule).divided_as(self))
    }

    /// The number of cells in a row.
    pub(crate) fn width(&self) -> &Count {
        &self.width
    }

    /// The number of rows.
    pub(crate) fn length(&self) -> &Count {
        &self.length
    }

    /// The number of cells on the frontier, if neighbours are a row apart. A ring or a fold has two frontiers.
    pub(crate) fn frontier_width(&self) -> Count {
        match &self.vertices {
            Some(vertices) => u64::from(vertices.widths.iter().copied().max().unwrap_or(0)).into(),
            None => {
                let is_narrowed = self.quotient().is_some_and(|quotient| quotient.narrows(self.axes[2]));
                Count(&self.width.0 << usize::from(self.keeps_seam() || self.is_folded()) >> usize::from(is_narrowed))
            }
        }
    }

    /// On a graph, the number of vertices on the frontier after each site.
    pub(crate) fn frontier_widths(&self) -> Option<Arc<[u32]>> {
        self.vertices.as_ref().map(|vertices| vertices.widths.clone())
    }

    /// Returns a text that tells the order of a graph's vertices from any other. It is empty for other boards.
    pub(crate) fn order_in_words(&self) -> String {
        self.vertices.as_ref().map_or_else(String::new, |vertices| format!(" {:016x}", vertices.digest()))
    }

    /// The number of sites in a row.
    pub(crate) fn sites_in_row(&self) -> Count {
        Count(&self.width.0 * self.links.sites_per_cell())
    }

    /// The number of sites, holes included.
    pub(crate) fn places(&self) -> Count {
        &self.sites_in_row() * self.length()
    }

    /// On edges, the number of letters that a site can have.
    pub(crate) fn edge_letters(&self) -> u32 {
        1 << self.vertices.as_ref().map_or(self.links.bits(), |vertices| vertices.bits)
    }

    /// The offsets of a lattice's links, if they play a part in the rule.
    pub(crate) fn link_offsets(&self) -> &[Offset] {
        &self.links.hood
    }

    /// The most links at any cell.
    pub(crate) fn most_degree(&self) -> usize {
        let of_graph = self.board.graph.iter().flat_map(|graph| graph.neighbours.iter().map(Vec::len)).max();
        of_graph.unwrap_or(self.links.hood.len())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.width.is_zero() || self.length.is_zero()
    }

    /// Whether it has no map, data or graph, so that its rows are all alike.
    pub(crate) fn is_uniform(&self) -> bool {
        self.board.is_uniform()
    }

    pub(crate) fn is_graph(&self) -> bool {
        self.vertices.is_some()
    }

    pub(crate) fn has_map(&self) -> bool {
        self.board.map.is_some()
    }

    /// Whether any sides are joined.
    pub(crate) fn has_seam(&self) -> bool {
        self.board.wrap != Wrap::None
    }

    /// Whether the swept rows are rows that a row rule knows: there is no map, seam or quotient, and they are the user's own
    /// rows unless the rule `is_symmetric`.
    pub(crate) fn has_plain_rows(&self, is_symmetric: bool) -> bool {
        (is_symmetric || !self.is_turned()) && !self.has_map() && !self.has_seam() && self.quotient.is_none()
    }

    /// Whether the sweep runs along this axis.
    pub(crate) fn is_along(&self, axis: usize) -> bool {
        axis == self.axes[2]
    }

    pub(crate) fn is_folded(&self) -> bool {
        self.board.wrap.is_twisted() && self.is_along(Y)
    }

    /// Whether the last row is joined to the first.
    pub(crate) fn is_ring(&self) -> bool {
        self.board.wrap.joins(self.axes[2]) && !self.is_folded()
    }

    /// On a flat board, whether the two ends of each row are joined.
    pub(super) fn has_closed_rows(&self) -> bool {
        self.board.wrap.joins(self.axes[1])
    }

    /// Whether the sides of a flat board are joined in the same way whichever direction is swept.
    pub(crate) fn has_symmetric_seams(&self) -> bool {
        self.is_ring() == self.has_closed_rows()
    }

    /// The number of steps in a row. It is 1 on a board with no cells, where no row is ever taken.
    pub(crate) fn columns(&self) -> Result<usize> {
        match self.sites_in_row().to_usize() {
            _ if self.is_empty() => Ok(1),
            Some(width @ ..=MOST_WIDTH) => Ok(width),
            _ => {
                let most = MOST_WIDTH / self.links.sites_per_cell();
                Err(Error::too_large(format!("a swept row may have at most {most} cells: try a narrower board")))
            }
        }
    }

    /// The length, for a board that is laid out cell by cell.
    pub(crate) fn rows(&self) -> Result<usize> {
        let most = MOST_CELLS / self.columns()?;
        match self.length().to_usize() {
            _ if self.is_empty() => Ok(0),
            Some(rows) if rows <= most => Ok(rows),
            _ => Err(Error::too_large(format!(
                "the rows of this rule are not proved to repeat, so it is lowered cell by cell, and the limit is {MOST_CELLS} cells: \
                 try a shorter board, or use the position along it only in remainders and in comparisons, \
                 so that the rows at the ends and two periods stay within that limit"
            ))),
        }
    }

    /// A grid of the board indexed by `[row, column]`, if its sites are simply its cells, or those turned.
    pub(crate) fn as_rows<'a, T>(&self, grid: &'a Array2<T>) -> Option<ArrayView2<'a, T>> {
        let is_plain = self.board.has_plain_rows() && self.links.sites_per_cell() == 1;
        is_plain.then(|| if self.is_turned() { grid.t() } else { grid.view() })
    }

    /// Returns the most rows between two cells at these offsets from any one cell, counted round a ring. On a graph it is
    /// the most between two neighbours of a vertex.
    pub(crate) fn rows_spanned(&self, offsets: impl IntoIterator<Item = Offset>) -> usize {
        let steps = offsets.into_iter().map(|offset| offset[self.axes[2]]).minmax().into_option();
        let extent = steps.map_or(0, |(first, last)| (last - first) as usize);
        match &self.vertices {
            Some(vertices) => vertices.span,
            None if self.is_folded() => 2 * extent + 1,
            None => extent,
        }
    }

    /// The gluing of the same board with so many rows. Its rows must not be too wide.
    pub(super) fn gluing(&self, rows: usize) -> Gluing {
        let mut sides = [X, Y, Z].map(|axis| self.board.side(axis).to_usize().filter(|_| rows > 0).unwrap_or(0));
        if self.vertices.is_none() {
            sides[self.axes[2]] = rows;
        }
        Gluing { wrap: self.board.wrap, sides }
    }

    /// The same board with another number of rows. It must be uniform, unless that is its own.
    pub(crate) fn with_length(&self, length: Count) -> Self {
        let mut resized = self.clone();
        if length != self.length {
            resized.board.set_side(self.axes[2], length);
        }
        resized.measured()
    }

    /// The number of *strips* side by side in a row: its cells in the plane, and its lines of cells in space. It is 0 if
    /// the board cannot be [narrowed](Self::narrowed).
    pub(crate) fn strips(&self) -> usize {
        let can_narrow =
            self.vertices.is_none() && self.quotient().is_none_or(|quotient| quotient.keeps_axis(self.axes[1]));
        self.board.side(self.axes[1]).to_usize().filter(|_| can_narrow).unwrap_or(0)
    }

    /// The first strips of the board, with their map and data.
    pub(crate) fn narrowed(&self, strips: usize) -> Self {
        let mut narrow = self.clone();
        narrow.board.set_side(self.axes[1], (strips as u64).into());
        let [whole, part] = [self, &narrow].map(|topology| topology.gluing(self.length.to_usize().unwrap_or(0)));
        narrow.board.map.iter_mut().for_each(|map| *map = corner(map, whole, part));
        narrow.board.data.values_mut().for_each(|data| *data = corner(data, whole, part));
        narrow.measured()
    }

    pub(crate) fn without_data(&self) -> Self {
        let mut bare = self.clone();
        bare.board.data.clear();
        bare
    }
}

/// Cuts the grid of a box down to that of a smaller one.
fn corner<T: Copy>(grid: &Array2<T>, whole: Gluing, part: Gluing) -> Arc<Array2<T>> {
    let entry = |(row, x)| grid[(whole.place(part.position((x, row))).1, x)];
    Arc::new(Array2::from_shape_fn((part.sides[Y] * part.sides[Z], part.sides[X]), entry))
}
