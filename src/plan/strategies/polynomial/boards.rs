//! This module writes the logarithm of a board's table as a sum of multiples of those of small boards. It is the finite lattice
//! method (de Neef and Enting, "Series expansions from the finite lattice method", 1977).
//!
//! The logarithm is a sum over clusters. Along a side of size W, a cluster that spans e adds a linear function of W, once W is at
//! least e and the margins. So the second difference at W sees only clusters that span W - 1, less the margins. A box of sizes
//! whose spans no one cluster has together adds nothing, and its boards are never counted.
//!
//! Round a ring, a cluster adds W times what it adds to one more column of a flat board, unless it can meet itself. What those
//! add is one more difference, which sees only clusters that span W, less the reach of a link.

use std::collections::BTreeMap;

use dashu_int::IBig;
use itertools::Itertools;

use crate::arith::Count;
use crate::lower::{Borders, Locality};
use crate::model::Board;
use crate::model::offset::{Axes, X, Y, Z, only};

/// A side of a small board: flat and of some size, or `None` for the side as it is, with its wrap.
type SmallSide = Option<u64>;

/// One difference along one axis.
struct Difference {
    /// It sees only the clusters that span at least this.
    span: u64,
    /// The sides that it takes, each with its multiple.
    sides: Vec<(SmallSide, IBig)>,
}

/// The clusters of up to so many pieces, on one board.
pub(super) struct Clusters<'a> {
    pub(super) locality: &'a Locality,
    pub(super) pieces: u64,
    pub(super) board: &'a Board,
}

