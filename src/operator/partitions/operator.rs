//! The operator for rules about what is joined. It stores only the edges between sets of plugs. Each edge takes the
//! ranks of all partitions through a table, which it shares with every edge that joins plugs in the same way.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use itertools::Itertools;

use super::lay_out::{PathEffect, lay_out, stages_of};
use super::tables::PartitionTables;
use crate::arith::{LANES, Word};
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Grading, Graph, Products, splice, transpose};
use crate::intern::Interner;
use crate::kernel::{BlockProgram, BlockRow, RankMap, blocks, node_roundings};
use crate::lower::{Label, Labels, RowSchedule};
use crate::platform::Threads;
use crate::sweep::{Buffer, Footprint, Operator, RowGain, RowStep, Runnable, Runner, RunnerSetup, stride};

/// Each node of its graph says where the plugs are, and stands for one state for each partition of those plugs.
pub(crate) struct PartitionOperator {
    program: BlockProgram,
    /// For each port, the number of states that each node stands for.
    ports: Vec<Vec<u32>>,
    /// For each row, the port before it and the port after it.
    ends: Vec<[usize; 2]>,
    labels: Labels,
    schedule: RowSchedule,
    grading: Grading,
}

/// Numbers the effects of the paths that contraction makes. Number 0 is that of the empty path.
struct PathEffects {
    effects: Interner<PathEffect>,
    tables: Interner<RankMap>,
    labels: Labels,
    products: Products,
    /// The results of [`Self::then`] so far.
    known: HashMap<(u32, u32), u32>,
}

impl PathEffects {
    /// Returns the effect of one path followed by another.
    fn then(&mut self, first: u32, second: u32) -> Result<u32> {
        if first == 0 {
            return Ok(second);
        }
        if let Some(&known) = self.known.get(&(first, second)) {
            return Ok(known);
        }
        let (before, after) = (self.effects[first], self.effects[second]);
        let table = match (before.table, after.table) {
            (Some(before), Some(after)) => Some(self.tables.number(compose(&self.tables[before], &self.tables[after]))),
            (before, after) => before.or(after),
        };
        let label = self.products.of(&mut self.labels, before.label, after.label)?;
        let path = self.effects.number(PathEffect { table, label });
        self.known.insert((first, second), path);
        Ok(path)
    }
}

/// Returns the table of `first` followed by `second`, which starts where it ends.
fn compose(first: &RankMap, second: &RankMap) -> RankMap {
    let (Some(first_pairs), Some(second_pairs)) = (first.pairs(), second.pairs()) else {
        return if first.pairs().is_some() { first } else { second }.clone();
    };
    let mut onward = vec![None; second.sources() as usize];
    second_pairs.iter().for_each(|&[source, target]| onward[source as usize] = Some(target));
    let pairs = first_pairs.iter().filter_map(|&[source, middle]| Some([source, onward[middle as usize]?]));
    RankMap::new(first.sources(), second.targets(), pairs.collect())
}

impl PartitionOperator {
    pub(crate) fn new(graph: &Graph, partitions: &PartitionTables, context: &Context) -> Result<Self> {
        let PartitionTables { tables, ports } = partitions;
        let mut paths = PathEffects {
            effects: Interner::starting_with(PathEffect { table: None, label: 0 }),
            tables: Interner::default(),
            labels: Labels::starting_with(graph.labels[0].clone()),
            products: Products::default(),
            known: HashMap::new(),
        };
        let number = |(label, table): (&Label, &Option<RankMap>)| {
            let table = table.as_ref().map(|table| paths.tables.number(table.clone()));
            let label = paths.labels.number(Label { pick: None, update: None, ..label.clone() });
            paths.effects.number(PathEffect { table, label })
        };
        let edges = graph.labels.values().iter().zip(tables).map(number).collect_vec();

        let mut rows = Vec::new();
        for row in &graph.rows {
            context.report("building", None)?;
            let then = |path, label: u32| paths.then(path, edges[label as usize]);
            // A table costs more than a sum, so no path through one is followed twice for the sake of a node.
            let stages = splice(ports[row.from].len(), &row.layers, |terms, fan_out| terms <= 1 || fan_out <= 1, then)?;
            let (effects, tables) = (paths.effects.values(), paths.tables.values());
            rows.push(lay_out(&ports[row.from], &ports[row.to], &stages, effects, tables));
            let bytes = rows.iter().map(BlockRow::bytes).chain(tables.iter().map(RankMap::bytes)).sum::<usize>();
            context.require(graph.effort.bytes / 2.0 + bytes as f64, "the plan of the rows")?;
        }
        let (schedule, grading) = (graph.schedule.clone(), graph.grading.clone());
        let program = BlockProgram::new(rows, paths.tables.into_values());
        let ends = graph.rows.iter().map(|row| [row.from, row.to]).collect();
        Ok(Self { program, ports: ports.clone(), ends, labels: paths.labels, schedule, grading })
    }

