//! Domino tilings, as a machine with a command line of its own.
//!
//! ```text
//! cargo run --example domino_machine -- count dominoes 8x8
//! ```

use std::process::ExitCode;

use rowsweep::{Catalogue, Machine, Problem, Rule, Step, Transition};

struct Dominoes;

impl Machine for Dominoes {
    /// Bit `x` tells whether a domino already covers the next cell to come in column `x`.
    type State = u64;

    fn start(&self, _: usize) -> u64 {
        0
    }

    fn successors(&self, step: Step, &covered: &u64, push: &mut dyn FnMut(Transition<u64>)) {
        let here = 1 << step.x;
        if covered & here != 0 {
            return push(Transition::to(covered & !here));
        }
        // Upright, and so covering the cell below; or flat, and covering the one to the right.
        push(Transition::to(covered | here).grade(1));
        if step.x + 1 < step.width && covered & here << 1 == 0 {
            push(Transition::to(covered | here << 1).grade(1));
        }
    }

    fn accepts(&self, &covered: &u64) -> bool {
        covered == 0
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn max_width(&self) -> usize {
        u64::BITS as usize
    }

    fn grade_name(&self) -> &str {
        "tiles"
    }
}

fn problem() -> Problem {
    Problem::new("dominoes", "Tilings by dominoes", |_| Ok(Rule::from_machine(Dominoes)))
        .with_check("count 8x8", "12988816", "OEIS A004003")
        .with_check("sequence 2xN N=1..6", "1 1\n2 2\n3 3\n4 5\n5 8\n6 13", "the Fibonacci numbers")
}

fn main() -> ExitCode {
    rowsweep::cli::main(Catalogue::new().with(problem()))
}

#[test]
fn it_passes_its_check_and_agrees_with_the_tile_rule() -> rowsweep::Result<()> {
    let printed = |request: &str, problem: &Problem| {
        let mut bytes = Vec::new();
        request.parse::<rowsweep::Request>()?.run(problem, &rowsweep::Settings::new(), &mut bytes)?;
        Ok::<_, rowsweep::Error>(String::from_utf8(bytes).unwrap())
    };
    assert!(printed("check", &problem())?.contains("ok      `is_symmetric`"));
    let (request, tiles) = ("sequence NxN N=0..10", rowsweep_problems::catalogue().get("dominoes")?);
    assert_eq!(printed(request, &problem())?, printed(request, &tiles)?);
    Ok(())
}
