//! This module draws configurations as text for the terminal.

use std::fmt;

use itertools::{Itertools, iproduct};
use ndarray::Array2;

use super::configuration::Configuration;
use crate::lower::Style;
use crate::model::offset::{X, Y, Z};
use crate::topology::BoardEdge;

/// The box-drawing character for each set of arms. The index adds 1 for left, 2 for right, 4 for up and 8 for down.
const JUNCTIONS: [char; 16] = [' ', '╴', '╶', '─', '╵', '┘', '└', '┴', '╷', '┐', '┌', '┬', '│', '┤', '├', '┼'];

fn junction(arms: [bool; 4]) -> char {
    JUNCTIONS[arms.iter().rfold(0, |bits, &arm| 2 * bits + usize::from(arm))]
}

impl Configuration {
    /// Draws a line for each row of each layer.
    fn value_lines(&self) -> Vec<Vec<String>> {
        let digits = self.cells.iter().flatten().flatten().max().map_or(1, |most| most.to_string().len());
        let mark = |value: &Option<u32>| match (value, self.style) {
            (None, _) => format!("{:>digits$}", "#"),
            (Some(0), Style::Pieces) => "·".to_owned(),
            (Some(_), Style::Pieces) => "●".to_owned(),
            (Some(value), _) => format!("{value:digits$}"),
        };
        self.shape()
            .by_layer(&self.cells)
            .map(|rows| rows.iter().map(|row| row.iter().map(mark).join(" ")).collect())
            .collect()
    }

    /// Draws each cell as a point, joined by the chosen edges. An edge across a seam leaves on one side and comes back
    /// on the other.
    fn edge_lines(&self) -> Vec<String> {
        let (width, length) = self.size();
        let stroke = |is_there| if is_there { '─' } else { ' ' };
        let has_margin = (0..length).any(|y| self.arms(0, y)[0]);
        let line = |y: usize| {
            let points = (0..width).flat_map(|x| {
                let arms = self.arms(x, y);
                let point = if arms == [false; 4] { self.cells[y][x].map_or('#', |_| '·') } else { junction(arms) };
                [point, stroke(arms[1])]
            });
            has_margin.then(|| stroke(self.arms(0, y)[0])).into_iter().chain(points).collect()
        };
        (0..length).map(line).collect()
    }

    /// Whether an edge joins two cells that touch within a layer, without crossing a seam.
    fn is_short(&self, edge: &BoardEdge) -> bool {
        let [from, to] = edge.ends.map(|end| self.shape().gluing.position(end));
        edge.step[Z] == 0
            && [X, Y]
                .into_iter()
                .all(|axis| edge.step[axis].abs() <= 1 && to[axis] as i32 - from[axis] as i32 == edge.step[axis])
    }

    /// Draws each cell of each layer as a point, with strokes for the [short](Self::is_short) edges between them.
    fn link_lines(&self) -> Vec<Vec<String>> {
        let (gluing, [width, length, height]) = (self.shape().gluing, self.shape().gluing.sides);
        let mut layers = vec![vec![vec![' '; 2 * width - 1]; 2 * length - 1]; height];
        for (z, y, x) in iproduct!(0..height, 0..length, 0..width) {
            layers[z][2 * y][2 * x] =
                self.cells[z * length + y][x].map_or('#', |degree| if degree == 0 { '·' } else { '●' });
        }
        for edge in self.links.iter().filter(|edge| self.is_short(edge)) {
            let [from, to] = edge.ends.map(|end| gluing.position(end));
            let stroke = &mut layers[from[Z]][from[Y] + to[Y]][from[X] + to[X]];
            *stroke = match edge.step {
                _ if *stroke != ' ' => '╳',
                [_, 0, _] => '─',
                [0, _, _] => '│',
                [dx, dy, _] if dx == dy => '╲',
                _ => '╱',
            };
        }
        layers.into_iter().map(|lines| lines.into_iter().map(String::from_iter).collect()).collect()
    }

