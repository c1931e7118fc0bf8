//! This module is the engine's typed front. A [`Counter`] turns each question about one rule into jobs for the planner,
//! and their results into answers.
//!
//! [`counting`] has the counter and its questions about one board. Each other kind of question adds its methods in a
//! file of its own. A [`Query`] says what is asked, and [`Settings`] what may be used.

mod approximation;
mod bench;
mod counting;
mod describe;
mod factored;
mod formula;
mod growth;
mod periods;
mod polynomial;
mod query;
mod rank;
mod resume;
mod sample;
mod sequence;
mod settings;
mod shard;
mod symmetry;
mod terms;
mod weighted;

pub use self::approximation::Approximation;
pub use self::bench::{Bench, Timing};
pub use self::counting::Counter;
pub(crate) use self::describe::Description;
pub use self::formula::{Coefficient, Formula};
pub use self::growth::{Growth, Spectrum};
pub use self::polynomial::{Monomial, Polynomial};
pub use self::query::{Answer, Query, Question, Side, SymmetryClass, SymmetryGroup};
pub use self::settings::Settings;
pub use self::shard::Shard;
pub(crate) use self::terms::{Term, answer_terms, indices_by_strip};
