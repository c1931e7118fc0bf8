//! The routes to an exact count, against each other and against a plain dynamic programme in big integers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::common::{conditions, seeded, settings};
use proptest::{collection::vec, prelude::*, sample::select};
use rowsweep::{
    Arguments, Board, Cell, Count, Counter, ExactRoute, Machine, Problem, Query, Question, Rule, Settings, Side, Step,
    Transition, Wrap,
};

const ROUTES: [ExactRoute; 4] = [ExactRoute::Residues, ExactRoute::Limbs, ExactRoute::Halves, ExactRoute::Auto];

/// Each is its source, its target, its grade and its multiplicity.
#[derive(Debug, Clone)]
struct Edges(Vec<(u32, u32, i64, Count)>);

impl Machine for Edges {
    type State = u32;

    fn start(&self, _: usize) -> u32 {
        0
    }

    fn successors(&self, _: Step, state: &u32, push: &mut dyn FnMut(Transition<u32>)) {
        for (_, target, grade, ways) in self.0.iter().filter(|edge| edge.0 == *state) {
            push(Transition::to(*target).grade(*grade).multiplicity(ways.clone()));
        }
    }

    fn accepts(&self, state: &u32) -> bool {
        state % 3 != 2
    }
}

impl Edges {
    /// Returns the counts by grade after each number of steps, from 1.
    fn tables(&self, steps: u64) -> Vec<BTreeMap<i64, Count>> {
        let mut counts = BTreeMap::from([((0, 0), Count::from(1))]);
        let mut step = |_| {
            let (mut next, mut table) = (BTreeMap::<(u32, i64), Count>::new(), BTreeMap::<i64, Count>::new());
            for (source, target, grade, ways) in &self.0 {
                for ((_, before), count) in counts.range((*source, i64::MIN)..=(*source, i64::MAX)) {
                    let sum = next.entry((*target, before + grade)).or_default();
                    *sum = &*sum + &(count * ways);
                }
            }
            for ((_, grade), count) in next.iter().filter(|((state, _), _)| self.accepts(state)) {
                let sum = table.entry(*grade).or_default();
                *sum = &*sum + count;
            }
            counts = next;
            table
        };
        (0..steps).map(&mut step).collect()
    }
}

/// Mostly small, but also on either side of every power of two, up to more than a limb holds.
fn multiplicities() -> impl Strategy<Value = Count> {
    let near = |bits: std::ops::Range<u32>| {
        (bits, select(&["-1", "", "+1"][..])).prop_map(|(bits, off): (u32, _)| format!("2^{bits}{off}"))
    };
    prop_oneof![12 => Just("1".to_owned()), 6 => near(1..14), 3 => near(14..60), 1 => near(60..66)]
        .prop_map(|text| text.parse().unwrap())
}

fn machines() -> impl Strategy<Value = Edges> {
    let edges = |states: u32| vec((0..states, 0..states, 0..3i64, multiplicities()), 1..3 * states as usize + 2);
    (1..5u32).prop_flat_map(edges).prop_map(Edges)
}

/// Returns a counter that takes this route, and the stages that it has reported.
fn watched(rule: Rule, settings: Settings) -> (Counter, Arc<Mutex<Vec<&'static str>>>) {
    let stages = Arc::new(Mutex::new(Vec::new()));
    let told = stages.clone();
    (Counter::new(rule).with_settings(settings.progress(move |now| told.lock().unwrap().push(now.stage))), stages)
}

fn file(text: &str) -> Rule {
    Problem::from_toml("rule.toml", text).unwrap().rule(&Arguments::new()).unwrap()
}

