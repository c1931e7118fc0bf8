//! This module finds which pieces one factor links, and from how far they feel a border through it.
//!
//! Most factors have a *pivot*: a cell without whose piece they do nothing, as `v` is in `v == 0 or count(knight, 1) == 0`.
//! They link that piece to each other one, which is half as far as from one of those to another.

use itertools::{Itertools, iproduct};

use super::bounds::{Known, LocalView};
use crate::lower::cells::period::Ends;
use crate::model::expr::{Binary, Node, Unary};
use crate::model::offset::{HERE, MOST_REACH, X, Y, Z, diameter};
use crate::model::{Board, Hood, Offset, Picture};

/// So many of a factor's cells are tried as its pivot.
const MOST_PIVOTS: usize = 32;

/// What an expression is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FactorRole {
    /// It must be true.
    Constraint,
    /// It must be false.
    Clash,
    /// It is added to a grade.
    Term,
}

/// Cuts an expression into parts that are factors of their own.
pub(super) fn parts(node: &Node, role: FactorRole) -> Vec<(Node, FactorRole)> {
    use FactorRole::{Clash, Constraint, Term};
    let each_neighbour = |hood: &Hood, part: &dyn Fn(Offset) -> Node| {
        hood.offsets().iter().map(|&at| (Node::binary(Binary::Then, Node::Has(at), part(at)), role)).collect()
    };
    match (node, role) {
        (Node::Binary(Binary::And, left, right), Constraint)
        | (Node::Binary(Binary::Or, left, right), Clash)
        | (Node::Binary(Binary::Add | Binary::Subtract, left, right), Term) => {
            [parts(left, role), parts(right, role)].concat()
        }
        // A constant multiple of a term ties the same pieces together.
        (Node::Binary(Binary::Multiply, left, right), Term)
            if let (Node::Int(_), term) | (term, Node::Int(_)) = (&**left, &**right) =>
        {
            parts(term, Term)
        }
        (Node::Unary(Unary::Negate, inner), Term) => parts(inner, Term),
        (Node::Unary(Unary::Not, inner), Constraint) => parts(inner, Clash),
        (Node::Unary(Unary::Not, inner), Clash) => parts(inner, Constraint),
        (Node::Binary(Binary::Equal, left, right), Constraint) if matches!(**right, Node::Int(0)) => parts(left, Clash),
        (Node::Count(hood, wanted), Clash | Term) => {
            each_neighbour(hood, &|at| Node::binary(Binary::Equal, Node::At(at), (**wanted).clone()))
        }
        (Node::HoodSum(hood, term), Term) => each_neighbour(hood, &|at| term.with_other(&Node::At(at))),
        _ => vec![(node.clone(), role)],
    }
}

pub(super) struct Factor {
    /// Each has the offsets of pieces that the factor may tie together.
    pub(super) links: Vec<Vec<Offset>>,
    /// It is `None` along an axis on which the factor is not the same everywhere.
    pub(super) along: [Option<FactorAlong>; 3],
    pub(super) allows_empty: bool,
}

/// How a factor meets the borders along one axis.
#[derive(Clone, Copy, Default)]
pub(super) struct FactorAlong {
    /// The furthest that a piece can be from the first border, and from the last, and still feel it.
    pub(super) margins: [u64; 2],
    /// The distance between the outermost places whose existence matters.
    pub(super) span: u64,
    /// From this size on, it reads the size as large.
    pub(super) smallest: u64,
    pub(super) is_read: bool,
}

impl FactorAlong {
    /// The factor depends on whether there are cells at `places`, and on the position as `ends` says.
    fn new(axis: usize, pieces: &[Offset], places: &[Offset], ends: Option<Ends>) -> Self {
        // To compare the position with a number is to ask whether there is a cell so far away.
        let asked = ends.into_iter().flat_map(|ends| [-ends.head, ends.tail]);
        let places = places.iter().map(|place| place[axis]).chain(asked).minmax().into_option();
        let pieces = pieces.iter().map(|piece| piece[axis]).minmax().into_option();
        let (first, last) = places.unwrap_or_default();
        let margins = places.and(pieces).map_or([0, 0], |(low, high)| [high - first, last - low]);
        Self {
            margins: margins.map(|margin| margin.max(0) as u64),
            span: last.abs_diff(first).into(),
            smallest: ends.map_or(0, |ends| ends.shortest),
            is_read: ends.is_some(),
        }
    }

    /// Does what [`Self::new`] does for an expression, unless it reads the position other than near the borders.
    fn of_each_axis(
        (node, role): (&Node, FactorRole),
        pieces: &[Offset],
        places: &[Offset],
        around: &LocalView,
        board: &Board,
    ) -> [Option<Self>; 3] {
        [X, Y, Z].map(|axis| {
            if !node.contains(|node| matches!(*node, Node::Position(own) | Node::Side(own) if own == axis)) {
                return Some(Self::new(axis, pieces, places, None));
            }
            let ends = Ends::prove(node, role != FactorRole::Term, around.rule, board, axis, MOST_REACH)?;
            Some(Self::new(axis, pieces, places, Some(ends)))
        })
    }
}

