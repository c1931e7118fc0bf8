//! Keeps the passes of a sweep in a checkpoint.

use std::time::Instant;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Lanes, Operator, Request, Runner};
use crate::{
    checkpoint::{Bytes, Journal, digest},
    error::Result,
};

/// How far a pass has come.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Place {
    /// The rows taken, but for the tails of finished terms.
    pub(super) rows: u128,
    /// How far the rows to come can shift a lane.
    pub(super) to_come: u128,
    /// The part of the pass that is reported as done.
    pub(super) part: f64,
    /// The finished terms.
    pub(super) terms: usize,
}

/// A sweep's keys. They are made from `Debug` texts, since a key that changes with a release loses only work.
#[derive(Clone)]
pub(super) struct Keeper<'a> {
    journal: &'a Journal,
    sweep: String,
    layout: String,
}

impl<'a> Keeper<'a> {
    pub(super) fn new(operator: &impl Operator, request: Request<'a>) -> Option<Self> {
        let journal = request.limits.journal.as_deref()?;
        let mut hasher = Xxh3::new();
        operator.layout(&mut hasher);
        let shape = digest(format!("{:?} {:?}", operator.itinerary(), operator.grading()));
        let layout = digest(format!("{} {shape}", hasher.digest128()));
        let board = format!("{} {} {}", request.width, request.length, cfg!(target_endian = "little"));
        Some(Self { journal, sweep: format!("{} {shape}", journal.enter(&board, &layout)), layout })
    }

    /// `what` tells the pass from the others with these lanes.
    pub(super) fn pass(&self, lanes: &Lanes, what: &str) -> Pass<'a> {
        // Counts by grade are the same in any layout. Points and scores also take in grades that a layout may leave out.
        let layout = if lanes.only_counts() { "" } else { &self.layout };
        let key = digest(format!("{} {layout} {lanes:?} {what}", self.sweep));
        Pass { journal: self.journal, vector: digest(format!("{key} {}", self.layout)), key, saved_at: Instant::now() }
    }
}

pub(super) struct Pass<'a> {
    journal: &'a Journal,
    key: String,
    vector: String,
    saved_at: Instant,
}

fn to_bytes<W: Pod>(words: &[W]) -> Bytes {
    Bytes(bytemuck::cast_slice(words).to_vec())
}

fn to_words<W: Pod>(bytes: &Bytes) -> Vec<W> {
    bytes.0.chunks_exact(size_of::<W>()).map(bytemuck::pod_read_unaligned).collect()
}

impl Pass<'_> {
    pub(super) fn result<W: Pod>(&self) -> Option<Vec<W>> {
        self.journal.pass(&self.key).as_ref().map(to_words)
    }

    pub(super) fn finish<W: Pod>(&self, words: &[W]) {
        self.journal.finish_pass(&self.key, &self.vector, to_bytes(words));
    }

    /// Fills a new runner with the saved vector, if there is one. Gives its place and the words of the finished terms.
    pub(super) fn resume<W: Pod>(&self, runner: &mut dyn Runner<W>) -> Result<Option<(Place, Vec<W>)>> {
        let saved: Option<(Place, Bytes)> = self.journal.load_vector(&self.vector, |bytes, reader| {
            let mut outcome = Ok(());
            runner.fill(bytes as usize / size_of::<W>(), &mut |words| {
                if outcome.is_ok() {
                    outcome = reader.read_exact(bytemuck::cast_slice_mut(words));
                }
            });
            outcome
        })?;
        Ok(saved.map(|(place, words)| (place, to_words(&words))))
    }

    /// Saves the vector if that is due, or if the run `is_ending`.
    pub(super) fn keep<W: Pod>(
        &mut self,
        runner: &dyn Runner<W>,
        place: &Place,
        words: &[W],
        is_ending: bool,
    ) -> Result<()> {
        if !is_ending && self.saved_at.elapsed() < self.journal.every {
            return self.journal.tick();
        }
        self.journal.save_vector(&self.vector, &(place, to_bytes(words)), |out| {
            let mut outcome = Ok(());
            runner.parts(&mut |words| {
                if outcome.is_ok() {
                    outcome = out.write_all(bytemuck::cast_slice(words));
                }
            });
            outcome
        })?;
        // Counted from the end of the write, so that a slow disk cannot take all the time.
        self.saved_at = Instant::now();
        Ok(())
    }
}
