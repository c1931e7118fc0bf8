//! The screen writes to standard output and standard error without garbling the progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use super::progress::ProgressDisplay;
use crate::counter::Settings;

pub(super) struct Screen {
    display: Arc<ProgressDisplay>,
    reader_has_left: bool,
}

impl Screen {
    pub(super) fn new() -> Self {
        Self { display: Arc::new(ProgressDisplay::new()), reader_has_left: false }
    }

    /// Returns settings that print notes, and that show progress if there is a terminal to show it on.
    pub(super) fn settings(&self, given: Settings) -> Settings {
        let display = Arc::clone(&self.display);
        // A note that cannot be printed is no reason to stop.
        let settings = given.notes(move |note| drop(display.suspend(|| writeln!(io::stderr(), "{note}"))));
        let display = Arc::clone(&self.display);
        if io::stderr().is_terminal() { settings.progress(move |progress| display.report(progress)) } else { settings }
    }

    pub(super) fn clear_progress(&self) {
        self.display.suspend(|| ());
    }

    /// Returns whether the pipe was closed, as by `head`. The reader then has all it wants, which is no failure.
    pub(super) fn reader_has_left(&self) -> bool {
        self.reader_has_left
    }

    fn attempt<T>(&mut self, action: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let outcome = self.display.suspend(action);
        outcome.inspect_err(|error| self.reader_has_left |= error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|| io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|| io::stdout().flush())
    }
}
