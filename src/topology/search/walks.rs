//! Orders of a graph's vertices that come from walking it, and need no search.

use std::cmp::Reverse;

use itertools::Itertools;

use super::cost::Adjacency;

/// Returns the vertices that are not yet seen and are connected to `start`, the nearest first.
pub(super) fn breadth_first(graph: &Adjacency, start: u32, is_seen: &mut [bool]) -> Vec<u32> {
    let mut is_new = |vertex: &u32| !std::mem::replace(&mut is_seen[*vertex as usize], true);
    let (mut order, mut done) = (Vec::from_iter(Some(start).filter(&mut is_new)), 0);
    while let Some(&vertex) = order.get(done) {
        order.extend(graph[vertex as usize].iter().copied().filter(&mut is_new));
        done += 1;
    }
    order
}

/// Returns the vertices of a depth-first tree, each after its children, and the largest child first. On a tree of n vertices
/// the frontier then has at most log2(n).
pub(super) fn children_first(graph: &Adjacency, root: u32) -> Vec<u32> {
    let (mut is_seen, mut children, mut met) = (vec![false; graph.len()], vec![Vec::new(); graph.len()], Vec::new());
    let mut stack = vec![(root, None)];
    while let Some((vertex, parent)) = stack.pop() {
        if !std::mem::replace(&mut is_seen[vertex as usize], true) {
            met.push(vertex as usize);
            parent.into_iter().for_each(|parent: u32| children[parent as usize].push(vertex));
            stack.extend(graph[vertex as usize].iter().map(|&other| (other, Some(vertex))));
        }
    }
    let mut sizes = vec![1usize; graph.len()];
    for vertex in met.into_iter().rev() {
        sizes[vertex] += children[vertex].iter().map(|&child| sizes[child as usize]).sum::<usize>();
        children[vertex].sort_by_key(|&child| Reverse(sizes[child as usize]));
    }
    // Parents first, with the largest child last, is the wanted order backward.
    let (mut order, mut stack) = (Vec::new(), vec![root]);
    while let Some(vertex) = stack.pop() {
        order.push(vertex);
        stack.extend(&children[vertex as usize]);
    }
    order.reverse();
    order
}

/// Returns the length of the shortest path to each vertex, which is `u32::MAX` if there is none.
pub(crate) fn distances(graph: &Adjacency, start: u32) -> Vec<u32> {
    let mut distances = vec![u32::MAX; graph.len()];
    for vertex in breadth_first(graph, start, &mut vec![false; graph.len()]) {
        let nearest = graph[vertex as usize].iter().map(|&other| distances[other as usize]).min();
        distances[vertex as usize] = nearest.filter(|_| vertex != start).map_or(0, |nearest| nearest + 1);
    }
    distances
}

/// Returns vertices that each lie as far from the earlier ones as any does, and so the ends and corners of a graph.
pub(crate) fn poles(graph: &Adjacency, count: usize) -> Vec<u32> {
    let farthest = |distances: &[u32]| {
        (0..graph.len()).max_by_key(|&vertex| (distances[vertex], Reverse(graph[vertex].len()))).unwrap_or(0) as u32
    };
    let (mut poles, mut nearest) = (vec![farthest(&distances(graph, 0))], vec![u32::MAX; graph.len()]);
    while poles.len() < count {
        nearest
            .iter_mut()
            .zip(distances(graph, poles[poles.len() - 1]))
            .for_each(|(nearest, distance)| *nearest = distance.min(*nearest));
        poles.push(farthest(&nearest));
    }
    poles
}

/// Returns the vertices in the order of how much nearer they are to one end than to the other, and the rounds that it took.
///
/// Each round averages that over the neighbours, so that it tends to a low eigenvector of the graph's Laplacian, whose
/// level sets are short cuts (Fiedler, "Algebraic connectivity of graphs", 1973).
pub(super) fn smoothed(graph: &Adjacency, ends: [u32; 2], most_rounds: usize) -> (Vec<u32>, usize) {
    let [near, far] = ends.map(|end| distances(graph, end));
    let mut heights = near.iter().zip(far).map(|(&near, far)| f64::from(near) - f64::from(far)).collect_vec();
    // A bump as wide as the graph flattens out in about the square of that many rounds.
    let rounds = (near[ends[1] as usize] as usize).pow(2).min(most_rounds);
    for _ in 0..rounds {
        let mean = |(own, neighbours): (&f64, &Vec<u32>)| {
            (own + neighbours.iter().map(|&other| heights[other as usize]).sum::<f64>()) / (neighbours.len() + 1) as f64
        };
        heights = heights.iter().zip(graph).map(mean).collect();
    }
    ((0..graph.len() as u32).sorted_by(|&a, &b| heights[a as usize].total_cmp(&heights[b as usize])).collect(), rounds)
}
