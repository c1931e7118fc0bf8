//! These are the parts of a request that the Python package is built on. They may change in any release.

pub use super::bench::Benches;
pub use super::check::report::CheckReport;
pub use super::counters::CounterCache;
pub use super::input::Input;
pub use super::keywords::in_keywords;
pub use super::listing::Listing;
pub use super::render::b_file::BFile;
pub use super::render::format::Render;
pub use super::reply::Reply;
pub use super::sequence::SequenceTerms;
pub use super::small_rules::Summary;
pub use super::variable::NumberedTerm;
pub use crate::platform::threads_that_fit;

/// Returns the number that checkpoints and shards know a rule by, if it has one.
pub fn identity(rule: &crate::model::Rule) -> Option<u128> {
    rule.origin.as_ref().map(|origin| origin.identity)
}
