//! This module lays a graph out for one board and one question, with a layer of edges for each step.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytemuck::Zeroable;
use hashbrown::{HashMap, HashSet, hash_map::Entry};
use itertools::Itertools;

use super::layer::{IndexedLayer, StepLabel};
use super::regrow::{LayerGrower, is_ample};
use super::weights::PathWeights;
use crate::arith::Power;
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Graph, Layer, Row};
use crate::lower::{Decoder, Pick, Registers, grade_overflow};
use crate::platform::lock;
use crate::sweep::{Goal, Lanes, SweepTask, Weighting, each_row};

enum LayerSource {
    /// The layer of each step. Steps of the same kind share one.
    Stored(Vec<Arc<IndexedLayer>>),
    Regrown(Box<Mutex<LayerGrower>>),
    /// Another graph, without the edges of some picks at each step.
    Restricted(Arc<LayeredGraph>, HashMap<usize, HashSet<Pick>>),
    /// Another graph, whose layers get the weights as they are wanted.
    Weighted(Arc<LayeredGraph>),
}

/// A graph whose paths from the first step to the last are the configurations.
///
/// A lane stands for the amount of the fixed grades that is still to come. So a path starts in a lane of wanted
/// grades, and ends in lane 0.
pub(crate) struct LayeredGraph {
    layers: LayerSource,
    /// The number of nodes before each step.
    pub(super) nodes: Vec<usize>,
    /// The most edges times lanes in any step.
    pub(super) most_terms: usize,
    /// The lanes that a path can be in before each step, and after the last. All are empty if no path has the grades.
    pub(super) lanes: Vec<Range<usize>>,
    /// The lanes that a path may start in, in ascending order. There are several only for a range of a grade.
    pub(super) starts: Vec<usize>,
    /// Whether only the paths of the best score count.
    pub(super) is_scored: bool,
    pub(super) weights: PathWeights,
    /// The powers of the weights that every path has besides those of its labels.
    pub(super) bases: Vec<Power>,
    /// If its weights are decimals, this is the graph without them.
    unweighted: Option<Arc<LayeredGraph>>,
    pub(super) decoder: Arc<Decoder>,
    pub(super) context: Context,
    /// The memory of the graph, apart from the snapshots that layers are grown from.
    bytes: f64,
}

