//! Numbers: big integers, primes, polynomials, and the semirings that a sweep computes in.

mod berlekamp;
mod bound;
mod count;
mod crt;
mod double;
mod gcd;
mod grid;
mod integer;
mod lift;
mod limb;
mod modular;
mod packed;
mod polynomial;
mod register;
mod saturating;
mod semiring;
mod tropical;

pub(crate) use self::berlekamp::Berlekamp;
pub(crate) use self::bound::UpperBound;
pub use self::count::Count;
pub(crate) use self::crt::{Remainders, is_prime, primes, primes_for};
pub(crate) use self::double::Double;
pub(crate) use self::gcd::gcd;
pub(crate) use self::grid::{PointGrid, power};
pub(crate) use self::integer::parse_integer;
pub(crate) use self::lift::Lift;
pub(crate) use self::limb::Limb;
pub(crate) use self::modular::{Mod32, Mod64, ModBatch};
pub(crate) use self::packed::{Packed, Packing};
pub(crate) use self::polynomial::{Integers, Modulo, Scalars, most_bits};
pub(crate) use self::register::{LANES, Lanewise, Register};
pub(crate) use self::saturating::Saturating;
pub(crate) use self::semiring::{Keyed, Semiring, Word};
pub(crate) use self::tropical::{CountingTropical, Scored};
