//! Lowers row rules and machines, which are given as code.
//!
//! That code can only be called, so nothing is proved about it. A row rule gives the classical transfer matrix, whose
//! states are the last few rows. A machine brings its own states.

use dashu_int::UBig;
use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::automaton::{Automaton, Lowered, Lowering, Moves, pair, read_pair};
use super::label::{Grades, Label, Pick};
use super::schedule::RowSchedule;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::intern::{Interner, States};
use crate::model::{AnyMachine, AnyRowRule, Cell, MachineStates, Profiles, Step, Transition, Wrap};
use crate::topology::{MOST_WIDTH, Sites, Topology};

/// The most earlier rows that a row rule may see.
const MOST_WINDOW: usize = 4096;

/// Listing a candidate and looking it up takes as long as rejecting this many profiles.
const CANDIDATE_WORK: usize = 12;

/// Returns the distinct rows of the board's map, and the order in which they come.
fn kinds_of_row(topology: &Topology) -> Result<(Vec<Vec<Cell>>, RowSchedule)> {
    let columns = topology.columns()?;
    if topology.is_uniform() && !topology.is_empty() {
        return Ok((vec![vec![Cell::Free; columns]], RowSchedule::periodic(Vec::new(), vec![0], Vec::new())));
    }
    let sites = Sites::new(topology, topology.rows()?)?;
    let cells = |row: usize| (row * columns..(row + 1) * columns).map(|site| sites.mark(site)).collect();
    let mut kinds = Interner::default();
    let schedule = RowSchedule::fixed((0..topology.rows()?).map(|row| kinds.number(cells(row)) as usize));
    Ok((kinds.into_values(), schedule))
}

/// Lists the rule's profiles, which are the rows that it allows at this width. Also returns the memory that they take.
pub(super) fn list_profiles<'a>(
    rule: &'a dyn AnyRowRule,
    width: usize,
    context: &Context,
    most_work: u64,
) -> Result<(Box<dyn Profiles + 'a>, usize)> {
    let (mut listed, mut bytes) = (0u64, 0);
    let profiles = rule.list(width, &mut |more| {
        (listed, bytes) = (listed + 1, bytes + more);
        if listed > most_work {
            return Err(Error::giving_up());
        }
        if listed > 1 << 24 {
            return Err(Error::too_large(
                "a row may have at most 2^24 profiles: try a narrower board, state it as a `MaskRule`, or give `RowRule::cell_rule`",
            ));
        }
        context.require(bytes as f64, "the list of row profiles")
    })?;
    Ok((profiles, bytes))
}

/// Returns the distinct rows of values that the profiles show, in ascending order, and the index of each profile's row
/// among them. That index is the profile's pick.
pub(super) fn shown_rows(
    profiles: &dyn Profiles,
    width: usize,
    context: &Context,
) -> Result<(Vec<Vec<u32>>, Vec<u32>)> {
    context.require(profiles.len() as f64 * (100 + 8 * width) as f64, "the list of row profiles")?;
    let values = |profile| (0..width).map(|x| profiles.cell(profile, x)).collect::<Option<Vec<u32>>>();
    let all: Vec<Vec<u32>> = (0..profiles.len() as u32).map(values).collect::<Option<_>>().ok_or_else(|| {
        Error::bad_input("this row rule has nothing to show: give a profile's cell values, in `RowRule::cell`")
    })?;
    let distinct = all.iter().sorted().dedup().cloned().collect_vec();
    let picks = all.iter().map(|row| distinct.partition_point(|other| other < row) as u32).collect();
    Ok((distinct, picks))
}

/// Whether a profile agrees with the holes and pins of a row of the map. A hole must hold 0.
fn fits(profiles: &dyn Profiles, profile: u32, row: &[Cell]) -> Result<bool> {
    const NO_VALUES: &str = "this row rule takes no holes or pins: give a profile's cell values, in `RowRule::cell`";
    for (x, &cell) in row.iter().enumerate().filter(|(_, cell)| **cell != Cell::Free) {
        let wanted = if let Cell::Pinned(value) = cell { value } else { 0 };
        if profiles.cell(profile, x).ok_or_else(|| Error::bad_input(NO_VALUES))? != wanted {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn lower_rows<'a>(rule: &'a dyn AnyRowRule, lowering: Lowering) -> Result<Lowered<'a>> {
    let (Lowering { topology, context, .. }, window) = (lowering, rule.window());
    if topology.has_seam() {
        return Err(Error::bad_input(
            "this row rule cannot be wrapped: state it as a `MaskRule`, or give `RowRule::cell_rule`",
        ));
    }
    if window > MOST_WINDOW {
        let complaint = format!("a window may have at most {MOST_WINDOW} rows: state the rule as a `Machine`");
        return Err(Error::too_large(complaint));
    }
    let ((kinds, schedule), width) = (kinds_of_row(topology)?, topology.columns()?);
    let (profiles, bytes) = list_profiles(rule, width, context, lowering.most_work)?;
    let picks = if lowering.detail.has_picks() { shown_rows(&*profiles, width, context)?.1 } else { Vec::new() };
    context.require((bytes + kinds.len() * profiles.len()) as f64, "the list of row profiles")?;
    let fitting = |row: &Vec<Cell>| (0..profiles.len() as u32).map(|profile| fits(&*profiles, profile, row)).collect();
    let (fitting, grades) = (kinds.iter().map(fitting).collect::<Result<_>>()?, lowering.grades.len().min(1));
    Ok(Lowered::new(RowAutomaton { profiles, window, fitting, grades, picks, labels: HashMap::new(), bytes }, schedule))
}

/// A state holds the last `window` rows, newest first. Each takes two words, for its profile's number plus 1.
/// A row above the board is 0.
struct RowAutomaton<'a> {
    profiles: Box<dyn Profiles + 'a>,
    window: usize,
    /// For each kind of row, whether each profile agrees with its holes and pins.
    fitting: Vec<Vec<bool>>,
    /// The number of grades in a label, which is 0 or 1.
    grades: usize,
    /// The pick of each profile. It is empty unless picks are asked for.
    picks: Vec<u32>,
    /// The number of the label for each grade and pick that has been met.
    labels: HashMap<(i64, Option<Pick>), u32>,
    bytes: usize,
}

