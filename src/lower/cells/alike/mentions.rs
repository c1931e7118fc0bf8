//! A symbol *mentions* the values that it treats differently from the rest of their class. The rest can be permuted without
//! changing it. So the new names of the mentioned values decide its image under a renaming, which is remembered.

use std::cmp::Reverse;

use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::classes::{AlikeValues, are_interchangeable, is_permuted};
use super::letters::LetterSet;
use super::signature::{account_seed, grouped, mix};
use crate::error::Result;
use crate::lower::cells::function::Function;
use crate::lower::cells::site::Account;
use crate::lower::cells::symbol::{CONFLICT, Residual, ResidualRole, Symbol, Symbols};

/// A symbol with at most so many mentions has a table of its images, for the names that are among the first of their class.
const MOST_TABLED: u32 = 2;
const TABLED_NAMES: u8 = 15;

/// The other images are forgotten when there are this many.
const MOST_HASHED: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub(super) letter: u8,
    /// Letters that seem to play the same part in a symbol have the same role. Roles ascend within a symbol.
    pub(super) role: u8,
}

/// Where a symbol's mentions lie in the list of all, and where its table of images starts, if it has one.
#[derive(Clone, Copy)]
struct SymbolMentions {
    start: u32,
    end: u32,
    table: Option<u32>,
    /// If it has a table: a byte for each mentioned letter with its index in its class, and whether their roles are the same.
    indices: u16,
    has_tie: bool,
}

pub(super) struct Mentions {
    pub(super) alike: AlikeValues,
    of_symbols: Vec<SymbolMentions>,
    all: Vec<Mention>,
    sets: Vec<LetterSet>,
    /// An entry's number has a hexadecimal digit for each mention: one more than the index of its new name. An image that is
    /// not known yet is [`CONFLICT`].
    tabled: Vec<Symbol>,
    hashed: HashMap<(Symbol, SmallVec<[u8; 16]>), Symbol>,
    images: Vec<Symbol>,
}

