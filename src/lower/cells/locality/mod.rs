//! This module proves that a rule is one of *pieces* on a *background*, which act on each other only from nearby, and in the
//! same way everywhere but at the borders. The strategy `polynomial` rests on that.
//!
//! A piece is a cell of another value than the background's, a tile of another kind, or a chosen edge. A *factor* is a
//! picture, a constraint or a term of a grade, at one cell. Pieces that one factor can tie together are *linked*, and linked
//! pieces form a *cluster*. All bounds here may be too large, which costs time and never a digit.

mod bounds;
mod factor;
mod padding;

use itertools::{Itertools, chain};

use self::bounds::LocalView;
use self::factor::{Factor, FactorRole, is_same_upside_down, parts};
pub(crate) use self::padding::padded;
use crate::error::{Error, Result};
use crate::model::expr::Node;
use crate::model::offset::{Axes, HERE, X, Y, Z, diameter, only};
use crate::model::{Board, CellRule, GradeTerm, Offset};

/// The grades of a question: all that it uses, and those of which it wants only the values up to some bound.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct UsedGrades {
    pub(crate) all: Vec<usize>,
    pub(crate) bounded: Vec<usize>,
}

/// What has been proved of a rule along one axis.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Borders {
    /// A piece feels the two borders only within so many cells of them, added up.
    pub(crate) margins: u64,
    /// From this size on, the rule reads the size as large, and allows the empty board at all sizes or at none.
    pub(crate) smallest: u64,
    /// Whether the rule reads the position or the size, so that a seam would show.
    pub(crate) is_read: bool,
}

pub(crate) struct Locality {
    pub(crate) background: u32,
    /// The bounded grades whose terms are never negative, so that they can be cut off.
    pub(crate) rising: Vec<usize>,
    /// The least that a piece adds to each of those, and then to their sum.
    least_rises: Vec<u64>,
    /// The offsets that each link spans, and those that each piece covers.
    links: Vec<Vec<Offset>>,
    shapes: Vec<Vec<Offset>>,
    /// It is `None` along an axis on which the rule is not the same everywhere.
    pub(crate) borders: [Option<Borders>; 3],
    /// Whether every board allows the background alone, with all used grades 0. If that is not proved, a count must tell.
    pub(crate) allows_empty: bool,
    pub(crate) is_same_upside_down: bool,
    /// The proof holds only on rings that are longer than this. On others, `joined` could be asked of one cell twice.
    pub(crate) joined_spans: [u64; 3],
}

impl Locality {
    /// The rule must be local and fitted to the board, whose sizes play no part. It declines if no background is found.
    pub(crate) fn prove(rule: &CellRule, board: &Board, used: &UsedGrades) -> Result<Self> {
        let grades = rule.grades();
        let term = |&grade: &usize| match &grades[grade].term {
            GradeTerm::EachCell(term) => Ok(&term.node),
            _ => Err(Error::declining(format!("the grade `{}` is not 0 on an empty board", grades[grade].name))),
        };
        let terms: Vec<&Node> = used.all.iter().map(term).try_collect()?;
        let bounded: Vec<&Node> = used.bounded.iter().map(term).try_collect()?;

        let is_single_cell =
            |value: &u32| rule.tiles.get(*value as usize).is_none_or(|tile| tile.shapes[0].0.len() == 1);
        let mut backgrounds = (0..if rule.connectivity.on_edges { 1 } else { rule.values }).filter(is_single_cell);
        let found = backgrounds.find_map(|background| {
            let around = LocalView::new(rule, board.height.is_none(), background);
            let (rising, terms): (Vec<usize>, Vec<&Node>) =
                used.bounded.iter().zip(bounded.iter().copied()).filter(|(_, term)| around.never_falls(term)).unzip();
            let sets = terms.chunks(1).chain([&terms[..]]);
            let least_rises = sets.map(|terms| around.least_rise(terms)).collect_vec();
            least_rises.iter().any(|&least| least > 0).then_some((around, rising, least_rises))
        });
        let (around, rising, least_rises) = found.ok_or_else(|| {
            Error::declining(
                "it needs -k or --up-to on a grade that no cell lowers, and to which each piece adds at least 1",
            )
        })?;

        // Where edges are spelt out as values, the constraints as they were stated reach less far.
        let stated = &rule.connectivity.stated_constraints;
        let constraints = if stated.is_empty() { &rule.required } else { stated };
        // Fitting has checked the pictures, the tiles and the links.
        let mut expressions = chain!(constraints, &rule.region).map(|expr| &expr.node).chain(terms.iter().copied());
        let is_same_upside_down = expressions.all(|node| is_same_upside_down(node, rule.connectivity.on_edges));
        let constraints = constraints.iter().flat_map(|constraint| parts(&constraint.node, FactorRole::Constraint));
        let expressions = chain(constraints, terms.into_iter().flat_map(|term| parts(term, FactorRole::Term)));
        let factors = chain(
            expressions.filter_map(|(node, role)| Factor::of_expression(&node, role, &around, board)),
            rule.forbidden.iter().filter_map(|picture| Factor::of_picture(picture, &around)),
        );
        let factors = factors.collect_vec();
        let holes = rule.region.as_ref().map(|region| Factor::of_region(&region.node, &around, board));

        let tiles = rule.tiles.iter().flat_map(|tile| &tile.shapes).map(|shape| shape.offsets().collect());
        let edges = rule.connectivity.links.offsets().iter().filter(|_| rule.connectivity.on_edges);
        Ok(Self {
            background: around.background,
            rising,
            least_rises,
            links: factors.iter().flat_map(|factor| factor.links.iter().cloned()).unique().collect(),
            shapes: tiles.chain(edges.map(|&link| vec![HERE, link])).collect(),
            borders: [X, Y, Z].map(|axis| borders(&factors, holes.as_ref(), axis)),
            allows_empty: factors.iter().all(|factor| factor.allows_empty),
            is_same_upside_down,
            joined_spans: [X, Y, Z].map(|axis| joined_span(rule, axis)),
        })
    }

