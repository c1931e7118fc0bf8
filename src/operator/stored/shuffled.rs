//! A stored graph as an operator for one lane of scores.
//!
//! There are no grades to fill a register, so neighbouring states do. Nodes are numbered as they are first reached,
//! which makes the sources of one register of targets lie in only a few registers.

use std::hash::{Hash, Hasher};

use dashu_int::UBig;

use crate::arith::{LANES, Word};
use crate::error::Result;
use crate::graph::{Edge, Grading, Graph, Layer};
use crate::intern::Interner;
use crate::kernel::{Effect, ShuffleTerm, Shuffles, node_roundings};
use crate::lower::{Labels, RowSchedule};
use crate::sweep::{Buffer, Footprint, Operator, Rescorable, RowStep, Runnable, Runner, RunnerSetup};

/// An edge takes this much memory: in the graph, as a wire, and at worst in a term of its own.
const EDGE_BYTES: f64 = 12.0 + 16.0 + 52.0;

/// An edge of a layer.
#[derive(Clone, Copy, Hash)]
struct Wire {
    target: u32,
    source: u32,
    /// The index of its label among those of the layer.
    score: u32,
    /// The index of its weight among those of the operator. Index 0 is a weight of 1.
    weight: u32,
}

#[derive(Hash)]
struct WiredLayer {
    /// They ascend by target.
    wires: Vec<Wire>,
    targets: usize,
    /// The distinct labels of its edges, in the order of its scores.
    labels: Vec<u32>,
}

impl WiredLayer {
    /// Packs the edges into terms, for words of so many 32-bit parts. The layer's scores start at `first_score` in the table.
    ///
    /// Each edge goes to the first term that can take it, in O(edges × terms of a register).
    fn terms(&self, parts: usize, first_score: usize) -> Vec<ShuffleTerm> {
        let (words, mut wires, mut terms) = ((LANES / parts) as u32, self.wires.as_slice(), Vec::<ShuffleTerm>::new());
        for register in 0..(self.targets as u32).div_ceil(words) {
            let (first, own) = (terms.len(), wires.partition_point(|wire| wire.target / words == register));
            for &Wire { target, source, score, weight } in wires.split_off(..own).unwrap_or_default() {
                let (lane, from) = ((target % words) as usize * parts, source / words);
                let scores = first_score as u32 + score - score % (2 * words);
                let fits =
                    |term: &ShuffleTerm| (term.scores, term.weight, term.mask >> lane & 1) == (scores, weight, 0);
                let find = |has_room: &dyn Fn([u32; 2]) -> bool| {
                    (first..terms.len()).find(|&index| fits(&terms[index]) && has_room(terms[index].sources))
                };
                let index = find(&|sources| sources.contains(&from)).or_else(|| find(&|[a, b]| a == b));
                let index = index.unwrap_or_else(|| {
                    terms.push(ShuffleTerm { sources: [from; 2], scores, weight, ..ShuffleTerm::default() });
                    terms.len() - 1
                });
                let term = &mut terms[index];
                let which = u32::from(term.sources[0] != from);
                term.sources[which as usize] = from;
                for part in 0..parts {
                    term.source_picks[lane + part] = ((which * words + source % words) as usize * parts + part) as u8;
                    term.score_picks[lane + part] = ((score % (2 * words)) as usize * parts + part) as u8;
                    term.mask |= 1 << (lane + part);
                }
            }
            // A register with no edges still needs a term, to be cleared.
            terms.resize(terms.len().max(first + 1), ShuffleTerm::default());
            let last = terms.len() - 1;
            (terms[first].opens, terms[last].closes) = (true, true);
        }
        terms
    }
}

/// The graph's labels must add to no grade but by their payments.
pub(crate) struct ShuffledOperator<'a> {
    graph: &'a Graph,
    rows: Vec<Vec<WiredLayer>>,
    weights: Vec<UBig>,
}

impl<'a> ShuffledOperator<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        let mut weights = Interner::starting_with(UBig::ONE);
        let weight_of: Vec<u32> =
            graph.labels.values().iter().map(|label| weights.number_copy(&label.weight)).collect();
        let wired = |layer: &Layer| {
            let mut labels = Interner::default();
            let wire = |Edge { source, target, label }| Wire {
                target,
                source,
                score: labels.number(label),
                weight: weight_of[label as usize],
            };
            let wires = layer.by_target().0.into_iter().map(wire).collect();
            WiredLayer { wires, targets: layer.targets, labels: labels.into_values() }
        };
        let rows = graph.rows.iter().map(|row| row.layers.iter().map(wired).collect()).collect();
        Self { graph, rows, weights: weights.into_values() }
    }
}

impl Operator for ShuffledOperator<'_> {
    fn schedule(&self) -> &RowSchedule {
        &self.graph.schedule
    }

    fn grading(&self) -> &Grading {
        &self.graph.grading
    }

    fn work(&self, row: usize) -> f64 {
        self.graph.rows[row].edges() as f64
    }

    fn roundings(&self, row: usize) -> f64 {
        self.rows[row].iter().map(|layer| node_roundings(layer.wires.len(), true)).sum()
    }

    fn states(&self) -> usize {
        self.graph.states()
    }

    fn footprint(&self, _: usize, word_bytes: usize) -> Footprint {
        let nodes = self.rows.iter().flatten().map(|layer| layer.targets).max().unwrap_or(1);
        Footprint { shared: 0.0, per_pass: self.graph.edges() as f64 * EDGE_BYTES + (3 * nodes * word_bytes) as f64 }
    }

    fn hash_layout(&self, mut hasher: &mut dyn Hasher) {
        (&self.rows, self.graph.labels.values()).hash(&mut hasher);
    }
}

impl<W: Word> Runnable<W> for ShuffledOperator<'_> {
    fn runner<'a>(&'a self, setup: RunnerSetup<W>) -> Result<Runner<'a, W>> {
        assert!(setup.words() == 1, "each state holds one score");
        let shuffles = |layers: &Vec<WiredLayer>| {
            let (mut terms, mut first_score) = (Vec::new(), 0);
            for layer in layers {
                terms.push(layer.terms(W::PARTS, first_score));
                first_score += layer.labels.len();
            }
            Shuffles::new(terms)
        };
        let rows: Vec<Shuffles> = self.rows.iter().map(shuffles).collect();
        let words = rows.iter().map(Shuffles::vector_words::<W>).max().unwrap_or(1);
        let scores = rows.iter().map(Shuffles::table_words::<W>).max().unwrap_or(0);
        let mut effects = self.weights.iter().cloned().map(Effect::times);
        let kernel = setup.semiring.kernel(&mut effects, 1, setup.processor);
        let (mut table, mut spare) = (vec![W::zeroed(); scores], Buffer::zeroed(words)?);
        let step = move |RowStep { row, vector, scores, .. }: RowStep<W>| {
            kernel.run_shuffles(&rows[row], scores.scores, &mut table, [vector, &mut spare]);
            if rows[row].ends_in_second() {
                std::mem::swap(vector, &mut spare);
            }
            self.graph.ports[self.graph.rows[row].to]
        };
        Ok(setup.runner(&self.graph.grading, Buffer::zeroed(words)?, Box::new(step)))
    }
}

impl Rescorable for ShuffledOperator<'_> {
    fn labels(&self) -> &Labels {
        &self.graph.labels
    }

    fn labels_in(&self, row: usize) -> Vec<u32> {
        self.rows[row].iter().flat_map(|layer| &layer.labels).copied().collect()
    }

    fn cells(&self, row: usize) -> usize {
        self.graph.rows[row].steps
    }
}
