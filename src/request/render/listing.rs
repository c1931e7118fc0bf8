//! Samples and listings are printed one configuration at a time, as they are found.

use std::io::Write;

use itertools::Itertools;
use serde_json::{Value, json};

use super::format::{OutputFormat, header, print_json_list, print_records, record, write_failed};
use crate::counter::Settings;
use crate::error::Result;
use crate::lower::Style;
use crate::request::listing::Listing;
use crate::request::options::Options;
use crate::sample::{Configuration, Placement};

pub(super) fn print_listing(listing: &Listing, options: &Options, notes: &Settings, out: &mut dyn Write) -> Result<()> {
    let total = listing.rest.total();
    if total.is_zero() {
        notes.note("there is no configuration");
    } else if let (Some(seed), None) = (listing.seed, options.seed) {
        notes.note(&format!("seed {seed}: --seed {seed} draws the same again"));
    } else if options.from >= *total {
        notes.note(&format!("--from is past the last of the {total} configurations; the first is 0"));
    }
    match options.format {
        OutputFormat::Text if total.is_zero() => writeln!(out, "none").map_err(write_failed)?,
        OutputFormat::Text => print_text(listing, out)?,
        OutputFormat::Csv => print_csv(listing, out)?,
        OutputFormat::Json => print_json(listing, out)?,
    }
    out.flush().map_err(write_failed)
}

fn print_text(listing: &Listing, out: &mut dyn Write) -> Result<()> {
    listing.configurations().enumerate().try_for_each(|(number, shown)| {
        let shown = shown?;
        let gap = if number == 0 || shown.style == Style::Piles { "" } else { "\n" };
        writeln!(out, "{gap}{shown}").map_err(write_failed)
    })
}

/// Prints a record for each cell or pile. In a tiling it names the placement that covers the cell, and which of its cells that is.
fn print_csv(listing: &Listing, out: &mut dyn Write) -> Result<()> {
    let records = |(number, shown): (usize, Configuration)| {
        let mut owners = hashbrown::HashMap::new();
        for (owner, tile) in shown.tiles.iter().enumerate() {
            owners.extend(tile.cells.iter().enumerate().map(|(part, &cell)| (cell, [owner, part])));
        }
        let piles = shown.piles.iter().enumerate();
        let mut records = piles.map(|(pile, size)| record![number, pile, size]).collect_vec();
        for (y, row) in shown.cells.iter().enumerate() {
            for (x, value) in row.iter().enumerate().filter_map(|(x, value)| Some((x, (*value)?))) {
                let owner = owners.get(&(x, y)).map_or_else(|| record!["", ""], |[owner, part]| record![owner, part]);
                records.push(record![number, x, y, value].into_iter().chain(owner).collect());
            }
        }
        records
    };
    let header = header(if listing.rule.has_board() { "sample x y value placement part" } else { "sample pile size" });
    let found = listing.configurations();
    found
        .process_results(|found| print_records([header].into_iter().chain(found.enumerate().flat_map(records)), out))?
}

pub(super) fn placement_json(placement: &Placement) -> Value {
    json!({ "name": placement.name, "orientation": placement.orientation, "cells": placement.cells })
}

/// Prints one object, a configuration at a time. Tiles and layouts are a second list, for which all are found again.
fn print_json(listing: &Listing, out: &mut dyn Write) -> Result<()> {
    let opening =
        json!({ "total": listing.rest.total().to_string(), "seed": listing.seed.map(|seed| seed.to_string()) });
    write!(out, "{}", opening.to_string().trim_end_matches('}')).map_err(write_failed)?;
    let mut print_list = |key: &str, item: fn(Configuration) -> Value| {
        write!(out, ",\"{key}\":").map_err(write_failed)?;
        print_json_list(listing.configurations().map_ok(item), out)
    };
    print_list("samples", |shown| match shown.style {
        Style::Piles => json!([shown.piles.iter().map(ToString::to_string).collect_vec()]),
        _ => json!(shown.cells),
    })?;
    if listing.rule.cell_rule().is_some_and(|rule| !rule.tiles.is_empty()) {
        print_list("tiles", |shown| shown.tiles.iter().map(placement_json).collect())?;
    } else if listing.rule.layout.is_some() {
        print_list("layouts", |shown| json!(shown.layout))?;
    }
    writeln!(out, "}}").map_err(write_failed)
}
