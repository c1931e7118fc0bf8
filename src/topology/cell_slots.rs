//! The slots in which the plugs of any board wait: one for each cell on the frontier.
//!
//! A site *touches* its own cell, and the cells at the other ends of the links that it decides. A cell has a slot from
//! the first site that touches it to the last. So links may cross, and any number may meet at a cell.

use std::ops::Range;

use super::order::{Landing, SweepOrder};
use super::square_plugs::Slots;
use crate::error::{Error, Result};
use crate::model::Connectivity;

/// The most slots. No memory holds the states of nearly so wide a frontier.
const MOST_SLOTS: usize = 1 << 14;

/// How slots pass from cell to cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlotUse {
    /// A cell takes a slot that another has left, so there are as few as can be.
    Recycled,
    /// Each column of a lattice has a queue of slots, which moves up whenever one of its cells has been read. So rows that
    /// are alike use the same slots, and the slots lie in order along the frontier.
    Queued,
}

/// A cell as a site that touches it sees it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Touch {
    pub(crate) cell: usize,
    pub(crate) slot: u16,
    /// Whether no earlier site touches it, and whether no later one does.
    pub(crate) is_first: bool,
    pub(crate) is_last: bool,
}

pub(crate) struct CellSlots<'a> {
    order: &'a SweepOrder,
    rule: &'a Connectivity,
    /// The first and the last site that touches each cell.
    lives: Vec<[u32; 2]>,
    /// The slot of each cell, if they are recycled.
    recycled: Option<Vec<u16>>,
    /// The most rows that a link crosses.
    reach: usize,
    /// The number of slots that are ever used.
    count: usize,
}

impl<'a> CellSlots<'a> {
    /// It takes time in proportion to the links of the board. A graph's slots are always recycled.
    pub(crate) fn new(order: &'a SweepOrder, rule: &'a Connectivity, slot_use: SlotUse) -> Result<Self> {
        let topology = order.topology();
        let reach =
            topology.link_offsets().iter().map(|&offset| topology.rows_spanned([offset, [0; 3]])).max().unwrap_or(0);
        let mut slots = Self { order, rule, lives: vec![[u32::MAX, 0]; order.len()], recycled: None, reach, count: 0 };
        for site in 0..order.len() {
            for cell in slots.touched(site) {
                slots.lives[cell] = [slots.lives[cell][0].min(site as u32), site as u32];
            }
        }
        if slot_use == SlotUse::Recycled || topology.vertices.is_some() {
            slots.recycle();
        } else {
            slots.count = slots.queue(slots.cell_column(order.columns() - 1)).end;
        }
        if slots.count >= MOST_SLOTS {
            return Err(Error::too_large("too many links cross the frontier: try a narrower board"));
        }
        Ok(slots)
    }

    /// One more slot than is used stays empty, so that a new component can be named after it.
    pub(crate) fn slots(&self) -> Slots {
        Slots { count: self.count + 1, seams: 0 }
    }

    /// Lists the cells that a site touches, each once.
    fn touched(&self, site: usize) -> Landing {
        let Some(cell) = self.order.cell_of(site) else { return Landing::new() };
        let mut cells: Landing = if self.rule.on_edges {
            self.order.held_edges(site).iter().map(|edge| edge.other).collect()
        } else {
            self.order.hood(cell, &self.rule.links).into_iter().filter(|&other| other < cell).collect()
        };
        cells.push(cell);
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// Colours the intervals of the cells' lives. A slot that a site frees is the first that it hands on.
    fn recycle(&mut self) {
        let (mut slots, mut free) = (vec![0; self.order.len()], Vec::new());
        for site in 0..self.order.len() {
            let cells = self.touched(site);
            let lasting = cells.iter().map(|&cell| (cell, self.lives[cell])).filter(|(_, [first, last])| first < last);
            free.extend(lasting.clone().filter(|(_, [_, last])| *last as usize == site).map(|(cell, _)| slots[cell]));
            for (cell, _) in lasting.filter(|(_, [first, _])| *first as usize == site) {
                slots[cell] = free.pop().unwrap_or_else(|| {
                    self.count += 1;
                    (self.count - 1).min(MOST_SLOTS) as u16
                });
            }
        }
        self.recycled = Some(slots);
    }

    fn cell_column(&self, column: usize) -> usize {
        column / self.order.topology().links.sites_per_cell()
    }

    /// The cells of the first rows of a ring wait for the last rows, so each has a slot of its own before the queues.
    fn waiting_rows(&self) -> usize {
        if self.order.topology().is_ring() { self.reach } else { 0 }
    }

    /// Returns the queue of a column of cells. It has room for the `reach` rows after the next unread one, which come
    /// first, then for that one, and then for the rows that have been read.
    fn queue(&self, column: usize) -> Range<usize> {
        let (first, length) = (self.waiting_rows() * self.cell_column(self.order.columns()), 2 * self.reach + 2);
        first + column * length..first + (column + 1) * length
    }

    fn slot(&self, site: usize, cell: usize) -> u16 {
        let [(site_column, site_row), (column, row)] = [site, cell].map(|site| self.order.sites.column_and_row(site));
        let (site_column, column) = (self.cell_column(site_column), self.cell_column(column));
        match &self.recycled {
            Some(slots) => slots[cell],
            None if row < self.waiting_rows() => (column * self.waiting_rows() + row) as u16,
            None => (self.queue(column).start + self.reach + site_row + usize::from(column < site_column) - row) as u16,
        }
    }

    pub(crate) fn touches(&self, site: usize) -> impl Iterator<Item = Touch> + '_ {
        self.touched(site).into_iter().map(move |cell| {
            let [is_first, is_last] = self.lives[cell].map(|end| end as usize == site);
            Touch { cell, slot: self.slot(site, cell), is_first, is_last }
        })
    }

    /// Returns the slots whose plugs each move to the next slot after a site. The last of them is empty by then.
    pub(crate) fn moving(&self, site: usize) -> Range<u16> {
        if self.recycled.is_some() || self.order.sites.of_same_cell(site).end != site + 1 {
            return 0..0;
        }
        let queue = self.queue(self.cell_column(self.order.sites.column_and_row(site).0));
        queue.start as u16..queue.end as u16
    }
}
