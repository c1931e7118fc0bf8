//! The planner's reasons, as `explain` prints them.

use std::iter;

use itertools::Itertools;
use serde_json::{Value, json};

use super::render::{Render, aligned, record};
use crate::{
    Estimate, Explanation, Route,
    limits::{show_bytes, show_number, show_seconds},
};

fn axis(route: &Route) -> &'static str {
    if route.turned { "turned" } else { "as given" }
}

fn figures(estimate: &Estimate) -> [String; 4] {
    let about = if estimate.exact { "" } else { "~" };
    let [states, edges] = [estimate.states, estimate.edges].map(|number| format!("{about}{}", show_number(number)));
    [states, edges, show_seconds(estimate.seconds), show_bytes(estimate.bytes)]
}

impl Render for Explanation {
    fn lines(&self) -> impl Iterator<Item = String> {
        let rows = self.routes.iter().enumerate().map(|(number, route)| {
            let mut row = record([&route.strategy, axis(route)]);
            row.extend(route.estimate.as_ref().map_or_else(|| ["-"; 4].map(str::to_owned), figures));
            row.extend((self.chosen == Some(number)).then(|| "chosen".to_owned()).or_else(|| route.obstacle.clone()));
            row
        });
        let header = record(["strategy", "board", "states", "edges", "time", "memory"]);
        let chosen = self.chosen.map_or("none", |number| &self.routes[number].strategy);
        let limit = show_bytes(self.memory as f64);
        aligned(iter::once(header).chain(rows)).chain([
            String::new(),
            format!("chosen: {chosen}"),
            format!("why: {}", self.reason),
            format!("instruction set: {}; threads: {}; memory limit: {limit}", self.simd, self.threads),
        ])
    }

    fn json(&self) -> Value {
        let routes = self.routes.iter().map(|route| {
            let estimate = route.estimate.as_ref().map(|Estimate { states, edges, seconds, bytes, exact, .. }| {
                json!({ "states": states, "edges": edges, "seconds": seconds, "bytes": bytes, "exact": exact })
            });
            json!({ "strategy": route.strategy, "turned": route.turned, "estimate": estimate, "obstacle": route.obstacle })
        });
        let chosen = self.chosen.map(|number| &self.routes[number]);
        json!({
            "routes": routes.collect_vec(),
            "strategy": chosen.map(|route| &route.strategy),
            "turned": chosen.map(|route| route.turned),
            "reason": self.reason,
            "simd": self.simd.to_string(),
            "threads": self.threads,
            "memory": self.memory,
        })
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let rows = self.routes.iter().enumerate().map(|(number, route)| {
            let is_chosen = self.chosen == Some(number);
            let figures = route.estimate.as_ref().map(|&Estimate { states, edges, seconds, bytes, .. }| {
                [states, edges, seconds, bytes].map(|figure| figure.to_string())
            });
            let mut row = record([&route.strategy, &route.turned.to_string(), &is_chosen.to_string()]);
            row.extend(figures.unwrap_or_default());
            row.push(route.obstacle.clone().unwrap_or_default());
            row
        });
        iter::once(record(["strategy", "turned", "chosen", "states", "edges", "seconds", "bytes", "obstacle"]))
            .chain(rows)
    }
}