impl Clusters<'_> {
    /// Returns what is proved along an axis, unless the rule is not the same all along it. A seam must not show.
    pub(super) fn borders(&self, axis: usize) -> Option<Borders> {
        let is_side = axis != Z || self.board.height.is_some();
        let is_kept = !self.board.wrap.is_twisted() || self.locality.is_same_upside_down;
        self.locality.borders[axis]
            .filter(|borders| is_side && is_kept && !(borders.is_read && self.board.wrap.joins(axis)))
    }

    fn extent(&self, axis: usize) -> u64 {
        self.locality.extent(self.pieces, only(axis))
    }

    /// Returns the size from which the logarithm is linear in a side.
    pub(super) fn threshold(&self, axis: usize, borders: Borders) -> u64 {
        if self.board.wrap.joins(axis) {
            (self.extent(axis) + self.locality.reach(only(axis))).max(self.locality.joined_spans[axis]) + 1
        } else {
            self.flat_threshold(axis, borders)
        }
    }

    fn flat_threshold(&self, axis: usize, borders: Borders) -> u64 {
        borders.smallest.max(self.extent(axis) + borders.margins)
    }

    /// Returns what a cluster must span to feel both ends of the board's side, or to meet itself round it.
    fn span_of_side(&self, axis: usize, borders: Borders) -> u64 {
        let side = self.board.side(axis).to_u64().unwrap_or(u64::MAX);
        side.saturating_sub(if self.board.wrap.joins(axis) {
            self.locality.reach(only(axis))
        } else {
            borders.margins + 1
        })
    }

    /// Whether a side is a ring that is too short for the proof.
    pub(super) fn is_tiny_ring(&self, axis: usize) -> bool {
        self.board.wrap.joins(axis) && (1..=self.locality.joined_spans[axis]).any(|size| self.board.side(axis) == size)
    }

    /// Returns the axes along which the small boards differ from the board.
    pub(super) fn varied_axes(&self) -> Axes {
        let is_long = |axis| self.borders(axis).filter(|borders| self.board.side(axis) >= borders.smallest.into());
        let spans = [X, Y, Z].map(|axis| is_long(axis).map(|borders| self.span_of_side(axis, borders)));
        let winds =
            |axis: usize| self.board.wrap.joins(axis) && spans[axis].is_none_or(|span| span <= self.extent(axis));
        // The rows of a twisted ring are not alike, since its middle one is joined to itself.
        if (self.board.wrap.is_twisted() && winds(X)) || (0..3).any(|axis| self.is_tiny_ring(axis)) {
            return [false; 3];
        }
        // If even the largest clusters can go round, the flat boards would only cancel.
        let together = (0..3).filter_map(|axis| Some(spans[axis]?.min(self.extent(axis)))).sum::<u64>();
        let keeps_rings = together <= self.locality.extent(self.pieces, spans.map(|span| span.is_some()));
        [X, Y, Z].map(|axis| spans[axis].is_some() && !(keeps_rings && winds(axis)))
    }

    /// Returns the board whose varied sides are flat, and of these sizes.
    pub(super) fn small_board(&self, sides: &[SmallSide]) -> Board {
        let mut board = self.board.clone();
        for (axis, size) in sides.iter().enumerate().filter_map(|(axis, side)| Some((axis, (*side)?))) {
            board.set_side(axis, size.into());
            board.wrap = board.wrap.without(axis);
        }
        board
    }

    /// Returns the small boards with their multiples, or `None` if that would take over `most` products of differences.
    pub(super) fn small_boards(&self, varied: Axes, most: u64) -> Option<Vec<(Board, IBig)>> {
        let borders = [X, Y, Z].map(|axis| self.borders(axis).filter(|_| varied[axis]));
        let sizes = (0..3).filter_map(|axis| Some(self.largest_size(axis, borders[axis]?)));
        if sizes.fold(1u64, u64::saturating_mul) > most {
            return None;
        }
        let as_it_is = || vec![Difference { span: 0, sides: vec![(None, IBig::ONE)] }];
        let differences =
            [X, Y, Z].map(|axis| borders[axis].map_or_else(as_it_is, |borders| self.differences(axis, borders)));

        let (extent, mut multiples) =
            (self.locality.extent(self.pieces, varied), BTreeMap::<Vec<SmallSide>, IBig>::new());
        for product in differences.iter().map(|all| all.iter()).multi_cartesian_product() {
            if product.iter().map(|difference| difference.span).sum::<u64>() <= extent {
                for sides in product.iter().map(|difference| difference.sides.iter()).multi_cartesian_product() {
                    let multiple: IBig = sides.iter().map(|(_, multiple)| multiple).product();
                    *multiples.entry(sides.iter().map(|(side, _)| *side).collect()).or_default() += multiple;
                }
            }
        }
        multiples.retain(|_, multiple| !multiple.is_zero());
        Some(multiples.into_iter().map(|(sides, multiple)| (self.small_board(&sides), multiple)).collect())
    }

    fn largest_size(&self, axis: usize, borders: Borders) -> u64 {
        let side = self.board.side(axis).to_u64().filter(|_| !self.board.wrap.joins(axis));
        side.unwrap_or(u64::MAX).min(self.flat_threshold(axis, borders) + 1)
    }

    /// Returns differences that add up to the board's side. Boards below the smallest size count as if their logarithm were 0.
    fn differences(&self, axis: usize, borders: Borders) -> Vec<Difference> {
        let (Count(side), is_ring) = (self.board.side(axis), self.board.wrap.joins(axis));
        let (side, largest) = (IBig::from(side), self.largest_size(axis, borders));
        let flat = |size: u64| {
            let places = if is_ring { side.clone() } else { &side - size + 1 };
            let sides =
                (borders.smallest..=size).rev().zip([1, -2, 1]).map(|(size, sign)| (Some(size), &places * sign));
            let span = if size > borders.smallest + 1 { size.saturating_sub(borders.margins + 1) } else { 0 };
            Difference { span, sides: sides.collect() }
        };
        let span = self.span_of_side(axis, borders);
        let round = (is_ring && span <= self.extent(axis)).then(|| Difference {
            span,
            sides: vec![(None, IBig::ONE), (Some(largest), -&side), (Some(largest - 1), side.clone())],
        });
        (borders.smallest..=largest).map(flat).chain(round).collect()
    }
}
