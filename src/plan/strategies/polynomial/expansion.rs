//! This module counts the small boards of a job, and puts its answer together from the logarithms of their tables.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::IBig;
use itertools::Itertools;

use super::boards::Clusters;
use crate::arith::{Logarithm, Number, PowerSeries};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::lower::{Locality, UsedGrades, padded};
use crate::model::offset::{Axes, X, Y, Z};
use crate::model::{Board, Entry, Rule};
use crate::plan::cache::{Cache, LogarithmKey};
use crate::plan::calibration::polynomial;
use crate::plan::estimate::Estimate;
use crate::plan::job::Job;
use crate::plan::method::Method;
use crate::plan::planner::Plan;
use crate::sweep::{Axis, Goal};
use crate::topology::{Direction, Topology};

const NOT_EMPTY: &str = "it needs a rule that allows the empty board, on which each grade of the question is 0";

/// The strategies that count the small boards.
pub(crate) type Sweeps = Arc<[Arc<dyn Method>]>;

/// A job as a power series in its grades.
pub(super) struct ClusterExpansion {
    locality: Arc<Locality>,
    pub(super) pieces: u64,
    /// The table that each small board is asked for. Its first grades are cut off at the `bounds`.
    table: Goal,
    bounds: Vec<i64>,
    sweeps: Sweeps,
}

impl ClusterExpansion {
    /// Declines unless the job is about a few pieces of a local rule.
    pub(super) fn of(job: &Job, sweeps: Sweeps) -> Result<Self> {
        let rule = job.local_rule().map_err(Error::declining)?;
        rule.mistake.clone().map_or(Ok(()), Err)?;
        let board = job.topology.board();
        let obstacle = match () {
            () if !rule.lines.is_empty() => Some("it needs a local rule, and lines bind cells that are far apart"),
            () if !board.is_uniform() => Some("it needs a board with no map, data or graph"),
            () if job.topology.is_divided() => {
                Some("it takes no symmetry, under which a count depends on the parity of a side")
            }
            () => None,
        };
        obstacle.map_or(Ok(()), |obstacle| Err(Error::declining(obstacle)))?;

        let bounded = job.goal.axes.iter().filter(|axis| axis.most < i64::MAX);
        let used = UsedGrades { all: job.goal.grades(), bounded: bounded.clone().map(|axis| axis.grade).collect() };
        let locality = job.cache().locality(&used, board, || Locality::prove(rule, board, &used))?;
        let rising = bounded.filter(|axis| locality.rising.contains(&axis.grade));
        let mut axes = rising.map(|axis| listed(axis.grade, axis.most.max(0))).collect_vec();
        let bounds = axes.iter().map(|axis| axis.most).collect_vec();
        let others = job.goal.axes.iter().map(|axis| axis.grade).chain(job.goal.optimum.map(|optimum| optimum.grade));
        axes.extend(
            others.filter(|grade| !locality.rising.contains(grade)).unique().map(|grade| listed(grade, i64::MAX)),
        );
        Ok(Self {
            pieces: locality.most_pieces(&bounds.iter().map(|bound| bound.unsigned_abs()).collect_vec()),
            locality,
            table: Goal { axes, weights: job.goal.weights.clone(), ..Goal::default() },
            bounds,
            sweeps,
        })
    }

    pub(super) fn sweeps(&self) -> &[Arc<dyn Method>] {
        &self.sweeps
    }

    pub(super) fn clusters<'a>(&'a self, board: &'a Board) -> Clusters<'a> {
        Clusters { locality: &self.locality, pieces: self.pieces, board }
    }

    /// Returns what the logarithm of a small board is kept by. Its seams along the `varied` axes have been cut.
    pub(super) fn key(&self, job: &Job, board: &Board, varied: Axes) -> LogarithmKey {
        let is_padded =
            |axis: usize| varied[axis] && job.topology.board().wrap.joins(axis) && !self.locality.allows_empty;
        LogarithmKey { table: self.table.clone(), board: board.clone(), padded: [X, Y, Z].map(is_padded) }
    }

    /// Plans a table of a small board. No checkpoint is kept of it.
    fn with_job<T>(&self, job: &Job, key: &LogarithmKey, use_job: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        // The proof is about the cell rule, and a plugin's rows could differ from that.
        let cells = job.local_rule().map_err(Error::declining)?;
        let is_padded = key.padded.contains(&true);
        let rule =
            Rule::from(if is_padded { padded(cells, key.padded, self.locality.background) } else { cells.clone() });
        let rule = if job.topology.board().wrap.is_twisted() { rule.fitted(&key.board)? } else { rule };
        let (context, cache) = (Context { journal: None, ..job.context.clone() }, Cache::default());
        let topology =
            Topology::new(&key.board, Direction::reading(&key.board), rule.cell_rule().map(|cells| &**cells));
        let outcome = use_job(&Job::new(&rule, topology, &key.table, None, &context, &cache));
        outcome.map_err(|error| match error.kind() {
            ErrorKind::TooLarge => {
                error.within(format_args!("clusters of {} pieces need the board {}", self.pieces, key.board))
            }
            _ => error,
        })
    }

