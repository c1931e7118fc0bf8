//! The reply to `bench` is rendered as a table of the runs, followed by the strategies that were skipped.

use std::iter;

use dashu_int::IBig;
use itertools::Itertools;
use serde_json::{Value, json};

use super::format::{Render, aligned, header, record};
use crate::counter::{Bench, Timing};
use crate::platform::{show_bytes, show_seconds};
use crate::request::bench::Benches;

fn is_chosen(bench: &Bench, run: &Timing) -> bool {
    bench.chosen.as_ref() == Some(&run.strategy)
}

impl Render for Benches {
    fn lines(&self) -> impl Iterator<Item = String> {
        let rows = self.runs().map(|(n, bench, run)| {
            let is_best = bench.runs.iter().all(|other| other.seconds() >= run.seconds());
            let notes = [(is_best, "fastest"), (is_chosen(bench, run), "chosen"), (run.turned, "turned")];
            let notes = notes.into_iter().filter(|&(holds, _)| holds).map(|(_, note)| note.to_owned());
            let notes = notes.chain((!bench.agrees()).then(|| format!("count {}", run.number))).join(", ");
            let [build, sweep, total] = [run.build_seconds, run.run_seconds, run.seconds()].map(show_seconds);
            let row =
                record![run.strategy, run.states, run.edges, build, sweep, total, show_bytes(run.bytes as f64), notes];
            n.map(IBig::to_string).into_iter().chain(row).collect()
        });
        let columns = header("strategy states edges build run total memory");
        let header = self.0[0].0.as_ref().map(|_| "N".to_owned()).into_iter().chain(columns).collect();
        let skipped = self.skipped().map(|(n, name, reason)| ((name, reason.to_string()), n)).into_group_map();
        let skipped = skipped.into_iter().sorted().map(|((name, reason), values)| {
            let values = values.into_iter().flatten().join(", ");
            format!("skipped {name}{}{values}: {reason}", if values.is_empty() { "" } else { " at N=" })
        });
        let verdict = match &self.0[..] {
            _ if !self.agree() => "the answers DIFFER".to_owned(),
            [(_, bench)] => format!("the answers agree: {}", bench.runs[0].number),
            _ => "the answers agree".to_owned(),
        };
        aligned(iter::once(header).chain(rows)).chain([String::new()]).chain(skipped).chain([verdict])
    }

    fn json(&self) -> Value {
        let runs = self.runs().map(|(n, bench, run)| {
            json!({
                "n": n.map(IBig::to_string),
                "strategy": run.strategy,
                "turned": run.turned,
                "chosen": is_chosen(bench, run),
                "count": run.number.to_string(),
                "states": run.states,
                "edges": run.edges,
                "build_seconds": run.build_seconds,
                "run_seconds": run.run_seconds,
                "seconds": run.seconds(),
                "bytes": run.bytes,
            })
        });
        let skipped = self.skipped().map(
            |(n, name, reason)| json!({ "n": n.map(IBig::to_string), "strategy": name, "reason": reason.to_string() }),
        );
        json!({ "runs": runs.collect_vec(), "skipped": skipped.collect_vec(), "agree": self.agree() })
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let runs = self.runs().map(|(n, bench, run)| {
            let head =
                record![n.iter().join(""), run.strategy, run.number, run.turned, is_chosen(bench, run), bench.agrees()];
            [head, record![run.states, run.edges, run.bytes, run.build_seconds, run.run_seconds, run.seconds(), ""]]
                .concat()
        });
        let skipped = self.skipped().map(|(n, name, reason)| {
            [record![n.iter().join(""), name], vec![String::new(); 10], record![reason]].concat()
        });
        let names = "n strategy count turned chosen agree states edges bytes build_seconds run_seconds seconds skipped";
        iter::once(header(names)).chain(runs).chain(skipped)
    }
}
