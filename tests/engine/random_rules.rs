//! Seeded random rules of every form against brute force, across strategies, instruction sets, moduli and threads.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::common::{MODULI, assert_matches_brute_force, conditions, seeded, settings, strategies};
use itertools::Itertools;
use proptest::{collection::vec, prelude::*, sample::select};
use rowsweep::{
    Arguments, Board, Cell, CellRule, Count, Counter, Knapsack, Machine, Orient, Problem, Query, Question, RowRule,
    Rule, Side, Simd, Step, Tile, Transition, Wrap,
};

/// A number below `bound` that depends on `key` alone.
fn draw(key: impl Hash, bound: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish() % bound
}

#[derive(Debug, Clone)]
struct RandomRows {
    seed: u64,
    window: usize,
    percent_allowed: u64,
    least_grade: i64,
}

impl RowRule for RandomRows {
    type Profile = u64;

    fn profiles(&self, width: usize) -> impl Iterator<Item = u64> {
        0..width as u64 + 2
    }

    fn window(&self) -> usize {
        self.window
    }

    fn allows(&self, earlier: &[u64], next: &u64) -> bool {
        draw((self.seed, "allows", earlier, next), 100) < self.percent_allowed
    }

    /// Half of the rules list their successors: backwards, some twice, and with others that are not allowed or no profiles.
    fn candidates(&self, width: usize, earlier: &[u64]) -> Option<Vec<u64>> {
        let allowed = self.profiles(width).filter(|next| self.allows(earlier, next));
        self.seed.is_multiple_of(2).then(|| [1, 0, 99].into_iter().chain(allowed).sorted().rev().collect())
    }

    fn grade(&self, earlier: &[u64], next: &u64) -> i64 {
        self.least_grade + draw((self.seed, "grade", earlier, next), 4) as i64
    }

    fn accepts(&self, last: &[u64]) -> bool {
        draw((self.seed, "accepts", last), 4) > 0
    }
}

fn random_rows() -> impl Strategy<Value = RandomRows> {
    (any::<u64>(), 0..=3usize, 30..=100u64, -2..=1i64).prop_map(|(seed, window, percent_allowed, least_grade)| {
        RandomRows { seed, window, percent_allowed, least_grade }
    })
}

#[derive(Debug, Clone)]
struct RandomMachine {
    seed: u64,
    states: u64,
}

impl Machine for RandomMachine {
    type State = u64;

    fn start(&self, width: usize) -> u64 {
        draw((self.seed, width.max(1)), self.states)
    }

    fn successors(&self, step: Step, state: &u64, push: &mut dyn FnMut(Transition<u64>)) {
        let key = (self.seed, step.x, state);
        for choice in 0..draw(key, 7).div_ceil(2) {
            let multiplicity =
                ["1", "1", "1", "0", "2", "1e9+7", "2^64", "3^50"][draw((key, choice, "ways"), 8) as usize];
            let transition = Transition::to(draw((key, choice, "state"), self.states));
            let grade = draw((key, choice, "grade"), 6) as i64 - 3;
            push(transition.grade(grade).multiplicity(multiplicity.parse::<Count>().unwrap()));
        }
    }

    fn accepts(&self, state: &u64) -> bool {
        draw((self.seed, state), 3) > 0
    }
}

/// Any wrap, and on half of them holes and pins.
fn small_boards() -> impl Strategy<Value = Board> {
    let mark = prop_oneof![8 => Just(Cell::Free), 1 => Just(Cell::Hole), 1 => Just(Cell::Pinned(0))];
    let mapped = (1..=3usize).prop_flat_map(move |width| vec(vec(mark.clone(), width), 1..=4));
    let plain = (0..=3u64, 0..=4u64).prop_map(|(width, length)| Board::new(width, length));
    let wrap = select(&[Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::XY][..]);
    (prop_oneof![plain, mapped.prop_map(|rows| Board::from_cells(&rows).unwrap())], wrap)
        .prop_map(|(board, wrap)| board.with_wrap(wrap))
}

fn orientations() -> impl Strategy<Value = Orient> {
    select(&[Orient::Fixed, Orient::Rotations, Orient::All][..])
}

