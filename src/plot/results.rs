//! This module draws tables, sequences and benchmarks as charts.

use std::f64::consts::LN_10;

use dashu_int::IBig;
use itertools::Itertools;

use super::canvas::Canvas;
use super::charts::{Across, AxisScale, ORIGIN, chart};
use super::document::Plot;
use super::heat::HeatScale;
use crate::arith::{Count, Number, gcd};
use crate::counter::{Answer, Bench};
use crate::error::{Error, Result};

/// The most entries of a heat map.
const MOST_PATCHES: usize = 1 << 18;

/// Returns the title of an axis, and the position of each value on it. Values that are large beside their range would
/// lose their differences as floats, so they are measured from the least, and the title says so.
fn positions(name: &str, values: Vec<IBig>) -> (String, Vec<f64>) {
    let first = values.iter().min().cloned().unwrap_or_default();
    let range = values.iter().max().map_or(1.0, |last| (last - &first).to_f64().value().max(1.0));
    let (name, offset) = match first.to_f64().value().abs() > 1e5 * range {
        true if first.to_string().len() > 24 => (format!("{name}, from its first value"), first),
        true => (format!("{name} − ({first})"), first),
        false => (name.to_owned(), IBig::ZERO),
    };
    (name, values.into_iter().map(|value| (value - &offset).to_f64().value()).collect())
}

/// Draws counts against some values.
fn count_chart(name: &str, values: Vec<IBig>, heights: impl Iterator<Item = Height>) -> Canvas {
    let (across, positions) = positions(name, values);
    signed_chart(&across, "count", positions.into_iter().zip(heights), Across::Whole)
}

/// Draws a series of heights. If some are negative, it shows absolute values, in a series for each sign.
fn signed_chart(x_title: &str, y_title: &str, points: impl Iterator<Item = (f64, Height)>, across: Across) -> Canvas {
    let (negative, others): (Vec<_>, Vec<_>) = points.partition(|(_, height)| height.is_negative);
    let [negative, others] =
        [negative, others].map(|all| all.into_iter().map(|(x, height)| (x, height.power)).collect_vec());
    if negative.is_empty() {
        return chart(x_title, y_title, &[(String::new(), others)], across);
    }
    let series = [("positive".to_owned(), others), ("negative".to_owned(), negative)];
    chart(x_title, &format!("absolute value of {y_title}"), &series, across)
}

/// A number as a chart needs it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Height {
    /// The common logarithm of its absolute value.
    power: f64,
    is_negative: bool,
}

impl From<&Number> for Height {
    fn from(number: &Number) -> Self {
        Self { power: number.log10(), is_negative: number.is_negative() }
    }
}

fn height<N: Clone + Into<Number>>(number: &N) -> Height {
    Height::from(&number.clone().into())
}

/// Draws a table of two grades, with a patch for each entry. A patch is as large as the steps between the grades'
/// values.
fn heat_map<N: Clone + Into<Number>>(Answer { grades, entries, .. }: &Answer<N>) -> Canvas {
    let (mut canvas, colours) =
        (Canvas::default(), HeatScale::of(entries.iter().map(|entry| height(&entry.count).power)));
    let [(xs, across), (ys, down)] = [0, 1].map(|axis| {
        let values = || entries.iter().map(|entry| entry.grades[axis]);
        let least = values().min().unwrap_or(0);
        let step = values().fold(0, |step, value| gcd(step, value.saturating_sub(least))).max(1) as f64;
        let (name, positions) = positions(&grades[axis], values().map(IBig::from).collect());
        let (first, last) = positions.iter().copied().minmax().into_option().unwrap_or_default();
        let scale = AxisScale { range: (first - step / 2.0, last + step / 2.0), is_upright: axis == 1 };
        scale.draw(&mut canvas, &name, scale.ticks(true));
        let side = (scale.at(step) - scale.at(0.0)).abs().max(2.0);
        (positions.into_iter().map(|position| scale.at(position)).collect_vec(), side)
    });
    for (entry, x, y) in itertools::izip!(entries, xs, ys) {
        let corner = (x - across / 2.0, y - down / 2.0);
        canvas.rectangle(corner, (across, down), &colours.colour(height(&entry.count).power));
    }
    let is_signed = entries.iter().any(|entry| height(&entry.count).is_negative);
    colours.legend(
        &mut canvas,
        ORIGIN.1,
        &format!("common logarithm of the {}", if is_signed { "absolute value" } else { "count" }),
    );
    canvas
}

