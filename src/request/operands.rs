//! The operands are the parts of a request that are not options: the board, the parameters and the range of a sequence.

use std::iter;

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::command::{Command, OperandForm};
use super::input::Input;
use crate::arith::Count;
use crate::counter::Side;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Arguments, Board};

/// The name that stands for the side or the parameter that a sequence varies.
const VARIABLE: &str = "N";

/// A board as it is given, before its wrap and its data are added.
#[derive(Debug, Clone)]
pub(super) enum Outline {
    /// A side that is `N` is 0 here.
    Size(Board),
    /// A map that was given as an array.
    Map(Board),
    /// A word that should be the path of a map, with the reason why it is not a size.
    MapFile { path: String, not_a_size: Error },
}

#[derive(Debug, Clone, Default)]
pub(super) struct Operands {
    pub(super) outline: Option<Outline>,
    /// The values of the parameters that are not `N`.
    pub(super) arguments: Arguments,
    pub(super) varied_side: Option<Side>,
    pub(super) varied_parameters: Vec<String>,
    /// The first and the last value of `N`.
    range: Option<(IBig, IBig)>,
}

impl Operands {
    /// Sets a parameter, or the range if `name` is `N`.
    pub(super) fn set_named(&mut self, name: &str, input: &Input) -> Result<()> {
        let is_set = self.arguments.values.contains_key(name)
            || self.varied_parameters.iter().any(|varied| varied == name)
            || (name == VARIABLE && self.range.is_some());
        if is_set {
            return Err(Error::bad_input(format!("`{name}` is given twice: keep one")));
        }
        let integer = |input: &Input| input.integer().map_err(|error| error.within(name));
        if name == VARIABLE {
            let (first, last) = input.halves(|text| text.split_once("..")).unwrap_or((input.clone(), input.clone()));
            self.range = Some((integer(&first)?, integer(&last)?));
        } else if is_variable(input) {
            self.varied_parameters.push(name.to_owned());
        } else {
            self.arguments.values.insert(name.to_owned(), integer(input)?);
        }
        Ok(())
    }

    pub(super) fn set_board(&mut self, input: &Input) -> Result<()> {
        if self.outline.is_some() {
            return Err(Error::bad_input(format!(
                "`{input:.60}` is one word too many: give one board, write parameters as name=value, and join a list to --up-to-symmetry with `=`"
            )));
        }
        (self.outline, self.varied_side) = match (input, size(input)) {
            (Input::Map(board), _) => (Some(Outline::Map(board.clone())), None),
            (_, Ok((board, varied_side))) => (Some(Outline::Size(board)), varied_side),
            (Input::Text(path), Err(not_a_size)) if not_a_size.kind() == ErrorKind::BadInput => {
                (Some(Outline::MapFile { path: path.clone(), not_a_size }), None)
            }
            (_, Err(error)) => return Err(error),
        };
        Ok(())
    }

    /// Refuses an `N` that the command has no use for, and the lack of one that it needs.
    pub(super) fn check_variable(&self, Command { name, operands, .. }: &Command) -> Result<()> {
        let (is_varied, has_range) = (self.is_varied(), self.range.is_some());
        let is_one_side = self.varied_side.and_then(Side::direction).is_some() && self.varied_parameters.is_empty();
        let complaint = match operands {
            OperandForm::GrowingBoard => (!is_one_side || has_range)
                .then_some("needs N to stand for one side alone, with no range: write the board like 4xN"),
            OperandForm::OptionalRange if !has_range => None,
            OperandForm::Range | OperandForm::OptionalRange => {
                (!is_varied).then_some("needs N to stand for a side (4xN, NxN) or a parameter (name=N)")
            }
            _ => (is_varied || has_range).then_some("does not know N: use `sequence`, or put a number in N's place"),
        };
        complaint.map_or(Ok(()), |complaint| Err(Error::bad_input(format!("`{name}` {complaint}"))))
    }

    pub(super) fn is_varied(&self) -> bool {
        self.varied_side.is_some() || !self.varied_parameters.is_empty()
    }

    /// Returns the first and the last value of `N`.
    pub(super) fn range(&self) -> Result<(&IBig, &IBig)> {
        match &self.range {
            None => Err(Error::bad_input("N needs a range: add one, as in N=1..20")),
            Some((first, last)) if first > last => {
                Err(Error::bad_input("the range of N ends before it starts: put the smaller end first"))
            }
            Some((first, last)) => Ok((first, last)),
        }
    }

    /// Returns the values of `N` in ascending order.
    pub(super) fn values(&self) -> Result<impl Iterator<Item = IBig>> {
        let (first, last) = self.range()?;
        Ok(iter::successors(Some(first.clone()), move |n| (n < last).then(|| n + 1)))
    }

    /// Returns the values of all the given parameters when `N` is `n`.
    pub(super) fn arguments_at(&self, n: &IBig) -> Arguments {
        let varied = self.varied_parameters.iter();
        varied.fold(self.arguments.clone(), |arguments, name| arguments.with_integer(name, n.clone()))
    }
}

fn is_variable(input: &Input) -> bool {
    matches!(input, Input::Text(text) if text == VARIABLE)
}

/// Reads `WxL`, `WxLxH` or a pair of sides. Returns the board, and which of its sides are `N`.
fn size(input: &Input) -> Result<(Board, Option<Side>)> {
    let sides = match input {
        Input::Pair(width, length) => vec![Input::clone(width), Input::clone(length)],
        _ => input.to_string().split(Board::TIMES).map(Input::text).collect(),
    };
    let varied = sides.iter().positions(is_variable).collect_vec();
    if !matches!(input, Input::Pair(..)) && (varied.is_empty() || !(2..=3).contains(&sides.len())) {
        return Ok((input.to_string().parse()?, None));
    }
    let mut board = Board::none();
    for (axis, side) in sides.iter().enumerate() {
        let size = if is_variable(side) { Ok(Count::default()) } else { side.natural() };
        board.set_side(axis, size.map_err(|error| error.within(format_args!("{:.60}", input.word("x"))))?);
    }
    Ok((board, Side::EACH.into_iter().find(|side| side.axes() == varied)))
}

/// Returns a value of `N` as the size of a side.
pub(super) fn as_side(n: &IBig) -> Result<Count> {
    let negative = |_| Error::bad_input("N is a side of the board, and cannot be negative: start at 0 or more");
    UBig::try_from(n.clone()).map(Count).map_err(negative)
}
