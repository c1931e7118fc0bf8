//! A cell rule states a problem cell by cell, through values or tiles, local constraints, sums, connectivity and
//! grades. This module holds its parts, and the methods that add them.

use std::{fmt, sync::Arc};

use super::expr::{Binary, Callback, Expr, Node};
use super::hood::Hood;
use super::offset::{HERE, MOST_REACH, X, Y};
use super::parser::{Parameters, Role, Scope};
use super::picture::{Orient, Picture};
use super::source::Excerpt;
use super::square;
use super::tile::Tile;
use crate::error::{Error, Result};

/// The most values that a cell may take.
pub(crate) const MOST_VALUES: u32 = 256;

/// A problem stated cell by cell. The engine can turn, wrap and mask it, and every strategy applies to it.
///
/// The methods that add to a rule do not fail: the first mistake is kept, and reported when the rule is used.
///
/// ```
/// use rowsweep::{Board, CellRule, Counter, Orient, Query};
///
/// let no_neighbours = CellRule::new(2).forbid("11", Orient::All);
/// assert_eq!(Counter::new(no_neighbours.into()).count(&Board::new(3, 3), &Query::new())?, 63);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct CellRule {
    /// The number of values that a cell may take. In a tiling it is the number of kinds of tile.
    pub(crate) values: u32,
    /// An expression of position and data. The places where it is false are holes.
    pub(crate) region: Option<Expr>,
    /// The forbidden pictures, with an entry for each orientation of each.
    pub(crate) forbidden: Vec<Picture>,
    /// The same pictures as they were drawn, from which their orientations in space are made.
    pub(crate) drawn: Vec<(Picture, Orient)>,
    /// The hoods that the user has named.
    pub(crate) hoods: Vec<(String, Hood)>,
    /// The expressions that must hold at every cell.
    pub(crate) required: Vec<Expr>,
    pub(crate) tiles: Vec<Tile>,
    pub(crate) sums: Vec<Sum>,
    pub(crate) connectivity: Connectivity,
    /// The grades that the user has added. Read them through [`Self::grades`], which supplies the default.
    pub(crate) named_grades: Vec<Grade>,
    /// The terms of a grade that are counted apart, so that one graph serves any coefficients for them. Only lowering
    /// makes a rule that has any.
    pub(crate) features: Vec<Expr>,
    /// Whether the board's holes are taken as cells that are pinned to 0. Only a mask rule asks for that.
    pub(crate) fills_holes: bool,
    /// The first mistake that was made in building the rule. It is reported when the rule is used.
    pub(crate) mistake: Option<Error>,
}

#[derive(Clone)]
pub(crate) struct Grade {
    pub(crate) name: String,
    pub(crate) term: GradeTerm,
}

#[derive(Clone)]
pub(crate) enum GradeTerm {
    /// The grade is the sum of this expression over the cells.
    EachCell(Expr),
    /// The grade is the number of placed tiles.
    EachTile,
}

impl GradeTerm {
    /// Returns the expression that each cell adds, unless the grade counts tiles.
    pub(crate) fn at_cells(&self) -> Option<&Expr> {
        if let Self::EachCell(term) = self { Some(term) } else { None }
    }
}

/// A condition on the totals of an expression over groups of cells.
#[derive(Clone)]
pub(crate) struct Sum {
    /// The term of each cell.
    pub(crate) of: Expr,
    /// An expression of position and data. The cells at which it has the same value form a group. `None` makes the
    /// whole board one group.
    pub(crate) per: Option<Expr>,
    /// Whether each layer has groups of its own, as it has rows and columns of its own.
    pub(crate) is_per_layer: bool,
    /// The condition on a group's total. If it also reads position or data, it must hold at every cell of the group.
    pub(crate) is: Expr,
}

