//! This module is one thread's work on one bucket: it merges the records of equal states, and writes their successors.

use super::layer::{Allocator, Bucket, BucketWriter, words_in};
use super::record::{CountForm, RecordFormat, hash, with_constant};
use super::weights::{FactorCache, StepWeights};
use crate::error::{Error, Result};
use crate::lower::{Scratch, StepProgram, Successors};

/// A table has at least this many slots for each record, so that most searches end at their first.
const SLOTS_PER_RECORD: usize = 3;

/// The tables and the running totals of one thread.
#[derive(Default)]
pub(super) struct Worker {
    /// The hash table. A slot holds the offset of a record in `merged`, in words, or 0 if it is free.
    slots: Vec<u32>,
    /// The distinct records of the bucket in hand. They start after one blank record, so that none has the offset 0.
    merged: Vec<u64>,
    scratch: Scratch,
    factors: FactorCache,
    pub(super) writer: BucketWriter,
    /// The number of states that it has advanced in this step.
    pub(super) states: usize,
    /// An upper bound on the sum of the absolute values of their counts, in units of the top limb.
    pub(super) mass: u128,
}

impl Worker {
    /// Moves the records of a bucket into `merged`, one for each state. Returns the offset at which they end.
    fn merge(&mut self, bucket: &mut Bucket, format: RecordFormat, memory: &Allocator) -> Result<usize> {
        let words = words_in(bucket);
        let slots = (SLOTS_PER_RECORD * words / format.stride()).next_power_of_two();
        let room = words + 2 * format.stride();
        if slots > self.slots.len() || room > self.merged.len() {
            let (slots, room) = (slots.max(self.slots.len()), (room + room / 4).max(self.merged.len()));
            memory.resize(size_of_val(&*self.slots) + size_of_val(&*self.merged), 4 * slots + 8 * room)?;
            if u32::try_from(room).is_err() {
                return Err(Error::too_large("the counts are too long to hold: ask for a residue with --mod"));
            }
            // The old tables are freed first, so that both are never held at once.
            (self.slots, self.merged) = Default::default();
            (self.slots, self.merged) = (vec![0; slots], vec![0; room]);
        }
        let (slots, merged) = (&mut self.slots[..slots], &mut self.merged[..room]);
        slots.fill(0);
        let end = with_constant!(format, merge_records(bucket, format, slots, merged));
        memory.take_back(bucket);
        Ok(end)
    }

    /// Empties a bucket, and returns one record for each of its states.
    pub(super) fn drain(&mut self, bucket: &mut Bucket, format: RecordFormat, memory: &Allocator) -> Result<&[u64]> {
        self.merge(bucket, format, memory).map(|end| &self.merged[format.stride()..end])
    }

    /// Empties a bucket, and writes it out again with one record for each state. Returns the number of records.
    pub(super) fn condense(&mut self, bucket: &mut Bucket, format: RecordFormat, memory: &Allocator) -> Result<usize> {
        let end = self.merge(bucket, format, memory)?;
        self.writer.copy(&self.merged[format.stride()..end], format, memory).map(|()| end / format.stride() - 1)
    }

