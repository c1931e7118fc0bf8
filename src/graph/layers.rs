//! The parts of a transition graph: edges in layers, layers in rows, and rows between ports.
//!
//! A *port* is the set of states between two rows. A *node* is a state of a port, or one between two layers of a row.
//! Nodes are numbered from 0 within each of those sets.

use super::grading::Grading;
use crate::lower::{Labels, RowSchedule};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Edge {
    pub(crate) source: u32,
    pub(crate) target: u32,
    /// The number of its label in [`Graph::labels`].
    pub(crate) label: u32,
}

/// The edges of one step, sorted by source.
#[derive(Debug, Clone, Default)]
pub(crate) struct Layer {
    pub(crate) edges: Vec<Edge>,
    /// The number of nodes after the step.
    pub(crate) targets: usize,
}

/// A row leads, layer by layer, from the states of one port to those of another or the same. It has at least one layer.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) layers: Vec<Layer>,
    /// The number of the automaton's steps that the row takes. It is 0 if the row only starts, copies or accepts.
    pub(crate) steps: usize,
}

/// The first and the last port have one state each. A configuration is a path from one to the other that takes the rows
/// in the order of the schedule. Each row leads to a later port, unless it closes a loop.
#[derive(Debug, Clone)]
pub(crate) struct Graph {
    /// The number of states in each port.
    pub(crate) ports: Vec<usize>,
    pub(crate) rows: Vec<Row>,
    /// The grades of these labels are never negative. `grading` says how to read them.
    pub(crate) labels: Labels,
    pub(crate) schedule: RowSchedule,
    pub(crate) grading: Grading,
    /// If the body was still meeting new states when exploring stopped, the number of repeats that were explored. The
    /// graph then serves no longer board.
    pub(crate) horizon: Option<u64>,
    pub(crate) effort: Effort,
}

/// What building a graph took.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Effort {
    /// The work, counted in edges.
    pub(crate) work: u64,
    /// Whether it was cut down by merging the states that differ by a renaming of values.
    pub(crate) merges_values: bool,
    pub(crate) bytes: f64,
    /// The shares of `work` and `bytes` that went on compiling the rule. They hardly grow with the board.
    pub(crate) compiling_work: u64,
    pub(crate) compiling_bytes: f64,
}

impl Graph {
    /// The number of states in the largest port.
    pub(crate) fn states(&self) -> usize {
        self.ports.iter().copied().max().unwrap_or(0)
    }

    /// The number of nodes before each layer of a row.
    pub(crate) fn sources(&self, row: &Row) -> impl Iterator<Item = usize> {
        [self.ports[row.from]].into_iter().chain(row.layers.iter().map(|layer| layer.targets)).take(row.layers.len())
    }

    pub(crate) fn edges(&self) -> usize {
        self.rows.iter().map(Row::edges).sum()
    }
}

impl Row {
    /// Makes a row of one layer that takes no step of the automaton. `targets` is the size of the port `to`.
    pub(super) fn without_steps(from: usize, to: usize, edges: Vec<Edge>, targets: usize) -> Self {
        Self { from, to, layers: vec![Layer { edges, targets }], steps: 0 }
    }

    pub(crate) fn edges(&self) -> usize {
        self.layers.iter().map(|layer| layer.edges.len()).sum()
    }
}

/// Given which nodes are reached, returns which are reached by one more edge. An edge is a pair of the nodes that it
/// leads from and to. A node past the end of a list is not reached.
pub(crate) fn follow(reached: &[bool], edges: impl Iterator<Item = (u32, u32)>) -> Vec<bool> {
    let mut next = Vec::new();
    for (_, to) in edges.filter(|&(from, _)| reached.get(from as usize) == Some(&true)) {
        next.resize(next.len().max(to as usize + 1), false);
        next[to as usize] = true;
    }
    next
}

/// For keys below `count`, returns the offset at which each key starts once they are sorted, and then their total
/// number.
fn starts(keys: impl Iterator<Item = u32>, count: usize) -> Vec<u32> {
    let mut starts = vec![0; count + 1];
    keys.for_each(|key| starts[key as usize + 1] += 1);
    (0..count).for_each(|key| starts[key + 1] += starts[key]);
    starts
}

impl Layer {
    /// Returns the offset of each source's first edge, and then the number of edges, as in a compressed sparse row
    /// matrix.
    pub(crate) fn starts(&self, sources: usize) -> Vec<u32> {
        starts(self.edges.iter().map(|edge| edge.source), sources)
    }

    /// Returns the edges sorted by target, with offsets like those of [`Self::starts`]. It is a counting sort, in
    /// O(edges).
    pub(crate) fn by_target(&self) -> (Vec<Edge>, Vec<u32>) {
        let starts = starts(self.edges.iter().map(|edge| edge.target), self.targets);
        let (mut sorted, mut next) = (self.edges.clone(), starts.clone());
        for &edge in &self.edges {
            sorted[next[edge.target as usize] as usize] = edge;
            next[edge.target as usize] += 1;
        }
        (sorted, starts)
    }
}
