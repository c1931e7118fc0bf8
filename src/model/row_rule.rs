//! A row rule states a problem one whole row at a time. This module has the trait that users implement, and hides its
//! type of profile behind numbers for the engine.

use std::hash::Hash;

use smallvec::SmallVec;

use super::{cell_rule::CellRule, machine::footprint};
use crate::{error::Result, intern::Interner};

/// A problem stated row by row: a configuration is a sequence of profiles in which each is allowed after those before it.
///
/// The methods run only while the graph is built, and must give the same result for the same arguments.
///
/// ```
/// use rowsweep::{Board, Counter, Query, RowRule, Rule, bit_masks};
///
/// /// Pieces on a board, none directly below another.
/// struct NoStacks;
///
/// impl RowRule for NoStacks {
///     type Profile = u64;
///     fn profiles(&self, width: usize) -> impl Iterator<Item = u64> { bit_masks(width) }
///     fn window(&self) -> usize { 1 }
///     fn allows(&self, earlier: &[u64], next: &u64) -> bool { earlier.iter().all(|row| row & next == 0) }
///     fn grade(&self, _: &[u64], next: &u64) -> i64 { next.count_ones().into() }
/// }
///
/// let counter = Counter::new(Rule::from_rows(NoStacks));
/// assert_eq!(counter.count(&Board::new(2, 3), &Query::new())?, 25);
/// # Ok::<(), rowsweep::Error>(())
/// ```
pub trait RowRule: Send + Sync + 'static {
    /// What one row can be.
    type Profile: Clone + Eq + Hash;

    /// Every profile of a row of `width` cells, for a width of at least 1. One that is listed twice counts once.
    fn profiles(&self, width: usize) -> impl Iterator<Item = Self::Profile>;

    /// How many earlier rows the other methods see.
    fn window(&self) -> usize;

    /// Whether `next` may follow `earlier`: the last [`window`](Self::window) rows, oldest first, or fewer near the top of the board.
    fn allows(&self, earlier: &[Self::Profile], next: &Self::Profile) -> bool;

    /// Lists the successors of `earlier` at this width, so that [`allows`](Self::allows) need not be asked about every profile.
    ///
    /// The list may be in any order, and may hold too many, since each is still tested.
    /// It must hold every profile that is allowed.
    fn candidates(&self, width: usize, earlier: &[Self::Profile]) -> Option<Vec<Self::Profile>> {
        let _ = (width, earlier);
        None
    }

    /// What `next` adds to the grade. It may be negative.
    fn grade(&self, earlier: &[Self::Profile], next: &Self::Profile) -> i64;

    /// Whether the board may end with `last`: its last [`window`](Self::window) rows, or all of them if it has fewer.
    fn accepts(&self, last: &[Self::Profile]) -> bool {
        let _ = last;
        true
    }

    /// The value that a profile gives the cell in column `x`. With it the board may have pins, and holes, which hold 0.
    fn cell(&self, profile: &Self::Profile, x: usize) -> Option<u32> {
        let _ = (profile, x);
        None
    }

    /// Whether swapping rows and columns changes neither the rule nor the grade. If so, the engine sweeps along the longer side.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// The same rule, stated cell by cell. With it every strategy applies, and the board may wrap.
    fn cell_rule(&self) -> Option<CellRule> {
        None
    }

    /// The name of the grade.
    fn grade_name(&self) -> &str {
        "grade"
    }
}

/// Every row of `width` cells that are each 0 or 1, with column `x` in bit `x`.
///
/// From 64 columns on there are more rows than any memory holds, and the engine refuses long before the end.
pub fn bit_masks(width: usize) -> impl Iterator<Item = u64> {
    0..=if width < 64 { (1 << width) - 1 } else { u64::MAX }
}

/// A [`RowRule`] with its type erased.
pub(crate) trait AnyRowRule: Send + Sync {
    fn window(&self) -> usize;

    fn is_symmetric(&self) -> bool;

    /// Lists the profiles. `charge` is told the bytes that each one takes, and stops the listing by failing.
    fn list(&self, width: usize, charge: &mut dyn FnMut(usize) -> Result<()>) -> Result<Box<dyn Profiles + '_>>;
}

/// The profiles of one width, known by their numbers.
pub(crate) trait Profiles {
    fn len(&self) -> usize;

    /// Returns the profiles that the rule lists as the successors of `earlier`, in ascending order, if it has such lists.
    fn candidates(&self, earlier: &[u32]) -> Option<Vec<u32>>;

    /// Calls `each` with every profile that may follow `earlier`, and its grade. It tries the `candidates`, or all.
    fn successors(&self, earlier: &[u32], candidates: Option<&[u32]>, each: &mut dyn FnMut(u32, i64));

    fn accepts(&self, last: &[u32]) -> bool;

    fn cell(&self, profile: u32, x: usize) -> Option<u32>;
}

impl<R: RowRule> AnyRowRule for R {
    fn window(&self) -> usize {
        RowRule::window(self)
    }

    fn is_symmetric(&self) -> bool {
        RowRule::is_symmetric(self)
    }

    fn list(&self, width: usize, charge: &mut dyn FnMut(usize) -> Result<()>) -> Result<Box<dyn Profiles + '_>> {
        let mut profiles = Interner::default();
        for profile in self.profiles(width) {
            charge(footprint(&profile))?;
            profiles.number(profile);
        }
        Ok(Box::new(ListedProfiles { rule: self, width, profiles }))
    }
}

struct ListedProfiles<'a, R: RowRule> {
    rule: &'a R,
    width: usize,
    profiles: Interner<R::Profile>,
}

impl<R: RowRule> ListedProfiles<'_, R> {
    fn rows(&self, numbers: &[u32]) -> SmallVec<[R::Profile; 4]> {
        numbers.iter().map(|&number| self.profiles[number].clone()).collect()
    }
}

impl<R: RowRule> Profiles for ListedProfiles<'_, R> {
    fn len(&self) -> usize {
        self.profiles.values().len()
    }

    fn candidates(&self, earlier: &[u32]) -> Option<Vec<u32>> {
        let listed = self.rule.candidates(self.width, &self.rows(earlier))?;
        let mut numbers: Vec<u32> = listed.iter().filter_map(|profile| self.profiles.find(profile)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        Some(numbers)
    }

    fn successors(&self, earlier: &[u32], candidates: Option<&[u32]>, each: &mut dyn FnMut(u32, i64)) {
        let earlier = self.rows(earlier);
        let earlier = earlier.as_slice();
        let mut test = |number, next| {
            if self.rule.allows(earlier, next) {
                each(number, self.rule.grade(earlier, next));
            }
        };
        match candidates {
            Some(numbers) => numbers.iter().for_each(|&number| test(number, &self.profiles[number])),
            None => (0..).zip(self.profiles.values()).for_each(|(number, next)| test(number, next)),
        }
    }

    fn accepts(&self, last: &[u32]) -> bool {
        self.rule.accepts(&self.rows(last))
    }

    fn cell(&self, profile: u32, x: usize) -> Option<u32> {
        self.rule.cell(&self.profiles[profile], x)
    }
}
