//! A [`Junction`] says what a site does to the plugs once its letter is chosen. It is the same whichever plugs a state
//! has.

use std::ops::Range;

use smallvec::SmallVec;

use crate::topology::Plug;

/// What a member does to a slot from which it does not simply take the plug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Visit {
    /// The plug ends, without being joined.
    Drop,
    /// The plug is joined, and stays.
    Keep,
    /// The plug is joined, and ends. If there is none, one starts. That serves a cell that can have at most two edges.
    Toggle,
}

/// The plugs that meet at a site.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Junction {
    /// On the square grid, the slot where the frontier passes the site.
    pub(crate) slot: Option<u16>,
    /// The plugs that end here. A state may lack any of them. No slot is listed twice.
    pub(crate) takes: SmallVec<[Plug; 2]>,
    /// The plugs that start here.
    pub(crate) gives: SmallVec<[Plug; 2]>,
    /// The other slots that a member deals with.
    pub(crate) visits: SmallVec<[(u16, Visit); 4]>,
    /// The slots of terminals that this site is the first to touch, and gives no edge. Such a terminal has the same future
    /// with no plug as with one that is joined to nothing, so packed states give it that, and are fewer.
    pub(crate) lone: SmallVec<[u16; 4]>,
    /// After all else, the plug in each of these slots moves to the next. That keeps their order.
    pub(crate) moving: Range<u16>,
    /// Whether the site is in a component, and so joins its plugs. If it is not, the plugs that it takes simply end.
    pub(crate) is_member: bool,
    /// Whether a plug that arrives makes the site a member, as a chosen edge does.
    pub(crate) is_member_if_reached: bool,
    /// Whether the site's own edges close a cycle, as one to itself does.
    pub(crate) has_loop: bool,
    /// On a quotient, what the site then does at the other cells that it stands for. Those have no such lists of their own.
    pub(crate) further: Vec<Junction>,
}
