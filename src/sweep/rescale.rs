//! Keeps a vector of doubles within their range, and tells when that cannot be done.
//!
//! All words share one power of 2, so rescaling rounds nothing. A word that overflows stays infinite, and is seen after
//! its row. One that vanishes would not be seen, so that is ruled out before the row.

use std::sync::atomic::{AtomicU64, Ordering};

use super::vector::StateVector;
use crate::arith::Word;
use crate::platform::Threads;

/// A product is kept above 2 to this power, which is a little above the least normal double.
pub(super) const LEAST_TWOS: f64 = -1020.0;

/// The greatest word is brought to 2 to this power, which leaves a row room to grow.
const RESCALED_TWOS: i64 = 400;

/// That is done before it is needed once the greatest word has passed 2 to this power.
const MOST_TWOS: i64 = 500;

/// Gets a vector of doubles ready for a row in which no path multiplies by less than 2 to the power `least_twos`.
///
/// Returns the power of 2 that it was divided by. Returns `None` if a word has overflowed, or could vanish in the row.
pub(super) fn rescale<W: Word>(
    vector: &mut StateVector<W>,
    floor: usize,
    least_twos: f64,
    threads: Threads,
) -> Option<i64> {
    // Doubles that are not negative ascend with their bits. Taking 1 off turns 0 into the greatest.
    let (below_least, greatest) = (AtomicU64::new(u64::MAX), AtomicU64::new(0));
    vector.for_each_live(floor, threads, &|words| {
        let bits = words.iter().map(|word| word.to_u64());
        let (low, high) = bits.fold((u64::MAX, 0), |(low, high), bits| (bits.wrapping_sub(1).min(low), bits.max(high)));
        if low < below_least.load(Ordering::Relaxed) || high > greatest.load(Ordering::Relaxed) {
            below_least.fetch_min(low, Ordering::Relaxed);
            greatest.fetch_max(high, Ordering::Relaxed);
        }
    });
    let twos = |bits: u64| (bits >> 52) as i64 - 1023;
    let (least, greatest) = match (below_least.into_inner(), greatest.into_inner()) {
        (_, 0) => return Some(0),
        (_, greatest) if greatest >= f64::INFINITY.to_bits() || least_twos < LEAST_TWOS => return None,
        (below_least, greatest) => (twos(below_least + 1), twos(greatest)),
    };
    let has_room = |least: i64| least as f64 + least_twos >= LEAST_TWOS;
    if greatest <= MOST_TWOS && has_room(least) {
        return Some(0);
    }
    let excess = Some(greatest - RESCALED_TWOS).filter(|excess| has_room(least - excess))?;
    let lowered = |bits: u64| if bits == 0 { 0 } else { bits.wrapping_add_signed(-excess << 52) };
    vector.for_each_live(floor, threads, &|words| {
        words.iter_mut().for_each(|word| *word = W::from_u64(lowered(word.to_u64())));
    });
    Some(excess)
}
