//! A rule may have the same sum once for each value, such as how often it occurs in a column. Each of those accumulators is
//! *owned* by its value, and together they are a *family*. Renaming the values permutes the accumulators of each family.

use hashbrown::HashMap;
use itertools::Itertools;

use super::signature::{Signatures, account_seed, grouped, mix};
use crate::lower::cells::function::Functions;
use crate::lower::cells::site::{Account, SiteRule, Tally};

#[derive(Debug, Clone, Copy)]
pub(super) struct Ownership {
    pub(super) owner: u8,
    pub(super) family: u32,
}

#[derive(Default)]
pub(super) struct Owners {
    /// For each accumulator.
    owners: Vec<Option<Ownership>>,
    /// For each family, the accumulator of each letter. The entries of letters that own none are unused.
    families: Vec<Vec<u32>>,
}

impl Owners {
    /// Guesses the families of so many accumulators. Each has exactly one for each letter of one of the `groups`.
    pub(super) fn guess(
        sites: &[SiteRule],
        accumulators: usize,
        groups: &[Vec<u8>],
        functions: &Functions,
        signatures: &mut Signatures,
    ) -> Self {
        let mut parts = vec![vec![0; functions.arity]; accumulators];
        for (number, site) in (0..).zip(sites) {
            for &(account, term) in &site.terms {
                if let Account::Sum(tally) = account {
                    signatures.add(
                        functions,
                        term,
                        mix(number, account_seed(account)),
                        &mut parts[tally.accumulator as usize],
                    );
                }
            }
        }
        // An owner is the one letter of its group that plays another part in a sum than the rest.
        let mut candidates = HashMap::<(usize, u64), Vec<(u32, u8)>>::new();
        for (accumulator, parts) in (0..).zip(&parts) {
            let odd_one = |(number, group): (usize, &Vec<u8>)| {
                let alone = grouped(group.iter().copied(), parts).into_iter().filter(|letters| letters.len() == 1);
                Some((number, alone.exactly_one().ok()?[0]))
            };
            if let Some((group, owner)) =
                groups.iter().enumerate().filter(|(_, group)| group.len() > 2).find_map(odd_one)
            {
                candidates.entry((group, parts[usize::from(owner)])).or_default().push((accumulator, owner));
            }
        }
        let mut found = Self { owners: vec![None; accumulators], families: Vec::new() };
        for ((group, _), members) in candidates.into_iter().sorted_by_key(|(_, members)| members[0]) {
            if members.iter().map(|(_, owner)| owner).sorted().eq(&groups[group]) {
                let (family, mut by_owner) = (found.families.len() as u32, vec![0; functions.arity]);
                for (accumulator, owner) in members {
                    found.owners[accumulator as usize] = Some(Ownership { owner, family });
                    by_owner[usize::from(owner)] = accumulator;
                }
                found.families.push(by_owner);
            }
        }
        found
    }

    pub(super) fn of(&self, accumulator: u32) -> Option<Ownership> {
        self.owners.get(accumulator as usize).copied().flatten()
    }

    /// Yields each accumulator that has an owner.
    pub(super) fn owned(&self) -> impl Iterator<Item = (usize, Ownership)> {
        self.owners.iter().enumerate().filter_map(|(accumulator, ownership)| Some((accumulator, (*ownership)?)))
    }

    /// Returns the accumulator that a letter owns in a family.
    pub(super) fn accumulator(&self, family: u32, owner: u8) -> u32 {
        self.families[family as usize][usize::from(owner)]
    }

    /// `names` has the new name of each letter.
    pub(super) fn renamed_tally(&self, tally: Tally, names: &[u8]) -> Tally {
        let renamed = |Ownership { owner, family }| self.accumulator(family, names[usize::from(owner)]);
        Tally { accumulator: self.of(tally.accumulator).map_or(tally.accumulator, renamed), ..tally }
    }

    pub(super) fn renamed_account(&self, account: Account, names: &[u8]) -> Account {
        if let Account::Sum(tally) = account { Account::Sum(self.renamed_tally(tally, names)) } else { account }
    }
}
