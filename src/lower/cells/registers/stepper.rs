//! [`Registers`] hands out the program of each step, as a [`StepCursor`] goes along the board.
//!
//! A program depends only on the site, the registers before it and the open totals. Those repeat from row to row on
//! most boards, so programs are remembered.

use std::sync::Arc;

use hashbrown::{HashMap, hash_map::Entry};
use itertools::Itertools;

use super::assemble::{Assembler, Fields};
use super::forced::{Backbone, fix_forced_cells};
use super::partition::PackedPartition;
use super::pieces::PackedTracker;
use super::program::{PlugStep, StepProgram};
use super::residuals::Residuals;
use super::shortfall::shortfalls;
use super::totals::{OpenTotals, TotalBounds, TotalUpdate, window_bits};
use super::transition::{Bounds, Holds, RegisterTransition, StateRegister};
use crate::context::Context;
use crate::error::Result;
use crate::lower::automaton::{Detail, Lowering};
use crate::lower::cells::compile::with_region;
use crate::lower::cells::layout::{Layout, Purpose};
use crate::lower::cells::lowering::lay_out;
use crate::lower::cells::prepaid;
use crate::lower::cells::site::{Account, Choice, SiteRule};
use crate::lower::cells::tagged::Tracker;
use crate::lower::label::Grades;
use crate::model::CellRule;
use crate::topology::{SweepOrder, Topology};

/// Programs are remembered up to this much memory, or a sixteenth of the limit if that is less. Then all are forgotten.
const REMEMBERED_BYTES: usize = 24 << 20;

/// The grades that a sweep follows, and what it asks of each.
#[derive(Debug, Clone)]
pub(crate) struct TrackedGrades {
    /// The numbers of the rule's grades that matter.
    pub(crate) grades: Vec<usize>,
    /// For each of those, the range of values that count, or `None` if states are not to hold it.
    pub(crate) ranges: Vec<Option<(i64, i64)>>,
    /// The grade to optimise, as an index into `grades` and a sign. The grade times the sign is to be greatest.
    pub(crate) score: Option<(usize, i64)>,
    /// The grades that have weights, as indices into `grades`.
    pub(crate) weighted: Vec<usize>,
}

/// A point between two steps, with the fields that states have there. The default is the start, where the only state is
/// all zeros.
#[derive(Debug, Clone, Default)]
pub(crate) struct StepCursor {
    pub(crate) step: usize,
    registers: Arc<[StateRegister]>,
    totals: OpenTotals,
}

/// All that a program depends on besides its transition.
#[derive(PartialEq, Eq, Hash)]
struct ProgramKey {
    windows: Vec<(Account, Bounds)>,
    updates: Vec<TotalUpdate>,
    table_bits: u32,
}

/// The registers before a cell, and the number of its site.
type TransitionKey = (Arc<[StateRegister]>, u32);

/// A cell rule on one board, as a sequence of programs. There is a step for each place, and a last one that accepts.
pub(crate) struct Registers {
    sites: Vec<SiteRule>,
    /// For each step, an index into `sites`.
    rule_at: Vec<u32>,
    pub(crate) width: usize,
    /// The most rows between two cells of one constraint, term or tile.
    pub(crate) span: usize,
    /// On a graph, the number of vertices on the frontier after each site.
    pub(crate) frontier_widths: Option<Arc<[u32]>>,
    residuals: Residuals,
    bounds: TotalBounds,
    partition: Option<Arc<PackedPartition>>,
    trackers: Vec<Arc<PackedTracker>>,
    score: Option<(Account, i64)>,
    weighted: Vec<Account>,
    remembered: HashMap<TransitionKey, (RegisterTransition, HashMap<ProgramKey, Arc<StepProgram>>)>,
    remembered_bytes: usize,
    fixed_bytes: usize,
    pub(crate) backbone: Backbone,
    /// How many programs have been assembled.
    pub(crate) assembled: u64,
}

