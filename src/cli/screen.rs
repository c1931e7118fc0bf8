//! Standard output, kept apart from the progress bar.

use std::{
    io::{self, IsTerminal, Write},
    sync::Arc,
};

use super::progress::Meter;
use crate::Settings;

pub(super) struct Screen {
    meter: Arc<Meter>,
    reader_has_left: bool,
}

impl Screen {
    pub(super) fn new() -> Self {
        Self { meter: Arc::new(Meter::new()), reader_has_left: false }
    }

    /// Settings that print notes, and show progress if there is a terminal to show it on.
    pub(super) fn settings(&self, given: Settings) -> Settings {
        let meter = Arc::clone(&self.meter);
        // A note that cannot be printed is no reason to stop.
        let settings = given.notes(move |note| drop(meter.aside(|| writeln!(io::stderr(), "{note}"))));
        let meter = Arc::clone(&self.meter);
        if io::stderr().is_terminal() { settings.progress(move |progress| meter.report(progress)) } else { settings }
    }

    pub(super) fn clear_progress(&self) {
        self.meter.clear();
    }

    /// Whether the pipe was closed, as by `head`: the reader has all it wants, which is no failure.
    pub(super) fn reader_has_left(&self) -> bool {
        self.reader_has_left
    }

    fn attempt<T>(&mut self, action: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.meter.aside(action).inspect_err(|error| self.reader_has_left |= error.kind() == io::ErrorKind::BrokenPipe)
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
