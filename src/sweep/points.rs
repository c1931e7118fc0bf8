//! Finds the counts by grade through evaluation and interpolation. That takes a pass for each point, but only one word
//! in each state.

use dashu_int::IBig;
use itertools::Itertools;
use num_modular::ModularCoreOps;

use super::counts::{Residues, bound, ceiling};
use super::goal::{Point, Probe, SweepTask};
use super::lanes::Lanes;
use super::operator::{Operator, SweepWord};
use super::readout::Terms;
use super::rows::Sweep;
use super::scale::Scale;
use super::scheduler::{Computation, Pass, ScoreMode};
use crate::arith::{Number, PointGrid, Remainders, is_prime, power, primes_beside, primes_for};
use crate::error::{Error, ErrorKind, Result};
use crate::lower::grade_overflow;
use crate::model::Entry;

/// Does what [`sweep`](super::sweep) does, for one term with axes and no optimum. The two may list different counts of
/// 0.
pub(crate) fn sweep_by_points(operator: &dyn Operator, task: SweepTask) -> Result<Terms> {
    let SweepTask { goal, modulus, context, .. } = task;
    let (schedule, grading) = (operator.schedule(), operator.grading());
    let repeats = schedule.repeats(task.length);
    let plain = Sweep::new(operator, SweepTask { modulus: None, ..task })?;
    let weighting = &plain.lanes.weighting;
    let total_bits = || bound(plain.scheduler(ScoreMode::Unscored), &plain).map(|bits| bits.values[0]);
    if goal.probe == Probe::Bound {
        return Ok(vec![vec![Entry { grades: Vec::new(), count: ceiling(total_bits()?).into() }]]);
    }

    let indices = goal.axes.iter().map(|axis| grading.index_of(axis.grade)).collect_vec();
    let scales = indices.iter().map(|&index| Scale::new(schedule, grading, index)).collect_vec();
    let (mut ranges, mut asked) = (Vec::new(), Vec::new());
    for ((&axis, &index), scale) in goal.axes.iter().zip(&indices).zip(&scales) {
        scale.expect_in_range(axis, &repeats)?;
        let (least, most) = scale.steps(axis, &repeats);
        let range = if least <= most { true_range(&plain, index, scale.span(&repeats))? } else { None };
        match range {
            Some((low, high)) if least <= high.into() && most >= low.into() => ranges.push((low, high)),
            _ => return Ok(vec![Vec::new()]),
        }
        asked.push(least..=most);
    }
    let grid = PointGrid::new(&ranges).ok_or_else(|| {
        Error::too_large(format!(
            "the grades take more than {} values, the limit when they do not fit in memory side by side: try a larger --memory, or ask for `max` or `min`",
            PointGrid::MOST_POINTS
        ))
    })?;

    let alone = modulus.filter(|&modulus| modulus > grid.points() as u64 && is_prime(modulus));
    let small: Vec<u32> = match &goal.probe {
        _ if alone.is_some() => Vec::new(),
        Probe::Residues(primes) => primes.clone(),
        _ => {
            let bits = total_bits()? + u64::from(weighting.is_signed());
            primes_beside(&weighting.denominators()).take(primes_for(bits)).collect()
        }
    };
    let moduli = alone.into_iter().chain(small.iter().copied().map(u64::from)).collect_vec();
    context.require(moduli.len() as f64 * grid.points() as f64 * 512.0, "the list of points")?;
    let point =
        |(&prime, index)| Point { prime, values: indices.iter().copied().zip(grid.variables(index, prime)).collect() };
    let values = evaluate(&plain, moduli.iter().cartesian_product(0..grid.points()).map(point).collect())?;
    let residues =
        values.chunks(grid.points()).zip(&moduli).map(|(values, &prime)| grid.interpolate(values, prime)).collect_vec();

    let remainders = alone.is_none().then(|| Remainders::new(&small));
    let mut entries = Vec::new();
    for index in 0..grid.points() {
        let steps = grid.exponents(index);
        if !asked.iter().zip(&steps).all(|(asked, &steps)| asked.contains(&IBig::from(steps))) {
            continue;
        }
        let count: Number = match &remainders {
            Some(remainders) => {
                let residues = residues.iter().map(|all| all[index] as u32).collect_vec();
                remainders.integer(&residues, weighting.is_signed()).into()
            }
            None => residues[0][index].into(),
        };
        let listed = goal.axes.iter().zip(&scales).zip(steps).filter(|((axis, _), _)| axis.is_listed);
        entries.push(Entry {
            grades: listed.map(|((_, scale), steps)| scale.grade(&repeats, steps)).try_collect()?,
            count: count.times(&weighting.at_end(&repeats), modulus)?,
        });
    }
    Ok(vec![entries])
}

