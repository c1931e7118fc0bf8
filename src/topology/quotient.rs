//! The *quotient* of a board by a group has one site for each orbit of cells. Its configurations are those of the board that
//! the group leaves as they are. The whole board is then called its *cover*.

use std::fmt;

use itertools::Itertools;

use super::edges::{EdgeBit, HeldEdge};
use super::order::SweepOrder;
use crate::model::offset::HERE;
use crate::model::{Action, Motion};

/// What a board is divided by.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Quotient {
    /// Each of these leaves every configuration as it is.
    pub(crate) generators: Vec<Action>,
    /// If this is given, the image of a configuration under it must obey the rule too, and each grade is the difference
    /// between that of the configuration and that of its image. Such a job tests whether the rule has a symmetry.
    pub(crate) compared: Option<Action>,
}

impl Quotient {
    fn motions(&self) -> impl Iterator<Item = Motion> {
        self.generators.iter().map(|action| action.motion)
    }

    /// Whether the slices across an axis stay whole, so that the rows of a sweep along it can repeat.
    pub(crate) fn keeps_axis(&self, axis: usize) -> bool {
        self.generators.iter().chain(&self.compared).all(|action| action.motion.keeps_axis(axis))
    }

    /// Whether each slice across an axis is identified with the opposite one, and with no other.
    pub(crate) fn halves(&self, axis: usize) -> bool {
        self.keeps_axis(axis) && self.motions().any(|motion| motion.reverses(axis))
    }

    /// Whether some cells of each slice across an axis are identified with each other.
    pub(super) fn narrows(&self, axis: usize) -> bool {
        let (reversing, keeping): (Vec<_>, Vec<_>) = self.motions().partition(|motion| motion.reverses(axis));
        self.keeps_axis(axis) && (reversing.len() > 1 || keeping.iter().any(|&motion| motion != Motion::IDENTITY))
    }
}

impl fmt::Display for Quotient {
    /// The text is part of the keys of checkpoints.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fixed by {}, compared with {}", self.generators.iter().format(" "), self.compared.iter().format(""))
    }
}

impl SweepOrder {
    /// Returns the first site of the place that a motion takes a site's place to.
    pub(crate) fn moved_site(&self, site: usize, motion: Motion) -> usize {
        self.sites.site(motion.position(self.sites.position(site), self.gluing().sides))
    }

    /// Returns the image of an edge that a site holds, unless no link lies there.
    pub(crate) fn moved_edge(&self, site: usize, edge: HeldEdge, motion: Motion) -> Option<EdgeBit> {
        self.edge(self.moved_site(site, motion), HERE, motion.offset(edge.step))
    }

    /// Returns the first kind of thing that a motion does not keep in its place, if there is any. The motion must keep
    /// the outline of the rows that are laid out.
    pub(crate) fn lopsided_part(&self, motion: Motion) -> Option<&'static str> {
        let (board, sites) = (self.topology().board(), self.sites());
        let places = || (0..self.len()).filter(|&site| sites.of_same_cell(site).start == site);
        let pairs = || places().map(|site| [site, self.moved_site(site, motion)]);
        let is_hole = |site| self.shows_hole(sites.place(site));
        let data_differ = |[site, image]: [usize; 2]| {
            !self.is_hole(site) && board.data.keys().any(|name| self.datum(site, name) != self.datum(image, name))
        };
        if pairs().any(|[site, image]| is_hole(site) != is_hole(image)) {
            Some("holes")
        } else if pairs().any(|[site, image]| self.pin(site) != self.pin(image)) {
            Some("pins")
        } else {
            pairs().any(data_differ).then_some("data")
        }
    }
}