impl Factor {
    /// Returns `None` if the expression never does anything.
    pub(super) fn of_expression(node: &Node, role: FactorRole, around: &LocalView, board: &Board) -> Option<Self> {
        let (idle, reads, nothing) = (role == FactorRole::Constraint, around.reads(node), Known::default());
        if around.is_always(idle, node, &nothing, &[]) {
            return None;
        }
        let is_pivot = |&pivot: &Offset| {
            let others = reads.iter().copied().filter(|&other| other != pivot).collect_vec();
            around.blanks(pivot).all(|blank| around.is_always(idle, node, &nothing.with(pivot, blank), &others))
        };
        let pivot = central_first(&reads).find(is_pivot);

        let matters = |value: &u32| pivot != Some(HERE) || *value != around.background;
        let mut values = (0..around.rule.values).filter(matters);
        let is_blind = values.all(|value| around.is_blind(node, &nothing.with(HERE, value.into())));
        // There is no factor at a place that has no cell.
        let places = node.offsets().into_iter().filter(|&place| !is_blind && around.can_exist(place)).chain([HERE]);
        let places = places.collect_vec();

        // Missing cells can be no worse than the background for a blind factor. For any other, a count must tell.
        let empty =
            reads.iter().chain(&places).fold(nothing.clone(), |known, &at| known.with(at, around.background.into()));
        let pieces = pivot.map_or(reads.clone(), |pivot| vec![pivot]);
        Some(Self {
            links: links(pivot, &reads),
            along: FactorAlong::of_each_axis((node, role), &pieces, &places, around, board),
            allows_empty: pivot.is_some() || (is_blind && around.is_always(idle, node, &empty, &[])),
        })
    }

    /// Returns `None` if the picture fits no board of this kind.
    pub(super) fn of_picture(picture: &Picture, around: &LocalView) -> Option<Self> {
        let cells = picture.offsets().collect_vec();
        let (blanks, pieces): (Vec<_>, Vec<_>) = picture.0.iter().partition(|&&(_, value)| value == around.background);
        let [blanks, pieces] =
            [blanks, pieces].map(|all: Vec<&(Offset, u32)>| all.iter().map(|cell| cell.0).collect_vec());
        let pivot = pieces.iter().take(MOST_PIVOTS).copied().min_by_key(|&pivot| radius(pivot, &cells));
        let felt = pivot.map_or(cells.clone(), |pivot| vec![pivot]);
        cells.iter().all(|&cell| around.can_exist(cell)).then(|| Self {
            links: links(pivot, &cells),
            along: [X, Y, Z].map(|axis| Some(FactorAlong::new(axis, &felt, &blanks, None))),
            allows_empty: pivot.is_some(),
        })
    }

    /// Describes the condition that makes holes. Its margins are the depths to which those go.
    pub(super) fn of_region(node: &Node, around: &LocalView, board: &Board) -> Self {
        Self {
            links: Vec::new(),
            along: FactorAlong::of_each_axis((node, FactorRole::Constraint), &[HERE], &[HERE], around, board),
            allows_empty: true,
        }
    }
}

fn links(pivot: Option<Offset>, reads: &[Offset]) -> Vec<Vec<Offset>> {
    pivot.map_or(vec![reads.to_vec()], |pivot| reads.iter().map(|&other| vec![pivot, other]).collect())
}

fn radius(centre: Offset, offsets: &[Offset]) -> u64 {
    iproduct!([centre], offsets).map(|(centre, &other)| diameter(&[centre, other], [true; 3])).max().unwrap_or(0)
}

/// Yields the offsets that are worth trying as a pivot. The factor's own cell is first, since it is never missing.
fn central_first(reads: &[Offset]) -> impl Iterator<Item = Offset> {
    let nearest = reads.iter().copied().sorted_by_key(|&offset| radius(HERE, &[offset])).take(MOST_PIVOTS);
    nearest.sorted_by_cached_key(|&offset| (offset != HERE, radius(offset, reads)))
}

/// Whether an expression plainly reads the same when the board is turned upside down. Where a tile starts does not, nor does
/// a single edge.
pub(super) fn is_same_upside_down(node: &Node, on_edges: bool) -> bool {
    let reads_others = node.offsets().iter().any(|&offset| offset != HERE) || node.reads_position();
    !node.contains(|node| match node {
        Node::Position(axis) => *axis == Y,
        Node::Count(hood, _) | Node::HoodSum(hood, _) => !hood.is_same_upside_down(),
        Node::Placed(_) => reads_others,
        Node::Edge(..) | Node::Call(..) if on_edges => true,
        Node::At(_) | Node::Has(_) | Node::Joined(..) | Node::Call(..) => {
            node.offsets().iter().any(|offset| offset[Y] != 0)
        }
        _ => false,
    })
}
