//! A watch runs the engine on a thread of its own, while the caller's thread minds Ctrl-C, progress and notes.
//!
//! Under a tight `ulimit` a new thread gets no arena from the allocator, and each small allocation takes a whole page.
//! The engine then runs on the caller's thread, and minds those things itself as it reports.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rowsweep::bindings::{in_keywords, threads_that_fit};
use rowsweep::{Progress, Settings};

use crate::errors::raised;

const INTERVAL: Duration = Duration::from_millis(50);

/// This is the stack of the engine's thread. Python's callables run on it too, and may recurse as deeply as on the main thread.
const STACK_BYTES: usize = 16 << 20;

/// What the engine's threads have left for the caller's thread to pass on.
#[derive(Default)]
struct News {
    progress: Option<Progress>,
    notes: Vec<String>,
    exception: Option<PyErr>,
    /// While the engine runs on the caller's thread: whom to tell, and when that was last done.
    listener: Option<(Arc<Listener>, Instant)>,
}

/// The observer of a run, and the user's own texts, which its notes leave as they are.
struct Listener {
    observer: Py<PyAny>,
    verbatim: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Watch {
    stop: Arc<AtomicBool>,
    news: Arc<Mutex<News>>,
}

impl Watch {
    /// Locks the news, which is sound between any two statements. No Python code may run while the lock is held.
    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub(crate) fn settings(&self) -> Settings {
        let (for_progress, for_notes) = (self.clone(), self.clone());
        Settings::new()
            .stop_flag(self.stop.clone())
            .progress(move |progress| for_progress.report(progress))
            .notes(move |note| for_notes.news().notes.push(note.to_owned()))
    }

    fn report(&self, progress: Progress) {
        let due = {
            let mut news = self.news();
            news.progress = Some(progress);
            news.listener.as_mut().filter(|(_, told_at)| told_at.elapsed() >= INTERVAL).map(|(listener, told_at)| {
                *told_at = Instant::now();
                listener.clone()
            })
        };
        if let Some(listener) = due {
            self.call(|py| self.tell(py, &listener, true));
        }
    }

    /// Passes the news on, and raises if Ctrl-C was pressed.
    fn tell(&self, py: Python, Listener { observer, verbatim }: &Listener, is_running: bool) -> PyResult<()> {
        let (notes, progress) = {
            let mut news = self.news();
            (std::mem::take(&mut news.notes), news.progress.take().filter(|_| is_running))
        };
        for note in notes {
            observer.call_method1(py, "note", (in_keywords(&note, verbatim),))?;
        }
        progress.map(|now| observer.call_method1(py, "progress", (now.stage, now.fraction))).transpose()?;
        py.check_signals()
    }

    /// Calls Python, unless the run is stopping. An exception stops it, and the first is what the run ends with.
    /// The engine looks at the flag before it keeps anything that was built from a missing value.
    pub(crate) fn call<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        if self.is_stopped() {
            return None;
        }
        Python::attach(call).map_err(|exception| self.fail(exception)).ok()
    }

    fn fail(&self, exception: PyErr) {
        if !self.stop.swap(true, Ordering::Relaxed) {
            self.news().exception = Some(exception);
        }
    }

    /// Does `work` without the GIL. `observer` has the methods `note(text)` and `progress(stage, fraction)`.
    /// Notes and errors name Python's keywords, except within the user's `verbatim` texts.
    pub(crate) fn run<T: Send>(
        &self,
        observer: &Bound<PyAny>,
        verbatim: &[String],
        work: impl FnOnce() -> rowsweep::Result<T> + Send,
    ) -> PyResult<T> {
        let py = observer.py();
        let listener = Arc::new(Listener { observer: observer.clone().unbind(), verbatim: verbatim.to_vec() });
        let outcome = if threads_that_fit() > 0 {
            py.detach(|| self.on_own_thread(&listener, work))?
        } else {
            self.news().listener = Some((listener.clone(), Instant::now()));
            let outcome = py.detach(work);
            self.news().listener = None;
            outcome
        };
        let exception = self.news().exception.take();
        self.tell(py, &listener, false)?;
        exception.map_or_else(|| outcome.map_err(|error| raised(&error, verbatim)), Err)
    }

    fn on_own_thread<T: Send>(&self, listener: &Listener, work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
        thread::scope(|scope| {
            let (running, ended) = channel::<()>();
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _running = running;
                work()
            })?;
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                self.call(|py| self.tell(py, listener, true));
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}
