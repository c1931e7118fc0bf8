//! This module sorts the members of a group into classes that are sure to fix equally many configurations.
//!
//! Conjugate motions do, and so do two that are powers of each other. If a motion of order m is joined with a renaming, a
//! fixed configuration uses only the values whose cycles have lengths that divide m. So only those cycles matter.

use std::ops::Range;

use dashu_int::UBig;
use hashbrown::HashSet;
use itertools::Itertools;

use super::group::MotionGroup;
use crate::arith::gcd;
use crate::error::{Error, Result};
use crate::model::{Action, Motion};
use crate::topology::closure;

/// The most classes. Each takes a sweep.
const MOST_CLASSES: usize = 1 << 14;

pub(super) struct ConjugacyClass {
    /// One member.
    pub(super) action: Action,
    /// The lengths of the cycles of the renamed values that it can use, if values are renamed.
    pub(super) cycles: Option<Vec<u32>>,
    pub(super) size: UBig,
}

/// Returns the classes of a group of motions, each joined with every renaming of some values. The identity is first.
pub(super) fn classes(group: &MotionGroup, renamed: Option<Range<u32>>) -> Result<Vec<ConjugacyClass>> {
    let members = group.members();
    let (mut left, mut classes): (HashSet<Motion>, _) = (members.iter().copied().collect(), Vec::new());
    for motion in Motion::of_cube().chain(members) {
        if !left.contains(&motion) {
            continue;
        }
        let (powers, before) = (motion.powers(group.periods), left.len());
        for (_, &power) in (1..).zip(&powers).filter(|&(exponent, _)| gcd(exponent, powers.len() as i64) == 1) {
            let conjugate = |&mover: &Motion, member| Some(group.conjugate(member, mover));
            let conjugates = left.contains(&power).then(|| closure(power, &group.generators, conjugate)).flatten();
            conjugates.iter().flatten().for_each(|member| _ = left.remove(member));
        }
        let motions = UBig::from(before - left.len());
        let Some(renamed) = &renamed else {
            classes.push(ConjugacyClass { action: motion.into(), cycles: None, size: motions });
            continue;
        };
        for (cycles, renamings) in cycle_types(renamed.len() as u32, powers.len())? {
            let action = with_cycles(motion, &cycles, renamed);
            classes.push(ConjugacyClass { action, cycles: Some(cycles), size: &motions * renamings });
        }
        expect_few(classes.len())?;
    }
    Ok(classes)
}

fn expect_few(classes: usize) -> Result<()> {
    let complaint =
        || format!("the group has more than {MOST_CLASSES} classes of members, the limit: name fewer symmetries");
    if classes <= MOST_CLASSES { Ok(()) } else { Err(Error::too_large(complaint())) }
}

/// Lists the cycles with lengths that divide `order` which a renaming of so many values can have, with the number of
/// renamings that have just those. The renaming that changes nothing is first.
fn cycle_types(values: u32, order: usize) -> Result<Vec<(Vec<u32>, UBig)>> {
    let divides = |length: &u32| order.is_multiple_of(*length as usize);
    let falling = |from: u32, factors: u32| (from + 1 - factors..=from).map(UBig::from).product::<UBig>();
    // `others[n]` counts the renamings of n values with no such cycle, by the length of the first value's cycle.
    let mut others = vec![UBig::ONE];
    for n in 1..=values {
        let lengths = (1..=n).filter(|length| !divides(length));
        others.push(lengths.map(|length| falling(n - 1, length - 1) * &others[(n - length) as usize]).sum());
    }
    // Each type is built up with the number of values that are left, and the number of ways to choose its cycles.
    let mut types = vec![(Vec::new(), values, UBig::ONE)];
    for length in (1..=values).filter(divides) {
        let with_more = |(cycles, left, ways): (Vec<u32>, u32, UBig)| {
            (0..=left / length).rev().map(move |times| {
                let ways = &ways * falling(left, times * length)
                    / (falling(times, times) * UBig::from(length).pow(times as usize));
                ([cycles.clone(), vec![length; times as usize]].concat(), left - times * length, ways)
            })
        };
        types = types.into_iter().flat_map(with_more).take(4 * MOST_CLASSES + 1).collect();
        expect_few(types.len().div_ceil(4))?;
    }
    let types = types.into_iter().map(|(cycles, left, ways)| (cycles, ways * &others[left as usize]));
    Ok(types.filter(|(_, ways)| !ways.is_zero()).collect())
}

/// Returns a motion with a renaming that has these cycles among the first of the renamed values, and bars the others.
fn with_cycles(motion: Motion, cycles: &[u32], renamed: &Range<u32>) -> Action {
    if cycles.len() == renamed.len() {
        return motion.into();
    }
    let mut renaming = (0..renamed.start).map(Some).collect_vec();
    for &length in cycles {
        let first = renaming.len() as u32;
        renaming.extend((1..=length).map(|step| Some(first + step % length)));
    }
    renaming.resize(renamed.end as usize, None);
    Action { motion, renaming: renaming.into() }
}
