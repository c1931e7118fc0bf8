//! Weighted samples and marginals, against a listing of all configurations.

use dashu_ratio::RBig;
use itertools::Itertools;
use rowsweep::{Board, Configuration, Counter, ErrorKind, Query};

use super::{HARD_SQUARES, assert_rounds, fraction, weighted};
use crate::boards::rule;

fn pieces(shown: &Configuration) -> usize {
    shown.cells.iter().flatten().filter(|&&value| value == Some(1)).count()
}

fn all(counter: &Counter, board: &Board) -> Vec<Configuration> {
    counter.enumerate(board, &Query::new(), &0.into(), u64::MAX).unwrap().try_collect().unwrap()
}

#[test]
fn samples_come_in_proportion_to_their_weights() {
    let (counter, board, draws) = (Counter::new(rule(HARD_SQUARES)), Board::new(3, 2), 20_000);
    let samples = |weight| -> Vec<Configuration> {
        counter.weighted_sample(&board, &weighted(counter.rule(), &[weight]), 7, draws).unwrap().try_collect().unwrap()
    };
    let (drawn, all) = (samples("5/2"), all(&counter, &board));
    assert_eq!(drawn, samples("2.5"));
    let (counts, weight) = (drawn.iter().counts(), |shown| 2.5f64.powi(pieces(shown) as i32));
    let total: f64 = all.iter().map(weight).sum();
    let deviation = |shown| {
        let expected = draws as f64 * weight(shown) / total;
        (counts[shown] as f64 - expected).powi(2) / expected
    };
    // A chi-squared variable with 16 degrees of freedom passes 39.3 once in a thousand times.
    assert!(counts.len() == 17 && all.iter().map(deviation).sum::<f64>() < 39.3);
}

#[test]
fn marginals_add_up_the_weights() {
    let (counter, board) = (Counter::new(rule(HARD_SQUARES)), Board::new(4, 3));
    let (all, weight) = (all(&counter, &board), "3/10".parse::<RBig>().unwrap());
    for strategy in ["auto", "frontier"] {
        let marginals = |text| {
            counter.weighted_marginals(&board, &weighted(counter.rule(), &[text]).strategy(strategy)).unwrap().cells
        };
        let (fractions, decimals) = (marginals("3/10"), marginals("0.3"));
        for (y, x) in (0..3).cartesian_product(0..4) {
            let users = all.iter().filter(|shown| shown.cells[y][x] == Some(1));
            let exact = users.fold(RBig::ZERO, |sum, shown| sum + weight.pow(pieces(shown) as _));
            assert_eq!(fraction(fractions[y][x].as_ref().unwrap()), exact);
            assert_rounds(decimals[y][x].as_ref().unwrap(), &exact);
        }
    }
}

#[test]
fn a_negative_weight_is_no_probability() {
    let (counter, board) = (Counter::new(rule(HARD_SQUARES)), Board::new(2, 2));
    let query = weighted(counter.rule(), &["-1"]);
    assert_eq!(counter.weighted_sample(&board, &query, 1, 1).unwrap_err().kind(), ErrorKind::BadInput);
    assert_eq!(counter.weighted_marginals(&board, &query).unwrap_err().kind(), ErrorKind::BadInput);
}
