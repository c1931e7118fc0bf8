//! The built-in strategies. Each says when it applies, estimates its cost, and hands an operator to a sweep.

mod conditions;
mod dense;
mod frontier;
mod long;
mod polynomial;
mod ranked;
mod stored;
mod template;
mod trace;

use std::sync::Arc;

use super::method::Method;

pub(crate) use self::long::{NO_PERIOD, recurrence_of};
pub(crate) use self::polynomial::PolynomialBounds;
pub(super) use self::ranked::{RankedPasses, obstacle_to_ranks};
pub(crate) use self::trace::part_of_trace;

/// The planner asks them in this order, and stops asking once it has a route that is done in no time.
pub(crate) fn built_in() -> Vec<Arc<dyn Method>> {
    let sweeps: Vec<Arc<dyn Method>> = vec![
        Arc::new(stored::Stored::Cells),
        Arc::new(template::TemplateStrategy),
        Arc::new(ranked::Ranked),
        Arc::new(trace::TraceStrategy),
        Arc::new(long::Long::Series),
        Arc::new(long::Long::Recurrence),
        Arc::new(stored::Stored::Rows),
        Arc::new(long::Long::Power),
        Arc::new(dense::Dense),
        Arc::new(frontier::Frontier),
    ];
    let polynomial: Arc<dyn Method> = Arc::new(polynomial::PolynomialStrategy(sweeps.clone().into()));
    sweeps.into_iter().chain([polynomial]).collect()
}
