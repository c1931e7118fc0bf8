//! This module takes a layer of packed states through the board, one step at a time, and shares each step among the
//! threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::binned::{BINNED_WORDS, write_binned};
use super::layer::{Allocator, Bucket, RecordLayer, SHARED_FROM, buckets_for};
use super::record::{CountForm, RecordFormat};
use super::saved::{LayerHeader, SweepFile};
use super::trend::LayerTrend;
use super::weights::StepWeights;
use super::worker::Worker;
use crate::arith::{Number, Real, too_many_digits};
use crate::checkpoint::digest;
use crate::context::Context;
use crate::error::Result;
use crate::lower::{Grades, Registers, StepCursor, StepProgram, TrackedGrades};
use crate::platform::{MOST_BITS, lock};

/// A layer that is being written is *condensed*, to one record for each state, when it has this many times more records
/// than the states that are expected.
const MOST_DUPLICATES: usize = 3;
/// A layer of fewer words than this is not condensed, unless memory is short.
const CONDENSED_FROM: usize = 1 << 21;

/// Progress is reported after about this many records.
const REPORTED_RECORDS: usize = 100_000;
/// The fixed cost of a step, as a number of records.
const STEP_RECORDS: usize = 40;

/// The size of one step, from which the planner reckons its time.
#[derive(Clone, Copy)]
pub(crate) struct StepWork {
    pub(crate) records: f64,
    /// The words of a record.
    pub(crate) words: f64,
    /// Whether the threads share it.
    pub(crate) is_shared: bool,
}

impl StepWork {
    fn new(records: f64, words: f64) -> Self {
        Self { records, words, is_shared: records * words >= SHARED_FROM as f64 }
    }
}

/// The total weight of the configurations for each value of the wanted grades. A grade that is to be best has its best value
/// there.
pub(crate) type CountsByGrades = Vec<(Grades, Number)>;

/// A sweep of packed states that stands between two steps.
pub(crate) struct FrontierSweep {
    registers: Registers,
    wanted: TrackedGrades,
    weights: StepWeights,
    cursor: StepCursor,
    layer: RecordLayer,
    memory: Allocator,
    workers: Vec<Worker>,
    /// The memory of the compiled rule, as last booked in `memory`.
    rule_bytes: usize,
    /// The number of records in the layer.
    records: usize,
    /// The binary logarithm of a bound on the sum of the layer's counts. It decides how many limbs they get.
    mass: f64,
    trend: LayerTrend,
    /// The number of records in all layers so far.
    records_swept: f64,
    unreported_records: usize,
    file: Option<SweepFile>,
}

impl FrontierSweep {
    /// Starts a sweep, from the run's checkpoint if that has a layer of it. `name` tells it from the other sweeps of
    /// its question.
    pub(crate) fn new(
        registers: Registers,
        wanted: TrackedGrades,
        weights: StepWeights,
        modulus: Option<u64>,
        name: &str,
        context: &Context,
    ) -> Result<Self> {
        let (cursor, memory, is_scored) = (StepCursor::default(), Allocator::new(context), wanted.score.is_some());
        let (words, form) = (registers.words(&cursor), weights.form(modulus));
        let limbs = if form == CountForm::Binned { BINNED_WORDS } else { 1 };
        let format = RecordFormat { words, is_scored, limbs, modulus: modulus.unwrap_or(0), form };
        let mut start = vec![0; format.stride()];
        match form {
            CountForm::Binned => write_binned(Real::ONE, &mut start[format.count_offset()..]),
            _ => start[format.count_offset()] = u64::from(modulus != Some(1)),
        }
        let mut sweep = Self {
            trend: LayerTrend::new(&registers, 0),
            registers,
            wanted,
            weights,
            cursor,
            layer: RecordLayer::of_record(&start, format, &memory)?,
            memory,
            workers: vec![Worker::default()],
            rule_bytes: 0,
            records: 1,
            mass: 0.0,
            records_swept: 1.0,
            unreported_records: 0,
            file: SweepFile::new(name, context),
        };
        sweep.resume().map(|()| sweep)
    }

