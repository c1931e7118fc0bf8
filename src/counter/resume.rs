//! This module runs jobs under a checkpoint. A saved answer is given again, and an unfinished question goes on by the
//! route that it took before.

use std::sync::Arc;

use super::counting::Counter;
use super::describe::{Description, goal_in_words};
use super::query::Query;
use super::settings::Settings;
use crate::arith::Number;
use crate::checkpoint::{Bytes, Journal, SavedAnswer};
use crate::error::{ErrorKind, Result};
use crate::model::Entry;
use crate::plan::{Finished, Job, Method, Plan, Terms};
use crate::topology::Direction;

impl Settings {
    /// Calls `job` with settings in which the checkpoint is open, if one is asked for, and closes it afterwards. Jobs
    /// within that call share it, and the reading of the free memory. `describe` is called only if there is a checkpoint.
    pub(crate) fn for_job<T>(
        &self,
        describe: impl FnOnce() -> Result<Description>,
        job: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let mut settings = self.clone().starting_job();
        let Some((folder, every)) = settings.checkpoint.take() else { return job(&settings) };
        let journal = Arc::new(Journal::open(&folder, every, describe()?.identity(), self.notes.clone())?);
        settings.context.journal = Some(journal.clone());
        journal.close(job(&settings))
    }
}

impl Counter {
    /// Does what [`Settings::for_job`] does, with a counter in place of the settings.
    pub(super) fn for_job<T>(
        &self,
        describe: impl FnOnce() -> Result<Description>,
        job: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        self.settings.for_job(describe, |settings| job(&self.clone().with_settings(settings.clone())))
    }

    /// Does what [`Self::run`] does, starting from the work that the journal holds, and saves the answer there.
    pub(super) fn resume(&self, journal: &Journal, job: Job, query: &Query) -> Result<(String, Terms)> {
        let allowed = self.settings.allowed(query.strategy.as_deref())?;
        let asked = Description::new(&goal_in_words(&job.goal), &self.rule, job.topology.board(), query)?;
        // The text of a question is part of the format.
        let quotient = job.topology.quotient().map_or_else(String::new, |quotient| format!("\n{quotient}"));
        let question = format!("{}\n{} {}{quotient}", asked.meaning, job.terms, job.topology.direction());
        let is_weighted = job.goal.is_weighted();
        if let Some(answer) = journal.ask(&question) {
            job.context.limits.keep(answer.bytes());
            let SavedAnswer { strategy, terms } = answer;
            let entry =
                |(grades, count): (_, Bytes)| Ok(Entry { grades, count: Number::from_bytes(&count.0, is_weighted)? });
            let terms = terms.into_iter().map(|entries| entries.into_iter().map(entry).collect());
            return Ok((strategy, terms.collect::<Result<_>>()?));
        }

        // The ledger holds every finished answer in memory, and a sequence may have any number of them.
        job.context.require_kept("the terms in the checkpoint")?;
        let finished = match journal.route() {
            Some((name, direction)) => on_saved_route(journal, &job, allowed, &name, direction)?,
            None => None,
        };
        let Finished { strategy, terms, .. } = finished.map_or_else(|| Plan::new(&job, allowed).run(), Ok)?;
        let stored = |entry: &Entry<Number>| (entry.grades.clone(), Bytes(entry.count.to_bytes(is_weighted)));
        let stored = terms.iter().map(|entries| entries.iter().map(stored).collect()).collect();
        let answer = SavedAnswer { strategy: strategy.clone(), terms: stored };
        job.context.limits.keep(answer.bytes());
        journal.answer(answer);
        Ok((strategy, terms))
    }
}

/// Goes on by the route that a question has taken. The quickest route may change with the threads, but saved work is of
/// use only on the route that did it. Returns `None` if that route is ruled out, or if more memory opens a far quicker one.
fn on_saved_route(
    journal: &Journal,
    job: &Job,
    allowed: &[Arc<dyn Method>],
    name: &str,
    direction: Direction,
) -> Result<Option<Finished>> {
    let mut note = format!("strategy `{name}` is ruled out now: the passes that depend on it start again");
    if let Some(mut plan) = Plan::resuming(job, allowed, name, direction)? {
        if journal.had_less_memory(job.context.limits.whole_memory()) && plan.is_outclassed(job, allowed)? {
            note = "there is more memory now, and it is far quicker to start again".to_owned();
        } else {
            match plan.run() {
                Err(error) if error.kind() == ErrorKind::TooLarge => {}
                outcome => return outcome.map(Some),
            }
        }
    }
    journal.note(&note);
    journal.drop_route();
    Ok(None)
}
