//! This module counts the configurations that use each cell, edge or placement of a tile.
//!
//! The paths through an edge number the ways to reach its source times the ways to finish from its target. So one
//! forward sweep beside the replay gives every marginal. This is the forward-backward algorithm (Rabiner, "A tutorial
//! on hidden Markov models and selected applications in speech recognition", 1989).

use std::collections::BTreeMap;

use dashu_int::{DoubleWord, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;

use super::configuration::Placement;
use super::limbs::{add_product, of_columns};
use super::replay::Replay;
use super::vector::{BackwardStep, CountVector, SHARED_FROM};
use crate::arith::{Count, ExtendedFloat, Number, Real};
use crate::error::Result;
use crate::graph::Edge;
use crate::lower::{CoverPick, Meaning, Pick, Style, evaluate_with_value};
use crate::model::expr::Expr;
use crate::sweep::error_after;
use crate::topology::{BoardEdge, BoardShape, Place};

/// The number of configurations that use each part of a board. Grids are row by row, with `None` at a hole.
/// Fields that do not apply to the rule are empty. A `Marginals<Number>` has total weights in place of numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marginals<N = Count> {
    /// The number of configurations.
    pub total: N,
    /// For a rule on cells, the number of configurations in which the cell is not 0. For any rule, the number in which
    /// the condition of [`Counter::marginals_of`](crate::Counter::marginals_of) holds there.
    pub cells: Vec<Vec<Option<N>>>,
    /// On the edges of the square grid, the number that have the edge to the cell's right. It is 0 where there is no edge.
    pub right: Vec<Vec<Option<N>>>,
    /// On those edges, the number that have the edge below the cell.
    pub down: Vec<Vec<Option<N>>>,
    /// For a tiling, every placement that fits the board, in ascending order, with the number of tilings that have it.
    pub placements: Vec<(Placement, N)>,
    /// Every other kind of edge, in ascending order, with the number that have it.
    pub(crate) links: Vec<(BoardEdge, N)>,
    pub(crate) style: Style,
    shape: BoardShape,
    /// Whether each place is a hole, indexed by `[row, x]`.
    pub(crate) holes: Array2<bool>,
    /// The condition that `cells` counts, if one was given.
    pub(crate) condition: Option<String>,
}

impl<N> Marginals<N> {
    /// What the rows of the grids stand for.
    pub fn shape(&self) -> &BoardShape {
        &self.shape
    }

    /// For a rule on other edges than those of the square grid: each edge as the `(x, row)` of its two ends, with the
    /// number of configurations that have it.
    pub fn edges(&self) -> impl Iterator<Item = ([(usize, usize); 2], &N)> {
        self.links.iter().map(|(edge, count)| (edge.ends, count))
    }

    /// Returns the same with each number changed.
    fn try_map<M>(self, change: impl Fn(N) -> Result<M>) -> Result<Marginals<M>> {
        let grid = |grid: Vec<Vec<Option<N>>>| -> Result<_> {
            grid.into_iter().map(|row| row.into_iter().map(|count| count.map(&change).transpose()).collect()).collect()
        };
        let Self { total, cells, right, down, placements, links, style, shape, holes, condition } = self;
        Ok(Marginals {
            total: change(total)?,
            cells: grid(cells)?,
            right: grid(right)?,
            down: grid(down)?,
            placements: placements
                .into_iter()
                .map(|(tile, count)| Ok((tile, change(count)?)))
                .collect::<Result<_>>()?,
            links: links.into_iter().map(|(edge, count)| Ok((edge, change(count)?))).collect::<Result<_>>()?,
            style,
            shape,
            holes,
            condition,
        })
    }
}

impl Marginals<Number> {
    /// The numbers must be natural.
    pub(crate) fn into_counted(self) -> Marginals {
        self.try_map(|count| Ok(count.into_count())).expect("the change cannot fail")
    }

    /// Takes the sums of paths to the total weights, and reduces those.
    fn finished(self, replay: &Replay, modulus: Option<u64>) -> Result<Self> {
        self.try_map(|paths| replay.weight_of(paths)?.reduced(modulus))
    }
}

/// A large step with decimal weights is summed in this many parts.
const DECIMAL_SHARES: usize = 32;

/// A sum of products. They are added a block at a time in extended floats, and the blocks in 128 bits, so the error
/// does not grow with their number.
#[derive(Clone, Copy)]
struct BlockSum {
    finished: Real,
    block: ExtendedFloat,
    terms: u32,
}

