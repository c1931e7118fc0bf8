//! This module lists and ranks configurations in reading order, on a board that is swept in another order.
//!
//! The configurations are parted into *classes*, by the first cell or edge in reading order on which they differ. One
//! forward and backward sweep finds that, with the size of each part. A class that is small enough is listed whole, and
//! sorted. So the first configuration takes up to a sweep for each cell, and later ones take a few for each batch.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::UBig;
use itertools::Itertools;

use super::configuration::Placement;
use super::graph::LayeredGraph;
use super::marginals::{PickAt, count_picks};
use super::replay::Replay;
use crate::error::Result;
use crate::lower::{CoverPick, Decoder, Meaning, Pick, Style};

/// A cell or an edge, in the order in which they decide between configurations: the index of a cell in reading order, and
/// the number of one of its edges, of which the last decides first.
type Deciding = (usize, Reverse<usize>);

/// What a cell or an edge holds. For a tile it is the part that lies there, and the sum of its cells' columns, which tells the
/// edges of a graph apart.
type Holding = (u32, usize);

/// Returns a function that lists all that a pick at a site decides.
fn decisions(decoder: &Decoder) -> impl Fn(usize, u32) -> Vec<(Deciding, Holding)> {
    let (edges_of, width) = (decoder.order.board_edges(), decoder.holes.ncols());
    let cell = move |(x, row)| (row * width + x, Reverse(0));
    let decided = move |CoverPick { site, pick, mask }| match &decoder.meaning {
        _ if decoder.style == Style::Links || mask != u32::MAX => {
            let edges = edges_of(site).into_iter().filter(|(bit, _)| bit & mask != 0);
            edges.map(|(bit, edge)| ((edge.key.0, Reverse(edge.key.1)), ((pick & bit != 0).into(), 0))).collect()
        }
        Meaning::Tiles(tiles) => {
            let Placement { cells, first_part, .. } = Placement::read(decoder, tiles, site, pick);
            let columns = cells.iter().map(|&(x, _)| x).sum();
            cells.into_iter().zip(first_part..).map(|(place, part)| (cell(place), (part, columns))).collect()
        }
        _ => vec![(cell(decoder.order.sites().place(site)), (pick, 0))],
    };
    move |step, pick| decoder.on_board(step, pick).into_iter().flat_map(&decided).collect()
}

/// The configurations of a class that agree on one more cell or edge.
#[derive(Clone)]
struct Subclass {
    count: UBig,
    /// The picks that give that cell or edge this value.
    picks: Vec<PickAt>,
}

/// Parts a class, in ascending order. If it has one configuration, the only part has all the picks of that.
fn divide(class: &Replay) -> Result<Vec<Subclass>> {
    let mut counts = BTreeMap::<PickAt, UBig>::new();
    count_picks(class, 0, |at, count| {
        *counts.entry(at).or_default() += count.into_count().0;
        Ok(())
    })?;
    counts.retain(|_, count| !count.is_zero());
    let (decisions, mut parts) =
        (decisions(&class.graph.decoder), BTreeMap::<Deciding, BTreeMap<Holding, Subclass>>::new());
    for (&at, count) in &counts {
        for (deciding, holding) in decisions(at.site, at.pick) {
            let part = parts
                .entry(deciding)
                .or_default()
                .entry(holding)
                .or_insert(Subclass { count: UBig::ZERO, picks: Vec::new() });
            part.count += count;
            part.picks.push(at);
        }
    }
    let whole = || vec![Subclass { count: class.total(), picks: counts.into_keys().collect() }];
    Ok(parts.into_values().find(|parts| parts.len() > 1).map_or_else(whole, |parts| parts.into_values().collect()))
}

/// Returns the picks that rule a class's other parts out.
fn rivals(parts: &[Subclass], chosen: usize) -> Vec<PickAt> {
    parts.iter().enumerate().filter(|&(number, _)| number != chosen).flat_map(|(_, part)| part.picks.clone()).collect()
}

