//! The textbook transfer matrix as an operator. It has an entry for every pair of merged states.

use std::hash::{Hash, Hasher};

use ndarray::{Array2, ArrayView1};

use crate::arith::{LANES, Word};
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Grading, Graph, Row};
use crate::intern::Interner;
use crate::kernel::node_roundings;
use crate::lower::RowSchedule;
use crate::sweep::{Buffer, Footprint, Operator, RowStep, Runnable, Runner, RunnerSetup, stride};

/// Each row is a matrix, indexed by target and source, whose entries are the numbers of polynomials in the grades.
pub(crate) struct DenseOperator<'a> {
    graph: &'a Graph,
    matrices: Vec<Array2<u32>>,
    /// A polynomial is a list of labels. Number 0 is the empty one.
    polynomials: Interner<Vec<u32>>,
    bytes: f64,
}

impl<'a> DenseOperator<'a> {
    /// Returns the number of entries in all the matrices.
    pub(crate) fn entries(&self) -> usize {
        self.matrices.iter().map(Array2::len).sum()
    }

    pub(crate) fn new(graph: &'a Graph, context: &Context) -> Result<Self> {
        let size = |row: &Row| (graph.ports[row.to], graph.ports[row.from]);
        let bytes = graph.rows.iter().map(|row| 4.0 * size(row).0 as f64 * size(row).1 as f64).sum::<f64>()
            + graph.effort.bytes;
        context.require(bytes, "the dense matrix")?;
        let mut polynomials = Interner::starting_with(Vec::new());
        let matrices = graph.rows.iter().map(|row| {
            let mut matrix = Array2::zeros(size(row));
            for edge in &row.layers[0].edges {
                let entry: &mut u32 = &mut matrix[(edge.target as usize, edge.source as usize)];
                *entry = polynomials.number([polynomials[*entry].as_slice(), &[edge.label]].concat());
            }
            matrix
        });
        Ok(Self { graph, matrices: matrices.collect(), polynomials, bytes })
    }
}

impl Operator for DenseOperator<'_> {
    fn batches_moduli(&self) -> bool {
        true
    }

    fn schedule(&self) -> &RowSchedule {
        &self.graph.schedule
    }

    fn grading(&self) -> &Grading {
        &self.graph.grading
    }

    fn work(&self, row: usize) -> f64 {
        self.matrices[row].len() as f64
    }

    fn roundings(&self, row: usize) -> f64 {
        let terms = |entries: ArrayView1<u32>| entries.iter().map(|&entry| self.polynomials[entry].len()).sum();
        node_roundings(self.matrices[row].rows().into_iter().map(terms).max().unwrap_or(0), true)
    }

    fn states(&self) -> usize {
        self.graph.states()
    }

    fn footprint(&self, words: usize, word_bytes: usize) -> Footprint {
        Footprint {
            shared: self.bytes,
            per_pass: 2.0 * (self.graph.states() * word_bytes) as f64 * stride(words) as f64,
        }
    }

    fn hash_layout(&self, mut hasher: &mut dyn Hasher) {
        (&self.matrices, self.polynomials.values(), self.graph.labels.values()).hash(&mut hasher);
    }
}

impl<W: Word> Runnable<W> for DenseOperator<'_> {
    fn runner<'a>(&'a self, setup: RunnerSetup<W>) -> Result<Runner<'a, W>> {
        let (kernel, words, stride) = (setup.kernel(&self.graph.labels, 1), setup.words(), setup.stride());
        let room = self.graph.states() * stride;
        let mut product = Buffer::zeroed(room)?;
        let step = move |RowStep { row, vector, chunks, .. }: RowStep<W>| {
            let (matrix, filled) = (&self.matrices[row], words.min(chunks.end * LANES));
            for (entries, sums) in matrix.rows().into_iter().zip(product.chunks_exact_mut(stride)) {
                sums.fill(W::zeroed());
                for (source, &entry) in entries.iter().enumerate().filter(|&(_, &entry)| entry != 0) {
                    for &label in &self.polynomials[entry] {
                        kernel.add_term(label, &mut sums[..filled], &vector[source * stride..]);
                    }
                }
            }
            std::mem::swap(vector, &mut product);
            matrix.nrows()
        };
        Ok(setup.runner(&self.graph.grading, Buffer::zeroed(room)?, Box::new(step)))
    }
}