impl BlockSum {
    const TERMS: u32 = 32;

    fn zero() -> Self {
        Self { finished: Real::ZERO, block: ExtendedFloat::of_double(0.0), terms: 0 }
    }

    #[inline(always)]
    fn add(&mut self, a: ExtendedFloat, b: ExtendedFloat) {
        (self.block, self.terms) = (self.block.plus_product(a, b), self.terms + 1);
        if self.terms == Self::TERMS {
            *self = Self { finished: self.total(), ..Self::zero() };
        }
    }

    fn total(self) -> Real {
        self.finished + self.block.to_real()
    }
}

/// A pick, with the site and the step of the graph at which it is made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PickAt {
    pub(super) step: usize,
    pub(super) site: usize,
    pub(super) pick: u32,
}

/// Sums the forward count times the backward count over the edges of each wanted label. `ways` has the forward counts
/// before the step. Returns the number of each label that occurs, with its sum times its own weight.
fn label_sums(step: BackwardStep, ways: &CountVector, edges: &[Edge], is_wanted: &[bool]) -> Vec<(usize, Number)> {
    let labels = &step.layer.labels;
    if let Some((forward, backward)) = ways.roundings.zip(step.after.roundings) {
        let (mut sums, is_single) = (vec![BlockSum::zero(); is_wanted.len()], step.is_single());
        for edge in edges.iter().filter(|edge| is_wanted[edge.label as usize]) {
            let sum = &mut sums[edge.label as usize];
            if is_single {
                sum.add(ways.extended(edge.source as usize), step.after.extended(edge.target as usize));
            } else {
                step.runs(edge, |from, to, length| {
                    (0..length).for_each(|lane| sum.add(ways.extended(from + lane), step.after.extended(to + lane)));
                });
            }
        }
        let error = error_after(forward + backward + f64::from(BlockSum::TERMS) + 3.0);
        let found = sums.into_iter().map(BlockSum::total).enumerate().filter(|(_, sum)| !sum.is_zero());
        return found
            .map(|(label, sum)| (label, Number::decimal(sum * labels[label].decimal.to_real(), error)))
            .collect();
    }
    let mut sums: Vec<Vec<DoubleWord>> = vec![Vec::new(); is_wanted.len()];
    for edge in edges.iter().filter(|edge| is_wanted[edge.label as usize]) {
        let columns = &mut sums[edge.label as usize];
        columns.resize(ways.limbs + step.after.limbs, 0);
        step.runs(edge, |from, to, length| {
            (0..length)
                .for_each(|lane| add_product(columns, ways.limbs_of(from + lane), step.after.limbs_of(to + lane)));
        });
    }
    let found = sums.into_iter().enumerate().filter(|(_, columns)| !columns.is_empty());
    found.map(|(label, columns)| (label, (of_columns(&columns) * &labels[label].weight).into())).collect()
}

/// Calls `each` with a pick from `least_pick` on at some site, and a sum of paths that make it there. The
/// sums for one site and pick may come in several parts.
pub(super) fn count_picks(
    replay: &Replay,
    least_pick: u32,
    mut each: impl FnMut(PickAt, Number) -> Result<()> + Send,
) -> Result<()> {
    let (graph, least_pick) = (&replay.graph, Some(Pick::Number(least_pick)));
    let mut ways = CountVector::unit(graph.lanes[0].clone(), replay.starts(), &graph.weights);
    let (mut next, mut site) = (CountVector::default(), 0);
    replay.play(0, |step| {
        let (edges, labels) = (&step.layer.edges, &*step.layer.labels);
        let is_wanted = labels.iter().map(|label| label.pick >= least_pick || label.renaming.is_some()).collect_vec();
        let (mut forward, products) =
            (|| step.forward(&ways, &mut next), |edges| label_sums(step, &ways, edges, &is_wanted));
        // Sums of decimals must not depend on the threads.
        let shares = if graph.weights.is_decimal { DECIMAL_SHARES } else { 4 * step.threads.count() };
        let is_large = edges.len() * ways.lanes.len() >= SHARED_FROM;
        let share = if is_large { edges.len().div_ceil(shares) } else { edges.len() }.max(1);
        let parts: Vec<_> = if step.threads.count() > 1 && is_large {
            rayon::join(forward, || edges.par_chunks(share).map(products).collect()).1
        } else {
            forward();
            edges.chunks(share).map(products).collect()
        };
        let mut give = |pick, count| {
            if Some(Pick::Number(pick)) >= least_pick {
                each(PickAt { step: step.number, site, pick }, count)
            } else {
                Ok(())
            }
        };
        let mut by_class = BTreeMap::<&[u8], Number>::new();
        for (label, count) in parts.into_iter().flatten().map(|(label, count)| (&labels[label], count)) {
            if let Some(Pick::Number(pick)) = label.pick {
                match label.renaming.as_ref().and_then(|renaming| renaming.class.as_deref()) {
                    Some(class) => *by_class.entry(class).or_default() += &count,
                    None => give(pick, count)?,
                }
            }
        }
        // Values that are alike occur equally often at each cell.
        for (class, count) in by_class {
            let count = count.product(&RBig::from_parts(1.into(), UBig::from(class.len())).into());
            class.iter().try_for_each(|&value| give(value.into(), count.clone()))?;
        }
        std::mem::swap(&mut ways, &mut next);
        site += usize::from(edges.iter().take(1).any(|edge| labels[edge.label as usize].pick.is_some()));
        // Forward counts can be longer than backward ones, so the replay's bound does not cover them.
        graph.context.require(replay.bytes + ways.bytes(), "the forward sweep")
    })
}