fn offsets() -> impl Strategy<Value = Vec<(i32, i32)>> {
    vec((-1..=1, -1..=1), 1..=3)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn row_rules(rows in random_rows(), width in 0..=3u64, length in 0..=6u64, conditions in conditions()) {
        assert_matches_brute_force(&Rule::from_rows(rows), &Board::new(width, length), conditions);
    }

    #[test]
    fn machines(seed: u64, states in 1..=6u64, width in 1..=3u64, length in 1..=4u64, conditions in conditions()) {
        let rule = Rule::from_machine(RandomMachine { seed, states });
        assert_matches_brute_force(&rule, &Board::new(width, length), conditions);
    }

    #[test]
    fn knapsacks(
        (total, less) in (0..=20u64, 0..=3u64),
        holds in vec(prop::bool::weighted(0.7), 1..=5),
        free in 0..=2u64,
        complement: bool,
        conditions in conditions(),
    ) {
        let knapsack = Knapsack::new(total, holds.len() as u64 - 1, |set| holds[set as usize]).less(less).with_free_piles(free);
        let knapsack = if complement { knapsack.complement() } else { knapsack };
        assert_matches_brute_force(&knapsack.into(), &Board::none(), conditions);
    }

    #[test]
    fn cell_rules(
        seed: u64,
        pictures in vec(("[01][01.]{1,2}|[01.]{2}/[01.][01]", orientations()), 0..=2),
        (required, graded) in (offsets(), offsets()),
        board in small_boards(),
        conditions in conditions(),
    ) {
        let rule = pictures.iter().fold(CellRule::new(2), |rule, (picture, orient)| rule.forbid(picture, *orient))
            .require_with(&required, move |values| draw((seed, values), 8) > 0)
            .grade_with("weight", &graded, move |values| draw((values, seed), 4) as i64 - 1)
            .grade_with("ones", &[(0, 0)], |values| (values[0] == Some(1)).into());
        assert_matches_brute_force(&rule.into(), &board, conditions);
    }

    #[test]
    fn tilings(
        tiles in vec(("#{1,3}|#\\.#|[#.]#/#[#.]", orientations(), prop::option::weighted(0.3, 0..=2u64)), 1..=3),
        board in small_boards(),
        conditions in conditions(),
    ) {
        let tiles = tiles.iter().enumerate().map(|(number, (shape, orient, uses))| {
            uses.iter().copied().fold(Tile::new(&format!("tile{number}"), shape, *orient), Tile::uses)
        });
        assert_matches_brute_force(&CellRule::tiling(tiles).into(), &board, conditions);
    }

    /// All but the last of each list read one cell at a time, so `frontier` settles them as it places a tile.
    #[test]
    fn tilings_that_weigh_their_cells(
        shape in "#{2,3}|#\\.#|[#.]#/#[#.]",
        grade in select(&["v * (x - y)", "(at(1, 0) == 1) - 2 * placed(c)", "1 + (v == 0)", "v == at(0, 1)"][..]),
        required in select(&["1", "v != 2 or x > 0", "at(0, -1) != 0 or x != 1", "v + at(1, 1) < 4"][..]),
        sum in select(&["of = 'v'\nis = 's % 2 == 0'", "of = 'v == 2'\nis = 's < 5'", "of = 'v == 1'\nper = 'row'\nis = 's < 3'"][..]),
        board in small_boards(),
        conditions in conditions(),
    ) {
        let text = format!(
            "require = '{required}'\ngrades.g = '{grade}'\n[[sum]]\n{sum}\n[[tile]]\nname = 'a'\nshape = '#'
            [[tile]]\nname = 'b'\nshape = '##'\norient = 'all'\n[[tile]]\nname = 'c'\nshape = '{shape}'\norient = 'rotations'"
        );
        let rule = Problem::from_toml("p.toml", &text).unwrap().rule(&Arguments::new()).unwrap();
        assert_matches_brute_force(&rule, &board, conditions);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Past the reach of brute force, where counts take many limbs and tables many vectors.
    #[test]
    fn long_boards_agree_on_every_path(rows in random_rows(), length in 40..=70u64) {
        let (rule, board) = (Rule::from_rows(rows), Board::new(2, length));
        let reference = Counter::new(rule.clone()).with_settings(settings(Simd::Scalar, 1));
        let table = reference.table(&board, &Query::new()).unwrap();
        let total: Count = table.iter().map(|entry| &entry.count).sum();
        for (simd, threads) in [(Simd::Scalar, 3), (Simd::Avx2, 1), (Simd::Avx512, 2)] {
            let counter = Counter::new(rule.clone()).with_settings(settings(simd, threads));
            // With a whole table in each entry, these two take minutes unoptimised. `tests/long.rs` covers them.
            let is_quick = |name: &String| !["power", "recurrence"].contains(&name.as_str());
            for strategy in strategies(&counter, Question::Table, &board).into_iter().filter(is_quick) {
                let query = || Query::new().strategy(&strategy);
                assert_eq!(counter.table(&board, &query()).unwrap(), table, "{strategy} {simd}");
            }
            for strategy in strategies(&counter, Question::Count, &board) {
                for modulus in MODULI {
                    let query = Query::new().strategy(&strategy).modulo(modulus);
                    assert_eq!(counter.count(&board, &query).unwrap(), &total % modulus, "{strategy} {simd}");
                }
            }
        }
    }

    #[test]
    fn a_sequence_is_its_terms_one_by_one(rows in random_rows(), first in 0..=5u64) {
        let counter = Counter::new(Rule::from_rows(rows));
        let mut terms = Vec::new();
        let keep = |n, count| {
            terms.push((n, count));
            Ok(())
        };
        counter.sequence(&Board::new(2, 0), Side::Length, first.into()..=20.into(), &Query::new(), keep).unwrap();
        let term = |n: u64| (n.into(), counter.count(&Board::new(2, n), &Query::new()).unwrap());
        assert_eq!(terms, (first..=20).map(term).collect::<Vec<(Count, Count)>>());
    }
}

/// Long enough to have repeating rows between the two ends that the seam joins.
#[test]
fn long_rings() {
    let is_run = |cells: &[Option<u32>]| cells[0] == cells[1] && cells[1] == cells[2];
    let column = [(0, -1), (0, 0), (0, 1)];
    let required = CellRule::new(2).require_with(&column, move |cells| !is_run(cells));
    let graded = CellRule::new(2).grade_with("runs", &column, move |cells| is_run(cells).into());
    for (name, rule) in [("required", Rule::from(required)), ("graded", graded.into())] {
        for length in 1..=14 {
            println!("{name} on 1x{length}");
            assert_matches_brute_force(&rule, &Board::new(1, length).with_wrap(Wrap::Y), (Simd::Scalar, 1, 7));
        }
    }
}

#[test]
fn threads_share_a_large_job_without_changing_a_digit() {
    let rule = Rule::from(CellRule::new(2).forbid("1../..1", Orient::All));
    let table = |simd, threads| {
        let counter = Counter::new(rule.clone()).with_settings(settings(simd, threads));
        counter.table(&Board::new(10, 30), &Query::new().modulo(1_000_000_007)).unwrap()
    };
    let alone = table(Simd::Scalar, 1);
    assert_eq!(table(Simd::Avx2, 2), alone);
    assert_eq!(table(Simd::Avx512, 5), alone);
}
