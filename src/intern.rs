//! Interning: equal values get equal numbers, so that a large value is stored once and compared as an integer.
//!
//! Numbers are given in the order in which the values are first met. They never depend on hashes, so each run numbers
//! alike, and checkpoints rely on that.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable, hash_table::Entry};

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
    /// Makes an interner in which `first` has the number 0.
    pub(crate) fn starting_with(first: T) -> Self {
        let mut interner = Self::default();
        interner.number(first);
        interner
    }

    /// Returns the number of a value. A new value gets the next free number.
    pub(crate) fn number(&mut self, value: T) -> u32 {
        let values = &mut self.values;
        let stored = |known: &u32| &values[*known as usize];
        match self.numbers.entry(hash(&value), |known| *stored(known) == value, |known| hash(stored(known))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                values.push(value);
                *entry.insert(values.len() as u32 - 1).get()
            }
        }
    }

    /// Like [`Self::number`], for a borrowed value. The value is cloned only if it is new.
    pub(crate) fn number_copy(&mut self, value: &T) -> u32
    where
        T: Clone,
    {
        self.find(value).unwrap_or_else(|| self.number(value.clone()))
    }

    /// Returns the number of a value that has been met.
    pub(crate) fn find(&self, value: &T) -> Option<u32> {
        self.numbers.find(hash(value), |&known| self.values[known as usize] == *value).copied()
    }

    /// The values met so far, in the order of their numbers.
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

/// A partition of a list into classes of equal items. The classes are numbered in the order of their first members.
pub(crate) struct Classes {
    pub(crate) class_of: Vec<u32>,
    /// The index of the first member of each class.
    pub(crate) firsts: Vec<u32>,
}

impl Classes {
    pub(crate) fn of<T: Hash + Eq>(items: impl ExactSizeIterator<Item = T>) -> Self {
        let (mut numbers, mut firsts) = (HashMap::with_capacity(items.len()), Vec::new());
        let class = |(index, item)| {
            *numbers.entry(item).or_insert_with(|| {
                firsts.push(index as u32);
                firsts.len() as u32 - 1
            })
        };
        Self { class_of: items.enumerate().map(class).collect(), firsts }
    }
}

/// Four words of a state. States are padded with zeros to whole quads, so that they are hashed and compared 64 bits at
/// a time.
type Quad = [u16; 4];

#[inline]
fn hash_state(state: &[Quad]) -> u64 {
    state.iter().fold(0x243f_6a88_85a3_08d3, |hash: u64, &quad| {
        let product = u128::from(hash ^ bytemuck::cast::<Quad, u64>(quad)) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

/// An [`Interner`] for states that all have one length. They are stored end to end, with no allocation for each.
#[derive(Debug, Clone)]
pub(crate) struct States {
    quads: usize,
    flat: Vec<Quad>,
    numbers: HashTable<u32>,
}

impl States {
    /// The length that states of this many words are padded to.
    pub(crate) fn padded(words: usize) -> usize {
        words.next_multiple_of(4)
    }

    pub(crate) fn new(words: usize) -> Self {
        Self { quads: words.div_ceil(4), flat: Vec::new(), numbers: HashTable::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.numbers.len()
    }

    #[inline]
    pub(crate) fn get(&self, number: usize) -> &[u16] {
        self.flat[number * self.quads..][..self.quads].as_flattened()
    }

    /// Returns the number of a state, which must be padded. A new state gets the next free number.
    #[inline]
    pub(crate) fn number(&mut self, state: &[u16]) -> u32 {
        let (flat, quads, next, state) = (&mut self.flat, self.quads, self.numbers.len() as u32, state.as_chunks().0);
        let stored = |known: &u32| &flat[*known as usize * quads..][..quads];
        let is_same = |known: &u32| stored(known).iter().zip(state).all(|(a, b)| a == b);
        match self.numbers.entry(hash_state(state), is_same, |known| hash_state(stored(known))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                flat.extend_from_slice(state);
                *entry.insert(next).get()
            }
        }
    }

    /// Makes room for `states` in all, which saves growing the table step by step.
    pub(crate) fn reserve(&mut self, states: usize) {
        let (flat, quads, more) = (&mut self.flat, self.quads, states.saturating_sub(self.numbers.len()));
        flat.reserve(more * quads);
        self.numbers.reserve(more, |&known| hash_state(&flat[known as usize * quads..][..quads]));
    }
}
