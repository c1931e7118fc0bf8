//! Compiles the graph of a window for one kind of batch.
//!
//! The graph serves every prefix and suffix, but any one of them goes with only a small part of the window's states.
//! What is left of it for those is put in an order that stays in the nearest cache, and given slots of its own.

use std::ops::Range;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::deferral::Deferral;
use crate::error::Result;
use crate::graph::{SumStage, transpose};
use crate::kernel::{Program, ProgramSize, SOURCE, TARGET, node_roundings};
use crate::lower::Labels;
use crate::operator::slots::SlotAllocator;
use crate::operator::stored::{ProgramEncoder, stages_of};

/// A tile has about this many nodes, with those that it reads. Half as many slots of 256 bytes fit the first cache.
const TILE_NODES: u32 = 192;

/// It stands for a node that is always zero.
const ZERO: u32 = u32::MAX;

/// The contracted graph of a window. The nodes of the last stage are the outputs.
pub(super) struct WindowGraph {
    inputs: usize,
    stages: Vec<SumStage>,
}

/// A program, and the slots of the inputs and the outputs that it was made for, at the indices [`SOURCE`] and [`TARGET`].
pub(super) struct Variant {
    pub(super) program: Program,
    pub(super) slots: [Vec<u32>; 2],
}

/// The part of a [`WindowGraph`] that some of its inputs reach. Those are its first nodes.
struct Part {
    inputs: usize,
    /// The other nodes, in the order of their stages.
    sums: SumStage,
    /// The indices in `sums` of each stage.
    stages: Vec<Range<usize>>,
    /// The node of each output. They are distinct, since an output is packed in its slot.
    outputs: Vec<u32>,
}

impl WindowGraph {
    pub(super) fn of(program: &Program) -> Self {
        Self { inputs: program.size().inputs, stages: stages_of(program) }
    }

    /// Returns a graph with the same sums, whose weights are deferred if that spares products.
    pub(super) fn deferred(self, deferral: &mut Deferral) -> Result<Self> {
        Ok(Self { stages: deferral.of(self.inputs, &self.stages)?.unwrap_or(self.stages), ..self })
    }

    pub(super) fn transposed(&self) -> Self {
        Self { inputs: self.ends()[TARGET], stages: transpose(self.inputs, &self.stages) }
    }

    /// Returns the numbers of inputs and of outputs.
    pub(super) fn ends(&self) -> [usize; 2] {
        [self.inputs, self.stages.last().map_or(0, SumStage::len)]
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = u32> {
        self.stages.iter().flat_map(|stage| &stage.terms).map(|&(_, label)| label).filter(|&label| label != 0)
    }

    /// Returns the greatest sum of the weights of the paths into one output. It saturates.
    pub(super) fn gain(&self, labels: &Labels) -> u64 {
        let mut sums = vec![1u64; self.inputs];
        for stage in &self.stages {
            for node in 0..stage.len() {
                let term = |&(source, label): &(u32, u32)| labels[label].scale(sums[source as usize]);
                sums.push(stage.get(node).iter().map(term).fold(0, u64::saturating_add));
            }
        }
        sums.into_iter().rev().take(self.ends()[TARGET]).max().unwrap_or(0)
    }

    /// Returns a bound on the roundings of a term in any variant.
    pub(super) fn roundings(&self) -> f64 {
        let of_node = |terms: &[(u32, u32)]| node_roundings(terms.len(), terms.iter().any(|&(_, label)| label != 0));
        self.stages.iter().map(|stage| (0..stage.len()).map(|node| of_node(stage.get(node))).fold(0.0, f64::max)).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        self.stages.iter().map(|stage| 12 * stage.terms.len()).sum()
    }

    /// Returns the program that computes these outputs if all but these inputs are zeros, in O(edges).
    pub(super) fn variant(&self, ends: [&[u32]; 2]) -> Variant {
        let part = self.part(ends);
        let (stages, outputs) = part.reordered(part.tiled());
        let mut allocator = SlotAllocator::new(part.inputs, &stages);
        allocator.spare(&outputs);
        for _ in 0..part.inputs {
            let slot = allocator.grow(1);
            allocator.assign(slot, 0);
        }
        let mut encoder = ProgramEncoder::default();
        for (number, stage) in stages.iter().enumerate() {
            let first = allocator.slots.len();
            for _ in 0..stage.len() {
                let slot = allocator.reuse(0).unwrap_or_else(|| allocator.grow(1));
                allocator.assign(slot, 0);
            }
            encoder.add_stage(stage, &allocator.slots[..first], &allocator.slots[first..]);
            allocator.end_stage(number);
        }
        let outputs = outputs.into_iter().map(|node| allocator.slots[node as usize]).collect();
        let program = encoder.finish(ProgramSize { inputs: part.inputs, outputs: 0, slots: allocator.size });
        Variant { program, slots: [(0..part.inputs as u32).collect(), outputs] }
    }

    /// Leaves out the nodes that are zero, and those that only copy another now.
    fn part(&self, ends: [&[u32]; 2]) -> Part {
        let (inputs, mut renamed) = (ends[SOURCE].len(), vec![ZERO; self.inputs]);
        (0..).zip(ends[SOURCE]).for_each(|(node, &input)| renamed[input as usize] = node);
        let mut part = Part { inputs, sums: SumStage::default(), stages: Vec::new(), outputs: Vec::new() };
        let Some((last, inner)) = self.stages.split_last() else { return part };
        for stage in inner {
            let first = part.sums.len();
            for node in 0..stage.len() {
                let new = match part.open(stage.get(node), &renamed) {
                    [] => ZERO,
                    [(_, 0)] => part.take_copied(),
                    _ => part.close(),
                };
                renamed.push(new);
            }
            part.stages.push(first..part.sums.len());
        }
        let (first, mut is_output) = (part.sums.len(), vec![false; inputs + part.sums.len()]);
        for &output in ends[TARGET] {
            let new = match *part.open(last.get(output as usize), &renamed) {
                [(copied, 0)] if !std::mem::replace(&mut is_output[copied as usize], true) => part.take_copied(),
                _ => part.close(),
            };
            part.outputs.push(new);
        }
        part.stages.push(first..part.sums.len());
        part
    }
}

impl Part {
    /// Starts a node with those of some terms that are not zero, and returns them.
    #[inline]
    fn open(&mut self, terms: &[(u32, u32)], renamed: &[u32]) -> &[(u32, u32)] {
        let known = self.sums.terms.len();
        for &(source, label) in terms {
            if renamed[source as usize] != ZERO {
                self.sums.add((renamed[source as usize], label));
            }
        }
        &self.sums.terms[known..]
    }