/// Computes the marginals. For a tiling, `fitting` has the site and the pick of each placement that fits the board, so
/// that those in no tiling are listed too. Otherwise it is empty.
pub(crate) fn marginals(
    replay: &Replay,
    fitting: Vec<(usize, u32)>,
    modulus: Option<u64>,
) -> Result<Marginals<Number>> {
    let (decoder, total) = (&replay.graph.decoder, replay.sum_of_paths());
    let on_edges = decoder.style == Style::Edges;
    let edges_of = decoder.order.board_edges();
    let sites = 0..if decoder.style == Style::Links { decoder.order.len() } else { 0 };
    let counts = decoder.holes.len() * (1 + usize::from(on_edges))
        + sites.clone().map(|site| 2 * edges_of(site).len()).sum::<usize>();
    require_room(replay, counts, fitting.len(), modulus)?;
    let mut links: BTreeMap<BoardEdge, Number> =
        sites.flat_map(&edges_of).map(|(_, edge)| (edge, Number::default())).collect();
    let mut grids = vec![Array2::from_elem(decoder.holes.dim(), Number::default()); 1 + usize::from(on_edges)];
    let mut placed: BTreeMap<(usize, u32), Number> = fitting.into_iter().map(|key| (key, Number::default())).collect();
    if !total.is_zero() {
        // No marginal needs the value 0.
        count_picks(replay, matches!(decoder.meaning, Meaning::Values).into(), |at, count| {
            let count = count.reduced(early_modulus(replay, modulus))?;
            for CoverPick { site, pick, .. } in decoder.on_board(at.site, at.pick) {
                decoder.values(site, pick, |place, value| {
                    let used = if on_edges { [value & 1, value & 2] } else { [value, 0] };
                    grids
                        .iter_mut()
                        .zip(used)
                        .filter(|&(_, used)| used != 0)
                        .for_each(|(grid, _)| grid[place] += &count);
                });
                if !links.is_empty() {
                    for (_, edge) in edges_of(site).into_iter().filter(|(mask, _)| pick & mask != 0) {
                        *links.entry(edge).or_default() += &count;
                    }
                }
                placed.entry((site, pick)).and_modify(|sum| *sum += &count);
            }
            Ok(())
        })?;
    }

    let mut grids = grids.into_iter().map(|grid| decoder.rows(&grid));
    let mut grid_if = |applies: bool| applies.then(|| grids.next()).flatten().unwrap_or_default();
    let tiles = if let Meaning::Tiles(tiles) = &decoder.meaning { &tiles[..] } else { &[] };
    let placements =
        placed.into_iter().map(|((site, pick), count)| (Placement::read(decoder, tiles, site, pick), count));
    let sums = Marginals {
        total,
        cells: grid_if(matches!(decoder.style, Style::Pieces | Style::Values)),
        right: grid_if(on_edges),
        down: grid_if(on_edges),
        placements: placements.sorted_by_key(|(placement, _)| placement.key()).collect(),
        links: links.into_iter().collect(),
        style: decoder.style,
        shape: decoder.order.shape(),
        holes: decoder.holes.clone(),
        condition: None,
    };
    sums.finished(replay, modulus)
}

