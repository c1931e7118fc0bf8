//! A graph laid out step by step for one board and one question.

use std::ops::Range;

use dashu_int::{UBig, ops::BitTest};
use itertools::Itertools;

use crate::{
    error::Result,
    graph::{Edge, Graph, Layer},
    limits::Limits,
    lower::{Legend, grade_overflow},
    sweep::{Lanes, Request, each_row},
};

/// What a label means to the question.
pub(super) struct Effect {
    /// The lanes that it uses up.
    pub(super) shift: usize,
    /// What it adds to the grade that is to be greatest.
    pub(super) score: i64,
    pub(super) weight: UBig,
    pub(super) tag: u64,
}

/// A layer of the graph, with what is known of all its edges.
pub(super) struct Stage {
    pub(super) edges: Vec<Edge>,
    /// Where each source's edges start, and where the last ones end.
    starts: Vec<u32>,
    pub(super) targets: usize,
    /// The binary digits that a count can gain here, backward and forward.
    pub(super) growth: [usize; 2],
    /// Whether no edge shifts or multiplies.
    pub(super) is_plain: bool,
    most_shift: usize,
    most_score: i64,
}

impl Stage {
    fn new(layer: Layer, sources: usize, effects: &[Effect]) -> Self {
        let (starts, mut entering) = (layer.starts(sources), vec![0u32; layer.targets]);
        layer.edges.iter().for_each(|edge| entering[edge.target as usize] += 1);
        let degrees = [starts.iter().tuple_windows().map(|(start, end)| end - start).max(), entering.into_iter().max()];
        let mut is_used = vec![false; effects.len()];
        layer.edges.iter().for_each(|edge| is_used[edge.label as usize] = true);
        let used = || effects.iter().zip(&is_used).filter_map(|(effect, &is_used)| is_used.then_some(effect));
        let heaviest = used().map(|effect| &effect.weight).max().cloned().unwrap_or(UBig::ONE);
        let most_shift = used().map(|effect| effect.shift).max().unwrap_or(0);
        Self {
            growth: degrees.map(|degree| (&heaviest * degree.unwrap_or(0).max(1) - 1u8).bit_len()),
            is_plain: heaviest.is_one() && most_shift == 0,
            most_score: used().map(|effect| effect.score.abs()).max().unwrap_or(0),
            most_shift,
            starts,
            targets: layer.targets,
            edges: layer.edges,
        }
    }

    pub(super) fn sources(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn leaving(&self, sources: Range<usize>) -> &[Edge] {
        &self.edges[self.starts[sources.start] as usize..self.starts[sources.end] as usize]
    }
}

/// A lane stands for the amount of the fixed grades that is still to come, so a path goes from lane `goal` to lane 0.
pub(crate) struct Trail {
    stages: Vec<Stage>,
    /// The stage of each step.
    steps: Vec<u32>,
    /// The lanes that a path can be in before each step, and after the last. All are empty if no path has the grades.
    pub(super) lanes: Vec<Range<usize>>,
    pub(super) effects: Vec<Effect>,
    pub(super) is_scored: bool,
    pub(super) legend: Legend,
    pub(super) limits: Limits,
    /// The memory of all this.
    pub(super) bytes: f64,
}

impl Trail {
    pub(crate) fn new(graph: Graph, legend: Legend, request: Request) -> Result<Self> {
        let Graph { ports, rows, labels, itinerary, grading, .. } = graph;
        let repeats = itinerary.repeats(request.length);
        let lanes = Lanes::new(&itinerary, &grading, request.goal, [&repeats; 2], |_| Ok(i64::MAX))?;
        let goal = lanes.as_ref().map(|lanes| lanes.wanted(&repeats)).transpose()?.and_then(|mut all| all.pop());
        let effects = labels.into_values().into_iter().map(|label| Effect {
            shift: lanes.as_ref().map_or(0, |lanes| lanes.shift(&label.grades)),
            score: request.goal.optimum.map_or(0, |best| best.sign * label.grades[grading.place(best.grade)]),
            weight: label.weight,
            tag: label.tag,
        });
        let effects = effects.collect_vec();

        let (mut stages, mut of_rows) = (Vec::<Stage>::new(), Vec::new());
        for row in rows {
            let (first, mut sources) = (stages.len() as u32, ports[row.from]);
            for layer in row.layers {
                let sources = std::mem::replace(&mut sources, layer.targets);
                stages.push(Stage::new(layer, sources, &effects));
            }
            of_rows.push(first..stages.len() as u32);
        }
        let body = (0..usize::try_from(repeats).unwrap_or(0)).flat_map(|_| itinerary.body.iter().copied());
        let rows = each_row(&itinerary.head).chain(body).chain(each_row(&itinerary.tail));
        let steps = rows.flat_map(|row| of_rows[row].clone()).collect_vec();
        let taken = || steps.iter().map(|&stage| &stages[stage as usize]);
        if taken().map(|stage| i128::from(stage.most_score)).sum::<i128>() >= 1 << 62 {
            return Err(grade_overflow());
        }

        let reach: usize = taken().map(|stage| stage.most_shift).sum();
        let behind = taken().scan(0, |behind, stage| {
            *behind += stage.most_shift;
            Some(*behind)
        });
        let window = |behind: usize| match goal.as_ref().filter(|goal| goal.lane <= reach) {
            Some(goal) => goal.lane.saturating_sub(behind)..goal.lane.min(reach - behind) + 1,
            None => 0..0,
        };
        let lanes = [0].into_iter().chain(behind).map(window).collect();
        let bytes =
            stages.iter().map(|stage| 24.0 * stage.edges.len() as f64 + 200.0).sum::<f64>() + 24.0 * steps.len() as f64;
        let (is_scored, limits) = (request.goal.optimum.is_some(), request.limits.clone());
        Ok(Self { stages, steps, lanes, effects, is_scored, legend, limits, bytes })
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn stage(&self, step: usize) -> &Stage {
        &self.stages[self.steps[step] as usize]
    }

    /// Calls `work` in the pool of threads, and with `true`, if the steps are worth sharing.
    pub(super) fn sharing<T: Send>(&self, walkers: usize, work: impl FnOnce(bool) -> T + Send) -> T {
        let edges = (0..self.len()).map(|step| self.stage(step).edges.len() * self.lanes[step].len()).max();
        match (edges.max(Some(32 * walkers)) >= Some(super::vector::SHARED_FROM)).then(|| self.limits.pool()).flatten()
        {
            Some(pool) => pool.install(|| work(true)),
            None => work(false),
        }
    }
}
