//! Forbidden pictures of pieces as a row rule. On a narrow board its graph is built sooner than a cell rule is lowered.

use crate::model::picture::Picture;
use crate::model::row_rule::{RowRule, bit_masks};

pub(crate) struct PictureRows {
    window: usize,
    /// Each piece of each picture, as its column and the number of rows by which it lies above the picture's last.
    pictures: Vec<Vec<(u32, usize)>>,
    is_symmetric: bool,
}

impl PictureRows {
    /// The pictures must fit the window.
    pub(super) fn new(window: usize, pictures: &[Picture]) -> Self {
        let turned = |picture: &Picture| picture.mapped(|[x, y, z]| [y, x, z]);
        let pieces = |picture: &Picture| {
            let last = picture.offsets().map(|[_, y, _]| y).max().unwrap_or(0);
            picture.offsets().map(|[x, y, _]| (x as u32, (last - y) as usize)).collect()
        };
        let is_symmetric = pictures.iter().all(|picture| pictures.contains(&turned(picture)));
        Self { window, pictures: pictures.iter().map(pieces).collect(), is_symmetric }
    }
}

/// Returns a bit for each column at which a picture can start, as far as these rows go.
fn starts(pieces: &[(u32, usize)], earlier: &[u64], next: u64) -> u64 {
    let row = |above: usize| {
        if above == 0 { next } else { earlier.len().checked_sub(above).map_or(0, |index| earlier[index]) }
    };
    pieces.iter().fold(u64::MAX, |starts, &(x, above)| starts & row(above).unbounded_shr(x))
}

impl RowRule for PictureRows {
    type Profile = u64;

    fn profiles(&self, width: usize) -> impl Iterator<Item = u64> {
        bit_masks(width)
    }

    fn window(&self) -> usize {
        self.window
    }

    /// A picture with one piece in the next row rules out some of its cells, so only subsets of the others are tried.
    fn candidates(&self, width: usize, earlier: &[u64]) -> Option<Vec<u64>> {
        let mut free = !u64::MAX.unbounded_shl(width as u32);
        for pieces in &self.pictures {
            // The pieces are in reading order, so those of the next row come last.
            if let [upper @ .., (x, _)] = pieces.as_slice()
                && upper.iter().all(|&(_, above)| above > 0)
            {
                free &= !starts(upper, earlier, 0).unbounded_shl(*x);
            }
        }
        Some(
            std::iter::successors(Some(0), |&row: &u64| (row != free).then(|| row.wrapping_sub(free) & free)).collect(),
        )
    }

    fn allows(&self, earlier: &[u64], &next: &u64) -> bool {
        self.pictures.iter().all(|pieces| starts(pieces, earlier, next) == 0)
    }

    fn grade(&self, _: &[u64], next: &u64) -> i64 {
        next.count_ones().into()
    }

    fn cell(&self, row: &u64, x: usize) -> Option<u32> {
        Some((row >> x & 1) as u32)
    }

    fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }
}
