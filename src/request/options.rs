//! The table of options gives each option's flag, its keyword in Python, its help, and how its value is checked and kept.

use std::collections::BTreeMap;
use std::{mem, num::NonZeroUsize, path::PathBuf, time::Duration};

use dashu_int::IBig;

use super::{input::Input, render::format::OutputFormat, variable::Varying};
use crate::arith::Count;
use crate::context::ExactRoute;
use crate::counter::{Query, Question};
use crate::error::{Error, Result, unknown};
use crate::model::{Cell, Symmetry, Wrap, legend_cell};

/// The checked values of a request's options. One that is not given is `None` or empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    pub(super) query: Query,
    /// The fixed grades, and the end of a table, that depend on the variables of a sequence. The query leaves them out.
    pub(super) varied_grades: Vec<(Option<String>, [Varying; 2])>,
    pub(super) varied_up_to: Option<Varying>,
    pub(super) antidiagonals: Option<u64>,
    pub(super) wrap: Option<Wrap>,
    /// Whether the wrap is of all the sides that the board has.
    pub(super) is_torus: bool,
    pub(super) symmetric: Option<Symmetry>,
    /// The path of a list of edges.
    pub(super) graph: Option<String>,
    pub(super) legend: BTreeMap<char, Cell>,
    /// The name of each grid of data, with its rows or the path of its file.
    pub(super) data: Vec<(String, Input)>,
    /// The question that `explain` explains.
    pub(super) question: Option<Question>,
    pub(super) format: OutputFormat,
    pub(super) exact: Option<ExactRoute>,
    pub(super) threads: Option<NonZeroUsize>,
    pub(super) memory: Option<u64>,
    pub(crate) checkpoint: Option<PathBuf>,
    pub(super) checkpoint_every: Option<Duration>,
    /// The part to compute, from 1, and the number of parts.
    pub(super) shard: Option<(u64, u64)>,
    pub(super) wants_recurrence: bool,
    pub(super) eigenvalues: Option<usize>,
    pub(super) budget: Option<Duration>,
    /// The number of configurations to draw or to list.
    pub(super) limit: Option<u64>,
    pub(super) seed: Option<u64>,
    pub(super) from: Count,
    /// The configuration to rank, or the condition that marginals count.
    pub(super) of: Option<Input>,
    pub(super) plot: Option<PathBuf>,
    /// The names of the grids that a picture shows as numbers, and as regions.
    pub(super) plot_data: Option<String>,
    pub(super) plot_regions: Option<String>,
    /// Remarks on values that are valid, but may not be what was meant.
    pub(super) doubts: Vec<String>,
}

/// One row of the table of options.
pub(crate) struct Flag {
    /// The name on the command line, with its dashes.
    pub(crate) name: &'static str,
    /// What stands for the value in the help. It is empty if the option takes no value.
    pub(super) placeholder: &'static str,
    /// The name in Python. It is empty if Python has no such option.
    pub(super) keyword: &'static str,
    pub(super) help: &'static str,
    pub(super) repeats: bool,
    /// The value if none is given. An option that has one takes any other only after `=`.
    pub(super) default: Option<&'static str>,
    pub(super) set: fn(&mut Options, &Input) -> Result<()>,
}

impl Flag {
    const fn new(name: &'static str, placeholder: &'static str, keyword: &'static str) -> Self {
        Self { name, placeholder, keyword, help: "", repeats: false, default: None, set: |_, _| Ok(()) }
    }

    const fn repeated(name: &'static str, placeholder: &'static str, keyword: &'static str) -> Self {
        Self { repeats: true, ..Self::new(name, placeholder, keyword) }
    }

    const fn by_default(self, value: &'static str) -> Self {
        Self { default: Some(value), ..self }
    }

    const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    const fn sets(self, set: fn(&mut Options, &Input) -> Result<()>) -> Self {
        Self { set, ..self }
    }
}

