//! This module has the colours of all pictures. They are chosen to stay apart for colour-blind readers.

pub(super) const INK: &str = "#222222";
pub(super) const FAINT: &str = "#dddddd";
pub(super) const PAPER: &str = "#f6f6f6";
pub(super) const HOLE: &str = "#555555";

/// The palette of Okabe and Ito ("Color Universal Design", 2008), with grey in place of black.
const DISTINCT: [&str; 8] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999"];

/// Eight more, from Paul Tol's muted scheme.
const FURTHER: [&str; 8] = ["#332288", "#ddcc77", "#882255", "#999933", "#117733", "#aa4499", "#44aa99", "#cc6677"];

/// So many categories are safely told apart by colour alone.
pub(super) const SAFE_COLOURS: usize = DISTINCT.len();

/// Evenly spaced points of viridis, as `0xRRGGBB` (Smith and van der Walt, 2015; public domain).
const RAMP: [u32; 9] = [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];

/// Returns the colour of a category. Past the two palettes, hues go round by the golden angle, so that none repeats.
pub(super) fn distinct(number: usize) -> String {
    let listed = DISTINCT.iter().chain(&FURTHER).nth(number).map(|&colour| colour.to_owned());
    listed.unwrap_or_else(|| format!("hsl({:.1},65%,{}%)", number as f64 * 137.508 % 360.0, 45 + 15 * (number % 3)))
}

/// Returns the colour of a share, from dark at 0 to light at 1.
pub(super) fn ramp(part: f64) -> String {
    let position = part.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let below = (position as usize).min(RAMP.len() - 2);
    let mixed = |shift: u32| {
        let [low, high] = [below, below + 1].map(|point| f64::from((RAMP[point] >> shift) & 0xff));
        low + (high - low) * (position - below as f64)
    };
    format!("#{:02x}{:02x}{:02x}", mixed(16) as u8, mixed(8) as u8, mixed(0) as u8)
}
