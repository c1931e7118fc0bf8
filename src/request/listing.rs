//! The `sample` and `enumerate` commands give configurations, which are found a batch at a time as they are read.

use std::hash::{BuildHasher, RandomState};

use super::{builder::Request, command::Verb, options::Options};
use crate::arith::Number;
use crate::counter::Counter;
use crate::error::Result;
use crate::model::{Board, Rule};
use crate::plot::Overlay;
use crate::sample::{Configuration, Configurations};

/// The reply to `sample` or `enumerate`.
#[derive(Debug)]
pub struct Listing {
    /// The first configurations, if they have been taken out of `rest` for a picture.
    pub(super) drawn: Vec<Configuration>,
    /// The configurations that are still to be found.
    pub rest: Configurations<Number>,
    /// The seed of the samples. It is `None` for `enumerate`.
    pub(super) seed: Option<u64>,
    pub(super) rule: Rule,
    /// What a picture of the configurations shows besides.
    pub overlays: Vec<Overlay>,
}

impl Listing {
    pub(super) fn new(request: &Request, counter: &Counter, board: &Board, overlays: Vec<Overlay>) -> Result<Self> {
        let Options { query, seed, from, limit, .. } = &request.options;
        // A new seed has only 32 bits, so that it is easy to type again.
        let seed = (request.command.verb == Verb::Sample).then(|| seed.unwrap_or(RandomState::new().hash_one(0) >> 32));
        let rest = match seed {
            Some(seed) => counter.weighted_sample(board, query, seed, limit.unwrap_or(1))?,
            None => counter.listing(board, query, from, limit.unwrap_or(u64::MAX))?,
        };
        Ok(Self { drawn: Vec::new(), rest, seed, rule: counter.rule().clone(), overlays })
    }

    /// Returns all the configurations. Each call finds them anew, so that they are never all in memory.
    pub(super) fn configurations(&self) -> impl Iterator<Item = Result<Configuration>> {
        self.drawn.iter().cloned().map(Ok).chain(self.rest.clone())
    }
}
