//! This module compiles a rule's expressions and pictures, at one cell, to [`Function`]s of the cells around it.
//!
//! Position, data, holes and seams are all resolved here. A function knows only letters, and distances in sweep order.

use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::function::{FALSE, Function, Functions, TRUE, Variable};
use super::tiles::{Letter, joint};
use crate::error::{Error, Result};
use crate::model::expr::{Binary, Callback, Expr, Node, Unary, Value};
use crate::model::{CellRule, Offset, Picture};
use crate::topology::SweepOrder;

/// The most cells that one constraint may read. Operations on diagrams recurse once for each cell, so this bounds the
/// stack.
const MOST_READ: usize = 512;

/// The most combinations of values that a plugin's function is tabulated on.
const MOST_COMBINATIONS: f64 = (1 << 22) as f64;

/// The most results that a compiler remembers. Data with more distinct values than this seldom repeat one.
const MOST_REMEMBERED: usize = 1 << 16;

/// Returns the value at a cell of `x`, `y`, `width`, `length` or the name of a grid. Any other node of `expr` is an
/// error, with the given complaint.
pub(super) fn board_value(node: &Node, expr: &Expr, order: &SweepOrder, cell: usize, complaint: &str) -> Result<i64> {
    const TOO_LARGE: &str = "a side of the board is past 64 bits here: use a smaller board";
    match (node, order.topology().coordinate(node)) {
        (Node::Data(name, origin), _) => order.datum(cell, name).ok_or_else(|| origin(name)),
        (_, Some(coordinate)) => order.value(cell, coordinate).ok_or_else(|| expr.error(TOO_LARGE)),
        _ => Err(expr.error(complaint)),
    }
}

/// Returns the value at a cell of an expression that depends only on the board.
pub(super) fn evaluate(expr: &Expr, order: &SweepOrder, cell: usize) -> Result<i64> {
    evaluate_part(&expr.node, expr, order, cell)?.map_err(|fault| expr.error(fault))
}

/// Returns the value at a cell of an expression that reads the board and `v`, if the cell holds `value`.
pub(crate) fn evaluate_with_value(expr: &Expr, order: &SweepOrder, cell: usize, value: u32) -> Result<i64> {
    let node = expr.node.substitute(&mut |node| matches!(node, Node::At(_)).then_some(Node::Int(value.into())));
    evaluate_part(&node, expr, order, cell)?.map_err(|fault| expr.error(fault))
}

/// Evaluates a part of `expr`. A fault is not yet an error, because `and` or `or` may skip the part.
fn evaluate_part(part: &Node, expr: &Expr, order: &SweepOrder, cell: usize) -> Result<Value> {
    part.evaluate(&|node| match node {
        Node::Has(offset) => Ok(order.neighbour(cell, *offset).is_some().into()),
        _ => board_value(node, expr, order, cell, "this may read position and data, but not the cells' values"),
    })
}

/// Lists the largest parts of an expression that read position or data, and no cell's value.
fn positional_parts(node: &Node) -> Vec<&Node> {
    match node {
        _ if !node.reads_position() => Vec::new(),
        _ if !node.reads_values() => vec![node],
        Node::Count(_, inner) | Node::Unary(_, inner) => positional_parts(inner),
        Node::Binary(_, left, right) => [positional_parts(left), positional_parts(right)].concat(),
        _ => Vec::new(),
    }
}

/// Makes holes of the places outside the rule's region, and fills the board's holes if the rule asks for that.
/// Fails if a pin lies outside the region, or is not a value of the rule.
pub(crate) fn with_region(rule: &CellRule, mut order: SweepOrder) -> Result<SweepOrder> {
    if rule.fills_holes {
        order.fill_holes();
    }
    for cell in 0..order.len() {
        if let Some(region) = rule.region.as_ref().filter(|_| !order.is_hole(cell))
            && evaluate(region, &order, cell)? == 0
        {
            order.make_hole(cell);
        }
        let complaint = match order.pin(cell) {
            Some(_) if order.is_hole(cell) => "the rule's `where` makes it a hole: write `.` or `#` there".to_owned(),
            Some(value) if value >= rule.values => {
                format!("{value} is not one of the rule's {} values, which start at 0: change the pin", rule.values)
            }
            _ => continue,
        };
        let (x, y) = order.position(cell);
        let (line, column) = (y + 1, x + 1);
        return Err(Error::bad_input(format!(
            "the map pins the cell in line {line}, column {column}, but {complaint}"
        )));
    }
    Ok(order)
}

