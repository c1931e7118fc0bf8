//! This module parses operators and operands by precedence climbing, which is a form of Pratt's method ("Top down
//! operator precedence", 1973). It folds constants as it goes.

use std::sync::Arc;

use super::names::{CELL_NAMES, EDGE_NAMES, Parameters, Role, SPATIAL_VARIABLES, VARIABLES, choose};
use super::token::{Token, token_at};
use crate::error::{Error, Result};
use crate::model::expr::{Binary, Expr, Fault, Node, Unary};
use crate::model::hood::Hood;
use crate::model::offset::{HERE, X, Y, Z};
use crate::model::source::{Excerpt, Mistake, Span, brief};
use crate::model::tile::Tile;

/// The most levels of an expression. The parser and all code that walks its trees recurse once for each, so this bounds
/// the stack.
const MOST_DEPTH: usize = 256;

/// The names that a rule adds to the built-in ones.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) parameters: &'a Parameters,
    pub(crate) tiles: &'a [Tile],
    pub(crate) hoods: &'a [(String, Hood)],
    pub(crate) on_edges: bool,
}

impl<'a> Scope<'a> {
    /// Returns the scope of expressions that read no cell.
    pub(crate) fn of(parameters: &'a Parameters) -> Self {
        Self { parameters, tiles: &[], hoods: &[], on_edges: false }
    }

    pub(super) fn hood(self, name: &str) -> Result<Hood> {
        let own = self.hoods.iter().map(|(name, hood)| (name.as_str(), hood.clone()));
        choose("neighbourhood", &Vec::from_iter(Hood::NAMED.into_iter().chain(own)), name)
    }

    /// Returns the hood that a rule's `links` names.
    pub(crate) fn links(self, name: &Excerpt) -> Result<Hood> {
        let complaint = "a link works both ways, so its hood must hold the opposite of each offset: add those";
        let hood = self
            .hood(name.text.trim())
            .and_then(|hood| if hood.is_mutual() { Ok(hood) } else { Err(Error::bad_input(complaint)) });
        hood.map_err(|error| name.blame(error))
    }

    /// Returns why a built-in name has no meaning for this kind of rule, if it has none.
    pub(super) fn objection(self, name: &str) -> Option<&'static str> {
        let (names, reason) = match self.on_edges {
            true => (&CELL_NAMES[..], "this rule is on edges, so use `degree`, `right(dx, dy)` and `down(dx, dy)`"),
            false => {
                (&EDGE_NAMES[..], "it reads edges, and this rule is on cells: add on = \"edges\", or use `v` and `at`")
            }
        };
        names.contains(&name).then_some(reason)
    }

    pub(crate) fn expression(self, excerpt: &Excerpt, role: Role) -> Result<Expr> {
        let tree = excerpt.read(|_| Parser::whole(excerpt, self, role))?;
        let excerpt = excerpt.clone();
        Ok(Expr { node: tree.node, origin: Arc::new(move |complaint| excerpt.blame(Error::bad_input(complaint))) })
    }

    /// Returns the value of an expression of the parameters.
    pub(crate) fn constant(self, excerpt: &Excerpt) -> Result<i64> {
        excerpt.read(|_| Parser::whole(excerpt, self, Role::Constant)?.constant())
    }
}

/// How tightly an operator binds, as in Python.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
}

impl Precedence {
    /// Returns the precedence of an operator, and the loosest that its right operand may have.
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

/// A part of the expression, with its depth and its span. An operator on constants is worked out at once. If that fails
/// it is kept, since a fault counts only if evaluation reaches it.
pub(super) struct Tree {
    pub(super) node: Node,
    pub(super) depth: usize,
    pub(super) span: Span,
}

pub(super) type Parsed<T = Tree> = Result<T, Mistake>;

impl Tree {
    pub(super) fn leaf(node: Node, span: Span) -> Self {
        Self { node, depth: 1, span }
    }

    /// Returns the tree of a node whose deepest child has this depth, unless that is too deep.
    pub(super) fn above(depth: usize, node: Node, span: Span) -> Parsed {
        if depth >= MOST_DEPTH {
            return Err(too_deep(span));
        }
        Ok(Self { node, depth: depth + 1, span })
    }

