//! A *cycle* is the body of a graph, closed into a ring of layers. The configurations of a ring are its closed walks, so their
//! number is the trace of its matrix.
//!
//! A closed walk must end in the very state where it began, so nodes cannot be merged as freely as in [`merge`](super::merge).
//! Two with the same edges to the same nodes can: such an *amalgamation* keeps the closed walks (Lind and Marcus, "An
//! Introduction to Symbolic Dynamics and Coding", 1995, section 2.4).

use itertools::Itertools;

use super::grading::Grading;
use super::layers::{Edge, Effort, Graph, Layer, Row, follow};
use crate::context::Context;
use crate::error::Result;
use crate::intern::{Classes, Interner};
use crate::lower::{Label, Labels, Pick, RowSchedule};

/// The edges out of any one node have distinct picks. The *seam* is the set of nodes before the first layer.
pub(crate) struct Cycle {
    pub(super) layers: Vec<Layer>,
    pub(super) labels: Labels,
    /// The number of layers in a row, and the grading of the rows.
    steps: usize,
    grading: Grading,
    effort: Effort,
}

impl Cycle {
    /// Takes the body of an unmerged graph with picks, and keeps as few nodes as its closed walks need.
    pub(crate) fn new(graph: Graph, context: &Context) -> Result<Self> {
        let Graph { mut rows, labels, schedule, grading, effort, .. } = graph;
        let layers = schedule.body.iter().flat_map(|&row| std::mem::take(&mut rows[row].layers)).collect_vec();
        let grading = Grading { rows: schedule.body.iter().map(|&row| grading.rows[row].clone()).collect(), ..grading };
        let mut cycle = Self { steps: layers.len() / schedule.body.len(), layers, labels, grading, effort };
        cycle.trim(context)?;
        cycle.amalgamate(context)?;
        Ok(cycle)
    }

    /// The number of nodes before a layer.
    pub(super) fn sources(&self, step: usize) -> usize {
        self.layers[(step + self.layers.len() - 1) % self.layers.len()].targets
    }

    pub(super) fn pick(&self, edge: &Edge) -> Pick {
        self.labels[edge.label].pick.unwrap_or(Pick::Nothing)
    }

    /// Keeps the nodes that lie on a walk which is endless both ways. Those include all closed walks.
    fn trim(&mut self, context: &Context) -> Result<()> {
        let (steps, count) = (self.layers.len(), |alive: &[bool]| alive.iter().filter(|&&is_alive| is_alive).count());
        let mut alive = (0..steps).map(|step| vec![true; self.sources(step)]).collect_vec();
        let narrow = |alive: &mut Vec<bool>, reached: Vec<bool>| {
            alive.iter_mut().enumerate().for_each(|(node, is_alive)| *is_alive &= reached.get(node) == Some(&true));
        };
        for is_forward in [true, false] {
            // One more lap, once the seam has stopped shrinking, brings the other levels up to date.
            let mut known = usize::MAX;
            while std::mem::replace(&mut known, count(&alive[0])) != known {
                context.report("building", None)?;
                for step in (0..steps).map(|step| if is_forward { step } else { steps - 1 - step }) {
                    let ends =
                        |edge: &Edge| if is_forward { (edge.source, edge.target) } else { (edge.target, edge.source) };
                    let (from, to) = if is_forward { (step, (step + 1) % steps) } else { ((step + 1) % steps, step) };
                    let reached = follow(&alive[from], self.layers[step].edges.iter().map(ends));
                    narrow(&mut alive[to], reached);
                }
            }
        }
        let renumber = |level: &Vec<bool>| {
            level
                .iter()
                .scan(0, |next, &is_alive| Some(is_alive.then(|| std::mem::replace(next, *next + 1))))
                .collect_vec()
        };
        let numbers = alive.iter().map(renumber).collect_vec();
        for (step, layer) in self.layers.iter_mut().enumerate() {
            let (sources, targets) = (&numbers[step], &numbers[(step + 1) % steps]);
            let kept = |edge: &Edge| {
                Some(Edge { source: sources[edge.source as usize]?, target: targets[edge.target as usize]?, ..*edge })
            };
            *layer = Layer {
                edges: layer.edges.iter().filter_map(kept).collect(),
                targets: count(&alive[(step + 1) % steps]),
            };
        }
        Ok(())
    }

