//! Plans the segments of every row, and runs them from one vector to another.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Mutex;

use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

use super::{addresses::addresses, reachable::ReachableStates, segments::LaneUse};
use super::{batches::SegmentPlan, deferral::Deferral, variants::WindowGraph};
use crate::arith::{LANES, Word};
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Grading, Row, RowGrades};
use crate::kernel::{Addresses, BATCH, BatchedProgram, SOURCE, TARGET};
use crate::lower::{Grades, Labels, RowSchedule, grade_overflow};
use crate::operator::stored::StoredOperator;
use crate::platform::{Threads, lock};
use crate::sweep::{
    Buffer, BufferPool, Footprint, Operator, Rescorable, RowGain, RowStep, Runnable, Runner, RunnerSetup, stride,
};

/// A small program's arena takes at most this much. A batch touches about a sixth of it, which should stay in the
/// cache.
const SCRATCH_BYTES: f64 = 2e7;

/// A small program has about this many slots for each state of its window.
const SLOTS_PER_STATE: f64 = 2.5;

/// A window whose words are scores has at most this many states.
const SCORED_WINDOW: u64 = 1 << 9;

/// A segment over fewer scores than this is done before a second thread could join it.
const SHARED_STATES: usize = 1 << 14;

/// Returns the most states in a window, for a row of so many `states` that is taken `runs` times.
///
/// A larger window means fewer trips to memory and a longer plan; the square root is where the two were measured to
/// balance. The window must also leave enough prefixes for the threads, and for the lanes unless those are grades.
fn window_budget(states: u64, runs: f64, lanes: f64) -> u64 {
    let (slot_words, runs, prefixes) =
        if lanes <= 1.0 { (BATCH as f64, runs, 16) } else { (lanes.max(LANES as f64), 16.0 * runs, 5) };
    let balanced = 1.8 * (states as f64 * runs).sqrt();
    (balanced.min(SCRATCH_BYTES / SLOTS_PER_STATE / 4.0 / slot_words) as u64).min(states / prefixes)
}

/// One trip through the vector.
struct PlannedSegment {
    plan: SegmentPlan,
    program: BatchedProgram,
    /// The number of states before it and after it, at the indices [`SOURCE`] and [`TARGET`].
    states: [usize; 2],
    /// Whether the program leaves some states after it unwritten, which must then be zeros.
    has_gaps: bool,
}

pub(crate) struct RankedOperator {
    segments: Vec<PlannedSegment>,
    lane_use: LaneUse,
    /// The indices of each row's segments.
    rows: Vec<Range<usize>>,
    /// For each row, the number of states summed over its sites.
    steps: Vec<f64>,
    /// The number of cells in each row.
    cells: Vec<usize>,
    labels: Labels,
    schedule: RowSchedule,
    grading: Grading,
    /// The length of the longest vector.
    states: usize,
    /// The slots of the largest small program.
    slots: usize,
    /// The most threads that get a scratch arena.
    threads: usize,
    buffers: BufferPool,
    /// A hash of the segments, if there is a checkpoint.
    layout: Option<u128>,
    /// Whether the lanes of a state have no padding in the vectors. That saves memory, and rules out limbs.
    is_packed: bool,
}

impl RankedOperator {
    /// Suits the segments to about this many lanes, passes and repeats of the body. An operator that is made for one
    /// lane cannot run with more. If it `only_weighs` its grades, and neither lists nor scores any, they are deferred.
    pub(crate) fn new(
        reachable: &mut ReachableStates,
        lanes: f64,
        passes: f64,
        repeats: f64,
        only_weighs: bool,
        context: &Context,
    ) -> Result<Self> {
        Self::with_windows(reachable, lanes, passes, repeats, u64::MAX, only_weighs, context)
    }

    /// Makes the operator for one lane of scores. Their words are wide, so fewer of them stay in the cache.
    pub(crate) fn for_scores(reachable: &mut ReachableStates, repeats: f64, context: &Context) -> Result<Self> {
        let ranked = Self::with_windows(reachable, 1.0, 1.0, repeats, SCORED_WINDOW, false, context)?;
        Ok(if ranked.states < SHARED_STATES { Self { threads: 1, ..ranked } } else { ranked })
    }

