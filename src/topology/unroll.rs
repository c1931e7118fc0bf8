//! A ring, cut open at its seam and carried on a little way at both ends.

use std::sync::Arc;

use ndarray::Array2;

use super::gluing::{Gluing, Position};
use super::swept::Topology;
use crate::model::offset::{X, Y, Z};
use crate::model::{Board, POSITION_DATA};

impl Topology {
    /// Returns the open board that has the first `rows` of a ring, and a `margin` of those rows again on either side. Unless the
    /// board is uniform, those must be all its rows. The grid [`POSITION_DATA`] gives the row of the ring at each place.
    pub(crate) fn unrolled(&self, rows: usize, margin: usize) -> Self {
        let (axis, [ring, open]) = (self.axes[2], [rows, rows + 2 * margin].map(|rows| self.gluing(rows)));
        let on_ring = |mut position: Position| {
            position[axis] = (position[axis] + margin * (rows - 1)) % rows;
            position
        };
        let mut board = Board { wrap: self.board().wrap.without(axis), ..self.board().clone() };
        board.set_side(axis, (open.sides[axis] as u64).into());
        let place = |position| ring.place(on_ring(position));
        board.map = board.map.map(|map| grid(open, |position| map[(place(position).1, place(position).0)]));
        board
            .data
            .values_mut()
            .for_each(|data| *data = grid(open, |position| data[(place(position).1, place(position).0)]));
        board.data.insert(POSITION_DATA[axis].to_owned(), grid(open, |position| on_ring(position)[axis] as i64));
        self.with_board(board)
    }
}

fn grid<T>(gluing: Gluing, entry: impl Fn(Position) -> T) -> Arc<Array2<T>> {
    let shape = (gluing.sides[Y] * gluing.sides[Z], gluing.sides[X]);
    Arc::new(Array2::from_shape_fn(shape, |(row, x)| entry(gluing.position((x, row)))))
}