impl Mentions {
    pub(super) fn new(alike: AlikeValues) -> Self {
        Self {
            alike,
            of_symbols: Vec::new(),
            all: Vec::new(),
            tabled: Vec::new(),
            hashed: HashMap::new(),
            sets: Vec::new(),
            images: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let images = 2 * size_of_val(&*self.tabled) + 48 * self.hashed.capacity();
        64 * self.of_symbols.len()
            + size_of_val(&*self.all)
            + images
            + self.alike.signatures.bytes(self.alike.memberships.len())
    }

    /// Finds the mentions of those symbols that are new.
    #[inline]
    pub(super) fn learn(&mut self, symbols: &Symbols, wanted: &[Symbol]) {
        let last = wanted.iter().copied().fold(0, Symbol::max);
        while self.of_symbols.len() <= usize::from(last) {
            self.find(self.of_symbols.len() as Symbol, symbols);
        }
    }

    /// The symbol must have been learnt.
    #[inline]
    pub(super) fn of(&self, symbol: Symbol) -> &[Mention] {
        let SymbolMentions { start, end, .. } = self.of_symbols[usize::from(symbol)];
        &self.all[start as usize..end as usize]
    }

    #[cold]
    fn find(&mut self, symbol: Symbol, symbols: &Symbols) {
        let (functions, residuals) = (&symbols.functions, symbols.residuals(symbol));
        let mut parts = vec![0u64; functions.arity];
        for &Residual { depth, role, straddles, content } in residuals {
            let mut seed = mix(depth.into(), straddles.into());
            if let ResidualRole::Term(account) = role {
                seed = mix(seed, account_seed(account));
                if let Account::Sum(tally) = account
                    && let Some(ownership) = self.alike.owners.of(tally.accumulator)
                {
                    let part = &mut parts[usize::from(ownership.owner)];
                    *part = part.wrapping_add(mix(seed, ownership.family.into()));
                }
            }
            self.alike.signatures.add(functions, content, seed, &mut parts);
        }
        let keeps = |names: &[u8]| {
            let mut known = HashMap::new();
            is_permuted(residuals, |residual| {
                Some(self.renamed(residual, functions.find_renamed(residual.content, names, &mut known)?, names))
            })
        };
        let mut roles = Vec::new();
        for class in &self.alike.classes {
            let mut groups = grouped(class.iter().copied(), &parts);
            groups.sort_by_key(|group| (Reverse(group.len()), parts[usize::from(group[0])]));
            let is_rest = are_interchangeable(&groups[0], functions.arity, keeps);
            roles.extend(groups.into_iter().skip(is_rest.into()));
        }
        let start = self.all.len() as u32;
        for (role, letters) in (0..=u8::MAX).zip(roles) {
            self.all.extend(letters.into_iter().map(|letter| Mention { letter, role }));
        }
        let end = self.all.len() as u32;
        let (own, is_tabled) = (&self.all[start as usize..], end - start <= MOST_TABLED);
        let index = |mention: &Mention| self.alike.membership(mention.letter).map_or(0, |own| u16::from(own.index));
        self.of_symbols.push(SymbolMentions {
            start,
            end,
            table: is_tabled.then_some(self.tabled.len() as u32),
            indices: own.iter().rfold(0, |indices, mention| indices << 8 | index(mention)),
            has_tie: own.iter().map(|mention| mention.role).all_equal(),
        });
        self.sets.push(own.iter().map(|mention| mention.letter).collect());
        self.tabled.resize(self.tabled.len() + if is_tabled { 1 << (4 * own.len()) } else { 0 }, CONFLICT);
    }

    fn renamed(&self, residual: &Residual, content: Function, names: &[u8]) -> Residual {
        let role = match residual.role {
            ResidualRole::Term(account) => ResidualRole::Term(self.alike.owners.renamed_account(account, names)),
            role => role,
        };
        Residual { role, content, ..*residual }
    }

    pub(super) fn set(&self, symbol: Symbol) -> LetterSet {
        self.sets[usize::from(symbol)]
    }

    /// Renames the letters of some symbols, which must have been learnt. `names` need be right only for their mentions.
    /// Returns false if a symbol turns out to be a conflict.
    pub(super) fn rename(&mut self, columns: &mut [Symbol], names: &[u8], symbols: &mut Symbols) -> Result<bool> {
        for symbol in columns {
            let new_names = self.of(*symbol).iter().map(|mention| names[usize::from(mention.letter)]);
            let digit = |name| self.alike.membership(name).map(|own| own.index).filter(|&index| index < TABLED_NAMES);
            let entry = self.of_symbols[usize::from(*symbol)].table.and_then(|table| {
                Some(
                    table as usize
                        + new_names
                            .clone()
                            .try_fold(0, |number, name| Some(number << 4 | usize::from(digit(name)? + 1)))?,
                )
            });
            *symbol = match entry.map(|entry| (entry, self.tabled[entry])) {
                None => self.hashed_image((*symbol, new_names.collect()), names, symbols)?,
                Some((entry, CONFLICT)) => {
                    self.compute_image(*symbol, names, symbols).inspect(|&image| self.tabled[entry] = image)?
                }
                Some((_, image)) => image,
            };
            if *symbol == CONFLICT {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Renames the letters of a single class in the order of their first mentions, in one pass that stays in registers.
    /// It changes nothing and returns false if that order has a tie, or an image is not in the tables.
    #[inline]
    pub(super) fn rename_by_tables(&mut self, columns: &mut [Symbol]) -> bool {
        if self.alike.classes.len() > 1 {
            return false;
        }
        self.images.resize(columns.len(), 0);
        // `ranks` has four bits for each letter: its place in that order from 1, or 0 before its first mention.
        let (mut ranks, mut count, mut has_failed) = (0u64, 0, false);
        for (&symbol, image) in columns.iter().zip(&mut self.images) {
            let Some(&SymbolMentions { start, end, table: Some(table), mut indices, has_tie }) =
                self.of_symbols.get(usize::from(symbol))
            else {
                return false;
            };
            let (mut entry, before) = (0, count);
            // It does not branch, since no processor could predict which letters are new.
            for _ in start..end {
                let (shift, is_tabled) = (4 * (indices & 15), (indices as u8) < TABLED_NAMES);
                let is_new = u64::from(ranks >> shift & 15 == 0);
                count += is_new;
                ranks |= ((count * is_new) & 15) << shift;
                (entry, indices, has_failed) =
                    (entry << 4 | (ranks >> shift & 15), indices >> 8, has_failed | !is_tabled);
            }
            *image = self.tabled[table as usize + entry as usize];
            has_failed |= (*image == CONFLICT) | (has_tie & (count > before + 1));
        }
        if !has_failed {
            columns.iter_mut().zip(&self.images).for_each(|(symbol, &image)| *symbol = image);
        }
        !has_failed
    }

    fn hashed_image(
        &mut self,
        key: (Symbol, SmallVec<[u8; 16]>),
        names: &[u8],
        symbols: &mut Symbols,
    ) -> Result<Symbol> {
        if let Some(&image) = self.hashed.get(&key) {
            return Ok(image);
        }
        if self.hashed.len() >= MOST_HASHED {
            self.hashed.clear();
        }
        self.compute_image(key.0, names, symbols).inspect(|&image| _ = self.hashed.insert(key, image))
    }

    #[cold]
    fn compute_image(&mut self, symbol: Symbol, names: &[u8], symbols: &mut Symbols) -> Result<Symbol> {
        let mentioned = self.of(symbol).iter().map(|mention| mention.letter).collect_vec();
        let (names, mut known, mut residuals) = (&self.completed(names, &mentioned), HashMap::new(), Vec::new());
        for residual in symbols.residuals(symbol).to_vec() {
            residuals.push(self.renamed(
                &residual,
                symbols.functions.renamed(residual.content, names, &mut known),
                names,
            ));
        }
        symbols.functions.check()?;
        symbols.number(residuals)
    }

    /// Returns the permutation that gives some letters their `names`, and the others of each class the names that are left, in order.
    pub(super) fn completed(&self, names: &[u8], named: &[u8]) -> Vec<u8> {
        let (mut whole, mut is_named, mut is_taken) =
            ((0..=u8::MAX).take(names.len()).collect_vec(), [false; 256], [false; 256]);
        for letter in named.iter().map(|&letter| usize::from(letter)) {
            (whole[letter], is_named[letter], is_taken[usize::from(names[letter])]) = (names[letter], true, true);
        }
        for class in &self.alike.classes {
            let others = class.iter().map(|&letter| usize::from(letter)).filter(|&letter| !is_named[letter]);
            others
                .zip(class.iter().filter(|&&name| !is_taken[usize::from(name)]))
                .for_each(|(letter, &name)| whole[letter] = name);
        }
        whole
    }
}
