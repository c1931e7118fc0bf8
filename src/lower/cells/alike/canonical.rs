//! This module renames the values of a state in the order in which it first mentions them.
//!
//! Values that are first mentioned together are ordered by their later mentions. Two states that differ by a renaming may still
//! stay apart if those tie too. That costs time, but never a wrong count.

use std::sync::Arc;

use hashbrown::HashMap;

use super::classes::AlikeValues;
use super::mentions::{Mention, Mentions};
use super::owners::Ownership;
use super::signature::mix;
use crate::error::Result;
use crate::lower::automaton::read_pair;
use crate::lower::cells::symbol::{ColumnMove, Symbols};
use crate::lower::label::{Label, Labels, Renaming};

pub(crate) struct Renamer {
    mentions: Mentions,
    class_of: Vec<Option<u8>>,
    /// The number of columns. The accumulators follow them in a state.
    width: usize,
    /// The accumulators that are owned by a letter of some class.
    owned: Vec<(usize, Ownership)>,
    /// The letters that the last state mentions.
    letters: Vec<u8>,
    /// For each letter, the place and the role of its first mention, and a hash of the later ones. They are 0 if there are none.
    keys: Vec<(u64, u64)>,
    /// For each class, the letters that the state which is being expanded does not mention.
    unused: Vec<Vec<u8>>,
    /// For each letter, the number of letters that its move from that state stands for.
    weights: Vec<u16>,
    /// The new name of each mentioned letter.
    names: Vec<u8>,

    old_totals: Vec<u16>,
    /// For each label and weight, the label with that weight.
    weighted: HashMap<(u32, u16), u32>,
}

impl Renamer {
    pub(crate) fn new(alike: AlikeValues, width: usize, arity: usize) -> Self {
        let class_of = |letter| Some(alike.classes.iter().position(|class| class.contains(&letter))? as u8);
        Self {
            class_of: (0..=u8::MAX).take(arity).map(class_of).collect(),
            width,
            owned: alike.owners.owned().filter(|(_, ownership)| class_of(ownership.owner).is_some()).collect(),
            letters: Vec::new(),
            keys: vec![(0, 0); arity],
            unused: vec![Vec::new(); alike.classes.len()],
            weights: vec![1; arity],
            names: vec![0; arity],

            old_totals: Vec::new(),
            weighted: HashMap::new(),
            mentions: Mentions::new(alike, arity),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.mentions.bytes()
    }

    /// Lists the letters that a state mentions, and works out their keys.
    fn scan(&mut self, state: &[u16], symbols: &Symbols) {
        self.mentions.learn(symbols, &state[..self.width]);
        self.letters.drain(..).for_each(|letter| self.keys[usize::from(letter)] = (0, 0));
        let mut note = |letter: u8, place: usize, role: u32| {
            let ((first, later), mention) =
                (&mut self.keys[usize::from(letter)], (place as u64 + 1) << 32 | u64::from(role));
            if *first == 0 {
                self.letters.push(letter);
                *first = mention;
            } else {
                *later ^= mix(0, mention);
            }
        };
        for (column, &symbol) in state[..self.width].iter().enumerate() {
            self.mentions.of(symbol).iter().for_each(|&Mention { letter, role }| note(letter, column, role.into()));
        }
        for &(accumulator, Ownership { owner, family }) in &self.owned {
            let total = read_pair(&state[self.width + 2 * accumulator..]);
            if total != 0 {
                note(owner, self.width + family as usize, total);
            }
        }
    }

    /// Gets ready for the moves from a state.
    pub(crate) fn start(&mut self, state: &[u16], symbols: &Symbols) {
        self.scan(state, symbols);
        self.mentions
            .alike
            .classes
            .iter()
            .for_each(|class| class.iter().for_each(|&letter| self.weights[usize::from(letter)] = 0));
        self.letters.iter().for_each(|&letter| self.weights[usize::from(letter)] = 1);
        for (class, unused) in self.mentions.alike.classes.iter().zip(&mut self.unused) {
            unused.clear();
            unused.extend(class.iter().filter(|&&letter| self.weights[usize::from(letter)] == 0));
            unused.iter().take(1).for_each(|&first| self.weights[usize::from(first)] = unused.len() as u16);
        }
    }

    /// Returns the number of moves that the move with this pick stands for. It is 0 if another stands for it.
    #[inline]
    pub(crate) fn weight(&self, pick: Option<u32>) -> u16 {
        pick.map_or(1, |letter| self.weights[letter as usize])
    }

    /// Renames the state that a move leads to, and returns the move's label, given the one that it would have alone.
    /// Returns `None` if the renaming shows the state to have no future.
    #[inline]
    pub(crate) fn finish(
        &mut self,
        state: &mut [u16],
        step: &ColumnMove,
        label: u32,
        symbols: &mut Symbols,
        labels: &mut Labels,
    ) -> Result<Option<u32>> {
        let is_plain = self.owned.is_empty() && labels[label].pick.is_none();
        let has_future =
            (is_plain && self.mentions.rename_by_tables(&mut state[..self.width])) || self.rename(state, symbols)?;
        Ok(has_future.then(|| self.label(label, step.pick, labels)))
    }

    fn rename(&mut self, state: &mut [u16], symbols: &mut Symbols) -> Result<bool> {
        self.scan(state, symbols);
        self.letters.sort_by_key(|&letter| self.keys[usize::from(letter)]);
        let (letters, mut changes) = (&self.letters, 0);
        for (number, class) in (0..).zip(&self.mentions.alike.classes) {
            let own = letters.iter().filter(|&&letter| self.class_of[usize::from(letter)] == Some(number));
            for (&letter, &name) in own.zip(class.iter()) {
                (self.names[usize::from(letter)], changes) = (name, changes | (name ^ letter));
            }
        }
        if changes == 0 {
            return Ok(true);
        }

        let (columns, totals) = state.split_at_mut(self.width);
        if !self.owned.is_empty() {
            totals.clone_into(&mut self.old_totals);
            self.owned.iter().for_each(|&(accumulator, _)| totals[2 * accumulator..][..2].fill(0));
        }
        for &(accumulator, Ownership { owner, family }) in &self.owned {
            // The owner of a total that is not 0 is mentioned, so it has its name.
            let total = &self.old_totals[2 * accumulator..][..2];
            if read_pair(total) != 0 {
                let image = self.mentions.alike.owners.accumulator(family, self.names[usize::from(owner)]);
                totals[2 * image as usize..][..2].copy_from_slice(total);
            }
        }
        self.mentions.rename(columns, &self.names, symbols)
    }

    #[inline]
    fn label(&mut self, label: u32, pick: Option<u32>, labels: &mut Labels) -> u32 {
        let weight = self.weight(pick);
        let weighted = |labels: &Labels| Label { weight: weight.into(), ..labels[label].clone() };
        if labels[label].pick.is_some() {
            let class = pick.and_then(|letter| self.class_of[letter as usize]).map(usize::from);
            let renaming = Renaming {
                names: self.mentions.completed(&self.names, &self.letters),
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
