//! Integers and fractions, on every strategy and in every question.

use dashu_int::IBig;
use dashu_ratio::RBig;
use proptest::{prelude::*, sample::select};
use rowsweep::{Board, Counter, ErrorKind, Number, Query, Question, Shard, Side, Weight, Wrap, brute_force};

use super::{HARD_SQUARES, ISING, assert_rounds, evaluated, fraction, weighted};
use crate::boards::random::{is_small, lattices, rules_on_cells, rules_on_edges, tilings};
use crate::boards::rule;
use crate::common::{conditions, seeded, settings, strategies};
use crate::wholes::random::rules_with_wholes;

/// Asserts that a residue times the denominator of the true value is its numerator.
#[track_caller]
fn assert_residue(residue: &Number, exact: &RBig, modulus: u64) {
    let difference = fraction(residue).numerator() * exact.denominator() - exact.numerator();
    assert_eq!(difference % IBig::from(modulus), IBig::ZERO, "{residue} for {exact} modulo {modulus}");
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn random_rules_match_their_tables(
        text in prop_oneof![rules_on_cells(), rules_on_edges(), tilings(), rules_with_wholes()],
        board in lattices(),
        weights in select(vec![["-1", "2"], ["3", "-7/5"], ["5/7", "1"], ["1/2147483647", "-12345678901234567890"]]),
        (simd, threads, modulus) in conditions(),
    ) {
        let rule = rule(&text);
        if !rule.grades().is_empty() && is_small(&text, &board, 3000) && let Ok(table) = brute_force(&rule, &board) {
            let counter = Counter::new(rule.clone()).with_settings(settings(simd, threads));
            let exact = evaluated(&table, &weights);
            for strategy in strategies(&counter, Question::Count, &board) {
                let query = weighted(&rule, &weights).strategy(&strategy);
                assert_eq!(fraction(&counter.weighted_count(&board, &query)?), exact, "{strategy}");
                match counter.weighted_count(&board, &query.modulo(modulus)) {
                    Ok(residue) => assert_residue(&residue, &exact, modulus),
                    Err(error) => assert!(error.to_string().contains("inverse"), "{error}"),
                }
                match counter.weighted_count(&board, &weighted(&rule, &["0.3", "1.5e+40"]).strategy(&strategy)) {
                    Ok(decimal) => assert_rounds(&decimal, &evaluated(&table, &["3/10", &format!("15{:039}", 0)])),
                    Err(error) => assert_eq!(strategy, "recurrence", "{error}"),
                }
            }
        }
    }
}

#[test]
fn clusters_give_the_chromatic_polynomial() {
    let clusters = rule("on = 'edges'\n[[component]]\nname = 'clusters'");
    let board = Board::new(4, 5).with_wrap(Wrap::X);
    for colours in [2, 3, 5] {
        let proper = rule(&format!("values = {colours}\nrequire = 'count(ahead, v) == 0'"));
        let query = Query::new().weight("edges", -1).weight("clusters", colours);
        let polynomial = Counter::new(clusters.clone()).weighted_count(&board, &query).unwrap();
        assert_eq!(polynomial.to_string(), Counter::new(proper).count(&board, &Query::new()).unwrap().to_string());
    }
}

#[test]
fn a_table_lists_the_grade_that_has_no_weight() {
    let (counter, board) = (Counter::new(rule(ISING)), Board::new(3, 4));
    let table = brute_force(counter.rule(), &board).unwrap();
    let query = Query::new().weight("broken", "-2/3".parse::<Weight>().unwrap());
    let answer = counter.weighted_answer(Question::Table, &board, &query).unwrap();
    assert_eq!((answer.grades, answer.entries.len()), (vec!["up".to_owned()], 13));
    for entry in answer.entries {
        let own = Vec::from_iter(table.iter().filter(|other| other.grades[1] == entry.grades[0]).cloned());
        assert_eq!(fraction(&entry.count), evaluated(&own, &["-2/3", "1"]));
    }
}

#[test]
fn long_strategies_agree_far_out() {
    let counter = Counter::new(rule(HARD_SQUARES));
    let query = weighted(counter.rule(), &["-3/7"]).modulo(1_000_000_007);
    let residue = |board: &str, strategy| {
        counter.weighted_count(&board.parse().unwrap(), &query.clone().strategy(strategy)).unwrap()
    };
    assert_eq!(residue("4x10^18", "power"), residue("4x10^18", "recurrence"));
    assert_eq!(residue("4x5000", "cells"), residue("4x5000", "recurrence"));
}

#[test]
fn a_fraction_of_few_pieces_stays_short_on_any_board() {
    let (counter, board) = (Counter::new(rule(HARD_SQUARES)), "3x10^9".parse().unwrap());
    let (table, query) = (counter.table(&board, &Query::new().up_to(3)).unwrap(), weighted(counter.rule(), &["-2/3"]));
    for (least, most) in [(3, 3), (1, 3)] {
        let total = counter.weighted_count(&board, &query.clone().grade_in(least..=most)).unwrap();
        assert_eq!(fraction(&total), evaluated(&table[least as usize..], &["-2/3"]));
    }
}

#[test]
fn a_formula_expands_to_the_sequence() {
    let (counter, board) = (Counter::new(rule(HARD_SQUARES)), Board::new(3, 0));
    let query = weighted(counter.rule(), &["-2/5"]);
    let mut terms = Vec::new();
    let keep = |_, term: Number| {
        terms.push(fraction(&term));
        Ok(())
    };
    counter.weighted_sequence(&board, Side::Length, 0.into()..=20.into(), &query, keep).unwrap();
    let formula = counter.formula(&board, Side::Length, &query).unwrap();
    for n in formula.holds_from()..terms.len() {
        let coefficients = formula.recurrence().into_iter().map(|each| each.to_string().parse::<RBig>().unwrap());
        let products = coefficients.zip(terms[..n].iter().rev()).map(|(coefficient, term)| coefficient * term);
        assert_eq!(products.fold(RBig::ZERO, |sum, product| sum + product), terms[n]);
    }
    assert_eq!(terms[4], evaluated(&brute_force(counter.rule(), &Board::new(3, 4)).unwrap(), &["-2/5"]));
}

#[test]
fn shards_merge_to_the_fraction() {
    let (counter, board) = (Counter::new(rule(ISING)), Board::new(4, 12));
    let query = weighted(counter.rule(), &["-5/3", "2"]);
    let shard = |part| counter.shard(Question::Count, &board, &query, part, 3).unwrap().to_string().parse().unwrap();
    let merged = Shard::weighted_merge(&[1, 2, 3].map(shard)).unwrap();
    assert_eq!(merged.entries[0].count, counter.weighted_count(&board, &query).unwrap());
}

#[test]
fn zero_has_no_negative_power() {
    let (counter, query) = (Counter::new(rule("grades.g = 'v - x'")), Query::new().weight("g", 0));
    assert_eq!(counter.weighted_count(&Board::new(1, 5), &query).unwrap().to_string(), "1");
    assert_eq!(counter.weighted_count(&Board::new(2, 5), &query).unwrap_err().kind(), ErrorKind::BadInput);
}
