//! This module bounds an expression when some of the cells round it are known, and so proves that it is constant there, or
//! that it takes the outside of the board for the background.

use std::cell::Cell;
use std::iter;

use itertools::Itertools;

use crate::lower::cells::interval::Interval;
use crate::model::expr::{Binary, Node, SharedParts};
use crate::model::offset::{HERE, Z, plus};
use crate::model::{CellRule, Offset};

/// What `at` reads where there is no cell.
pub(super) const MISSING: i64 = -1;

/// The nodes that the searches of one rule may evaluate. After that, only what intervals show is proved.
const SEARCHED_NODES: usize = 1 << 21;

/// All fillings of some cells are tried only if they are no more than this.
const MOST_FILLINGS: f64 = 20_000.0;

/// What is known at one cell. On edges, the value 0 says that a cell has no chosen edge.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub(super) values: Vec<(Offset, i64)>,
    /// The tiles that start at the cell, or the edges that it holds.
    held: Option<i64>,
    degree: Option<i64>,
}

impl Known {
    pub(super) fn with(&self, offset: Offset, value: i64) -> Self {
        Self { values: self.values.iter().copied().chain([(offset, value)]).collect(), ..*self }
    }

    fn at(&self, offset: Offset) -> Option<i64> {
        self.values.iter().find(|known| known.0 == offset).map(|known| known.1)
    }
}

/// A rule with one of its values as the background.
pub(super) struct LocalView<'a> {
    pub(super) rule: &'a CellRule,
    is_flat: bool,
    pub(super) background: u32,
    nodes_left: Cell<usize>,
}

impl<'a> LocalView<'a> {
    pub(super) fn new(rule: &'a CellRule, is_flat: bool, background: u32) -> Self {
        Self { rule, is_flat, background, nodes_left: Cell::new(SEARCHED_NODES) }
    }

    /// Whether any board of this kind has a cell at the offset.
    pub(super) fn can_exist(&self, offset: Offset) -> bool {
        !self.is_flat || offset[Z] == 0
    }

    /// Lists the cells whose values an expression reads. An edge counts as read at one of its ends.
    pub(super) fn reads(&self, node: &Node) -> Vec<Offset> {
        let mut reads = Vec::new();
        node.walk(&mut |node| match node {
            Node::At(offset) => reads.push(*offset),
            Node::Count(hood, _) | Node::HoodSum(hood, _) => reads.extend(hood.offsets()),
            Node::Call(offsets, _) => reads.extend(offsets),
            Node::Joined(first, second) => reads.extend([first, second]),
            Node::Edge(from, step) => reads.push(if plus(*from, *step) == HERE { HERE } else { *from }),
            Node::Placed(_) | Node::Degree | Node::HeldEdges => reads.push(HERE),
            _ => {}
        });
        reads.into_iter().filter(|&offset| self.can_exist(offset)).unique().collect()
    }

    /// Yields what `at` may read at an offset, with the pieces first.
    fn choices(&self, offset: Offset) -> impl Iterator<Item = i64> + Clone + use<> {
        (if offset == HERE { 0 } else { MISSING }..self.rule.values.into()).rev()
    }

    /// Yields what `at` may read where there is no piece.
    pub(super) fn blanks(&self, offset: Offset) -> impl Iterator<Item = i64> + use<> {
        iter::once(self.background.into()).chain((offset != HERE).then_some(MISSING))
    }

    pub(super) fn bound(&self, node: &Node, known: &Known) -> Interval {
        self.bound_part(node, known, Interval::ANY, &mut SharedParts::default())
    }

    fn value_at(&self, offset: Offset, known: &Known) -> Interval {
        match known.at(offset) {
            _ if !self.can_exist(offset) => Interval::point(MISSING),
            Some(value) => Interval::point(value),
            None => Interval::new(if offset == HERE { 0 } else { -1 }, i128::from(self.rule.values) - 1),
        }
    }

