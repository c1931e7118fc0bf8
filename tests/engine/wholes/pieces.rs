//! Conditions on connected pieces, against published counts and against other ways to state the same.

use rowsweep::{Board, CellRule, Component, Counter, ErrorKind, Query, Question, Rule, Side, Wrap};

use super::assert_mistake;
use crate::boards::rule;

const GO: &str = "values = 3\n[[component]]\ntotals.liberties = 'count(orth, 0)'\nrequire = 'liberties > 0'";

fn count(text: &str, board: &Board) -> String {
    Counter::new(rule(text)).count(board, &Query::new()).unwrap().to_string()
}

/// The most states between two rows of the stored graph.
fn states(text: &str, board: &Board) -> f64 {
    let routes =
        Counter::new(rule(text)).explain(Question::Count, board, &Query::new().strategy("cells")).unwrap().routes;
    routes.into_iter().find_map(|route| route.estimate.filter(|estimate| estimate.exact)).unwrap().states
}

#[test]
fn published_counts() {
    // OEIS A094777, A359576, A068416 and A004003.
    assert_eq!(count(GO, &Board::new(6, 6)), "62567386502084877");
    let spanning = "[[component]]\ntotals = { top = 'y == 0', bottom = 'y == length - 1' }\nscore = 'top and bottom'\nis = 's > 0'";
    assert_eq!(count(spanning, &Board::new(5, 5)), "10056959");
    assert_eq!(count("[[component]]\nof = 'v + 1'\nis = 's == 2'", &Board::new(9, 9)), "431534126902662");
    let dominoes = "on = 'edges'\n[[component]]\ntotals.size = 1\nrequire = 'size == 2'";
    assert_eq!(count(dominoes, &Board::new(8, 8)), "12988816");
}

#[test]
fn a_tagged_piece_counts_what_connected_does() {
    let tagged = "[[component]]\nis = 's + 0 == 1'";
    for board in [Board::new(7, 9), Board::new(4, 5).with_wrap(Wrap::XY), Board::in_space(2, 3, 4)] {
        assert_eq!(count(tagged, &board), count("connected = 'v'", &board));
    }
}

#[test]
fn a_sole_piece_takes_the_route_of_connected() {
    let counter = Counter::new(rule("on = 'edges'\nrequire = 'degree == 2'\n[[component]]\nis = 's == 1'"));
    assert_eq!(counter.count(&Board::new(8, 8), &Query::new().strategy("ranked")).unwrap(), 4638576);
}

#[test]
fn totals_keep_only_what_their_conditions_tell_apart() {
    // Each of these totals could grow with the length, and the graph would then never be finished.
    let with = |keys: &str| format!("[[component]]\ntotals = {{ size = 1, odd = 'x % 2' }}\n{keys}");
    for keys in
        ["require = 'size % 3 == 1'", "require = 'size > 4 or odd == 0'", "score = 'min(size, 3)'\nis = 's % 2 == 0'"]
    {
        let (counter, query) = (Counter::new(rule(&with(keys))), Query::new().modulo(1_000_000_007));
        let count =
            |length: u64, strategy| counter.count(&Board::new(3, length), &query.clone().strategy(strategy)).unwrap();
        assert_eq!(count(60, "recurrence"), count(60, "frontier"));
        assert!(counter.count(&Board::new(3, 10u64.pow(15)), &query).is_ok());
    }
    // Tromp and Farnebäck's strip of width 1 needs five states, and its positions have a recurrence of order 3.
    assert!(states(GO, &Board::new(1, 50)) <= 5.0);
    let formula = Counter::new(rule(GO)).formula(&Board::new(1, 0), Side::Length, &Query::new()).unwrap();
    assert!(formula.to_string().ends_with("/(1 - 3*x + x^2 - x^3)"), "{formula}");
}

#[test]
fn the_builder_states_what_a_file_does() {
    let pieces = Component::new().of("v + 1").links("king").total("size", "1").require("size > 1").score("size > 2");
    let built = Rule::from(CellRule::new(2).component(pieces.is("s < 3").named("large")));
    let text = "[[component]]\nof = 'v + 1'\nlinks = 'king'\ntotals.size = 1\nrequire = 'size > 1'\nscore = 'size > 2'\nis = 's < 3'\nname = 'large'";
    assert_eq!(built.grades(), ["pieces", "large"]);
    let table = |rule| Counter::new(rule).table(&Board::new(4, 4), &Query::new().by("large")).unwrap();
    assert_eq!(table(built), table(rule(text)));
}

