//! The catalogue of rowsweep. Each problem is a problem file, or a plugin written against the public API alone.
//!
//! ```
//! use rowsweep::{Arguments, Board, Counter, Query};
//!
//! let rule = rowsweep_problems::catalogue().get("knights")?.rule(&Arguments::new())?;
//! assert_eq!(Counter::new(rule).count(&Board::new(4, 4), &Query::new().grade(3))?, 276);
//! # Ok::<(), rowsweep::Error>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

use rowsweep::Catalogue;

mod black_white;
mod hard_squares;
mod kings;
mod knights;
mod moore_nim;

/// Every built-in problem.
pub fn catalogue() -> Catalogue {
    Catalogue::new()
        .with(knights::problem())
        .with(kings::problem())
        .with(hard_squares::problem())
        .with_toml("dominoes", include_str!("../rules/dominoes.toml"))
        .with_toml("leapers", include_str!("../rules/leapers.toml"))
        .with_toml("hard-hexagons", include_str!("../rules/hard-hexagons.toml"))
        .with_toml("colourings", include_str!("../rules/colourings.toml"))
        .with_toml("monomer-dimer", include_str!("../rules/monomer-dimer.toml"))
        .with_toml("trominoes", include_str!("../rules/trominoes.toml"))
        .with_toml("dominating-sets", include_str!("../rules/dominating-sets.toml"))
        .with_toml("ising", include_str!("../rules/ising.toml"))
        .with_toml("paths", include_str!("../rules/paths.toml"))
        .with_toml("cycles", include_str!("../rules/cycles.toml"))
        .with_toml("hamiltonian-cycles", include_str!("../rules/hamiltonian-cycles.toml"))
        .with_toml("spanning-trees", include_str!("../rules/spanning-trees.toml"))
        .with_toml("connected-sets", include_str!("../rules/connected-sets.toml"))
        .with(black_white::problem())
        .with(moore_nim::problem())
}
