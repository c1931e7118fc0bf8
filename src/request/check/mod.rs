//! The `check` command compares the engine with brute force, tests what a rule claims of itself, and runs the problem's
//! known answers.

mod boards;
mod case;
mod claims;
mod known;
pub(super) mod report;
mod strategies;
mod symmetries;
mod weights;

use self::boards::Outgrown;
use self::case::{Allowance, BRUTE_FORCE, Case};
use self::report::CheckReport;
use super::board::{data_names, listed_sides};
use super::{builder::Request, small_rules::small_rules};
use crate::brute;
use crate::counter::{Counter, Settings};
use crate::error::{Error, ErrorKind, Result, unknown};
use crate::model::{Arguments, Board, Problem, Rule};

/// Brute force may take so many steps on all the cases that `check` picks itself, and so many on each of them.
const STEPS_IN_ALL: u64 = 100_000_000;
const STEPS_PER_CASE: u64 = 1_000_000;

/// The engine may take so much memory on each of those cases. That bounds its time too, since a small graph is quick.
const BYTES_PER_CASE: u64 = 64 << 20;

/// So many sets of parameters are tried. A rule with a board gets fewer, because each set is tried on many boards.
const RULES_WITH_BOARD: usize = 6;
const RULES_WITHOUT_BOARD: usize = 50;

pub(super) fn run(request: &Request, problem: &Problem, settings: &Settings) -> Result<CheckReport> {
    let mut report = CheckReport::new(problem.name());
    compare_with_brute_force(request, problem, settings, &mut report)?;
    for answer in &problem.answers {
        report.add(&answer.citation(), known::compare(answer, problem, settings))?;
    }
    Ok(report)
}

fn compare_with_brute_force(
    request: &Request,
    problem: &Problem,
    settings: &Settings,
    report: &mut CheckReport,
) -> Result<()> {
    let Request { operands, options, .. } = request;
    let names = strategy_names(request, settings)?;
    let mut rules = small_rules(problem, &operands.arguments, RULES_WITHOUT_BOARD)?;
    let has_board = rules[0].1.has_board();
    if has_board {
        rules = small_rules(problem, &operands.arguments, RULES_WITH_BOARD)?;
    }
    let is_sized = listed_sides(&rules[0].1).iter().all(Option::is_some) && data_names(&rules[0].1).is_empty();
    let is_given = operands.outline.is_some() || options.graph.is_some() || !options.data.is_empty();
    let picks_boards = has_board && !is_given && !is_sized;
    // A single case is the user's own choice, and worth more patience.
    let is_single = rules.len() == 1 && !picks_boards;
    let settings =
        if is_single || options.memory.is_some() { settings.clone() } else { settings.clone().memory(BYTES_PER_CASE) };

    let (mut compared, mut first_refusal) = (0, None);
    let mut has_seen_configuration = false;
    for (arguments, rule) in &rules {
        let share = STEPS_IN_ALL / rules.len() as u64;
        let mut allowance = match (is_single, operands.outline.is_some() || options.graph.is_some()) {
            (true, _) => Allowance { left: u64::MAX, each: brute::MOST_STEPS },
            (false, true) => Allowance { left: share, each: share },
            (false, false) => Allowance { left: share, each: STEPS_PER_CASE },
        };
        let mut for_symmetries = Allowance { ..allowance };
        let boards = if picks_boards {
            boards::small(rule, options.wrap, options.symmetric.as_ref())?
        } else {
            vec![request.board_for(problem, rule)?]
        };
        let counter = Counter::new(rule.clone()).with_settings(settings.clone());
        let mut outgrown = Outgrown::default();
        for board in &boards {
            if outgrown.includes(BRUTE_FORCE, board) {
                continue;
            }
            let label = label(arguments, rule, board);
            match allowance.run(|budget| brute::count(rule, board, budget)) {
                Ok(expected) => {
                    has_seen_configuration |= !expected.0.is_empty() && !board.places().is_zero();
                    let case = Case { rule, board, label, expected };
                    for name in &names {
                        strategies::compare(&counter, name, &case, &mut outgrown, report)?;
                    }
                    claims::compare(&case, &mut allowance, report)?;
                    symmetries::compare(
                        &counter,
                        &case,
                        options.query.up_to_symmetry.as_ref(),
                        &mut for_symmetries,
                        report,
                    )?;
                    compared += 1;
                }
                Err(error) => {
                    if error.kind() == ErrorKind::TooLarge {
                        outgrown.add(BRUTE_FORCE, board);
                    } else {
                        report.skip(BRUTE_FORCE, error.clone().within(format_args!("on {label}")));
                    }
                    first_refusal.get_or_insert(error);
                }
            }
        }
    }
    if picks_boards && !has_seen_configuration {
        let advice = "none of the small boards has one: give `check` a board that does";
        report.skip("a board with a configuration", Error::bad_input(advice));
    }
    // A check that compared nothing must not pass.
    let obstacles: Option<Vec<&Error>> = names.iter().map(|name| report.obstacle(&strategies::subject(name))).collect();
    let obstacle = obstacles.and_then(|obstacles| obstacles.first().copied().cloned());
    first_refusal.filter(|_| compared == 0).or(obstacle).map_or(Ok(()), Err)
}

/// Returns the names of the strategies to compare: the one that the request insists on, or all.
fn strategy_names<'a>(request: &'a Request, settings: &'a Settings) -> Result<Vec<&'a str>> {
    let all = settings.strategies();
    match request.options.query.strategy.as_deref() {
        None => Ok(all),
        Some(name) if all.contains(&name) => Ok(vec![name]),
        Some(name) => Err(unknown("strategy", name, all)),
    }
}

fn label(arguments: &Arguments, rule: &Rule, board: &Board) -> String {
    let board = if rule.has_board() { boards::describe(board) } else { String::new() };
    let label = format!("{board} {arguments}");
    if label == " " { "its only case".to_owned() } else { label.trim().to_owned() }
}
