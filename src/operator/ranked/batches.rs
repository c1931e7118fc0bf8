//! Deals the states of a segment into batches. Batches that have the same addresses in the window are of one *kind*, and
//! share a variant of its program.

use hashbrown::HashMap;
use itertools::{Itertools, iproduct};

use super::segments::LaneUse;
use super::variants::{Variant, WindowGraph};
use crate::error::Result;
use crate::intern::Interner;
use crate::kernel::{
    AddressBlock, AddressTable, Addresses, BATCH, Batch, BatchedProgram, Deal, SOURCE, SlotLanes, TARGET, Variants,
};
use crate::platform::Threads;

/// Cutting a program down costs about as much as this many runs of the whole.
const CUT_RUNS: f64 = 4.0;

/// A batch of fewer prefixes than this takes in prefixes of another kind.
const FEWEST_LANES: usize = 8;

/// For the source and the target, the lists of some prefixes, each with the number of its first state in the window.
type BatchKind = [Vec<(u32, u32)>; 2];

/// What the variants of a segment are compiled from.
pub(super) struct SegmentPlan {
    pub(super) graph: WindowGraph,
    kinds: Vec<KindPlan>,
}

#[derive(Clone)]
struct KindPlan {
    /// For the source and the target, the state in the window of each address of the kind's lists.
    shown: [Vec<u32>; 2],
    /// Whether it is run often enough for a variant of its own. The other kinds share the last one.
    is_cut: bool,
}

impl SegmentPlan {
    /// Deals all states of the addresses. `runs` is about how often each batch will be run.
    pub(super) fn deal(
        graph: WindowGraph,
        whole: Addresses,
        lane_use: LaneUse,
        runs: f64,
        threads: Threads,
    ) -> Result<(Self, BatchedProgram)> {
        let lanes = match lane_use {
            LaneUse::Grades => SlotLanes::Grades,
            LaneUse::States if whole.suffixes.is_trivial() => SlotLanes::Prefixes,
            LaneUse::States => SlotLanes::Suffixes,
        };
        let mut deal = Deal { lanes, tables: Default::default(), origins: Vec::new(), batches: Vec::new() };
        let kinds = fill_batches(&mut deal, &whole);

        // So far the variant of each batch is the number of its kind.
        let mut uses = vec![0.0; kinds.len()];
        deal.batches.iter().for_each(|batch| uses[batch.variant] += runs);
        let (mut plan, mut firsts, mut listed) = (Self { graph, kinds: Vec::new() }, Vec::new(), [0; 2]);
        for (kind, &uses) in kinds.iter().zip(&uses) {
            let (mut shown, mut starts) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
            for end in [SOURCE, TARGET] {
                for &(list, first) in &kind[end] {
                    starts[end].push((listed[end] + shown[end].len()) as u32);
                    shown[end].extend(deal.tables[end].addresses(list).iter().map(|address| first + address.slot));
                }
                listed[end] += shown[end].len();
            }
            firsts.push(starts);
            plan.kinds.push(KindPlan { shown, is_cut: uses >= CUT_RUNS });
        }
        let cut = plan.kinds.iter().positions(|kind| kind.is_cut).collect_vec();
        for batch in &mut deal.batches {
            for (end, prefix) in iproduct!([SOURCE, TARGET], batch.prefixes.clone()) {
                for block in deal.tables[end].prefix_mut(prefix) {
                    let found = kinds[batch.variant][end].binary_search(&(block.list, block.slot));
                    block.slot = firsts[batch.variant][end][found.expect("a kind has the lists of its batches")];
                }
            }
            let found = cut.binary_search(&batch.variant);
            (batch.variant, batch.fills_inputs) = (found.unwrap_or(cut.len()), batch.fills_inputs && found.is_ok());
        }
        let program = BatchedProgram::new(whole, deal, plan.variants(threads)?);
        Ok((plan, program))
    }

    /// Returns the plan of the transposed matrix, for the same batches.
    pub(super) fn transposed(&self) -> Self {
        let mut kinds = self.kinds.clone();
        kinds.iter_mut().for_each(|kind| kind.shown.reverse());
        Self { graph: self.graph.transposed(), kinds }
    }