    fn with_windows(
        reachable: &mut ReachableStates,
        lanes: f64,
        passes: f64,
        repeats: f64,
        widest_window: u64,
        only_weighs: bool,
        context: &Context,
    ) -> Result<Self> {
        let lane_use = if lanes > 1.0 { LaneUse::Grades } else { LaneUse::States };
        // These have an entry for each segment, or two in the case of the ports.
        let (mut graphs, mut ports, mut tables, mut runs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut rows, mut sizes, mut times) = (Vec::new(), Vec::new(), vec![repeats; reachable.rows.len()]);
        let RowSchedule { head, tail, .. } = &reachable.schedule;
        head.iter().chain(tail).for_each(|run| times[run.row] = run.times as f64);
        for (row, times) in times.into_iter().enumerate() {
            let first = graphs.len();
            let most_states = window_budget(reachable.widest_in(row), times * passes, lanes).min(widest_window);
            for segment in reachable.segments(row, most_states, lane_use) {
                context.report("building", None)?;
                let (layers, steps) =
                    (reachable.small_graph(&segment, context)?, segment.kind.map_or(0, |_| segment.columns.len()));
                graphs.push(Row { from: ports.len(), to: ports.len() + 1, layers, steps });
                ports.extend(segment.shown.map(|set| reachable.diagram.size(set) as usize));
                tables.push(addresses(&mut reachable.diagram, &segment, context)?);
                sizes.push(segment.sets.map(|set| reachable.diagram.size(set) as usize));
            }
            rows.push(first..graphs.len());
            runs.resize(graphs.len(), times * passes);
            let bytes =
                tables.iter().map(Addresses::bytes).sum::<usize>() + 40 * graphs.iter().map(Row::edges).sum::<usize>();
            context.require(bytes as f64, "the plan of the segments")?;
        }

        let StoredOperator { programs, steps: cells, mut labels, grading, .. } =
            StoredOperator::of_rows(ports, graphs, reachable.moves.labels.clone(), &reachable.grades, context)?;
        let row_grades = |segments: &Range<usize>| {
            let segments = &grading.rows[segments.clone()];
            let sum = |of: fn(&RowGrades) -> &Grades| {
                let total =
                    |index| segments.iter().try_fold(0i64, |total, segment| total.checked_add(of(segment)[index]));
                (0..reachable.grades.len()).map(total).collect::<Option<Grades>>().ok_or_else(grade_overflow)
            };
            Ok(RowGrades { base: sum(|segment| &segment.base)?, span: sum(|segment| &segment.span)? })
        };
        let grading = Grading { rows: rows.iter().map(row_grades).collect::<Result<_>>()?, ..grading.clone() };
        let steps = (0..rows.len()).map(|row| reachable.steps_in(row)).collect();
        let cells = rows.iter().map(|segments| cells[segments.clone()].iter().sum()).collect();
        let layout = context.journal.is_some().then(|| {
            let mut hasher = Xxh3::new();
            (&programs, &tables, &rows, labels.values()).hash(&mut hasher);
            hasher.digest128()
        });
        let states = sizes.iter().flatten().copied().fold(1, usize::max);
        let pool = (states > 1 << 15).then(|| context.limits.pool()).flatten();
        let mut deferral = Deferral::new(&mut labels);
        let mut undealt = Vec::new();
        for (program, whole) in programs.iter().zip(tables) {
            let deferred = only_weighs.then(|| WindowGraph::of(program).deferred(&mut deferral)).transpose()?;
            undealt.push(Mutex::new(Some((deferred, whole))));
        }
        let segments = Threads::enter(pool, |threads| {
            threads.try_map(programs.len(), &|index| {
                context.report("building", None)?;
                let (deferred, whole) = lock(&undealt[index]).take().expect("each segment is dealt once");
                let graph = deferred.unwrap_or_else(|| WindowGraph::of(&programs[index]));
                let (plan, program) = SegmentPlan::deal(graph, whole, lane_use, runs[index], threads)?;
                Ok(PlannedSegment { plan, program, states: sizes[index], has_gaps: false })
            })
        })?;
        // On many cores and little memory, not every thread gets an arena.
        let slots = most_slots(&segments);
        let arena_bytes = slots as f64 * 16.0 * lanes.max(BATCH as f64);
        let threads = (1..=context.limits.threads())
            .take_while(|&threads| threads <= 2 || context.limits.fits(2.0 * threads as f64 * arena_bytes))
            .count();
        Ok(Self {
            segments,
            lane_use,
            rows,
            steps,
            cells,
            labels,
            schedule: reachable.schedule.clone(),
            grading,
            states,
            slots,
            threads,
            buffers: BufferPool::default(),
            layout,
            is_packed: false,
        })
    }

    pub(crate) fn packed_if(self, is_packed: bool) -> Self {
        Self { is_packed, ..self }
    }

    /// Returns the room for a state of so many words.
    fn state_room(&self, words: usize) -> usize {
        if self.is_packed { words } else { stride(words) }
    }

    /// Returns how many states share a slot.
    fn states_per_slot(&self) -> usize {
        if self.lane_use == LaneUse::States { BATCH } else { 1 }
    }

