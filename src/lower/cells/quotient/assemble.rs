//! This module puts the layout of a quotient together from that of its cover.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::choices::OrbitChoices;
use super::images::Images;
use super::joining::Joining;
use super::picks::OrbitPicks;
use super::polynomial::{Expansions, SiteTerm};
use super::substitution::CellSubstitution;
use super::totals::{self, CoverTotal};
use crate::error::Result;
use crate::intern::Interner;
use crate::lower::automaton::Lowering;
use crate::lower::cells::function::{FALSE, Function, Functions, TRUE, Variable};
use crate::lower::cells::layout::{Layout, Purpose};
use crate::lower::cells::linking::Linking;
use crate::lower::cells::prepaid::prepay_tiles;
use crate::lower::cells::site::{Account, SiteRule, Tally};
use crate::lower::label::grade_overflow;
use crate::model::expr::{Binary, Unary};
use crate::model::{CellRule, Connectivity};
use crate::topology::{OrbitOrder, Quotient, SweepOrder};

/// The memory of each site of the cover, apart from its choices, and of each of those.
const SITE_BYTES: usize = 700;
const CHOICE_BYTES: usize = 150;

/// How the rule of the second copy differs from that of the first, as far as can be told without a sweep.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Differences {
    /// Whether it may have other choices, constraints or sums.
    pub(crate) in_constraints: bool,
    /// Whether it may have other members, terminals or links. Only this is not laid out.
    pub(crate) in_components: bool,
    /// The grades that may differ, by their indices in a label.
    pub(crate) in_grades: Vec<usize>,
}

/// Lays a rule out on the quotient of the places of `order`.
pub(crate) fn lay_out(
    rule: &CellRule,
    order: SweepOrder,
    quotient: &Quotient,
    purpose: Purpose,
    lowering: Lowering,
) -> Result<(Layout, Differences)> {
    let cover = cover_layout(rule, &order, purpose, lowering)?;
    let choices: usize = cover.rule_at.iter().map(|&site| cover.sites[site].choices.len()).sum();
    let bytes = cover.bytes + SITE_BYTES * order.len() + CHOICE_BYTES * choices;
    lowering.context.require(bytes as f64, "lowering the rule")?;
    let compared = quotient.compared.as_ref().map(|action| Images::new(rule, &order, action));
    let picks = OrbitPicks::new(rule, order, quotient)?;
    let choices = OrbitChoices::new(rule, &cover, &picks, compared.as_ref())?;

    let Layout { functions: cover_functions, sites: cover_sites, rule_at, accumulators, span, mut ranges, .. } = cover;
    let functions = Functions::new(choices.letters, lowering.context, lowering.most_work);
    let mut assembly = Assembly {
        order: &picks.order,
        cover: rule_at.iter().map(|&site| &cover_sites[site]).collect(),
        choices: &choices,
        substitution: CellSubstitution::new(cover_functions, functions, &choices),
        sites: choices
            .choices
            .iter()
            .map(|choices| SiteRule { choices: choices.clone(), ..SiteRule::default() })
            .collect(),
        differences: Differences { in_constraints: choices.has_lost_choice, ..Differences::default() },
    };
    assembly.add_constraints(rule, purpose != Purpose::Registers || compared.is_some())?;
    (0..lowering.grades.len()).try_for_each(|index| assembly.add_grade(index))?;
    let all = (0..choices.summands.len()).flat_map(|copy| assembly.totals(copy, &accumulators.finals)).collect();
    let members =
        assembly.cover.iter().map(|site| site.terms.iter().find(|term| matches!(term.0, Account::Feature { .. })));
    let members = members.map(|term| term.map_or(FALSE, |term| term.1)).collect();

    let Assembly { substitution: CellSubstitution { cover, mut functions, .. }, mut sites, mut differences, .. } =
        assembly;
    let mut conditions = accumulators.conditions;
    // The edges of one cell may now lie at two sites, and a term over those pays its least value first.
    conditions.iter_mut().for_each(|condition| condition.can_rise |= rule.connectivity.on_edges);
    let distinct = totals::distinct(all, &conditions, &mut functions);
    differences.in_constraints |= distinct.iter().any(|total| total.copy == 1);
    let accumulators = totals::file(distinct, conditions, &mut functions, &mut sites);

    let linking = Linking::new(rule, &picks.order, purpose.slot_use())?;
    let (slots, demands) = (linking.slots(), linking.demands(rule));
    if rule.connectivity.is_asked() {
        let joining = Joining { linking, order: &picks.order, choices: &choices, members, cover: &cover };
        for (place, site) in sites.iter_mut().enumerate() {
            site.junctions = joining.junctions(place)?;
        }
        if let Some(action) = &quotient.compared {
            differences.in_components = !joining.is_kept_by(action.motion, rule)?;
        }
    }
    if compared.is_some() {
        ranges.values_mut().for_each(|range| *range = (i64::MIN, i64::MAX));
    }

    let (rule_at, columns, kinds) = (vec![0; sites.len()], picks.order.columns(), Interner::default());
    let mut layout = Layout {
        functions,
        sites: Interner::default(),
        rule_at,
        kinds,
        columns,
        span,
        ranges,
        accumulators,
        slots,
        demands,
        bytes: 9 * sites.len(),
    };
    for (place, site) in sites.iter_mut().enumerate() {
        add_up_alike(&mut site.terms, &mut layout.functions);
        layout.set_site(place, site);
    }
    cover.check()?;
    layout.functions.check().map(|()| (layout, differences))
}

