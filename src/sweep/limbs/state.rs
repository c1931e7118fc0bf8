//! All that a sweep in limbs has found so far, and its form in a checkpoint.

use std::io::{Read, Write};

use dashu_int::UBig;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::costs::LimbCosts;
use super::meeting::{HalfShape, UpperHalf};
use super::planes::{LimbShape, LimbVector};
use crate::arith::Word;
use crate::error::Result;
use crate::kernel::AnySemiring;
use crate::sweep::counts::Numbers;
use crate::sweep::saved::{PassProgress, SavedPass};

pub(super) struct LimbState<W> {
    /// The rows of both halves count as taken.
    pub(super) progress: PassProgress,
    pub(super) vector: LimbVector<W>,
    /// If it is there, the vector is on its way up the board.
    pub(super) upper: Option<UpperHalf>,
    /// The finished counts. Each is a word with its score and its number of 64-bit limbs, and then those, the lowest first.
    pub(super) counts: Vec<W>,
}

/// The header of a saved state. Its body has the upper half, if that is done, and then the planes. The names of the
/// fields are part of the checkpoint's format.
#[derive(Serialize, Deserialize)]
struct LimbHeader {
    progress: PassProgress,
    shape: LimbShape,
    upper: Option<HalfShape>,
}

impl<W: Word> LimbState<W> {
    /// Adds a finished count, which has the score of `head`.
    pub(super) fn add_count(&mut self, head: W, count: &UBig) {
        let mut bytes = count.to_le_bytes().into_vec();
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        self.counts.push(head.with_u64(bytes.len() as u64 / 8));
        self.counts.extend(bytes.as_chunks().0.iter().map(|&limb| W::from_u64(u64::from_le_bytes(limb))));
    }

    /// Does what [`SavedPass::keep`] does.
    pub(super) fn keep(&self, saved: &mut SavedPass, report: &Result<()>) -> Result<()> {
        let upper = self.upper.as_ref().map(|upper| upper.shape.clone());
        let header = LimbHeader { progress: self.progress, shape: self.vector.shape, upper };
        saved.keep(&header, &self.counts, report, |out: &mut dyn Write| {
            self.upper.iter().try_for_each(|upper| out.write_all(bytemuck::cast_slice(&upper.words)))?;
            self.vector.write(out)
        })
    }

    /// Returns the saved state, if there is one. It refuses if that does not fit in memory.
    pub(super) fn resume(saved: &SavedPass, costs: LimbCosts) -> Result<Option<Self>> {
        let Some((LimbHeader { progress, shape, upper }, counts)) = saved.resume(|_, _| Ok(()))? else {
            return Ok(None);
        };
        upper.iter().fold(costs, LimbCosts::below).require(shape.format)?;
        let mut upper = upper.map(UpperHalf::blank).transpose()?;
        let mut vector = LimbVector::blank(shape, costs.sweep.lanes.count(), costs.sweep.operator.states())?;
        saved.resume::<LimbHeader, W>(|_, reader: &mut dyn Read| {
            upper.iter_mut().try_for_each(|upper| reader.read_exact(bytemuck::cast_slice_mut(&mut upper.words)))?;
            vector.read(reader)
        })?;
        Ok(Some(Self { progress, vector, upper, counts }))
    }
}

/// Reads the words of [`LimbState::counts`].
pub(super) fn numbers_of<W: Word>(semiring: &dyn AnySemiring<W>, mut words: &[W]) -> Numbers<UBig> {
    let (mut heads, mut values) = (Vec::new(), Vec::new());
    while let Some(&head) = words.split_off_first() {
        let limbs = words.split_off(..head.to_u64() as usize).unwrap_or_default();
        values.push(UBig::from_le_bytes(&limbs.iter().flat_map(|limb| limb.to_u64().to_le_bytes()).collect_vec()));
        heads.push(head);
    }
    Numbers { values, scores: semiring.scores_of(&heads) }
}
