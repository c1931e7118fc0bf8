//! Turns a contracted row round, so that it multiplies by the transposed matrix at the same cost.
//!
//! This is the transposition principle (Bostan, Lecerf and Schost, "Tellegen's principle into practice", 2003).

use super::contract::SumStage;
use super::layers::{Edge, Layer};

/// Returns the stages in which every term leads the other way, in O(terms). The nodes of the last stage become the inputs,
/// and the inputs become the last stage. Label 0 must be the one that changes nothing.
pub(crate) fn transpose(inputs: usize, stages: &[SumStage]) -> Vec<SumStage> {
    let (mut edges, mut firsts) = (Vec::new(), vec![0, inputs]);
    for stage in stages {
        let first = firsts[firsts.len() - 1];
        for node in 0..stage.len() {
            let source = (first + node) as u32;
            edges.extend(stage.get(node).iter().map(|&(target, label)| Edge { source, target, label }));
        }
        firsts.push(first + stage.len());
    }
    let (outputs, nodes) = (firsts[stages.len()], firsts[stages.len() + 1]);
    let (edges, starts) = Layer { edges, targets: nodes }.by_target();

    // For each old node, the new one that stands for it. One that no output depends on has none.
    let mut renamed = vec![None; outputs];
    renamed.extend((0..(nodes - outputs) as u32).map(Some));
    let (mut turned, mut next, mut terms) = (Vec::new(), (nodes - outputs) as u32, Vec::new());
    for number in (0..stages.len()).rev() {
        let mut stage = SumStage::default();
        for node in firsts[number]..firsts[number + 1] {
            let readers = &edges[starts[node] as usize..starts[node + 1] as usize];
            terms.extend(readers.iter().filter_map(|edge| Some((renamed[edge.source as usize]?, edge.label))));
            renamed[node] = match terms[..] {
                [] if number > 0 => None,
                [(copied, 0)] if number > 0 => Some(copied),
                _ => {
                    terms.iter().for_each(|&term| stage.add(term));
                    stage.close();
                    next += 1;
                    Some(next - 1)
                }
            };
            terms.clear();
        }
        turned.push(stage);
    }
    turned
}
