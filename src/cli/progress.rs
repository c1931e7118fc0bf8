//! The progress bar. It does not exist until a run has passed a second.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::Progress;

const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const NOTCHES: u64 = 1_000_000;

pub(super) struct Meter {
    started: Instant,
    shown: Mutex<Option<Shown>>,
}

struct Shown {
    bar: ProgressBar,
    /// The stage, and whether it knows how far along it is.
    kind: Option<(&'static str, bool)>,
}

impl Meter {
    pub(super) fn new() -> Self {
        Self { started: Instant::now(), shown: Mutex::new(None) }
    }

    pub(super) fn report(&self, progress: Progress) {
        if self.started.elapsed() < PATIENCE {
            return;
        }
        // Another report is never far off, so a worker does not wait for its turn.
        let Ok(mut shown) = self.shown.try_lock() else { return };
        let Shown { bar, kind } = shown.get_or_insert_with(|| Shown { bar: ProgressBar::new(NOTCHES), kind: None });
        let position = (progress.fraction.unwrap_or(0.0) * NOTCHES as f64) as u64;
        let latest = Some((progress.stage, progress.fraction.is_some()));
        // Threads report a little out of order; a long way back is the start of another sweep.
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

    /// Runs `print` with the bar out of the way.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &*self.lock() {
            Some(Shown { bar, .. }) => bar.suspend(print),
            None => print(),
        }
    }

    pub(super) fn clear(&self) {
        if let Some(Shown { bar, .. }) = self.lock().take() {
            bar.finish_and_clear();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Shown>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
