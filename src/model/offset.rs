//! An offset is a displacement between two cells. The axes `x`, `y` and `z` are numbered in that order.

use itertools::{Itertools, iproduct};

/// A set of axes.
pub(crate) type Axes = [bool; 3];

/// Columns to the right, rows down, and layers onward.
pub(crate) type Offset = [i32; 3];

pub(crate) const X: usize = 0;
pub(crate) const Y: usize = 1;
pub(crate) const Z: usize = 2;

pub(crate) const HERE: Offset = [0, 0, 0];
pub(crate) const RIGHT: Offset = [1, 0, 0];
pub(crate) const DOWN: Offset = [0, 1, 0];

/// The furthest that a picture, a tile or an expression may reach, in cells along any axis.
pub(crate) const MOST_REACH: i32 = 64;

pub(crate) fn plus(a: Offset, b: Offset) -> Offset {
    [a[X] + b[X], a[Y] + b[Y], a[Z] + b[Z]]
}

pub(crate) fn minus(a: Offset, b: Offset) -> Offset {
    plus(a, opposite(b))
}

pub(crate) fn opposite(offset: Offset) -> Offset {
    offset.map(|step| -step)
}

/// Returns the offset as it is seen across a twisted seam.
pub(crate) fn upside_down([dx, dy, dz]: Offset) -> Offset {
    [dx, -dy, dz]
}

/// Returns a key that sorts offsets in reading order: by layer, then by row, then by column.
pub(crate) fn reading_key([dx, dy, dz]: Offset) -> [i32; 3] {
    [dz, dy, dx]
}

/// Returns the set of one axis.
pub(crate) fn only(axis: usize) -> Axes {
    [X, Y, Z].map(|other| other == axis)
}

/// Returns the greatest distance between two offsets, in steps along some axes.
pub(crate) fn diameter(offsets: &[Offset], axes: Axes) -> u64 {
    let along = |(down, onward): (i32, i32)| {
        let height = |offset: &Offset| {
            (0..3).filter(|&axis| axes[axis]).map(|axis| offset[axis] * [1, down, onward][axis]).sum::<i32>()
        };
        offsets.iter().map(height).minmax().into_option().map_or(0, |(low, high)| u64::from(high.abs_diff(low)))
    };
    iproduct!([1, -1], [1, -1]).map(along).max().unwrap_or(0)
}
