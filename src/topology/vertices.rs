//! The sites of a graph. Its vertices take them in turn, in an order that keeps the frontier narrow.

use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::links::MOST_BITS;
use super::search::{frontier_widths, narrow_order};
use crate::model::{CellRule, Network};

/// A row has at most so many sites for each vertex on the frontier, and at most so many in all. A longer row makes longer
/// states, and in a shorter one more residuals share a column.
const SITES_PER_WIDTH: usize = 4;
const MOST_ROW_SITES: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct VertexOrder {
    /// The vertex of each site, and the sites of each vertex.
    vertices: Vec<u32>,
    sites: Vec<Range<u32>>,
    /// On edges, the neighbours that the sweep reads after each vertex, in ascending order. The vertex holds those edges.
    pub(super) later: Vec<Vec<u32>>,
    /// The most edges that a site holds.
    pub(super) bits: usize,
    /// The number of vertices on the frontier after each site.
    pub(super) widths: Arc<[u32]>,
    pub(super) columns: usize,
    /// The most rows between two neighbours of a vertex.
    pub(super) span: usize,
}

impl VertexOrder {
    pub(super) fn new(graph: &Network, rule: Option<&CellRule>) -> Self {
        let mut order = graph.narrow_order.get_or_init(|| narrow_order(graph)).clone();
        let mut widths = frontier_widths(&graph.neighbours, &order);
        let on_edges = rule.is_some_and(|rule| rule.connectivity.on_edges);
        if !on_edges && rule.is_some_and(|rule| rule.tiles.is_empty()) {
            // Edges and tiles leave their mark on the unread neighbours of what has been read, which the search keeps few.
            // Values matter at the read neighbours of what is unread. Backward, those are the same vertices.
            order.reverse();
            widths.pop();
            widths.reverse();
            widths.push(0);
        }

        let mut ranks = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&vertex, rank)| ranks[vertex as usize] = rank);
        let later = |(vertex, all): (usize, &Vec<u32>)| {
            all.iter().copied().filter(|&other| on_edges && ranks[other as usize] > ranks[vertex]).collect()
        };
        let later: Vec<Vec<u32>> = graph.neighbours.iter().enumerate().map(later).collect();
        let bits = later.iter().map(Vec::len).max().unwrap_or(0).clamp(1, MOST_BITS);

        let (mut vertices, mut sites) = (Vec::new(), vec![0..0; order.len()]);
        for &vertex in &order {
            let first = vertices.len() as u32;
            vertices.extend(std::iter::repeat_n(vertex, later[vertex as usize].len().div_ceil(bits).max(1)));
            sites[vertex as usize] = first..vertices.len() as u32;
        }
        let widths: Arc<[u32]> = vertices.iter().map(|&vertex| widths[ranks[vertex as usize] as usize]).collect();

        let reach =
            |[from, to]: [usize; 2]| sites[from].end.max(sites[to].end) - sites[from].start.min(sites[to].start);
        let reach = graph.edges().map(reach).max().unwrap_or(1) as usize;
        let widest = widths.iter().copied().max().unwrap_or(0) as usize;
        let columns = (reach - 1).max(1).min(SITES_PER_WIDTH * (widest + 1)).min(MOST_ROW_SITES);
        Self { vertices, sites, later, bits, widths, columns, span: 2 * reach.div_ceil(columns) }
    }

    pub(super) fn rows(&self) -> usize {
        self.vertices.len().div_ceil(self.columns)
    }

    /// The sites that fill up the last row get the first vertex, though they are none of its sites.
    pub(super) fn vertex_at(&self, site: usize) -> usize {
        self.vertices.get(site).map_or(0, |&vertex| vertex as usize)
    }

    pub(super) fn sites(&self, vertex: usize) -> Range<usize> {
        self.sites[vertex].start as usize..self.sites[vertex].end as usize
    }

    pub(super) fn digest(&self) -> u64 {
        xxh3_64(&self.vertices.iter().flat_map(|vertex| vertex.to_le_bytes()).collect::<Vec<u8>>())
    }
}
