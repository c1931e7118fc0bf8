//! The open sums of a state, and the conditions that they must meet.

use hashbrown::HashMap;

use super::{compile::known_value, interval::Interval};
use crate::{
    arith::gcd,
    error::Result,
    intern::Interner,
    lower::{frame::Frame, grade_overflow},
    model::expr::{Binary, Expr, Node, Value},
};

/// What the total of one group must satisfy.
pub(super) struct Condition {
    /// All must hold. They read the total and nothing else.
    pub(super) tests: Vec<Expr>,
    /// Whether what is still to be added can be negative, and whether it can be positive.
    pub(super) can_fall: bool,
    pub(super) can_rise: bool,
}

/// A group's counter in the state, and the number of its condition. Groups that are never open together may share a counter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Tally {
    pub(super) counter: u32,
    pub(super) condition: u32,
}

/// `test` with position, size and data replaced by their values at a cell, and those values.
pub(super) fn settle(test: &Expr, frame: &Frame, cell: usize) -> Result<(Expr, Vec<i64>)> {
    fn settled(node: &Node, test: &Expr, frame: &Frame, cell: usize, seen: &mut Vec<i64>) -> Result<Node> {
        let mut inner = |node| settled(node, test, frame, cell, seen).map(Box::new);
        Ok(match node {
            Node::Int(_) | Node::Total => node.clone(),
            Node::Unary(op, operand) => Node::Unary(*op, inner(operand)?),
            Node::Binary(op, left, right) => Node::Binary(*op, inner(left)?, inner(right)?),
            _ => {
                let value = known_value(node, test, frame, cell)?
                    .ok_or_else(|| test.error("this may read `s`, position and data, but not the cells"))?;
                seen.push(value);
                Node::Int(value)
            }
        })
    }
    let mut seen = Vec::new();
    Ok((Expr { node: settled(&test.node, test, frame, cell, &mut seen)?, origin: test.origin.clone() }, seen))
}

fn value(node: &Node, total: i64) -> Value {
    match node {
        Node::Int(value) => Ok(*value),
        Node::Unary(op, inner) => op.apply(value(inner, total)?),
        Node::Binary(op, left, right) => {
            let left = value(left, total)?;
            op.short_circuit(left).map_or_else(|| op.apply(left, value(right, total)?), Ok)
        }
        _ => Ok(total),
    }
}

/// `None` if it might divide by zero.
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

/// A number modulo which alone the total matters to `node`; 1 if it does not read the total.
fn modulus(node: &Node) -> Option<i64> {
    // Sums and products of the total keep its residue.
    fn is_polynomial(node: &Node) -> bool {
        match node {
            Node::Total => true,
            Node::Binary(Binary::Add | Binary::Subtract | Binary::Multiply, left, right) => {
                is_polynomial(left) && is_polynomial(right)
            }
            _ => !reads_total(node),
        }
    }
    fn reads_total(node: &Node) -> bool {
        node.contains(|node| matches!(node, Node::Total))
    }
    match node {
        Node::Total => None,
        Node::Binary(Binary::Remainder, left, right) if is_polynomial(left) && !reads_total(right) => {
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

/// Counters hold totals by number. Number 0 is the total 0.
pub(super) struct Totals {
    conditions: Vec<Condition>,
    /// `None` is a total that meets its condition whatever is still added.
    totals: Interner<Option<i64>>,
    added: HashMap<(u32, u32, i64), Option<u32>>,
}

impl Totals {
    pub(super) fn new(conditions: Vec<Condition>) -> Self {
        Self { conditions, totals: Interner::starting_with(Some(0)), added: HashMap::new() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.added.len() * 128
    }

    /// The total after `amount` more, or `None` if the condition can no longer be met.
    pub(super) fn add(&mut self, condition: u32, total: u32, amount: i64) -> Result<Option<u32>> {
        let Some(before) = self.totals[total] else {
            return Ok(Some(total));
        };
        if let Some(&known) = self.added.get(&(condition, total, amount)) {
            return Ok(known);
        }
        let Condition { tests, can_fall, can_rise } = &self.conditions[condition as usize];
        let after = before.checked_add(amount).ok_or_else(grade_overflow)?;
        let future = Interval::new(
            if *can_fall { -Interval::FAR } else { after.into() },
            if *can_rise { Interval::FAR } else { after.into() },
        );
        let verdicts: Vec<Option<bool>> = tests.iter().map(|test| bounds(&test.node, future)?.truth()).collect();
        let result = if verdicts.contains(&Some(false)) {
            None
        } else if !verdicts.contains(&None) {
            Some(self.totals.number(None))
        } else {
            let modulus = tests.iter().try_fold(1, |all, test| lcm(all, modulus(&test.node)?));
            Some(self.totals.number(Some(modulus.map_or(after, |modulus| after.rem_euclid(modulus)))))
        };
        self.added.insert((condition, total, amount), result);
        Ok(result)
    }

    /// Whether a finished total meets its condition.
    pub(super) fn meets(&self, condition: u32, total: u32) -> Result<bool> {
        let Some(total) = self.totals[total] else {
            return Ok(true);
        };
        let mut tests = self.conditions[condition as usize].tests.iter();
        tests.try_fold(true, |all, test| Ok(value(&test.node, total).map_err(|fault| test.error(fault))? != 0 && all))
    }
}
