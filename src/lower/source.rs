//! A rule may be stated in several forms. This module says which of them can serve a board, and lowers the chosen one.

use super::automaton::{Detail, Lowered, Lowering};
use super::cells::{Cap, Repetition, lower_columns};
use super::schedule::Periodicity;
use super::{knapsack, plugins};
use crate::context::Context;
use crate::error::Result;
use crate::model::{AnyMachine, AnyRowRule, CellRule, Form, Knapsack, Rule};
use crate::topology::Topology;

/// The form of a rule that a graph is built from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Rows(&'a dyn AnyRowRule),
    /// The cap is applied only if its grade is proved never to fall.
    Cells(&'a CellRule, Option<Cap>),
    Machine(&'a dyn AnyMachine),
    Knapsack(&'a Knapsack),
    /// Counts every total up to the knapsack's own at once, with the total as the grade.
    KnapsackTotals(&'a Knapsack),
}

impl<'a> Source<'a> {
    /// Lowers the rule for a board. The arguments are the fields of a [`Lowering`].
    pub(crate) fn lower(
        self,
        topology: &Topology,
        grades: &[usize],
        detail: Detail,
        context: &Context,
        most_work: u64,
    ) -> Result<Lowered<'a>> {
        let lowering = Lowering { topology, grades, detail, context, most_work };
        match self {
            Self::Rows(rule) => plugins::lower_rows(rule, lowering),
            Self::Cells(rule, cap) => {
                let (columns, schedule) = lower_columns(rule, lowering)?;
                let merges = matches!(detail, Detail::Counts | Detail::Picks { are_literal: false });
                Ok(Lowered::new(if merges { columns.merging_values(rule) } else { columns }.capped(cap), schedule))
            }
            Self::Machine(machine) => plugins::lower_machine(machine, lowering),
            Self::Knapsack(knapsack) => knapsack::lower(knapsack, None, lowering),
            Self::KnapsackTotals(knapsack) => knapsack::lower(knapsack, Some(knapsack.largest_total()?), lowering),
        }
    }

    /// Returns the lengths that one graph serves at this width, if the rows are proved to repeat. The board's own
    /// length plays no part.
    pub(crate) fn periodicity(self, topology: &Topology) -> Option<Periodicity> {
        match self {
            _ if !topology.is_uniform() || topology.width().is_zero() => None,
            Self::Rows(_) | Self::Machine(_) => Some(Periodicity { period: 1, shortest: 1 }),
            Self::Cells(rule, _) => Some(Repetition::prove(rule, topology)?.periodicity),
            Self::Knapsack(_) | Self::KnapsackTotals(_) => None,
        }
    }
}

impl Rule {
    /// Whether the engine may sweep this board in either direction.
    pub(crate) fn can_turn(&self, topology: &Topology) -> bool {
        match &self.form {
            Form::Rows(rule, None) => rule.is_symmetric(),
            Form::Machine(machine) => machine.is_symmetric() && topology.has_symmetric_seams(),
            Form::Knapsack(_) => false,
            Form::Cells(_) | Form::Masks(_) | Form::Rows(_, Some(_)) => true,
        }
    }

    /// Returns the form of the rule that takes one cell, or one bit of a knapsack, at a time.
    pub(crate) fn by_steps(&self, is_graded: bool) -> Option<Source<'_>> {
        match &self.form {
            Form::Cells(_) | Form::Masks(_) | Form::Rows(..) => Some(Source::Cells(self.cell_rule()?, None)),
            Form::Machine(machine) => Some(Source::Machine(&**machine)),
            Form::Knapsack(knapsack) if is_graded => Some(Source::KnapsackTotals(knapsack)),
            Form::Knapsack(knapsack) => Some(Source::Knapsack(knapsack)),
        }
    }

    /// Returns the form of a row rule that takes whole rows, unless its cell rule must stand in for that. Only the cell
    /// rule knows what a hole or a seam means, and only it can sweep across if the rule is not symmetric.
    pub(crate) fn by_rows(&self, topology: &Topology) -> Option<Source<'_>> {
        let rule = self.row_rule()?;
        (self.cell_rule().is_none() || topology.has_plain_rows(rule.is_symmetric())).then_some(Source::Rows(rule))
    }

    /// Returns the lengths that one graph serves, whichever form of the rule it is made from.
    pub(crate) fn periodicity(&self, topology: &Topology) -> Option<Periodicity> {
        let periodicity = self.by_steps(false).or_else(|| self.by_rows(topology))?.periodicity(topology);
        // One sweep gives terms that are a period apart, so both forms of a row rule must have the same period.
        periodicity.filter(|periodicity| periodicity.period == 1 || self.row_rule().is_none() || topology.is_divided())
    }
}
