//! Under a limit on memory a job is answered or refused, and never killed.
#![cfg(target_os = "linux")]

use crate::common::{among, assert_refused, printed, shell};

#[test]
fn a_limit_on_address_space_is_heeded() {
    assert_refused("ulimit -v 500000; rowsweep count knights 60x60", 3, "memory");
    assert_eq!(printed("ulimit -v 500000; rowsweep count knights 8x8"), "101693175442");
    // Each thread takes address space, so fewer are started.
    let wide = "rowsweep count knights 12x12 --strategy frontier";
    assert_eq!(printed(&format!("ulimit -v 200000; {wide} --threads 8")), printed(wide));
}

#[test]
fn routes_that_run_out_one_after_another_end_in_a_refusal() {
    for limit in ["-d 30000", "-d 100000", "-v 90000"] {
        assert_refused(&format!("ulimit {limit}; rowsweep count colourings 11x11 colours=20 --threads 8"), 3, "memory");
    }
    assert!(printed("ulimit -d 200000; rowsweep explain knights 20x20 --threads 8").contains("frontier"));
    assert_refused("ulimit -v 45000; rowsweep sample kings 4x500000", 3, "memory");
}

#[test]
fn a_limit_on_data_is_not_charged_for_code_or_reserved_addresses() {
    let explained = printed("ulimit -d 100000; rowsweep explain knights 4x4 --threads 2 --format json");
    let explained: serde_json::Value = serde_json::from_str(&explained).unwrap();
    assert!(explained["memory"].as_u64().unwrap() > 50_000_000 && explained["threads"] == 2, "{explained}");
}

#[test]
fn long_results_are_streamed() {
    for job in ["knights 4xN N=1..4e5 --mod 7", "moore-nim piles=3 stones=N N=1..1e5 --mod 7", "kings 1xN N=1..2e4"] {
        let line = format!("ulimit -v 100000; rowsweep sequence {job} --format json --memory 20M | tail -c 18");
        assert_eq!(printed(&line), r#","complete":true}"#);
    }
}

#[test]
fn results_that_are_kept_count_against_the_limit() {
    for keeper in ["--plot p.svg", "--checkpoint c"] {
        let outcome =
            shell(&among(&[], &format!("rowsweep sequence kings 2xN N=1..10^9 --mod 7 --memory 8M {keeper}")));
        assert!(outcome.status == Some(3) && outcome.stderr.contains("the terms"), "{}", outcome.stderr);
        assert!(outcome.stdout.lines().count() > 10_000);
    }
}

#[test]
fn a_map_too_large_to_read_is_refused() {
    assert_refused("ulimit -v 100000; rowsweep count kings <(yes . | head -n 4000000)", 3, "reading");
}
