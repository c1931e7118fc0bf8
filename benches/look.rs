//! Marginals and samples beside one exact count. Each starts from nothing, so each builds its graph.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use rowsweep::{Arguments, Board, Counter, Query};

fn look(criterion: &mut Criterion) {
    let rule =
        rowsweep_problems::catalogue().get("knights").and_then(|problem| problem.rule(&Arguments::new())).unwrap();
    let (counter, board, query) = (|| Counter::new(rule.clone()), Board::new(12, 100), Query::new().strategy("cells"));
    let mut group = criterion.benchmark_group("knights 12x100");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("count", |bencher| bencher.iter(|| counter().count(&board, &query).unwrap()));
    group.bench_function("marginals", |bencher| bencher.iter(|| counter().marginals(&board, &query).unwrap()));
    group.bench_function("1000 samples", |bencher| {
        bencher.iter(|| counter().sample(&board, &query, 1, 1000).unwrap().collect::<Vec<_>>());
    });
}

criterion_group!(benches, look);
criterion_main!(benches);
