//! A row of bits, and its operators. They either record what is done, or really do it.
//!
//! A mask must be `Copy` and have no lifetime, so that a function can use it as freely as an integer. So what a mask
//! means is kept by the thread that calls the function.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, ShlAssign, Shr, ShrAssign};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::intern::Interner;

/// One row of a board, with a bit for each column, in the functions of a [`MaskRule`](crate::MaskRule).
///
/// It has `&`, `|`, `^`, `!`, `<<` and `>>`, and is exactly as wide as the board. Column `x` is bit `x`, so `<<` moves
/// pieces to the right, or to the left by a negative distance. Bits that are shifted off a side are lost, unless the
/// board wraps there.
///
/// It stands for every row at once, so it is neither a number nor a truth value:
///
/// ```compile_fail,E0277
/// rowsweep::MaskRule::new(1, |above, row| if above[0] & row == 0 { rowsweep::Mask::EMPTY } else { row });
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Mask {
    /// The number of an operation while a function is traced, and the bits themselves while it is really computed.
    value: u64,
    /// The call of a function that made it.
    call: u64,
}

/// The call of [`Mask::EMPTY`], which means the same in all of them.
const ANY_CALL: u64 = 0;

/// The call of a mask that was made outside any function, or from such a mask.
const NO_CALL: u64 = 1;

/// What makes a mask. Its operands are the numbers of earlier operations, or real bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Empty,
    /// The row that lies so many rows above the next one.
    Row(u32),
    Not(u64),
    And(u64, u64),
    Or(u64, u64),
    Xor(u64, u64),
    /// Moves the bits so many columns to the right, or to the left if that is negative.
    Shift(u64, i64),
}

/// The shape of real rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowShape {
    /// From 1 to 64.
    pub(crate) width: u32,
    pub(crate) wraps: bool,
}

enum CallMode {
    Traced(Interner<Operation>),
    Real(RowShape),
}

thread_local! {
    /// The number and the mode of the call that this thread is in.
    static CALL: RefCell<Option<(u64, CallMode)>> = const { RefCell::new(None) };
}

/// A function of the earlier rows, oldest first, and the next one.
pub(super) type RowFunction = dyn Fn(&[Mask], Mask) -> Mask + Send + Sync;

/// Calls a function on rows with these values, of which the last is the next row. Returns the value of its result,
/// unless that was made from a foreign mask.
fn call(function: &RowFunction, rows: impl Iterator<Item = u64>, mode: CallMode) -> (Option<u64>, Option<CallMode>) {
    static CALLS: AtomicU64 = AtomicU64::new(NO_CALL + 1);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    let mut earlier: Vec<Mask> = rows.map(|value| Mask { value, call }).collect();
    let (next, outer) = (earlier.pop().unwrap_or(Mask::EMPTY), CALL.replace(Some((call, mode))));
    let result = function(&earlier, next);
    (result.value_in(call), CALL.replace(outer).map(|(_, mode)| mode))
}

/// Returns the operations of a function on symbolic rows, and the number of its result. Returns `None` if it has used a
/// mask from outside the call.
pub(super) fn trace(function: &RowFunction, window: u32) -> Option<(Vec<Operation>, u64)> {
    let mut operations = Interner::starting_with(Operation::Empty);
    let rows: Vec<u64> = (0..=window).rev().map(|above| operations.number(Operation::Row(above)).into()).collect();
    match call(function, rows.into_iter(), CallMode::Traced(operations)) {
        (Some(result), Some(CallMode::Traced(operations))) => Some((operations.into_values(), result)),
        _ => None,
    }
}

/// Returns the bits of a function on real rows, of which the last is the next one.
pub(super) fn compute(function: &RowFunction, rows: &[u64], shape: RowShape) -> u64 {
    call(function, rows.iter().copied(), CallMode::Real(shape)).0.unwrap_or(0)
}

