//! The placement problems against a search that knows only how far apart attacking pieces stand.

use rowsweep::{Arguments, Board, Counter, Query, Settings};

/// Adds to `by_size` every way to extend `placed` with some of the `free` cells.
fn place(free: &[(i64, i64)], placed: usize, attacks: &[i64], by_size: &mut Vec<u64>) {
    by_size.resize(by_size.len().max(placed + 1), 0);
    by_size[placed] += 1;
    for (number, &(x, y)) in free.iter().enumerate() {
        let is_safe = |(a, b): &(i64, i64)| !attacks.contains(&((x - a).pow(2) + (y - b).pow(2)));
        let later: Vec<_> = free[number + 1..].iter().copied().filter(is_safe).collect();
        place(&later, placed + 1, attacks, by_size);
    }
}

#[test]
fn every_strategy_gives_the_table_that_search_does() {
    for (name, squared_distances) in [("knights", &[5][..]), ("kings", &[1, 2]), ("hard-squares", &[1])] {
        let counter = Counter::new(rowsweep_problems::catalogue().get(name).unwrap().rule(&Arguments::new()).unwrap());
        for (width, length) in (0..=6).flat_map(|width| (0..=4).map(move |length| (width, length))) {
            let cells: Vec<_> = (0..width).flat_map(|x| (0..length).map(move |y| (x, y))).collect();
            let mut expected = Vec::new();
            place(&cells, 0, squared_distances, &mut expected);
            for strategy in Settings::new().strategies().into_iter().filter(|&strategy| strategy != "trace") {
                let board = Board::new(width as u64, length as u64);
                let query = if strategy == "polynomial" { Query::new().up_to(24) } else { Query::new() };
                let table = match counter.table(&board, &query.strategy(strategy)) {
                    // The strategies for long boards decline those that are too short for their rows to repeat.
                    Err(error) if width.min(length) < 4 && error.to_string().contains("repeat") => continue,
                    table => table.unwrap(),
                };
                let found: Vec<_> =
                    table.iter().map(|entry| (entry.grades[0], entry.count.to_u64().unwrap())).collect();
                assert_eq!(found, (0..).zip(expected.clone()).collect::<Vec<_>>(), "{name} {board} {strategy}");
            }
        }
    }
}
