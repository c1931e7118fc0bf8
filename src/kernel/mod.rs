//! The inner loops. All `unsafe` code of the crate is here.
#![allow(unsafe_code)]

mod buffer;
mod isa;
mod program;
mod pull;

pub(crate) use self::{
    buffer::Buffer,
    isa::Processor,
    program::{Program, Sums},
    pull::{Effect, Effects, Pull},
};