impl Registers {
    /// Lays the rule out, which must have no [long lines](crate::lower::has_long_lines). This or a later step gives up once compiling has taken `most_work`.
    /// Up to `search_work` goes on the [backbone](super::backbone).
    pub(crate) fn new(
        rule: &CellRule,
        topology: &Topology,
        tracked: &TrackedGrades,
        context: &Context,
        most_work: u64,
        search_work: u64,
    ) -> Result<Self> {
        rule.mistake.clone().map_or(Ok(()), Err)?;
        let order = with_region(rule, SweepOrder::whole(topology)?)?;
        let lowering = Lowering {
            topology,
            grades: &tracked.grades,
            detail: Detail::Picks { are_literal: true },
            context,
            most_work,
        };
        let mut layout = lay_out(rule, order, Purpose::Registers, lowering)?;
        assert!(layout.sites.values().iter().all(|site| site.lines.is_empty()), "no line is long");
        let backbone = if rule.tiles.is_empty() {
            fix_forced_cells(&mut layout, search_work, context)?
        } else {
            prepaid::prepay_tiles(&mut layout, context).map(|()| Backbone::default())?
        };
        let Layout {
            mut functions,
            sites,
            mut rule_at,
            accumulators,
            slots,
            demands,
            trackers,
            span,
            bytes,
            columns,
            ..
        } = layout;
        let mut sites = sites.into_values();
        rule_at.push(sites.len() as u32);
        sites.push(SiteRule { choices: vec![Choice::default()], closes: accumulators.finals, ..SiteRule::default() });
        let mut bounds = TotalBounds::new(&sites, &rule_at, &mut functions, accumulators.conditions, &tracked.ranges)?;
        // Only a line binds enough cells of a row to be worth the time.
        for (index, _) in (0..).zip(&tracked.ranges).filter(|(_, range)| range.is_some() && !rule.lines.is_empty()) {
            let grade = Account::Grade(index);
            bounds.shortfalls.insert(grade, shortfalls(&sites, &rule_at, columns, grade, &mut functions));
        }
        let partition = slots.map(|slots| Arc::new(PackedPartition::new(slots, demands)));
        let mut end = partition.as_ref().map_or(0, |partition| partition.words);
        let packed = |tracker: Arc<Tracker>| {
            end += tracker.words;
            Arc::new(PackedTracker { words: end - tracker.words..end, tracker, scratches: Default::default() })
        };
        Ok(Self {
            sites,
            rule_at,
            width: columns,
            span,
            frontier_widths: topology.frontier_widths(),
            residuals: Residuals::new(functions),
            fixed_bytes: bytes + bounds.bytes(),
            bounds,
            partition,
            trackers: trackers.into_iter().map(packed).collect(),
            score: tracked.score.map(|(index, sign)| (Account::Grade(index as u32), sign)),
            weighted: tracked.weighted.iter().map(|&index| Account::Grade(index as u32)).collect(),
            remembered: HashMap::new(),
            remembered_bytes: 0,
            backbone,
            assembled: 0,
        })
    }

    pub(crate) fn steps(&self) -> usize {
        self.rule_at.len()
    }

    /// The most successors that a state can have in this step.
    pub(crate) fn choices(&self, step: usize) -> usize {
        self.sites[self.rule_at[step] as usize].choices.len().max(1)
    }

    /// Whether the rule treats the cells of two steps alike, wherever their plugs lie.
    pub(crate) fn are_alike(&self, step: usize, other: usize) -> bool {
        let [a, b] = [step, other].map(|step| &self.sites[self.rule_at[step] as usize]);
        (&a.choices, &a.constraints, &a.terms, &a.closes) == (&b.choices, &b.constraints, &b.terms, &b.closes)
    }

    pub(crate) fn has_totals(&self) -> bool {
        !self.bounds.is_empty()
    }

    pub(crate) fn has_plugs(&self) -> bool {
        self.partition.is_some() || !self.trackers.is_empty()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.fixed_bytes + self.residuals.bytes() + self.remembered_bytes
    }

    /// The work that compiling the rule has taken so far.
    pub(crate) fn effort(&self) -> u64 {
        self.residuals.functions.effort()
    }

    /// The plugs take this many words, at the start of a state.
    fn plug_words(&self) -> usize {
        let plain = self.partition.as_ref().map_or(0, |partition| partition.words);
        self.trackers.last().map_or(plain, |tracker| tracker.words.end)
    }

    fn fields(&self, cursor: &StepCursor) -> Fields {
        Fields::new(self.plug_words(), &cursor.registers, &cursor.totals.windows())
    }

    /// The number of words in a state at the cursor.
    pub(crate) fn words(&self, cursor: &StepCursor) -> usize {
        self.fields(cursor).words
    }

