//! This module records in a checkpoint's folder what a job has done, and looks it up when the job is resumed.
//!
//! The *ledger* is one file with the answers to finished questions and the results of finished passes. Each pass that
//! is under way has a file of its own for its *vector*. The names of all serialized fields are part of the format.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize, de::DeserializeOwned, de::IgnoredAny};

use super::file;
use super::identity::{Identity, digest};
use crate::error::{Error, ErrorKind, Result};
use crate::platform::lock;
use crate::topology::Direction;

/// The name of every file of a checkpoint starts with this. Other files in the folder are left alone.
const PREFIX: &str = "rowsweep.";
const LEDGER: &str = "rowsweep.ledger";
const LOCK: &str = "rowsweep.lock";
const VECTOR: &str = "vector";

/// How long a run waits for the folder's lock. A killed run holds it until its last write has reached the disk, and its
/// successor may start before that.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// Receives remarks for the user, such as that a job is resuming.
pub(crate) type Notes = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Serialize, Deserialize)]
struct FileHeader<T> {
    job: Identity,
    contents: T,
}

/// Bytes that are stored as a string of hexadecimal digits.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Bytes(#[serde(with = "hex")] pub(crate) Vec<u8>);

/// The answer to a question, as the ledger holds it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedAnswer {
    pub(crate) strategy: String,
    /// For each term, the grades and the count of each entry. A count has its least significant byte first.
    pub(crate) terms: Vec<Vec<(Vec<i64>, Bytes)>>,
}

impl SavedAnswer {
    /// Returns about the memory that it takes in the ledger, with the allocator's overhead.
    pub(crate) fn bytes(&self) -> u64 {
        self.terms.iter().flatten().map(|(_, count)| 160 + count.0.len() as u64).sum::<u64>() + 200
    }
}

/// The finished work of a job. Every key is the digest of a question, a sweep or a pass.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    answers: BTreeMap<String, SavedAnswer>,
    /// The name and the direction of the route that each question has taken.
    routes: BTreeMap<String, (String, Direction)>,
    /// Whether those routes keep the residuals of constraints apart. Release 0.1.0 combined them, and its vectors can
    /// only be used with states that are built in the same way.
    #[serde(default)]
    keeps_apart: bool,
    /// Whether the question was begun with limbs to choose from. Release 0.1.0 had only residues.
    #[serde(default)]
    knows_limbs: bool,
    /// Whether those routes merge the states that differ by a renaming of values. Release 0.1.0 did not.
    #[serde(default)]
    renames_values: bool,
    /// Whether its exact counts were last worked on in residues, if they have been.
    #[serde(default)]
    took_residues: Option<bool>,
    /// The memory limit under which the latest route was chosen. Release 0.1.0 did not record it.
    #[serde(default)]
    memory: Option<u64>,
    /// For a sweep, the layout of its states. For a question, whether its grades are taken as `points` or as `lanes`.
    layouts: BTreeMap<String, String>,
    /// The result of each finished pass.
    passes: BTreeMap<String, Bytes>,
}

impl Ledger {
    fn predates_limbs(&self) -> bool {
        let is_begun = !self.routes.is_empty() || !self.passes.is_empty();
        is_begun && !self.knows_limbs
    }
}

struct JournalState {
    ledger: Ledger,
    /// The digest of the question in hand. A job asks one at a time.
    question: String,
    /// Whether the ledger has changed since it was saved.
    is_dirty: bool,
    saved_at: Instant,
    /// The vectors on disk.
    vectors: Vec<PathBuf>,
}

/// An open checkpoint. It holds the folder's lock until it is dropped.
pub(crate) struct Journal {
    folder: PathBuf,
    job: Identity,
    /// The time between saves.
    pub(crate) every: Duration,
    notes: Option<Notes>,
    /// It is sound between any two statements, so a panic elsewhere does it no harm.
    state: Mutex<JournalState>,
    /// The system releases this lock however the process ends.
    _lock: File,
}