/// Each with a width at which `ranked` has several segments. Some have dead ends, which the way up must leave at 0.
const RULES: [(&str, usize); 8] = [
    ("forbid = '1../..1'\norient = 'all'", 8),
    ("require = 'v == 0 or count(orth, 1) == 0'", 14),
    ("require = 'v == (count(king, 1) == 0)'", 9),
    ("values = 5\nrequire = ['v != at(1, 0)', 'v != at(0, 1)']\ngrades.g = 'v == 2'", 5),
    ("require = 'count(orth, 1) != 2 or (x + y) % 3 == 0'", 7),
    ("[[tile]]\nname = 'a'\nshape = '##/#.'\norient = 'all'\n[[tile]]\nname = 'b'\nshape = '##'", 9),
    ("on = 'edges'\nconnected = true\nrequire = 'degree == 0 or degree == 2'", 7),
    ("on = 'edges'\nacyclic = true\nrequire = 'degree < 3'", 5),
];

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn machines_agree_with_big_integers(
        edges in machines(),
        length in 1..60u64,
        strategy in select(&["cells", "rows", "dense"][..]),
        (simd, threads, _) in conditions(),
    ) {
        let (tables, board, query) = (edges.tables(length), Board::new(1, length), Query::new().strategy(strategy));
        let totals: Vec<Count> = tables.iter().map(|table| table.values().sum()).collect();
        let table: Vec<(i64, Count)> = tables[tables.len() - 1].clone().into_iter().collect();
        for route in ROUTES {
            let counter = Counter::new(Rule::from_machine(edges.clone())).with_settings(settings(simd, threads).exact(route));
            let ask = |question, query: &Query| -> Vec<(i64, Count)> {
                let entries = counter.answer(question, &board, query).unwrap().entries.into_iter();
                entries.map(|entry| (entry.grades[0], entry.count)).collect()
            };
            prop_assert_eq!(&counter.count(&board, &query).unwrap(), &totals[totals.len() - 1], "{:?}", route);
            prop_assert_eq!(&ask(Question::Table, &query), &table, "{:?}", route);
            prop_assert_eq!(ask(Question::Max, &query).pop(), table.last().cloned(), "{:?}", route);
            prop_assert_eq!(ask(Question::Min, &query).pop(), table.first().cloned(), "{:?}", route);
            for (grade, count) in table.iter().step_by(17) {
                prop_assert_eq!(&counter.count(&board, &query.clone().grade(*grade)).unwrap(), count, "{:?}", route);
            }
            let mut terms = Vec::new();
            let keep = |_, count| {
                terms.push(count);
                Ok(())
            };
            counter.sequence(&board, Side::Length, 1.into()..=length.into(), &query, keep).unwrap();
            prop_assert_eq!(&terms, &totals, "{:?}", route);
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn limbs_and_halves_agree_with_residues(
        (text, width) in select(&RULES[..]),
        length in 14..40usize,
        wrap in select(&[Wrap::None, Wrap::None, Wrap::X][..]),
        holes in vec((0..14usize, 0..40usize), 0..3),
        (question, grade) in select(&[(Question::Count, None), (Question::Count, None), (Question::Count, Some(24)), (Question::Table, None), (Question::Min, None)][..]),
        strategy in select(&["ranked", "ranked", "cells"][..]),
        (simd, threads, _) in conditions(),
    ) {
        let width = width - if wrap == Wrap::X { 2 } else { 0 };
        let mut rows = vec![vec![Cell::Free; width]; length];
        holes.into_iter().for_each(|(x, y)| rows[y % length][x % width] = Cell::Hole);
        let board = Board::from_cells(&rows).unwrap().with_wrap(wrap);
        let query = grade.into_iter().fold(Query::new().strategy(strategy), Query::grade);
        let counter = Counter::new(file(text));
        let [by_residues, by_limbs, by_halves, _] = ROUTES.map(|route| {
            counter.clone().with_settings(settings(simd, threads).exact(route)).answer(question, &board, &query).unwrap().entries
        });
        prop_assert_eq!(&by_limbs, &by_residues);
        prop_assert_eq!(&by_halves, &by_residues);
    }
}

/// A hub leads to so many states, and each of those back to it, so a row adds up 2^12 limbs that are all alike.
#[test]
fn nodes_of_high_degree_do_not_overflow() {
    for ways in ["1", "2^20-1", "2^39-1", "2^47-1"] {
        let ways: Count = ways.parse().unwrap();
        let spokes = (1..=4096).flat_map(|spoke| {
            [(0, 3 * spoke + 2, 0, 1.into()), (3 * spoke + 2, 0, 0, &ways + &Count::from(u64::from(spoke)))]
        });
        let edges = Edges(spokes.chain([(0, 0, 0, 1.into())]).collect());
        let expected: Count = edges.tables(31)[30].values().sum();
        for route in [ExactRoute::Limbs, ExactRoute::Halves] {
            let (counter, stages) = watched(Rule::from_machine(edges.clone()), Settings::new().exact(route));
            assert_eq!(counter.count(&Board::new(1, 31), &Query::new().strategy("cells")).unwrap(), expected);
            let has = |stage| stages.lock().unwrap().contains(&stage);
            assert_eq!((has("bounding"), has("meeting")), (false, route == ExactRoute::Halves), "{ways}");
        }
    }
}

#[test]
fn halves_are_taken_where_memory_allows_and_residues_where_it_does_not() {
    let counts = [(1 << 30, "meeting", "bounding"), (45 << 20, "bounding", "meeting")].map(|(memory, taken, left)| {
        let (counter, stages) = watched(file(RULES[1].0), Settings::new().memory(memory));
        let count = counter.count(&Board::new(28, 28), &Query::new().strategy("ranked")).unwrap();
        let stages = stages.lock().unwrap();
        assert!(stages.contains(&taken) && !stages.contains(&left), "{memory}");
        count
    });
    assert_eq!(counts[0], counts[1]);
}
