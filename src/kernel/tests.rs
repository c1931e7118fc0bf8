//! Compares each loop with a plain evaluation, in every instruction set that the processor has, and tries the checks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::{Itertools, iproduct};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::*;
use crate::arith::{
    CountingTropical, Double, LANES, Mod32, Mod64, ModBatch, Packed, Packing, Semiring, UpperBound, Word,
};
use crate::platform::{Simd, Threads};

/// The shift, the weight and the score of each label. The first three labels have short shifts alone.
const LABELS: [(usize, u64, i64); 6] = [(0, 1, 0), (1, 1, 0), (3, 1, 0), (0, 5, 2), (16, 1, -1), (21, 7, 0)];

/// A semiring in one instruction set, with a seeded source of inputs. Inputs are so small that sums do not depend on their order.
struct Rig<R> {
    semiring: R,
    processor: Processor,
    random: ChaCha8Rng,
}

impl<R: Semiring> Rig<R> {
    fn below(&mut self, end: usize) -> u32 {
        self.random.next_u32() % end as u32
    }

    fn words(&mut self, count: usize) -> Vec<R::Word> {
        let word = |offset: usize| {
            let (weight, score, lane) = (self.below(40), self.below(3), offset % R::BATCH);
            let word =
                self.semiring.scale(lane, self.semiring.one(lane), &self.semiring.factor(&weight.into(), score.into()));
            if weight < 8 { bytemuck::Zeroable::zeroed() } else { word }
        };
        (0..count).map(word).collect()
    }

    fn kernel(&self, labels: usize, stride: usize) -> Kernel<R::Word> {
        let effect = |&(shift, weight, score): &(usize, u64, i64)| Effect {
            powers: Vec::new(),
            shift: shift * R::BATCH,
            weight: weight.into(),
            score,
        };
        self.semiring.kernel(&mut LABELS[..labels].iter().map(effect), stride, self.processor)
    }

    /// Adds to `sums` what a label makes of the first words of `source`.
    fn add(&self, sums: &mut [R::Word], source: &[R::Word], label: u32) {
        let (shift, weight, score) = LABELS[label as usize];
        for (offset, (sum, &word)) in sums.iter_mut().skip(shift * R::BATCH).zip(source).enumerate() {
            let term = self.semiring.scale(offset % R::BATCH, word, &self.semiring.factor(&weight.into(), score));
            *sum = self.semiring.add(offset % R::BATCH, *sum, term);
        }
    }
}

fn zeros<W: Word>(count: usize) -> Vec<W> {
    vec![W::zeroed(); count]
}

/// Calls a generic function with a rig for each semiring and each instruction set.
macro_rules! with_rigs {
    ($test:ident: $($semiring:expr),*) => {
        for simd in [Simd::Scalar, Simd::Avx2, Simd::Avx512].into_iter().filter(|&simd| Processor::best(simd).simd() == simd) {
            $($test(&mut Rig { semiring: $semiring, processor: Processor::best(simd), random: ChaCha8Rng::seed_from_u64(1) });)*
        }
    };
    ($test:ident) => {
        with_rigs!($test: Mod32(101), Mod64((1 << 61) - 1), UpperBound::LADDER[0], Double, CountingTropical(Mod32(7)), Packed(Mod64(11), Packing::new(-9, 99)))
    };
}

/// The slot of a node, and the slot and the label of each of its terms.
type TestNode = (u32, Vec<[u32; 2]>);

/// Makes a program with one group for each node.
fn program(stages: &[Vec<TestNode>], size: ProgramSize) -> Program {
    let mut code = Vec::new();
    let mut group = |(slot, terms): &TestNode| {
        let (start, (plain, labelled)): (_, (Vec<[u32; 2]>, _)) =
            (code.len(), terms.iter().partition(|term| term[1] == 0));
        code.extend([*slot].into_iter().chain(plain.iter().map(|term| term[0])).chain(labelled.concat()));
        NodeGroup { plain: plain.len(), labelled: labelled.len(), code: start..code.len() }
    };
    Program::new(stages.iter().map(|stage| stage.iter().map(&mut group).collect()).collect(), code, size)
}

