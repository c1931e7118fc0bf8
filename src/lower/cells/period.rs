//! This module proves that the rows of a board repeat, so that one graph can serve many lengths.
//!
//! The proof reads the rule's expressions, and never guesses from the rows that it has seen. It is an abstract
//! interpretation (Cousot and Cousot, "Abstract interpretation: a unified lattice model for static analysis of programs
//! by construction or approximation of fixpoints", 1977). Each value is described as a linear function of the row and
//! the length, plus a bounded part that is periodic. Far enough from the ends of the board the linear part decides
//! every comparison, and only periodic values are left.

use itertools::chain;

use super::interval::Interval;
use super::lines::is_endless;
use super::quasi_affine::QuasiAffine;
use crate::arith::Count;
use crate::lower::schedule::Periodicity;
use crate::model::expr::{Binary, Expr, Node, SharedParts, Unary};
use crate::model::offset::{HERE, Y, Z};
use crate::model::{Board, CellRule, Hood, LineRule, Sum};
use crate::topology::{Abridgement, Direction, MOST_CELLS, Topology};

/// A proof that rows repeat. It holds on every board whose length the periodicity covers.
///
/// Apart from the first `head` rows and the last `tail`, a row's sites depend only on its number and on the length,
/// both modulo the period. The head and the tail depend only on the length modulo the period.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Repetition {
    pub(crate) periodicity: Periodicity,
    head: usize,
    tail: usize,
    /// The most rows between two cells of one constraint, term or tile.
    pub(super) span: usize,
    /// Whether the proof is for a quotient of the board. Its head and tail are then equal, so that an abridgement has the
    /// symmetries of the whole.
    is_for_quotient: bool,
}

/// Whether the rule's links are those of a square grid with no twist, whose plugs are laid out in a way of their own.
pub(super) fn has_square_plugs(rule: &CellRule, topology: &Topology) -> bool {
    rule.connectivity.is_square && !topology.board().wrap.is_twisted()
}

/// Returns the span of an expression. The cell at which it stands counts as one of its cells.
pub(super) fn span_of(topology: &Topology, node: &Node) -> usize {
    let links = if node.contains(|node| matches!(node, Node::Degree)) { topology.link_offsets() } else { &[] };
    topology.rows_spanned(chain!(node.offsets(), [HERE], links.iter().copied()))
}

/// Returns the greatest span among a rule's pictures, its tiles and the given expressions.
pub(super) fn rule_span<'a>(rule: &CellRule, exprs: impl IntoIterator<Item = &'a Expr>, topology: &Topology) -> usize {
    let pictures = chain(&rule.forbidden, rule.tiles.iter().flat_map(|tile| &tile.shapes));
    let pictures = pictures.map(|picture| topology.rows_spanned(picture.offsets()));
    pictures.chain(exprs.into_iter().map(|expr| span_of(topology, &expr.node))).max().unwrap_or(0)
}

/// The groups of a sum, where each lies within a band of consecutive rows.
#[derive(Clone, Copy)]
pub(super) struct Bands {
    /// The number of rows in a band.
    pub(super) rows: usize,
    /// Whether the bands are the layers, each of which the sum's `per` parts further. Otherwise `per` gives the band.
    pub(super) are_layers: bool,
}

