//! Where a motion takes the sites and edges of a sweep order.

use super::edges::{EdgeBit, HeldEdge};
use super::order::SweepOrder;
use crate::model::Motion;
use crate::model::offset::HERE;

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
