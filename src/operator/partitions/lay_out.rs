//! Lays the nodes of a contracted row out in an arena of blocks, and writes the row down for the kernel.

use crate::arith::LANES;
use crate::graph::SumStage;
use crate::intern::Interner;
use crate::kernel::{BlockNode, BlockRow, BlockTerm, RankMap, blocks};
use crate::operator::slots::SlotAllocator;

/// What a path of edges does to the states that take it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PathEffect {
    /// The number of its table of ranks, or `None` if no edge of the path has one.
    pub(super) table: Option<u32>,
    pub(super) label: u32,
}

/// `inputs` and `outputs` have the number of states in each node of the row's two ports. The last stage makes the outputs.
/// The label of a term in the stages is an index into `paths`.
pub(super) fn lay_out(
    inputs: &[u32],
    outputs: &[u32],
    stages: &[SumStage],
    paths: &[PathEffect],
    tables: &[RankMap],
) -> BlockRow {
    // The class of a slot is the size of its node in blocks, so the room of a dead node goes to a later one of its size.
    let (mut allocator, mut sizes) = (SlotAllocator::new(inputs.len(), stages), inputs.to_vec());
    for &states in inputs {
        let slot = allocator.grow(blocks(states));
        allocator.assign(slot, blocks(states) as u32);
    }
    let mut row = BlockRow { labels: 1, tables: tables.len(), ..BlockRow::default() };
    row.nodes.reserve_exact(stages.iter().map(SumStage::len).sum::<usize>() + 1);
    for (number, stage) in stages.iter().enumerate() {
        let (is_last, first) = (number + 1 == stages.len(), row.nodes.len());
        row.outputs.start = allocator.size * LANES;
        for node in 0..stage.len() {
            let (terms, mut mapped) = (row.terms.len(), row.terms.len());
            let mut states = if is_last { outputs.get(node).copied() } else { None };
            for &(source, path) in stage.get(node) {
                let (PathEffect { table, label }, sources) = (paths[path as usize], sizes[source as usize]);
                let ranks = table.map(|table| &tables[table as usize]);
                let (targets, pairs) = (ranks.map_or(sources, RankMap::targets), ranks.and_then(RankMap::pairs));
                let states = *states.get_or_insert(targets);
                if pairs.is_some_and(<[_]>::is_empty) {
                    continue;
                }
                assert!(
                    targets == states && ranks.is_none_or(|ranks| ranks.sources() == sources),
                    "the sizes do not fit"
                );
                let last = row.terms.len();
                row.terms.push(BlockTerm { slot: allocator.slots[source as usize], table: table.unwrap_or(0), label });
                if pairs.is_none() {
                    row.terms.swap(mapped, last);
                    mapped += 1;
                }
                row.labels = row.labels.max(label as usize + 1);
                row.work += pairs.map_or(states as usize, <[_]>::len);
            }
            // The outputs take fresh room, so that they stand one after another.
            let states = states.unwrap_or(1);
            let reused = if is_last { None } else { allocator.reuse(blocks(states) as u32) };
            let slot = reused.unwrap_or_else(|| allocator.grow(blocks(states)));
            allocator.assign(slot, blocks(states) as u32);
            sizes.push(states);
            row.nodes.push(BlockNode { slot, states, terms: terms as u32, mapped: mapped as u32 });
        }
        row.stages.push(first..row.nodes.len());
        allocator.end_stage(number);
    }
    let padding = outputs.last().map_or(0, |&states| blocks(states) * LANES - states as usize);
    (row.slots, row.outputs.end) = (allocator.size, allocator.size * LANES - padding);
    row.nodes.push(BlockNode { slot: 0, states: 0, terms: row.terms.len() as u32, mapped: row.terms.len() as u32 });
    row
}

/// The inverse of [`lay_out`]: returns the stages of a row, and the paths that their labels stand for.
pub(super) fn stages_of(row: &BlockRow, inputs: &[u32]) -> (Vec<SumStage>, Vec<PathEffect>) {
    // For each slot at which a node starts, the node that it holds by now. No stage reads a slot that it writes.
    let (mut held, mut slot) = (vec![0; row.slots], 0);
    for (node, &states) in (0..).zip(inputs) {
        held[slot] = node;
        slot += blocks(states);
    }
    let mut paths = Interner::starting_with(PathEffect { table: None, label: 0 });
    let stages = row.stages.iter().map(|indices| {
        let mut stage = SumStage::default();
        for index in indices.clone() {
            let (node, straight, mapped) = row.node(index);
            for (number, term) in straight.iter().chain(mapped).enumerate() {
                let path = PathEffect { table: (number >= straight.len()).then_some(term.table), label: term.label };
                stage.add((held[term.slot as usize], paths.number(path)));
            }
            stage.close();
            held[node.slot as usize] = (inputs.len() + index) as u32;
        }
        stage
    });
    (stages.collect(), paths.into_values())
}
