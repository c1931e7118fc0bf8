//! Guns that fire `range` cells along their row and their column, placed so that none can hit another.

use rowsweep::{Arguments, Error, Problem, Result, RowRule, Rule, bit_masks};

struct Artillery {
    range: usize,
}

impl RowRule for Artillery {
    type Profile = u64;

    fn profiles(&self, width: usize) -> impl Iterator<Item = u64> {
        bit_masks(width)
    }

    fn window(&self) -> usize {
        self.range
    }

    fn allows(&self, earlier: &[u64], next: &u64) -> bool {
        (1..=self.range).all(|distance| next & next >> distance == 0) && earlier.iter().all(|row| row & next == 0)
    }

    fn grade(&self, _: &[u64], next: &u64) -> i64 {
        next.count_ones().into()
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn grade_name(&self) -> &str {
        "guns"
    }
}

fn rule(arguments: &Arguments) -> Result<Rule> {
    match arguments.u64("range")? {
        range @ 0..64 => Ok(Rule::from_rows(Artillery { range: range as usize })),
        _ => Err(Error::bad_input("`range` is longer than a row can be: give 63 at most")),
    }
}

/// The problem, for a catalogue or a library call.
pub fn problem() -> Problem {
    Problem::new("artillery", "Placements of guns that cannot hit each other", rule)
        .with_optional_parameter("range", "how many cells a gun fires", 2)
        .with_answer("count 4x4 range=1", "1234", "OEIS A006506")
        .with_answer("count 4x4 range=3 -k 4", "24", "four rooks stand in 4! ways")
}
