//! This module has brute force's own reading of symmetries, straight from their definitions. It moves whole configurations,
//! and compares them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, iproduct};

use super::grid::PartialBoard;
use crate::brute::search::{GradeKey, StepBudget};
use crate::error::{Error, Result};
use crate::model::{CellRule, Symmetry};

/// A place, or one of its copies beyond the sides that wrap.
pub(super) type CoverPlace = [i64; 3];

/// A value with its cell, a tile's kind with its cells, or 0 with the two ends of an edge.
pub(super) type Mark = (u32, Vec<CoverPlace>);

/// Coordinate `i` of the image is `signs[i]` times coordinate `axes[i]`, both measured from the centre, plus `shift[i]`.
#[derive(Clone)]
pub(super) struct Move {
    axes: [usize; 3],
    signs: [i64; 3],
    shift: CoverPlace,
    /// Two values that change places.
    swap: [u32; 2],
}

const STAY: Move = Move { axes: [0, 1, 2], signs: [1; 3], shift: [0; 3], swap: [0; 2] };

impl Move {
    fn point(&self, point: CoverPlace, sides: CoverPlace) -> CoverPlace {
        let doubled = |axis: usize| 2 * point[axis] - (sides[axis] - 1);
        [0, 1, 2].map(|axis| (self.signs[axis] * doubled(self.axes[axis]) + sides[axis] - 1) / 2 + self.shift[axis])
    }

    /// Returns the image of a configuration, in the form that [`in_order`] gives.
    pub(super) fn marks(&self, marks: &[Mark], grid: &PartialBoard) -> Vec<Mark> {
        let value = |value| self.swap.iter().position(|&other| other == value).map_or(value, |at| self.swap[1 - at]);
        let points = |points: &[CoverPlace]| points.iter().map(|&point| self.point(point, grid.sides())).collect();
        in_order(marks.iter().map(|mark| (value(mark.0), points(&mark.1))), grid)
    }

    fn keeps_board(&self, grid: &PartialBoard) -> bool {
        let side = |axis: usize| (grid.board.side(axis), grid.board.wrap().joins(axis));
        let facts = |place: usize| {
            let data = grid.board.data.keys().map(|name| grid.datum(name, place));
            grid.is_cell(place).then(|| (grid.mark(place), data.collect_vec()))
        };
        let image = |place: usize| grid.place(self.point(grid.position(place), grid.sides()));
        (grid.board.height().is_some() || (self.axes[2], self.signs[2]) == (2, 1))
            && (0..3).all(|axis| side(axis) == side(self.axes[axis]))
            && (0..grid.covers.len()).all(|place| facts(place) == facts(image(place)))
    }
}

/// Sorts marks and their points, and moves each mark by whole sides so that its first point is on the board.
pub(super) fn in_order(marks: impl Iterator<Item = Mark>, grid: &PartialBoard) -> Vec<Mark> {
    let on_board = |(value, mut points): Mark| {
        points.sort_unstable();
        let (first, home) = (points[0], grid.position(grid.place(points[0])));
        (value, points.iter().map(|point| [0, 1, 2].map(|axis| point[axis] - first[axis] + home[axis])).collect())
    };
    marks.map(on_board).sorted().collect()
}

/// Returns moves that generate a group.
pub(super) fn moves(symmetry: &Symmetry, rule: &CellRule, grid: &PartialBoard) -> Result<Vec<Move>> {
    let turn = |axes, signs| Move { axes, signs, ..STAY };
    let of_cube = iproduct!((0..3).permutations(3), [1, -1], [1, -1], [1, -1]);
    let of_cube = of_cube.map(|(axes, a, b, c)| turn([axes[0], axes[1], axes[2]], [a, b, c]));
    let is_rotation =
        |Move { axes, signs, .. }: &Move| (axes[1] == (axes[0] + 1) % 3) == (signs.iter().product::<i64>() == 1);
    let swaps = |first: u32| (first + 1..rule.values).map(|value| Move { swap: [first, value], ..STAY }).collect();
    let step = |axis: usize| Move { shift: [0, 1, 2].map(|other| (other == axis).into()), ..STAY };
    let mut all = Vec::new();
    for name in symmetry.to_string().split(',') {
        let named: Vec<Move> = match name {
            "half-turn" => vec![turn([0, 1, 2], [-1, -1, 1])],
            "quarter-turn" => vec![turn([1, 0, 2], [1, -1, 1])],
            "mirror-x" => vec![turn([0, 1, 2], [-1, 1, 1])],
            "mirror-y" => vec![turn([0, 1, 2], [1, -1, 1])],
            "mirror-z" => vec![turn([0, 1, 2], [1, 1, -1])],
            "diagonal" => vec![turn([1, 0, 2], [1, 1, 1])],
            "antidiagonal" => vec![turn([1, 0, 2], [-1, -1, 1])],
            "rotations" => of_cube.clone().filter(|turn| is_rotation(turn) && turn.keeps_board(grid)).collect(),
            "all" => of_cube.clone().filter(|turn| turn.keeps_board(grid)).collect(),
            "shifts" => (0..3).filter(|&axis| grid.board.wrap().joins(axis)).map(step).collect(),
            _ if rule.connectivity.on_edges => return Err(Error::bad_input("edges have no values to rename")),
            "values" => swaps(0),
            _ => swaps(1),
        };
        if !named.iter().all(|turn| turn.keeps_board(grid)) {
            return Err(Error::bad_input(format!("`{name}` does not map the board to itself")));
        }
        all.extend(named);
    }
    Ok(all)
}

/// The classes of configurations under a group that keeps the rule.
pub(crate) struct Orbits {
    /// The grades of one member of each class.
    pub(crate) grades: Vec<GradeKey>,
    /// The numbers of the grades that differ within some class.
    pub(crate) unequal_grades: BTreeSet<usize>,
}

/// Sorts all configurations into classes. Returns `None` if the image of one is none.
pub(super) fn orbits(
    all: &BTreeMap<Vec<Mark>, GradeKey>,
    moves: &[Move],
    grid: &PartialBoard,
    budget: &mut StepBudget,
) -> Result<Option<Orbits>> {
    let (mut orbits, mut met) = (Orbits { grades: Vec::new(), unequal_grades: BTreeSet::new() }, BTreeSet::new());
    for (first, grades) in all {
        let mut waiting = Vec::from_iter(met.insert(first).then_some(first));
        orbits.grades.extend(waiting.first().map(|_| grades.clone()));
        while let Some(marks) = waiting.pop() {
            for turn in moves {
                budget.spend(MARK_STEPS * marks.len())?;
                let Some((image, others)) = all.get_key_value(&turn.marks(marks, grid)) else { return Ok(None) };
                orbits.unequal_grades.extend((0..grades.len()).filter(|&grade| grades[grade] != others[grade]));
                waiting.extend(met.insert(image).then_some(image));
            }
        }
    }
    Ok(Some(orbits))
}

/// The steps that it takes to move a mark, which are also about its bytes.
pub(super) const MARK_STEPS: usize = 60;
