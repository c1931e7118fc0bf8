//! The size of a graph: measured, or extrapolated from narrower boards.

use dashu_int::ops::EstimatedLog2;

use super::{cache::GraphKind, calibration::build, estimate::Estimate, job::Job};
use crate::graph::{Graph, Row};
use crate::lower::Label;
use crate::operator::partitions::PartitionTables;
use crate::operator::ranked::ReachableStates;

/// The values that one grade can take over the whole board: `base` plus up to `span` times `unit`.
#[derive(Debug, Clone, Copy)]
pub(super) struct GradeRange {
    pub(super) grade: usize,
    pub(super) base: f64,
    pub(super) unit: f64,
    pub(super) span: f64,
    /// Whether a period of the body can lower the grade.
    pub(super) can_fall: bool,
}

impl GradeRange {
    /// No less than the greatest value, though base and span may all but cancel.
    pub(super) fn most(self) -> f64 {
        self.base + self.span * self.unit + 1e-12 * (self.base.abs() + self.span * self.unit)
    }
}

/// Where the figures of a size come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Basis {
    /// The graph has been built, and they are its own.
    Built,
    /// They carry on the trend of narrower boards. That is firm if the rate of growth had settled, or had little way to go.
    Trend { is_firm: bool },
    /// A build was given up when it had passed them.
    #[default]
    Floor,
}

/// What the cost of a job depends on in its graph.
#[derive(Debug, Clone, Default)]
pub(super) struct GraphSize {
    pub(super) kind: GraphKind,
    pub(super) basis: Basis,
    /// The most states between two rows, and the edges that are stored.
    pub(super) states: f64,
    pub(super) edges: f64,
    /// The edges and the rows that one pass takes, for all terms.
    pub(super) edges_swept: f64,
    pub(super) rows_swept: f64,
    /// The swept edges, each counted once for every partition that its source stands for.
    pub(super) moves_swept: f64,
    /// How often a pass takes the body, and the edges of the body.
    pub(super) periods: f64,
    pub(super) period_edges: f64,
    pub(super) build_work: f64,
    pub(super) build_bytes: f64,
    /// The parts of those two that go on compiling the rule. They follow no trend of narrower boards.
    compiling_work: f64,
    compiling_bytes: f64,
    /// Whether its states hold partitions, which slows the building.
    has_partitions: bool,
    /// Whether its states are merged by renaming values.
    merges_values: bool,
    /// About the binary digits of the total.
    pub(super) bits: f64,
    pub(super) ranges: Vec<GradeRange>,
}

/// The size of the graph of a narrower board.
pub(super) struct NarrowSize {
    pub(super) width: f64,
    pub(super) size: GraphSize,
}

impl GraphSize {
    pub(super) fn measure(graph: &Graph, partitions: Option<&PartitionTables>, kind: GraphKind, job: &Job) -> Self {
        let (schedule, grading) = (&graph.schedule, &graph.grading);
        let repeats = schedule.repeats(&job.longest()).to_f64().value().min(1e300);
        // Each term of a sequence takes the tail again.
        let swept = |of: &dyn Fn(&Row) -> f64| {
            let tail: f64 = schedule.tail.iter().map(|run| of(&graph.rows[run.row]) * run.times as f64).sum();
            schedule.total(repeats, |row| of(&graph.rows[row])) + (job.terms - 1) as f64 * tail
        };
        let range = |(index, &grade): (usize, &usize)| GradeRange {
            grade,
            base: schedule.total(repeats, |row| grading.rows[row].base[index] as f64),
            unit: grading.units[index] as f64,
            span: schedule.total(repeats, |row| grading.rows[row].span[index] as f64),
            can_fall: schedule.sums(|run| grading.rows[run.row].base[index] as f64).1 < 0.0,
        };
        let bits = bits_of_rows(graph);
        Self {
            kind,
            basis: Basis::Built,
            states: partitions.map_or(graph.states(), PartitionTables::states) as f64,
            edges: graph.edges() as f64,
            edges_swept: swept(&|row| row.edges() as f64),
            rows_swept: swept(&|_| 1.0),
            moves_swept: swept(&|row| partitions.map_or(row.edges() as f64, |partitions| partitions.moves(row))),
            periods: repeats,
            period_edges: schedule.sums(|run| graph.rows[run.row].edges() as f64).1,
            build_work: graph.effort.work as f64,
            build_bytes: graph.effort.bytes,
            compiling_work: graph.effort.compiling_work as f64,
            compiling_bytes: graph.effort.compiling_bytes,
            has_partitions: job.has_plugs() && partitions.is_none(),
            merges_values: graph.effort.merges_values,
            bits: schedule.total(repeats, |row| bits[row]),
            ranges: grading.grades.iter().enumerate().map(range).collect(),
        }
    }

