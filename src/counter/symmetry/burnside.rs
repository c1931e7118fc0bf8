//! This module counts what each class of a group's members fixes, and takes the mean.

use std::collections::BTreeMap;

use dashu_int::ops::{ExtendedGcd, Gcd, RemEuclid};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::conjugacy::{ConjugacyClass, classes};
use super::group::MotionGroup;
use super::proof::SymmetryProof;
use crate::arith::Count;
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
    ) -> Result<(String, Terms, SymmetryGroup)> {
        let rule = job.rule.movable(job.topology.board())?;
        let group = MotionGroup::new(symmetry, rule, &job.topology)?;
        let renamed = symmetry.first_renamed().map(|first| first.min(rule.values)..rule.values);

        expect_normal(&group, job)?;
        let mut proof = SymmetryProof::new(self, job, rule);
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
            let (name, terms) = self.fixed_by(action, job, &query)?;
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
        let described = classes.into_iter().zip(fixed).map(|(class, mut terms)| SymmetryClass {
            motion: class.action.motion.to_string(),
            cycles: class.cycles,
            size: Count(class.size),
            fixed: terms
                .pop()
                .into_iter()
                .flatten()
                .map(|entry| Entry { count: entry.count.reduced(job.modulus), ..entry })
                .collect(),
        });
        Ok((strategy, terms, SymmetryGroup { order: Count(order), classes: described.collect() }))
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
        // The terms are a period of the quotients apart, which is two of the whole board's.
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

/// Refuses unless the group takes the configurations that have the board's symmetry to others that have it.
fn expect_normal(group: &MotionGroup, job: &Job) -> Result<()> {
    let generators =
        job.topology.quotient().iter().flat_map(|quotient| &quotient.generators).map(|action| action.motion).collect();
    let own = MotionGroup { generators, periods: group.periods };
    let (members, pairs) = (own.members(), group.generators.iter().cartesian_product(&own.generators));
    let Some((mover, motion)) =
        pairs.into_iter().find(|&(&mover, &motion)| !members.contains(&group.conjugate(motion, mover)))
    else {
        return Ok(());
    };
    Err(Error::bad_input(format!(
        "the motion `{mover}` takes a configuration that is symmetric under `{motion}` to one that need not be: name other motions"
    )))
}

/// Of an optimum, keeps the entries whose grade is the best of all configurations, which are in `identity`.
fn at_best_grades(mut terms: Terms, identity: Option<&Terms>, goal: &Goal) -> Terms {
    for (entries, best) in terms.iter_mut().zip(identity.filter(|_| goal.optimum.is_some()).into_iter().flatten()) {
        entries.retain(|entry| best.iter().any(|best| best.grades == entry.grades));
    }
    terms
}

/// The division by the order of a group, in the arithmetic of a job.
struct Mean {
    /// The order is the product of these. Only the first shares primes with the modulus.
    shared: UBig,
    coprime: UBig,
    /// What the result must be right modulo, unless it is exact.
    modulus: Option<UBig>,
    /// Whether the job asks for a residue, so that its sweeps may be modular.
    is_modular: bool,
}

impl Mean {
    fn new(order: &UBig, job: &Job) -> Self {
        let modulus = match &job.goal.probe {
            Probe::Residues(primes) => Some(primes.iter().copied().map(UBig::from).product()),
            _ => job.modulus.map(UBig::from),
        };
        let mut coprime = modulus.as_ref().map_or(UBig::ONE, |_| order.clone());
        while let Some(common) = modulus.as_ref().map(|modulus| modulus.gcd(&coprime)).filter(|common| !common.is_one())
        {
            coprime /= common;
        }
        Self { shared: order / &coprime, coprime, modulus, is_modular: job.modulus.is_some() }
    }

    /// A factor of the modulus has no inverse, so the sums must be known modulo that much more. Past 63 bits they are exact.
    fn working_modulus(&self) -> Option<u64> {
        let product = self.modulus.as_ref().filter(|_| self.is_modular)? * &self.shared;
        i64::try_from(product).ok().map(i64::unsigned_abs)
    }

    /// Returns the mean of some lists of entries, each of which stands for so many members of the group.
    fn of<'a>(&self, fixed: impl Iterator<Item = (&'a UBig, &'a [Entry])>) -> Result<Vec<Entry>> {
        let mut sums = BTreeMap::<Vec<i64>, UBig>::new();
        for (size, entries) in fixed {
            entries.iter().for_each(|entry| *sums.entry(entry.grades.clone()).or_default() += size * &entry.count.0);
        }
        let inverse = self
            .modulus
            .as_ref()
            .map(|modulus| (&self.coprime).gcd_ext(modulus).1.rem_euclid(IBig::from(modulus.clone())));
        let mean = |(grades, sum): (Vec<i64>, UBig)| {
            if !(&sum % &self.shared).is_zero() {
                return Err(Error::failed(
                    "the fixed configurations do not add up to a multiple of the group's order: please report this",
                ));
            }
            let quotient = sum / &self.shared;
            let count =
                inverse.iter().zip(&self.modulus).fold(quotient, |count, (inverse, modulus)| count * inverse % modulus);
            Ok(Entry { grades, count: Count(count) })
        };
        sums.into_iter().map(mean).collect()
    }
}