    /// Empties a bucket, and writes the successors of its states. Returns the number of records that it wrote.
    pub(super) fn advance(
        &mut self,
        bucket: &mut Bucket,
        from: RecordFormat,
        to: RecordFormat,
        (program, weights): (&StepProgram, &StepWeights),
        memory: &Allocator,
    ) -> Result<usize> {
        let (end, stride) = (self.merge(bucket, from, memory)?, from.stride());
        let (merged, mut written) = (&self.merged[stride..end], 0);
        self.states += merged.len() / stride;
        if from.is_exact() {
            let magnitude = |top: u64| if from.form == CountForm::Signed { (top as i64).unsigned_abs() } else { top };
            let tops = merged.chunks_exact(stride).map(|record| u128::from(magnitude(record[stride - 1])));
            self.mass += tops.sum::<u128>() + if from.limbs > 1 { (merged.len() / stride) as u128 } else { 0 };
        }
        weights.prepare(&mut self.factors);
        for batch in merged.chunks(program.batch() * stride) {
            program.run(batch, stride, &mut self.scratch, &mut |successors| {
                written += successors.sources.len();
                let writer = &mut self.writer;
                let mut weigh = |count: &mut [u64], to, index| {
                    weights.apply(count, to, (program, successors, index), &mut self.factors)
                };
                // Stating the source's format in terms of `to` makes the length of its counts a constant too.
                let like = |to| RecordFormat { words: from.words, ..to };
                match (from.limbs == to.limbs, weights.is_idle()) {
                    (true, true) => {
                        with_constant!(to, emit(successors, batch, [like(to), to], writer, memory, |_, _, _| Ok(())))
                    }
                    (true, false) => {
                        with_constant!(to, emit(successors, batch, [like(to), to], writer, memory, &mut weigh))
                    }
                    (false, _) => emit(successors, batch, [from, to], writer, memory, weigh),
                }
            })?;
        }
        Ok(written)
    }
}

/// Adds up the records of equal states in a hash table with linear probing, and returns the end of the sums in
/// `merged`.
///
/// A branch on whether a state is new would often be mispredicted. So each record is first appended as a new one with
/// the count 0, and then added to whichever record the table has for its state.
#[inline(always)]
fn merge_records(bucket: &Bucket, format: RecordFormat, slots: &mut [u32], merged: &mut [u64]) -> usize {
    let (words, stride, last_slot) = (format.words, format.stride(), slots.len() - 1);
    let mut end = stride;
    for block in bucket {
        for record in block.records().chunks_exact(stride) {
            let (state, blank) = (&record[..words], &mut merged[end..][..stride]);
            blank[..format.count_offset()].copy_from_slice(&record[..format.count_offset()]);
            blank[format.count_offset()..].fill(0);
            let mut slot = hash(state.iter().copied()) as usize & last_slot;
            let (offset, is_new) = loop {
                let is_new = slots[slot] == 0;
                let offset = std::hint::select_unpredictable(is_new, end, slots[slot] as usize);
                if merged[offset..][..words].iter().zip(state).fold(0, |differences, (a, b)| differences | a ^ b) == 0 {
                    break (offset, is_new);
                }
                slot = (slot + 1) & last_slot;
            };
            slots[slot] = offset as u32;
            end += stride * usize::from(is_new);
            format.add(&mut merged[offset..][..stride], record);
        }
    }
    end
}

/// Writes a record for each successor: its new state, with the score and the count of its source in `batch`. The step's
/// own score is added, and the count is widened if `to` has more limbs. `weigh` is then given the count, its format and the
/// number of its successor.
#[inline(always)]
fn emit(
    successors: &Successors,
    batch: &[u64],
    [from, to]: [RecordFormat; 2],
    writer: &mut BucketWriter,
    memory: &Allocator,
    mut weigh: impl FnMut(&mut [u64], RecordFormat, usize) -> Result<()>,
) -> Result<()> {
    let (state, scores) = (&successors.outputs[..to.words], &successors.outputs[to.count_offset() - 1]);
    for (index, &source) in successors.sources.iter().enumerate() {
        let value = &batch[source as usize * from.stride() + from.words..][..from.stride() - from.words];
        let record = writer.room(hash(state.iter().map(|column| column[index])), to.stride(), memory)?;
        record.iter_mut().zip(state).for_each(|(word, column)| *word = column[index]);
        let (kept, widened) = record[to.words..].split_at_mut(value.len());
        kept.copy_from_slice(value);
        widened.fill(if to.form == CountForm::Signed { (value[value.len() - 1] as i64 >> 63) as u64 } else { 0 });
        if to.is_scored {
            kept[0] = kept[0].wrapping_add(scores[index]);
        }
        weigh(&mut record[to.count_offset()..], to, index)?;
    }
    Ok(())
}
