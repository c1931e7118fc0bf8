//! Marginals are rendered as grids of counts by cell or by edge, or as a list of edges or of placements of tiles.

use std::iter;

use itertools::Itertools;
use serde_json::{Value, json};

use super::format::{Render, aligned, header, record};
use super::listing::{cell_fields, cell_header, cell_json, edge_header, grid_json, placement_json};
use crate::{arith::Number, lower::Style, sample::Marginals, topology::Place};

impl Marginals<Number> {
    /// Returns the grids that go with the rule, by name. Tilings and listed edges have none. It may change in any release.
    #[doc(hidden)]
    pub fn grids(&self) -> Vec<(&str, &[Vec<Option<Number>>])> {
        match self.style {
            Style::Tiles | Style::Links => Vec::new(),
            Style::Edges => vec![("right", &self.right), ("down", &self.down)],
            _ => vec![("cells", &self.cells)],
        }
    }

    /// Returns whether the counts are those of [`Self::edges`]. It may change in any release.
    #[doc(hidden)]
    pub fn lists_edges(&self) -> bool {
        self.style == Style::Links
    }

    fn in_words(&self, cells: &[Place]) -> String {
        cells.iter().map(|&cell| self.shape().cell_in_words(cell)).join(" ")
    }

    fn placement_records(&self) -> impl Iterator<Item = Vec<String>> {
        self.placements.iter().map(|(placement, count)| {
            record![placement.name, placement.orientation, self.in_words(&placement.cells), count]
        })
    }

    /// Returns a line for each row of a grid, with the layers side by side, or a line for each vertex.
    fn grid_lines(&self, grid: &[Vec<Option<Number>>]) -> Vec<String> {
        if let Some(names) = self.shape().vertices() {
            let counts = names.iter().zip(grid.iter().flatten());
            return aligned(counts.filter_map(|(name, count)| Some(record![name, count.as_ref()?]))).collect();
        }
        let digits = grid.iter().flatten().flatten().map(|count| count.to_string().len()).max().unwrap_or(1);
        let field = |count: &Option<Number>| {
            let text = count.as_ref().map_or("#".to_owned(), Number::to_string);
            " ".repeat(digits - text.len()) + &text
        };
        let layers = self.shape().by_layer(grid).collect_vec();
        let line = |y: usize| layers.iter().map(|rows| rows[y].iter().map(field).join(" ")).join(" | ");
        (0..layers.first().map_or(0, |rows| rows.len())).map(line).collect()
    }
}

impl Render for Marginals<Number> {
    fn lines(&self) -> impl Iterator<Item = String> {
        let grids = self
            .grids()
            .into_iter()
            .flat_map(|(name, grid)| iter::once(format!("{name}:")).chain(self.grid_lines(grid)));
        let edges = self.edges().map(|(ends, count)| record![self.in_words(&ends), count]);
        let lines = iter::once(format!("total: {}", self.total))
            .chain(grids)
            .chain(aligned(self.placement_records().chain(edges)));
        lines.map(|line| line.replace(char::is_control, " "))
    }

    fn json(&self) -> Value {
        let (mut object, shape) = (json!({ "total": self.total.to_string() }), self.shape());
        if let Some(names) = shape.vertices() {
            object["vertices"] = json!(names);
        }
        for (name, grid) in self.grids() {
            let row =
                |row: &Vec<Option<Number>>| row.iter().map(|count| count.as_ref().map(Number::to_string)).collect();
            object[name] = grid_json(shape, &grid.iter().map(row).collect_vec());
        }
        if self.style == Style::Tiles {
            let placements = self.placements.iter().map(|(placement, count)| {
                let mut placement = placement_json(shape, placement);
                placement["count"] = count.to_string().into();
                placement
            });
            object["placements"] = placements.collect();
        } else if self.lists_edges() {
            let edge = |(ends, count): ([Place; 2], &Number)| json!({ "cells": ends.map(|end| cell_json(shape, end)), "count": count.to_string() });
            object["edges"] = self.edges().map(edge).collect();
        }
        object
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let (shape, grids) = (self.shape(), self.grids());
        let names = match self.style {
            Style::Tiles => "name orientation cells count".to_owned(),
            Style::Links => format!("{} count", edge_header(shape)),
            Style::Edges => "x y right down".to_owned(),
            _ => format!("{} count", cell_header(shape)),
        };
        let has_grids = !grids.is_empty();
        let cells =
            self.holes.indexed_iter().filter(move |(_, is_hole)| !**is_hole && has_grids).map(move |((row, x), _)| {
                let counts = grids.iter().flat_map(|(_, grid)| &grid[row][x]).map(Number::to_string);
                cell_fields(shape, (x, row)).into_iter().chain(counts).collect()
            });
        let edges = self
            .edges()
            .map(|([from, to], count)| [cell_fields(shape, from), cell_fields(shape, to), record![count]].concat());
        let (records, total) = (cells.chain(edges).chain(self.placement_records()), [self.total.to_string()]);
        iter::once(header(&format!("{names} total")))
            .chain(records.map(move |fields: Vec<String>| [&fields[..], &total].concat()))
    }
}
