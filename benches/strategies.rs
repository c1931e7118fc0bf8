//! The strategies against each other and against the planner's choice: planning, building and sweeping, as the command does them.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use rowsweep::{Arguments, Board, Counter, Query, Question};

/// A problem, its widths, the length and the grade.
const JOBS: [(&str, &[u64], u64, Option<i64>); 8] = [
    ("knights", &[4, 6, 8, 10], 100, Some(20)),
    ("knights", &[4, 8, 10], 100, Some(200)),
    ("knights", &[3, 5, 7, 9], 1 << 60, None),
    ("knights", &[2, 4, 8], 1 << 60, Some(5)),
    ("hard-squares", &[6, 10, 14, 18], 1000, None),
    ("dominoes", &[4, 8, 12], 100_000, None),
    ("colourings", &[4, 8, 12], 50, None),
    ("dominating-sets", &[4, 7, 10], 20, Some(50)),
];

fn strategies(criterion: &mut Criterion) {
    let catalogue = rowsweep_problems::catalogue();
    for (problem, widths, length, grade) in JOBS {
        let rule = catalogue.get(problem).and_then(|problem| problem.rule(&Arguments::new())).unwrap();
        let mut group = criterion.benchmark_group(format!("{problem} Nx{length} {grade:?}"));
        group.sample_size(10);
        for &width in widths {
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