/// Returns the least and the greatest sum of labels at an index, or `None` if there is no path. If finding them does
/// not fit in memory, it returns 0 and `span`.
fn true_range(plain: &Sweep, index: usize, span: IBig) -> Result<Option<(i64, i64)>> {
    let span = i64::try_from(span).ok().filter(|&span| span < 1 << 62).ok_or_else(grade_overflow)?;
    let best = |sign: i64| plain.best_sum(index, sign).map(|score| score.map(|score| score * sign));
    match best(-1).and_then(|least| Ok(least.zip(best(1)?))) {
        Err(error) if error.kind() == ErrorKind::TooLarge => Ok(Some((0, span))),
        range => range,
    }
}

/// Answers [`Probe::Points`], whose variables stand for the grades themselves, not for the sums of labels.
pub(super) fn at_points(operator: &dyn Operator, task: SweepTask, points: &[Point]) -> Result<Vec<Entry<Number>>> {
    let (schedule, grading) = (operator.schedule(), operator.grading());
    let repeats = schedule.repeats(task.length);
    let in_steps = |Point { prime, values }: &Point| {
        let indices = values.iter().map(|&(grade, value)| (grading.index_of(grade), value));
        let values = indices.map(|(index, value)| (index, power(value, &grading.units[index].into(), *prime)));
        Point { prime: *prime, values: values.collect() }
    };
    let sums = evaluate(&Sweep::new(operator, task)?, points.iter().map(in_steps).collect())?;
    let entry = |(sum, Point { prime, values }): (u64, &Point)| {
        let base = |grade| Scale::new(schedule, grading, grading.index_of(grade)).base(&repeats);
        let sum = values.iter().fold(sum, |sum, &(grade, value)| sum.mulm(power(value, &base(grade), *prime), prime));
        Entry { grades: Vec::new(), count: sum.into() }
    };
    Ok(sums.into_iter().zip(points).map(entry).collect())
}

/// Returns the value at each point, whose variables stand for the sums of labels.
fn evaluate(plain: &Sweep, points: Vec<Point>) -> Result<Vec<u64>> {
    let primes = points.iter().map(|point| point.prime).collect_vec();
    let passes = plain.scheduler(ScoreMode::Unscored).modulo_each(&Evaluation { plain, points }, &primes)?;
    Ok(passes.iter().map(|residues| residues.values[0]).collect())
}

/// A pass for each point, modulo its prime.
struct Evaluation<'a> {
    plain: &'a Sweep<'a>,
    points: Vec<Point>,
}

impl Computation for Evaluation<'_> {
    type Output = Residues;
    const TAKES_BATCHES: bool = false;

    fn run<W: SweepWord>(&self, pass: Pass<W>) -> Result<Vec<Residues>> {
        self.plain.in_one_lane(Lanes::at(self.points[pass.index].clone())).run(pass)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::graph::{Budget, Graph};
    use crate::lower::{Detail, Source};
    use crate::model::{Arguments, Board, Problem};
    use crate::operator::stored::StoredOperator;
    use crate::sweep::{Axis, Goal, sweep};
    use crate::topology::{Direction, Topology};

    #[test]
    fn points_agree_with_lanes() {
        let text = "values = 3\nforbid = ['11', '0/0']\n[grades]\na = '6 * (v == 1) - 4'\nb = '(v == 2) * (x - 1)'";
        let rule = Problem::from_toml("mixed", text).unwrap().rule(&Arguments::new()).unwrap();
        let axis = |grade, least, most, is_listed| Axis { grade, least, most, is_listed };
        let open = |grade| axis(grade, i64::MIN, i64::MAX, true);
        let questions = [
            vec![open(0)],
            vec![open(1), open(0)],
            vec![axis(1, i64::MIN, 1, true)],
            vec![open(0), axis(1, -1, -1, false)],
            vec![axis(0, -30, -30, false)],
            vec![axis(0, 1000, 1000, false)],
        ];
        let (context, mut compared) = (Context::default(), 0);
        for board in [Board::new(3, 4), Board::new(3, 15), Board::new(1, 1)] {
            let topology = &Topology::new(&board, Direction::DOWN, None);
            let lowered = Source::Cells(rule.cell_rule().unwrap(), None)
                .lower(topology, &[0, 1], Detail::Counts, &context, u64::MAX)
                .unwrap();
            let graph = Graph::build(lowered, &[0, 1], 100, Budget { context: &context, work: u64::MAX }).unwrap();
            let operator = StoredOperator::new(&graph, &context).unwrap();
            let moduli = [None, Some(1), Some(2), Some(7), Some(1 << 40), Some(1_000_000_007), Some((1 << 61) - 1)];
            for (axes, modulus) in questions.iter().cartesian_product(moduli) {
                let goal = Goal { axes: axes.clone(), ..Goal::default() };
                let (width, length) = (topology.width(), topology.length());
                let task = SweepTask { goal: &goal, width, length, terms: 1, modulus, context: &context };
                let [by_points, by_lanes] = [sweep_by_points(&operator, task), sweep(&operator, task)]
                    .map(|terms| terms.unwrap().concat().into_iter().filter(|entry| entry.count != 0).collect_vec());
                assert_eq!(by_points, by_lanes, "{board:?} {axes:?} {modulus:?}");
                compared += by_lanes.len();
            }
        }
        assert!(compared > 1000);
    }
}
