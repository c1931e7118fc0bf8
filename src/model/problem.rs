//! Problems: named rules with parameters.

/// The values of a problem's parameters.
pub struct Arguments;

/// A named rule with parameters and known answers.
pub struct Problem;
