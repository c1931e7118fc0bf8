//! The one slot allocator. It gives each node of a row its room in an arena, and uses the room of dead nodes again.
//!
//! This is linear-scan register allocation with no limit on the registers (Poletto and Sarkar, "Linear scan register
//! allocation", 1999). Checkpoints hash the slots, so the order in which they are handed out must not change.

use crate::graph::SumStage;

/// Nodes get their slots in order. Free slots are kept by class, and the caller says which classes suit a node.
pub(super) struct SlotAllocator {
    /// For each node, the last stage that reads it, or else its own.
    last_uses: Vec<u32>,
    /// The slot of each node so far.
    pub(super) slots: Vec<u32>,
    /// For each stage, the slots that are free after it, each with its class.
    dying: Vec<Vec<(u32, u32)>>,
    /// For each class, its free slots. The last is taken first, since it is likeliest to be in the cache.
    free: Vec<Vec<u32>>,
    /// The size of the arena so far.
    pub(super) size: usize,
}

impl SlotAllocator {
    pub(super) fn new(inputs: usize, stages: &[SumStage]) -> Self {
        let mut last_uses = vec![0; inputs];
        for (number, stage) in (0..).zip(stages) {
            stage.terms.iter().for_each(|&(source, _)| last_uses[source as usize] = number);
            last_uses.resize(last_uses.len() + stage.len(), number);
        }
        Self { last_uses, slots: Vec::new(), dying: vec![Vec::new(); stages.len()], free: Vec::new(), size: 0 }
    }

    /// Keeps these nodes in their slots to the end.
    pub(super) fn spare(&mut self, nodes: &[u32]) {
        nodes.iter().for_each(|&node| self.last_uses[node as usize] = self.dying.len() as u32);
        self.dying.push(Vec::new());
    }

    /// Returns the last stage that needs the next node.
    pub(super) fn next_last_use(&self) -> usize {
        self.last_uses[self.slots.len()] as usize
    }

    /// Takes a free slot of a class, if there is one.
    pub(super) fn reuse(&mut self, class: u32) -> Option<u32> {
        self.free.get_mut(class as usize)?.pop()
    }

    /// Adds so many slots to the arena, and returns the first.
    pub(super) fn grow(&mut self, slots: usize) -> u32 {
        self.size += slots;
        u32::try_from(self.size).expect("the planner refuses so many states") - slots as u32
    }

    /// Gives the next node a slot, which joins the free ones of `class` when the node dies.
    pub(super) fn assign(&mut self, slot: u32, class: u32) {
        let last_use = self.next_last_use();
        self.dying[last_use].push((slot, class));
        self.slots.push(slot);
    }

    pub(super) fn release(&mut self, slot: u32, class: u32) {
        self.free.resize(self.free.len().max(class as usize + 1), Vec::new());
        self.free[class as usize].push(slot);
    }

    /// Frees the slots that no stage after this one reads.
    pub(super) fn end_stage(&mut self, stage: usize) {
        std::mem::take(&mut self.dying[stage]).into_iter().rev().for_each(|(slot, class)| self.release(slot, class));
    }
}
