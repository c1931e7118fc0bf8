//! The operands are the parts of a request that are not options: the board, the parameters and the range of a sequence.

use std::collections::BTreeMap;
use std::iter;

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::input::Input;
use super::variable::{Indices, Varying};
use crate::arith::Count;
use crate::counter::Side;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Arguments, Board};

/// The name that is given the range of a sequence.
const VARIABLE: &str = "N";

/// A board as it is given, before its wrap and its data are added.
#[derive(Debug, Clone)]
pub(super) enum Outline {
    /// A side that varies is 0 here.
    Size(Board),
    /// A map that was given as an array.
    Map(Board),
    /// A word that should be the path of a map, with the reason why it is not a size.
    MapFile { path: String, not_a_size: Error },
}

/// The values of N, from `first` up to `last` at most.
#[derive(Debug, Clone)]
pub(super) struct Steps {
    pub(super) first: IBig,
    pub(super) last: IBig,
    pub(super) step: IBig,
}

impl Steps {
    /// Reads `A`, `A..B` or `A..B:STEP`.
    fn read(input: &Input) -> Result<Self> {
        let (first, rest) = input.halves(|text| text.split_once("..")).unwrap_or((input.clone(), input.clone()));
        let (last, step) =
            rest.halves(|text| text.split_once(':')).unwrap_or((rest.clone(), Input::Integer(IBig::ONE)));
        let steps = Self { first: first.integer()?, last: last.integer()?, step: step.integer()? };
        if steps.step > IBig::ZERO {
            Ok(steps)
        } else {
            Err(Error::bad_input("the step must be 1 or more, as in N=2..20:2"))
        }
    }

    pub(super) fn values(&self) -> impl Iterator<Item = IBig> + use<> {
        let Self { first, last, step } = self.clone();
        iter::successors(Some(first), move |n| Some(n + &step).filter(|next| *next <= last))
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Operands {
    pub(super) outline: Option<Outline>,
    /// The values of the parameters that do not vary.
    pub(super) arguments: Arguments,
    pub(super) varied_sides: [Option<Varying>; 3],
    pub(super) varied_parameters: BTreeMap<String, Varying>,
    pub(super) range: Option<Steps>,
}

impl Operands {
    /// Sets a parameter, or the range if `name` is `N`.
    pub(super) fn set_named(&mut self, name: &str, input: &Input) -> Result<()> {
        let is_set = self.arguments.values.contains_key(name)
            || self.varied_parameters.contains_key(name)
            || (name == VARIABLE && self.range.is_some());
        if is_set {
            return Err(Error::bad_input(format!("`{name}` is given twice: keep one")));
        }
        let within = |error: Error| error.within(name);
        if name == VARIABLE {
            self.range = Some(Steps::read(input).map_err(within)?);
        } else if Varying::is_in(input) {
            self.varied_parameters.insert(name.to_owned(), Varying::read(input).map_err(within)?);
        } else {
            self.arguments.values.insert(name.to_owned(), input.integer().map_err(within)?);
        }
        Ok(())
    }

    pub(super) fn set_board(&mut self, input: &Input) -> Result<()> {
        if self.outline.is_some() {
            return Err(Error::bad_input(format!(
                "`{input:.60}` is one word too many: give one board, write parameters as name=value, and join a list to --up-to-symmetry with `=`"
            )));
        }
        self.outline = Some(match (input, size(input)) {
            (Input::Map(board), _) => Outline::Map(board.clone()),
            (_, Ok((board, varied_sides))) => {
                self.varied_sides = varied_sides;
                Outline::Size(board)
            }
            (Input::Text(path), Err(not_a_size)) if not_a_size.kind() == ErrorKind::BadInput => {
                Outline::MapFile { path: path.clone(), not_a_size }
            }
            (_, Err(error)) => return Err(error),
        });
        Ok(())
    }

    /// Yields each axis whose side varies, with that side.
    pub(super) fn each_varied_side(&self) -> impl Iterator<Item = (usize, &Varying)> {
        self.varied_sides.iter().enumerate().filter_map(|(axis, side)| Some((axis, side.as_ref()?)))
    }

    /// Returns the sides that vary, together.
    pub(super) fn varied_side(&self) -> Option<Side> {
        let axes = self.each_varied_side().map(|(axis, _)| axis).collect_vec();
        Side::EACH.into_iter().find(|side| side.axes() == axes)
    }

    pub(super) fn steps(&self) -> Result<&Steps> {
        match &self.range {
            None => Err(Error::bad_input("N needs a range: add one, as in N=1..20")),
            Some(Steps { first, last, .. }) if first > last => {
                Err(Error::bad_input("the range of N ends before it starts: put the smaller end first"))
            }
            Some(steps) => Ok(steps),
        }
    }

    /// Returns the values of all the given parameters for some indices.
    pub(super) fn arguments_at(&self, indices: &Indices) -> Result<Arguments> {
        let mut varied = self.varied_parameters.iter();
        varied.try_fold(self.arguments.clone(), |arguments, (name, value)| {
            Ok(arguments.with_integer(name, value.at(indices)?))
        })
    }

    /// Returns the board with the sides that it has for some indices.
    pub(super) fn board_at(&self, board: &Board, indices: &Indices) -> Result<Board> {
        let mut board = board.clone();
        for (axis, side) in self.each_varied_side() {
            let negative = |_| {
                Error::bad_input(format!(
                    "a side of the board is negative {}: keep the range to where it is 0 or more",
                    side.when(indices)
                ))
            };
            board.set_side(axis, UBig::try_from(side.at(indices)?).map(Count).map_err(negative)?);
        }
        Ok(board)
    }
}

/// Reads `WxL`, `WxLxH` or a pair of sides. Returns the board, and those of its sides that vary.
fn size(input: &Input) -> Result<(Board, [Option<Varying>; 3])> {
    let sides = match input {
        Input::Pair(width, length) => vec![Input::clone(width), Input::clone(length)],
        _ => input.to_string().split(Board::TIMES).map(Input::text).collect(),
    };
    let (mut board, mut varied) = (Board::none(), <[Option<Varying>; 3]>::default());
    if !matches!(input, Input::Pair(..)) && (!sides.iter().any(Varying::is_in) || !(2..=3).contains(&sides.len())) {
        return Ok((input.to_string().parse()?, varied));
    }
    for (axis, side) in sides.iter().enumerate() {
        let within = |error: Error| error.within(format_args!("{:.60}", input.word("x")));
        varied[axis] = (Varying::is_in(side) || side.to_string().starts_with('('))
            .then(|| Varying::read(side))
            .transpose()
            .map_err(within)?;
        let constant = varied[axis].take_if(|side| side.polynomial.to_constant().is_some());
        let side = constant
            .map_or_else(|| Ok(side.clone()), |side| side.at(&Indices::default()).map(Input::Integer))
            .map_err(within)?;
        board.set_side(axis, if varied[axis].is_some() { Count::default() } else { side.natural().map_err(within)? });
    }
    Ok((board, varied))
}
