//! This module computes one shard. It finds the list of all the work, and does the share that falls to this part.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::contents::{
    Shard, ShardContents, ShardScale, ShardWeight, ShardWork, primes_and_points, share_of, sole_prime,
};
use crate::arith::{PointGrid, Power, residue_of, too_many_digits};
use crate::counter::counting::Counter;
use crate::counter::describe::Description;
use crate::counter::query::{Query, Question};
use crate::error::{Error, Result};
use crate::model::{Board, Entry};
use crate::platform::MOST_BITS;
use crate::sweep::{Goal, Optimum, Point, Probe};

/// An exact table in more parts than this is split by points too, since few tables need as many primes.
const MOST_PARTS_BY_MODULUS: u64 = 8;

impl Counter {
    /// Returns why a question cannot be split into shards, if there is a reason.
    pub(crate) fn obstacle_to_shards(&self, question: Question, board: &Board, query: &Query) -> Option<&'static str> {
        match question {
            _ if query.is_decimal() => {
                Some("a decimal takes one sweep, which cannot be split into shards: drop --shard, or give fractions")
            }
            Question::Count
                if query.modulus.is_some() && (query.up_to_symmetry.is_some() || !self.has_seam_to_split(board)) =>
            {
                Some(
                    "a single residue cannot be split into shards, but for a plain count on a torus: drop --shard, or drop --mod",
                )
            }
            Question::Max | Question::Min => Some("only a count or a table can be split into shards"),
            Question::Count | Question::Table => None,
        }
    }

    /// Computes part `part`, from 1, of `parts` of an exact count, of a table, or of a residue on a torus.
    /// [`Shard::merge`] gives the answer.
    ///
    /// The parts may be computed on any machines, with any settings and strategies. The rule needs a [name](crate::Rule::named).
    pub fn shard(&self, question: Question, board: &Board, query: &Query, part: u64, parts: u64) -> Result<Shard> {
        let (goal, grades) = query.goal(question, &self.rule)?;
        let is_residue = question == Question::Count && query.modulus.is_some();
        let is_misnumbered = !(1..=parts).contains(&part);
        let complaint = is_misnumbered.then_some("a shard is part I of N, with I from 1 to N, as in --shard 2/8");
        complaint
            .or(self.obstacle_to_shards(question, board, query))
            .map_or(Ok(()), |complaint| Err(Error::bad_input(complaint)))?;

        let describe = || Description::new(question.name(), &self.rule, board, query);
        let job = describe()?.identity();
        let compute = |counter: &Self| {
            counter.expect_powers_of_zero(&counter.job(board, &goal, query)?, query)?;
            if is_residue {
                let (strategy, work) = counter.at_seam(board, &goal, query, part, parts)?;
                return Ok(ShardContents { job, part, parts, grades, modulus: query.modulus, strategy, bits: 0, work });
            }
            let mut worker = ShardWorker { counter, board, query, part, parts, strategy: String::new() };
            let ((bits, work), modulus) = (worker.work(&goal)?, query.modulus);
            Ok(ShardContents { job, part, parts, grades, modulus, strategy: worker.strategy, bits, work })
        };
        let contents = self.for_job(|| Ok(describe()?.and(&format!("--shard {part}/{parts}"))), compute)?;
        Ok(Shard { path: None, contents })
    }
}

/// The computation of one shard, which asks the counter several questions in turn.
struct ShardWorker<'a> {
    counter: &'a Counter,
    board: &'a Board,
    query: &'a Query,
    part: u64,
    parts: u64,
    /// The strategy that answered the latest question.
    strategy: String,
}