/// For each offset that something reads, the distance in sweep order to the cell there, or `None` if there is no cell.
type Surroundings = SmallVec<[Option<Variable>; 8]>;

fn surroundings(order: &SweepOrder, cell: usize, offsets: impl Iterator<Item = Offset>) -> Surroundings {
    offsets.map(|offset| order.distance(cell, offset)).collect()
}

/// Compiles one expression at one cell after another. Two cells get the same function if their surroundings are the
/// same and the expression's positional parts have the same values, so most cells cost only a lookup.
pub(super) struct Compiler<'a> {
    expr: &'a Expr,
    order: &'a SweepOrder,
    letters: &'a [Letter],
    offsets: Vec<Offset>,
    positional: Vec<&'a Node>,
    known: HashMap<(Surroundings, SmallVec<[Value; 2]>), Function>,
    /// The smallest range that contains 0 and every value of the functions so far.
    pub(super) range: (i64, i64),
}

impl<'a> Compiler<'a> {
    pub(super) fn new(expr: &'a Expr, order: &'a SweepOrder, letters: &'a [Letter]) -> Result<Self> {
        let offsets: Vec<Offset> = expr.node.offsets().into_iter().unique().collect();
        check_read(offsets.len())?;

        let positional = positional_parts(&expr.node);
        Ok(Self { expr, order, letters, offsets, positional, known: HashMap::new(), range: (0, 0) })
    }

    /// Returns the expression's value at a cell. Fails if any values of the cells could make it overflow or divide by
    /// zero.
    pub(super) fn value(&mut self, functions: &mut Functions, cell: usize) -> Result<Function> {
        let inputs = self.positional.iter().map(|part| evaluate_part(part, self.expr, self.order, cell));
        let key = (surroundings(self.order, cell, self.offsets.iter().copied()), inputs.try_collect()?);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let function = self.compile(&self.expr.node, functions, cell)?;
        functions.check()?;
        let (least, most) = functions.range(function).map_err(|fault| self.expr.error(fault))?;
        self.range = (self.range.0.min(least), self.range.1.max(most));
        if self.known.len() < MOST_REMEMBERED {
            self.known.insert(key, function);
        }
        Ok(function)
    }

    /// Returns the constraint that the expression is true at a cell.
    pub(super) fn truth(&mut self, functions: &mut Functions, cell: usize) -> Result<Function> {
        let value = self.value(functions, cell)?;
        let falsity = functions.unary(Unary::Not, value);
        Ok(functions.unary(Unary::Not, falsity))
    }

    fn compile(&self, node: &Node, functions: &mut Functions, cell: usize) -> Result<Function> {
        const NO_TOTAL: &str = "`s` has a value only in the condition of a sum";
        let variable = |offset: Offset| self.order.distance(cell, offset);
        let read = |functions: &mut Functions, variable: Variable, of: &dyn Fn(&Letter) -> i64| {
            functions.branch(variable, |functions, letter| functions.leaf(Ok(of(&self.letters[letter]))))
        };
        let value_of = |letter: &Letter| i64::from(letter.value);
        Ok(match node {
            Node::Int(value) => functions.leaf(Ok(*value)),
            Node::At(offset) => match variable(*offset) {
                Some(variable) => read(functions, variable, &value_of),
                None => functions.leaf(Ok(-1)),
            },
            Node::Has(offset) => variable(*offset).map_or(FALSE, |_| TRUE),
            Node::Count(hood, wanted) => {
                let wanted = self.compile(wanted, functions, cell)?;
                // The count starts from 0 times the wanted value, so that a fault in that value shows even at a cell
                // with no neighbours.
                let nothing = functions.binary(Binary::Multiply, wanted, FALSE);
                hood.iter().filter_map(|&offset| variable(offset)).fold(nothing, |count, variable| {
                    let held = read(functions, variable, &value_of);
                    let is_wanted = functions.binary(Binary::Equal, held, wanted);
                    functions.binary(Binary::Add, count, is_wanted)
                })
            }
            Node::Joined(first, second) if variable(*first).and(variable(*second)).is_none() => FALSE,
            Node::Joined(first, second) => {
                let (from, step) = joint(*first, *second);
                variable(from)
                    .map_or(FALSE, |from| read(functions, from, &|letter| letter.joined.contains(&step).into()))
            }
            Node::Placed(tile) => read(functions, 0, &|letter| (letter.starts == Some(*tile)).into()),
            Node::Call(offsets, callback) => {
                self.tabulate(callback, &surroundings(self.order, cell, offsets.iter().copied()), functions)?
            }
            Node::Unary(op, inner) => {
                let inner = self.compile(inner, functions, cell)?;
                functions.unary(*op, inner)
            }
            Node::Binary(op, left, right) => {
                let (left, right) = (self.compile(left, functions, cell)?, self.compile(right, functions, cell)?);
                functions.binary(*op, left, right)
            }
            _ => functions.leaf(Ok(board_value(node, self.expr, self.order, cell, NO_TOTAL)?)),
        })
    }