    /// `other` bounds the neighbour of the innermost sum.
    fn bound_part(&self, node: &Node, known: &Known, other: Interval, parts: &mut SharedParts<Interval>) -> Interval {
        self.nodes_left.set(self.nodes_left.get().saturating_sub(1));
        let (zero, at) = (Interval::point(0), |offset| self.value_at(offset, known));
        let has = |offset| at(offset).binary(Binary::AtLeast, zero);
        let is_blank =
            |offset| at(offset).constant().is_some_and(|value| value < 0 || value == i128::from(self.background));
        let add = |sum: Interval, term| sum.binary(Binary::Add, term);
        match node {
            Node::Int(value) => Interval::point(*value),
            Node::At(offset) => at(*offset),
            Node::Has(offset) => has(*offset),
            Node::Other => other,
            Node::Count(hood, wanted) => {
                let wanted = self.bound_part(wanted, known, other, parts);
                let holds =
                    |&offset: &Offset| has(offset).binary(Binary::And, at(offset).binary(Binary::Equal, wanted));
                hood.offsets().iter().map(holds).fold(zero, add)
            }
            Node::HoodSum(hood, term) => {
                let term = |&offset: &Offset| {
                    let other = at(offset).binary(Binary::Max, zero);
                    has(offset).binary(Binary::Then, self.bound_part(term, known, other, parts))
                };
                hood.offsets().iter().map(term).fold(zero, add)
            }
            Node::Joined(first, second) if first != second && (is_blank(*first) || is_blank(*second)) => zero,
            Node::Placed(tile) => {
                let starts = known.held.map_or(Interval::TRUTH, Interval::point);
                at(HERE).binary(Binary::Equal, Interval::point(*tile as i64)).binary(Binary::And, starts)
            }
            Node::Edge(from, step) if is_blank(*from) || is_blank(plus(*from, *step)) => zero,
            Node::Joined(..) | Node::Edge(..) => Interval::TRUTH,
            Node::Degree | Node::HeldEdges if is_blank(HERE) => zero,
            Node::HeldEdges if let Some(held) = known.held => Interval::point(held),
            Node::Degree if let Some(degree) = known.degree => Interval::point(degree),
            Node::Degree | Node::HeldEdges => Interval::new(0, self.rule.connectivity.links.offsets().len() as i128),
            Node::Call(offsets, function) => {
                let values = offsets.iter().map(|&offset| at(offset).constant().map(|value| u32::try_from(value).ok()));
                values.collect::<Option<Vec<_>>>().map_or(Interval::ANY, |values| Interval::point(function(&values)))
            }
            Node::Unary(op, inner) => self.bound_part(inner, known, other, parts).unary(*op),
            Node::Binary(op, left, right) => {
                self.bound_part(left, known, other, parts).binary(*op, self.bound_part(right, known, other, parts))
            }
            Node::Shared(part) => parts.once(part, |parts| self.bound_part(part, known, other, parts)),
            Node::Position(_) | Node::Side(_) => Interval::new(0, Interval::FAR),
            Node::Total(_) | Node::Data(..) => Interval::ANY,
        }
    }

    /// Proves that an expression has this truth, whatever the cells in `unknown` hold. It branches on them one by one, until
    /// intervals decide.
    pub(super) fn is_always(&self, truth: bool, node: &Node, known: &Known, unknown: &[Offset]) -> bool {
        match (self.bound(node, known).truth(), unknown) {
            (Some(found), _) => found == truth,
            (None, [next, rest @ ..]) if self.nodes_left.get() > 0 && self.can_fill(unknown) => {
                self.choices(*next).all(|value| self.is_always(truth, node, &known.with(*next, value), rest))
            }
            (None, _) => false,
        }
    }

    fn can_fill(&self, offsets: &[Offset]) -> bool {
        f64::from(self.rule.values + 1).powi(offsets.len() as i32) <= MOST_FILLINGS
    }

    /// Proves that an expression keeps its value when each missing cell is filled with the background.
    pub(super) fn is_blind(&self, node: &Node, known: &Known) -> bool {
        let background = Interval::point(self.background);
        let is_blind_in_parts = || match node {
            Node::At(offset) | Node::Has(offset) => *offset == HERE,
            Node::Call(..) => false,
            Node::Joined(first, second) => first != second,
            Node::Count(_, wanted) => {
                let is_background = self.bound(wanted, known).binary(Binary::Equal, background);
                is_background.truth() == Some(false) && self.is_blind(wanted, known)
            }
            Node::HoodSum(_, term) => {
                let of_background = self.bound_part(term, known, background, &mut SharedParts::default());
                of_background.constant() == Some(0) && self.is_blind(term, known)
            }
            _ => node.operands().all(|operand| self.is_blind(operand, known)),
        };
        self.nodes_left.get() > 0
            && (self.bound(node, known).constant().is_some()
                || is_blind_in_parts()
                || self.is_blind_throughout(node, known))
    }