impl ShardWorker<'_> {
    fn ask(&mut self, goal: &Goal, modulus: Option<u64>) -> Result<Vec<Entry>> {
        let query = Query { modulus, ..self.query.clone() };
        let job = self.counter.job(self.board, goal, &query)?;
        let (strategy, mut terms) = self.counter.run(job, &query)?;
        self.strategy = strategy;
        Ok(terms.pop().into_iter().flatten().map(Entry::into_counted).collect())
    }

    /// Returns a proved bound on the binary digits of every count of a goal.
    fn bits(&mut self, goal: &Goal) -> Result<u64> {
        let bounds = self.ask(&Goal { probe: Probe::Bound, ..goal.clone() }, None)?;
        Ok(bounds.iter().map(|entry| entry.count.bits() as u64).max().unwrap_or(0))
    }

    /// Does this part's share. Returns the bound on the binary digits that fixed the list of primes, and the results.
    fn work(&mut self, goal: &Goal) -> Result<(u64, ShardWork)> {
        if goal.is_weighted() {
            return self.weighted_work(goal);
        }
        // A point sums over all values of the grades, which may cost far more than the few that are asked for.
        let is_whole = !goal.axes.is_empty()
            && goal.axes.iter().all(|axis| axis.is_listed && (axis.least, axis.most) == (i64::MIN, i64::MAX));
        // A small prime of the user's may divide the order of a group, so classes are never split by points.
        if is_whole
            && self.query.up_to_symmetry.is_none()
            && (self.parts > MOST_PARTS_BY_MODULUS || self.query.modulus.is_some())
            && let Some(ranges) = self.ranges(goal.axes.iter().map(|axis| axis.grade))?
            && let Some(grid) = PointGrid::new(&ranges)
        {
            let bits = if sole_prime(self.query.modulus, &grid).is_some() { 0 } else { self.bits(&Goal::default())? };
            return Ok((bits, ShardWork::Points { ranges, values: self.values(goal, &grid, bits)? }));
        }

        let bits = self.bits(goal)?;
        let all = ShardScale::default().primes_with_spare(bits);
        let own = share_of(all.len(), self.part, self.parts).map(|at| all[at]).collect_vec();
        if own.is_empty() {
            return Ok((bits, ShardWork::Residues(Vec::new())));
        }
        let entries = self.ask(&Goal { probe: Probe::Residues(own.clone()), ..goal.clone() }, None)?;
        let residues = |entry: Entry| (entry.grades, own.iter().map(|&prime| &entry.count.0 % prime).collect_vec());
        let rows =
            entries.into_iter().map(residues).filter(|(_, residues)| residues.iter().any(|&residue| residue != 0));
        Ok((bits, ShardWork::Residues(rows.collect())))
    }

    /// Does what [`Self::work`] does, for a goal with weights. The strategies scale exact weights in different ways, so
    /// each prime is asked for as a modulus, and the scale comes from the true ranges of the grades.
    fn weighted_work(&mut self, goal: &Goal) -> Result<(u64, ShardWork)> {
        let ranges = self.ranges(goal.weights.iter().map(|&(grade, _)| grade))?.unwrap_or_default();
        let weights = goal.weights.iter().zip(ranges);
        let weights = weights
            .map(|((_, weight), (least, most))| ShardWeight { weight: weight.to_string(), least, most })
            .collect_vec();
        let scale = ShardScale::new(&weights)?;
        let bits = self.bits(&Goal { weights: Vec::new(), ..goal.clone() })? as f64 + scale.bits;
        if bits > MOST_BITS as f64 {
            return Err(too_many_digits(bits));
        }
        let all = scale.primes_with_spare(bits as u64);
        let own = share_of(all.len(), self.part, self.parts).map(|at| u64::from(all[at])).collect_vec();
        let inverses =
            scale.powers.iter().map(|power| Power { exponent: -&power.exponent, ..power.clone() }).collect_vec();
        let mut residues = BTreeMap::new();
        for (index, &prime) in own.iter().enumerate().filter(|_| !weights.is_empty()) {
            for Entry { grades, count } in
                self.ask(goal, Some(prime))?.into_iter().filter(|entry| !entry.count.is_zero())
            {
                residues.entry(grades).or_insert_with(|| vec![0; own.len()])[index] =
                    residue_of(&count.0, &inverses, prime) as u32;
            }
        }
        Ok((bits as u64, ShardWork::Weighted { weights, residues: residues.into_iter().collect() }))
    }

    /// Returns the least and the greatest value that each grade takes, or `None` if there is no configuration.
    fn ranges(&mut self, grades: impl Iterator<Item = usize>) -> Result<Option<Vec<(i64, i64)>>> {
        let mut best = |grade, sign| {
            let goal = Goal { optimum: Some(Optimum { grade, sign }), ..Goal::default() };
            Ok::<_, Error>(self.ask(&goal, Some(1))?.pop().map(|entry| entry.grades[0]))
        };
        grades.map(|grade| Ok(best(grade, -1)?.zip(best(grade, 1)?))).collect()
    }

    /// Evaluates the table's polynomial at this part's points. The list has all the points of one prime, then those of
    /// the next.
    fn values(&mut self, goal: &Goal, grid: &PointGrid, bits: u64) -> Result<Vec<u64>> {
        let (primes, each) = primes_and_points(self.query.modulus, grid, bits);
        let own = share_of(primes.len().saturating_mul(each), self.part, self.parts);
        let wanted = own.len();
        if wanted == 0 {
            return Ok(Vec::new());
        }
        self.counter.settings.context.require(wanted as f64 * 1024.0, "the list of points")?;
        let point = |at: usize| {
            let (prime, grades) = (primes[at / each], goal.axes.iter().map(|axis| axis.grade));
            Point { prime, values: grades.zip(grid.variables(at % each, prime)).collect() }
        };
        let goal = Goal { probe: Probe::Points(own.map(point).collect()), ..Goal::default() };
        let values = self.ask(&goal, Some(primes[0]))?.iter().filter_map(|entry| entry.count.to_u64()).collect_vec();
        if values.len() != wanted {
            let name = &self.strategy;
            return Err(Error::bad_input(format!("strategy `{name}` cannot split a table by points: give another")));
        }
        Ok(values)
    }
}
