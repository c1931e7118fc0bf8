//! This module counts what each class of a group's members fixes, and puts those counts together.

use dashu_int::UBig;
use itertools::Itertools;

use super::conjugacy::{ConjugacyClass, classes};
use super::group::MotionGroup;
use super::mean::Mean;
use super::proof::SymmetryProof;
use crate::arith::{Count, Number};
use crate::counter::counting::Counter;
use crate::counter::query::{Query, SymmetryClass, SymmetryGroup};
use crate::error::{Error, Result};
use crate::model::{Action, CellRule, Entry, Motion, Symmetry, SymmetryName};
use crate::plan::{Job, Terms};
use crate::sweep::{Goal, Probe};

impl Counter {
    /// Does what [`Self::run`] does for classes of configurations, and also describes the group for the last term.
    /// Only the identity's count keeps to the query's strategy.
    pub(crate) fn run_classes(
        &self,
        job: &Job,
        query: &Query,
        symmetry: &Symmetry,
    ) -> Result<(String, Terms, SymmetryGroup<Number>)> {
        let rule = job.rule.movable(job.topology.board())?;
        let group = MotionGroup::new(symmetry, rule, &job.topology)?;
        let renamed = symmetry.first_renamed().map(|first| first.min(rule.values)..rule.values);

        let mut proof = SymmetryProof::new(self, job, rule);
        proof.expect_normal(&group)?;
        for (action, name) in generators(&group, symmetry, rule)? {
            proof.expect_symmetry(&action, &name)?;
        }

        let classes = classes(&group, renamed)?;
        let order: UBig = classes.iter().map(|class| &class.size).sum();
        let mean = Mean::new(&order, job);
        let (mut strategy, mut fixed) = (String::new(), Vec::new());
        for ConjugacyClass { action, .. } in &classes {
            let forced = query.strategy.clone().filter(|_| fixed.is_empty());
            let query =
                Query { modulus: mean.working_modulus(), strategy: forced, up_to_symmetry: None, ..query.clone() };
            let (name, terms) = self.fixed_by(action, job, &query).map_err(|error| mean.explain(error))?;
            // There are no more classes than configurations.
            if job.goal.probe == Probe::Bound {
                return Ok((name, terms, SymmetryGroup { order: Count(order), classes: Vec::new() }));
            }
            strategy = if fixed.is_empty() { name } else { strategy };
            fixed.push(at_best_grades(terms, fixed.first(), &job.goal));
        }

        let term =
            |term: usize| mean.of(classes.iter().zip(&fixed).map(|(class, terms)| (&class.size, &terms[term][..])));
        let terms = (0..job.terms).map(term).try_collect()?;
        let reduced = |Entry { grades, count }: Entry<Number>| Ok(Entry { grades, count: count.reduced(job.modulus)? });
        let described = classes.into_iter().zip(fixed).map(|(class, mut terms)| {
            let fixed = terms.pop().into_iter().flatten().map(reduced).collect::<Result<_>>()?;
            Ok(SymmetryClass {
                motion: class.action.motion.to_string(),
                cycles: class.cycles,
                size: Count(class.size),
                fixed,
            })
        });
        Ok((strategy, terms, SymmetryGroup { order: Count(order), classes: described.collect::<Result<_>>()? }))
    }

    /// Answers a job for the configurations that an action leaves as they are.
    fn fixed_by(&self, action: &Action, job: &Job, query: &Query) -> Result<(String, Terms)> {
        let on =
            |topology, terms| self.run(self.job_on(&job.rule, topology, &job.goal, query).with_terms(terms), query);
        if *action != Motion::IDENTITY.into() {
            let mut quotient = job.topology.quotient().cloned().unwrap_or_default();
            quotient.generators.push(action.clone());
            return on(job.topology.divided(quotient), job.terms);
        }
        // The terms are a period of the quotients apart, which `Repetition::prove` makes two of the whole board's.
        let stride = if job.topology.is_divided() { 1 } else { 2 };
        let (strategy, terms) = on(job.topology.clone(), stride * (job.terms - 1) + 1)?;
        Ok((strategy, terms.into_iter().step_by(stride).collect()))
    }
}

/// Returns actions that generate the whole group, each with its name for errors.
fn generators(group: &MotionGroup, symmetry: &Symmetry, rule: &CellRule) -> Result<Vec<(Action, String)>> {
    let mut all =
        group.generators.iter().map(|&motion| (motion.into(), format!("the motion `{motion}`"))).collect_vec();
    if symmetry.has(SymmetryName::Shifts) {
        let shifts = all.iter_mut().filter(|(action, _): &&mut (Action, _)| action.motion.is_shifted());
        shifts.for_each(|(_, name)| name.push_str(" of `shifts`"));
    }
    let Some(first) = symmetry.first_renamed() else { return Ok(all) };
    let name = if first == 0 { SymmetryName::Values } else { SymmetryName::NonzeroValues }.text();
    if rule.connectivity.on_edges {
        return Err(Error::bad_input(format!(
            "`{name}` renames the values of cells, and this rule is on edges: drop it"
        )));
    }
    // A swap and a cycle through all the values generate every renaming.
    let values = (first..rule.values).collect_vec();
    let cycles = [2, values.len()].into_iter().dedup().filter(|length| (2..=values.len()).contains(length));
    all.extend(cycles.map(|length| (Action::cycle(&values[..length], rule.values), format!("a renaming of `{name}`"))));
    Ok(all)
}

/// Of an optimum, keeps the entries whose grade is the best of all configurations, which are in `identity`.
fn at_best_grades(mut terms: Terms, identity: Option<&Terms>, goal: &Goal) -> Terms {
    for (entries, best) in terms.iter_mut().zip(identity.filter(|_| goal.optimum.is_some()).into_iter().flatten()) {
        entries.retain(|entry| best.iter().any(|best| best.grades == entry.grades));
    }
    terms
}
