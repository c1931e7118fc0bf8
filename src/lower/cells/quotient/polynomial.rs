//! This module decides whether two sums of terms are the same function, however each is split into terms.
//!
//! A function is a unique sum of *monomials*, each of which asks some cells for letters other than 0. That is its Möbius
//! expansion (Rota, "On the foundations of combinatorial theory I", 1964). So the sums are equal exactly if all their
//! coefficients are.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::lower::cells::function::{DiagramNode, Function, Functions, SiteTerm, Variable};

/// A term with more monomials than this is not expanded.
const MOST_MONOMIALS: usize = 1 << 14;

/// Some cells in order, each with its letter.
type VariableProduct = SmallVec<[(Variable, u32); 4]>;
type Expansion = Rc<BTreeMap<VariableProduct, i128>>;

/// The expansions that have been worked out.
#[derive(Default)]
pub(super) struct Expansions(HashMap<Function, Option<Expansion>>);

impl Expansions {
    /// Whether two sums are shown to be equal. Terms that stand in both need no expansion.
    pub(super) fn are_equal(&mut self, functions: &mut Functions, left: &[SiteTerm], right: &[SiteTerm]) -> bool {
        let mut excess = HashMap::<SiteTerm, i128>::new();
        left.iter().for_each(|&term| *excess.entry(term).or_default() += 1);
        right.iter().for_each(|&term| *excess.entry(term).or_default() -= 1);
        let mut coefficients = HashMap::<VariableProduct, i128>::new();
        for ((site, term), times) in excess.into_iter().filter(|&(_, times)| times != 0) {
            let Some(expansion) = self.of(functions, term) else { return false };
            functions.charge(expansion.len() as u64);
            for (monomial, coefficient) in expansion.iter() {
                let moved = monomial.iter().map(|&(variable, letter)| (variable + site as Variable, letter)).collect();
                *coefficients.entry(moved).or_default() += times * coefficient;
            }
        }
        coefficients.values().all(|&coefficient| coefficient == 0)
    }

    fn of(&mut self, functions: &mut Functions, function: Function) -> Option<Expansion> {
        if let Some(known) = self.0.get(&function) {
            return known.clone();
        }
        let expansion = self.expand(functions, function);
        self.0.entry(function).or_insert(expansion).clone()
    }

    /// Each letter but 0 adds the difference between its child and that of 0. A coefficient at most doubles with each
    /// cell of its monomial, and those past 96 bits are given up, so nothing overflows.
    fn expand(&mut self, functions: &mut Functions, function: Function) -> Option<Expansion> {
        let (variable, children) = match functions.node(function).clone() {
            DiagramNode::Leaf(value) => return Some(Rc::new([(VariableProduct::new(), value.ok()?.into())].into())),
            DiagramNode::Branch(variable, children) => (variable, children),
        };
        let of_zero = self.of(functions, children[0])?;
        let mut expansion = (*of_zero).clone();
        for (letter, &child) in (0..).zip(&children).filter(|&(_, &child)| child != children[0]) {
            for (sign, part) in [(1, self.of(functions, child)?), (-1, of_zero.clone())] {
                for (monomial, coefficient) in part.iter() {
                    let longer = [(variable, letter)].into_iter().chain(monomial.iter().copied()).collect();
                    *expansion.entry(longer).or_default() += sign * coefficient;
                }
            }
            if expansion.len() > 2 * MOST_MONOMIALS {
                return None;
            }
        }
        expansion.retain(|_, coefficient| *coefficient != 0);
        let is_modest =
            expansion.len() <= MOST_MONOMIALS && expansion.values().all(|coefficient| coefficient.abs() < 1 << 96);
        (is_modest && functions.charge(expansion.len() as u64)).then(|| Rc::new(expansion))
    }
}
