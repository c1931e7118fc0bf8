//! A list of motions and renamings, as a user names them.

use std::{fmt, str::FromStr};

use itertools::Itertools;

use super::motion::Motion;
use crate::error::{Error, Result, unknown};

/// A group of symmetries, given by names with commas between them. It is the group that those generate.
///
/// | Name | Meaning |
/// |---|---|
/// | `half-turn`, `quarter-turn` | Turns about the centre; in space, of each layer |
/// | `mirror-x`, `mirror-y`, `mirror-z` | Left and right, top and bottom, or the first and last layers change places |
/// | `diagonal`, `antidiagonal` | The reflection that swaps `x` and `y`, and that in the other diagonal |
/// | `rotations`, `all` | The turns, or the turns and reflections, that map the board to itself |
/// | `shifts` | The shifts along the sides that wrap |
/// | `values`, `nonzero-values` | All renamings of the values, or those that keep 0 |
///
/// [`Board::symmetric`](crate::Board::symmetric) takes all but the last three, and
/// [`Query::up_to_symmetry`](crate::Query::up_to_symmetry) takes any.
///
/// ```
/// use rowsweep::{Board, CellRule, Counter, Orient, Query, Symmetry};
///
/// let counter = Counter::new(CellRule::new(2).forbid("11", Orient::All).into());
/// assert_eq!(counter.count(&Board::new(3, 3), &Query::new().up_to_symmetry(Symmetry::all()))?, 20);
/// assert_eq!(counter.count(&Board::new(3, 3).symmetric("quarter-turn".parse()?), &Query::new())?, 5);
/// # Ok::<(), rowsweep::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Symmetry {
    /// They are distinct, and in the order of [`SymmetryName::each`], so that the order of a user's list plays no part.
    pub(crate) names: Vec<SymmetryName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SymmetryName {
    Motion(Motion),
    Rotations,
    All,
    Shifts,
    Values,
    NonzeroValues,
}

impl SymmetryName {
    fn each() -> impl Iterator<Item = (&'static str, Self)> {
        let groups = [
            ("rotations", Self::Rotations),
            ("all", Self::All),
            ("shifts", Self::Shifts),
            ("values", Self::Values),
            ("nonzero-values", Self::NonzeroValues),
        ];
        Motion::NAMED.into_iter().map(|(name, motion)| (name, Self::Motion(motion))).chain(groups)
    }

    pub(crate) fn text(self) -> &'static str {
        Self::each().find(|known| known.1 == self).map_or("", |known| known.0)
    }
}

impl Symmetry {
    /// Every turn and reflection that maps the board to itself.
    pub fn all() -> Self {
        Self { names: vec![SymmetryName::All] }
    }

    pub(crate) fn has(&self, name: SymmetryName) -> bool {
        self.names.contains(&name)
    }

    /// Returns the least value that is renamed, if any is.
    pub(crate) fn first_renamed(&self) -> Option<u32> {
        [SymmetryName::Values, SymmetryName::NonzeroValues]
            .into_iter()
            .position(|name| self.has(name))
            .map(|at| at as u32)
    }

    /// Refuses the names that only classes can be counted under.
    pub(crate) fn expect_only_turns(&self) -> Result<()> {
        use SymmetryName::{NonzeroValues, Shifts, Values};
        let Some(name) = [Shifts, Values, NonzeroValues].into_iter().find(|&name| self.has(name)) else {
            return Ok(());
        };
        Err(Error::bad_input(format!(
            "`{}` is no turn or reflection: count classes under it with --up-to-symmetry",
            name.text()
        )))
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let words = text.split(',').map(str::trim).collect_vec();
        if let Some(word) = words.iter().find(|&&word| SymmetryName::each().all(|known| known.0 != word)) {
            return Err(unknown("symmetry", word, SymmetryName::each().map(|known| known.0)));
        }
        Ok(Self { names: SymmetryName::each().filter(|known| words.contains(&known.0)).map(|known| known.1).collect() })
    }
}

impl fmt::Display for Symmetry {
    /// The names, with commas. Checkpoints and shards know their job by this text.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.names.iter().map(|name| name.text()).format(","))
    }
}
