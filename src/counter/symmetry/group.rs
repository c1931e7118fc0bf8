//! This module turns the names in a [`Symmetry`] into generators of a group that acts on one board.

use dashu_int::UBig;
use itertools::Itertools;

use crate::error::{Error, Result};
use crate::lower::lopsided_part;
use crate::model::offset::{X, Y, Z};
use crate::model::{Action, CellRule, Motion, Rule, Symmetry, SymmetryName};
use crate::topology::{MOST_CELLS, Quotient, Topology, closure};

/// A group of motions of one board.
pub(super) struct MotionGroup {
    pub(super) generators: Vec<Motion>,
    /// The number of shifts along each axis, which is 1 if there are none.
    pub(super) periods: [usize; 3],
}

/// Returns the quotient whose configurations have a symmetry. The rule must be fitted to the topology's board.
pub(crate) fn fixing_quotient(symmetry: &Symmetry, rule: &Rule, topology: &Topology) -> Result<Quotient> {
    symmetry.expect_only_turns()?;
    let group = MotionGroup::new(symmetry, rule.movable(topology.board())?, topology)?;
    Ok(Quotient { generators: group.generators.into_iter().map(Action::from).collect(), compared: None })
}

impl MotionGroup {
    pub(super) fn new(symmetry: &Symmetry, rule: &CellRule, topology: &Topology) -> Result<Self> {
        let (board, mut group) = (topology.board(), Self { generators: Vec::new(), periods: [1; 3] });
        let named = |name: SymmetryName, motion: Motion| match lopsided_part(rule, topology, motion)? {
            None => Ok(motion),
            Some(part) => Err(Error::bad_input(format!(
                "`{}` does not map the board to itself, because of its {part}: name other motions, or `all` for those that do",
                name.text()
            ))),
        };
        for &name in &symmetry.names {
            match name {
                SymmetryName::Motion(motion) => group.add(named(name, motion)?),
                SymmetryName::Rotations | SymmetryName::All => {
                    for motion in Motion::of_cube().filter(|motion| name == SymmetryName::All || motion.is_rotation()) {
                        if !group.members().contains(&motion) && lopsided_part(rule, topology, motion)?.is_none() {
                            group.add(motion);
                        }
                    }
                }
                _ => {}
            }
        }
        if symmetry.has(SymmetryName::Shifts) && !topology.is_empty() {
            let axes =
                [X, Y, Z].into_iter().filter(|&axis| board.wrap.joins(axis) && board.side(axis) != 1).collect_vec();
            if axes.iter().map(|&axis| board.side(axis).0).product::<UBig>() > MOST_CELLS.into() {
                return Err(Error::too_large(format!(
                    "`shifts` may have at most {MOST_CELLS} members: try shorter sides where the board wraps"
                )));
            }
            for axis in axes {
                group.periods[axis] = board.side(axis).to_usize().unwrap_or(1);
                group.generators.push(named(SymmetryName::Shifts, Motion::step_along(axis))?);
            }
        }
        Ok(group)
    }

    /// Adds a generator, and drops those that the others then make needless. Each that is left costs a proof.
    fn add(&mut self, motion: Motion) {
        self.generators.push(motion);
        for index in (0..self.generators.len()).rev() {
            let generator = self.generators.remove(index);
            if !self.members().contains(&generator) {
                self.generators.insert(index, generator);
            }
        }
    }

    pub(super) fn members(&self) -> Vec<Motion> {
        let then = |&generator: &Motion, member: Motion| Some(member.then(generator, self.periods));
        closure(Motion::IDENTITY, &self.generators, then).unwrap_or_default().into_vec()
    }

    /// Returns what `motion` becomes when the board is first moved by `mover`.
    pub(super) fn conjugate(&self, motion: Motion, mover: Motion) -> Motion {
        mover.inverse(self.periods).then(motion, self.periods).then(mover, self.periods)
    }
}
