//! Keeps the passes of a sweep in a checkpoint: the result of each finished one, and the vector of the one in hand.

use std::io::{self, Read, Write};
use std::time::Instant;

use bytemuck::Pod;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::keys::PassKeys;
use crate::checkpoint::{Bytes, Journal};
use crate::error::Result;

/// How far a pass has come. The names of the fields are part of the checkpoint's format.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct PassProgress {
    /// The rows taken, without the tails of finished terms.
    pub(super) rows: u128,
    /// How far the rows to come can shift a lane.
    pub(super) to_come: u128,
    /// The part of the pass that has been reported as done.
    pub(super) part: f64,
    /// The number of finished terms.
    pub(super) terms: usize,
    /// A vector of doubles has been divided by 2 to this power.
    #[serde(default)]
    pub(super) twos: i64,
}

/// The part of a checkpoint that belongs to one pass.
pub(super) struct SavedPass<'a> {
    journal: &'a Journal,
    keys: PassKeys,
    saved_at: Instant,
}

fn to_bytes<W: Pod>(words: &[W]) -> Bytes {
    Bytes(bytemuck::cast_slice(words).to_vec())
}

fn to_words<W: Pod>(bytes: &Bytes) -> Vec<W> {
    bytes.0.chunks_exact(size_of::<W>()).map(bytemuck::pod_read_unaligned).collect()
}

impl<'a> SavedPass<'a> {
    pub(super) fn new(journal: &'a Journal, keys: PassKeys) -> Self {
        Self { journal, keys, saved_at: Instant::now() }
    }

    /// Returns the words of the answer, if an earlier run has finished this pass.
    pub(super) fn result<W: Pod>(&self) -> Option<Vec<W>> {
        self.journal.pass(&self.keys.result).as_ref().map(to_words)
    }

    pub(super) fn finish<W: Pod>(&self, words: &[W]) {
        self.journal.finish_pass(&self.keys.result, &self.keys.vector, to_bytes(words));
    }

    /// Returns the position that the vector was saved at, and the words of the finished terms, if it was saved.
    /// `body` is given the number of the vector's bytes and a reader of them.
    pub(super) fn resume<P: DeserializeOwned, W: Pod>(
        &self,
        body: impl FnOnce(u64, &mut dyn Read) -> io::Result<()>,
    ) -> Result<Option<(P, Vec<W>)>> {
        let saved: Option<(P, Bytes)> = self.journal.load_vector(&self.keys.vector, body)?;
        Ok(saved.map(|(position, words)| (position, to_words(&words))))
    }

    /// Has `body` save the vector if that is due, or if the last `report` has failed and the run is about to end.
    pub(super) fn keep<W: Pod>(
        &mut self,
        position: &impl Serialize,
        words: &[W],
        report: &Result<()>,
        body: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if report.is_ok() && self.saved_at.elapsed() < self.journal.every {
            return self.journal.tick();
        }
        self.journal.save_vector(&self.keys.vector, &(position, to_bytes(words)), body)?;
        // Counted from the end of the write, so that a slow disk cannot take all the time.
        self.saved_at = Instant::now();
        Ok(())
    }

    pub(super) fn has_vector(&self) -> bool {
        self.journal.has_vector(&self.keys.vector)
    }
}