impl Bands {
    pub(super) fn of(sum: &Sum, topology: &Topology) -> Option<Self> {
        let is_row = |node: &Node| matches!(node, Node::Position(axis) if topology.is_along(*axis));
        let rows = match &sum.per.as_ref()?.node {
            _ if sum.is_per_layer && topology.is_along(Z) => return Some(Self { rows: 1, are_layers: true }),
            row if is_row(row) => 1,
            Node::Binary(Binary::Divide, row, by) if is_row(row) && !topology.is_folded() => match **by {
                Node::Int(rows @ 1..=4096) => rows as usize,
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { rows, are_layers: false })
    }
}

impl Repetition {
    /// Returns `None` if no proof is found. The rows may repeat all the same.
    pub(crate) fn prove(rule: &CellRule, topology: &Topology) -> Option<Self> {
        let width = topology
            .sites_in_row()
            .to_usize()
            .filter(|&width| width > 0 && topology.is_uniform() && topology.has_repeating_slices())?;
        let mut proof = Proof::new(rule, topology);
        // Links reach other rows, even if no expression does. Outside the square grid, a site also depends on the links of
        // the cells that its own lead to.
        let links = match rule.connectivity.has_links() {
            true if has_square_plugs(rule, topology) && !topology.is_divided() => 1,
            true => {
                2 * topology
                    .link_offsets()
                    .iter()
                    .map(|&offset| topology.rows_spanned([HERE, offset]))
                    .max()
                    .unwrap_or(0)
            }
            false => 0,
        };
        let mut span = rule_span(rule, rule.expressions(), topology).max(links);
        for condition in chain!(&rule.region, &rule.required, rule.sole_members()) {
            proof.truth(&condition.node)?;
        }
        for (_, component) in rule.tagged_components() {
            chain!([&component.of, &component.score], &component.totals)
                .try_for_each(|term| proof.bounded(&term.node).map(drop))?;
            chain(&component.required, &component.is).try_for_each(|test| proof.truth(&test.node).map(drop))?;
            // The slots at a site depend on all that the cells on the frontier reach.
            let links =
                rule.connectivity.links_of(component).offsets().iter().map(|&link| topology.rows_spanned([HERE, link]));
            let terms = component.totals.iter().map(|term| span_of(topology, &term.node));
            span = chain(links, terms).map(|reach| 2 * reach).fold(span, usize::max);
        }
        let mut has_tall_lines = false;
        for line in &rule.lines {
            let rows = proof.line_span(line)?;
            has_tall_lines |= rows > usize::from(topology.is_folded()) && !is_endless(line, topology);
            span = span.max(rows + span_of(topology, &line.of.node));
        }
        let grades = rule.named_grades.iter().filter_map(|grade| grade.term.at_cells());
        for term in chain!(grades, &rule.features, rule.sums.iter().map(|sum| &sum.of)) {
            proof.bounded(&term.node)?;
        }
        let mut tallest_band = 0;
        for sum in &rule.sums {
            proof.truth(&sum.is.node)?;
            let Some(per) = &sum.per else { continue };
            if let Some(Bands { rows, .. }) = Bands::of(sum, topology) {
                // The bands that are open at once take their accumulators in turn, and the period must allow for that.
                proof.repeat_every((rows * (span_of(topology, &sum.of.node) + 1)) as i128)?;
                tallest_band = tallest_band.max(rows as i128 - 1);
            } else {
                proof.bounded(&per.node)?;
            }
        }
        (proof.head, proof.tail) = (proof.head + tallest_band, proof.tail + tallest_band);
        // An abridgement that skips rows could cut a band or a line in two.
        if (tallest_band > 0 || has_tall_lines) && (proof.shortest > proof.head + proof.tail || topology.is_divided()) {
            return None;
        }

        if topology.is_folded() {
            // Both ends of the board come first, two rows of the sweep go by for each of a half, and the halves meet in the tail.
            (proof.head, proof.tail, proof.period) = (2 * proof.head.max(proof.tail), 2, 2 * proof.period);
        }

        // What starts in a row reads cells, holes and positions no further than `span` rows from it.
        let seam = if topology.is_ring() { span + 1 } else { 0 };
        let [mut head, mut tail, mut period] =
            [proof.head + span as i128, proof.tail + (span + seam) as i128, proof.period];
        if topology.is_divided() {
            // Each half has an end, and the rows that reach the middle. A period of each half lies between those.
            head = head.max(tail);
            (tail, period) = (head + 2 * (span as i128 + 1), 2 * period);
        }
        if head + tail + 2 * period > (MOST_CELLS / width) as i128 || proof.shortest > 1 << 62 {
            return None;
        }
        // A group of a sum, or a line, may have cells only in the body, so the board must be long enough to have one. A ring takes
        // the period that is laid out as well as its body.
        let with_body = if topology.is_divided() {
            2 * period
        } else if topology.is_ring() || !rule.sums.is_empty() || !rule.lines.is_empty() {
            period
        } else {
            0
        };
        let shortest = (head + tail + with_body).max(proof.shortest).max(1) as u64;
        let periodicity = Periodicity { period: period as usize, shortest };
        Some(Self {
            periodicity,
            head: head as usize,
            tail: tail as usize,
            span,
            is_for_quotient: topology.is_divided(),
        })
    }

    /// Returns the row of an abridgement at which its period starts.
    pub(super) fn body_start(self, abridgement: Abridgement) -> usize {
        if self.is_for_quotient { self.head } else { abridgement.gap - self.periodicity.period }
    }