impl Sum {
    /// Reads the three expressions of a sum. `per` may also be `board`, `row` or `column`.
    pub(crate) fn parse(scope: Scope, of: &Excerpt, per: Option<&Excerpt>, is: &Excerpt) -> Result<Self> {
        let of = scope.expression(of, Role::Cell)?;
        let is_per_layer = per.is_some_and(|per| matches!(per.text.trim(), "row" | "column"));
        let per = match per.map(|per| (per.text.trim(), per)) {
            None | Some(("board", _)) => None,
            Some(("row", _)) => Some(Expr::built(Node::Position(Y), "per")),
            Some(("column", _)) => Some(Expr::built(Node::Position(X), "per")),
            Some((_, per)) => Some(scope.expression(per, Role::Group)?),
        };
        let is = scope.expression(is, Role::Condition)?;
        if !is.node.contains(|node| matches!(node, Node::Total)) {
            return Err(is.error("this condition does not read the total `s`: write it like `s == 1`"));
        }
        Ok(Self { of, per, is_per_layer, is })
    }
}

/// Whether a rule is on cells or on edges, and what it asks about components and cycles.
#[derive(Clone, Default)]
pub(crate) struct Connectivity {
    /// Whether the variables are edges.
    pub(crate) on_edges: bool,
    /// The cells that have edges between them, or that are joined if both are members.
    pub(crate) links: Hood,
    /// Whether the rule has been fitted to a flat board on which its links are the sides of squares. On edges, a cell's
    /// value is then 1 for a chosen edge to the right, plus 2 for one downward.
    pub(crate) is_square: bool,
    /// Where fitting has spelt the edges out as values, the constraints as they were before, which still speak of `degree`.
    pub(crate) stated_constraints: Vec<Expr>,
    pub(crate) is_connected: bool,
    pub(crate) is_acyclic: bool,
    /// On cells, this picks the cells that must be connected. On edges, it picks the terminals.
    pub(crate) members: Option<Expr>,
}

impl Connectivity {
    /// Returns whether the rule asks anything about components or cycles.
    pub(crate) fn is_asked(&self) -> bool {
        self.is_connected || self.is_acyclic
    }

    /// Returns whether the links play any part.
    pub(crate) fn has_links(&self) -> bool {
        self.on_edges || self.is_asked()
    }
}

impl CellRule {
    /// Each cell holds a value from 0 to `values - 1`, with no constraint yet. The default grade counts the cells that are not 0.
    pub fn new(values: u32) -> Self {
        let complaint = || format!("a cell may take at most {MOST_VALUES} values, not {values}: use fewer");
        Self {
            values,
            region: None,
            forbidden: Vec::new(),
            drawn: Vec::new(),
            hoods: Vec::new(),
            required: Vec::new(),
            tiles: Vec::new(),
            sums: Vec::new(),
            connectivity: Connectivity::default(),
            named_grades: Vec::new(),
            features: Vec::new(),
            fills_holes: false,
            mistake: (values > MOST_VALUES).then(|| Error::too_large(complaint())),
        }
    }

    /// Tiles cover every cell once. A cell's value is the index of its tile in this list. The default grade counts the
    /// tiles.
    pub fn tiling(tiles: impl IntoIterator<Item = Tile>) -> Self {
        let tiles: Vec<Tile> = tiles.into_iter().collect();
        let rule = Self::new(tiles.len().try_into().unwrap_or(u32::MAX));
        match rule.mistake.clone().or_else(|| tiles.iter().find_map(|tile| tile.mistake.clone())) {
            None => Self { tiles, ..rule },
            mistake => Self { mistake, ..rule },
        }
    }

    /// Forbids a picture wherever all its digits fall on cells. A digit is that value, `.` is anything, `/` starts a row,
    /// and `|` a layer.
    pub fn forbid(self, picture: &str, orient: Orient) -> Self {
        self.try_to(|rule| rule.add_forbidden(&Excerpt::alone("forbid", picture), orient))
    }

