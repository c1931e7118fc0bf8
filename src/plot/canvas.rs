//! This module draws shapes and text, and keeps track of how far the drawing reaches.

use itertools::Itertools;
use svg::Node;
use svg::node::Blob;
use svg::node::element::{Circle, Group, Path, Rectangle, Text};

use super::palette::{INK, PAPER};

/// A point or a size in the picture, in pixels to the right and down.
pub(super) type Xy = (f64, f64);

/// The width of a character as a share of the font size. It errs on the wide side.
const CHARACTER_WIDTH: f64 = 0.6;

/// The part of a text that stands at the given point.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that is turned to read from bottom to top.
    Upright,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Canvas {
    /// The elements so far, each on a line. As text they take a twentieth of the memory that they do as nodes.
    elements: String,
    /// How far right and down the drawing reaches.
    pub(super) size: Xy,
}

/// Replaces the characters that XML cannot hold by spaces.
pub(super) fn printable(text: &str) -> String {
    text.replace(|mark: char| mark.is_control() || matches!(mark, '\u{fffe}' | '\u{ffff}'), " ")
}

pub(super) fn text_width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * CHARACTER_WIDTH
}

/// Rounds to two decimals, which keeps the file small.
fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

impl Canvas {
    pub(super) fn group(&self) -> Group {
        self.elements.strip_prefix('\n').into_iter().map(Blob::new).fold(Group::new(), Group::add)
    }

    fn add(&mut self, node: impl Node, (right, bottom): Xy) {
        self.elements += &format!("\n{node}");
        self.size = (self.size.0.max(right), self.size.1.max(bottom));
    }

    pub(super) fn rectangle(&mut self, (x, y): Xy, (width, height): Xy, colour: &str) {
        let shape = Rectangle::new().set("x", rounded(x)).set("y", rounded(y)).set("fill", colour);
        self.add(shape.set("width", rounded(width)).set("height", rounded(height)), (x + width, y + height));
    }

    pub(super) fn circle(&mut self, (x, y): Xy, radius: f64, colour: &str) {
        let shape = Circle::new().set("cx", rounded(x)).set("cy", rounded(y)).set("r", rounded(radius));
        self.add(shape.set("fill", colour), (x + radius, y + radius));
    }

    /// Draws several lines, each through its own points, as one element.
    pub(super) fn lines<L: AsRef<[Xy]>>(&mut self, lines: &[L], width: f64, colour: &str) {
        let line = |line: &L| {
            format!("M{}", line.as_ref().iter().map(|&(x, y)| format!("{} {}", rounded(x), rounded(y))).join("L"))
        };
        let far = lines.iter().flat_map(L::as_ref).fold((0.0, 0.0), |far: Xy, &(x, y)| (far.0.max(x), far.1.max(y)));
        let path = Path::new().set("d", lines.iter().map(line).join("")).set("fill", "none").set("stroke", colour);
        let path = path.set("stroke-width", rounded(width)).set("stroke-linecap", "round");
        if !lines.is_empty() {
            self.add(path.set("stroke-linejoin", "round"), far);
        }
    }

    /// Draws a text whose vertical middle is at the given point.
    pub(super) fn text(&mut self, (x, y): Xy, text: &str, size: f64, anchor: Anchor) {
        let (name, reach) = match anchor {
            Anchor::Start => ("start", 1.0),
            Anchor::Middle => ("middle", 0.5),
            Anchor::End => ("end", 0.0),
            Anchor::Upright => ("middle", 0.0),
        };
        let mut node =
            Text::new(printable(text)).set("x", rounded(x)).set("y", rounded(y + 0.35 * size)).set("fill", INK);
        if let Anchor::Upright = anchor {
            node.assign("transform", format!("rotate(-90 {} {})", rounded(x), rounded(y)));
        }
        let far = (x + reach * text_width(text, size), y + size / 2.0);
        self.add(node.set("font-size", rounded(size)).set("text-anchor", name), far);
    }

    /// Draws a text centred on a light patch, so that it can be read on any colour.
    pub(super) fn label(&mut self, (x, y): Xy, text: &str, size: f64) {
        let (width, height) = (text_width(text, size) + 0.3 * size, 1.1 * size);
        let patch = Rectangle::new().set("x", rounded(x - width / 2.0)).set("y", rounded(y - height / 2.0));
        let patch = patch.set("width", rounded(width)).set("height", rounded(height)).set("rx", rounded(size / 4.0));
        self.add(patch.set("fill", PAPER).set("opacity", 0.85), (x + width / 2.0, y + height / 2.0));
        self.text((x, y), text, size, Anchor::Middle);
    }

    /// Draws a key of names beside their colours, one below another, to the right of all that is drawn so far.
    pub(super) fn key(&mut self, top: f64, entries: impl IntoIterator<Item = (String, String)>) {
        let left = self.size.0 + 20.0;
        for (line, (name, colour)) in entries.into_iter().enumerate() {
            let y = top + 20.0 * line as f64;
            self.rectangle((left, y), (14.0, 14.0), &colour);
            self.text((left + 20.0, y + 7.0), &format!("{name:.40}"), 12.0, Anchor::Start);
        }
    }
}
