//! Terms that share their sweeps, against the same terms one by one.

use proptest::{collection::vec, prelude::*, sample::select};
use rowsweep::{Board, CellRule, Counter, Orient, Query, Question, Symmetry, Tile, Weight, Wrap};

use crate::common::{conditions, seeded, settings};

fn rules() -> [CellRule; 4] {
    let graded = |rule: CellRule| rule.grade("pieces", "v").grade("tilt", "count(orth, 0) * v - 1");
    [
        graded(CellRule::new(2).forbid("1../..1", Orient::All)),
        graded(CellRule::new(2).require("v or count(orth, 1) > 0")),
        graded(CellRule::new(2).require("v == 0 or y % 3 != 0 or x == 1")),
        graded(CellRule::tiling([Tile::new("long", "###", Orient::All), Tile::new("short", "##", Orient::All)])),
    ]
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_term_is_the_answer_for_its_own_board(
        rule in 0..rules().len(),
        terms in vec((select(&[0, 2, 3, 3, 3u64][..]), 0..14u64, any::<bool>(), 0..12i64, 0..3i64), 1..12),
        wrap in select(&[Wrap::None, Wrap::None, Wrap::X][..]),
        (asked, option) in (0..7usize, 0..6),
        (simd, threads, modulus) in conditions(),
    ) {
        let question = [Question::Count, Question::Table, Question::Max, Question::Min][asked % 4];
        let term = |&(width, length, is_turned, least, more): &(u64, u64, bool, i64, i64)| {
            let query = match asked {
                0 => Query::new().grade(least),
                1 => Query::new().up_to(least),
                2 | 5 => Query::new().grade_in(least..=least + more),
                4 => Query::new().grade_in(least..=least + more).named_grade_in("tilt", -more..=i64::MAX),
                _ => Query::new(),
            };
            let query = match option {
                0 => query.modulo(modulus),
                1 if asked % 4 < 2 => query.weight("pieces", "-1/2".parse::<Weight>().unwrap()),
                2 if rule != 2 => query.up_to_symmetry(Symmetry::all()),
                _ => query,
            };
            let board = if is_turned { Board::new(length, width) } else { Board::new(width, length) };
            (board.with_wrap(if is_turned { Wrap::None } else { wrap }), query)
        };
        let (terms, mut found) = (terms.iter().map(term).collect::<Vec<_>>(), Vec::new());
        let counter = Counter::new(rules()[rule].clone().into()).with_settings(settings(simd, threads));
        counter.weighted_terms(question, &terms, |index, entries| {
            found.push((index, entries));
            Ok(())
        })?;
        let alone = terms.iter().map(|(board, query)| counter.weighted_answer(question, board, query).unwrap().entries);
        prop_assert_eq!(found, alone.enumerate().collect::<Vec<_>>());
    }
}

/// Each sweep is one answer in the ledger of a checkpoint, which names its strategy.
#[test]
fn terms_of_one_width_share_one_sweep() {
    let sweeps = |terms: u64| {
        let folder = tempfile::tempdir().unwrap();
        let settings = rowsweep::Settings::new().checkpoint(folder.path(), std::time::Duration::MAX);
        let counter = Counter::new(rowsweep::Rule::from(rules()[0].clone()).named("knights")).with_settings(settings);
        let term = |n: u64| (Board::new(4, 2 * n), Query::new().grade(n as i64).strategy("cells"));
        counter.terms(Question::Count, &(10..10 + terms).map(term).collect::<Vec<_>>(), |_, _| Ok(())).unwrap();
        String::from_utf8_lossy(&std::fs::read(folder.path().join("rowsweep.ledger")).unwrap())
            .matches("\"cells\"")
            .count()
    };
    assert!(sweeps(1) > 0);
    assert_eq!(sweeps(30), sweeps(1));
}
