//! A rule that was written for a wrapped board may forbid the empty board once the seam is cut, as `count(orth, 0) >= 3` does
//! at a corner. This module pads the cut with the background, which changes nothing away from it.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::expr::{Binary, Node};
use crate::model::offset::{Axes, HERE};
use crate::model::{CellRule, Offset};

/// Returns the rule in which a place past the ends of some axes reads as a cell of the background.
pub(crate) fn padded(rule: &CellRule, axes: Axes, background: u32) -> CellRule {
    let (mut rule, padding) = (rule.clone(), Padding { axes, background });
    rule.expressions_mut().for_each(|expr| expr.node = padding.expression(&expr.node));
    rule
}

struct Padding {
    axes: Axes,
    background: u32,
}

impl Padding {
    /// Returns the place that has a cell just when this one has a cell or the padding.
    fn witness(&self, offset: Offset) -> Offset {
        std::array::from_fn(|axis| if self.axes[axis] { 0 } else { offset[axis] })
    }

    fn has(&self, offset: Offset) -> Node {
        Node::Has(self.witness(offset))
    }

    fn at(&self, offset: Offset) -> Node {
        let is_padding = Node::binary(Binary::Greater, self.has(offset), Node::Has(offset));
        let filling = Node::binary(Binary::Then, is_padding, Node::Int(i64::from(self.background) + 1));
        Node::At(offset).plus(filling)
    }

    fn expression(&self, node: &Node) -> Node {
        let total = |offsets: &[Offset], term: &dyn Fn(Offset) -> Node| {
            let terms = offsets.iter().map(|&offset| Node::binary(Binary::Then, self.has(offset), term(offset)));
            terms.tree_reduce(Node::plus).unwrap_or(Node::Int(0))
        };
        node.substitute(&mut |node| match node {
            Node::At(offset) if *offset != HERE => Some(self.at(*offset)),
            Node::Has(offset) => Some(self.has(*offset)),
            Node::Count(hood, wanted) => {
                let wanted = self.expression(wanted);
                Some(total(hood.offsets(), &|offset| Node::binary(Binary::Equal, self.at(offset), wanted.clone())))
            }
            Node::HoodSum(hood, term) => {
                let term = self.expression(term);
                Some(total(hood.offsets(), &|offset| term.with_other(&self.at(offset))))
            }
            Node::Call(offsets, function) => {
                let witnesses = offsets.iter().map(|&offset| self.witness(offset));
                let (function, background) = (function.clone(), self.background);
                let filled = move |values: &[Option<u32>]| {
                    let (own, witnesses) = values.split_at(values.len() / 2);
                    function(
                        &own.iter()
                            .zip(witnesses)
                            .map(|(own, witness)| own.or(witness.and(Some(background))))
                            .collect_vec(),
                    )
                };
                Some(Node::Call(offsets.iter().copied().chain(witnesses).collect(), Arc::new(filled)))
            }
            _ => None,
        })
    }
}
