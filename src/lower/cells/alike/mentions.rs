//! A symbol *mentions* the values that it treats differently from the rest of their class. The rest can be permuted without
//! changing it. So the new names of the mentioned values decide its image under a renaming, which is remembered.

use std::cmp::Reverse;

use hashbrown::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::classes::{AlikeValues, are_interchangeable, is_permuted};
use super::signature::{account_seed, grouped, mix};
use crate::error::Result;
use crate::lower::cells::function::Function;
use crate::lower::cells::site::Account;
use crate::lower::cells::symbol::{Residual, ResidualRole, Symbol, Symbols, table_entry};

/// The images of symbols with several mentions are forgotten when there are this many.
const MOST_IMAGES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub(super) letter: u8,
    /// Letters that seem to play the same part in a symbol have the same role. Roles ascend within a symbol.
    pub(super) role: u8,
}

struct SymbolMentions {
    mentions: SmallVec<[Mention; 8]>,
    /// If there is one mention, the image for each of its new names, as far as they are known.
    images: Vec<Option<Symbol>>,
}

pub(super) struct Mentions {
    pub(super) alike: AlikeValues,
    of_symbols: Vec<Option<SymbolMentions>>,
    images: HashMap<(Symbol, SmallVec<[u8; 16]>), Symbol>,
    table_bytes: usize,
}

impl Mentions {
    pub(super) fn new(alike: AlikeValues) -> Self {
        Self { alike, of_symbols: Vec::new(), images: HashMap::new(), table_bytes: 0 }
    }

    pub(super) fn bytes(&self, letters: usize) -> usize {
        self.table_bytes + 48 * self.images.capacity() + self.alike.signatures.bytes(letters)
    }

    #[inline]
    pub(super) fn of(&mut self, symbol: Symbol, symbols: &Symbols) -> &[Mention] {
        if self.of_symbols.get(usize::from(symbol)).is_none_or(Option::is_none) {
            self.find(symbol, symbols);
        }
        self.of_symbols[usize::from(symbol)].as_ref().map_or(&[], |known| &known.mentions)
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
        let mentions = (0..=u8::MAX)
            .zip(roles)
            .flat_map(|(role, letters)| letters.into_iter().map(move |letter| Mention { letter, role }));
        let mentions: SmallVec<_> = mentions.collect();
        let images = vec![None; if mentions.len() == 1 { functions.arity } else { 0 }];
        self.table_bytes += size_of_val(&*images) + size_of_val(&*mentions);
        *table_entry(&mut self.of_symbols, symbol, || None, &mut self.table_bytes) =
            Some(SymbolMentions { mentions, images });
    }

    fn renamed(&self, residual: &Residual, content: Function, names: &[u8]) -> Residual {
        let role = match residual.role {
            ResidualRole::Term(account) => ResidualRole::Term(self.alike.owners.renamed_account(account, names)),
            role => role,
        };
        Residual { role, content, ..*residual }
    }

    /// Returns a symbol with its letters renamed, which may be a conflict. Its mentions must have been asked for, and `names`
    /// need be right only for those.
    #[inline]
    pub(super) fn image(&mut self, symbol: Symbol, names: &[u8], symbols: &mut Symbols) -> Result<Symbol> {
        let Some(known) = &self.of_symbols[usize::from(symbol)] else {
            unreachable!("the mentions have been asked for")
        };
        let name = |mention: &Mention| names[usize::from(mention.letter)];
        let image = match &known.mentions[..] {
            [only] => known.images[usize::from(name(only))],
            mentions if mentions.iter().all(|mention| name(mention) == mention.letter) => Some(symbol),
            mentions => self.images.get(&(symbol, mentions.iter().map(name).collect())).copied(),
        };
        image.map_or_else(|| self.compute_image(symbol, names, symbols), Ok)
    }

    #[cold]
    fn compute_image(&mut self, symbol: Symbol, names: &[u8], symbols: &mut Symbols) -> Result<Symbol> {
        let mentioned = self.of(symbol, symbols).iter().map(|mention| mention.letter).collect_vec();
        let (names, mut known, mut residuals) = (&self.completed(names, &mentioned), HashMap::new(), Vec::new());
        for residual in symbols.residuals(symbol).to_vec() {
            residuals.push(self.renamed(
                &residual,
                symbols.functions.renamed(residual.content, names, &mut known),
                names,
            ));
        }
        symbols.functions.check()?;
        let (image, key) = (
            symbols.number(residuals)?,
            mentioned.iter().map(|&letter| names[usize::from(letter)]).collect::<SmallVec<_>>(),
        );
        if let ([name], Some(known)) = (&key[..], &mut self.of_symbols[usize::from(symbol)]) {
            known.images[usize::from(*name)] = Some(image);
        } else {
            if self.images.len() >= MOST_IMAGES {
                self.images.clear();
            }
            self.images.insert((symbol, key), image);
        }
        Ok(image)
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
