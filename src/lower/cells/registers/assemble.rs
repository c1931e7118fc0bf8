//! This module turns one cell's [`RegisterTransition`] into a [`StepProgram`].
//!
//! Fields that the cell does not read are moved by masks and rotations. Each field that it reads gets a lookup table,
//! and the tables of neighbouring fields are joined while they stay small.

use std::sync::Arc;

use itertools::Itertools;

use super::pieces::{PackedTracker, PieceStep};
use super::program::{Addition, BitMove, StepProgram, WeightedOutput};
use super::table::{Table, TableEntry};
use super::totals::{TotalUpdate, window_bits};
use super::transition::{Bounds, Holds, Reader, RegisterTransition, StateRegister, Way, all_bans};
use crate::lower::cells::condition::Condition;
use crate::lower::cells::field::Field;
use crate::lower::cells::function::Variable;
use crate::lower::cells::site::{Account, SiteRule};
use crate::lower::label::Pick;

/// Where the registers and the totals lie in a state.
pub(super) struct Fields {
    registers: Vec<Field>,
    totals: Vec<(Account, Field)>,
    pub(super) words: usize,
}

impl Fields {
    /// Packs the registers and then the totals. The words before `first_word` are left for the plugs.
    pub(super) fn new(first_word: usize, registers: &[StateRegister], windows: &[(Account, Bounds)]) -> Self {
        let sizes = registers.iter().map(|register| register.bits);
        let (mut fields, words) =
            Field::pack(first_word, sizes.chain(windows.iter().map(|total| window_bits(total.1))));
        let totals = windows.iter().map(|total| total.0).zip(fields.split_off(registers.len())).collect();
        Self { registers: fields, totals, words }
    }

    /// Returns the field of a total. One that is not open has a field of no bits.
    pub(super) fn total(&self, account: Account) -> Field {
        let index = self.totals.binary_search_by_key(&account, |total| total.0);
        index.map(|index| self.totals[index].1).unwrap_or_default()
    }
}

/// All that goes into the program of one step.
pub(super) struct Assembler<'a> {
    pub(super) transition: &'a RegisterTransition,
    pub(super) site: &'a SiteRule,
    pub(super) trackers: &'a [Arc<PackedTracker>],
    pub(super) updates: &'a [TotalUpdate],
    pub(super) before: Fields,
    pub(super) after: Fields,
    /// The grade to optimise, and a sign. The grade times the sign is to be greatest.
    pub(super) score: Option<(Account, i64)>,
    pub(super) weighted: &'a [Account],
    pub(super) letters: usize,
    pub(super) conditions: &'a Arc<[Condition]>,
    /// Tables are joined as long as their index has at most this many bits.
    pub(super) table_bits: u32,
}