pub(crate) const FLAGS: &[Flag] = &[
    Flag::repeated("-k", "[NAME=]K", "k")
        .help("Keep only the configurations whose first grade, or the one named, is K, or lies in a range such as 26..31; it may depend on N; write a negative one as -k=-7")
        .sets(Options::fix_grade),
    Flag::repeated("--by", "GRADES", "by")
        .help("The grades to list, as in a,b, or the one to optimise [default: the first that -k and --weight leave free]")
        .sets(|options, input| {
            input.to_string().split(',').try_for_each(|name| options.refine(Query::by, name.trim()))
        }),
    Flag::repeated("--weight", "GRADE=W", "weight")
        .help("Have each configuration count W to the power of that grade; an integer or a fraction such as -2/3 is exact, and a decimal such as 0.4142 is rounded")
        .sets(Options::add_weight),
    Flag::new("--eigenvalues", "K", "eigenvalues")
        .help("Also give the K largest moduli of the transfer matrix's eigenvalues, for one row")
        .sets(|options, input| amount(input).map(|amount| options.eigenvalues = Some(amount.try_into().unwrap_or(usize::MAX)))),
    Flag::new("--at", "max|min", "at")
        .help("Keep only the configurations of the greatest or the least grade that occurs")
        .sets(|options, input| optimum(input).map(|question| options.query.at = Some(question))),
    Flag::new("-n", "COUNT", "n")
        .help("How many to draw [default: 1]")
        .sets(|options, input| amount(input).map(|amount| options.limit = Some(amount))),
    Flag::new("--seed", "S", "seed")
        .help("The seed, from 0 to 2^64-1 [default: a new one, told on standard error]")
        .sets(|options, input| seed(input).map(|seed| options.seed = Some(seed))),
    Flag::new("--from", "I", "from_")
        .help("Start at configuration I; the first is 0")
        .sets(|options, input| input.natural().map(|from| options.from = from)),
    Flag::new("--limit", "COUNT", "limit")
        .help("List at most so many [default: all]")
        .sets(|options, input| amount(input).map(|amount| options.limit = Some(amount))),
    Flag::new("--of", "WHAT", "of")
        .help("For `rank`, a map file with every cell pinned; for `marginals`, a condition such as 'v == 2'")
        .sets(|options, input| {
            options.of = Some(input.clone());
            Ok(())
        }),
    Flag::new("--up-to", "K", "up_to")
        .help("Stop the table at grade K")
        .sets(Options::end_table),
    Flag::new("--antidiagonals", "D", "antidiagonals")
        .help("Give the first D antidiagonals of an array in M and N, from M = N = 1 and with M rising in each")
        .sets(|options, input| antidiagonals(input).map(|antidiagonals| options.antidiagonals = Some(antidiagonals))),
    Flag::new("--wrap", "SIDES", "wrap")
        .help(Wrap::HELP)
        .sets(|options, input| {
            options.is_torus = input.to_string() == Wrap::TORUS;
            input.to_string().parse().map(|wrap| options.wrap = Some(wrap))
        }),
    Flag::new("--symmetric", "LIST", "symmetric")
        .help("Keep the configurations that these motions leave as they are: half-turn, quarter-turn, mirror-x, mirror-y, mirror-z, diagonal, antidiagonal, rotations or all")
        .sets(|options, input| {
            let symmetry: Symmetry = input.to_string().parse()?;
            symmetry.expect_only_turns().map(|()| options.symmetric = Some(symmetry))
        }),
    Flag::new("--up-to-symmetry", "LIST", "up_to_symmetry")
        .by_default("all")
        .help("Count classes under these motions, which may also be shifts, values and nonzero-values [default: all]")
        .sets(|options, input| options.refine(Query::up_to_symmetry, input.to_string().parse()?)),
    Flag::new("--graph", "FILE", "graph")
        .help("Count on a graph in place of a board: an edge list or DIMACS file, or - for standard input")
        .sets(|options, input| {
            options.graph = Some(input.to_string());
            Ok(())
        }),
    Flag::repeated("--legend", "C=MEANING,...", "legend")
        .help("What a map's characters mean: free, hole, or the value to pin, as in P=free,H=hole,#=1")
        .sets(Options::add_legend),
    Flag::repeated("--data", "NAME=FILE", "data")
        .help("A grid of integers, or a value for each vertex, that expressions read as NAME; a grid can give the board's size, and - is standard input")
        .sets(Options::add_data),
    Flag::new("--mod", "M", "mod")
        .help("Reduce modulo M, from 1 to 2^63-1, prime or not [default: exact]")
        .sets(|options, input| options.refine(Query::modulo, modulus(input)?)),
    Flag::new("--recurrence", "", "").help("Give the recurrence too, with the index from which it holds").sets(
        |options, _| {
            options.wants_recurrence = true;
            Ok(())
        },
    ),
    Flag::new("--budget", "SECONDS", "budget")
        .help("Stop a strategy after this long; fractions are allowed [default: 10]")
        .sets(|options, input| seconds(input).map(|budget| options.budget = Some(budget))),
    Flag::new("--for", "COMMAND", "for_")
        .help("The command to explain: count, table, max or min [default: count, or table with --up-to or --by]")
        .sets(|options, input| question(input).map(|question| options.question = Some(question))),
    Flag::new("--strategy", "NAME", "strategy")
        .help("Insist on one of the strategies that `explain` lists [default: auto]")
        .sets(|options, input| options.refine(Query::strategy, &input.to_string())),
    Flag::new("--exact", "ROUTE", "exact")
        .help("Find exact counts by halves, by limbs, or by residues, whose memory does not grow with the digits [default: auto]")
        .sets(|options, input| input.to_string().parse().map(|route| options.exact = Some(route))),
    Flag::new("--threads", "N", "threads")
        .help("Use at most N threads [default: all cores]")
        .sets(|options, input| threads(input).map(|threads| options.threads = Some(threads))),
    Flag::new("--memory", "SIZE", "memory")
        .help("Use at most this much memory, as in 512M or 8G [default: most of what the process may use]")
        .sets(|options, input| bytes(input).map(|bytes| options.memory = Some(bytes))),
    Flag::new("--checkpoint", "DIR", "checkpoint")
        .help("Save progress in this folder, and resume from it")
        .sets(|options, input| folder(input).map(|folder| options.checkpoint = Some(folder))),
    Flag::new("--checkpoint-every", "SECONDS", "checkpoint_every")
        .help("How often to save progress; fractions are allowed [default: 60]")
        .sets(|options, input| seconds(input).map(|every| options.checkpoint_every = Some(every))),
    Flag::new("--shard", "I/N", "part")
        .help("Compute part I, from 1, of N, and print it as a shard file for `merge`")
        .sets(|options, input| shard(input).map(|shard| options.shard = Some(shard))),
    Flag::new("--plot", "FILE.svg", "")
        .help("Draw the result in this file too")
        .sets(|options, input| picture_path(input).map(|path| options.plot = Some(path))),
    Flag::new("--plot-data", "NAME", "plot_data")
        .help("Show this grid of data in the picture, as numbers")
        .sets(|options, input| {
            options.plot_data = Some(input.to_string());
            Ok(())
        }),
    Flag::new("--plot-regions", "NAME", "plot_regions")
        .help("Show this grid of data in the picture, as outlines between unequal values")
        .sets(|options, input| {
            options.plot_regions = Some(input.to_string());
            Ok(())
        }),
    Flag::new("--format", "FORMAT", "")
        .help("Print as text, json or csv, or tables and optima as an OEIS bfile [default: text]")
        .sets(|options, input| input.to_string().parse().map(|format| options.format = format)),
];

