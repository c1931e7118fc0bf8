//! Tables that take the ranks of one node's states to those of another's.

use itertools::Itertools;

/// A partial map from ranks to ranks. The kernel relies on all of them lying within the two sizes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct RankMap {
    sources: u32,
    targets: u32,
    /// Each is a source and its target. `None` says that every rank stays as it is.
    pairs: Option<Vec<[u32; 2]>>,
}

impl RankMap {
    /// Returns the table that keeps every rank.
    pub(crate) fn same(size: u32) -> Self {
        Self { sources: size, targets: size, pairs: None }
    }

    /// # Panics
    /// If a rank is out of range, or the sources do not ascend.
    pub(crate) fn new(sources: u32, targets: u32, pairs: Vec<[u32; 2]>) -> Self {
        assert!(pairs.iter().all(|&[source, target]| source < sources && target < targets), "a rank is out of range");
        assert!(pairs.iter().tuple_windows().all(|(a, b)| a[0] < b[0]), "the sources do not ascend");
        let is_same = sources == targets && pairs.len() == sources as usize && pairs.iter().all(|[a, b]| a == b);
        Self { sources, targets, pairs: (!is_same).then_some(pairs) }
    }

    /// Returns the table with each pair turned round. It may take a rank to several, so it cannot be composed.
    pub(crate) fn transposed(&self) -> Self {
        let pairs = self.pairs().map(|pairs| pairs.iter().map(|&[source, target]| [target, source]).collect());
        Self { sources: self.targets, targets: self.sources, pairs }
    }

    /// Returns the most sources that have one target.
    pub(crate) fn fan_in(&self) -> u64 {
        let Some(pairs) = self.pairs() else { return 1 };
        let mut sources = vec![0; self.targets as usize];
        pairs.iter().for_each(|&[_, target]| sources[target as usize] += 1);
        sources.into_iter().max().unwrap_or(0)
    }

    pub(crate) fn sources(&self) -> u32 {
        self.sources
    }

    pub(crate) fn targets(&self) -> u32 {
        self.targets
    }

    pub(crate) fn bytes(&self) -> usize {
        64 + self.pairs.as_deref().map_or(0, size_of_val)
    }

    /// Returns each source that has a target, with that target. Returns `None` if every rank stays as it is.
    #[inline(always)]
    pub(crate) fn pairs(&self) -> Option<&[[u32; 2]]> {
        self.pairs.as_deref()
    }
}
