//! The strategy `polynomial` counts a few pieces on a board of any size, from the tables of small boards.
//!
//! [`boards`] says which those are, and [`expansion`] counts them and puts the answer together.

mod boards;
mod expansion;

use std::cmp::Reverse;

use dashu_int::IBig;
use itertools::Itertools;

use self::expansion::{ClusterExpansion, Sweeps};
use crate::arith::{Count, Number, too_many_digits};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::offset::{Axes, X, Y, Z};
use crate::model::{Board, Entry};
use crate::plan::calibration::{long, polynomial};
use crate::plan::estimate::Estimate;
use crate::plan::estimator::Estimator;
use crate::plan::job::Job;
use crate::plan::method::{Method, Proposal, Terms};
use crate::plan::planner::Plan;
use crate::platform::MOST_BITS;

const NO_GAIN: &str = "its small boards would be no narrower than this one";

/// The most products of differences, which grow as the square of the pieces. Unless the strategy is insisted on, it takes fewer.
const MOST_PRODUCTS: u64 = 1 << 20;
const MOST_UNASKED_PRODUCTS: u64 = 1 << 15;

pub(super) struct PolynomialStrategy(pub(super) Sweeps);

impl Method for PolynomialStrategy {
    fn name(&self) -> &str {
        "polynomial"
    }

    fn goes_first(&self, job: &Job) -> bool {
        let width = frontier(job.topology.board()).to_u64().unwrap_or(u64::MAX);
        job.goal.axes.iter().any(|axis| axis.most < i64::MAX && axis.most.max(0) as u64 / 2 < width)
    }

    fn has_direction(&self) -> bool {
        false
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        if job.goal.axes.iter().all(|axis| axis.most == i64::MAX) {
            return Err(Error::declining("it needs a grade to cut off: give -k or --up-to"));
        }
        let longest = job.topology.with_length(job.longest());
        let (board, is_forced) = (longest.board(), estimator.is_forced);
        if !is_forced && frontier(board) < polynomial::FROM_WIDTH.into() {
            return Err(Error::declining("a board this narrow is swept sooner"));
        }
        let expansion = ClusterExpansion::of(job, self.0.clone())?;
        let clusters = expansion.clusters(board);
        let varied = clusters.varied_axes();
        if !is_forced && !varied.contains(&true) {
            let is_uneven = [X, Y].into_iter().any(|axis| clusters.borders(axis).is_none());
            return Err(Error::declining(if is_uneven { UNEVEN } else { NO_GAIN }));
        }
        let boards =
            match small_boards(&expansion, board, if is_forced { MOST_PRODUCTS } else { MOST_UNASKED_PRODUCTS }) {
                Err(error) if !is_forced => return Err(Error::declining(error.to_string())),
                boards => boards?,
            };
        let is_new = |small: &&Board| !job.cache().has_logarithm(&expansion.key(job, small, varied));
        let new = boards.iter().map(|(small, _)| small).filter(is_new).collect_vec();
        if !is_forced && new.first().is_some_and(|widest| frontier(widest) >= frontier(board)) {
            return Err(Error::declining(NO_GAIN));
        }
        expansion.expect_empty_board(job, &clusters, varied)?;
        let bits =
            expansion.pieces.min(board.places().to_u64().unwrap_or(u64::MAX)) as f64 * board.places().bits() as f64;
        if bits > MOST_BITS as f64 {
            return Err(too_many_digits(bits));
        }

        let mut estimate = estimate_of_boards(&expansion, job, estimator, &new, varied)?;
        let coefficients = (boards.len() + 1) as f64 * (expansion.pieces as f64 + 1.0).min(bits.max(1.0));
        estimate.seconds += job.terms as f64 * coefficients * polynomial::COEFFICIENT_SECONDS;
        if job.context.journal.is_some() && estimate.seconds > polynomial::UNSAVED_SECONDS {
            estimate.seconds *= long::UNSAVED_FACTOR;
        }
        estimate.outruns_trials = new.first().is_none_or(|widest| Count(frontier(widest).0 * 2u8) <= frontier(board));
        Ok(Proposal::new(estimate, move |job| (0..job.terms).map(|term| one_term(&expansion, job, term)).collect()))
    }
}

const UNEVEN: &str = "it needs a rule that is the same everywhere but at the borders: one that only compares distances from borders with \
     small numbers, as in `x == 0 or y < length - 2`, does not read it round a ring, and on a twisted board is plainly the same upside down";

