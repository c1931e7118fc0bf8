//! Splices out the nodes of a row that only copy or only pass on, and hands the rest to the kernel.

use super::{Effort, Grading, Graph, Layer, Products, Row};
use crate::{
    error::Result,
    kernel::{Program, Sums},
    limits::Limits,
    lower::{Itinerary, Labels},
};

/// A graph whose rows are programs for the kernel.
pub(crate) struct Compiled {
    pub(crate) programs: Vec<Program>,
    /// The automaton's steps in each.
    pub(crate) steps: Vec<usize>,
    pub(crate) labels: Labels,
    pub(crate) itinerary: Itinerary,
    pub(crate) grading: Grading,
}

impl Compiled {
    /// Rows that are no part of any itinerary, each between two ports of its own.
    pub(crate) fn of_rows(
        ports: Vec<usize>,
        rows: Vec<Row>,
        labels: Labels,
        grades: &[usize],
        limits: &Limits,
    ) -> Result<Self> {
        let (grading, effort) = (Grading::unscaled(grades), Effort::default());
        let mut graph = Graph {
            ports,
            rows,
            labels,
            itinerary: Itinerary::default(),
            grading,
            horizon: None,
            fibres: None,
            effort,
        };
        super::grading::normalise(&mut graph)?;
        Self::new(&graph, limits)
    }

    pub(crate) fn new(graph: &Graph, limits: &Limits) -> Result<Self> {
        let (mut labels, mut products) = (graph.labels.clone(), Products::default());
        // A sum of scores costs more than storing it, and each product of labels must be bound. So a tie keeps the node there.
        let is_late = usize::from(labels.values().iter().any(|label| !label.payments.is_empty()));
        let programs = graph.rows.iter().map(|row| {
            limits.report("building", None)?;
            // A node with i terms coming in and o edges going out costs i + o edges, and i o once it is spliced out.
            let goes = |terms, fan_out| terms * fan_out + is_late <= terms + fan_out;
            let stages = splice(graph.ports[row.from], &row.layers, goes, |a, b| products.of(&mut labels, a, b))?;
            Ok(Program::new(graph.ports[row.from], stages))
        });
        Ok(Self {
            programs: programs.collect::<Result<_>>()?,
            steps: graph.rows.iter().map(|row| row.steps).collect(),
            labels,
            itinerary: graph.itinerary.clone(),
            grading: graph.grading.clone(),
        })
    }
}

/// The nodes that are kept, layer by layer. One `goes` or stays by its numbers of terms and of edges out.
/// `then` gives the label of a path, 0 for the empty one, followed by an edge. One pass, in O(edges).
pub(super) fn splice(
    inputs: usize,
    layers: &[Layer],
    goes: impl Fn(usize, usize) -> bool,
    mut then: impl FnMut(u32, u32) -> Result<u32>,
) -> Result<Vec<Sums>> {
    // Each node of the current layer, as a sum over the nodes that are kept.
    let mut current = Sums::default();
    (0..inputs as u32).for_each(|input| current.copy(input));
    let (mut stages, mut kept) = (Vec::new(), inputs as u32);
    for (step, layer) in layers.iter().enumerate() {
        let onward = layers.get(step + 1).map(|next| next.starts(layer.targets));
        let (edges, starts) = layer.by_target();
        let (mut next, mut stage) =
            (Sums::with_capacity(layer.targets, 2 * edges.len()), Sums::with_capacity(layer.targets / 2, edges.len()));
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