    /// Requires an expression to hold at every cell. Expressions are those of problem files.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Query};
    ///
    /// let rooks = CellRule::new(2).sum("v", "row", "s == 1").sum("v", "column", "s == 1");
    /// let derangements = rooks.require("v == 0 or x != y");
    /// assert_eq!(Counter::new(derangements.into()).count(&Board::new(4, 4), &Query::new())?, 9);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn require(self, expression: &str) -> Self {
        self.try_to(|rule| {
            rule.required.push(rule.parse("require", expression, Role::Cell)?);
            Ok(())
        })
    }

    /// Adds a grade: the sum of an expression over the cells. The first grade added replaces the default.
    pub fn grade(self, name: &str, expression: &str) -> Self {
        self.try_to(|rule| rule.add_grade(name, rule.parse(&format!("grade `{name}`"), expression, Role::Cell)?))
    }

    /// Makes a hole of each cell where an expression of position and data is false. A second call replaces the first.
    pub fn only_where(self, expression: &str) -> Self {
        self.try_to(|rule| {
            rule.region = Some(rule.parse("only_where", expression, Role::Region)?);
            Ok(())
        })
    }

    /// Sums the expression `of` over groups of cells, and requires `is` of each total `s`.
    /// `per` is `board`, `row`, `column`, or an expression of position and data whose values tell the groups apart.
    pub fn sum(self, of: &str, per: &str, is: &str) -> Self {
        let [of, per, is] = [of, per, is].map(|text| Excerpt::alone("sum", text));
        self.try_to(|rule| {
            rule.sums.push(Sum::parse(rule.scope(&Parameters::default()), &of, Some(&per), &is)?);
            Ok(())
        })
    }

    /// Names a neighbourhood, for later expressions and [`links`](Self::links). The picture has `#` at each neighbour, and
    /// `@` at the cell itself.
    pub fn hood(self, name: &str, picture: &str) -> Self {
        self.try_to(|rule| {
            rule.hoods.push(named_hood(name, &Excerpt::alone(&format!("hood `{name}`"), picture), &rule.hoods)?);
            Ok(())
        })
    }

    /// Requires `holds` at every cell. It is given the values at `offsets` (right, down) from that cell, `None` where there is no cell.
    ///
    /// It is tabulated on every combination of values before the sweep, so keep to about 20 binary cells.
    pub fn require_with(
        self,
        offsets: &[(i32, i32)],
        holds: impl Fn(&[Option<u32>]) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.try_to(|rule| {
            rule.required.push(call_expression("a constraint", offsets, Arc::new(move |values| holds(values).into()))?);
            Ok(())
        })
    }

    /// Adds a grade: the sum of `term` over the cells, with arguments as for [`require_with`](Self::require_with).
    /// The first grade added replaces the default.
    pub fn grade_with(
        self,
        name: &str,
        offsets: &[(i32, i32)],
        term: impl Fn(&[Option<u32>]) -> i64 + Send + Sync + 'static,
    ) -> Self {
        self.try_to(|rule| rule.add_grade(name, call_expression(name, offsets, Arc::new(term))?))
    }

    pub(super) fn scope<'a>(&'a self, parameters: &'a Parameters) -> Scope<'a> {
        Scope { parameters, tiles: &self.tiles, hoods: &self.hoods, on_edges: self.connectivity.on_edges }
    }

    /// Reads an expression that a plugin passed to the method `name`.
    pub(super) fn parse(&self, name: &str, text: &str, role: Role) -> Result<Expr> {
        self.scope(&Parameters::default()).expression(&Excerpt::alone(name, text), role)
    }

    /// Returns every expression that the rule holds.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let sums = self.sums.iter().flat_map(|sum| [&sum.of, &sum.is].into_iter().chain(&sum.per));
        let grades = self.named_grades.iter().filter_map(|grade| grade.term.at_cells());
        itertools::chain!(&self.region, &self.required, sums, grades, &self.features, &self.connectivity.members)
    }

    /// Whether its cells take enough plain values that merging those which it treats alike could pay.
    pub(crate) fn may_have_alike_values(&self) -> bool {
        self.values > 2 && self.tiles.is_empty() && !self.connectivity.on_edges
    }

    /// Returns the same expressions, to be changed.
    pub(super) fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let sums = self.sums.iter_mut().flat_map(|sum| [&mut sum.of, &mut sum.is].into_iter().chain(&mut sum.per));
        let grades = self.named_grades.iter_mut().filter_map(|grade| match &mut grade.term {
            GradeTerm::EachCell(term) => Some(term),
            GradeTerm::EachTile => None,
        });
        itertools::chain!(
            &mut self.region,
            &mut self.required,
            sums,
            grades,
            &mut self.features,
            &mut self.connectivity.members
        )
    }

    pub(crate) fn add_forbidden(&mut self, picture: &Excerpt, orient: Orient) -> Result<()> {
        if self.connectivity.on_edges {
            return Err(picture.blame(Error::bad_input(
                "a picture shows the values of cells, and this rule is on edges: use `require` with `degree`, `right` and `down`",
            )));
        }
        let picture = picture.read(|text| Picture::of_digits(text, self.values))?;
        self.forbidden.extend(picture.orientations(orient));
        self.drawn.push((picture, orient));
        Ok(())
    }

    pub(crate) fn add_grade(&mut self, name: &str, term: Expr) -> Result<()> {
        if self.named_grades.iter().any(|grade| grade.name == name) {
            return Err(Error::bad_input(format!("there are two grades named `{name}`: rename one")));
        }
        self.named_grades.push(Grade { name: name.to_owned(), term: GradeTerm::EachCell(term) });
        Ok(())
    }

    /// Returns the rule's grades. If none was added, there is one default: the number of edges, pieces or tiles.
    pub(crate) fn grades(&self) -> Vec<Grade> {
        if !self.named_grades.is_empty() {
            return self.named_grades.clone();
        }
        let occupied = Node::Binary(Binary::Unequal, Node::At(HERE).into(), Node::Int(0).into());
        let (name, term) = if self.connectivity.on_edges {
            let held = if self.connectivity.is_square { square::read_from_values(&Node::HeldEdges) } else { None };
            ("edges", GradeTerm::EachCell(Expr::built(held.unwrap_or(Node::HeldEdges), "edges")))
        } else if self.tiles.is_empty() {
            ("pieces", GradeTerm::EachCell(Expr::built(occupied, "pieces")))
        } else {
            ("tiles", GradeTerm::EachTile)
        };
        vec![Grade { name: name.to_owned(), term }]
    }

    pub(super) fn grade_names(&self) -> Vec<String> {
        self.grades().into_iter().map(|grade| grade.name).collect()
    }

    /// Applies a change, and keeps its error as the rule's mistake. After a mistake, changes are skipped.
    pub(super) fn try_to(mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        if self.mistake.is_none() {
            self.mistake = change(&mut self).err();
        }
        self
    }
}