    /// Returns what a small board should take, as far as that is found in so many seconds, and the time that was spent.
    pub(super) fn estimate(&self, job: &Job, key: &LogarithmKey, seconds: f64) -> Result<(Option<Estimate>, f64)> {
        self.with_job(job, key, |small| Plan::estimate_within(small, &self.sweeps_for(key), seconds))
    }

    /// With so many pieces on so wide a board, nearly all states are reached, so nothing is gained by discovering them.
    fn sweeps_for(&self, LogarithmKey { board, .. }: &LogarithmKey) -> Vec<Arc<dyn Method>> {
        let width = board.frontier_along(board.easiest_axis());
        let is_crowded = width > polynomial::CROWDED_WIDTH.into() && width < self.pieces.saturating_mul(2).into();
        self.sweeps.iter().filter(|sweep| !(is_crowded && sweep.discovers_states())).cloned().collect()
    }

    /// Returns `None` if the board does not allow the background alone, with all grades 0.
    fn logarithm(&self, job: &Job, key: &LogarithmKey, bounds: &[i64]) -> Result<Option<Logarithm>> {
        let entries = self.with_job(job, key, |small| Plan::new(small, &self.sweeps_for(key)).run())?.terms.concat();
        let term =
            |Entry { grades, count }: Entry<Number>| Some((grades, count.to_ratio().filter(|count| !count.is_zero())?));
        Logarithm::of(&entries.into_iter().filter_map(term).collect(), bounds, &|| job.context.check_stop())
    }

    /// Declines unless the empty board is allowed. The smallest board of all has every kind of place that the others have.
    pub(super) fn expect_empty_board(&self, job: &Job, clusters: &Clusters, varied: Axes) -> Result<()> {
        if self.locality.allows_empty || !varied.contains(&true) {
            return Ok(());
        }
        let smallest =
            [X, Y, Z].map(|axis| clusters.borders(axis).filter(|_| varied[axis]).map(|borders| borders.smallest));
        let mut key = self.key(job, &clusters.small_board(&smallest), varied);
        let weighted = std::mem::take(&mut key.table.weights).into_iter().map(|(grade, _)| listed(grade, i64::MAX));
        key.table.axes = key.table.axes.iter().copied().chain(weighted).unique_by(|axis| axis.grade).collect();
        key.table.axes[..self.bounds.len()].iter_mut().for_each(|axis| axis.most = 0);
        let quiet = Context { statistics: None, progress: None, ..job.context.clone() };
        let found = self.logarithm(&job.in_context(&quiet), &key, &vec![0; self.bounds.len()])?;
        found.map(drop).ok_or_else(|| Error::declining(NOT_EMPTY))
    }

    /// Answers the job's question from multiples of small boards. They are counted in the order given, unless they are known.
    pub(super) fn entries(&self, job: &Job, boards: &[(Board, IBig)], varied: Axes) -> Result<Vec<Entry<Number>>> {
        let mut sum = Logarithm::default();
        for (board, multiple) in boards {
            let key = self.key(job, board, varied);
            let count = || self.logarithm(job, &key, &self.bounds)?.ok_or_else(|| Error::too_large(NOT_EMPTY));
            sum.add_multiple(&*job.cache().logarithm(&key, count)?, multiple);
        }
        self.read_off(job, sum.exp(self.table.axes.len(), &self.bounds, &|| job.context.check_stop())?)
    }

    /// Picks the terms that the question asks for. It has listed each grade that may take several values.
    fn read_off(&self, job: &Job, series: PowerSeries) -> Result<Vec<Entry<Number>>> {
        let Goal { axes, optimum, is_decimal, .. } = &job.goal;
        let mut entries = BTreeMap::<Vec<i64>, (Option<i64>, Number)>::new();
        for (exponents, count) in series {
            let value =
                |grade| self.table.axes.iter().position(|axis| axis.grade == grade).map_or(0, |at| exponents[at]);
            if axes.iter().all(|axis| (axis.least..=axis.most).contains(&value(axis.grade))) {
                let grades = axes.iter().filter(|axis| axis.is_listed).map(|axis| value(axis.grade)).collect();
                let best = optimum.map(|optimum| value(optimum.grade));
                let score = |best: Option<i64>| {
                    best.zip(*optimum).map(|(best, optimum)| i128::from(best) * i128::from(optimum.sign))
                };
                if entries.get(&grades).is_none_or(|(rival, _)| score(*rival) < score(best)) {
                    entries.insert(grades, (best, count.into()));
                }
            }
        }
        let entry = |(mut grades, (best, count)): (Vec<i64>, (Option<i64>, Number))| {
            grades.extend(best);
            Ok(Entry { grades, count: if *is_decimal { count.into_decimal() } else { count.reduced(job.modulus)? } })
        };
        entries.into_iter().map(entry).collect()
    }
}

fn listed(grade: usize, most: i64) -> Axis {
    Axis { grade, least: i64::MIN, most, is_listed: true }
}