impl Assembler<'_> {
    pub(super) fn program(&self) -> StepProgram {
        let (transition, words) = (self.transition, self.after.words);
        let (mut tables, mut additions) = (Vec::new(), Vec::new());
        let first_amount = self.first_amount();
        for &update in self.updates {
            let (before, after) = (self.before.total(update.account), self.after.total(update.account));
            match self.total_table(update, before, after) {
                Some(table) => tables.push(table),
                None => additions.push(Addition { update, before, after, output: first_amount + additions.len() }),
            }
        }
        let mut payees = additions.iter().map(|addition| addition.update.account).collect_vec();
        let pieces = (0..self.trackers.len()).map(|tracker| self.piece_step(tracker, &mut payees)).collect();
        tables.push(self.ways_table(&payees));
        tables.extend(transition.readers.iter().map(|reader| self.reader_table(reader, &payees)));
        let registers = transition.before.iter().zip(&self.before.registers);
        tables.extend(registers.filter_map(|(&register, &field)| self.guard_table(register, field)));
        tables.retain(|table| !table.is_idle());
        tables.sort_by_key(|table| (table.field.word, table.field.shift, table.field.bits));
        tables.dedup_by(|high, low| low.join(high, words, self.table_bits).map(|both| *low = both).is_some());
        let pick = |way: &Way| Some(way.choice.pick.map_or(Pick::Nothing, Pick::Number));
        StepProgram {
            words: (self.before.words, words),
            picks: transition.ways.iter().map(pick).collect(),
            outputs: first_amount + payees.len(),
            first_amount,
            weighted: (0..self.weighted.len()).map(|index| self.weighted_output(index, &tables)).collect(),
            moves: self.moves(),
            tables,
            clashes: self.clashes(),
            letters: self.letters,
            additions,
            conditions: self.conditions.clone(),
            plugs: None,
            pieces,
        }
    }

    fn first_weighted(&self) -> usize {
        self.after.words + usize::from(self.score.is_some())
    }

    fn first_amount(&self) -> usize {
        self.first_weighted() + self.weighted.len()
    }

    /// Returns the output of one of the weighted grades. Its bounds add up those of the tables and the pieces that pay into it.
    fn weighted_output(&self, index: usize, tables: &[Table]) -> WeightedOutput {
        let output = self.first_weighted() + index;
        let written = tables.iter().flat_map(|table| &table.written).filter(|written| written.0 == output);
        let of_tables =
            written.filter_map(|(_, entries)| entries.iter().map(|&entry| entry as i64).minmax().into_option());
        let of_pieces = self.site.scores().filter(|scores| scores.0 == self.weighted[index]).map(|scores| scores.1);
        let add = |sum: (i64, i64), (least, most)| (sum.0.saturating_add(least), sum.1.saturating_add(most));
        let (least, most) = of_tables.chain(of_pieces).fold((0, 0), add);
        WeightedOutput { output, least, most }
    }

    /// Returns the step of one tracker. `payees` lists the accounts whose amounts are outputs, and gains those of the tracker.
    fn piece_step(&self, tracker: usize, payees: &mut Vec<Account>) -> PieceStep {
        let (site, first_amount) = (self.site.pieces.get(tracker).cloned(), self.first_amount() + payees.len());
        payees.extend(site.iter().flat_map(|site| &site.accounts));
        let graded = site.as_ref().and_then(|site| site.scores);
        PieceStep {
            packed: self.trackers[tracker].clone(),
            letters: self.transition.ways.iter().map(|way| way.choice.letter as usize).collect(),
            first_amount,
            payees: graded.into_iter().flat_map(|(account, _)| self.outputs_of(account, payees)).collect(),
            site,
        }
    }

    /// Yields the outputs that an account's amounts are added to, each with a sign: the score, that of a weighted grade,
    /// and the account's own.
    fn outputs_of(&self, account: Account, payees: &[Account]) -> impl Iterator<Item = (usize, i64)> + use<> {
        let score = self.score.filter(|score| score.0 == account).map(|(_, sign)| (self.after.words, sign));
        let weighted = self.weighted.iter().position(|&weighted| weighted == account);
        score
            .into_iter()
            .chain(weighted.map(|index| (self.first_weighted() + index, 1)))
            .chain(payees.iter().position(|&payee| payee == account).map(|index| (self.first_amount() + index, 1)))
    }

    /// Returns the moves for all fields that keep their contents. Fields that move alike share one.
    fn moves(&self) -> Vec<BitMove> {
        let mut moves: Vec<BitMove> = Vec::new();
        let mut carry = |from: Field, to: Field| {
            let (mask, rotation) = (from.mask() << from.shift, to.shift.wrapping_sub(from.shift) % u64::BITS);
            let is_alike =
                |other: &&mut BitMove| (other.from, other.to, other.rotation) == (from.word, to.word, rotation);
            // Fields come in order, so a move between the same words is among the latest.
            match moves.iter_mut().rev().take(16).find(is_alike) {
                Some(other) => other.mask |= mask,
                None => moves.extend((mask != 0).then_some(BitMove { from: from.word, to: to.word, mask, rotation })),
            }
        };
        for &(from, to) in &self.transition.carried {
            let (before, after) = (self.before.registers[from], self.after.registers[to]);
            match (self.transition.before[from].holds, self.transition.after[to].holds) {
                (Holds::Forbidden(some), Holds::Forbidden(more)) if some != more => {
                    letters_of(some)
                        .for_each(|letter| carry(ban_bit(before, some, letter), ban_bit(after, more, letter)));
                }
                _ => carry(before, after),
            }
        }
        let is_untouched = |total: &&(Account, Field)| self.updates.iter().all(|update| update.account != total.0);
        for &(account, field) in self.before.totals.iter().filter(is_untouched) {
            carry(field, self.after.total(account));
        }
        moves
    }

    /// Finds the registers of bans in which this step could come to forbid every letter. See [`StepProgram::clashes`].
    fn clashes(&self) -> Vec<(usize, u64)> {
        let bans = all_bans(&self.transition.ways, &self.transition.readers);
        let fields =
            bans.map(|(distance, _)| self.forbidden(distance).0).filter(|field| field.bits as usize == self.letters);
        let lowest = fields.map(|field| (field.word, 1 << field.shift)).sorted_unstable();
        lowest.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 | b.1)) } else { Err((a, b)) }).collect()
    }

    /// Returns the field for the bans of a later cell, and the mask of the letters that it has bits for.
    fn forbidden(&self, distance: Variable) -> (Field, u64) {
        let index = self.transition.index_after(distance, |holds| matches!(holds, Holds::Forbidden(_)));
        let Holds::Forbidden(letters) = self.transition.after[index].holds else { unreachable!("it was asked for") };
        (self.after.registers[index], letters)
    }

    /// Makes a table's entry set the bits of these bans.
    fn forbid(&self, bans: &[(Variable, u64)], entry: &mut TableEntry) {
        for &(distance, banned) in bans {
            let (field, letters) = self.forbidden(distance);
            letters_of(banned).for_each(|letter| entry.set(ban_bit(field, letters, letter), 1));
        }
    }

    /// Makes a table's entry add an amount to the outputs of its account.
    fn pay(&self, account: Account, amount: i64, payees: &[Account], entry: &mut TableEntry) {
        self.outputs_of(account, payees).for_each(|(output, sign)| entry.add(output, sign * amount));
    }

    /// Returns the table of what each way does in every state: the cells that it covers, its bans and its amounts.
    fn ways_table(&self, payees: &[Account]) -> Table {
        let ways = &self.transition.ways;
        Table::new(Field::default(), 0..ways.len(), |_, way, entry| {
            let Way { choice, bans, .. } = &ways[way];
            for &(distance, letter) in &choice.covers {
                let index = self.transition.index_after(distance, |holds| holds == Holds::Cover);
                entry.set(self.after.registers[index], u64::from(letter) + 1);
            }
            self.forbid(bans, entry);
            choice.amounts.iter().for_each(|&(account, amount)| self.pay(account, amount, payees, entry));
            true
        })
    }

    /// Returns the table that takes one constraint or term past the cell.
    fn reader_table(&self, reader: &Reader, payees: &[Account]) -> Table {
        let RegisterTransition { ways, letters, .. } = self.transition;
        let field = reader.from.map_or_else(Field::default, |from| self.before.registers[from]);
        Table::new(field, ways.iter().map(|way| way.letter), |value, way, entry| {
            // A field may have room for more values than there are residuals. Those values never occur.
            let Some(derivative) = reader.reading.derivatives.get(value as usize * letters + ways[way].letter) else {
                return true;
            };
            let Some(derivative) = derivative else { return false };
            reader.to.inspect(|&to| entry.set(self.after.registers[to], derivative.index));
            self.forbid(&derivative.bans, entry);
            reader.account.inspect(|&account| self.pay(account, derivative.amount, payees, entry));
            true
        })
    }

    /// For a register of a cover or of bans, returns the table that rules out the ways that conflict with it.
    fn guard_table(&self, StateRegister { due, holds, .. }: StateRegister, field: Field) -> Option<Table> {
        // This gives the letter that a way puts on the register's cell, if any, and whether the way needs that cell to
        // be covered already.
        let letter_given = |way: &Way| match due {
            0 => Some((way.choice.letter, way.is_covered)),
            _ => way.choice.covers.iter().find(|cover| cover.0 == due).map(|&(_, letter)| (letter, false)),
        };
        if matches!(holds, Holds::Residual(..)) || self.transition.ways.iter().all(|way| letter_given(way).is_none()) {
            return None;
        }
        let given = self.transition.ways.iter().map(letter_given).collect_vec();
        Some(Table::new(field, given.iter(), |value, way, _| match (given[way], holds) {
            (None, _) => true,
            (Some((letter, _)), Holds::Forbidden(letters)) => {
                letters >> letter & 1 == 0 || ban_bit(Field::default(), letters, letter).read(value) == 0
            }
            (Some((letter, is_covered)), _) => value == if is_covered { u64::from(letter) + 1 } else { 0 },
        }))
    }

    /// Returns a total's update as a table, unless the field is too wide or the amount depends on more than the way.
    ///
    /// There is no table either if the condition has a fault at some total, since that is an error only if the total
    /// occurs.
    fn total_table(&self, update: TotalUpdate, before: Field, after: Field) -> Option<Table> {
        let RegisterTransition { ways, readers, .. } = self.transition;
        let payers = readers.iter().filter(|reader| reader.account == Some(update.account)).collect_vec();
        let varies = |reader: &&Reader| reader.from.is_some_and(|from| self.before.registers[from].bits > 0);
        let is_scored = self.site.scores().any(|(account, _)| account == update.account);
        if before.bits >= self.table_bits || payers.iter().any(varies) || is_scored {
            return None;
        }
        let amount = |way: &Way| -> i64 {
            let own = way.choice.amounts.iter().filter(|paid| paid.0 == update.account).map(|paid| paid.1);
            let terms = payers.iter().filter_map(|reader| reader.reading.derivatives[way.letter].as_ref());
            own.chain(terms.map(|derivative| derivative.amount)).sum()
        };
        let (amounts, mut is_sound) = (ways.iter().map(amount).collect_vec(), true);
        let table = Table::new(before, amounts.iter(), |contents, way, entry| {
            let next = update.apply(contents, amounts[way], self.conditions);
            is_sound &= next.is_ok();
            next.ok().flatten().map(|contents| entry.set(after, contents)).is_some()
        });
        is_sound.then_some(table)
    }
}

/// Yields the letters of a mask in ascending order.
fn letters_of(mask: u64) -> impl Iterator<Item = u32> {
    (0..u64::BITS - mask.leading_zeros()).filter(move |letter| mask >> letter & 1 == 1)
}

/// Returns the bit for one letter, in a register that has bits for the mask `letters`.
fn ban_bit(register: Field, letters: u64, letter: u32) -> Field {
    Field { shift: register.shift + (letters & ((1 << letter) - 1)).count_ones(), bits: 1, ..register }
}
