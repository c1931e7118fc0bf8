//! The inner loops, and the checked types that they run. All `unsafe` code of the crate is here.
//!
//! The loops read and write without bounds checks, on several threads. Each kind of program is therefore checked once,
//! when it is made, and each run checks only that its memory is large enough. The operators plan the programs.
//!
//! | Program | A node is | Its loop |
//! |---|---|---|
//! | [`Program`] | One state, with its lanes | `program_loop` |
//! | [`BlockProgram`] | Many states, which edges take through tables of ranks | `block_loop` |
//! | [`BatchedProgram`] | A batch of states that are gathered from a large vector | `batch_loop` |
//! | [`Shuffles`] | One lane of a register | `shuffles` |
#![allow(unsafe_code)]

mod addresses;
mod arena;
mod batch_loop;
mod batched;
mod block_loop;
mod blocks;
mod combine;
mod dispatch;
mod effects;
mod isa;
mod processor;
mod program;
mod program_loop;
mod ranks;
mod shuffles;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use self::addresses::{Address, AddressBlock, AddressTable, Addresses, BATCH, SOURCE, SuffixSets, TARGET};
pub(crate) use self::batched::{Batch, BatchedProgram, Deal, SlotLanes, Variants};
pub(crate) use self::blocks::{BlockNode, BlockProgram, BlockRow, BlockTerm, blocks};
pub(crate) use self::dispatch::{AnySemiring, Kernel, LabelScores};
pub(crate) use self::effects::Effect;
pub(crate) use self::processor::Processor;
pub(crate) use self::program::{NodeGroup, Program, ProgramSize, node_roundings};
pub(crate) use self::ranks::RankMap;
pub(crate) use self::shuffles::{ShuffleTerm, Shuffles};
