//! The same job with its sums over the whole board, and its `uses`, as grades.
//!
//! A total in the state multiplies the graph by its number of values. As a grade it only takes lanes, and leaves the rule local.

use itertools::Itertools;

use super::{job::Job, ranges::add_up};
use crate::arith::Number;
use crate::error::Result;
use crate::lower::Condition;
use crate::model::expr::{Expr, Node};
use crate::model::offset::{X, Y, Z};
use crate::model::{Entry, Grade, GradeTerm, Rule};
use crate::sweep::{Axis, Goal, Probe};

/// Lanes are the product of the grades' ranges, of which few values occur together if the grades are many.
const MOST_TOTALS: usize = 3;

/// Grades lie within this distance of 0, so a bound this large is no bound.
const MOST_GRADE: i64 = 1 << 62;

/// The rule and the goal of a job after its totals have been made grades.
pub(super) struct SumsAsGrades {
    rule: Rule,
    goal: Goal,
    /// The conditions of the new grades that are listed. Those come last in an entry, but for a best grade.
    conditions: Vec<Condition>,
}

impl SumsAsGrades {
    /// Returns `None` if the job has no such totals, or too many.
    pub(super) fn of(job: &Job) -> Option<Self> {
        // Where a rule is compared with its image, a grade is only the difference between the two.
        let is_compared = job.topology.quotient().is_some_and(|quotient| quotient.compared.is_some());
        if !job.has_sums_or_lines() || is_compared || job.goal.probe != Probe::Counts {
            return None;
        }
        let (mut rule, board) = (job.rule.cell_rule()?.with_listed_grades(), job.topology.board());
        let sides = [X, Y, Z].into_iter().filter_map(|axis| i64::try_from(&board.side(axis).0).ok());
        let sides = sides.collect_array().filter(|_| job.terms == 1);
        let mut totals = Vec::new();
        for (number, tile) in rule.tiles.iter_mut().enumerate() {
            let Some(uses) = tile.uses.take() else { continue };
            let uses = i64::try_from(uses).ok()?;
            totals.push((Expr::built(Node::Placed(number), "uses"), (uses, uses), None));
        }
        for sum in std::mem::take(&mut rule.sums) {
            // The graphs are kept for other boards, so which sums become grades must not depend on this one.
            if sum.per.is_some() || Condition::of_board(&sum.is, Some([1; 3])).is_none() {
                rule.sums.push(sum);
                continue;
            }
            let condition = Condition::of_board(&sum.is, sides)?;
            totals.push((sum.of, condition.trim(false, (-MOST_GRADE, MOST_GRADE)), Some(condition)));
        }
        if !(1..=MOST_TOTALS).contains(&totals.len()) {
            return None;
        }

        let (mut goal, mut conditions) = (job.goal.clone(), Vec::new());
        for (term, (least, most), condition) in totals {
            let is_met = |condition: &Condition| least == most && condition.holds(least) == Ok(true);
            let listed = condition.filter(|condition| !is_met(condition));
            if least > most {
                return None;
            }
            let (least, most) =
                (if least == -MOST_GRADE { i64::MIN } else { least }, if most == MOST_GRADE { i64::MAX } else { most });
            goal.axes.push(Axis { grade: rule.named_grades.len(), least, most, is_listed: listed.is_some() });
            rule.named_grades.push(Grade { name: "s".to_owned(), term: GradeTerm::EachCell(term) });
            conditions.extend(listed);
        }
        Some(Self { rule: rule.into(), goal, conditions })
    }

    pub(super) fn job<'a>(&self, job: &Job<'a>) -> Job<'a> {
        job.with_sums_as_grades(&self.rule, &self.goal)
    }

    /// The entries of the job as it was asked, from those with the new grades.
    pub(super) fn entries(&self, entries: Vec<Entry<Number>>, job: &Job) -> Result<Vec<Entry<Number>>> {
        add_up(entries, self.conditions.len(), (job.goal.optimum, job.modulus), |totals| {
            let mut verdicts = self.conditions.iter().zip(totals).map(|(condition, &total)| condition.holds(total));
            verdicts.fold_ok(true, |all, holds| all && holds)
        })
    }
}
