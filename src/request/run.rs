//! Running a request means answering it, then printing the reply and drawing it, as the command line does.

use std::io::Write;

use super::{builder::Request, counters::CounterCache};
use crate::counter::{Counter, Query, Settings};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Board, Problem};
use crate::plot::{self, Plot};

impl Request {
    /// Answers the request for a problem, and writes to `out` what the command line would print.
    /// `--threads`, `--memory` and `--checkpoint` override `settings`.
    ///
    /// # Errors
    /// As the command would. Nothing is written then, except the finished terms of a sequence and the report of a check.
    pub fn run(&self, problem: &Problem, settings: &Settings, out: &mut dyn Write) -> Result<()> {
        if self.options.plot.is_some() {
            return self.run_and_draw(problem, settings, out).map(drop);
        }
        if self.options.plot_data.is_some() || self.options.plot_regions.is_some() {
            return Err(Error::bad_input("--plot-data and --plot-regions add to a picture: add --plot FILE.svg"));
        }
        let counters = CounterCache::new(problem.clone());
        let mut reply = self.answer(&counters, settings)?;
        self.print(&mut reply, settings, out).and_then(|()| reply.verdict())
    }

    /// Does what [`run`](Self::run) does, and returns the picture that `--plot` would draw, if there is one.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_and_draw(&self, problem: &Problem, settings: &Settings, out: &mut dyn Write) -> Result<Option<Plot>> {
        self.options.plot.iter().try_for_each(|path| plot::probe(path))?;
        let counters = CounterCache::new(problem.clone());
        let mut reply = self.answer(&counters, settings)?;
        reply.prepare_picture()?;
        let printed = match self.print(&mut reply, settings, out) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            printed => printed,
        };
        // The picture is saved even if the reply could not be printed, as when a pipe is closed.
        let picture = self.draw(&reply, &counters);
        if let (Some(path), Some(picture)) = (&self.options.plot, &picture) {
            picture.as_ref().map_err(Error::clone)?.save(path)?;
        }
        printed.and_then(|()| reply.verdict()).map(|()| picture.and_then(Result::ok))
    }

    /// Returns what the request is about, for typed calls in place of its command. A side that is `N` is 0.
    ///
    /// # Errors
    /// If the parameters, the board or its files do not go with the problem.
    pub fn prepare(&self, problem: &Problem, settings: &Settings) -> Result<(Counter, Board, Query)> {
        let (counter, board) = self.instance(&CounterCache::new(problem.clone()), &self.settings(settings))?;
        Ok((counter, board, self.options.query.clone()))
    }
}
