//! Hard squares: the independent sets of the grid graph.

use rowsweep::{CellRule, Mask, MaskRule, Orient, Problem, Rule};

fn clashes(above: &[Mask], row: Mask) -> Mask {
    (above[0] | row << 1) & row
}

fn rule() -> Rule {
    MaskRule::new(1, clashes).elsewhere(CellRule::new(2).forbid("11", Orient::All)).into()
}

pub(crate) fn problem() -> Problem {
    Problem::new("hard-squares", "Placements of pieces, no two side by side", |_| Ok(rule()))
        .with_check("count 10x10", "2030049051145980050", "OEIS A006506")
        .with_check("count 2x2x8", "659561", "OEIS A051926")
        .with_check("sequence NxN N=1..5", "1 2\n2 7\n3 63\n4 1234\n5 55447", "OEIS A006506")
}
