//! Kings, no two of which attack each other.

use rowsweep::{CellRule, Mask, MaskRule, Orient, Problem, Rule};

fn clashes(above: &[Mask], row: Mask) -> Mask {
    (above[0] << 1 | above[0] | above[0] >> 1 | row << 1) & row
}

/// In space a king attacks across a face, an edge or a corner of its cell.
fn rule() -> Rule {
    let pairs = ["11", "1./.1", "1./..|../.1"].into_iter();
    MaskRule::new(1, clashes)
        .elsewhere(pairs.fold(CellRule::new(2), |rule, pair| rule.forbid(pair, Orient::All)))
        .into()
}

pub(crate) fn problem() -> Problem {
    Problem::new("kings", "Placements of non-attacking kings", |_| Ok(rule()))
        .with_check("count 10x10", "94707789944544", "OEIS A063443")
        .with_check("sequence NxN N=1..5", "1 2\n2 5\n3 35\n4 314\n5 6427", "OEIS A063443")
}
