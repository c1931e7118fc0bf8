//! One strategy is compared with brute force on one case, by asking it every kind of question.

use super::boards::Outgrown;
use super::case::{BRUTE_FORCE, Case};
use super::report::{CheckReport, difference};
use super::weights;
use crate::arith::Count;
use crate::brute::{Grades, Tally};
use crate::context::ExactRoute;
use crate::counter::{Counter, Query, Question};
use crate::error::{ErrorKind, Result};

/// The modulus is composite and small, so that counts on small boards are really reduced.
const MODULUS: u64 = 1000;

/// A short table stops at this grade.
const FEW: i64 = 2;

/// A question, with the answer that brute force gives.
struct TestQuestion {
    name: String,
    question: Question,
    query: Query,
    route: ExactRoute,
    expected: Tally,
}

impl TestQuestion {
    fn new(name: String, question: Question, query: Query, expected: Tally) -> Self {
        Self { name, question, query, route: ExactRoute::Auto, expected }
    }

    /// Returns the same question for the routes that a small board would not take by itself.
    fn by_other_routes(&self) -> [Self; 2] {
        [("halves", ExactRoute::Halves), ("residues", ExactRoute::Residues)].map(|(way, route)| {
            let (name, expected) = (format!("{} by {way}", self.name), Tally(self.expected.0.clone()));
            Self { route, ..Self::new(name, self.question, self.query.clone(), expected) }
        })
    }
}

pub(super) fn subject(strategy: &str) -> String {
    format!("{strategy} against {BRUTE_FORCE}")
}

pub(super) fn compare(
    counter: &Counter,
    strategy: &str,
    case: &Case<'_>,
    outgrown: &mut Outgrown,
    report: &mut CheckReport,
) -> Result<()> {
    let subject = subject(strategy);
    if outgrown.includes(strategy, case.board) {
        return Ok(());
    }
    let mut has_answered = false;
    for TestQuestion { name, question, query, route, expected } in questions(case) {
        let counter = counter.clone().with_settings(counter.settings.clone().exact(route));
        let (query, asked) = (query.strategy(strategy), format!("on {}, {name}", case.label));
        let answer = match counter.declines(question, case.board, &query) {
            Ok(Some(reason)) => {
                report.skip(&subject, reason);
                continue;
            }
            applies => applies.and_then(|_| counter.answer(question, case.board, &query)),
        };
        let outcome = answer.map(|answer| {
            let entries = answer.entries.into_iter().filter(|entry| !entry.count.is_zero());
            let found = Tally(entries.map(|entry| (entry.grades.into(), entry.count)).collect());
            difference((strategy, &found), (BRUTE_FORCE, &expected)).map(|text| format!("{asked}{text}"))
        });
        match outcome {
            Ok(None) => has_answered = true,
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            // Once one answer has agreed, a harder question that does not fit is left out.
            Err(error) if error.kind() == ErrorKind::TooLarge && has_answered => {
                report.skip(&subject, error.within(&asked))
            }
            outcome => {
                if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::TooLarge) {
                    outgrown.add(strategy, case.board);
                }
                return report.add(&subject, outcome.map_err(|error| error.within(&asked)));
            }
        }
    }
    if has_answered { report.add(&subject, weights::difference(counter, strategy, case)) } else { Ok(()) }
}

/// Returns the questions for a case: the total, a residue, the whole table, its start, the ends of each grade, one fixed grade,
/// and a range of it. The total and the table are asked for by each route to an exact count.
fn questions(case: &Case<'_>) -> Vec<TestQuestion> {
    let count = |name: String, query, count: Count| {
        let expected = Tally([(Grades::new(), count)].into_iter().filter(|(_, count)| !count.is_zero()).collect());
        TestQuestion::new(name, Question::Count, query, expected)
    };
    let total = case.expected.total();
    let mut questions = vec![
        count("the total".to_owned(), Query::new(), total.clone()),
        count(format!("the total modulo {MODULUS}"), Query::new().modulo(MODULUS), (&total % MODULUS).into()),
    ];
    questions.extend(questions[0].by_other_routes());
    if case.rule.grades().is_empty() {
        return questions;
    }
    let query = case.rule.grades().iter().fold(Query::new(), |query, grade| query.by(grade));
    let expected = Tally(case.expected.0.clone());
    questions.push(TestQuestion::new("the table".to_owned(), Question::Table, query, expected));
    questions.extend(questions[questions.len() - 1].by_other_routes());
    for (number, grade) in case.rule.grades().iter().enumerate() {
        let mut by_grade = Tally::default();
        for (grades, ways) in &case.expected.0 {
            by_grade.0.entry([grades[number]].into_iter().collect()).or_default().0 += &ways.0;
        }
        let ends = [
            ("maximum", Question::Max, by_grade.0.last_key_value()),
            ("minimum", Question::Min, by_grade.0.first_key_value()),
        ];
        questions.extend(ends.map(|(end, question, best)| {
            let expected = Tally(best.map(|(grades, ways)| (grades.clone(), ways.clone())).into_iter().collect());
            TestQuestion::new(format!("the {end} of {grade}"), question, Query::new().by(grade), expected)
        }));
    }
    let by_first = case.expected.by_first_grade().0;
    // Only so few pieces leave room on a small board for the clusters of `polynomial`.
    let few = Tally(
        by_first
            .iter()
            .take_while(|(grades, _)| grades[0] <= FEW)
            .map(|(grades, ways)| (grades.clone(), ways.clone()))
            .collect(),
    );
    questions.push(TestQuestion::new(format!("the table up to {FEW}"), Question::Table, Query::new().up_to(FEW), few));
    if let Some((middle, ways)) = by_first.iter().nth(by_first.len() / 2) {
        questions.push(count(format!("-k={}", middle[0]), Query::new().grade(middle[0]), ways.clone()));
        let lower = by_first.iter().take(by_first.len() / 2 + 1).skip(by_first.len() / 4);
        if let Some((least, _)) = lower.clone().next().filter(|(least, _)| *least != middle) {
            let (name, query) =
                (format!("-k={}..{}", least[0], middle[0]), Query::new().grade_in(least[0]..=middle[0]));
            questions.push(count(name, query, lower.map(|(_, ways)| ways).sum()));
        }
    }
    questions
}