    /// Returns a short board that has every kind of row of a board of this length, in a head, one period and a tail.
    /// The abridgement's gap lies between the period and the tail, or for a quotient in the middle. The length must be one
    /// that the proof covers.
    pub(super) fn abridge(self, length: &Count) -> Abridgement {
        let Periodicity { period, shortest } = self.periodicity;
        let gap = self.head + (&length.0 - (self.head + self.tail)) % period + period;
        let rows = gap + self.tail;
        let gap = if self.is_for_quotient { rows / 2 } else { gap };
        Abridgement { rows, gap, skipped: shortest.saturating_sub(rows as u64).next_multiple_of(period as u64) as i64 }
    }
}

/// A proof that an expression is the same all along an axis, but for its first `head` places and its last `tail`, on any board
/// whose side is at least `shortest`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ends {
    pub(super) head: i32,
    pub(super) tail: i32,
    pub(super) shortest: u64,
}

impl Ends {
    /// Only the truth of a condition matters. It returns `None` if no proof is found in which all three are at most `most`.
    pub(super) fn prove(
        node: &Node,
        is_condition: bool,
        rule: &CellRule,
        board: &Board,
        axis: usize,
        most: i32,
    ) -> Option<Self> {
        let topology = Topology::new(board, Direction::along(axis), Some(rule));
        let mut proof = Proof { knows_sides: false, ..Proof::new(rule, &topology) };
        if is_condition { proof.truth(node).map(drop) } else { proof.bounded(node).map(drop) }?;
        let Proof { head, tail, shortest, period, .. } = proof;
        (period == 1 && head.max(tail).max(shortest) <= most.into()).then_some(Self {
            head: head as i32,
            tail: tail as i32,
            shortest: shortest as u64,
        })
    }
}

/// The head, tail, period and shortest length that the expressions so far need. Each method returns `None` where it can
/// prove nothing.
struct Proof<'a> {
    topology: &'a Topology,
    /// Whether the proof is only for the board's own width.
    knows_sides: bool,
    values: u32,
    head: i128,
    tail: i128,
    shortest: i128,
    period: i128,
    parts: SharedParts<Option<QuasiAffine>>,
}

impl<'a> Proof<'a> {
    fn new(rule: &CellRule, topology: &'a Topology) -> Self {
        let (head, tail, shortest, parts) = Default::default();
        Self { topology, knows_sides: true, values: rule.values, head, tail, shortest, period: 1, parts }
    }

    /// Makes the period a multiple of `rows`.
    fn repeat_every(&mut self, rows: i128) -> Option<()> {
        let rows = i64::try_from(rows.abs()).ok().filter(|rows| (1..=MOST_CELLS as i64).contains(rows))?;
        self.period *= i128::from(rows / crate::arith::gcd(rows, self.period as i64));
        (self.period <= MOST_CELLS as i128).then_some(())
    }

    /// Proves that the lines of a condition repeat. Returns the most rows between two places of one, or for endless lines
    /// between two successive places.
    fn line_span(&mut self, line: &LineRule) -> Option<usize> {
        let (topology, board) = (self.topology, self.topology.board());
        self.bounded(&line.of.node)?;
        if line.listed_axis().is_some_and(|axis| topology.is_along(axis) || topology.is_along(Z)) {
            return None;
        }
        let rows = if is_endless(line, topology) {
            // Its marks must become known in reading order, or they would all have to be remembered.
            let is_straight = matches!(line.per.node, Node::Position(_)) && (line.is_per_layer || board.is_flat());
            let is_in_order = is_straight || topology.is_along(if board.is_flat() { Y } else { Z });
            let crosses_seam = topology.is_ring() && span_of(topology, &line.of.node) > 0;
            self.bounded(&line.per.node).filter(|_| is_in_order && !crosses_seam).and(Some(1))?
        } else if line.is_per_layer {
            0
        } else {
            let form = self.form(&line.per.node).filter(|form| form.row != 0)?;
            Some((form.rest.len() - 1) * form.scale / form.row.abs()).filter(|&rows| rows <= MOST_CELLS as i128)? as i32
        };
        Some(topology.rows_spanned([HERE, [rows; 3]]))
    }

    /// Proves that a value is periodic, and returns its bounds.
    fn bounded(&mut self, node: &Node) -> Option<Interval> {
        self.form(node).filter(|form| form.is_periodic()).map(|form| form.rest)
    }

    /// Proves that whether a value is true is periodic.
    fn truth(&mut self, node: &Node) -> Option<QuasiAffine> {
        self.compare(node, &Node::Int(0))
    }