    /// Goes backward round the cycle, and joins nodes with the same edges until a whole lap has joined none.
    fn amalgamate(&mut self, context: &Context) -> Result<()> {
        let (steps, mut step, mut idle) = (self.layers.len(), 0, 0);
        let mut is_stale = vec![true; steps];
        while idle < steps {
            (step, idle) = ((step + steps - 1) % steps, idle + 1);
            if !std::mem::take(&mut is_stale[step]) {
                continue;
            }
            context.report("building", None)?;
            let ends = self.layers[step].edges.iter().map(|edge| (edge.target, edge.label)).collect_vec();
            let starts = self.layers[step].starts(self.sources(step));
            let Classes { class_of, firsts } =
                Classes::of(starts.windows(2).map(|range| &ends[range[0] as usize..range[1] as usize]));
            if firsts.len() < class_of.len() {
                let is_first = |edge: &Edge| firsts[class_of[edge.source as usize] as usize] == edge.source;
                let layer = &mut self.layers[step];
                layer.edges.retain(is_first);
                layer.edges.iter_mut().for_each(|edge| edge.source = class_of[edge.source as usize]);
                let before = (step + steps - 1) % steps;
                self.layers[before].edges.iter_mut().for_each(|edge| edge.target = class_of[edge.target as usize]);
                (self.layers[before].targets, is_stale[before], idle) = (firsts.len(), true, 0);
            }
        }
        Ok(())
    }

    /// Returns for each state of the seam the number of its *future*: the picks that can follow it, with their grades but
    /// for a constant. States that differ only in when they pay have the same future.
    ///
    /// Each node is given the grades of its first path as a potential, which is taken off those of all its paths. That is
    /// weight pushing (Mohri, "Finite-state transducers in language and speech processing", 1997).
    pub(super) fn futures(&self, context: &Context) -> Result<Vec<u32>> {
        let (grades, seam) = (self.grading.grades.len(), self.sources(0));
        let (mut classes, mut potentials) = (Vec::from_iter(0..seam as u32), vec![0i128; seam * grades]);
        let mut known = if grades == 0 { seam } else { usize::MAX };
        while std::mem::replace(&mut known, classes.iter().max().map_or(0, |&last| last as usize + 1)) != known {
            for layer in self.layers.iter().rev() {
                context.report("building", None)?;
                let (mut signatures, mut signature) = (Interner::<Vec<i128>>::default(), Vec::new());
                let (mut earlier_classes, mut earlier_potentials) = (Vec::new(), Vec::new());
                for edges in layer.edges.chunk_by(|a, b| a.source == b.source) {
                    let gain = |edge: &Edge, index: usize| {
                        potentials[edge.target as usize * grades + index]
                            + i128::from(self.labels[edge.label].grades[index])
                    };
                    signature.clear();
                    for edge in edges {
                        let pick = if let Pick::Number(pick) = self.pick(edge) { pick.into() } else { -1 };
                        signature.extend([pick, classes[edge.target as usize].into()]);
                        signature.extend((0..grades).map(|index| gain(edge, index) - gain(&edges[0], index)));
                    }
                    earlier_classes.push(signatures.number_copy(&signature));
                    earlier_potentials.extend((0..grades).map(|index| gain(&edges[0], index)));
                }
                (classes, potentials) = (earlier_classes, earlier_potentials);
            }
        }
        Ok(classes)
    }

    /// Returns the rows as a graph without picks. Its schedule is only a body, and its first port is the seam.
    pub(crate) fn rows(&self) -> Graph {
        let mut labels = Labels::starting_with(Label::unit(self.grading.grades.len()));
        let plain =
            self.labels.values().iter().map(|label| labels.number(Label { pick: None, ..label.clone() })).collect_vec();
        let without_picks = |layer: &Layer| Layer {
            edges: layer.edges.iter().map(|&edge| Edge { label: plain[edge.label as usize], ..edge }).collect(),
            targets: layer.targets,
        };
        let count = self.layers.len() / self.steps;
        let row = |(from, layers): (usize, &[Layer])| Row {
            from,
            to: (from + 1) % count,
            layers: layers.iter().map(without_picks).collect(),
            steps: self.steps,
        };
        Graph {
            ports: (0..count).map(|row| self.sources(row * self.steps)).collect(),
            rows: self.layers.chunks(self.steps).enumerate().map(row).collect(),
            labels,
            schedule: RowSchedule { body: (0..count).collect(), ..RowSchedule::default() },
            grading: self.grading.clone(),
            horizon: None,
            effort: self.effort,
        }
    }
}
