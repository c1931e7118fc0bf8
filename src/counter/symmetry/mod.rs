//! This module counts configurations up to symmetry, by Burnside's lemma: the number of classes is the mean, over a group, of
//! the number of configurations that each member leaves as they are (de Bruijn, "Pólya's theory of counting", 1964).
//!
//! The user's names are first turned into a [`group`]. The rule must pass a [`proof`] that it has that symmetry. The members
//! then fall into [`conjugacy`] classes, and [`burnside`] makes one count for each, of which it takes the [`mean`].

mod burnside;
mod conjugacy;
mod group;
mod mean;
mod proof;

pub(super) use self::group::fixing_quotient;
