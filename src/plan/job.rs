//! One question about one board, swept in one direction, and the graphs that answer it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::cache::{BuiltGraph, Cache, GraphKey, GraphKind};
use super::calibration::{estimating, policy, ranked};
use crate::arith::Count;
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Budget, Cycle, Graph};
use crate::lower::{Cap, Demands, Detail, Lowered, Lowering, Periodicity, Source, lower_columns, lower_cycle};
use crate::model::{CellRule, Grade, GradeTerm, Rule};
use crate::operator::partitions::PartitionTables;
use crate::sweep::{Goal, Probe, SweepTask};
use crate::topology::Topology;

/// One question about one board, along one axis, as a [`Strategy`](crate::Strategy) is given it.
#[derive(Clone)]
pub struct Job<'a> {
    pub(crate) rule: Rule,
    pub(crate) topology: Topology,
    /// The number of boards: this one, and each next one a period longer.
    pub(crate) terms: usize,
    pub(crate) goal: Goal,
    pub(crate) modulus: Option<u64>,
    pub(crate) context: &'a Context,
    /// It is private, so that only the constructors here can make a job.
    cache: &'a Cache,
    /// The result of `most_alike_values`, which is found once for all directions and terms.
    alike_values: Arc<OnceLock<usize>>,
}

impl<'a> Job<'a> {
    /// The rule must have been fitted to the board.
    pub(crate) fn new(
        rule: &Rule,
        topology: Topology,
        goal: &Goal,
        modulus: Option<u64>,
        context: &'a Context,
        cache: &'a Cache,
    ) -> Self {
        Self {
            rule: rule.clone(),
            topology,
            terms: 1,
            goal: goal.clone(),
            modulus,
            context,
            cache,
            alike_values: Arc::default(),
        }
    }

    /// The same question about so many boards, each a period longer than the last. The rows must repeat.
    pub(crate) fn with_terms(self, terms: usize) -> Self {
        Self { terms, ..self }
    }

    /// The same question about one board: the same in another direction, or one of the terms.
    pub(super) fn on(&self, topology: Topology) -> Self {
        Self { topology, terms: 1, ..self.clone() }
    }

    /// The job's board in each direction in which it may be swept, starting with its own.
    pub(super) fn directions(&self) -> Vec<Topology> {
        if self.rule.can_turn(&self.topology) {
            self.topology.directions(self.cell_rule())
        } else {
            vec![self.topology.clone()]
        }
    }

    pub(super) fn cache(&self) -> &Cache {
        self.cache
    }

    pub(super) fn cell_rule(&self) -> Option<&CellRule> {
        self.rule.cell_rule().map(|rule| &**rule)
    }

    /// Another question about the same boards.
    pub(crate) fn asking(&self, goal: Goal, modulus: Option<u64>) -> Self {
        Self { goal, modulus, alike_values: Arc::default(), ..self.clone() }
    }

    /// The same job in other surroundings.
    pub(super) fn in_context(&self, context: &'a Context) -> Self {
        Self { context, ..self.clone() }
    }

    /// The same job, restated as a rule and a goal in which its sums are grades.
    pub(super) fn with_sums_as_grades(&self, rule: &Rule, goal: &Goal) -> Self {
        Self {
            rule: rule.clone(),
            goal: goal.clone(),
            cache: self.cache.with_sums_as_grades(),
            alike_values: Arc::default(),
            ..self.clone()
        }
    }

    /// The same question, put as another rule on another board. It must not build graphs, since it shares the cache.
    pub(super) fn restated(&self, rule: &Rule, topology: Topology) -> Self {
        Self { rule: rule.clone(), ..self.on(topology) }
    }

    /// The number of cells in a swept row.
    pub fn width(&self) -> &Count {
        self.topology.width()
    }

    /// The number of rows.
    pub fn length(&self) -> &Count {
        self.topology.length()
    }

    /// What counts may be reduced by. Exact ones will always do.
    pub fn modulus(&self) -> Option<u64> {
        self.modulus.filter(|_| !matches!(self.goal.probe, Probe::Points(_)))
    }

    /// Whether the job is about any grade. If not, links have none.
    pub fn is_graded(&self) -> bool {
        !self.goal.grades().is_empty()
    }

    /// A strategy calls this often, with the memory that it holds or is about to take.
    ///
    /// # Errors
    /// If that is past the limit, or the run is to stop.
    pub fn proceed(&self, bytes: f64) -> Result<()> {
        self.context.require(bytes, "the sweep")?;
        self.context.report("sweeping", None)
    }

    /// The threads that estimates reckon with. Routes round differently, so that of a decimal must not depend on them.
    pub(super) fn planned_threads(&self) -> usize {
        if self.goal.is_decimal { policy::DECIMAL_THREADS } else { self.context.limits.threads() }
    }

    /// Whether the counts are exact numbers, whose digits grow with the board.
    pub(super) fn has_long_counts(&self) -> bool {
        self.modulus.is_none() && !self.goal.is_decimal
    }

