//! A decoder says how to read a configuration off the picks along a path, and how to draw it.

use std::borrow::Cow;

use ndarray::Array2;
use smallvec::{SmallVec, smallvec};

use super::cells::{CoverPick, OrbitPicks, with_region};
use super::{label::Pick, plugins, source::Source};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Knapsack, Tile};
use crate::topology::{SweepOrder, Topology};

/// What the number of a pick stands for. Numbers ascend in the order of a listing.
pub(crate) enum Meaning {
    /// The number is the value of a cell.
    Values,
    /// The number has a bit for each edge that the site holds.
    Links,
    /// The number is that of a part of a tile. The parts are numbered tile by tile and shape by shape, with the cells
    /// of each shape in reading order. On a graph, the number of all parts is added so many times as tell the edge.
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
    /// The edges of the square grid, which the values of the cells give.
    Edges,
    /// Any other edges, which are listed.
    Links,
    Tiles,
    Piles,
}

pub(crate) struct Decoder {
    pub(crate) meaning: Meaning,
    pub(crate) style: Style,
    pub(crate) order: SweepOrder,
    /// It is there if the steps are the sites of a quotient, and not those of `order`.
    pub(crate) orbits: Option<OrbitPicks>,
    /// Whether paths come in the order of a listing.
    pub(crate) is_in_reading_order: bool,
    /// Whether each place is a hole, indexed by `[row, x]`. A board with no cells has no rows here either.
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
            Source::Cells(rule, _) if rule.connectivity.on_edges && !rule.connectivity.is_square => Meaning::Links,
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
            (Meaning::Links, _) => Style::Links,
            (Meaning::Rows(rows), _) if rows.iter().flatten().all(|&value| value < 2) => Style::Pieces,
            (_, Source::Cells(rule, _)) if rule.connectivity.on_edges => Style::Edges,
            (_, Source::Cells(rule, _)) if rule.values <= 2 => Style::Pieces,
            _ => Style::Values,
        };
        let (width, length) = order.shape().size();
        let holes = Array2::from_shape_fn((length, width), |(row, x)| order.shows_hole((x, row)));
        let rule = if let Source::Cells(rule, _) = source { Some(rule) } else { None };
        let orbits = rule
            .zip(topology.quotient())
            .map(|(rule, quotient)| OrbitPicks::new(rule, order.clone(), quotient))
            .transpose()?;
        let is_in_reading_order = topology.in_reading_order(rule).as_ref() == Some(topology)
            && orbits.as_ref().is_none_or(OrbitPicks::are_values);
        Ok(Self { meaning, style, order, orbits, is_in_reading_order, holes })
    }

    /// Lists the picks at the sites of the board that the pick of a step stands for.
    pub(crate) fn on_board(&self, step: usize, pick: u32) -> SmallVec<[CoverPick; 8]> {
        match &self.orbits {
            Some(orbits) => orbits.on_cover(step, pick),
            None => smallvec![CoverPick { site: step, pick, mask: u32::MAX }],
        }
    }

    /// Returns the pick at each site of the board, from that of each step.
    pub(crate) fn all_on_board<'a>(&self, picks: &'a [Pick]) -> Cow<'a, [Pick]> {
        if self.orbits.is_none() {
            return picks.into();
        }
        let on_edges = matches!(self.style, Style::Edges | Style::Links);
        let blank = |site| if on_edges && self.order.cell_of(site).is_some() { Pick::Number(0) } else { Pick::Nothing };
        let mut all: Vec<Pick> = (0..self.order.len()).map(blank).collect();
        for (step, &pick) in picks.iter().enumerate() {
            if let Pick::Number(pick) = pick {
                self.on_board(step, pick).into_iter().for_each(|on_board| all[on_board.site].set_bits(on_board.pick));
            }
        }
        all.into()
    }
}
