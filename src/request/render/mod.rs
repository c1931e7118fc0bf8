//! Replies are rendered here as text, JSON, CSV or pictures. A reply whose rendering is long has a file of its own.

pub(super) mod b_file;
mod bench;
mod explanation;
pub(crate) mod format;
mod growth;
mod listing;
mod marginals;
mod pictures;
mod replies;
mod summary;
mod terms;
