//! Eigenvalues and densities, against closed forms.

use rowsweep::{Approximation, Board, Counter, Side, Simd, Spectrum, Wrap};

use super::{HARD_SQUARES, ISING, weighted};
use crate::boards::rule;
use crate::common::settings;

fn spectrum(text: &str, width: u64, weights: &[&str], strategy: &str, eigenvalues: usize) -> Spectrum {
    let counter = Counter::new(rule(text));
    let query = weighted(counter.rule(), weights).strategy(strategy);
    counter.spectrum(&Board::new(width, 0), Side::Length, &query, eigenvalues).unwrap()
}

#[track_caller]
fn assert_near(found: Approximation, exact: f64) {
    let is_within_error = (found.to_f64() - exact).abs() <= found.error() + 1e-14 * exact.abs();
    assert!(is_within_error && found.error() < 1e-9 * exact.abs().max(1.0), "{found:?} for {exact}");
}

#[test]
fn a_lattice_gas_in_one_dimension_has_its_closed_form() {
    for (weight, strategy) in itertools::iproduct!(["1.0e-7", "0.5", "3", "1.0e+6"], ["cells", "ranked"]) {
        let (found, activity) = (spectrum(HARD_SQUARES, 1, &[weight], strategy, 2), weight.parse::<f64>().unwrap());
        let root = (1.0 + 4.0 * activity).sqrt();
        assert_near(found.eigenvalues[0], (1.0 + root) / 2.0);
        assert_near(found.eigenvalues[1], 2.0 * activity / (1.0 + root));
        assert_near(found.densities[0].1.unwrap(), 2.0 * activity / (root * (1.0 + root)));
    }
}

#[test]
fn independent_columns_repeat_their_eigenvalues() {
    // Each column has the moduli 2 and 1, and those of the board are their products.
    for strategy in ["cells", "ranked"] {
        let found = spectrum("forbid = '1/1'", 4, &["2"], strategy, 12).eigenvalues;
        let exact = [16.0, 8.0, 8.0, 8.0, 8.0, 4.0, 4.0, 4.0, 4.0, 4.0, 4.0, 2.0];
        itertools::zip_eq(found, exact).for_each(|(found, exact)| assert_near(found, exact));
    }
}

#[test]
fn the_fastest_part_of_a_reducible_matrix_gives_the_density() {
    let cases = [("3", 9.0, 1.0), ("1/3", 1.0, 0.0), ("1.000001", 1.000_002_000_001, 1.0)];
    for ((weight, factor, density), strategy) in itertools::iproduct!(cases, ["cells", "ranked"]) {
        let found = spectrum("forbid = '1/0'", 2, &[weight], strategy, 1);
        assert_near(found.eigenvalues[0], factor);
        assert_near(found.densities[0].1.unwrap(), density);
    }
    // With the weight 1 the parts grow alike, and differ in their density.
    let tied = spectrum("forbid = '1/0'", 2, &["1"], "auto", 1).densities[0].1;
    assert!(tied.is_none_or(|density| density.to_string() == "unknown"));
}

#[test]
fn phases_that_grow_almost_alike_leave_only_their_common_density() {
    // The field is far too weak to be seen in the root, but decides which phase prevails.
    for strategy in ["cells", "ranked"] {
        let found = spectrum(ISING, 12, &["0.01", "1.00000000000000001"], strategy, 1).densities;
        let [broken, up] = [0, 1].map(|grade| found[grade].1.unwrap());
        assert!(broken.error() < 1e-10 && (up.to_f64() - 0.999).abs() < up.error(), "{found:?}");
    }
}

#[test]
fn a_factor_may_be_past_the_range_of_floats() {
    let found = spectrum("values = 2", 5, &["1.0e+300"], "auto", 1);
    assert!((found.eigenvalues[0].ln() / std::f64::consts::LN_10 - 1500.0).abs() < 1e-11);
}

#[test]
fn threads_change_no_bit_of_a_spectrum() {
    let found = [(Simd::Scalar, 1), (Simd::Avx512, 3)].map(|(simd, threads)| {
        let counter = Counter::new(rule(ISING)).with_settings(settings(simd, threads));
        let query = weighted(counter.rule(), &["0.4", "1.01"]);
        counter.spectrum(&Board::new(13, 0).with_wrap(Wrap::X), Side::Length, &query, 2).unwrap()
    });
    assert_eq!(found[0], found[1]);
}
