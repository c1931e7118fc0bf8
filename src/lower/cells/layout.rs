//! Lays a rule out on a frame: what each cell may hold, and what is born and closed there.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use itertools::{Itertools, chain};

use super::{
    compile::{Compiler, absence, evaluate},
    function::{FALSE, Function, Functions, Variable},
    period::{band, span_of},
    plugs::Ties,
    split::Splitter,
    tally::{Condition, Tally, settle},
    ties,
    tiles::{Alphabet, Placement},
};
use crate::{
    error::Result,
    intern::Interner,
    limits::Limits,
    lower::{frame::Frame, grade_overflow},
    model::{
        CellRule, GradeTerm, Sum,
        expr::{Binary, Expr, Node},
    },
};

/// Where an amount goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Account {
    /// The grade at this place in a label.
    Grade(u32),
    Sum(Tally),
}

/// One way to fill a cell that no earlier tile covers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Choice {
    pub(super) letter: u32,
    /// The later cells that its tile covers, with their letters.
    pub(super) covers: Vec<(Variable, u32)>,
    pub(super) amounts: Vec<(Account, i64)>,
    /// Constraints that come with it, and its flags for plugs across seams.
    pub(super) demands: Vec<Function>,
    pub(super) gives: u8,
    /// 1 more than the value, or than the number of the tile's part that lies here. 0 if nothing is chosen.
    pub(super) pick: u32,
}

/// What happens at one cell. Its functions are seen from this cell, the first that they read.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub(super) choices: Vec<Choice>,
    pub(super) constraints: Vec<Function>,
    pub(super) terms: Vec<(Account, Function)>,
    /// By letter; empty where nothing is linked.
    pub(super) ties: Vec<Ties>,
    /// The sums that nothing adds to after this cell.
    pub(super) closes: Vec<Tally>,
    /// Residuals that wait further below than this belong to the end of the board, and come no nearer here.
    pub(super) waits_beyond: Option<u32>,
}

pub(super) struct Layout {
    pub(super) functions: Functions,
    pub(super) splitter: Splitter,
    pub(super) sites: Interner<Site>,
    /// The distinct rows, each a site for each column.
    pub(super) kinds: Interner<Vec<u32>>,
    /// The kind of each row of the frame.
    pub(super) order: Vec<usize>,
    /// For each grade, whether a term of it can be negative.
    pub(super) can_fall: Vec<bool>,
    pub(super) counters: u32,
    pub(super) conditions: Vec<Condition>,
    /// The sums that are checked at the end of the board.
    pub(super) finals: Vec<Tally>,
}

/// A [`Layout`] in the making, with a site for every place of the frame.
struct Draft<'a> {
    frame: &'a Frame<'a>,
    alphabet: &'a Alphabet,
    limits: &'a Limits,
    places: Vec<Site>,
    layout: Layout,
}

impl Layout {
    /// `repeats` says that the frame stands in for longer boards.
    pub(super) fn new(
        rule: &CellRule,
        frame: &Frame,
        grades: &[usize],
        repeats: bool,
        limits: &Limits,
    ) -> Result<Self> {
        let all_grades = rule.grades();
        let terms = || grades.iter().map(|&grade| &all_grades[grade].term);
        let cell_terms =
            terms().filter_map(|term| if let GradeTerm::EachCell(expr) = term { Some(expr) } else { None });
        let in_use: Vec<&Expr> =
            chain!(&rule.required, rule.sums.iter().map(|sum| &sum.of), cell_terms, &rule.connectivity.members)
                .collect();
        let alphabet = Alphabet::new(rule, frame, &in_use);
        limits.require(
            frame.holes.len() as f64 * (200 + 64 * alphabet.len().max(alphabet.parts())) as f64,
            "lowering the rule",
        )?;
        let layout = Self {
            functions: Functions::new(alphabet.len().max(1)),
            splitter: Splitter::default(),
            sites: Interner::default(),
            kinds: Interner::default(),
            order: Vec::new(),
            can_fall: vec![false; grades.len()],
            counters: 0,
            conditions: Vec::new(),
            finals: Vec::new(),
        };
        let mut draft =
            Draft { frame, alphabet: &alphabet, limits, places: vec![Site::default(); frame.holes.len()], layout };

        draft.add_choices(rule, terms().positions(|term| matches!(term, GradeTerm::EachTile)).collect());
        // With no letters no cell can be filled, and there is nothing to compile.
        if alphabet.len() > 0 || frame.cells().next().is_none() {
            draft.add_constraints(rule)?;
            ties::add(&rule.connectivity, frame, &alphabet, &mut draft.layout.functions, &mut draft.places)?;
            for (place, term) in (0..).zip(terms()) {
                if let GradeTerm::EachCell(expr) = term {
                    let mut compiler = Compiler::new(expr, frame, &alphabet)?;
                    for cell in frame.cells() {
                        let term = compiler.value(&mut draft.layout.functions, cell)?;
                        draft.layout.can_fall[place as usize] |=
                            draft.layout.functions.range(term).is_ok_and(|(least, _)| least < 0);
                        draft.add_term(cell, Account::Grade(place), term);
                    }
                }
            }
            for sum in &rule.sums {
                draft.add_sum(sum, repeats)?;
            }
        }

        let Draft { mut places, mut layout, .. } = draft;
        layout.functions.check()?;
        for row in places.chunks_mut(frame.columns) {
            let sites = row.iter_mut().map(|site| {
                site.choices.sort_unstable();
                site.constraints.sort_unstable();
                site.constraints.dedup();
                site.terms.sort_unstable();
                site.closes.sort_unstable();
                layout.sites.number(std::mem::take(site))
            });
            let sites = sites.collect();
            layout.order.push(layout.kinds.number(sites) as usize);
        }
        Ok(layout)
    }

