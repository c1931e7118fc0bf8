//! Moore's Nim: a turn takes stones from 1 to `moves` piles, and whoever cannot move loses.

use rowsweep::{Arguments, Count, Error, Knapsack, Problem, Result, Rule};

/// Moore's theorem: a position loses exactly if, at every bit, the piles with that bit set number a multiple of `moves + 1`.
pub(crate) fn losing_positions(stones: Count, piles: u64, moves: u64) -> Result<Knapsack> {
    if moves == 0 {
        return Err(Error::bad_input("`moves` is 0, which leaves no turn to take: give 1 or more"));
    }
    Ok(Knapsack::new(stones, piles, |set| set % moves.saturating_add(1) == 0))
}

fn losses(arguments: &Arguments) -> Result<Rule> {
    Ok(losing_positions(arguments.count("stones")?, arguments.u64("piles")?, arguments.u64("moves")?)?.into())
}

pub(crate) fn problem() -> Problem {
    Problem::new("moore-nim", "Losing positions of Moore's Nim", losses)
        .with_parameter("piles", "how many piles there are, in order, empty ones included")
        .with_parameter("stones", "how many stones they hold in all")
        .with_optional_parameter("moves", "the most piles that one turn may take from", 1)
        .with_check("count piles=4 stones=14", "216", "OEIS A237711")
        .with_check("sequence piles=4 stones=N N=2..6", "2 6\n3 0\n4 7\n5 0\n6 36", "OEIS A237711")
}