    /// Proves that a comparison is periodic. One that involves `min`, `max` or `abs` is decided by the comparisons of
    /// the values that those choose among.
    fn compare(&mut self, left: &Node, right: &Node) -> Option<QuasiAffine> {
        let chooses =
            |node: &Node| matches!(node, Node::Binary(Binary::Min | Binary::Max, ..) | Node::Unary(Unary::Abs, _));
        match (left, right) {
            // Checkpoints rely on the rows that the plain proof gives.
            _ if self.knows_sides => {}
            // The signs of its factors decide that of a product.
            (Node::Binary(Binary::Multiply, first, second), Node::Int(0))
            | (Node::Int(0), Node::Binary(Binary::Multiply, first, second)) => {
                return self.truth(first).and(self.truth(second));
            }
            _ if chooses(left) || chooses(right) => {}
            _ => return self.sum_on_any_board(vec![(left, 1), (right, -1)]).and_then(|gap| self.sign(gap)),
        }
        let (left, right) = (self.arms(left)?, self.arms(right)?);
        itertools::iproduct!(left, right)
            .try_for_each(|(left, right)| self.sign(left.plus(right.times(-1)?)?).map(drop))?;
        Some(QuasiAffine::periodic(Interval::TRUTH))
    }

    /// Describes a sum of expressions, each with its sign. Across the axis, it takes a side as the position plus the distance from
    /// the last border, so that `length - y` is known to be positive.
    fn sum_on_any_board(&mut self, mut terms: Vec<(&Node, i128)>) -> Option<QuasiAffine> {
        let (mut sum, mut positions, mut distances) = (QuasiAffine::periodic(Interval::point(0)), [0; 3], [0; 3]);
        while let Some((node, factor)) = terms.pop() {
            match node {
                Node::Binary(Binary::Add, left, right) => terms.extend([(&**left, factor), (&**right, factor)]),
                Node::Binary(Binary::Subtract, left, right) => terms.extend([(&**left, factor), (&**right, -factor)]),
                Node::Position(axis) if !self.topology.is_along(*axis) => positions[*axis] += factor,
                Node::Side(axis) if !self.topology.is_along(*axis) => {
                    positions[*axis] += factor;
                    distances[*axis] += factor;
                }
                _ => sum = sum.plus(self.form(node)?.times(factor)?)?,
            }
        }
        let unknowns = chain(positions.map(|factor| (0, factor)), distances.map(|factor| (1, factor)));
        let multiple = |(least, factor)| QuasiAffine::periodic(Interval::new(least, Interval::FAR)).times(factor);
        unknowns.map(multiple).try_fold(sum, |sum, term| sum.plus(term?))
    }

    /// Lists the values that an expression chooses among by `min`, `max` and `abs`.
    fn arms(&mut self, node: &Node) -> Option<Vec<QuasiAffine>> {
        let arms = match node {
            Node::Binary(Binary::Min | Binary::Max, left, right) => [self.arms(left)?, self.arms(right)?].concat(),
            Node::Unary(Unary::Abs, inner) => {
                let arms = self.arms(inner)?;
                chain(arms.iter().map(|arm| arm.times(-1)), arms.iter().copied().map(Some)).collect::<Option<_>>()?
            }
            _ => vec![self.form(node)?],
        };
        (arms.len() <= 1024).then_some(arms)
    }

    /// Proves that the sign of a value is periodic. It is constant wherever the linear part outweighs the rest, so the
    /// rows or the lengths where it does not are excluded.
    fn sign(&mut self, form: QuasiAffine) -> Option<QuasiAffine> {
        // Only a rest of the other sign works against the slope. Checkpoints rely on the rows that the plain bound gives.
        let against = |slope: i128| match slope > 0 {
            _ if self.knows_sides => form.rest.magnitude(),
            true => (-form.rest.low).max(0),
            false => form.rest.high.max(0),
        };
        let outweighs = |slope: i128| against(slope) * form.scale / slope.abs() + 1;
        match (form.row, form.length) {
            (0, 0) => {}
            (row, 0) => self.head = self.head.max(outweighs(row)),
            (0, length) => self.shortest = self.shortest.max(outweighs(length)),
            (row, length) if row == -length => self.tail = self.tail.max(outweighs(length)),
            _ => return None,
        }
        Some(QuasiAffine::periodic(Interval::TRUTH))
    }

