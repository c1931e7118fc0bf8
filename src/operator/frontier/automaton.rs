//! This module sweeps any automaton with a hash table of states, on one thread. It serves where states cannot be
//! packed: for rules that are code, and for boards that are too long to lay out cell by cell.

use std::sync::Arc;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::{saved::SweepFile, sweep::CountsByGrades};
use crate::arith::{Number, Power, too_many_digits};
use crate::checkpoint::Bytes;
use crate::error::Result;
use crate::intern::{Interner, States};
use crate::lower::{Grades, Label, Lowered, Moves, TrackedGrades, grade_overflow};
use crate::platform::MOST_BITS;
use crate::sweep::{SweepTask, each_row};

/// The limits are consulted after this many edges.
const POLLED_EDGES: usize = 1 << 12;

/// One entry of a layer as a checkpoint holds it: a state, the grades of the paths to it, and their number.
type SavedPath = (Vec<u16>, Vec<i64>, Bytes);

/// The paths between two steps. They are counted together if they end in the same state and agree in the grades that
/// the question fixes or lists.
struct UnpackedLayer {
    states: States,
    /// A key is the number of a state, with the values of those grades.
    keys: Interner<(u32, Grades)>,
    /// For each key, all the grades of its paths of the best score, and the number of those paths.
    paths: Vec<(Grades, Number)>,
    /// An estimate of the memory of the counts.
    count_bytes: usize,
}

impl UnpackedLayer {
    fn new(words: usize) -> Self {
        Self { states: States::new(words), keys: Interner::default(), paths: Vec::new(), count_bytes: 0 }
    }

    /// Adds `count` paths. If the question has a score, they replace paths of a worse one, and are dropped beside
    /// better ones.
    fn add(
        &mut self,
        state: &[u16],
        grades: Grades,
        count: Number,
        wanted: &TrackedGrades,
        modulus: Option<u64>,
    ) -> Result<()> {
        let kept = grades.iter().zip(&wanted.ranges).filter(|(_, range)| range.is_some()).map(|(&grade, _)| grade);
        let key = self.keys.number((self.states.number(state), kept.collect())) as usize;
        if key == self.paths.len() {
            self.count_bytes += count.bits() / 8;
            self.paths.push((grades.clone(), Number::default()));
        }
        let (best, sum) = &mut self.paths[key];
        let score = |grades: &Grades| wanted.score.map(|(index, sign)| i128::from(sign) * i128::from(grades[index]));
        match score(&grades).cmp(&score(best)) {
            std::cmp::Ordering::Less => {}
            std::cmp::Ordering::Equal => *sum += &count,
            std::cmp::Ordering::Greater => (*best, *sum) = (grades, count),
        }
        *sum = std::mem::take(sum).reduced(modulus)?;
        Ok(())
    }

    fn iter(&self) -> impl Iterator<Item = (&[u16], &(Grades, Number))> {
        self.keys.values().iter().map(|&(state, _)| self.states.get(state as usize)).zip(&self.paths)
    }

    fn bytes(&self, words: usize) -> usize {
        self.states.len() * (4 * words + 16) + self.paths.len() * 200 + self.count_bytes
    }
}

/// Sweeps the whole board, and returns the counts of the accepted paths. The labels must carry the wanted grades.
///
/// If there is a `name`, the layer is kept under it in the run's checkpoint. The states must then mean the same in
/// every run.
pub(crate) fn sweep_automaton(
    lowered: Lowered,
    wanted: &TrackedGrades,
    task: SweepTask,
    name: Option<&str>,
) -> Result<CountsByGrades> {
    let Lowered { mut automaton, schedule, .. } = lowered;
    let (words, steps, grades) = (automaton.words(), automaton.steps(), wanted.grades.len());
    let mut file = name.and_then(|name| SweepFile::new(name, task.context));
    let saved = file.as_ref().map(SweepFile::header).transpose()?.flatten();
    let one = if task.goal.is_decimal { Number::from(1).into_decimal() } else { 1.into() };
    let start = || (0, vec![(vec![0; words], vec![0; grades], Bytes(one.to_bytes(task.goal.is_weighted())))]);
    let (done, paths): (usize, Vec<SavedPath>) = saved.unwrap_or_else(start);
    let (mut layer, mut moves, mut unpolled_edges) = (UnpackedLayer::new(words), Moves::new(grades), 0);
    for (state, grades, count) in paths {
        layer.add(
            &state,
            grades.into(),
            Number::from_bytes(&count.0, task.goal.is_weighted())?,
            wanted,
            task.modulus,
        )?;
    }
    let factor_of = |label: &Label| {
        let power = |(&index, (_, weight)): (&usize, &(usize, Arc<RBig>))| Power {
            base: weight.clone(),
            exponent: label.grades[index].into(),
        };
        let powers = wanted.weighted.iter().zip(&task.goal.weights).map(power).collect_vec();
        one.product(&label.weight.clone().into()).times(&powers, task.modulus)
    };
    let mut factors: Vec<Option<Number>> = Vec::new();

    // Returns the successors of a layer, at one step of a row of this kind.
    let mut advance = |layer: &UnpackedLayer, kind: usize, step: usize| {
        let mut next = UnpackedLayer::new(words);
        for (state, (grades, count)) in layer.iter() {
            moves.states.clear();
            moves.marks.clear();
            automaton.expand(kind, step, state, &mut moves)?;
            for (target, &mark) in moves.states.chunks_exact(words).zip(&moves.marks) {
                let label = &moves.labels[mark];
                factors.resize(moves.labels.values().len(), None);
                let factor = match &mut factors[mark as usize] {
                    Some(known) => known,
                    unknown => unknown.insert(factor_of(label)?),
                };
                let sums = grades.iter().zip(&label.grades).map(|(a, b)| a.checked_add(*b).ok_or_else(grade_overflow));
                next.add(target, sums.try_collect()?, count.product(factor), wanted, task.modulus)?;
            }
            unpolled_edges += 1 + moves.marks.len() + std::mem::take(&mut moves.rejected) as usize / 16;
            if unpolled_edges >= POLLED_EDGES {
                unpolled_edges = 0;
                let bytes = layer.bytes(words) + next.bytes(words) + automaton.bytes();
                task.context.require_more(bytes as f64, "the widest layer of states")?;
                task.context.report("sweeping", None)?;
                if count.bits() as u64 > MOST_BITS {
                    return Err(too_many_digits(count.bits() as f64));
                }
            }
        }
        task.context.built(next.states.len(), 0);
        Ok(next)
    };

    let repeats = u64::try_from(schedule.repeats(task.length)).unwrap_or(u64::MAX);
    let body = (0..repeats).flat_map(|_| schedule.body.iter().copied());
    for (row, kind) in each_row(&schedule.head).chain(body).chain(each_row(&schedule.tail)).enumerate().skip(done) {
        if layer.paths.is_empty() {
            break;
        }
        layer = (0..steps).try_fold(layer, |layer, step| advance(&layer, kind, step))?;
        if let Some(file) = file.as_mut().filter(|file| file.is_due()) {
            let path = |(state, (grades, count)): (&[u16], &(Grades, Number))| -> SavedPath {
                (state.to_vec(), grades.to_vec(), Bytes(count.to_bytes(task.goal.is_weighted())))
            };
            file.save(&(row + 1, layer.iter().map(path).collect_vec()), &[])?;
        }
    }
    let mut sums = Vec::new();
    for (state, path) in layer.iter() {
        sums.extend(automaton.accepts(state)?.then(|| path.clone()));
    }
    Ok(sums)
}
