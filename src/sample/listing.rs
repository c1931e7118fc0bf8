//! This module gives out configurations one after another, by random or by ascending ranks.
//!
//! Each replay of the backward sweep unranks a whole batch, so that its cost is shared.

use std::{collections::VecDeque, fmt, sync::Arc};

use dashu_int::{UBig, ops::BitTest};
use rand_chacha::ChaCha12Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::{configuration::Configuration, piles, reorder::ClassWalk, replay::Replay};
use crate::arith::{Count, Number};
use crate::error::Result;
use crate::lower::{Meaning, Pick, Style};
use crate::model::PileLayout;
use crate::topology::BoardShape;

/// The size of a listing's first batch, which is small so that output starts at once. Each later one adds seven times
/// all that came before, which makes it eight times the last.
const FIRST_BATCH: u64 = 256;

/// The most memory that a batch may take.
const BATCH_BYTES: f64 = (64 << 20) as f64;

/// Which ranks are unranked: uniformly random ones for samples, or consecutive ones for a listing.
#[derive(Clone)]
pub(crate) enum RankOrder {
    Random { seed: u64, layout: Option<PileLayout> },
    Ascending { from: UBig },
}

/// The configurations that [`Counter::sample`](crate::Counter::sample) or [`Counter::enumerate`](crate::Counter::enumerate) gives.
///
/// An item is an error only if the run is stopped, and it is then the last. A clone shares the counts behind them.
/// A `Configurations<Number>` has their total weight in place of their number.
#[derive(Clone)]
pub struct Configurations<N = Count> {
    replay: Arc<Replay>,
    total: N,
    /// The number of ranks. Weighted paths have none, and are drawn pick by pick.
    ranks: Option<UBig>,
    order: RankOrder,
    /// It is there for a listing of a board that is not swept in reading order.
    walk: Option<ClassWalk>,
    /// The number of configurations that have been unranked.
    found: u64,
    /// The number that are still to be unranked.
    left: u64,
    /// The size of the largest batch that fits in memory.
    most_batch: u64,
    /// The picks of the configurations that are unranked but not yet given out.
    ready: VecDeque<Vec<Pick>>,
}

/// Draws an exactly uniform number below `bound` by rejection, in at most two tries on average. `bound` must not be 0.
fn uniform_below(bound: &UBig, random: &mut ChaCha12Rng) -> UBig {
    let mut bytes = vec![0; bound.bit_len().div_ceil(8)];
    loop {
        random.fill_bytes(&mut bytes);
        let number = UBig::from_le_bytes(&bytes) >> (8 * bytes.len() - bound.bit_len());
        if number < *bound {
            return number;
        }
    }
}

/// Returns the random stream of one sample. Each has its own, so a sample does not depend on how many are drawn, or in
/// what batches. The generator is ChaCha12 (Bernstein, "ChaCha, a variant of Salsa20", 2008).
fn stream(seed: u64, sample: u64) -> ChaCha12Rng {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut random = ChaCha12Rng::from_seed(key);
    random.set_stream(sample);
    random
}

impl Configurations<Number> {
    /// Prepares to give out at most `most` configurations, or refuses if even one would not fit in memory.
    pub(crate) fn new(replay: Replay, order: RankOrder, most: u64) -> Result<Self> {
        let (paths, context) = (replay.sum_of_paths(), &replay.graph.context);
        let ranks = (replay.graph.weights.weights.is_empty() && !paths.is_decimal()).then(|| replay.total());
        let bytes_each = (8 * replay.graph.len() + paths.bits() / 4 + 800 + 96 * replay.graph.starts.len()) as f64;
        // Beside the batch, one configuration at a time is expanded into cells and printed.
        let decoder = &replay.graph.decoder;
        let shown_bytes = decoder.order.len() as f64
            * if matches!(decoder.style, Style::Tiles | Style::Links) { 1800.0 } else { 500.0 };
        context.require(replay.bytes + 2.0 * bytes_each + shown_bytes, "a configuration")?;
        let room = (context.limits.memory() as f64 - replay.bytes - shown_bytes).min(2.0 * BATCH_BYTES);
        let most_batch = (room / 2.0 / bytes_each).clamp(1.0, 65536.0) as u64;
        let left = match (&order, &ranks) {
            _ if paths.is_zero() => 0,
            (RankOrder::Ascending { from }, Some(ranks)) => {
                u64::try_from(ranks - from.min(ranks)).unwrap_or(most).min(most)
            }
            _ => most,
        };
        let is_reordered = matches!(order, RankOrder::Ascending { .. }) && !decoder.is_in_reading_order;
        let walk = ranks.clone().filter(|_| is_reordered).map(ClassWalk::new);
        let (total, replay) = (replay.weight_of(paths)?, Arc::new(replay));
        Ok(Self { replay, total, ranks, order, walk, found: 0, left, most_batch, ready: VecDeque::new() })
    }

