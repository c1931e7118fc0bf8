//! Weighted counts, spectra, samples and marginals, against tables that are evaluated in exact fractions.

mod decimals;
mod exact;
mod looking;
mod spectra;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rowsweep::{Count, Entry, Number, Query, Rule, Weight};

const HARD_SQUARES: &str = "forbid = '11'\norient = 'all'";
const ISING: &str = "grades = { broken = 'count(ahead, 1 - v)', up = 'v' }";

/// Returns a query that gives the rule's grades these weights in turn.
fn weighted(rule: &Rule, weights: &[&str]) -> Query {
    let pairs = rule.grades().iter().zip(weights.iter().cycle());
    pairs.fold(Query::new(), |query, (grade, weight)| query.weight(grade, weight.parse::<Weight>().unwrap()))
}

fn natural(count: &Count) -> UBig {
    UBig::from_le_bytes(&count.to_le_bytes())
}

fn fraction(number: &Number) -> RBig {
    let (above, below) = number.to_fraction().unwrap();
    RBig::from_parts(IBig::from(natural(&above)) * if number.is_negative() { -1 } else { 1 }, natural(&below))
}

/// Returns the value of a table of all grades at these weights, which are fractions.
fn evaluated(table: &[Entry], weights: &[&str]) -> RBig {
    let term = |entry: &Entry| {
        let powers = entry.grades.iter().zip(weights.iter().cycle()).map(|(&grade, weight)| {
            let power = weight.parse::<RBig>().unwrap().pow(grade.unsigned_abs() as _);
            if grade < 0 { RBig::ONE / power } else { power }
        });
        powers.fold(RBig::from(natural(&entry.count)), |term, power| term * power)
    };
    table.iter().map(term).fold(RBig::ZERO, |sum, term| sum + term)
}

/// Returns the exact value of a decimal as it is printed, and a unit in its last place.
fn printed(decimal: &Number) -> (RBig, RBig) {
    let text = decimal.to_string();
    let (digits, tens) = text.split_once('e').unwrap();
    let digits = digits.replace('.', "");
    let tens = tens.parse::<i64>().unwrap() - (digits.len() as i64 - 1);
    let power = RBig::from(UBig::from(10u8).pow(tens.unsigned_abs() as usize));
    let unit = if tens < 0 { RBig::ONE / power } else { power };
    (digits.parse::<RBig>().unwrap() * &unit, unit)
}

/// Asserts that a decimal prints within one unit in its last place of the true value.
#[track_caller]
fn assert_rounds(decimal: &Number, exact: &RBig) {
    assert_eq!(decimal.is_zero(), exact.is_zero());
    if !exact.is_zero() {
        let (shown, unit) = printed(decimal);
        assert!(&shown - &unit <= *exact && *exact <= shown + unit, "{decimal}");
    }
}