impl Options {
    /// Whether `growth` is to show more than its two factors in every format.
    pub(super) fn is_about_spectrum(&self) -> bool {
        self.eigenvalues.is_some() || !self.query.weights.is_empty()
    }

    /// Applies one of the builder methods of [`Query`] to the query.
    fn refine<T>(&mut self, method: fn(Query, T) -> Query, value: T) -> Result<()> {
        self.query = method(mem::take(&mut self.query), value);
        Ok(())
    }

    fn fix_grade(&mut self, input: &Input) -> Result<()> {
        let named = input.halves(|text| text.rsplit_once('='));
        let (name, value) = named.map_or((None, input.clone()), |(name, value)| (Some(name.to_string()), value));
        let (first, last) = value.halves(|text| text.split_once("..")).unwrap_or((value.clone(), value.clone()));
        if first.to_string().is_empty() != last.to_string().is_empty() {
            return Err(refusal(&value, "lacks an end: write a range like 26..31"));
        }
        if Varying::is_in(&first) || Varying::is_in(&last) {
            self.varied_grades.push((name, [Varying::read(&first)?, Varying::read(&last)?]));
            return Ok(());
        }
        if first.integer()? > last.integer()? {
            return Err(refusal(&value, "ends before it starts: put the smaller end first"));
        }
        let text = value.to_string();
        if let Some((Ok(low), Ok(high))) =
            text.split_once('-').map(|(low, high)| (low.parse::<u32>(), high.parse::<u32>()))
            && low < high
        {
            self.doubts.push(format!("the grade {text} is {}: a range is written {low}..{high}", value.integer()?));
        }
        self.query.fixed.push((name, grade(&first.integer()?)..=grade(&last.integer()?)));
        Ok(())
    }