    /// Builds the diagram of a plugin's function, by calling it on every combination of letters of the cells that it
    /// reads.
    fn tabulate(&self, callback: &Callback, read: &Surroundings, functions: &mut Functions) -> Result<Function> {
        let variables: Vec<Variable> = read.iter().flatten().copied().sorted_unstable().dedup().collect();
        if (functions.arity as f64).powi(variables.len() as i32) > MOST_COMBINATIONS {
            let complaint = format!(
                "its cells take more than {MOST_COMBINATIONS} combinations of values, the limit: split it into functions that read fewer"
            );
            return Err(Error::too_large(self.expr.error(complaint).to_string()));
        }
        Ok(self.tabulate_rest(callback, read, &variables, &mut vec![None; read.len()], functions))
    }

    /// Branches on the cells in `open`. `values` has the callback's arguments, with those of the other cells filled in.
    fn tabulate_rest(
        &self,
        callback: &Callback,
        read: &Surroundings,
        open: &[Variable],
        values: &mut [Option<u32>],
        functions: &mut Functions,
    ) -> Function {
        let Some((&variable, rest)) = open.split_first() else { return functions.leaf(Ok(callback(values))) };
        if !functions.charge(1) {
            return FALSE;
        }
        functions.branch(variable, |functions, letter| {
            for index in read.iter().positions(|&distance| distance == Some(variable)) {
                values[index] = Some(self.letters[letter].value);
            }
            self.tabulate_rest(callback, read, rest, values, functions)
        })
    }
}

/// Compiles one forbidden picture at one cell after another.
pub(super) struct PictureCompiler<'a> {
    picture: &'a Picture,
    order: &'a SweepOrder,
    letters: &'a [Letter],
    /// The constraint for each way that the picture's cells have fallen on the board so far.
    known: HashMap<Surroundings, Function>,
}

impl<'a> PictureCompiler<'a> {
    pub(super) fn new(picture: &'a Picture, order: &'a SweepOrder, letters: &'a [Letter]) -> Result<Self> {
        check_read(picture.0.len()).map(|()| Self { picture, order, letters, known: HashMap::new() })
    }

    /// Returns the constraint that the picture does not occur with its first digit on `cell`.
    pub(super) fn absence(&mut self, functions: &mut Functions, cell: usize) -> Function {
        let (first, _) = self.picture.0[0];
        let read = surroundings(self.order, cell, self.picture.offsets().map(|(x, y)| (x - first.0, y - first.1)));
        if read.contains(&None) {
            return TRUE;
        }
        *self.known.entry(read).or_insert_with_key(|read| {
            let digits = read.iter().flatten().rev().zip(self.picture.0.iter().rev());
            digits.fold(FALSE, |absent, (&variable, &(_, value))| {
                let differs = functions.branch(variable, |_, letter| (self.letters[letter].value != value).into());
                functions.binary(Binary::Or, differs, absent)
            })
        })
    }
}

fn check_read(cells: usize) -> Result<()> {
    let complaint = || format!("a constraint reads {cells} cells, and the limit is {MOST_READ}: split it into several");
    if cells <= MOST_READ { Ok(()) } else { Err(Error::too_large(complaint())) }
}
