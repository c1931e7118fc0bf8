//! The graph behind samples, listings and marginals: unmerged, with edges that say what they pick.

use super::{Cache, Findings, Job, candidate::check, job::Grain, shape::Shape, sparse::CELLS};
use crate::{
    error::{Error, ErrorKind, Result},
    graph::{Budget, Graph},
    limits::Limits,
    look::Trail,
    lower::{Detail, Legend, MOST_CELLS, View},
    model::Form,
};

/// A sweep of fewer edges than this is not worth a look along the other side.
const QUICK_EDGES: f64 = 1e6;

/// The sides are compared under this limit, not the user's. Narrower boards are built for that, far smaller than the job's own.
const PROBING_BYTES: u64 = 1 << 30;

impl Job<'_> {
    fn grain_and_shape(&self) -> Result<(Grain, Shape)> {
        let grain = if self.finest_grain() == Grain::Cells { CELLS.grain(self)? } else { Grain::Rows };
        Ok((grain, self.shape(grain)?))
    }

    /// The caller will hold `copies` numbers as large as the total, and is refused now if those are sure not to fit.
    /// If it `may_turn`, the side is chosen by the sizes of graphs alone, since a seed's samples depend on it.
    pub(crate) fn trail(&self, may_turn: bool, copies: f64) -> Result<(Trail, bool)> {
        let View { board, .. } = self.view;
        if (&board.width * &board.length) > (MOST_CELLS as u64).into() {
            return Err(Error::too_large(format!(
                "a board that is shown cell by cell may have at most {MOST_CELLS} cells: try a smaller one, or `count`"
            )));
        }
        let mut views = vec![self.view];
        // A machine's values may mean directions.
        if may_turn && self.rule.can_turn(board) && !matches!(self.rule.form, Form::Machine(_)) && !self.view.is_empty()
        {
            views.push(View { turned: true, board });
            // A ring's states hold two frontiers.
            views.sort_by_key(|view| &view.width().0 << usize::from(view.wraps().1));
        }
        let probing = Limits { memory: Some(PROBING_BYTES), ..self.limits.clone() };
        let (cache, mut best) = (Cache::default(), Err(Error::too_large("")));
        for (place, view) in views.into_iter().enumerate() {
            let rival = best.as_ref().map_or(f64::INFINITY, |(_, _, shape): &(Job, Grain, Shape)| shape.edges_swept);
            if rival < QUICK_EDGES {
                break;
            }
            let job = Job {
                view,
                limits: &probing,
                cache: &cache,
                findings: Findings::default(),
                rival_seconds: rival * 1e-9,
                fixes_side: true,
                ..self.clone()
            };
            match job.grain_and_shape() {
                Ok((grain, shape))
                    if 4.0 * shape.edges_swept < rival && (shape.states > 1.0 || shape.is_exact() || best.is_err()) =>
                {
                    best = Ok((job, grain, shape));
                }
                Err(error) if error.kind() != ErrorKind::TooLarge => return Err(error),
                Err(error) if place == 0 => best = Err(error),
                _ => {}
            }
        }
        let (job, grain, shape) = best?;
        let job = Job { limits: self.limits, ..job };
        if job.goal.grades().is_empty() {
            job.limits.require(copies * shape.bits / 3.0, "the table of marginals")?;
        }
        let estimate = shape.estimate(shape.edges_swept * (1e-8 + shape.bits.min(1e4) * 1e-10), 0.0);
        check("the graph of the configurations", &estimate, &Job { modulus: Some(1), ..job.clone() })?;

        let (source, grades) = (job.source(grain).expect("the grain has a source"), job.goal.grades());
        let lowered = source.lower(job.view, &grades, Detail::Picks, job.limits, u64::MAX)?;
        let repeats = u64::try_from(lowered.itinerary.repeats(job.view.length())).unwrap_or(u64::MAX);
        let graph = Graph::unmerged(lowered, &grades, repeats, Budget::full(job.limits))?;
        Ok((Trail::new(graph, Legend::new(source, job.view, job.limits)?, job.request())?, job.view.turned))
    }
}
