//! Finds the exact set of states before every cell, without listing any state.
//!
//! Each set is the image of the one before under the cell's moves, computed on the diagram itself. That is symbolic
//! reachability (Burch, Clarke, McMillan, Dill and Hwang, "Symbolic model checking: 10^20 states and beyond", 1992).

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::diagram::{Children, Diagram, NOTHING, StateSet};
use crate::arith::Count;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::lower::{Automaton, Columns, Moves, RowSchedule, Run, Symbol};

/// A board may have this many columns, since the diagram is walked recursively with a level for each.
pub(crate) const MOST_COLUMNS: usize = 512;

/// No memory holds a vector of more states, and the diagram need not be finished to say so.
const MOST_STATES: u64 = 1 << 48;

/// The diagram may take this many operations, which is a few seconds' worth.
pub(crate) const MOST_WORK: usize = 12_000_000;

/// Walking past this many children takes as long as an operation. On a long map, most walks make nothing new.
const VISITS_PER_WORK: usize = 8;

/// One cell can multiply the diagram, so the limits are also consulted after this much work within a cell.
const CHECKED_WORK: usize = 1 << 12;

/// A row with fewer states than this is not worth peeling off the body for a plan of its own.
const PEELED_FROM: u64 = 1 << 14;

/// The sets of states along one row, or along a bridge, which only copies a vector from one set of states to another.
pub(super) struct RowSets {
    /// The kind of row, or `None` for a bridge.
    pub(super) kind: Option<usize>,
    /// The states before each site, and after the last. A state that a move leads to is missing only if it never occurs
    /// there.
    pub(super) sets: Vec<StateSet>,
}

/// All ways to read a cell that leave the same residuals to other columns.
struct CellEdit<'a> {
    context: &'a Context,
    /// Each is a symbol of the cell's own column and what becomes of it, in ascending order.
    changes: Vec<(Symbol, Symbol)>,
    /// The residuals that are left to other columns, each with the level of its column.
    deposits: Vec<(usize, Symbol)>,
    /// The level of the cell's own column.
    level: usize,
    /// Below this level, strings do not change.
    last_level: usize,
    /// The images that have been computed so far.
    known: HashMap<StateSet, StateSet>,
}

/// The states that can occur at every site of a board.
pub(crate) struct ReachableStates {
    pub(super) diagram: Diagram,
    pub(crate) columns: Columns,
    pub(super) moves: Moves,
    pub(super) grades: Vec<usize>,
    pub(super) width: usize,
    /// The level of column 0. On a cylinder the last columns come first, so that only the row's end touches both ends of the order.
    turn: usize,
    /// The levels that each site reads or writes, by kind of row and column.
    pub(super) touched: HashMap<(usize, usize), BTreeSet<usize>>,
    pub(super) rows: Vec<RowSets>,
    /// The order in which the rows are taken. It starts and ends with the set that holds only the blank state.
    pub(super) schedule: RowSchedule,
    most_work: usize,
    /// The children that walks have passed so far.
    visits: usize,
    /// The work of the diagram when the limits were last consulted.
    checked_at: usize,
}

impl ReachableStates {
    /// Finds the states for boards from the first of `lengths` to the second, whose rows have these `kinds`. It gives
    /// up once the diagram has taken `most_work` operations.
    pub(crate) fn new(
        columns: Columns,
        kinds: &RowSchedule,
        grades: &[usize],
        lengths: [&Count; 2],
        most_work: usize,
        context: &Context,
    ) -> Result<Self> {
        let mut reachable = Self {
            diagram: Diagram::new(),
            width: columns.steps(),
            columns,
            moves: Moves::new(grades.len()),
            grades: grades.to_vec(),
            turn: 0,
            touched: HashMap::new(),
            rows: Vec::new(),
            schedule: RowSchedule::default(),
            most_work,
            visits: 0,
            checked_at: 0,
        };
        if let Some(kind) = kinds.body.first().copied().or(kinds.head.first().map(|run| run.row)) {
            let edits = reachable.columns.edits(kind, 0, 0, &mut reachable.moves.labels)?;
            let behind = edits.flat_map(|(_, deposits)| deposits).map(|&(column, _)| reachable.width - column);
            reachable.turn = behind.filter(|&behind| 2 * behind < reachable.width).max().unwrap_or(0);
        }

        let blank = reachable.diagram.blank(reachable.width);
        let (mut head, mut tail, mut set) = (Vec::new(), Vec::new(), blank);
        for run in &kinds.head {
            set = reachable.take_run(*run, set, &mut head, context)?;
        }
        // While the states are still multiplying, a row is far cheaper on sets of its own.
        let [mut fewest, mut repeats] = lengths.map(|length| u64::try_from(kinds.repeats(length)).unwrap_or(u64::MAX));
        let mut fixed_rows = kinds.fixed_rows;
        while let ([kind], 1..) = (kinds.body.as_slice(), fewest) {
            let sets = reachable.images(*kind, set, context)?;
            if reachable.diagram.size(sets[reachable.width]) < PEELED_FROM.max(4 * reachable.diagram.size(set)) {
                break;
            }
            (set, fewest, repeats, fixed_rows) =
                (sets[reachable.width], fewest - 1, repeats - 1, fixed_rows + kinds.period());
            head.push(Run { row: reachable.add(Some(*kind), sets), times: 1 });
        }
        let (home, body) = reachable.take_cycle(&kinds.body, repeats, set, &mut head, context)?;
        set = home;
        for run in &kinds.tail {
            set = reachable.take_run(*run, set, &mut tail, context)?;
        }
        reachable.bridge(set, blank, &mut tail);
        reachable.schedule = RowSchedule { head, body, tail, fixed_rows, is_halved: kinds.is_halved };
        reachable.columns.allow_all();
        Ok(reachable)
    }

