//! Reading and compiling a typical problem file.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use rowsweep::{Arguments, Board, Counter, Problem, Query, Rule};

const FILE: &str = r#"
about = "Knights, at most a few in a row"
forbid = "1../..1"
orient = "all"
require = "v == 0 or count(orth, 1) <= 2"

[parameters]
most = 3

[grades]
pieces = "v"

[[sum]]
of = "v"
per = "row"
is = "s <= most"
"#;

fn read() -> Rule {
    Problem::from_toml("typical", black_box(FILE)).and_then(|problem| problem.rule(&Arguments::new())).unwrap()
}

/// A rule is compiled for a board, so the second measure counts one too small for the sweep to matter.
fn files(criterion: &mut Criterion) {
    criterion.bench_function("file/read", |bencher| bencher.iter(read));
    criterion.bench_function("file/read and compile", |bencher| {
        bencher.iter(|| Counter::new(read()).count(&Board::new(4, 4), &Query::new()).unwrap());
    });
}

criterion_group!(benches, files);
criterion_main!(benches);
