//! `[let]`, `if` and `sum`, against the same rules spelt without them.

use rowsweep::{Board, Count, Counter, ErrorKind, Problem, Query, brute_force};

use super::assert_mistake;
use crate::boards::rule;

fn count(text: &str, board: &Board) -> Count {
    let count = Counter::new(rule(text)).count(board, &Query::new()).unwrap();
    assert_eq!(
        brute_force(&rule(text), board).unwrap().iter().map(|entry| &entry.count).sum::<Count>(),
        count,
        "{text}"
    );
    count
}

/// Defines `a1` to `a<levels>`, each from the one before, which `step` calls `A`.
fn nested(first: &str, step: &str, levels: usize) -> String {
    let definition = |level: usize| format!("a{level} = '{}'\n", step.replace('A', &format!("a{}", level - 1)));
    format!("[let]\na0 = '{first}'\n{}", (1..=levels).map(definition).collect::<String>())
}

#[test]
fn new_forms_mean_what_old_ones_spell_out() {
    for (new, old) in [
        (
            "require = 'if(v, n == 2 or n == 3, n != 3)'\nlet.n = 'sum(king, other)'",
            "require = 'v == (count(king, 1) == 3 or v and count(king, 1) == 2)'",
        ),
        ("values = 3\nrequire = 'sum(orth, other == v) < 2'", "values = 3\nrequire = 'count(orth, v) < 2'"),
        ("require = 'sum(diag, 1) == 4 or v'", "require = 'v or has(-1, -1) and has(1, 1)'"),
        ("require = 'sum(ahead, other - v) == 0'", "require = 'count(ahead, 1 - v) == 0'"),
        ("require = 'sum(ahead, other * sum(orth, other)) < 3'", "require = 'count(ahead, 1) * count(orth, 1) < 3'"),
        ("values = 3\nrequire = 'if(v, 6 / v, 1) != 3'", "values = 3\nrequire = 'v != 2'"),
        (
            "values = 'q'\nrequire = 'v != at(far, 0)'\nlet = { far = 2, q = 'far + 1' }",
            "values = 3\nrequire = 'v != at(2, 0)'",
        ),
        (
            "let.is_small = 'size < 3'\ncomponent = [{ totals.size = 1, require = 'is_small' }]",
            "require = 'v == 0 or count(orth, 1) < 2'",
        ),
        ("where = 'inside'\nlet.inside = 'if(x, y, 1)'", "where = 'x == 0 or y > 0'"),
    ] {
        assert_eq!(count(new, &Board::new(3, 3)), count(old, &Board::new(3, 3)), "{new}");
    }
}

#[test]
fn nested_names_do_not_blow_up() {
    let board = Board::new(2, 2);
    for step in ["(A + A) / 2", "if(A, A, A)", "sum(orth, A) > 0", "count(orth, A) < 9 and A", "min(A, A + x + y)"] {
        let names = nested("v", step, 200);
        assert_eq!(
            count(&format!("require = 'a200 + at(1, 0) < 2'\ngrades.g = 'a200 * x'\n{names}"), &board),
            9,
            "{step}"
        );
    }
    let sum = format!("sum = [{{ of = 'v', is = 'a99 == 1' }}]\n{}", nested("s", "(A + A) / 2", 99));
    assert_eq!(count(&sum, &board), 4);
    let long = Counter::new(rule(&format!("require = 'v <= a99'\n{}", nested("y % 2", "max(A, A)", 99))));
    assert_eq!(long.max(&Board::new(1, 10u64.pow(12)), &Query::new()).unwrap().unwrap().grades, [5 * 10i64.pow(11)]);
}

#[test]
fn names_may_be_nested_up_to_the_limit() {
    let text = |levels| format!("require = 'a{levels}'\n{}", nested("v", "min(A, A)", levels));
    assert_eq!(count(&text(1020), &Board::new(2, 1)), 1);
    assert_eq!(Problem::from_toml("p.toml", &text(1030)).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn parameters_and_data_hide_the_new_names() {
    let board = Board::new(2, 2);
    assert_eq!(count("require = 'v + if + sum == other'\nparameters = { if = 1, sum = 2, other = 4 }", &board), 1);
    let with = |name| board.clone().with_data(name, &[vec![1, 0], vec![0, 0]]).unwrap();
    assert_eq!(count("require = 'v >= sum'", &with("sum")), 8);
    assert_eq!(count("require = 'v >= if'", &with("if")), 8);
    assert_eq!(count("require = '2 * v >= sum(orth, other)'", &with("other")), 8);
}

#[test]
fn mistakes_show_their_lines() {
    for (text, line, cause) in [
        ("[let]\na = 'b + 1'\nb = 'v'", 2, "move it above `a`"),
        ("[let]\nx = 1", 2, "built-in name"),
        ("parameters.k = 1\n[let]\nk = 2", 3, "name of a parameter"),
        ("where = 'n > 0'\n[let]\nm = 'v'\nn = 'm + 1'", 1, "`n` reads `v`"),
        ("values = 'n'\n[let]\nn = 'clue'", 1, "the grid of data `clue`"),
        ("[let]\nn = 'v'\nrequire = 'n'", 3, "move it above the first one"),
        ("require = 'if(v, 1)'", 1, "if(condition, a, b)"),
        ("require = 'sum(v)'", 1, "unknown neighbourhood"),
        ("on = 'edges'\nrequire = 'sum(orth, other)'", 2, "on edges"),
    ] {
        assert_mistake(text, line, cause);
    }
    let outside = Counter::new(rule("require = 'other'")).count(&Board::new(1, 1), &Query::new()).unwrap_err();
    assert!(outside.to_string().contains("only inside sum"), "{outside}");
}

#[test]
fn a_vertex_may_have_more_neighbours_than_a_cell() {
    let star = Board::from_edge_list("a b\na c\na d\na e\na f\nb c\nd e").unwrap();
    assert_eq!(count("on = 'edges'\nconnected = true\nrequire = 'degree <= 2 or sum(orth, 1) > 4'", &star), 99);
}

#[test]
fn a_parameter_may_turn_a_condition_off() {
    let off = "parameters.k = 0\nsum = [{ of = 'v', is = 'if(k, s == 1, 1)' }]";
    assert_eq!(count(off, &Board::new(2, 2)), 16);
}
