//! Reads expressions, by precedence climbing.

mod calls;
mod names;
mod token;

use std::sync::Arc;

use self::{
    names::{CELL_NAMES, EDGE_NAMES, VARIABLES},
    token::{Token, token_at},
};
pub(crate) use self::{
    names::{Parameters, Role, is_built_in},
    token::is_name,
};
use super::{
    Sum, Tile,
    expr::{Binary, Expr, Fault, Node, Unary},
    source::{Excerpt, Mistake, Span, brief},
};
use crate::error::{Error, Result};

/// The most levels of an expression. This parser and every later pass recurse once for each.
const MOST_DEPTH: usize = 256;

/// The names that a rule adds to the built-in ones.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) parameters: &'a Parameters,
    pub(crate) tiles: &'a [Tile],
    pub(crate) on_edges: bool,
}

impl<'a> Scope<'a> {
    /// For expressions that read no cell.
    pub(crate) fn of(parameters: &'a Parameters) -> Self {
        Self { parameters, tiles: &[], on_edges: false }
    }

    /// Why a built-in name has no meaning for this kind of rule, if it has none.
    fn objection(self, name: &str) -> Option<&'static str> {
        if self.on_edges {
            CELL_NAMES
                .contains(&name)
                .then_some("this rule is on edges, so use `degree`, `right(dx, dy)` and `down(dx, dy)`")
        } else {
            EDGE_NAMES
                .contains(&name)
                .then_some("it reads edges, and this rule is on cells: add on = \"edges\", or use `v` and `at`")
        }
    }

    pub(crate) fn expression(self, excerpt: &Excerpt, role: Role) -> Result<Expr> {
        let tree =
            Parser::new(excerpt, self, role).and_then(Parser::whole).map_err(|mistake| excerpt.point(mistake))?;
        let excerpt = excerpt.clone();
        Ok(Expr { node: tree.node, origin: Arc::new(move |complaint| excerpt.blame(Error::bad_input(complaint))) })
    }

    /// The value of an expression of the parameters.
    pub(crate) fn constant(self, excerpt: &Excerpt) -> Result<i64> {
        excerpt.read(|_| Parser::new(excerpt, self, Role::Constant)?.whole()?.constant())
    }

    pub(crate) fn sum(self, of: &Excerpt, per: Option<&Excerpt>, is: &Excerpt) -> Result<Sum> {
        let of = self.expression(of, Role::Cell)?;
        let per = match per.map(|per| (per.text.trim(), per)) {
            None | Some(("board", _)) => None,
            Some(("row", _)) => Some(Expr::built(Node::Y, "per")),
            Some(("column", _)) => Some(Expr::built(Node::X, "per")),
            Some((_, per)) => Some(self.expression(per, Role::Group)?),
        };
        let is = self.expression(is, Role::Condition)?;
        if !is.node.contains(|node| matches!(node, Node::Total)) {
            return Err(is.error("this condition does not read the total `s`: write it like `s == 1`"));
        }
        Ok(Sum { of, per, is })
    }
}

/// How tightly an operator binds, as in Python.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
}

impl Precedence {
    /// That of the operator, and the loosest that its right operand may have.
    fn of(op: Binary) -> (Self, Self) {
        match op {
            Binary::Or => (Self::Or, Self::And),
            Binary::And => (Self::And, Self::Not),
            Binary::Add | Binary::Subtract => (Self::Sum, Self::Product),
            Binary::Multiply | Binary::Divide | Binary::Remainder => (Self::Product, Self::Sign),
            _ => (Self::Comparison, Self::Sum),
        }
    }
}

/// A part of the expression. Operators on constants are worked out at once, unless that fails:
/// a fault counts only if it is reached.
struct Tree {
    node: Node,
    depth: usize,
    span: Span,
}

type Parsed<T = Tree> = Result<T, Mistake>;

impl Tree {
    fn leaf(node: Node, span: Span) -> Self {
        Self { node, depth: 1, span }
    }

    fn above(depth: usize, node: Node, span: Span) -> Parsed {
        if depth >= MOST_DEPTH {
            return Err(too_deep(span));
        }
        Ok(Self { node, depth: depth + 1, span })
    }

    fn unary(op: Unary, inner: Self, span: Span) -> Parsed {
        if let Node::Int(value) = inner.node
            && let Ok(value) = op.apply(value)
        {
            return Ok(Self::leaf(Node::Int(value), span));
        }
        Self::above(inner.depth, Node::Unary(op, inner.node.into()), span)
    }

    fn binary(op: Binary, left: Self, right: Self) -> Parsed {
        let span = left.span.start..right.span.end;
        let value = match (&left.node, &right.node) {
            (Node::Int(left), Node::Int(right)) => op.apply(*left, *right).ok(),
            (Node::Int(left), _) => op.short_circuit(*left),
            _ => None,
        };
        match value {
            Some(value) => Ok(Self::leaf(Node::Int(value), span)),
            None => {
                Self::above(left.depth.max(right.depth), Node::Binary(op, left.node.into(), right.node.into()), span)
            }
        }
    }

