//! The strategies against each other across widths: planning, building and sweeping, as the command does them.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use rowsweep::{Arguments, Board, Counter, Query, Question};

fn strategies(criterion: &mut Criterion) {
    let catalogue = rowsweep_problems::catalogue();
    let jobs = [("knights", [4, 6, 8, 10], 100, Some(20)), ("hard-squares", [6, 10, 14, 18], 1000, None)];
    for (problem, widths, length, grade) in jobs {
        let rule = catalogue.get(problem).and_then(|problem| problem.rule(&Arguments::new())).unwrap();
        let mut group = criterion.benchmark_group(problem);
        group.sample_size(10);
        for width in widths {
            for strategy in rowsweep::Settings::new().strategies().into_iter().chain(["auto"]) {
                let board = Board::new(width, length);
                let query = grade.into_iter().fold(Query::new(), Query::grade).modulo(1_000_000_007).strategy(strategy);
                let plan = Counter::new(rule.clone()).explain(Question::Count, &board, &query).unwrap();
                if plan
                    .chosen
                    .and_then(|route| plan.routes[route].estimate)
                    .is_some_and(|estimate| estimate.seconds < 1.0)
                {
                    group.bench_function(BenchmarkId::new(strategy, width), |bencher| {
                        bencher.iter(|| Counter::new(rule.clone()).count(&board, &query).unwrap());
                    });
                }
            }
        }
    }
}

criterion_group!(benches, strategies);
criterion_main!(benches);
