//! This module grows the layers of a graph from packed states whenever they are wanted, so that the graph need not be
//! stored.
//!
//! It keeps [snapshots](super::snapshots) of the states at the steps at which a replay keeps those of its counts.
//! States are numbered as they are first reached, on one thread, so a layer comes out the same every time.

use std::{collections::BTreeMap, sync::Arc};

use bytemuck::Zeroable;
use dashu_int::UBig;
use hashbrown::HashMap;

use super::layer::{IndexedLayer, StepLabel};
use super::snapshots::{is_snapshot, most_held};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::graph::{Edge, Layer};
use crate::lower::{Grades, Registers, Scratch, StepCursor, Successors};
use crate::operator::frontier::{LayerTrend, hash};

/// All the layers, or else all their states, are kept if they take no more than this and no more than a quarter of the
/// limit.
const AMPLE_BYTES: f64 = (256 << 20) as f64;

/// The limits are consulted after this many edges.
const POLLED_EDGES: usize = 1 << 16;

const TOO_MANY_EDGES: &str = "a step may have at most 2^31 edges to be shown: try a narrower board";

/// The packed states before a step, end to end in the order of their numbers.
struct PackedStates {
    cursor: StepCursor,
    words: Vec<u64>,
}

/// Numbers packed states, in a hash table with linear probing. It is quicker here than a general table, whose control
/// bytes cost one more cache miss for each search.
struct StateNumbering {
    /// Each slot holds a state's number plus 1, or 0 if it is free.
    slots: Vec<u32>,
    states: Vec<u64>,
    /// The words of one state.
    words: usize,
}

impl StateNumbering {
    fn len(&self) -> usize {
        self.states.len() / self.words
    }

    /// Makes room for `more` states, so that at most half the slots are taken.
    fn reserve(&mut self, more: usize) {
        let slots = (2 * (self.len() + more)).next_power_of_two();
        if slots > self.slots.len() {
            self.slots = vec![0; slots];
            for (number, state) in (1..).zip(self.states.chunks_exact(self.words)) {
                let first = hash(state.iter().copied()) as usize;
                let free = (first..).map(|slot| slot & (slots - 1)).find(|&slot| self.slots[slot] == 0);
                self.slots[free.expect("half are free")] = number;
            }
        }
    }

    /// Returns the number of a state, which is the next free one if it is new. Room must have been reserved.
    #[inline]
    fn number(&mut self, state: impl Iterator<Item = u64> + Clone) -> u32 {
        let mut slot = hash(state.clone()) as usize;
        loop {
            slot &= self.slots.len() - 1;
            let Some(number) = self.slots[slot].checked_sub(1) else {
                self.states.extend(state);
                self.slots[slot] = self.len() as u32;
                return self.slots[slot] - 1;
            };
            if self.states[number as usize * self.words..][..self.words].iter().copied().eq(state.clone()) {
                return number;
            }
            slot += 1;
        }
    }
}

/// Grows any layer of a rule's graph from the nearest earlier snapshot of its states.
pub(super) struct LayerGrower {
    registers: Registers,
    is_scored: bool,
    scratch: Scratch,
    /// The memory of the states before each step.
    state_bytes: Vec<f64>,
    /// The most memory that growing a layer has taken, beside the states that it started from.
    working_bytes: f64,
    /// The states that are kept, by the number of the step that they come before.
    snapshots: BTreeMap<usize, PackedStates>,
    fan_out: usize,
    unpolled_edges: usize,
}

impl LayerGrower {
    pub(super) fn new(registers: Registers, is_scored: bool) -> Self {
        let (scratch, state_bytes, working_bytes, snapshots, unpolled_edges) = Default::default();
        Self { registers, is_scored, scratch, state_bytes, working_bytes, snapshots, fan_out: 2, unpolled_edges }
    }

    fn start(&self) -> PackedStates {
        let cursor = StepCursor::default();
        PackedStates { words: vec![0; self.registers.words(&cursor)], cursor }
    }

    /// Grows every layer once, from the first step to the last, and hands it to `each`. It refuses early if the states
    /// multiply too fast to fit.
    pub(super) fn grow_all(&mut self, context: &Context, mut each: impl FnMut(IndexedLayer)) -> Result<()> {
        let (mut states, mut trend) = (self.start(), LayerTrend::new(&self.registers, 0));
        for _ in 0..self.registers.steps() {
            self.state_bytes.push(8.0 * states.words.len() as f64 + 500.0);
            let (layer, next) = self.grow(&states, context)?;
            trend.record(layer.sources());
            // Any replay holds at least twice as much as one step does.
            trend.refuse_if_hopeless(2.0 * self.working_bytes, &mut self.registers, &next.cursor, context)?;
            each(layer);
            states = next;
        }
        Ok(())
    }

    /// Returns the most memory that growing one layer has taken, with that of the compiled rule.
    pub(super) fn bytes(&self) -> f64 {
        self.working_bytes + self.registers.bytes() as f64
    }

