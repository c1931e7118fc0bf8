//! This module tests a rule's connectivity on a finished board, by union-find (Galler and Fischer, "An improved
//! equivalence algorithm", 1964).

use itertools::Itertools;

use super::grid::PartialBoard;
use crate::{error::Result, model::Connectivity};

/// Returns whether the board has exactly one component and no cycle, as far as the rule asks for each.
pub(super) fn holds(rule: &Connectivity, grid: &PartialBoard<'_>) -> Result<bool> {
    let mut is_member = vec![false; grid.covers.len()];
    for (members, cell) in rule.members.iter().flat_map(|members| grid.cells().map(move |cell| (members, cell))) {
        is_member[cell] = grid.evaluate(members, cell, 0)? != 0;
    }
    let mut parents = (0..grid.covers.len()).collect_vec();
    let root = |parents: &[usize], mut cell: usize| {
        while parents[cell] != cell {
            cell = parents[cell];
        }
        cell
    };
    for (cell, number) in
        grid.cells().flat_map(|cell| (0..grid.own_links[cell].len()).map(move |number| (cell, number)))
    {
        let Some(other) = grid.own_links[cell][number] else { continue };
        if if rule.on_edges { grid.is_chosen((cell, number)) } else { is_member[cell] && is_member[other] } {
            (is_member[cell], is_member[other]) = (true, true);
            let roots = [cell, other].map(|end| root(&parents, end));
            if roots[0] == roots[1] && rule.is_acyclic {
                return Ok(false);
            }
            parents[roots[0]] = roots[1];
        }
    }
    Ok(!rule.is_connected || grid.cells().filter(|&cell| is_member[cell] && parents[cell] == cell).count() == 1)
}