impl LayeredGraph {
    /// Lays out a stored graph, which must be unmerged, along the schedule of its rows.
    pub(crate) fn new(graph: Graph, decoder: Decoder, task: SweepTask) -> Result<Self> {
        let Graph { ports, rows, labels, schedule, grading, .. } = graph;
        let repeats = schedule.repeats(task.length);
        let lanes = Lanes::new(&schedule, &grading, task.goal, [&repeats; 2], |_| Ok(i64::MAX))?;
        if task.goal.axes.iter().any(|axis| axis.least < axis.most) {
            task.context.require(64.0 * lanes.as_ref().map_or(0, Lanes::count) as f64, "the range of the grades")?;
        }
        let wanted = lanes.as_ref().map(|lanes| lanes.wanted(&repeats)).transpose()?.unwrap_or_default();
        let indices = task.goal.weights.iter().map(|&(grade, _)| grading.index_of(grade)).collect_vec();
        let labels = labels.into_values().into_iter().map(|label| StepLabel {
            // This is a difference of two grades, which is known to fit.
            amounts: indices.iter().map(|&index| label.grades[index] * grading.units[index]).collect(),
            decimal: Zeroable::zeroed(),
            shift: lanes.as_ref().map_or(0, |lanes| lanes.shift(&label.grades)),
            score: task.goal.optimum.map_or(0, |best| best.sign * label.grades[grading.index_of(best.grade)]),
            weight: label.weight,
            pick: label.pick,
            renaming: label.renaming,
        });
        let labels = labels.collect();

        let index_layers = |Row { from, layers, .. }| {
            let sources = [ports[from]].into_iter().chain(layers.iter().map(|layer| layer.targets)).collect_vec();
            layers.into_iter().zip(sources).map(|(layer, sources)| IndexedLayer::new(layer, sources, &labels).into())
        };
        let layers: Vec<Vec<Arc<IndexedLayer>>> = rows.into_iter().map(|row| index_layers(row).collect()).collect();
        let body = (0..usize::try_from(&repeats).unwrap_or(0)).flat_map(|_| schedule.body.iter().copied());
        let rows = each_row(&schedule.head).chain(body).chain(each_row(&schedule.tail));
        let steps = rows.flat_map(|row| &layers[row]).cloned().collect_vec();

        if steps.iter().map(|layer| i128::from(layer.most_score)).sum::<i128>() >= 1 << 62 {
            return Err(grade_overflow());
        }

        // A path can use up at most `reach` lanes in all, and at most `behind` of them before a given step.
        let reach: usize = steps.iter().map(|layer| layer.most_shift).sum();
        let behind = steps.iter().scan(0, |behind, layer| {
            *behind += layer.most_shift;
            Some(*behind)
        });
        let starts = wanted.iter().map(|wanted| wanted.lane).filter(|&lane| lane <= reach).sorted().collect_vec();
        let live_lanes = |behind: usize| match starts.first().zip(starts.last()) {
            Some((lowest, &highest)) => lowest.saturating_sub(behind)..highest.min(reach - behind) + 1,
            None => 0..0,
        };
        let lanes = [0].into_iter().chain(behind).map(live_lanes).collect_vec();
        let terms = steps.iter().zip(&lanes).map(|(layer, lanes)| layer.edges.len() * lanes.len());
        Ok(Self {
            nodes: steps.iter().map(|layer| layer.sources()).collect(),
            most_terms: terms.max().unwrap_or(0),
            bytes: layers.iter().flatten().map(|layer| layer.bytes()).sum::<f64>() + 32.0 * steps.len() as f64,
            layers: LayerSource::Stored(steps),
            lanes,
            starts,
            is_scored: task.goal.optimum.is_some(),
            weights: PathWeights::default(),
            bases: Weighting::new(&schedule, &grading, task.goal, false).at_end(&repeats),
            unweighted: None,
            decoder: decoder.into(),
            context: task.context.clone(),
        })
    }

    /// Grows the graph from packed states, and stores its layers only if they are small. The fixed grades are part of
    /// the states, so there is one lane.
    pub(crate) fn of_registers(registers: Registers, decoder: Decoder, task: SweepTask) -> Result<Self> {
        let is_scored = task.goal.optimum.is_some();
        let mut grower = LayerGrower::new(registers, is_scored);
        let (mut nodes, mut most_terms, mut stored, mut bytes) = (Vec::new(), 0, Vec::new(), 0.0);
        grower.grow_all(task.context, |layer| {
            nodes.push(layer.sources());
            most_terms = layer.edges.len().max(most_terms);
            bytes += layer.bytes() + size_of_val(&*layer.labels) as f64;
            if is_ample(bytes, task.context) { stored.push(layer.into()) } else { stored.clear() }
        })?;
        let is_stored = stored.len() == nodes.len();
        Ok(Self {
            bytes: if is_stored { bytes } else { grower.bytes() } + 32.0 * nodes.len() as f64,
            layers: if is_stored { LayerSource::Stored(stored) } else { LayerSource::Regrown(Box::new(grower.into())) },
            lanes: vec![0..1; nodes.len() + 1],
            starts: vec![0],
            nodes,
            most_terms,
            is_scored,
            weights: PathWeights::default(),
            bases: Vec::new(),
            unweighted: None,
            decoder: decoder.into(),
            context: task.context.clone(),
        })
    }