    /// Draws the outlines of the tiles in each layer. In space each cell shows which tile covers it. In the plane it shows
    /// the number of its kind, if there are several.
    fn tile_lines(&self) -> Vec<Vec<String>> {
        let [width, length, _] = self.shape().gluing.sides;
        let has_kinds = self.tiles.iter().any(|placement| placement.tile > 0);
        let mark = |value: &Option<u32>| {
            value.map_or("#".to_owned(), |tile| if has_kinds { tile.to_string() } else { String::new() })
        };
        let mut marks = self.cells.iter().map(|row| row.iter().map(mark).collect_vec()).collect_vec();
        if self.shape().height().is_some() {
            for (tile, mark) in self.tiles.iter().zip(self.tile_marks()) {
                tile.cells.iter().for_each(|&(x, row)| marks[row][x] = printable(&mark));
            }
        }
        let room = marks.iter().flatten().map(|mark| mark.chars().count()).fold(3, usize::max);

        let layer = |(outlines, marks): (Array2<[bool; 2]>, &[Vec<String>])| {
            let corners = |y: usize| {
                let corner = |x: usize| {
                    let ([right, down], left, up) =
                        (outlines[[y, x]], x > 0 && outlines[[y, x - 1]][0], y > 0 && outlines[[y - 1, x]][1]);
                    format!("{}{}", junction([left, right, up, down]), if right { "─" } else { " " }.repeat(room))
                };
                (0..=width).map(corner).collect()
            };
            let insides = |y: usize| {
                let inside = |x: usize| {
                    format!(
                        "{}{:^room$}",
                        if outlines[[y, x]][1] { '│' } else { ' ' },
                        marks[y].get(x).map_or("", String::as_str)
                    )
                };
                (0..=width).map(inside).collect()
            };
            (0..=length).map(corners).interleave((0..length).map(insides)).collect()
        };
        self.outlines().into_iter().zip(self.shape().by_layer(&marks)).map(layer).collect()
    }

    /// Lists the values of a graph's vertices, or its edges or tiles, in the form in which such files are read.
    fn vertex_lines(&self, names: &[String]) -> Vec<String> {
        let name = |&(vertex, _): &(usize, usize)| quoted(&names[vertex]);
        let value = |(name, value): (&String, &Option<u32>)| Some(format!("{} {}", quoted(name), (*value)?));
        let lines: Vec<String> = match self.style {
            Style::Links => self.edges().map(|ends| ends.iter().map(name).join(" ")).collect(),
            Style::Tiles => self
                .tiles
                .iter()
                .map(|tile| format!("{}: {}", printable(&tile.name), tile.cells.iter().map(name).join(" ")))
                .collect(),
            _ => names.iter().zip(&self.cells[0]).filter_map(value).collect(),
        };
        if lines.is_empty() { vec!["(nothing)".to_owned()] } else { lines }
    }

    /// Puts the drawings of the layers side by side, under their numbers.
    fn side_by_side(&self, mut layers: Vec<Vec<String>>) -> Vec<String> {
        if self.shape().height().is_none() {
            return layers.concat();
        }
        layers.iter_mut().enumerate().for_each(|(z, lines)| lines.insert(0, format!("z={z}")));
        let room = layers.iter().flatten().map(|line| line.trim_end().chars().count()).max().unwrap_or(0);
        (0..layers[0].len())
            .map(|line| layers.iter().map(|lines| format!("{:room$}", lines[line].trim_end())).join("   "))
            .collect()
    }
}

/// Replaces the control characters that a terminal would act on.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Returns a vertex's name, in double quotes if it would not read as one name without them.
fn quoted(name: &str) -> String {
    let is_plain = !name.is_empty()
        && !name.contains(|mark: char| mark.is_whitespace() || mark.is_control() || "\",;#(){}".contains(mark));
    if is_plain { name.to_owned() } else { format!("\"{}\"", printable(name).replace('"', "\"\"")) }
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = match self.style {
            Style::Piles => vec![self.layout.clone().unwrap_or_else(|| self.piles.iter().join(" "))],
            _ if self.cells.is_empty() => vec!["(no cells)".to_owned()],
            _ if let Some(names) = self.shape().vertices() => self.vertex_lines(names),
            Style::Pieces | Style::Values => self.side_by_side(self.value_lines()),
            Style::Edges => self.edge_lines(),
            Style::Links => {
                let listed = self.links.iter().filter(|edge| !self.is_short(edge));
                let listed = listed.map(|edge| edge.ends.map(|end| self.shape().cell_in_words(end)).join(" ─ "));
                self.side_by_side(self.link_lines()).into_iter().chain(listed).collect()
            }
            Style::Tiles => self.side_by_side(self.tile_lines()),
        };
        write!(f, "{}", lines.iter().map(|line| line.trim_end()).format("\n"))
    }
}
