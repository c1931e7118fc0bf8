//! The engine against brute force on seeded random cell rules, with the parts that only expressions reach.

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use crate::{
    Board, Cell, CellRule, Counter, ErrorKind, Orient, Query, Question, Settings, Tile, Wrap, brute_force,
    model::{
        Offset, Sum,
        expr::{Binary, Expr, Node, Unary},
    },
};

/// A [`Node`] that can be printed when a case fails.
#[derive(Debug, Clone)]
enum Term {
    Int(i64),
    X,
    Y,
    Width,
    Length,
    Data,
    At(Offset),
    Has(Offset),
    Count(Box<Term>),
    Joined(Offset, Offset),
    Placed,
    Unary(Unary, Box<Term>),
    Binary(Binary, Box<Term>, Box<Term>),
}

impl Term {
    fn node(&self, has_tiles: bool) -> Node {
        let boxed = |term: &Term| Box::new(term.node(has_tiles));
        match self {
            Self::Int(value) => Node::Int(*value),
            Self::X => Node::X,
            Self::Y => Node::Y,
            Self::Width => Node::Width,
            Self::Length => Node::Length,
            Self::Data => Node::Data("data".to_owned(), Expr::built(Node::Total, "data").origin),
            Self::At(offset) => Node::At(*offset),
            Self::Has(offset) => Node::Has(*offset),
            Self::Count(value) => Node::Count(&[(1, 0), (-1, 0), (0, 1), (0, -1)], boxed(value)),
            Self::Joined(first, second) if has_tiles => Node::Joined(*first, *second),
            Self::Placed if has_tiles => Node::Placed(0),
            Self::Joined(..) | Self::Placed => Node::At((0, 0)),
            Self::Unary(operator, operand) => Node::Unary(*operator, boxed(operand)),
            Self::Binary(operator, left, right) => Node::Binary(*operator, boxed(left), boxed(right)),
        }
    }
}

/// Division is by constants alone, so that no term has a fault.
fn terms(leaves: impl Strategy<Value = Term> + 'static) -> impl Strategy<Value = Term> {
    use Binary::*;
    leaves.prop_recursive(2, 6, 2, |inner| {
        let operators = select(&[Add, Subtract, Multiply, Equal, Unequal, Less, AtLeast, And, Or, Min, Max][..]);
        let binary = |(operator, left, right): (_, Term, Term)| Term::Binary(operator, left.into(), right.into());
        prop_oneof![
            5 => (operators, inner.clone(), inner.clone()).prop_map(binary),
            2 => (select(&[Divide, Remainder][..]), inner.clone(), select(&[2, 3, -2][..]).prop_map(Term::Int)).prop_map(binary),
            1 => (select(&[Unary::Negate, Unary::Not, Unary::Abs][..]), inner)
                .prop_map(|(operator, operand)| Term::Unary(operator, operand.into())),
        ]
    })
}

fn position() -> impl Strategy<Value = Term> {
    let named = select(vec![Term::X, Term::X, Term::Y, Term::Y, Term::Y, Term::Width, Term::Length, Term::Data]);
    prop_oneof![2 => named, 1 => (-1..=3i64).prop_map(Term::Int)]
}

fn anything() -> impl Strategy<Value = Term> {
    let offset = || (-1..=1, -1..=1);
    terms(prop_oneof![
        4 => position(),
        5 => offset().prop_map(Term::At),
        1 => offset().prop_map(Term::Has),
        1 => prop_oneof![Just(Term::Int(1)), Just(Term::At((0, 0)))].prop_map(|value| Term::Count(value.into())),
        2 => (offset(), offset()).prop_map(|(first, second)| Term::Joined(first, second)),
        1 => Just(Term::Placed),
    ])
}

#[derive(Debug, Clone)]
struct Recipe {
    has_tiles: bool,
    region: Option<Term>,
    required: Option<Term>,
    grade: Term,
    /// `of`, `per`, and how the total compares with what.
    sum: Option<(Term, Option<Term>, Binary, Term)>,
}

impl Recipe {
    fn rule(&self) -> CellRule {
        let expr = |term: &Term| Expr::built(term.node(self.has_tiles), "a term");
        let sums = self.sum.iter().map(|(of, per, operator, bound)| {
            let is = Node::Binary(*operator, Node::Total.into(), bound.node(false).into());
            Sum { of: expr(of), per: per.as_ref().map(expr), is: Expr::built(is, "a total") }
        });
        let tiles = [("dimer", "##"), ("monomer", "#")].map(|(name, shape)| Tile::new(name, shape, Orient::All));
        let rule = CellRule {
            region: self.region.as_ref().map(expr),
            required: self.required.iter().map(expr).collect(),
            sums: sums.collect(),
            ..if self.has_tiles { CellRule::tiling(tiles) } else { CellRule::new(2) }
        };
        rule.try_to(|rule| rule.add_grade("grade", expr(&self.grade)))
    }

    fn reads_data(&self) -> bool {
        format!("{self:?}").contains("Data")
    }
}

fn recipes() -> impl Strategy<Value = Recipe> {
    let comparison = select(&[Binary::Equal, Binary::Unequal, Binary::AtMost, Binary::AtLeast][..]);
    let sum = (anything(), option::of(terms(position())), comparison, position());
    let parts =
        (option::weighted(0.2, terms(position())), option::of(anything()), anything(), option::weighted(0.4, sum));
    (any::<bool>(), parts).prop_map(|(has_tiles, (region, required, grade, sum))| Recipe {
        has_tiles,
        region,
        required,
        grade,
        sum,
    })
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(8756), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_strategy_gives_the_same_table(
        recipe in recipes(),
        (width, length) in select(&[(1, 1), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3), (3, 3), (4, 2), (2, 5), (1, 11), (10, 1)][..]),
        wrap in select(&[Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::XY][..]),
        marked in option::weighted(0.3, (0..12usize, select(&[Cell::Hole, Cell::Pinned(0), Cell::Pinned(1)][..]))),
        data in vec(0..=2i64, 12),
    ) {
        let mut cells = vec![Cell::Free; width * length];
        // A pin outside the region is bad input.
        if let Some((place, mark)) = marked.filter(|&(_, mark)| mark == Cell::Hole || recipe.region.is_none()) {
            cells[place % (width * length)] = mark;
        }
        let mut board = Board::from_cells(&cells.chunks(width).map(<[_]>::to_vec).collect::<Vec<_>>())?.with_wrap(wrap);
        if recipe.reads_data() {
            board = board.with_data("data", &data.chunks(width).take(length).map(<[_]>::to_vec).collect::<Vec<_>>())?;
        }
        let rule = recipe.rule().into();
        let expected = brute_force(&rule, &board)?;
        let settings = Settings::new().memory(256 << 20);
        let counter = Counter::new(rule).with_settings(settings.clone());
        prop_assert_eq!(&counter.table(&board, &Query::new())?, &expected);
        for strategy in settings.strategies() {
            if counter.declines(strategy, Question::Table, &board, &Query::new())?.is_none() {
                match counter.table(&board, &Query::new().strategy(strategy)) {
                    Err(error) if error.kind() == ErrorKind::TooLarge => {}
                    table => prop_assert_eq!(&table?, &expected, "{}", strategy),
                }
            }
        }
    }
}
