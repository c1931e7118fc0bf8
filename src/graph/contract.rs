//! Contracts a row: it splices out the nodes that only copy a value or pass it on, and leaves stages of sums.

use super::layers::Layer;
use crate::error::Result;

/// A list of nodes, each a sum of terms. A term is a pair of an earlier node and a label.
///
/// The nodes of a row are numbered from its inputs on, stage by stage.
#[derive(Default)]
pub(crate) struct SumStage {
    pub(crate) terms: Vec<(u32, u32)>,
    /// Where the terms of each node end.
    ends: Vec<u32>,
}

impl SumStage {
    pub(crate) fn with_capacity(nodes: usize, terms: usize) -> Self {
        Self { terms: Vec::with_capacity(terms), ends: Vec::with_capacity(nodes) }
    }

    /// Adds a term to the node in the making.
    #[inline]
    pub(crate) fn add(&mut self, term: (u32, u32)) {
        self.terms.push(term);
    }

    /// Finishes the node in the making.
    #[inline]
    pub(crate) fn close(&mut self) {
        self.ends.push(self.terms.len() as u32);
    }

    /// Adds a node that only copies another.
    #[inline]
    pub(crate) fn copy(&mut self, node: u32) {
        self.add((node, 0));
        self.close();
    }

    /// Returns the terms of a node.
    #[inline]
    pub(crate) fn get(&self, node: usize) -> &[(u32, u32)] {
        &self.terms[node.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[node] as usize]
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }
}

/// Returns the nodes that are kept, with a stage for each layer, in O(edges).
///
/// `goes` decides whether a node is spliced out, from its number of terms and its number of edges out.
/// `then` returns the label of a path followed by an edge. The empty path has label 0.
pub(crate) fn splice(
    inputs: usize,
    layers: &[Layer],
    goes: impl Fn(usize, usize) -> bool,
    mut then: impl FnMut(u32, u32) -> Result<u32>,
) -> Result<Vec<SumStage>> {
    // Each node of the current layer, as a sum over the nodes that are kept.
    let mut current = SumStage::default();
    (0..inputs as u32).for_each(|input| current.copy(input));
    let (mut stages, mut kept) = (Vec::new(), inputs as u32);
    for (step, layer) in layers.iter().enumerate() {
        let onward = layers.get(step + 1).map(|next| next.starts(layer.targets));
        let (edges, starts) = layer.by_target();
        let (mut next, mut stage) = (
            SumStage::with_capacity(layer.targets, 2 * edges.len()),
            SumStage::with_capacity(layer.targets / 2, edges.len()),
        );
        for node in 0..layer.targets {
            let entering = &edges[starts[node] as usize..starts[node + 1] as usize];
            let terms: usize = entering.iter().map(|edge| current.get(edge.source as usize).len()).sum();
            let fan_out = onward.as_ref().map(|starts| (starts[node + 1] - starts[node]) as usize);
            let is_spliced = fan_out.is_some_and(|fan_out| goes(terms, fan_out));
            let sums = if is_spliced { &mut next } else { &mut stage };
            for edge in entering {
                for &(source, label) in current.get(edge.source as usize) {
                    sums.add((source, then(label, edge.label)?));
                }
            }
            sums.close();
            if !is_spliced {
                next.copy(kept);
                kept += 1;
            }
        }
        stages.push(stage);
        current = next;
    }
    Ok(stages)
}