    /// The kind of row that is like `kind`, but brings nothing nearer that waits more than `span` rows below.
    pub(super) fn waiting_copy(&mut self, kind: usize, span: usize) -> usize {
        let sites = self.kinds[kind as u32].clone().into_iter().map(|site| {
            let site = Site { waits_beyond: Some(span as u32), ..self.sites[site].clone() };
            self.sites.number(site)
        });
        let sites = sites.collect();
        self.kinds.number(sites) as usize
    }

    fn add_condition(&mut self, condition: Condition) -> u32 {
        self.conditions.push(condition);
        self.conditions.len() as u32 - 1
    }

    fn new_counter(&mut self) -> u32 {
        self.counters += 1;
        self.counters - 1
    }
}

/// The cells of one total of a sum.
#[derive(Default)]
struct Group {
    terms: Vec<(usize, Function)>,
    /// The first and the last cell at which anything is added.
    life: Option<(usize, usize)>,
    /// The sum's condition at its cells, by the position and data that it reads there.
    tests: BTreeMap<Vec<i64>, Expr>,
}

impl Draft<'_> {
    fn add_choices(&mut self, rule: &CellRule, tile_grades: Vec<usize>) {
        let plain = |letter| Choice { letter, ..Choice::default() };
        let mut amounts =
            vec![tile_grades.iter().map(|&place| (Account::Grade(place as u32), 1)).collect_vec(); rule.tiles.len()];
        for (tile, amounts) in rule.tiles.iter().zip(&mut amounts) {
            if let Some(uses) = tile.uses {
                let test = Node::Binary(
                    Binary::Equal,
                    Node::Total.into(),
                    Node::Int(uses.try_into().unwrap_or(i64::MAX)).into(),
                );
                let condition = self.layout.add_condition(Condition {
                    tests: vec![Expr::built(test, "uses")],
                    can_fall: false,
                    can_rise: true,
                });
                let tally = Tally { counter: self.layout.new_counter(), condition };
                self.layout.finals.push(tally);
                amounts.push((Account::Sum(tally), 1));
            }
        }
        for cell in 0..self.places.len() {
            if self.frame.holes[cell] {
                self.places[cell].choices.push(plain(0));
            } else if rule.tiles.is_empty() {
                let values = self.frame.pin(cell).map_or(0..rule.values, |pin| pin..pin + 1);
                self.places[cell].choices = values.map(|value| Choice { pick: value + 1, ..plain(value) }).collect();
            } else {
                for Placement { tile, cell, letter, part, covers } in self.alphabet.placements(self.frame, cell) {
                    self.places[cell].choices.push(Choice {
                        covers,
                        amounts: amounts[tile].clone(),
                        pick: part + 1,
                        ..plain(letter)
                    });
                }
            }
        }
    }

    fn add_constraints(&mut self, rule: &CellRule) -> Result<()> {
        let frame = self.frame;
        for picture in &rule.forbidden {
            self.limits.report("building", None)?;
            for cell in frame.cells() {
                let absent = absence(picture, frame, self.alphabet, &mut self.layout.functions, cell)?;
                self.add_constraint(cell, absent);
            }
        }
        for expr in &rule.required {
            self.limits.report("building", None)?;
            let mut compiler = Compiler::new(expr, frame, self.alphabet)?;
            for cell in frame.cells() {
                let holds = compiler.truth(&mut self.layout.functions, cell)?;
                self.add_constraint(cell, holds);
            }
        }
        Ok(())
    }

    fn add_constraint(&mut self, cell: usize, holds: Function) {
        if holds == FALSE {
            return self.places[cell].constraints.push(FALSE);
        }
        for (first, part) in self.layout.splitter.anchored_parts(&mut self.layout.functions, holds) {
            self.places[cell.wrapping_add_signed(first as isize)].constraints.push(part);
        }
    }

    fn add_term(&mut self, cell: usize, account: Account, term: Function) {
        if term != FALSE {
            let (first, term) = self.layout.functions.anchor(term).unwrap_or((0, term));
            self.places[cell.wrapping_add_signed(first as isize)].terms.push((account, term));
        }
    }

    fn add_sum(&mut self, sum: &Sum, repeats: bool) -> Result<()> {
        let frame = self.frame;
        let mut compiler = Compiler::new(&sum.of, frame, self.alphabet)?;
        let mut groups: BTreeMap<i64, Group> = BTreeMap::new();
        let (mut can_fall, mut can_rise) = (false, false);
        if sum.per.is_none() {
            // The board has a total even if it has no cells. A condition on position then has no cell to hold at.
            let tests = &mut groups.entry(0).or_default().tests;
            if !sum.is.node.contains(|node| matches!(node, Node::X | Node::Y | Node::Data(..))) {
                let (test, seen) = settle(&sum.is, frame, 0)?;
                tests.insert(seen, test);
            }
        }
        for cell in frame.cells() {
            let group = groups.entry(sum.per.as_ref().map_or(Ok(0), |per| evaluate(per, frame, cell))?).or_default();
            let functions = &mut self.layout.functions;
            let term = compiler.value(functions, cell)?;
            let ((least, most), support) =
                (functions.range(term).map_err(|_| grade_overflow())?, functions.support(term));
            // A term over several cells pays its least value first and the rest later.
            (can_fall, can_rise) = (can_fall || least < 0, can_rise || most > 0 || support.len() > 1);
            let [first, last] = [support.first(), support.last()]
                .map(|variable| cell.wrapping_add_signed(*variable.unwrap_or(&0) as isize));
            group.life = Some(group.life.map_or((first, last), |life| (life.0.min(first), life.1.max(last))));
            group.terms.push((cell, term));
            let (test, seen) = settle(&sum.is, frame, cell)?;
            group.tests.insert(seen, test);
        }

        let (band, span) =
            (sum.per.as_ref().and_then(|per| band(frame.view, &per.node)), span_of(frame.view, &sum.of.node));
        let in_turn =
            band.filter(|_| repeats).map(|rows| (rows, (0..=span).map(|_| self.layout.new_counter()).collect_vec()));
        let stays_open = sum.per.is_none() || (repeats && band.is_none());
        let mut closing: BinaryHeap<Reverse<(usize, u32)>> = BinaryHeap::new();
        let mut conditions: BTreeMap<Vec<Vec<i64>>, u32> = BTreeMap::new();
        for (key, Group { terms, life, tests }) in groups.into_iter().sorted_by_key(|(_, group)| group.life) {
            let (first, last) = life.unwrap_or_default();
            let counter = match (&in_turn, closing.peek()) {
                // A band that a ring's seam runs through stays open while all the others come and go.
                (Some((rows, _)), _) if last - first >= (rows + span) * frame.columns => self.layout.new_counter(),
                (Some((_, counters)), _) => counters[key as usize % counters.len()],
                (None, Some(&Reverse((closed, counter)))) if closed < first => {
                    closing.pop().map_or(counter, |_| counter)
                }
                (None, _) => self.layout.new_counter(),
            };
            let (seen, tests) = tests.into_iter().unzip();
            let condition = *conditions
                .entry(seen)
                .or_insert_with(|| self.layout.add_condition(Condition { tests, can_fall, can_rise }));
            let tally = Tally { counter, condition };
            if stays_open {
                self.layout.finals.push(tally);
            } else {
                self.places[last].closes.push(tally);
                closing.push(Reverse((last, counter)));
            }
            for (cell, term) in terms {
                self.add_term(cell, Account::Sum(tally), term);
            }
        }
        Ok(())
    }
}