    /// Returns the graph of the paths that make none of these picks, each at its step.
    pub(super) fn without(self: &Arc<Self>, picks: impl Iterator<Item = (usize, Pick)>) -> Self {
        let mut banned = HashMap::<usize, HashSet<Pick>>::new();
        picks.for_each(|(step, pick)| _ = banned.entry(step).or_default().insert(pick));
        self.with_layers(LayerSource::Restricted(self.clone(), banned))
    }

    /// Returns the graph whose paths count by the weights of a goal.
    pub(crate) fn weighted(self, goal: &Goal) -> Result<Self> {
        if !goal.is_weighted() {
            return Ok(self);
        }
        let weights = goal.weights.iter().map(|(_, weight)| weight.clone()).collect();
        Arc::new(self).under(PathWeights { weights, is_decimal: goal.is_decimal })
    }

    /// Returns the same graph with its decimal weights as exact fractions.
    pub(super) fn in_fractions(&self) -> Result<Self> {
        let unweighted = self.unweighted.as_ref().expect("the weights are decimals");
        unweighted.under(PathWeights { is_decimal: false, ..self.weights.clone() })
    }

    fn under(self: &Arc<Self>, weights: PathWeights) -> Result<Self> {
        let unweighted = weights.is_decimal.then(|| self.clone());
        let LayerSource::Stored(layers) = &self.layers else {
            return Ok(Self { weights, unweighted, ..self.with_layers(LayerSource::Weighted(self.clone())) });
        };
        self.context.require(2.0 * self.bytes, "the graph with its weights")?;
        let mut weighted = HashMap::new();
        for layer in layers {
            if let Entry::Vacant(new) = weighted.entry(Arc::as_ptr(layer)) {
                new.insert(Arc::new(weights.of_layer(layer)?));
            }
        }
        let layers = layers.iter().map(|layer| weighted[&Arc::as_ptr(layer)].clone()).collect();
        Ok(Self { weights, unweighted, bytes: 2.0 * self.bytes, ..self.with_layers(LayerSource::Stored(layers)) })
    }

    fn with_layers(&self, layers: LayerSource) -> Self {
        Self {
            layers,
            weights: self.weights.clone(),
            bases: self.bases.clone(),
            unweighted: None,
            nodes: self.nodes.clone(),
            lanes: self.lanes.clone(),
            starts: self.starts.clone(),
            decoder: self.decoder.clone(),
            context: self.context.clone(),
            ..*self
        }
    }

    /// Returns the number of steps.
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Gets ready for a replay with `fan_out` snapshots on each level. Returns the most memory that the graph will then
    /// hold.
    pub(super) fn prepare(&self, fan_out: usize) -> f64 {
        match &self.layers {
            LayerSource::Stored(_) => self.bytes,
            LayerSource::Regrown(grower) => self.bytes + lock(grower).prepare(fan_out, &self.context),
            LayerSource::Restricted(whole, _) => whole.prepare(fan_out),
            LayerSource::Weighted(plain) => plain.prepare(fan_out) + 16.0 * self.most_terms as f64,
        }
    }

    pub(super) fn layer(&self, step: usize) -> Result<Arc<IndexedLayer>> {
        match &self.layers {
            LayerSource::Stored(layers) => Ok(layers[step].clone()),
            LayerSource::Regrown(grower) => lock(grower).layer(step, &self.context),
            LayerSource::Weighted(plain) => self.weights.of_layer(&*plain.layer(step)?).map(Arc::new),
            LayerSource::Restricted(whole, banned) => {
                let layer = whole.layer(step)?;
                let Some(banned) = banned.get(&step) else { return Ok(layer) };
                let is_allowed = layer
                    .labels
                    .iter()
                    .map(|label| label.pick.is_none_or(|pick| !banned.contains(&pick)))
                    .collect_vec();
                let edges = layer.edges.iter().copied().filter(|edge| is_allowed[edge.label as usize]).collect();
                let restricted =
                    IndexedLayer::new(Layer { edges, targets: layer.targets }, layer.sources(), &layer.labels);
                Ok(restricted.leaving_out(layer.left_out.clone()).into())
            }
        }
    }
}
