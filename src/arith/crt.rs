//! Provides primes that fit a word, and recovers integers from their residues modulo those.

use dashu_int::ops::{ExtendedGcd, RemEuclid};
use dashu_int::{IBig, UBig};
use num_modular::{ModularCoreOps, ModularPow};

/// The Miller-Rabin test. The first twelve primes as bases decide every number below 2^64 (Sorenson and Webster,
/// "Strong pseudoprimes to twelve prime bases", 2017). Below 2^31 the first four do (Pomerance, Selfridge and Wagstaff,
/// "The pseudoprimes to 25·10^9", 1980).
pub(crate) fn is_prime(number: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if number < 2 || BASES.iter().any(|&base| number.is_multiple_of(base)) {
        return BASES.contains(&number);
    }
    let twos = (number - 1).trailing_zeros();
    BASES[..if number < 1 << 31 { 4 } else { 12 }].iter().all(|&base| {
        let odd_power = base.powm((number - 1) >> twos, &number);
        let mut squares = std::iter::successors(Some(odd_power), |&x| Some(x.mulm(x, &number))).take(twos as usize);
        odd_power == 1 || squares.any(|x| x == number - 1)
    })
}

/// Returns the primes below 2^31, largest first. The order is fixed, since stored residues depend on it.
pub(crate) fn primes() -> impl Iterator<Item = u32> {
    (1 << 30..1 << 31).rev().filter(|&number: &u32| is_prime(number.into()))
}

/// Returns those of [`primes`] that do not divide a number, which so has an inverse modulo each. For 0 it returns them all.
pub(crate) fn primes_beside(number: &UBig) -> impl Iterator<Item = u32> {
    primes().filter(move |&prime| number.is_zero() || number % prime != 0)
}

/// Returns how many of [`primes`] have a product of at least 2^`bits`.
pub(crate) fn primes_for(bits: u64) -> usize {
    // The first 600,000 exceed 2^30.99, and all exceed 2^30.
    let needed = (bits * 100).div_ceil(3099);
    (if needed <= 600_000 { needed.max(1) } else { bits.div_ceil(30) }) as usize
}

/// Chinese remaindering over a fixed list of distinct primes, in O(M(n) log n) for each number.
///
/// It joins two halves of the list by Garner's step ("The residue number system", 1959), along a balanced tree.
pub(crate) struct Remainders {
    primes: usize,
    product: UBig,
    /// It is `None` if there is one prime.
    halves: Option<Box<PrimeHalves>>,
}

struct PrimeHalves {
    first: Remainders,
    second: Remainders,
    /// The inverse of the first half's product, modulo the second half's.
    inverse: UBig,
}

impl Remainders {
    /// `primes` must not be empty.
    pub(crate) fn new(primes: &[u32]) -> Self {
        if let [prime] = primes {
            return Self { primes: 1, product: (*prime).into(), halves: None };
        }
        let (first, second) = primes.split_at(primes.len() / 2);
        let (first, second) = (Self::new(first), Self::new(second));
        let (_, inverse, _) = (&first.product).gcd_ext(&second.product);
        let inverse = inverse.rem_euclid(IBig::from(second.product.clone()));
        Self {
            primes: primes.len(),
            product: &first.product * &second.product,
            halves: Some(Box::new(PrimeHalves { first, second, inverse })),
        }
    }

    /// Returns the least number with these residues modulo the first primes. There must be one residue at least.
    pub(crate) fn combine(&self, residues: &[u32]) -> UBig {
        let Some(PrimeHalves { first, second, inverse }) = self.halves.as_deref() else {
            return residues[0].into();
        };
        if residues.len() <= first.primes {
            return first.combine(residues);
        }
        let (low, high) = residues.split_at(first.primes);
        let modulus = second.product_of(high.len());
        let low = first.combine(low);
        let gap = second.combine(high) + &modulus - &low % &modulus;
        low + &first.product * (gap * inverse % modulus)
    }

    /// Does what [`Self::combine`] does, but returns the number of least magnitude.
    pub(crate) fn combine_signed(&self, residues: &[u32]) -> IBig {
        let (least, product) = (self.combine(residues), self.product_of(residues.len()));
        if &least << 1 > product { IBig::from(least) - product } else { least.into() }
    }

    /// Does what [`Self::combine`] does, or [`Self::combine_signed`] if the number `may_be_negative`.
    pub(crate) fn integer(&self, residues: &[u32], may_be_negative: bool) -> IBig {
        if may_be_negative { self.combine_signed(residues) } else { self.combine(residues).into() }
    }

    fn product_of(&self, primes: usize) -> UBig {
        match self.halves.as_deref() {
            Some(PrimeHalves { first, .. }) if primes <= first.primes => first.product_of(primes),
            Some(PrimeHalves { first, second, .. }) if primes < self.primes => {
                &first.product * second.product_of(primes - first.primes)
            }
            _ => self.product.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primality_agrees_with_trial_division() {
        for number in (0..2000).chain((1 << 31) - 200..(1 << 31) + 200).chain([3_215_031_751, 25_326_001u64]) {
            let by_division = number >= 2 && (2..=number.isqrt()).all(|divisor| number % divisor != 0);
            assert_eq!(is_prime(number), by_division, "{number}");
        }
        assert!(is_prime((1 << 61) - 1) && !is_prime(3_825_123_056_546_413_051));
    }

    #[test]
    fn the_primes_are_as_large_as_claimed() {
        assert!(primes().nth(600_000).is_some_and(|prime| f64::from(prime).log2() > 30.99));
    }

    #[test]
    fn any_prefix_of_the_primes_recovers_a_number() {
        let primes: Vec<u32> = primes().take(13).collect();
        let remainders = Remainders::new(&primes);
        for exponent in 0..250 {
            let number = UBig::from(3u8).pow(exponent);
            let needed = primes_for(crate::Count(number.clone()).bits() as u64);
            let residues: Vec<u32> = primes[..needed].iter().map(|&prime| &number % prime).collect();
            assert_eq!(remainders.combine(&residues), number);
        }
    }
}
