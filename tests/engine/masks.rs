//! Rules of masks against a brute force that calls their functions on real rows, and against the same rules as pictures.

use crate::common::{assert_matches_brute_force, conditions, seeded};
use proptest::{collection::vec, prelude::*, sample::select};
use rowsweep::{
    Board, Cell, CellRule, Count, Counter, ErrorKind, Mask, MaskRule, Orient, Query, Question, Rule, Shard, Wrap,
    brute_force,
};

/// A formula on masks.
#[derive(Debug, Clone)]
enum Formula {
    Empty,
    /// So many rows above the next one, as far as the window goes.
    Row(usize),
    Not(Box<Formula>),
    Shift(Box<Formula>, i32),
    Both(char, Box<Formula>, Box<Formula>),
}

impl Formula {
    fn on(&self, above: &[Mask], row: Mask) -> Mask {
        match self {
            Self::Empty => Mask::EMPTY,
            Self::Row(rows) => {
                above.len().checked_sub(*rows).and_then(|index| above.get(index)).copied().unwrap_or(row)
            }
            Self::Not(inner) => !inner.on(above, row),
            Self::Shift(inner, left @ ..0) => inner.on(above, row) >> -left,
            Self::Shift(inner, right) => inner.on(above, row) << *right,
            Self::Both('&', a, b) => a.on(above, row) & b.on(above, row),
            Self::Both('|', a, b) => a.on(above, row) | b.on(above, row),
            Self::Both(_, a, b) => a.on(above, row) ^ b.on(above, row),
        }
    }
}

/// Formulas without `!` and `^` often forbid only pictures, and then take another way through the engine.
fn formulas(may_negate: bool) -> impl Strategy<Value = Formula> {
    let leaf = prop_oneof![12 => (0..3usize).prop_map(Formula::Row), 1 => Just(Formula::Empty)];
    leaf.prop_recursive(4, 10, 2, move |inner| {
        let operators = select(&['&', '|', '^'][..2 + usize::from(may_negate)]);
        prop_oneof![
            3 => (inner.clone(), -2..=2).prop_map(|(inner, right)| Formula::Shift(inner.into(), right)),
            3 => (operators, inner.clone(), inner.clone()).prop_map(|(op, a, b)| Formula::Both(op, a.into(), b.into())),
            1 => inner.prop_map(move |inner| if may_negate { Formula::Not(inner.into()) } else { inner }),
        ]
    })
}

fn boards() -> impl Strategy<Value = Board> {
    let mark = prop_oneof![8 => Just(Cell::Free), 2 => Just(Cell::Hole), 1 => (0..2u32).prop_map(Cell::Pinned)];
    let mapped = (1..=4usize).prop_flat_map(move |width| vec(vec(mark.clone(), width), 1..=3));
    let plain = (0..=5u64, 0..=5u64).prop_map(|(width, length)| Board::new(width, length.min(12 / width.max(1))));
    let wrap = select(&[Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::XY][..]);
    (prop_oneof![plain, mapped.prop_map(|rows| Board::from_cells(&rows).unwrap())], wrap)
        .prop_map(|(board, wrap)| board.with_wrap(wrap))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn random_masks_match_brute_force(
        window in 0..=2usize,
        (first, second) in any::<bool>().prop_flat_map(|may_negate| (formulas(may_negate), formulas(may_negate))),
        grades in prop_oneof![2 => Just(Vec::new()), 1 => vec(formulas(true), 1..=2)],
        board in boards(),
        conditions in conditions(),
    ) {
        let rule = MaskRule::new(window, move |above, row| first.on(above, row) & second.on(above, row));
        let rule = ["a", "b"].into_iter().zip(grades).fold(rule, |rule, (name, mask)| rule.grade(name, move |above, row| mask.on(above, row)));
        assert_matches_brute_force(&rule.into(), &board, conditions);
    }
}

fn count(rule: MaskRule, board: &Board) -> Count {
    Counter::new(rule.into()).count(board, &Query::new()).unwrap()
}

/// The brute force shares the operators of masks, so these counts are worked out by hand.
#[test]
fn the_edges_of_a_board_mean_what_the_manual_says() {
    // Each piece stands on one above it, and above the first row there is nothing.
    let hanging = || MaskRule::new(1, |above, row| row & !above[0]);
    assert_eq!(count(hanging(), &Board::new(3, 4)), 1);
    assert_eq!(count(hanging(), &Board::new(3, 4).with_wrap(Wrap::Y)), 8);
    // A bit that has left the right side does not come back, so only the last column may hold pieces.
    let lossy = || MaskRule::new(0, |_, row| row << 1 >> 1);
    assert_eq!(count(lossy(), &Board::from_map("..1\n...").unwrap()), 2);
    assert_eq!(count(lossy(), &Board::from_map("1..\n...").unwrap()), 0);
    assert_eq!(count(lossy(), &Board::new(3, 2).with_wrap(Wrap::X)), 1);
    // No two cells side by side are empty, and a hole is an empty cell.
    let crowded = MaskRule::new(0, |_, row| !row & !row << 1);
    assert_eq!(count(crowded, &Board::from_map(".#..").unwrap()), 2);
}

