//! An input is the value of one operand or option. The command line gives every input as text, and Python gives most
//! of them typed. An option asks its input for the type that it needs, so both are checked by the same code.

use std::{fmt, sync::Arc};

use dashu_int::{IBig, UBig};

use crate::arith::{Count, parse_integer};
use crate::error::{Error, Result};
use crate::model::Board;
use crate::sample::Configuration;

/// The value of an operand or an option, before it is checked.
#[derive(Debug, Clone)]
pub enum Input {
    /// A word as it would be typed. It may stand for any of the others.
    Text(String),
    /// An integer of any size.
    Integer(IBig),
    /// A number that may have a fraction.
    Real(f64),
    /// Two values that a word would join with a separator: `name=K`, `WxL`, `first..last`, `last:step` or `I/N`.
    Pair(Box<Input>, Box<Input>),
    /// A board with holes and pins.
    Map(Board),
    /// The rows of a grid of data.
    Data(Arc<[Vec<i64>]>),
    /// A sample or an item of a listing.
    Configuration(Arc<Configuration>),
}

impl Input {
    pub(super) fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub(super) fn integer(&self) -> Result<IBig> {
        if let Self::Integer(integer) = self { Ok(integer.clone()) } else { parse_integer(&self.to_string()) }
    }

    pub(super) fn natural(&self) -> Result<Count> {
        let negative = |_| Error::bad_input(format!("`{self}` is negative: give 0 or more"));
        UBig::try_from(self.integer()?).map(Count).map_err(negative)
    }

    /// Returns the value as a float, if it is a decimal or any spelling of an integer.
    pub(super) fn real(&self) -> Option<f64> {
        match self {
            Self::Real(real) => Some(*real),
            _ => self.integer().map(|whole| whole.to_f64().value()).ok().or_else(|| self.to_string().parse().ok()),
        }
    }

    /// Returns the two halves of a pair, or of a text that `split` can part.
    pub(super) fn halves(&self, split: impl Fn(&str) -> Option<(&str, &str)>) -> Option<(Self, Self)> {
        match self {
            Self::Pair(first, second) => Some((Self::clone(first), Self::clone(second))),
            Self::Text(text) => split(text).map(|(first, second)| (Self::text(first), Self::text(second))),
            _ => None,
        }
    }

    /// Returns the value as a word, for messages and headings. A pair has `separator` between its halves.
    pub(super) fn word(&self, separator: &str) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(integer) => integer.to_string(),
            Self::Real(real) => format!("{real:?}"),
            Self::Pair(first, second) => format!("{first}{separator}{}", second.word(":")),
            Self::Map(_) => "(map)".to_owned(),
            Self::Data(_) => "(data)".to_owned(),
            Self::Configuration(_) => "(configuration)".to_owned(),
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.word("="))
    }
}
