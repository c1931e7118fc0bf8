//! One pass over a ring, as a trace: it takes each of some states of the seam round the ring, and adds up what comes back to
//! that state.
//!
//! Several of those *runs* share a vector as its lanes, and each thread takes a batch of runs of its own. So the memory is
//! that of a cylinder, and the threads never wait for each other within a batch.

use std::io;
use std::sync::Mutex;

use dashu_int::UBig;
use itertools::Itertools;

use super::lanes::runs_side_by_side;
use super::operator::SweepWord;
use super::rows::{REPORTED_WORK, ROW_WORK, Sweep};
use super::runner::{Runner, RunnerSetup};
use super::saved::SavedPass;
use super::scheduler::Pass;
use crate::error::Result;
use crate::graph::SeamRun;
use crate::kernel::Effect;
use crate::platform::lock;

/// The threads meet, and the checkpoint may be saved, after each has done about this many additions.
const WAVE_WORK: f64 = 1e8;

impl Sweep<'_> {
    /// Returns the words of the wanted lanes, added up over the runs.
    pub(super) fn run_round<W: SweepWord>(&self, pass: Pass<W>, states: usize, runs: &[SeamRun]) -> Result<Vec<W>> {
        let Pass { semiring, threads, meter, .. } = pass;
        let mut saved = self.saved(semiring);
        if let Some(words) = saved.as_ref().and_then(SavedPass::result) {
            meter.credit(1.0);
            return Ok(words);
        }
        let side_by_side = runs_side_by_side(self.lanes.count());
        let (lanes, batches) = (self.lanes.interleaved(side_by_side), runs.chunks(side_by_side).collect_vec());
        let resumed = saved.as_ref().map(|saved| saved.resume(|_, _| Ok(()))).transpose()?.flatten();
        let (mut done, mut sums) =
            resumed.unwrap_or_else(|| (0, vec![W::zeroed(); self.wanted.iter().map(Vec::len).sum()]));
        meter.credit(done as f64 / batches.len().max(1) as f64);

        let room = self.operator.footprint(lanes.count(), size_of::<W>());
        let are_apart = batches.len() >= threads.count() && self.context.limits.fits(room.total(threads.count()));
        let setup =
            || RunnerSetup { semiring, lanes: &lanes, processor: self.processor, threads: threads.only_if(!are_apart) };
        let idle = Mutex::new(Vec::new());
        let wave = threads.count() * (WAVE_WORK / self.work_of_run().max(1.0)).ceil().min(4096.0) as usize;
        while done < batches.len() {
            let wave = &batches[done..batches.len().min(done + wave)];
            let run_batch = |index: usize| {
                let spare = lock(&idle).pop();
                let mut runner = spare.map_or_else(|| W::runnable(self.operator).runner(setup()), Ok)?;
                let report = |work: f64| meter.advance(work / self.work_of_run() / batches.len() as f64);
                runner.start_side_by_side(&wave[index].iter().map(|run| run.state as usize).collect_vec(), states);
                let found = self.take_round(&mut runner, wave[index], &report)?;
                lock(&idle).push(runner);
                Ok(self.weighted_sum(pass, wave[index].iter().map(|run| run.weight).zip(found)))
            };
            let outcome = threads.only_if(are_apart).try_map(wave.len(), &run_batch).map(|found| {
                // The order of this sum does not depend on the size of a wave, which matters in doubles.
                sums = self.weighted_sum(pass, [sums.clone()].into_iter().chain(found).map(|words| (1, words)));
                done += wave.len();
            });
            if let Some(saved) = &mut saved {
                saved.keep(&done, &sums, &outcome, |_| io::Result::Ok(()))?;
            }
            outcome?;
        }
        saved.inspect(|saved| saved.finish(&sums));
        Ok(sums)
    }

    /// Takes one batch round the ring. Returns for each of its runs the wanted lanes of each term, in turn.
    fn take_round<W: SweepWord>(
        &self,
        runner: &mut Runner<W>,
        batch: &[SeamRun],
        report: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Vec<Vec<W>>> {
        let (body, side_by_side) = (&self.operator.schedule().body, runs_side_by_side(self.lanes.count()));
        let (rises, lowest) = (self.rises(), self.lowest_wanted());
        let (mut to_come, mut unreported, mut found) = (self.no_progress().to_come, 0.0, vec![Vec::new(); batch.len()]);
        for (term, wanted) in self.wanted.iter().enumerate() {
            for &row in (0..if term == 0 { self.repeats } else { 1 }).flat_map(|_| body) {
                runner.take_with(row, lowest.saturating_sub(to_come) as usize * side_by_side, Default::default());
                to_come = to_come.saturating_sub(rises[row]);
                unreported += (self.operator.work(row) + ROW_WORK) * self.chunks();
                if unreported >= REPORTED_WORK {
                    report(std::mem::take(&mut unreported))?;
                }
            }
            for (index, (run, found)) in batch.iter().zip(&mut found).enumerate() {
                let words = runner.state(run.state as usize);
                found.extend(wanted.iter().map(|&lane| words[lane * side_by_side + index]));
            }
        }
        report(unreported).map(|()| found)
    }

    fn weighted_sum<W: SweepWord>(&self, pass: Pass<W>, lists: impl Iterator<Item = (u32, Vec<W>)>) -> Vec<W> {
        let (weights, lists): (Vec<u32>, Vec<Vec<W>>) = lists.unzip();
        let mut effects = weights.into_iter().map(|weight| Effect::times(UBig::from(weight)));
        let (kernel, mut sums) =
            (pass.semiring.kernel(&mut effects, 1, self.processor), vec![W::zeroed(); lists[0].len()]);
        (0..).zip(&lists).for_each(|(label, words)| kernel.add_term(label, &mut sums, words));
        sums
    }
}