#[test]
fn rows_may_be_wider_than_a_word() {
    // Each row is some pieces and then empty cells, and starts with a piece. So it has 100 forms.
    let packed = MaskRule::new(0, |_, row| (row >> 1 & !row) | (!(!Mask::EMPTY << 1) & !row));
    assert_eq!(count(packed, &Board::new(100, 300)), "100^300".parse::<Count>().unwrap());
}

#[test]
fn masks_have_the_states_of_their_pictures() {
    let spread = |row: Mask, reach: u32| row << reach | row >> reach;
    let spellings = [
        MaskRule::new(2, move |above, row| (spread(above[1], 2) | spread(above[0], 1)) & row),
        MaskRule::new(2, move |above, row| (spread(row, 1) & above[0]) | (spread(row, 2) & above[1])),
        MaskRule::new(2, move |above, row| !(!spread(above[1], 2) & !spread(above[0], 1)) & row),
    ];
    let states = |rule: Rule| {
        let plan = Counter::new(rule).explain(Question::Count, &Board::new(12, 12), &Query::new().strategy("ranked"));
        plan.unwrap().routes[0].estimate.unwrap().states
    };
    let expected = states(CellRule::new(2).forbid("1../..1", Orient::All).into());
    assert_eq!(spellings.map(|rule| states(rule.into())), [expected; 3]);
}

#[test]
fn a_rule_that_is_not_symmetric_is_turned_all_the_same() {
    // Only pieces side by side clash, so each row is one of Fibonacci's.
    let rule = MaskRule::new(0, |_, row| row & row << 1);
    let row = count(rule.clone(), &Board::new(5000, 1));
    assert_eq!(count(rule.clone(), &Board::new(10, 1)), 144);
    assert_eq!(count(rule, &Board::new(5000, 2)), &row * &row);
}

/// The digest is what stored work holds, so it must never change.
#[test]
fn a_rule_is_known_by_its_operations() {
    let shard = |rule: MaskRule, part| {
        Counter::new(rule.into()).shard(Question::Count, &Board::new(3, 3), &Query::new(), part, 2).unwrap()
    };
    let rule = || MaskRule::new(2, |above, row| above.iter().fold(!row >> 1, |all, mask| all | mask ^ mask << 1) & row);
    let graded = || rule().grade("pieces", |_, row| row);
    assert!(Shard::merge(&[shard(graded(), 1), shard(graded(), 2)]).is_ok());
    assert!(Shard::merge(&[shard(graded(), 1), shard(rule().grade("pieces", |_, row| !row), 2)]).is_err());
    let text = shard(graded(), 1).to_string();
    assert!(text.contains("e07b2cdec7f7439a763296e03da796dc"), "{text}");
}

#[test]
fn mistakes_are_reported_when_the_rule_is_used() {
    let full = !Mask::EMPTY;
    let smeared = |_: &[Mask], row: Mask| (0..40).fold(row, |mask, _| mask ^ mask << 1);
    for (rule, kind, says) in [
        (MaskRule::new(0, move |_, row| row & full), ErrorKind::BadInput, "made outside"),
        (MaskRule::new(0, |_, row| row & row << 65), ErrorKind::TooLarge, "64 columns"),
        (MaskRule::new(0, |_, row| row & row << usize::MAX), ErrorKind::TooLarge, "64 columns"),
        (MaskRule::new(usize::MAX, |_, row| row), ErrorKind::TooLarge, "window"),
        (MaskRule::new(0, |_, row| (0..5000).fold(row, |mask, _| !mask)), ErrorKind::TooLarge, "operations"),
        (MaskRule::new(0, |_, _| Mask::EMPTY).grade("g", smeared), ErrorKind::TooLarge, "grade `g`"),
        (
            MaskRule::new(0, |_, row| row).grade("g", |_, row| row).grade("g", |_, row| !row),
            ErrorKind::BadInput,
            "two grades",
        ),
    ] {
        let (rule, board) = (Rule::from(rule), Board::new(3, 3));
        let counter = Counter::new(rule.clone());
        for error in [counter.max(&board, &Query::new()).unwrap_err(), brute_force(&rule, &board).unwrap_err()] {
            assert!(error.kind() == kind && error.to_string().contains(says), "{error}");
        }
    }
}