    /// Returns the most pieces in a configuration whose rising grades are within these bounds.
    pub(crate) fn most_pieces(&self, bounds: &[u64]) -> u64 {
        let sum = bounds.iter().fold(0u64, |sum, &bound| sum.saturating_add(bound));
        let each = bounds.iter().chain([&sum]).zip(&self.least_rises);
        each.filter_map(|(bound, &least)| bound.checked_div(least)).min().unwrap_or(0)
    }

    /// Returns the most that a link spans, added up over some axes.
    pub(crate) fn reach(&self, axes: Axes) -> u64 {
        self.links.iter().map(|link| diameter(link, axes)).max().unwrap_or(0)
    }

    /// Returns the most that a cluster of so many pieces spans, added up over some axes.
    ///
    /// A tree of links, one fewer than the pieces, holds it together. Along each axis, that spans no more than all its pieces
    /// and links do end to end.
    pub(crate) fn extent(&self, pieces: u64, axes: Axes) -> u64 {
        let sides =
            |shape: &Vec<Offset>| (0..3).filter(|&axis| axes[axis]).map(|axis| diameter(shape, only(axis))).sum();
        let size: u64 = self.shapes.iter().map(sides).max().unwrap_or(0);
        let pieces = pieces.clamp(1, 1 << 48);
        pieces * size + (pieces - 1) * self.reach(axes)
    }
}

/// Returns the furthest apart that two cells are, along an axis, of which the rule asks whether one tile covers both.
fn joined_span(rule: &CellRule, axis: usize) -> u64 {
    let mut span = 0;
    for expr in rule.expressions() {
        expr.node.walk(&mut |node| {
            if let Node::Joined(first, second) = node {
                span = span.max(first[axis].abs_diff(second[axis]));
            }
        });
    }
    span.into()
}

/// Holes near a border move it inwards, for all factors alike.
fn borders(factors: &[Factor], holes: Option<&Factor>, axis: usize) -> Option<Borders> {
    let holes = holes.map_or(Some(Default::default()), |holes| holes.along[axis])?;
    let (mut margins, mut smallest, mut is_read) = ([0, 0], holes.smallest.max(1), holes.is_read);
    let depth: u64 = holes.margins.iter().sum();
    for factor in factors {
        let along = factor.along[axis]?;
        margins = [0, 1].map(|end| margins[end].max(along.margins[end]));
        smallest = smallest.max(along.smallest).max(if factor.allows_empty { 0 } else { along.span + depth + 1 });
        is_read |= along.is_read;
    }
    Some(Borders { margins: margins[0] + margins[1] + depth, smallest, is_read })
}