impl RowShape {
    fn apply(self, operation: Operation) -> u64 {
        let (width, all) = (i64::from(self.width), u64::MAX >> (64 - self.width));
        let shifted = |bits: u64, right: i64| {
            let distance = right.unsigned_abs().min(64) as u32;
            if right >= 0 { bits.unbounded_shl(distance) & all } else { bits.unbounded_shr(distance) }
        };
        match operation {
            Operation::Empty | Operation::Row(_) => 0,
            Operation::Not(bits) => !bits & all,
            Operation::And(a, b) => a & b,
            Operation::Or(a, b) => a | b,
            Operation::Xor(a, b) => a ^ b,
            Operation::Shift(bits, right) if self.wraps => {
                shifted(bits, right.rem_euclid(width)) | shifted(bits, right.rem_euclid(width) - width)
            }
            Operation::Shift(bits, right) => shifted(bits, right),
        }
    }
}

impl Mask {
    /// The row with no bit set. `!Mask::EMPTY` is the full row.
    pub const EMPTY: Self = Self { value: 0, call: ANY_CALL };

    fn value_in(self, call: u64) -> Option<u64> {
        [ANY_CALL, call].contains(&self.call).then_some(self.value)
    }

    fn combine(self, other: Self, operation: impl FnOnce(u64, u64) -> Operation) -> Self {
        let made = CALL.with_borrow_mut(|current| {
            let (call, mode) = current.as_mut()?;
            let operation = operation(self.value_in(*call)?, other.value_in(*call)?);
            let value = match mode {
                CallMode::Traced(operations) => operations.number(operation).into(),
                CallMode::Real(shape) => shape.apply(operation),
            };
            Some(Self { value, call: *call })
        });
        made.unwrap_or(Self { value: 0, call: NO_CALL })
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        self.combine(self, |bits, _| Operation::Not(bits))
    }
}

impl Not for &Mask {
    type Output = Mask;

    fn not(self) -> Mask {
        !*self
    }
}

/// Implements an operator on a mask and on a reference to one, and its form that assigns.
macro_rules! operators {
    ($($plain:ident $name:ident, $assigning:ident $assign:ident, $operand:path: $result:expr;)*) => {$(
        impl<T: $operand> $plain<T> for Mask {
            type Output = Self;

            fn $name(self, other: T) -> Self {
                ($result)(self, other)
            }
        }

        impl<T: $operand> $plain<T> for &Mask {
            type Output = Mask;

            fn $name(self, other: T) -> Mask {
                (*self).$name(other)
            }
        }

        impl<T: $operand> $assigning<T> for Mask {
            fn $assign(&mut self, other: T) {
                *self = self.$name(other);
            }
        }
    )*};
}

// Each has one implementation for all its operands, or the compiler could not tell the type of `!(row << 1)`.
operators! {
    BitAnd bitand, BitAndAssign bitand_assign, Borrow<Mask>: |a: Mask, b: T| a.combine(*b.borrow(), Operation::And);
    BitOr bitor, BitOrAssign bitor_assign, Borrow<Mask>: |a: Mask, b: T| a.combine(*b.borrow(), Operation::Or);
    BitXor bitxor, BitXorAssign bitxor_assign, Borrow<Mask>: |a: Mask, b: T| a.combine(*b.borrow(), Operation::Xor);
    Shl shl, ShlAssign shl_assign, TryInto<i32>: |mask, distance| shift(mask, distance, 1);
    Shr shr, ShrAssign shr_assign, TryInto<i32>: |mask, distance| shift(mask, distance, -1);
}

/// A distance past 32 bits is far past the limit of a rule's reach either way.
fn shift(mask: Mask, distance: impl TryInto<i32>, sign: i64) -> Mask {
    let right = sign * i64::from(distance.try_into().unwrap_or(i32::MAX));
    mask.combine(mask, |bits, _| Operation::Shift(bits, right))
}

/// Nothing implements this. It gives the compiler a helpful message for `mask == 0`.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a `Mask` stands for every row at once, so it cannot be compared",
    note = "return the mask of the cells that clash: write `above & row` in place of `above & row == 0`, and join such masks with `|`"
)]
pub trait NotAnInteger {}

impl<T: NotAnInteger> PartialEq<T> for Mask {
    fn eq(&self, _: &T) -> bool {
        false
    }
}