    /// The graph must have no weights.
    pub(crate) fn into_counted(self) -> Configurations {
        let Self { replay, total, ranks, order, walk, found, left, most_batch, ready } = self;
        Configurations { replay, total: total.into_count(), ranks, order, walk, found, left, most_batch, ready }
    }
}

impl<N> Configurations<N> {
    /// The number of configurations that these are taken from, or their total weight.
    pub fn total(&self) -> &N {
        &self.total
    }

    /// The width and the number of rows of each configuration, or two zeros if they have no cells.
    pub fn size(&self) -> (usize, usize) {
        (self.replay.graph.decoder.holes.ncols(), self.replay.graph.decoder.holes.nrows())
    }

    /// What the rows of each configuration stand for.
    pub fn shape(&self) -> BoardShape {
        self.replay.graph.decoder.order.shape()
    }

    pub(crate) fn style(&self) -> Style {
        self.replay.graph.decoder.style
    }

    /// Refuses unless the caller can keep configurations that take so many bytes. It may change in any release.
    #[doc(hidden)]
    pub fn require_room(&self, bytes: f64) -> Result<()> {
        self.replay.graph.context.require(self.replay.bytes + bytes, "keeping so many samples")
    }

    /// Unranks the next batch. If that fails, nothing is left, so the error is the last item.
    fn refill(&mut self) -> Result<()> {
        let is_listing = matches!(self.order, RankOrder::Ascending { .. });
        let wanted = if is_listing { FIRST_BATCH + 7 * self.found } else { self.most_batch };
        let (batch, left) = (wanted.min(self.most_batch).min(self.left), std::mem::take(&mut self.left));
        let numbers = self.found..self.found + batch;
        let mut found = match (&self.order, &self.ranks, &mut self.walk) {
            (RankOrder::Ascending { from }, _, Some(walk)) => {
                walk.batch(&self.replay.graph, &(from + self.found), wanted.min(self.most_batch))?
            }
            (RankOrder::Ascending { from }, _, None) => {
                self.replay.unrank(numbers.map(|number| from + number).collect())?
            }
            (&RankOrder::Random { seed, .. }, Some(ranks), _) => {
                self.replay.unrank(numbers.map(|number| uniform_below(ranks, &mut stream(seed, number))).collect())?
            }
            (&RankOrder::Random { seed, .. }, None, _) => {
                self.replay.draw(numbers.map(|number| stream(seed, number)).collect())?
            }
        };
        found.truncate(batch as usize);
        (self.found, self.left, self.ready) =
            (self.found + found.len() as u64, left - found.len() as u64, found.into());
        Ok(())
    }
}

impl<N> Iterator for Configurations<N> {
    type Item = Result<Configuration>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty()
            && self.left > 0
            && let Err(error) = self.refill()
        {
            return Some(Err(error));
        }
        let (number, picks) = (self.found - self.ready.len() as u64, self.ready.pop_front()?);
        let decoder = &self.replay.graph.decoder;
        let mut configuration = Configuration::read(decoder, &picks);
        if let (Meaning::Piles(knapsack), RankOrder::Random { seed, layout }) = (&decoder.meaning, &self.order) {
            // The piles use the sample's stream from where the draw of its rank ended, so that draw is repeated.
            let mut random = stream(*seed, number);
            self.ranks.iter().for_each(|ranks| _ = uniform_below(ranks, &mut random));
            configuration.piles = piles::deal(knapsack, &picks, |bound| uniform_below(bound, &mut random));
            configuration.layout = layout.as_ref().map(|layout| layout(&configuration.piles));
        }
        Some(Ok(configuration))
    }
}

impl<N: fmt::Debug> fmt::Debug for Configurations<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Configurations").field("total", &self.total).finish_non_exhaustive()
    }
}
