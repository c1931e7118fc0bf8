//! The sweep for grades whose values are few and far between, such as sums of large weights. Each node lists the values
//! that reach it.

use std::{ops::AddAssign, sync::Arc};

use dashu_int::{UBig, ops::BitTest};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::goal::{Point, Probe, SweepTask};
use super::rows::each_row;
use super::scale::Scale;
use crate::arith::{Number, Power, power};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::lower::{Grades, Label};
use crate::model::Entry;

/// The nodes of one layer may hold this many values of the grades together.
pub(crate) const MOST_SCATTERED: usize = 1 << 23;

/// Returns the entries for one term. Counts are exact throughout, since a best grade must be found even if its residue
/// is 0. It refuses at a layer that would hold more than `most_values`.
pub(crate) fn sweep_scattered(graph: &Graph, task: SweepTask, most_values: usize) -> Result<Vec<Entry<Number>>> {
    let (schedule, grading, context) = (&graph.schedule, &graph.grading, task.context);
    let (repeats, ceilings) = (schedule.repeats(task.length), ceilings(graph, task));
    let body = (0..u64::try_from(&repeats).unwrap_or(u64::MAX)).flat_map(|_| schedule.body.iter().copied());
    let layers =
        each_row(&schedule.head).chain(body).chain(each_row(&schedule.tail)).flat_map(|row| &graph.rows[row].layers);
    let mut nodes = vec![vec![Label::unit(grading.grades.len())]];
    for layer in layers {
        context.report("sweeping", None)?;
        let values = layer.edges.iter().map(|edge| nodes[edge.source as usize].len()).sum::<usize>();
        if values > most_values {
            return Err(Error::too_large(format!(
                "the grades take more than {most_values} values on the way, the limit: try a smaller -k or --up-to, or ask for `max` or `min`"
            )));
        }
        let digits = nodes.iter().flatten().map(|path| path.weight.bit_len()).max().unwrap_or(0);
        context.require(values as f64 * (200 + digits / 4) as f64, "the list of the grades' values")?;
        let mut next = vec![Vec::new(); layer.targets];
        for edge in &layer.edges {
            for path in &nodes[edge.source as usize] {
                let path = path.then(&graph.labels[edge.label])?;
                next[edge.target as usize]
                    .extend(path.grades.iter().zip(&ceilings).all(|(sum, most)| sum <= most).then_some(path));
            }
        }
        let label = |(grades, weight)| Label { grades, weight, ..Label::unit(0) };
        let merged =
            |paths: Vec<Label>| gather(paths.into_iter().map(|path| (path.grades, path.weight))).map(label).collect();
        nodes = next.into_iter().map(merged).collect();
    }
    entries_of_paths(graph, task, nodes.concat())
}

/// Returns for each index in a label the greatest sum that is asked for.
pub(crate) fn ceilings(Graph { schedule, grading, .. }: &Graph, task: SweepTask) -> Vec<i64> {
    let ceiling = |(index, &grade): (usize, &usize)| {
        let axis = task.goal.axes.iter().find(|axis| axis.grade == grade)?;
        i64::try_from(Scale::new(schedule, grading, index).steps(*axis, &schedule.repeats(task.length)).1).ok()
    };
    grading.grades.iter().enumerate().map(|index| ceiling(index).unwrap_or(i64::MAX)).collect()
}

/// Returns the entries for one term, from the number of whole paths with each sum of labels.
pub(crate) fn entries_of_paths(graph: &Graph, task: SweepTask, paths: Vec<Label>) -> Result<Vec<Entry<Number>>> {
    let Graph { schedule, grading, .. } = graph;
    let repeats = schedule.repeats(task.length);
    let scale = |grade: usize| (grading.index_of(grade), Scale::new(schedule, grading, grading.index_of(grade)));
    task.goal.axes.iter().try_for_each(|&axis| scale(axis.grade).1.expect_in_range(axis, &repeats))?;
    let all = task.goal.grades();
    let scales = all.iter().copied().map(scale).collect_vec();
    let sum = |path: Label| {
        let grades = scales.iter().map(|(index, scale)| scale.grade(&repeats, path.grades[*index]));
        let grades: Grades = grades.try_collect()?;
        let power = |(grade, weight): &(usize, Arc<RBig>)| {
            let exponent = grades[all.partition_point(|other| other < grade)].into();
            Power { base: weight.clone(), exponent }
        };
        let count = if task.goal.is_decimal { Number::from(path.weight).into_decimal() } else { path.weight.into() };
        // The modulus of a shard's points is only one of their primes.
        let modulus = task.modulus.filter(|_| task.goal.is_weighted());
        let count = count.times(&task.goal.weights.iter().map(power).collect_vec(), modulus)?;
        Ok((grades, count))
    };
    entries_of_sums(task, paths.into_iter().map(sum).collect::<Result<_>>()?)
}

/// Returns the entries for one term, from the total weight of the configurations with each value of the goal's grades.
/// The values of grades that are only weighted are not read.
pub(crate) fn entries_of_sums(
    SweepTask { goal, modulus, .. }: SweepTask,
    sums: Vec<(Grades, Number)>,
) -> Result<Vec<Entry<Number>>> {
    let all = goal.grades();
    let value = |grades: &Grades, grade: usize| grades[all.partition_point(|&other| other < grade)];
    if let Probe::Points(points) = &goal.probe {
        let entry = |Point { prime, values }: &Point| {
            let term = |(grades, count): &(Grades, Number)| {
                let powers = values.iter().map(|&(grade, base)| power(base, &value(grades, grade).into(), *prime));
                powers.fold(count.clone().into_count().0, |term, power| term * power)
            };
            Entry { grades: Vec::new(), count: (sums.iter().map(term).sum::<UBig>() % *prime).into() }
        };
        return Ok(points.iter().map(entry).collect());
    }

    let is_wanted =
        |grades: &Grades| goal.axes.iter().all(|axis| (axis.least..=axis.most).contains(&value(grades, axis.grade)));
    let shown = goal.axes.iter().filter(|axis| axis.is_listed).map(|axis| axis.grade);
    let shown = shown.chain(goal.optimum.map(|optimum| optimum.grade)).collect_vec();
    let found = sums.into_iter().filter(|(grades, _)| is_wanted(grades));
    let found = found.map(|(grades, count)| (shown.iter().map(|&grade| value(&grades, grade)).collect(), count));
    let entry =
        |(grades, count): (Grades, Number)| Ok(Entry { grades: grades.into_vec(), count: count.reduced(modulus)? });
    let entries: Vec<_> = gather(found).map(entry).collect::<Result<_>>()?;
    let Some(optimum) = goal.optimum else { return Ok(entries) };
    let listed = shown.len() - 1;
    let keep_best = |a: Entry<Number>, b: Entry<Number>| match a.grades[..listed] == b.grades[..listed] {
        true => Ok(if optimum.sign > 0 { b } else { a }),
        false => Err((a, b)),
    };
    Ok(entries.into_iter().coalesce(keep_best).collect())
}

/// Adds up the counts of equal grades, in ascending order.
fn gather<N: for<'a> AddAssign<&'a N>>(counts: impl Iterator<Item = (Grades, N)>) -> impl Iterator<Item = (Grades, N)> {
    counts.sorted_unstable_by(|a, b| a.0.cmp(&b.0)).coalesce(|mut a, b| {
        if a.0 != b.0 {
            return Err((a, b));
        }
        a.1 += &b.1;
        Ok(a)
    })
}
