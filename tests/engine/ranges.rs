//! Ranges of a grade in every kind of question, against brute force and against sums of single grades.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};
use rowsweep::{Arguments, Board, Count, Counter, Entry, Problem, Query, Question, Rule, Shard, Side, brute_force};

use crate::common::strategies;

const TWO_GRADES: &str = "values = 3\nforbid = ['11', '2/0']\n[grades]\na = '2 * (v == 1)'\nb = '(v == 2) * (x - 1)'\n";

fn rule(text: &str) -> Rule {
    Problem::from_toml("p.toml", text).unwrap().rule(&Arguments::new()).unwrap()
}

#[test]
fn tables_optima_and_shards_of_a_range_match_brute_force() {
    let with_sum = format!("{TWO_GRADES}[[sum]]\nof = 'v == 0'\nis = 's % 2 == 1'");
    for (text, range) in
        iproduct!([TWO_GRADES, &with_sum], [1..=6, -5..=2, 3..=3, 7..=i64::MAX, i64::MIN..=i64::MAX, 90..=99])
    {
        let (rule, board) = (rule(text), Board::new(3, 3));
        let mut by_b = BTreeMap::<i64, Count>::new();
        for entry in brute_force(&rule, &board).unwrap().iter().filter(|entry| range.contains(&entry.grades[0])) {
            let sum = by_b.entry(entry.grades[1]).or_default();
            *sum = &*sum + &entry.count;
        }
        let table = by_b.into_iter().map(|(b, count)| Entry::new(vec![b], count)).collect_vec();
        let (counter, query) = (Counter::new(rule), Query::new().named_grade_in("a", range));
        for strategy in strategies(&counter, Question::Max, &board) {
            let query = query.clone().strategy(&strategy);
            if let Ok(found) = counter.table(&board, &query) {
                assert_eq!(found, table, "{query:?}");
                assert_eq!(counter.max(&board, &query).unwrap().as_ref(), table.last(), "{query:?}");
                assert_eq!(counter.min(&board, &query).unwrap().as_ref(), table.first(), "{query:?}");
            } else {
                assert_eq!(strategy, "power", "only that strategy declines a grade that can fall");
            }
        }
        let merged = |question, parts| {
            let shard = |part| counter.shard(question, &board, &query, part, parts).unwrap();
            Shard::merge(&(1..=parts).map(shard).collect_vec()).unwrap().entries
        };
        assert_eq!(merged(Question::Table, 9), table);
        assert_eq!(merged(Question::Count, 2)[0].count, table.iter().map(|entry| &entry.count).sum::<Count>());
    }
}

#[test]
fn long_boards_and_formulas_add_up_their_grades() {
    let dominoes = "[[tile]]\nname = 'a'\nshape = '##'\norient = 'all'";
    for text in ["forbid = '1../..1'\norient = 'all'", dominoes] {
        let counter = Counter::new(rule(text));
        let added = |length: u64| -> Count {
            let each = (2..=5).map(|grade| counter.count(&Board::new(3, length), &Query::new().grade(grade)).unwrap());
            each.collect_vec().iter().sum()
        };
        let query = Query::new().grade_in(2..=5);
        assert_eq!(counter.count(&Board::new(3, 10u64.pow(18)), &query).unwrap(), added(10u64.pow(18)));

        let mut terms = Vec::new();
        let keep = |_, count: Count| {
            terms.push(count);
            Ok(())
        };
        counter.sequence(&Board::new(3, 0), Side::Length, 0.into()..=29.into(), &query, keep).unwrap();
        assert_eq!(terms, (0..30).map(added).collect_vec());

        // The denominator times the series is the numerator.
        let formula = counter.formula(&Board::new(3, 0), Side::Length, &query).unwrap();
        for n in 0..30 {
            let products = formula.denominator.iter().zip(terms[..=n].iter().rev());
            let sum: i64 =
                products.map(|(factor, term)| factor.to_i64().unwrap() * term.to_u64().unwrap() as i64).sum();
            assert_eq!(sum, formula.numerator.get(n).map_or(0, |coefficient| coefficient.to_i64().unwrap()), "{text}");
        }
    }
}
