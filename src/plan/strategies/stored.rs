//! The strategies `cells` and `rows`: sweeps over a stored, contracted graph.

use super::conditions::{has_few_rows, template_if_suited};
use crate::arith::LANES;
use crate::error::{Error, Result};
use crate::plan::cache::GraphKind;
use crate::plan::calibration::stored;
use crate::plan::estimate::{Estimate, on_threads};
use crate::plan::estimator::Estimator;
use crate::plan::job::Job;
use crate::plan::load::Load;
use crate::plan::method::{Method, Proposal, Terms};
use crate::plan::size::GraphSize;
use crate::sweep::{MOST_LANES, MOST_SCATTERED, sweep, sweep_scattered};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stored {
    Cells,
    Rows,
}

impl Method for Stored {
    fn name(&self) -> &str {
        if *self == Self::Cells { "cells" } else { "rows" }
    }

    fn goes_first(&self, job: &Job) -> bool {
        *self == Self::Rows && has_few_rows(job)
    }

    fn yields_to(&self, job: &Job) -> Option<&'static str> {
        template_if_suited(job)
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        let size = match self {
            Self::Cells if job.finest_kind() != GraphKind::Cells => {
                return Err(Error::declining(
                    "the rule is known only in whole rows: state it as a `MaskRule`, or give `RowRule::cell_rule`",
                ));
            }
            Self::Cells => estimator.finest_size()?,
            Self::Rows => estimator.size(GraphKind::Rows)?,
        };
        let (kind, load) = (size.kind, Load::of(job, &size));
        let by_lanes = load.in_limbs(job, |load| stored_estimate(job, &size, load));
        if !is_scattered(job, &size, load) {
            return Ok(Proposal::new(by_lanes, move |job| {
                sweep(job.graph(kind, u64::MAX)?.operator(job.context)?, job.task())
            }));
        }
        // How many values occur is not known. Lanes are the worst case, if they fit, and lists give way to them in time.
        let lanes_fit = load.lanes <= MOST_LANES as f64 && job.fits(by_lanes.bytes);
        let estimate =
            if lanes_fit { by_lanes } else { size.estimate(size.edges_swept * stored::LISTED_EDGE_SECONDS, 0.0) };
        let most_values =
            if lanes_fit { (load.lanes * size.states / stored::LISTED_LANES) as usize } else { usize::MAX };
        Ok(Proposal::new(Estimate { known: false, ..estimate }, move |job| {
            let built = job.graph(kind, u64::MAX)?;
            match sweep_scattered(built.ready(job.context), job.task(), most_values.min(MOST_SCATTERED)) {
                Err(error) if error.is_limit_of_route() && lanes_fit => sweep(built.operator(job.context)?, job.task()),
                entries => Ok(vec![entries?]),
            }
        }))
    }
}

/// What it takes to contract a graph of this size, and to sweep it under this load.
pub(super) fn stored_estimate(job: &Job, size: &GraphSize, mut load: Load) -> Estimate {
    // With no grades, the moduli of an exact count are the lanes.
    let is_batched = load.lanes == 1.0 && load.passes > 2.0 && job.goal.optimum.is_none();
    if is_batched {
        (load.lanes, load.passes) = (LANES as f64, stored::BOUND_PASSES + (load.passes / LANES as f64).ceil());
    }
    let (edge_share, slots) = if size.kind == GraphKind::Rows {
        (1.0, stored::ROWS_SLOTS)
    } else {
        (stored::CELLS_EDGE_SHARE, stored::CELLS_SLOTS)
    };
    let arena = size.states * slots * load.state_bytes();
    let level =
        stored::BYTE_SECONDS.iter().position(|&(_, bytes)| arena < bytes).unwrap_or(stored::BYTE_SECONDS.len() - 1);
    let edge = stored::EDGE_SECONDS + load.active * load.state_bytes() * stored::BYTE_SECONDS[level].0;
    let pass = size.edges_swept * edge_share * edge + size.rows_swept * stored::ROW_SECONDS;
    let pass = pass * if is_batched && level == 0 { stored::SMALL_BATCH_FACTOR } else { 1.0 };
    // With no lanes, the grade that is asked for is out of reach, and there is no sweep.
    let sweeping = if load.lanes == 0.0 { 0.0 } else { on_threads(job, pass * load.passes) };
    size.estimate(size.edges * stored::CONTRACTION_SECONDS + sweeping, size.edges * stored::EDGE_BYTES + arena)
}

/// Whether the grades span far more values than the board has steps, so that most lanes would stay empty.
fn is_scattered(job: &Job, size: &GraphSize, Load { lanes, .. }: Load) -> bool {
    let steps = size.rows_swept * job.width().0.to_f64().value();
    let are_many = lanes > stored::LISTED_FROM_LANES || !job.fits(lanes * size.states * stored::LANE_BYTES);
    let are_sparse = lanes > stored::SCATTER_FACTOR * steps.powi(job.goal.axes.len() as i32).min(1e9);
    job.terms == 1 && job.rule.has_board() && are_many && are_sparse
}
