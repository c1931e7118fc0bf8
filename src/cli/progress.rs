//! This module shows the progress bar. The bar is not created until a run has taken a second, so short runs pay nothing.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::context::Progress;
use crate::platform::lock;

const DELAY: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const RESOLUTION: u64 = 1_000_000;

/// Reports that follow each other more closely than this are dropped, since a sequence may make millions.
const INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct ProgressDisplay(Mutex<DisplayState>);

struct DisplayState {
    /// Reports are dropped until this time.
    due: Instant,
    shown: Option<VisibleBar>,
}

struct VisibleBar {
    bar: ProgressBar,
    /// The stage that the bar is styled for, and whether that stage reports the fraction done.
    kind: Option<(&'static str, bool)>,
}

impl ProgressDisplay {
    pub(super) fn new() -> Self {
        Self(Mutex::new(DisplayState { due: Instant::now() + DELAY, shown: None }))
    }

    pub(super) fn report(&self, progress: Progress) {
        // Another report is never far off, so a worker does not wait for its turn.
        let Ok(mut state) = self.0.try_lock() else { return };
        let now = Instant::now();
        if now < state.due {
            return;
        }
        state.due = now + INTERVAL;
        let VisibleBar { bar, kind } =
            state.shown.get_or_insert_with(|| VisibleBar { bar: ProgressBar::new(RESOLUTION), kind: None });
        let position = (progress.fraction.unwrap_or(0.0) * RESOLUTION as f64) as u64;
        let latest = Some((progress.stage, progress.fraction.is_some()));
        // Threads report a little out of order, so only a long step back means that another sweep has started.
        if *kind != latest || position < bar.position() / 2 {
            let template = match progress.fraction {
                Some(_) => "{msg} {wide_bar} {percent}%, {eta} left",
                None => "{msg} {spinner}",
            };
            bar.set_style(ProgressStyle::with_template(template).expect("the templates are well formed"));
            bar.set_message(progress.stage);
            bar.set_position(position);
            bar.tick();
            bar.reset_eta();
            if kind.is_none() {
                bar.enable_steady_tick(REDRAW);
            }
            *kind = latest;
        } else if position > bar.position() {
            bar.set_position(position);
        }
    }

    /// Takes the bar off the screen and runs `print`. The bar comes back only after a pause, because drawing it again
    /// around every line would take longer than finding the lines.
    pub(super) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        let mut state = lock(&self.0);
        if let Some(VisibleBar { bar, .. }) = state.shown.take() {
            bar.finish_and_clear();
        }
        state.due = Instant::now() + DELAY;
        print()
    }
}

#[test]
fn the_bar_stays_away_while_lines_are_printed() {
    let display = ProgressDisplay::new();
    let is_shown_by_report = || {
        display.report(Progress { stage: "sweeping", fraction: Some(0.5) });
        lock(&display.0).shown.is_some()
    };
    lock(&display.0).due = Instant::now();
    assert!(is_shown_by_report());
    let printed_at = display.suspend(Instant::now);
    assert!(!is_shown_by_report() || printed_at.elapsed() > DELAY / 2);
}
