//! Exact counts in limbs that are added as the numbers grow, and in two halves of the board that meet.
//!
//! A row is linear, so it can take each limb of the counts on its own, as a vector of plain 64-bit words ([`planes`]).
//! Limbs leave their top bits free. Carries are put off until a row could overflow those, which is known from the
//! row's greatest sum ([`gains`], [`front`]). So no bound on the answer is needed, and the average row has half its digits.
//!
//! A second vector can come up from the bottom of the board through the transposed rows. The answer is then the dot
//! product of the two ([`meeting`]), and each has only half the digits again. [`route`] leads a sweep through all this,
//! as its [`costs`] allow, and keeps its [`state`] in the checkpoint.

mod costs;
mod front;
mod gains;
mod meeting;
mod planes;
mod route;
mod run;
mod state;

pub(super) use self::route::by_limbs;
