//! A cell rule states a problem cell by cell, through values or tiles, local constraints, sums, lines,
//! components and grades. This module holds its parts, and the methods that add them.

use std::{fmt, sync::Arc};

use super::component::{Component, ComponentRule};
use super::expr::{Binary, Callback, Expr, Node};
use super::grouping::groups;
use super::hood::Hood;
use super::line::{Line, LineRule};
use super::offset::{HERE, MOST_REACH};
use super::parser::{Definition, Parameters, Role, Scope};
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
    /// The expressions that the user has named.
    pub(crate) definitions: Vec<Definition>,
    /// The expressions that must hold at every cell.
    pub(crate) required: Vec<Expr>,
    pub(crate) tiles: Vec<Tile>,
    pub(crate) sums: Vec<Sum>,
    pub(crate) lines: Vec<LineRule>,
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
    /// The grade is the sum of the scores of the pieces that the component rule of this number has.
    Scores(usize),
}

impl GradeTerm {
    /// Returns the expression that each cell adds, if the grade is a sum over the cells.
    pub(crate) fn at_cells(&self) -> Option<&Expr> {
        if let Self::EachCell(term) = self { Some(term) } else { None }
    }

    /// Whether the grade is the sum of the scores of the component rule of this number.
    pub(crate) fn is_of_pieces(&self, component: usize) -> bool {
        matches!(self, Self::Scores(number) if *number == component)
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
        let (per, is_per_layer) = per.map_or(Ok((None, false)), |per| groups(scope, per))?;
        Ok(Self { of, per, is_per_layer, is: scope.condition(is, Role::Condition)? })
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
    pub(crate) is_acyclic: bool,
    pub(crate) components: Vec<ComponentRule>,
    /// The number of the component rule that stands for `connected`, if that was asked.
    pub(crate) connected: Option<usize>,
}

impl Connectivity {
    /// Returns whether the rule asks anything about components or cycles.
    pub(crate) fn is_asked(&self) -> bool {
        !self.components.is_empty() || self.is_acyclic
    }

    /// Yields its own links, and those that its component rules have instead.
    pub(super) fn all_links(&self) -> impl Iterator<Item = &Hood> {
        self.components.iter().flat_map(|component| &component.links).chain([&self.links])
    }

    /// Returns the links of one of its component rules.
    pub(crate) fn links_of<'a>(&'a self, component: &'a ComponentRule) -> &'a Hood {
        component.links.as_ref().unwrap_or(&self.links)
    }

    /// Asks that the cells where `members` holds form one piece. On edges, those with a chosen edge are members too.
    /// It replaces what was asked in this way before.
    pub(crate) fn connect(&mut self, members: Expr) {
        let component = ComponentRule::connected(members);
        match self.connected {
            Some(number) => self.components[number] = component,
            None => {
                self.connected = Some(self.components.len());
                self.components.push(component);
            }
        }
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
            definitions: Vec::new(),
            required: Vec::new(),
            tiles: Vec::new(),
            sums: Vec::new(),
            lines: Vec::new(),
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

    /// Puts a condition on the sequence of values along each line.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Line, Query};
    ///
    /// let at_most_one = |per| Line::matching(per, "0*1?0*");
    /// let rooks = CellRule::new(2).line(at_most_one("row")).line(at_most_one("column"));
    /// assert_eq!(Counter::new(rooks.into()).count(&Board::new(3, 3), &Query::new())?, 34);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn line(self, line: Line) -> Self {
        self.try_to(|rule| rule.add_line(&line, &Parameters::default()))
    }

    /// Puts conditions on the connected pieces, or counts them.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Component, Counter, Query};
    ///
    /// let chains = Component::new().total("liberties", "count(orth, 0)").require("liberties > 0");
    /// let go = CellRule::new(3).component(chains);
    /// assert_eq!(Counter::new(go.into()).count(&Board::new(3, 3), &Query::new())?, 12675);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn component(self, component: Component) -> Self {
        self.try_to(|rule| rule.add_component(&component, &Parameters::default()))
    }