    /// Moves the cursor past a step, and returns the program for it. `states` is about how many states it will be run
    /// on. More states repay larger tables, but the fields do not depend on that.
    pub(crate) fn step(
        &mut self,
        cursor: &mut StepCursor,
        states: usize,
        context: &Context,
    ) -> Result<Arc<StepProgram>> {
        let spare = if self.remembered_bytes < 1 << 16 { usize::MAX } else { context.limits.memory() as usize / 16 };
        if self.remembered_bytes > REMEMBERED_BYTES.min(spare) {
            (self.remembered, self.remembered_bytes) = Default::default();
        }
        let (number, is_last) = (self.rule_at[cursor.step], cursor.step + 1 == self.steps());
        let (site, first_word) = (&self.sites[number as usize], self.plug_words());
        let (transition, programs) = match self.remembered.entry((cursor.registers.clone(), number)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let transition = RegisterTransition::new(cursor.registers.clone(), site, &mut self.residuals)?;
                self.remembered_bytes += transition.bytes();
                new.insert((transition, HashMap::new()))
            }
        };
        let key = ProgramKey {
            windows: cursor.totals.windows(),
            updates: self.bounds.advance(&mut cursor.totals, (cursor.step, number), site, transition),
            table_bits: match states {
                ..2048 => 6,
                2048..32768 => 9,
                _ => 12,
            },
        };
        (cursor.step, cursor.registers) = (cursor.step + 1, transition.after.clone());
        let assemble = |ProgramKey { windows, updates, table_bits }: &ProgramKey| {
            let assembler = Assembler {
                transition,
                site,
                trackers: &self.trackers,
                updates,
                before: Fields::new(first_word, &transition.before, windows),
                after: Fields::new(first_word, &transition.after, &cursor.totals.windows()),
                score: self.score,
                weighted: &self.weighted,
                letters: self.residuals.functions.arity,
                conditions: &self.bounds.conditions,
                table_bits: *table_bits,
            };
            let mut program = assembler.program();
            program.plugs = self.partition.clone().map(|partition| {
                let pack = || transition.ways.iter().map(|way| partition.pack(&way.junction)).collect();
                PlugStep { junctions: (!is_last).then(pack), partition }
            });
            if is_last {
                program.picks.fill(None);
            }
            self.remembered_bytes += program.bytes() + size_of_val(&**windows) + size_of_val(&**updates);
            self.assembled += 1;
            Arc::new(program)
        };
        Ok(programs.entry(key).or_insert_with_key(assemble).clone())
    }

    /// Bounds the number of states after each of the next `steps`, by the number of their bits.
    pub(crate) fn most_states(&mut self, cursor: &StepCursor, steps: usize, context: &Context) -> Result<f64> {
        if self.has_plugs() {
            return Ok(f64::INFINITY);
        }
        let (mut cursor, mut most_bits) = (cursor.clone(), 0);
        for _ in 0..steps {
            self.step(&mut cursor, 0, context)?;
            let registers = cursor.registers.iter().map(|register| register.bits);
            let totals = cursor.totals.windows().into_iter().map(|(_, window)| window_bits(window));
            most_bits = registers.chain(totals).sum::<u32>().max(most_bits);
        }
        Ok(f64::from(most_bits).exp2())
    }

    /// Returns the first `count` tracked grades of a state. A grade that states do not hold is given as 0.
    pub(crate) fn grades(&self, cursor: &StepCursor, state: &[u64], count: usize) -> Grades {
        let (fields, mut grades) = (self.fields(cursor), Grades::from_elem(0, count));
        for (account, (low, _)) in cursor.totals.windows() {
            if let Account::Grade(index) = account {
                let field = fields.total(account);
                grades[index as usize] = low.wrapping_add_unsigned(field.read(state[field.word]));
            }
        }
        grades
    }

    /// Spells out what the bits of a state mean. A checkpoint's states are resumed only where this text is the same. So
    /// any change to the packing of fields or plugs must change it too.
    pub(crate) fn meaning(&self, cursor: &StepCursor) -> String {
        let account = |account| match account {
            Account::Grade(index) => format!("grade {index}"),
            Account::Sum(tally) => format!("sum {} {}", tally.accumulator, tally.condition),
            Account::Piece { tracker, total, copy, lag } => format!("piece {tracker} {total} {copy} {lag}"),
            Account::Feature { .. } | Account::Line { .. } => {
                unreachable!("registers hold no features and no long lines")
            }
        };
        let register = |&StateRegister { due, holds, bits }: &StateRegister| match holds {
            Holds::Cover => format!("{due} cover {bits}"),
            Holds::Forbidden(letters) => format!("{due} forbidden {letters}"),
            Holds::Residual(of, set) => {
                let digests = self.residuals.digests(set).iter().join(" ");
                format!("{due} {} {digests}", of.map_or_else(String::new, account))
            }
        };
        let totals =
            cursor.totals.windows().into_iter().map(|(of, (low, high))| format!("{} {low} {high}", account(of)));
        let plugs = self.partition.iter().map(|partition| format!("plugs {}", partition.words));
        let plugs = plugs.chain(self.trackers.iter().map(|packed| packed.tracker.meaning()));
        plugs.chain(cursor.registers.iter().map(register)).chain(totals).join(", ")
    }
}