impl Journal {
    /// Opens or creates a checkpoint. It changes no saved work until it has checked that every file is sound and is
    /// this job's.
    pub(crate) fn open(folder: &Path, every: Duration, job: Identity, notes: Option<Notes>) -> Result<Self> {
        let name = folder.display();
        let unusable = |error: io::Error| {
            let is_misnamed = matches!(error.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory);
            let kind = if is_misnamed { ErrorKind::BadInput } else { ErrorKind::Failed };
            let advice = "Give a folder that can be written to";
            Error::new(kind, format!("cannot keep a checkpoint in {name}: {error}. {advice}"))
        };
        fs::create_dir_all(folder).map_err(unusable)?;
        // Windows cannot lock a file that is open only for appending.
        let lock_file = File::options().read(true).write(true).create(true).truncate(false).open(folder.join(LOCK));
        let lock_file = lock_file.map_err(unusable)?;
        let asked = Instant::now();
        while let Err(error) = lock_file.try_lock() {
            match error {
                TryLockError::WouldBlock if asked.elapsed() < LOCK_PATIENCE => std::thread::sleep(LOCK_PATIENCE / 200),
                TryLockError::WouldBlock => {
                    let advice = "wait for it, or give each run a folder of its own";
                    return Err(Error::bad_input(format!("the checkpoint {name} is in use by another run: {advice}")));
                }
                // Some cluster file systems have no locks, and jobs must run there too.
                TryLockError::Error(error) => {
                    notes
                        .iter()
                        .for_each(|note| note(&format!("cannot lock {name} ({error}): let only one run use it")));
                    break;
                }
            }
        }

        let mut paths = Vec::new();
        for entry in fs::read_dir(folder).map_err(unusable)? {
            let entry = entry.map_err(unusable)?;
            paths.extend(entry.file_name().to_string_lossy().starts_with(PREFIX).then(|| entry.path()));
        }
        let ending =
            |end: &'static str| paths.iter().filter(move |path| path.extension().is_some_and(|its| its == end));
        let ledger_path = folder.join(LEDGER);
        let ledger = paths.contains(&ledger_path).then(|| read_of_job(&ledger_path, &job)).transpose()?;
        let vectors: Vec<PathBuf> = ending(VECTOR).cloned().collect();
        vectors.iter().try_for_each(|path| read_of_job::<IgnoredAny>(path, &job).map(drop))?;
        ending(file::TEMPORARY).try_for_each(fs::remove_file).map_err(unusable)?;

        let (is_dirty, is_resumed) = (ledger.is_none(), ledger.is_some() || !vectors.is_empty());
        let ledger = ledger.map(|(ledger, _)| ledger).unwrap_or_default();
        let state = JournalState { ledger, question: String::new(), is_dirty, saved_at: Instant::now(), vectors };
        let journal = Self { folder: folder.to_owned(), job, every, notes, state: Mutex::new(state), _lock: lock_file };
        if is_resumed {
            journal.note(&format!("resuming `{}` from {name}", journal.job.title));
        }
        journal.flush(&mut lock(&journal.state))?;
        Ok(journal)
    }

    /// Saves what is not yet saved, however the job has ended, and returns the job's outcome.
    pub(crate) fn close<T>(&self, outcome: Result<T>) -> Result<T> {
        let state = &mut *lock(&self.state);
        let saved = self.flush(state);
        match outcome {
            // A failed save is only remarked on, so that it does not cost the user a finished result.
            Ok(_) => outcome.inspect(|_| saved.err().iter().for_each(|error| self.note(&error.to_string()))),
            Err(error) if error.kind() == ErrorKind::Interrupted => saved.and(Err(Error::new(
                error.kind(),
                format!("interrupted: progress is saved in {}, and the same command resumes", self.folder.display()),
            ))),
            Err(error) => {
                // A job that was refused before any work leaves no ledger, so a corrected command can use the same
                // folder.
                if state.ledger.answers.is_empty() && state.ledger.passes.is_empty() && state.vectors.is_empty() {
                    let _ = fs::remove_file(self.folder.join(LEDGER));
                }
                Err(error)
            }
        }
    }

    pub(crate) fn note(&self, text: &str) {
        self.notes.iter().for_each(|note| note(text));
    }

    /// Makes this the question in hand, and returns its answer if that is saved.
    pub(crate) fn ask(&self, question: &str) -> Option<SavedAnswer> {
        let mut state = lock(&self.state);
        state.question = digest(question);
        state.ledger.answers.get(&state.question).cloned()
    }