    /// Returns the most states between two rows.
    pub(crate) fn states(&self) -> u64 {
        self.rows.iter().map(|row| self.diagram.size(row.sets[0])).max().unwrap_or(1)
    }

    /// Returns the most states before any cell.
    pub(crate) fn widest(&self) -> u64 {
        (0..self.rows.len()).map(|row| self.widest_in(row)).max().unwrap_or(1)
    }

    pub(super) fn widest_in(&self, row: usize) -> u64 {
        self.rows[row].sets.iter().map(|&set| self.diagram.size(set)).max().unwrap_or(1)
    }

    /// Returns how often a board of this length takes the body.
    pub(crate) fn periods(&self, length: &Count) -> f64 {
        self.schedule.repeats(length).to_f64().value().min(1e300)
    }

    /// Returns the number of states summed over all sites that a board takes, and the same sum over the distinct rows
    /// alone.
    pub(crate) fn steps(&self, periods: f64) -> (f64, f64) {
        let steps: Vec<f64> = (0..self.rows.len()).map(|row| self.steps_in(row)).collect();
        (self.schedule.total(periods, |row| steps[row]), steps.iter().sum())
    }

    /// Returns the number of states summed over the sites of one row.
    pub(super) fn steps_in(&self, row: usize) -> f64 {
        self.rows[row].sets[1..].iter().map(|&set| self.diagram.size(set) as f64).sum()
    }

    /// Returns the number of operations that the diagram has taken.
    pub(crate) fn work(&self) -> usize {
        self.diagram.work()
    }

    pub(super) fn level(&self, column: usize) -> usize {
        (column + self.turn) % self.width
    }

    pub(super) fn column(&self, level: usize) -> usize {
        (level + self.width - self.turn) % self.width
    }

    fn add(&mut self, kind: Option<usize>, sets: Vec<StateSet>) -> usize {
        self.rows.push(RowSets { kind, sets });
        self.rows.len() - 1
    }

    fn bridge(&mut self, from: StateSet, to: StateSet, runs: &mut Vec<Run>) {
        if from != to {
            runs.push(Run { row: self.add(None, vec![from, to]), times: 1 });
        }
    }

    /// Adds a run of rows that starts from a set of states to `runs`, and returns the set after it.
    fn take_run(
        &mut self,
        Run { row: kind, times }: Run,
        from: StateSet,
        runs: &mut Vec<Run>,
        context: &Context,
    ) -> Result<StateSet> {
        let (to, row) = if times == 1 {
            let sets = self.images(kind, from, context)?;
            (sets[self.width], self.add(Some(kind), sets))
        } else {
            self.take_cycle(&[kind], times as u64, from, runs, context).map(|(home, rows)| (home, rows[0]))?
        };
        runs.push(Run { row, times });
        Ok(to)
    }

    /// Returns a set that holds the states of up to `times` rounds of these kinds of row, and the rows of one round on
    /// that set. A bridge to the set is added to `runs`.
    fn take_cycle(
        &mut self,
        kinds: &[usize],
        times: u64,
        from: StateSet,
        runs: &mut Vec<Run>,
        context: &Context,
    ) -> Result<(StateSet, Vec<usize>)> {
        let (mut home, mut rounds) = (from, 0);
        let mut rows = loop {
            let (mut rows, mut set) = (Vec::new(), home);
            for &kind in kinds {
                let sets = self.images(kind, set, context)?;
                set = sets[self.width];
                rows.push(sets);
            }
            let wider = self.diagram.unite(home, set);
            if wider == home || rounds == times {
                break rows;
            }
            (home, rounds) = (wider, rounds + 1);
        };
        rows.last_mut().into_iter().for_each(|sets| sets[self.width] = home);
        self.bridge(from, home, runs);
        Ok((home, kinds.iter().zip(rows).map(|(&kind, sets)| self.add(Some(kind), sets)).collect()))
    }

