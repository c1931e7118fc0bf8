//! This module renames the values of a state in the order in which it first mentions them.
//!
//! Values that are first mentioned together are ordered by their later mentions. Two states that differ by a renaming may still
//! stay apart if those tie too. That costs time, but never a wrong count.

use std::sync::Arc;

use hashbrown::HashMap;

use super::classes::AlikeValues;
use super::letters::LetterSet;
use super::mentions::{Mention, Mentions};
use super::owners::Ownership;
use super::signature::mix;
use crate::error::Result;
use crate::lower::automaton::read_pair;
use crate::lower::cells::site::SiteRule;
use crate::lower::cells::symbol::{ColumnMove, Symbols};
use crate::lower::label::{Label, Labels, Renaming};

/// At first, moves are worked out for so many letters of each class.
const FIRST_IN_USE: usize = 8;

pub(crate) struct Renamer {
    mentions: Mentions,
    /// The letters of each class, and those of no class.
    members: Vec<LetterSet>,
    singles: LetterSet,
    /// The number of columns. The accumulators follow them in a state.
    width: usize,
    /// The accumulators that are owned by a letter of some class.
    owned: Vec<(usize, Ownership)>,
    /// No state so far has needed a move for any but the first so many letters of a class.
    in_use: usize,
    /// The letters that the state which is being expanded mentions, and those that it has moves for.
    used: LetterSet,
    moving: LetterSet,
    /// The letters that the last renamed state mentions.
    letters: Vec<u8>,
    /// For each letter, the place and the role of its first mention, and a hash of the later ones. They are 0 if there are none.
    keys: Vec<(u64, u64)>,
    /// The new name of each mentioned letter.
    names: Vec<u8>,
    old_totals: Vec<u16>,
    /// For each label and weight, the label with that weight.
    weighted: HashMap<(u32, u16), u32>,
}

impl Renamer {
    pub(crate) fn new(alike: AlikeValues, width: usize) -> Self {
        let arity = alike.memberships.len();
        Self {
            members: alike.classes.iter().map(|class| class.iter().copied().collect()).collect(),
            singles: (0..=u8::MAX).take(arity).filter(|&letter| alike.membership(letter).is_none()).collect(),
            width,
            owned: alike.owners.owned().filter(|(_, ownership)| alike.membership(ownership.owner).is_some()).collect(),
            in_use: FIRST_IN_USE,
            used: LetterSet::default(),
            moving: LetterSet::default(),
            letters: Vec::new(),
            keys: vec![(0, 0); arity],
            names: vec![0; arity],
            old_totals: Vec::new(),
            weighted: HashMap::new(),
            mentions: Mentions::new(alike),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.mentions.bytes()
    }

    /// Returns a site with only the choices that are in use.
    pub(crate) fn narrowed(&self, site: &SiteRule) -> SiteRule {
        let mut site = site.clone();
        let membership = |letter: u32| self.mentions.alike.membership(letter as u8);
        site.choices.retain(|choice| {
            membership(choice.letter).is_none_or(|membership| usize::from(membership.index) < self.in_use)
        });
        site
    }

    /// Gets ready for the moves from a state. Returns true if more letters are now in use, so that sites must be narrowed anew.
    pub(crate) fn start(&mut self, state: &[u16], symbols: &Symbols) -> bool {
        self.mentions.learn(symbols, &state[..self.width]);
        let mut used =
            state[..self.width].iter().fold(LetterSet::default(), |used, &symbol| used | self.mentions.set(symbol));
        for &(accumulator, Ownership { owner, .. }) in &self.owned {
            if read_pair(&state[self.width + 2 * accumulator..]) != 0 {
                used.insert(owner);
            }
        }
        let firsts: LetterSet = self.members.iter().filter_map(|&members| (members - used).first()).collect();
        (self.used, self.moving) = (used, used | firsts | self.singles);

        let before = self.in_use;
        for (class, &members) in self.mentions.alike.classes.iter().zip(&self.members) {
            // A canonical state mentions the first letters of a class, unless a tie has been broken badly.
            let moving = members - (members - self.moving);
            while class.get(self.in_use).is_some_and(|&limit| moving.last() >= Some(limit)) {
                self.in_use *= 2;
            }
        }
        self.in_use > before
    }

    /// Whether the move with this pick is to be made. If not, another stands for it.
    #[inline]
    pub(crate) fn takes(&self, pick: Option<u32>) -> bool {
        pick.is_none_or(|letter| self.moving.contains(letter as u8))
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
        Ok(has_future.then(|| self.label(label, step.pick.map(|letter| letter as u8), labels)))
    }

    /// Lists the letters that a state mentions, in the order of their keys.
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
            self.mentions.of(symbol).iter().for_each(|&Mention { letter, role, .. }| note(letter, column, role.into()));
        }
        for &(accumulator, Ownership { owner, family }) in &self.owned {
            let total = read_pair(&state[self.width + 2 * accumulator..]);
            if total != 0 {
                note(owner, self.width + family as usize, total);
            }
        }
        self.letters.sort_by_key(|&letter| self.keys[usize::from(letter)]);
    }

    fn rename(&mut self, state: &mut [u16], symbols: &mut Symbols) -> Result<bool> {
        self.scan(state, symbols);
        for (class, members) in self.mentions.alike.classes.iter().zip(&self.members) {
            let own = self.letters.iter().filter(|&&letter| members.contains(letter));
            own.zip(class.iter()).for_each(|(&letter, &name)| self.names[usize::from(letter)] = name);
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
    fn label(&mut self, label: u32, pick: Option<u8>, labels: &mut Labels) -> u32 {
        let class = pick.and_then(|letter| Some(usize::from(self.mentions.alike.membership(letter)?.class)));
        let is_fresh = pick.is_some_and(|letter| !self.used.contains(letter));
        let unused = class.filter(|_| is_fresh).map(|class| self.members[class] - self.used);
        let weight = unused.map_or(1, LetterSet::len);
        let weighted = |labels: &Labels| Label { weight: weight.into(), ..labels[label].clone() };
        if labels[label].pick.is_some() {
            let renaming = Renaming {
                names: self.mentions.completed(&self.names, &self.letters),
                stands_for: unused.map_or_else(
                    || pick.into_iter().collect(),
                    |unused| (0..=u8::MAX).filter(|&letter| unused.contains(letter)).collect(),
                ),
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
