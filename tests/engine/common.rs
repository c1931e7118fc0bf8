//! Puts every question to the engine in every way, and compares the answers with brute force.

use std::{collections::BTreeMap, num::NonZeroUsize};

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use rowsweep::{Board, Count, Counter, Entry, Query, Question, Rule, Settings, Simd, brute_force};

/// The edges of each width of arithmetic, and some composites.
pub const MODULI: [u64; 10] =
    [1, 2, 12, 1_000_000_007, (1 << 31) - 1, 1 << 31, (1 << 32) + 1, (1 << 61) - 1, (1 << 63) - 25, (1 << 63) - 1];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2281), failure_persistence: None, ..Config::default() }
}

pub fn settings(simd: Simd, threads: usize) -> Settings {
    Settings::new().simd(simd).threads(NonZeroUsize::new(threads).unwrap())
}

/// An instruction set, a number of threads and a modulus.
pub fn conditions() -> impl Strategy<Value = (Simd, usize, u64)> {
    (select(&[Simd::Scalar, Simd::Avx2, Simd::Avx512][..]), 1..=3usize, select(&MODULI[..]))
}

/// The strategies that can answer a question; never none.
pub fn strategies(counter: &Counter, question: Question, board: &Board) -> Vec<String> {
    let routes = counter.explain(question, board, &Query::new()).unwrap().routes.into_iter();
    let mut names: Vec<String> = routes.filter(|route| route.obstacle.is_none()).map(|route| route.strategy).collect();
    names.sort();
    names.dedup();
    assert!(!names.is_empty(), "no strategy for {question:?} on {board}");
    names
}

fn pairs(entries: impl IntoIterator<Item = Entry>) -> Vec<(Vec<i64>, Count)> {
    entries.into_iter().map(|entry| (entry.grades, entry.count)).collect()
}

pub fn assert_matches_brute_force(rule: &Rule, board: &Board, (simd, threads, modulus): (Simd, usize, u64)) {
    let expected = pairs(brute_force(rule, board).unwrap());
    let total: Count = expected.iter().map(|(_, count)| count).sum();
    let counter = Counter::new(rule.clone()).with_settings(settings(simd, threads));
    for strategy in strategies(&counter, Question::Count, board) {
        let query = Query::new().strategy(&strategy);
        assert_eq!(counter.count(board, &query).unwrap(), total, "{strategy}");
        assert_eq!(counter.count(board, &query.modulo(modulus)).unwrap(), &total % modulus, "{strategy}");
    }
    if rule.grades().is_empty() {
        return;
    }

    let mut by_first = BTreeMap::<Vec<i64>, Count>::new();
    for (grades, count) in &expected {
        let sum = by_first.entry(grades[..1].to_vec()).or_default();
        *sum = &*sum + count;
    }
    let by_first: Vec<_> = by_first.into_iter().collect();
    let reduced = by_first.iter().map(|(grades, count)| (grades.clone(), Count::from(count % modulus)));
    let reduced: Vec<_> = reduced.filter(|(_, count)| !count.is_zero()).collect();
    for strategy in strategies(&counter, Question::Table, board) {
        let query = || Query::new().strategy(&strategy);
        let table = |query: Query| pairs(counter.table(board, &query).unwrap());
        assert_eq!(table(rule.grades().iter().fold(query(), |query, name| query.by(name))), expected, "{strategy}");
        assert_eq!(table(query().modulo(modulus)), reduced, "{strategy}");
        if let Some((middle, count)) = by_first.get(by_first.len() / 2) {
            assert_eq!(counter.count(board, &query().grade(middle[0])).unwrap(), *count, "{strategy}");
            assert_eq!(table(query().up_to(middle[0])), by_first[..=by_first.len() / 2], "{strategy}");
            let upper: Count = by_first[by_first.len() / 2..].iter().map(|(_, count)| count).sum();
            let in_range = counter.count(board, &query().grade_in(middle[0]..=i64::MAX).modulo(modulus));
            assert_eq!(in_range.unwrap(), &upper % modulus, "{strategy}");
        }
    }
    assert_eq!(pairs(counter.min(board, &Query::new()).unwrap()).first(), by_first.first());
    assert_eq!(pairs(counter.max(board, &Query::new()).unwrap()).first(), by_first.last());
}