/// Counts for each cell the configurations in which a condition on its value holds. `text` is the condition as it was written.
pub(crate) fn marginals_of(
    replay: &Replay,
    condition: &Expr,
    text: &str,
    modulus: Option<u64>,
) -> Result<Marginals<Number>> {
    let (decoder, total) = (&replay.graph.decoder, replay.sum_of_paths());
    require_room(replay, decoder.holes.len(), 0, modulus)?;
    let mut grid = Array2::from_elem(decoder.holes.dim(), Number::default());
    let mut add = |(x, y), value, count: &Number| {
        // The condition is evaluated only at values that occur, so a fault at any other is no error.
        let is_there = !count.is_zero() && !decoder.holes[[y, x]];
        if is_there && evaluate_with_value(condition, &decoder.order, decoder.order.site_at((x, y)), value)? != 0 {
            grid[[y, x]] += &count.clone().reduced(early_modulus(replay, modulus))?;
        }
        Ok(())
    };
    if decoder.orbits.is_some() && decoder.style == Style::Edges && !total.is_zero() {
        count_values_of_edges(replay, add)?;
    } else if !total.is_zero() {
        count_picks(replay, 0, |at, count| {
            let mut cells = Vec::new();
            for CoverPick { site, pick, .. } in decoder.on_board(at.site, at.pick) {
                decoder.values(site, pick, |[y, x], value| cells.push((x, y, value)));
                if let Meaning::Tiles(tiles) = &decoder.meaning {
                    let Placement { tile, cells: covered, .. } = Placement::read(decoder, tiles, site, pick);
                    cells.extend(covered.into_iter().map(|(x, y)| (x, y, tile as u32)));
                }
            }
            cells.into_iter().try_for_each(|(x, y, value)| add((x, y), value, &count))
        })?;
    }
    let sums = Marginals {
        total,
        cells: decoder.rows(&grid),
        right: Vec::new(),
        down: Vec::new(),
        placements: Vec::new(),
        links: Vec::new(),
        style: Style::Values,
        shape: decoder.order.shape(),
        holes: decoder.holes.clone(),
        condition: Some(text.to_owned()),
    };
    sums.finished(replay, modulus)
}

/// Returns the modulus by which sums of paths may be reduced. With weights they must first be made total weights.
fn early_modulus(replay: &Replay, modulus: Option<u64>) -> Option<u64> {
    modulus.filter(|_| replay.graph.weights.weights.is_empty())
}

/// Calls `each` with every cell of the square grid, each of its values, and the number of configurations that have it there.
/// On a quotient the two edges of a cell are decided in different steps, so each value takes a sweep of its own.
fn count_values_of_edges(replay: &Replay, mut each: impl FnMut(Place, u32, &Number) -> Result<()>) -> Result<()> {
    let (decoder, mut made) = (&replay.graph.decoder, BTreeMap::<usize, Vec<(PickAt, CoverPick)>>::new());
    count_picks(replay, 0, |at, _| {
        decoder
            .on_board(at.site, at.pick)
            .into_iter()
            .for_each(|edge| made.entry(edge.site).or_default().push((at, edge)));
        Ok(())
    })?;
    for cell in decoder.order.cells() {
        let made = made.remove(&cell).unwrap_or_default();
        let possible = made.iter().fold(0, |possible, (_, edge)| possible | edge.pick);
        for value in (0..=possible).filter(|value| value & !possible == 0) {
            let others = made.iter().filter(|(_, edge)| edge.pick != value & edge.mask);
            let count = Replay::new(replay.graph.without(others.map(|(at, _)| (at.step, Pick::Number(at.pick)))))?
                .sum_of_paths();
            each(decoder.order.sites().place(cell), value, &count)?;
        }
    }
    Ok(())
}

/// Refuses unless there is room for so many counts of cells or edges, and for those of so many placements.
fn require_room(replay: &Replay, counts: usize, placements: usize, modulus: Option<u64>) -> Result<()> {
    let bits = early_modulus(replay, modulus).map_or(replay.sum_of_paths().bits(), |_| 64);
    // Each count is also printed, which takes several times its own memory.
    let bytes = counts.max(placements) as f64 * (300 + bits) as f64 + 1800.0 * placements as f64;
    replay.graph.context.require(replay.bytes + bytes, "the table of marginals")
}
