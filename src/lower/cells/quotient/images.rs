//! This module says where an action takes the picks of a configuration: its values, its tiles and its edges.

use std::{ops::Range, sync::Arc};

use itertools::Itertools;

use crate::lower::label::Pick;
use crate::model::{Action, Cell, CellRule, Offset};
use crate::topology::SweepOrder;

/// A value or a part of a tile, with the site where it lies.
pub(super) type Laid = (usize, u32);

/// The parts of all the tiles of a rule, numbered as picks number them.
pub(super) struct TileParts {
    /// For each part, the number of its shape's first part, and the offsets of all the parts of that shape.
    shapes: Vec<(u32, Arc<[Offset]>)>,
}

impl TileParts {
    pub(super) fn new(rule: &CellRule, order: &SweepOrder) -> Self {
        let mut shapes = Vec::new();
        for shape in rule.tiles.iter().flat_map(|tile| &tile.shapes) {
            shapes.extend(std::iter::repeat_n((shapes.len() as u32, order.anchored(shape).into()), shape.0.len()));
        }
        Self { shapes }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Lists every part of the tile that has this one. Without tiles, a value stands alone.
    pub(super) fn of_same_tile(&self, order: &SweepOrder, (site, part): Laid) -> Vec<Laid> {
        let Some((first, offsets)) = self.shapes.get(part as usize) else { return vec![(site, part)] };
        let landing = order.landing(site, offsets, (part - first) as usize, 0);
        landing.into_iter().map(|(position, _)| order.sites().site(position)).zip(*first..).collect()
    }

    /// Returns the part of the same tile that a sweep picks, which is the one at its first site.
    pub(super) fn picked(&self, order: &SweepOrder, laid: Laid) -> Laid {
        if self.is_empty() { laid } else { self.of_same_tile(order, laid).into_iter().min().unwrap_or(laid) }
    }
}

/// An action on the picks of one rule.
pub(crate) struct Images {
    pub(super) action: Action,
    on_edges: bool,
    parts: TileParts,
    /// The image of each part, unless its tile has no such orientation.
    moved_parts: Vec<Option<u32>>,
}

impl Images {
    pub(crate) fn new(rule: &CellRule, order: &SweepOrder, action: &Action) -> Self {
        let shapes = (0..).zip(&rule.tiles).flat_map(|(number, tile)| std::iter::repeat(number).zip(&tile.shapes));
        let shapes = shapes.collect_vec();
        let firsts = shapes.iter().scan(0, |next, (_, shape)| Some(std::mem::replace(next, *next + shape.0.len())));
        let firsts = firsts.collect_vec();
        let mut moved_parts = Vec::new();
        for &(tile, shape) in &shapes {
            let image = shape.mapped(|offset| action.motion.offset(offset));
            let found = shapes.iter().position(|&(other, known)| Some(other) == action.value(tile) && *known == image);
            // A picture lists its cells in reading order.
            let moved = shape.offsets().map(|offset| action.motion.offset(offset)).collect_vec();
            let index =
                |offset: &Offset| moved.iter().filter(|other| other.iter().rev().lt(offset.iter().rev())).count();
            moved_parts.extend(moved.iter().map(|offset| Some((firsts[found?] + index(offset)) as u32)));
        }
        let (on_edges, parts) = (rule.connectivity.on_edges, TileParts::new(rule, order));
        Self { action: action.clone(), on_edges, parts, moved_parts }
    }

    /// Returns the pick that the image of a value or of a tile makes, if the rule has one.
    pub(super) fn of(&self, order: &SweepOrder, (site, pick): Laid) -> Option<Laid> {
        let image = match self.moved_parts.get(pick as usize) {
            Some(part) => (*part)?,
            // A hole that is filled with 0 has no value to rename.
            None if order.sites().mark(site) == Cell::Hole => pick,
            None => self.action.value(pick)?,
        };
        Some(self.parts.picked(order, (order.moved_site(site, self.action.motion), image)))
    }

    /// Returns the image of the picks at some sites, which the action must map to themselves. It is `None` if the rule
    /// cannot make it.
    pub(crate) fn of_all(&self, order: &SweepOrder, sites: Range<usize>, picks: &[Pick]) -> Option<Vec<Pick>> {
        let blank = |site| if self.on_edges && order.cell_of(site).is_some() { Pick::Number(0) } else { Pick::Nothing };
        let mut image = sites.clone().map(blank).collect_vec();
        for (site, &pick) in sites.clone().zip(picks) {
            let Pick::Number(pick) = pick else { continue };
            if !self.on_edges {
                let (site, pick) = self.of(order, (site, pick))?;
                image[site - sites.start] = Pick::Number(pick);
            }
            for edge in order.held_edges(site).into_iter().filter(|edge| pick & edge.mask != 0) {
                let bit = order.moved_edge(site, edge, self.action.motion)?;
                image[bit.site - sites.start].set_bits(bit.mask);
            }
        }
        Some(image)
    }
}
