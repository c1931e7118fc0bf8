//! The spectrum of a stored graph is made up of those of the parts of its body that configurations use.
//!
//! No entry is negative, so nothing cancels, and the largest of their Perron roots is the modulus of the count's dominant one.
//! The parts are the strongly connected components, which Kosaraju's method finds (Sharir, "A strong-connectivity algorithm
//! and its applications in data flow analysis", 1981).

use std::sync::{Arc, OnceLock};

use hashbrown::{HashMap, hash_map::Entry};
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeRef, Reversed};

use super::leading::{Leading, Rivals, SpectrumTask};
use super::perron::{CLOSE, LARGE_FROM, Radius};
use super::round::Round;
use crate::arith::{Power, Real, gcd, magnitude_of};
use crate::error::Result;
use crate::graph::{Edge, Graph, Layer, Row, follow};
use crate::lower::{Label, Labels, RowSchedule, Run, grade_overflow};
use crate::operator::stored::StoredOperator;
use crate::platform::Threads;
use crate::sweep::{Operator, each_row};

/// The graph must have a body, and no horizon. If it `is_cycle`, a configuration may start in any state.
pub(crate) fn of_graph(graph: &Graph, is_cycle: bool, task: SpectrumTask) -> Result<Leading> {
    task.context.require(graph.effort.bytes + 100.0 * graph.edges() as f64, "the search for the growth factor")?;
    task.expect_no_zero_divisor(&graph.grading)?;
    let zeroed = task.zeroed(&graph.grading);
    let is_allowed = graph.labels.values().iter().map(|label| zeroed.iter().all(|&index| label.grades[index] == 0));
    let is_allowed = is_allowed.collect_vec();
    let (nodes, labels) = body_as_graph(graph, &is_allowed)?;
    let factors = labels.values().iter().map(|label| {
        let power = |(grade, weight): &(usize, _)| Power {
            base: Arc::clone(weight),
            exponent: label.grades[graph.grading.index_of(*grade)].into(),
        };
        magnitude_of(&label.weight, &task.goal.weights.iter().map(power).collect_vec())
    });
    let factors = factors.collect_vec();

    let [reached, accepted] =
        ends(graph, &is_allowed).map(|marks| marks.into_iter().positions(|mark| mark).map(NodeIndex::new));
    let (mut forward, mut backward) = (Dfs::empty(&nodes), Dfs::empty(&nodes));
    forward.stack.extend(reached.filter(|_| !task.is_zero_at_ends(&graph.schedule, &graph.grading)));
    backward.stack.extend(accepted);
    while forward.next(&nodes).is_some() | backward.next(Reversed(&nodes)).is_some() {}

    let (mut leading, mut indices) = (Leading::default(), vec![None; nodes.node_count()]);
    let body_layers: usize = graph.schedule.body.iter().map(|&row| graph.rows[row].layers.len()).sum();
    let mut parts = kosaraju_scc(&nodes);
    // A large part is likely to grow fastest, and then spares most of the work on the others.
    parts.sort_unstable_by_key(|part| std::cmp::Reverse(part.len()));
    for part in parts {
        let is_used = is_cycle || (forward.discovered[part[0].index()] && backward.discovered[part[0].index()]);
        if !is_used || !(part.len() > 1 || nodes.contains_edge(part[0], part[0])) {
            continue;
        }
        let layers = cyclic_layers(&nodes, &part, &mut indices);
        let periods = layers.len() / body_layers;
        let rows = (periods * graph.schedule.period()) as f64;
        let rivals = leading.rivals(task.eigenvalues);
        // The vectors of all ones give first bounds. They settle a plain cycle, and most of the small parts.
        let first = first_bounds(&layers, &factors, rows);
        if first.most < rivals.last {
            continue;
        }
        let found = if first.most - first.least < CLOSE && !task.has_densities && task.eigenvalues == 1 {
            Leading { moduli: vec![first], densities: Vec::new() }
        } else {
            of_part(&one_round(layers, &labels, graph, task)?, task, (periods, rows), rivals)?
        };
        leading.add_part(found, task.eigenvalues);
    }

    // The other states have the eigenvalue 0. A state that only the head leads to is not one of the matrix.
    let last = graph.schedule.body.last().and_then(|&row| graph.rows[row].layers.last()).expect("there is a body");
    let states = last.edges.iter().map(|edge| edge.target).unique().take(task.eigenvalues).count();
    leading.moduli.resize(states.max(1), Radius::NONE);
    Ok(leading)
}

