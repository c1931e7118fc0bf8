//! The brute force is the reference for everything else, so it is tested against counts known by other means.

use super::*;
use crate::{
    ErrorKind, Orient, Tile, Wrap,
    model::{
        Sum,
        expr::{Binary, Expr, Node},
    },
};

fn total(rule: &CellRule, board: &Board) -> u64 {
    count(rule, board, &mut Budget::new(10_000_000)).unwrap().total().to_u64().unwrap()
}

fn binary(operator: Binary, left: Node, right: Node) -> Node {
    Node::Binary(operator, left.into(), right.into())
}

fn expr(node: Node) -> Expr {
    Expr::built(node, "test")
}

fn sum(per: Option<Node>, operator: Binary, bound: Node) -> Sum {
    Sum { of: expr(Node::At((0, 0))), per: per.map(expr), is: expr(binary(operator, Node::Total, bound)) }
}

fn dominoes() -> CellRule {
    CellRule::tiling([Tile::new("domino", "##", Orient::All)])
}

#[test]
fn tiny_tori_keep_their_coincidences() {
    let torus = |side| Board::new(side, side).with_wrap(Wrap::XY);
    assert_eq!(total(&CellRule::new(2).forbid("11", Orient::All), &torus(1)), 1);
    assert_eq!(total(&dominoes(), &torus(1)), 0);
    assert_eq!(total(&dominoes(), &torus(2)), 8);
    assert_eq!(total(&dominoes(), &torus(4)), 272);
}

#[test]
fn holes_and_pins_apply() {
    let (free, hole) = (Cell::Free, Cell::Hole);
    let ring = Board::from_cells(&[vec![free; 3], vec![free, hole, free], vec![free; 3]]).unwrap();
    assert_eq!(total(&dominoes(), &ring), 2);
    let pinned = Board::from_cells(&[vec![Cell::Pinned(1), free, free]]).unwrap();
    assert_eq!(total(&CellRule::new(2).forbid("11", Orient::All), &pinned), 2);
    let triangle = CellRule { region: Some(expr(binary(Binary::AtMost, Node::X, Node::Y))), ..CellRule::new(2) };
    assert_eq!(total(&triangle, &Board::new(3, 3)), 1 << 6);
}

#[test]
fn sums_count_queens() {
    let diagonal = |operator| sum(Some(binary(operator, Node::X, Node::Y)), Binary::AtMost, Node::Int(1));
    let line = |per| sum(Some(per), Binary::Equal, Node::Int(1));
    let sums = vec![line(Node::X), line(Node::Y), diagonal(Binary::Add), diagonal(Binary::Subtract)];
    assert_eq!(total(&CellRule { sums, ..CellRule::new(2) }, &Board::new(5, 5)), 10);
}

#[test]
fn a_board_without_cells_has_a_total_but_no_rows() {
    let one_in = |per| CellRule { sums: vec![sum(per, Binary::Equal, Node::Int(1))], ..CellRule::new(2) };
    assert_eq!(total(&one_in(None), &Board::new(3, 0)), 0);
    assert_eq!(total(&one_in(Some(Node::Y)), &Board::new(0, 3)), 1);
}

#[test]
fn a_sum_may_be_held_to_data() {
    let clue = Node::Data("clue".to_owned(), expr(Node::Total).origin);
    let rule = CellRule { sums: vec![sum(Some(Node::Y), Binary::Equal, clue)], ..CellRule::new(2) };
    assert_eq!(total(&rule, &Board::new(4, 2).with_data("clue", &[vec![1; 4], vec![2; 4]]).unwrap()), 4 * 6);
}

#[test]
fn tiles_know_their_cells_and_their_uses() {
    let upright = Node::Binary(Binary::Equal, Node::Joined((0, 0), (1, 0)).into(), Node::Int(0).into());
    assert_eq!(total(&CellRule { required: vec![expr(upright)], ..dominoes() }, &Board::new(4, 4)), 1);

    let tiles = [Tile::new("monomer", "#", Orient::Fixed), Tile::new("dimer", "##", Orient::All).uses(1)];
    let mut one_dimer = CellRule::tiling(tiles);
    one_dimer.add_grade("column", expr(binary(Binary::Multiply, Node::Placed(1), Node::X))).unwrap();
    let tally = count(&one_dimer, &Board::new(3, 2), &mut Budget::new(100_000)).unwrap();
    assert_eq!(tally.0.into_values().collect_vec(), [3, 3, 1]);
}

#[test]
fn neighbours_are_counted() {
    let near = Node::Count(&[(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)], Node::Int(1).into());
    assert_eq!(total(&CellRule { required: vec![expr(near)], ..CellRule::new(2) }, &Board::new(2, 2)), 11);
}

#[test]
fn faults_and_long_searches_are_errors() {
    let kind = |rule, side| count(&rule, &Board::new(side, side), &mut Budget::new(100_000)).unwrap_err().kind();
    let reciprocal = expr(binary(Binary::Divide, Node::Int(1), Node::At((0, 0))));
    assert_eq!(kind(CellRule { required: vec![reciprocal], ..CellRule::new(2) }, 1), ErrorKind::BadInput);
    assert_eq!(kind(CellRule::new(2), 8), ErrorKind::TooLarge);
    assert_eq!(kind(CellRule::new(1), 1 << 40), ErrorKind::TooLarge);
}
