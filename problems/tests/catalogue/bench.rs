//! The commands `bench`, `formula` and `growth`, as they are typed.

use crate::common::{assert_refused, object, printed};

#[test]
fn bench_runs_each_strategy_and_says_what_it_skipped() {
    let bench = object("rowsweep bench kings Nx30 N=2..3 --mod 1e9+7");
    let (runs, skipped) = (bench["runs"].as_array().unwrap(), bench["skipped"].as_array().unwrap());
    assert_eq!((runs.len(), skipped.len(), &bench["agree"]), (16, 6, &true.into()));
    for (strategy, reason) in [("series", "-k"), ("trace", "joined"), ("polynomial", "-k")] {
        let skips = skipped.iter().filter(|skip| skip["strategy"] == strategy);
        assert_eq!(skips.filter(|skip| skip["reason"].to_string().contains(reason)).count(), 2, "{strategy}");
    }
    for run in runs {
        let count = printed(&format!("rowsweep count kings {}x30 --mod 1e9+7", run["n"].as_str().unwrap()));
        assert!(run["count"] == count && run["states"].as_u64() > Some(1) && run["bytes"].as_u64() > Some(0), "{run}");
    }
    assert_eq!(printed("rowsweep bench kings 3x30 --format csv").lines().count(), 12);
}

/// `polynomial` plans each of its small boards as it runs, and weighs routes that would take gigabytes.
#[test]
fn the_memory_of_estimates_is_no_part_of_a_peak() {
    let bench = object("rowsweep bench knights 10x100 -k 20 --mod 1e9+7 --strategy polynomial --budget 600");
    assert!(bench["runs"][0]["bytes"].as_u64().is_some_and(|bytes| (1..1 << 28).contains(&bytes)), "{bench}");
}

#[test]
fn bench_leaves_out_a_hopeless_strategy() {
    let text = printed("rowsweep bench kings 2x10^13 --mod 7");
    assert!(text.contains("skipped cells: it would take") && text.contains("the answers agree"), "{text}");
    assert_refused("rowsweep bench kings 9x9 --budget 0", 3, "no strategy finished");
}

#[test]
fn formulas_need_one_growing_side() {
    assert_eq!(printed("rowsweep formula kings Nx3"), printed("rowsweep formula kings 3xN"));
    for command in ["formula", "growth"] {
        for board in ["NxN", "4x4", "4xN N=1..3"] {
            assert_refused(&format!("rowsweep {command} kings {board}"), 2, "4xN");
        }
    }
}
