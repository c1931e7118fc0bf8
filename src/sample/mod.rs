//! This module finds the configurations themselves: samples, listings and marginals.
//!
//! A configuration is a path through an unmerged [`graph`] whose edges say what they pick. A backward sweep counts the
//! ways to finish from every node ([`vector`]), and is played again in forward order ([`replay`]) from a few
//! [`snapshots`]. Those counts lead to the path of any rank ([`unrank`]), and a sample is the path of a random rank
//! ([`listing`]). They also give the [`rank`](mod@rank) of a configuration, and with a forward sweep the number of paths
//! through each edge ([`marginals`](mod@marginals)).
//!
//! A graph that would not repay storing is grown again, one [`layer`] at a time ([`regrow`]). A board that is not swept in
//! reading order is still listed in it ([`reorder`]).

mod configuration;
mod drawing;
mod draws;
mod graph;
mod layer;
mod limbs;
mod listing;
mod marginals;
mod piles;
mod prefix;
mod rank;
mod regrow;
mod reorder;
mod replay;
mod snapshots;
mod unrank;
mod vector;
mod weights;

pub use self::configuration::{Configuration, Placement};
pub use self::listing::Configurations;
pub use self::marginals::Marginals;
pub(crate) use self::rank::{expect_same_holes, no_configuration, rank};
pub(crate) use self::{
    graph::LayeredGraph,
    listing::RankOrder,
    marginals::{marginals, marginals_of},
    replay::Replay,
};
