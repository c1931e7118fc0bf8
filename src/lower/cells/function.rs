//! Integer functions of cells, as reduced ordered decision diagrams. Equal functions have equal numbers.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::{
    error::{Error, Result},
    intern::Interner,
    model::expr::{Binary, Fault, Unary, Value},
};

/// A function's number.
pub(super) type Function = u32;

/// A cell, as its distance in sweep order from the cell at hand.
pub(super) type Variable = i32;

pub(super) const FALSE: Function = 0;
pub(super) const TRUE: Function = 1;

/// The most branches and remembered results; about 200 MiB.
const MOST_WORK: usize = 1 << 23;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Leaf(Value),
    /// One child for each value of the cell, not all equal. Children read only later cells.
    Branch(Variable, SmallVec<[Function; 4]>),
}

/// A change to every leaf or every variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Change {
    Apply(Unary),
    Shift(Variable),
}

pub(super) struct Functions {
    /// The values that a cell can take.
    pub(super) arity: usize,
    shapes: Interner<Shape>,
    combined: HashMap<(Binary, Function, Function), Function>,
    changed: HashMap<(Change, Function), Function>,
    ranges: HashMap<Function, Result<(i64, i64), Fault>>,
    /// Past [`MOST_WORK`] every operation gives [`FALSE`] at once, and [`Self::check`] fails.
    work: usize,
}

impl Functions {
    pub(super) fn new(arity: usize) -> Self {
        let mut shapes = Interner::starting_with(Shape::Leaf(Ok(0)));
        shapes.number(Shape::Leaf(Ok(1)));
        Self { arity, shapes, combined: HashMap::new(), changed: HashMap::new(), ranges: HashMap::new(), work: 0 }
    }

    /// Must pass before any result is relied on.
    pub(super) fn check(&self) -> Result<()> {
        if self.work <= MOST_WORK {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "the rule's constraints take more than {MOST_WORK} decision branches, the limit: let each read fewer cells, or use fewer values"
        )))
    }

    /// Counts one operation, and says whether it may go ahead.
    pub(super) fn spend(&mut self) -> bool {
        self.work += self.arity.div_ceil(4).max(2);
        self.work <= MOST_WORK
    }

    pub(super) fn bytes(&self) -> usize {
        self.work * 32
    }

    pub(super) fn shape(&self, function: Function) -> &Shape {
        &self.shapes[function]
    }

    pub(super) fn leaf(&mut self, value: Value) -> Function {
        self.shapes.number(Shape::Leaf(value))
    }

    /// The function that reads `variable` and goes on with `child` of its value.
    pub(super) fn branch(
        &mut self,
        variable: Variable,
        mut child: impl FnMut(&mut Self, usize) -> Function,
    ) -> Function {
        let children: SmallVec<[Function; 4]> = (0..self.arity).map(|value| child(self, value)).collect();
        match children.first() {
            None => FALSE,
            Some(first) if children.iter().all(|child| child == first) => *first,
            Some(_) => self.shapes.number(Shape::Branch(variable, children)),
        }
    }

    /// The first cell that it reads.
    pub(super) fn first(&self, function: Function) -> Option<Variable> {
        match self.shapes[function] {
            Shape::Leaf(_) => None,
            Shape::Branch(variable, _) => Some(variable),
        }
    }

    /// What is left once `variable`, which none that it reads precedes, has `value`.
    pub(super) fn given(&self, function: Function, variable: Variable, value: usize) -> Function {
        match &self.shapes[function] {
            Shape::Branch(first, children) if *first == variable => children[value],
            _ => function,
        }
    }

    /// A fault in the left operand wins; one in the right is not reached if the left decides.
    pub(super) fn binary(&mut self, op: Binary, left: Function, right: Function) -> Function {
        match (&self.shapes[left], &self.shapes[right]) {
            (Shape::Leaf(Err(_)), _) => return left,
            (&Shape::Leaf(Ok(a)), _) if op.short_circuit(a).is_some() => return if a == 0 { FALSE } else { TRUE },
            (&Shape::Leaf(Ok(a)), &Shape::Leaf(b)) => return self.leaf(b.and_then(|b| op.apply(a, b))),
            _ => {}
        }
        if let Some(&known) = self.combined.get(&(op, left, right)) {
            return known;
        }
        let (Some(variable), true) = (self.first(left).into_iter().chain(self.first(right)).min(), self.spend()) else {
            return FALSE;
        };
        let result = self.branch(variable, |this, value| {
            this.binary(op, this.given(left, variable, value), this.given(right, variable, value))
        });
        self.combined.insert((op, left, right), result);
        result
    }

    pub(super) fn unary(&mut self, op: Unary, function: Function) -> Function {
        self.change(Change::Apply(op), function)
    }

    /// The first cell that it reads, and the same function as seen from that cell.
    pub(super) fn anchor(&mut self, function: Function) -> Option<(Variable, Function)> {
        let first = self.first(function)?;
        Some((first, if first == 0 { function } else { self.change(Change::Shift(-first), function) }))
    }

    fn change(&mut self, change: Change, function: Function) -> Function {
        let (variable, moved) = match (&self.shapes[function], change) {
            (&Shape::Leaf(value), Change::Apply(op)) => return self.leaf(value.and_then(|value| op.apply(value))),
            (Shape::Leaf(_), Change::Shift(_)) => return function,
            (&Shape::Branch(variable, _), Change::Apply(_)) => (variable, variable),
            (&Shape::Branch(variable, _), Change::Shift(by)) => (variable, variable + by),
        };
        if let Some(&known) = self.changed.get(&(change, function)) {
            return known;
        }
        if !self.spend() {
            return FALSE;
        }
        let result = self.branch(moved, |this, value| this.change(change, this.given(function, variable, value)));
        self.changed.insert((change, function), result);
        result
    }

    /// Its least and greatest value, or a fault that some values of its cells lead to.
    pub(super) fn range(&mut self, function: Function) -> Result<(i64, i64), Fault> {
        let children = match &self.shapes[function] {
            Shape::Leaf(value) => return value.map(|value| (value, value)),
            Shape::Branch(_, children) => children.clone(),
        };
        if let Some(&known) = self.ranges.get(&function) {
            return known;
        }
        let widen =
            |(low, high): (i64, i64), child| self.range(child).map(|range| (low.min(range.0), high.max(range.1)));
        let range = children.into_iter().try_fold((i64::MAX, i64::MIN), widen);
        self.ranges.insert(function, range);
        range
    }

    /// Its least value, and the rest, which is never negative.
    pub(super) fn floor(&mut self, function: Function) -> Result<(i64, Function), Fault> {
        let (least, _) = self.range(function)?;
        if least == 0 {
            return Ok((0, function));
        }
        let constant = self.leaf(Ok(least));
        let rest = self.binary(Binary::Subtract, function, constant);
        self.range(rest).map(|_| (least, rest))
    }

    /// The cells that it reads, in order.
    pub(super) fn support(&self, function: Function) -> Vec<Variable> {
        let (mut seen, mut open, mut support) = (hashbrown::HashSet::new(), vec![function], Vec::new());
        while let Some(function) = open.pop() {
            if let Shape::Branch(variable, children) = &self.shapes[function] {
                support.push(*variable);
                open.extend(children.iter().filter(|&&child| seen.insert(child)));
            }
        }
        support.sort_unstable();
        support.dedup();
        support
    }
}
