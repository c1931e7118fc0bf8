//! This module holds the records between two steps, in buckets by hash.
//!
//! A bucket is a list of small blocks. A block is used again for the next layer as soon as it has been read, so two
//! layers together take little more memory than the larger one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::record::{RecordFormat, hash};
use crate::{context::Context, error::Result, platform::lock};

/// The words of a block, unless four records take more.
const BLOCK_WORDS: usize = 1 << 10;

/// The usual size of a bucket in words. With its hash table, such a bucket fits a core's own cache.
const BUCKET_WORDS: usize = 1 << 14;

/// Writing to more buckets at once than this costs more than larger buckets do.
const MOST_BUCKETS: usize = 1 << 13;

/// A layer of fewer words is done before another thread could help.
pub(super) const SHARED_FROM: usize = 1 << 14;

/// A piece of memory whose first `used` words hold whole records.
#[derive(Default)]
pub(super) struct RecordBlock {
    words: Vec<u64>,
    used: usize,
}

impl RecordBlock {
    pub(super) fn records(&self) -> &[u64] {
        &self.words[..self.used]
    }
}

/// The records of the states whose hashes have the same leading bits. A state may have several records.
pub(super) type Bucket = Vec<RecordBlock>;

pub(super) fn words_in(bucket: &Bucket) -> usize {
    bucket.iter().map(|block| block.used).sum()
}

/// Returns the number of buckets, a power of two, for a layer of about so many words.
pub(super) fn buckets_for(words: usize, context: &Context) -> usize {
    if words < SHARED_FROM {
        return 1;
    }
    // Each thread has an open block for each bucket, so with many threads there are fewer buckets.
    let threads = context.limits.threads();
    let shared = (4 * threads).min(8 * words / SHARED_FROM);
    (words / BUCKET_WORDS / threads.div_ceil(8)).max(shared).next_power_of_two().min(MOST_BUCKETS)
}

/// All the records between two steps.
pub(super) struct RecordLayer {
    pub(super) format: RecordFormat,
    /// The number of buckets is a power of two.
    pub(super) buckets: Vec<Bucket>,
}

impl RecordLayer {
    pub(super) fn new(format: RecordFormat, buckets: usize) -> Self {
        Self { format, buckets: std::iter::repeat_with(Vec::new).take(buckets).collect() }
    }

    /// Returns the layer with this one record.
    pub(super) fn of_record(record: &[u64], format: RecordFormat, memory: &Allocator) -> Result<Self> {
        let mut block = memory.lend(record.len())?;
        block.used = record.len();
        block.words[..record.len()].copy_from_slice(record);
        Ok(Self { format, buckets: vec![vec![block]] })
    }

    pub(super) fn records(&self) -> usize {
        self.buckets.iter().map(words_in).sum::<usize>() / self.format.stride()
    }
}

/// Counts all the memory of a sweep against the limit of its run, and keeps free blocks for use again.
pub(super) struct Allocator {
    pub(super) context: Context,
    free: Mutex<Vec<RecordBlock>>,
    bytes: AtomicUsize,
}

impl Allocator {
    pub(super) fn new(context: &Context) -> Self {
        Self { context: context.clone(), free: Mutex::default(), bytes: AtomicUsize::new(0) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// Books the growth of something from `old` bytes to `new`, or refuses it. Call it before allocating.
    pub(super) fn resize(&self, old: usize, new: usize) -> Result<()> {
        let change = new.wrapping_sub(old);
        let bytes = self.bytes.fetch_add(change, Ordering::Relaxed).wrapping_add(change);
        self.context.require_blocks(bytes as f64, "the widest layer of states")
    }

    /// Returns an empty block with room for at least four records of `stride` words.
    fn lend(&self, stride: usize) -> Result<RecordBlock> {
        let mut block = lock(&self.free).pop().unwrap_or_default();
        let words = BLOCK_WORDS.max((4 * stride).next_power_of_two());
        if block.words.len() < words {
            self.resize(8 * block.words.len(), 8 * words)?;
            block.words = vec![0; words];
        }
        Ok(RecordBlock { used: 0, ..block })
    }

    pub(super) fn take_back(&self, blocks: &mut Bucket) {
        lock(&self.free).append(blocks);
    }
}

/// Deals the records that one thread writes into buckets, with an open block for each.
#[derive(Default)]
pub(super) struct BucketWriter {
    open: Vec<RecordBlock>,
    /// The blocks that are full, each with the index of its bucket.
    full: Vec<(usize, RecordBlock)>,
    /// The number of leading bits of a hash that choose its bucket.
    bits: u32,
}

impl BucketWriter {
    /// Gets ready to write a layer of so many buckets.
    pub(super) fn open(&mut self, buckets: usize) {
        self.open.resize_with(buckets, RecordBlock::default);
        self.bits = buckets.ilog2();
    }

    /// Returns room for one record, in the bucket of this hash.
    #[inline(always)]
    pub(super) fn room(&mut self, hash: u64, stride: usize, memory: &Allocator) -> Result<&mut [u64]> {
        let bucket = (hash >> 32 << self.bits >> 32) as usize;
        if self.open[bucket].used + stride > self.open[bucket].words.len() {
            self.renew(bucket, stride, memory)?;
        }
        let block = &mut self.open[bucket];
        block.used += stride;
        Ok(&mut block.words[block.used - stride..][..stride])
    }

    /// Sets aside the open block of a bucket, and opens an empty one.
    #[cold]
    fn renew(&mut self, bucket: usize, stride: usize, memory: &Allocator) -> Result<()> {
        let full = std::mem::replace(&mut self.open[bucket], memory.lend(stride)?);
        self.full.extend((full.used > 0).then_some((bucket, full)));
        Ok(())
    }

    /// Adds records that are laid end to end.
    pub(super) fn copy(&mut self, records: &[u64], format: RecordFormat, memory: &Allocator) -> Result<()> {
        for record in records.chunks_exact(format.stride()) {
            let hash = hash(record[..format.words].iter().copied());
            self.room(hash, record.len(), memory)?.copy_from_slice(record);
        }
        Ok(())
    }

    /// Moves all the records that it has written into a layer.
    pub(super) fn close(&mut self, layer: &mut RecordLayer) {
        let open = self.open.iter_mut().map(std::mem::take).enumerate().filter(|(_, block)| block.used > 0);
        for (bucket, block) in self.full.drain(..).chain(open) {
            layer.buckets[bucket].push(block);
        }
    }
}