#[test]
fn products_of_wide_residues_are_exact() {
    fn test(rig: &mut Rig<Mod64>) {
        let modulus = rig.semiring.0;
        let program = program(&[vec![(1, vec![[0, 1]])]], ProgramSize { inputs: 1, outputs: 0, slots: 2 });
        let mut residue = |index: u64| match index % 4 {
            0 => index / 4 % modulus,
            1 => modulus - 1 - index / 4 % modulus,
            _ => rig.random.next_u64() % modulus,
        };
        for index in 0..200 {
            let (weight, words) = (residue(index), (0..64).map(&mut residue).collect_vec());
            let mut effects = [1, weight].into_iter().map(|weight| Effect::times(weight.into()));
            let mut arena = words.repeat(2);
            Mod64(modulus).kernel(&mut effects, 64, rig.processor).run(
                &program,
                &mut arena,
                0..64 / LANES,
                Threads::One,
            );
            let product = |&word: &u64| (u128::from(word) * u128::from(weight) % u128::from(modulus)) as u64;
            assert_eq!(arena[64..], words.iter().map(product).collect_vec(), "{weight} modulo {modulus}");
        }
    }
    for modulus in [1, 12, (1 << 31) + 1, (1 << 61) - 1, (1 << 62) - 57, 1 << 62, (1 << 62) + 1, (1 << 63) - 1] {
        with_rigs!(test: Mod64(modulus));
    }
}

#[test]
fn programs_agree_with_plain_sums() {
    fn test<R: Semiring>(rig: &mut Rig<R>) {
        let strides =
            [(1, 0), (16, 0), (32, 0), (112, 0), (112, 2)].into_iter().filter(|&(stride, _)| stride >= R::BATCH);
        for ((stride, first_chunk), labels) in iproduct!(strides, [3, LABELS.len()]) {
            let mut node = |slot| (slot, (0..rig.below(5)).map(|_| [rig.below(10), rig.below(labels)]).collect_vec());
            let nodes = (10..30).map(&mut node).collect_vec();
            let program = program(std::slice::from_ref(&nodes), ProgramSize { inputs: 10, outputs: 0, slots: 30 });
            let mut arena = rig.words(30 * stride);
            rig.kernel(labels, stride).run(&program, &mut arena, first_chunk..stride.div_ceil(LANES), Threads::One);
            for (slot, terms) in nodes {
                let mut sums = zeros(stride);
                terms.iter().for_each(|&[source, label]| rig.add(&mut sums, &arena[source as usize * stride..], label));
                assert!(arena[slot as usize * stride..][first_chunk * LANES..stride] == sums[first_chunk * LANES..]);
            }
        }
    }
    with_rigs!(test);
    with_rigs!(test: ModBatch(std::array::from_fn(|lane| 3 + lane as u32)));
}

/// A node of 20 states in slots 3 and 4. It takes the 20 states from slot 0 on as they are, and the 9 of slot 2 through a table.
fn block_row(labels: [u32; 2]) -> (BlockRow, Vec<RankMap>) {
    let row = BlockRow {
        nodes: vec![
            BlockNode { slot: 3, states: 20, terms: 0, mapped: 1 },
            BlockNode { slot: 0, states: 0, terms: 2, mapped: 2 },
        ],
        terms: vec![
            BlockTerm { slot: 0, table: 0, label: labels[0] },
            BlockTerm { slot: 2, table: 0, label: labels[1] },
        ],
        stages: vec![0..1, 1..1],
        labels: labels[0].max(labels[1]) as usize + 1,
        slots: 5,
        ..BlockRow::default()
    };
    (row, vec![RankMap::new(9, 20, vec![[0, 19], [3, 2], [4, 2], [8, 0]])])
}

