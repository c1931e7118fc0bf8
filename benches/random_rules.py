"""Races `auto` against the best forced strategy and against a plain DP, on seeded random rules.

Usage: python3 benches/random_rules.py [--seed S] [--count N] [--only 3,10-15] [--no-forced]    (needs g++)

A ratio is the rival's time over that of `auto`, so below 1x `auto` is the slower. It is 0 if `auto` gave no answer.
Times are of whole processes. The exit status is 1 if answers differ or rowsweep crashes.
Programs, boards, and the plain DP's times and answers are kept in target/random-rules.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from drawn.cases import Case, load_case
from drawn.timing import timed

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path("target/random-rules")
FORCED = ["cells", "ranked", "rows", "frontier", "template", "trace"]
BAD_INPUT, REFUSED = 2, 3


@dataclass
class Outcome:
    """`note` is the strategy that answered, or the reason that none did."""

    note: str
    seconds: float | None = None
    fault: str = ""

    def __str__(self) -> str:
        return self.note if self.seconds is None else f"{self.note} {self.seconds:.3f} s"


@dataclass
class Result:
    case: Case
    command: list[str]
    auto: Outcome
    forced: list[Outcome]

    def best(self) -> Outcome:
        answered = [outcome for outcome in self.forced if outcome.seconds]
        return min(answered, key=lambda outcome: outcome.seconds or 0, default=Outcome("-"))

    def against_plain(self) -> float:
        return self.case.plain_seconds / self.auto.seconds if self.auto.seconds else 0

    def against_forced(self) -> float | None:
        least = self.best().seconds
        return least and (least / self.auto.seconds if self.auto.seconds else 0)

    def faults(self) -> list[str]:
        return [outcome.fault for outcome in (self.auto, *self.forced) if outcome.fault]


Ratio = Callable[[Result], float | None]


def run_strategy(command: list[str], strategy: str, expected: str, limit: float) -> Outcome:
    """Quick runs are repeated, and the best time counts."""
    command = [*command, "--strategy", strategy, "--format", "json"]
    run = timed(command, limit)
    if run.status is None:
        return Outcome(f"over {limit:.1f} s")
    if run.status == REFUSED or (run.status == BAD_INPUT and strategy != "auto"):
        return Outcome("refused")
    if run.status:
        return Outcome("failed", fault=f"{strategy} exits with {run.status}: {run.errors.strip()}")
    reply = json.loads(run.output)
    answer = reply["count"]
    if "grade" in reply:
        answer = "none" if reply["grade"] is None else f"{reply['grade']} {answer}"
    times = [run.seconds]
    while len(times) < 5 and sum(times) < 0.3:
        times.append(timed(command, limit).seconds)
    fault = "" if answer == expected else f"{strategy} answers {answer}, and the plain DP {expected}"
    return Outcome(reply["strategy"], min(times), fault)


def race(case: Case, options: argparse.Namespace) -> Result:
    command = [options.binary, *case.arguments, "--memory", options.memory]
    limit = max(1, options.limit * case.plain_seconds)
    strategies = ["auto"] if options.no_forced else ["auto", *FORCED]
    auto, *forced = (run_strategy(command, strategy, case.answer, limit) for strategy in strategies)
    return Result(case, command, auto, forced)


def shown(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x" if ratio < 100 else f"{ratio:.0f}x"


def print_result(result: Result) -> None:
    case = result.case
    print(
        f"{case.number:>4} {case.family:<12} {case.size:<7} {case.plain_seconds:>6.3f} s {result.auto!s:>18}"
        f" {result.best()!s:>18} {shown(result.against_plain()):>8} {shown(result.against_forced()):>9}"
        f"  {', '.join(case.traits + ['empty'] * (case.answer in ('0', 'none')))}",
        flush=True,
    )
    for fault in result.faults():
        print(f"     WRONG: {fault}", flush=True)


def print_distribution(results: list[Result], ratio: Ratio) -> None:
    groups = {"all": results}
    for family in sorted({result.case.family for result in results}):
        groups[family] = [result for result in results if result.case.family == family]
    for trait in sorted({trait for result in results for trait in result.case.traits}):
        groups[f"with {trait}"] = [result for result in results if trait in result.case.traits]
    headings = ["cases", "min", "q1", "median", "q3", "max", "< 1x", "< 0.5x", "no answer"]
    print(" " * 14 + "".join(f"{heading:>10}" for heading in headings))
    for name, group in groups.items():
        if ratios := sorted(value for value in map(ratio, group) if value is not None):
            quartiles = statistics.quantiles(ratios, method="inclusive") if len(ratios) > 1 else ratios * 3
            below = [sum(value < bound for value in ratios) for bound in (1, 0.5)]
            figures = [len(ratios), *map(shown, [ratios[0], *quartiles, ratios[-1]]), *below, ratios.count(0)]
            print(f"{name:<14}" + "".join(f"{figure:>10}" for figure in figures))


def print_rerun(result: Result, heading: str) -> None:
    case = result.case
    print(f"\nCase {case.number}, {case.family}, {case.size}: {heading}")
    for line in Path(case.arguments[1]).read_text().splitlines():
        print(f"    {line}")
    print(f"    $ {shlex.join(result.command)}\n    $ {shlex.join(case.plain_command)}")


def print_summary(results: list[Result], worst: int) -> None:
    rivals: dict[str, Ratio] = {"the plain DP": Result.against_plain, "the best forced strategy": Result.against_forced}
    ranked = {
        rival: sorted((value, index) for index, value in enumerate(map(ratio, results)) if value is not None)
        for rival, ratio in rivals.items()
    }
    for rival, ratio in rivals.items():
        if ranked[rival]:
            print(f"\nThe speed of auto against {rival}:")
            print_distribution(results, ratio)
    for rival, ranking in ranked.items():
        for value, index in ranking[:worst]:
            result = results[index]
            times = f"auto: {result.auto}; forced: {result.best()}; plain: {result.case.plain_seconds:.3f} s"
            print_rerun(result, f"{shown(value)} against {rival} ({times})")
    for result in results:
        if result.faults():
            print_rerun(result, "WRONG: " + "; ".join(result.faults()))


def numbers(text: str) -> list[int]:
    ranges = [part.split("-") for part in text.split(",")]
    return [number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    binary = os.environ.get("ROWSWEEP", str(ROOT / "target/release/rowsweep"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=80, help="how many cases to run, from 0 (80)")
    parser.add_argument("--only", type=numbers, help="the cases to run instead, as in 3,10-15")
    parser.add_argument("--no-forced", action="store_true", help="time only auto")
    parser.add_argument("--binary", default=binary, help="the program ($ROWSWEEP, or target/release/rowsweep)")
    parser.add_argument("--limit", type=float, default=4, help="stop at this many plain DP times, or 1 s if more (4)")
    parser.add_argument("--memory", default="1G", help="rowsweep's --memory (1G)")
    parser.add_argument("--work", type=float, default=6e7, help="the plain DP's least transitions; 1e4 is tiny (6e7)")
    parser.add_argument("--retime", action="store_true", help="time the plain DP again")
    parser.add_argument("--worst", type=int, default=5, help="how many of the worst cases to show for each ratio (5)")
    options = parser.parse_args()
    if options.work < 1000:
        parser.error("--work must be at least 1000")
    found = shutil.which(options.binary)
    if not found:
        parser.error(f"there is no program {options.binary}: run `cargo build --release`, or give --binary")
    options.binary = os.path.abspath(found)
    return options


def main() -> None:
    options = parse_options()
    os.chdir(ROOT)
    print(f"case {'family':<12} {'board':<7} {'plain':>8} {'auto':>18} {'best forced':>18} vs plain vs forced")
    results = []
    for number in options.only or range(options.count):
        results.append(race(load_case(options.seed, number, int(options.work), CACHE, options.retime), options))
        print_result(results[-1])
    print_summary(results, options.worst)
    wrong = [result.case.number for result in results if result.faults()]
    print(f"\nWrong or failed: cases {wrong}." if wrong else "\nAll the answers that were given agree.")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
