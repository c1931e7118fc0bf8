//! This module draws line and bar charts. Heights are given as logarithms, so counts of any size can be drawn.

use itertools::Itertools;

use super::canvas::{Anchor, Canvas, Xy};
use super::palette::{FAINT, INK, distinct};

/// The top left corner and the size of the area between the axes.
pub(super) const ORIGIN: Xy = (96.0, 12.0);
pub(super) const SIZE: Xy = (560.0, 340.0);

/// Heights that span more powers of ten than this get a logarithmic axis.
const LINEAR_POWERS: f64 = 2.5;

/// A series of more points than this is drawn as a line without marks.
const MOST_MARKS: usize = 200;
/// A line goes through about this many points at most.
const MOST_POINTS: usize = 5000;

/// Returns up to about `most` ticks for a range, at the multiples of 1, 2 or 5 times a power of ten (Heckbert, "Nice
/// numbers for graph labels", 1990).
pub(super) fn ticks(least: f64, greatest: f64, most: f64, are_whole: bool) -> impl Iterator<Item = f64> {
    let rough = ((greatest - least) / most.max(0.4)).max(if are_whole { 1.0 } else { 1e-300 });
    let power = 10f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= rough).unwrap_or(10.0 * power);
    ((least / step - 1e-9).ceil() as i64..=(greatest / step + 1e-9).floor() as i64)
        .map(move |number| number as f64 * step)
}

/// Writes the number of a tick, rounded to 12 digits to hide the errors of floating point.
pub(super) fn figure(value: f64) -> String {
    let value: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

/// Maps a range of values onto one axis of a chart.
#[derive(Clone, Copy)]
pub(super) struct AxisScale {
    /// The values at the two ends of the axis.
    pub(super) range: (f64, f64),
    pub(super) is_upright: bool,
}

impl AxisScale {
    pub(super) fn at(self, value: f64) -> f64 {
        let part = (value - self.range.0) / (self.range.1 - self.range.0);
        if self.is_upright { ORIGIN.1 + SIZE.1 * (1.0 - part) } else { ORIGIN.0 + SIZE.0 * part }
    }

    pub(super) fn ticks(self, are_whole: bool) -> impl Iterator<Item = (f64, String)> {
        ticks(self.range.0, self.range.1, 8.0, are_whole).map(|value| (value, figure(value)))
    }

    /// Draws the axis with its title, and with a text at the value of each tick.
    pub(super) fn draw(self, canvas: &mut Canvas, name: &str, ticks: impl Iterator<Item = (f64, String)>) {
        let (left, bottom, name) = (ORIGIN.0, ORIGIN.1 + SIZE.1, format!("{name:.60}"));
        for (at, text) in ticks.map(|(value, text)| (self.at(value), text)) {
            if self.is_upright {
                canvas.lines(&[[(left, at), (left + SIZE.0, at)]], 1.0, FAINT);
                canvas.text((left - 6.0, at), &text, 11.0, Anchor::End);
            } else {
                canvas.lines(&[[(at, bottom), (at, bottom + 4.0)]], 1.0, INK);
                canvas.text((at, bottom + 14.0), &text, 11.0, Anchor::Middle);
            }
        }
        if self.is_upright {
            canvas.lines(&[[ORIGIN, (left, bottom), (left + SIZE.0, bottom)]], 1.0, INK);
            canvas.text((22.0, ORIGIN.1 + SIZE.1 / 2.0), &name, 12.0, Anchor::Upright);
        } else {
            canvas.text((left + SIZE.0 / 2.0, bottom + 36.0), &name, 12.0, Anchor::Middle);
        }
    }
}

/// What the axis across a chart shows.
pub(super) enum Across {
    Whole,
    Real,
    /// A bar for each name, at 0, 1 and so on.
    Bars(Vec<String>),
}

/// Draws a chart whose axes have the titles `x_title` and `y_title`.
///
/// Each series has a name, which may be empty, and points. A point is a position across and the common logarithm of a
/// height.
pub(super) fn chart(x_title: &str, y_title: &str, series: &[(String, Vec<Xy>)], shown: Across) -> Canvas {
    let (mut canvas, points) = (Canvas::default(), || series.iter().flat_map(|(_, points)| points));
    let (first, last) = points().map(|point| point.0).minmax().into_option().unwrap_or((0.0, 0.0));
    let least_margin = if matches!(shown, Across::Real) && last > first { 0.0 } else { 0.6 };
    let margin = ((last - first) / 40.0).max(least_margin).max(last.abs() * 1e-12);
    let across = AxisScale { range: (first - margin, last + margin), is_upright: false };
    let powers = points().map(|point| point.1).filter(|power| power.is_finite());
    let (least, most) = powers.minmax().into_option().unwrap_or((0.0, 0.0));

    // A logarithmic axis shows the height 0 at `floor`, a little below the least power.
    let (is_log, floor) =
        (most - least > LINEAR_POWERS || most > 15.0, least.floor() - ((most - least) / 12.0).max(0.3));
    let range = if is_log { (floor, most.ceil().max(floor + 1.0)) } else { (0.0, 1.05 * 10f64.powf(most)) };
    let up = AxisScale { range, is_upright: true };
    if is_log {
        let powers = ticks(least.floor(), up.range.1, 8.0, true).map(|power| (power, format!("1e{power}")));
        let zero = points().any(|point| !point.1.is_finite()).then(|| (floor, "0".to_owned()));
        up.draw(&mut canvas, &format!("{y_title} (logarithmic)"), powers.chain(zero));
    } else {
        up.draw(&mut canvas, y_title, up.ticks(least >= 0.0 && !matches!(shown, Across::Real)));
    }
    match &shown {
        Across::Whole | Across::Real => across.draw(&mut canvas, x_title, across.ticks(matches!(shown, Across::Whole))),
        Across::Bars(names) => across.draw(&mut canvas, x_title, (0..).map(f64::from).zip(names.iter().cloned())),
    }

    let position = |&(x, power): &Xy| (across.at(x), up.at(if is_log { power.max(floor) } else { 10f64.powf(power) }));
    for (number, (_, points)) in series.iter().enumerate() {
        if matches!(shown, Across::Bars(_)) {
            let width = 0.6 * (across.at(1.0) - across.at(0.0));
            for (x, y) in points.iter().map(position) {
                canvas.rectangle((x - width / 2.0, y), (width, ORIGIN.1 + SIZE.1 - y), &distinct(number));
            }
            continue;
        }
        let counted = points.iter().filter(|point| !is_log || point.1.is_finite());
        let line = counted.step_by(points.len().div_ceil(MOST_POINTS).max(1)).map(position).collect_vec();
        canvas.lines(&Vec::from_iter((line.len() > 1).then_some(line)), 1.5, &distinct(number));
        for point in points.iter().filter(|_| points.len() <= MOST_MARKS) {
            canvas.circle(position(point), 3.0, &distinct(number));
        }
    }
    let named = series.iter().enumerate().filter(|(_, (name, _))| !name.is_empty());
    canvas.key(ORIGIN.1, named.map(|(number, (name, _))| (name.clone(), distinct(number))));
    canvas
}
