//! Says for each cell of a frame which edges it has, and how each way to fill it links it to others.

use itertools::iproduct;

use super::{
    compile::{Compiler, evaluate},
    function::{FALSE, Functions, Variable},
    plugs::Ties,
    site::{Choice, Site},
};
use crate::{
    error::Result,
    lower::{Knot, frame::Frame},
    model::{Connectivity, Offset},
};

/// One of the sweep's two directions at a cell.
#[derive(Clone, Copy)]
struct Way {
    /// Its bit in a value on edges.
    bit: u32,
    /// The cell ahead and the one behind, as distances in sweep order. Across a seam they have the wrong sign.
    ahead: Option<Variable>,
    behind: Option<Variable>,
    /// The flags for taking and for giving a plug across the seam.
    seam: (u8, u8),
}

impl Way {
    /// Along the row, and down the board.
    fn both(frame: &Frame, cell: usize) -> [Self; 2] {
        let way = |(dx, dy): Offset, seam| {
            let distance = |offset| frame.neighbour(cell, offset).map(|other| other as Variable - cell as Variable);
            Self { bit: if dx == 1 { 1 } else { 2 }, ahead: distance((dx, dy)), behind: distance((-dx, -dy)), seam }
        };
        [
            way(frame.view.orient((1, 0)), (Knot::TAKES_ROW, Knot::GIVES_ROW)),
            way(frame.view.orient((0, 1)), (Knot::TAKES_RING, Knot::GIVES_RING)),
        ]
    }

    fn leads_on(self) -> bool {
        self.ahead > Some(0)
    }

    fn opens_seam(self) -> bool {
        self.behind > Some(0)
    }

    fn takes(self) -> u8 {
        if self.ahead.is_some_and(|ahead| ahead < 0) { self.seam.0 } else { 0 }
    }
}

/// Links one cell. `members` compiles the expression of a rule on cells.
pub(super) fn add(
    rule: &Connectivity,
    members: Option<&mut Compiler>,
    frame: &Frame,
    functions: &mut Functions,
    cell: usize,
    site: &mut Site,
) -> Result<()> {
    if rule.on_edges {
        return on_edges(rule, frame, cell, functions, site);
    }
    let Some(members) = members else { return Ok(()) };
    // A member offers a plug to every later neighbour, which drops it if it is no member itself.
    let (holds, ways) = (members.truth(functions, cell)?, Way::both(frame, cell));
    let takes = ways[0].takes() | ways[1].takes();
    let gives: u8 = ways.iter().filter(|way| way.opens_seam()).map(|way| way.seam.1).sum();
    let member = Ties { onward: ways[0].leads_on(), down: ways[1].leads_on(), flags: takes | gives | Knot::MEMBER };
    let ties = |letter| {
        if functions.given(holds, 0, letter) == FALSE { Ties { flags: takes, ..Ties::default() } } else { member }
    };
    site.ties = (0..functions.arity).map(ties).collect();
    Ok(())
}

fn on_edges(rule: &Connectivity, frame: &Frame, cell: usize, functions: &mut Functions, site: &mut Site) -> Result<()> {
    let ways = Way::both(frame, cell);
    site.choices.retain(|choice| ways.iter().all(|way| choice.letter & way.bit == 0 || way.ahead.is_some()));
    if !rule.is_asked() {
        return Ok(());
    }
    let is_terminal = rule.members.as_ref().map_or(Ok(0), |terminals| evaluate(terminals, frame, cell))? != 0;
    let ties = |letter: u32| {
        let [onward, down] = ways.map(|way| letter & way.bit != 0 && way.leads_on());
        let loops = ways.iter().any(|way| letter & way.bit != 0 && way.ahead == Some(0));
        let member = if is_terminal || letter != 0 { Knot::MEMBER } else { 0 };
        Ties { onward, down, flags: ways[0].takes() | ways[1].takes() | member | if loops { Knot::LOOPS } else { 0 } }
    };
    site.ties = (0..4).map(ties).collect();

    // An edge across a seam belongs to the later of its cells. The earlier one guesses it, and holds the other to that.
    for (way, owner) in ways.into_iter().filter(|way| way.opens_seam()).filter_map(|way| Some((way, way.behind?))) {
        let guess = |(choice, is_chosen): (&Choice, bool)| {
            let mut choice = choice.clone();
            choice
                .demands
                .push(functions.branch(owner, |_, letter| ((letter as u32 & way.bit != 0) == is_chosen).into()));
            choice.gives |= if is_chosen { way.seam.1 } else { 0 };
            choice
        };
        site.choices = iproduct!(&site.choices, [false, true]).map(guess).collect();
    }
    Ok(())
}
