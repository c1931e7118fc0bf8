//! This module serves the rules about what is joined to what: `connected` and `acyclic`.
//!
//! A state says which links cross the frontier, which are its *plugs*. It also says which of those are already joined
//! behind the frontier, which is their *partition*. This is frontier-based search (Kawahara, Inoue, Iwashita and
//! Minato, "Frontier-based search for enumerating all constrained subgraphs with compressed representation", 2017).
//! Nothing here knows the shape of the board: a site may take and give any list of plugs, and links may cross.

mod junction;
mod partition;

pub(crate) use self::partition::{Demands, Partition, PartitionUpdate};
pub(super) use self::{
    junction::{Junction, Visit},
    partition::Splice,
};
