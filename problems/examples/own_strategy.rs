//! The whole command line with one more strategy, `lists`, in which each state lists only the grades that reach it.
//!
//!     cargo run --release --example own_strategy -- bench knights 5x40 -k 10

use std::{collections::BTreeMap, process::ExitCode};

use rowsweep::{Assessment, Count, Entry, Job, Outcome, Paths, Result, Settings, Strategy};

struct Lists;

impl Strategy for Lists {
    fn name(&self) -> &str {
        "lists"
    }

    fn assess(&self, job: &Job) -> Result<Assessment> {
        let mut estimate = job.graph_size()?;
        estimate.seconds += job.edges_swept()? * if job.is_graded() { 2e-6 } else { 2e-7 };
        Ok(Assessment::Applies(estimate))
    }

    fn run(&self, job: &Job) -> Result<Outcome> {
        job.count_paths(|paths| count(job, paths))
    }
}

fn count(job: &Job, paths: &Paths) -> Result<Vec<Entry>> {
    let mut states = vec![BTreeMap::from([(vec![0i64; paths.ceilings().len()], Count::from(1))])];
    for matrix in paths.matrices() {
        job.proceed(states.iter().flat_map(BTreeMap::values).map(|ways| 400 + ways.bits() / 2).sum::<usize>() as f64)?;
        let mut next = vec![BTreeMap::<_, Count>::new(); matrix.targets()];
        for link in matrix.links() {
            for (grades, ways) in &states[link.source] {
                let grades: Vec<i64> = grades.iter().zip(link.grades).map(|(a, b)| a.saturating_add(*b)).collect();
                if grades.iter().zip(paths.ceilings()).all(|(grade, ceiling)| grade <= ceiling) {
                    let sum = next[link.target].entry(grades).or_default();
                    *sum = &*sum + &(ways * link.multiplicity);
                    job.modulus().inspect(|&modulus| *sum = (&*sum % modulus).into());
                }
            }
        }
        states = next;
    }
    Ok(states.into_iter().flatten().map(|(grades, ways)| Entry::new(grades, ways)).collect())
}

fn main() -> ExitCode {
    rowsweep::cli::main_with(rowsweep_problems::catalogue(), Settings::new().strategy(Lists))
}

#[cfg(test)]
mod tests {
    use rowsweep::{Arguments, Board, Counter, Query, Question, Request, Shard};

    use super::*;

    fn printed(problem: &str, request: &str) -> String {
        let (problem, mut out) = (rowsweep_problems::catalogue().get(problem).unwrap(), Vec::new());
        request.parse::<Request>().unwrap().run(&problem, &Settings::new().strategy(Lists), &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn it_stands_beside_the_others() {
        assert!(printed("ising", "check 3x4").contains("ok      lists against brute force"));
        assert!(printed("knights", "bench 4x9 -k 3").lines().any(|line| line.starts_with("lists ")));
        assert_eq!(
            printed("kings", "sequence 3xN N=1..9 -k 2 --strategy lists"),
            printed("kings", "sequence 3xN N=1..9 -k 2")
        );
    }

    #[test]
    fn it_computes_shards() {
        let rule = rowsweep_problems::catalogue().get("kings").unwrap().rule(&Arguments::new()).unwrap();
        let (counter, board) = (Counter::new(rule).with_settings(Settings::new().strategy(Lists)), Board::new(4, 5));
        let query = Query::new().modulo(101).strategy("lists");
        let shards = [1, 2].map(|part| counter.shard(Question::Table, &board, &query, part, 2).unwrap());
        assert_eq!(Shard::merge(&shards).unwrap().entries, counter.table(&board, &query.strategy("cells")).unwrap());
    }
}
