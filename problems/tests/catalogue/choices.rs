//! The planner's choices, which are reckoned from work and so are the same on every machine and under any load.
//!
//! Each strategy in the table was measured by `rowsweep bench` to be the quickest for its job, or close to it.
//! If new constants in `src/plan/calibration.rs` change a choice, measure that job again before you change its line.
#![cfg(unix)]

use crate::common::object;
use serde_json::Value;

/// The threads and the memory are part of a plan.
const MACHINE: &str = "--threads 2 --memory 1G";

/// Jobs that are run, with the strategy that must answer.
const RUNS: [(&str, &str); 15] = [
    ("count knights 6x100 -k 20 --mod 1e9+7", "rows"),
    ("count knights 8x100 -k 200 --mod 1e9+7", "cells"),
    ("count knights 10x100 -k 10 --mod 1e9+7", "series"),
    ("count knights 14x14 --mod 1e9+7", "ranked"),
    ("count knights 6x10^18 --mod 1e9+7", "recurrence"),
    ("count dominoes 14x6000", "recurrence"),
    ("count knights 7x10^5 --mod 10^8", "power"),
    ("count dominoes 14x100 -k 700 --mod 1e9+7", "rows"),
    ("count hard-squares 22x22 --mod 1e9+7", "ranked"),
    ("count paths 12x12 --mod 1e9+7", "ranked"),
    ("count connected-sets 9x9 --mod 1e9+7", "cells"),
    ("count ../docs/still-life.toml 7x7 --mod 1e9+7", "frontier"),
    ("count knights 30x30 -k 5", "polynomial"),
    ("count kings 10^9x10^9 -k 8 --wrap torus", "polynomial"),
    ("max kings 4x10^12 --mod 1e9+7", "power"),
];

/// Jobs that are too large to run here, with the strategy that `explain` must name.
const PLANS: [(&str, &str); 4] = [
    ("knights 18x18 --mod 1e9+7", "ranked"),
    ("knights 12x10^18 -k 20 --mod 1e9+7", "series"),
    ("paths 16x16", "ranked"),
    ("../docs/still-life.toml 10x10 --mod 1e9+7", "frontier"),
];

#[test]
fn each_job_takes_its_strategy() {
    let lines = RUNS.map(|(job, strategy)| (job.to_owned(), strategy));
    for (line, strategy) in lines.into_iter().chain(PLANS.map(|(job, strategy)| (format!("explain {job}"), strategy))) {
        assert_eq!(object(&format!("rowsweep {line} {MACHINE}"))["strategy"], strategy, "{line}");
    }
}

#[test]
fn a_plan_that_is_cut_short_is_the_same_every_time() {
    // The memory that `frontier` holds is measured, and with more threads it depends a little on their timing.
    let explain = || object("rowsweep explain ../docs/still-life.toml 13x13 --threads 1 --memory 1G");
    assert_eq!(explain(), explain());
}

#[test]
fn an_estimate_does_not_depend_on_which_strategies_were_asked_before() {
    for job in ["knights 16x40 -k 30 --mod 1e9+7", "kings 24x24"] {
        let route = |options: &str, strategy: &str| -> Value {
            let plan = object(&format!("rowsweep explain {job} {options} {MACHINE}"));
            let mut routes = plan["routes"].as_array().unwrap().iter();
            routes.find(|route| route["strategy"] == strategy).unwrap()["estimate"]["states"].clone()
        };
        let alone = route("--strategy cells", "cells");
        assert!(!alone.is_null(), "{job}");
        assert_eq!(route("", "cells"), alone, "{job}");
        assert_eq!(route("", "ranked"), alone, "{job}");
    }
}
