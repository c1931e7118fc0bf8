//! A rule in any of its forms.

use std::{fmt, sync::Arc};

use super::{AnyMachine, AnyRowRule, CellRule, Knapsack, Machine, RowRule};

/// A rule in any form, ready for a [`Counter`](crate::Counter). Clones are cheap.
///
/// A [`CellRule`] or a [`Knapsack`] becomes one through `into()`.
#[derive(Clone)]
pub struct Rule {
    pub(crate) form: Form,
    grades: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Form {
    /// With the same rule as a cell rule, if the plugin gives one.
    Rows(Arc<dyn AnyRowRule>, Option<Arc<CellRule>>),
    Cells(Arc<CellRule>),
    Machine(Arc<dyn AnyMachine>),
    Knapsack(Arc<Knapsack>),
}

impl Rule {
    /// The rule that a [`RowRule`] states.
    pub fn from_rows(rule: impl RowRule) -> Self {
        let (grades, cells) = (vec![rule.grade_name().to_owned()], rule.cell_rule().map(Arc::new));
        Self { form: Form::Rows(Arc::new(rule), cells), grades }
    }

    /// The rule that a [`Machine`] states.
    pub fn from_machine(machine: impl Machine) -> Self {
        Self { grades: vec![machine.grade_name().to_owned()], form: Form::Machine(Arc::new(machine)) }
    }

    /// The names of the grades. The first is the one that questions mean unless they name another. A knapsack has none.
    pub fn grades(&self) -> &[String] {
        &self.grades
    }

    /// Whether the rule is about a board. If not, pass [`Board::none`](crate::Board::none).
    pub fn has_board(&self) -> bool {
        !matches!(self.form, Form::Knapsack(_))
    }

    pub(crate) fn cell_rule(&self) -> Option<&Arc<CellRule>> {
        match &self.form {
            Form::Cells(rule) | Form::Rows(_, Some(rule)) => Some(rule),
            _ => None,
        }
    }
}

impl From<CellRule> for Rule {
    fn from(rule: CellRule) -> Self {
        Self { grades: rule.grades().into_iter().map(|grade| grade.name).collect(), form: Form::Cells(Arc::new(rule)) }
    }
}

impl From<Knapsack> for Rule {
    fn from(knapsack: Knapsack) -> Self {
        Self { form: Form::Knapsack(Arc::new(knapsack)), grades: Vec::new() }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rule").field("grades", &self.grades).finish_non_exhaustive()
    }
}
