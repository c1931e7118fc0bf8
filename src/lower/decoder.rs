//! A decoder says how to read a configuration off the picks along a path, and how to draw it.

use ndarray::Array2;

use super::{cells::with_region, plugins, source::Source};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Knapsack, Tile};
use crate::topology::{SweepOrder, Topology};

/// What the number of a pick stands for. Numbers ascend in the order of a listing.
pub(crate) enum Meaning {
    /// The number is the value of a cell.
    Values,
    /// The number is that of a part of a tile. The parts are numbered tile by tile and shape by shape, with the cells
    /// of each shape in reading order.
    Tiles(Vec<Tile>),
    /// The number is an index into this list of the values of whole rows.
    Rows(Vec<Vec<u32>>),
    /// The number is twice the count of piles that have the bit, plus 1 if that breaks the layer.
    Piles(Knapsack),
}

/// How a configuration is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Style {
    /// Values of 0 and 1, drawn as empty and occupied cells.
    Pieces,
    Values,
    Edges,
    Tiles,
    Piles,
}

pub(crate) struct Decoder {
    pub(crate) meaning: Meaning,
    pub(crate) style: Style,
    pub(crate) order: SweepOrder,
    /// Whether each place is a hole, indexed by the user's `[y, x]`. A board with no cells has no rows here either.
    pub(crate) holes: Array2<bool>,
}

impl Decoder {
    pub(crate) fn new(source: Source, topology: &Topology, context: &Context) -> Result<Self> {
        let order = match source {
            Source::Cells(rule, _) => with_region(rule, SweepOrder::whole(topology)?)?,
            _ => SweepOrder::whole(topology)?,
        };
        let meaning = match source {
            Source::Cells(rule, _) if !rule.tiles.is_empty() => Meaning::Tiles(rule.tiles.clone()),
            Source::Cells(..) | Source::Machine(_) => Meaning::Values,
            Source::Rows(rule) => {
                let (profiles, _) = plugins::list_profiles(rule, order.columns(), context, u64::MAX)?;
                Meaning::Rows(plugins::shown_rows(&*profiles, order.columns(), context)?.0)
            }
            Source::Knapsack(knapsack) | Source::KnapsackTotals(knapsack) => Meaning::Piles(knapsack.clone()),
        };
        let style = match (&meaning, source) {
            (Meaning::Tiles(_), _) => Style::Tiles,
            (Meaning::Piles(_), _) => Style::Piles,
            (Meaning::Rows(rows), _) if rows.iter().flatten().all(|&value| value < 2) => Style::Pieces,
            (_, Source::Cells(rule, _)) if rule.connectivity.on_edges => Style::Edges,
            (_, Source::Cells(rule, _)) if rule.values <= 2 => Style::Pieces,
            _ => Style::Values,
        };
        let (width, length) = order.size();
        let holes = Array2::from_shape_fn((length, width), |(y, x)| order.shows_hole(order.site((x, y))));
        Ok(Self { meaning, style, order, holes })
    }
}
