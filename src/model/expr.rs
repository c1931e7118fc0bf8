//! The expressions of a cell rule, as trees, and the meaning of their operators.
//!
//! An expression is evaluated at one cell. It may read the cell's position, the board's size and data, and the values
//! of cells at fixed offsets. All values are 64-bit integers, and any value but 0 counts as true.

use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, sync::Arc};

use super::hood::Hood;
use super::offset::{HERE, Offset, plus};
use super::source::Excerpt;
use crate::error::Error;

/// An expression, together with the means to point at the text that the user wrote for it.
#[derive(Clone)]
pub(crate) struct Expr {
    pub(crate) node: Node,
    pub(crate) origin: Locator,
}

/// Turns a complaint into an error that shows where the user's text stands.
pub(crate) type Locator = Arc<dyn Fn(&str) -> Error + Send + Sync>;

/// A plugin's function of the values of the cells at some offsets. It is given `None` where there is no cell.
pub(crate) type Callback = Arc<dyn Fn(&[Option<u32>]) -> i64 + Send + Sync>;

/// A node of an expression's tree. Parameters have already been replaced by their values.
#[derive(Clone)]
pub(crate) enum Node {
    Int(i64),
    /// The cell's position along an axis: `x`, `y` or `z`.
    Position(usize),
    /// The board's side along an axis: `width`, `length` or `height`.
    Side(usize),
    /// The total of this number, among those of a component. The `s` of a condition is number 0.
    Total(usize),
    /// The entry at this cell of the board's grid of that name. The locator points at the name, in case the board has
    /// no such grid.
    Data(String, Locator),
    /// The value of the cell at an offset, or -1 if there is no cell. In a tiling it is the number of the tile that
    /// covers the cell.
    At(Offset),
    /// Whether there is a cell at an offset.
    Has(Offset),
    /// How many of the cells of a hood hold the operand's value. A place with no cell holds nothing.
    Count(Hood, Box<Node>),
    /// The sum of the operand over the cells of a hood.
    HoodSum(Hood, Box<Node>),
    /// The value of the neighbour that the innermost [`Self::HoodSum`] has come to.
    Other,
    /// Whether both cells exist and one placed tile covers both.
    Joined(Offset, Offset),
    /// Whether this is the first cell of a placed tile of that number.
    Placed(usize),
    /// Whether the edge is chosen that leads from the cell at the first offset, along the second. It is 0 if there is none.
    Edge(Offset, Offset),
    /// The number of chosen edges at the cell.
    Degree,
    /// The number of chosen edges that the cell holds. Each edge is held by one of its ends, so only the sum over the
    /// board means anything.
    HeldEdges,
    /// A plugin's function of the cells at these offsets.
    Call(Vec<Offset>, Callback),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<Node>, Box<Node>),
    /// A large part that is used several times. Whatever goes through a tree must do such a part only once, or names that
    /// are nested would take exponential time. It reads no [`Self::Other`] of a sum outside it.
    Shared(Arc<Node>),
}

/// What one pass over a tree has made of each of its shared parts.
pub(crate) struct SharedParts<T>(BTreeMap<*const Node, T>);

impl<T> Default for SharedParts<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Clone> SharedParts<T> {
    pub(crate) fn get(&self, part: &Arc<Node>) -> Option<T> {
        self.0.get(&Arc::as_ptr(part)).cloned()
    }

    /// Remembers a result, and returns it.
    pub(crate) fn keep(&mut self, part: &Arc<Node>, result: T) -> T {
        self.0.entry(Arc::as_ptr(part)).or_insert(result).clone()
    }