    pub(super) fn unary(op: Unary, inner: Self, span: Span) -> Parsed {
        if let Node::Int(value) = inner.node
            && let Ok(value) = op.apply(value)
        {
            return Ok(Self::leaf(Node::Int(value), span));
        }
        Self::above(inner.depth, Node::Unary(op, inner.node.into()), span)
    }

    pub(super) fn binary(op: Binary, left: Self, right: Self) -> Parsed {
        let span = left.span.start..right.span.end;
        let value = match (&left.node, &right.node) {
            (Node::Int(left), Node::Int(right)) => op.apply(*left, *right).ok(),
            (Node::Int(left), _) => op.short_circuit(*left),
            _ => None,
        };
        if let Some(value) = value {
            return Ok(Self::leaf(Node::Int(value), span));
        }
        Self::above(left.depth.max(right.depth), Node::Binary(op, left.node.into(), right.node.into()), span)
    }

    /// Returns the value of a tree that was read as [`Role::Constant`]. Such a tree is a single integer unless it has a
    /// fault.
    pub(super) fn constant(&self) -> Parsed<i64> {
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
    let advice = "nest it less, split it, or put parentheses around parts of a long chain";
    Mistake::too_large(span, format!("the expression is more than {MOST_DEPTH} levels deep, the limit: {advice}"))
}

pub(super) struct Parser<'a> {
    pub(super) excerpt: &'a Excerpt,
    pub(super) scope: Scope<'a>,
    pub(super) role: Role,
    /// The next token, which is not yet taken, and its span.
    pub(super) token: Token<'a>,
    pub(super) span: Span,
    /// The number of calls of [`Self::expression`] that are under way.
    nesting: usize,
}

impl<'a> Parser<'a> {
    /// Parses all of an excerpt as one expression.
    fn whole(excerpt: &'a Excerpt, scope: Scope<'a>, role: Role) -> Parsed {
        let (token, span) = token_at(&excerpt.text, 0)?;
        let mut parser = Self { excerpt, scope, role, token, span, nesting: 0 };
        let tree = parser.expression(Precedence::Or)?;
        parser.expect(Token::End, "an operator or the end")?;
        Ok(tree)
    }

    /// Takes the next token, and returns its span.
    pub(super) fn advance(&mut self) -> Parsed<Span> {
        let (token, span) = token_at(&self.excerpt.text, self.span.end)?;
        self.token = token;
        Ok(std::mem::replace(&mut self.span, span))
    }

    pub(super) fn expect(&mut self, token: Token, wanted: &str) -> Parsed<Span> {
        if self.token == token { self.advance() } else { Err(self.unexpected(wanted)) }
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Mistake {
        let found = match self.token {
            Token::End => "the expression ends".to_owned(),
            _ => format!("found `{}`", brief(&self.excerpt.text[self.span.clone()])),
        };
        Mistake::new(self.span.clone(), format!("expected {wanted}, but {found}"))
    }

    /// Reads on until an operator that binds less tightly than `loosest`.
    pub(super) fn expression(&mut self, loosest: Precedence) -> Parsed {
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
        if VARIABLES.contains(&name) || SPATIAL_VARIABLES.contains(&name) {
            self.admit(name, &span)?;
        }
        let node = match name {
            "v" => Node::At(HERE),
            "x" => Node::Position(X),
            "y" => Node::Position(Y),
            "z" => Node::Position(Z),
            "width" => Node::Side(X),
            "length" => Node::Side(Y),
            "height" => Node::Side(Z),
            "s" => Node::Total,
            "degree" => Node::Degree,
            _ => self.data(name, &span)?,
        };
        Ok(Tree::leaf(node, span))
    }

    /// Refuses a built-in name that has no meaning in this role or for this kind of rule.
    pub(super) fn admit(&self, name: &str, span: &Span) -> Parsed<()> {
        let refusal = |reason| Mistake::new(span.clone(), format!("`{name}` has no meaning here: {reason}"));
        self.role.objection(name).or_else(|| self.scope.objection(name)).map(refusal).map_or(Ok(()), Err)
    }
}
