//! This module renames the values of a state in the order in which it first mentions them.
//!
//! Values that are first mentioned together are ordered by their later mentions. Two states that differ by a renaming may still
//! stay apart if those tie too. That costs time, but never a wrong count.

use std::sync::Arc;

use hashbrown::HashMap;

use super::classes::AlikeValues;
use super::mentions::{Mention, Mentions};
use super::signature::mix;
use crate::error::Result;
use crate::lower::automaton::read_pair;
use crate::lower::cells::symbol::{CONFLICT, Symbols};
use crate::lower::label::{Label, Labels, Renaming};

/// The letters that a state mentions.
struct Mentioned {
    letters: Vec<u8>,
    /// For each letter, where and in what role it is first mentioned, and a hash of its later mentions. It is 0 if there are none.
    keys: Box<[u128; 256]>,
}

impl Mentioned {
    #[inline]
    fn note(&mut self, letter: u8, place: usize, role: u32) {
        let (key, mention) = (&mut self.keys[usize::from(letter)], (place as u64 + 1) << 32 | u64::from(role));
        if *key == 0 {
            self.letters.push(letter);
            *key = u128::from(mention) << 64;
        } else {
            *key ^= u128::from(mix(0, mention));
        }
    }
}

pub(crate) struct Renamer {
    mentions: Mentions,
    class_of: Vec<Option<u8>>,
    /// The number of columns. The accumulators follow them in a state.
    width: usize,
    mentioned: Mentioned,
    /// For each class, the letters that the state which is being expanded does not mention.
    unused: Vec<Vec<u8>>,
    /// For each letter, the number of letters that its move from that state stands for.
    weights: Vec<u16>,
    /// The new name of each mentioned letter, and for each class the number of names that have been given.
    names: Vec<u8>,
    given: Vec<u16>,
    old_totals: Vec<u16>,
    /// For each label and weight, the label with that weight.
    weighted: HashMap<(u32, u16), u32>,
}

impl Renamer {
    pub(crate) fn new(alike: AlikeValues, width: usize, arity: usize) -> Self {
        let class_of = (0..=u8::MAX)
            .take(arity)
            .map(|letter| Some(alike.classes.iter().position(|class| class.contains(&letter))? as u8));
        Self {
            class_of: class_of.collect(),
            width,
            mentioned: Mentioned { letters: Vec::new(), keys: Box::new([0; 256]) },
            unused: vec![Vec::new(); alike.classes.len()],
            weights: vec![1; arity],
            names: vec![0; arity],
            given: vec![0; alike.classes.len()],
            old_totals: Vec::new(),
            weighted: HashMap::new(),
            mentions: Mentions::new(alike),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.mentions.bytes(self.names.len())
    }

    #[inline]
    fn scan(&mut self, state: &[u16], symbols: &Symbols) {
        let mentioned = &mut self.mentioned;
        mentioned.letters.drain(..).for_each(|letter| mentioned.keys[usize::from(letter)] = 0);
        for (column, &symbol) in state[..self.width].iter().enumerate() {
            for &Mention { letter, role } in self.mentions.of(symbol, symbols) {
                mentioned.note(letter, column, role.into());
            }
        }
        for (accumulator, ownership) in self.mentions.alike.owners.owned() {
            let total = read_pair(&state[self.width + 2 * accumulator..]);
            if total != 0 && self.class_of[usize::from(ownership.owner)].is_some() {
                mentioned.note(ownership.owner, self.width + ownership.family as usize, total);
            }
        }
    }

    /// Gets ready for the moves from a state.
    pub(crate) fn start(&mut self, state: &[u16], symbols: &Symbols) {
        self.scan(state, symbols);
        for (class, unused) in self.mentions.alike.classes.iter().zip(&mut self.unused) {
            unused.clear();
            for &letter in class.iter() {
                let is_used = self.mentioned.keys[usize::from(letter)] != 0;
                self.weights[usize::from(letter)] = is_used.into();
                unused.extend((!is_used).then_some(letter));
            }
            unused.iter().take(1).for_each(|&first| self.weights[usize::from(first)] = unused.len() as u16);
        }
    }

    /// Returns the number of moves that the move with this pick stands for. It is 0 if another stands for it.
    #[inline]
    pub(crate) fn weight(&self, pick: Option<u32>) -> u16 {
        pick.map_or(1, |letter| self.weights[letter as usize])
    }

    /// Renames the state that a move leads to. Returns false if that shows the state to have no future.
    pub(crate) fn rename(&mut self, state: &mut [u16], symbols: &mut Symbols) -> Result<bool> {
        self.scan(state, symbols);
        let Mentioned { letters, keys } = &mut self.mentioned;
        letters.sort_by_key(|&letter| keys[usize::from(letter)]);
        self.given.fill(0);
        let mut is_changed = false;
        for &letter in letters.iter() {
            let class = usize::from(self.class_of[usize::from(letter)].expect("only letters of a class are mentioned"));
            let name = self.mentions.alike.classes[class][usize::from(self.given[class])];
            (self.names[usize::from(letter)], is_changed) = (name, is_changed || name != letter);
            self.given[class] += 1;
        }
        if !is_changed {
            return Ok(true);
        }

        let (columns, totals) = state.split_at_mut(self.width);
        for symbol in columns.iter_mut() {
            *symbol = self.mentions.image(*symbol, &self.names, symbols)?;
        }
        let owners = &self.mentions.alike.owners;
        let moving = || owners.owned().filter(|(_, ownership)| self.class_of[usize::from(ownership.owner)].is_some());
        if moving().next().is_some() {
            totals.clone_into(&mut self.old_totals);
            moving().for_each(|(accumulator, _)| totals[2 * accumulator..][..2].fill(0));
            for (accumulator, ownership) in moving() {
                // The owner of a total that is not 0 is mentioned, so it has its name.
                let total = &self.old_totals[2 * accumulator..][..2];
                if read_pair(total) != 0 {
                    let image = owners.accumulator(ownership.family, self.names[usize::from(ownership.owner)]);
                    totals[2 * image as usize..][..2].copy_from_slice(total);
                }
            }
        }
        Ok(!columns.contains(&CONFLICT))
    }

    /// Returns the label of the move whose state was last renamed, given the one that it would have alone.
    #[inline]
    pub(crate) fn label(&mut self, label: u32, pick: Option<u32>, labels: &mut Labels) -> u32 {
        let weight = self.weight(pick);
        let weighted = |labels: &Labels| Label { weight: weight.into(), ..labels[label].clone() };
        if labels[label].pick.is_some() {
            let class = pick.and_then(|letter| self.class_of[letter as usize]).map(usize::from);
            let renaming = Renaming {
                names: self.mentions.completed(&self.names, &self.mentioned.letters),
                stands_for: match class {
                    Some(class) if weight > 1 => self.unused[class].clone(),
                    _ => pick.map(|letter| letter as u8).into_iter().collect(),
                },
                class: class.map(|class| self.mentions.alike.classes[class].clone()),
            };
            return labels.number(Label { renaming: Some(Arc::new(renaming)), ..weighted(labels) });
        }
        if weight == 1 {
            label
        } else {
            *self.weighted.entry((label, weight)).or_insert_with(|| labels.number(weighted(labels)))
        }
    }
}
