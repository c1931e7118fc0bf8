//! The two kinds of float that an eigenvector is held in: doubles, and extended floats for weights too extreme for those.

use bytemuck::Pod;

use crate::arith::{Double, Extended, ExtendedFloat, Real, Scored};
use crate::kernel::AnySemiring;
use crate::sweep::SweepWord;

/// Numbers that are not negative are ordered by their values.
pub(super) trait Floating: Pod + PartialOrd + Send + Sync {
    /// The word that a runner holds it in.
    type Word: SweepWord;

    const SEMIRING: &'static dyn AnySemiring<Self::Word>;

    /// Whether its range is so narrow that it must be watched.
    const IS_NARROW: bool;

    fn of_double(double: f64) -> Self;
    fn to_f64(self) -> f64;
    fn to_real(self) -> Real;
    fn times(self, other: Self) -> Self;
    fn over(self, divisor: Self) -> Self;
    fn sqrt(self) -> Self;

    #[inline(always)]
    fn is_zero(self) -> bool {
        self == Self::zeroed()
    }
}

impl Floating for f64 {
    type Word = u64;
    const SEMIRING: &'static dyn AnySemiring<u64> = &Double;
    const IS_NARROW: bool = true;

    fn of_double(double: f64) -> Self {
        double
    }

    fn to_f64(self) -> f64 {
        self
    }

    fn to_real(self) -> Real {
        Real::of_double(self, 0)
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn over(self, divisor: Self) -> Self {
        self / divisor
    }

    fn sqrt(self) -> Self {
        self.sqrt()
    }
}

impl Floating for ExtendedFloat {
    type Word = Scored;
    const SEMIRING: &'static dyn AnySemiring<Scored> = &Extended;
    const IS_NARROW: bool = false;

    fn of_double(double: f64) -> Self {
        Self::of_double(double)
    }

    fn to_f64(self) -> f64 {
        self.to_f64()
    }

    fn to_real(self) -> Real {
        self.to_real()
    }

    fn times(self, other: Self) -> Self {
        self.times(other)
    }

    fn over(self, divisor: Self) -> Self {
        self.over(divisor)
    }

    fn sqrt(self) -> Self {
        self.sqrt()
    }
}
