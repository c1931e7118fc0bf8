//! Contracts the rows of a graph with fibres, and lays their nodes out in an arena.

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Fibres, Grading, Graph, Products, contract::splice};
use crate::{
    error::Result,
    intern::Interner,
    kernel::{Bundle, Ranks},
    limits::Limits,
    lower::{Itinerary, Label, Labels},
};

/// A graph with fibres, as the kernel runs it.
pub(crate) struct Bundled {
    pub(crate) rows: Vec<Bundle>,
    pub(crate) tables: Vec<Ranks>,
    pub(crate) labels: Labels,
    pub(crate) itinerary: Itinerary,
    pub(crate) grading: Grading,
}

/// What the edges of a spliced path come to: a table, unless there is no knot on it, and a label with no tag.
struct Paths {
    numbers: Interner<(Option<u32>, u32)>,
    tables: Interner<Ranks>,
    labels: Labels,
    products: Products,
    known: HashMap<(u32, u32), u32>,
}

impl Paths {
    fn then(&mut self, first: u32, second: u32) -> Result<u32> {
        if first == 0 {
            return Ok(second);
        }
        if let Some(&known) = self.known.get(&(first, second)) {
            return Ok(known);
        }
        let (before, after) = (self.numbers[first], self.numbers[second]);
        let table = match (before.0, after.0) {
            (Some(before), Some(after)) => Some(self.tables.number(self.tables[before].then(&self.tables[after]))),
            (before, after) => before.or(after),
        };
        let path = self.numbers.number((table, self.products.of(&mut self.labels, before.1, after.1)?));
        self.known.insert((first, second), path);
        Ok(path)
    }
}

impl Bundled {
    /// The graph must have fibres.
    pub(crate) fn new(graph: &Graph, limits: &Limits) -> Result<Self> {
        let Fibres { tables, ports } = graph.fibres.as_ref().expect("the graph is of knots");
        let mut paths = Paths {
            numbers: Interner::starting_with((None, 0)),
            tables: Interner::default(),
            labels: Labels::starting_with(graph.labels[0].clone()),
            products: Products::default(),
            known: HashMap::new(),
        };
        let number = |(label, table): (&Label, &Option<Ranks>)| {
            let table = table.as_ref().map(|table| paths.tables.number(table.clone()));
            paths.numbers.number((table, paths.labels.number(Label { tag: 0, ..label.clone() })))
        };
        let edges = graph.labels.values().iter().zip(tables).map(number).collect_vec();

        let mut rows = Vec::new();
        for row in &graph.rows {
            limits.report("building", None)?;
            let then = |path, label: u32| paths.then(path, edges[label as usize]);
            // A table costs more than a sum, so no path through one is followed twice for the sake of a node.
            let stages = splice(ports[row.from].len(), &row.layers, |terms, fan_out| terms <= 1 || fan_out <= 1, then)?;
            rows.push(Bundle::new(
                [&ports[row.from], &ports[row.to]],
                &stages,
                paths.numbers.values(),
                paths.tables.values(),
            ));
            let bytes =
                rows.iter().map(Bundle::bytes).chain(paths.tables.values().iter().map(Ranks::bytes)).sum::<usize>();
            limits.require(graph.effort.bytes / 2.0 + bytes as f64, "the plan of the rows")?;
        }
        let (itinerary, grading) = (graph.itinerary.clone(), graph.grading.clone());
        Ok(Self { rows, tables: paths.tables.into_values(), labels: paths.labels, itinerary, grading })
    }
}
