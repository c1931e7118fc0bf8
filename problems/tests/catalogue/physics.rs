//! Weighted counts and spectra against the exact solutions of statistical physics.

use std::f64::consts::{PI, SQRT_2};

use crate::common::{object, printed};

/// A broken bond has the weight exp(-2K). At the critical coupling that is this.
const CRITICAL: f64 = SQRT_2 - 1.0;

/// Returns the angle γ of Kaufman, "Crystal statistics II", Phys. Rev. 76 (1949), for the wave number `l π / width`.
fn angle(weight: f64, width: u32, l: u32) -> f64 {
    let twice = -weight.ln();
    if l == 0 {
        return twice + (twice / 2.0).tanh().ln();
    }
    (twice.cosh() / twice.tanh() - (PI * f64::from(l) / f64::from(width)).cos()).acosh()
}

/// Returns the logarithm of what each site adds beside the angles, with the energy counted from the ground state.
fn log_site_factor(weight: f64) -> f64 {
    (1.0 / weight - weight).ln() / 2.0 + weight.ln()
}

fn eigenvalues(line: &str) -> Vec<f64> {
    let found = object(&format!("rowsweep growth {line}"));
    found["eigenvalues"].as_array().unwrap().iter().map(|modulus| modulus.as_f64().unwrap()).collect()
}

#[test]
fn the_ising_torus_has_kaufmans_partition_function() {
    for (width, length, weight) in [(4, 4, 0.7), (5, 8, 0.25), (7, 30, CRITICAL)] {
        let product = |parity, of: fn(f64) -> f64| {
            let angles = (0..width).map(|l| angle(weight, width, 2 * l + parity));
            angles.map(|angle| 2.0 * of(f64::from(length) * angle / 2.0)).product::<f64>()
        };
        let sum = product(1, f64::cosh) + product(1, f64::sinh) + product(0, f64::cosh) + product(0, f64::sinh);
        let exact = sum / 2.0 * (f64::from(width * length) * log_site_factor(weight)).exp();
        let found = printed(&format!("rowsweep count ising {width}x{length} --wrap torus --weight broken={weight}"));
        assert!((found.parse::<f64>().unwrap() / exact - 1.0).abs() < 2e-11, "{found} for {exact}");
    }
}

#[test]
fn the_ising_cylinder_has_kaufmans_gap() {
    for (width, weight, wrap) in [(5, 0.6, "x"), (10, 0.3, "torus"), (16, CRITICAL, "x")] {
        let found = eigenvalues(&format!("ising {width}xN --wrap {wrap} --weight broken={weight} --eigenvalues 2"));
        for (found, parity) in found.into_iter().zip([1, 0]) {
            let angles: f64 = (0..width).map(|l| angle(weight, width, 2 * l + parity)).sum();
            let exact = f64::from(width) * log_site_factor(weight) + angles / 2.0;
            assert!((found.ln() - exact).abs() < 1e-11, "{found} at width {width}");
        }
    }
}

#[test]
fn the_ising_free_energy_tends_to_onsagers() {
    // Onsager, Phys. Rev. 65 (1944). At the critical point the excess is π / (12 W²), for the central charge 1/2.
    let catalan = 0.915_965_594_177_219;
    let onsager = 2.0 * catalan / PI + SQRT_2.ln() + CRITICAL.ln();
    for width in [6.0, 10.0, 14.0] {
        let found = object(&format!("rowsweep growth ising {width}xN --wrap x --weight broken={CRITICAL}"));
        let excess = found["per_cell"].as_f64().unwrap().ln() - onsager;
        assert!((excess * 12.0 * width * width / PI - 1.0).abs() < 1.0 / (width * width), "{excess}");
        assert!((found["densities"]["broken"].as_f64().unwrap() - (1.0 - SQRT_2 / 2.0)).abs() < 1e-10);
    }
}

#[test]
fn hard_hexagons_tend_to_baxters_entropy_and_density() {
    // Baxter, "Hard hexagons: exact solution", J. Phys. A 13 (1980); OEIS A085851.
    for (width, distance) in [(9, 1e-4), (15, 1e-6), (21, 1e-9)] {
        let found = object(&format!("rowsweep growth hard-hexagons {width}xN --wrap x"));
        assert!((found["per_cell"].as_f64().unwrap() - 1.395_485_972_479_302_7).abs() < distance, "{found}");
        assert!((found["densities"]["pieces"].as_f64().unwrap() - 0.162_432_921_397_488).abs() < 10.0 * distance);
    }
}
