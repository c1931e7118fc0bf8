//! Raises a polynomial to a huge power, under a product that keeps polynomials short.
//!
//! It is the binary method (Knuth, "The Art of Computer Programming", volume 2, section 4.6.3).

use dashu_int::{IBig, UBig, ops::BitTest};

use crate::arith::{Integers, Modulo, Scalars, most_bits, too_many_digits};
use crate::context::Context;
use crate::error::Result;
use crate::platform::MOST_BITS;

/// A product of polynomials that is reduced modulo some polynomial, or is cut off.
pub(super) type Multiply<'a, N> = &'a dyn Fn(&[N], &[N]) -> Vec<N>;

/// An arithmetic in which polynomials with coefficients of type `N` can be raised.
pub(crate) trait Raise<N>: Scalars<Number = N> {
    /// Returns the power, in O(log `exponent`) products.
    fn raise(&self, base: &[N], exponent: &UBig, times: Multiply<N>, context: &Context) -> Result<Vec<N>>;
}

/// Raises by repeated squaring. `watch` sees each power on the way, with the number of squarings to come.
fn by_squaring<C: Scalars>(
    numbers: &C,
    base: &[C::Number],
    exponent: &UBig,
    times: Multiply<C::Number>,
    mut watch: impl FnMut(&[C::Number], usize) -> Result<()>,
) -> Result<Vec<C::Number>> {
    let mut power = vec![numbers.one()];
    for bit in (0..exponent.bit_len()).rev() {
        watch(&power, bit + 1)?;
        power = times(&power, &power);
        if exponent.bit(bit) {
            power = times(&power, base);
        }
    }
    Ok(power)
}

impl Raise<u64> for Modulo {
    fn raise(&self, base: &[u64], exponent: &UBig, times: Multiply<u64>, context: &Context) -> Result<Vec<u64>> {
        let part_done = |to_come| 1.0 - to_come as f64 / exponent.bit_len() as f64;
        by_squaring(self, base, exponent, times, |_, to_come| context.report("sweeping", Some(part_done(to_come))))
    }
}

impl Raise<IBig> for Integers {
    fn raise(&self, base: &[IBig], exponent: &UBig, times: Multiply<IBig>, context: &Context) -> Result<Vec<IBig>> {
        if exponent.bit_len() > 64
            && let Some(power) = by_binomials(base, exponent, times, context)?
        {
            return Ok(power);
        }
        let mut before = 0.0;
        by_squaring(self, base, exponent, times, |power, to_come| {
            let bits = most_bits(power) as f64;
            // Digits that double with the exponent, once they are too many to be a passing phase, will go on doing so.
            let earlier = std::mem::replace(&mut before, bits);
            let is_exponential = earlier > 1e4 + 64.0 * power.len() as f64 && bits > 1.9 * earlier;
            check_size(if is_exponential { 0.95 * bits * (to_come as f64).exp2() } else { bits }, power.len(), context)
        })
    }
}

/// Refuses a polynomial of so many coefficients with so many binary digits each, if that passes a limit.
fn check_size(bits: f64, coefficients: usize, context: &Context) -> Result<()> {
    if bits > MOST_BITS as f64 {
        return Err(too_many_digits(bits));
    }
    // A product of packed polynomials holds about twenty times their size.
    context.require(bits / 8.0 * 20.0 * coefficients as f64, "the exact power")?;
    context.report("sweeping", None)
}

/// Raises by the binomial theorem, or returns `None` if that does not apply.
///
/// Where the count is a polynomial in the length, some small power of the base is 1 + u with u nilpotent. The expansion
/// then ends after a few terms, however many digits the exponent has.
fn by_binomials(base: &[IBig], exponent: &UBig, times: Multiply<IBig>, context: &Context) -> Result<Option<Vec<IBig>>> {
    let small = |exponent: u32| Integers.raise(base, &exponent.into(), times, context);
    for period in [1, 2, 12, 840, 720_720] {
        let mut step = small(period)?;
        if most_bits(&step) > 64 * (step.len() + 16) {
            break;
        }
        step.resize(step.len().max(1), IBig::ZERO);
        step[0] -= 1;
        // A nilpotent element vanishes by the power that is the algebra's dimension, and no product is longer than
        // that.
        let (mut powers, mut dimension) = (vec![vec![IBig::ONE], step.clone()], step.len());
        let is_zero = |power: &Vec<IBig>| power.iter().all(IBig::is_zero);
        while !is_zero(&powers[powers.len() - 1]) && powers.len() <= dimension + 1 {
            context.report("sweeping", None)?;
            powers.push(times(&powers[powers.len() - 1], &step));
            dimension = dimension.max(powers[powers.len() - 1].len());
        }
        if !powers.pop().is_some_and(|last| is_zero(&last)) {
            continue;
        }
        let rounds = IBig::from(exponent / period);
        check_size((powers.len() - 1) as f64 * rounds.bit_len() as f64, 1 + dimension / 8, context)?;
        let (mut sum, mut binomial) = (vec![IBig::ZERO; dimension], IBig::ONE);
        for (taken, power) in powers.iter().enumerate() {
            if taken > 0 {
                binomial = binomial * (&rounds - (taken - 1)) / taken;
            }
            sum.iter_mut().zip(power).for_each(|(sum, coefficient)| *sum += coefficient * &binomial);
        }
        return Ok(Some(times(&sum, &small(exponent % period)?)));
    }
    Ok(None)
}
