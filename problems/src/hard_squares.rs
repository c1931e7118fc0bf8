//! Hard squares: the independent sets of the grid graph.

use rowsweep::{Mask, MaskRule, Problem};

fn clashes(above: &[Mask], row: Mask) -> Mask {
    (above[0] | row << 1) & row
}

pub(crate) fn problem() -> Problem {
    Problem::new("hard-squares", "Placements of pieces, no two side by side", |_| Ok(MaskRule::new(1, clashes).into()))
        .with_check("count 10x10", "2030049051145980050", "OEIS A006506")
        .with_check("sequence NxN N=1..5", "1 2\n2 7\n3 63\n4 1234\n5 55447", "OEIS A006506")
}
