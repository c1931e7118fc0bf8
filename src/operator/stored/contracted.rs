//! A stored graph as an operator. Each row is contracted into a program, and all run in one arena, in which each node
//! has its lanes side by side.

use std::hash::{Hash, Hasher};

use itertools::Itertools;

use super::assemble::{assemble, transposed_program};
use crate::arith::Word;
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Effort, Grading, Graph, Products, Row, normalise, splice};
use crate::kernel::Program;
use crate::lower::{Labels, RowSchedule};
use crate::platform::Threads;
use crate::sweep::{Buffer, Footprint, Operator, Rescorable, RowStep, Runnable, Runner, RunnerSetup, stride};

/// A graph whose rows are programs for the kernel.
pub(crate) struct StoredOperator {
    pub(crate) programs: Vec<Program>,
    /// The number of the automaton's steps in each row.
    pub(crate) steps: Vec<usize>,
    pub(crate) labels: Labels,
    pub(crate) schedule: RowSchedule,
    pub(crate) grading: Grading,
}

impl StoredOperator {
    /// Makes an operator of rows that follow no schedule. `ports` has the number of states at each port that they name.
    pub(crate) fn of_rows(
        ports: Vec<usize>,
        rows: Vec<Row>,
        labels: Labels,
        grades: &[usize],
        context: &Context,
    ) -> Result<Self> {
        let (grading, effort) = (Grading::unscaled(grades), Effort::default());
        let mut graph = Graph { ports, rows, labels, schedule: RowSchedule::default(), grading, horizon: None, effort };
        normalise(&mut graph)?;
        Self::new(&graph, context)
    }

    pub(crate) fn new(graph: &Graph, context: &Context) -> Result<Self> {
        let (mut labels, mut products) = (graph.labels.clone(), Products::default());
        // A sum of scores costs more than storing it, and each product of labels must be bound. So with late scores, a
        // node stays where splicing it out would save no edge.
        let is_late = usize::from(labels.values().iter().any(|label| !label.payments.is_empty()));
        let programs = graph.rows.iter().map(|row| {
            context.report("building", None)?;
            // A node with i terms coming in and o edges going out costs i + o edges, and i o once it is spliced out.
            let goes = |terms, fan_out| terms * fan_out + is_late <= terms + fan_out;
            let stages = splice(graph.ports[row.from], &row.layers, goes, |a, b| products.of(&mut labels, a, b))?;
            Ok(assemble(graph.ports[row.from], stages))
        });
        Ok(Self {
            programs: programs.collect::<Result<_>>()?,
            steps: graph.rows.iter().map(|row| row.steps).collect(),
            labels,
            schedule: graph.schedule.clone(),
            grading: graph.grading.clone(),
        })
    }

    fn slots(&self) -> usize {
        self.programs.iter().map(|program| program.size().slots).max().unwrap_or(1)
    }
}

impl Operator for StoredOperator {
    fn batches_moduli(&self) -> bool {
        true
    }

    fn schedule(&self) -> &RowSchedule {
        &self.schedule
    }

    fn grading(&self) -> &Grading {
        &self.grading
    }

    fn work(&self, row: usize) -> f64 {
        self.programs[row].edges() as f64
    }

    fn roundings(&self, row: usize) -> f64 {
        self.programs[row].roundings()
    }

    fn states(&self) -> usize {
        self.programs.iter().map(|program| program.size().inputs.max(program.size().outputs)).max().unwrap_or(1)
    }

    fn transposed(&self, threads: Threads, context: &Context) -> Result<Option<Box<dyn Operator>>> {
        let programs = threads.try_map(self.programs.len(), &|row| {
            context.report("building", None).map(|()| transposed_program(&self.programs[row]))
        })?;
        let (steps, labels, grading) = (self.steps.clone(), self.labels.clone(), self.grading.clone());
        Ok(Some(Box::new(Self { programs, steps, labels, schedule: self.schedule.reversed(), grading })))
    }

    fn footprint(&self, words: usize, word_bytes: usize) -> Footprint {
        // The graph that the programs came from is kept too, and is about four times their size.
        let programs: usize = self.programs.iter().map(Program::bytes).sum();
        let arena = (self.slots() + 2) as f64 * stride(words) as f64 * word_bytes as f64;
        Footprint { shared: 5.0 * programs as f64, per_pass: arena + 160.0 * self.labels.values().len() as f64 }
    }

    fn hash_layout(&self, mut hasher: &mut dyn Hasher) {
        (&self.programs, self.labels.values()).hash(&mut hasher);
    }
}

impl<W: Word> Runnable<W> for StoredOperator {
    fn runner<'a>(&'a self, setup: RunnerSetup<W>) -> Result<Runner<'a, W>> {
        let (mut kernel, threads) = (setup.kernel(&self.labels, 1), setup.threads);
        let step = move |RowStep { row, vector, chunks, scores, .. }: RowStep<W>| {
            kernel.rescore(scores);
            kernel.run(&self.programs[row], vector, chunks, threads);
            self.programs[row].size().outputs
        };
        Ok(setup.runner(&self.grading, Buffer::zeroed(self.slots() * setup.stride())?, Box::new(step)))
    }
}

impl Rescorable for StoredOperator {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn labels_in(&self, row: usize) -> Vec<u32> {
        self.programs[row].labels().unique().collect()
    }

    fn cells(&self, row: usize) -> usize {
        self.steps[row]
    }
}
