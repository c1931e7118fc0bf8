//! The keys under which a checkpoint holds passes and vectors.
//!
//! Every text here is part of the format: stored work is found by its digest, and is silently redone if one byte changes.
//! The texts look like Rust, but they must not follow when a type or a field is renamed.

use dashu_int::UBig;
use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

use super::goal::{Axis, Point, SweepTask};
use super::lanes::{Dimension, Lanes};
use super::operator::Operator;
use super::scale::Scale;
use crate::arith::{
    CountingTropical, Double, Extended, Keyed, Limb, Mod32, Mod64, ModBatch, Packed, Packing, Saturating, UpperBound,
    Word,
};
use crate::checkpoint::{Journal, digest};
use crate::graph::{Grading, RowGrades};
use crate::kernel::AnySemiring;
use crate::lower::{RowSchedule, Run};

/// What the keys of all the passes of a sweep are made from.
#[derive(Clone)]
pub(super) struct SweepKeys<'a> {
    pub(super) journal: &'a Journal,
    sweep: String,
    layout: String,
}

pub(super) struct PassKeys {
    pub(super) result: String,
    pub(super) vector: String,
}

impl<'a> SweepKeys<'a> {
    /// Makes the keys, and enters the sweep's layout in the journal. Returns `None` if the task has no checkpoint.
    pub(super) fn enter(operator: &dyn Operator, task: SweepTask<'a>) -> Option<Self> {
        let (journal, mut hasher) = (task.context.journal.as_deref()?, Xxh3::new());
        operator.hash_layout(&mut hasher);
        let shape = digest(format!("{} {}", schedule(operator.schedule()), grading(operator.grading())));
        let layout = digest(format!("{} {shape}", hasher.digest128()));
        let board = format!("{} {} {}", task.width, task.length, cfg!(target_endian = "little"));
        Some(Self { journal, sweep: format!("{} {shape}", journal.enter(&board, &layout)), layout })
    }

    pub(super) fn pass<W: Word>(
        &self,
        lanes: &Lanes,
        semiring: &dyn AnySemiring<W>,
        repeats: u64,
        wanted: &[Vec<usize>],
    ) -> PassKeys {
        // Counts by grade are the same in any layout. Points, scores and weights also take in grades that a layout may leave out.
        let layout = if lanes.only_counts() && lanes.weighting.is_empty() { "" } else { &self.layout };
        // A sample word shows whether another release encodes this semiring's numbers in another way.
        let sample = semiring.word(&UBig::from(0xfedc_ba98_7654_3211u64), 5);
        let (sample, wanted) = (list(bytemuck::bytes_of(&sample)), list(wanted.iter().map(list)));
        let (lanes, semiring) = (self::lanes(lanes), semiring.key());
        let result = digest(format!("{} {layout} {lanes} {semiring} {sample} {repeats} {wanted}", self.sweep));
        PassKeys { vector: digest(format!("{result} {}", self.layout)), result }
    }
}

fn list(items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    format!("[{}]", items.into_iter().format(", "))
}

fn optional(item: Option<String>) -> String {
    item.map_or_else(|| "None".to_owned(), |item| format!("Some({item})"))
}

// The patterns below name every field, so that a new one does not compile until its part in the key is decided.
// It should add to the text only where it has a value that earlier releases could not have.

fn schedule(RowSchedule { head, body, tail, fixed_rows, is_halved }: &RowSchedule) -> String {
    let run = |Run { row, times }: &Run| format!("Run {{ row: {row}, times: {times} }}");
    let (head, body, tail) = (list(head.iter().map(run)), list(body), list(tail.iter().map(run)));
    let halved = if *is_halved { " halved" } else { "" };
    format!("Itinerary {{ head: {head}, body: {body}, tail: {tail}, fixed_rows: {fixed_rows} }}{halved}")
}

fn grading(Grading { grades, units, rows }: &Grading) -> String {
    let row =
        |RowGrades { base, span }: &RowGrades| format!("RowGrades {{ base: {}, span: {} }}", list(base), list(span));
    format!("Grading {{ grades: {}, units: {}, rows: {} }}", list(grades), list(units), list(rows.iter().map(row)))
}

fn lanes(Lanes { count, dimensions, score, point, weighting }: &Lanes) -> String {
    let dimensions = list(dimensions.iter().map(dimension));
    let score = optional(score.map(|(index, sign)| format!("({index}, {sign})")));
    let point = optional(point.as_ref().map(self::point));
    format!("Lanes {{ count: {count}, dimensions: {dimensions}, score: {score}, point: {point} }}{}", weighting.key())
}

fn dimension(Dimension { axis, index, scale, size, stride }: &Dimension) -> String {
    let (Axis { grade, least, most, is_listed }, Scale { unit, base, span }) = (axis, scale);
    let axis = format!("Axis {{ grade: {grade}, least: {least}, most: {most}, is_listed: {is_listed} }}");
    let scale = format!(
        "Scale {{ unit: {unit}, base: ({}, {}), span: ({}, {}) }}",
        base.ends, base.period, span.ends, span.period
    );
    format!("Dimension {{ axis: {axis}, place: {index}, scale: {scale}, size: {size}, stride: {stride} }}")
}

fn point(Point { prime, values }: &Point) -> String {
    let values = list(values.iter().map(|(index, value)| format!("({index}, {value})")));
    format!("Point {{ prime: {prime}, values: {values} }}")
}

/// Gives some semirings their texts.
macro_rules! keys {
    ($($name:ident $fields:tt => $text:expr;)*) => {$(
        impl Keyed for $name {
            fn key(&self) -> String {
                let Self $fields = self;
                $text
            }
        }
    )*};
}

keys! {
    Mod32(modulus) => format!("Narrow({modulus})");
    Mod64(modulus) => format!("Wide({modulus})");
    ModBatch(moduli) => format!("Moduli({})", list(moduli));
    UpperBound { fraction } => format!("Magnitude {{ fraction: {fraction} }}");
    Saturating(cap) => format!("Saturating({cap})");
    Limb {} => "Limb".to_owned();
    Double {} => "Double".to_owned();
    Extended {} => "Extended".to_owned();
}

impl<R: Keyed> Keyed for CountingTropical<R> {
    fn key(&self) -> String {
        format!("Best({})", self.0.key())
    }
}

impl<R: Keyed> Keyed for Packed<R> {
    fn key(&self) -> String {
        let Self(semiring, Packing { bias, bits, room: _ }) = self;
        format!("Packed({}, {bias}, {bits})", semiring.key())
    }
}