impl Plot {
    /// A table from [`Counter::answer`](crate::Counter::answer): a chart for one grade, and a heat map for two.
    ///
    /// # Errors
    /// For any other number of grades, or a heat map of more than 2^18 entries.
    pub fn of_table<N: Clone + Into<Number>>(table: &Answer<N>) -> Result<Self> {
        Self::expect_grades(table.grades.len())?;
        if table.grades.len() > 1 && table.entries.len() > MOST_PATCHES {
            return Err(Error::too_large(format!("a heat map may have at most {MOST_PATCHES} entries: try --up-to")));
        }
        let values = table.entries.iter().map(|entry| entry.grades[0].into()).collect();
        let heights = table.entries.iter().map(|entry| height(&entry.count));
        let canvas = if let [name] = &table.grades[..] { count_chart(name, values, heights) } else { heat_map(table) };
        Ok(Self::new(canvas, "Table"))
    }

    /// Refuses a table with a number of grades that no picture shows.
    pub(crate) fn expect_grades(grades: usize) -> Result<()> {
        match grades {
            1 | 2 => Ok(()),
            _ => Err(Error::bad_input("a picture shows a table of one grade or two: give --by so many")),
        }
    }

    /// A chart of counts, each with its N, in ascending order.
    ///
    /// ```
    /// let terms = [(1.into(), "10^400".parse()?), (2.into(), "10^900".parse()?)];
    /// assert!(rowsweep::Plot::of_sequence(&terms).to_string().contains("1e800"));
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn of_sequence(terms: &[(Count, Count)]) -> Self {
        Self::of_terms(terms.iter().map(|(n, count)| (n.0.clone().into(), height(count))).collect())
    }

    /// Draws a sequence from each N with the height of its count.
    pub(crate) fn of_terms(terms: Vec<(IBig, Height)>) -> Self {
        let (values, heights): (_, Vec<Height>) = terms.into_iter().unzip();
        Self::new(count_chart("N", values, heights.into_iter()), "Sequence")
    }

    /// A sequence whose terms are given as [`Self::of_curve`] takes them. It may change in any release.
    #[doc(hidden)]
    pub fn of_logarithms(terms: Vec<(IBig, f64, bool)>) -> Self {
        Self::of_terms(
            terms.into_iter().map(|(n, ln, is_negative)| (n, Height { power: ln / LN_10, is_negative })).collect(),
        )
    }

    /// A curve of some quantity against a weight. Each point has the weight, the natural logarithm of the quantity's absolute
    /// value, and whether that is negative. It is for the Python package, and may change in any release.
    #[doc(hidden)]
    pub fn of_curve(x_title: &str, y_title: &str, points: &[(f64, f64, bool)]) -> Self {
        let point = |&(x, ln, is_negative): &(f64, f64, bool)| (x, Height { power: ln / LN_10, is_negative });
        let points = points.iter().map(point).filter(|(x, height)| x.is_finite() && height.power < f64::INFINITY);
        Self::new(signed_chart(x_title, y_title, points.sorted_by(|a, b| a.0.total_cmp(&b.0)), Across::Real), "Curve")
    }

    /// The time of each strategy, as bars.
    pub fn of_bench(bench: &Bench) -> Self {
        let names = bench.runs.iter().map(|run| run.strategy.clone()).collect();
        let bars = (0..).map(f64::from).zip(bench.runs.iter().map(|run| run.seconds().log10())).collect();
        Self::new(chart("strategy", "seconds", &[(String::new(), bars)], Across::Bars(names)), "Strategies")
    }

    /// Draws the time of each strategy against N, from a benchmark for each of its `values`.
    pub(crate) fn of_benches(values: Vec<IBig>, benches: &[&Bench]) -> Self {
        let (title, xs) = positions("N", values);
        let runs = || xs.iter().zip(benches).flat_map(|(&x, bench)| bench.runs.iter().map(move |run| (x, run)));
        let series = runs().map(|(_, run)| &run.strategy).unique().map(|name| {
            let own = runs().filter(|(_, run)| run.strategy == *name);
            (name.clone(), own.map(|(x, run)| (x, run.seconds().log10())).collect())
        });
        Self::new(chart(&title, "seconds", &series.collect_vec(), Across::Whole), "Strategies")
    }
}
