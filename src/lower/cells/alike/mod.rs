//! This module merges states that differ only by a renaming of values which the rule and its grades treat alike.
//!
//! It first proves which [`classes`] of values can be permuted freely. Two states that such a renaming takes to each other
//! have equally many futures, of the same grades, so either may stand for the other. Each new state is therefore renamed to a
//! [`canonical`] one, and the values that a state does not mention share one weighted edge. Twenty colours then take no more
//! states than there are partitions of a row (Salas and Sokal, "Transfer matrices and partition-function zeros for
//! antiferromagnetic Potts models", 2001).
//!
//! A [`signature`] only suggests which renamings to try. Every one that is used has been checked on the diagrams themselves.

mod canonical;
mod classes;
mod letters;
mod mentions;
mod owners;
mod signature;

pub(super) use self::canonical::Renamer;
pub(super) use self::classes::AlikeValues;
