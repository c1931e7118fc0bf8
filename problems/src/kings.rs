//! Kings, no two of which attack each other.

use rowsweep::{Mask, MaskRule, Problem};

fn clashes(above: &[Mask], row: Mask) -> Mask {
    (above[0] << 1 | above[0] | above[0] >> 1 | row << 1) & row
}

pub(crate) fn problem() -> Problem {
    Problem::new("kings", "Placements of non-attacking kings", |_| Ok(MaskRule::new(1, clashes).into()))
        .with_check("count 10x10", "94707789944544", "OEIS A063443")
        .with_check("sequence NxN N=1..5", "1 2\n2 5\n3 35\n4 314\n5 6427", "OEIS A063443")
}