    fn end_table(&mut self, input: &Input) -> Result<()> {
        if Varying::is_in(input) {
            return Varying::read(input).map(|most| self.varied_up_to = Some(most));
        }
        self.refine(Query::up_to, grade(&input.integer()?))
    }

    fn add_weight(&mut self, input: &Input) -> Result<()> {
        let pair = input.halves(|text| text.rsplit_once('='));
        let (name, value) = pair.ok_or_else(|| refusal(input, "is not GRADE=W: write it like pieces=2/3"))?;
        if name.to_string().contains('=') && name.to_string().contains(',') {
            return Err(refusal(input, "has several weights: repeat the option for each"));
        }
        let weight = if let Input::Real(real) = value { real.try_into() } else { value.to_string().parse() };
        self.query.weights.push((name.to_string(), weight?));
        Ok(())
    }

    /// An entry starts with its character, so that may be a comma or `=` too.
    fn add_legend(&mut self, input: &Input) -> Result<()> {
        let text = input.to_string();
        let mut rest = Some(text.as_str());
        while let Some(entries) = rest {
            let mut marks = if entries.starts_with(" =") { entries } else { entries.trim_start_matches(' ') }.chars();
            let (Some(mark), Some('=')) = (marks.next(), marks.next()) else {
                return Err(refusal(
                    input,
                    "does not give single characters a meaning: write it like P=free,H=hole,#=1",
                ));
            };
            let word;
            (word, rest) =
                marks.as_str().split_once(',').map_or((marks.as_str(), None), |(word, rest)| (word, Some(rest)));
            if self.legend.insert(mark, legend_cell(word.trim())?).is_some() {
                return Err(Error::bad_input(format!("{mark:?} is given twice: keep one")));
            }
        }
        Ok(())
    }

    fn add_data(&mut self, input: &Input) -> Result<()> {
        let pair = input.halves(|text| text.split_once('=')).map(|(name, grid)| (name.to_string(), grid));
        let pair = pair.filter(|(name, grid)| !name.is_empty() && !grid.to_string().is_empty());
        let (name, grid) =
            pair.ok_or_else(|| refusal(input, "is not NAME=FILE: write it like --data weight=grid.csv"))?;
        if self.data.iter().any(|(earlier, _)| *earlier == name) {
            return Err(Error::bad_input(format!("`{name}` is given twice: keep one")));
        }
        self.data.push((name, grid));
        Ok(())
    }
}

fn refusal(input: &Input, complaint: &str) -> Error {
    Error::bad_input(format!("`{input:.60}` {complaint}"))
}

/// A grade past 64 bits saturates, because it is a fair question whose answer is 0.
pub(super) fn grade(value: &IBig) -> i64 {
    i64::try_from(value).unwrap_or(if *value < IBig::ZERO { i64::MIN } else { i64::MAX })
}

fn antidiagonals(input: &Input) -> Result<u64> {
    let antidiagonals = u64::try_from(input.integer()?).ok().filter(|number| (1..1 << 32).contains(number));
    antidiagonals.ok_or_else(|| refusal(input, "is out of range: give from 1 to 2^32-1"))
}

/// A number of configurations past 64 bits saturates, because no run gets that far.
fn amount(input: &Input) -> Result<u64> {
    Ok(input.natural()?.to_u64().unwrap_or(u64::MAX))
}

