//! The strategy `dense`: the textbook transfer matrix, with an entry for every pair of merged states.

use super::conditions::template_if_suited;
use crate::error::Result;
use crate::operator::dense::DenseOperator;
use crate::plan::cache::GraphKind;
use crate::plan::calibration::dense;
use crate::plan::estimate::Estimate;
use crate::plan::estimator::Estimator;
use crate::plan::job::Job;
use crate::plan::load::Load;
use crate::plan::method::{Method, Proposal, Terms};
use crate::sweep::sweep;

pub(super) struct Dense;

impl Method for Dense {
    fn name(&self) -> &str {
        "dense"
    }

    fn yields_to(&self, job: &Job) -> Option<&'static str> {
        template_if_suited(job)
    }

    fn assess(&self, job: &Job, estimator: &mut Estimator) -> Result<Proposal<Terms>> {
        let size = estimator.size(GraphKind::Rows)?;
        let entries = size.states * size.states;
        let estimate = Load::of(job, &size).in_limbs(job, |Load { lanes, passes, word_bytes, .. }| {
            let pass = size.rows_swept * (entries * dense::ENTRY_SECONDS + dense::ROW_SECONDS)
                + size.edges_swept * (dense::EDGE_SECONDS + lanes * word_bytes * dense::BYTE_SECONDS);
            let bytes = size.build_bytes + 4.0 * entries + 2.0 * size.states * lanes * word_bytes;
            Estimate { edges: entries, ..size.estimate(entries * dense::FILL_SECONDS + pass * passes, bytes) }
        });
        Ok(Proposal::new(estimate, |job| {
            let built = job.graph(GraphKind::Rows, u64::MAX)?;
            let operator = DenseOperator::new(&built.graph, job.context)?;
            job.context.built(built.states(), operator.entries());
            sweep(&operator, job.task())
        }))
    }
}
