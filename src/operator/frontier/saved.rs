//! This module keeps the layer of a sweep in a checkpoint. The file's header says how far the sweep has come, and its body
//! has the records, as words with the least significant byte first.

use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::layer::{Allocator, Bucket, BucketWriter, RecordLayer, buckets_for};
use super::record::{RecordFormat, le_bytes};
use super::weights::LeftOut;
use crate::{checkpoint::Journal, context::Context, error::Result};

/// The number of records that are read at a time.
const BATCH: usize = 256;

/// The header of a saved layer of packed states. The names of its fields are part of the format.
#[derive(Serialize, Deserialize)]
pub(super) struct LayerHeader {
    pub(super) step: usize,
    /// A digest of what the bits of a state mean before that step.
    pub(super) meaning: String,
    pub(super) limbs: usize,
    /// The binary logarithm of a bound on the sum of all counts.
    pub(super) mass: f64,
    #[serde(default)]
    pub(super) left_out: LeftOut,
}

/// The file of one sweep in a checkpoint.
pub(super) struct SweepFile {
    pub(super) journal: Arc<Journal>,
    key: String,
    saved_at: Instant,
}

impl SweepFile {
    /// Returns the file for the sweep of this name, if the run keeps a checkpoint. The text of the key is part of the format.
    pub(super) fn new(name: &str, context: &Context) -> Option<Self> {
        let journal = context.journal.clone()?;
        Some(Self { key: journal.key(&format!("frontier 1 {name}")), journal, saved_at: Instant::now() })
    }

    pub(super) fn is_due(&self) -> bool {
        self.saved_at.elapsed() >= self.journal.every
    }

    /// Replaces the file by one with this header and the records of these buckets.
    pub(super) fn save(&mut self, header: &impl Serialize, buckets: &[Bucket]) -> Result<()> {
        let mut blocks = buckets.iter().flatten().map(|block| le_bytes(block.records()));
        self.journal.save_vector(&self.key, header, |out| blocks.try_for_each(|bytes| out.write_all(&bytes)))?;
        self.saved_at = Instant::now();
        Ok(())
    }

    /// Returns the header, if the file exists.
    pub(super) fn header<H: DeserializeOwned>(&self) -> Result<Option<H>> {
        self.journal.load_vector(&self.key, |_, _| Ok(()))
    }

    /// Reads the records, and deals them into as many buckets as suit this run's threads.
    pub(super) fn layer(&self, format: RecordFormat, memory: &Allocator) -> Result<RecordLayer> {
        let (mut layer, mut writer, mut outcome) = (RecordLayer::new(format, 1), BucketWriter::default(), Ok(()));
        self.journal.load_vector::<LayerHeader>(&self.key, |bytes, reader| {
            let mut left = bytes as usize / 8;
            layer = RecordLayer::new(format, buckets_for(left, &memory.context));
            writer.open(layer.buckets.len());
            while left > 0 && outcome.is_ok() {
                let mut words = vec![[0; 8]; left.min(BATCH * format.stride())];
                reader.read_exact(words.as_flattened_mut())?;
                let records: Vec<u64> = words.into_iter().map(u64::from_le_bytes).collect();
                (left, outcome) = (left - records.len(), writer.copy(&records, format, memory));
            }
            Ok(())
        })?;
        writer.close(&mut layer);
        outcome.map(|()| layer)
    }
}