    /// Returns the number of states that the arena must have room for.
    fn room(&self) -> usize {
        self.program.rows().iter().map(|row| row.slots * LANES).max().unwrap_or(1)
    }
}

impl Operator for PartitionOperator {
    fn schedule(&self) -> &RowSchedule {
        &self.schedule
    }

    fn grading(&self) -> &Grading {
        &self.grading
    }

    fn work(&self, row: usize) -> f64 {
        self.program.rows()[row].work as f64
    }

    fn roundings(&self, row: usize) -> f64 {
        let (row, fan_ins) =
            (&self.program.rows()[row], self.program.tables().iter().map(RankMap::fan_in).collect_vec());
        let of_node = |index: usize| {
            let (_, straight, mapped) = row.node(index);
            let terms = straight.len() + mapped.iter().map(|term| fan_ins[term.table as usize] as usize).sum::<usize>();
            node_roundings(terms, straight.iter().chain(mapped).any(|term| term.label != 0))
        };
        row.stages.iter().map(|stage| stage.clone().map(of_node).fold(0.0, f64::max)).sum()
    }

    fn states(&self) -> usize {
        self.ports.iter().map(|nodes| nodes.iter().map(|&states| blocks(states) * LANES).sum()).max().unwrap_or(1)
    }

    fn gain(&self, row: usize) -> Option<RowGain> {
        let (row, fan_ins) =
            (&self.program.rows()[row], self.program.tables().iter().map(RankMap::fan_in).collect_vec());
        // For each slot at which a node starts, a bound on its states.
        let (mut sums, mut gain) = (vec![1u64; row.slots], 0);
        for stage in &row.stages {
            gain = 0;
            for (node, straight, mapped) in stage.clone().map(|index| row.node(index)) {
                let fan_ins = straight.iter().map(|_| 1).chain(mapped.iter().map(|term| fan_ins[term.table as usize]));
                let terms = straight.iter().chain(mapped).zip(fan_ins).map(|(term, fan_in)| {
                    self.labels[term.label].scale(sums[term.slot as usize].saturating_mul(fan_in))
                });
                sums[node.slot as usize] = terms.fold(0, u64::saturating_add);
                gain = gain.max(sums[node.slot as usize]);
            }
        }
        Some(RowGain { gain, states: row.outputs.len() })
    }

    fn transposed(&self, threads: Threads, context: &Context) -> Result<Option<Box<dyn Operator>>> {
        let tables = self.program.tables().iter().map(RankMap::transposed).collect_vec();
        let rows = threads.try_map(self.ends.len(), &|row| {
            context.report("building", None)?;
            let [inputs, outputs] = self.ends[row].map(|port| self.ports[port].as_slice());
            let (stages, paths) = stages_of(&self.program.rows()[row], inputs);
            Ok(lay_out(outputs, inputs, &transpose(inputs.len(), &stages), &paths, &tables))
        })?;
        Ok(Some(Box::new(Self {
            program: BlockProgram::new(rows, tables),
            ports: self.ports.clone(),
            ends: self.ends.iter().map(|&[from, to]| [to, from]).collect(),
            labels: self.labels.clone(),
            schedule: self.schedule.reversed(),
            grading: self.grading.clone(),
        })))
    }

    fn footprint(&self, words: usize, word_bytes: usize) -> Footprint {
        // The graph that the rows came from is kept too, and is about twice their size.
        let shared = 3 * self.program.rows().iter().map(BlockRow::bytes).sum::<usize>()
            + 2 * self.program.tables().iter().map(RankMap::bytes).sum::<usize>();
        Footprint { shared: shared as f64, per_pass: self.room() as f64 * stride(words) as f64 * word_bytes as f64 }
    }

    fn hash_layout(&self, mut hasher: &mut dyn Hasher) {
        (&self.program, self.labels.values()).hash(&mut hasher);
    }
}

impl<W: Word> Runnable<W> for PartitionOperator {
    fn runner<'a>(&'a self, setup: RunnerSetup<W>) -> Result<Runner<'a, W>> {
        let (kernel, stride, threads) = (setup.kernel(&self.labels, 1), setup.stride(), setup.threads);
        let step = move |RowStep { row, vector, states, chunks, .. }: RowStep<W>| {
            // What the nodes leave over of their blocks then stays zero, and so adds nothing to a sum over all states.
            vector[states * stride..states.next_multiple_of(LANES) * stride].fill(W::zeroed());
            let outputs = &self.program.rows()[row].outputs;
            kernel.run_blocks(&self.program, row, vector, chunks, threads);
            vector.copy_within(outputs.start * stride..outputs.end * stride, 0);
            outputs.len()
        };
        Ok(setup.runner(&self.grading, Buffer::zeroed(self.room() * stride)?, Box::new(step)))
    }
}
