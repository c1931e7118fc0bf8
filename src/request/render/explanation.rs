//! The reply to `explain` is rendered as a table of the routes, followed by the planner's choice and its reason.

use std::iter;

use itertools::Itertools;
use serde_json::{Value, json};

use super::format::{Render, aligned, header, record};
use crate::plan::{Estimate, Explanation, Route};
use crate::platform::{show_bytes, show_number, show_seconds};

fn direction(route: &Route) -> String {
    if route.as_graph {
        return "as a graph".to_owned();
    }
    let side = route
        .axis
        .map_or_else(|| if route.turned { "turned" } else { "as given" }.to_owned(), |axis| format!("along {axis}"));
    format!("{side}{}", if route.sums_as_grades { ", sums as grades" } else { "" })
}

/// Returns the states, edges, time and memory of an estimate. `~` marks an extrapolated size, and `>` a lower bound.
fn figures(estimate: &Estimate) -> [String; 4] {
    let size = |number: f64| match estimate {
        Estimate { exact: true, .. } => show_number(number),
        Estimate { is_floor: true, .. } if number <= 1.0 => "-".to_owned(),
        Estimate { is_floor: true, .. } => format!(">{}", show_number(number)),
        _ if number == 0.0 || number >= 1e300 => show_number(number),
        _ => format!("~{}", show_number(number)),
    };
    let time = if estimate.known { show_seconds(estimate.seconds) } else { "unknown".to_owned() };
    let memory = if estimate.is_floor { "unknown".to_owned() } else { show_bytes(estimate.bytes) };
    [size(estimate.states), size(estimate.edges), time, memory]
}

impl Render for Explanation {
    fn lines(&self) -> impl Iterator<Item = String> {
        let rows = self.routes.iter().enumerate().map(|(index, route)| {
            let mut row = record![route.strategy, direction(route)];
            row.extend(route.estimate.as_ref().map_or_else(|| ["-"; 4].map(str::to_owned), figures));
            row.extend((self.chosen == Some(index)).then(|| "chosen".to_owned()).or_else(|| route.obstacle.clone()));
            row
        });
        let header = record!["strategy", "board", "states", "edges", "time", "memory"];
        let chosen = self.chosen.map_or("none", |index| &self.routes[index].strategy);
        let limit = show_bytes(self.memory as f64);
        let frontier = self.frontier_width.map(|width| format!("frontier width: {width} vertices"));
        aligned(iter::once(header).chain(rows)).chain([String::new()]).chain(frontier).chain([
            format!("chosen: {chosen}"),
            format!("why: {}", self.reason),
            format!("instruction set: {}; threads: {}; memory limit: {limit}", self.simd, self.threads),
        ])
    }

    fn json(&self) -> Value {
        let routes = self.routes.iter().map(|route| {
            let estimate = route.estimate.as_ref().map(|Estimate { states, edges, seconds, bytes, exact, known, .. }| {
                json!({ "states": states, "edges": edges, "seconds": seconds, "bytes": bytes, "exact": exact, "known": known })
            });
            json!({ "strategy": route.strategy, "turned": route.turned, "axis": route.axis, "as_graph": route.as_graph, "sums_as_grades": route.sums_as_grades, "estimate": estimate, "obstacle": route.obstacle })
        });
        let chosen = self.chosen.map(|index| &self.routes[index]);
        json!({
            "routes": routes.collect_vec(),
            "strategy": chosen.map(|route| &route.strategy),
            "turned": chosen.map(|route| route.turned),
            "sums_as_grades": chosen.map(|route| route.sums_as_grades),
            "axis": chosen.and_then(|route| route.axis),
            "as_graph": chosen.map(|route| route.as_graph),
            "frontier_width": self.frontier_width,
            "can_shard": self.can_shard,
            "reason": self.reason,
            "simd": self.simd.to_string(),
            "threads": self.threads,
            "memory": self.memory,
        })
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let rows = self.routes.iter().enumerate().map(|(index, route)| {
            let is_chosen = self.chosen == Some(index);
            let figures = route.estimate.as_ref().map(|&Estimate { states, edges, seconds, bytes, .. }| {
                [states, edges, seconds, bytes].map(|figure| figure.to_string())
            });
            let is_known = route.estimate.is_some_and(|estimate| estimate.known);
            let verdict = record![
                route.obstacle.as_deref().unwrap_or_default(),
                is_known,
                route.sums_as_grades,
                route.axis.iter().join(""),
                route.as_graph
            ];
            [record![route.strategy, route.turned, is_chosen], figures.unwrap_or_default().into(), verdict].concat()
        });
        iter::once(header(
            "strategy turned chosen states edges seconds bytes obstacle known sums_as_grades axis as_graph",
        ))
        .chain(rows)
    }
}
