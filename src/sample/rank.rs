//! This module finds the index of a configuration in a listing, and says why a grid of values has none.

use super::configuration::Placement;
use super::{reorder, replay::Replay};
use crate::arith::Count;
use crate::error::{Error, Result};
use crate::lower::{Meaning, Pick};
use crate::topology::BoardEdge;

/// Values by row, with `None` at a hole.
type Values = [Vec<Option<u32>>];

/// Returns the index of the configuration with these values, which must have the board's size and holes. A tiling also needs its
/// `tiles`, and edges that the values do not give need `links`, both in ascending order.
pub(crate) fn rank(replay: &Replay, values: &Values, tiles: &[Placement], links: &[BoardEdge]) -> Result<Count> {
    let decoder = &replay.graph.decoder;
    let edges_of = decoder.order.board_edges();
    let is_wanted = |step: usize, pick: Pick| match (pick, &decoder.meaning) {
        // A tiling has no pick where an earlier tile lies, and all earlier tiles are wanted ones.
        (Pick::Nothing, _) => true,
        (Pick::Number(pick), Meaning::Tiles(kinds)) => {
            let placement = Placement::read(decoder, kinds, step, pick);
            tiles.binary_search_by_key(&placement.key(), Placement::key).is_ok_and(|at| tiles[at] == placement)
        }
        (Pick::Number(pick), Meaning::Links) => {
            edges_of(step).iter().all(|(mask, edge)| (pick & mask != 0) == links.binary_search(edge).is_ok())
        }
        (Pick::Number(pick), _) => {
            let mut agrees = true;
            decoder.values(step, pick, |[y, x], value| agrees &= values[y][x].is_none_or(|own| own == value));
            agrees
        }
    };
    let rank = if decoder.is_in_reading_order { replay.rank(is_wanted) } else { reorder::rank(replay, is_wanted) };
    rank?.map(Count).ok_or_else(no_configuration)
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
