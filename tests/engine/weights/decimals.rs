//! Decimal weights: their error bound, their range, and their independence of threads.

use rowsweep::{Board, Counter, Query, Question, Simd, Weight, Wrap};

use super::{HARD_SQUARES, ISING, assert_rounds, fraction, weighted};
use crate::boards::rule;
use crate::common::{settings, strategies};

#[test]
fn extreme_weights_keep_their_digits() {
    // In the last rule only the lightest states are accepted, so those must not vanish beside the others.
    let rules = [HARD_SQUARES, ISING, "forbid = '1/0'\nrequire = 'y < length - 1 or v == 0'"];
    let pairs = [
        (["1.0e-300", "7.0e+250"], ["1/10^300", "7e250"]),
        (["3.0e+200", "2.5e-9"], ["3e200", "25/10^10"]),
        (["0.999", "1.001"], ["999/1000", "1001/1000"]),
    ];
    for (text, wrap, (decimals, fractions)) in itertools::iproduct!(rules, [Wrap::None, Wrap::XY], pairs) {
        let (counter, board) = (Counter::new(rule(text)), Board::new(3, 8).with_wrap(wrap));
        let exact = fraction(&counter.weighted_count(&board, &weighted(counter.rule(), &fractions)).unwrap());
        for strategy in strategies(&counter, Question::Count, &board).iter().filter(|name| *name != "recurrence") {
            let query = weighted(counter.rule(), &decimals).strategy(strategy);
            let decimal = counter.weighted_count(&board, &query).unwrap();
            assert!(decimal.relative_error() < 1e-12, "{strategy}");
            assert_rounds(&decimal, &exact);
        }
    }
}

#[test]
fn random_couplings_are_bound_as_the_sweep_goes() {
    let text = "grades = { bonds = 'w * has(0, 1) * (2 * (v == at(0, 1)) - 1) + (w - x) * (v == at(1, 0))', up = 'v' }";
    let couplings = |y: i64| (0..5).map(|x| (x * 7919 + y * y * 104_729) % 601 - 300).collect();
    let grid = Vec::from_iter((0..7).map(couplings));
    let (counter, board) = (Counter::new(rule(text)), Board::new(5, 7).with_data("w", &grid).unwrap());
    // The second pair is past the range of doubles.
    for (decimals, fractions) in [(["0.99", "1.5"], ["99/100", "3/2"]), (["16.0", "0.25"], ["16", "1/4"])] {
        for pieces in [Query::new(), Query::new().named_grade("up", 9)] {
            let total = |weights: [&str; 2], strategy| {
                let [bonds, up] = weights.map(|weight| weight.parse::<Weight>().unwrap());
                let query = pieces.clone().weight("bonds", bonds).weight("up", up).strategy(strategy);
                counter.weighted_count(&board, &query).unwrap()
            };
            assert_rounds(&total(decimals, "template"), &fraction(&total(fractions, "frontier")));
        }
    }
}

#[test]
fn a_long_board_neither_overflows_nor_loses_its_digits() {
    // On one column with the weight 2 the total is (2^(n + 2) - (-1)^n) / 3. The digits are those of mpmath.
    let counter = Counter::new(rule(HARD_SQUARES));
    let total = counter.weighted_count(&"1x10^15".parse().unwrap(), &weighted(counter.rule(), &["2.0"])).unwrap();
    assert_eq!(total.to_string(), "2.09002978606e+301029995663981");
}

#[test]
fn a_settled_vector_jumps_to_the_digits_of_squaring() {
    // Keeping a grade to its one value takes a second lane, which is never left to settle.
    let counter = Counter::new(rule("grades = { broken = 'count(ahead, 1 - v)', corner = 'v * (x + y == 0)' }"));
    let query = Query::new().weight("broken", "0.4".parse::<Weight>().unwrap()).strategy("power");
    for board in ["5x10^18", "5x1000000000000001"] {
        let total = |query: &Query| counter.weighted_count(&board.parse().unwrap(), query).unwrap();
        let (whole, half) = (total(&query), total(&query.clone().named_grade("corner", 1)));
        let ((mantissa, twos), (half_mantissa, half_twos)) = (whole.in_twos(), half.in_twos());
        assert!(whole.relative_error() < 1e-12 && twos == half_twos + 1, "{whole}");
        assert!((mantissa - half_mantissa).abs() < 1e-12, "{whole} and {half}");
    }
}

#[test]
fn threads_and_instruction_sets_change_no_bit() {
    for strategy in ["auto", "cells", "ranked", "frontier"] {
        let total = |(simd, threads)| {
            let counter = Counter::new(rule(ISING)).with_settings(settings(simd, threads));
            let query = weighted(counter.rule(), &["0.41", "1.07"]).strategy(strategy);
            counter.weighted_count(&Board::new(14, 15), &query).unwrap()
        };
        let [first, second, third] = [(Simd::Scalar, 1), (Simd::Avx2, 2), (Simd::Avx512, 3)].map(total);
        assert!(first == second && second == third, "{strategy}");
    }
}