    pub(super) fn fits(&self, bytes: f64) -> bool {
        self.context.limits.fits(bytes)
    }

    /// What an operator is to compute for this job.
    pub(super) fn task(&self) -> SweepTask<'_> {
        let Self { goal, terms, modulus, context, .. } = self;
        SweepTask { goal, width: self.width(), length: self.length(), terms: *terms, modulus: *modulus, context }
    }

    /// The lengths at which the rule's rows are proved to repeat.
    pub(super) fn periodicity(&self) -> Option<Periodicity> {
        self.rule.periodicity(&self.topology)
    }

    /// The length of one of the boards, counted from 0.
    pub(super) fn length_of(&self, term: usize) -> Count {
        let period = if term > 0 { self.periodicity().map_or(1, |periodicity| periodicity.period) } else { 0 };
        Count(&self.length().0 + term * period)
    }

    /// The length of the last board.
    pub(super) fn longest(&self) -> Count {
        self.length_of(self.terms - 1)
    }

    /// Whether the rule has sums, `uses` or lines. A narrower board then says nothing: it often has no configuration at all.
    pub(super) fn has_sums_or_lines(&self) -> bool {
        self.has_sums() || self.cell_rule().is_some_and(|rule| !rule.lines.is_empty())
    }

    fn has_sums(&self) -> bool {
        self.cell_rule().is_some_and(|rule| !rule.sums.is_empty() || rule.tiles.iter().any(|tile| tile.uses.is_some()))
    }

    /// Whether the rule asks what is joined to what.
    pub(super) fn has_plugs(&self) -> bool {
        self.rule.cell_rule().is_some_and(|rule| rule.connectivity.is_asked())
    }

    /// The rule, if a state of it is a symbol for each column and nothing more, or else the reason why it is not.
    pub(super) fn local_rule(&self) -> Result<&CellRule, &'static str> {
        match self.rule.cell_rule() {
            None => Err(
                "it needs a cell rule. If this is a row rule, state it as a `MaskRule`, or give `RowRule::cell_rule`",
            ),
            Some(_) if self.has_plugs() => Err("it needs a local rule, and components and `acyclic` are not local"),
            Some(_) if self.has_sums() => {
                Err("it needs a local rule, and sums and `uses` bind cells that are far apart")
            }
            Some(rule) => Ok(rule),
        }
    }

    /// Whether the board is wide enough for ranks to be likely to beat stored edges.
    pub(super) fn is_wide(&self) -> bool {
        // A ring keeps two frontiers in each state, and their diagram is little smaller than their list. A graph's rows
        // share no plan.
        *self.width() >= ranked::WIDE_COLUMNS.into()
            && !self.topology.keeps_seam()
            && !self.topology.is_empty()
            && !self.topology.is_graph()
    }

    /// The kind of graph with the smallest steps that the rule has.
    pub(super) fn finest_kind(&self) -> GraphKind {
        if self.source(GraphKind::Cells).is_some() { GraphKind::Cells } else { GraphKind::Rows }
    }

    /// The form of the rule that a graph of this kind is made from, if it has one.
    pub(super) fn source(&self, kind: GraphKind) -> Option<Source<'_>> {
        match kind {
            GraphKind::Capped => Some(Source::Cells(self.rule.cell_rule()?, Some(self.cap()?))),
            GraphKind::Rows if let Some(rows) = self.rule.by_rows(&self.topology) => Some(rows),
            GraphKind::Picks => self.source(self.finest_kind()),
            _ => self.rule.by_steps(!self.goal.axes.is_empty()),
        }
    }

    /// The tightest bound on a grade, if it is at most half the width.
    fn cap(&self) -> Option<Cap> {
        let axis = self.goal.axes.iter().min_by_key(|axis| axis.most)?;
        let most =
            u16::try_from(axis.most.max(0)).ok().filter(|&most| *self.width() >= (2 * u64::from(most)).into())?;
        Some(Cap { index: self.goal.grades().binary_search(&axis.grade).ok()?, most })
    }

    /// The size of the largest class of values that a stored graph would merge. It is 0 if the rule is slow to compile.
    fn most_alike_values(&self) -> usize {
        let find = || {
            let rule = self.cell_rule().filter(|rule| rule.may_have_alike_values() && !self.topology.is_empty())?;
            let (grades, most_work) = (&self.goal.grades(), estimating::ALIKE_WORK);
            let lowering =
                Lowering { topology: &self.topology, grades, detail: Detail::Counts, context: self.context, most_work };
            Some(lower_columns(rule, lowering).ok()?.0.most_alike_values(rule))
        };
        *self.alike_values.get_or_init(|| find().unwrap_or(0))
    }

    pub(super) fn has_alike_values(&self) -> bool {
        self.most_alike_values() > 0
    }

    /// Whether so many values are alike that a route which keeps them apart stands no chance.
    pub(super) fn has_many_alike_values(&self) -> bool {
        // The number of values is asked first, to spare most rules the compiling.
        let values = self.cell_rule().map_or(0, |rule| rule.values as usize);
        values >= policy::MANY_ALIKE_VALUES && self.most_alike_values() >= policy::MANY_ALIKE_VALUES
    }

    /// The grades that a graph's labels carry. A rule's only grade comes along unasked where it costs no states,
    /// so that one graph serves all questions.
    fn carried_grades(&self, kind: GraphKind, source: Source) -> Vec<usize> {
        let is_free = match source {
            Source::Rows(_) => true,
            _ if matches!(kind, GraphKind::Rows | GraphKind::Plugs | GraphKind::Cycle) => false,
            Source::Machine(_) => true,
            // A grade that counts the cells which are not 0 would set that value apart from those like it.
            Source::Cells(rule, _) if rule.may_have_alike_values() && self.context.merges_values() => false,
            Source::Cells(rule, None) => {
                matches!(rule.named_grades[..], [] | [Grade { term: GradeTerm::EachTile, .. }])
                    && rule.connectivity.components.iter().all(|component| component.name.is_none())
            }
            _ => false,
        };
        if is_free { vec![0] } else { self.goal.grades() }
    }

    fn key(&self, kind: GraphKind, source: Source) -> GraphKey {
        let periodicity = source
            .periodicity(&self.topology)
            .filter(|periodicity| periodicity.contains(self.length()) && kind != GraphKind::Cycle);
        let residue =
            |periodicity: Periodicity| self.topology.with_length((self.length() % periodicity.period as u64).into());
        GraphKey {
            topology: periodicity.map_or_else(|| self.topology.clone(), residue),
            is_periodic: periodicity.is_some(),
            kind,
            grades: self.carried_grades(kind, source),
            cap: self.cap().filter(|_| kind == GraphKind::Capped),
        }
    }

    pub(super) fn has_graph(&self, kind: GraphKind) -> bool {
        self.source(kind).is_some_and(|source| self.cache.get(&self.key(kind, source), &self.longest()).is_some())
    }

    /// The job's graph, from the cache if it is there. It gives up after `work`. The kind must have a source.
    pub(super) fn graph(&self, kind: GraphKind, work: u64) -> Result<Arc<BuiltGraph>> {
        let source = self.source(kind).expect("the strategy applies");
        self.cache.get_or_build(self.key(kind, source), &self.longest(), || {
            if kind == GraphKind::Rows && !matches!(source, Source::Rows(_)) {
                return self.compose(&self.graph(GraphKind::Cells, work)?.graph, work);
            }
            self.build(kind, &self.topology, work)
        })
    }

    /// As [`Self::graph`], but past the cache and for any board, such as a narrower one.
    pub(super) fn build(&self, kind: GraphKind, topology: &Topology, work: u64) -> Result<BuiltGraph> {
        let source = self.source(kind).expect("the strategy applies");
        if kind == GraphKind::Rows && !matches!(source, Source::Rows(_)) {
            return self.compose(&self.build(GraphKind::Cells, topology, work)?.graph, work);
        }
        let (grades, budget) = (self.carried_grades(kind, source), Budget { context: self.context, work });
        if let (GraphKind::Cycle, Source::Cells(rule, _)) = (kind, source) {
            let lowering = Lowering {
                topology,
                grades: &grades,
                detail: Detail::Picks { are_literal: true },
                context: self.context,
                most_work: work,
            };
            let (columns, schedule, unrolled) = lower_cycle(rule, lowering)?;
            let graph = Graph::unmerged(Lowered::new(columns, schedule), &grades, u64::MAX, budget)?;
            return Ok(BuiltGraph::of_cycle(Cycle::new(graph, self.context)?, unrolled));
        }
        let detail = match kind {
            GraphKind::Plugs => Detail::PartitionUpdates,
            GraphKind::Picks => Detail::Picks { are_literal: true },
            _ => Detail::Counts,
        };
        let lowered = source.lower(topology, &grades, detail, self.context, work)?;
        let repeats = u64::try_from(lowered.schedule.repeats(&self.longest())).unwrap_or(u64::MAX);
        let (GraphKind::Plugs, Source::Cells(rule, _)) = (kind, source) else {
            return Ok(BuiltGraph::new(Graph::build(lowered, &grades, repeats, budget)?, None));
        };
        let mut graph = Graph::unmerged(lowered, &grades, repeats, budget)?;
        // The middle row of an odd length is folded, so the row above it is glued too.
        let glued_rows = if topology.is_halved() { 1 + (topology.length() % 2) as usize } else { 0 };
        let partitions = PartitionTables::attach(&mut graph, Demands::of(rule), glued_rows, budget)?;
        Ok(BuiltGraph::new(graph, Some(partitions)))
    }

    fn compose(&self, cells: &Graph, work: u64) -> Result<BuiltGraph> {
        Ok(BuiltGraph::new(cells.with_whole_rows(&self.goal.grades(), Budget { context: self.context, work })?, None))
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("width", self.width()).field("length", self.length()).finish_non_exhaustive()
    }
}
