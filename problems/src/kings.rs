//! Kings, no two of which attack each other.

use rowsweep::{CellRule, Orient, Problem, RowRule, Rule, bit_masks};

struct Kings;

impl RowRule for Kings {
    type Profile = u64;

    fn profiles(&self, width: usize) -> impl Iterator<Item = u64> {
        bit_masks(width)
    }

    fn window(&self) -> usize {
        1
    }

    fn allows(&self, earlier: &[u64], next: &u64) -> bool {
        next & next << 1 == 0 && earlier.iter().all(|row| (row << 1 | row | row >> 1) & next == 0)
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
        Some(CellRule::new(2).forbid("11", Orient::All).forbid("1./.1", Orient::All))
    }

    fn grade_name(&self) -> &str {
        "pieces"
    }
}

pub(crate) fn problem() -> Problem {
    Problem::new("kings", "Placements of non-attacking kings", |_| Ok(Rule::from_rows(Kings)))
        .with_check("count 10x10", "94707789944544", "OEIS A063443")
        .with_check("sequence NxN N=1..5", "1 2\n2 5\n3 35\n4 314\n5 6427", "OEIS A063443")
}