    /// What is known of a graph whose build was given up after `work`, when narrower boards say nothing.
    pub(super) fn floor(work: u64, kind: GraphKind, job: &Job) -> Self {
        let (work, rows) = (work as f64, job.longest().0.to_f64().value().clamp(1.0, 1e300));
        Self {
            kind,
            states: 1.0,
            edges: work,
            edges_swept: work.max(rows),
            rows_swept: rows,
            moves_swept: work.max(rows),
            periods: rows,
            period_edges: work,
            build_work: work,
            has_partitions: job.has_plugs() && kind != GraphKind::Plugs,
            ..Self::default()
        }
    }

    /// The same, known only to take at least this much work.
    pub(super) fn at_least(self, work: u64) -> Self {
        Self { basis: Basis::Floor, build_work: self.build_work.max(work as f64), ..self }
    }

    /// The same grades and digits, on a graph whose states have been counted.
    pub(super) fn with_states(self, reachable: &ReachableStates, job: &Job) -> Self {
        let periods = reachable.periods(&job.longest());
        let (swept, distinct) = reachable.steps(periods);
        Self {
            basis: Basis::Trend { is_firm: true },
            states: reachable.states() as f64,
            edges: build::EDGES_PER_STATE * distinct,
            edges_swept: build::EDGES_PER_STATE * swept,
            periods,
            period_edges: build::EDGES_PER_STATE * (reachable.steps(1.0).0 - reachable.steps(0.0).0),
            build_work: build::EDGES_PER_STATE * distinct,
            build_bytes: build::STATE_BYTES * distinct,
            ..self
        }
    }

    /// Carries the trend of some narrower boards on to `width`. There must be one at least.
    pub(super) fn extrapolate(narrow: &[NarrowSize], width: f64) -> Self {
        let (NarrowSize { width: last_width, size: last }, before) = narrow.split_last().expect("there is a board");
        let wider = width / last_width;
        // Edges also grow with the number of steps in a row, which is kept out of their trend.
        let edges =
            |of: fn(&Self) -> f64| (of(last) * wider * trend(narrow, width, |at| of(&at.size) / at.width)).min(1e300);
        let (edges_swept, exploring) =
            (edges(|size| size.edges_swept), edges(|size| size.build_work - size.compiling_work));
        let is_firm = before.len() > 1 && (Self::extrapolate(before, width).edges_swept / edges_swept).ln().abs() < 1.0;
        let unit_bytes = (last.build_bytes - last.compiling_bytes) / (last.build_work - last.compiling_work).max(1.0);
        let widened = |range: &GradeRange| GradeRange { base: range.base * wider, span: range.span * wider, ..*range };
        Self {
            basis: Basis::Trend { is_firm },
            states: (last.states * trend(narrow, width, |at| at.size.states)).min(1e300),
            edges: edges(|size| size.edges),
            edges_swept,
            moves_swept: edges(|size| size.moves_swept),
            period_edges: edges(|size| size.period_edges),
            build_work: exploring + last.compiling_work,
            build_bytes: exploring * unit_bytes.min(build::MOST_UNIT_BYTES) + last.compiling_bytes,
            bits: last.bits * wider,
            ranges: last.ranges.iter().map(widened).collect(),
            ..*last
        }
    }

