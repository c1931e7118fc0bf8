//! This module makes sure that an action takes every configuration to another, with the same grades.
//!
//! Mostly the rule and its image are [seen to be the same](crate::lower::differences). Otherwise they are counted: an action
//! permutes finitely many things, so it keeps the rule exactly if asking for the rule's image as well loses no configuration.
//! It keeps a grade exactly if the difference between the two is always 0.

use itertools::iproduct;

use super::group::MotionGroup;
use crate::arith::{Count, Number};
use crate::counter::counting::{Counter, only_count};
use crate::counter::query::Query;
use crate::error::{Error, ErrorKind, Result};
use crate::lower::{Detail, Lowering, differences};
use crate::model::{Action, CellRule, Entry};
use crate::plan::Job;
use crate::sweep::{Goal, Optimum};
use crate::topology::{Quotient, Topology};

/// Unequal residues modulo this prime disprove a symmetry on boards that are too long for an exact count.
const PRIME: u64 = (1 << 31) - 1;

/// Proves the symmetries of one job.
pub(super) struct SymmetryProof<'a> {
    counter: &'a Counter,
    job: &'a Job<'a>,
    rule: &'a CellRule,
    /// The number of all configurations, once it has been needed.
    total: Option<Count>,
}

impl<'a> SymmetryProof<'a> {
    pub(super) fn new(counter: &'a Counter, job: &'a Job<'a>, rule: &'a CellRule) -> Self {
        Self { counter, job, rule, total: None }
    }

    /// Fails unless the group takes the configurations that have the board's own symmetry to others that have it.
    pub(super) fn expect_normal(&mut self, group: &MotionGroup) -> Result<()> {
        let Some(quotient) = self.job.topology.quotient() else { return Ok(()) };
        let own = MotionGroup {
            generators: quotient.generators.iter().map(|action| action.motion).collect(),
            periods: group.periods,
        };
        let members = own.members();
        for (&mover, &motion) in iproduct!(&group.generators, &own.generators) {
            let image = group.conjugate(motion, mover);
            if members.contains(&image) {
                continue;
            }
            // The configurations may all have that further symmetry, as they do on a very thin board.
            self.expect_one_board()?;
            let generators = quotient.generators.iter().cloned().chain([image.into()]).collect();
            if !self.loses_none(&self.job.topology.divided(Quotient { generators, compared: None }))? {
                return Err(Error::bad_input(format!(
                    "the motion `{mover}` takes a configuration that is symmetric under `{motion}` to one that is not: name other motions"
                )));
            }
        }
        Ok(())
    }

    /// A count proves nothing about other boards. A sequence that is refused in this way asks again for fewer terms.
    fn expect_one_board(&self) -> Result<()> {
        if self.job.terms > 1 {
            Err(Error::too_large("each board of this sequence needs a proof of its own"))
        } else {
            Ok(())
        }
    }

    /// Fails unless the action keeps the rule and the job's grades. `name` stands for it in errors.
    pub(super) fn expect_symmetry(&mut self, action: &Action, name: &str) -> Result<()> {
        let Job { topology, goal, context, .. } = self.job;
        let generators = topology.quotient().map_or_else(Vec::new, |quotient| quotient.generators.clone());
        let (topology, grades) =
            (&topology.divided(Quotient { generators, compared: Some(action.clone()) }), goal.grades());
        let lowering = Lowering { topology, grades: &grades, detail: Detail::Counts, context, most_work: u64::MAX };
        let found = differences(self.rule, lowering)?;
        if found != Default::default() {
            self.expect_one_board()?;
        }

        let explained = |error: Error| match error.kind() {
            ErrorKind::TooLarge => error
                .within(format_args!("the rule is not plainly the same under {name}, and counting would tell, but")),
            _ => error,
        };
        let breaks = |what: &str| Error::bad_input(format!("{name} takes some configuration to one that {what}"));
        const BREAKS_RULE: &str = "breaks the rule: name only symmetries that the rule has";
        if found.in_constraints && !self.loses_none(topology).map_err(explained)? {
            return Err(breaks(BREAKS_RULE));
        }
        for grade in found.in_grades.into_iter().map(|index| grades[index]) {
            if !self.keeps_grade(topology, grade).map_err(explained)? {
                let name = &self.job.rule.grades()[grade];
                return Err(breaks(&format!(
                    "differs in the grade `{name}`: ask about another grade, or name other symmetries"
                )));
            }
        }
        Ok(())
    }

    fn ask(&self, topology: &Topology, goal: &Goal, modulus: Option<u64>) -> Result<Vec<Entry<Number>>> {
        let query = Query { modulus, ..Query::new() };
        Ok(self.counter.run(self.counter.job_on(&self.job.rule, topology.clone(), goal, &query), &query)?.1.concat())
    }

    /// Whether a board that asks more of the configurations still has them all.
    fn loses_none(&mut self, stricter: &Topology) -> Result<bool> {
        let count = |topology, modulus| {
            self.ask(topology, &Goal::default(), modulus).map(|entries| only_count(entries).into_count())
        };
        if self.job.modulus.is_some() && count(stricter, Some(PRIME))? != count(&self.job.topology, Some(PRIME))? {
            return Ok(false);
        }
        let total = self.total.clone().map_or_else(|| count(&self.job.topology, None), Ok)?;
        let kept = count(stricter, None)?;
        Ok(*self.total.insert(total) == kept)
    }

    /// The differences along an orbit add up to 0, so if none is above 0, all are 0.
    fn keeps_grade(&self, compared: &Topology, grade: usize) -> Result<bool> {
        let goal = Goal { optimum: Some(Optimum { grade, sign: 1 }), ..Goal::default() };
        Ok(self.ask(compared, &goal, Some(1))?.iter().all(|best| best.grades == [0]))
    }
}