    /// Finishes the open node, and returns its number.
    fn close(&mut self) -> u32 {
        self.sums.close();
        (self.inputs + self.sums.len() - 1) as u32
    }

    /// Drops the open node, whose one term only copies another. Returns that one.
    fn take_copied(&mut self) -> u32 {
        self.sums.terms.pop().map_or(ZERO, |(source, _)| source)
    }

    /// Returns for each index in `sums` whether an output depends on it.
    fn needed(&self) -> Vec<bool> {
        let mut is_needed = vec![false; self.inputs + self.sums.len()];
        self.outputs.iter().for_each(|&node| is_needed[node as usize] = true);
        for index in (0..self.sums.len()).rev() {
            if is_needed[self.inputs + index] {
                self.sums.get(index).iter().for_each(|&(source, _)| is_needed[source as usize] = true);
            }
        }
        is_needed.split_off(self.inputs)
    }

    /// Returns the indices in `sums` of each new stage.
    ///
    /// A few successive cells touch only a few columns, so a *band* of their stages falls into many small components.
    /// Those are packed into *tiles*, and each tile takes all stages of its band before the next one starts.
    fn tiled(&self) -> Vec<Vec<usize>> {
        let (is_needed, nodes) = (self.needed(), self.inputs + self.sums.len());
        let stages = self.stages.iter().map(|stage| stage.clone().filter(|&index| is_needed[index]).collect_vec());
        let (stages, mut first, mut tiled) = (stages.filter(|stage| !stage.is_empty()).collect_vec(), 0, Vec::new());
        // With few nodes for each input, most traffic is that of the inputs and the outputs, whatever the order.
        if self.sums.len() < 2 * self.inputs.max(self.outputs.len()).max(TILE_NODES as usize) {
            return stages;
        }
        while first < stages.len() {
            let mut components = JoinedNodes::new(nodes);
            let fitting = stages[first..].iter().take_while(|stage| components.join(self, stage) <= TILE_NODES).count();
            let band = &stages[first..first + fitting.max(1)];
            first += band.len();
            components = JoinedNodes::new(nodes);
            band.iter().for_each(|stage| _ = components.join(self, stage));

            let (mut tile_of, mut tiles, mut room) = (vec![None; nodes], 0, 0);
            let mut new_stages = Vec::new();
            for (depth, stage) in band.iter().enumerate() {
                for &index in stage {
                    let root = components.sets.find_mut((self.inputs + index) as u32) as usize;
                    let tile: usize = *tile_of[root].get_or_insert_with(|| {
                        if room < components.sizes[root] {
                            (tiles, room) = (tiles + 1, TILE_NODES);
                            new_stages.resize(tiles * band.len(), Vec::new());
                        }
                        room = room.saturating_sub(components.sizes[root]);
                        tiles - 1
                    });
                    new_stages[tile * band.len() + depth].push(index);
                }
            }
            tiled.extend(new_stages.into_iter().filter(|stage| !stage.is_empty()));
        }
        tiled
    }

    /// Numbers the nodes in the order of new stages. Returns those stages, and the node of each output.
    fn reordered(&self, order: Vec<Vec<usize>>) -> (Vec<SumStage>, Vec<u32>) {
        let mut renamed = Vec::from_iter(0..(self.inputs + self.sums.len()) as u32);
        order.iter().flatten().zip(self.inputs as u32..).for_each(|(index, node)| renamed[self.inputs + index] = node);
        let stage = |indices: Vec<usize>| {
            let mut stage = SumStage::with_capacity(indices.len(), 4 * indices.len());
            for index in indices {
                self.sums.get(index).iter().for_each(|&(source, label)| stage.add((renamed[source as usize], label)));
                stage.close();
            }
            stage
        };
        (order.into_iter().map(stage).collect(), self.outputs.iter().map(|&node| renamed[node as usize]).collect())
    }
}

/// The sets of nodes that terms have joined.
struct JoinedNodes {
    sets: UnionFind<u32>,
    /// The size of each set, at the index of its root.
    sizes: Vec<u32>,
}

impl JoinedNodes {
    fn new(nodes: usize) -> Self {
        Self { sets: UnionFind::new(nodes), sizes: vec![1; nodes] }
    }

    /// Joins the nodes of a stage to their terms. Returns the size of the largest set that one of them is in.
    fn join(&mut self, part: &Part, stage: &[usize]) -> u32 {
        let mut largest = 0;
        for &index in stage {
            let mut root = (part.inputs + index) as u32;
            for &(source, _) in part.sums.get(index) {
                let other = self.sets.find_mut(source);
                if self.sets.union(other, root) {
                    let size = self.sizes[root as usize] + self.sizes[other as usize];
                    root = self.sets.find_mut(root);
                    (self.sizes[root as usize], largest) = (size, largest.max(size));
                }
            }
        }
        largest
    }
}