    pub(super) fn variants(&self, threads: Threads) -> Result<Variants> {
        let is_shared = self.kinds.iter().any(|kind| !kind.is_cut);
        let all = self.graph.ends().map(|states| Vec::from_iter(0..states as u32));
        let shared = is_shared.then(|| self.graph.variant([&all[SOURCE], &all[TARGET]]));
        let compiled = threads.try_map(self.kinds.len(), &|number| {
            let KindPlan { shown, is_cut } = &self.kinds[number];
            let (mut own, mut ends) = (None, shown.clone());
            let (variant, ends): (&Variant, _) = match &shared {
                Some(shared) if !is_cut => (shared, &all),
                _ => {
                    for states in &mut ends {
                        states.sort_unstable();
                        states.dedup();
                    }
                    (own.insert(self.graph.variant([&ends[SOURCE], &ends[TARGET]])), &ends)
                }
            };
            let slots = [SOURCE, TARGET].map(|end| {
                let mut slot_of = vec![0; all[end].len()];
                ends[end].iter().zip(&variant.slots[end]).for_each(|(&state, &slot)| slot_of[state as usize] = slot);
                shown[end].iter().map(|&state| slot_of[state as usize]).collect_vec()
            });
            Ok((own.map(|own| own.program), slots))
        })?;
        let slots = [SOURCE, TARGET].map(|end| compiled.iter().flat_map(|(_, slots)| &slots[end]).copied().collect());
        let programs = compiled.into_iter().filter_map(|(program, _)| program);
        Ok(Variants { programs: programs.chain(shared.map(|shared| shared.program)).collect(), slots })
    }

    pub(super) fn bytes(&self) -> usize {
        self.graph.bytes() + self.kinds.iter().flat_map(|kind| &kind.shown).map(|shown| 4 * shown.len()).sum::<usize>()
    }
}

/// Makes the tables and the batches of a deal. Returns the kinds, and gives each batch the number of its kind as its variant.
fn fill_batches(deal: &mut Deal, Addresses { tables, suffixes }: &Addresses) -> Vec<BatchKind> {
    // A pattern says which sets of suffixes have a member among the suffixes of one batch.
    let (step, mask) = if deal.lanes == SlotLanes::Grades { (1, 1) } else { (BATCH, u32::MAX) };
    let pattern =
        |suffix| suffixes.masks(suffix).iter().map(|set| set.mask >> (suffix % BATCH) & mask != 0).collect_vec();
    let (mut patterns, mut kinds) = (Interner::default(), Interner::<BatchKind>::default());
    let firsts =
        (0..suffixes.count()).step_by(step).map(|suffix| (suffix, patterns.number(pattern(suffix)))).collect_vec();

    // Each list is cut down once for each choice among its own sets of suffixes.
    let (mut by_pattern, mut by_choice) = (HashMap::new(), HashMap::new());
    let mut cut_list = |dealt: &mut AddressTable, end: usize, list: u32, pattern: u32| {
        *by_pattern.entry((end, list, pattern)).or_insert_with(|| {
            let (whole, is_present) = (&tables[end].lists[list as usize], |set: u32| patterns[pattern][set as usize]);
            let choice = whole.suffix_sets.iter().copied().map(is_present).collect_vec();
            let kept = whole.addresses.iter().copied().filter(|address| is_present(address.suffix_set));
            *by_choice.entry((end, list, choice)).or_insert_with(|| dealt.add_list(kept.collect()))
        })
    };
    let mut close = |batches: &mut [Batch], kind: BatchKind| {
        if let Some(last) = batches.last_mut() {
            last.variant =
                kinds.number(kind.map(|lists| lists.into_iter().sorted_unstable().dedup().collect())) as usize;
        }
    };

    let mut open = BatchKind::default();
    for (prefix, &(suffix, pattern)) in iproduct!(0..tables[TARGET].prefixes(), &firsts) {
        let lists = tables[TARGET].prefix(prefix).iter().map(|block| &tables[TARGET].lists[block.list as usize]);
        if !lists.flat_map(|list| &list.suffix_sets).any(|&set| patterns[pattern][set as usize]) {
            continue;
        }
        let kind = [SOURCE, TARGET].map(|end| {
            let dealt = &mut deal.tables[end];
            let cut = |&block: &AddressBlock| AddressBlock { list: cut_list(dealt, end, block.list, pattern), ..block };
            let blocks = tables[end].prefix(prefix).iter().map(cut).collect_vec();
            dealt.add_prefix(&blocks);
            blocks.iter().map(|block| (block.list, block.slot)).collect_vec()
        });
        let number = deal.origins.len();
        deal.origins.push(prefix);
        match deal.batches.last_mut().filter(|last| deal.lanes == SlotLanes::Prefixes && last.prefixes.len() < BATCH) {
            Some(last) if last.fills_inputs && kind == open => last.prefixes.end += 1,
            Some(last) if last.prefixes.len() < FEWEST_LANES || !last.fills_inputs => {
                (last.prefixes.end, last.fills_inputs) = (number + 1, false);
                open.iter_mut().zip(kind).for_each(|(all, more)| all.extend(more));
            }
            _ => {
                close(&mut deal.batches, std::mem::replace(&mut open, kind));
                deal.batches.push(Batch { prefixes: number..number + 1, suffix, variant: 0, fills_inputs: true });
            }
        }
    }
    close(&mut deal.batches, open);
    kinds.into_values()
}