    /// Returns the name and the direction of the route that the question in hand has taken, if it has.
    pub(crate) fn route(&self) -> Option<(String, Direction)> {
        let state = lock(&self.state);
        state.ledger.routes.get(&state.question).cloned()
    }

    /// Records the route of the question in hand, and the memory limit if that route is newly chosen.
    pub(crate) fn take_route(&self, strategy: &str, direction: Direction, memory: u64) {
        let state = &mut *lock(&self.state);
        if !state.ledger.routes.contains_key(&state.question) {
            state.ledger.memory = Some(memory);
        }
        state.ledger.keeps_apart |= state.ledger.routes.is_empty();
        state.ledger.renames_values |= state.ledger.routes.is_empty();
        state.ledger.knows_limbs = !state.ledger.predates_limbs();
        state.ledger.routes.insert(state.question.clone(), (strategy.to_owned(), direction));
        state.is_dirty = true;
    }

    pub(crate) fn drop_route(&self) {
        let state = &mut *lock(&self.state);
        state.ledger.routes.remove(&state.question);
        state.ledger.layouts.clear();
        state.ledger.took_residues = None;
    }

    /// Returns whether the route was chosen under a limit well below this one. Free memory is never the same twice, so
    /// a small difference does not count. Where no limit is recorded, points show that memory was short.
    pub(crate) fn had_less_memory(&self, memory: u64) -> bool {
        let earlier = lock(&self.state).ledger.memory;
        earlier.map_or_else(|| self.took_points() == Some(true), |earlier| earlier < memory / 4 * 3)
    }

    /// Returns whether the route of the question in hand was taken by release 0.1.0, which combined residuals.
    pub(crate) fn combines_residuals(&self) -> bool {
        let state = lock(&self.state);
        !state.ledger.keeps_apart && state.ledger.routes.contains_key(&state.question)
    }

    /// Returns whether the question in hand was begun by release 0.1.0, which planned an exact count for its residues.
    pub(crate) fn predates_limbs(&self) -> bool {
        lock(&self.state).ledger.predates_limbs()
    }

    /// Returns whether the job was begun without merging the states that differ by a renaming of values.
    pub(crate) fn predates_renaming(&self) -> bool {
        let ledger = &lock(&self.state).ledger;
        !ledger.renames_values && !ledger.routes.is_empty()
    }

    /// Returns whether the saved work of the question in hand is in residues.
    pub(crate) fn took_residues(&self) -> bool {
        let ledger = &lock(&self.state).ledger;
        ledger.took_residues.unwrap_or_else(|| ledger.predates_limbs())
    }

    pub(crate) fn take_residues(&self, by_residues: bool) {
        let state = &mut *lock(&self.state);
        (state.ledger.took_residues, state.is_dirty) = (Some(by_residues), true);
    }

    /// Returns the key of a sweep of the question in hand.
    pub(crate) fn key(&self, sweep: &str) -> String {
        digest(format!("{} {sweep}", lock(&self.state).question))
    }

    /// Records the answer to the question in hand, in place of the work that led to it.
    pub(crate) fn answer(&self, answer: SavedAnswer) {
        let state = &mut *lock(&self.state);
        state.ledger = Ledger { answers: std::mem::take(&mut state.ledger.answers), ..Ledger::default() };
        state.ledger.answers.insert(state.question.clone(), answer);
        self.drop_vectors(state, |_| true);
    }

    /// Records the layout of a sweep's states, and returns the sweep's [key](Self::key). It tells the user if the sweep
    /// was saved under another layout.
    pub(crate) fn enter(&self, sweep: &str, layout: &str) -> String {
        let (key, mut state) = (self.key(sweep), lock(&self.state));
        if state.ledger.layouts.insert(key.clone(), layout.to_owned()).is_some_and(|earlier| earlier != layout) {
            self.note("the checkpoint lays its states out in another way: the passes that depend on that start again");
        }
        state.is_dirty = true;
        key
    }

    /// Returns whether the question in hand takes its grades by evaluation at points or as lanes, if that is decided.
    pub(crate) fn took_points(&self) -> Option<bool> {
        let state = lock(&self.state);
        state.ledger.layouts.get(&state.question).map(|method| method == "points")
    }

