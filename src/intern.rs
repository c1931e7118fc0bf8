//! Numbering values in the order in which they are first met.

use std::{
    hash::{BuildHasher, Hash},
    ops::Index,
};

use foldhash::fast::FixedState;
use hashbrown::{HashTable, hash_table::Entry};

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Gives equal values the same number, from 0 upwards.
#[derive(Debug, Clone)]
pub(crate) struct Interner<T> {
    values: Vec<T>,
    numbers: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    /// An interner in which `first` has the number 0.
    pub(crate) fn starting_with(first: T) -> Self {
        let mut interner = Self::default();
        interner.number(first);
        interner
    }

    pub(crate) fn number(&mut self, value: T) -> u32 {
        let values = &mut self.values;
        match self.numbers.entry(
            hash(&value),
            |&known| values[known as usize] == value,
            |&known| hash(&values[known as usize]),
        ) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                values.push(value);
                *entry.insert(values.len() as u32 - 1).get()
            }
        }
    }

    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }

    pub(crate) fn into_values(self) -> Vec<T> {
        self.values
    }
}

impl<T> Index<u32> for Interner<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

/// An [`Interner`] for states of one length, stored end to end.
#[derive(Debug, Clone)]
pub(crate) struct States {
    words: usize,
    flat: Vec<u16>,
    numbers: HashTable<u32>,
}

impl States {
    pub(crate) fn new(words: usize) -> Self {
        Self { words, flat: Vec::new(), numbers: HashTable::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.numbers.len()
    }

    #[inline]
    pub(crate) fn get(&self, number: usize) -> &[u16] {
        &self.flat[number * self.words..][..self.words]
    }

    #[inline]
    pub(crate) fn number(&mut self, state: &[u16]) -> u32 {
        let (flat, words, next) = (&mut self.flat, self.words, self.numbers.len() as u32);
        let stored = |known: &u32| &flat[*known as usize * words..][..words];
        match self.numbers.entry(hash(state), |known| stored(known) == state, |known| hash(stored(known))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                flat.extend_from_slice(state);
                *entry.insert(next).get()
            }
        }
    }

    /// Makes room for `states` in all, which saves growing the table step by step.
    pub(crate) fn reserve(&mut self, states: usize) {
        let (flat, words, more) = (&mut self.flat, self.words, states.saturating_sub(self.numbers.len()));
        flat.reserve(more * words);
        self.numbers.reserve(more, |&known| hash(&flat[known as usize * words..][..words]));
    }
}