/// Lays the rule out on the whole board, without its components. Its members become a feature instead.
fn cover_layout(rule: &CellRule, order: &SweepOrder, purpose: Purpose, lowering: Lowering) -> Result<Layout> {
    let Connectivity { on_edges, members, .. } = &rule.connectivity;
    let connectivity =
        Connectivity { is_connected: false, is_acyclic: false, members: None, ..rule.connectivity.clone() };
    let features = members.iter().filter(|_| !on_edges).cloned().collect();
    let local = CellRule { connectivity, features, ..rule.clone() };
    let mut layout = Layout::new(&local, order, Purpose::Cover { repeats: purpose.repeats() }, lowering)?;
    // A tile that pays at once needs no letter to tell its first cell from the images of that cell.
    if !rule.tiles.is_empty() && !rule.connectivity.is_asked() {
        prepay_tiles(&mut layout, lowering.context)?;
    }
    Ok(layout)
}

/// Makes one term of those that pay into the same account and read the same cells, as a term and its image often do.
fn add_up_alike(terms: &mut Vec<(Account, Function)>, functions: &mut Functions) {
    let mut sums = BTreeMap::new();
    for (account, term) in terms.drain(..) {
        let sum = sums.entry((account, functions.support(term))).or_insert(FALSE);
        *sum = functions.binary(Binary::Add, *sum, term);
    }
    terms.extend(sums.into_iter().map(|((account, _), sum)| (account, sum)).filter(|&(_, sum)| sum != FALSE));
}

/// The sites of a quotient while they are filled.
struct Assembly<'a> {
    order: &'a OrbitOrder,
    /// The site rule at each place of the cover.
    cover: Vec<&'a SiteRule>,
    choices: &'a OrbitChoices,
    substitution: CellSubstitution<'a>,
    sites: Vec<SiteRule>,
    differences: Differences,
}

