//! The growth of a count with the length: the largest Perron root among the parts of the body that configurations use.
//!
//! No entry is negative, so nothing cancels, and that root is the modulus of the count's dominant one.
//! The parts are the strongly connected components, which Kosaraju's method finds (Sharir, "A strong-connectivity algorithm
//! and its applications in data flow analysis", 1981).

use dashu_int::UBig;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeRef, Reversed};

use super::perron::{Radius, root};
use crate::arith::gcd;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::graph::{Edge, Graph, Layer, follow};
use crate::lower::{Label, Labels, Run};
use crate::sweep::each_row;

/// Returns bounds on the growth for one row. The graph must have a body, and no horizon.
pub(crate) fn radius(graph: &Graph, context: &Context) -> Result<Radius> {
    let body = graph.schedule.body.iter().flat_map(|&row| &graph.rows[row].layers).collect_vec();
    context.require(graph.effort.bytes + 100.0 * graph.edges() as f64, "the search for the growth factor")?;
    if graph.labels.values().iter().any(|label| label.weight.to_f64().value() > 1e250) {
        return Err(Error::too_large("`growth` takes multiplicities up to 1e250: scale them down"));
    }

    // The nodes after the last layer are those before the first, and come first.
    let home = body[body.len() - 1].targets;
    let (mut nodes, mut from) = (DiGraph::<(), u32>::new(), 0);
    (0..body.iter().map(|layer| layer.targets).sum()).for_each(|_| _ = nodes.add_node(()));
    let mut next = home;
    for (step, layer) in body.iter().enumerate() {
        let to = if step + 1 == body.len() { 0 } else { next };
        for edge in &layer.edges {
            let [source, target] = [from + edge.source as usize, to + edge.target as usize].map(NodeIndex::new);
            nodes.add_edge(source, target, edge.label);
        }
        (from, next) = (to, next + layer.targets);
    }

    let [reached, accepted] = ends(graph).map(|marks| marks.into_iter().positions(|mark| mark).map(NodeIndex::new));
    let (mut forward, mut backward) = (Dfs::empty(&nodes), Dfs::empty(&nodes));
    forward.stack.extend(reached);
    backward.stack.extend(accepted);
    while forward.next(&nodes).is_some() | backward.next(Reversed(&nodes)).is_some() {}

    let (mut best, mut indices) = (Radius::NONE, vec![None; nodes.node_count()]);
    let mut parts = kosaraju_scc(&nodes);
    // A large part is likely to grow fastest, and then spares most of the work on the others.
    parts.sort_unstable_by_key(|part| std::cmp::Reverse(part.len()));
    for part in parts {
        let is_used = forward.discovered[part[0].index()] && backward.discovered[part[0].index()];
        if is_used && (part.len() > 1 || nodes.contains_edge(part[0], part[0])) {
            let (layers, labels) = cyclic_layers(&nodes, &part, &graph.labels, &mut indices);
            let board_rows = layers.len() as f64 / (body.len() as f64 / graph.schedule.period() as f64);
            best = best.max(root(layers, labels, board_rows, best.least, context)?);
        }
    }
    Ok(best)
}

/// Marks the states before the body that the head reaches, and those from which the tail accepts. A port may hold
/// others too.
fn ends(graph: &Graph) -> [Vec<bool>; 2] {
    let layers = |runs: &[Run]| each_row(runs).flat_map(|row| &graph.rows[row].layers).collect_vec().into_iter();
    let forward =
        |marks: Vec<_>, layer: &Layer| follow(&marks, layer.edges.iter().map(|edge| (edge.source, edge.target)));
    let backward =
        |marks: Vec<_>, layer: &Layer| follow(&marks, layer.edges.iter().map(|edge| (edge.target, edge.source)));
    [layers(&graph.schedule.head).fold(vec![true], forward), layers(&graph.schedule.tail).rfold(vec![true], backward)]
}

/// Cuts a strongly connected part into its cyclic classes. Returns the layers between those, and the labels of their weights.
/// `indices` is scratch room for each node, and is left as it was found.
///
/// The number of classes is the greatest common divisor of the depths that the edges of a breadth-first search skip
/// (Jarvis and Shier, "Graph-theoretic analysis of finite Markov chains", 1999).
fn cyclic_layers(
    nodes: &DiGraph<(), u32>,
    part: &[NodeIndex],
    labels: &Labels,
    indices: &mut [Option<u32>],
) -> (Vec<Layer>, Labels) {
    (0..).zip(part).for_each(|(index, node)| indices[node.index()] = Some(index));
    let (mut depths, mut order, mut edges) = (vec![-1i64; part.len()], vec![0u32], Vec::new());
    let (mut period, mut weights) = (0, Labels::starting_with(Label::unit(0)));
    depths[0] = 0;
    for visited in 0..part.len() {
        let source = order[visited];
        for edge in nodes.edges(part[source as usize]) {
            let Some(target) = indices[edge.target().index()] else { continue };
            if depths[target as usize] < 0 {
                depths[target as usize] = depths[source as usize] + 1;
                order.push(target);
            }
            period = gcd(period, depths[source as usize] + 1 - depths[target as usize]);
            let weight = labels[*edge.weight()].weight.clone();
            let label = if weight == UBig::ONE { 0 } else { weights.number(Label { weight, ..Label::unit(0) }) };
            edges.push(Edge { source, target, label });
        }
    }
    part.iter().for_each(|node| indices[node.index()] = None);

    // Each class numbers its nodes in the order of the search, so the edges of a layer ascend by source.
    let (mut layers, mut numbers) = (vec![Layer::default(); period as usize], vec![0; part.len()]);
    let entering = |node: u32| (depths[node as usize] - 1).rem_euclid(period) as usize;
    for node in order {
        numbers[node as usize] = layers[entering(node)].targets as u32;
        layers[entering(node)].targets += 1;
    }
    for Edge { source, target, label } in edges {
        let edge = Edge { source: numbers[source as usize], target: numbers[target as usize], label };
        layers[entering(target)].edges.push(edge);
    }
    (layers, weights)
}
