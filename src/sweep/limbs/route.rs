//! Leads a sweep in limbs down the board. It turns to the bottom at the middle row if that pays, keeps the checkpoint,
//! and gives way to residues as soon as it sees that the limbs will not fit.

use std::io::{self, Read, Write};

use dashu_int::UBig;
use serde::{Deserialize, Serialize};

use super::front::{Front, vector_bytes, working_bytes};
use super::meeting::{HalfShape, UpperHalf};
use super::planes::{LimbShape, LimbVector};
use super::run::LimbFormat;
use crate::arith::{CountingTropical, LANES, Limb};
use crate::context::ExactRoute;
use crate::error::{Error, Result};
use crate::kernel::AnySemiring;
use crate::platform::{MOST_BITS, Threads};
use crate::sweep::counts::Numbers;
use crate::sweep::operator::{Operator, SweepWord};
use crate::sweep::rows::{REPORTED_WORK, Sweep, each_row, rows_after};
use crate::sweep::saved::{PassProgress, SavedPass};
use crate::sweep::scheduler::{SHARED_FROM, Workload};
use crate::sweep::vector::stride;

/// Narrower limbs than this are slower than residues, so they are taken only near the end.
const NARROWEST_RADIX: u32 = 24;

const LAST_ROWS: u128 = 4;

/// The growth of the counts is foreseen for at most this many times the rows so far.
const LOOK_AHEAD: f64 = 8.0;

/// Transposing an operator takes as long as this many additions for each of its bytes.
const TRANSPOSING_WORK: f64 = 2.0;

/// A product of two words takes as long as this many additions, each with its share of the trips to memory.
const PRODUCT_WORK: f64 = 0.7;

/// Returns the exact counts of a sweep, or `None` if they are to be found from residues.
pub(crate) fn by_limbs(sweep: &Sweep) -> Result<Option<Numbers>> {
    if sweep.lanes.only_counts() { in_semiring(sweep, &Limb) } else { in_semiring(sweep, &CountingTropical(Limb)) }
}