/// Reads a user's hood, whose name must differ from the built-in ones and from the `earlier` ones.
pub(crate) fn named_hood(name: &str, picture: &Excerpt, earlier: &[(String, Hood)]) -> Result<(String, Hood)> {
    if Hood::NAMED.iter().any(|known| known.0 == name) || earlier.iter().any(|known| known.0 == name) {
        return Err(picture
            .blame(Error::bad_input(format!("there is a hood named `{name}` already: call this one something else"))));
    }
    Ok((name.to_owned(), picture.read(Hood::drawn)?))
}

/// Returns an expression that calls a plugin's function on the values at some offsets. `name` stands for it in errors.
fn call_expression(name: &str, offsets: &[(i32, i32)], function: Callback) -> Result<Expr> {
    if offsets.iter().any(|&(x, y)| x.unsigned_abs().max(y.unsigned_abs()) > MOST_REACH.unsigned_abs()) {
        return Err(Error::too_large(format!(
            "{name} reaches further than {MOST_REACH} cells, the limit: use nearer offsets"
        )));
    }
    Ok(Expr::built(Node::Call(offsets.iter().map(|&(dx, dy)| [dx, dy, 0]).collect(), function), name))
}

impl fmt::Debug for CellRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CellRule").field("values", &self.values).field("tiles", &self.tiles).finish_non_exhaustive()
    }
}