#[test]
fn a_grade_of_pieces_may_take_the_name_of_the_default() {
    let counter = Counter::new(rule("[[component]]\nname = 'pieces'"));
    let table = counter.table(&Board::new(3, 1), &Query::new()).unwrap();
    assert_eq!(table.iter().map(|entry| entry.count.to_string()).collect::<Vec<_>>(), ["1", "6", "1"]);
}

#[test]
fn mistakes_show_their_lines() {
    for (text, line, cause) in [
        ("[[component]]\ntotals.size = 1\nrequire = 'sise > 1'", 3, "did you mean `size`"),
        ("[[component]]\nrequire = 'v == 1'", 2, "about a whole component"),
        ("[[component]]\nof = 'at(1, 0)'", 2, "its own value"),
        ("[[component]]\nis = 'width > 1'", 2, "does not read the total"),
        ("[[component]]\nis = 's > x'", 2, "sum of all scores"),
        ("[[component]]\nlinks = 'ahead'", 2, "both ways"),
        ("on = 'edges'\n[[component]]\nof = 1", 3, "no `of`"),
        ("grades.g = 'v'\n[[component]]\nname = 'g'", 3, "two grades"),
        ("[[component]]\ntotal.size = 1", 2, "did you mean `totals`"),
    ] {
        assert_mistake(text, line, cause);
    }
    let failure = |keys: &str| {
        Counter::new(rule(&format!("[[component]]\n{keys}"))).count(&Board::new(3, 3), &Query::new()).unwrap_err()
    };
    assert!(failure("totals.size = 1\nrequire = '6 / (size - 2)'").to_string().contains("divide by zero"));
    assert_eq!(failure("totals = { a = '10^17', b = '10^17' }\nrequire = 'a != b + 1'").kind(), ErrorKind::TooLarge);
}

#[test]
fn a_total_that_is_never_positive_may_rise_once_a_later_cell_is_read() {
    let none_to_the_right = "[[component]]\nof = 'v + 1'\ntotals.a = '-(at(1, 0) == 1)'\nrequire = 'a >= 0'";
    assert_eq!(count(none_to_the_right, &Board::new(3, 3)), "8");
}

#[test]
fn a_score_that_changes_only_past_the_room_of_its_totals_is_not_taken_for_constant() {
    let totals = "totals = { a = 1, b = 1, c = 1, d = 1, e = 1 }";
    let large = format!("values = 1\n[[component]]\nof = 1\n{totals}\nscore = 'a+b+c+d+e >= 1500'\nis = 's == 1'");
    assert_eq!([299, 300].map(|length| count(&large, &Board::new(1, length))), ["0", "1"]);
}

#[test]
fn spellings_of_percolation_have_the_same_few_states() {
    let spelt =
        |test: &str| format!("[[component]]\ntotals = {{ top = 'y == 0', bottom = 'y == length - 1' }}\n{test}");
    let board = Board::new(6, 6);
    let plain = spelt("score = 'top and bottom'\nis = 's > 0'");
    for score in ["top * bottom > 0", "min(top, bottom) >= 1", "0 < top * bottom", "top * bottom"] {
        let other = spelt(&format!("score = '{score}'\nis = 's != 0'"));
        assert_eq!((count(&other, &board), states(&other, &board)), (count(&plain, &board), states(&plain, &board)));
    }
    let [spanning, blocked] = [plain, spelt("require = 'top * bottom == 0'")].map(|text| count(&text, &board));
    assert_eq!(spanning.parse::<u64>().unwrap() + blocked.parse::<u64>().unwrap(), 1 << 36);
}

#[test]
fn pieces_that_must_join_pool_their_totals() {
    // OEIS A113900 counts the two colourings of a split as one.
    let halves = "[[component]]\nof = 'v + 1'\ntotals.size = 1\nrequire = '2 * size == width * length'\nis = 's == 2'";
    let counter = Counter::new(rule(halves)).with_settings(rowsweep::Settings::new().memory(64 << 20));
    assert_eq!(counter.count(&Board::new(8, 8), &Query::new()).unwrap(), 2 * 7_157_114_189);
}

#[test]
fn a_doomed_piece_may_still_be_paid() {
    let totals = "totals = { a = 'count(orth, 0)', b = 'x + y == 2', c = '-(at(1, 0) == 1)' }";
    let text = format!("values = 3\n[[component]]\nof = 'v + 1'\n{totals}\nrequire = 'not if(a, b > 0, c > 1)'");
    let board = Board::new(2, 5).with_wrap(Wrap::XY);
    let listed = rowsweep::brute_force(&rule(&text), &board).unwrap();
    assert_eq!(count(&text, &board), listed.iter().map(|entry| &entry.count).sum::<rowsweep::Count>().to_string());
}
