//! The graphs of one rule, and what `polynomial` has found out about it, kept for later questions.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use hashbrown::HashMap;

use crate::arith::{Count, Logarithm};
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Cycle, Graph};
use crate::lower::{Cap, Locality, Unrolled, UsedGrades};
use crate::model::{Board, offset::Axes};
use crate::operator::partitions::PartitionTables;
use crate::operator::stored::StoredOperator;
use crate::platform::lock;
use crate::sweep::Goal;
use crate::topology::Topology;

/// Before a build, the least recently used graphs are dropped until this many remain, with this many edges in all.
const KEPT_GRAPHS: usize = 16;
const KEPT_EDGES: usize = 1 << 21;

/// The logarithms of small boards are all dropped when there are this many.
const KEPT_LOGARITHMS: usize = 1 << 12;

/// What the nodes and the steps of a graph are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum GraphKind {
    /// A step is a cell.
    #[default]
    Cells,
    /// A step is a cell, and the states that only more of a grade than is wanted can reach are left out.
    Capped,
    /// A step is a cell, and a node says where the plugs are but not how they are joined.
    Plugs,
    /// A step is a cell, or a row if the rule has no cells. States are merged only if the same picks go on from them alike.
    Picks,
    /// A step is a whole row: a row rule's own, or else composed from cells.
    Rows,
    /// A step is a cell, and the rows of a ring are closed into a cycle, whose states do not remember the seam.
    Cycle,
}

/// The questions that a graph serves.
#[derive(PartialEq, Eq)]
pub(super) struct GraphKey {
    /// If the rows repeat, its length is only the residue modulo their period.
    pub(super) topology: Topology,
    pub(super) is_periodic: bool,
    pub(super) kind: GraphKind,
    pub(super) grades: Vec<usize>,
    pub(super) cap: Option<Cap>,
}

/// A graph, with what has been made of it.
pub(crate) struct BuiltGraph {
    pub(super) graph: Graph,
    /// Only a graph of [`GraphKind::Plugs`] has them.
    pub(super) partitions: Option<PartitionTables>,
    /// Only a graph of [`GraphKind::Cycle`] has it.
    pub(super) cycle: Option<(Cycle, Unrolled)>,
    operator: OnceLock<StoredOperator>,
}

impl BuiltGraph {
    pub(super) fn new(graph: Graph, partitions: Option<PartitionTables>) -> Self {
        Self { graph, partitions, cycle: None, operator: OnceLock::new() }
    }

    pub(super) fn of_cycle(cycle: Cycle, unrolled: Unrolled) -> Self {
        let rows = Self::new(cycle.rows(), None);
        Self { cycle: Some((cycle, unrolled)), ..rows }
    }

    /// The most states between two rows.
    pub(super) fn states(&self) -> usize {
        self.partitions.as_ref().map_or(self.graph.states(), PartitionTables::states)
    }

    /// The graph, for a strategy that has nothing more to build.
    pub(super) fn ready(&self, context: &Context) -> &Graph {
        context.built(self.states(), self.graph.edges());
        &self.graph
    }

    /// The graph as programs for the kernel, which are made on first use.
    pub(super) fn operator(&self, context: &Context) -> Result<&StoredOperator> {
        let operator = match self.operator.get() {
            Some(operator) => operator,
            None => StoredOperator::new(&self.graph, context).map(|operator| self.operator.get_or_init(|| operator))?,
        };
        self.ready(context);
        Ok(operator)
    }
}

/// The grades that a proof is for, whether its board is flat, and whether that is twisted.
type LocalityKey = (UsedGrades, [bool; 2]);

/// A table of a small board, whose rule may be padded along some axes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LogarithmKey {
    pub(super) table: Goal,
    pub(super) board: Board,
    pub(super) padded: Axes,
}

/// The graphs of one rule, most recently used last.
#[derive(Default)]
pub(crate) struct Cache {
    graphs: Mutex<Vec<(GraphKey, Arc<BuiltGraph>)>>,
    built: AtomicUsize,
    localities: Mutex<HashMap<LocalityKey, Result<Arc<Locality>>>>,
    logarithms: Mutex<HashMap<LogarithmKey, Arc<Logarithm>>>,
    /// The graphs of the same rule with its sums as grades.
    with_sums_as_grades: OnceLock<Box<Cache>>,
}

impl Cache {
    /// How many graphs have been built.
    pub(crate) fn built(&self) -> usize {
        self.built.load(Ordering::Relaxed) + self.with_sums_as_grades.get().map_or(0, |cache| cache.built())
    }

    pub(super) fn with_sums_as_grades(&self) -> &Self {
        self.with_sums_as_grades.get_or_init(Box::default)
    }

    pub(super) fn locality(
        &self,
        used: &UsedGrades,
        board: &Board,
        prove: impl FnOnce() -> Result<Locality>,
    ) -> Result<Arc<Locality>> {
        lock(&self.localities)
            .entry((used.clone(), [board.is_flat(), board.wrap.is_twisted()]))
            .or_insert_with(|| prove().map(Arc::new))
            .clone()
    }

    pub(super) fn has_logarithm(&self, key: &LogarithmKey) -> bool {
        lock(&self.logarithms).contains_key(key)
    }

    pub(super) fn logarithm(
        &self,
        key: &LogarithmKey,
        count: impl FnOnce() -> Result<Logarithm>,
    ) -> Result<Arc<Logarithm>> {
        if let Some(known) = lock(&self.logarithms).get(key) {
            return Ok(known.clone());
        }
        let (found, mut kept) = (Arc::new(count()?), lock(&self.logarithms));
        if kept.len() == KEPT_LOGARITHMS {
            kept.clear();
        }
        kept.insert(key.clone(), found.clone());
        Ok(found)
    }

    /// The graph with this key, if it was explored far enough for a board of this length.
    pub(super) fn get(&self, key: &GraphKey, length: &Count) -> Option<Arc<BuiltGraph>> {
        let mut graphs = lock(&self.graphs);
        let reaches =
            |graph: &Graph| graph.horizon.is_none_or(|horizon| graph.schedule.repeats(length) <= horizon.into());
        let at = graphs.iter().position(|(known, built)| known == key && reaches(&built.graph))?;
        graphs[at..].rotate_left(1);
        graphs.last().map(|(_, built)| built.clone())
    }

    pub(super) fn get_or_build(
        &self,
        key: GraphKey,
        length: &Count,
        build: impl FnOnce() -> Result<BuiltGraph>,
    ) -> Result<Arc<BuiltGraph>> {
        if let Some(found) = self.get(&key, length) {
            return Ok(found);
        }
        let mut graphs = lock(&self.graphs);
        // A graph of another kind for the same board may be about to be used.
        let is_kin = |known: &GraphKey| known.topology == key.topology && known.kind != key.kind;
        while graphs.len() > KEPT_GRAPHS
            || graphs.iter().map(|(_, built)| built.graph.edges()).sum::<usize>() > KEPT_EDGES
        {
            let Some(oldest) = graphs.iter().position(|(known, _)| !is_kin(known)) else { break };
            graphs.remove(oldest);
        }
        drop(graphs);
        let built = Arc::new(build()?);
        self.built.fetch_add(1, Ordering::Relaxed);
        lock(&self.graphs).push((key, built.clone()));
        Ok(built)
    }
}
