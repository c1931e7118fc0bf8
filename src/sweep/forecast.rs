//! Forecasts how many digits an exact count will have, from its first few lengths. It may refuse a job, but no count
//! rests on it.

use dashu_int::UBig;
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::system::LinearSystem;
use crate::arith::{UpperBound, too_many_digits};
use crate::error::Result;
use crate::platform::{MOST_BITS, Threads};

/// A board of fewer periods than this is not worth a forecast.
const FORECAST_FROM: u32 = 1 << 16;

/// The pattern of zeros in the vector is given this many steps to repeat.
const MOST_STEPS: usize = 1 << 10;

/// Refuses if the `wanted` lanes grow exponentially, and will be past the limit at output `last`.
///
/// Otherwise it returns the period of the vectors' pattern of zeros. Counts that lie that far apart grow alike, though
/// their neighbours may all be 0.
pub(crate) fn forecast(system: &LinearSystem, wanted: &[usize], last: &UBig) -> Result<usize> {
    if *last < FORECAST_FROM.into() {
        return Ok(1);
    }
    let bounds = UpperBound::LADDER[1];
    let (mut trajectory, mut seen, mut steps) = (system.start(&bounds, Threads::One)?, HashMap::new(), 0);
    let period = loop {
        let pattern: Vec<u8> = trajectory.runner.save().into_iter().map(|bound| u8::from(bound != 0)).collect();
        match seen.insert(xxh3_64(&pattern), steps) {
            Some(earlier) => break steps - earlier,
            None if steps == MOST_STEPS => return Ok(1),
            None => trajectory.step().map(|()| steps += 1)?,
        }
    };

    // The digits of a polynomial gain as much from each doubling of the length, and those of an exponential twice as much.
    let (quarter, mut bits) = ((2 * steps + 32).next_multiple_of(period), [0.0; 3]);
    for (bits, quarters) in bits.iter_mut().zip([1, 2, 4]) {
        while steps < quarters * quarter + last % period {
            trajectory.step().map(|()| steps += 1)?;
        }
        let output = trajectory.output()?;
        let Some(found) = bounds.bits(wanted.iter().map(|&lane| output[lane]).max().unwrap_or(0)) else {
            return Ok(period);
        };
        *bits = found as f64;
    }
    let (early, late) = (bits[1] - bits[0], bits[2] - bits[1]);
    let foreseen = (late - 1.0) / (2 * quarter) as f64 * last.to_f64().value();
    // Terms of both signs may cancel to far less than their bound.
    if early >= 8.0 && !system.lanes.weighting.is_signed() && late > 1.8 * early && foreseen > 1.05 * MOST_BITS as f64 {
        return Err(too_many_digits(foreseen));
    }
    Ok(period)
}
