//! This module chooses the picture for each kind of reply, and gives it its headings.

use itertools::Itertools;

use crate::error::Result;
use crate::plot::{MOST_DRAWN_CELLS, Plot};
use crate::request::bench::Benches;
use crate::request::builder::Request;
use crate::request::counters::CounterCache;
use crate::request::reply::Reply;

/// The most configurations in a picture.
const MOST_DRAWN: usize = 16;

impl Reply<'_> {
    /// Has a sequence or a listing keep what its picture needs. It must be called before the reply is read.
    pub(in crate::request) fn prepare_picture(&mut self) -> Result<()> {
        match self {
            Self::Sequence(terms) => terms.prepare_picture(),
            Self::Listing(listing) => {
                let (width, length) = listing.rest.size();
                let most = MOST_DRAWN.min(MOST_DRAWN_CELLS / width.saturating_mul(length).max(1));
                listing.drawn = listing.rest.by_ref().take(most).try_collect()?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl Request {
    /// Draws a reply, if its kind has a picture. It is for the Python package, and may change in any release.
    #[doc(hidden)]
    pub fn draw(&self, reply: &Reply<'_>, CounterCache { problem, .. }: &CounterCache) -> Option<Result<Plot>> {
        let mut heading = self.heading.clone();
        let picture = match reply {
            Reply::Counts(table) => Plot::of_table(table),
            Reply::Sequence(terms) => Ok(Plot::of_terms(terms.heights.clone()?)),
            Reply::Listing(listing) => {
                heading.extend(listing.seed.map(|seed| format!(" --seed {seed}")));
                Plot::of_configurations(&listing.drawn)
                    .and_then(|plot| listing.overlays.iter().try_fold(plot, Plot::with_overlay))
            }
            // A heat map shows shares of the total, which residues do not give.
            Reply::Marginals(marginals, overlays) if self.options.query.modulus.is_none() => {
                Plot::of_marginals(marginals).and_then(|plot| overlays.iter().try_fold(plot, Plot::with_overlay))
            }
            Reply::Benches(Benches(all)) => {
                let (values, benches): (_, Vec<_>) =
                    all.iter().map(|(n, bench)| (n.clone().unwrap_or_default(), bench)).unzip();
                Ok(if let [only] = benches[..] { Plot::of_bench(only) } else { Plot::of_benches(values, &benches) })
            }
            _ => return None,
        };
        let title = if problem.about().is_empty() { problem.name() } else { problem.about() };
        Some(picture.map(|picture| picture.titled(title, &heading)))
    }
}
