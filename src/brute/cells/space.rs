//! This module has brute force's own reading of hoods and orientations in space, straight from their definitions.

use itertools::{Itertools, iproduct};

use crate::model::{Hood, Offset, Orient, Picture};

/// Some cells, each with a value.
pub(super) type Figure = Vec<(Offset, u32)>;

/// Returns the offsets of a hood, in space or in the plane.
pub(super) fn hood(hood: &Hood, is_in_space: bool) -> Vec<Offset> {
    let is_in_hood = |offset: &Offset| {
        let sizes = offset.map(i32::abs).into_iter().sorted().collect_vec();
        match hood {
            Hood::Orth => sizes == [0, 0, 1],
            Hood::Ahead => sizes == [0, 0, 1] && offset.contains(&1),
            Hood::Diag => sizes[1..] == [1, 1],
            Hood::King => sizes[2] == 1,
            Hood::Knight => sizes == [0, 1, 2],
            Hood::Hex => sizes[2] == 1 && offset[0] != offset[1],
            Hood::Drawn(_) => false,
        }
    };
    match hood {
        Hood::Drawn(offsets) => offsets.to_vec(),
        _ => iproduct!(-2..=2, -2..=2, -2..=2)
            .map(|(z, y, x)| [x, y, z])
            .filter(|offset| is_in_hood(offset) && (is_in_space || offset[2] == 0))
            .collect(),
    }
}

/// Returns the distinct images of a picture under the permutations of the axes with changes of sign. A turn is one whose
/// determinant is 1. The cells of each image are in reading order, from the first.
pub(super) fn orientations(picture: &Picture, orient: Orient) -> Vec<Figure> {
    let motions = iproduct!((0..3).permutations(3), [1, -1], [1, -1], [1, -1]).map(|(axes, a, b, c)| (axes, [a, b, c]));
    let is_allowed = |(axes, signs): &(Vec<usize>, [i32; 3])| {
        let swaps = axes.iter().array_combinations().filter(|[a, b]| a > b).count() as u32;
        match orient {
            Orient::Fixed => swaps == 0 && *signs == [1; 3],
            Orient::Rotations => (-1i32).pow(swaps) * signs.iter().product::<i32>() == 1,
            Orient::All => true,
        }
    };
    let image = |(axes, signs): (Vec<usize>, [i32; 3])| {
        let moved = picture.0.iter().map(|&(at, value)| ([0, 1, 2].map(|axis| signs[axis] * at[axes[axis]]), value));
        let cells = moved.sorted_by_key(|&([x, y, z], _)| (z, y, x)).collect_vec();
        cells.iter().map(|&(at, value)| ([0, 1, 2].map(|axis| at[axis] - cells[0].0[axis]), value)).collect_vec()
    };
    motions.filter(is_allowed).map(image).unique().collect()
}