    /// The value of a tree read as [`Role::Constant`], which only a fault keeps from being a leaf.
    fn constant(&self) -> Parsed<i64> {
        if let Node::Int(value) = self.node {
            return Ok(value);
        }
        let divides_by_zero = self.node.contains(|node| {
            matches!(node, Node::Binary(Binary::Divide | Binary::Remainder, _, right) if matches!(**right, Node::Int(0)))
        });
        let fault = if divides_by_zero { Fault::DivisionByZero } else { Fault::Overflow };
        Err(Mistake::new(self.span.clone(), fault.to_string()))
    }
}

fn too_deep(span: Span) -> Mistake {
    Mistake::too_large(
        span,
        format!(
            "the expression is more than {MOST_DEPTH} levels deep, the limit: \
             nest it less, split it, or put parentheses around parts of a long chain"
        ),
    )
}

struct Parser<'a> {
    excerpt: &'a Excerpt,
    scope: Scope<'a>,
    role: Role,
    /// The next token, not yet taken, and its place.
    token: Token<'a>,
    span: Span,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn new(excerpt: &'a Excerpt, scope: Scope<'a>, role: Role) -> Parsed<Self> {
        let (token, span) = token_at(&excerpt.text, 0)?;
        Ok(Self { excerpt, scope, role, token, span, nesting: 0 })
    }

    fn whole(mut self) -> Parsed {
        let tree = self.expression(Precedence::Or)?;
        self.expect(Token::End, "an operator or the end")?;
        Ok(tree)
    }

    /// Takes the next token, and gives its place.
    fn advance(&mut self) -> Parsed<Span> {
        let (token, span) = token_at(&self.excerpt.text, self.span.end)?;
        self.token = token;
        Ok(std::mem::replace(&mut self.span, span))
    }

    fn expect(&mut self, token: Token, wanted: &str) -> Parsed<Span> {
        if self.token == token { self.advance() } else { Err(self.unexpected(wanted)) }
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        let found = match self.token {
            Token::End => "the expression ends".to_owned(),
            _ => format!("found `{}`", brief(&self.excerpt.text[self.span.clone()])),
        };
        Mistake::new(self.span.clone(), format!("expected {wanted}, but {found}"))
    }

    /// Reads on until an operator that binds less tightly than `loosest`.
    fn expression(&mut self, loosest: Precedence) -> Parsed {
        if self.nesting >= MOST_DEPTH {
            return Err(too_deep(self.span.clone()));
        }
        self.nesting += 1;
        let mut tree = self.operand(loosest)?;
        let mut has_compared = false;
        while let Token::Operator(op) = self.token
            && let (precedence, of_right) = Precedence::of(op)
            && precedence >= loosest
        {
            if precedence == Precedence::Comparison && std::mem::replace(&mut has_compared, true) {
                return Err(Mistake::new(self.span.clone(), "comparisons cannot be chained: write `a < b and b < c`"));
            }
            self.advance()?;
            tree = Tree::binary(op, tree, self.expression(of_right)?)?;
        }
        self.nesting -= 1;
        Ok(tree)
    }

    fn operand(&mut self, loosest: Precedence) -> Parsed {
        match self.token {
            Token::Int(value) => Ok(Tree::leaf(Node::Int(value), self.advance()?)),
            Token::Name(name) => {
                let span = self.advance()?;
                if self.token == Token::Open { self.call(name, span) } else { self.variable(name, span) }
            }
            Token::Open => {
                let start = self.advance()?.start;
                let inner = self.expression(Precedence::Or)?;
                Ok(Tree { span: start..self.expect(Token::Close, "an operator or `)`")?.end, ..inner })
            }
            Token::Not if loosest > Precedence::Not => Err(Mistake::new(
                self.span.clone(),
                "`not` and `!` bind less tightly than the operator before: add parentheses, like `1 + (not v)`",
            )),
            Token::Not => self.prefixed(Unary::Not, Precedence::Not),
            Token::Operator(Binary::Subtract) => self.prefixed(Unary::Negate, Precedence::Sign),
            Token::Operator(Binary::Add) => self.advance().and_then(|_| self.expression(Precedence::Sign)),
            _ => Err(self.unexpected("a number, a name or `(`")),
        }
    }

    fn prefixed(&mut self, op: Unary, precedence: Precedence) -> Parsed {
        let start = self.advance()?.start;
        let inner = self.expression(precedence)?;
        let span = start..inner.span.end;
        Tree::unary(op, inner, span)
    }

    fn variable(&self, name: &str, span: Span) -> Parsed {
        if let Some(&value) = self.scope.parameters.get(name) {
            return Ok(Tree::leaf(Node::Int(value), span));
        }
        if VARIABLES.contains(&name) {
            self.admit(name, &span)?;
        }
        let node = match name {
            "v" => Node::At((0, 0)),
            "x" => Node::X,
            "y" => Node::Y,
            "width" => Node::Width,
            "length" => Node::Length,
            "s" => Node::Total,
            "degree" => Node::degree(),
            _ => self.data(name, &span)?,
        };
        Ok(Tree::leaf(node, span))
    }

    fn admit(&self, name: &str, span: &Span) -> Parsed<()> {
        let refusal = |reason| Mistake::new(span.clone(), format!("`{name}` has no meaning here: {reason}"));
        self.role.objection(name).or_else(|| self.scope.objection(name)).map(refusal).map_or(Ok(()), Err)
    }
}
