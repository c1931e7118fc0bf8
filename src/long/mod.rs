//! Methods for boards that are too long to sweep. Each takes an operator whose schedule has a body, and proves whatever it skips.

mod annihilator;
mod outputs;
mod plateau;
mod power;
mod precise;
mod raise;
mod recurrence;
mod recurrent;
mod series;
mod settle;

pub(crate) use self::annihilator::order_within;
pub(crate) use self::power::by_power;
pub(crate) use self::precise::by_precise_power;
pub(crate) use self::recurrence::{WeightedRecurrent, by_recurrence, weighted_recurrence};
pub(crate) use self::recurrent::{Recurrent, far_residues};
pub(crate) use self::series::by_series;
