//! What the label of an edge does to the words that pass along it.

use dashu_int::UBig;

use super::processor::Processor;
use crate::arith::{LANES, Power, Semiring, Word};

/// What a label does, in any semiring.
pub(crate) struct Effect {
    /// The words of a state move up by this many. Those that leave the state are lost.
    pub(crate) shift: usize,
    /// Every count is multiplied by this.
    pub(crate) weight: UBig,
    /// It is also multiplied by these powers of the grades' weights.
    pub(crate) powers: Vec<Power>,
    /// Every score is raised by this.
    pub(crate) score: i64,
}

impl Effect {
    /// Returns the effect that only multiplies.
    pub(crate) fn times(weight: UBig) -> Self {
        Self { shift: 0, weight, powers: Vec::new(), score: 0 }
    }
}

/// An [`Effect`] in one semiring.
pub(super) struct PreparedEffect<F> {
    pub(super) shift: usize,
    /// `None` stands for the semiring's one.
    pub(super) factor: Option<F>,
}

/// A semiring and an instruction set, with the effect of each label prepared for them.
pub(super) struct Effects<R: Semiring> {
    pub(super) semiring: R,
    pub(super) processor: Processor,
    pub(super) by_label: Vec<PreparedEffect<R::Factor>>,
    /// Whether no effect multiplies, and each shifts by less than a register. This usual case has a loop of its own.
    pub(super) are_short_shifts: bool,
}

impl<R: Semiring> Effects<R> {
    pub(super) fn new(semiring: R, effects: &mut dyn Iterator<Item = Effect>, processor: Processor) -> Self {
        let (mut by_label, mut are_short_shifts) = (Vec::with_capacity(effects.size_hint().0), true);
        for Effect { shift, weight, powers, score } in effects {
            let factor = if powers.is_empty() {
                (score != 0 || weight != UBig::ONE).then(|| semiring.factor(&weight, score))
            } else {
                Some(semiring.weighted_factor(&weight, &powers, score))
            };
            are_short_shifts &= factor.is_none() && shift < LANES / R::Word::PARTS;
            by_label.push(PreparedEffect { shift, factor });
        }
        Self { semiring, processor, by_label, are_short_shifts }
    }
}
