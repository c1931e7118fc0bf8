//! One pass of a sweep goes through the [`rows`](super::rows) once, or round a ring as a [`trace`](super::trace).

use std::ops::ControlFlow;

use super::counts::Residues;
use super::operator::SweepWord;
use super::rows::Sweep;
use super::scheduler::{Computation, Pass};
use crate::error::Result;

impl Sweep<'_> {
    /// Runs one pass, and returns the words of the wanted lanes.
    pub(super) fn words<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<W>> {
        match self.operator.seam_runs() {
            Some((states, runs)) => self.run_round(pass, states, runs),
            None => self.run_inspected(pass, &mut |_, _| ControlFlow::Continue(())),
        }
    }
}

impl Computation for Sweep<'_> {
    type Output = Residues;

    fn run<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<Residues>> {
        Ok(Residues::of_pass(pass, &self.words(pass)?))
    }
}
