//! Knights, no two of which attack each other.

use rowsweep::{CellRule, Orient, Problem, RowRule, Rule, bit_masks};

struct Knights;

impl RowRule for Knights {
    type Profile = u64;

    fn profiles(&self, width: usize) -> impl Iterator<Item = u64> {
        bit_masks(width)
    }

    fn window(&self) -> usize {
        2
    }

    fn allows(&self, earlier: &[u64], next: &u64) -> bool {
        // A knight attacks two columns away in the row above, and one column away in the row above that.
        earlier.iter().rev().zip([2, 1]).all(|(row, reach)| (row << reach | row >> reach) & next == 0)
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
        Some(CellRule::new(2).forbid("1../..1", Orient::All))
    }

    fn grade_name(&self) -> &str {
        "pieces"
    }
}

pub(crate) fn problem() -> Problem {
    Problem::new("knights", "Placements of non-attacking knights", |_| Ok(Rule::from_rows(Knights)))
        .with_judge(&["n", "m", "k"], "count {n}x{m} -k={k} --mod 1e9+7")
        .with_check("count 6x24 -k 6", "6079666980", "OEIS A172215")
        .with_check("table 6x6 --up-to 3", "0 1\n1 36\n2 550\n3 4752", "OEIS A244081")
        .with_check("sequence NxN N=4..7", "4 1365\n5 55213\n6 3368146\n7 394631712", "OEIS A141243")
}
