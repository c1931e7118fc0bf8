//! Numbers: big integers, primes, and the rings that a sweep computes in.

mod count;
mod crt;
mod integer;

pub use count::Count;
pub(crate) use crt::{Remainders, primes, primes_for};
pub(crate) use integer::parse_integer;
