//! The kernel of `ranked` alone, on one thread and for each instruction set, beside a plain copy of a vector.
//!
//! Planning and building are not timed. The throughput is in states times cells, and that of the copy in bytes.

use std::{hint::black_box, num::NonZeroUsize, time::Duration};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use rowsweep::{Arguments, Board, Counter, Query, Settings, Simd, Timing};

fn kernel(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ranked");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let residue = || Query::new().strategy("ranked").modulo(1_000_000_007);
    let jobs = [
        ("knights", 18u64, "31 bits", residue()),
        ("knights", 18, "61 bits", residue().modulo((1 << 61) - 1)),
        ("hard-squares", 32, "31 bits", residue()),
        ("hard-squares", 32, "61 bits", residue().modulo((1 << 61) - 1)),
        ("knights", 14, "k=15", residue().grade(15)),
    ];
    for (name, side, question, query) in jobs {
        let rule =
            rowsweep_problems::catalogue().get(name).and_then(|problem| problem.rule(&Arguments::new())).unwrap();
        for simd in [Simd::Avx512, Simd::Avx2, Simd::Scalar] {
            let counter =
                Counter::new(rule.clone()).with_settings(Settings::new().simd(simd).threads(NonZeroUsize::MIN));
            let run = || -> Timing {
                counter.bench(&Board::new(side, side), &query, Duration::from_secs(60)).unwrap().runs.swap_remove(0)
            };
            group.throughput(Throughput::Elements(run().states * side * side));
            group.bench_function(BenchmarkId::new(format!("{name} {side}x{side}, {question}"), simd), |bencher| {
                bencher.iter_custom(|runs| Duration::from_secs_f64((0..runs).map(|_| run().run_seconds).sum()));
            });
        }
    }
}

/// A segment reads one vector and writes another, so it can be no quicker than this.
fn copy(criterion: &mut Criterion) {
    const WORDS: usize = 7_000_000;
    let (source, mut target) = (vec![1u32; WORDS], vec![2u32; WORDS]);
    criterion.benchmark_group("copy").throughput(Throughput::Bytes(8 * WORDS as u64)).bench_function(
        "read and written",
        |bencher| {
            bencher.iter(|| black_box(&mut target).copy_from_slice(&source));
        },
    );
}

criterion_group!(benches, kernel, copy);
criterion_main!(benches);