fn seed(input: &Input) -> Result<u64> {
    u64::try_from(input.integer()?).map_err(|_| refusal(input, "is out of range: give a seed from 0 to 2^64-1"))
}

fn modulus(input: &Input) -> Result<u64> {
    let modulus = u64::try_from(input.integer()?).ok().filter(|modulus| (1..1 << 63).contains(modulus));
    modulus.ok_or_else(|| refusal(input, "is out of range: give a modulus from 1 to 2^63-1"))
}

fn question(input: &Input) -> Result<Question> {
    match input.to_string().as_str() {
        "count" => Ok(Question::Count),
        "table" => Ok(Question::Table),
        "max" => Ok(Question::Max),
        "min" => Ok(Question::Min),
        other => Err(unknown("command", other, ["count", "table", "max", "min"])),
    }
}

fn optimum(input: &Input) -> Result<Question> {
    let optimum = question(input).ok().filter(|question| matches!(question, Question::Max | Question::Min));
    optimum.ok_or_else(|| unknown("optimum", &input.to_string(), ["max", "min"]))
}

fn threads(input: &Input) -> Result<NonZeroUsize> {
    let threads = usize::try_from(input.integer()?).ok().and_then(NonZeroUsize::new);
    threads.ok_or_else(|| refusal(input, "is out of range: give 1 or more, as in --threads 4"))
}

fn seconds(input: &Input) -> Result<Duration> {
    let duration = input.real().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| refusal(input, "is not a number of seconds: write it like 600 or 0.5"))
}

fn shard(input: &Input) -> Result<(u64, u64)> {
    let number = |half: Input| half.natural().ok()?.to_u64();
    let pair = input.halves(|text| text.split_once('/')).and_then(|(part, parts)| number(part).zip(number(parts)));
    pair.filter(|(part, parts)| (1..=*parts).contains(part))
        .ok_or_else(|| refusal(input, "is not I/N with I from 1 to N: write it like 2/8"))
}

fn folder(input: &Input) -> Result<PathBuf> {
    let path = input.to_string();
    if path.is_empty() { Err(Error::bad_input("the path is empty: name a folder")) } else { Ok(path.into()) }
}

fn picture_path(input: &Input) -> Result<PathBuf> {
    let path = input.to_string();
    let is_svg = path.to_ascii_lowercase().ends_with(".svg");
    if is_svg { Ok(path.into()) } else { Err(Error::bad_input("pictures are SVG: give a name that ends in .svg")) }
}

/// Reads an amount of memory. Units are powers of 1024, however they are spelled.
fn bytes(input: &Input) -> Result<u64> {
    let lower = input.to_string().to_ascii_lowercase();
    let bare = lower.strip_suffix("ib").or_else(|| lower.strip_suffix('b')).unwrap_or(&lower);
    let scaled = (1..).zip("kmgt".chars()).find_map(|(power, unit)| Some((bare.strip_suffix(unit)?, power)));
    let (number, power) = scaled.unwrap_or((bare, 0));
    let bytes = Input::text(number).real().map(|number| number * 1024f64.powi(power));
    // The cast saturates, and a limit past 64 bits is no limit either way.
    let bytes = bytes.filter(|bytes| (1.0..f64::MAX).contains(bytes)).map(|bytes| bytes as u64);
    bytes.ok_or_else(|| refusal(input, "is not an amount of memory: write it like 512M, 8G or 1.5T"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_amounts_of_memory() {
        for (text, amount) in [("4096", 4096), ("2^20", 1 << 20), ("4M", 4 << 20), ("8GiB", 8 << 30), ("1.5kb", 1536)] {
            assert_eq!(bytes(&Input::text(text)), Ok(amount), "{text}");
        }
        for text in ["", "G", "0", "-1G", "8X", "nan", "inf", "8 G"] {
            assert!(bytes(&Input::text(text)).is_err(), "{text}");
        }
    }

    #[test]
    fn grades_saturate() {
        let grades = ["10^30", "-10^30", "-7"].map(|text| Input::text(text).integer().map(|value| grade(&value)));
        assert_eq!(grades, [Ok(i64::MAX), Ok(i64::MIN), Ok(-7)]);
    }
}
