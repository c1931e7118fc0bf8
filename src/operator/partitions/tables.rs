//! The partitions that go with each node of a graph of plugs, and a table for each update of them.
//!
//! A node says only which slots hold plugs. A state is a node together with a partition of those plugs, known by its rank
//! among all the partitions of that many plugs that the rule's updates can make. All nodes with as many plugs share that
//! list, and all edges with the same update share one table from ranks to ranks. So no edge between states is stored.
//! Ranking states for grid paths goes back to Iwashita, Nakazawa, Kawahara, Uno and Minato, "Efficient computation of
//! the number of paths in a grid graph with minimal perfect hash functions", 2013.

use hashbrown::HashMap;
use itertools::{Itertools, izip};

use crate::error::Result;
use crate::graph::{Budget, Edge, Effort, Graph, Row};
use crate::intern::Interner;
use crate::kernel::RankMap;
use crate::lower::{Demands, Label, Partition, PartitionUpdate, Pick};

/// The memory of a partition, and of an entry of a table.
const PARTITION_BYTES: f64 = 160.0;
const ENTRY_BYTES: f64 = 32.0;

/// What turns the nodes and the edges of a graph of plugs into runs of states, and maps between them.
#[derive(Debug, Clone)]
pub(crate) struct PartitionTables {
    /// The table of each label. It is `None` for a label that leaves every run as it is, whatever its length.
    pub(crate) tables: Vec<Option<RankMap>>,
    /// For each port, the number of states that each node stands for.
    pub(crate) ports: Vec<Vec<u32>>,
}

/// All the partitions that some updates can make.
struct Closure<'a> {
    /// The partitions of each number of plugs, numbered by their ranks.
    partitions: Vec<Interner<Partition>>,
    /// For each update, the ranks before and after it.
    pairs: HashMap<&'a PartitionUpdate, Vec<[u32; 2]>>,
}

impl<'a> Closure<'a> {
    fn of(updates: &[&'a PartitionUpdate], demands: Demands, effort: &mut Effort, budget: Budget) -> Result<Self> {
        let most = updates.iter().map(|update| update.plugs_after().max(update.plugs.into())).max().unwrap_or(0);
        let mut partitions = vec![Interner::<Partition>::default(); most + 1];
        let (mut pairs, mut done) = (vec![Vec::new(); updates.len()], vec![0; updates.len()]);
        partitions[0].number(Partition::new());
        let is_path = demands.is_connected && updates.iter().all(|update| update.degree() <= 2);
        let demands = Demands { is_path, ..demands };
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for (update, pairs, done) in
                izip!(updates, &mut pairs, &mut done).filter(|(update, ..)| !update.is_identity())
            {
                let (from, to) = (usize::from(update.plugs), update.plugs_after());
                while *done < partitions[from].values().len() as u32 {
                    if let Some(after) = update.apply(&partitions[from][*done], demands) {
                        let known = partitions[to].values().len();
                        pairs.push([*done, partitions[to].number(after)]);
                        effort.bytes += ENTRY_BYTES + PARTITION_BYTES * (partitions[to].values().len() - known) as f64;
                    }
                    (*done, effort.work, is_growing) = (*done + 1, effort.work + 1, true);
                    if effort.work.is_multiple_of(1024) {
                        budget.check(effort.work, effort.bytes)?;
                    }
                }
            }
        }
        Ok(Self { partitions, pairs: updates.iter().copied().zip(pairs).collect() })
    }

    /// The states of a node with so many plugs. It has one even if no partition of them occurs.
    fn states(&self, plugs: usize) -> u32 {
        self.partitions[plugs].values().len().max(1) as u32
    }

    fn table(&self, update: &PartitionUpdate) -> RankMap {
        let (from, to) = (self.states(update.plugs.into()), self.states(update.plugs_after()));
        if update.is_identity() { RankMap::same(from) } else { RankMap::new(from, to, self.pairs[update].clone()) }
    }
}

impl PartitionTables {
    /// `graph` must be unmerged, with an update in the label of each site's edges. Its first and last rows get new labels.
    pub(crate) fn attach(graph: &mut Graph, demands: Demands, budget: Budget) -> Result<Self> {
        // These two rows take the one start to the empty partition, and the accepted partitions to the one end. Their
        // labels must differ from all others, and no other label of this graph has a pick.
        let end_rows = [graph.schedule.head[0], graph.schedule.tail[graph.schedule.tail.len() - 1]];
        let [start, end] = [0, 1].map(|number| {
            let label =
                graph.labels.number(Label { pick: Some(Pick::Number(number as u32)), ..graph.labels[0].clone() });
            graph.rows[end_rows[number].row].layers[0].edges.iter_mut().for_each(|edge| edge.label = label);
            label as usize
        });
        let mut updates = vec![None; graph.labels.values().len()];
        for edge in graph.rows.iter().flat_map(|row| &row.layers).flat_map(|layer| &layer.edges) {
            updates[edge.label as usize] = graph.labels[edge.label].update.as_deref();
        }
        let distinct = updates.iter().flatten().copied().unique().collect_vec();
        let closure = Closure::of(&distinct, demands, &mut graph.effort, budget)?;
        let mut tables = updates.iter().map(|update| update.map(|update| closure.table(update))).collect_vec();
        let accepted = closure.partitions[0].values().iter().positions(|partition| demands.accepts(partition));
        tables[start] = Some(RankMap::new(1, closure.states(0), vec![[0, 0]]));
        tables[end] = Some(RankMap::new(closure.states(0), 1, accepted.map(|rank| [rank as u32, 0]).collect()));
        // Only the row that copies a port has no tables, and each of its nodes has an edge in another row too.
        let mut ports = graph.ports.iter().map(|&nodes| vec![1; nodes]).collect_vec();
        for row in &graph.rows {
            let [first, last] = [0, row.layers.len() - 1].map(|step| {
                row.layers[step].edges.iter().filter_map(|edge| Some((edge, tables[edge.label as usize].as_ref()?)))
            });
            first.for_each(|(edge, table)| ports[row.from][edge.source as usize] = table.sources());
            last.for_each(|(edge, table)| ports[row.to][edge.target as usize] = table.targets());
        }
        Ok(Self { tables, ports })
    }

    /// The most states between two rows.
    pub(crate) fn states(&self) -> usize {
        self.ports.iter().map(|nodes| nodes.iter().map(|&states| states as usize).sum()).max().unwrap_or(0)
    }

    /// The edges of a row, each counted once for every state that its source stands for.
    pub(crate) fn moves(&self, row: &Row) -> f64 {
        let states = |edge: &Edge| self.tables[edge.label as usize].as_ref().map_or(1, RankMap::sources);
        row.layers.iter().flat_map(|layer| &layer.edges).map(|edge| f64::from(states(edge))).sum()
    }
}
