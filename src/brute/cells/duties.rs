//! Everything that a cell rule asks of a board, listed by how soon it can be evaluated.

use std::collections::BTreeMap;

use super::grid::Grid;
use crate::{
    brute::Budget,
    error::Result,
    model::{
        CellRule, Grade, GradeTerm,
        expr::{Expr, Node},
    },
};

pub(super) enum Duty<'a> {
    /// These cells may not all hold these values.
    Forbid(Vec<(usize, u32)>),
    Require(&'a Expr, usize),
    Sum {
        of: &'a Expr,
        is: &'a Expr,
        group: Vec<usize>,
    },
    /// Adds a cell's term to the grade of this number.
    Grade(usize, &'a GradeTerm, usize),
}

/// Entry `n` holds the duties that read only the first `n` places, each with its cost in steps.
pub(super) type Schedule<'a> = Vec<Vec<(Duty<'a>, usize)>>;

pub(super) fn schedule<'a>(
    rule: &'a CellRule,
    grades: &'a [Grade],
    grid: &Grid<'_>,
    budget: &mut Budget,
) -> Result<Schedule<'a>> {
    let mut schedule: Schedule<'a> = (0..=grid.covers.len()).map(|_| Vec::new()).collect();
    let mut add = |duty, last_read: Option<usize>, cost: usize| {
        schedule[last_read.map_or(0, |place| place + 1)].push((duty, cost));
        budget.spend(size_of::<Duty<'_>>() + cost)
    };
    let last_read = |expr: &Expr, cell: usize| {
        expr.node.offsets().into_iter().filter_map(|offset| grid.neighbour(cell, offset)).chain([cell]).max()
    };

    for cell in grid.cells() {
        for picture in &rule.forbidden {
            let (left, top) = picture.0[0].0;
            let laid =
                picture.0.iter().map(|&((x, y), value)| Some((grid.neighbour(cell, (x - left, y - top))?, value)));
            if let Some(digits) = laid.collect::<Option<Vec<_>>>() {
                let last = digits.iter().map(|&(cell, _)| cell).max();
                add(Duty::Forbid(digits), last, picture.0.len().div_ceil(4))?;
            }
        }
        for required in &rule.required {
            add(Duty::Require(required, cell), last_read(required, cell), cost(required))?;
        }
        for (number, Grade { term, .. }) in grades.iter().enumerate() {
            let (last, cost) = match term {
                GradeTerm::EachCell(term) => (last_read(term, cell), cost(term)),
                GradeTerm::EachTile => (Some(cell), 1),
            };
            add(Duty::Grade(number, term, cell), last, cost)?;
        }
    }
    for sum in &rule.sums {
        for group in groups(sum.per.as_ref(), grid)? {
            let last = group.iter().filter_map(|&cell| last_read(&sum.of, cell)).max();
            let cost = (group.len() + 1) * (cost(&sum.of) + cost(&sum.is));
            add(Duty::Sum { of: &sum.of, is: &sum.is, group }, last, cost)?;
        }
    }
    Ok(schedule)
}

/// The whole board is a group even if it has no cells.
fn groups(per: Option<&Expr>, grid: &Grid<'_>) -> Result<Vec<Vec<usize>>> {
    let Some(per) = per else { return Ok(vec![grid.cells().collect()]) };
    let mut groups = BTreeMap::<i64, Vec<usize>>::new();
    for cell in grid.cells() {
        groups.entry(grid.evaluate(per, cell, 0)?).or_default().push(cell);
    }
    Ok(groups.into_values().collect())
}

fn cost(expr: &Expr) -> usize {
    let mut nodes = 0;
    expr.node.walk(&mut |_| nodes += 1);
    nodes + expr.node.offsets().len()
}

impl Duty<'_> {
    /// Whether the grid passes. Adds to `grades` on the way.
    pub(super) fn perform(&self, grid: &Grid<'_>, grades: &mut [i128]) -> Result<bool> {
        match *self {
            Self::Forbid(ref digits) => {
                Ok(!digits.iter().all(|&(cell, value)| grid.covers[cell].is_some_and(|cover| cover.value == value)))
            }
            Self::Require(required, cell) => Ok(grid.evaluate(required, cell, 0)? != 0),
            Self::Sum { of, is, ref group } => sum_holds(of, is, group, grid),
            Self::Grade(number, term, cell) => {
                grades[number] += match term {
                    GradeTerm::EachCell(term) => i128::from(grid.evaluate(term, cell, 0)?),
                    GradeTerm::EachTile => grid.covers[cell].is_some_and(|cover| cover.anchor == cell).into(),
                };
                Ok(true)
            }
        }
    }
}

fn sum_holds(of: &Expr, is: &Expr, group: &[usize], grid: &Grid<'_>) -> Result<bool> {
    let total: i128 = group.iter().map(|&cell| grid.evaluate(of, cell, 0).map(i128::from)).sum::<Result<_>>()?;
    let total = i64::try_from(total).map_err(|_| of.error("the total overflows 64 bits: keep its terms smaller"))?;
    let reads_position = is.node.contains(|node| matches!(node, Node::X | Node::Y | Node::Data(..)));
    for &cell in if reads_position { group } else { &[0] } {
        if grid.evaluate(is, cell, total)? == 0 {
            return Ok(false);
        }
    }
    Ok(true)
}
