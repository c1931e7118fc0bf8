//! This module follows the components of a rule on a quotient. They are those of the whole board, so a site has a junction
//! for each cell that it stands for.

use hashbrown::HashSet;

use super::choices::OrbitChoices;
use crate::error::Result;
use crate::lower::cells::function::{FALSE, Function, Functions};
use crate::lower::cells::linking::Linking;
use crate::lower::connectivity::Junction;
use crate::model::{CellRule, Motion};
use crate::topology::OrbitOrder;

pub(super) struct Joining<'a> {
    pub(super) linking: Linking<'a>,
    pub(super) order: &'a OrbitOrder,
    pub(super) choices: &'a OrbitChoices,
    /// In a rule on cells, for each site of the cover, the function of its letter that is not 0 if it is a member.
    pub(super) members: Vec<Function>,
    pub(super) cover: &'a Functions,
}

impl Joining<'_> {
    /// Whether a cell in one copy of the cover is a member if its site of the quotient has this letter.
    fn is_member(&self, copy: usize, cell: usize, letter: usize) -> bool {
        let own_letter = |&(_, table): &(u32, u32)| self.choices.tables[table][letter] as usize;
        let own_letter = self.choices.summands[copy][cell].first().map_or(0, own_letter);
        self.cover.cofactor(self.members[cell], 0, own_letter) != FALSE
    }

    /// Returns the junction of each letter at a site.
    pub(super) fn junctions(&self, site: usize) -> Result<Vec<Junction>> {
        let (letters, mut chains) = (self.choices.letters, vec![Vec::new(); self.choices.letters]);
        for index in 0..self.order.copies() {
            let is_member = |letter| self.is_member(0, self.order.cells(site)[index], letter);
            let junctions = self.linking.junctions(site * self.order.copies() + index, letters, is_member)?;
            for (chain, junction) in chains.iter_mut().zip(junctions.into_iter().cycle()) {
                chain.extend((junction != Junction::default()).then_some(junction));
            }
        }
        let chained = |chain: Vec<Junction>| {
            let mut chain = chain.into_iter();
            let first = chain.next().unwrap_or_default();
            Junction { further: chain.collect(), ..first }
        };
        Ok(chains.into_iter().map(chained).collect())
    }

    /// Whether the second copy is shown to have the same components as the first, if it is the image under this motion.
    pub(super) fn is_kept_by(&self, motion: Motion, rule: &CellRule) -> Result<bool> {
        let cover = &self.order.cover;
        let others =
            |cell: usize| cover.hood(cell, &rule.connectivity.links).into_iter().filter(move |&other| other != cell);
        for cell in cover.cells() {
            let image = cover.moved_site(cell, motion);
            let is_kept = if rule.connectivity.on_edges {
                self.linking.is_terminal(cell)? == self.linking.is_terminal(image)?
            } else {
                let linked: HashSet<usize> = others(image).collect();
                others(cell).map(|other| cover.moved_site(other, motion)).all(|other| linked.contains(&other))
                    && (0..self.choices.letters)
                        .all(|letter| self.is_member(0, cell, letter) == self.is_member(1, image, letter))
            };
            if !is_kept {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
