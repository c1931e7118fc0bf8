//! Samples and listings are printed one configuration at a time, as they are found.

use std::io::Write;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::format::{OutputFormat, header, print_json_list, print_records, record, write_failed};
use crate::counter::Settings;
use crate::error::Result;
use crate::lower::Style;
use crate::request::listing::Listing;
use crate::request::options::Options;
use crate::sample::{Configuration, Placement};
use crate::topology::{BoardShape, Place};

pub(super) fn print_listing(listing: &Listing, options: &Options, notes: &Settings, out: &mut dyn Write) -> Result<()> {
    let total = listing.rest.total();
    if total.is_zero() {
        let is_weighted = !options.query.weights.is_empty();
        notes.note(if is_weighted { "no configuration has a weight above 0" } else { "there is no configuration" });
    } else if let (Some(seed), None) = (listing.seed, options.seed) {
        notes.note(&format!("seed {seed}: --seed {seed} draws the same again"));
    } else if listing.seed.is_none() && options.from >= total.clone().into_count() {
        notes.note(&format!("--from is past the last of the {total} configurations; the first is 0"));
    }
    match options.format {
        OutputFormat::Text if total.is_zero() => writeln!(out, "none").map_err(write_failed)?,
        OutputFormat::Text | OutputFormat::BFile => print_text(listing, out)?,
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

/// Returns the names of the columns that say where a cell is.
pub(super) fn cell_header(shape: &BoardShape) -> &'static str {
    match (shape.vertices(), shape.height()) {
        (Some(_), _) => "vertex",
        (_, Some(_)) => "x y z",
        _ => "x y",
    }
}

/// Returns the fields of those columns.
pub(super) fn cell_fields(shape: &BoardShape, cell: Place) -> Vec<String> {
    shape
        .vertices()
        .map_or_else(|| shape.coordinates(cell).iter().map(usize::to_string).collect(), |names| record![names[cell.0]])
}

/// Returns the names of the columns for both ends of an edge.
pub(super) fn edge_header(shape: &BoardShape) -> String {
    ["from", "to"]
        .iter()
        .cartesian_product(cell_header(shape).split(' '))
        .map(|(end, name)| format!("{end}_{name}"))
        .join(" ")
}

/// Prints a record for each cell, pile or listed edge. In a tiling it names the placement that covers the cell, and which of
/// its cells that is.
fn print_csv(listing: &Listing, out: &mut dyn Write) -> Result<()> {
    let shape = &listing.rest.shape();
    let records = |(number, shown): (usize, Configuration)| {
        if shown.style == Style::Links {
            return shown
                .edges()
                .map(|[from, to]| [record![number], cell_fields(shape, from), cell_fields(shape, to)].concat())
                .collect();
        }
        let mut owners = hashbrown::HashMap::new();
        for (owner, tile) in shown.tiles.iter().enumerate() {
            owners.extend(tile.cells.iter().enumerate().map(|(part, &cell)| (cell, [owner, part])));
        }
        let piles = shown.piles.iter().enumerate();
        let mut records = piles.map(|(pile, size)| record![number, pile, size]).collect_vec();
        for (y, row) in shown.cells.iter().enumerate() {
            for (x, value) in row.iter().enumerate().filter_map(|(x, value)| Some((x, (*value)?))) {
                let owner = owners.get(&(x, y)).map_or_else(|| record!["", ""], |[owner, part]| record![owner, part]);
                records.push([record![number], cell_fields(shape, (x, y)), record![value], owner].concat());
            }
        }
        records
    };
    let header = header(&match listing.rest.style() {
        Style::Piles => "sample pile size".to_owned(),
        Style::Links => format!("sample {}", edge_header(shape)),
        _ => format!("sample {} value placement part", cell_header(shape)),
    });
    let found = listing.configurations();
    found
        .process_results(|found| print_records([header].into_iter().chain(found.enumerate().flat_map(records)), out))?
}

/// Returns a cell as its coordinates, or as the name of its vertex.
pub(super) fn cell_json(shape: &BoardShape, cell: Place) -> Value {
    shape.vertices().map_or_else(|| json!(shape.coordinates(cell)), |names| json!(names[cell.0]))
}

/// Returns rows as a list of them, or in space as a list of layers. A graph's only row stands alone.
pub(super) fn grid_json<T: Serialize>(shape: &BoardShape, rows: &[Vec<T>]) -> Value {
    match (shape.vertices(), shape.height()) {
        (Some(_), _) => json!(rows.iter().flatten().collect_vec()),
        (_, Some(_)) => json!(shape.by_layer(rows).collect_vec()),
        _ => json!(rows),
    }
}

pub(super) fn placement_json(shape: &BoardShape, placement: &Placement) -> Value {
    let cells = placement.cells.iter().map(|&cell| cell_json(shape, cell)).collect_vec();
    json!({ "name": placement.name, "orientation": placement.orientation, "cells": cells })
}

/// Prints one object, a configuration at a time. Tiles, edges and layouts are a second list, for which all are found again.
fn print_json(listing: &Listing, out: &mut dyn Write) -> Result<()> {
    let mut opening =
        json!({ "total": listing.rest.total().to_string(), "seed": listing.seed.map(|seed| seed.to_string()) });
    if let Some(names) = listing.rest.shape().vertices() {
        opening["vertices"] = json!(names);
    }
    write!(out, "{}", opening.to_string().trim_end_matches('}')).map_err(write_failed)?;
    let mut print_list = |key: &str, item: fn(Configuration) -> Value| {
        write!(out, ",\"{key}\":").map_err(write_failed)?;
        print_json_list(listing.configurations().map_ok(item), out)
    };
    print_list("samples", |shown| match shown.style {
        Style::Piles => json!([shown.piles.iter().map(ToString::to_string).collect_vec()]),
        _ => grid_json(shown.shape(), &shown.cells),
    })?;
    if listing.rest.style() == Style::Tiles {
        print_list("tiles", |shown| shown.tiles.iter().map(|tile| placement_json(shown.shape(), tile)).collect())?;
    } else if listing.rest.style() == Style::Links {
        print_list("edges", |shown| {
            shown.edges().map(|ends| json!(ends.map(|end| cell_json(shown.shape(), end)))).collect()
        })?;
    } else if listing.rule.layout.is_some() {
        print_list("layouts", |shown| json!(shown.layout))?;
    }
    writeln!(out, "}}").map_err(write_failed)
}
