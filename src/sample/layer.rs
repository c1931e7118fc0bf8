//! This module holds the edges of one step, in the form in which exact counts are swept along them.

use std::{ops::Range, sync::Arc};

use dashu_int::{UBig, ops::BitTest};
use itertools::Itertools;

use crate::arith::ExtendedFloat;
use crate::graph::{Edge, Layer};
use crate::lower::{Grades, Pick, Renaming};

/// A label of the graph, reduced to what the question needs.
#[derive(Clone)]
pub(super) struct StepLabel {
    /// The number of lanes by which an edge moves a path towards lane 0.
    pub(super) shift: usize,
    /// What an edge adds to the score, which is the grade that is to be greatest.
    pub(super) score: i64,
    pub(super) weight: UBig,
    /// What an edge adds to each weighted grade.
    pub(super) amounts: Grades,
    /// In a graph with decimal weights, this takes the place of `weight`.
    pub(super) decimal: ExtendedFloat,
    pub(super) pick: Option<Pick>,
    pub(super) renaming: Option<Arc<Renaming>>,
}

/// A layer of the graph, indexed by source, with bounds over all its edges.
pub(super) struct IndexedLayer {
    pub(super) edges: Vec<Edge>,
    /// The index of each source's first edge, and then the number of edges.
    starts: Vec<u32>,
    pub(super) targets: usize,
    /// The labels that the edges refer to by number.
    pub(super) labels: Arc<[StepLabel]>,
    /// The most binary digits that a count gains in a backward step.
    pub(super) backward_bits: usize,
    /// The most binary digits that a count gains in a forward step.
    pub(super) forward_bits: usize,
    /// Whether every edge has the weight 1 and keeps its lane.
    pub(super) is_plain: bool,
    pub(super) most_shift: usize,
    /// The greatest absolute value of an edge's score.
    pub(super) most_score: i64,
    /// The most edges at one node, on either side.
    pub(super) degree: u32,
    /// For each weighted grade, the least and the greatest amount of an edge, once the [weights](super::weights) are in the labels.
    pub(super) left_out: Vec<(i128, i128)>,
}

impl IndexedLayer {
    pub(super) fn new(layer: Layer, sources: usize, labels: &Arc<[StepLabel]>) -> Self {
        let (starts, mut entering) = (layer.starts(sources), vec![0u32; layer.targets]);
        layer.edges.iter().for_each(|edge| entering[edge.target as usize] += 1);
        let mut is_used = vec![false; labels.len()];
        layer.edges.iter().for_each(|edge| is_used[edge.label as usize] = true);
        let used = || labels.iter().zip(&is_used).filter_map(|(label, &is_used)| is_used.then_some(label));
        let heaviest = used().map(|label| &label.weight).max().cloned().unwrap_or(UBig::ONE);
        let most_shift = used().map(|label| label.shift).max().unwrap_or(0);
        let bits = |degree: Option<u32>| (&heaviest * degree.unwrap_or(0).max(1) - 1u8).bit_len();
        let degrees = [starts.iter().tuple_windows().map(|(start, end)| end - start).max(), entering.into_iter().max()];
        Self {
            backward_bits: bits(degrees[0]),
            forward_bits: bits(degrees[1]),
            degree: degrees.into_iter().flatten().max().unwrap_or(0),
            left_out: Vec::new(),
            is_plain: heaviest.is_one() && most_shift == 0,
            most_score: used().map(|label| label.score.abs()).max().unwrap_or(0),
            most_shift,
            starts,
            labels: labels.clone(),
            targets: layer.targets,
            edges: layer.edges,
        }
    }

    pub(super) fn leaving_out(self, left_out: Vec<(i128, i128)>) -> Self {
        Self { left_out, ..self }
    }

    /// Returns its memory, with the spare capacity of its edges but without the labels, which layers may share.
    pub(super) fn bytes(&self) -> f64 {
        (size_of::<Edge>() * self.edges.capacity() + 4 * self.starts.len() + 200) as f64
    }

    pub(super) fn sources(&self) -> usize {
        self.starts.len() - 1
    }

    /// Returns the edges out of a range of nodes.
    pub(super) fn leaving(&self, sources: Range<usize>) -> &[Edge] {
        &self.edges[self.starts[sources.start] as usize..self.starts[sources.end] as usize]
    }
}
