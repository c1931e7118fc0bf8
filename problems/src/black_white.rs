//! The black-white game without retreats. `docs/founding-problems.md` has the rules and the reasoning.

use rowsweep::{Arguments, Count, Error, Problem, Result, Rule};

use crate::moore_nim::losing_positions;

/// The gaps inside the white-black pairs are the piles of Moore's Nim; the gaps around the pairs do not matter.
fn wins(arguments: &Arguments) -> Result<Rule> {
    let pieces = arguments.u64("pieces")?;
    if pieces % 2 != 0 {
        return Err(Error::bad_input(format!("`pieces` must be even, half of each colour, and {pieces} is odd")));
    }
    let pairs = pieces / 2;
    let losses = losing_positions(arguments.count("cells")?, pairs, arguments.u64("moves")?)?;
    Ok(Rule::from(losses.less(pieces).with_free_piles(pairs + 1).complement()).with_layout(strip))
}

/// The cells from the left. A long gap is written as its length.
fn strip(gaps: &[Count]) -> String {
    let empty = |gap: &Count| {
        gap.to_u64().filter(|&cells| cells <= 40).map_or(format!("[{gap}]"), |cells| ".".repeat(cells as usize))
    };
    let (inside, around) = gaps.split_at(gaps.len() / 2);
    let pairs = inside.iter().zip(&around[1..]).map(|(inside, after)| format!("W{}B{}", empty(inside), empty(after)));
    empty(&around[0]) + &pairs.collect::<String>()
}

pub(crate) fn problem() -> Problem {
    Problem::new("black-white", "Layouts of the black-white strip game that the first player wins", wins)
        .with_parameter("cells", "the length of the strip")
        .with_parameter("pieces", "how many pieces stand on it, an even number")
        .with_parameter("moves", "the most pieces that one turn may slide")
        .with_judge(&["n", "k", "d"], "count cells={n} pieces={k} moves={d} --mod 1e9+7")
        .with_check("count cells=10 pieces=4 moves=2", "182", "the game played out")
        .with_check("count cells=10 pieces=6 moves=1", "142", "the game played out")
        .with_check("count cells=12 pieces=8 moves=2", "405", "the game played out")
}
