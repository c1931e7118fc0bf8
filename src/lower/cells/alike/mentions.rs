//! A symbol *mentions* the values that it treats differently from the rest of their class. The rest can be permuted without
//! changing it. So the new names of the mentioned values decide its image under a renaming, which is remembered.

use std::cmp::Reverse;
use std::hint::select_unpredictable;

use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::classes::{AlikeValues, are_interchangeable, is_permuted};
use super::signature::{account_seed, grouped, mix};
use crate::error::Result;
use crate::lower::cells::function::Function;
use crate::lower::cells::site::Account;
use crate::lower::cells::symbol::{CONFLICT, Residual, ResidualRole, Symbol, Symbols};

/// A symbol has a table of its images if its mentions can be named in at most this many ways.
const MOST_TABLED: usize = 1 << 10;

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
}

pub(super) struct Mentions {
    pub(super) alike: AlikeValues,
    of_symbols: Vec<SymbolMentions>,
    all: Vec<Mention>,
    /// A table is indexed by the new names of the mentions, as the digits of a number.
    tabled: Vec<Option<Symbol>>,
    hashed: HashMap<(Symbol, SmallVec<[u8; 16]>), Symbol>,
    arity: usize,
    images: Vec<Symbol>,
}

impl Mentions {
    pub(super) fn new(alike: AlikeValues, arity: usize) -> Self {
        Self {
            alike,
            of_symbols: Vec::new(),
            all: Vec::new(),
            tabled: Vec::new(),
            hashed: HashMap::new(),
            arity,
            images: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let images = 2 * size_of_val(&*self.tabled) + 48 * self.hashed.capacity();
        size_of_val(&*self.of_symbols) + size_of_val(&*self.all) + images + self.alike.signatures.bytes(self.arity)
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
        let size = functions.arity.checked_pow(end - start).filter(|&size| size <= MOST_TABLED);
        let table = size.map(|_| self.tabled.len() as u32);
        self.tabled.resize(self.tabled.len() + size.unwrap_or(0), None);
        self.of_symbols.push(SymbolMentions { start, end, table });
    }

    fn renamed(&self, residual: &Residual, content: Function, names: &[u8]) -> Residual {
        let role = match residual.role {
            ResidualRole::Term(account) => ResidualRole::Term(self.alike.owners.renamed_account(account, names)),
            role => role,
        };
        Residual { role, content, ..*residual }
    }

    /// Renames the letters of some symbols, which must have been learnt. `names` need be right only for their mentions.
    /// Returns false if a symbol turns out to be a conflict.
    #[inline]
    pub(super) fn rename(&mut self, columns: &mut [Symbol], names: &[u8], symbols: &mut Symbols) -> Result<bool> {
        for symbol in columns {
            let digits = self.of(*symbol).iter().map(|mention| names[usize::from(mention.letter)]);
            *symbol = match self.of_symbols[usize::from(*symbol)].table {
                None => self.hashed_image((*symbol, digits.collect()), names, symbols)?,
                Some(table) => {
                    let index =
                        table as usize + digits.fold(0, |number, digit| number * names.len() + usize::from(digit));
                    match self.tabled[index] {
                        Some(image) => image,
                        None => self
                            .compute_image(*symbol, names, symbols)
                            .inspect(|&image| self.tabled[index] = Some(image))?,
                    }
                }
            };
            if *symbol == CONFLICT {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Renames the letters of a single class in the order of their first mentions, in one pass. It changes nothing and returns
    /// false if that order has a tie, or an image is not in the tables yet.
    pub(super) fn rename_by_tables(&mut self, columns: &mut [Symbol]) -> bool {
        let [class] = &self.alike.classes[..] else { return false };
        self.images.resize(columns.len(), 0);
        // A letter's rank is its place in that order, from 1.
        let (mut ranks, mut count, mut has_tie) = ([0u16; 256], 0, false);
        for (&symbol, image) in columns.iter().zip(&mut self.images) {
            let Some(&SymbolMentions { start, end, table: Some(table) }) = self.of_symbols.get(usize::from(symbol))
            else {
                return false;
            };
            let (mut index, mut new_role) = (0, u16::MAX);
            // It does not branch, since no processor could predict which letters are new.
            for &Mention { letter, role } in &self.all[start as usize..end as usize] {
                let rank = &mut ranks[usize::from(letter)];
                let is_new = *rank == 0;
                (count, has_tie) = (count + u16::from(is_new), has_tie | (is_new & (new_role == u16::from(role))));
                (*rank, new_role) = select_unpredictable(is_new, (count, role.into()), (*rank, new_role));
                index = index * self.arity + usize::from(class[usize::from(*rank) - 1]);
            }
            let Some(known @ ..CONFLICT) = self.tabled[table as usize + index] else { return false };
            *image = known;
        }
        if !has_tie {
            columns.copy_from_slice(&self.images);
        }
        !has_tie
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