    /// Moves a new sweep to the layer in its checkpoint, if there is one and this run packs states in the same way.
    fn resume(&mut self) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let Some(LayerHeader { step, meaning, limbs, mass, left_out }) = file.header()? else { return Ok(()) };
        let (mut cursor, context) = (StepCursor::default(), &self.memory.context);
        while cursor.step < step.min(self.registers.steps()) {
            self.registers.step(&mut cursor, 0, context)?;
            context.report("building", Some(cursor.step as f64 / step as f64))?;
        }
        if cursor.step != step || digest(self.registers.meaning(&cursor)) != meaning {
            file.journal.note("the checkpoint lays its states out in another way: the sweep starts again");
            return Ok(());
        }
        let format = RecordFormat { words: self.registers.words(&cursor), limbs, ..self.layer.format };
        self.layer = file.layer(format, &self.memory)?;
        (self.trend, self.weights.left_out) = (LayerTrend::new(&self.registers, step), left_out);
        (self.cursor, self.records, self.mass) = (cursor, self.layer.records(), mass + 1e-6);
        Ok(())
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.steps_left() == 0
    }

    pub(crate) fn steps_left(&self) -> usize {
        if self.records == 0 { 0 } else { self.registers.steps() - self.cursor.step }
    }

    fn fraction_done(&self) -> f64 {
        self.cursor.step as f64 / self.registers.steps() as f64
    }

    pub(crate) fn bytes(&self) -> f64 {
        self.memory.bytes() as f64
    }

    /// Returns the most states before any step so far.
    pub(crate) fn states(&self) -> f64 {
        self.trend.widest
    }

    /// Returns whether [`Self::typical_step`] is an estimate, and not just a floor.
    pub(crate) fn is_steady(&self) -> bool {
        let is_short = 2 * self.steps_left() < self.cursor.step;
        self.is_finished() || is_short || (self.trend.is_steady() && !self.registers.has_totals())
    }

    pub(crate) fn registers(&self) -> &Registers {
        &self.registers
    }

    /// Returns the mean size of the steps to come, if the states grow no further.
    pub(crate) fn typical_step(&self) -> StepWork {
        let (format, left, done) = (self.layer.format, self.steps_left() as f64, self.cursor.step.max(1) as f64);
        // Exact counts gain digits at an even rate.
        let limbs = if format.is_exact() { self.mass / 64.0 * (1.0 + left / done / 2.0) } else { format.limbs as f64 };
        let records =
            self.trend.typical_of_rest() * (self.records_swept / (1.0 + self.trend.states_seen)).clamp(1.0, 16.0);
        StepWork::new(records, format.count_offset() as f64 + limbs.max(1.0))
    }

    /// Takes one step, and returns its size. After an error the sweep is of no more use.
    pub(crate) fn step(&mut self) -> Result<StepWork> {
        let program = self.registers.step(&mut self.cursor, self.records, &self.memory.context)?;
        self.memory.resize(self.rule_bytes, self.registers.bytes())?;
        self.rule_bytes = self.registers.bytes();
        let (from, written) = (self.layer.format, self.records);
        let to = RecordFormat { words: program.words.1, limbs: self.limbs_after(&program)?, ..from };
        self.weights.begin_step(&program)?;
        self.advance(&program, to)?;

        let (mut states, mut mass) = (0, 0);
        for worker in &mut self.workers {
            (states, mass) = (states + std::mem::take(&mut worker.states), mass + std::mem::take(&mut worker.mass));
        }
        let measured = (mass.max(1) as f64).log2() + 64.0 * (from.limbs - 1) as f64;
        self.mass = self.mass.min(measured + 1e-6) + self.gained_bits(&program);
        self.weights.end_step(&program, states);
        self.trend.record(states);
        self.records_swept += self.records as f64;

        self.unreported_records += STEP_RECORDS + self.records;
        if self.unreported_records >= REPORTED_RECORDS {
            self.unreported_records = 0;
            let outcome = self.memory.context.report("sweeping", Some(self.fraction_done()));
            // A run that is being stopped saves its layer whether that is due or not.
            if let Some(file) = self.file.as_mut().filter(|file| outcome.is_err() || file.is_due()) {
                let (step, meaning) = (self.cursor.step, digest(self.registers.meaning(&self.cursor)));
                let (mass, left_out) = (self.mass, self.weights.left_out.clone());
                file.save(&LayerHeader { step, meaning, limbs: to.limbs, mass, left_out }, &self.layer.buckets)?;
            }
            outcome?;
        }
        self.trend.refuse_if_hopeless(self.bytes(), &mut self.registers, &self.cursor, &self.memory.context)?;
        Ok(StepWork::new((written + self.records) as f64 / 2.0, to.stride() as f64))
    }

    /// Returns a bound on the binary digits that a step adds to the sum of a layer, with a margin for rounding. It multiplies
    /// that sum by at most its number of choices, and by its weights.
    fn gained_bits(&self, program: &StepProgram) -> f64 {
        let weights = if self.layer.format.is_exact() { self.weights.gained_bits(program) } else { 0.0 };
        (program.picks.len().max(1) as f64).log2() + weights + 1e-6
    }

    /// Returns the limbs that the counts need after a step. No count exceeds the sum of the layer.
    fn limbs_after(&self, program: &StepProgram) -> Result<usize> {
        let bits = self.mass + self.gained_bits(program) + f64::from(self.layer.format.form == CountForm::Signed);
        match self.layer.format {
            format if !format.is_exact() => Ok(format.limbs),
            _ if bits > MOST_BITS as f64 => Err(too_many_digits(bits)),
            format => Ok(format.limbs.max(bits as usize / 64 + 1)),
        }
    }

    /// Replaces the layer by its successors, whose records have the format `to`. It pauses to condense them whenever
    /// too many have been written.
    fn advance(&mut self, program: &StepProgram, to: RecordFormat) -> Result<()> {
        let expected = self.records * to.stride() * program.picks.len().max(24) / 16;
        let next = RecordLayer::new(to, buckets_for(expected, &self.memory.context));
        let RecordLayer { format: from, buckets: mut waiting } = std::mem::replace(&mut self.layer, next);
        let (mut known, mut held) = (self.trend.typical() as usize, 0);
        loop {
            let room = self.most_records(known, held).saturating_sub(held);
            let advance = |worker: &mut Worker, bucket: &mut _, weights: &_, memory: &_| {
                worker.advance(bucket, from, to, (program, weights), memory)
            };
            self.records = held + self.share(&mut waiting, room, advance)?;
            if waiting.is_empty() {
                return Ok(());
            }
            let blank = RecordLayer::new(to, self.layer.buckets.len());
            let mut loose = std::mem::replace(&mut self.layer, blank).buckets;
            held =
                self.share(&mut loose, usize::MAX, |worker, bucket, _, memory| worker.condense(bucket, to, memory))?;
            known = known.max(held);
        }
    }

    /// Returns the number of records at which the new layer is next condensed. It has `held` records now, and is
    /// expected to have `known_states` states. The number is lower when memory is short.
    fn most_records(&self, known_states: usize, held: usize) -> usize {
        let (stride, limits) = (self.layer.format.stride(), &self.memory.context.limits);
        let ample = (MOST_DUPLICATES * known_states).max(CONDENSED_FROM / stride);
        let needed = 16.0 * (stride * ample.min(MOST_DUPLICATES * known_states)) as f64;
        if limits.fits(needed) {
            ample
        } else {
            ample.min((limits.memory() as usize / 20 / stride).max(held + known_states / 4 + 1))
        }
    }

    /// Has the threads apply `work` to the `waiting` buckets, until none is left or they have written `room` records.
    /// Adds those records to the layer, and returns their number.
    fn share(
        &mut self,
        waiting: &mut Vec<Bucket>,
        room: usize,
        work: impl Fn(&mut Worker, &mut Bucket, &StepWeights, &Allocator) -> Result<usize> + Sync,
    ) -> Result<usize> {
        let (inputs, outputs, context) = (waiting.len(), self.layer.buckets.len(), &self.memory.context);
        let (waiting, written) = (Mutex::new(waiting), AtomicUsize::new(0));
        // A checkpoint needs the whole layer, so a sweep that keeps one is stopped only between steps.
        let may_stop = inputs > 1 && self.file.is_none();
        let fraction = self.fraction_done();
        let next = || (written.load(Ordering::Relaxed) < room).then(|| lock(&waiting).pop()).flatten();
        let run = |worker: &mut Worker| {
            worker.writer.open(outputs);
            while let Some(mut bucket) = next() {
                let outcome = work(worker, &mut bucket, &self.weights, &self.memory).and_then(|records| {
                    written.fetch_add(records, Ordering::Relaxed);
                    if may_stop { context.report("sweeping", Some(fraction)) } else { Ok(()) }
                });
                outcome.inspect_err(|_| lock(&waiting).clear())?;
            }
            Ok(())
        };
        match (inputs > 1).then(|| context.limits.pool()).flatten() {
            Some(pool) => {
                let threads = pool.current_num_threads().min(inputs);
                self.workers.resize_with(threads.max(self.workers.len()), Worker::default);
                pool.install(|| self.workers[..threads].par_iter_mut().try_for_each(run))?;
            }
            None => run(&mut self.workers[0])?,
        }
        self.workers.iter_mut().for_each(|worker| worker.writer.close(&mut self.layer));
        Ok(written.into_inner())
    }

    /// Takes the steps that are left, and returns the answer.
    pub(crate) fn finish(&mut self) -> Result<CountsByGrades> {
        while !self.is_finished() {
            self.step()?;
        }
        let (format, mut sums) = (self.layer.format, Vec::new());
        for bucket in &mut self.layer.buckets {
            let records = self.workers[0].drain(bucket, format, &self.memory)?;
            self.memory.resize(0, records.len() / format.stride() * 256 + 16 * records.len())?;
            for record in records.chunks_exact(format.stride()) {
                let mut grades = self.registers.grades(&self.cursor, record, self.wanted.grades.len());
                self.wanted.score.inspect(|&(index, sign)| grades[index] = sign * record[format.words] as i64);
                sums.push((grades, self.weights.total(record, format)?));
            }
        }
        Ok(sums)
    }
}
