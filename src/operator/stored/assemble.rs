//! Turns the stages of a contracted row into a program for the kernel: it gives each node a slot, and encodes the sums.

use crate::graph::{SumStage, transpose};
use crate::kernel::{NodeGroup, Program, ProgramSize};
use crate::operator::slots::SlotAllocator;

/// About this many words of code make one piece of work for a thread.
const GROUP_WORDS: usize = 2048;

/// Nodes are sorted by shape within runs of this many, which keeps neighbours that share a source near each other.
const SORTED_NODES: usize = 1024;

/// The two classes of slot: those that the outputs will overwrite, and the others.
const OVERWRITTEN: u32 = 0;
const SPARED: u32 = 1;

/// Returns the program of these stages, of which the last makes the outputs.
pub(super) fn assemble(inputs: usize, mut stages: Vec<SumStage>) -> Program {
    let mut last = stages.pop().unwrap_or_default();
    let (outputs, nodes) = (last.len(), inputs + stages.iter().map(SumStage::len).sum::<usize>());
    // The outputs overwrite inputs, so those that they read are first copied out of the way.
    let (mut copies, mut copy_of) = (SumStage::default(), vec![None; inputs.min(outputs)]);
    for (source, _) in &mut last.terms {
        if let Some(copy) = copy_of.get_mut(*source as usize) {
            *source = *copy.get_or_insert_with(|| {
                copies.copy(*source);
                (nodes + copies.len() - 1) as u32
            });
        }
    }
    stages.extend([copies, last]);

    let (mut allocator, mut encoder) = (SlotAllocator::new(inputs, &stages), ProgramEncoder::default());
    let (class, last_stage) =
        (|slot: u32| if (slot as usize) < outputs { OVERWRITTEN } else { SPARED }, stages.len() - 1);
    allocator.grow(inputs.max(outputs));
    (0..inputs as u32).for_each(|slot| allocator.assign(slot, class(slot)));
    (inputs as u32..outputs as u32).rev().for_each(|slot| allocator.release(slot, OVERWRITTEN));
    for (number, stage) in stages.iter().enumerate() {
        let first = allocator.slots.len();
        for node in 0..stage.len() as u32 {
            let slot = if number == last_stage {
                node
            } else {
                // What the last stage reads must not lie where it writes.
                let early = if allocator.next_last_use() < last_stage { allocator.reuse(OVERWRITTEN) } else { None };
                early.or_else(|| allocator.reuse(SPARED)).unwrap_or_else(|| allocator.grow(1))
            };
            allocator.assign(slot, class(slot));
        }
        encoder.add_stage(stage, &allocator.slots[..first], &allocator.slots[first..]);
        allocator.end_stage(number);
    }
    encoder.finish(ProgramSize { inputs, outputs, slots: allocator.size })
}

/// Returns the program of the transposed matrix.
pub(super) fn transposed_program(program: &Program) -> Program {
    assemble(program.size().outputs, transpose(program.size().inputs, &stages_of(program)))
}

/// The inverse of [`assemble`], but for some more nodes that only copy others.
pub(crate) fn stages_of(program: &Program) -> Vec<SumStage> {
    let ProgramSize { inputs, outputs, slots } = program.size();
    // For each slot, the node that it holds by now. No stage reads a slot that it writes.
    let (mut held, mut nodes, mut stages) = (Vec::from_iter(0..slots as u32), inputs as u32, Vec::new());
    for groups in program.stages() {
        let mut stage = SumStage::default();
        for node in groups.iter().flat_map(|group| program.nodes(group)) {
            node.terms().for_each(|(slot, label)| stage.add((held[slot as usize], label)));
            stage.close();
            held[node.slot as usize] = nodes;
            nodes += 1;
        }
        stages.push(stage);
    }
    let mut last = SumStage::default();
    held[..outputs].iter().for_each(|&node| last.copy(node));
    stages.push(last);
    stages
}

/// Collects the code of a program, stage by stage.
#[derive(Default)]
pub(crate) struct ProgramEncoder {
    stages: Vec<Vec<NodeGroup>>,
    code: Vec<u32>,
}

impl ProgramEncoder {
    /// Adds a stage whose nodes have these `slots`. `source_slots` has the slot of each node that its terms name.
    pub(crate) fn add_stage(&mut self, stage: &SumStage, source_slots: &[u32], slots: &[u32]) {
        let labelled: Vec<usize> =
            (0..stage.len()).map(|node| stage.get(node).iter().filter(|&&(_, label)| label != 0).count()).collect();
        // A counting sort of each run of nodes. The few with many terms share a bucket.
        let bucket = |node: usize| (stage.get(node).len() - labelled[node]).min(7) * 8 + labelled[node].min(7);
        let mut order = vec![0; stage.len()];
        for (run, sorted) in order.chunks_mut(SORTED_NODES).enumerate() {
            let (nodes, mut next) = (run * SORTED_NODES..run * SORTED_NODES + sorted.len(), [0; 65]);
            nodes.clone().for_each(|node| next[bucket(node) + 1] += 1);
            (0..64).for_each(|bucket| next[bucket + 1] += next[bucket]);
            for node in nodes {
                let index = &mut next[bucket(node)];
                sorted[*index] = node;
                *index += 1;
            }
        }

        let mut end = self.code.len();
        self.code.resize(end + stage.len() + stage.terms.len() + labelled.iter().sum::<usize>(), 0);
        let mut groups: Vec<NodeGroup> = Vec::new();
        for node in order {
            let (terms, labelled, start) = (stage.get(node), labelled[node], end);
            let plain = terms.len() - labelled;
            end += 1 + plain + 2 * labelled;
            let (record, mut next_plain, mut next_labelled) = (&mut self.code[start..end], 1, 1 + plain);
            record[0] = slots[node];
            for &(source, label) in terms {
                if label == 0 {
                    record[next_plain] = source_slots[source as usize];
                    next_plain += 1;
                } else {
                    record[next_labelled..][..2].copy_from_slice(&[source_slots[source as usize], label]);
                    next_labelled += 2;
                }
            }
            match groups.last_mut() {
                Some(group) if (group.plain, group.labelled) == (plain, labelled) && group.code.len() < GROUP_WORDS => {
                    group.code.end = end
                }
                _ => groups.push(NodeGroup { plain, labelled, code: start..end }),
            }
        }
        self.stages.extend((!groups.is_empty()).then_some(groups));
    }

    pub(crate) fn finish(self, size: ProgramSize) -> Program {
        Program::new(self.stages, self.code, size)
    }
}
