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
        // No closure here may change its argument in place: rustc 1.95, when it optimises, lets that change the caller's copy.
        let along = |position: Position| (position[axis] + margin * (rows - 1)) % rows;
        let index = |position: Position| {
            let (x, row) =
                ring.place([X, Y, Z].map(|other| if other == axis { along(position) } else { position[other] }));
            [row, x]
        };
        let mut board = Board { wrap: self.board().wrap.without(axis), ..self.board().clone() };
        board.set_side(axis, (open.sides[axis] as u64).into());

        board.map = board.map.map(|map| grid(open, |position| map[index(position)]));
        board.data.values_mut().for_each(|data| *data = grid(open, |position| data[index(position)]));
        board.data.insert(POSITION_DATA[axis].to_owned(), grid(open, |position| along(position) as i64));
        self.with_board(board)
    }
}

fn grid<T>(gluing: Gluing, entry: impl Fn(Position) -> T) -> Arc<Array2<T>> {
    let shape = (gluing.sides[Y] * gluing.sides[Z], gluing.sides[X]);
    Arc::new(Array2::from_shape_fn(shape, |(row, x)| entry(gluing.position((x, row)))))
}
