//! The one scheduler for moduli. It decides the size of word, whether moduli share a pass as its lanes,
//! and whether the threads share each pass or take different ones.

use std::sync::atomic::{AtomicU64, Ordering};

use super::operator::{Footprint, SweepWord};
use super::weighting::Weighting;
use crate::arith::{CountingTropical, LANES, Mod32, Mod64, ModBatch, Packed, Packing, Scored, Semiring, UpperBound};
use crate::context::Context;
use crate::error::Result;
use crate::kernel::AnySemiring;
use crate::platform::Threads;

/// Passes with fewer additions than this in all are done before a second thread could start.
const SIDE_BY_SIDE_FROM: f64 = 1e6;

/// Threads that share a pass meet after each stage, so that takes more additions to pay.
pub(super) const SHARED_FROM: f64 = 1e7;

/// A pass with more memory than this is better shared among the threads than held once by each.
pub(super) const CACHED_BYTES: f64 = (12 << 20) as f64;

/// What one pass of a computation costs.
pub(crate) trait Workload: Sync {
    /// Returns the memory in a semiring whose numbers are `batch` words of this size.
    fn footprint(&self, batch: usize, word_bytes: usize) -> Footprint;

    /// Returns about how many chunks of lanes are added.
    fn work(&self) -> f64;

    /// Returns the weights, which decide the primes and the signs of exact counts.
    fn weighting(&self) -> &Weighting;

    /// Returns whether a batch of moduli costs little more than one.
    fn batches_moduli(&self) -> bool;
}

/// Something to compute in several semirings.
pub(crate) trait Computation: Sync {
    type Output: Send;

    /// Whether it can run in a semiring with several moduli.
    const TAKES_BATCHES: bool = true;

    /// Returns an output for each modulus of the pass, or one output if there is no modulus.
    fn run<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<Self::Output>>;
}

/// One run of a computation, in one semiring.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a, W> {
    pub(crate) semiring: &'a dyn AnySemiring<W>,
    /// The moduli of the semiring. A batch that is not full repeats them in its other lanes.
    pub(crate) moduli: &'a [u64],
    /// The index of the pass among those that were scheduled together.
    pub(crate) index: usize,
    pub(crate) threads: Threads,
    pub(crate) meter: &'a PassMeter<'a>,
}

/// Reports the progress of passes that may run side by side.
pub(crate) struct PassMeter<'a> {
    context: &'a Context,
    stage: &'static str,
    passes: usize,
    /// The work that is done, in units of 2^-32 passes.
    done: AtomicU64,
}

impl PassMeter<'_> {
    /// Counts a part of one pass as done, and reports the progress. It fails if the run is to stop.
    pub(crate) fn advance(&self, part_of_pass: f64) -> Result<()> {
        self.context.report(self.stage, Some(self.credit(part_of_pass)))
    }

    /// Counts a part of one pass as done without a report. Returns the part of all passes that is done.
    pub(super) fn credit(&self, part_of_pass: f64) -> f64 {
        const PASS: f64 = (1u64 << 32) as f64;
        let step = (part_of_pass * PASS) as u64;
        let done = self.done.fetch_add(step, Ordering::Relaxed) + step;
        (done as f64 / PASS / self.passes as f64).min(1.0)
    }
}

/// Which paths a pass counts.
#[derive(Debug, Clone, Copy)]
pub(crate) enum ScoreMode {
    /// All of them.
    Unscored,
    /// Those of the best score.
    Best,
    /// Those of the best score, where every score is proved to fit this packing.
    BestWithin(Packing),
}

type Semirings<W> = Vec<Box<dyn AnySemiring<W>>>;

/// The semirings of some passes, by their type of word.
enum ByWord {
    U32(Semirings<u32>),
    U64(Semirings<u64>),
    Scored(Semirings<Scored>),
}

fn boxed<R: Semiring>(semirings: impl Iterator<Item = R>) -> Semirings<R::Word> {
    semirings.map(|semiring| Box::new(semiring) as _).collect()
}

/// Runs passes of one size.
#[derive(Clone, Copy)]
pub(crate) struct Scheduler<'a> {
    pub(super) workload: &'a dyn Workload,
    pub(super) mode: ScoreMode,
    /// The name under which progress is reported.
    pub(super) stage: &'static str,
    pub(super) context: &'a Context,
}

impl<'a> Scheduler<'a> {
    pub(crate) fn new(workload: &'a dyn Workload, mode: ScoreMode, context: &'a Context) -> Self {
        Self { workload, mode, stage: "sweeping", context }
    }

    /// Returns how many moduli of up to 31 bits cost little more than one.
    pub(crate) fn batch(&self) -> usize {
        let batches = matches!(self.mode, ScoreMode::Unscored) && self.workload.batches_moduli();
        if batches && self.context.limits.fits(self.workload.footprint(LANES, 4).total(1)) { LANES } else { 1 }
    }

