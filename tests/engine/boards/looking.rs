//! Listings, ranks, samples and marginals on every kind of board.

use std::cmp::Reverse;

use itertools::Itertools;
use proptest::{prelude::*, sample::select};
use rowsweep::{Board, Configuration, Count, Counter, Plot, Query, Wrap};

use super::random::{graphs, is_small, lattices, rules_on_cells, rules_on_edges, rules_on_graphs, tilings};
use super::{lattice, rule};
use crate::common::seeded;

fn listing(counter: &Counter, board: &Board, query: &Query, from: usize, limit: u64) -> Vec<Configuration> {
    counter.enumerate(board, query, &(from as u64).into(), limit).unwrap().try_collect().unwrap()
}

/// The tile, its orientation and its part at each cell.
fn covers(shown: &Configuration) -> Vec<(usize, usize, usize)> {
    let parts = shown.tiles.iter().flat_map(|tile| {
        tile.cells.iter().enumerate().map(|(part, &(x, row))| ((row, x), (tile.tile, tile.orientation, part)))
    });
    parts.sorted().map(|(_, cover)| cover).collect()
}

/// As many distinct configurations as are counted are all of them. Ranks, samples and marginals must then agree with those.
pub fn assert_shows(text: &str, board: &Board, query: &Query) {
    let counter = Counter::new(rule(text));
    let (all, marginals) = (listing(&counter, board, query, 0, u64::MAX), counter.marginals(board, query).unwrap());
    assert!(marginals.total == all.len() as u64 && all.iter().all_unique());
    if *query == Query::new() {
        assert_eq!(counter.count(board, query).unwrap(), marginals.total);
    }
    let from = all.len() * 2 / 3;
    assert_eq!(listing(&counter, board, query, from, 3), all[from..all.len().min(from + 3)]);
    let samples: Vec<_> = counter.sample(board, query, 5, 3).unwrap().try_collect().unwrap();
    for sample in &samples {
        let index = all.iter().position(|other| other == sample).unwrap();
        assert_eq!(counter.rank_of(board, query, sample).unwrap(), index as u64, "{sample}");
    }
    assert!(Plot::of_configurations(&samples).and(Plot::of_marginals(&marginals)).is_ok());

    let users = |uses: &dyn Fn(&Configuration) -> usize| Count::from(all.iter().map(uses).sum::<usize>() as u64);
    for (row, counts) in marginals.cells.iter().enumerate() {
        for (x, count) in counts.iter().enumerate().filter_map(|(x, count)| Some((x, count.as_ref()?))) {
            assert_eq!(*count, users(&|shown| (shown.cells[row][x] != Some(0)).into()));
        }
    }
    for (placement, count) in &marginals.placements {
        assert_eq!(*count, users(&|shown| shown.tiles.contains(placement).into()));
    }
    // On a small wrapped board several edges may have the same ends.
    for (ends, counts) in marginals.edges().into_group_map() {
        assert_eq!(counts.into_iter().sum::<Count>(), users(&|shown| shown.edges().filter(|&own| own == ends).count()));
    }

    if !marginals.placements.is_empty() {
        let cells = |shown: &Configuration| shown.cells.iter().flatten().flatten().count();
        assert!(all.iter().all(|shown| covers(shown).len() == cells(shown)));
        assert!(board.vertices().is_some() || all.is_sorted_by_key(covers));
    } else if marginals.edges().next().is_none() {
        assert!(all.is_sorted_by_key(|shown| &shown.cells));
    } else if board.wrap() == Wrap::None {
        let edges = marginals
            .edges()
            .map(|(ends, _)| ends)
            .sorted_by_key(|[from, to]| (from.1, from.0, Reverse((to.1, to.0))))
            .collect_vec();
        assert!(all.is_sorted_by_key(|shown| edges.iter().map(|&ends| shown.edges().contains(&ends)).collect_vec()));
    }
}

pub fn queries() -> impl Strategy<Value = Query> {
    select(vec![
        Query::new(),
        Query::new(),
        Query::new().strategy("frontier"),
        Query::new().at_max(),
        Query::new().grade_in(1..=3),
    ])
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn lattices_are_shown(text in prop_oneof![rules_on_edges(), rules_on_cells(), tilings()], board in lattices(), query in queries()) {
        if is_small(&text, &board, 1500) {
            assert_shows(&text, &board, &query);
        }
    }

    #[test]
    fn graphs_are_shown(text in rules_on_graphs(), board in graphs(), query in queries()) {
        assert_shows(&text, &board, &query);
    }
}

#[test]
fn a_long_listing_of_a_graph_is_in_reading_order() {
    let board = lattice((4, 5), &[(1, 0), (0, 1)], |x, y| (x, y));
    assert_shows("forbid = '11'\norient = 'all'", &board, &Query::new());
}

#[test]
fn text_shows_layers_side_by_side_and_links_as_lines() {
    let last = |text, board: Board| {
        listing(&Counter::new(rule(text)), &board, &Query::new().at_max(), 0, 9).pop().unwrap().to_string()
    };
    assert_eq!(last("forbid = '11'\norient = 'all'", Board::in_space(2, 2, 2)), "z=0   z=1\n● ·   · ●\n· ●   ● ·");
    assert_eq!(last("on = 'edges'\nlinks = 'king'", Board::new(2, 2)), "●─●\n│╳│\n●─●");
    assert_eq!(
        last("on = 'edges'\nlinks = 'knight'", Board::new(3, 2)),
        "● · ●\n\n● · ●\n(0,0) ─ (2,1)\n(2,0) ─ (0,1)"
    );
    assert_eq!(last("on = 'edges'", Board::from_edge_list("New York,\"a\"\"b\"").unwrap()), "\"New York\" \"a\"\"b\"");
}
