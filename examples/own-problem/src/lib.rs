//! Guns that fire `range` cells along their row and their column, placed so that none can hit another.

use rowsweep::{Arguments, Error, Problem, Result, RowRule, Rule};

struct Artillery {
    range: usize,
}

impl Artillery {
    /// Every way to add guns to the right of those in `row`, that row itself first.
    fn rows_from(&self, row: Vec<usize>, width: usize) -> Box<dyn Iterator<Item = Vec<usize>> + '_> {
        let first = row.last().map_or(0, |last| last + self.range + 1);
        let start = row.clone();
        let longer = (first..width).flat_map(move |column| self.rows_from([&start[..], &[column]].concat(), width));
        Box::new(std::iter::once(row).chain(longer))
    }
}

impl RowRule for Artillery {
    /// The columns of the row's guns.
    type Profile = Vec<usize>;

    fn profiles(&self, width: usize) -> impl Iterator<Item = Vec<usize>> {
        self.rows_from(Vec::new(), width)
    }

    fn window(&self) -> usize {
        self.range
    }

    fn allows(&self, earlier: &[Vec<usize>], next: &Vec<usize>) -> bool {
        earlier.iter().flatten().all(|column| !next.contains(column))
    }

    fn grade(&self, _: &[Vec<usize>], next: &Vec<usize>) -> i64 {
        next.len() as i64
    }

    fn cell(&self, row: &Vec<usize>, x: usize) -> Option<u32> {
        Some(row.contains(&x).into())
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
        _ => Err(Error::bad_input("`range` is too long for any board that could be counted: give 63 at most")),
    }
}

/// The problem, for a catalogue or a library call.
pub fn problem() -> Problem {
    Problem::new("artillery", "Placements of guns that cannot hit each other", rule)
        .with_optional_parameter("range", "how many cells a gun fires", 3)
        .with_check("count 4x4 range=1", "1234", "OEIS A006506")
        .with_check("count 4x4 range=3 -k 4", "24", "four rooks stand in 4! ways")
}