fn in_semiring<W: SweepWord>(sweep: &Sweep, semiring: &dyn AnySemiring<W>) -> Result<Option<Numbers>> {
    let saved = sweep.saved(semiring);
    if let Some(words) = saved.as_ref().and_then(SavedPass::result) {
        return Ok(Some(decode(semiring, &words)));
    }
    if sweep.context.exact_route() == ExactRoute::Residues {
        return Ok(None);
    }
    let rows = rows_in(sweep, sweep.wanted.len() - 1, true);
    // A long board gains a limb in every few dozen rows.
    let pool =
        (sweep.work() * (1.0 + rows as f64 / 64.0) >= SHARED_FROM).then(|| sweep.context.limits.pool()).flatten();
    let position = LimbPosition { progress: sweep.no_progress(), shape: None, upper: None };
    let mut route = LimbSweep {
        sweep,
        semiring,
        saved,
        rows,
        rises: sweep.rises(),
        lowest: sweep.lowest_wanted(),
        unreported: 0.0,
        position,
        upper: None,
        words: Vec::new(),
        threads: Threads::One,
    };
    let outcome = Threads::enter(pool, |threads| {
        route.threads = threads;
        route.run()
    });
    match outcome {
        Ok(()) => {
            route.saved.inspect(|saved| saved.finish(&route.words));
            Ok(Some(decode(semiring, &route.words)))
        }
        Err(error) if error.is_limit_of_route() => {
            route.saved.inspect(SavedPass::give_up_limbs);
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// Returns the number of rows on the board of a term, with or without its tail.
fn rows_in(sweep: &Sweep, term: usize, with_tail: bool) -> u128 {
    let schedule = sweep.operator.schedule();
    let ends = schedule.head.iter().chain(schedule.tail.iter().filter(|_| with_tail));
    ends.map(|run| run.times as u128).sum::<u128>()
        + schedule.body.len() as u128 * (u128::from(sweep.repeats) + term as u128)
}

/// Adds a count to a list of words: first `head` with the number of its 64-bit limbs, and then those, the lowest first.
fn encode<W: SweepWord>(words: &mut Vec<W>, head: W, count: &UBig) {
    let mut bytes = count.to_le_bytes().into_vec();
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    words.push(head.with_u64(bytes.len() as u64 / 8));
    words.extend(bytes.as_chunks().0.iter().map(|&limb| W::from_u64(u64::from_le_bytes(limb))));
}

/// The inverse of [`encode`]. The heads have the scores.
fn decode<W: SweepWord>(semiring: &dyn AnySemiring<W>, mut words: &[W]) -> Numbers {
    let (mut heads, mut values) = (Vec::new(), Vec::new());
    while let Some(&head) = words.split_off_first() {
        let limbs = words.split_off(..head.to_u64() as usize).unwrap_or_default();
        values
            .push(UBig::from_le_bytes(&limbs.iter().flat_map(|limb| limb.to_u64().to_le_bytes()).collect::<Vec<_>>()));
        heads.push(head);
    }
    Numbers { values, scores: semiring.scores_of(&heads) }
}

/// The header of a saved sweep. Its body has the upper half, if that is done, and then the planes. The names of the
/// fields are part of the checkpoint's format.
#[derive(Serialize, Deserialize)]
struct LimbPosition {
    /// The rows of both halves count as taken.
    progress: PassProgress,
    shape: Option<LimbShape>,
    upper: Option<HalfShape>,
}

struct LimbSweep<'a, W> {
    sweep: &'a Sweep<'a>,
    semiring: &'a dyn AnySemiring<W>,
    threads: Threads,
    saved: Option<SavedPass<'a>>,
    /// The rows of the longest board.
    rows: u128,
    /// How far each row can shift a lane, and the lowest lane that the answer needs.
    rises: Vec<u128>,
    lowest: u128,
    /// The work since the last report.
    unreported: f64,
    position: LimbPosition,
    upper: Option<UpperHalf>,
    /// The counts of the finished terms, as [`encode`] writes them.
    words: Vec<W>,
}

impl<W: SweepWord> LimbSweep<'_, W> {
    fn run(&mut self) -> Result<()> {
        let (sweep, middle) = (self.sweep, self.middle());
        self.approve(LimbFormat { limbs: 1, radix: 64, group: 1 }, 0)?;
        let mut vector = self.resume()?.map_or_else(|| self.start(), Ok)?;
        let mut transposed = None;
        if self.upper.is_none() {
            let mut front = Front::new(sweep, sweep.operator, self.semiring, self.threads)?;
            if self.may_meet() && self.position.progress.rows <= middle {
                self.advance(&mut front, &mut vector, 0, middle)?;
                let shape = HalfShape::of(&mut vector, self.threads);
                if self.is_better_to_meet(&mut vector, &shape) {
                    transposed = sweep.operator.transposed(self.threads, sweep.context)?;
                }
            }
            if transposed.is_none() {
                return self.finish_terms(&mut front, &mut vector);
            }
            drop(front);
            let shape = HalfShape::of(&mut vector, self.threads);
            self.position.progress.to_come += shape.lanes.end.saturating_sub(1) as u128;
            self.upper = Some(UpperHalf::new(&mut vector, shape, self.threads)?);
            vector.restart(self.semiring.unit()[0])?;
        } else {
            transposed = sweep.operator.transposed(self.threads, sweep.context)?;
        }
        self.meet(&*transposed.ok_or_else(Error::giving_up)?, vector)
    }

    fn start(&self) -> Result<LimbVector<W>> {
        LimbVector::start(self.semiring.unit()[0], self.sweep.lanes.count(), self.sweep.operator.states())
    }

    fn may_meet(&self) -> bool {
        self.sweep.wanted.len() == 1 && self.sweep.lanes.only_counts() && self.sweep.context.exact != ExactRoute::Limbs
    }

    /// Takes the lower half up to the middle, and joins it to the upper one.
    fn meet(&mut self, transposed: &dyn Operator, mut vector: LimbVector<W>) -> Result<()> {
        let (sweep, context) = (self.sweep, self.sweep.context);
        self.advance(&mut Front::new(sweep, transposed, self.semiring, self.threads)?, &mut vector, 0, self.rows)?;
        // The vector cannot be saved from here on, so a sweep that keeps a checkpoint is not stopped.
        let report =
            || context.report("meeting", None).or_else(|error| context.journal.as_ref().map(drop).ok_or(error));
        report()?;
        let upper = self.upper.as_ref().expect("the upper half is done");
        for count in upper.meet(&mut vector, &sweep.wanted[0], self.threads, &report)? {
            encode(&mut self.words, W::zeroed(), &count);
        }
        Ok(())
    }

    /// Goes on down to the end of each term's board.
    fn finish_terms(&mut self, front: &mut Front<W>, vector: &mut LimbVector<W>) -> Result<()> {
        let (sweep, mut aside) = (self.sweep, None);
        for (term, wanted) in sweep.wanted.iter().enumerate().skip(self.position.progress.terms) {
            let is_last = term + 1 == sweep.wanted.len();
            self.position.progress.terms = term;
            self.advance(front, vector, term, rows_in(sweep, term, is_last))?;
            // Each term but the last takes its tail on a copy.
            let end = if is_last {
                &mut *vector
            } else {
                let copy = aside.take().map_or_else(|| self.start(), Ok)?;
                let copy = aside.insert(copy);
                copy.copy_from(vector, self.threads)?;
                for row in each_row(&sweep.operator.schedule().tail) {
                    front.take(copy, row, 0, &|format, _| self.require(format))?;
                }
                front.flush(copy)?;
                copy
            };
            end.counts(wanted).iter().for_each(|(head, count)| encode(&mut self.words, *head, count));
        }
        Ok(())
    }

    /// Takes the rows of a term's board until so many have been taken in all.
    fn advance(&mut self, front: &mut Front<W>, vector: &mut LimbVector<W>, term: usize, until: u128) -> Result<()> {
        let (sweep, schedule, taken) = (self.sweep, front.operator.schedule(), self.position.progress.rows);
        let rows = rows_after(schedule, sweep.repeats + term as u64, &schedule.tail, taken - self.first_row());
        for (row, _) in rows.zip(taken..until) {
            let group = front.group_for(vector.shape.format.limbs);
            if vector.shape.format.group == 1 && group > 1 {
                front.flush(vector)?;
                self.require(LimbFormat { group, ..vector.shape.format })?;
                *vector = vector.grouped(group)?;
            }
            let to_come = self.position.progress.to_come.saturating_sub(self.rises[row]);
            let floor = self.lowest.saturating_sub(to_come) as usize;
            front.take(vector, row, floor, &|format, bits| self.approve(format, bits))?;
            let progress = &mut self.position.progress;
            (progress.rows, progress.to_come) = (progress.rows + 1, to_come);
            self.unreported += front.work(vector, row);
            if self.unreported >= REPORTED_WORK {
                front.flush(vector)?;
                self.report(vector)?;
            }
        }
        front.flush(vector)
    }

    /// Returns the rows of the upper half. It has the odd one, since its counts are spread more evenly over the states.
    fn middle(&self) -> u128 {
        self.rows.div_ceil(2)
    }

    /// Returns the number of rows that were taken before the vector in hand was started.
    fn first_row(&self) -> u128 {
        if self.upper.is_some() { self.middle() } else { 0 }
    }

    /// Reports the progress, and saves the sweep if that is due. No rows may be waiting.
    fn report(&mut self, vector: &LimbVector<W>) -> Result<()> {
        self.unreported = 0.0;
        // Each half counts as much as the other, and its rows take longer as the numbers grow.
        let halves = 2.0 * self.position.progress.rows as f64 / self.rows as f64;
        let fraction = (halves.floor() + halves.fract() * (1.0 + halves.fract()) / 2.0) / 2.0;
        let report = self.sweep.context.report("sweeping", Some(fraction));
        if let Some(saved) = &mut self.saved {
            self.position.shape = Some(vector.shape);
            self.position.upper = self.upper.as_ref().map(|upper| upper.shape.clone());
            saved.keep(&self.position, &self.words, &report, |out: &mut dyn Write| {
                self.upper.iter().try_for_each(|upper| out.write_all(bytemuck::cast_slice(&upper.words)))?;
                vector.write(out)
            })?;
        }
        report
    }

    /// Takes up the saved sweep, if there is one, and returns its vector.
    fn resume(&mut self) -> Result<Option<LimbVector<W>>> {
        let Some(saved) = &self.saved else { return Ok(None) };
        let Some((position @ LimbPosition { shape: Some(shape), .. }, words)) = saved.resume(|_, _| Ok(()))? else {
            return Ok(None);
        };
        (self.position, self.words) = (position, words);
        self.upper = self.position.upper.clone().map(UpperHalf::blank).transpose()?;
        self.require(shape.format)?;
        let mut vector = LimbVector::blank(shape, self.sweep.lanes.count(), self.sweep.operator.states())?;
        let read = |_, reader: &mut dyn Read| -> io::Result<()> {
            self.upper
                .iter_mut()
                .try_for_each(|upper| reader.read_exact(bytemuck::cast_slice_mut(&mut upper.words)))?;
            vector.read(reader)
        };
        saved.resume::<LimbPosition, W>(read)?;
        Ok(Some(vector))
    }

    /// Returns the memory that the sweep takes with a vector of this format.
    fn bytes(&self, format: LimbFormat) -> f64 {
        let copies = if self.sweep.wanted.len() > 1 { 2.0 } else { 1.0 };
        let upper = self.upper.as_ref().map_or(0.0, |upper| self.bytes_to_meet(&upper.shape));
        let answer = 2.0 * size_of_val(self.words.as_slice()) as f64;
        working_bytes::<W>(self.sweep, format.group) + copies * vector_bytes::<W>(self.sweep, format) + upper + answer
    }

    /// Returns the memory of the upper half and of the transposed operator.
    fn bytes_to_meet(&self, upper: &HalfShape) -> f64 {
        upper.bytes() + self.sweep.operator.footprint(1, 4).shared
    }

    fn require(&self, format: LimbFormat) -> Result<()> {
        self.sweep.context.require(self.bytes(format), "the sweep")
    }

    /// Gives up unless limbs of this format pay, and will still fit when counts of so many bits have grown on at their
    /// present rate. So little is lost where residues must take over.
    fn approve(&self, format: LimbFormat, bits: usize) -> Result<()> {
        let (sweep, taken) = (self.sweep, self.position.progress.rows);
        let is_halfway = self.may_meet() && (self.upper.is_some() || taken < self.middle());
        let (done, all) = (taken - self.first_row(), if is_halfway { self.middle() } else { self.rows });
        // Counts that grow as a power of the length would be overrated by a look far ahead.
        let growth = (all as f64 / done.max(1) as f64).clamp(1.0, LOOK_AHEAD);
        let last = LimbFormat { limbs: ((format.limbs - 1) as f64 * growth) as usize + 1, ..format };
        let upper = if is_halfway && self.upper.is_none() { vector_bytes::<W>(sweep, last) / 2.0 } else { 0.0 };
        let is_slow = format.radix < NARROWEST_RADIX && format.limbs > 1 && all.saturating_sub(done) > LAST_ROWS;
        if (is_slow && sweep.context.exact == ExactRoute::Auto)
            || bits as f64 * growth > MOST_BITS as f64
            || !sweep.context.limits.fits(self.bytes(last) + upper)
        {
            return Err(Error::giving_up());
        }
        self.require(format)
    }

    /// Returns whether it is quicker to come up from the bottom than to go on down, or needs less memory where that is
    /// short. The lower half is taken to be like the upper one. All work is counted in additions of words.
    fn is_better_to_meet(&self, vector: &mut LimbVector<W>, upper: &HalfShape) -> bool {
        let (sweep, format) = (self.sweep, vector.shape.format);
        if !sweep.context.limits.fits(self.bytes(format) + self.bytes_to_meet(upper)) {
            return false;
        }
        let limbs = vector.measure(self.threads) as f64 / f64::from(format.radix);
        let last = LimbFormat { limbs: (2.0 * limbs).ceil().max(1.0) as usize, ..format };
        if sweep.context.exact == ExactRoute::Halves || !sweep.context.limits.fits(self.bytes(last)) {
            return true;
        }

        // On the way on down, both the limbs and the lanes double. On the way up they start from nothing.
        let (lanes, all_lanes) = (upper.lanes.end, sweep.lanes.count());
        let half_work = sweep.operator.schedule().total(sweep.repeats as f64, |row| sweep.operator.work(row)) / 2.0;
        let sweeping = |limbs: f64, lanes: usize| {
            half_work * (limbs + 0.5).max(format.group.min(LANES) as f64) * stride(lanes.max(1)) as f64
        };
        let down = sweeping(1.5 * limbs, all_lanes.min(lanes + lanes / 2));
        let up = sweeping(0.5 * limbs, if lanes < all_lanes { lanes / 2 } else { lanes });
        let products =
            upper.limbs * (upper.limbs * upper.lanes.len().min(sweep.wanted[0].len()) + 4) * upper.lanes.len();
        let meeting = PRODUCT_WORK * products as f64 * (upper.states + 8) as f64;
        up + meeting + TRANSPOSING_WORK * sweep.operator.footprint(1, 4).shared < down
    }
}
