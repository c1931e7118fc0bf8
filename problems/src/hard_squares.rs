//! Hard squares: the independent sets of the grid graph.

use rowsweep::{CellRule, Orient, Problem, RowRule, Rule, bit_masks};

struct HardSquares;

impl RowRule for HardSquares {
    type Profile = u64;

    fn profiles(&self, width: usize) -> impl Iterator<Item = u64> {
        bit_masks(width)
    }

    fn window(&self) -> usize {
        1
    }

    fn allows(&self, earlier: &[u64], next: &u64) -> bool {
        next & next << 1 == 0 && earlier.iter().all(|row| row & next == 0)
    }

    fn grade(&self, _: &[u64], next: &u64) -> i64 {
        next.count_ones().into()
    }

    fn cell(&self, row: &u64, x: usize) -> Option<u32> {
        Some((row >> x & 1) as u32)
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn cell_rule(&self) -> Option<CellRule> {
        Some(CellRule::new(2).forbid("11", Orient::All))
    }

    fn grade_name(&self) -> &str {
        "pieces"
    }
}

pub(crate) fn problem() -> Problem {
    Problem::new("hard-squares", "Placements of pieces, no two side by side", |_| Ok(Rule::from_rows(HardSquares)))
        .with_check("count 10x10", "2030049051145980050", "OEIS A006506")
        .with_check("sequence NxN N=1..5", "1 2\n2 7\n3 63\n4 1234\n5 55447", "OEIS A006506")
}