    /// The same graph, for a pass that takes the body so many times.
    pub(super) fn swept_for(&self, periods: f64) -> Self {
        let rows_swept = self.rows_swept / self.periods.max(1.0) * periods;
        Self { edges_swept: self.edges + self.period_edges * periods, rows_swept, periods, ..self.clone() }
    }

    pub(super) fn is_exact(&self) -> bool {
        self.basis == Basis::Built
    }

    pub(super) fn build_seconds(&self) -> f64 {
        let quick = (self.build_work - self.compiling_work).clamp(0.0, build::CACHED_WORK);
        let seconds = quick * build::UNIT_SECONDS + (self.build_work - quick) * build::SLOW_UNIT_SECONDS;
        seconds * if self.has_partitions { build::PARTITIONS_FACTOR } else { 1.0 }
    }

    /// The estimate of a route that builds this graph, and then takes so long and so much memory.
    pub(super) fn estimate(&self, seconds: f64, bytes: f64) -> Estimate {
        Estimate {
            exact: self.is_exact(),
            known: matches!(self.basis, Basis::Built | Basis::Trend { is_firm: true }),
            is_floor: self.basis == Basis::Floor,
            seconds_done: if self.is_exact() { self.build_seconds() } else { 0.0 },
            graph: Some(self.kind),
            ..Estimate::new(self.states, self.edges, self.build_seconds() + seconds, self.build_bytes.max(bytes))
        }
    }
}

/// The binary digits that each row adds to the total. A step multiplies it by about the mean number of ways out of a node.
fn bits_of_rows(graph: &Graph) -> Vec<f64> {
    let weight = |label: &Label| f64::from(label.weight.log2_est()).min(900.0).exp2();
    let weights: Vec<f64> = graph.labels.values().iter().map(weight).collect();
    let bits = |row: &Row| {
        let ways =
            row.layers.iter().map(|layer| layer.edges.iter().map(|edge| weights[edge.label as usize]).sum::<f64>());
        ways.zip(graph.sources(row)).map(|(ways, nodes)| (ways / nodes.max(1) as f64).log2().max(0.0)).sum()
    };
    graph.rows.iter().map(bits).collect()
}

/// The factor by which a figure grows from the last of some narrower boards to `width`.
///
/// Growth is taken to be exponential in the width, unless boards of 12 columns or more show it to follow a power.
/// Where values are merged, a wider row has room for more of them, so the rate itself goes on rising as that of the Bell numbers does.
fn trend(narrow: &[NarrowSize], width: f64, figure: impl Fn(&NarrowSize) -> f64) -> f64 {
    let rise = |a: &NarrowSize, b: &NarrowSize| (figure(b).max(1.0).ln() - figure(a).max(1.0).ln()).max(0.0);
    let power = |a: &NarrowSize, b: &NarrowSize| rise(a, b) / (b.width / a.width).ln();
    let logarithm = match narrow {
        [.., a, b, c] if power(b, c) <= power(a, b) * 1.05 && c.width >= 12.0 => power(b, c) * (width / c.width).ln(),
        [.., a, b, c] if c.size.merges_values => {
            let rate = |a: &NarrowSize, b: &NarrowSize| (rise(a, b) / (b.width - a.width)).exp();
            let slope = (rate(b, c) - rate(a, b)).max(0.0) / (c.width - a.width) * 2.0;
            let middle = (width - b.width) / 2.0;
            (rate(b, c) + slope * middle).ln() * (width - c.width)
        }
        [.., b, c] => rise(b, c) / (c.width - b.width) * (width - c.width),
        _ => 0.0,
    };
    logarithm.exp()
}