#[test]
fn block_programs_agree_with_plain_sums() {
    fn test<R: Semiring>(rig: &mut Rig<R>) {
        for (stride, first, second) in iproduct!([1, 48], 0..6, 0..6) {
            let ((row, tables), mut arena) = (block_row([first, second]), rig.words(5 * LANES * stride));
            let (program, mut sums) = (BlockProgram::new(vec![row], tables), vec![zeros(stride); 20]);
            rig.kernel(6, stride).run_blocks(&program, 0, &mut arena, 0..stride.div_ceil(LANES), Threads::One);
            (0..20).for_each(|rank| rig.add(&mut sums[rank], &arena[rank * stride..], first));
            for &[from, to] in program.tables()[0].pairs().unwrap() {
                rig.add(&mut sums[to as usize], &arena[(2 * LANES + from as usize) * stride..], second);
            }
            assert!(arena[3 * LANES * stride..][..20 * stride] == sums.concat());
        }
    }
    with_rigs!(test);
}

/// The sizes of the batched programs below.
const PREFIXES: usize = 21;
const WINDOWS: usize = 19;

/// Output w is input w under label 3, plus input w + 1. Every address has these of so many suffixes.
fn batched(lanes: SlotLanes, count: usize, set: [u32; 2]) -> (Addresses, Deal, Variants) {
    let (size, width, mut table) =
        ((set[0].count_ones() + set[1].count_ones()) as usize, WINDOWS as u32, AddressTable::default());
    let list =
        table.add_list((0..width).map(|slot| Address { offset: slot as usize * size, slot, suffix_set: 0 }).collect());
    let (mut dealt, mut origins, mut batches) = (table.clone(), Vec::new(), Vec::new());
    for prefix in 0..PREFIXES {
        let blocks = [AddressBlock { base: prefix * WINDOWS * size, slot: 0, list }];
        table.add_prefix(&blocks);
        for suffix in (0..count).step_by(if lanes == SlotLanes::Grades { 1 } else { BATCH }) {
            batches.push(Batch { prefixes: origins.len()..origins.len() + 1, suffix, variant: 0, fills_inputs: false });
            dealt.add_prefix(&blocks);
            origins.push(prefix);
        }
    }
    if lanes == SlotLanes::Prefixes {
        batches =
            [0..1, 1..PREFIXES].map(|prefixes| Batch { prefixes, suffix: 0, variant: 0, fills_inputs: false }).into();
    }
    let sums = (0..width).map(|slot| (width + slot, vec![[slot, 3], [(slot + 1) % width, 0]])).collect();
    let program = program(&[sums], ProgramSize { inputs: WINDOWS, outputs: 0, slots: 2 * WINDOWS });
    let variants = Variants { programs: vec![program], slots: [(0..width).collect(), (width..2 * width).collect()] };
    let whole = Addresses { tables: [table.clone(), table], suffixes: SuffixSets::new(count, &[set]) };
    (whole, Deal { lanes, tables: [dealt.clone(), dealt], origins, batches }, variants)
}

#[test]
fn batched_programs_agree_with_plain_sums() {
    fn test<R: Semiring>(rig: &mut Rig<R>) {
        for (lanes, count, set, words) in [
            (SlotLanes::Prefixes, 1, [1, 0], 1),
            (SlotLanes::Suffixes, 50, [u32::MAX, 0x2_a4f1], 1),
            (SlotLanes::Suffixes, 64, [0x7fff_bffe, 0x0fff_ff00], 1),
            (SlotLanes::Suffixes, 64, [0b1110, 0x8000_0000], 1),
            (SlotLanes::Grades, 3, [0b101, 0], 1),
            (SlotLanes::Grades, 3, [0b101, 0], 48),
        ] {
            let (whole, deal, variants) = batched(lanes, count, set);
            let (program, stride) =
                (BatchedProgram::new(whole, deal, variants), if lanes == SlotLanes::Grades { words } else { BATCH });
            let (source, mut target) =
                (rig.words(program.states_read() * words), rig.words(program.states_read() * words));
            let mut scratches = [rig.words(2 * WINDOWS * stride), rig.words(2 * WINDOWS * stride)];
            let mut scratches = scratches.each_mut().map(Vec::as_mut_slice);
            rig.kernel(6, stride).run_batched(&program, words, 0..stride / LANES, &source, &mut target, &mut scratches);
            let size = source.len() / (PREFIXES * WINDOWS);
            for (prefix, window) in iproduct!(0..PREFIXES, 0..WINDOWS) {
                let (start, mut sums) = (|window| (prefix * WINDOWS + window % WINDOWS) * size, zeros(size));
                rig.add(&mut sums, &source[start(window)..], 3);
                rig.add(&mut sums, &source[start(window + 1)..], 0);
                assert!(target[start(window)..][..size] == sums, "{lanes:?}");
            }
        }
    }
    with_rigs!(test);
}

