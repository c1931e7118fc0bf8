//! Brute force for a cell rule: backtracking over the whole board, in reading order.

mod duties;
mod grid;
mod pieces;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use self::{
    duties::Schedule,
    grid::{Cover, Grid},
};
use super::{Budget, Tally};
use crate::{
    error::Result,
    model::{Board, Cell, CellRule},
};

pub(crate) fn count(rule: &CellRule, board: &Board, budget: &mut Budget) -> Result<Tally> {
    if let Some(mistake) = &rule.mistake {
        return Err(mistake.clone());
    }
    let grid = Grid::new(rule, board)?;
    let grades = rule.grades();
    let schedule = duties::schedule(rule, &grades, &grid, budget)?;
    let placements = placements(rule, &grid, budget)?;
    let mut search = Search {
        rule,
        schedule: &schedule,
        placements: &placements,
        grid,
        used: vec![0; rule.values as usize],
        tally: Tally::default(),
        budget,
    };
    search.fill(0, smallvec![0; grades.len()])?;
    Ok(search.tally)
}

/// A tile laid on the board. On a rule without tiles, a value given to one cell.
struct Placement {
    cover: Cover,
    cells: Vec<usize>,
}

/// Every placement that the map allows, under the first place that it covers.
fn placements(rule: &CellRule, grid: &Grid<'_>, budget: &mut Budget) -> Result<Vec<Vec<Placement>>> {
    let shapes = if rule.tiles.is_empty() {
        (0..rule.values).map(|value| (value, vec![(0, 0)])).collect_vec()
    } else {
        let tiles = (0..).zip(&rule.tiles);
        tiles
            .flat_map(|(value, tile)| tile.shapes.iter().map(move |shape| (value, shape.offsets().collect())))
            .collect()
    };
    let mut placements = grid.covers.iter().map(|_| Vec::new()).collect_vec();
    for (anchor, &(value, ref shape)) in grid.cells().cartesian_product(&shapes) {
        budget.spend(size_of::<Placement>() + shape.len() * size_of::<usize>())?;
        let lacks = |bit, offset| value & bit != 0 && grid.neighbour(anchor, offset).is_none();
        if rule.connectivity.on_edges && (lacks(1, (1, 0)) || lacks(2, (0, 1))) {
            continue;
        }
        let (left, top) = shape[0];
        let takes_value = |&cell: &usize| [Cell::Free, Cell::Pinned(value)].contains(&grid.mark(cell));
        let laid = shape.iter().map(|&(x, y)| grid.neighbour(anchor, (x - left, y - top)).filter(takes_value));
        if let Some(cells) = laid.collect::<Option<Vec<_>>>().filter(|cells| cells.iter().all_unique()) {
            let first = cells.iter().copied().fold(anchor, usize::min);
            placements[first].push(Placement { cover: Cover { value, anchor }, cells });
        }
    }
    Ok(placements)
}

struct Search<'a> {
    rule: &'a CellRule,
    schedule: &'a Schedule<'a>,
    placements: &'a [Vec<Placement>],
    grid: Grid<'a>,
    /// How many placements of each value are on the board.
    used: Vec<u64>,
    tally: Tally,
    budget: &'a mut Budget,
}

impl Search<'_> {
    /// Goes on from a board on which everything before `place` is covered.
    fn fill(&mut self, place: usize, mut grades: SmallVec<[i128; 2]>) -> Result<()> {
        for (duty, cost) in &self.schedule[place] {
            self.budget.spend(*cost)?;
            if !duty.perform(&self.grid, &mut grades)? {
                return Ok(());
            }
        }
        let Some(placements) = self.placements.get(place) else {
            let mut tiles = self.rule.tiles.iter().zip(&self.used);
            let all_used = tiles.all(|(tile, &used)| tile.uses.is_none_or(|uses| uses == used));
            let connectivity = &self.rule.connectivity;
            self.budget.spend(if connectivity.is_asked() { 8 * self.grid.covers.len() } else { 0 })?;
            let holds = all_used && (!connectivity.is_asked() || pieces::holds(connectivity, &self.grid)?);
            return if holds { self.tally.add(&grades, &1.into(), self.budget) } else { Ok(()) };
        };
        if !self.grid.is_open(place) {
            self.budget.spend(1)?;
            return self.fill(place + 1, grades);
        }
        for Placement { cover, cells } in placements {
            self.budget.spend(cells.len())?;
            let value = cover.value as usize;
            let used_up = self.rule.tiles.get(value).is_some_and(|tile| tile.uses == Some(self.used[value]));
            if !used_up && cells.iter().all(|&cell| self.grid.is_open(cell)) {
                self.used[value] += 1;
                self.set(cells, Some(*cover));
                self.fill(place + 1, grades.clone())?;
                self.set(cells, None);
                self.used[value] -= 1;
            }
        }
        Ok(())
    }

    fn set(&mut self, cells: &[usize], cover: Option<Cover>) {
        for &cell in cells {
            self.grid.covers[cell] = cover;
        }
    }
}
