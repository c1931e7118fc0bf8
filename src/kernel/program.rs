//! A row as the kernel runs it: stages of sums over the numbered slots of an arena.

use std::hash::{Hash, Hasher};
use std::ops::Range;

/// Nodes with the same numbers of terms, so that the processor predicts the loops over those.
///
/// Each node is a record in the program's code: its slot, the slots of its `plain` terms, which have label 0,
/// and then a slot and a label for each of its `labelled` terms.
#[derive(Debug, Clone, Hash)]
pub(crate) struct NodeGroup {
    pub(crate) plain: usize,
    pub(crate) labelled: usize,
    pub(crate) code: Range<usize>,
}

/// Returns the most roundings that a term meets in a sum of so many. A label rounds its factor, and then the product.
pub(crate) fn node_roundings(terms: usize, has_labels: bool) -> f64 {
    (terms.saturating_sub(1) + 2 * usize::from(has_labels)) as f64
}

/// One node of a program: the slot that it writes, and the terms that it adds up.
#[derive(Clone, Copy)]
pub(crate) struct NodeRecord<'a> {
    pub(crate) slot: u32,
    pub(crate) plain: &'a [u32],
    /// Each is a slot and a label.
    pub(crate) labelled: &'a [[u32; 2]],
}

impl NodeRecord<'_> {
    /// Returns the slot and the label of each term.
    #[inline]
    pub(crate) fn terms(self) -> impl Iterator<Item = (u32, u32)> {
        self.plain.iter().map(|&slot| (slot, 0)).chain(self.labelled.iter().map(|&term| term.into()))
    }
}

/// The inputs of a program stand in the first slots of its arena, and so do its outputs afterwards.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct ProgramSize {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) slots: usize,
}

/// A program that has passed the checks of [`Program::new`], on which the safety of its loop rests.
pub(crate) struct Program {
    /// The groups of all stages, in order.
    pub(super) groups: Vec<NodeGroup>,
    /// The groups of each stage.
    stages: Vec<Range<usize>>,
    pub(super) code: Vec<u32>,
    /// Every label is below this.
    pub(super) labels: usize,
    size: ProgramSize,
    edges: usize,
}

impl Program {
    /// Returns a bound on the roundings that a word meets on its way through the program, in doubles.
    pub(crate) fn roundings(&self) -> f64 {
        let of_group = |group: &NodeGroup| node_roundings(group.plain + group.labelled, group.labelled > 0);
        self.stages().map(|stage| stage.iter().map(of_group).fold(0.0, f64::max)).sum()
    }

    /// Checks a program in O(edges + slots).
    ///
    /// # Panics
    /// If a slot lies outside the arena, or if a stage writes a slot twice, or both writes and reads one.
    pub(crate) fn new(stages: Vec<Vec<NodeGroup>>, code: Vec<u32>, size: ProgramSize) -> Self {
        assert!(size.inputs.max(size.outputs) <= size.slots, "the ends lie outside the arena");
        let mut program = Self { groups: Vec::new(), stages: Vec::new(), code, labels: 1, size, edges: 0 };
        let (mut is_written, mut labels, mut edges) = (vec![false; size.slots], 1, 0);
        for stage in stages {
            let nodes = || stage.iter().flat_map(|group| program.nodes(group));
            nodes().for_each(|node| {
                let is_written = is_written.get_mut(node.slot as usize).expect("a slot lies outside the arena");
                assert!(!std::mem::replace(is_written, true), "a stage writes a slot twice");
            });
            let may_read = |slot: u32| is_written.get(slot as usize) == Some(&false);
            nodes().for_each(|NodeRecord { plain, labelled, .. }| {
                let is_sound =
                    plain.iter().all(|&slot| may_read(slot)) && labelled.iter().all(|term| may_read(term[0]));
                assert!(is_sound, "a stage reads a slot that it writes, or that lies outside the arena");
                labels = labelled.iter().fold(labels, |labels, term| labels.max(term[1] as usize + 1));
                edges += plain.len() + labelled.len();
            });
            nodes().for_each(|node| is_written[node.slot as usize] = false);
            program.stages.push(program.groups.len()..program.groups.len() + stage.len());
            program.groups.extend(stage);
        }
        Self { labels, edges, ..program }
    }

    pub(crate) fn stages(&self) -> impl ExactSizeIterator<Item = &[NodeGroup]> {
        self.stages.iter().map(|groups| &self.groups[groups.clone()])
    }

    #[inline(always)]
    pub(crate) fn nodes<'a>(&'a self, group: &NodeGroup) -> impl Iterator<Item = NodeRecord<'a>> + use<'a> {
        let (plain, mut rest) = (group.plain, &self.code[group.code.clone()]);
        let length = group.labelled.saturating_mul(2).saturating_add(plain).saturating_add(1);
        std::iter::from_fn(move || {
            let record = rest.split_off(..length)?;
            // SAFETY: the record is longer than `plain`, since no slice is as long as a saturated length.
            unsafe {
                let (plain, labelled) = record.get_unchecked(1..).split_at_unchecked(plain);
                Some(NodeRecord { slot: *record.get_unchecked(0), plain, labelled: labelled.as_chunks().0 })
            }
        })
    }

    /// Returns the label of each term that has one.
    pub(crate) fn labels(&self) -> impl Iterator<Item = u32> {
        self.groups.iter().flat_map(|group| self.nodes(group)).flat_map(|node| node.labelled).map(|&[_, label]| label)
    }

    pub(crate) fn size(&self) -> ProgramSize {
        self.size
    }

    pub(crate) fn edges(&self) -> usize {
        self.edges
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.code.as_slice())
    }
}

/// Checkpoints know a layout by this hash, so it must not change.
impl Hash for Program {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.stages().collect::<Vec<_>>(), &self.code, self.labels, self.size, self.edges).hash(hasher);
    }
}
