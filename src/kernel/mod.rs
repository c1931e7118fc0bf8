//! The inner loops. All `unsafe` code of the crate is here.
#![allow(unsafe_code)]

mod buffer;
mod isa;
mod program;
mod pull;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use self::{
    buffer::Buffer,
    isa::Processor,
    program::{Program, Sums},
    pull::{Effect, Effects, Pull},
};
