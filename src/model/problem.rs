//! A problem is a named rule with parameters and known answers, as a catalogue or a problem file offers it.

use std::{fmt, path::PathBuf, sync::Arc};

use itertools::Itertools;

use super::arguments::Arguments;
use super::rule::{Provenance, Rule, identity_of};
use super::sheet::Notation;
use crate::error::{Error, Result, unknown};

/// A named rule with parameters and known answers: what the command line needs to offer it.
///
/// ```
/// use rowsweep::{Arguments, Board, CellRule, Counter, Problem, Query};
///
/// let problem = Problem::new("grids", "Grids of digits", |arguments| Ok(CellRule::new(arguments.u32("base")?).into()))
///     .with_optional_parameter("base", "how many digits there are", 10)
///     .with_check("count 2x2", "10000", "10^4");
///
/// let rule = problem.rule(&Arguments::new().with("base", 3))?;
/// assert_eq!(Counter::new(rule).count(&Board::new(2, 2), &Query::new())?, 81);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Problem {
    name: String,
    about: String,
    build: RuleBuilder,
    identity: Option<u128>,
    notation: Notation,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) answers: Vec<KnownAnswer>,
    pub(crate) judge: Option<Judge>,
    /// The text of the problem file, if there is one.
    pub(crate) text: Option<Arc<str>>,
    /// The folder that paths in the known answers are relative to.
    pub(crate) folder: Option<PathBuf>,
}

type RuleBuilder = Arc<dyn Fn(&Arguments) -> Result<Rule> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) default: Option<i64>,
}

/// A result that `check` confirms.
#[derive(Clone)]
pub(crate) struct KnownAnswer {
    /// A command line without the problem.
    pub(crate) request: String,
    pub(crate) output: String,
    /// Where the result is from. It may be empty.
    pub(crate) source: String,
}

impl KnownAnswer {
    /// Returns the request, followed by the source if there is one.
    pub(crate) fn citation(&self) -> String {
        if self.source.is_empty() { self.request.clone() } else { format!("{} ({})", self.request, self.source) }
    }
}

/// How to read a contest's input. See [`Problem::with_judge`].
#[derive(Clone)]
pub(crate) struct Judge {
    pub(crate) fields: Vec<String>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) request: String,
}

impl Problem {
    /// A problem with a name for the command line, one line on what it counts, and a way to build its rule.
    ///
    /// `build` is given a value for every parameter. It refuses those it cannot use with [`Error::bad_input`].
    pub fn new(name: &str, about: &str, build: impl Fn(&Arguments) -> Result<Rule> + Send + Sync + 'static) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            build: Arc::new(build),
            identity: None,
            notation: Notation::new(),
            parameters: Vec::new(),
            answers: Vec::new(),
            judge: None,
            text: None,
            folder: None,
        }
    }

    /// Adds a parameter that must be given.
    pub fn with_parameter(mut self, name: &str, about: &str) -> Self {
        self.parameters.push(Parameter { name: name.to_owned(), about: about.to_owned(), default: None });
        self
    }

    /// Adds a parameter with a default.
    pub fn with_optional_parameter(mut self, name: &str, about: &str, default: i64) -> Self {
        self.parameters.push(Parameter { name: name.to_owned(), about: about.to_owned(), default: Some(default) });
        self
    }

    /// Adds an answer for `check` to confirm: a command line without the problem, its output, and where that is from.
    pub fn with_check(mut self, run: &str, answer: &str, source: &str) -> Self {
        let [request, output, source] = [run, answer, source].map(str::to_owned);
        self.answers.push(KnownAnswer { request, output, source });
        self
    }

    /// Lets `judge` read a contest's input: one integer for each of `fields`, in order.
    /// `request` is a command line without the problem, in which `{field}` stands for that integer.
    pub fn with_judge(self, fields: &[&str], request: &str) -> Self {
        let fields = fields.iter().map(|&field| field.to_owned()).collect();
        Self { judge: Some(Judge { fields, request: request.to_owned() }), ..self }
    }

    /// Has requests read its maps and grids of data in this notation.
    pub fn with_notation(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }

    /// How its maps and grids of data are written.
    pub fn notation(&self) -> &Notation {
        &self.notation
    }

    /// Fixes its [`identity`](Self::identity), so that it can be renamed or reworded without loss of stored work.
    ///
    /// Problems that count different things must have different identities: give a new one whenever the meaning changes.
    ///
    /// ```
    /// use rowsweep::Problem;
    ///
    /// let first = Problem::from_toml("apart", "forbid = '11'")?;
    /// let reworded = Problem::from_toml("apart", "about = 'No two side by side'\nforbid = '11'")?;
    /// assert_ne!(reworded.identity(), first.identity());
    /// assert_eq!(reworded.with_identity(first.identity()).identity(), first.identity());
    /// # Ok::<(), rowsweep::Error>(())
    /// ```
    pub fn with_identity(self, identity: u128) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// The number that checkpoints and shards know it by, the same in every release.
    ///
    /// Unless it is [fixed](Self::with_identity), it is a hash of the problem file's text, or of the name if there is no file.
    pub fn identity(&self) -> u128 {
        // A file is the same problem under any path.
        self.identity.unwrap_or_else(|| identity_of(self.text.as_deref().map_or(&self.name, str::trim_end)))
    }

    /// The name on the command line.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it counts, in one line.
    pub fn about(&self) -> &str {
        &self.about
    }

    /// The rule for these values of the parameters, with defaults for the rest.
    ///
    /// # Errors
    /// If a parameter is unknown or missing, or the problem refuses its value.
    pub fn rule(&self, arguments: &Arguments) -> Result<Rule> {
        let names = || self.parameters.iter().map(|parameter| parameter.name.as_str());
        if let Some(stray) = arguments.values.keys().find(|given| !names().contains(given.as_str())) {
            return Err(unknown("parameter", stray, names()).within(&self.name));
        }
        let mut complete = arguments.clone();
        for Parameter { name, about, default } in &self.parameters {
            if !arguments.values.contains_key(name) {
                let missing = || Error::bad_input(format!("{} needs `{name}` ({about}): add {name}=VALUE", self.name));
                complete = complete.with(name, default.ok_or_else(missing)?);
            }
        }
        let rule = (self.build)(&complete)?;
        Ok(rule.with_origin(Provenance {
            name: self.name.clone(),
            identity: self.identity(),
            arguments: complete,
            is_only_flat: false,
        }))
    }

    /// Makes the paths in its checks relative to a folder, as those of a problem file are to its own.
    pub fn with_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem").field("name", &self.name).finish_non_exhaustive()
    }
}
