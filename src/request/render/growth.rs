//! The reply to `growth` is rendered as its factors, followed by the densities and the eigenvalues if those were asked about.

use itertools::{Itertools, chain};
use serde_json::{Map, Value, json};

use super::format::{Render, record};
use crate::counter::{Approximation, Growth, Spectrum};
use crate::request::options::Options;

pub(super) struct GrowthReport<'a> {
    pub(super) spectrum: &'a Spectrum,
    pub(super) options: &'a Options,
}

impl GrowthReport<'_> {
    /// Returns a name and a text for each density and eigenvalue.
    fn details(&self) -> Vec<(String, String)> {
        let densities = self.spectrum.densities.iter().map(|(grade, density)| {
            (format!("density of {grade}"), density.map_or_else(|| "unknown".to_owned(), |density| density.to_string()))
        });
        let eigenvalues = (1..)
            .zip(self.eigenvalues())
            .map(|(number, modulus)| (format!("eigenvalue {number}"), modulus.to_string()));
        densities.chain(eigenvalues).collect()
    }

    fn eigenvalues(&self) -> &[Approximation] {
        if self.options.eigenvalues.is_some() { &self.spectrum.eigenvalues } else { &[] }
    }
}

impl Render for GrowthReport<'_> {
    fn lines(&self) -> impl Iterator<Item = String> {
        let Spectrum { growth: Growth { bounds: (least, most), converged, .. }, eigenvalues, per_cell, .. } =
            self.spectrum;
        chain!(
            [format!("per row: {}", eigenvalues[0]), format!("per cell: {per_cell}")],
            (!converged).then(|| format!("did not converge: the factor per row is between {least} and {most}")),
            self.details().into_iter().map(|(name, text)| format!("{name}: {text}").replace(char::is_control, " ")),
        )
    }

    fn json(&self) -> Value {
        let Spectrum { growth: Growth { per_row, per_cell, bounds, converged }, densities, eigenvalues, .. } =
            self.spectrum;
        let by_grade = |of: fn(&Approximation) -> f64| {
            densities
                .iter()
                .map(|(grade, density)| (grade.clone(), json!(density.as_ref().map(of))))
                .collect::<Map<_, _>>()
        };
        let mut object = json!({
            "per_row": per_row,
            "per_cell": per_cell,
            "log_per_row": eigenvalues[0].ln(),
            "bounds": bounds,
            "converged": converged,
            "densities": by_grade(Approximation::rounded),
            "errors": { "densities": by_grade(Approximation::rounded_error) },
        });
        if self.options.eigenvalues.is_some() {
            object["eigenvalues"] = eigenvalues.iter().map(Approximation::rounded).collect();
            object["log_eigenvalues"] = eigenvalues.iter().map(Approximation::ln).collect();
            object["errors"]["eigenvalues"] = eigenvalues.iter().map(Approximation::rounded_error).collect();
        }
        object
    }

    fn records(&self) -> impl Iterator<Item = Vec<String>> {
        let Growth { per_row, per_cell, bounds, converged } = self.spectrum.growth;
        let (names, texts): (Vec<_>, Vec<_>) =
            self.details().into_iter().map(|(name, text)| (name.replace(' ', "_"), text)).unzip();
        let header = record!["per_row", "per_cell", "least", "most", "converged"];
        [[header, names], [record![per_row, per_cell, bounds.0, bounds.1, converged], texts]]
            .into_iter()
            .map(|parts| parts.into_iter().concat())
    }
}
