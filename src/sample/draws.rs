//! This module draws paths exactly in proportion to their weights, one pick after another.
//!
//! Wherever several picks can follow, a uniform real number from 0 to 1 chooses among their shares of the weight. It is drawn
//! only to as many digits as the choice needs. In decimals, a choice stands only if the error of the shares cannot change it.
//! Any other path is drawn again in exact fractions, from the same digits. So both give the same paths.

use dashu_int::UBig;
use itertools::Itertools;
use rand_chacha::{ChaCha12Rng, rand_core::Rng};
use smallvec::SmallVec;

use super::prefix::{Prefix, PrefixEnd, Ways, paths_through};
use super::{replay::Replay, vector::BackwardStep};
use crate::arith::Real;
use crate::error::Result;
use crate::lower::Pick;

/// Returns the index of the weight in whose share a uniform number falls, or `None` if that cannot be told. No weight is 0.
type Choose<'a, N> = dyn Fn(&[N], &mut ChaCha12Rng) -> Option<usize> + Sync + 'a;

fn choose_exactly(weights: &[UBig], random: &mut ChaCha12Rng) -> usize {
    let total: UBig = weights.iter().sum();
    // The number lies between `digits` and the next integer, over 2 to the power `bits`.
    let (mut digits, mut bits) = (UBig::ZERO, 0);
    loop {
        (digits, bits) = ((digits << 64) + random.next_u64(), bits + 64);
        let (low, mut end) = (&digits * &total, UBig::ZERO);
        for (index, weight) in weights.iter().enumerate() {
            end += weight << bits;
            if &low + &total <= end {
                return index;
            } else if low < end {
                break;
            }
        }
    }
}

/// Does what [`choose_exactly`] does, unless the number is within `margin` of the end of a share.
fn choose_roughly(weights: &[Real], random: &mut ChaCha12Rng, margin: f64) -> Option<usize> {
    let total = weights.iter().fold(Real::ZERO, |total, &weight| total + weight);
    let (unit, number) = (Real::new(1, -total.split().1), random.next_u64() as f64 / 2f64.powi(64));
    let mut end = Real::ZERO;
    for (index, &weight) in weights.iter().enumerate() {
        end += weight;
        match (end * unit).to_f64() / (total * unit).to_f64() - number {
            distance if distance > margin => return Some(index),
            distance if distance >= -margin => return None,
            _ => {}
        }
    }
    None
}

/// One path as far as it has been drawn.
struct Draw<N> {
    /// It is `None` once a choice could not be told.
    picks: Option<Vec<Pick>>,
    prefix: Prefix<N>,
    random: ChaCha12Rng,
}

impl<N: Ways + PartialEq> Draw<N> {
    /// Draws the pick of one more step. `next` is empty scratch space.
    fn advance(&mut self, step: BackwardStep, choose: &Choose<N>, next: &mut Vec<PrefixEnd<N>>) {
        let Some(picks) = &mut self.picks else { return };
        self.prefix.branch(step, next);
        let groups = next.chunk_by(|a, b| a.pick == b.pick).map(|group| (group[0].pick, paths_through(group, step)));
        let (open, weights): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            groups.filter(|(_, weight)| *weight != N::default()).unzip();
        let Some(chosen) = (if open.len() > 1 { choose(&weights, &mut self.random) } else { Some(0) }) else {
            next.clear();
            return self.picks = None;
        };
        self.prefix.choose(step, open[chosen], next);
        picks.extend(open[chosen]);
        // Only the ratios between the ends matter.
        if let [only] = &mut self.prefix.ends[..] {
            only.ways = N::ONE;
        }
    }
}

impl Replay {
    /// Returns the picks of a path for each random stream. The total weight must not be 0.
    pub(super) fn draw(&self, streams: Vec<ChaCha12Rng>) -> Result<Vec<Vec<Pick>>> {
        // A share is a quotient of two decimals, and it and the number are rounded to doubles.
        self.draw_within(streams, self.error().map(|error| 3.0 * error + 4.0 * f64::EPSILON))
    }

    /// `margin` is `None` if the counts are exact.
    fn draw_within(&self, streams: Vec<ChaCha12Rng>, margin: Option<f64>) -> Result<Vec<Vec<Pick>>> {
        let Some(margin) = margin else {
            let paths = self.draw_by(streams, &|weights, random| Some(choose_exactly(weights, random)))?;
            return Ok(paths.into_iter().flatten().collect());
        };
        let paths = self.draw_by(streams.clone(), &|weights, random| choose_roughly(weights, random, margin))?;
        let doubtful =
            streams.into_iter().zip(&paths).filter(|(_, path)| path.is_none()).map(|(stream, _)| stream).collect_vec();
        let redrawn =
            if doubtful.is_empty() { Vec::new() } else { Self::new(self.graph.in_fractions()?)?.draw(doubtful)? };
        let mut redrawn = redrawn.into_iter();
        Ok(paths.into_iter().filter_map(|path| path.or_else(|| redrawn.next())).collect())
    }

    fn draw_by<N: Ways + PartialEq>(
        &self,
        streams: Vec<ChaCha12Rng>,
        choose: &Choose<N>,
    ) -> Result<Vec<Option<Vec<Pick>>>> {
        let empty = Prefix::empty(self);
        let start = |random| Draw { picks: Some(Vec::with_capacity(self.graph.len())), prefix: empty.clone(), random };
        let mut batch = streams.into_iter().map(start).collect_vec();
        self.follow_all(&mut batch, |draw, step, next| draw.advance(step, choose, next))?;
        Ok(batch.into_iter().map(|draw| draw.picks).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn choices_that_decimals_cannot_tell_are_made_as_fractions_make_them() {
        use rand_chacha::rand_core::SeedableRng;

        use super::*;
        use crate::{Board, CellRule, Counter, Orient, Query, Weight};

        let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
        let query = Query::new().weight("pieces", Weight::try_from(0.7).unwrap());
        let replay = counter.replay(&Board::new(3, 4), &query, false, 0.0).unwrap();
        let streams = || (0..50).map(ChaCha12Rng::seed_from_u64).collect_vec();
        let doubtful = replay.draw_by(streams(), &|weights, random| choose_roughly(weights, random, 0.03)).unwrap();
        assert!((5..45).contains(&doubtful.iter().flatten().count()));
        assert_eq!(replay.draw_within(streams(), Some(0.03)), replay.draw(streams()));
    }
}
