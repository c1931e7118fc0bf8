//! Brute force for a knapsack: every split into piles.

use super::{Budget, MOST_DEPTH, Tally, too_large};
use crate::{error::Result, model::Knapsack};

pub(super) fn count(knapsack: &Knapsack, budget: &mut Budget) -> Result<Tally> {
    let Some(total) = &knapsack.total else { return Ok(Tally::default()) };
    let total = total.to_u64().ok_or_else(|| too_large(format_args!("2^64 in a total")))?;
    let piles = knapsack.tested.saturating_add(knapsack.free);
    if piles > MOST_DEPTH as u64 {
        return Err(too_large(format_args!("{MOST_DEPTH} piles")));
    }
    let mut search = Search { knapsack, piles: vec![0; piles as usize], tally: Tally::default(), budget };
    search.split(0, total)?;
    Ok(search.tally)
}

struct Search<'a> {
    knapsack: &'a Knapsack,
    /// The tested ones first.
    piles: Vec<u64>,
    tally: Tally,
    budget: &'a mut Budget,
}

impl Search<'_> {
    fn split(&mut self, pile: usize, left: u64) -> Result<()> {
        self.budget.spend(1)?;
        if pile == self.piles.len() {
            return if left == 0 { self.judge_split() } else { Ok(()) };
        }
        let least = if pile + 1 == self.piles.len() { left } else { 0 };
        for size in least..=left {
            self.piles[pile] = size;
            self.split(pile + 1, left - size)?;
        }
        Ok(())
    }

    fn judge_split(&mut self) -> Result<()> {
        let Knapsack { tested, holds, wants_broken, .. } = self.knapsack;
        let tested = &self.piles[..*tested as usize];
        let bits = u64::BITS - tested.iter().max().unwrap_or(&0).leading_zeros();
        self.budget.spend(tested.len() * bits as usize)?;
        let layer_holds = |bit| holds[tested.iter().filter(|&&pile| pile >> bit & 1 == 1).count()];
        // In the layers above the highest bit, no pile is set.
        let broken = !(holds[0] && (0..bits).all(layer_holds));
        if broken == *wants_broken { self.tally.add(&[], &1.into(), self.budget) } else { Ok(()) }
    }
}
