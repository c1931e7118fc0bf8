//! The operator that stores no list of edges.
//!
//! A state is a string with a symbol for each column, and its offset in the vector is its rank among the states that can
//! occur. [`reachable`] finds those as a decision [`diagram`]. [`segments`] cuts each row into a few runs of cells, each of
//! which touches only a window of columns. A segment is one trip through memory: it runs one small program in the cache
//! for every choice of the other columns. [`addresses`] says where those states lie, [`batches`] groups them into lanes, and
//! [`variants`] compiles the small program for each kind of batch. With weights, [`deferral`] first spares it most products.

mod addresses;
mod batches;
mod deferral;
mod diagram;
mod operator;
mod reachable;
mod segments;
mod variants;

pub(crate) use self::operator::RankedOperator;
pub(crate) use self::reachable::{MOST_COLUMNS, MOST_WORK, ReachableStates};
