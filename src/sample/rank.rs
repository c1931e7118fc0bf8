//! This module finds the index of a configuration in a listing, and says why a grid of values has none.

use super::configuration::Placement;
use super::{reorder, replay::Replay};
use crate::arith::Count;
use crate::error::{Error, Result};
use crate::lower::{CoverPick, Decoder, Meaning, Pick, Style};
use crate::topology::BoardEdge;

/// Values by row, with `None` at a hole.
type Values = [Vec<Option<u32>>];

/// Returns the index of the configuration with these values, which must have the board's size and holes. A tiling also needs its
/// `tiles`, and edges that the values do not give need `links`, both in ascending order.
pub(crate) fn rank(replay: &Replay, values: &Values, tiles: &[Placement], links: &[BoardEdge]) -> Result<Count> {
    let decoder = &replay.graph.decoder;
    let edges_of = decoder.order.board_edges();
    let agrees = |CoverPick { site, pick, mask }| match &decoder.meaning {
        Meaning::Tiles(kinds) => {
            let placement = Placement::read(decoder, kinds, site, pick);
            tiles.binary_search_by_key(&placement.key(), Placement::key).is_ok_and(|at| tiles[at] == placement)
        }
        Meaning::Links => {
            let mut decided = edges_of(site).into_iter().filter(|(bit, _)| bit & mask != 0);
            decided.all(|(bit, edge)| (pick & bit != 0) == links.binary_search(&edge).is_ok())
        }
        _ => {
            let mut agrees = true;
            decoder.values(site, pick, |[y, x], value| agrees &= values[y][x].is_none_or(|own| own & mask == value));
            agrees
        }
    };
    let is_wanted = |step: usize, pick: Pick| match pick {
        // A tiling has no pick where an earlier tile lies, and all earlier tiles are wanted ones.
        Pick::Nothing => true,
        Pick::Number(pick) => decoder.on_board(step, pick).into_iter().all(agrees),
    };
    if has_stray_edge(decoder, values, links) {
        return Err(no_configuration());
    }
    let rank = if decoder.is_in_reading_order { replay.rank(is_wanted) } else { reorder::rank(replay, is_wanted) };
    rank?.map(Count).ok_or_else(no_configuration)
}

/// Whether a configuration has an edge that no step of a quotient decides, so that no pick would be seen to differ from it.
fn has_stray_edge(decoder: &Decoder, values: &Values, links: &[BoardEdge]) -> bool {
    let Some(orbits) = &decoder.orbits else { return false };
    let mut decided = vec![0; decoder.order.len()];
    if matches!(decoder.style, Style::Edges | Style::Links) {
        (0..orbits.sites()).flat_map(|site| orbits.on_cover(site, 0)).for_each(|edge| decided[edge.site] |= edge.mask);
    }
    let edges_of = decoder.order.board_edges();
    decided.into_iter().enumerate().any(|(site, mask)| match (decoder.style, decoder.order.sites().place(site)) {
        (Style::Edges, (x, y)) => values[y][x].is_some_and(|value| value & !mask != 0),
        _ => edges_of(site).iter().any(|(bit, edge)| bit & mask == 0 && links.binary_search(edge).is_ok()),
    })
}

pub(crate) fn no_configuration() -> Error {
    Error::bad_input(
        "these values are none of the configurations: they break the rule or a pin, or lack the grade that is asked for. `enumerate` shows some that have a rank",
    )
}

/// Refuses unless the values, which must be of the board's size, are missing at its holes and nowhere else.
pub(crate) fn expect_same_holes(replay: &Replay, values: &Values) -> Result<()> {
    let differs = |&((y, x), &is_hole): &((usize, usize), &bool)| is_hole != values[y][x].is_none();
    let Some(((y, x), &is_hole)) = replay.graph.decoder.holes.indexed_iter().find(differs) else { return Ok(()) };
    let complaint = if is_hole { "is a hole of the board: write `#` there" } else { "has no value: pin every cell" };
    let shape = replay.order().shape();
    let cell = if replay.order().topology().board().is_flat() {
        format!("row {}, column {}", y + 1, x + 1)
    } else {
        shape.place_in_map((x, y))
    };
    Err(Error::bad_input(format!("{cell} of the configuration {complaint}")))
}
