//! This module plays the backward sweep again in forward order, which is the order in which paths are followed.
//!
//! Of N vectors it keeps every √N-th, and computes those between again when they are wanted. If that does not fit in
//! memory, it uses more levels of [snapshots](super::snapshots).

use std::{ops::Range, sync::Arc};

use dashu_int::UBig;
use itertools::Itertools;

use super::graph::LayeredGraph;
use super::snapshots::most_held;
use super::vector::{BackwardStep, CountVector, SHARED_FROM};
use crate::arith::{Number, Real};
use crate::error::{Error, Result};
use crate::platform::Threads;
use crate::sweep::error_after;
use crate::topology::SweepOrder;

/// The numbers of levels of snapshots. Each is tried if the one before does not fit in memory.
const LEVELS: [u32; 4] = [2, 3, 6, 24];

/// The vectors that are at work beside the snapshots, each counted as large as the widest.
const WORKING_VECTORS: f64 = 5.0;

/// Vectors are used again for other steps, so a snapshot is taken to hold this many times the memory that it needs.
const SPARE_ROOM: f64 = 1.2;

/// Progress is reported after about this much memory is written.
const REPORTED_BYTES: f64 = 1e6;

/// A graph with the snapshots of one backward sweep, from which that sweep can be replayed any number of times.
pub(crate) struct Replay {
    pub(super) graph: Arc<LayeredGraph>,
    /// The number of snapshots that each level keeps.
    fan_out: usize,
    /// The snapshots of the coarsest level, in order from step 0.
    snapshots: Vec<CountVector>,
    /// The most memory that a replay takes.
    pub(super) bytes: f64,
}

impl Replay {
    /// Sweeps the graph backward once, with the fewest levels of snapshots that fit in memory.
    pub(crate) fn new(graph: LayeredGraph) -> Result<Self> {
        let mut replay = Self { graph: graph.into(), fan_out: 2, snapshots: Vec::new(), bytes: 0.0 };
        let mut outcome = replay.take_snapshots(LEVELS[0]);
        for &levels in &LEVELS[1..] {
            if outcome.as_ref().is_err_and(Error::is_out_of_memory) {
                outcome = replay.take_snapshots(levels);
            }
        }
        outcome.map(|()| replay)
    }

    /// Makes the first backward sweep. The length of the counts shows only on the way, so memory is checked at each step.
    fn take_snapshots(&mut self, levels: u32) -> Result<()> {
        self.fan_out = (2usize..).find(|fan_out| fan_out.saturating_pow(levels) >= self.graph.len()).unwrap_or(2);
        let fixed_bytes = self.graph.prepare(self.fan_out) + (levels as usize * self.fan_out * 256) as f64;
        let (graph, fan_out, stride) = (&self.graph, self.fan_out, self.stride());
        let sizes: Vec<f64> =
            graph.nodes.iter().zip(&graph.lanes).map(|(nodes, lanes)| (nodes * lanes.len()) as f64).collect();
        let entries =
            SPARE_ROOM * most_held(&sizes, fan_out) + WORKING_VECTORS * sizes.iter().copied().fold(0.0, f64::max);
        let mut bytes = 0f64;
        let mut check_memory = |vector: &CountVector| {
            bytes = bytes.max(fixed_bytes + entries * vector.entry_bytes(graph.is_scored));
            graph.context.require(bytes, "keeping the counts of the states")
        };
        check_memory(&last_vector(graph))?;
        self.snapshots = BackwardSweep::run(self, 0, |sweep| {
            sweep.snapshots(0..graph.len(), &last_vector(graph), stride, |sweep, step, vector| {
                check_memory(vector)?;
                sweep.report("sweeping", graph.len() - step, vector)
            })
        })?;
        self.bytes = bytes;
        Ok(())
    }

    /// Returns the number of steps between the snapshots of the coarsest level.
    fn stride(&self) -> usize {
        self.fan_out.pow((self.graph.len().max(2) - 1).ilog(self.fan_out))
    }

    pub(crate) fn order(&self) -> &SweepOrder {
        &self.graph.decoder.order
    }

    /// Returns a bound on the relative error of any count in the replay, if they are decimals.
    pub(super) fn error(&self) -> Option<f64> {
        self.snapshots[0].roundings.map(|roundings| error_after(roundings + 1.0))
    }

    /// Returns the total weight of the paths, without what the labels leave out.
    pub(super) fn sum_of_paths(&self) -> Number {
        let (first, Some(error)) = (&self.snapshots[0], self.error()) else { return self.total().into() };
        let decimals = self.starts().into_iter().map(|lane| first.decimal(first.entry(0, lane)));
        Number::decimal(decimals.fold(Real::ZERO, |sum, decimal| sum + decimal), error)
    }

    /// Returns the total weight of some configurations, from the sum of their paths.
    pub(super) fn weight_of(&self, paths: Number) -> Result<Number> {
        let LayeredGraph { weights, bases, .. } = &*self.graph;
        let paths = if weights.is_decimal && !paths.is_decimal() { paths.into_decimal() } else { paths };
        paths.times(&[weights.left_out(&self.snapshots[0].left_out), bases.clone()].concat(), None)
    }

