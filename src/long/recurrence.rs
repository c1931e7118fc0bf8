//! Finds far terms from a proved recurrence. That takes about 3 d steps for order d, and then O(log n) products of
//! polynomials.

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::outputs::{Outputs, answer};
use super::recurrent::Recurrent;
use super::{annihilator, settle};
use crate::arith::{Integers, Mod32, Modulo, Number, Power, Scalars, is_prime};
use crate::error::{Error, Result};
use crate::platform::Threads;
use crate::sweep::{Lanes, LinearSystem, Numbers, Operator, SweepTask, Terms, Weighting};

pub(crate) fn by_recurrence(operator: &dyn Operator, task: SweepTask) -> Result<Terms> {
    answer(operator, task, &|system, asked| numbers(system, &asked, task.modulus))
}

/// The search for a recurrence is given this many steps on any board.
const FEWEST_STEPS: usize = 24;

/// Returns whether the recurrence shows in so few steps that finding and proving it is quicker than the sweep.
fn pays(system: &LinearSystem, asked: &Outputs, modulus: Option<u64>) -> Result<bool> {
    let Ok(rows) = u32::try_from(asked.first + asked.wanted.len()) else { return Ok(true) };
    // A composite modulus takes the integer recurrence, whose primes grow in number with its order. Its sweep takes
    // only one pass.
    let steps = if modulus.is_none_or(is_prime) { rows / 2 } else { 4 * rows.isqrt() };
    let steps = FEWEST_STEPS.max(steps as usize);
    let words = system.start(&Mod32(1), Threads::One)?.runner.states() * system.lanes.count();
    Ok(2 * words < steps || annihilator::order_within(system, steps)?.is_some())
}

/// Returns the wanted lanes of the outputs, or `None` if the board is too short for a recurrence to pay.
pub(super) fn numbers(system: LinearSystem, asked: &Outputs, modulus: Option<u64>) -> Result<Option<Numbers>> {
    if !pays(&system, asked, modulus)? {
        return Ok(None);
    }
    let lanes = asked.wanted.iter().flatten().copied().sorted_unstable().dedup().collect_vec();
    let sequence_of = |lane: &usize| lanes.partition_point(|other| other < lane);
    let wanted = asked.wanted.iter().map(|wanted| wanted.iter().map(sequence_of).collect()).collect_vec();
    let values = match modulus {
        Some(modulus) => {
            let recurrent = if is_prime(modulus) {
                annihilator::modulo_prime(&system, &lanes, modulus)?
            } else {
                let reduce = |list: &Vec<IBig>| list.iter().map(|integer| Modulo(modulus).number(integer)).collect();
                let Recurrent { polynomial, sequences } = annihilator::over_integers(&system, &lanes)?;
                Recurrent { polynomial: reduce(&polynomial), sequences: sequences.iter().map(reduce).collect() }
            };
            let terms = recurrent.terms(&Modulo(modulus), asked.first, &wanted, system.context)?;
            terms.into_iter().flatten().map(IBig::from).collect()
        }
        None => {
            // The count can be far smaller than the vector, and 0 between huge neighbours.
            // In lowest terms and a period apart, nothing on the way is much larger than the count.
            let (stride, mut terms) = (asked.period, vec![Vec::new(); wanted.len()]);
            for phase in 0..stride.min(wanted.len()) {
                let first = asked.first + phase;
                let mut recurrent =
                    annihilator::over_integers(&LinearSystem { offset: &first % stride, stride, ..system }, &lanes)?;
                recurrent.extend(2 * recurrent.order(), system.context)?;
                let wanted = wanted[phase..].iter().step_by(stride).cloned().collect_vec();
                let shortest = Recurrent::shortest(recurrent.sequences, system.context)?;
                let found = shortest.terms(&Integers, &(first / stride), &wanted, system.context)?;
                terms[phase..].iter_mut().step_by(stride).zip(found).for_each(|(term, found)| *term = found);
            }
            terms.into_iter().flatten().collect()
        }
    };
    Ok(Some(Numbers { values, scores: Vec::new() }))
}

/// The formula for counts that come to an end may have this many terms.
const MOST_TERMS: usize = 1 << 14;