#[test]
fn shuffles_agree_with_plain_sums() {
    fn test<R: Semiring>(rig: &mut Rig<R>) {
        let (parts, words) = (R::Word::PARTS, LANES / R::Word::PARTS);
        let (mut source, mut sums, mut terms) = (rig.words(3 * words), zeros(words), Vec::new());
        let scores = (0..2 * words).map(|_| rig.below(3).into()).collect_vec();
        for weight in [0, 3, 0] {
            let mut term = ShuffleTerm {
                sources: [2, 0],
                weight,
                opens: terms.is_empty(),
                closes: terms.len() == 2,
                ..Default::default()
            };
            for word in (0..words).filter(|word| word % 3 != terms.len()) {
                let (from, score) = (rig.below(2 * words) as usize, rig.below(2 * words) as usize);
                for (lane, part) in (word * parts..).zip(0..parts) {
                    (term.source_picks[lane], term.score_picks[lane]) =
                        ((from * parts + part) as u8, (score * parts + part) as u8);
                    term.mask |= 1 << lane;
                }
                let picked = source[term.sources[from / words] as usize * words + from % words];
                rig.add(
                    &mut sums[word..],
                    &[rig.semiring.scale(0, picked, &rig.semiring.factor(&1u8.into(), scores[score]))],
                    weight,
                );
            }
            terms.push(term);
        }
        let (shuffles, mut target) = (Shuffles::new(vec![terms]), zeros(3 * words));
        rig.kernel(6, 1).run_shuffles(&shuffles, &scores, &mut zeros(2 * words), [&mut source, &mut target]);
        assert!(shuffles.ends_in_second() && target[..words] == sums);
    }
    with_rigs!(test: CountingTropical(Mod32(7)), Packed(Mod64(11), Packing::new(-9, 99)));
}

#[test]
fn combinations_agree_with_plain_sums() {
    fn test<R: Semiring>(rig: &mut Rig<R>) {
        let (coefficients, vectors, mut sums) = (rig.words(9), [(); 8].map(|()| rig.words(90)), rig.words(85));
        let (mut expected, semiring) = (sums.clone(), rig.semiring);
        for (&coefficient, vector) in coefficients.iter().zip(&vectors).filter(|&(word, _)| [*word] != *zeros(1)) {
            let terms =
                vector.iter().map(|&word| semiring.scale(0, word, &semiring.prepare(&[coefficient]))).collect_vec();
            rig.add(&mut expected, &terms, 0);
        }
        semiring.combination(&coefficients, rig.processor)(&mut sums, &vectors.each_ref().map(Vec::as_slice));
        assert!(sums == expected);
    }
    with_rigs!(test);
}

#[track_caller]
fn assert_refused<T>(complaint: &str, attempt: impl FnOnce() -> T) {
    let panic = catch_unwind(AssertUnwindSafe(attempt)).err().expect("it is accepted");
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    assert!(message.is_some_and(|message| message.contains(complaint)), "{message:?}");
}

