//! This operator sweeps the reachable states of a board and stores no edges, so its memory is that of the widest layer.
//!
//! A layer is a list of records, each a packed state with its count ([`record`]), which are dealt into buckets by their
//! hashes ([`layer`]). A thread takes one bucket, adds up the records of equal states in a table that fits its cache,
//! and writes their successors to the buckets of the next layer ([`worker`]). So main memory is read and written only
//! in sequence. This is radix partitioning (Manegold, Boncz and Kersten, "Optimizing main-memory join on modern
//! hardware", 2002).
//!
//! A [`FrontierSweep`] can be paused after any step, predicts its remaining layers ([`trend`]), and keeps a checkpoint
//! ([`saved`]). Its counts may have [`weights`]. A rule whose states cannot be packed is swept through its automaton instead ([`automaton`]).

mod automaton;
mod binned;
mod layer;
mod record;
mod saved;
mod sweep;
mod trend;
mod weights;
mod worker;

pub(crate) use self::automaton::sweep_automaton;
pub(crate) use self::record::hash;
pub(crate) use self::sweep::{FrontierSweep, StepWork};
pub(crate) use self::trend::{JUDGED_FROM_BYTES, LayerTrend};
pub(crate) use self::weights::StepWeights;
