//! The leading eigenvalues of a transfer matrix, and the densities of its grades on an endless strip.
//!
//! A stored graph is cut into its strongly connected [`parts`]. An operator that stores no edges is taken [`whole`]. Either
//! gives a [`round`] of rows as a matrix. Its [`perron`] root and vectors come first, and from those the [`densities`] and the
//! other [`eigenvalues`]. Both searches build a [`krylov`] basis, and solve its small problem in [`schur`] form.

mod densities;
mod eigenvalues;
mod floating;
mod krylov;
mod leading;
mod parts;
mod perron;
mod round;
mod schur;
mod whole;

pub(crate) use self::leading::{Leading, SpectrumTask};
pub(crate) use self::parts::of_graph;
pub(crate) use self::perron::Radius;
pub(crate) use self::round::LEAST_STATE_BYTES;
pub(crate) use self::whole::of_operator;
