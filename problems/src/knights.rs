//! Knights, no two of which attack each other.

use rowsweep::{CellRule, Mask, MaskRule, Orient, Problem, Rule};

/// A knight attacks two columns away in the row above, and one column away in the row above that.
fn clashes(above: &[Mask], row: Mask) -> Mask {
    (above[1] << 2 | above[1] >> 2 | above[0] << 1 | above[0] >> 1) & row
}

fn rule() -> Rule {
    MaskRule::new(2, clashes).elsewhere(CellRule::new(2).forbid("1../..1", Orient::All)).into()
}

pub(crate) fn problem() -> Problem {
    Problem::new("knights", "Placements of non-attacking knights", |_| Ok(rule()))
        .with_judge(&["n", "m", "k"], "count {n}x{m} -k={k} --mod 1e9+7")
        .with_check("count 6x24 -k 6", "6079666980", "OEIS A172215")
        .with_check("table 6x6 --up-to 3", "0 1\n1 36\n2 550\n3 4752", "OEIS A244081")
        .with_check("formula NxN -k 2 --wrap torus", "(n^4 - 9*n^2)/2\nfor n >= 5", "OEIS A172529")
        .with_check("sequence NxN N=4..7", "4 1365\n5 55213\n6 3368146\n7 394631712", "OEIS A141243")
}