    /// Returns the set before each site of a row, and after the last.
    fn images(&mut self, kind: usize, from: StateSet, context: &Context) -> Result<Vec<StateSet>> {
        let mut sets = vec![from];
        for column in 0..self.width {
            self.check_limits(context)?;
            let set = self.image(sets[column], kind, column, context)?;
            if self.diagram.size(set) > MOST_STATES {
                return Err(Error::too_large(
                    "there are more than 2^48 states, and no memory holds them: try a narrower board",
                ));
            }
            // A set that is never empty spares a special case everywhere else. The blank state then just holds 0.
            sets.push(if set == NOTHING { self.diagram.blank(self.width) } else { set });
        }
        Ok(sets)
    }

    fn check_limits(&mut self, context: &Context) -> Result<()> {
        self.checked_at = self.diagram.work();
        context.report("building", None)?;
        context.require_more((self.diagram.work() * 100 + self.columns.bytes()) as f64, "the diagram of the states")
    }

    /// Returns the states that one cell leads to from a set.
    fn image(&mut self, set: StateSet, kind: usize, column: usize, context: &Context) -> Result<StateSet> {
        let level = self.level(column);
        let nodes = self.diagram.below(set, level);
        let symbols: BTreeSet<Symbol> =
            nodes.into_iter().flat_map(|node| self.diagram.children(node)).map(|&(symbol, _)| symbol).collect();
        let mut changes = BTreeMap::<Vec<(usize, Symbol)>, Vec<_>>::new();
        for symbol in symbols {
            for (next, deposits) in self.columns.edits(kind, column, symbol, &mut self.moves.labels)? {
                let deposits = deposits.iter().map(|&(column, deposit)| ((column + self.turn) % self.width, deposit));
                changes.entry(deposits.collect()).or_default().push((symbol, next));
            }
        }
        let touched = self.touched.entry((kind, column)).or_default();
        touched.extend(changes.keys().flatten().map(|&(level, _)| level).chain([level]));
        let first_level = touched.first().copied().unwrap_or(level);
        let edit = |(deposits, changes): (Vec<(usize, Symbol)>, _)| {
            let last_level = deposits.iter().map(|&(level, _)| level).fold(level, usize::max);
            CellEdit { changes, deposits, level, last_level, known: HashMap::new(), context }
        };
        self.descend(set, 0, first_level, &mut changes.into_iter().map(edit).collect::<Vec<_>>(), &mut HashMap::new())
    }

    /// Returns the union of the images under all edits. Above the first level that any of them touches, they share one
    /// walk.
    fn descend(
        &mut self,
        set: StateSet,
        level: usize,
        first_level: usize,
        edits: &mut [CellEdit],
        known: &mut HashMap<StateSet, StateSet>,
    ) -> Result<StateSet> {
        if let Some(&known) = known.get(&set) {
            return Ok(known);
        }
        let image = if level == first_level {
            let add = |all, edit| self.apply(set, level, edit).map(|part| self.diagram.unite(all, part));
            edits.iter_mut().try_fold(NOTHING, add)?
        } else {
            let mut children = self.diagram.children(set).clone();
            for (_, child) in &mut children {
                *child = self.descend(*child, level + 1, first_level, edits, known)?;
            }
            self.diagram.node(children)
        };
        known.insert(set, image);
        Ok(image)
    }

    /// Returns the image under one edit of a set whose strings start at `level`.
    fn apply(&mut self, set: StateSet, level: usize, edit: &mut CellEdit) -> Result<StateSet> {
        if let Some(&image) = if level > edit.last_level { Some(&set) } else { edit.known.get(&set) } {
            return Ok(image);
        }
        if self.diagram.work() > MOST_WORK {
            return Err(Error::too_large(format!(
                "the diagram of the states for strategy `ranked` takes more than {MOST_WORK} operations: try a narrower board, or `cells`"
            )));
        }
        if self.diagram.work() > self.checked_at + CHECKED_WORK {
            self.check_limits(edit.context)?;
        }
        self.visits += self.diagram.children(set).len() + 2;
        if self.diagram.work().max(self.visits / VISITS_PER_WORK) > self.most_work {
            return Err(Error::giving_up());
        }
        let deposit = edit.deposits.iter().find(|deposit| deposit.0 == level).map(|&(_, deposit)| deposit);
        let mut children = Children::new();
        for (symbol, child) in self.diagram.children(set).clone() {
            let known = children.len();
            match deposit {
                _ if level == edit.level => {
                    let changes = edit.changes[edit.changes.partition_point(|change| change.0 < symbol)..].iter();
                    children.extend(changes.take_while(|change| change.0 == symbol).map(|&(_, next)| (next, child)));
                }
                Some(deposit) => children.extend(self.columns.join(symbol, deposit)?.map(|joined| (joined, child))),
                None => children.push((symbol, child)),
            }
            for (_, child) in &mut children[known..] {
                *child = self.apply(*child, level + 1, edit)?;
            }
        }
        let image = self.diagram.node(children);
        edit.known.insert(set, image);
        Ok(image)
    }
}
