//! A [`Condition`] is what the total of a sum must satisfy.
//!
//! It is an arbitrary expression in the total. This module finds out which totals can be told apart by it, so that
//! states need not hold more: it bounds the expression over ranges of totals, and recognises when only a residue
//! matters.

use std::convert::Infallible;

use super::interval::Interval;
use crate::arith::gcd;
use crate::error::Result;
use crate::model::expr::{Binary, Expr, Node, Value};

/// A search takes at most this many bisections. That is enough to find a threshold anywhere in 64 bits, with some false
/// starts.
const BISECTIONS: u32 = 256;

/// What the total of one group must satisfy.
pub(crate) struct Condition {
    /// All of these must be true. They read the total and nothing else.
    pub(super) tests: Vec<Expr>,
    /// Whether an amount that is still to be added can be negative, and whether one can be positive.
    pub(super) can_fall: bool,
    pub(super) can_rise: bool,
}

impl Condition {
    /// Returns the condition of a sum over a whole board, whose `sides` are given if they are known. Returns
    /// `None` if it reads anything else about the board, or if only a residue of the total matters to it.
    pub(crate) fn of_board(is: &Expr, sides: Option<[i64; 3]>) -> Option<Self> {
        let node = is.node.substitute(&mut |node| match node {
            Node::Side(axis) => Some(Node::Int(sides?[*axis])),
            _ => None,
        });
        let tests = (!node.contains(is_input)).then(|| vec![Expr { node, origin: is.origin.clone() }])?;
        Some(Self { tests, can_fall: true, can_rise: true }).filter(|condition| condition.modulus().is_none())
    }

    /// Returns `Some(true)` if all of these totals are shown to meet the condition, and `Some(false)` if none can.
    pub(super) fn verdict(&self, totals: Interval) -> Option<bool> {
        let mut verdict = Some(true);
        for test in &self.tests {
            match bounds(&test.node, totals).and_then(Interval::truth) {
                Some(false) => return Some(false),
                None => verdict = None,
                Some(true) => {}
            }
        }
        verdict
    }

    /// Returns a number m such that the condition depends only on the total modulo m, if one is found.
    pub(super) fn modulus(&self) -> Option<i64> {
        self.tests.iter().try_fold(1, |all, test| lcm(all, modulus(&test.node)?))
    }

    /// Returns a text that two conditions share only if they ask the same.
    pub(super) fn spelling(&self) -> String {
        let mut words = Vec::new();
        for test in &self.tests {
            test.node.walk(&mut |node| {
                words.push(match node {
                    Node::Int(value) => value.to_string(),
                    Node::Unary(op, _) => format!("{op:?}"),
                    Node::Binary(op, ..) => format!("{op:?}"),
                    _ => "s".to_owned(),
                })
            });
        }
        words.join(" ")
    }

    /// Tests a finished total. Every test is evaluated, so that a fault in any of them is reported.
    pub(crate) fn holds(&self, total: i64) -> Result<bool> {
        let mut tests = self.tests.iter();
        tests.try_fold(true, |all, test| Ok(value(&test.node, total).map_err(|fault| test.error(fault))? != 0 && all))
    }

    /// Narrows a range of totals from both ends, by dropping those that are shown to have this verdict. If they all
    /// have it, the result is empty.
    pub(crate) fn trim(&self, verdict: bool, totals: (i64, i64)) -> (i64, i64) {
        let end = |from_above| self.first_other(verdict, totals, from_above, &mut { BISECTIONS });
        end(false).zip(end(true)).unwrap_or((1, 0))
    }

    /// Returns the first total from one end that is not shown to have the verdict. If the bisections that are `left`
    /// run out, it may return an earlier one, which is safe.
    fn first_other(&self, verdict: bool, (low, high): (i64, i64), from_above: bool, left: &mut u32) -> Option<i64> {
        if self.verdict(Interval::new(low.into(), high.into())) == Some(verdict) {
            return None;
        }
        if low == high || *left == 0 {
            return Some(if from_above { high } else { low });
        }
        *left -= 1;
        let middle = (i128::from(low) + i128::from(high)).div_euclid(2) as i64;
        let mut halves = [(low, middle), (middle + 1, high)];
        halves.rotate_left(from_above.into());
        halves.into_iter().find_map(|half| self.first_other(verdict, half, from_above, left))
    }
}

/// Whether a node of a test is a variable other than the total, such as a coordinate or the name of a grid.
pub(super) fn is_input(node: &Node) -> bool {
    !matches!(node, Node::Int(_) | Node::Total | Node::Unary(..) | Node::Binary(..))
}

fn value(node: &Node, total: i64) -> Value {
    let Ok(value) = node.evaluate(&|_| Ok::<_, Infallible>(total));
    value
}

/// Bounds the value of a test over a range of totals. Returns `None` if it might divide by zero.
fn bounds(node: &Node, total: Interval) -> Option<Interval> {
    Some(match node {
        Node::Int(value) => Interval::point(*value),
        Node::Unary(op, inner) => bounds(inner, total)?.unary(*op),
        Node::Binary(op, left, right) => {
            let (left, right) = (bounds(left, total)?, bounds(right, total)?);
            let divides = matches!(op, Binary::Divide | Binary::Remainder);
            (!divides || right.truth() == Some(true)).then(|| left.binary(*op, right))?
        }
        _ => total,
    })
}

/// Like [`Condition::modulus`], for a part of a test. It is 1 for a part that does not read the total.
fn modulus(node: &Node) -> Option<i64> {
    // The residue of a polynomial depends only on the residue of its variable.
    fn is_polynomial(node: &Node) -> bool {
        match node {
            Node::Total => true,
            Node::Binary(Binary::Add | Binary::Subtract | Binary::Multiply, left, right) => {
                is_polynomial(left) && is_polynomial(right)
            }
            _ => !node.reads_values(),
        }
    }

    match node {
        Node::Total => None,
        Node::Binary(Binary::Remainder, left, right) if is_polynomial(left) && !right.reads_values() => {
            value(right, 0).ok()?.checked_abs().filter(|&divisor| divisor > 0)
        }
        Node::Binary(_, left, right) => lcm(modulus(left)?, modulus(right)?),
        Node::Unary(_, inner) => modulus(inner),
        _ => Some(1),
    }
}

fn lcm(a: i64, b: i64) -> Option<i64> {
    (a / gcd(a, b)).checked_mul(b)
}
