//! The kinds of job on which one strategy is so likely to win that others take account of it.

use crate::error::Result;
use crate::lower::Source;
use crate::model::{CellRule, GradeTerm};
use crate::plan::cache::GraphKind;
use crate::plan::calibration::template;
use crate::plan::job::Job;

/// Whether a row rule's own rows are so few that their graph is built sooner than its cell rule is lowered, and swept as soon.
pub(super) fn has_few_rows(job: &Job) -> bool {
    let is_small = *job.width() < 8.into() && job.longest() < 1000.into();
    is_small && matches!(job.source(GraphKind::Rows), Some(Source::Rows(_)))
}

/// Whether the board is several times longer than the grades that are asked for, so that `series` skips most of it.
pub(super) fn suits_series(job: &Job) -> bool {
    let lanes = job.goal.axes.iter().map(|axis| axis.most as f64 + 3.0).reduce(|a, b| a * b);
    lanes.is_some_and(|lanes| job.length().0.to_f64().value() > 3.0 * lanes) && !has_few_rows(job)
}

/// The grade whose coefficients can be bound late: the optimum's, or one with a decimal weight that reads data or its position.
/// Lanes are laid out early, so it must not be an axis too.
pub(super) fn late_grade(job: &Job) -> Option<usize> {
    // The coefficients leave the map's holes out, and a rule that fills them may count something there. The rows of a graph
    // differ in any case.
    let rule = job.rule.cell_rule().filter(|rule| !rule.fills_holes && !job.topology.is_graph())?;
    let varies = |&grade: &usize| rule.grades()[grade].term.at_cells().is_some_and(|term| term.node.reads_position());
    let weighted = job.goal.weights.iter().map(|&(grade, _)| grade).filter(|_| job.goal.is_decimal).find(varies);
    let grade = job.goal.optimum.map(|optimum| optimum.grade).or(weighted)?;
    let is_late = matches!(rule.grades()[grade].term, GradeTerm::EachCell(_));
    (is_late && job.goal.axes.iter().all(|axis| axis.grade != grade)).then_some(grade)
}

pub(super) fn rows_repeat(job: &Job) -> bool {
    job.terms > 1 || job.topology.is_empty() || job.periodicity().is_some()
}

/// The rule, or the reason why `template` does not apply.
pub(super) fn template_rule<'a>(job: &'a Job) -> Result<&'a CellRule, &'static str> {
    match job.rule.cell_rule() {
        Some(_) if rows_repeat(job) => Err("the rows repeat, so it would do what `cells` does"),
        Some(_) if job.topology.is_divided() => Err("it takes no symmetry"),
        Some(_) if job.topology.is_ring() => Err("the last row must not be joined to the first"),
        Some(rule) if late_grade(job).is_some() => Ok(rule),
        _ => job.local_rule(),
    }
}

/// `template`, if it would build once what the other strategies build for every row, and sweep it as fast.
pub(super) fn template_if_suited(job: &Job) -> Option<&'static str> {
    let is_suited = late_grade(job).is_some() || *job.length() >= (template::LONG_ROWS as u64).into();
    (is_suited && template_rule(job).is_ok()).then_some("template")
}
