//! A graph that takes the place of a board. It is called a *network* here, since `Graph` is that of the transitions.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use crate::error::{Error, Result};
use crate::intern::Interner;

pub(super) const MOST_VERTICES: usize = 1 << 20;
pub(super) const MOST_EDGES: usize = 1 << 21;

/// A simple graph with named vertices, which are numbered in reading order.
#[derive(Debug)]
pub(crate) struct Network {
    pub(crate) names: Vec<String>,
    /// The neighbours of each vertex, in ascending order.
    pub(crate) neighbours: Vec<Vec<u32>>,
    /// An order of the vertices with a narrow frontier. It is kept here once it has been searched for.
    pub(crate) narrow_order: OnceLock<Vec<u32>>,
}

impl Network {
    /// Returns a remark if the graph looks like a file that was misread.
    pub(crate) fn doubt(&self) -> Option<String> {
        match (&self.names[..], &self.neighbours[..]) {
            ([first, second, ..], [of_first, of_second, rest @ ..])
                if *of_first == [1] && *of_second == [0] && rest.iter().any(|neighbours| neighbours.len() > 1) =>
            {
                Some(format!(
                    "the edge from `{first:.40}` to `{second:.40}` comes first, and touches no other: if it is a heading, put `#` before it"
                ))
            }
            ([_, _, ..], all) if all.iter().all(Vec::is_empty) => {
                Some("the graph has no edges: an edge is two names with a blank or a comma between them".to_owned())
            }
            _ => None,
        }
    }

    /// Yields each edge once, from its earlier end, in ascending order.
    pub(crate) fn edges(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        let ends =
            self.neighbours.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| [from, to as usize]));
        ends.filter(|[from, to]| from < to)
    }
}

impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        (&self.neighbours, &self.names) == (&other.neighbours, &other.names)
    }
}

impl Eq for Network {}

impl Hash for Network {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.names.len().hash(hasher);
    }
}

/// A graph that is being read.
#[derive(Default)]
pub(super) struct NetworkBuilder {
    names: Interner<String>,
    neighbours: Vec<Vec<u32>>,
    /// The edges as listed, with any repeats.
    pub(super) listed_edges: usize,
}

impl NetworkBuilder {
    pub(super) fn has(&self, name: &str) -> bool {
        self.names.values().iter().any(|known| known == name)
    }

    /// Returns the number of a vertex, which is added if it is new.
    pub(super) fn vertex(&mut self, name: &str) -> Result<u32> {
        let number = self.names.number(name.to_owned());
        if number as usize == MOST_VERTICES {
            return Err(too_many(MOST_VERTICES, "vertices"));
        }
        self.neighbours.resize_with(self.names.values().len(), Vec::new);
        Ok(number)
    }

    pub(super) fn edge(&mut self, from: &str, to: &str) -> Result<()> {
        if from == to {
            return Err(Error::bad_input(format!(
                "the edge from `{from:.40}` to itself is a loop, which a graph may not have: delete it"
            )));
        }
        self.listed_edges += 1;
        if self.listed_edges > MOST_EDGES {
            return Err(too_many(MOST_EDGES, "edges"));
        }
        let (from, to) = (self.vertex(from)?, self.vertex(to)?);
        self.neighbours[from as usize].push(to);
        self.neighbours[to as usize].push(from);
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.neighbours.is_empty()
    }

    pub(super) fn finish(mut self) -> Network {
        for neighbours in &mut self.neighbours {
            neighbours.sort_unstable();
            neighbours.dedup();
        }
        Network { names: self.names.into_values(), neighbours: self.neighbours, narrow_order: OnceLock::new() }
    }
}

pub(super) fn too_many(most: usize, things: &str) -> Error {
    Error::too_large(format!("a graph may list at most {most} {things}: use a smaller one"))
}
