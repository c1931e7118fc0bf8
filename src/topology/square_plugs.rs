//! The slots in which plugs wait on a square grid with no twist. There is one for each link that crosses the frontier, which
//! takes fewer than [one for each cell](super::cell_slots), and stored checkpoints are laid out that way.
//!
//! A link joins two neighbours, for rules on edges and for connectivity. From the time that the sweep has read its earlier
//! end until it reads the later one, the link crosses the frontier, and is a *plug*. The slots are numbered along the
//! frontier, so that links that do not cross on the board do not cross in that order either.

use super::order::SweepOrder;
use crate::model::Offset;
use crate::model::offset::{DOWN, RIGHT, opposite};

/// Each cell owns its links along these offsets. On edges, the link along number `i` is bit `i` of the cell's value.
const OWN_LINKS: [Offset; 2] = [RIGHT, DOWN];

/// Where the plug of a link waits.
///
/// Two links into the same site may share a slot. Nothing tells their plugs apart, so states that differ only in which
/// of the two is there become one. One of those links then has a `spare` slot, for when both are there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Plug {
    pub(crate) slot: u16,
    pub(crate) spare: Option<u16>,
}

/// A link, as one of its ends sees it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SiteLink {
    /// On edges, the bit that stands for it in the value of the end that owns it.
    pub(crate) bit: u32,
    pub(crate) is_own: bool,
    /// How many sites further on the other end is. It is negative for an earlier site, and 0 for a loop.
    pub(crate) distance: i32,
    pub(crate) plug: Plug,
}

/// The slots of a frontier.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slots {
    pub(crate) count: usize,
    /// The first slots are for plugs across seams: that of the row in hand, and then one for each column of a ring.
    pub(crate) seams: usize,
}

impl SweepOrder {
    /// After those for the seams, there is a slot for each column and one spare.
    pub(crate) fn slots(&self) -> Slots {
        let topology = self.topology();
        let seams = if topology.is_ring() { 1 + self.columns() } else { topology.has_closed_rows().into() };
        Slots { count: seams + self.columns() + 1, seams }
    }

    /// Where the plugs into a site wait, but for those across a seam. It is also where the frontier passes the site.
    pub(crate) fn inlet(&self, site: usize) -> Plug {
        let Slots { count, seams } = self.slots();
        Plug { slot: (seams + self.sites.column_and_row(site).0) as u16, spare: Some(count as u16 - 1) }
    }

    /// The links of a site, with those along its row first. A loop is listed once.
    pub(crate) fn links(&self, site: usize) -> impl Iterator<Item = SiteLink> + '_ {
        let (along_row, down) = if self.topology().is_turned() { (1, 0) } else { (0, 1) };
        let ends = itertools::iproduct!([along_row, down], [true, false]);
        ends.filter_map(move |(number, is_own)| {
            let offset = if is_own { OWN_LINKS[number] } else { opposite(OWN_LINKS[number]) };
            let distance = self.distance(site, offset).filter(|&distance| is_own || distance != 0)?;
            let later = site + distance.max(0) as usize;
            // The owner of a link is its earlier end, unless the link crosses a seam.
            let crosses_seam = is_own != (distance > 0);
            let plug = match (number == along_row, crosses_seam) {
                (true, false) => self.inlet(later),
                (false, false) => Plug { spare: None, ..self.inlet(later) },
                (true, true) => Plug { slot: 0, spare: None },
                (false, true) => Plug { slot: 1 + self.sites.column_and_row(later).0 as u16, spare: None },
            };
            Some(SiteLink { bit: 1 << number, is_own, distance, plug })
        })
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::topology::{Direction, Topology};
    use crate::{Board, Wrap};

    #[test]
    fn each_plug_waits_alone_until_its_other_end_takes_it() {
        for (width, length, wrap, direction) in iproduct!(1..5, 1..5, Wrap::PLAIN, [Direction::DOWN, Direction::ACROSS])
        {
            let topology = Topology::new(&Board::new(width, length).with_wrap(wrap), direction, None);
            let order = SweepOrder::whole(&topology).unwrap();
            let (mut awaited, mut owned) = (vec![None; order.slots().count], 0);
            for site in order.cells() {
                let slot = |link: &SiteLink| usize::from(link.plug.spare.unwrap_or(link.plug.slot));
                for link in order.links(site).filter(|link| link.distance < 0) {
                    assert_eq!(awaited[slot(&link)].take(), Some(site));
                }
                for link in order.links(site).filter(|link| link.distance > 0) {
                    assert_eq!(awaited[slot(&link)].replace(site + link.distance as usize), None);
                }
                owned += order.links(site).filter(|link| link.is_own).count() as u64;
            }
            let (across, down) = (width - u64::from(!wrap.joins_x()), length - u64::from(!wrap.joins_y()));
            assert_eq!((owned, awaited.iter().flatten().count()), (across * length + width * down, 0));
        }
    }
}