    fn scratch_words(&self, words: usize) -> usize {
        self.slots * self.states_per_slot() * stride(words)
    }
}

fn most_slots(segments: &[PlannedSegment]) -> usize {
    segments.iter().map(|segment| segment.program.slots()).max().unwrap_or(1)
}

impl Operator for RankedOperator {
    fn schedule(&self) -> &RowSchedule {
        &self.schedule
    }

    fn grading(&self) -> &Grading {
        &self.grading
    }

    fn work(&self, row: usize) -> f64 {
        self.steps[row]
    }

    fn roundings(&self, row: usize) -> f64 {
        self.segments[self.rows[row].clone()].iter().map(|segment| segment.plan.graph.roundings()).sum()
    }

    fn states(&self) -> usize {
        self.states
    }

    fn takes_limbs(&self) -> bool {
        !self.is_packed
    }

    fn gain(&self, row: usize) -> Option<RowGain> {
        let segments = &self.segments[self.rows[row].clone()];
        let gain = segments.iter().map(|segment| segment.plan.graph.gain(&self.labels)).fold(1, u64::saturating_mul);
        Some(RowGain { gain, states: segments.last()?.states[TARGET] })
    }

    fn transposed(&self, threads: Threads, context: &Context) -> Result<Option<Box<dyn Operator>>> {
        let segments = threads.try_map(self.segments.len(), &|index| {
            context.report("building", None)?;
            let PlannedSegment { plan, program, states, .. } = &self.segments[self.segments.len() - 1 - index];
            let (has_gaps, states) = (program.states_read() < states[SOURCE], [states[TARGET], states[SOURCE]]);
            let plan = plan.transposed();
            Ok(PlannedSegment { program: program.transposed(plan.variants(threads)?), plan, states, has_gaps })
        })?;
        Ok(Some(Box::new(Self {
            rows: self.rows.iter().map(|row| segments.len() - row.end..segments.len() - row.start).collect(),
            slots: most_slots(&segments),
            segments,
            steps: self.steps.clone(),
            cells: self.cells.clone(),
            labels: self.labels.clone(),
            schedule: self.schedule.reversed(),
            grading: self.grading.clone(),
            buffers: self.buffers.clone(),
            ..*self
        })))
    }

    fn footprint(&self, words: usize, word_bytes: usize) -> Footprint {
        let words = 2.0 * self.states as f64 * self.state_room(words) as f64
            + (self.threads * self.scratch_words(words)) as f64;
        Footprint {
            shared: self.segments.iter().map(|segment| segment.program.bytes() + segment.plan.bytes()).sum::<usize>()
                as f64,
            per_pass: words * word_bytes as f64,
        }
    }

    fn hash_layout(&self, mut hasher: &mut dyn Hasher) {
        self.layout.hash(&mut hasher);
    }
}

impl<W: Word> Runnable<W> for RankedOperator {
    fn runner<'a>(&'a self, setup: RunnerSetup<W>) -> Result<Runner<'a, W>> {
        let (words, stride) = (setup.words(), self.state_room(setup.words()));
        let mut kernel = setup.kernel(&self.labels, self.states_per_slot());
        let (vector, mut spare) = (self.buffers.take(self.states * stride)?, self.buffers.take(self.states * stride)?);
        let threads = if setup.threads == Threads::Pool { self.threads } else { 1 };
        let mut scratches: Vec<Buffer<W>> =
            (0..threads).map(|_| Buffer::zeroed(self.scratch_words(words))).try_collect()?;
        let step = move |RowStep { row, vector, chunks, scores, .. }: RowStep<W>| {
            kernel.rescore(scores);
            let chunks = if self.lane_use == LaneUse::States { 0..BATCH / LANES } else { chunks };
            let mut scratches = scratches.iter_mut().map(|scratch| &mut **scratch).collect_vec();
            let segments = &self.segments[self.rows[row].clone()];
            for segment in segments {
                if segment.has_gaps {
                    spare[..segment.states[TARGET] * stride].fill(W::zeroed());
                }
                kernel.run_batched(&segment.program, stride, chunks.clone(), vector, &mut spare, &mut scratches);
                std::mem::swap(vector, &mut spare);
            }
            segments.last().map_or(1, |segment| segment.states[TARGET])
        };
        let mut runner = setup.runner(&self.grading, vector, Box::new(step));
        if self.is_packed {
            runner.pack();
        }
        Ok(runner)
    }
}

impl Rescorable for RankedOperator {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn labels_in(&self, row: usize) -> Vec<u32> {
        self.segments[self.rows[row].clone()].iter().flat_map(|segment| segment.plan.graph.labels()).unique().collect()
    }

    fn cells(&self, row: usize) -> usize {
        self.cells[row]
    }
}
