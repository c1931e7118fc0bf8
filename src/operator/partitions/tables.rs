//! The partitions that go with each node of a graph of plugs, and a table for each update of them.
//!
//! A node says only which slots hold plugs. A state is a node together with a partition of those plugs, known by its rank
//! among all the partitions of that many plugs that the rule's updates can make. All nodes with as many plugs share that
//! list, and all edges with the same update share one table from ranks to ranks. So no edge between states is stored.
//! Ranking states for grid paths goes back to Iwashita, Nakazawa, Kawahara, Uno and Minato, "Efficient computation of
//! the number of paths in a grid graph with minimal perfect hash functions", 2013.

use hashbrown::HashMap;
use itertools::{Itertools, chain, izip};

use crate::error::Result;
use crate::graph::{Budget, Edge, Effort, Graph, Row};
use crate::intern::Interner;
use crate::kernel::RankMap;
use crate::lower::{Demands, Label, Partition, PartitionUpdate, Pick, RowSchedule};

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

/// The partitions of each number of plugs, numbered by their ranks.
#[derive(Default)]
struct PartitionLists(Vec<Interner<Partition>>);

impl PartitionLists {
    fn of(&self, plugs: usize) -> &[Partition] {
        self.0.get(plugs).map_or(&[], Interner::values)
    }

    /// The states of a node with so many plugs. It has one even if no partition of them occurs.
    fn states(&self, plugs: usize) -> u32 {
        self.of(plugs).len().max(1) as u32
    }

    fn rank(&mut self, plugs: usize, partition: Partition) -> u32 {
        self.0.resize_with(self.0.len().max(plugs + 1), Interner::default);
        self.0[plugs].number(partition)
    }
}

/// Applies updates to partitions, within a budget.
struct Updater<'a> {
    demands: Demands,
    effort: &'a mut Effort,
    budget: Budget<'a>,
}

impl Updater<'_> {
    /// Ranks what an update has made of a partition, if that is anything.
    fn rank(
        &mut self,
        update: &PartitionUpdate,
        after: Option<Partition>,
        lists: &mut PartitionLists,
    ) -> Result<Option<u32>> {
        let (plugs, effort) = (update.plugs_after(), &mut *self.effort);
        let known = lists.of(plugs).len();
        let rank = after.map(|after| lists.rank(plugs, after));
        effort.bytes += rank.map_or(0.0, |_| ENTRY_BYTES + PARTITION_BYTES * (lists.of(plugs).len() - known) as f64);
        effort.work += 1;
        if effort.work.is_multiple_of(1024) {
            self.budget.check(effort.work, effort.bytes)?;
        }
        Ok(rank)
    }

    /// Returns all the partitions that some updates can make in any order, and the table of each update.
    fn closure(&mut self, updates: &[&PartitionUpdate]) -> Result<(PartitionLists, Vec<RankMap>)> {
        let (mut lists, mut pairs, mut done) =
            (PartitionLists::default(), vec![Vec::new(); updates.len()], vec![0; updates.len()]);
        lists.rank(0, Partition::new());
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for (update, pairs, done) in
                izip!(updates, &mut pairs, &mut done).filter(|(update, ..)| !update.is_identity())
            {
                while let Some(before) = lists.of(update.plugs.into()).get(*done as usize) {
                    pairs.extend(
                        self.rank(update, update.apply(before, self.demands), &mut lists)?.map(|rank| [*done, rank]),
                    );
                    (*done, is_growing) = (*done + 1, true);
                }
            }
        }
        let table = |(update, pairs): (&&PartitionUpdate, _)| {
            let (from, to) = (lists.states(update.plugs.into()), lists.states(update.plugs_after()));
            if update.is_identity() { RankMap::same(from) } else { RankMap::new(from, to, pairs) }
        };
        let tables = updates.iter().zip(pairs).map(table).collect();
        Ok((lists, tables))
    }

    /// Returns the partitions that any one of some updates makes of those `before`, and the table of each update.
    fn step(
        &mut self,
        updates: &[&PartitionUpdate],
        before: &PartitionLists,
    ) -> Result<(PartitionLists, Vec<RankMap>)> {
        let (mut lists, mut pairs) = (PartitionLists::default(), vec![Vec::new(); updates.len()]);
        for (update, pairs) in updates.iter().zip(&mut pairs) {
            for (source, partition) in (0..).zip(before.of(update.plugs.into())) {
                let after =
                    if update.is_identity() { Some(partition.clone()) } else { update.apply(partition, self.demands) };
                pairs.extend(self.rank(update, after, &mut lists)?.map(|rank| [source, rank]));
            }
        }
        let table = |(update, pairs): (&&PartitionUpdate, _)| {
            RankMap::new(before.states(update.plugs.into()), lists.states(update.plugs_after()), pairs)
        };
        let tables = updates.iter().zip(pairs).map(table).collect();
        Ok((lists, tables))
    }
}

