//! Removes the nodes from which no path leads to acceptance.

use super::{Edge, Graph, Layer};

/// One backward search over all layers: O(edges).
pub(super) fn trim(graph: &mut Graph) {
    // A level is a port, or the nodes between two layers of a row.
    let mut sizes = graph.ports.clone();
    let mut layers: Vec<(usize, usize, &mut Layer)> = Vec::new();
    for row in &mut graph.rows {
        let (mut from, last) = (row.from, row.layers.len() - 1);
        for (step, layer) in row.layers.iter_mut().enumerate() {
            let to = if step == last { row.to } else { sizes.len() };
            sizes.extend((step != last).then_some(layer.targets));
            layers.push((from, to, layer));
            from = to;
        }
    }

    let mut alive: Vec<Vec<bool>> = sizes.iter().map(|&size| vec![false; size]).collect();
    let end = graph.ports.len() - 1;
    alive[end][0] = true;
    mark(&layers, &mut alive, end);
    alive[0][0] = true;
    if alive.iter().flatten().all(|&is_alive| is_alive) {
        return;
    }

    let renumber = |level: &Vec<bool>| {
        level.iter().scan(0, |next, &is_alive| Some(std::mem::replace(next, *next + u32::from(is_alive)))).collect()
    };
    let numbers: Vec<Vec<u32>> = alive.iter().map(renumber).collect();
    let count = |level: usize| alive[level].iter().filter(|&&is_alive| is_alive).count();
    for (from, to, layer) in layers {
        layer.edges.retain_mut(|edge| {
            let is_useful = alive[to][edge.target as usize];
            (edge.source, edge.target) = (numbers[from][edge.source as usize], numbers[to][edge.target as usize]);
            is_useful
        });
        layer.targets = count(to);
    }
    graph.ports = (0..=end).map(count).collect();
}

/// Marks every node that leads to one that is marked in level `end`.
///
/// A layer is first read straight through, which settles most graphs. One that keeps being needed is then sorted by target.
fn mark(layers: &[(usize, usize, &mut Layer)], alive: &mut [Vec<bool>], end: usize) {
    const PLAIN_READS: u32 = 4;
    let mut entering = vec![Vec::new(); alive.len()];
    layers.iter().enumerate().for_each(|(number, &(_, to, _))| entering[to].push(number));
    let mut reads = vec![0; layers.len()];
    let mut sorted: Vec<Option<(Vec<Edge>, Vec<u32>)>> = vec![None; layers.len()];
    let mut fresh = vec![Vec::new(); alive.len()];
    fresh[end].push(0);
    let mut open = std::collections::VecDeque::from([end]);
    while let Some(level) = open.pop_front() {
        let targets: Vec<u32> = std::mem::take(&mut fresh[level]);
        for &number in &entering[level] {
            let (from, _, layer) = &layers[number];
            reads[number] += 1;
            let sources: Vec<u32> = if reads[number] <= PLAIN_READS {
                let is_news = |edge: &&Edge| !alive[*from][edge.source as usize] && alive[level][edge.target as usize];
                layer.edges.iter().filter(is_news).map(|edge| edge.source).collect()
            } else {
                let (edges, starts) = sorted[number].get_or_insert_with(|| layer.by_target());
                targets
                    .iter()
                    .flat_map(|&target| &edges[starts[target as usize] as usize..starts[target as usize + 1] as usize])
                    .map(|edge| edge.source)
                    .collect()
            };
            let was_open = !fresh[*from].is_empty();
            fresh[*from].extend(
                sources.into_iter().filter(|&source| !std::mem::replace(&mut alive[*from][source as usize], true)),
            );
            if !was_open && !fresh[*from].is_empty() {
                open.push_back(*from);
            }
        }
    }
}