fn one_term(expansion: &ClusterExpansion, job: &Job, term: usize) -> Result<Vec<Entry<Number>>> {
    let job = job.on(job.topology.with_length(job.length_of(term)));
    let board = job.topology.board();
    let varied = expansion.clusters(board).varied_axes();
    match &small_boards(expansion, board, MOST_PRODUCTS)?[..] {
        // Such a board need not allow the empty configuration.
        [(only, _)] if only == board => {
            let unsaved = Context { journal: None, ..job.context.clone() };
            Ok(Plan::new(&job.in_context(&unsaved), expansion.sweeps()).run()?.terms.concat())
        }
        boards => expansion.entries(&job, boards, varied),
    }
}

/// Returns the small boards with their multiples. The widest is first, so that one which does not fit is met at once.
fn small_boards(expansion: &ClusterExpansion, board: &Board, most_products: u64) -> Result<Vec<(Board, IBig)>> {
    let clusters = expansion.clusters(board);
    let mut boards = clusters.small_boards(clusters.varied_axes(), most_products).ok_or_else(|| {
        Error::too_large(format!(
            "clusters of {} pieces take too many boards to count: try a smaller grade",
            expansion.pieces
        ))
    })?;
    boards.sort_by_cached_key(|(small, _)| Reverse((frontier(small), small.places())));
    Ok(boards)
}

/// Returns the cells on the narrowest frontier of a board. A ring has two.
fn frontier(board: &Board) -> Count {
    board.frontier_along(board.easiest_axis())
}

/// Estimates the first of some boards, and takes each cell less on the frontier to halve the time for a cell.
fn estimate_of_boards(
    expansion: &ClusterExpansion,
    job: &Job,
    estimator: &mut Estimator,
    boards: &[&Board],
    varied: Axes,
) -> Result<Estimate> {
    let Some(widest) = boards.first() else { return Ok(Estimate::new(0.0, 0.0, 0.0, 0.0)) };
    let allowance = (estimator.rival_seconds * polynomial::ESTIMATE_SHARE).min(polynomial::MOST_ESTIMATE_SECONDS);
    let (found, spent) =
        expansion.estimate(job, &expansion.key(job, widest, varied), allowance.min(estimator.seconds_left()))?;
    estimator.spent_seconds += spent;
    let found = match found {
        Some(found) if found.known => found,
        _ if allowance < polynomial::MOST_ESTIMATE_SECONDS && !estimator.is_forced => return Err(Error::giving_up()),
        found => Estimate { known: false, ..found.unwrap_or(Estimate::new(0.0, 0.0, spent, 0.0)) },
    };
    let size = |count: Count| count.0.to_f64().value().min(1e100);
    let share = |board: &&Board| {
        (size(frontier(board)) - size(frontier(widest))).exp2() * size(board.places()) / size(widest.places()).max(1.0)
    };
    let sweeping = found.seconds * boards.iter().map(share).sum::<f64>();
    let seconds = polynomial::SETUP_FACTOR * sweeping + boards.len() as f64 * polynomial::BOARD_SECONDS;
    Ok(Estimate {
        exact: found.exact,
        known: found.known,
        ..Estimate::new(found.states, found.edges, seconds, found.bytes)
    })
}

/// What is proved of a job's count as some of its sides grow.
pub(crate) struct PolynomialBounds {
    /// The count has at most this degree in each side.
    pub(crate) degree: u64,
    /// It is a polynomial once each of those sides is at least this.
    pub(crate) thresholds: [u64; 3],
}

impl PolynomialBounds {
    /// Declines if the count is not proved to be a polynomial.
    pub(crate) fn of(job: &Job, growing: Axes) -> Result<Self> {
        let expansion = ClusterExpansion::of(job, Sweeps::default())?;
        let (clusters, mut thresholds) = (expansion.clusters(job.topology.board()), [0; 3]);
        if clusters.board.wrap.is_twisted() && !growing[X] {
            return Err(Error::declining("on a twisted board the width must grow too"));
        }
        if (0..3).any(|axis| !growing[axis] && clusters.is_tiny_ring(axis)) {
            return Err(Error::declining("round so short a ring, `joined` reads one cell twice"));
        }
        for axis in [X, Y, Z].into_iter().filter(|&axis| growing[axis]) {
            let borders = clusters.borders(axis).ok_or_else(|| Error::declining(UNEVEN))?;
            thresholds[axis] = clusters.threshold(axis, borders).max(borders.smallest);
        }
        Ok(Self { degree: expansion.pieces, thresholds })
    }
}
