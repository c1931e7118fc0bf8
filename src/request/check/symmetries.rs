//! Counts that have a symmetry, and counts up to one, are compared with brute force. So are the engine's refusals of a
//! symmetry that the rule lacks.

use itertools::Itertools;

use super::case::{Allowance, BRUTE_FORCE, Case};
use super::report::{CheckReport, difference};
use crate::brute::{self, Grades, Tally};
use crate::counter::{Counter, Query, Question};
use crate::error::{ErrorKind, Result};
use crate::model::{Board, Symmetry, Wrap};

/// The modulus shares factors with the order of every usual group.
const MODULUS: u64 = 24;

/// Where the request names no symmetry, some are tried on each board of up to so many places.
const MOST_PLACES: u64 = 12;

const FIXED_SUBJECT: &str = "--symmetric against brute force";
const CLASSES_SUBJECT: &str = "--up-to-symmetry against brute force";

/// Compares the classes under the symmetry that is `asked` for, or else tries both options with a few.
pub(super) fn compare(
    counter: &Counter,
    case: &Case,
    asked: Option<&Symmetry>,
    allowance: &mut Allowance,
    report: &mut CheckReport,
) -> Result<()> {
    let Case { rule, board, .. } = *case;
    if let Some(symmetry) = asked {
        return report.add(CLASSES_SUBJECT, classes(counter, case, symmetry, allowance));
    }
    let is_lattice = board.graph.is_none() && !board.wrap().is_twisted();
    if rule.cell_rule().is_none() || !is_lattice || board.symmetry.is_some() || board.places() > MOST_PLACES.into() {
        return Ok(());
    }
    for list in ["rotations", "all"] {
        report.add(FIXED_SUBJECT, fixed(counter, case, &board.clone().symmetric(list.parse()?), allowance))?;
    }
    let lists = if board.wrap() == Wrap::None { ["all", "values"] } else { ["all", "rotations,shifts"] };
    lists
        .into_iter()
        .try_for_each(|list| report.add(CLASSES_SUBJECT, classes(counter, case, &list.parse()?, allowance)))
}

fn answer(counter: &Counter, question: Question, board: &Board, query: &Query) -> Result<Tally> {
    let entries = counter.answer(question, board, query)?.entries.into_iter().filter(|entry| !entry.count.is_zero());
    Ok(Tally(entries.map(|entry| (entry.grades.into(), entry.count)).collect()))
}

fn fixed(counter: &Counter, case: &Case, board: &Board, allowance: &mut Allowance) -> Result<Option<String>> {
    let expected = allowance.run(|budget| brute::count(case.rule, board, budget))?;
    let query = case.rule.grades().iter().fold(Query::new(), |query, grade| query.by(grade));
    let found = answer(counter, Question::Table, board, &query)?;
    let asked = format!("on {} with --symmetric {}", case.label, board.symmetry.iter().format(""));
    Ok(difference(("the engine", &found), (BRUTE_FORCE, &expected)).map(|text| format!("{asked}{text}")))
}

/// Asks for the total, for a residue, and for the table and the maximum of each grade.
fn classes(counter: &Counter, case: &Case, symmetry: &Symmetry, allowance: &mut Allowance) -> Result<Option<String>> {
    let orbits = match allowance.run(|budget| brute::classes(case.rule, case.board, symmetry, budget)) {
        Err(error) if error.kind() == ErrorKind::BadInput => None,
        orbits => orbits?,
    };
    // The expected answer is `None` where the question must be refused.
    let table = |grade: Option<usize>| {
        let orbits =
            orbits.as_ref().filter(|orbits| grade.is_none_or(|grade| !orbits.unequal_grades.contains(&grade)))?;
        let counts =
            orbits.grades.iter().map(|grades| grade.iter().map(|&grade| grades[grade]).collect::<Grades>()).counts();
        Some(Tally(counts.into_iter().map(|(grades, count)| (grades, (count as u64).into())).collect()))
    };
    let query = Query::new().up_to_symmetry(symmetry.clone());
    let residue = table(None).map(|total| {
        Tally(
            total
                .0
                .into_iter()
                .map(|(grades, count)| (grades, count.reduced(Some(MODULUS))))
                .filter(|(_, count)| !count.is_zero())
                .collect(),
        )
    });
    let mut questions = vec![
        ("the total".to_owned(), Question::Count, query.clone(), table(None)),
        (format!("the total modulo {MODULUS}"), Question::Count, query.clone().modulo(MODULUS), residue),
    ];
    for (grade, name) in case.rule.grades().iter().enumerate() {
        let best = table(Some(grade)).map(|mut table| Tally(table.0.pop_last().into_iter().collect()));
        questions.push((format!("the table of {name}"), Question::Table, query.clone().by(name), table(Some(grade))));
        questions.push((format!("the maximum of {name}"), Question::Max, query.clone().by(name), best));
    }
    for (name, question, query, expected) in questions {
        let complaint = match (answer(counter, question, case.board, &query), expected) {
            (Ok(found), Some(expected)) => difference(("the engine", &found), (BRUTE_FORCE, &expected)),
            (Ok(_), None) => Some(format!(": the engine answers, but {BRUTE_FORCE} finds no such symmetry")),
            (Err(error), None) if error.kind() == ErrorKind::BadInput => None,
            (Err(error), _) => {
                return Err(error.within(format_args!("on {} with --up-to-symmetry={symmetry}", case.label)));
            }
        };
        if let Some(text) = complaint {
            return Ok(Some(format!("on {} with --up-to-symmetry={symmetry}, {name}{text}", case.label)));
        }
    }
    Ok(None)
}
