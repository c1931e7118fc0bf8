//! This module multiplies the weights of the grades into the edges of a layer.
//!
//! Exact counts must stay integers. So if the edges of a layer add from l to m, then for the weight a/b an amount g multiplies
//! by a^(g - l) b^(m - g). What that leaves out is the same for every path, and is made up for in the totals.

use std::sync::Arc;

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use dashu_ratio::RBig;
use itertools::Itertools;

use super::layer::{IndexedLayer, StepLabel};
use crate::arith::{ExtendedFloat, Power, magnitude_of, too_many_digits};
use crate::error::Result;
use crate::graph::Layer;
use crate::intern::Interner;
use crate::lower::grade_overflow;
use crate::platform::MOST_BITS;

/// In decimals, an edge may multiply by 2 to this power, so that the longest path stays within extended floats.
const MOST_EDGE_BITS: f64 = (1u64 << 34) as f64;

/// The weights of a graph's paths.
#[derive(Clone, Default)]
pub(super) struct PathWeights {
    /// They are positive, and in the order of a label's amounts.
    pub(super) weights: Vec<Arc<RBig>>,
    pub(super) is_decimal: bool,
}

impl PathWeights {
    /// Returns a layer with the weights in its labels. It has only the labels that it uses.
    pub(super) fn of_layer(&self, layer: &IndexedLayer) -> Result<IndexedLayer> {
        let (mut used, mut edges) = (Interner::default(), layer.edges.clone());
        edges.iter_mut().for_each(|edge| edge.label = used.number(edge.label));
        let used = used.into_values().into_iter().map(|label| &layer.labels[label as usize]).collect_vec();
        let bounds =
            |grade: usize| used.iter().map(|label| label.amounts[grade]).minmax().into_option().unwrap_or((0, 0));
        let left_out =
            (0..self.weights.len()).map(bounds).map(|(least, most)| (least.into(), most.into())).collect_vec();
        let spans = left_out.iter().map(|&(least, most): &(i128, i128)| (most - least).into());
        match Power::each(&self.weights, spans).iter().map(Power::bits).sum() {
            bits if self.is_decimal && bits > MOST_EDGE_BITS => return Err(grade_overflow()),
            bits if !self.is_decimal && bits > MOST_BITS as f64 => return Err(too_many_digits(bits)),
            _ => {}
        }

        let weighted = |&label: &&StepLabel| {
            let above_least =
                label.amounts.iter().zip(&left_out).map(|(&amount, (least, _))| (i128::from(amount) - least).into());
            let (mut label, powers) = (label.clone(), Power::each(&self.weights, above_least));
            if self.is_decimal {
                label.decimal = ExtendedFloat::of_real(magnitude_of(&label.weight, &powers));
                return label;
            }
            for (Power { base, exponent }, (least, most)) in powers.iter().zip(&left_out) {
                let [up, down] = [exponent.clone(), IBig::from(most - least) - exponent]
                    .map(|power| power.try_into().unwrap_or(usize::MAX));
                label.weight *= base.numerator().unsigned_abs().pow(up) * base.denominator().pow(down);
            }
            label
        };
        let labels = used.iter().map(weighted).collect();
        let weighted = IndexedLayer::new(Layer { edges, targets: layer.targets }, layer.sources(), &labels);
        Ok(weighted.leaving_out(left_out))
    }

    /// Returns the powers that the layers have left out, from the sums of their least and greatest amounts.
    pub(super) fn left_out(&self, bounds: &[(i128, i128)]) -> Vec<Power> {
        let mut powers = Power::each(&self.weights, bounds.iter().map(|&(least, _)| least.into()));
        for (weight, (least, most)) in self.weights.iter().zip(bounds).filter(|_| !self.is_decimal) {
            powers.push(Power::of_denominator(weight, (least - most).into()));
        }
        powers
    }
}
