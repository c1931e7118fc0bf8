//! This module draws marginals as heat maps, and has the colour scale of every heat map.

use itertools::{Itertools, iproduct};

use super::canvas::{Anchor, Canvas};
use super::charts::{figure, ticks};
use super::document::Plot;
use super::palette::{HOLE, ramp};
use super::panel::MARGIN;
use super::scene::Scene;
use crate::{arith::Number, error::Result, lower::Style, model::offset::Z, sample::Marginals};

const BAR_HEIGHT: f64 = 220.0;
const BAR_STEPS: usize = 44;

/// The range of values that the colours run through.
#[derive(Clone, Copy)]
pub(super) struct HeatScale {
    least: f64,
    most: f64,
}

impl HeatScale {
    /// Returns the range of some values. If they are all about equal, it starts at 0, so that it is never empty.
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Self {
        match values.minmax().into_option() {
            Some((least, most)) if most - least > 1e-9 * most.abs() => Self { least, most },
            all => Self { least: 0.0, most: all.map_or(1.0, |(_, most)| most.max(1.0)) },
        }
    }

    pub(super) fn colour(self, value: f64) -> String {
        ramp((value - self.least) / (self.most - self.least))
    }

    /// Draws a bar of the colours with their values, to the right of all that is drawn so far.
    pub(super) fn legend(self, canvas: &mut Canvas, top: f64, meaning: &str) {
        let (left, step) = (canvas.size.0 + 44.0, BAR_HEIGHT / BAR_STEPS as f64);
        for part in 0..BAR_STEPS {
            let colour = ramp(1.0 - (part as f64 + 0.5) / BAR_STEPS as f64);
            canvas.rectangle((left, top + part as f64 * step), (16.0, step + 0.5), &colour);
        }
        for value in ticks(self.least, self.most, 6.0, false) {
            let y = top + BAR_HEIGHT * (self.most - value) / (self.most - self.least);
            canvas.text((left + 22.0, y), &figure(value), 10.0, Anchor::Start);
        }
        canvas.text((left - 12.0, top + BAR_HEIGHT / 2.0), meaning, 12.0, Anchor::Upright);
    }
}

impl Plot {
    /// The share of the configurations that use each cell or edge. Tilings get a board for each orientation of each tile,
    /// with a placement's share at its first cell. The counts must be no residues.
    ///
    /// # Errors
    /// If the board has more than 65,536 cells.
    pub fn of_marginals<N: Clone + Into<Number>>(marginals: &Marginals<N>) -> Result<Self> {
        let Marginals { total, cells, right, down, placements, links, style, holes, condition, .. } = marginals;
        let total: Number = total.clone().into();
        if total.is_zero() {
            return Self::of_configurations(&[]);
        }
        let share = |count: &N| count.clone().into().magnitude().over(total.magnitude()).to_f64();
        let is_graph = marginals.shape().vertices().is_some();
        let shapes =
            placements.iter().map(|(tile, _)| (tile.tile, tile.orientation, &tile.name)).sorted().dedup().collect_vec();
        let captions = shapes.iter().map(|(_, orientation, name)| {
            if is_graph { format!("{name:.20}") } else { format!("{name:.20}, orientation {orientation}") }
        });
        let (mut canvas, width) = (Canvas::default(), holes.ncols());
        let scenes =
            Scene::all(&mut canvas, &captions.pad_using(1, |_| String::new()).collect_vec(), marginals.shape())?;
        for (scene, ((y, x), _)) in iproduct!(&scenes, holes.indexed_iter().filter(|(_, is_hole)| **is_hole)) {
            scene.fill(&mut canvas, (x, y), HOLE);
        }

        let listed = |grid: &[Vec<Option<N>>]| {
            iproduct!(0..grid.len(), 0..width)
                .filter_map(|(y, x)| Some((x, y, share(grid[y][x].as_ref()?))))
                .collect_vec()
        };
        // An edge that is never used is left out, since it may not exist.
        let [right, down] =
            [right, down].map(|grid| listed(grid).into_iter().filter(|edge| edge.2 > 0.0).collect_vec());
        let cells = listed(cells);
        let shares = itertools::chain!(&cells, &right, &down).map(|&(.., share)| share);
        let counts = placements.iter().map(|(_, count)| count).chain(links.iter().map(|(_, count)| count));
        let (colours, scene) = (HeatScale::of(shares.chain(counts.map(share))), &scenes[0]);
        for (x, y, share) in cells {
            scene.fill(&mut canvas, (x, y), &colours.colour(share));
        }
        for (edges, (dx, dy)) in [(right, (1.0, 0.0)), (down, (0.0, 1.0))] {
            for (x, y, share) in edges {
                let along = |part: f64| scene.panels[0].at(x as f64 + 0.5 + part * dx, y as f64 + 0.5 + part * dy);
                canvas.lines(&[[along(0.22), along(0.78)]], 0.28 * scene.cell, &colours.colour(share));
            }
        }
        for (edge, count) in links {
            canvas.lines(
                &scene.strokes(edge),
                if edge.step[Z] == 0 { 0.12 } else { 0.05 } * scene.cell,
                &colours.colour(share(count)),
            );
        }
        for (tile, count) in placements {
            let scene = &scenes[shapes.partition_point(|shape| (shape.0, shape.1) < (tile.tile, tile.orientation))];
            match tile.cells[..] {
                [from, to] if is_graph => canvas.lines(
                    &[[scene.centre(from), scene.centre(to)]],
                    0.25 * scene.cell,
                    &colours.colour(share(count)),
                ),
                _ => scene.fill(&mut canvas, tile.cells[0], &colours.colour(share(count))),
            }
        }
        scenes.iter().for_each(|scene| scene.name_vertices(&mut canvas));
        let meaning = match (condition, style) {
            (Some(condition), _) => format!("share with {condition:.24}"),
            (_, Style::Edges | Style::Links) => "share with this edge".to_owned(),
            (_, Style::Tiles) if is_graph => "share with a tile here".to_owned(),
            (_, Style::Tiles) => "share with a tile that starts here".to_owned(),
            _ => "share in which the cell is not 0".to_owned(),
        };
        colours.legend(&mut canvas, MARGIN.1, &meaning);
        Ok(Self { scenes, ..Self::new(canvas, "Marginals") })
    }
}