/// A sequence of weighted counts. Term i is that of the integers, times `start`, times `ratio` to the power i.
pub(crate) struct WeightedRecurrent {
    pub(crate) integers: Recurrent<IBig>,
    pub(crate) start: Number,
    pub(crate) ratio: Number,
}

/// Returns the recurrence of a count, from the board that takes the body `first` times on. The task's own length only
/// says how far the operator holds.
pub(crate) fn weighted_recurrence(operator: &dyn Operator, task: SweepTask, first: usize) -> Result<WeightedRecurrent> {
    let weighting = Weighting::new(operator.schedule(), operator.grading(), task.goal, true);
    let [at_first, at_next] = [first, first + 1].map(|repeats| weighting.at_end(&repeats.into()));
    let gained = |(next, first): (Power, &Power)| Power { exponent: next.exponent - &first.exponent, ..next };
    let ratio = Number::from(1).times(&at_next.into_iter().zip(&at_first).map(gained).collect_vec(), None)?;
    let start = Number::from(1).times(&at_first, None)?;
    Ok(WeightedRecurrent { integers: integer_recurrence(operator, task, &weighting, first)?, start, ratio })
}

fn integer_recurrence(
    operator: &dyn Operator,
    task: SweepTask,
    weighting: &Weighting,
    first: usize,
) -> Result<Recurrent<IBig>> {
    let (schedule, grading) = (operator.schedule(), operator.grading());
    let base =
        |grade| schedule.body.iter().map(|&row| i128::from(grading.rows[row].base[grading.index_of(grade)])).sum();
    let bases: Vec<i128> = task.goal.axes.iter().map(|axis| base(axis.grade)).collect();
    if bases.iter().any(|&base| base < 0) {
        return Err(Error::bad_input(
            "this grade can fall, so the counts for one value of it need not have a rational generating function: drop -k",
        ));
    }
    let [_, last] = task.repeats(schedule);
    let Some((lanes, spills)) = Lanes::cut(schedule, grading, task.goal, [&first.into(), &last])? else {
        return Ok(Recurrent { polynomial: vec![IBig::ONE], sequences: vec![Vec::new()] });
    };
    let lanes = lanes.weighted(weighting);
    let system = LinearSystem { offset: first, ..LinearSystem::new(operator, &lanes, &spills, task.context)? };
    let Some(end) = lanes.out_of_reach() else {
        let wanted = lanes.wanted(&last)?.into_iter().map(|wanted| wanted.lane).collect_vec();
        let recurrent = annihilator::over_integers(&system, &wanted)?;
        // A range of a grade has several lanes, which obey the same recurrence, and so does their sum.
        let sum = |at: usize| recurrent.sequences.iter().map(|sequence| &sequence[at]).sum();
        let known = recurrent.sequences.iter().map(Vec::len).min().unwrap_or(recurrent.order());
        return Ok(Recurrent { sequences: vec![(0..known).map(sum).collect()], ..recurrent });
    };

    // Each period adds to a grade, so the counts end.
    let terms =
        usize::try_from((end - first).max(IBig::ONE)).ok().filter(|&terms| terms <= MOST_TERMS).ok_or_else(|| {
            Error::too_large(format!(
                "the formula is a polynomial of more than {MOST_TERMS} periods, the limit: try a smaller -k"
            ))
        })?;
    let added = if task.goal.axes.iter().any(|axis| axis.least < axis.most) { lanes.count() } else { 1 };
    task.context.require(terms as f64 * (768.0 + 256.0 * added as f64), "the formula")?;
    let wanted = (first..first + terms).map(|repeats| lanes.wanted(&repeats.into()));
    let wanted: Vec<Vec<usize>> = wanted.map_ok(|all| all.iter().map(|wanted| wanted.lane).collect()).try_collect()?;
    let asked = Outputs { first: &UBig::ZERO, wanted: &wanted, period: 1 };
    let mut values = settle::numbers(&system, &asked, None, None)?
        .expect("a walk to the end has no eigenvalue to miss")
        .values
        .into_iter();
    let sequence = wanted.iter().map(|wanted| values.by_ref().take(wanted.len()).sum());
    let mut polynomial = vec![IBig::ZERO; terms];
    polynomial.push(IBig::ONE);
    Ok(Recurrent { polynomial, sequences: vec![sequence.collect()] })
}