    /// Returns the result for a part, which is computed unless it is known.
    pub(crate) fn once(&mut self, part: &Arc<Node>, compute: impl FnOnce(&mut Self) -> T) -> T {
        self.get(part).unwrap_or_else(|| {
            let result = compute(self);
            self.keep(part, result)
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Negate,
    Not,
    Abs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    And,
    Or,
    Min,
    Max,
    /// The right operand if the left one is true, and otherwise 0. An `if` is the sum of two of these.
    Then,
}

/// Why an operator has no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, thiserror::Error)]
pub(crate) enum Fault {
    #[error("this can overflow 64 bits: keep its values smaller")]
    Overflow,
    #[error("this can divide by zero: guard the division with `if`, `and` or `or`")]
    DivisionByZero,
}

/// The result of an operator.
pub(crate) type Value = Result<i64, Fault>;

impl Unary {
    pub(crate) fn apply(self, value: i64) -> Value {
        match self {
            Self::Negate => value.checked_neg().ok_or(Fault::Overflow),
            Self::Not => Ok((value == 0).into()),
            Self::Abs => value.checked_abs().ok_or(Fault::Overflow),
        }
    }
}

impl Binary {
    /// Returns the result if the left operand alone decides it. The right one is then not evaluated.
    pub(crate) fn short_circuit(self, left: i64) -> Option<i64> {
        match self {
            Self::And | Self::Then if left == 0 => Some(0),
            Self::Or if left != 0 => Some(1),
            _ => None,
        }
    }

    /// Division rounds down, and a remainder has the sign of the divisor, as in Python.
    #[inline(always)]
    pub(crate) fn apply(self, left: i64, right: i64) -> Value {
        let floor = || {
            left.checked_div(right).map(|quotient| quotient - i64::from(left % right != 0 && (left < 0) != (right < 0)))
        };
        let result = match self {
            Self::Divide | Self::Remainder if right == 0 => return Err(Fault::DivisionByZero),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => floor(),
            Self::Remainder => Some(floor().map_or(0, |quotient| left.wrapping_sub(quotient.wrapping_mul(right)))),
            Self::Equal => Some((left == right).into()),
            Self::Unequal => Some((left != right).into()),
            Self::Less => Some((left < right).into()),
            Self::AtMost => Some((left <= right).into()),
            Self::Greater => Some((left > right).into()),
            Self::AtLeast => Some((left >= right).into()),
            Self::And => Some((left != 0 && right != 0).into()),
            Self::Or => Some((left != 0 || right != 0).into()),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::Then => Some(if left != 0 { right } else { 0 }),
        };
        result.ok_or(Fault::Overflow)
    }
}

impl Node {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self::binary(Binary::Add, self, other)
    }

    pub(crate) fn binary(op: Binary, left: Self, right: Self) -> Self {
        Self::Binary(op, left.into(), right.into())
    }

    /// Yields the nodes just below this one.
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Node> {
        let operands: [Option<&Node>; 2] = match self {
            Self::Count(_, inner) | Self::HoodSum(_, inner) | Self::Unary(_, inner) => [Some(inner), None],
            Self::Shared(part) => [Some(part), None],
            Self::Binary(_, left, right) => [Some(left), Some(right)],
            _ => [None, None],
        };
        operands.into_iter().flatten()
    }

    /// Returns the hood that this node itself goes through, if any.
    pub(crate) fn hood(&self) -> Option<&Hood> {
        if let Self::Count(hood, _) | Self::HoodSum(hood, _) = self { Some(hood) } else { None }
    }

    /// Calls `visit` on this node and on all below it. It enters a shared part only where it first meets it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        self.descend(&mut |node| {
            visit(node);
            true
        });
    }

    /// Like [`Self::walk`], but it goes below a node only if `enters` says so.
    pub(crate) fn descend<'a>(&'a self, enters: &mut impl FnMut(&'a Node) -> bool) {
        self.descend_new(enters, &mut BTreeSet::new());
    }

    fn descend_new<'a>(&'a self, enters: &mut impl FnMut(&'a Node) -> bool, met: &mut BTreeSet<*const Node>) {
        if enters(self) && !matches!(self, Self::Shared(part) if !met.insert(Arc::as_ptr(part))) {
            for operand in self.operands() {
                operand.descend_new(enters, met);
            }
        }
    }

    /// Whether this node or any below it passes the test.
    pub(crate) fn contains(&self, test: impl Fn(&Node) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| found |= test(node));
        found
    }

    /// Computes the value, or the fault that an operator meets. `variable` gives the value of each node that is neither
    /// a number nor an operator. It is not asked about an operand that `and` or `or` skips.
    pub(crate) fn evaluate<E>(&self, variable: &impl Fn(&Node) -> Result<i64, E>) -> Result<Value, E> {
        self.evaluate_with(variable, &mut SharedParts::default())
    }

    fn evaluate_with<E>(
        &self,
        variable: &impl Fn(&Node) -> Result<i64, E>,
        parts: &mut SharedParts<Value>,
    ) -> Result<Value, E> {
        Ok(match self {
            Self::Int(value) => Ok(*value),
            Self::Unary(op, operand) => operand.evaluate_with(variable, parts)?.and_then(|operand| op.apply(operand)),
            Self::Binary(op, left, right) => match left.evaluate_with(variable, parts)? {
                Ok(left) if let Some(decided) = op.short_circuit(left) => Ok(decided),
                Ok(left) => right.evaluate_with(variable, parts)?.and_then(|right| op.apply(left, right)),
                fault => fault,
            },
            Self::Shared(part) if let Some(known) = parts.get(part) => known,
            Self::Shared(part) => part.evaluate_with(variable, parts).map(|value| parts.keep(part, value))?,
            _ => Ok(variable(self)?),
        })
    }

    /// Returns a copy in which `replace` has been offered each node, from the root down and from left to right.
    /// Where it returns `None` the node is kept, and its operands are offered in turn. Shared parts stay shared.
    pub(crate) fn substitute<'a>(&'a self, replace: &mut impl FnMut(&'a Node) -> Option<Node>) -> Node {
        self.rebuild(replace, &Hood::clone, &mut SharedParts::default())
    }

    /// Returns the term of a sum with something in place of its own `other`.
    pub(crate) fn with_other(&self, other: &Node) -> Node {
        self.substitute(&mut |node| match node {
            Self::Other => Some(other.clone()),
            Self::HoodSum(..) => Some(node.clone()),
            _ => None,
        })
    }

    /// Returns a copy with other hoods.
    pub(super) fn with_hoods(&self, change: &impl Fn(&Hood) -> Hood) -> Node {
        self.rebuild(&mut |_| None, change, &mut SharedParts::default())
    }

    fn rebuild<'a>(
        &'a self,
        replace: &mut impl FnMut(&'a Node) -> Option<Node>,
        hoods: &impl Fn(&Hood) -> Hood,
        parts: &mut SharedParts<Node>,
    ) -> Node {
        if let Some(replaced) = replace(self) {
            return replaced;
        }
        let mut rebuilt = |operand: &'a Node| Box::new(operand.rebuild(replace, hoods, parts));
        match self {
            Self::Unary(op, operand) => Self::Unary(*op, rebuilt(operand)),
            Self::Count(hood, wanted) => Self::Count(hoods(hood), rebuilt(wanted)),
            Self::HoodSum(hood, term) => Self::HoodSum(hoods(hood), rebuilt(term)),
            Self::Binary(op, left, right) => Self::Binary(*op, rebuilt(left), rebuilt(right)),
            Self::Shared(part) => parts.once(part, |parts| Self::Shared(part.rebuild(replace, hoods, parts).into())),
            _ => self.clone(),
        }
    }

    /// Whether the value depends on the configuration, and not only on the board.
    pub(crate) fn reads_values(&self) -> bool {
        use Node::{At, Call, Count, HoodSum, Joined, Other, Placed, Total};
        self.contains(|node| {
            node.is_of_edges()
                || matches!(
                    node,
                    At(_) | Count(..) | HoodSum(..) | Other | Joined(..) | Placed(_) | Call(..) | Total(_)
                )
        })
    }

    /// Whether this node itself reads edges.
    pub(crate) fn is_of_edges(&self) -> bool {
        matches!(self, Self::Edge(..) | Self::Degree | Self::HeldEdges)
    }

    /// Whether the expression reads `x`, `y`, `z` or data.
    pub(crate) fn reads_position(&self) -> bool {
        self.contains(|node| matches!(node, Node::Position(_) | Node::Data(..)))
    }

    /// Lists the offset of every place whose value or existence the expression reads, perhaps more than once.
    /// It leaves out the links that `degree` reads.
    pub(crate) fn offsets(&self) -> Vec<Offset> {
        let mut offsets = Vec::new();
        self.walk(&mut |node| match node {
            Self::At(offset) | Self::Has(offset) => offsets.push(*offset),
            Self::Count(hood, _) | Self::HoodSum(hood, _) => offsets.extend(hood.offsets()),
            Self::Edge(from, step) => offsets.extend([*from, plus(*from, *step)]),
            Self::Call(read, _) => offsets.extend(read),
            Self::Joined(first, second) => offsets.extend([first, second]),
            Self::Placed(_) => offsets.push(HERE),
            _ => {}
        });
        offsets
    }
}

impl Expr {
    /// Makes an expression whose errors point at some text.
    pub(crate) fn at(node: Node, excerpt: &Excerpt) -> Self {
        let excerpt = excerpt.clone();
        Self { node, origin: Arc::new(move |complaint| excerpt.blame(Error::bad_input(complaint))) }
    }

    /// Makes an expression that the user did not write as text. `name` stands for it in errors.
    pub(crate) fn built(node: Node, name: &str) -> Self {
        let name = name.to_owned();
        Self { node, origin: Arc::new(move |complaint| Error::bad_input(format!("{name}: {complaint}"))) }
    }

    /// Returns each mention of a grid of data: its name, and what makes an error that points at it.
    pub(crate) fn data_reads(&self) -> Vec<(&str, &Locator)> {
        let mut reads = Vec::new();
        self.node.walk(&mut |node| {
            if let Node::Data(name, origin) = node {
                reads.push((name.as_str(), origin));
            }
        });
        reads
    }

    pub(crate) fn error(&self, complaint: impl fmt::Display) -> Error {
        (self.origin)(&complaint.to_string())
    }
}