    /// Returns the number of configurations. The graph must have no weights.
    pub(crate) fn total(&self) -> UBig {
        self.starts().into_iter().map(|lane| self.snapshots[0].count(self.snapshots[0].entry(0, lane))).sum()
    }

    /// Returns the lanes that the configurations start in. With scores, those are the lanes of the best score.
    pub(super) fn starts(&self) -> Vec<usize> {
        let lanes = self.graph.starts.iter().copied();
        if self.graph.is_scored {
            lanes.max_set_by_key(|&lane| self.snapshots[0].best(self.snapshots[0].entry(0, lane)))
        } else {
            lanes.collect()
        }
    }

    /// Calls `visit` for each step from the first to the last. `paths` is how many paths it follows at each step, which
    /// helps to decide whether to start the threads.
    pub(super) fn play(&self, paths: usize, mut visit: impl FnMut(BackwardStep) -> Result<()> + Send) -> Result<()> {
        BackwardSweep::run(self, paths, |sweep| {
            sweep.play(0..self.graph.len(), &self.snapshots, &last_vector(&self.graph), self.stride(), &mut visit)
        })
    }
}

/// Returns the vector after the last step, where there is one way to finish.
fn last_vector(graph: &LayeredGraph) -> CountVector {
    let lanes = &graph.lanes[graph.len()];
    CountVector::unit(lanes.clone(), lanes.clone(), &graph.weights)
}

/// The working memory of a backward sweep, or of a replay of one.
struct BackwardSweep<'a> {
    graph: &'a LayeredGraph,
    fan_out: usize,
    threads: Threads,
    /// Vectors that are free for use again. Getting fresh memory from the system would cost more than a step.
    spare: Vec<CountVector>,
    /// The bytes that have been written since the last report.
    unreported: f64,
}

impl<'a> BackwardSweep<'a> {
    /// Calls `work` with a new sweep. It does so in the pool of threads if the steps are large, or follow many `paths`.
    fn run<T: Send>(replay: &'a Replay, paths: usize, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let (graph, fan_out) = (&*replay.graph, replay.fan_out);
        let pool = (graph.most_terms.max(32 * paths) >= SHARED_FROM).then(|| graph.context.limits.pool()).flatten();
        Threads::enter(pool, |threads| work(&mut Self { graph, fan_out, threads, spare: Vec::new(), unreported: 0.0 }))
    }

    /// Sweeps backward through `steps`, starting from the vector `end` after them, and shows each new vector to `watch`.
    /// Returns the vector before every `stride`-th step, in forward order.
    fn snapshots(
        &mut self,
        steps: Range<usize>,
        end: &CountVector,
        stride: usize,
        mut watch: impl FnMut(&mut Self, usize, &CountVector) -> Result<()>,
    ) -> Result<Vec<CountVector>> {
        let (mut kept, mut current) = (Vec::new(), None);
        for step in steps.clone().rev() {
            let mut before = self.spare.pop().unwrap_or_default();
            let after = current.as_ref().or(kept.last()).unwrap_or(end);
            self.graph.backward(step, after, &mut before, self.threads)?;
            watch(self, step, &before)?;
            self.spare.extend(current.take());
            if (step - steps.start).is_multiple_of(stride) { kept.push(before) } else { current = Some(before) }
        }
        kept.reverse();
        Ok(kept)
    }

    /// Calls `visit` for each of `steps` in forward order, given the `snapshots` before every `stride`-th and the vector
    /// `end` after the last. It sweeps each span between two snapshots again, to get those of the next finer level.
    fn play(
        &mut self,
        steps: Range<usize>,
        snapshots: &[CountVector],
        end: &CountVector,
        stride: usize,
        visit: &mut dyn FnMut(BackwardStep) -> Result<()>,
    ) -> Result<()> {
        let Self { graph, fan_out, threads, .. } = *self;
        for (index, (step, before)) in steps.clone().step_by(stride).zip(snapshots).enumerate() {
            let after = snapshots.get(index + 1).unwrap_or(end);
            if stride == 1 {
                visit(BackwardStep { graph, number: step, layer: &*graph.layer(step)?, before, after, threads })?;
                continue;
            }
            let (span, finer) = (step..steps.end.min(step + stride), stride / fan_out);
            let report = |sweep: &mut Self, _, vector: &_| sweep.report("replaying", step, vector);
            let inner = self.snapshots(span.clone(), after, finer, report)?;
            self.play(span, &inner, after, finer, visit)?;
            self.spare.extend(inner);
        }
        Ok(())
    }

    /// Notes that `vector` was written, and reports progress if enough has been written since the last report.
    fn report(&mut self, activity: &'static str, steps_done: usize, vector: &CountVector) -> Result<()> {
        self.unreported += vector.bytes() + 1e3;
        if self.unreported < REPORTED_BYTES {
            return Ok(());
        }
        self.unreported = 0.0;
        self.graph.context.report(activity, Some(steps_done as f64 / self.graph.len() as f64))
    }
}