    /// Starts over with `fan_out` snapshots on each level, or with all states if they are small. Returns the most
    /// memory that the snapshots will take.
    pub(super) fn prepare(&mut self, fan_out: usize, context: &Context) -> f64 {
        self.fan_out =
            if is_ample(self.state_bytes.iter().sum(), context) { self.state_bytes.len().max(2) } else { fan_out };
        self.snapshots = BTreeMap::from([(0, self.start())]);
        most_held(&self.state_bytes, self.fan_out)
    }

    /// Grows the layer of a step. On the way it takes the snapshots that nearby steps will need, and drops the others.
    pub(super) fn layer(&mut self, step: usize, context: &Context) -> Result<Arc<IndexedLayer>> {
        let fan_out = self.fan_out;
        let is_kept = |position: usize| is_snapshot(position, step, fan_out);
        let mut current: Option<PackedStates> = None;
        let mut position = self.snapshots.range(..=step).next_back().map_or(0, |(&position, _)| position);
        if position < step {
            self.snapshots.retain(|&other, _| other == 0 || other == position || is_kept(other));
        }
        loop {
            let states = current.take().or_else(|| self.snapshots.remove(&position)).expect("the start is always kept");
            let grown = self.grow(&states, context);
            if position == 0 || is_kept(position) {
                self.snapshots.insert(position, states);
            }
            let (layer, next) = grown?;
            if position == step {
                return Ok(layer.into());
            }
            (position, current) = (position + 1, Some(next));
        }
    }

    /// Takes one step from some states. Returns its layer of edges and the states after it.
    fn grow(&mut self, states: &PackedStates, context: &Context) -> Result<(IndexedLayer, PackedStates)> {
        let mut cursor = states.cursor.clone();
        let program = self.registers.step(&mut cursor, states.words.len(), context)?;
        let (before, after) = program.words;
        let (sources, is_last) = (states.words.len() / before, cursor.step == self.registers.steps());
        let mut numbering =
            StateNumbering { slots: Vec::new(), states: Vec::with_capacity(sources * after), words: after };
        numbering.reserve(sources);
        let mut edges: Vec<Edge> = Vec::with_capacity(sources + sources / 2);
        let label_of = |way: usize, score, amounts| StepLabel {
            amounts,
            decimal: Zeroable::zeroed(),
            renaming: None,
            shift: 0,
            score,
            weight: UBig::ONE,
            pick: program.picks[way],
        };
        let mut labels: Vec<StepLabel> = (0..program.picks.len())
            .map(|way| label_of(way, 0, Grades::from_elem(0, program.weighted.len())))
            .collect();
        let mut graded_labels = HashMap::new();

        for (batch, words) in states.words.chunks(program.batch() * before).enumerate() {
            let (first_source, first_edge) = ((batch * program.batch()) as u32, edges.len());
            program.run(words, before, &mut self.scratch, &mut |Successors { sources, ways, outputs }| {
                numbering.reserve(sources.len());
                for (index, (&source, &way)) in sources.iter().zip(ways).enumerate() {
                    let target = numbering.number(outputs[..after].iter().map(|words| words[index]));
                    let score = if self.is_scored { outputs[after][index] as i64 } else { 0 };
                    let amounts = program.weighted.iter().map(|amounts| outputs[amounts.output][index] as i64);
                    let label = if score == 0 && amounts.clone().all(|amount| amount == 0) {
                        way
                    } else {
                        *graded_labels.entry((way, score, amounts.collect())).or_insert_with_key(
                            |key: &(_, _, Grades)| {
                                labels.push(label_of(way as usize, score, key.2.clone()));
                                labels.len() as u32 - 1
                            },
                        )
                    };
                    edges.push(Edge { source: first_source + source, target, label });
                }
                Ok(())
            })?;
            edges[first_edge..].sort_by_key(|edge| edge.source);
            self.unpolled_edges += 100 + edges.len() - first_edge;
            let bytes =
                12 * edges.capacity() + 4 * numbering.slots.len() + 12 * numbering.states.capacity() + 4 * sources;
            self.working_bytes = self.working_bytes.max(bytes as f64);
            if self.unpolled_edges >= POLLED_EDGES {
                self.unpolled_edges = 0;
                if edges.len() > 1 << 31 {
                    return Err(Error::too_large(TOO_MANY_EDGES));
                }
                context.require_more(self.working_bytes + self.bytes(), "the widest layer of states")?;
                context.report("sweeping", None)?;
            }
        }
        numbering.states.shrink_to_fit();
        // After the last step, states differ only in their grades within the wanted ranges, so all are one node.
        if is_last {
            edges.iter_mut().for_each(|edge| edge.target = 0);
        }
        let targets = if is_last { 1 } else { numbering.len() };
        let layer = IndexedLayer::new(Layer { edges, targets }, sources, &labels.into());
        Ok((layer, PackedStates { cursor, words: numbering.states }))
    }
}

/// Returns whether something is small enough to keep whole.
pub(super) fn is_ample(bytes: f64, context: &Context) -> bool {
    bytes <= AMPLE_BYTES && context.limits.fits(4.0 * bytes)
}