#[test]
fn unsound_programs_are_refused() {
    let make = |stage| program(&[stage], ProgramSize { inputs: 1, outputs: 1, slots: 3 });
    assert_refused("outside the arena", || make(vec![(3, vec![])]));
    assert_refused("outside the arena", || make(vec![(1, vec![[3, 1]])]));
    assert_refused("twice", || make(vec![(1, vec![]), (1, vec![])]));
    assert_refused("that it writes", || make(vec![(1, vec![[2, 0]]), (2, vec![])]));

    let rig =
        Rig { semiring: Mod32(7), processor: Processor::best(Simd::Avx512), random: ChaCha8Rng::seed_from_u64(1) };
    let run = |labels, stride, words, chunks| {
        rig.kernel(labels, stride).run(&make(vec![(1, vec![[0, 2]])]), &mut zeros(words), chunks, Threads::One)
    };
    assert_refused("no effect", || run(2, 16, 48, 0..1));
    assert_refused("too small", || run(3, 16, 47, 0..1));
    assert_refused("outside a state", || run(3, 16, 48, 0..2));
    assert_refused("outside a state", || run(3, 20, 60, 0..1));
    assert_refused("too short", || rig.semiring.combination(&[1], rig.processor)(&mut [0; 16], &[&[0; 15]]));
}

#[test]
fn unsound_block_programs_are_refused() {
    let make = |spoil: fn(&mut BlockRow, &mut Vec<RankMap>)| {
        let (mut row, mut tables) = block_row([0, 1]);
        spoil(&mut row, &mut tables);
        BlockProgram::new(vec![row], tables)
    };
    assert_refused("outside the arena", || make(|row, _| row.slots = 4));
    assert_refused("outside the arena", || make(|row, _| row.terms[1].slot = 5));
    assert_refused("that it writes", || make(|row, _| row.terms[0].slot = 2));
    assert_refused("that it writes", || make(|_, tables| tables[0] = RankMap::new(17, 20, vec![[16, 0]])));
    assert_refused("twice", || make(|row, _| (row.nodes[1], row.stages[0].end) = (row.nodes[0], 2)));
    assert_refused("does not fit", || make(|_, tables| tables[0] = RankMap::new(9, 21, vec![[0, 20]])));
    assert_refused("does not fit", || make(|_, tables| tables.clear()));
    assert_refused("label", || make(|row, _| row.labels = 1));
    assert_refused("out of range", || RankMap::new(2, 2, vec![[0, 2]]));
}

#[test]
fn unsound_deals_are_refused() {
    let make = |spoil: fn(&mut Addresses, &mut Deal)| {
        let (mut whole, mut deal, variants) = batched(SlotLanes::Suffixes, 40, [0xf0, 1]);
        spoil(&mut whole, &mut deal);
        BatchedProgram::new(whole, deal, variants)
    };
    let overlapping = |whole: &mut Addresses, _: &mut Deal| {
        whole.tables[TARGET].add_prefix(&[AddressBlock { base: 7, slot: 0, list: 0 }])
    };
    assert_refused("addresses share a state", || make(overlapping));
    assert_refused("no slot", || make(|_, deal| deal.tables[SOURCE].prefix_mut(3)[0].slot = 1));
    assert_refused("follow each other", || make(|whole, _| whole.suffixes = SuffixSets::new(40, &[[0xff, 1]])));
    assert_refused("foreign", || make(|_, deal| deal.tables[TARGET].lists[0].addresses[2].offset += 1));
    assert_refused("foreign", || make(|_, deal| deal.origins[2] = 0));
    assert_refused("batches may share", || make(|_, deal| deal.batches[1].suffix = 0));
    assert_refused("fit the lanes", || make(|_, deal| deal.batches[1].suffix = 1));
    assert_refused("fit the lanes", || make(|_, deal| deal.batches[0].prefixes.end = 2));
    assert_refused("must be the suffixes", || make(|_, deal| deal.lanes = SlotLanes::Prefixes));

    let kernel = Mod32(7).kernel(&mut std::iter::empty(), BATCH, Processor::best(Simd::Avx512));
    let run = |words, length| {
        kernel.run_batched(&make(|_, _| {}), words, 0..2, &zeros(1 << 16), &mut zeros(length), &mut [&mut []])
    };
    assert_refused("fit the slots", || run(BATCH, 1 << 16));
    assert_refused("too short", || run(1, PREFIXES * WINDOWS * 5 - 1));
    assert_refused("too small", || run(1, PREFIXES * WINDOWS * 5));
}
