//! The catalogue of rowsweep. Each problem is a plugin, written against the public API alone.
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
mod dominoes;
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
        .with(dominoes::problem())
        .with(black_white::problem())
        .with(moore_nim::problem())
}
