//! A grade that is kept to a range is swept as a table of that range, whose entries are then added up. So a strategy
//! meets only grades that are listed or have one value.

use std::collections::BTreeMap;

use super::job::Job;
use crate::arith::Number;
use crate::error::Result;
use crate::model::Entry;
use crate::sweep::Optimum;

/// Returns the job with its ranges listed, and their number. They come after the grades that it lists already.
pub(super) fn list_ranges<'a>(job: &Job<'a>) -> (Job<'a>, usize) {
    let (mut job, mut ranges) = (job.clone(), 0);
    for axis in job.goal.axes.iter_mut().filter(|axis| !axis.is_listed && axis.least < axis.most) {
        (axis.is_listed, ranges) = (true, ranges + 1);
    }
    (job, ranges)
}

/// Adds up the entries that differ only in their last `hidden` listed grades, leaving out those whose values of these
/// are not `wanted`. Of an optimum it keeps the best entry.
pub(crate) fn add_up(
    entries: Vec<Entry<Number>>,
    hidden: usize,
    (optimum, modulus): (Option<Optimum>, Option<u64>),
    wanted: impl Fn(&[i64]) -> Result<bool>,
) -> Result<Vec<Entry<Number>>> {
    if hidden == 0 {
        return Ok(entries);
    }
    let mut counts = BTreeMap::<Vec<i64>, Number>::new();
    // `wanted` may fail at values that never occur. An optimum has entries only for those that do.
    for Entry { mut grades, count } in entries.into_iter().filter(|entry| optimum.is_some() || !entry.count.is_zero()) {
        // A best grade comes after the listed ones, and a bound on all counts lists none.
        let end = grades.len() - usize::from(optimum.is_some());
        let values: Vec<i64> = grades.drain(end.saturating_sub(hidden)..end).collect();
        if wanted(&values)? {
            *counts.entry(grades).or_default() += &count;
        }
    }
    let entry = |(grades, count): (_, Number)| Ok(Entry { grades, count: count.reduced(modulus)? });
    let entries = counts.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
    let Some(optimum) = optimum else { return Ok(entries) };
    // Other ranges may still be listed, and each of their values has its own best.
    let mut best = BTreeMap::<Vec<i64>, Entry<Number>>::new();
    for entry in entries {
        let (&grade, listed) = entry.grades.split_last().expect("an optimum gives its grade");
        if best.get(listed).is_none_or(|rival| optimum.sign * rival.grades[listed.len()] < optimum.sign * grade) {
            best.insert(listed.to_vec(), entry);
        }
    }
    Ok(best.into_values().collect())
}