/// Returns the nodes and the allowed edges of the body, and their labels. Those hold the true grades, with the base of each
/// row in its first layer. The nodes after the last layer are those before the first, and come first.
fn body_as_graph(graph: &Graph, is_allowed: &[bool]) -> Result<(DiGraph<(), u32>, Labels)> {
    let Graph { rows, grading, schedule, .. } = graph;
    let with_bases = |&row: &usize| rows[row].layers.iter().zip([Some(row)].into_iter().chain(std::iter::repeat(None)));
    let body = schedule.body.iter().flat_map(with_bases).collect_vec();
    let (mut nodes, mut labels) = (DiGraph::new(), Labels::starting_with(Label::unit(grading.grades.len())));
    (0..body.iter().map(|(layer, _)| layer.targets).sum()).for_each(|_| _ = nodes.add_node(()));
    let (mut from, mut next) = (0, body[body.len() - 1].0.targets);
    for (step, &(layer, starts_row)) in body.iter().enumerate() {
        let (to, mut renamed) = (if step + 1 == body.len() { 0 } else { next }, HashMap::new());
        for label in layer.edges.iter().map(|edge| edge.label).dedup() {
            if let Entry::Vacant(new) = renamed.entry(label) {
                let Label { grades, weight, .. } = &graph.labels[label];
                let base = |index: usize| starts_row.map_or(0, |row| grading.rows[row].base[index]);
                let grade = |index: usize| grades[index].checked_mul(grading.units[index])?.checked_add(base(index));
                let grades = (0..grades.len()).map(grade).collect::<Option<_>>().ok_or_else(grade_overflow)?;
                new.insert(labels.number(Label { grades, weight: weight.clone(), ..Label::unit(0) }));
            }
        }
        for edge in layer.edges.iter().filter(|edge| is_allowed[edge.label as usize]) {
            let [source, target] = [from + edge.source as usize, to + edge.target as usize].map(NodeIndex::new);
            nodes.add_edge(source, target, renamed[&edge.label]);
        }
        (from, next) = (to, next + layer.targets);
    }
    Ok((nodes, labels))
}

/// Marks the states before the body that the head reaches, and those from which the tail accepts. A port may hold
/// others too.
fn ends(graph: &Graph, is_allowed: &[bool]) -> [Vec<bool>; 2] {
    let layers = |runs: &[Run]| each_row(runs).flat_map(|row| &graph.rows[row].layers).collect_vec().into_iter();
    let follow_layer = |marks: &[bool], layer: &Layer, ends: fn(&Edge) -> (u32, u32)| {
        follow(marks, layer.edges.iter().filter(|edge| is_allowed[edge.label as usize]).map(ends))
    };
    let forward = |marks: Vec<_>, layer| follow_layer(&marks, layer, |edge| (edge.source, edge.target));
    let backward = |marks: Vec<_>, layer| follow_layer(&marks, layer, |edge| (edge.target, edge.source));
    [layers(&graph.schedule.head).fold(vec![true], forward), layers(&graph.schedule.tail).rfold(vec![true], backward)]
}

/// Bounds the root of some layers, which take so many `rows`, by the least and the greatest total weight that enters a node.
fn first_bounds(layers: &[Layer], factors: &[Real], rows: f64) -> Radius {
    let mut bounds = Radius { least: 0.0, most: 0.0 };
    for layer in layers {
        let mut totals = vec![Real::ZERO; layer.targets];
        layer.edges.iter().for_each(|edge| totals[edge.target as usize] += factors[edge.label as usize]);
        let (least, most) = totals.into_iter().map(Real::ln).minmax().into_option().expect("a part has nodes");
        bounds = Radius { least: bounds.least + least / rows, most: bounds.most + most / rows };
    }
    bounds
}

/// Returns the operator whose body is these layers.
fn one_round(mut layers: Vec<Layer>, labels: &Labels, graph: &Graph, task: SpectrumTask) -> Result<StoredOperator> {
    // It gets only its own labels, since there may be very many parts.
    let (mut own, mut renamed) = (Labels::starting_with(labels[0].clone()), HashMap::new());
    for edge in layers.iter_mut().flat_map(|layer| &mut layer.edges).filter(|edge| edge.label != 0) {
        edge.label = *renamed.entry(edge.label).or_insert_with(|| own.number_copy(&labels[edge.label]));
    }
    let (ports, rows) = (vec![layers[layers.len() - 1].targets], vec![Row { from: 0, to: 0, layers, steps: 0 }]);
    let operator = StoredOperator::of_rows(ports, rows, own, &graph.grading.grades, task.context)?;
    Ok(StoredOperator { schedule: RowSchedule { body: vec![0], ..RowSchedule::default() }, ..operator })
}

/// Returns the top of the spectrum of a part, one round of which takes so many periods of the body and rows of the board.
fn of_part(
    operator: &StoredOperator,
    task: SpectrumTask,
    (periods, rows): (usize, f64),
    rivals: Rivals,
) -> Result<Leading> {
    let (SpectrumTask { goal, context, .. }, states) = (task, operator.states());
    Threads::enter((states >= LARGE_FROM).then(|| context.limits.pool()).flatten(), |threads| {
        let backward = OnceLock::new();
        let transposed = || {
            if backward.get().is_none() {
                _ = backward.set(operator.transposed(threads, context)?.expect("stored operators can be transposed"));
            }
            Ok(&**backward.get().expect("it has just been set"))
        };
        Leading::of_round(
            Round { operator, states, is_used: None, may_be_reducible: false, rows, goal, threads, context },
            &transposed,
            task,
            periods,
            rivals,
        )
    })
}

/// Cuts a strongly connected part into its cyclic classes. Returns the layers between those, one round of which is a
/// primitive matrix.
/// `indices` is scratch room for each node, and is left as it was found.
///
/// The number of classes is the greatest common divisor of the depths that the edges of a breadth-first search skip
/// (Jarvis and Shier, "Graph-theoretic analysis of finite Markov chains", 1999).
fn cyclic_layers(nodes: &DiGraph<(), u32>, part: &[NodeIndex], indices: &mut [Option<u32>]) -> Vec<Layer> {
    (0..).zip(part).for_each(|(index, node)| indices[node.index()] = Some(index));
    let (mut depths, mut order, mut edges) = (vec![-1i64; part.len()], vec![0u32], Vec::new());
    let mut period = 0;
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
            edges.push(Edge { source, target, label: *edge.weight() });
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
    layers
}
