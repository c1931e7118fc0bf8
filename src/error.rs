//! The one error type. Its kind tells a caller what to do, and its setback tells the planner whether to try another route.

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in the terms that a caller acts on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The rule, the board or the question is at fault. The command exits with 2.
    BadInput,
    /// The job is past a limit of memory, time or answer size. The command exits with 3.
    TooLarge,
    /// The caller stopped the run.
    Interrupted,
    /// Anything else, such as a failed check or a failed write. The command exits with 1.
    Failed,
}

/// A failure, with a message that names the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    setback: Option<Setback>,
}

/// What stopped a route, where that decides what the planner does next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Setback {
    /// Its strategy does not apply.
    Unsuited,
    /// It has spent the work that the planner allowed it. It has given up, and may succeed with more.
    Work,
    Memory,
    /// The answer does not fit in memory. Fewer terms of a sequence at a time would.
    Answer,
    /// A number of the answer is too long, as it would be on every route.
    Digits,
    /// It divides by a weight that has no inverse modulo the modulus. The exact answer may still have a residue.
    Inverse,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), setback: None }
    }

    /// An error of kind [`ErrorKind::BadInput`], as a plugin gives for a parameter out of range.
    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    /// An error of kind [`ErrorKind::TooLarge`].
    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    /// What an attempt fails with when it has spent the work that the planner allowed it. More work might succeed.
    pub(crate) fn giving_up() -> Self {
        Self {
            setback: Some(Setback::Work),
            ..Self::too_large("its size is not known: finding that out would take too long")
        }
    }

    pub(crate) fn gave_up(&self) -> bool {
        self.setback == Some(Setback::Work)
    }

    /// What a strategy fails with when it does not apply to a job.
    pub(crate) fn declining(reason: impl Into<String>) -> Self {
        Self { setback: Some(Setback::Unsuited), ..Self::bad_input(reason) }
    }

    pub(crate) fn is_decline(&self) -> bool {
        self.setback == Some(Setback::Unsuited)
    }

    pub(crate) fn out_of_memory(message: impl Into<String>) -> Self {
        Self { setback: Some(Setback::Memory), ..Self::too_large(message) }
    }

    pub(crate) fn is_out_of_memory(&self) -> bool {
        matches!(self.setback, Some(Setback::Memory | Setback::Answer))
    }

    /// The same refusal, as one of the answer and not of the work towards it.
    pub(crate) fn of_answer(self) -> Self {
        Self { setback: Some(Setback::Answer), ..self }
    }

    pub(crate) fn is_of_answer(&self) -> bool {
        self.setback == Some(Setback::Answer)
    }

    pub(crate) fn out_of_digits(message: impl Into<String>) -> Self {
        Self { setback: Some(Setback::Digits), ..Self::too_large(message) }
    }

    pub(crate) fn lacking_inverse(message: impl Into<String>) -> Self {
        Self { setback: Some(Setback::Inverse), ..Self::bad_input(message) }
    }

    pub(crate) fn lacks_inverse(&self) -> bool {
        self.setback == Some(Setback::Inverse)
    }

    /// Whether a route has met a limit that another route may stay within.
    pub(crate) fn is_limit_of_route(&self) -> bool {
        self.kind == ErrorKind::TooLarge && self.setback != Some(Setback::Digits)
    }

    /// The same error, with the name of the file, option or case that it arose in at the front.
    pub(crate) fn within(self, origin: impl std::fmt::Display) -> Self {
        Self::new(self.kind, format!("{origin}: {self}"))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, candidate), candidate))
        .filter(|&(distance, candidate)| distance <= candidate.len().div_ceil(3))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The error for a `word` that is none of the `known` names of its `kind`.
pub(crate) fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<&str> = known.into_iter().collect();
    let guess = nearest(word, known.iter().copied()).map_or(".".to_owned(), |name| format!(": did you mean `{name}`?"));
    let choices =
        if known.is_empty() { "There are none".to_owned() } else { format!("The choices are: {}", known.join(", ")) };
    Error::bad_input(format!("unknown {kind} `{word}`{guess} {choices}"))
}
