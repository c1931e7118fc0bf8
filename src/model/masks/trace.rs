//! Reads the record of a function on masks as a statement about one cell: which cells around it decide its bit.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use itertools::{Itertools, iproduct};

use super::mask::{Operation, RowFunction, trace};
use crate::error::{Error, Result};
use crate::model::expr::{Binary, Node, Unary};
use crate::model::offset::MOST_REACH;
use crate::model::picture::Picture;

/// A function may have this many distinct operations. Reading it recurses once for each, so this bounds the stack.
const MOST_OPERATIONS: usize = 1000;

/// Its expression may have this many nodes, since a mask that is used twice stands in it twice.
const MOST_NODES: usize = 100_000;

/// A function that forbids more pictures than this is read as an expression.
const MOST_PICTURES: usize = 1024;

pub(super) struct Trace {
    operations: Vec<Operation>,
    result: u64,
}

/// One way for a bit to be set: some cells all hold pieces, and some columns lie on the board.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    pieces: BTreeSet<(i32, i32)>,
    /// The leftmost and the rightmost column that a bit passes through.
    columns: (i32, i32),
}

impl Trace {
    pub(super) fn of(function: &RowFunction, window: u32) -> Result<Self> {
        let (operations, result) = trace(function, window).ok_or_else(|| {
            Error::bad_input(
                "it uses a mask that was made outside it: make every mask from its own rows, each time it is called",
            )
        })?;
        if operations.len() > MOST_OPERATIONS {
            return Err(too_long());
        }
        Ok(Self { operations, result })
    }

    /// Returns a text that only the same operations have. Stored work is known by it, so it must never change.
    pub(super) fn text(&self) -> String {
        let words = self.operations.iter().map(|operation| match operation {
            Operation::Empty => "0".to_owned(),
            Operation::Row(above) => format!("row {above}"),
            Operation::Not(mask) => format!("!{mask}"),
            Operation::And(a, b) => format!("{a}&{b}"),
            Operation::Or(a, b) => format!("{a}|{b}"),
            Operation::Xor(a, b) => format!("{a}^{b}"),
            Operation::Shift(mask, right) => format!("{mask}<<{right}"),
        });
        format!("{}:{}", words.format(","), self.result)
    }

    /// Returns whether the function gives the next row as it is.
    pub(super) fn is_next_row(&self) -> bool {
        self.operations[self.result as usize] == Operation::Row(0)
    }

    /// Returns the expression that is 1 where the function's bit is set, and otherwise 0. Holes must be cells that hold 0.
    pub(super) fn expression(&self) -> Result<Node> {
        self.bit(self.result, 0, &mut 0)
    }

    /// Returns the bit of a mask in the column that lies `dx` to the right, if that is on the board.
    fn bit(&self, mask: u64, dx: i32, nodes: &mut usize) -> Result<Node> {
        *nodes += 1;
        if *nodes > MOST_NODES {
            return Err(too_long());
        }
        let mut both = |op, a, b| Ok(Node::binary(op, self.bit(a, dx, nodes)?, self.bit(b, dx, nodes)?));
        match self.operations[mask as usize] {
            Operation::Empty => Ok(Node::Int(0)),
            Operation::Row(above) => Ok(Node::binary(Binary::Equal, Node::At([dx, -(above as i32), 0]), Node::Int(1))),
            Operation::Not(inner) => Ok(Node::Unary(Unary::Not, self.bit(inner, dx, nodes)?.into())),
            Operation::And(a, b) => both(Binary::And, a, b),
            Operation::Or(a, b) => both(Binary::Or, a, b),
            Operation::Xor(a, b) => both(Binary::Unequal, a, b),
            Operation::Shift(inner, right) => {
                let from = column_before(dx, right)?;
                let bit = self.bit(inner, from, nodes)?;
                // A row holds nothing beside the board anyway.
                let is_row = matches!(self.operations[inner as usize], Operation::Row(_));
                Ok(if is_row { bit } else { Node::binary(Binary::And, Node::Has([from, 0, 0]), bit) })
            }
        }
    }

    /// Returns pictures of pieces, if the function has a bit set exactly when one of them ends in the next row.
    pub(super) fn pictures(&self) -> Option<Vec<Picture>> {
        let patterns = self.patterns(self.result, 0, &mut HashMap::new())?;
        let picture = |Pattern { pieces, columns }: &Pattern| {
            // Where the pieces are on the board, so is every column between them.
            let (left, right) = pieces.iter().map(|&(dx, _)| dx).minmax().into_option()?;
            let is_whole = *columns == (left, right) && pieces.iter().any(|&(_, dy)| dy == 0);
            is_whole.then(|| Picture::new(pieces.iter().map(|&(dx, dy)| ([dx, dy, 0], 1)).collect()))
        };
        Some(patterns.iter().map(picture).collect::<Option<Vec<_>>>()?.into_iter().unique().collect())
    }

    /// Returns the ways for [`Self::bit`] to be set, unless they are too many, or some cell must be empty for it.
    fn patterns(
        &self,
        mask: u64,
        dx: i32,
        known: &mut HashMap<(u64, i32), BTreeSet<Pattern>>,
    ) -> Option<BTreeSet<Pattern>> {
        if let Some(found) = known.get(&(mask, dx)) {
            return Some(found.clone());
        }
        let passing = |pattern: Pattern| Pattern { columns: hull(pattern.columns, (dx, dx)), ..pattern };
        let found: BTreeSet<Pattern> = match self.operations[mask as usize] {
            Operation::Empty => BTreeSet::new(),
            Operation::Row(above) => [Pattern { pieces: [(dx, -(above as i32))].into(), columns: (dx, dx) }].into(),
            Operation::Not(_) | Operation::Xor(..) => return None,
            Operation::Or(a, b) => &self.patterns(a, dx, known)? | &self.patterns(b, dx, known)?,
            Operation::And(a, b) => {
                let (firsts, seconds) = (self.patterns(a, dx, known)?, self.patterns(b, dx, known)?);
                let both = |(a, b): (&Pattern, &Pattern)| Pattern {
                    pieces: &a.pieces | &b.pieces,
                    columns: hull(a.columns, b.columns),
                };
                (firsts.len() * seconds.len() <= MOST_PICTURES)
                    .then(|| iproduct!(&firsts, &seconds).map(both).collect())?
            }
            Operation::Shift(inner, right) => {
                self.patterns(inner, column_before(dx, right).ok()?, known)?.into_iter().map(passing).collect()
            }
        };
        let is_modest = found.len() <= MOST_PICTURES && known.len() <= MOST_OPERATIONS * 4;
        is_modest.then(|| known.entry((mask, dx)).or_insert(found).clone())
    }
}

fn hull(a: (i32, i32), b: (i32, i32)) -> (i32, i32) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Returns the column that a shift to the `right` takes to column `dx`.
fn column_before(dx: i32, right: i64) -> Result<i32> {
    let from =
        i32::try_from(i64::from(dx) - right).ok().filter(|from| from.unsigned_abs() <= MOST_REACH.unsigned_abs());
    from.ok_or_else(|| {
        Error::too_large(format!("its shifts reach further than {MOST_REACH} columns, the limit: use shorter ones"))
    })
}

fn too_long() -> Error {
    Error::too_large(format!(
        "it has more than {MOST_OPERATIONS} operations, or {MOST_NODES} if each use of a mask is written out, which are the limits: write it more simply"
    ))
}
