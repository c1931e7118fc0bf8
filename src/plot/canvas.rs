//! Shapes and text at given points.

use itertools::Itertools;
use svg::{
    Node,
    node::element::{Circle, Group, Path, Rectangle, Text},
};

use super::palette::INK;

pub(super) type Point = (f64, f64);

/// The width of a character in font sizes, on the generous side.
const CHARACTER: f64 = 0.6;

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// In the middle, and read from below.
    Upright,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Canvas {
    pub(super) group: Group,
    /// How far right and down the drawing reaches.
    pub(super) size: Point,
}

/// XML has no way to write the other characters.
pub(super) fn printable(text: &str) -> String {
    text.replace(|mark: char| mark.is_control() || matches!(mark, '\u{fffe}' | '\u{ffff}'), " ")
}

pub(super) fn text_width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * CHARACTER
}

fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

impl Canvas {
    fn add(&mut self, node: impl Node, (right, bottom): Point) {
        self.group.append(node);
        self.size = (self.size.0.max(right), self.size.1.max(bottom));
    }

    pub(super) fn rectangle(&mut self, (x, y): Point, (width, height): Point, colour: &str) {
        let shape = Rectangle::new().set("x", short(x)).set("y", short(y)).set("fill", colour);
        self.add(shape.set("width", short(width)).set("height", short(height)), (x + width, y + height));
    }

    pub(super) fn circle(&mut self, (x, y): Point, radius: f64, colour: &str) {
        let shape = Circle::new().set("cx", short(x)).set("cy", short(y)).set("r", short(radius));
        self.add(shape.set("fill", colour), (x + radius, y + radius));
    }

    /// Lines, each through some points, as one element.
    pub(super) fn lines<L: AsRef<[Point]>>(&mut self, lines: &[L], width: f64, colour: &str) {
        let line = |line: &L| {
            format!("M{}", line.as_ref().iter().map(|&(x, y)| format!("{} {}", short(x), short(y))).join("L"))
        };
        let far = lines.iter().flat_map(L::as_ref).fold((0.0, 0.0), |far: Point, &(x, y)| (far.0.max(x), far.1.max(y)));
        let path = Path::new().set("d", lines.iter().map(line).join("")).set("fill", "none").set("stroke", colour);
        if !lines.is_empty() {
            self.add(
                path.set("stroke-width", short(width)).set("stroke-linecap", "round").set("stroke-linejoin", "round"),
                far,
            );
        }
    }

    /// The point is at half the height of the text.
    pub(super) fn text(&mut self, at: Point, text: &str, size: f64, anchor: Anchor) {
        self.coloured_text(at, text, size, anchor, INK);
    }

    pub(super) fn coloured_text(&mut self, (x, y): Point, text: &str, size: f64, anchor: Anchor, colour: &str) {
        let (name, reach) = match anchor {
            Anchor::Start => ("start", 1.0),
            Anchor::Middle => ("middle", 0.5),
            Anchor::End => ("end", 0.0),
            Anchor::Upright => ("middle", 0.0),
        };
        let mut node =
            Text::new(printable(text)).set("x", short(x)).set("y", short(y + 0.35 * size)).set("fill", colour);
        if let Anchor::Upright = anchor {
            node.assign("transform", format!("rotate(-90 {} {})", short(x), short(y)));
        }
        self.add(
            node.set("font-size", short(size)).set("text-anchor", name),
            (x + reach * text_width(text, size), y + size / 2.0),
        );
    }

    /// Names beside their colours, one below another, to the right of all that is drawn.
    pub(super) fn key<'a>(&mut self, top: f64, entries: impl IntoIterator<Item = (String, &'a str)>) {
        let left = self.size.0 + 20.0;
        for (line, (name, colour)) in entries.into_iter().enumerate() {
            let y = top + 20.0 * line as f64;
            self.rectangle((left, y), (14.0, 14.0), colour);
            self.text((left + 20.0, y + 7.0), &format!("{name:.40}"), 12.0, Anchor::Start);
        }
    }
}
