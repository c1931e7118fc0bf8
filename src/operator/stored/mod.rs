//! The operators that store every edge of the graph.

mod assemble;
mod contracted;
mod shuffled;
mod traced;

pub(crate) use self::{
    assemble::{ProgramEncoder, stages_of},
    contracted::StoredOperator,
    shuffled::ShuffledOperator,
    traced::TracedOperator,
};
