//! One strategy's weighted counts are compared with the table that brute force gives, evaluated at the same weights.

use dashu_ratio::RBig;

use super::case::{BRUTE_FORCE, Case};
use crate::arith::{Number, Weight};
use crate::counter::{Counter, Query, Question};
use crate::error::{ErrorKind, Result};

/// Grades up to this size are weighted. The exact powers of larger ones would be too long to be quick.
const MOST_GRADE: u64 = 1000;

/// The weights of the grades in turn, with a modulus or none: signed fractions, residues modulo a composite number, and decimals.
const WEIGHTS: [([&str; 2], Option<u64>); 3] =
    [(["-2/3", "5"], None), (["7", "-1/3"], Some(1000)), (["0.4", "2.5"], None)];

/// Returns the first difference, if there is one. A question that the strategy declines or cannot fit is left out.
pub(super) fn difference(counter: &Counter, strategy: &str, case: &Case<'_>) -> Result<Option<String>> {
    let (grades, table) = (case.rule.grades(), &case.expected.0);
    if grades.is_empty() || table.keys().flatten().any(|grade| grade.unsigned_abs() > MOST_GRADE) {
        return Ok(None);
    }
    for (weights, modulus) in WEIGHTS {
        let weights = weights.iter().cycle().zip(grades).map(|(weight, grade)| Ok((grade.clone(), weight.parse()?)));
        let weights: Vec<(String, Weight)> = weights.collect::<Result<_>>()?;
        let mut expected = RBig::ZERO;
        for (values, count) in table {
            let powers = weights.iter().zip(values).map(|((_, weight), &value)| {
                let power = weight.value.pow(value.unsigned_abs() as _);
                if value < 0 { RBig::ONE / power } else { power }
            });
            expected += powers.fold(RBig::from(count.0.clone()), |term, power| term * power);
        }
        let expected = Number::from(expected).reduced(modulus)?;

        let query = Query { weights, modulus, ..Query::new().strategy(strategy) };
        if counter.declines(Question::Count, case.board, &query)?.is_some() {
            continue;
        }
        match counter.weighted_count(case.board, &query) {
            Err(error) if error.kind() == ErrorKind::TooLarge => {}
            found if found.as_ref().is_ok_and(|found| found.agrees_with(&expected)) => {}
            found => {
                let weights = query.weights.iter().map(|(grade, weight)| format!(" --weight {grade}={weight}"));
                let asked: String = weights.chain(modulus.map(|modulus| format!(" --mod {modulus}"))).collect();
                let (label, found) = (&case.label, found?);
                return Ok(Some(format!(
                    "on {label},{asked}: {strategy} gives {found}, {BRUTE_FORCE} gives {expected}"
                )));
            }
        }
    }
    Ok(None)
}