    /// Does what [`Self::is_blind`] does, by trying every filling.
    fn is_blind_throughout(&self, node: &Node, known: &Known) -> bool {
        let is_open = |&offset: &Offset| self.can_exist(offset) && known.at(offset).is_none();
        let offsets = node.offsets().into_iter().filter(is_open).unique().collect_vec();
        let value_with = |values: &[i64], outside: i64| {
            let filled =
                offsets.iter().zip(values).map(|(&at, &value)| (at, if value == MISSING { outside } else { value }));
            self.bound(node, &Known { values: filled.chain(known.values.iter().copied()).collect(), ..*known })
                .constant()
        };
        let agrees = |values: Vec<i64>| {
            let own = value_with(&values, MISSING);
            self.nodes_left.get() > 0 && own.is_some() && own == value_with(&values, self.background.into())
        };
        self.can_fill(&offsets)
            && offsets.iter().map(|&offset| self.choices(offset)).multi_cartesian_product().all(agrees)
    }

    /// Whether a term of a grade is never negative.
    pub(super) fn never_falls(&self, term: &Node) -> bool {
        self.choices(HERE).all(|value| self.bound(term, &Known::default().with(HERE, value)).low >= 0)
    }

    /// Bounds from below the sum of some terms that never fall, at a cell that meets its constraints. It branches on the cells
    /// in `unknown` until that is positive.
    fn least_allowed(&self, terms: &[&Node], known: &Known, unknown: &[Offset]) -> i128 {
        if self.rule.required.iter().any(|required| self.bound(&required.node, known).truth() == Some(false)) {
            return Interval::FAR;
        }
        match (terms.iter().map(|term| self.bound(term, known).low.max(0)).sum(), unknown) {
            (0, [next, rest @ ..]) if self.nodes_left.get() > 0 && self.can_fill(unknown) => {
                let each = self.choices(*next).map(|value| self.least_allowed(terms, &known.with(*next, value), rest));
                each.take_while_inclusive(|&least| least > 0).min().unwrap_or(0)
            }
            (least, _) => least,
        }
    }

    /// Returns the least that a piece adds to the sum of some terms, which must never fall.
    pub(super) fn least_rise(&self, terms: &[&Node]) -> u64 {
        let others =
            terms.iter().flat_map(|term| self.reads(term)).filter(|&offset| offset != HERE).unique().collect_vec();
        let least = |value: Option<i64>, held: i64| {
            let links = self.rule.connectivity.links.offsets().len() as i64;
            let known = |degree| Known {
                values: value.map(|value| (HERE, value)).into_iter().collect(),
                held: Some(held),
                degree: Some(degree),
            };
            let degrees = held..=if self.rule.connectivity.on_edges { links } else { held };
            degrees.map(|degree| self.least_allowed(terms, &known(degree), &others)).min().unwrap_or(0)
        };
        let (connectivity, pieces) =
            (&self.rule.connectivity, self.choices(HERE).filter(|&value| value != i64::from(self.background)));
        let rises = if connectivity.on_edges && connectivity.is_square {
            let held = |value: i64| i64::from(value.count_ones());
            pieces.map(|value| least(Some(value), held(value)) / i128::from(held(value))).min()
        } else if connectivity.on_edges {
            (1..=connectivity.links.offsets().len() as i64 / 2).map(|held| least(None, held) / i128::from(held)).min()
        } else {
            let further_cells =
                |value: i64| self.rule.tiles.get(value as usize).map_or(0, |tile| tile.shapes[0].0.len() - 1);
            pieces.map(|value| least(Some(value), 1) + further_cells(value) as i128 * least(Some(value), 0)).min()
        };
        rises.and_then(|rise| u64::try_from(rise).ok()).unwrap_or(u64::MAX)
    }
}