    pub(crate) fn take_points(&self, by_points: bool) {
        let state = &mut *lock(&self.state);
        state.ledger.layouts.insert(state.question.clone(), if by_points { "points" } else { "lanes" }.to_owned());
        state.is_dirty = true;
    }

    /// Returns the result of a pass, if it has finished.
    pub(crate) fn pass(&self, pass: &str) -> Option<Bytes> {
        lock(&self.state).ledger.passes.get(pass).cloned()
    }

    /// Records the result of a pass, in place of its vector.
    pub(crate) fn finish_pass(&self, pass: &str, vector: &str, words: Bytes) {
        let (state, vector) = (&mut *lock(&self.state), self.vector_path(vector));
        state.ledger.passes.insert(pass.to_owned(), words);
        self.drop_vectors(state, |path| *path == vector);
    }

    /// Saves a vector under its key. `position` says how far its pass has come, and `body` writes the vector itself.
    pub(crate) fn save_vector(
        &self,
        vector: &str,
        position: &impl Serialize,
        body: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        // A vector is of use only on its route, so that is saved first.
        self.flush(&mut lock(&self.state))?;
        let path = self.vector_path(vector);
        file::write(&path, &FileHeader { job: self.job.clone(), contents: position }, body)?;
        let vectors = &mut lock(&self.state).vectors;
        if !vectors.contains(&path) {
            vectors.push(path);
        }
        Ok(())
    }

    pub(crate) fn has_vector(&self, vector: &str) -> bool {
        lock(&self.state).vectors.contains(&self.vector_path(vector))
    }

    /// Returns the position that a vector was saved with, or `None` if it was not saved. `body` is given the number of
    /// the vector's bytes and a reader of them.
    pub(crate) fn load_vector<P: DeserializeOwned>(
        &self,
        vector: &str,
        body: impl FnOnce(u64, &mut dyn Read) -> io::Result<()>,
    ) -> Result<Option<P>> {
        if !self.has_vector(vector) {
            return Ok(None);
        }
        let path = self.vector_path(vector);
        let (position, mut bytes) = read_of_job(&path, &self.job)?;
        body(bytes.limit(), &mut bytes).map_err(|error| file::unreadable(&path, &error))?;
        Ok(Some(position))
    }

    /// Saves the ledger if that is due.
    pub(crate) fn tick(&self) -> Result<()> {
        let state = &mut *lock(&self.state);
        if state.saved_at.elapsed() < self.every { Ok(()) } else { self.flush(state) }
    }

    /// Notes a change to the ledger, and removes the vectors that it makes needless, but only once the ledger is on
    /// disk. If the save fails it stays due, so any further work meets the error, and a finished result does not.
    fn drop_vectors(&self, state: &mut JournalState, is_needless: impl Fn(&PathBuf) -> bool) {
        state.is_dirty = true;
        let is_due = state.saved_at.elapsed() >= self.every || state.vectors.iter().any(&is_needless);
        if is_due && self.flush(state).is_err() {
            return;
        }
        for path in state.vectors.extract_if(.., |path| is_needless(path)) {
            // A file that cannot be removed only takes room.
            let _ = fs::remove_file(path);
        }
    }

    fn flush(&self, state: &mut JournalState) -> Result<()> {
        if state.is_dirty {
            let header = FileHeader { job: self.job.clone(), contents: &state.ledger };
            file::write(&self.folder.join(LEDGER), &header, |_| Ok(()))?;
            (state.is_dirty, state.saved_at) = (false, Instant::now());
        }
        Ok(())
    }

    fn vector_path(&self, vector: &str) -> PathBuf {
        self.folder.join(format!("{PREFIX}{vector}.{VECTOR}"))
    }
}

/// Reads a file, and refuses it unless it belongs to this job.
fn read_of_job<T: DeserializeOwned>(path: &Path, job: &Identity) -> Result<(T, io::Take<io::BufReader<File>>)> {
    let (header, bytes): (FileHeader<T>, _) = file::read(path)?;
    match job.contrast(&header.job) {
        None => Ok((header.contents, bytes)),
        Some(contrast) => Err(Error::bad_input(format!(
            "the checkpoint {} is from another job, {contrast}: give each job a folder of its own",
            path.display()
        ))),
    }
}