    /// Describes the value of an expression.
    fn form(&mut self, node: &Node) -> Option<QuasiAffine> {
        let periodic = |low: i128, high: i128| Some(QuasiAffine::periodic(Interval::new(low, high)));
        let zero = QuasiAffine::periodic(Interval::point(0));
        let side = |axis| self.topology.board().side(axis).to_u64().map(i128::from);
        match node {
            Node::Position(axis) if self.topology.is_along(*axis) => Some(QuasiAffine { row: 1, ..zero }),
            Node::Side(axis) if self.topology.is_along(*axis) => Some(QuasiAffine { length: 1, ..zero }),
            Node::Position(_) | Node::Side(_) if !self.knows_sides => periodic(0, Interval::FAR),
            Node::Position(axis) => periodic(0, side(*axis)? - 1),
            Node::Side(axis) => periodic(side(*axis)?, side(*axis)?),
            Node::Int(value) => periodic((*value).into(), (*value).into()),
            Node::At(_) => periodic(-1, self.values.into()),
            Node::Has(_) | Node::Joined(..) | Node::Placed(_) | Node::Edge(..) => periodic(0, 1),
            Node::Degree | Node::HeldEdges => periodic(0, self.topology.most_degree() as i128),
            Node::Count(hood, value) => {
                // A count compares its operand with the value of each cell, so the sign of their difference must be
                // periodic.
                let gap = self.form(value)?.plus(QuasiAffine::periodic(Interval::new(-i128::from(self.values), 0)))?;
                self.sign(gap).and(periodic(0, hood.offsets().len() as i128))
            }
            Node::HoodSum(hood, term) => self.hood_sum(hood, term),
            Node::Other => periodic(0, self.values.into()),
            Node::Call(..) | Node::Total(_) => Some(QuasiAffine::periodic(Interval::ANY)),
            Node::Shared(part) => self.parts.get(part).unwrap_or_else(|| {
                let form = self.form(part);
                self.parts.keep(part, form)
            }),
            Node::Data(..) => None,
            Node::Unary(Unary::Not, inner) => self.truth(inner),
            Node::Unary(Unary::Negate, inner) => self.form(inner)?.times(-1),
            Node::Unary(Unary::Abs, inner) => {
                self.bounded(inner).map(|rest| QuasiAffine::periodic(rest.unary(Unary::Abs)))
            }
            Node::Binary(Binary::And | Binary::Or, left, right) => self.truth(left).and(self.truth(right)),
            Node::Binary(
                Binary::Equal | Binary::Unequal | Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast,
                left,
                right,
            ) => self.compare(left, right),
            Node::Binary(Binary::Then, test, value) => {
                self.truth(test)?;
                Some(QuasiAffine::periodic(Interval::TRUTH.binary(Binary::Then, self.bounded(value)?)))
            }
            Node::Binary(Binary::Add | Binary::Subtract, ..) if !self.knows_sides => {
                self.sum_on_any_board(vec![(node, 1)])
            }
            Node::Binary(op, left, right) => {
                let (left, right) = (self.form(left)?, self.form(right)?);
                self.binary(*op, left, right)
            }
        }
    }

    fn hood_sum(&mut self, hood: &Hood, term: &Node) -> Option<QuasiAffine> {
        let neighbours = Interval::new(0, hood.offsets().len() as i128);
        Some(QuasiAffine::periodic(self.bounded(term)?.binary(Binary::Multiply, neighbours)))
    }

    fn binary(&mut self, op: Binary, left: QuasiAffine, right: QuasiAffine) -> Option<QuasiAffine> {
        if left.is_periodic() && right.is_periodic() {
            return Some(QuasiAffine::periodic(left.rest.binary(op, right.rest)));
        }
        match op {
            Binary::Add => left.plus(right),
            Binary::Subtract => left.plus(right.times(-1)?),
            Binary::Multiply => {
                right.constant().map_or_else(|| right.times(left.constant()?), |factor| left.times(factor))
            }
            Binary::Divide => {
                // Rounding down loses less than 1. The loss repeats once the dividend has moved by a multiple of the
                // divisor.
                let divisor = right.constant()?;
                self.repeat_every(left.scale * divisor)?;
                let reach = left.rest.magnitude() / divisor.abs() + 2;
                QuasiAffine {
                    scale: left.scale * divisor.abs(),
                    rest: Interval::new(-reach, reach),
                    ..left.times(divisor.signum())?
                }
                .checked()
            }
            Binary::Remainder if right.is_periodic() && right.rest.high - right.rest.low < 64 => {
                (right.rest.low..=right.rest.high)
                    .filter(|&divisor| divisor != 0)
                    .try_for_each(|divisor| self.repeat_every(left.scale * divisor))?;
                Some(QuasiAffine::periodic(Interval::ANY.binary(op, right.rest)))
            }
            _ => None,
        }
    }
}
