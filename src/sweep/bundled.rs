//! A graph with fibres as an operator.

use std::hash::{Hash, Hasher};

use super::{Lanes, LiveLanes, Operator, Runner, stored::Arena, stride};
use crate::{
    arith::Ring,
    error::Result,
    graph::{Bundled, Grading},
    kernel::{Buffer, Bundle, Processor, Pull, Ranks},
    lower::Itinerary,
};

impl Bundled {
    fn room(&self) -> usize {
        self.rows.iter().map(Bundle::room).max().unwrap_or(1)
    }
}

impl Operator for Bundled {
    const BATCHES_MODULI: bool = false;

    fn itinerary(&self) -> &Itinerary {
        &self.itinerary
    }

    fn grading(&self) -> &Grading {
        &self.grading
    }

    fn work(&self, row: usize) -> f64 {
        self.rows[row].work() as f64
    }

    fn bytes(&self, words: usize, word_bytes: usize) -> (f64, f64) {
        // The graph that the rows came from is kept too, and is about twice their size.
        let fixed = 3 * self.rows.iter().map(Bundle::bytes).sum::<usize>()
            + 2 * self.tables.iter().map(Ranks::bytes).sum::<usize>();
        (fixed as f64, self.room() as f64 * stride(words) as f64 * word_bytes as f64)
    }

    fn layout(&self, mut hasher: &mut dyn Hasher) {
        (&self.rows, &self.tables, self.labels.values()).hash(&mut hasher);
    }

    fn runner<'a, R: Ring>(
        &'a self,
        ring: &'a R,
        lanes: &'a Lanes,
        processor: Processor,
        shared: bool,
    ) -> Result<impl Runner<R::Word>> {
        let live = LiveLanes::new(lanes, &self.grading, 1);
        let pull = Pull { ring, effects: lanes.effects(ring, &self.labels, 1), processor, stride: live.stride() };
        let arena = Buffer::zeroed(self.room() * pull.stride)?;
        let take = move |pull: &Pull<R>, row: usize, arena: &mut [R::Word], vectors| {
            let outputs = self.rows[row].outputs();
            pull.run_bundle(&self.rows[row], &self.tables, arena, vectors, shared);
            arena.copy_within(outputs.start * pull.stride..outputs.end * pull.stride, 0);
            outputs.len()
        };
        Ok(Arena { pull, arena, live, take })
    }
}