impl Assembly<'_> {
    /// Rewrites a function at a place of one copy of the cover. A constant stays at the site that stands for that place.
    fn rewritten(&mut self, copy: usize, place: usize, function: Function) -> SiteTerm {
        let (site, function) = self.substitution.apply(copy, place, function);
        (site.unwrap_or_else(|| self.site_of(copy, place)), function)
    }

    /// Returns the site that stands for a place of one copy of the cover.
    fn site_of(&self, copy: usize, place: usize) -> usize {
        let motion = self.order.quotient().compared.as_ref().filter(|_| copy == 1).map(|action| action.motion);
        self.order
            .home(motion.map_or(place, |motion| {
                self.order.cover.moved_site(place, motion.inverse(self.order.cover.gluing().sides))
            }))
            .0
    }

    fn add_constraints(&mut self, rule: &CellRule, splits: bool) -> Result<()> {
        for copy in 0..self.choices.summands.len() {
            for place in 0..self.cover.len() {
                // On edges, the choices of the quotient know nothing of the pins.
                let pin = self.order.cover.pin(place).filter(|_| rule.connectivity.on_edges);
                let pin = pin.map(|pin| self.substitution.cover.branch(0, |_, letter| (letter as u32 == pin).into()));
                for constraint in self.cover[place].constraints.iter().copied().chain(pin) {
                    let (site, constraint) = self.rewritten(copy, place, constraint);
                    let parts = match constraint {
                        TRUE => continue,
                        _ if splits && constraint != FALSE => self.substitution.functions.anchored_parts(constraint),
                        _ => vec![(0, constraint)],
                    };
                    parts.into_iter().for_each(|(first, part)| self.add_constraint(copy, site + first as usize, part));
                }
                self.substitution.functions.check()?;
            }
        }
        Ok(())
    }

    fn add_constraint(&mut self, copy: usize, site: usize, constraint: Function) {
        if !self.sites[site].constraints.contains(&constraint) && (copy == 0 || !self.is_implied(site, constraint)) {
            self.sites[site].constraints.push(constraint);
            self.differences.in_constraints |= copy == 1;
        }
    }

    /// Whether a constraint follows from those that read no other cells than it does.
    fn is_implied(&mut self, site: usize, constraint: Function) -> bool {
        let functions = &mut self.substitution.functions;
        let (support, mut all) = (functions.support(constraint), TRUE);
        for &first in support.iter() {
            for &other in &self.sites[site + first as usize].constraints {
                if functions.support(other).iter().all(|&variable: &Variable| support.contains(&(variable + first))) {
                    let other = functions.seen_from(-first, other);
                    all = functions.binary(Binary::And, all, other);
                }
            }
        }
        functions.implies(all, constraint)
    }

    /// Adds a grade. With a second copy it is the difference between the two, which is left out where it is plainly 0.
    fn add_grade(&mut self, index: usize) -> Result<()> {
        let (account, copies) = (Account::Grade(index as u32), 0..self.choices.summands.len());
        let terms = |copy| {
            let own = self.cover.iter().enumerate().flat_map(|(place, site)| std::iter::repeat(place).zip(&site.terms));
            let own = own.filter(|(_, term)| term.0 == account).map(|(place, term)| (place, term.1)).collect_vec();
            own.into_iter().map(|(place, term)| self.rewritten(copy, place, term)).collect_vec()
        };
        let terms = copies.clone().map(terms).collect_vec();
        let amounts = copies.map(|copy| self.choices.amounts[copy].get(&account)).collect_vec();
        let functions = &mut self.substitution.functions;
        if let [own, image] = &terms[..] {
            if amounts[0] == amounts[1] && Expansions::default().are_equal(functions, own, image) {
                return Ok(());
            }
            self.differences.in_grades.push(index);
        }
        for (copy, (terms, amounts)) in terms.into_iter().zip(amounts).enumerate() {
            for (site, term) in terms {
                self.sites[site]
                    .terms
                    .push((account, if copy == 0 { term } else { functions.unary(Unary::Negate, term) }));
            }
            for (&(site, choice), &amount) in amounts.into_iter().flatten() {
                let amount = if copy == 0 { amount } else { amount.checked_neg().ok_or_else(grade_overflow)? };
                self.sites[site].choices[choice].amounts.push((account, amount));
            }
        }
        Ok(())
    }

    /// Lists the totals of one copy. Those in `finals` stay open to the end.
    fn totals(&mut self, copy: usize, finals: &[Tally]) -> Vec<CoverTotal> {
        let (mut open, mut totals) = (BTreeMap::<Tally, Vec<SiteTerm>>::new(), Vec::new());
        let is_halved = self.order.cover.topology().is_halved();
        for place in 0..self.cover.len() {
            for &(account, term) in &self.cover[place].terms {
                if let Account::Sum(tally) = account {
                    open.entry(tally).or_default().push(self.rewritten(copy, place, term));
                }
            }
            for &tally in &self.cover[place].closes {
                let (terms, closing) = (open.remove(&tally).unwrap_or_default(), Some(self.site_of(copy, place)));
                let is_in_far_half = is_halved && 2 * place >= self.cover.len();
                totals.push(CoverTotal { copy, tally, terms, amounts: BTreeMap::new(), closing, is_in_far_half });
            }
        }
        for &tally in finals {
            let terms = open.remove(&tally).unwrap_or_default();
            let amounts = self.choices.amounts[copy].get(&Account::Sum(tally)).cloned().unwrap_or_default();
            totals.push(CoverTotal { copy, tally, terms, amounts, closing: None, is_in_far_half: false });
        }
        totals
    }
}
