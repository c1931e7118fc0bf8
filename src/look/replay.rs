//! The backward sweep, played again in forward order.
//!
//! Of N vectors it keeps every √N-th, and recomputes those between when they are wanted. If that does not fit, it keeps fewer
//! and does the same again within each stretch: d levels hold d N^(1/d) vectors, and take d sweeps.

use std::ops::Range;

use dashu_int::UBig;

use super::{
    trail::Trail,
    vector::{Sides, Vector},
};
use crate::error::{ErrorKind, Result};

/// Each is tried if the one before does not fit.
const LEVELS: [u32; 3] = [2, 3, 6];

/// The vectors at work beside those that are kept.
const WORKING: usize = 6;

/// Progress is reported after about this much memory is written.
const REPORTED_BYTES: f64 = 1e6;

pub(crate) struct Replay {
    pub(super) trail: Trail,
    /// The vectors that a level keeps, and the steps between those of the first.
    fan: usize,
    stride: usize,
    kept: Vec<Vector>,
    /// The most memory during a replay.
    pub(super) bytes: f64,
}

struct Player<'a> {
    trail: &'a Trail,
    shared: bool,
    /// Fresh memory from the system costs more than a step.
    spare: Vec<Vector>,
    unreported: f64,
}

impl Replay {
    pub(crate) fn new(trail: Trail) -> Result<Self> {
        let entries = (0..trail.len()).map(|step| trail.stage(step).sources() as f64 * trail.lanes[step].len() as f64);
        let least = entries.fold(0.0, f64::max) * if trail.is_scored { 16.0 } else { 8.0 };
        let attempt = |levels: u32| {
            let fan = (2usize..).find(|fan| fan.pow(levels) >= trail.len()).unwrap_or(2);
            let (stride, mut bytes) = (fan.pow(levels - 1), 0f64);
            let mut check = |vector: f64| {
                bytes = bytes.max(trail.bytes + (levels as usize * fan + WORKING) as f64 * vector);
                trail.limits.require(bytes, "keeping the counts of the states")
            };
            check(least)?;
            let kept = trail.sharing(0, |shared| {
                Player { trail: &trail, shared, spare: Vec::new(), unreported: 0.0 }.keep(
                    0..trail.len(),
                    &end(&trail),
                    stride,
                    |player, step, vector| {
                        check(vector.bytes())?;
                        player.report("sweeping", trail.len() - step, vector)
                    },
                )
            })?;
            Ok((fan, stride, kept, bytes))
        };
        let mut outcome: Result<_> = attempt(LEVELS[0]);
        for &levels in &LEVELS[1..] {
            outcome =
                outcome.or_else(|error| if error.kind() == ErrorKind::TooLarge { attempt(levels) } else { Err(error) });
        }
        let (fan, stride, kept, bytes) = outcome?;
        Ok(Self { trail, fan, stride, kept, bytes })
    }

    /// The number of configurations.
    pub(crate) fn total(&self) -> UBig {
        if self.trail.lanes[0].is_empty() { UBig::ZERO } else { self.kept[0].count(0) }
    }

    /// Calls `visit` for each step in order, and tells it whether it is in the pool of threads. It has `walkers` things to do each time.
    pub(super) fn play(&self, walkers: usize, mut visit: impl FnMut(Sides, bool) -> Result<()> + Send) -> Result<()> {
        self.trail.sharing(walkers, |shared| {
            let mut player = Player { trail: &self.trail, shared, spare: Vec::new(), unreported: 0.0 };
            player.play(0..self.trail.len(), &self.kept, &end(&self.trail), [self.stride, self.fan], &mut visit)
        })
    }
}

fn end(trail: &Trail) -> Vector {
    Vector::unit(trail.lanes[trail.len()].clone())
}

impl Player<'_> {
    /// The vector before every `stride`-th of some steps, from the one after the last.
    fn keep(
        &mut self,
        steps: Range<usize>,
        end: &Vector,
        stride: usize,
        mut watch: impl FnMut(&mut Self, usize, &Vector) -> Result<()>,
    ) -> Result<Vec<Vector>> {
        let (mut kept, mut passing) = (Vec::new(), None);
        for step in steps.clone().rev() {
            let mut before = self.spare.pop().unwrap_or_default();
            self.trail.backward(step, passing.as_ref().or(kept.last()).unwrap_or(end), &mut before, self.shared);
            watch(self, step, &before)?;
            self.spare.extend(passing.take());
            if (step - steps.start).is_multiple_of(stride) { kept.push(before) } else { passing = Some(before) }
        }
        kept.reverse();
        Ok(kept)
    }

    fn play(
        &mut self,
        steps: Range<usize>,
        kept: &[Vector],
        end: &Vector,
        [stride, fan]: [usize; 2],
        visit: &mut dyn FnMut(Sides, bool) -> Result<()>,
    ) -> Result<()> {
        for (at, (step, before)) in steps.clone().step_by(stride).zip(kept).enumerate() {
            let after = kept.get(at + 1).unwrap_or(end);
            if stride == 1 {
                visit(Sides { trail: self.trail, step, before, after }, self.shared)?;
                continue;
            }
            let stretch = step..steps.end.min(step + stride);
            let inner = self.keep(stretch.clone(), after, stride / fan, |player, _, vector| {
                player.report("replaying", step, vector)
            })?;
            self.play(stretch, &inner, after, [stride / fan, fan], visit)?;
            self.spare.extend(inner);
        }
        Ok(())
    }

    fn report(&mut self, stage: &'static str, steps_done: usize, vector: &Vector) -> Result<()> {
        self.unreported += vector.bytes() + 1e3;
        if self.unreported < REPORTED_BYTES {
            return Ok(());
        }
        self.unreported = 0.0;
        self.trail.limits.report(stage, Some(steps_done as f64 / self.trail.len() as f64))
    }
}