/// Returns up to so many of the last rows before acceptance, as long as each has steps and is taken once.
fn last_rows(graph: &Graph, most: usize) -> Vec<usize> {
    let RowSchedule { head, body, tail, .. } = &graph.schedule;
    let rows = chain(if body.is_empty() { &head[..] } else { &[] }, tail).rev().skip(1).map(|run| run.row);
    rows.take_while(|&row| graph.rows[row].steps > 0 && graph.rows[row].from != graph.rows[row].to).take(most).collect()
}

impl PartitionTables {
    /// `graph` must be unmerged, with an update in the label of each site's edges. Its first and last rows get new labels.
    ///
    /// The last `glued_rows` of a halved board link far ends of a row. Their updates could make any partition if they came in
    /// any order, so they are kept out of the lists that the other rows share.
    pub(crate) fn attach(graph: &mut Graph, demands: Demands, glued_rows: usize, budget: Budget) -> Result<Self> {
        // These two rows take the one start to the empty partition, and the accepted partitions to the one end. Their
        // labels must differ from all others, and no other label of this graph has a pick.
        let end_rows = [graph.schedule.head[0], graph.schedule.tail[graph.schedule.tail.len() - 1]];
        let [start, end] = [0, 1].map(|number| {
            let label =
                graph.labels.number(Label { pick: Some(Pick::Number(number as u32)), ..graph.labels[0].clone() });
            graph.rows[end_rows[number].row].layers[0].edges.iter_mut().for_each(|edge| edge.label = label);
            label as usize
        });
        // Each step of a glued row has its own lists of partitions, and so its own labels.
        let (glued, labels) = (last_rows(graph, glued_rows), &mut graph.labels);
        let mut phases = vec![Vec::new()];
        for (number, row) in graph.rows.iter_mut().enumerate() {
            for layer in &mut row.layers {
                let used = layer
                    .edges
                    .iter()
                    .map(|edge| edge.label)
                    .unique()
                    .filter(|&label| labels[label].update.is_some())
                    .collect_vec();
                if !glued.contains(&number) {
                    phases[0].extend(used);
                    continue;
                }
                // The two end rows have the picks 0 and 1.
                let pick = Some(Pick::Number(1 + phases.len() as u32));
                let own: HashMap<u32, u32> =
                    used.iter().map(|&label| (label, labels.number(Label { pick, ..labels[label].clone() }))).collect();
                layer.edges.iter_mut().for_each(|edge| edge.label = own[&edge.label]);
                phases.push(used.iter().map(|label| own[label]).collect());
            }
        }
        phases[0].sort_unstable();

        let update_of = |&label: &u32| graph.labels[label].update.as_deref().expect("the label is of a site");
        let is_path = demands.is_connected && phases.iter().flatten().all(|label| update_of(label).degree() <= 2);
        let mut updater = Updater { demands: Demands { is_path, ..demands }, effort: &mut graph.effort, budget };
        let (mut tables, mut lists) = (vec![None; graph.labels.values().len()], PartitionLists::default());
        for (number, phase) in phases.iter().enumerate() {
            let updates = phase.iter().map(update_of).unique().collect_vec();
            let own;
            (lists, own) = if number == 0 { updater.closure(&updates)? } else { updater.step(&updates, &lists)? };
            let own: HashMap<&PartitionUpdate, RankMap> = updates.into_iter().zip(own).collect();
            phase.iter().dedup().for_each(|label| tables[*label as usize] = Some(own[update_of(label)].clone()));
            tables[start].get_or_insert_with(|| RankMap::new(1, lists.states(0), vec![[0, 0]]));
        }
        let accepted = lists.of(0).iter().positions(|partition| demands.accepts(partition));
        tables[end] = Some(RankMap::new(lists.states(0), 1, accepted.map(|rank| [rank as u32, 0]).collect()));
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
