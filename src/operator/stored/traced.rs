//! The rows of a cycle as an operator, with the runs that a sweep takes round it.

use std::hash::{Hash, Hasher};

use super::contracted::StoredOperator;
use crate::arith::Word;
use crate::error::Result;
use crate::graph::{Grading, SeamRun};
use crate::lower::RowSchedule;
use crate::sweep::{Footprint, Operator, Runnable, Runner, RunnerSetup};

pub(crate) struct TracedOperator<'a> {
    pub(crate) rows: &'a StoredOperator,
    pub(crate) runs: &'a [SeamRun],
}

impl Operator for TracedOperator<'_> {
    fn seam_runs(&self) -> Option<(usize, &[SeamRun])> {
        Some((self.rows.programs[0].size().inputs, self.runs))
    }

    fn schedule(&self) -> &RowSchedule {
        self.rows.schedule()
    }

    fn grading(&self) -> &Grading {
        self.rows.grading()
    }

    fn work(&self, row: usize) -> f64 {
        self.rows.work(row)
    }

    fn roundings(&self, row: usize) -> f64 {
        self.rows.roundings(row)
    }

    fn states(&self) -> usize {
        self.rows.states()
    }

    fn footprint(&self, words: usize, word_bytes: usize) -> Footprint {
        self.rows.footprint(words, word_bytes)
    }

    fn hash_layout(&self, mut hasher: &mut dyn Hasher) {
        self.rows.hash_layout(hasher);
        self.runs.hash(&mut hasher);
    }
}

impl<W: Word> Runnable<W> for TracedOperator<'_> {
    fn runner<'a>(&'a self, setup: RunnerSetup<W>) -> Result<Runner<'a, W>> {
        self.rows.runner(setup)
    }
}
