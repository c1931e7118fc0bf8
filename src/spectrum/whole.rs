//! The spectrum of an operator that stores no edges.
//!
//! Its strongly connected parts are found one at a time, as the states that a seed both reaches and is reached from (Fleischer,
//! Hendrickson and Pınar, "On identifying strongly connected components in parallel", 2000). Each takes several sweeps of
//! the whole vector. So past a few parts the rest are taken together, which tells only their largest root.

use super::leading::{Leading, SpectrumTask};
use super::perron::{LARGE_FROM, Radius};
use super::round::Round;
use crate::arith::{Semiring, UpperBound};
use crate::error::Result;
use crate::platform::Threads;
use crate::sweep::{Operator, Runner, each_row};

/// The most parts that are taken singly, of a small matrix and of a large one.
const MOST_PARTS: [usize; 2] = [256, 8];

/// A bound is 0 exactly where the count is.
const MARKS: UpperBound = UpperBound::LADDER[2];

/// The operator's schedule must have a body.
pub(crate) fn of_operator(operator: &dyn Operator, task: SpectrumTask) -> Result<Leading> {
    let SpectrumTask { goal, context, .. } = task;
    task.expect_no_zero_divisor(operator.grading())?;
    let is_large = operator.states() >= LARGE_FROM;
    Threads::enter(is_large.then(|| context.limits.pool()).flatten(), |threads| {
        let transposed = operator.transposed(threads, context)?.expect("ranked operators can be transposed");
        if task.is_zero_at_ends(operator.schedule(), operator.grading()) {
            return Ok(Leading::default());
        }
        let rows = operator.schedule().period() as f64;
        let round = Round { operator, states: 0, is_used: None, may_be_reducible: false, rows, goal, threads, context };
        let both_ways = [round, Round { operator: &*transposed, ..round }];
        let mut left = both(both_ways, |walk| walk.reached_from_head())?;
        let of_states = |is_used: &[bool], may_be_reducible, leading: &Leading| {
            let round = Round { states: is_used.len(), is_used: Some(is_used), may_be_reducible, ..round };
            let task =
                if may_be_reducible { SpectrumTask { eigenvalues: 1, has_densities: false, ..task } } else { task };
            Leading::of_round(round, &|| Ok(&*transposed), task, 1, leading.rivals(task.eigenvalues))
        };

        let has_zero_weight = goal.weights.iter().any(|(_, weight)| weight.is_zero());
        let states = left.iter().filter(|&&is_left| is_left || has_zero_weight).count();
        let needs_parts = !is_large || task.has_densities || task.eigenvalues > 1;
        let mut leading = Leading::default();
        let most_parts = if needs_parts { MOST_PARTS[usize::from(is_large)] } else { 0 };
        for taken in 0..most_parts {
            if taken > 0 && left.contains(&true) {
                left = both(both_ways, |walk| walk.trimmed(left.clone()))?;
            }
            let Some(seed) = left.iter().position(|&is_left| is_left) else { break };
            let part = both(both_ways, |walk| walk.reached_from(seed, &left))?;
            left.iter_mut().zip(&part).for_each(|(is_left, is_in_part)| *is_left &= !is_in_part);
            left[seed] = false;
            if part[seed] {
                leading.add_part(of_states(&part, false, &leading)?, task.eigenvalues);
            }
        }
        if left.contains(&true) {
            let mut rest = of_states(&left, true, &leading)?;
            rest.moduli.resize(task.eigenvalues, Radius { most: rest.radius().most, ..Radius::NONE });
            leading.add_part(rest, task.eigenvalues);
        }
        leading.moduli.resize(states.clamp(1, task.eigenvalues), Radius::NONE);
        Ok(leading)
    })
}

/// Returns the states that `mark` gives both forwards and backwards.
fn both(rounds: [Round; 2], mark: impl Fn(&mut MarkWalk) -> Result<Vec<bool>>) -> Result<Vec<bool>> {
    let mut marks = mark(&mut MarkWalk::new(rounds[0])?)?;
    marks.iter_mut().zip(mark(&mut MarkWalk::new(rounds[1])?)?).for_each(|(mark, other)| *mark &= other);
    Ok(marks)
}

/// Takes sets of states through a round.
struct MarkWalk<'a> {
    round: Round<'a>,
    runner: Runner<'a, u32>,
}

impl<'a> MarkWalk<'a> {
    fn new(round: Round<'a>) -> Result<Self> {
        let bytes = round.operator.footprint(1, 4).total(1) + 4.0 * round.operator.states() as f64;
        round.context.require(bytes, "the search for the growth factor")?;
        Ok(Self { round, runner: round.runner(&MARKS)? })
    }

    /// Returns a word for each state, which is 0 unless a round leads to it from a marked one.
    fn image(&mut self, marks: &[bool]) -> Result<&[u32]> {
        self.round.context.report("sweeping", None)?;
        let one = MARKS.one(0);
        self.round.update(self.runner.words_mut(marks.len()), (marks, marks), |_, mark, _| if mark { one } else { 0 });
        self.round.operator.schedule().body.iter().for_each(|&row| self.runner.take(row));
        Ok(self.runner.words_mut(marks.len()))
    }

    /// Combines each mark with whether a round leads to its state, until that changes nothing or the marks are `enough`.
    fn settled(
        &mut self,
        mut marks: Vec<bool>,
        combine: impl Fn(bool, bool) -> bool,
        enough: impl Fn(&[bool]) -> bool,
    ) -> Result<Vec<bool>> {
        while !enough(&marks) {
            let (image, mut has_changed) = (self.image(&marks)?, false);
            for (mark, &word) in marks.iter_mut().zip(image) {
                let next = combine(*mark, word != 0);
                (*mark, has_changed) = (next, has_changed | (next != *mark));
            }
            if !has_changed {
                break;
            }
        }
        Ok(marks)
    }

    /// Marks the states that the head and any number of rounds lead to.
    fn reached_from_head(&mut self) -> Result<Vec<bool>> {
        self.runner.start_at(0, 1);
        each_row(&self.round.operator.schedule().head).for_each(|row| self.runner.take(row));
        let first = self.runner.words_mut(self.runner.states()).iter().map(|&word| word != 0).collect();
        self.settled(first, |mark, is_reached| mark | is_reached, |marks| !marks.contains(&false))
    }

    /// Marks the states that one round or more lead to from a seed. It may miss those that are not `wanted`.
    fn reached_from(&mut self, seed: usize, wanted: &[bool]) -> Result<Vec<bool>> {
        let only_seed = Vec::from_iter((0..wanted.len()).map(|state| state == seed));
        let first = self.image(&only_seed)?.iter().map(|&word| word != 0).collect();
        let has_all = |marks: &[bool]| marks.iter().zip(wanted).all(|(&mark, &is_wanted)| mark || !is_wanted);
        self.settled(first, |mark, is_reached| mark | is_reached, has_all)
    }

    /// Keeps the marked states that a cycle of marked states leads to.
    fn trimmed(&mut self, marks: Vec<bool>) -> Result<Vec<bool>> {
        self.settled(marks, |mark, is_reached| mark & is_reached, |_| false)
    }
}