fn without<'a>(graph: &Arc<LayeredGraph>, banned: impl Iterator<Item = &'a PickAt>) -> Result<Replay> {
    Replay::new(graph.without(banned.map(|at| (at.step, Pick::Number(at.pick)))))
}

/// Returns the index in reading order of the configuration whose picks all pass the test, if there is one.
pub(super) fn rank(replay: &Replay, is_wanted: impl Fn(usize, Pick) -> bool) -> Result<Option<UBig>> {
    let (mut rank, mut banned) = (UBig::ZERO, Vec::new());
    let is_wanted = |at: &PickAt| is_wanted(at.site, Pick::Number(at.pick));
    while !replay.total().is_zero() {
        let parts = divide(&without(&replay.graph, banned.iter())?)?;
        if let [only] = &parts[..] {
            return Ok(only.picks.iter().all(is_wanted).then_some(rank));
        }
        let Some(chosen) = parts.iter().position(|part| part.picks.iter().any(is_wanted)) else { break };
        rank += parts[..chosen].iter().map(|part| &part.count).sum::<UBig>();
        banned.extend(rivals(&parts, chosen));
    }
    Ok(None)
}

/// A class that is still to be listed.
#[derive(Clone)]
struct WaitingClass {
    /// The number of larger classes that it lies in, and the picks that it bans beyond theirs.
    depth: usize,
    banned: Vec<PickAt>,
    /// The index of its first configuration, and of the one after its last.
    start: UBig,
    end: UBig,
}

/// A depth-first walk through the classes.
#[derive(Clone)]
pub(super) struct ClassWalk {
    /// The next class is last.
    waiting: Vec<WaitingClass>,
    /// The picks that are banned by each class on the way to the latest.
    path: Vec<Vec<PickAt>>,
}

impl ClassWalk {
    pub(super) fn new(total: UBig) -> Self {
        Self {
            waiting: vec![WaitingClass { depth: 0, banned: Vec::new(), start: UBig::ZERO, end: total }],
            path: Vec::new(),
        }
    }

    /// Returns the picks of some configurations from the index `from` on: at least one, and at most `most`. The index must
    /// be below the total, and not below the end of the last batch.
    pub(super) fn batch(&mut self, graph: &Arc<LayeredGraph>, from: &UBig, most: u64) -> Result<Vec<Vec<Pick>>> {
        loop {
            let WaitingClass { depth, banned, start, mut end } =
                self.waiting.pop().expect("the index is below the total");
            if end <= *from {
                continue;
            }
            self.path.truncate(depth);
            self.path.push(banned);
            let class = without(graph, self.path.iter().flatten())?;
            if let Some(count) = u64::try_from(&end - &start).ok().filter(|&count| count <= most) {
                let skipped = usize::try_from(from - start).unwrap_or(0);
                return Ok(
                    sorted(&graph.decoder, class.unrank((0..count).map(UBig::from).collect())?).split_off(skipped)
                );
            }
            let parts = divide(&class)?;
            for (number, part) in parts.iter().enumerate().rev() {
                let start = &end - &part.count;
                self.waiting.push(WaitingClass {
                    depth: depth + 1,
                    banned: rivals(&parts, number),
                    start: start.clone(),
                    end,
                });
                end = start;
            }
        }
    }
}

/// Sorts configurations, which are given by their picks, in reading order.
fn sorted(decoder: &Decoder, mut all: Vec<Vec<Pick>>) -> Vec<Vec<Pick>> {
    // Only the sites at which they differ play a part.
    let sites = (0..all[0].len()).filter(|&site| !all.iter().map(|picks| picks[site]).all_equal()).collect_vec();
    let decisions = decisions(decoder);
    all.sort_by_cached_key(|picks| {
        let numbers = sites
            .iter()
            .filter_map(|&site| if let Pick::Number(pick) = picks[site] { Some((site, pick)) } else { None });
        numbers
            .flat_map(|(site, pick)| decisions(site, pick))
            .sorted_unstable()
            .map(|(_, (value, columns))| (value, columns as u32))
            .collect_vec()
    });
    all
}
