//! This module puts a drawing under its heading, and prints the whole as an SVG document.

use std::fmt;

use svg::Document;
use svg::node::element::{Group, Title};

use super::canvas::{Anchor, Canvas, printable};
use super::scene::Scene;

const TITLE_HEIGHT: f64 = 58.0;

/// A longer title is cut short in the drawing, and stands whole in the picture's `<title>`.
const TITLE_CHARACTERS: usize = 100;

/// A picture of a result, with labelled axes and colours that are safe for colour-blind readers. It prints as SVG.
///
/// ```
/// use rowsweep::{Board, CellRule, Counter, Orient, Plot, Query};
///
/// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
/// let plot = Plot::of_marginals(&counter.marginals(&Board::new(5, 5), &Query::new())?)?.titled("Hard squares", "5x5");
/// assert!(plot.to_string().starts_with("<svg"));
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Plot {
    pub(super) canvas: Canvas,
    /// The boards that it shows, for overlays.
    pub(super) scenes: Vec<Scene>,
    pub(super) title: String,
    pub(super) subtitle: String,
}

impl Plot {
    pub(super) fn new(canvas: Canvas, title: &str) -> Self {
        Self { canvas, scenes: Vec::new(), title: title.to_owned(), subtitle: String::new() }
    }

    /// The same picture under other headings. They are shown as text, whatever they hold.
    pub fn titled(self, title: &str, subtitle: &str) -> Self {
        Self { title: title.to_owned(), subtitle: subtitle.to_owned(), ..self }
    }
}

impl fmt::Display for Plot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut heading = Canvas::default();
        for (text, y, size) in [(&self.title, 26.0, 16.0), (&self.subtitle, 46.0, 12.0)] {
            let cut = if text.chars().count() > TITLE_CHARACTERS { "…" } else { "" };
            heading.text((16.0, y), &format!("{text:.TITLE_CHARACTERS$}{cut}"), size, Anchor::Start);
        }
        let (width, height) = (heading.size.0.max(self.canvas.size.0) + 16.0, TITLE_HEIGHT + self.canvas.size.1 + 16.0);
        let (width, height, mut page) = (width.ceil(), height.ceil(), Canvas::default());
        page.rectangle((0.0, 0.0), (width, height), "white");
        let body = Group::new().set("transform", format!("translate(0 {TITLE_HEIGHT})")).add(self.canvas.group());
        let document = Document::new().set("viewBox", (0, 0, width, height)).set("width", width).set("height", height);
        let document = document.set("font-family", "sans-serif").add(Title::new(printable(&self.title)));
        writeln!(f, "{}", document.add(page.group()).add(heading.group()).add(body))
    }
}