/// The profiles of the rows in a state, oldest first.
fn earlier_rows(state: &[u16]) -> SmallVec<[u32; 4]> {
    state.chunks_exact(2).rev().filter_map(|words| read_pair(words).checked_sub(1)).collect()
}

impl Automaton for RowAutomaton<'_> {
    fn words(&self) -> usize {
        States::padded(2 * self.window.max(1))
    }

    fn steps(&self) -> usize {
        1
    }

    fn expand(&mut self, kind: usize, _: usize, state: &[u16], moves: &mut Moves) -> Result<()> {
        let earlier = earlier_rows(state);
        let candidates = self.profiles.candidates(&earlier);
        moves.rejected +=
            candidates.as_ref().map_or(self.profiles.len(), |listed| CANDIDATE_WORK * listed.len()) as u64;
        let kept = 2 * self.window.saturating_sub(1);
        let mut aged: SmallVec<[u16; 8]> = smallvec::smallvec![0; state.len()];
        aged[2..2 + kept].copy_from_slice(&state[..kept]);
        self.profiles.successors(&earlier, candidates.as_deref(), &mut |profile, grade| {
            if self.fitting[kind][profile as usize] {
                let start = moves.states.len();
                moves.states.extend_from_slice(&aged);
                if self.window > 0 {
                    moves.states[start..start + 2].copy_from_slice(&pair(profile + 1));
                }
                let pick = self.picks.get(profile as usize).copied().map(Pick::Number);
                let label = || moves.labels.number(Label::new(Grades::from_elem(grade, self.grades), UBig::ONE, pick));
                moves.marks.push(*self.labels.entry((grade, pick)).or_insert_with(label));
            }
        });
        Ok(())
    }

    fn accepts(&mut self, state: &[u16]) -> Result<bool> {
        Ok(self.profiles.accepts(&earlier_rows(state)))
    }

    fn bytes(&self) -> usize {
        self.bytes
    }

    fn is_finite(&self) -> bool {
        true
    }
}

pub(super) fn lower_machine<'a>(machine: &'a dyn AnyMachine, lowering: Lowering) -> Result<Lowered<'a>> {
    let (topology, wrap, most) = (lowering.topology, lowering.topology.board().wrap, machine.max_width());
    if !machine.handles_wrap(wrap) {
        return Err(Error::bad_input(
            "this machine cannot be wrapped that way: see `Machine::handles_wrap`, or state the rule as a `CellRule`",
        ));
    }
    if topology.has_map() && !machine.handles_maps() {
        return Err(Error::bad_input(
            "this machine takes no holes or pins: see `Machine::handles_maps`, or state the rule as a `CellRule`",
        ));
    }
    let width = topology.columns()?;
    if width > most {
        return Err(Error::too_large(format!(
            "this machine has room for {most} columns, not {width}: try a narrower board"
        )));
    }
    let (kinds, schedule) = kinds_of_row(topology)?;
    // A board with no rows may be of any width, and only its start state matters.
    let states =
        machine.states(topology.width().to_usize().filter(|&width| width <= most.min(MOST_WIDTH)).unwrap_or(0));
    let (grades, shows_picks) = (lowering.grades.len().min(1), lowering.detail.has_picks());
    Ok(Lowered::new(MachineAutomaton { states, kinds, width, wrap, grades, shows_picks }, schedule))
}

/// A state holds the number of one of the machine's own states.
struct MachineAutomaton<'a> {
    states: Box<dyn MachineStates + 'a>,
    /// The holes and pins of each kind of row.
    kinds: Vec<Vec<Cell>>,
    width: usize,
    wrap: Wrap,
    /// The number of grades in a label, which is 0 or 1.
    grades: usize,
    shows_picks: bool,
}

impl Automaton for MachineAutomaton<'_> {
    fn words(&self) -> usize {
        States::padded(2)
    }

    fn steps(&self) -> usize {
        self.width
    }

    fn expand(&mut self, kind: usize, x: usize, state: &[u16], moves: &mut Moves) -> Result<()> {
        let step = Step { x, width: self.width, cell: self.kinds[kind][x], wrap: self.wrap };
        self.states.successors(step, read_pair(state), &mut |Transition { state, value, grade, multiplicity }| {
            if !multiplicity.is_zero() {
                moves.states.extend([pair(state), [0; 2]].as_flattened());
                let pick = self.shows_picks.then_some(Pick::Number(value));
                let label = Label::new(Grades::from_elem(grade, self.grades), multiplicity.0, pick);
                moves.marks.push(moves.labels.number(label));
            }
        });
        Ok(())
    }

    fn accepts(&mut self, state: &[u16]) -> Result<bool> {
        Ok(self.states.accepts(read_pair(state)))
    }

    fn bytes(&self) -> usize {
        self.states.bytes()
    }

    fn is_finite(&self) -> bool {
        false
    }
}