    /// Has a name stand for an expression in all later ones, as `[let]` does in a problem file.
    ///
    /// ```
    /// use rowsweep::{Board, CellRule, Counter, Query};
    ///
    /// let still = CellRule::new(2).define("n", "sum(king, other)").require("if(v, n == 2 or n == 3, n != 3)");
    /// assert_eq!(Counter::new(still.into()).count(&Board::new(2, 2), &Query::new())?, 2);
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn define(self, name: &str, expression: &str) -> Self {
        self.try_to(|rule| {
            let excerpt = Excerpt::alone(&format!("name `{name}`"), expression);
            rule.definitions.push(rule.scope(&Parameters::default()).definition(name, &excerpt)?);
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

    pub(crate) fn scope<'a>(&'a self, parameters: &'a Parameters) -> Scope<'a> {
        let Self { tiles, hoods, definitions, connectivity, .. } = self;
        Scope { parameters, tiles, hoods, definitions, totals: &[], on_edges: connectivity.on_edges }
    }

    /// Reads an expression that a plugin passed to the method `name`.
    pub(super) fn parse(&self, name: &str, text: &str, role: Role) -> Result<Expr> {
        self.scope(&Parameters::default()).expression(&Excerpt::alone(name, text), role)
    }

    /// Returns every expression that the rule holds.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let sums = self.sums.iter().flat_map(|sum| [&sum.of, &sum.is].into_iter().chain(&sum.per));
        let grades = self.named_grades.iter().filter_map(|grade| grade.term.at_cells());
        let lines = self.lines.iter().flat_map(|line| [&line.of, &line.per]);
        let components = self.connectivity.components.iter().flat_map(ComponentRule::expressions);
        itertools::chain!(&self.region, &self.required, sums, grades, &self.features, lines, components)
    }

    /// Whether its cells take enough plain values that merging those which it treats alike could pay.
    pub(crate) fn may_have_alike_values(&self) -> bool {
        self.values > 2 && self.tiles.is_empty() && !self.connectivity.on_edges
    }

    /// Returns the same expressions, to be changed.
    pub(crate) fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let sums = self.sums.iter_mut().flat_map(|sum| [&mut sum.of, &mut sum.is].into_iter().chain(&mut sum.per));
        let grades = self.named_grades.iter_mut().filter_map(|grade| match &mut grade.term {
            GradeTerm::EachCell(term) => Some(term),
            GradeTerm::EachTile | GradeTerm::Scores(_) => None,
        });
        let lines = self.lines.iter_mut().flat_map(|line| [&mut line.of, &mut line.per]);
        let components = self.connectivity.components.iter_mut().flat_map(ComponentRule::expressions_mut);
        itertools::chain!(&mut self.region, &mut self.required, sums, grades, &mut self.features, lines, components)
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
        self.expect_new_grade(name)?;
        self.named_grades.push(Grade { name: name.to_owned(), term: GradeTerm::EachCell(term) });
        Ok(())
    }

    pub(crate) fn add_line(&mut self, line: &Line, parameters: &Parameters) -> Result<()> {
        line.parse(self.scope(parameters)).map(|line| self.lines.push(line))
    }

    pub(crate) fn add_component(&mut self, component: &Component, parameters: &Parameters) -> Result<()> {
        component.name.iter().try_for_each(|name| self.expect_new_grade(name))?;
        component.parse(self.scope(parameters)).map(|component| self.connectivity.components.push(component))
    }

    pub(crate) fn expect_new_grade(&self, name: &str) -> Result<()> {
        let of_components = self.connectivity.components.iter().flat_map(|component| &component.name);
        if self.named_grades.iter().map(|grade| &grade.name).chain(of_components).any(|known| known == name) {
            return Err(Error::bad_input(format!("there are two grades named `{name}`: rename one")));
        }
        Ok(())
    }

    /// Returns the rule's grades: those that were added or else a default, and then those of its components. The default
    /// gives way to a component's grade of the same name.
    pub(crate) fn grades(&self) -> Vec<Grade> {
        let of_component = |(number, component): (usize, &ComponentRule)| {
            Some(Grade { name: component.name.clone()?, term: GradeTerm::Scores(number) })
        };
        let of_components: Vec<Grade> =
            self.connectivity.components.iter().enumerate().filter_map(of_component).collect();
        let default = self.named_grades.is_empty().then(|| self.default_grade());
        let default = default.filter(|default| of_components.iter().all(|grade| grade.name != default.name));
        itertools::chain!(default, self.named_grades.iter().cloned(), of_components).collect()
    }

    /// Returns the same rule with all its grades in `named_grades`, so that they keep their numbers when that is changed.
    pub(crate) fn with_listed_grades(&self) -> Self {
        let mut rule = Self { named_grades: self.grades(), ..self.clone() };
        rule.connectivity.components.iter_mut().for_each(|component| component.name = None);
        rule
    }

    /// Returns the number of edges, pieces or tiles.
    fn default_grade(&self) -> Grade {
        let occupied = Node::Binary(Binary::Unequal, Node::At(HERE).into(), Node::Int(0).into());
        let (name, term) = if self.connectivity.on_edges {
            let held = if self.connectivity.is_square { square::read_from_values(&Node::HeldEdges) } else { None };
            ("edges", GradeTerm::EachCell(Expr::built(held.unwrap_or(Node::HeldEdges), "edges")))
        } else if self.tiles.is_empty() {
            ("pieces", GradeTerm::EachCell(Expr::built(occupied, "pieces")))
        } else {
            ("tiles", GradeTerm::EachTile)
        };
        Grade { name: name.to_owned(), term }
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
