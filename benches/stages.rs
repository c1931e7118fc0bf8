//! The graph build and the kernel, apart.

use std::num::NonZeroUsize;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use rowsweep::{Arguments, Board, Counter, Query, Rule, Settings, Simd};

fn knights() -> Rule {
    rowsweep_problems::catalogue().get("knights").and_then(|problem| problem.rule(&Arguments::new())).unwrap()
}

fn residue() -> Query {
    Query::new().modulo(1_000_000_007).strategy("cells")
}

/// A fresh counter each time, on a board so short that the sweep is a few percent of the whole.
fn build(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("build");
    group.sample_size(10);
    for width in [6, 8, 10, 12] {
        group.bench_function(BenchmarkId::from_parameter(width), |bencher| {
            bencher.iter(|| Counter::new(knights()).count(&Board::new(width, width), &residue()).unwrap());
        });
    }
}

/// One counter, which keeps its graph from the warm-up on.
fn kernel(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel");
    group.sample_size(10);
    let questions = [
        ("total", residue()),
        ("k=20", residue().grade(20)),
        ("k=200", residue().grade(200)),
        ("k=20, 61 bits", residue().grade(20).modulo((1 << 61) - 1)),
        ("exact total", Query::new().strategy("cells")),
    ];
    for simd in [Simd::Avx512, Simd::Avx2, Simd::Scalar] {
        let counter = Counter::new(knights()).with_settings(Settings::new().simd(simd).threads(NonZeroUsize::MIN));
        for (name, query) in &questions {
            group.bench_function(BenchmarkId::new(*name, simd), |bencher| {
                bencher.iter(|| counter.count(&Board::new(10, 100), query).unwrap());
            });
        }
    }
}

criterion_group!(benches, build, kernel);
criterion_main!(benches);