    /// Returns the output of a computation modulo one number.
    pub(crate) fn modulo<C: Computation>(&self, computation: &C, modulus: u64) -> Result<C::Output> {
        Ok(self.modulo_each(computation, &[modulus])?.swap_remove(0))
    }

    /// Returns the output of a computation modulo each of some numbers.
    pub(crate) fn modulo_each<C: Computation>(&self, computation: &C, moduli: &[u64]) -> Result<Vec<C::Output>> {
        let batch = if C::TAKES_BATCHES && moduli.len() > 1 { self.batch() } else { 1 };
        self.run(computation, self.residues(moduli, batch), moduli)
    }

    /// Returns the output of a computation in upper bounds.
    pub(super) fn bounded<C: Computation>(&self, computation: &C, bounds: UpperBound) -> Result<C::Output> {
        let semirings = self.with_scores([bounds].into_iter(), u32::MAX.into(), ByWord::U32);
        Ok(Self { stage: "bounding", ..*self }.run(computation, semirings, &[])?.swap_remove(0))
    }

    /// Runs one pass in a semiring of the caller's choice.
    pub(crate) fn alone<R: Semiring<Word: SweepWord>, T: Send>(
        &self,
        semiring: R,
        run: &(dyn Fn(Pass<R::Word>) -> Result<T> + Sync),
    ) -> Result<T> {
        Ok(self.run_passes(&[Box::new(semiring)], &[], run)?.swap_remove(0))
    }

    /// Chooses the narrowest semirings that hold these moduli.
    fn residues(&self, moduli: &[u64], batch: usize) -> ByWord {
        let largest = moduli.iter().copied().max().unwrap_or(1);
        if largest > Mod32::LARGEST {
            self.with_scores(moduli.iter().copied().map(Mod64), largest - 1, ByWord::U64)
        } else if batch == 1 {
            self.with_scores(moduli.iter().map(|&modulus| Mod32(modulus as u32)), largest - 1, ByWord::U32)
        } else {
            let padded = |moduli: &[u64]| ModBatch(std::array::from_fn(|lane| moduli[lane % moduli.len()] as u32));
            ByWord::U32(boxed(moduli.chunks(LANES).map(padded)))
        }
    }

    /// Gives semirings scores if the mode asks for them. None of their words is above `largest`.
    fn with_scores<R: Semiring>(
        &self,
        semirings: impl Iterator<Item = R>,
        largest: u64,
        unscored: fn(Semirings<R::Word>) -> ByWord,
    ) -> ByWord {
        match self.mode {
            ScoreMode::Unscored => unscored(boxed(semirings)),
            ScoreMode::BestWithin(packing) if largest <= packing.room => {
                ByWord::U64(boxed(semirings.map(|semiring| Packed(semiring, packing))))
            }
            _ => ByWord::Scored(boxed(semirings.map(CountingTropical))),
        }
    }

    fn run<C: Computation>(&self, computation: &C, semirings: ByWord, moduli: &[u64]) -> Result<Vec<C::Output>> {
        let passes = match semirings {
            ByWord::U32(semirings) => self.run_passes(&semirings, moduli, &|pass| computation.run(pass)),
            ByWord::U64(semirings) => self.run_passes(&semirings, moduli, &|pass| computation.run(pass)),
            ByWord::Scored(semirings) => self.run_passes(&semirings, moduli, &|pass| computation.run(pass)),
        }?;
        Ok(passes.into_iter().flatten().collect())
    }

    /// Runs a pass in each semiring: side by side, or one after another with all threads on each.
    fn run_passes<W: SweepWord, T: Send>(
        &self,
        semirings: &[Box<dyn AnySemiring<W>>],
        moduli: &[u64],
        run: &(dyn Fn(Pass<W>) -> Result<T> + Sync),
    ) -> Result<Vec<T>> {
        let (passes, batch) = (semirings.len(), semirings.first().map_or(1, |first| first.batch()));
        let (footprint, limits) = (self.workload.footprint(batch, size_of::<W>()), &self.context.limits);
        self.context.require(footprint.total(1), "the sweep")?;
        let work = self.workload.work() * passes as f64;
        let side_by_side = passes > 1
            && work >= SIDE_BY_SIDE_FROM
            && footprint.per_pass < CACHED_BYTES
            && limits.fits(footprint.total(limits.threads()));
        let pool = if side_by_side || work >= SHARED_FROM { limits.pool() } else { None };
        let meter = &PassMeter { context: self.context, stage: self.stage, passes, done: AtomicU64::new(0) };
        Threads::enter(pool, |all| {
            all.only_if(side_by_side).try_map(passes, &|index| {
                let moduli = moduli.chunks(batch).nth(index).unwrap_or_default();
                run(Pass { semiring: &*semirings[index], moduli, index, threads: all.only_if(!side_by_side), meter })
            })
        })
    }
}
